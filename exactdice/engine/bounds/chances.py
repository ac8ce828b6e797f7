"""Arithmetic on chances that are known to so many significant digits, however small they are.

It rests on `decimal`, whose sums, products and quotients round as directed, and whose `exp` is correctly rounded.
Logarithms are sums of series in fixed point, with bounds on their rounding and their remainders.
"""

from collections.abc import Iterable, Iterator
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal, DivisionByZero, InvalidOperation
from fractions import Fraction
from itertools import accumulate, count
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.integers import big, factorial

_LISTED_FACTORS_PER_PLACE = 4  # Past so many factors, the terms of Stirling's series fall below the last place.
_TERM_SECONDS = 4e-7  # Of a series, beside its long products.
_TANGENT_SECONDS_PER_SQUARED_PLACE = 1e-8
_EXP_SECONDS = 5e-5
_EXP_SECONDS_PER_CUBED_PLACE = 3e-11


class Chance(NamedTuple):
    """Bounds on a number that is not negative, and the number itself if it is known."""

    low: Decimal
    high: Decimal
    exact: Fraction | None = None


IMPOSSIBLE = Chance(Decimal(0), Decimal(0), Fraction(0))
CERTAIN = Chance(Decimal(1), Decimal(1), Fraction(1))


class Logarithm(NamedTuple):
    """A natural logarithm and a bound on its error, both in units of the last decimal place."""

    value: int
    error: int


def added(multiples: Iterable[tuple[int, Logarithm]]) -> Logarithm:
    value = error = 0
    for factor, logarithm in multiples:
        value += factor * logarithm.value
        error += abs(factor) * logarithm.error
    return Logarithm(value, error)


def _tangent_numbers() -> Iterator[int]:
    """1, 2, 16, 272 and so on, from every other row of Seidel's triangle."""
    row = [1]
    for index in count(1):
        row = list(accumulate(reversed(row), initial=0))
        if index % 2:
            yield row[-1]


def _context(digits: int, rounding: str) -> Context:
    return Context(digits, rounding, MIN_EMIN, MAX_EMAX, clamp=0, traps=[InvalidOperation, DivisionByZero])


