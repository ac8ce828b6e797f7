"""Names, arguments and definitions: what has been rolled once, and who sees it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.errors import DiceError
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind
from exactdice.reference.arithmetic import total, truth
from exactdice.reference.chances import Chances, FailedRoll, attempted, mapped, side_by_side, sure, then
from exactdice.reference.dice import DieKind
from exactdice.reference.pools import orders_of
from exactdice.reference.settings import Known
from exactdice.reference.values import Roll, is_roll


class Traced(NamedTuple):
    """A value, and if it is a roll of written dice of one kind, the die that a reroll would roll."""

    value: Any
    die: DieKind | None = None


class NameValue(NamedTuple):
    """What a name stands for. It may hold a Failure, which does no harm until the name is used."""

    outcome: Traced | FailedRoll
    is_pool: bool
    order: Roll | None = None  # Its dice as they were rolled, if a streak asks for that.


# Under this key, Known has all the names in sight, in order: each with what it is handed, or else with its expression.
HISTORY = "the names so far"


def with_history(known: Known, names: Iterable[tuple[str, NameValue | Expression]]) -> Known:
    return {**known, HISTORY: (*known.get(HISTORY, ()), *names)}


def handed(known: Known, names: Mapping[str, NameValue]) -> Known:
    return with_history(dict([*known.items(), *names.items()]), names.items())


class Scopes(ABC):
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values, self.depth = question, values, depth
        streaks = [node for root in question.roots for node in root.walk() if isinstance(node, nodes.Streak)]
        self._ordered = {pool for streak in streaks for pool in streak.named}
        self._calling: set[tuple[str, tuple[NameValue, ...]]] = set()
        self._calls: dict[tuple[str, tuple[NameValue, ...]], Chances] = {}
        self._pool_calls: dict[tuple[str, tuple[bool, ...]], bool] = {}

    @abstractmethod
    def value(self, node: Expression, known: Known) -> Chances:
        """The chances of a node. An event is 1 or 0."""

    @abstractmethod
    def traced(self, node: Expression, known: Known) -> Chances:
        """The same, with each value as a Traced."""

    def single(self, node: Expression, known: Known) -> Chances:
        """The chances of a node where a pool stands for its total."""
        if node in known:
            return sure(known[node])
        chances = self.value(node, known)
        if node.kind not in (Kind.POOL, Kind.ANY):
            return chances
        place = self.question.place(node)
        return mapped(chances, lambda value: total(place, value) if is_roll(value) else value)

    def event(self, node: Expression, known: Known, needed_by: str) -> Chances:
        """The chances of a node that must be 0 or 1. `needed_by` names the word of the notation that needs this."""
        chances = self.single(node, known)
        return (
            chances
            if node.kind is Kind.EVENT
            else mapped(chances, partial(truth, self.question.place(node), needed_by))
        )

    def pool(self, node: Expression, known: Known, needed_by: str) -> Chances:
        """The chances of a node that must be a pool."""
        chances = self.value(node, known)
        return chances if node.kind is Kind.POOL else mapped(chances, partial(self.needed_roll, node, needed_by))

    def needed_roll(self, node: Expression, needed_by: str, value: Any) -> Roll:
        if not is_roll(value):
            raise self.question.place(node).not_a_pool(needed_by)
        return tuple(value)

    def knowing(self, settings: Iterable[Expression], known: Known, follow: Callable[[Known], Chances]) -> Chances:
        """Roll each of these settings once, unless it is known, and go on from there."""
        fresh = [node for node in dict.fromkeys(settings) if node not in known]
        rolled = side_by_side(self.single(node, known) for node in fresh)
        return then(rolled, lambda values: follow({**known, **dict(zip(fresh, values))}))

    def held(self, node: Expression, known: Known) -> Chances:
        """The chance of each thing that a name for this node can hold."""
        if isinstance(node, nodes.Name | nodes.Local):
            return sure(known[node.name])
        is_pool = self.is_pool(node, known)
        chances = attempted(partial(self.traced, node, known))
        names = {NameValue(outcome, is_pool): chance for outcome, chance in chances.items()}
        return then(names, _with_order) if node in self._ordered else names

    def named(self, names: Sequence[tuple[str, Expression]], known: Known) -> Chances:
        """The chance of each way for these names to fall, as pairs of a name and a Held. Each sees those before."""

        def one_more(name: str, node: Expression, earlier: tuple[tuple[str, NameValue], ...]) -> Chances:
            chances = self.held(node, with_history({**known, **dict(earlier)}, names[: len(earlier)]))
            return {(*earlier, (name, held)): chance for held, chance in chances.items()}

        chances = sure(())
        for name, node in names:
            chances = then(chances, partial(one_more, name, node))
        return chances

    def inside_brackets(self, node: nodes.Let, known: Known) -> Chances:
        """A body in brackets with names of its own, as in `(r = d6; r * r)`."""
        names = [(binding.name, binding.value) for binding in node.bindings]
        inside = with_history(known, names)
        return then(self.named(names, known), lambda world: self.traced(node.body, {**inside, **dict(world)}))

    def called(self, node: nodes.Call, known: Known) -> Chances:
        """The chances of a call. A definition's body is enumerated once for each set of arguments."""
        definition = self.question.definitions[node.name]

        def body(arguments: tuple[NameValue, ...]) -> Chances:
            if (node.name, arguments) not in self._calls:
                with self._entering(node.name, arguments):
                    chances = self.traced(definition.body, handed({}, dict(zip(definition.parameters, arguments))))
                self._calls[node.name, arguments] = chances
            return self._calls[node.name, arguments]

        return then(side_by_side(self.held(argument, known) for argument in node.arguments), body)

    @contextmanager
    def _entering(self, name: str, arguments: tuple[NameValue, ...]) -> Iterator[None]:
        if (name, arguments) in self._calling:
            raise DiceError(f"`{name}` can come back to the same state, so its rolls cannot be listed")
        self._calling.add((name, arguments))
        try:
            yield
        finally:
            self._calling.remove((name, arguments))

    def is_pool(self, node: Expression, known: Known) -> bool:
        """This does not depend on how any dice fall, and so needs none rolled."""
        if node.kind is not Kind.ANY:
            return node.kind is Kind.POOL
        match node:
            case nodes.Name(name) | nodes.Local(name):
                return bool(known[name].is_pool)
            case nodes.If() | nodes.Lookup():
                return all(self.is_pool(branch, known) for branch in node.branches)
            case nodes.Let(bindings, body):
                for binding in bindings:
                    known = {**known, binding.name: _unrolled(self.is_pool(binding.value, known))}
                return self.is_pool(body, known)
            case nodes.Call(name, arguments):
                return self._gives_pool(name, tuple(self.is_pool(argument, known) for argument in arguments))
            case _:
                return False

    def _gives_pool(self, name: str, are_pools: tuple[bool, ...]) -> bool:
        if (name, are_pools) not in self._pool_calls:
            definition = self.question.definitions[name]
            self._pool_calls[name, are_pools] = True  # A call of itself gives a pool if all its other ways do.
            gives_pool = self.is_pool(definition.body, dict(zip(definition.parameters, map(_unrolled, are_pools))))
            self._pool_calls[name, are_pools] = gives_pool
        return self._pool_calls[name, are_pools]


def _with_order(name: NameValue) -> Chances:
    if isinstance(name.outcome, FailedRoll):
        return sure(name)
    return mapped(orders_of(name.outcome.value), lambda order: name._replace(order=order))


def _unrolled(is_pool: bool) -> NameValue:
    return NameValue(Traced(None), is_pool)
