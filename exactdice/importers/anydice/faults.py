"""AnyDice's known faults. A program that meets one keeps its intended meaning here, and gets a note."""

from collections.abc import Iterable, Sequence

from exactdice.importers.anydice.values import DicePool, Value

# Sources differ on whether AnyDice's numbers are doubles or have 64 bits. Up to here, both are exact.
LARGEST_SAFE = 2**53
OVERFLOW = "a number is past 2^53 and is exact here; AnyDice may differ, since it rounds such numbers or overflows"
NO_RESULT = (
    "a function ended with no result; such cases are dropped, and the rest rescaled; "
    "AnyDice may differ, since it can keep their weight, so that an output adds up to less than 100%"
)
UNEVEN_DICE = (
    "two `:n` parameters took dice whose outcomes are not equally likely; "
    "AnyDice may differ, since it can give such cases the wrong weights"
)
_AT_MOST_SEQUENCE = (
    "`die <= sequence` compares the die with the sequence's sum; AnyDice would differ, since it has a fault there"
)
_BESIDE_EMPTY_DIE = (
    "the empty die counts as 0 beside `+`, `-` and `|`; "
    "AnyDice may differ, since it treats the empty die unevenly with sequences and pools"
)
_NEGATIVE_POWER = "a number to a negative power is cut toward zero; AnyDice would differ, and stop with an error"


def leak_of(parameter: str) -> str:
    return (
        f"a function assigns to its parameter `{parameter}`, and each case starts with its own argument here; "
        "AnyDice would differ, since it carries the assigned value into later cases"
    )


def is_large(numbers: Iterable[int]) -> bool:
    return max(map(abs, numbers), default=0) > LARGEST_SAFE


def of_operation(sign: str, left: Value, right: Value, result: Value) -> str | None:
    """The note for the fault that this use of an operator meets, if any."""
    if sign == "<=" and isinstance(left, DicePool) and isinstance(right, tuple) and not left.is_empty:
        return _AT_MOST_SEQUENCE
    if (_is_empty_die(left) or _is_empty_die(right)) and _mishandles_empty_die(sign, left, right):
        return _BESIDE_EMPTY_DIE
    if sign == "^" and isinstance(left, int) and isinstance(right, int) and right < 0:
        return _NEGATIVE_POWER
    if isinstance(result, DicePool):
        return OVERFLOW if is_large(result.one_die.ways) else None
    return OVERFLOW if isinstance(result, int) and abs(result) > LARGEST_SAFE else None


def are_weighted_wrongly(kinds: str, arguments: Sequence[Value]) -> bool:
    """Whether two or more `:n` parameters take dice whose outcomes are not equally likely."""
    totals = [value.total for kind, value in zip(kinds, arguments) if kind == "n" and isinstance(value, DicePool)]
    return sum(len(set(total.ways.values())) > 1 for total in totals) > 1


def _is_empty_die(value: Value) -> bool:
    return isinstance(value, DicePool) and value.is_empty


def _mishandles_empty_die(sign: str, left: Value, right: Value) -> bool:
    if sign == "d":
        return isinstance(left, DicePool)  # AnyDice gets an empty die that does not count as 0.
    if isinstance(left, tuple) or isinstance(right, tuple):
        return sign in ("+", "|")
    return sign in ("+", "-", "|") and any(isinstance(side, DicePool) and side.count > 1 for side in (left, right))
