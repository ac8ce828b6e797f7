"""The nodes of the syntax tree.

To add one, write its class and name it in the unions at the end. mypy then lists every `match` that it has not reached.
They are not dataclasses, because making so many of those takes longer than most questions take to answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Self, TypeGuard

from exactdice.algebra.rationals import Number
from exactdice.syntax.words import End, FunctionName, Kind, Relation, Scaling, Sign


class Node:
    """A piece of a question. A node equals only itself, because `d6` written twice is two rolls."""

    kind: Kind  # Only expressions have one.
    at: int  # The place in the text, for the caret under an error.

    def children(self) -> list[Node]:
        """The nodes directly inside this one, each once, in the order of the fields."""
        found: list[object] = []
        for value in vars(self).values():
            found += value if isinstance(value, tuple) else [value]
        return list(dict.fromkeys(value for value in found if isinstance(value, Node)))

    def walk(self) -> Iterator[Node]:
        """This node and all inside it. A name is not followed to its roll."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children())

    def with_children(self, change: Callable[[Node], Node]) -> Self:
        """A copy in which `change` has replaced each child."""
        changed = {child: change(child) for child in self.children()}

        def replaced(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(replaced, value))
            return changed[value] if isinstance(value, Node) else value

        return type(self)(**{field: replaced(value) for field, value in vars(self).items()})


# The parts that cannot stand alone.


class Face(Node):
    """`6`, `0..9` or `6:2` in a list of faces. For a single face, `high` is the very node that `low` is."""

    __match_args__ = ("low", "high", "weight")

    def __init__(self, low: Expression, high: Expression, weight: Expression, at: int) -> None:
        self.low, self.high, self.weight, self.at = low, high, weight, at

    @property
    def single(self) -> bool:
        return self.low is self.high


class Faces(Node):
    """The `{1,2,2,3}` of a die, or the `F` of `dF`."""

    __match_args__ = ("faces", "fudge")

    def __init__(self, faces: tuple[Face, ...], fudge: bool, at: int) -> None:
        self.faces, self.fudge, self.at = faces, fudge, at


class Span(Node):
    """`1..2` or `5` in a condition. For a single value, `high` is the very node that `low` is."""

    __match_args__ = ("low", "high")

    def __init__(self, low: Expression, high: Expression, at: int) -> None:
        self.low, self.high, self.at = low, high, at

    @property
    def single(self) -> bool:
        return self.low is self.high


class Spans(Node):
    """The condition `6`, `1..2` or `[1,5..6]`."""

    __match_args__ = ("spans",)

    def __init__(self, spans: tuple[Span, ...], at: int) -> None:
        self.spans, self.at = spans, at

    @property
    def numbers(self) -> list[Expression]:
        """The low end and the high end of each span."""
        return [end for span in self.spans for end in (span.low, span.high)]


class Threshold(Node):
    """The condition `>=5`."""

    __match_args__ = ("relation", "bound")

    def __init__(self, relation: Relation, bound: Expression, at: int) -> None:
        self.relation, self.bound, self.at = relation, bound, at

    @property
    def numbers(self) -> list[Expression]:
        return [self.bound]


# Pools.


class Dice(Node):
    """`3d6` or `2d{1,2,2,3}`."""

    kind = Kind.POOL
    __match_args__ = ("count", "sides")

    def __init__(self, count: Expression, sides: Expression | Faces, at: int) -> None:
        self.count, self.sides, self.at = count, sides, at


class Keep(Node):
    """`4d6kh3`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "end", "amount")

    def __init__(self, pool: Pool, end: End, amount: Expression, at: int) -> None:
        self.pool, self.end, self.amount, self.at = pool, end, amount, at


class Drop(Node):
    """`4d6dl1`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "end", "amount")

    def __init__(self, pool: Pool, end: End, amount: Expression, at: int) -> None:
        self.pool, self.end, self.amount, self.at = pool, end, amount, at


