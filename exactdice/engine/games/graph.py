"""The graph of a game. Each node stands for a random value: what the game comes to from there."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, TypeVar

from exactdice import costs
from exactdice.algebra.counts import certain
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.language.places import Place

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

# Values, the ways of each, and the ways in all. It is a bare tuple, since a game makes several for each state.
Roll = tuple[Sequence[Any], Sequence[int], int]
ONE_WAY = (1,)


class Memo(dict[Key, Value]):
    """Each value is made when it is first asked for."""

    __slots__ = ("make",)

    def __init__(self, make: Callable[[Key], Value]) -> None:
        self.make = make

    def __missing__(self, key: Key) -> Value:
        found = self[key] = self.make(key)
        return found


class Node:
    targets: "Sequence[Node]" = ()
    total = 1  # The ways in all of its moves.
    pending = False  # Its targets are not known yet.
    undecided = False  # It is a choice that has not been made, or a sequel that still waits.
    ready = False  # Nothing that it leads to is pending or undecided.
    law: Law | None = None
    # The mean is worth / scale. Many nodes share a scale, so that their worths are whole and need no reducing.
    worth: Any = None
    scale = 1
    variance: Any = None

    @property
    def mean(self) -> Fraction:
        return ratio(self.worth) / self.scale


class End(Node):
    ready = True

    def __init__(self, value: Any) -> None:
        self.value = value

    @cached_property
    def law(self) -> Law:  # type: ignore[override]
        return certain(self.value)


class Known(Node):
    """A roll with no further game behind it."""

    ready = True

    def __init__(self, law: Law) -> None:
        self.law = law


class Total(Node):
    """offset + the sum of factor * target. The targets are independent, even where one stands twice."""

    def __init__(self, place: Place | None, offset: Number, factors: Sequence[Number], targets: Sequence[Node]) -> None:
        self.place, self.offset, self.factors, self.targets = place, offset, factors, targets


class Chance(Node):
    """One of the targets, each in proportion to its ways."""

    ways: Sequence[int] = ONE_WAY

    def __init__(self, roll: Roll) -> None:
        self.targets, self.ways, self.total = roll


class Sequel(Chance):
    """What follows from the value of another node. It becomes a plain chance once that node's law is known."""

    undecided = True
    busy = False  # Its loop is being solved.

    def __init__(self, place: Place, source: Node, follow: Callable[[Any], Node]) -> None:
        self.place, self.source, self.targets = place, source, (source,)
        self.following = Memo(follow)


class Rule:
    """Where the states of one definition come from."""

    seconds = costs.GAME_STATE  # To find the move from one state.
    grows = True  # The size of its arguments means something.
    named = True  # Its states have a name that the user knows.

    def __init__(self, move: Callable[..., Any], kind: "type[State] | None" = None) -> None:
        self.move = move
        self.states: Memo[tuple[Any, ...], State] = Memo(partial(kind or State, self))

    def moved_again(self, arguments: tuple[Any, ...], error: Exception) -> Any:
        """The move from a state, after `move` has failed."""
        raise error

    def described(self, arguments: tuple[Any, ...]) -> str:
        raise NotImplementedError


class State(Chance):
    """A call with its arguments."""

    pending = True

    def __init__(self, rule: Rule, arguments: tuple[Any, ...]) -> None:
        self.rule, self.arguments = rule, arguments

    def move(self) -> Any:
        try:
            return self.rule.move(*self.arguments)
        except Exception as error:
            return self.rule.moved_again(self.arguments, error)

    def expand(self) -> None:
        targets, ways, total = self.move()
        if self in targets and len(targets) > 1:
            # A move that changes nothing is just made again, so it may be left out.
            place = targets.index(self)
            total -= ways[place]
            targets, ways = [*targets[:place], *targets[place + 1 :]], [*ways[:place], *ways[place + 1 :]]
        self.targets, self.ways, self.total, self.pending = targets, ways, total, False

    def __str__(self) -> str:
        return self.rule.described(self.arguments)


class Choice(State):
    """A player's choice, with what the player knows. Once it is made, its one target is the option that is taken."""

    undecided = True
    highest = True
    options: Sequence[Node]

    def expand(self) -> None:
        self.options = self.targets = [option for _, _, option in self.move()]
        self.pending = False

    def prefers(self, mean: Any, other: Any) -> bool:
        return bool(mean > other if self.highest else mean < other)


class Minimizing(Choice):
    highest = False


def one_of(nodes: Iterable[Node]) -> str:
    """A state among these, for a message."""
    states = [node for node in nodes if isinstance(node, State)]
    return str(next((state for state in states if state.rule.named), states[0]))