class Precision:
    """Every result holds the true value. The work has so many `places`, in the hope that `digits` of them are left.

    >>> precision = Precision(digits=5, places=16)
    >>> low, high, _ = precision.exp(added([(-1, precision.log_factorial(1000))]))
    >>> f"{low:.4e} {high:.4e}"
    '2.4852e-2568 2.4852e-2568'
    """

    def __init__(self, digits: int, places: int) -> None:
        self.digits, self.places = digits, places
        self.down, self.up = _context(places, ROUND_FLOOR), _context(places, ROUND_CEILING)
        self._unit: int = big(10) ** places
        self._series_seconds = places * (_TERM_SECONDS + 2 * limits.multiplying(4 * places, 4 * places))
        self._log_two = self._log_ratio(2, 1)
        self._logarithms: dict[int, Logarithm] = {}
        self._series: dict[int, Logarithm] = {}

    def between(self, low: Fraction, high: Fraction) -> Chance:
        return Chance(
            self.down.divide(int(low.numerator), int(low.denominator)),
            self.up.divide(int(high.numerator), int(high.denominator)),
        )

    def exactly(self, value: Fraction) -> Chance:
        return self.between(value, value)._replace(exact=value)

    def plus(self, left: Chance, right: Chance) -> Chance:
        if left.exact is not None and right.exact is not None:
            return self.exactly(left.exact + right.exact)
        return Chance(self.down.add(left.low, right.low), self.up.add(left.high, right.high))

    def minus(self, whole: Chance, part: Chance) -> Chance:
        if whole.exact is not None and part.exact is not None:
            return self.exactly(whole.exact - part.exact)
        low = max(Decimal(0), self.down.subtract(whole.low, part.high))
        return Chance(low, self.up.subtract(whole.high, part.low))

    def times(self, left: Chance, right: Chance) -> Chance:
        if left.exact == 0 or right.exact == 0:
            return IMPOSSIBLE
        if left.exact is not None and right.exact is not None:
            return self.exactly(left.exact * right.exact)
        return Chance(self.down.multiply(left.low, right.low), self.up.multiply(left.high, right.high))

    def share(self, part: Chance, rest: Chance) -> Chance:
        """part / (part + rest), where neither is 0. It rises with the part, and falls with the rest."""
        low = self.down.divide(part.low, self.up.add(part.low, rest.high))
        return Chance(low, self.up.divide(part.high, self.down.add(part.high, rest.low)))

    def exp(self, logarithm: Logarithm) -> Chance:
        limits.spend(_EXP_SECONDS + self.places**3 * _EXP_SECONDS_PER_CUBED_PLACE)
        exponent = self.up.divide(int(logarithm.value + logarithm.error), int(self._unit))
        least_exponent = self.down.divide(int(logarithm.value - logarithm.error), int(self._unit))
        nearest = self.up.exp(exponent)  # It rounds to the nearest, whatever the context says.
        # exp(x - gap) is at least exp(x) (1 - gap).
        shrinking = self.down.subtract(1, self.up.subtract(exponent, least_exponent))
        low = self.down.multiply(max(Decimal(0), self.down.next_minus(nearest)), max(Decimal(0), shrinking))
        return Chance(low, self.up.next_plus(nearest))

    def log(self, number: int) -> Logarithm:
        """Of a positive whole number."""
        if number not in self._logarithms:
            doublings = number.bit_length() - 1
            self._logarithms[number] = added([(doublings, self._log_two), (1, self._log_ratio(number, 1 << doublings))])
        return self._logarithms[number]

    def _log_ratio(self, above: int, below: int) -> Logarithm:
        """For a ratio from 1 to 2, as 2 (z + z^3/3 + z^5/5 + ...), where z = (above - below) / (above + below)."""
        limits.spend(self._series_seconds)
        power = self._unit * (above - below) // (above + below)
        square = power * power // self._unit
        total, odd = 0, 1
        while power:
            total += power // odd
            power, odd = power * square // self._unit, odd + 2
        # As z is at most 1/3, each power is short by less than 2. So each term, and the remainder, is by less than 3.
        return Logarithm(2 * total, 3 * (odd + 1))

    def log_factorial(self, number: int) -> Logarithm:
        listed = _LISTED_FACTORS_PER_PLACE * self.places
        if number <= listed:
            return self.log(factorial(number))
        # The series' constant drops out of a difference.
        return added([(1, self.log(factorial(listed))), (1, self._stirling(number)), (-1, self._stirling(listed))])

    def log_choose(self, number: int, taken: int) -> Logarithm:
        if taken in (0, number):
            return Logarithm(0, 0)
        return added(zip([1, -1, -1], map(self.log_factorial, [number, taken, number - taken])))

    def _stirling(self, n: int) -> Logarithm:
        """ln n! - ln sqrt(2 pi) = (n + 1/2) ln n - n + 1/(12 n) - 1/(360 n^3) + ..."""
        if n in self._series:
            return self._series[n]
        limits.spend(self._series_seconds + self.places**2 * _TANGENT_SECONDS_PER_SQUARED_PLACE)
        logarithm = self.log(n)
        value = (2 * n + 1) * logarithm.value // 2 - n * self._unit
        error = (n + 1) * logarithm.error + 1
        for k, tangent in enumerate(_tangent_numbers(), 1):
            term = tangent * self._unit // (4**k * (4**k - 1) * (2 * k - 1) * n ** (2 * k - 1))
            error += 1
            if not term:
                break  # The remainder is less than the first term that is left out.
            value -= (-1) ** k * term
        self._series[n] = Logarithm(value, error)
        return self._series[n]
