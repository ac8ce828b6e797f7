"""Power series that are ratios of polynomials: the generating functions of endless dice.

Denominators stay factored, and all their roots lie outside the unit circle, so every series converges at 1.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import accumulate
from math import lcm

from exactdice import limits
from exactdice.algebra import integers, polynomial
from exactdice.algebra.integers import big, power, ratio
from exactdice.algebra.polynomial import Polynomial, multiply, trimmed
from exactdice.algebra.rationals import Number

Factor = tuple[int, ...]  # A primitive polynomial with a positive constant term.
Factors = dict[Factor, int]  # Each factor with its exponent.


def expanded(factors: Factors) -> list[int]:
    product = [1]
    for factor, exponent in factors.items():
        product = multiply(product, polynomial.raised(factor, exponent))
    return product


def degree(factors: Factors) -> int:
    return sum((len(factor) - 1) * exponent for factor, exponent in factors.items())


def common_multiple(*denominators: Factors) -> Factors:
    found: Factors = {}
    for factors in denominators:
        for factor, exponent in factors.items():
            found[factor] = max(found.get(factor, 0), exponent)
    return found


def factors_of(pairs: Iterable[tuple[Factor, int]]) -> Factors:
    """The product of these powers."""
    found: Factors = {}
    for factor, exponent in pairs:
        found[factor] = found.get(factor, 0) + exponent
    return found


def whole_multiple(coefficients: Iterable[Number]) -> tuple[list[int], int]:
    """Rational coefficients as whole ones over a denominator."""
    listed = list(coefficients)
    scale = integers.lcm(1, *{c.denominator for c in listed})
    return [c.numerator * (scale // c.denominator) for c in listed], scale


class Series:
    """x**low * top(x) / (scale * product of the factors)."""

    __slots__ = ("factors", "low", "scale", "top")

    def __init__(self, low: int, top: Polynomial, scale: int = 1, factors: Factors | None = None) -> None:
        if len(top) > 1000:
            limits.spend(len(top) * 6e-7)
        top = trimmed(top)
        zeros = next((i for i, c in enumerate(top) if c), 0)
        common = integers.gcd(scale, *top) if scale != 1 else 1
        self.low, self.scale = low + zeros, scale // common
        self.top = top[zeros:] if common == 1 else [c // common for c in top[zeros:]]
        self.factors: Factors = factors if factors and top else {}

    def over(self, divisor: Polynomial, exponent: int = 1) -> "Series":
        """This series divided by a power of a polynomial with a positive constant term."""
        divisor = trimmed(divisor)
        content = integers.gcd(*divisor)
        limits.foresee(limits.reducing(exponent * divisor[0].bit_length()))
        new = [(tuple(c // content for c in divisor), exponent)] if len(divisor) > 1 and exponent else []
        return Series(
            self.low, self.top, self.scale * power(content, exponent), factors_of([*self.factors.items(), *new])
        )

    def __add__(self, other: "Series") -> "Series":
        if not self.top or not other.top:
            return self if self.top else other
        factors, low = common_multiple(self.factors, other.factors), min(self.low, other.low)
        scale = integers.lcm(self.scale, other.scale)
        limits.spend(abs(self.low - other.low) * 2e-7, abs(self.low - other.low) * 50)
        tops = []
        for series in (self, other):
            missing = expanded({f: e - series.factors.get(f, 0) for f, e in factors.items()})
            top = multiply(series.top, [c * (scale // series.scale) for c in missing])
            tops.append([0] * (series.low - low) + top)
        return Series(low, polynomial.add(*tops), scale, factors)

    def __mul__(self, other: "Series") -> "Series":
        factors = factors_of([*self.factors.items(), *other.factors.items()])
        return Series(self.low + other.low, multiply(self.top, other.top), self.scale * other.scale, factors)

    def __pow__(self, exponent: int) -> "Series":
        factors = {factor: e * exponent for factor, e in self.factors.items() if exponent}
        return Series(self.low * exponent, polynomial.raised(self.top, exponent), power(self.scale, exponent), factors)

    def times(self, amount: Number, shift: int = 0) -> "Series":
        """amount * x**shift times this series."""
        top = [c * amount.numerator for c in self.top]
        return Series(self.low + shift, top, self.scale * amount.denominator, self.factors)

    def stretched(self, step: int) -> "Series":
        """The series in x**step."""
        if step == 1 or not self.top:
            return self
        factors = {tuple(polynomial.stretched(factor, step)): e for factor, e in self.factors.items()}
        return Series(self.low * step, polynomial.stretched(self.top, step), self.scale, factors)

    def mirrored(self) -> "Series":
        """A polynomial in 1/x."""
        return Series(1 - self.low - len(self.top), self.top[::-1], self.scale)

    def reduced(self) -> "Series":
        """Without the factors that cancel."""
        top, factors = self.top, {}
        for factor, exponent in self.factors.items():
            while exponent and (quotient := polynomial.exact_quotient(top, factor)):
                top, exponent = quotient, exponent - 1
            if exponent:
                factors[factor] = exponent
        return Series(self.low, top, self.scale, factors)

    def terms(self, start: int, stop: int) -> tuple[list[int], int]:
        """The coefficients of x**start up to x**(stop - 1), over one denominator."""
        count = stop - self.low
        limits.spend(max(stop - start, 0) * 1e-7, (stop - start) * 8)
        if count <= 0 or not self.top:
            return [0] * (stop - start), 1
        found, scale = self.top[:count], self.scale
        for factor, exponent in self.factors.items():
            # The first term with a denominator one power higher comes `gap` places on.
            gap = next(i for i, c in enumerate(factor) if i and c)
            limits.foresee(*polynomial.power_cost(2, count, count // gap * factor[0].bit_length()))
            first = power(big(factor[0]), (count - 1) // gap)
            found = multiply(found, polynomial.power_series(factor, -exponent, count, first))[:count]
            scale *= first * power(big(factor[0]), exponent)
            if len(self.factors) > 1:
                limits.spend(count * limits.multiplying(scale.bit_length(), scale.bit_length()) * 2)
                common = integers.gcd(scale, *found)
                found, scale = [c // common for c in found], scale // common
        found = [0] * (self.low - start) + found + [0] * (count - len(found))
        return found[max(start - self.low, 0) :], scale

    def coefficient(self, index: int) -> Fraction:
        """One coefficient. Far out, multiplying above and below by Q(-x) makes Q even, and halves the index."""
        place = index - self.low
        if place < 200 + 4 * (len(self.top) + degree(self.factors)):
            found, scale = self.terms(index, index + 1)
            return ratio(found[0], scale)
        top, bottom = self.top, expanded(self.factors)
        bits = place * sum(factor[0].bit_length() / (len(factor) - 1) for factor in self.factors)
        limits.foresee(4 * len(bottom) * limits.reducing(bits), len(bottom) * bits)
        while place and top:
            flipped = [-c if i % 2 else c for i, c in enumerate(bottom)]
            top, bottom = multiply(top, flipped)[place % 2 :: 2], multiply(bottom, flipped)[::2]
            place //= 2
            common = integers.gcd(*top[: place + 1], *bottom[: place + 1])
            top, bottom = [c // common for c in top[: place + 1]], [c // common for c in bottom[: place + 1]]
        return ratio(top[0] if top else 0, bottom[0] * self.scale)

    def split(self, index: int) -> tuple["Series", "Series"]:
        """The polynomial of the terms before x**index, and the series of the rest."""
        if index <= self.low or not self.top:
            return ZERO, self
        head = Series(self.low, *self.terms(self.low, index if self.factors else min(index, self.low + len(self.top))))
        return head, self + head.times(-1)

    def moments(self) -> tuple[Fraction, Fraction, Fraction]:
        """The sums of c, k c and k**2 c over the terms c x**k: derivatives at t = 0 with x = exp(t)."""

        def raw(coefficients: Polynomial, low: int) -> list[Fraction]:
            return [ratio(sum(c * k**order for k, c in enumerate(coefficients, low))) for order in range(3)]

        # The denominator's logarithm is a sum over its factors.
        value, slope, bend = ratio(self.scale), ratio(0), ratio(0)
        for factor, exponent in self.factors.items():
            a, b, c = raw(factor, 0)
            value *= a**exponent
            slope += exponent * b / a
            bend += exponent * (c / a - (b / a) ** 2)
        a, b, c = raw(self.top, self.low)
        return a / value, (b - slope * a) / value, (c - 2 * slope * b + (slope**2 - bend) * a) / value

    def mass(self) -> Fraction:
        below = self.scale
        for factor, exponent in self.factors.items():
            below *= power(big(sum(factor)), exponent)
        return ratio(sum(self.top), below)

    def tails(self, start: int) -> "Series":
        """From x**start on (start <= low), the sum of each coefficient and all later ones."""
        # (mass x**start - x S) vanishes at 1, so the running sums that divide it by 1 - x come to an end.
        gap = Series(start, [1]).times(self.mass()) + self.times(-1, 1)
        return Series(gap.low, list(accumulate(gap.top)), gap.scale, gap.factors)

    def mass_from(self, index: int) -> Fraction:
        return self.mass() if index <= self.low or not self.top else self.tails(self.low).coefficient(index)

    def regular_from(self) -> int:
        """The index from which the coefficients are sums of geometric terms."""
        return self.low + max(0, len(self.top) - degree(self.factors))


ZERO = Series(0, [])


def from_terms(low: int, regular: int, factors: Factors, terms: Callable[[int, int], tuple[list[int], int]]) -> Series:
    """The series with a known denominator. Its numerator is so short that the first coefficients settle it."""
    count = max(regular - low, 0) + degree(factors)
    bits = sum(factor[0].bit_length() * (e + count / (len(factor) - 1) / 8) for factor, e in factors.items())
    seconds, memory = polynomial.product_cost(count, count, bits)
    limits.foresee(seconds * 4, memory)
    found, scale = terms(low, low + count)
    return Series(low, multiply(found, expanded(factors))[:count], scale, factors)


def _power_sums(factor: Factor, count: int) -> list[Fraction]:
    """The sums of the 1st to `count`-th powers of the reciprocal roots: the series of -x f'/f."""
    found, scale = Series(0, [-i * c for i, c in enumerate(factor)], 1, {factor: 1}).terms(1, count + 1)
    limits.spend(count * limits.reducing(scale.bit_length()))
    return [ratio(c, scale) for c in found]


