"""The forms of the core language.

Each form is a pool or a single value, and says so in `is_pool`. Every conversion is a form of its own, so `3d6 > 10` is
`Compare(Total(Dice(3, Sides(6))), 10)`. A form knows from its parts which names it reads, whether it rolls, and which
games it calls; that is the one analysis that lowering and games both use.

They are not dataclasses, because making so many of those takes longer than most questions take to answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

from exactdice.language.figures import Inquiry
from exactdice.language.recursion import Traits
from exactdice.language.words import Relation, Scaling


class Variable:
    """A name. Two that are spelt alike are two variables, so none hides another."""

    __slots__ = ("is_pool", "name")

    def __init__(self, name: str, is_pool: bool) -> None:
        self.name, self.is_pool = name, is_pool


class Form:
    """A form equals only itself. Its fields are those of `__match_args__`, and then `at`, its place in the text."""

    __match_args__: tuple[str, ...] = ()
    at: int
    parts: tuple[Form, ...] = ()
    is_pool = False
    reads: tuple[Variable, ...] = ()  # The names that it needs from outside, in the order in which they first stand.
    parameters: frozenset[str] = frozenset()
    rolls = False
    endless = False  # It holds dice, or calls a game, whose outcomes may have no end.
    plays = False  # It holds a choice, or calls a game.
    circles = 0  # The bits of the games that it calls.
    has_figures = False
    size = 1  # Its forms, with those of the ordinary definitions that it calls.

    def made_of(self, *parts: Form, binds: Variable | None = None) -> None:
        self.parts = parts
        for part in parts:
            self.size += part.size
            if part.reads:
                self.reads += tuple([name for name in part.reads if name is not binds and name not in self.reads])
            if part.parameters:
                self.parameters |= part.parameters
            if part.has_figures:
                self.has_figures = True
            if part.rolls:
                self.rolls = True
                self.endless |= part.endless
                self.plays |= part.plays
                self.circles |= part.circles

    @property
    def settings(self) -> tuple[Form, ...]:
        """The parts that are sure to be evaluated exactly once, before the form itself."""
        return self.parts

    def with_parts(self, change: Callable[[Form], Form]) -> Self:
        """The same form, with each part as `change` makes it."""
        changed = {part: change(part) for part in self.parts}
        if all(old is new for old, new in changed.items()):
            return self

        def field(value: Any) -> Any:
            if type(value) is tuple:
                return tuple(map(field, value))
            return changed[value] if isinstance(value, Form) else value

        build: Callable[..., Self] = type(self)
        return build(*[field(getattr(self, name)) for name in self.__match_args__], self.at)

    def walk(self) -> Iterator[Form]:
        """This form and all inside it. A call is not followed to its definition."""
        waiting = [self]
        while waiting:
            form = waiting.pop()
            yield form
            waiting += reversed(form.parts)


# Values and names.


class Constant(Form):
    """A number, a label or a pattern, as the engine holds it."""

    __match_args__ = ("value",)

    def __init__(self, value: Any, at: int) -> None:
        self.value, self.at = value, at


class Parameter(Form):
    __match_args__ = ("name",)

    def __init__(self, name: str, at: int) -> None:
        self.name, self.at, self.parameters = name, at, frozenset([name])


class Held(Form):
    """What a figure is handed, if that is no number. The meaning is the engine's."""

    __match_args__ = ("meaning", "is_pool")

    def __init__(self, meaning: Any, is_pool: bool, at: int) -> None:
        self.meaning, self.is_pool, self.at = meaning, is_pool, at


class Mistake(Form):
    """A single value where a pool is needed. Like any error, it counts only if some roll reaches it."""

    __match_args__ = ("message",)
    is_pool = True

    def __init__(self, message: str, at: int) -> None:
        self.message, self.at = message, at


class Read(Form):
    __match_args__ = ("variable",)

    def __init__(self, variable: Variable, at: int) -> None:
        self.variable, self.at = variable, at
        self.reads, self.is_pool = (variable,), variable.is_pool


class Let(Form):
    """The value is rolled once. If it fails, that does harm only where the body reads it."""

    __match_args__ = ("variable", "value", "body")

    def __init__(self, variable: Variable, value: Form, body: Form, at: int) -> None:
        self.variable, self.value, self.body, self.at = variable, value, body, at
        self.is_pool = body.is_pool
        self.made_of(value, body, binds=variable)

    @property
    def settings(self) -> tuple[Form, ...]:
        return (self.value,)


class If(Form):
    """Only the branch that is taken is evaluated. Both are pools, or neither is."""

    __match_args__ = ("event", "yes", "no")

    def __init__(self, event: Form, yes: Form, no: Form, at: int) -> None:
        self.event, self.yes, self.no, self.at = event, yes, no, at
        self.is_pool = yes.is_pool
        self.made_of(event, yes, no)

    @property
    def settings(self) -> tuple[Form, ...]:
        return (self.event,)