class Reroll(Node):
    """`2d6ro1` or `2d6rr1`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "condition", "once")

    def __init__(self, pool: Pool, condition: Condition, once: bool, at: int) -> None:
        self.pool, self.condition, self.once, self.at = pool, condition, once, at

    @property
    def word(self) -> str:
        return "ro" if self.once else "rr"


class Explode(Node):
    """`3d6!` or `3d6!!>=5`. With no condition, the top face explodes."""

    kind = Kind.POOL
    __match_args__ = ("pool", "condition", "compound")

    def __init__(self, pool: Pool, condition: Condition | None, compound: bool, at: int) -> None:
        self.pool, self.condition, self.compound, self.at = pool, condition, compound, at

    @property
    def word(self) -> str:
        return "!!" if self.compound else "!"


class Group(Node):
    """`{d8, 2d6}`: one value for each member."""

    kind = Kind.POOL
    __match_args__ = ("members",)

    def __init__(self, members: tuple[Expression, ...], at: int) -> None:
        self.members, self.at = members, at


class PoolOf(Node):
    """`pool(d8, 2d6)`: all the dice of its members."""

    kind = Kind.POOL
    __match_args__ = ("members",)

    def __init__(self, members: tuple[Expression, ...], at: int) -> None:
        self.members, self.at = members, at


class Repeat(Node):
    """`repeat(6, 4d6kh3)`."""

    kind = Kind.POOL
    __match_args__ = ("count", "body")

    def __init__(self, count: Expression, body: Expression, at: int) -> None:
        self.count, self.body, self.at = count, body, at

    @property
    def shared_rolls(self) -> list[str]:
        """The named rolls in the body, which are the same in every repeat."""
        return list(dict.fromkeys(node.name for node in self.body.walk() if isinstance(node, Name) and node.rolled))

    @property
    def rolls_afresh(self) -> bool:
        """Whether the body has dice of its own."""
        return any(isinstance(node, Dice | Reroll | Explode) for node in self.body.walk())


# Numbers and patterns.


class Literal(Node):
    kind = Kind.NUMBER
    __match_args__ = ("value",)

    def __init__(self, value: Number, at: int) -> None:
        self.value, self.at = value, at


class Parameter(Node):
    kind = Kind.NUMBER
    __match_args__ = ("name",)

    def __init__(self, name: str, at: int) -> None:
        self.name, self.at = name, at


class Sizes(Node):
    """The pattern `[3,2]`."""

    kind = Kind.PATTERN
    __match_args__ = ("sizes",)

    def __init__(self, sizes: tuple[int, ...], at: int) -> None:
        self.sizes, self.at = sizes, at


class Statistic(Node):
    """`kind(5d6)`, `count(5d6, >=5)` or `5d10cs>=8`. Its name is a key of `words.STATISTICS`."""

    __match_args__ = ("name", "pool", "setting", "kind")

    def __init__(self, name: str, pool: Pool, setting: Expression | Condition | None, kind: Kind, at: int) -> None:
        self.name, self.pool, self.setting, self.kind = name, pool, setting, kind
        self.at = at


class Rank(Node):
    """`highest(5d6, 2)`; also `max` and `min`, whose place is 1."""

    kind = Kind.NUMBER
    __match_args__ = ("pool", "end", "place")

    def __init__(self, pool: Pool, end: End, place: Expression, at: int) -> None:
        self.pool, self.end, self.place, self.at = pool, end, place, at


class Function(Node):
    """`floor(d6 / 2)`."""

    kind = Kind.NUMBER
    __match_args__ = ("name", "argument")

    def __init__(self, name: FunctionName, argument: Expression, at: int) -> None:
        self.name, self.argument, self.at = name, argument, at


class Sum(Node):
    """`a + b - c` or `-a`, with a sign before each term."""

    kind = Kind.NUMBER
    __match_args__ = ("terms", "signs")

    def __init__(self, terms: tuple[Expression, ...], signs: tuple[Sign, ...], at: int) -> None:
        self.terms, self.signs, self.at = terms, signs, at


class Product(Node):
    """`a * b / c`, with a scaling before each factor but the first."""

    kind = Kind.NUMBER
    __match_args__ = ("factors", "scalings")

    def __init__(self, factors: tuple[Expression, ...], scalings: tuple[Scaling, ...], at: int) -> None:
        self.factors, self.scalings, self.at = factors, scalings, at


# Events.


class Compare(Node):
    """`3 <= 2d6 <= 5`, with a relation between each side and the next."""

    kind = Kind.EVENT
    __match_args__ = ("sides", "relations")

    def __init__(self, sides: tuple[Expression, ...], relations: tuple[Relation, ...], at: int) -> None:
        self.sides, self.relations, self.at = sides, relations, at


class In(Node):
    """`2d6 in [7,11]`."""

    kind = Kind.EVENT
    __match_args__ = ("item", "condition")

    def __init__(self, item: Expression, condition: Spans, at: int) -> None:
        self.item, self.condition, self.at = item, condition, at


class Among(Node):
    """`pattern(5d6) in [[3,2], [4,1]]`."""

    kind = Kind.EVENT
    __match_args__ = ("pattern", "choices")

    def __init__(self, pattern: Expression, choices: tuple[Sizes, ...], at: int) -> None:
        self.pattern, self.choices, self.at = pattern, choices, at


class Not(Node):
    kind = Kind.EVENT
    __match_args__ = ("event",)

    def __init__(self, event: Expression, at: int) -> None:
        self.event, self.at = event, at


class And(Node):
    kind = Kind.EVENT
    __match_args__ = ("events",)

    def __init__(self, events: tuple[Expression, ...], at: int) -> None:
        self.events, self.at = events, at


class Or(Node):
    kind = Kind.EVENT
    __match_args__ = ("events",)

    def __init__(self, events: tuple[Expression, ...], at: int) -> None:
        self.events, self.at = events, at


# Of any kind.


class Name(Node):
    """A use of `r` after `r = ...;`. It is `rolled` if any dice lie behind it."""

    __match_args__ = ("name", "kind", "rolled")

    def __init__(self, name: str, kind: Kind, rolled: bool, at: int) -> None:
        self.name, self.kind, self.rolled, self.at = name, kind, rolled, at


class If(Node):
    """`if event then yes else no`. Branches of different kinds are both taken as numbers."""

    __match_args__ = ("event", "yes", "no", "kind")

    def __init__(self, event: Expression, yes: Expression, no: Expression, kind: Kind, at: int) -> None:
        self.event, self.yes, self.no, self.kind = event, yes, no, kind
        self.at = at


Condition = Spans | Threshold
RollAgain = Reroll | Explode
Modifier = Keep | Drop | RollAgain
Pool = Dice | Modifier | Group | PoolOf | Repeat | Name | If
Event = Compare | In | Among | Not | And | Or
Expression = Pool | Event | Literal | Parameter | Sizes | Statistic | Rank | Function | Sum | Product


def is_pool(node: Expression) -> TypeGuard[Pool]:
    return node.kind is Kind.POOL


def written_alike(left: object, right: object) -> bool:
    """Whether two nodes say the same, and hold no dice that each would roll for itself."""
    if isinstance(left, tuple) and isinstance(right, tuple):
        return len(left) == len(right) and all(map(written_alike, left, right))
    if not isinstance(left, Node):
        return left == right
    if type(left) is not type(right) or isinstance(left, Dice):
        return False
    return all(written_alike(value, getattr(right, field)) for field, value in vars(left).items() if field != "at")


def same_die(left: tuple[Dice, Sequence[RollAgain]], right: tuple[Dice, Sequence[RollAgain]]) -> bool:
    """Whether two written dice, each with its rerolls and explosions, are of one kind."""

    def die_of(dice: Dice, modifiers: Sequence[RollAgain]) -> tuple[object, ...]:
        return dice.sides, *[(modifier.word, modifier.condition) for modifier in modifiers]

    return written_alike(die_of(*left), die_of(*right))
