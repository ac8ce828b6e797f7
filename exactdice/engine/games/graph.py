"""The graph of a game, as arrays. A node is a number, and stands for a random value: the game's result from there.

The moves of a node are a stretch of `targets` and `weights`. In `def f(n) = if n == 0 then 0 else 1 + f(n - d2)`:

    node   kind     moves
    f(2)   SUM      1 + 1 * a
    a      CHANCE   f(1) and f(0), each in 1 way of 2
    f(0)   CHANCE   the end 0, in 1 way of 1
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, repeat
from typing import Any, NamedTuple, Protocol

from exactdice.algebra.counts import Counts, certain, gather
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.games.evaluation.columns import Column, Lookup, Rows
from exactdice.engine.games.evaluation.lists import keys_in, rows_of
from exactdice.engine.games.evaluation.tallies import Running
from exactdice.engine.terms.terms import Fail
from exactdice.language.core.forms import Variable
from exactdice.language.places import Place

# The kinds of node.
PENDING = 0  # A state whose moves are not known yet.
END = 1  # A value or a roll with no further game behind it. It has a law.
CHANCE = 2  # One of its targets, each in proportion to its weight.
SUM = 3  # Its offset, plus each target times its weight. The targets are independent, even where one stands twice.
# From here on, a node is undecided. Each but FAILED becomes one of the above.
CHOICE = 4  # A player's choice among its targets.
CONTINUATION = 5  # What follows from the result of its one target, once the law of that is known.
WAITING = 6  # A state whose moves cannot be found until the laws of its targets are known.
FAILED = 7  # An error, which counts if the result of the game depends on it.

State = tuple[Any, ...]  # The values of the names that a rule reads.
_FIRST_ROOM = 64


class Rule(dict[State, int]):
    """Where some nodes come from, such as the states of one definition. It gives each state its node."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__
    is_named = False  # Its states have a name that the user knows.
    is_cheap = False  # Expanding a state takes only arithmetic, so one that may never come up costs little.
    can_grow = True  # The size of its states means something.

    variables: Sequence[Variable] = ()

    def __init__(self, graph: "Graph") -> None:
        self.graph = graph

    def __bool__(self) -> bool:
        return True

    def __missing__(self, state: State) -> int:
        graph = self.graph
        node = self[state] = graph.size
        graph.size += 1
        if node == len(graph.kinds):
            graph.make_room()
        graph.rules[node], graph.states[node] = self, state
        return node

    def expand(self, nodes: list[int]) -> None:
        """Give some of its pending nodes their moves."""
        raise NotImplementedError

    def described(self, state: State) -> str:
        raise NotImplementedError


class GraphBuilder(Protocol):
    """What the evaluator needs of a graph. Nodes and all else come as columns."""

    def new_nodes(self, count: int) -> Column: ...
    def new_end(self, law: Law) -> int: ...
    def new_value(self, value: Any) -> int: ...

    def states_of(self, rule: Rule, are_new: bool) -> Lookup:
        """The node of each state. If they `are_new`, it need not look among the earlier ones."""

    def rows_of(self, rule: Rule, nodes: Column) -> Rows: ...
    def set_chances(self, nodes: Column, laws: Column, targets: Column) -> None: ...
    def set_sums(
        self, nodes: Column, counts: Column, targets: Column, factors: Column, offsets: Column, place: Place
    ) -> None: ...
    def set_choices(self, nodes: Column, counts: Column, targets: Column, highest: bool) -> None: ...

    def pass_on(self, nodes: Column, results: Column) -> None:
        """Let each node that has no moves yet just lead to its result."""


class Continuation(NamedTuple):
    follow: Callable[[Sequence[Any]], list[int]]  # The node for each result of its source.
    as_a_whole: Callable[[], int]  # One node for them all, if they are endlessly many.
    running: Running


