"""The definition of each operator, on values that have been rolled."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import reduce
from math import ceil, floor
from typing import Any, assert_never

from exactdice import limits
from exactdice.algebra.rationals import Number, magnitude, plain
from exactdice.language.places import Place
from exactdice.language.words import Relation, Scaling, Sign
from exactdice.reference.values import Marks, Members, Roll, Value, needed_number, shown


def _rounded(value: Number) -> int:
    nearest = floor(magnitude(value) + Fraction(1, 2))
    return -nearest if value < 0 else nearest


FUNCTIONS: dict[str, Callable[..., Number]] = {"floor": floor, "ceil": ceil, "abs": magnitude, "round": _rounded}


def applied(place: Place, name: str, arguments: Sequence[Value]) -> Number:
    return FUNCTIONS[name](*[needed_number(argument, place, f"`{name}`") for argument in arguments])


def signed(place: Place, sign: Sign, value: Value) -> Value:
    return value if sign is Sign.PLUS else -needed_number(value, place, "`-`")


def added(place: Place, left: Value, right: Value, user: str = "`+`") -> Value:
    if isinstance(left, Marks) and isinstance(right, Marks):
        return Marks(left.counts + right.counts)
    if isinstance(left, Marks) and right == 0:
        return left
    if isinstance(right, Marks) and left == 0:
        return right
    return plain(needed_number(left, place, user) + needed_number(right, place, user))


def total(place: Place, roll: Roll) -> Value:
    if not roll:
        return 0
    # From the top, so that every number among symbols meets them, even if the numbers would cancel.
    found: Value = reduce(lambda left, right: added(place, left, right, "a total"), reversed(roll))
    return found


def _repeated(place: Place, symbols: Marks, times: Value) -> Value:
    if isinstance(times, Marks | Members) or times.denominator != 1 or times < 0:
        raise place.not_a_number(shown(symbols), "`*`")
    if not times:
        return 0
    return Marks(Counter({symbol: count * times.numerator for symbol, count in symbols.counts.items()}))


def scaled(place: Place, value: Value, scaling: Scaling, factor: Value) -> Value:
    """`place` is that of the factor."""
    if scaling is Scaling.TIMES and isinstance(value, Marks):
        return _repeated(place, value, factor)
    if scaling is Scaling.TIMES and isinstance(factor, Marks):
        return _repeated(place, factor, value)
    value, factor = needed_number(value, place, f"`{scaling}`"), needed_number(factor, place, f"`{scaling}`")
    if scaling is not Scaling.TIMES and factor == 0:
        raise place.division_by_zero()
    found = _scaled_number(value, scaling, factor)
    _check_digits(found.numerator.bit_length())
    return plain(found)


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
    return plain(Fraction(base) ** exponent.numerator)


def _check_digits(bits: int) -> None:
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
    return isinstance(left, Members) and isinstance(right, Members) and len(left.members) == len(right.members)


def taken_apart(place: Place, value: Any, length: int) -> tuple[Value, ...]:
    if not isinstance(value, Members) or len(value.members) != length:
        raise place.not_a_tuple(shown(value), length)
    return value.members


def truth(place: Place, user: str, value: Value) -> int:
    if value not in (0, 1):
        raise place.not_an_event(shown(value), user)
    return int(value == 1)
