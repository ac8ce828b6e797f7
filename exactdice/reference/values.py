"""What an expression can come to: a number, symbols, a tuple, a pattern or a roll."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number, written
from exactdice.algebra.symbols import Symbols
from exactdice.language.places import Place

_NUMBERS, _LABELS, _TUPLES = range(3)  # The order in which outcomes are listed.
_LONGEST_SHOWN = 60


class _Listed:
    """A value that is no number. It sorts in listing order, so that any roll can be sorted."""

    def __init__(self, key: tuple[Any, ...]) -> None:
        self.key, self._hash = key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Listed) and self.key == other.key

    def __lt__(self, other: "Value") -> bool:
        return self.key < _key(other)

    def __le__(self, other: "Value") -> bool:
        return self.key <= _key(other)

    def __gt__(self, other: "Value") -> bool:
        return self.key > _key(other)

    def __ge__(self, other: "Value") -> bool:
        return self.key >= _key(other)


class Symbol(NamedTuple):
    place: int  # Among the labels of the question, as written.
    text: str


class Marks(_Listed):
    """A label, or several symbols, each with the number of times that it shows. No symbols at all is the number 0."""

    def __init__(self, counts: Counter[Symbol]) -> None:
        self.counts = counts
        super().__init__((_LABELS, sum(counts.values()), *sorted((one, -times) for one, times in counts.items())))

    @property
    def single(self) -> bool:
        return self.counts.total() == 1


class Members(_Listed):
    """A tuple of the notation. Python's own tuple is a roll."""

    def __init__(self, members: Iterable["Value"]) -> None:
        self.members = tuple(members)
        super().__init__((_TUPLES, *map(_key, self.members)))


class Pattern(tuple[int, ...]):
    """The sizes of matching sets."""


Value = Number | Marks | Members
Roll = tuple[Any, ...]  # The values of a pool's dice, from low to high.


def _key(value: Value) -> tuple[Any, ...]:
    return value.key if isinstance(value, _Listed) else (_NUMBERS, value)


def is_roll(value: object) -> bool:
    return type(value) is tuple


def label(text: str, labels: Sequence[str]) -> Marks:
    return Marks(Counter([_symbol(text, labels)]))


def _symbol(text: str, labels: Sequence[str]) -> Symbol:
    return Symbol(labels.index(text) if text in labels else len(labels), text)


def needed_number(value: Value, place: Place, user: str) -> Number:
    if isinstance(value, Marks | Members):
        raise place.not_a_number(shown(value), user)
    return value


def shown(value: Value) -> str:
    """A value as the notation has it, for an error."""
    if isinstance(value, Members):
        return f"({', '.join(map(shown, value.members))})"
    if isinstance(value, Marks):
        counts = sorted(value.counts.items())
        return " + ".join(f"'{one.text}'" if times == 1 else f"{times}*'{one.text}'" for one, times in counts)
    return written(value)[:_LONGEST_SHOWN]


def for_users(value: Any) -> Any:
    """A value, a pattern or a roll as Python's users get it."""
    if isinstance(value, Members):
        return tuple(map(for_users, value.members))
    if isinstance(value, tuple):
        return tuple(map(for_users, value))
    if not isinstance(value, Marks):
        return value
    symbols = Symbols((symbol.text, times) for symbol, times in sorted(value.counts.items()))
    return str(symbols) if value.single else symbols


def from_users(outcome: int | Fraction | str | tuple[Any, ...], labels: Sequence[str]) -> Value:
    if isinstance(outcome, Symbols):
        return Marks(Counter({_symbol(text, labels): times for text, times in outcome.counts}))
    if isinstance(outcome, str):
        return label(outcome, labels)
    if isinstance(outcome, tuple):
        return Members(from_users(member, labels) for member in outcome)
    return outcome
