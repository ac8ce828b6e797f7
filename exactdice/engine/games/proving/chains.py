"""A game's equations as integer arrays. Each node has one, in the values of its targets:

CHANCE, SUM       its offset, plus each target times its weight
HIGHEST, LOWEST   the highest or the lowest target
END               the mean of its law
TURN              the value of a small game of its own, whose ends are its targets
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from exactdice import limits
from exactdice.algebra.laws import Law
from exactdice.engine.games.graph import CHANCE, CHOICE, END, FAILED, SUM, Graph
from exactdice.engine.games.large.storage import Array, firsts_of, stretches

HIGHEST, LOWEST, TURN = range(FAILED + 1, FAILED + 4)

_COPIED_MOVE_SECONDS = 6e-7
_MOST_MOVES_AT_ONCE = 300_000


class Ratios:
    """A table of exact numbers, so that an array needs to hold only their places. `first` has the place 0."""

    def __init__(self, first: int) -> None:
        self.places = {(first, 1): 0}

    def place_of(self, above: int, below: int) -> int:
        return self.places.setdefault((above, below), len(self.places))

    def pairs(self) -> tuple[Array, Array]:
        """The numerators and the denominators, as Python's integers."""
        above, below = [np.array(list(map(int, side)), object) for side in zip(*self.places)]
        return above, below


class Batched(Protocol):
    """A turn, with the size of its graph."""

    nodes: int
    moves: int

    def solved(self, exits: Array, x: Array, w: Array) -> tuple[Array, Array]: ...


class Chain(NamedTuple):
    # By node.
    kinds: Array
    starts: Array
    counts: Array
    offsets: Array  # A place in `offset_table`; for a turn, in `turns`.
    # By move.
    targets: Array
    weights: Array  # A place in `weight_table`, whose first number is 1.
    offset_table: Ratios
    weight_table: Ratios
    laws: Mapping[int, Law]  # Of each end.
    turns: Sequence[Batched]
    described: Callable[[Array], str]  # A state among some nodes, for a message.

    @property
    def size(self) -> int:
        return len(self.kinds)

    @property
    def choices(self) -> Array:
        return np.flatnonzero((self.kinds == HIGHEST) | (self.kinds == LOWEST))

    def moves_of(self, nodes: Array) -> Array:
        return stretches(self.starts[nodes], self.counts[nodes])


def in_batches(nodes: Array, counts: Array) -> Iterator[Array]:
    """A few nodes at a time, so that their moves stay in the cache."""
    so_far = np.cumsum(counts[nodes], dtype=np.int64)
    if len(nodes) and so_far[-1] <= _MOST_MOVES_AT_ONCE:
        yield nodes
    elif len(nodes):
        cuts = np.searchsorted(so_far, np.arange(0, so_far[-1], _MOST_MOVES_AT_ONCE))
        for start, stop in pairwise(dict.fromkeys([*cuts.tolist(), len(nodes)])):
            yield nodes[start:stop]


def chain_of(graph: Graph, roots: list[int], is_end: Callable[[int], bool]) -> tuple[Chain, list[int]]:
    """The part of a graph that some roots lead to, and the node that each of its own stands for. The roots come first.

    Every state in it must have its moves.
    """
    nodes, places = list(roots), {root: place for place, root in enumerate(roots)}
    offset_table, weight_table = Ratios(0), Ratios(1)
    kinds, counts, offsets, targets, weights = [], [], [], [], []
    for node in nodes:
        kind = END if is_end(node) else graph.kinds[node]
        moves = [] if kind == END else list(graph.moves_of(node))
        limits.spend((len(moves) + 2) * _COPIED_MOVE_SECONDS)
        for target, weight in moves:
            if target not in places:
                places[target] = len(nodes)
                nodes.append(target)
            targets.append(places[target])
            below = graph.totals[node] if kind == CHANCE else weight.denominator
            weights.append(weight_table.place_of(weight.numerator, below))
        if kind == CHOICE:
            kind = LOWEST if node in graph.minimizing else HIGHEST
        offset = graph.offsets[node] if kind == SUM else 0
        kinds.append(kind)
        counts.append(len(moves))
        offsets.append(offset_table.place_of(offset.numerator, offset.denominator))
    laws = {place: graph.laws[node] for place, node in enumerate(nodes) if kinds[place] == END and node in graph.laws}

    def described(some: Array) -> str:
        return graph.described(*[nodes[place] for place in some[:1000].tolist()])

    by_node = np.array(kinds, np.uint8), firsts_of(np.array(counts)), np.array(counts), np.array(offsets)
    by_move = np.array(targets, np.int64), np.array(weights, np.int64)
    return Chain(*by_node, *by_move, offset_table, weight_table, laws, [], described), nodes
