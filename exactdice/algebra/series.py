"""Power series that are ratios of polynomials: the generating functions of endless dice.

Denominators stay factored, and all their roots lie outside the unit circle, so every series converges at 1.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate
from math import log2
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra import integers, polynomial
from exactdice.algebra.integers import big, power, ratio
from exactdice.algebra.polynomial import Polynomial, multiply, trimmed
from exactdice.algebra.rationals import Number

_TIDIED_COEFFICIENT = 6e-7  # Seconds to bring one coefficient of a new numerator to lowest terms.
_LONG_NUMERATOR_TERMS = 1000  # That is charged only for a numerator with more terms than this.
_PADDED_COEFFICIENT_BYTES = 50  # For each zero that lines up two numerators in a sum.
_NEAR_COEFFICIENTS = 200  # Up to here, listing all coefficients beats halving the index.

Factor = tuple[int, ...]  # A primitive polynomial with a positive constant term.
Factors = dict[Factor, int]  # Each factor with its exponent.


def expanded(factors: Factors) -> list[int]:
    """The product of the factors, multiplied out.

    >>> expanded({(2, -1): 2}) == [4, -4, 1]
    True
    """
    product = [1]
    for factor, exponent in factors.items():
        product = multiply(product, polynomial.raised(factor, exponent))
    return product


def degree(factors: Factors) -> int:
    return sum((len(factor) - 1) * exponent for factor, exponent in factors.items())


def common_multiple(*denominators: Factors) -> Factors:
    """The least denominator that has each factor as often as any of these."""
    multiple: Factors = {}
    for factors in denominators:
        for factor, exponent in factors.items():
            multiple[factor] = max(multiple.get(factor, 0), exponent)
    return multiple


def factors_of(pairs: Iterable[tuple[Factor, int]]) -> Factors:
    """The product of these powers."""
    factors: Factors = {}
    for factor, exponent in pairs:
        factors[factor] = factors.get(factor, 0) + exponent
    return factors


def first_gap(factor: Factor) -> int:
    """The lowest power of x in a factor. Every so many places, the terms of 1 / factor are divided once more."""
    return next(i for i, c in enumerate(factor) if i and c)


def growth(factor: Factor) -> float:
    """About how many bits the denominators of the terms of 1 / factor gain with each place."""
    gap = first_gap(factor)
    return log2(int(factor[0] // integers.gcd(factor[0], factor[gap]))) / gap


class PowerSums(NamedTuple):
    """The sums of c, k c and k**2 c over the terms c x**k."""

    mass: Fraction
    first: Fraction
    second: Fraction


def _power_sums(coefficients: Polynomial, low: int) -> PowerSums:
    terms = list(enumerate(coefficients, low))
    first = sum(k * c for k, c in terms)
    second = sum(k * k * c for k, c in terms)
    return PowerSums(ratio(sum(coefficients)), ratio(first), ratio(second))


class Series:
    """x**low * top(x) / (scale * product of the factors).

    >>> tosses = Series(1, [1]).over([2, -1])  # x / (2 - x): the tosses of a coin up to the first head.
    >>> print(tosses.coefficient(3), tosses.mass_from(3), tosses.moments().first)
    1/8 1/4 2
    """

    __slots__ = ("factors", "low", "scale", "top")

    def __init__(self, low: int, top: Polynomial, scale: int = 1, factors: Factors | None = None) -> None:
        if len(top) > _LONG_NUMERATOR_TERMS:
            limits.spend(len(top) * _TIDIED_COEFFICIENT)
        top = trimmed(top)
        zeros = next((i for i, c in enumerate(top) if c), 0)
        common = integers.gcd(scale, *top) if scale != 1 else 1
        # The normal form: `top` starts and ends with a term that is not 0, and shares no divisor with `scale`.
        self.low = low + zeros
        self.scale = scale // common
        self.top = top[zeros:] if common == 1 else [c // common for c in top[zeros:]]
        self.factors: Factors = factors if factors and top else {}

    def over(self, divisor: Polynomial, exponent: int = 1) -> "Series":
        """This series divided by a power of a polynomial with a positive constant term."""
        divisor = trimmed(divisor)
        content = integers.gcd(*divisor)
        limits.foresee(limits.reducing(exponent * divisor[0].bit_length()))
        powers = list(self.factors.items())
        if len(divisor) > 1 and exponent:
            powers.append((tuple(c // content for c in divisor), exponent))
        return Series(self.low, self.top, self.scale * power(content, exponent), factors_of(powers))

    def __add__(self, other: "Series") -> "Series":
        if not other.top:
            return self
        if not self.top:
            return other
        low = min(self.low, other.low)
        scale = integers.lcm(self.scale, other.scale)
        factors = common_multiple(self.factors, other.factors)
        padding = abs(self.low - other.low)
        limits.spend(padding * costs.FILLED_SLOT, padding * _PADDED_COEFFICIENT_BYTES)
        top = polynomial.add(self.numerator_over(low, scale, factors), other.numerator_over(low, scale, factors))
        return Series(low, top, scale, factors)

    def numerator_over(self, low: int, scale: int, factors: Factors) -> list[int]:
        """The numerator that this series has from a lower start, and over a multiple of its denominator."""
        missing = expanded({factor: exponent - self.factors.get(factor, 0) for factor, exponent in factors.items()})
        widening = scale // self.scale
        return [0] * (self.low - low) + multiply(self.top, [c * widening for c in missing])

    def __sub__(self, other: "Series") -> "Series":
        return self + other.times(-1)

    def __mul__(self, other: "Series") -> "Series":
        factors = factors_of([*self.factors.items(), *other.factors.items()])
        return Series(self.low + other.low, multiply(self.top, other.top), self.scale * other.scale, factors)

    def __pow__(self, exponent: int) -> "Series":
        if exponent == 0:
            return ONE
        factors = {factor: multiplicity * exponent for factor, multiplicity in self.factors.items()}
        return Series(self.low * exponent, polynomial.raised(self.top, exponent), power(self.scale, exponent), factors)

    def times(self, amount: Number, shift: int = 0) -> "Series":
        """amount * x**shift times this series."""
        top = [c * amount.numerator for c in self.top]
        return Series(self.low + shift, top, self.scale * amount.denominator, self.factors)

    def shifted(self, places: int) -> "Series":
        """x**places times this series."""
        return Series(self.low + places, self.top, self.scale, self.factors)

    def stretched(self, step: int) -> "Series":
        """The series in x**step."""
        if step == 1 or not self.top:
            return self
        factors = {tuple(polynomial.stretched(factor, step)): exponent for factor, exponent in self.factors.items()}
        return Series(self.low * step, polynomial.stretched(self.top, step), self.scale, factors)

    def mirrored(self) -> "Series":
        """A polynomial in 1/x."""
        return Series(1 - self.low - len(self.top), self.top[::-1], self.scale)

    def reduced(self) -> "Series":
        """Without the factors that cancel."""
        top, factors = self.top, {}
        for factor, exponent in self.factors.items():
            while exponent and (quotient := polynomial.exact_quotient(top, factor)):
                top = quotient
                exponent -= 1
            if exponent:
                factors[factor] = exponent
        return Series(self.low, top, self.scale, factors)

    def bits_at(self, index: int) -> float:
        """About how long the denominator of a coefficient has grown by x**index."""
        return max(index - self.low, 0) * max(map(growth, self.factors), default=0)

    def terms(self, start: int, stop: int) -> tuple[list[int], int]:
        """The coefficients of x**start up to x**(stop - 1), over one denominator.

        >>> Series(0, [1]).over([2, -1]).terms(0, 3) == ([4, 2, 1], 8)
        True
        """
        wanted = max(stop - start, 0)
        limits.spend(wanted * costs.LISTED_COEFFICIENT, wanted * costs.SLOT_BYTES)
        count = stop - self.low
        if count <= 0 or not self.top:
            return [0] * wanted, 1
        numerators, scale = self.top[:count], self.scale
        for factor, exponent in self.factors.items():
            gap = first_gap(factor)
            limits.foresee(*costs.power_by_recurrence(2, count, count // gap * factor[0].bit_length()))
            # So many powers of the constant term keep all the coefficients whole.
            first = power(big(factor[0]), (count - 1) // gap)
            numerators = multiply(numerators, polynomial.power_series(factor, -exponent, count, first))[:count]
            scale *= first * power(big(factor[0]), exponent)
            if len(self.factors) > 1:
                limits.spend(2 * count * limits.multiplying(scale.bit_length(), scale.bit_length()))
                common = integers.gcd(scale, *numerators)
                numerators = [c // common for c in numerators]
                scale //= common
        numerators = [0] * (self.low - start) + numerators + [0] * (count - len(numerators))
        return numerators[max(start - self.low, 0) :], scale

    def coefficient(self, index: int) -> Fraction:
        """One coefficient.

        Far out, multiplying above and below by Q(-x) makes the denominator Q even. Only the numerator's terms of the
        index's parity then matter, and the index halves (Bostan and Mori).

        >>> Series(0, [1]).over([2, -1]).coefficient(999) == Fraction(1, 2**1000)
        True
        """
        place = index - self.low
        order = degree(self.factors)
        if place < _NEAR_COEFFICIENTS + 4 * (len(self.top) + order):
            (numerator,), scale = self.terms(index, index + 1)
            return ratio(numerator, scale)
        bits = place * sum(factor[0].bit_length() / (len(factor) - 1) for factor in self.factors)
        limits.foresee(*_price_of_far_coefficient(order, bits))
        above, below = self.top, expanded(self.factors)
        while place and above:
            flipped = [-c if i % 2 else c for i, c in enumerate(below)]
            place, parity = divmod(place, 2)
            above = multiply(above, flipped)[parity::2][: place + 1]
            below = multiply(below, flipped)[::2][: place + 1]
            common = integers.gcd(*above, *below)
            above = [c // common for c in above]
            below = [c // common for c in below]
        if not above:
            return ratio(0)
        return ratio(above[0], below[0] * self.scale)

    def split(self, index: int) -> tuple["Series", "Series"]:
        """The polynomial of the terms before x**index, and the series of the rest.

        >>> head, rest = Series(1, [1]).over([2, -1]).split(3)
        >>> print(head.mass(), rest.mass())
        3/4 1/4
        """
        if index <= self.low or not self.top:
            return ZERO, self
        if not self.factors:
            index = min(index, self.low + len(self.top))
        head = Series(self.low, *self.terms(self.low, index))
        return head, self - head

    def moments(self) -> PowerSums:
        """The sums of c, k c and k**2 c over the terms c x**k: derivatives at t = 0 with x = exp(t)."""
        # The denominator's logarithm is a sum over its factors; slope and bend are its first two derivatives.
        denominator, slope, bend = ratio(self.scale), ratio(0), ratio(0)
        for factor, exponent in self.factors.items():
            sums = _power_sums(factor, 0)
            denominator *= sums.mass**exponent
            slope += exponent * sums.first / sums.mass
            bend += exponent * (sums.second / sums.mass - (sums.first / sums.mass) ** 2)
        above = _power_sums(self.top, self.low)
        first = above.first - slope * above.mass
        second = above.second - 2 * slope * above.first + (slope**2 - bend) * above.mass
        return PowerSums(above.mass / denominator, first / denominator, second / denominator)

    def mass(self) -> Fraction:
        """The sum of all the coefficients."""
        below = self.scale
        for factor, exponent in self.factors.items():
            below *= power(big(sum(factor)), exponent)
        return ratio(sum(self.top), below)

    def tails(self, start: int) -> "Series":
        """From x**start on (start <= low), the sum of each coefficient and all later ones.

        >>> print(Series(1, [1]).over([2, -1]).tails(1).coefficient(3))  # 1/8 + 1/16 + ...
        1/4
        """
        if not self.top:
            return ZERO
        # (mass x**start - x S) vanishes at 1, so the running sums that divide it by 1 - x come to an end.
        gap = ONE.times(self.mass(), start) + self.times(-1, 1)
        return Series(gap.low, list(accumulate(gap.top)), gap.scale, gap.factors)

    def mass_from(self, index: int) -> Fraction:
        """The sum of the coefficients from x**index on."""
        if index <= self.low or not self.top:
            return self.mass()
        return self.tails(self.low).coefficient(index)

    def regular_from(self) -> int:
        """The index from which the coefficients are sums of geometric terms."""
        return self.low + max(0, len(self.top) - degree(self.factors))


ZERO = Series(0, [])
ONE = Series(0, [1])


def _price_of_far_coefficient(degree: int, bits: float) -> costs.Price:
    """Seconds and bytes for one coefficient of a series, by halving its index."""
    return 4 * (degree + 1) * limits.reducing(bits), (degree + 1) * bits