def _from_power_sums(sums: list[Fraction]) -> Factor:
    """The polynomial whose reciprocal roots have these power sums, by Newton's identities."""
    present = [(i, s) for i, s in enumerate(sums, 1) if s]
    bits = max((s.denominator.bit_length() for _, s in present), default=0)
    limits.spend(len(sums) * len(present) * limits.reducing(bits / 2))
    found = [ratio(1)]
    for k in range(1, len(sums) + 1):
        found.append(-sum((s * found[k - i] for i, s in present if i <= k), ratio(0)) / k)
    return tuple(whole_multiple(found)[0])


def _root_products(left: Factor, right: Factor) -> Factor:
    if not any(left[1:-1]) and not any(right[1:-1]):
        # Both are geometric with a period, and so is the product.
        period = lcm(len(left) - 1, len(right) - 1)
        limits.spend(period * 1e-7, period * 8)
        step = ratio(1)
        for factor in (left, right):
            step *= ratio(-factor[-1], factor[0]) ** (period // (len(factor) - 1))
        return (step.denominator, *[0] * (period - 1), -step.numerator)
    count = (len(left) - 1) * (len(right) - 1)
    return _from_power_sums([a * b for a, b in zip(_power_sums(left, count), _power_sums(right, count))])


def termwise_denominator(left: Factors, right: Factors) -> Factors:
    """A denominator for the term-by-term product of two series: geometric terms multiply, and so do their ratios."""
    return factors_of((_root_products(f, g), a + b - 1) for f, a in left.items() for g, b in right.items())


def every_nth(series: Series, start: int, step: int) -> Series:
    """The series of the coefficients at start, start + step, ..., from x**1 on. Its ratios are the step-th powers."""
    factors = factors_of(
        (_from_power_sums(_power_sums(factor, (len(factor) - 1) * step)[step - 1 :: step]), exponent)
        for factor, exponent in series.factors.items()
    )

    def terms(low: int, stop: int) -> tuple[list[int], int]:
        found, scale = series.terms(start, start + (stop - low) * step)
        return found[::step], scale

    return from_terms(1, 2 + max(series.regular_from() - start, 0) // step, factors, terms)


def _divided(dividend: list[Fraction], divisor: list[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    rest, quotient = list(dividend), []
    terms = [(i, c) for i, c in enumerate(divisor) if c]
    bits = max(c.denominator.bit_length() + c.numerator.bit_length() for c in [*dividend, *divisor]) / 2
    limits.spend(sum(1 for c in dividend[len(divisor) - 1 :] if c) * len(terms) * 2 * limits.reducing(bits))
    for k in range(len(dividend) - len(divisor), -1, -1):
        share = rest[k + len(divisor) - 1] / divisor[-1]
        quotient.append(share)
        if share:
            for i, c in terms:
                rest[k + i] -= share * c
    while rest and not rest[-1]:
        rest.pop()
    return quotient[::-1], rest


def _inverse(value: Polynomial, modulus: Polynomial) -> Series:
    """The polynomial that times `value` leaves 1 modulo `modulus`, by Euclid's algorithm."""
    older, old = [ratio(c) for c in modulus], [ratio(c) for c in value]
    before, multiple = ZERO, Series(0, [1])
    while len(old) > 1:
        quotient, rest = _divided(older, old)
        lead = rest[-1]
        before, multiple = (
            multiple,
            (before + (Series(0, *whole_multiple(quotient)) * multiple).times(-1)).times(1 / lead),
        )
        older, old = old, [c / lead for c in rest]
    return multiple.times(1 / old[0])


def _remainder(series: Series, modulus: Polynomial) -> Series:
    dividend = [ratio(c) for c in [0] * series.low + series.top]
    top, scale = whole_multiple(_divided(dividend, [ratio(c) for c in modulus])[1])
    return Series(0, top, scale * series.scale)


def opposed(up: Series, down: Series) -> tuple[Series, Series]:
    """up(x) * down(1/x) as a series in x plus a series in 1/x, by partial fractions.

    One denominator has its roots outside the unit circle and the other inside, so they share none.
    """
    if not down.factors:
        return up * down.mirrored(), ZERO
    if not up.factors:
        return ZERO, down * up.mirrored()
    rising, falling = expanded(up.factors), expanded(down.factors)[::-1]
    shift = up.low - down.low - len(down.top) + len(falling)
    top = Series(0, multiply(up.top, down.top[::-1]), up.scale * down.scale)
    # The inverse of a product is the product of the inverses, and Euclid is quick on a single small factor.
    inner = _remainder(top, falling)
    for factor, exponent in up.factors.items():
        square = _inverse(factor, falling)
        while exponent:
            if exponent % 2:
                inner = _remainder(inner * square, falling)
            exponent //= 2
            square = _remainder(square * square, falling) if exponent else square
    outer = top + (inner * Series(0, rising)).times(-1)
    quotient = polynomial.exact_quotient(outer.top, falling)
    assert quotient is not None
    mirror = inner.mirrored()
    return (
        Series(outer.low + shift, quotient, outer.scale, up.factors),
        Series(mirror.low + len(falling) - 1 - shift, mirror.top, mirror.scale, down.factors),
    )
