"""The words and signs of the notation. A member's value is the way that it is written."""

import operator
from collections.abc import Callable
from enum import StrEnum
from typing import Any, Literal, NamedTuple


class Kind(StrEnum):
    """What an expression stands for."""

    NUMBER = "number"
    EVENT = "event"
    POOL = "pool"
    PATTERN = "pattern"
    LABEL = "label"  # A label, or several symbols.
    TUPLE = "tuple"
    VALUE = "value"  # No pool, but it may be a number, a label or a tuple.
    ANY = "any"  # It depends on the arguments of a definition.


def either(left: Kind, right: Kind) -> Kind:
    """The kind of something that is one or the other, as the branches of an `if` are."""
    if left is right:
        return left
    both = {left, right}
    if both <= {Kind.NUMBER, Kind.EVENT, Kind.POOL}:
        return Kind.NUMBER
    if both in ({Kind.ANY, Kind.POOL}, {Kind.ANY, Kind.PATTERN}):
        return Kind.ANY
    return Kind.VALUE


def of_choice(options: Kind) -> Kind:
    """The kind of a choice among options of some kind. A pool among them stands for its total."""
    return {Kind.POOL: Kind.NUMBER, Kind.ANY: Kind.VALUE}.get(options, options)


class End(StrEnum):
    """An end of a sorted pool."""

    HIGHEST = "highest"
    LOWEST = "lowest"


class Sign(StrEnum):
    PLUS = "+"
    MINUS = "-"


class Scaling(StrEnum):
    TIMES = "*"
    DIVIDE = "/"
    FLOOR_DIVIDE = "//"
    REMAINDER = "%"


class Relation(StrEnum):
    EQUAL = "=="
    UNEQUAL = "!="
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="


# Every way to write a relation.
RELATIONS: dict[str, Relation] = {relation.value: relation for relation in Relation} | {
    "=": Relation.EQUAL,
    "≠": Relation.UNEQUAL,
    "≤": Relation.AT_MOST,
    "≥": Relation.AT_LEAST,
}

EQUALITIES = (Relation.EQUAL, Relation.UNEQUAL)  # The relations that need no order.

COMPARISONS: dict[Relation, Callable[[Any, Any], bool]] = {
    Relation.EQUAL: operator.eq,
    Relation.UNEQUAL: operator.ne,
    Relation.LESS: operator.lt,
    Relation.AT_MOST: operator.le,
    Relation.MORE: operator.gt,
    Relation.AT_LEAST: operator.ge,
}


class StatisticWords(NamedTuple):
    phrase: str  # Its reading, in which {pool} and {setting} are filled in.
    takes: Literal["size", "condition"] | None = None  # Its second argument.
    gives: Kind = Kind.NUMBER


STATISTICS = {
    "sum": StatisticWords("the total of {pool}"),
    "count": StatisticWords("the number of dice showing {setting} among {pool}", "condition"),
    "size": StatisticWords("the number of dice among {pool}"),
    "kind": StatisticWords("the size of the largest matching set among {pool}"),
    "sets": StatisticWords("the number of faces that show at least {setting} times among {pool}", "size"),
    "distinct": StatisticWords("the number of different faces among {pool}"),
    "straight": StatisticWords("the length of the longest run of consecutive faces among {pool}"),
    "pattern": StatisticWords("the sizes of the matching sets among {pool}", gives=Kind.PATTERN),
}

KEYWORDS = ("and", "or", "not", "in", "if", "then", "else", "given")
