"""The graph of a game, as arrays. A node is a number, and stands for a random value: the game's result from there.

The moves of a node are a stretch of `targets` and `weights`. In `def f(n) = if n == 0 then 0 else 1 + f(n - d2)`:

    node   kind     moves
    f(2)   SUM      1 + 1 * a
    a      CHANCE   f(1) and f(0), each in 1 way of 2
    f(0)   CHANCE   the end 0, in 1 way of 1
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, repeat
from typing import Any

from exactdice.algebra.counts import Counts, certain, gather
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.terms.terms import Fail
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
        self.places: dict[int, Place] = {}  # Where a sum, a continuation or an endless roll is written.
        self.options: dict[int, range] = {}  # The moves of a choice. Once it is made, the node keeps only one of them.
        self.minimizing: set[int] = set()
        self.sources: dict[int, int] = {}  # The node whose result a continuation follows.
        self.followers: dict[int, Any] = {}  # For each continuation, a function from such results to nodes.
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
