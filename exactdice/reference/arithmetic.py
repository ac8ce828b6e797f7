"""The definition of each operator, on values that have been rolled."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import ceil, floor
from typing import Any, assert_never

from exactdice import limits
from exactdice.algebra.rationals import Number, int_if_whole, magnitude
from exactdice.language.places import Place
from exactdice.language.words import Relation, Scaling, Sign
from exactdice.reference.values import Roll, SymbolCounts, TupleValue, Value, needed_number, shown


def _rounded(value: Number) -> int:
    """The nearest whole number, with halves rounded away from zero.

    >>> _rounded(Fraction(5, 2)), _rounded(Fraction(-5, 2)), _rounded(Fraction(7, 3))
    (3, -3, 2)
    """
    nearest = floor(magnitude(value) + Fraction(1, 2))
    return -nearest if value < 0 else nearest


FUNCTIONS: dict[str, Callable[..., Number]] = {"floor": floor, "ceil": ceil, "abs": magnitude, "round": _rounded}


def applied(place: Place, name: str, arguments: Sequence[Value]) -> Number:
    return FUNCTIONS[name](*[needed_number(argument, place, f"`{name}`") for argument in arguments])


def signed(place: Place, sign: Sign, value: Value) -> Value:
    return value if sign is Sign.PLUS else -needed_number(value, place, "`-`")


def added(place: Place, left: Value, right: Value, needed_by: str = "`+`") -> Value:
    if isinstance(left, SymbolCounts) and isinstance(right, SymbolCounts):
        return SymbolCounts(left.counts + right.counts)
    if isinstance(left, SymbolCounts) and right == 0:
        return left
    if isinstance(right, SymbolCounts) and left == 0:
        return right
    return int_if_whole(needed_number(left, place, needed_by) + needed_number(right, place, needed_by))


def total(place: Place, roll: Roll) -> Value:
    if not roll:
        return 0
    # From the top, so that every number among symbols meets them, even if the numbers would cancel.
    result: Value = reduce(lambda left, right: added(place, left, right, "a total"), reversed(roll))
    return result


def _repeated(place: Place, symbols: SymbolCounts, times: Value) -> Value:
    if isinstance(times, SymbolCounts | TupleValue) or times.denominator != 1 or times < 0:
        raise place.not_a_number(shown(symbols), "`*`")
    if not times:
        return 0
    return SymbolCounts(Counter({symbol: count * times.numerator for symbol, count in symbols.counts.items()}))


def scaled(place: Place, value: Value, scaling: Scaling, factor: Value) -> Value:
    """`place` is that of the factor."""
    if scaling is Scaling.TIMES and isinstance(value, SymbolCounts):
        return _repeated(place, value, factor)
    if scaling is Scaling.TIMES and isinstance(factor, SymbolCounts):
        return _repeated(place, factor, value)
    value, factor = needed_number(value, place, f"`{scaling}`"), needed_number(factor, place, f"`{scaling}`")
    if scaling is not Scaling.TIMES and factor == 0:
        raise place.division_by_zero()
    result = _scaled_number(value, scaling, factor)
    _check_digits(result.numerator.bit_length())
    return int_if_whole(result)


def _scaled_number(value: Number, scaling: Scaling, factor: Number) -> Number:
    match scaling:
        case Scaling.TIMES:
            return value * factor
        case Scaling.DIVIDE:
            return Fraction(value) / factor
        case Scaling.FLOOR_DIVIDE:
            return value // factor
        case Scaling.REMAINDER:
            return value % factor
        case _:
            assert_never(scaling)


def power(place: Place, base: Value, exponent: Value) -> Number:
    base, exponent = needed_number(base, place, "`^`"), needed_number(exponent, place, "`^`")
    if exponent.denominator != 1:
        raise place.bad_power(exponent)
    if base == 0 and exponent < 0:
        raise place.division_by_zero()
    bits = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
    _check_digits(bits * abs(exponent.numerator))
    return int_if_whole(Fraction(base) ** exponent.numerator)


def _check_digits(bits: int) -> None:
    # A bit is about 0.3 decimal digits.
    limits.check(bits * 3 // 10, limits.NUMBER_DIGITS, "digits in a number")


def related(place: Place, left: Any, relation: Relation, right: Any) -> bool:
    """Compare two values, or two patterns by their largest sets first."""
    if relation not in (Relation.EQUAL, Relation.UNEQUAL) and not _are_like_tuples(left, right):
        needed_number(left, place, f"`{relation}`")
        needed_number(right, place, f"`{relation}`")
    match relation:
        case Relation.EQUAL:
            return bool(left == right)
        case Relation.UNEQUAL:
            return bool(left != right)
        case Relation.LESS:
            return bool(left < right)
        case Relation.AT_MOST:
            return bool(left <= right)
        case Relation.MORE:
            return bool(left > right)
        case Relation.AT_LEAST:
            return bool(left >= right)
        case _:
            assert_never(relation)


def _are_like_tuples(left: object, right: object) -> bool:
    return isinstance(left, TupleValue) and isinstance(right, TupleValue) and len(left.members) == len(right.members)


def members_of(place: Place, value: Any, length: int) -> tuple[Value, ...]:
    """The members of a value that must be a tuple of this length."""
    if not isinstance(value, TupleValue) or len(value.members) != length:
        raise place.not_a_tuple(shown(value), length)
    return value.members


def truth(place: Place, needed_by: str, value: Value) -> int:
    """A value that is used as an event, and so must be 0 or 1."""
    if value not in (0, 1):
        raise place.not_an_event(shown(value), needed_by)
    return int(value == 1)