class Graph:
    def __init__(self) -> None:
        self.size = 0
        # By node.
        self.kinds = bytearray()
        self.ready = bytearray()  # Nothing that the node leads to is pending or undecided.
        self.starts: list[int] = []
        self.stops: list[int] = []
        self.totals: list[Any] = []  # The ways in all of its moves; 1 for a sum.
        self.rules: list[Rule | None] = []
        self.states: list[State] = []
        # By move.
        self.targets: list[int] = []
        self.weights: list[Any] = []
        # For the nodes of one kind.
        self.offsets: dict[int, Number] = {}
        self.places: dict[int, Place] = {}  # Where a sum or an endless roll is written.
        self.options: dict[int, range] = {}  # The moves of a choice. Once it is made, the node keeps only one of them.
        self.minimizing: set[int] = set()
        self.sources: dict[int, int] = {}  # The node whose result a continuation follows.
        self.continuations: dict[int, Continuation] = {}
        self.entangled: set[int] = set()  # The continuations whose loops are being solved.
        self.repeats: dict[int, Any] = {}  # The ways of the move that led straight back, which is left out.
        self.failures: dict[int, Fail] = {}
        # What has been solved. A mean is worth / scale: many nodes share a scale, so that no worth needs reducing.
        self.laws: dict[int, Law] = {}
        self.worths: dict[int, Any] = {}
        self.scales: dict[int, int] = {}
        self.variances: dict[int, Any] = {}

    def make_room(self) -> None:
        more = len(self.kinds) // 2 + _FIRST_ROOM
        self.kinds += bytes(more)
        self.ready += bytes(more)
        self.starts += repeat(0, more)
        self.stops += repeat(0, more)
        self.totals += repeat(1, more)
        self.rules += repeat(None, more)
        self.states += repeat((), more)

    def new_nodes(self, count: int) -> list[int]:
        """Nodes that belong to no rule. They must be given their moves at once."""
        first = self.size
        self.size += count
        while self.size > len(self.kinds):
            self.make_room()
        return list(range(first, self.size))

    def new_end(self, law: Law) -> int:
        (node,) = self.new_nodes(1)
        self.kinds[node], self.ready[node], self.laws[node] = END, True, law
        return node

    def new_value(self, value: Any) -> int:
        if type(value) is not Fail:
            return self.new_end(certain(value))
        (node,) = self.new_nodes(1)
        self.fail(node, value)
        return node

    def states_of(self, rule: Rule, are_new: bool) -> Lookup:
        node_of = rule.__getitem__
        return lambda columns, size: list(map(node_of, keys_in(columns, size)))

    def rows_of(self, rule: Rule, nodes: Sequence[int]) -> Rows:
        return rows_of(rule.variables, map(self.states.__getitem__, nodes))

    def fail(self, node: int, failure: Fail) -> None:
        self.kinds[node], self.stops[node], self.failures[node] = FAILED, self.starts[node], failure

    def set_moves(
        self,
        kind: int,
        nodes: Sequence[int],
        counts: Iterable[int],
        targets: Iterable[int],
        weights: Iterable[Any],
        totals: Iterable[Any],
    ) -> None:
        """Give each node its count of the next targets and weights."""
        kinds, starts, stops, node_totals = self.kinds, self.starts, self.stops, self.totals
        start = len(self.targets)
        self.targets += targets
        self.weights += weights
        for node, count, total in zip(nodes, counts, totals):
            kinds[node], starts[node], node_totals[node] = kind, start, total
            start = stops[node] = start + count

    def set_chance(self, node: int, ways: dict[int, Any], total: Any) -> None:
        """One node, by the ways to each of its targets."""
        if node in ways and len(ways) > 1:
            # A move that changes nothing is just made again, so it may be left out.
            self.repeats[node] = ways.pop(node)
            total -= self.repeats[node]
        self.set_moves(CHANCE, [node], [len(ways)], ways, ways.values(), [total])

    def set_chances(self, nodes: Sequence[int], laws: Sequence[Counts], targets: list[int]) -> None:
        """Give each node a move for each outcome of its law. The targets are those of all the outcomes, in order."""
        kinds, starts, stops, totals = self.kinds, self.starts, self.stops, self.totals
        all_targets, weights = self.targets, self.weights
        taken = 0
        for node, law in zip(nodes, laws):
            ways = law.ways.values()
            first, taken = taken, taken + len(ways)
            following = targets[first:taken]
            if len({node, *following}) <= len(ways):
                self.set_chance(node, gather(zip(following, ways)), law.total)
                continue
            kinds[node], starts[node], totals[node] = CHANCE, len(weights), law.total
            all_targets += following
            weights += ways
            stops[node] = len(weights)

    def pass_on(self, nodes: Sequence[int], results: Sequence[int]) -> None:
        kinds = self.kinds
        if passing := {node: result for node, result in zip(nodes, results) if kinds[node] == PENDING}:
            self.set_moves(CHANCE, list(passing), repeat(1), passing.values(), repeat(1, len(passing)), repeat(1))

    def set_sums(
        self, nodes: list[int], counts: list[int], targets: list[int], factors: Column, offsets: Column, place: Place
    ) -> None:
        self.set_moves(SUM, nodes, counts, targets, map(int_if_whole, factors), repeat(1))
        self.offsets.update(zip(nodes, map(int_if_whole, offsets)))
        self.places.update(zip(nodes, repeat(place)))

    def set_choices(self, nodes: Sequence[int], counts: Sequence[int], targets: list[int], highest: bool) -> None:
        ends = list(accumulate(counts, initial=len(self.targets)))
        self.options.update(zip(nodes, map(range, ends, ends[1:])))
        self.set_moves(CHOICE, nodes, counts, targets, repeat(1, len(targets)), repeat(1))
        if not highest:
            self.minimizing.update(nodes)

    def take(self, choice: int, option: int) -> None:
        """Leave a choice with one move: its first that leads to this option."""
        moves = self.options[choice]
        self.starts[choice] = self.targets.index(option, moves.start, moves.stop)
        self.stops[choice] = self.starts[choice] + 1

    def expand(self, node: int) -> None:
        """Find the moves of one node, if they are not known."""
        rule = self.rules[node]
        if rule and self.kinds[node] == PENDING:
            rule.expand([node])

    def targets_of(self, node: int) -> list[int]:
        return self.targets[self.starts[node] : self.stops[node]]

    def moves_of(self, node: int) -> Iterable[tuple[int, Any]]:
        """Each target with its weight."""
        stretch = slice(self.starts[node], self.stops[node])
        return zip(self.targets[stretch], self.weights[stretch])

    def options_of(self, choice: int) -> list[int]:
        moves = self.options[choice]
        return self.targets[moves.start : moves.stop]

    def mean(self, node: int) -> Fraction:
        return ratio(self.worths[node]) / self.scales.get(node, 1)

    def is_named(self, node: int) -> bool:
        rule = self.rules[node]
        return rule is not None and rule.is_named

    def described(self, *nodes: int) -> str:
        """A state among these, for a message. One that the user knows by name is best."""
        for node in sorted(nodes, key=self.is_named, reverse=True):
            if rule := self.rules[node]:
                return rule.described(self.states[node])
        return "the game"
