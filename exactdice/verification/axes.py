"""The values of one parameter in a search: how to draw one, how to step from one, and which are simpler."""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import log10
from random import Random
from typing import Any

from exactdice.algebra.rationals import Number, exact, int_if_whole, written
from exactdice.api.spans import STRETCH, stretch
from exactdice.language.given_rules import is_range, parts_of
from exactdice.verification.points import Between, Read, between, listed

_MANTISSA_BITS = 52
_EVERYDAY_BINADES = 70  # Below the largest value. Most cancellation begins among these.
_COST_OF_A_DECADE_OF_DOUBLES = 0.05  # In digits.
_MOST_DIGITS = 17


def _log_uniform(random: Random, most: int) -> int:
    """From 1 to `most`, with each length in bits as likely."""
    bits = random.randrange(max(most, 1).bit_length())
    return min(most, random.randrange(1 << bits, 2 << bits))


class Axis:
    """Rising values, each with a place from 0 to `size` - 1."""

    size: int

    def __getitem__(self, place: int) -> Any:
        raise NotImplementedError

    def place_of(self, value: Any) -> int:
        """That of a value next to this one, which may lie past either end."""
        raise NotImplementedError

    def at(self, place: int) -> Any:
        return self[min(max(place, 0), self.size - 1)]

    def nearest(self, value: Any) -> Any:
        return self.at(self.place_of(value))

    def share_of(self, value: Any) -> Fraction:
        """How far along the range a value lies, from 0 to 1."""
        return Fraction(self.place_of(value), max(self.size - 1, 1))

    def at_share(self, share: Fraction) -> Any:
        return self.at(round(share * (self.size - 1)))

    def drawn(self, random: Random, shares: Sequence[Fraction]) -> Any:
        """An end, a power of two, or a value at any distance from an end.

        Or else it lies about as far along as another parameter does, by its share: so k comes near n p.
        """
        last, way = self.size - 1, random.random()
        if way < 0.15:
            return self.at(random.choice([0, 1, last - 1, last]))
        if way < 0.3:
            power = 1 << random.randrange(max(abs(int(self._magnitude())).bit_length(), 1))
            return self.at(self._place_of_number(power) + random.choice([-1, 0, 0, 1]))
        if way < 0.4:
            return self[random.randrange(self.size)]
        centre = random.choice([0, 0, last, *[round(share * last) for share in shares]])
        signs = [sign for sign in (-1, 1) if 0 <= centre + sign <= last] or [0]
        return self.at(centre + random.choice(signs) * (_log_uniform(random, self.size) - 1))

    def _magnitude(self) -> Number:
        return self.size

    def _place_of_number(self, number: int) -> int:
        return number

    def stepped(self, random: Random, value: Any, sign: int) -> Any:
        """A step of any length up to about the distance from the lower end."""
        place = self.place_of(value)
        return self.at(place + sign * _log_uniform(random, 2 * place + 2))

    def cost(self, value: Any) -> float:
        """Less for a simpler value."""
        return log10(1 + self.place_of(value))

    def _rivals(self, value: Any) -> Iterator[Any]:
        place = self.place_of(value)
        yield from map(self.at, [0, 1, place // 2, place - 1])

    def simpler(self, value: Any) -> list[Any]:
        """The simplest first."""
        rivals = dict.fromkeys(self._rivals(value))
        return sorted([rival for rival in rivals if self.cost(rival) < self.cost(value)], key=self.cost)


class Listed(Axis):
    def __init__(self, values: Sequence[Any]) -> None:
        self.are_rules = isinstance(values[0], str)
        self.values, self.size = values if self.are_rules else sorted(values), len(values)

    def __getitem__(self, place: int) -> Any:
        return self.values[place]

    def place_of(self, value: Any) -> int:
        return self.values.index(value) if self.are_rules else bisect_left(self.values, value)


def _as_decimal(value: Any) -> Decimal:
    return Decimal(repr(value)) if isinstance(value, float) else Context().divide(value.numerator, value.denominator)


def _digits_in(value: Any) -> int:
    return len(_as_decimal(value).normalize().as_tuple().digits) if value else 0


def _rounder(value: Any) -> Iterator[Fraction]:
    """Numbers with fewer digits, and powers of ten on the way from 1 to the value."""
    decimal = _as_decimal(value)
    sign, exponent = Fraction(-1 if value < 0 else 1), decimal.adjusted()
    yield from (Fraction(halves, 2) for halves in (0, 1, 2, 4))
    for digits in range(1, min(_digits_in(value), _MOST_DIGITS)):
        yield from (Fraction(Context(digits, way).plus(decimal)) for way in (ROUND_FLOOR, ROUND_CEILING))
    nearer = {exponent * sixteenths // 16 for sixteenths in (1, 2, 4, 8, 12, 14)} | {
        exponent - 1,
        exponent,
        exponent + 1,
    }
    yield from (sign * Fraction(10) ** power for power in sorted(nearer))
    yield from (Fraction(decimal) * 10, Fraction(decimal) / 10, Fraction(decimal) - sign * Fraction(10) ** exponent)


class Steps(Axis):
    """`first`, `first + step` and so on. There may be too many to list."""

    def __init__(self, first: Number, step: Number, size: int) -> None:
        self.first, self.step, self.size = min(first, first + step * (size - 1)), max(step, -step), size

    def __getitem__(self, place: int) -> Number:
        return int_if_whole(self.first + self.step * place)

    def place_of(self, value: Any) -> int:
        return round((Fraction(value) - self.first) / self.step)

    def _magnitude(self) -> Number:
        return self[self.size - 1]

    def _place_of_number(self, number: int) -> int:
        return self.place_of(number)

    def cost(self, value: Any) -> float:
        return _digits_in(value) + log10(1 + int(abs(value)))

    def _rivals(self, value: Any) -> Iterator[Any]:
        yield from super()._rivals(value)
        yield from map(self.nearest, _rounder(value))


def _ordinal(double: float) -> int:
    """Neighbouring doubles have neighbouring bit patterns."""
    (bits,) = struct.unpack("<q", struct.pack("<d", abs(double)))
    return int(-bits if double < 0 else bits)


class Doubles(Axis):
    """
    >>> Doubles(between(0, 1))[1], Doubles(between(0, 1)).size == 1023 * 2**52 + 1
    (5e-324, True)
    """

    def __init__(self, ends: Between) -> None:
        self.low, self.high, self.first = ends.low, ends.high, _ordinal(ends.low)
        self.size = _ordinal(ends.high) - self.first + 1

    def __getitem__(self, place: int) -> float:
        ordinal = self.first + place
        (size,) = struct.unpack("<d", struct.pack("<q", abs(ordinal)))
        return float(-size if ordinal < 0 else size)

    def place_of(self, value: Any) -> int:
        return _ordinal(float(min(max(value, self.low), self.high))) - self.first

    def share_of(self, value: Any) -> Fraction:
        return (Fraction(value) - Fraction(self.low)) / (Fraction(self.high) - Fraction(self.low) or 1)

    def at_share(self, share: Fraction) -> Any:
        return self.nearest(Fraction(self.low) + share * (Fraction(self.high) - Fraction(self.low)))

    def drawn(self, random: Random, shares: Sequence[Fraction]) -> Any:
        """Most bit patterns are of tiny numbers, so other draws go to round and everyday values, and beside an end."""
        last, way = self.size - 1, random.random()
        if way < 0.04:
            return self.at(random.choice([0, 1, last - 1, last]))
        if way < 0.3:
            return self[random.randrange(self.size)]
        if way < 0.38:
            parts = random.choice([2, 3, 4, 10])
            return self.at_share(Fraction(random.randrange(1, parts), parts))
        if way < 0.55:
            return self.at_share(Fraction(random.random()))
        end, inwards = (last, -1) if self.low == 0 else random.choice([(0, 1), (last, -1)])
        if way < 0.8:
            return self.at(end + inwards * random.randrange(min(self.size, _EVERYDAY_BINADES << _MANTISSA_BITS)))
        return self.at(end + inwards * _log_uniform(random, min(self.size, 1 << _MANTISSA_BITS)))

    def stepped(self, random: Random, value: Any, sign: int) -> Any:
        """By a part of the value, by some powers of two, or by a part of the distance from the upper end."""
        place = self.place_of(value)
        unit = random.choice([1 << (_MANTISSA_BITS - 10), 1 << _MANTISSA_BITS, (self.size - place) >> 9])
        return self.at(place + sign * (unit * _log_uniform(random, 1 << 10) + random.randrange(unit + 1) + 1))

    def cost(self, value: Any) -> float:
        is_power_of_ten = _as_decimal(value).normalize().as_tuple().digits == (1,)
        decades = abs(log10(abs(value) or 1))
        return _digits_in(value) - is_power_of_ten / 2 + _COST_OF_A_DECADE_OF_DOUBLES * decades

    def _rivals(self, value: Any) -> Iterator[Any]:
        yield from map(self.nearest, [self.low, self.high, *_rounder(value)])


def doubles_in(span: Any) -> Between | None:
    """A range with no step is one of doubles if an end has a point, as in `0.0..1.0`, or is not whole."""
    if not isinstance(span, str):
        return span if isinstance(span, Between) else None
    match = STRETCH.fullmatch(span) if is_range(span) and len(parts_of(span)) == 1 else None
    if not match or match[3]:
        return None
    ends = match[1], match[2]
    is_whole = all(isinstance(exact(end, "an end"), int) and not re.search(r"[.xX]", end) for end in ends)
    return None if is_whole else between(*ends)


def axis_of(name: str, span: Any, read: Read) -> Axis:
    if ends := doubles_in(span):
        return Doubles(ends)
    if isinstance(span, range) and span:
        span = f"{written(span[0])}..{written(span[-1])}:{written(span.step)}"
    if isinstance(span, str) and is_range(span) and len(parts_of(span)) == 1:
        return Steps(*stretch(span, f"`{name}`"))
    return Listed(listed(name, span, read))
