"""Two exact numbers between which a value is proved to lie."""

from fractions import Fraction
from typing import NamedTuple

from exactdice.algebra.integers import ratio
from exactdice.algebra.rationals import Number


class Interval(NamedTuple):
    """Both ends belong to it.

    >>> Interval.of(3).minus(Interval(Fraction(1), Fraction(2))).squared()
    Interval(low=Fraction(1, 1), high=Fraction(4, 1))
    """

    low: Fraction
    high: Fraction

    @classmethod
    def of(cls, value: Number) -> "Interval":
        return cls(Fraction(value), Fraction(value))

    @property
    def is_exact(self) -> bool:
        return self.low == self.high

    @property
    def width(self) -> Fraction:
        return self.high - self.low

    def plus(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def minus(self, other: "Interval") -> "Interval":
        return Interval(self.low - other.high, self.high - other.low)

    def times(self, other: "Interval") -> "Interval":
        products = [mine * theirs for mine in self for theirs in other]
        return Interval(min(products), max(products))

    def over(self, other: "Interval") -> "Interval":
        """The divisor must not hold 0."""
        assert other.low * other.high > 0
        return self.times(Interval(1 / other.high, 1 / other.low))

    def squared(self) -> "Interval":
        low, high = sorted([self.low**2, self.high**2])
        return Interval(Fraction(0) if self.low < 0 < self.high else low, high)

    def in_decimals(self, digits: int) -> tuple[str, str]:
        """The ends to so many significant digits, rounded outwards.

        >>> Interval(Fraction(1, 3), Fraction(2, 3)).in_decimals(3)
        ('0.333', '0.667')
        """
        from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context

        low, high = [
            Context(digits, rounding, MIN_EMIN, MAX_EMAX).divide(int(end.numerator), int(end.denominator))
            for end, rounding in zip(self, (ROUND_FLOOR, ROUND_CEILING))
        ]
        return f"{low:g}", f"{high:g}"

    def within(self, other: "Interval") -> "Interval":
        """What two intervals around one value say together."""
        return Interval(max(self.low, other.low, key=ratio), min(self.high, other.high, key=ratio))


CHANCES = Interval(Fraction(0), Fraction(1))
