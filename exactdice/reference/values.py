"""What an expression can come to: a number, symbols, a tuple, a pattern or a roll."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number, abridged
from exactdice.algebra.symbols import Symbols
from exactdice.language.places import Place

_NUMBERS, _LABELS, _TUPLES = range(3)  # The order in which outcomes are listed.


class _NonNumber:
    """A value that is no number. It sorts in listing order, so that any roll can be sorted."""

    def __init__(self, key: tuple[Any, ...]) -> None:
        self.key, self._hash = key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _NonNumber) and self.key == other.key

    def __lt__(self, other: "Value") -> bool:
        return self.key < _key(other)

    def __le__(self, other: "Value") -> bool:
        return self.key <= _key(other)

    def __gt__(self, other: "Value") -> bool:
        return self.key > _key(other)

    def __ge__(self, other: "Value") -> bool:
        return self.key >= _key(other)


class OrderedSymbol(NamedTuple):
    place: int  # Among the labels of the question, as written.
    text: str


class SymbolCounts(_NonNumber):
    """A label, or several symbols, each with the number of times that it shows. No symbols at all is the number 0."""

    def __init__(self, counts: Counter[OrderedSymbol]) -> None:
        self.counts = counts
        # Fewer symbols sort first, and then more of an earlier symbol.
        symbols = sorted((symbol, -times) for symbol, times in counts.items())
        super().__init__((_LABELS, sum(counts.values()), *symbols))

    @property
    def single(self) -> bool:
        return self.counts.total() == 1


class TupleValue(_NonNumber):
    """A tuple of the notation. Python's own tuple is a roll."""

    def __init__(self, members: Iterable["Value"]) -> None:
        self.members = tuple(members)
        super().__init__((_TUPLES, *map(_key, self.members)))


class SetSizes(tuple[int, ...]):
    """The sizes of matching sets."""


Value = Number | SymbolCounts | TupleValue
Roll = tuple[Any, ...]  # The values of a pool's dice, from low to high.


def _key(value: Value) -> tuple[Any, ...]:
    return value.key if isinstance(value, _NonNumber) else (_NUMBERS, value)


def is_roll(value: object) -> bool:
    return type(value) is tuple


def label(text: str, labels: Sequence[str]) -> SymbolCounts:
    return SymbolCounts(Counter([_symbol(text, labels)]))


def _symbol(text: str, labels: Sequence[str]) -> OrderedSymbol:
    return OrderedSymbol(labels.index(text) if text in labels else len(labels), text)


def needed_number(value: Value, place: Place, needed_by: str) -> Number:
    """A value that must be a number. `needed_by` names the operation in the error, such as "`+`"."""
    if isinstance(value, SymbolCounts | TupleValue):
        raise place.not_a_number(shown(value), needed_by)
    return value


def shown(value: Value) -> str:
    """A value as the notation has it, for an error."""
    if isinstance(value, TupleValue):
        return f"({', '.join(map(shown, value.members))})"
    if isinstance(value, SymbolCounts):
        counts = sorted(value.counts.items())
        return " + ".join(f"'{one.text}'" if times == 1 else f"{times}*'{one.text}'" for one, times in counts)
    return abridged(value)


def for_users(value: Any) -> Any:
    """A value, a pattern or a roll as Python's users get it."""
    if isinstance(value, TupleValue):
        return tuple(map(for_users, value.members))
    if isinstance(value, tuple):
        return tuple(map(for_users, value))
    if not isinstance(value, SymbolCounts):
        return value
    symbols = Symbols((symbol.text, times) for symbol, times in sorted(value.counts.items()))
    return str(symbols) if value.single else symbols


def from_users(outcome: int | Fraction | str | tuple[Any, ...], labels: Sequence[str]) -> Value:
    """The inverse of `for_users`, for an outcome of a distribution that was supplied from Python."""
    if isinstance(outcome, Symbols):
        return SymbolCounts(Counter({_symbol(text, labels): times for text, times in outcome.counts}))
    if isinstance(outcome, str):
        return label(outcome, labels)
    if isinstance(outcome, tuple):
        return TupleValue(from_users(member, labels) for member in outcome)
    return outcome
