"""A game as a walk: the chance flows forwards step by step, and each part of it carries the total so far.

A *position* is the calls that are still to be added to the total. Positions are found as the chance reaches them, so
there may be endlessly many. In `def wait = if d6 == 6 then 1 else 1 + wait` there is one, and each step adds 1.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.laws import Endless
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.games import problems
from exactdice.engine.games.exploring import prepare
from exactdice.engine.games.graph import CHANCE, CHOICE, END, FAILED, SUM, Graph
from exactdice.engine.games.solving.joining import is_numeric

_FOUND_MOVE_SECONDS = 4e-6
_FOUND_PART_SECONDS = 5e-7
_FOUND_MOVE_BYTES = 400
_POSITION_SECONDS = 4e-7
_TOTAL_SECONDS = 1.5e-6
_MOVE_SECONDS = 6e-8
_SHORT_TOTAL = 256

Part = tuple[int, Number]  # A node, and its factor.
Ways = dict[Number, dict[int, int]]  # By the total so far, and then by position.


class Step(NamedTuple):
    """The moves from one position. Their ways fall short of the total only where an endless roll was cut off."""

    total: int
    onwards: list[tuple[Number, list[tuple[int, int]]]]  # For each amount that is added, positions with their ways.
    ends: list[tuple[Any, int]]  # The last amount, with its ways.
    size: int  # Its work, in moves on short numbers.


class _Share:
    """Ways that are divided only once they have been multiplied, so that a long total rounds little away."""

    def __init__(self, ways: int, total: int) -> None:
        self.ways, self.total = ways, total

    def __mul__(self, count: int) -> int:
        return self.ways * count // self.total


def open_node(graph: Graph, node: int) -> None:
    """Give a node its final moves. A failure is raised."""
    graph.expand(node)
    if graph.kinds[node] >= CHOICE:
        prepare(graph, node)


class Walk(dict[int, Step]):
    """The step from each position, which is a number. The game starts at position 0.

    `cut_off` gives lower bounds on the chances of an endless roll. Without it, such a roll is refused.
    """

    def __init__(self, graph: Graph, root: int, cut_off: Callable[[Endless], Counts] | None = None) -> None:
        self.graph, self.root, self.cut_off = graph, root, cut_off
        self.parts: list[tuple[Part, ...]] = [((root, 1),)]
        self.positions = {self.parts[0]: 0}
        self.moves = 0
        self.adds = self.has_labels = False

    def __missing__(self, position: int) -> Step:
        moves, total = self._moves(*self.parts[position])
        onwards: dict[Number, list[tuple[int, int]]] = defaultdict(list)
        ends = []
        for amount, parts, ways in moves:
            limits.spend(_FOUND_MOVE_SECONDS + len(parts) * _FOUND_PART_SECONDS, self.moves * _FOUND_MOVE_BYTES)
            self.moves += 1
            amount, waiting = self._simplified(amount, parts)
            if not waiting:
                ends.append((amount, ways))
                continue
            if waiting not in self.positions:
                self.positions[waiting] = len(self.parts)
                self.parts.append(waiting)
            onwards[amount].append((self.positions[waiting], ways))
        by_amount = [(amount, list(gather(targets).items())) for amount, targets in onwards.items()]
        size = len(ends) + sum([len(targets) for _, targets in by_amount])
        if total > _SHORT_TOTAL:
            size *= 2 + total.bit_length() // 100
        step = self[position] = Step(total, by_amount, ends, size)
        return step

    def _moves(self, first: Part, *others: Part) -> tuple[list[tuple[Any, list[Part], int]], int]:
        """Each is an amount, the parts that are left, and its ways. Only the first part moves."""
        graph, (node, factor) = self.graph, first
        open_node(graph, node)
        if graph.kinds[node] == CHANCE:
            moves = [(0, [(target, factor), *others], int(ways)) for target, ways in graph.moves_of(node)]
            return moves, int(graph.totals[node])
        if graph.kinds[node] == SUM:
            return [(factor * graph.offsets[node], [*self._summands(node, factor), *others], 1)], 1
        roll = graph.laws[node]
        if isinstance(roll, Endless):
            if not self.cut_off:
                raise problems.no_law(graph.described(self.root), "a step has endlessly many values", "bound them")
            roll = self.cut_off(roll)
        self.has_labels |= not is_numeric(roll)
        self._check_numbers()
        return [(value, list(others), int(ways)) for value, ways in roll.scaled(factor).ways.items()], int(roll.total)

    def _summands(self, node: int, factor: Number) -> list[Part]:
        self.adds = True
        self._check_numbers()
        return [(target, factor * weight) for target, weight in self.graph.moves_of(node)]

    def _check_numbers(self) -> None:
        if self.adds and self.has_labels:
            raise problems.no_law(self.graph.described(self.root), "it adds up symbols", "count one kind at a time")

    def _simplified(self, amount: Any, parts: list[Part]) -> tuple[Any, tuple[Part, ...]]:
        """All that takes no roll is done at once. A node that comes up again waits, since that may go on for ever."""
        graph, waiting, passed = self.graph, [], set()
        parts.reverse()
        while parts:
            node, factor = parts.pop()
            kind, law = graph.kinds[node], graph.laws.get(node)
            if kind == END and isinstance(law, Counts) and len(law.ways) == 1 and is_numeric(law):
                amount = int_if_whole(amount + factor * next(iter(law.ways)))
            elif node in passed or kind == FAILED:
                waiting.append((node, factor))
            elif kind == SUM:
                amount = int_if_whole(amount + factor * graph.offsets[node])
                parts += self._summands(node, factor)
            elif kind == CHANCE and graph.stops[node] - graph.starts[node] == 1:
                parts.append((graph.targets[graph.starts[node]], factor))
            else:
                waiting.append((node, factor))
            passed.add(node)
        if len(waiting) > 1:
            # Rolls move first, and then the call that moved last. So only one call at a time is half played.
            first, *others = sorted(waiting, key=lambda part: graph.kinds[part[0]] != END)
            waiting = [first, *sorted(others)]
        return amount, tuple(waiting)

    def all_steps(self) -> list[Step]:
        """In the order of their positions, which must be finitely many."""
        return [self[position] for position, _ in enumerate(self.parts)]

    def pour(self, so_far: Number, ways_at: dict[int, int], after: Ways, ended: dict[Any, int], bits: float) -> None:
        """Add the ways of one total, a step later and rounded down, to those `after` it or those that `ended`."""
        moves, amount_before = 0, None
        for position, ways in ways_at.items():
            if not ways:
                continue  # So its step is not looked for.
            total, onwards, ends, size = self[position]
            share = ways // total if total <= _SHORT_TOTAL else _Share(ways, total)
            moves += size
            for amount, targets in onwards:
                if amount != amount_before:
                    reached, amount_before = after.setdefault(so_far + amount, defaultdict(int)), amount
                for target, count in targets:
                    reached[target] += share * count
            for amount, count in ends:
                outcome = int_if_whole(so_far + amount) if so_far else amount
                ended[outcome] = ended.get(outcome, 0) + share * count
        limits.spend(price_of_pouring(1, len(ways_at), moves, bits))


def price_of_pouring(totals: float, positions: float, moves: float, bits: float) -> float:
    return totals * _TOTAL_SECONDS + positions * _POSITION_SECONDS + moves * (_MOVE_SECONDS + 2 * limits.adding(bits))
