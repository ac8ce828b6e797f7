"""A turn: a small game without loops, solved for many sets of values of its exits at once.

In Yahtzee the dice of every turn move alike, and only what each box is worth depends on the score card. So the values
of a turn's nodes are a matrix with a column for each card, and a roll is a product with a sparse matrix.
"""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from exactdice import limits
from exactdice.engine.games.graph import CHANCE, SUM
from exactdice.engine.games.large.storage import Array
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.blocks import HUGE, TINY, UNIT
from exactdice.engine.games.proving.chains import HIGHEST, Chain
from exactdice.engine.games.proving.stages import stages_of

_COLUMNS_AT_ONCE = 128  # So that the matrix stays in the cache.
_PREPARED_MOVE_SECONDS = 1e-6
_MOVE_SECONDS = 1e-9


class _Node(NamedTuple):
    """Equal nodes are one. Its targets are rows of the matrix, each with its weight."""

    kind: int
    offset: float
    moves: tuple[tuple[int, float], ...]


class _Linear:
    def __init__(self, rows: slice, nodes: Sequence[_Node]) -> None:
        targets, weights = zip(*[move for node in nodes for move in node.moves])
        bounds = np.cumsum([0, *[len(node.moves) for node in nodes]])
        self.matrix = sparse.csr_array((weights, targets, bounds), (len(nodes), rows.start))
        self.rows, self.offsets = rows, np.array([[node.offset] for node in nodes])
        self.adds = self.offsets.any()

    def apply(self, values: Array) -> None:
        values[self.rows] = self.matrix @ values[: self.rows.start]
        if self.adds:
            values[self.rows] += self.offsets


class _Choices:
    """The nodes with the most options come first, so those that have a k-th option are always the first few."""

    def __init__(self, rows: slice, nodes: Sequence[_Node]) -> None:
        self.rows, self.best = rows, np.maximum if nodes[0].kind == HIGHEST else np.minimum
        options = [[target for target, _ in node.moves] for node in nodes]
        places = range(len(options[0]))
        self.options = [np.array([listed[place] for listed in options if place < len(listed)]) for place in places]

    def apply(self, values: Array) -> None:
        first, *others = self.options
        best = values[self.rows]
        best[:] = values.take(first, axis=0)
        for targets in others:
            self.best(best[: len(targets)], values.take(targets, axis=0), out=best[: len(targets)])
        if not np.isfinite(best.sum()):
            raise UnprovedError  # A choice has no option, which the game without turns will report.


class TurnGraph:
    """Its root is node 0 of the chain. `exits` has each exit's node, with what it is worth where it is `absent`."""

    def __init__(self, chain: Chain, exits: Mapping[int, float], absent: int) -> None:
        limits.spend((chain.size + len(chain.targets)) * _PREPARED_MOVE_SECONDS)
        self.absent, self.fills = absent, np.array([[fill] for fill in exits.values()])
        self.nodes, self.moves = chain.size, len(chain.targets)
        distinct, heights, self.root = _distinct_nodes(chain, list(exits))
        self.size = len(exits) + len(distinct)
        self.steps: list[_Linear | _Choices] = []
        self.roundings, self.added = 0, 0.0
        self._lay_out(distinct, heights, len(exits))

    def _lay_out(self, distinct: list[_Node], heights: list[int], exits: int) -> None:
        """Give the nodes of one height and kind neighbouring rows, and make them one step."""
        groups: dict[tuple[int, int], list[int]] = {}
        for place in sorted(range(len(distinct)), key=lambda place: -len(distinct[place].moves)):
            groups.setdefault((heights[exits + place], distinct[place].kind), []).append(place)
        order = [place for group in sorted(groups) for place in groups[group]]
        rows = {exits + place: exits + row for row, place in enumerate(order)} | {row: row for row in range(exits)}
        self.root, start = rows[self.root], exits
        for (_, kind), places in sorted(groups.items()):
            nodes = [distinct[place] for place in places]
            nodes = [node._replace(moves=tuple([(rows[row], weight) for row, weight in node.moves])) for node in nodes]
            step = _Linear if kind == CHANCE else _Choices
            self.steps.append(step(slice(start, start + len(nodes)), nodes))
            start += len(nodes)
            self.roundings += (len(nodes[0].moves) + 3) * (kind == CHANCE)
            self.added += max([abs(node.offset) for node in nodes])

    def solved(self, exits: Array, x: Array, w: Array) -> tuple[Array, Array]:
        """The values and the radii of some turns, from a row of exits for each.

        No step makes an error larger, so a turn is off by at most the worst of its exits, and its own roundings.
        """
        limits.spend(len(exits) * self.moves * _MOVE_SECONDS)
        worths, results = x.take(exits), np.empty(len(exits))
        for start in range(0, len(exits), _COLUMNS_AT_ONCE):
            batch = slice(start, start + _COLUMNS_AT_ONCE)
            values = np.empty((self.size, len(exits[batch])))
            values[: len(self.fills)] = np.where(self.absent == exits[batch].T, self.fills, worths[batch].T)
            for step in self.steps:
                step.apply(values)
            results[batch] = values[self.root]
        share = (self.roundings + 4) * UNIT
        sizes = np.abs(worths).max(axis=1) + self.added
        return results, (w.take(exits).max(axis=1) + share * sizes + TINY) * (1 + 4 * share)


def _float(above: Any, below: Any) -> float:
    if abs(Fraction(int(above), int(below))) > HUGE:
        raise UnprovedError
    return int(above) / int(below)


def _distinct_nodes(chain: Chain, exits: list[int]) -> tuple[list[_Node], list[int], int]:
    """The nodes without those that equal another or only pass one on; the height of each row; and the root's row."""
    offsets = [_float(*pair) for pair in chain.offset_table.places]
    weights = [_float(*pair) for pair in chain.weight_table.places]
    rows = {node: row for row, node in enumerate(exits)}
    heights, distinct = [0] * len(exits), list[_Node]()
    known: dict[Hashable, int] = {}

    def row_of(exact: Hashable, node: _Node) -> int:
        if exact not in known:
            known[exact] = len(heights)
            distinct.append(node)
            heights.append(1 + max([heights[row] for row, _ in node.moves], default=0))
        return known[exact]

    kinds, starts, counts, offset_places, targets, places = [array.tolist() for array in chain[:6]]
    for stage in stages_of(chain):
        if stage.largest_loop:
            raise UnprovedError
        for node in stage.nodes.tolist():
            kind, offset, moves = kinds[node], offset_places[node], slice(starts[node], starts[node] + counts[node])
            following = tuple(sorted(zip([rows[target] for target in targets[moves]], places[moves])))
            if kind not in (CHANCE, SUM):
                following = tuple(dict.fromkeys(following))
            if counts[node] == 1 and not offset and kind in (CHANCE, SUM):
                [(rows[node], _)] = following
                continue
            weighted = tuple([(row, weights[place]) for row, place in following])
            rows[node] = row_of(
                (kind, offset, following), _Node(CHANCE if kind == SUM else kind, offsets[offset], weighted)
            )
    return distinct, heights, rows[0]
