"""Outcomes that are not numbers, as the engine holds them.

The counting sorts faces, so all outcomes have one order inside it: numbers, labels, tuples, and then infinity.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple, NoReturn, Self

from exactdice import costs, limits
from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import int_if_whole, written
from exactdice.algebra.symbols import Symbols
from exactdice.errors import DiceError

# The sorts of outcome. They are bits, so that a term can say which sorts it may have.
NUMBER, LABEL, TUPLE, PATTERN = 1, 2, 4, 8
_MEMBER_SECONDS = 5e-7


class Marked(tuple[Any, ...]):
    """A tuple that starts with the name of its sort, so that it equals nothing of another sort and hashes quickly."""

    __slots__ = ()

    def __lt__(self, other: Any) -> bool:
        return tuple.__lt__(self, other) if isinstance(other, Marked) else bool(other == inf)

    def __gt__(self, other: Any) -> bool:
        return tuple.__gt__(self, other) if isinstance(other, Marked) else bool(other != inf)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _no_arithmetic(self, other: object) -> NoReturn:
        raise TypeError("an outcome that is not a number has no arithmetic")

    __add__ = __radd__ = __mul__ = __rmul__ = _no_arithmetic


_PAST_NUMBERS: Any = Marked()  # It is above every number, and below every other outcome.
NUMBERS = compared("<", _PAST_NUMBERS)


class Symbol(NamedTuple):
    """One label of a question, such as "hit"."""

    place: int  # Among the labels of its question, in the order written.
    text: str


class Labels(Marked):
    """One label, or several symbols. Fewer symbols come first, and then those that were written first."""

    __slots__ = ()

    @staticmethod
    def of(counts: Iterable[tuple[Symbol, int]]) -> "Labels | int":
        """So many of each symbol. No symbols at all are 0."""
        # The counts are held negated, so that of two outcomes the one with more of an earlier symbol sorts first.
        present = sorted([(symbol, -count) for symbol, count in counts if count])
        if not present:
            return 0
        size = -sum([negated for _, negated in present])
        return Labels(("labels", size, *present))

    @property
    def counts(self) -> dict[Symbol, int]:
        return {symbol: -negated for symbol, negated in self[2:]}

    @property
    def only(self) -> Symbol | None:
        """The symbol, if this is a single label."""
        _, size, (symbol, _), *_ = self
        return symbol if size == 1 else None


class Tuple(Marked):
    """Tuples sort by their first member, then by the next.

    >>> Tuple.of([2, 1]) > Tuple.of([1, 5]) > 100
    True
    """

    __slots__ = ()

    @classmethod
    def of(cls, members: Iterable[Any]) -> Self:
        made = cls(("tuple", *members))
        if cls in map(type, made):
            # `(x, x)` doubles the size of x at no cost, until it is compared or written.
            size = made.size
            limits.check(size, limits.TERMS, "members of a tuple, with those of the tuples inside it")
            limits.spend(size * _MEMBER_SECONDS)
        return made

    @property
    def size(self) -> int:
        return sum([member.size if type(member) is Tuple else 1 for member in self.members])

    @property
    def members(self) -> tuple[Any, ...]:
        return self[1:]


_SORTS: dict[type, int] = {Labels: LABEL, Tuple: TUPLE, tuple: PATTERN}


def sort_of(value: object) -> int:
    return _SORTS.get(type(value), NUMBER)


def sorts_among(values: Iterable[object]) -> int:
    """The sorts that occur, as a set of bits."""
    return sum({_SORTS.get(kind, NUMBER) for kind in set(map(type, values))})


def as_written(value: Any) -> str:
    """An outcome in the notation.

    >>> as_written(Tuple.of([Fraction(1, 2), Labels.of([(Symbol(0, "hit"), 2)])]))
    "(1/2, 2*'hit')"
    """
    if type(value) is Labels:
        quoted = [(repr(symbol.text), count) for symbol, count in value.counts.items()]
        return " + ".join(text if count == 1 else f"{count}*{text}" for text, count in quoted)
    if type(value) is Tuple:
        return f"({', '.join(map(as_written, value.members))})"
    if type(value) is tuple:
        return f"[{','.join(map(as_written, value))}]"
    return written(value)


def exported(value: Any) -> Any:
    """An outcome as users get it."""
    if type(value) is Labels:
        only = value.only
        if only:
            return only.text
        return Symbols([(symbol.text, count) for symbol, count in value.counts.items()])
    if type(value) is Tuple:
        return tuple([member if type(member) is int else exported(member) for member in value[1:]])
    if type(value) is tuple:
        return tuple(map(exported, value))
    return value


def exported_ways(ways: dict[Any, int]) -> dict[Any, int]:
    """A table by outcomes as users get them. If there are labels, it is in the order in which they are listed."""
    sorts = sorts_among(ways)
    if sorts == PATTERN and not any(isinstance(value[-1], Marked) for value in ways if value):
        return ways  # A sorted roll has its labels and tuples at its end.
    if sorts == TUPLE and all(type(member) is int for value in ways for member in value[1:]):
        return {value[1:]: count for value, count in ways.items()}
    limits.spend(len(ways) * costs.SORTING_KEY_OF_MEMBER)
    patterns_last = sorted(ways, key=lambda value: (type(value) is tuple, value))
    table = {exported(value): ways[value] for value in patterns_last}
    if len(table) < len(ways):
        raise DiceError("a label here reads just like several symbols together, such as 'a + b'; give it another text")
    return table


def imported(value: Any, labels: Sequence[str]) -> Any:
    """A user's outcome as the engine holds it. Its labels must be among those given."""
    if isinstance(value, str):
        counts = value.counts if isinstance(value, Symbols) else [(value, 1)]
        return Labels.of([(Symbol(labels.index(text), text), count) for text, count in counts])
    if isinstance(value, tuple):
        return Tuple.of([imported(member, labels) for member in value])
    return int_if_whole(Fraction(value))