# Definitions and games.


class Body(NamedTuple):
    parameters: tuple[Variable, ...]
    form: Form


class Definition:
    """One use of a written definition: it is known which arguments are pools, and whether the result is one.

    Each call of `translate` gives the body with variables of its own.
    """

    def __init__(self, name: str, traits: Traits, is_pool: bool, translate: Callable[[], Body]) -> None:
        self.name, self.traits, self.is_pool, self.translate = name, traits, is_pool, translate

    @property
    def is_game(self) -> bool:
        return bool(self.traits.circle)

    @property
    def calls_itself(self) -> bool:
        return bool(self.body.form.circles & self.traits.circle)

    @cached_property
    def body(self) -> Body:
        return self.translate()


class Call(Form):
    """The arguments are rolled once, before the call, as the values of a Let are."""

    __match_args__ = ("definition", "arguments", "is_event")

    def __init__(self, definition: Definition, arguments: tuple[Form, ...], is_event: bool, at: int) -> None:
        self.definition, self.arguments, self.is_event, self.at = definition, arguments, is_event, at
        self.is_pool = definition.is_pool
        self.circles, _, self.endless, self.parameters = definition.traits
        if definition.is_game:
            self.rolls = self.plays = True
        else:
            body = definition.body.form
            self.rolls, self.size, self.has_figures = body.rolls, body.size, body.has_figures
        self.made_of(*arguments)


class Wording(NamedTuple):
    """How a choice was written, for a strategy to show."""

    definition: str  # The one in which it stands; empty in the question itself.
    options: tuple[str, ...]
    callees: tuple[str | None, ...]  # For each option that is a call, the name of its definition.


class Choice(Form):
    """The option with the highest or the lowest mean. A For among the options stands for one option for each item."""

    __match_args__ = ("options", "highest", "is_event", "wording")
    rolls = plays = True

    def __init__(self, options: tuple[Form, ...], highest: bool, is_event: bool, wording: Wording, at: int) -> None:
        self.options, self.highest, self.is_event, self.wording, self.at = options, highest, is_event, wording, at
        self.made_of(*options)

    @property
    def settings(self) -> tuple[Form, ...]:
        return tuple([option.source for option in self.options if isinstance(option, For)])


# Operations.


class Condition(NamedTuple):
    """The shape of a condition on faces, whose bounds are operands: one for a relation or a value, two for a range."""

    relation: Relation | None  # None for a list of values and ranges.
    singles: tuple[bool, ...] = ()  # For each item of such a list, whether it is one value.


class Operation(Form):
    """A function of its operands, which are all evaluated. It has no dice of its own."""

    __match_args__ = ("operands", "setting")

    def __init__(self, operands: tuple[Form, ...], setting: Any, at: int) -> None:
        self.operands, self.setting, self.at = operands, setting, at
        self.made_of(*operands)


class Total(Operation):
    """What a pool stands for where a value is needed."""


class AsNumber(Operation):
    """Its operand, which must be a number. The setting says what needs the number."""

    setting: str


class AsEvent(Operation):
    """Its operand, which must be 1 or 0. The setting is the word that needs the event."""

    setting: str


class Sum(Operation):
    setting: tuple[int, ...]  # 1 or -1 for each operand.


class Product(Operation):
    setting: tuple[Scaling, ...]  # One before each operand but the first.


class Compare(Operation):
    setting: tuple[Relation, ...]  # One between each operand and the next.


class Within(Operation):
    """Whether the first operand meets a condition, whose bounds are the others."""

    setting: Condition


class Function(Operation):
    """One of the primitives that give a value."""

    setting: str


class Member(Operation):
    setting: tuple[int, int]  # The index of the member, and the length that the tuple must have.


class Statistic(Operation):
    """A statistic of the first operand, such as `kind`. A second operand is a size."""

    setting: str


class Count(Operation):
    """The dice of the first operand that meet a condition, whose bounds are the others."""

    setting: Condition


class Figure(Operation):
    """The answer to a question of its own, such as a mean, for the values that it is handed."""

    setting: Inquiry
    has_figures = True


class PoolFunction(Operation):
    """One of the primitives that give a pool."""

    setting: str
    is_pool = True


class Items(Operation):
    """What a For goes over, if that is no pool: "runs" or "subsets" of a pool, or the values and ranges of a list."""

    setting: str | Condition
    is_pool = True


# Dice.


class Die(Form):
    """The faces of a die. It stands only in Dice."""

    rolls = True


class Sides(Die):
    __match_args__ = ("number",)

    def __init__(self, number: Form, at: int) -> None:
        self.number, self.at = number, at
        self.made_of(number)


class Faces(Die):
    """Each face is a value and its weight, or the two ends of a range and their weight."""

    __match_args__ = ("faces",)

    def __init__(self, faces: tuple[tuple[Form, ...], ...], at: int) -> None:
        self.faces, self.at = faces, at
        self.made_of(*[part for face in faces for part in face])


class Defined(Die):
    """A die whose faces are the outcomes of a call. Dice in its arguments are rolled afresh for each die."""

    __match_args__ = ("definition", "arguments")

    def __init__(self, definition: Definition, arguments: tuple[Form, ...], at: int) -> None:
        self.definition, self.arguments, self.at = definition, arguments, at
        self.call = Call(definition, arguments, False, at)
        self.made_of(self.call)
        self.parts = arguments

    @property
    def settings(self) -> tuple[Form, ...]:
        return ()


class Supplied(Die):
    """A distribution that a caller gave. An endless one has a `law` and no weights."""

    __match_args__ = ("weights", "law")

    def __init__(self, weights: Mapping[Any, int] | None, law: object, at: int) -> None:
        self.weights, self.law, self.at = weights, law, at
        self.endless = weights is None


class Computed(Die):
    """A die that is worked out from some values.

    With an Inquiry, it is the long run of that move. With "faces", it has the members of a tuple as its faces. With
    a number of conditions, it gives their streaks in a pool, each of whose dice has a bit for each that it meets.
    """

    __match_args__ = ("operands", "setting")

    def __init__(self, operands: tuple[Form, ...], setting: Inquiry | str | int, at: int) -> None:
        self.operands, self.setting, self.at = operands, setting, at
        self.made_of(*operands)


class Roll(Form):
    """A pool with a cause of chance of its own."""

    is_pool = rolls = True


class Dice(Roll):
    __match_args__ = ("count", "die")

    def __init__(self, count: Form, die: Die, at: int) -> None:
        self.count, self.die, self.at = count, die, at
        self.made_of(count, die)


class RollAgain(Roll):
    """A reroll or an explosion, by its word: "ro", "rr", "!" or "!!". With no condition, the top face explodes."""

    __match_args__ = ("pool", "word", "condition", "bounds")

    def __init__(self, pool: Form, word: str, condition: Condition | None, bounds: tuple[Form, ...], at: int) -> None:
        self.pool, self.word, self.condition, self.bounds, self.at = pool, word, condition, bounds, at
        self.endless = word in ("!", "!!")
        self.made_of(pool, *bounds)


class Draw(Roll):
    __match_args__ = ("count", "pool")

    def __init__(self, count: Form, pool: Form, at: int) -> None:
        self.count, self.pool, self.at = count, pool, at
        self.made_of(count, pool)


class Given(Roll):
    """One value, among the rolls on which an event holds. On all others the value must be 0.

    The two forms roll the same dice, each by itself. What they read must be known, as it is inside a game.
    """

    __match_args__ = ("value", "event")

    def __init__(self, value: Form, event: Form, at: int) -> None:
        self.value, self.event, self.at = value, event, at
        self.made_of(value, event)


class Repeat(Roll):
    """So many values of the body, each rolled afresh."""

    __match_args__ = ("count", "body")

    def __init__(self, count: Form, body: Form, at: int) -> None:
        self.count, self.body, self.at = count, body, at
        self.made_of(count, body)

    @property
    def settings(self) -> tuple[Form, ...]:
        return (self.count,)


# Loops. The body of each adds one die if it is a value, and its dice if it is a pool.


class For(Form):
    """The body, rolled afresh for each item of the source. `names` are those that were written for the item."""

    __match_args__ = ("variable", "names", "source", "body")
    is_pool = True

    def __init__(self, variable: Variable, names: Sequence[str], source: Form, body: Form, at: int) -> None:
        self.variable, self.names, self.source, self.body, self.at = variable, names, source, body, at
        self.made_of(body, source, binds=variable)

    @property
    def settings(self) -> tuple[Form, ...]:
        return (self.source,)


class Guard(Form):
    """The body if the event holds, and otherwise no dice."""

    __match_args__ = ("event", "body")
    is_pool = True

    def __init__(self, event: Form, body: Form, at: int) -> None:
        self.event, self.body, self.at = event, body, at
        self.made_of(body, event)

    @property
    def settings(self) -> tuple[Form, ...]:
        return (self.event,)


class Program(NamedTuple):
    """A whole question. The body and the `given` both see the named rolls."""

    source: str  # The text in which the forms have their places.
    names: tuple[tuple[Variable, Form], ...]
    body: Form
    given: Form | None
    parameters: frozenset[str]
    sorts: int  # Those that a value may have while nothing else is known of it.
    rolls_again: bool  # It rerolls or explodes dice that may have been rolled under a name.
    figures: Any = None  # What works out its figures, which the engine supplies.

    @property
    def roots(self) -> list[Form]:
        return [*[value for _, value in self.names], self.body, *filter(None, [self.given])]
