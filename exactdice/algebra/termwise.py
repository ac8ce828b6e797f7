"""Series that are made from others term by term: products of coefficients, and every n-th coefficient.

Far enough out, a coefficient of a rational series is a sum of geometric terms, whose ratios are the reciprocal roots
of the denominator. The ratios of the new series follow from those, and give its denominator. No root is ever
computed: the sums of their powers are rational, and determine the polynomial.
"""

from collections.abc import Callable
from fractions import Fraction
from math import comb, lcm
from operator import mul

from exactdice import costs, limits
from exactdice.algebra import polynomial
from exactdice.algebra.integers import big, gcd, ratio, whole_multiple
from exactdice.algebra.series import Factor, Factors, Series, common_multiple, degree, expanded, factors_of, growth

_RANKED_DICE_PAIR = 1e-5  # Seconds, times n**2, for the denominator of a product of n series.
_COUNTLESS_ROOTS = 10**30  # More than can ever be worked with, and few enough to estimate.

Terms = Callable[[int, int], tuple[list[int], int]]  # As Series.terms.


def from_terms(low: int, regular: int, factors: Factors, terms: Terms) -> Series:
    """The series with a known denominator, whose coefficients are sums of geometric terms from x**regular on.

    Its numerator is so short that the first coefficients settle it.

    >>> halves = from_terms(0, 0, {(2, -1): 1}, lambda start, stop: ([1], 2))
    >>> print(halves.coefficient(9))
    1/1024
    """
    count = max(regular - low, 0) + degree(factors)
    bits = 0.0
    for factor, exponent in factors.items():
        periods = count / (len(factor) - 1)
        bits += factor[0].bit_length() * (exponent + periods / 8)
    limits.foresee(*_price_of_numerator_from_terms(count, bits))
    numerators, scale = terms(low, low + count)
    return Series(low, polynomial.multiply(numerators, expanded(factors))[:count], scale, factors)


def _power_sums(factor: Factor, count: int) -> list[Fraction]:
    """The sums of the 1st to `count`-th powers of the reciprocal roots: the series of -x f'/f."""
    numerators, scale = Series(0, [-i * c for i, c in enumerate(factor)], 1, {factor: 1}).terms(1, count + 1)
    limits.spend(count * limits.reducing(scale.bit_length()))
    return [ratio(c, scale) for c in numerators]


def _from_power_sums(sums: list[Fraction]) -> Factor:
    """The polynomial whose reciprocal roots have these power sums: k c[k] = -(s[1] c[k-1] + ... + s[k] c[0]).

    >>> _from_power_sums([Fraction(5, 6), Fraction(13, 36)]) == (6, -5, 1)  # 1/2 and 1/3.
    True
    """
    # Where only every so many sums are not 0, this is a polynomial in a power of x.
    step = int(gcd(*(k for k, value in enumerate(sums, 1) if value)))
    whole_sums, scale = whole_multiple(sums[step - 1 :: step])
    limits.spend(_price_of_newton_identities(len(whole_sums), len(whole_sums), scale.bit_length()))
    coefficients = [big(1)]
    for k in range(step, len(sums) + 1, step):
        above, below = -sum(map(mul, whole_sums, reversed(coefficients))), k * scale
        common = gcd(above, below)
        if common != below:
            # The least multiple of the polynomial in which this coefficient is whole too.
            widening = below // common
            coefficients = [c * widening for c in coefficients]
        coefficients.append(above // common)
    return tuple(polynomial.stretched(coefficients, step))


def _is_periodic(factor: Factor) -> bool:
    """Whether the terms of 1 / factor shrink by one ratio in each period."""
    return not any(factor[1:-1])


def _root_products(left: Factor, right: Factor) -> Factor:
    """A polynomial whose roots include every product of a root of each."""
    if _is_periodic(left) and _is_periodic(right):
        period = lcm(len(left) - 1, len(right) - 1)
        limits.spend(period * costs.LISTED_COEFFICIENT, period * costs.SLOT_BYTES)
        shrinking = ratio(1)
        for factor in (left, right):
            shrinking *= ratio(-factor[-1], factor[0]) ** (period // (len(factor) - 1))
        return (shrinking.denominator, *[0] * (period - 1), -shrinking.numerator)
    count = (len(left) - 1) * (len(right) - 1)
    return _from_power_sums([a * b for a, b in zip(_power_sums(left, count), _power_sums(right, count))])


def product_denominator(left: Factors, right: Factors) -> Factors:
    """A denominator for the term-by-term product of two series: geometric terms multiply, and so do their ratios.

    >>> product_denominator({(2, -1): 1}, {(3, -1): 1}) == {(6, -1): 1}
    True
    """
    return factors_of(
        (_root_products(left_factor, right_factor), left_exponent + right_exponent - 1)
        for left_factor, left_exponent in left.items()
        for right_factor, right_exponent in right.items()
    )


def _multisets(roots: int, size: int) -> int:
    """The ways to choose `size` of the roots, with repetition."""
    return comb(roots + size - 1, size)


def _symmetric_power(factor: Factor, size: int) -> Factor:
    """The polynomial with one root for each multiset of so many roots of the factor: their product.

    >>> _symmetric_power((6, -5, 1), 2) == (216, -114, 19, -1)  # From 1/2 and 1/3 come 1/4, 1/6 and 1/9.
    True
    """
    count = _multisets(len(factor) - 1, size)
    sums = _power_sums(factor, count * size)
    product_sums = []
    for k in range(1, count + 1):
        # The complete symmetric polynomials h of the roots' k-th powers: m h[m] = s[k] h[m-1] + ... + s[m k] h[0].
        sums_of_kth_powers = sums[k - 1 : k * size : k]
        complete = [ratio(1)]
        for m in range(1, size + 1):
            complete.append(sum(map(mul, sums_of_kth_powers, reversed(complete)), ratio(0)) / m)
        product_sums.append(complete[size])
    return _from_power_sums(product_sums)


def _with_products(denominator: Factors, more: Factors) -> Factors:
    """A denominator for two series, and for their term-by-term product as well."""
    return common_multiple(denominator, more, product_denominator(denominator, more))


def powers_denominator(powers: list[tuple[int, Factors]]) -> Factors:
    """A denominator for every term-by-term product of some series, each to at most its power.

    >>> powers_denominator([(3, {(2, -1): 1})]) == {(2, -1): 1, (4, -1): 1, (8, -1): 1}
    True
    """
    denominator: Factors = {}
    for highest, factors in powers:
        if not factors:
            continue
        limits.foresee(highest * highest * _RANKED_DICE_PAIR)
        if list(factors.values()) == [1] and not any(map(_is_periodic, factors)):
            # A product of roots does not depend on their order, so there are far fewer than degree**highest.
            (factor,) = factors
            denominator = _with_products(
                denominator, {_symmetric_power(factor, size): 1 for size in range(1, highest + 1)}
            )
        else:
            for _ in range(highest):
                denominator = _with_products(denominator, factors)
    return denominator


def powers_denominator_seconds(powers: list[tuple[int, Factors]]) -> float:
    """The least work of `powers_denominator`: that of its largest factor. Periodic factors cost next to nothing."""
    roots, steps, bits_a_place = 1, [], 0.0
    for highest, factors in powers:
        irregular = [factor for factor in factors if not _is_periodic(factor)]
        if irregular:
            factor = max(irregular, key=len)
            step = int(gcd(*(i for i, c in enumerate(factor) if c)))
            roots *= _multisets((len(factor) - 1) // step, highest)
            steps.append(step)
            bits_a_place += highest * growth(factor)
    roots = min(roots, _COUNTLESS_ROOTS)
    return _price_of_newton_identities(roots, roots, roots * lcm(*steps) * bits_a_place)


def every_nth(series: Series, start: int, step: int) -> Series:
    """The series of the coefficients at start, start + step, ..., from x**1 on. Its ratios are the step-th powers.

    >>> print(every_nth(Series(0, [1]).over([2, -1]), 0, 2).mass())  # 1/2 + 1/8 + 1/32 + ...
    2/3
    """
    powers = []
    for factor, exponent in series.factors.items():
        sums = _power_sums(factor, (len(factor) - 1) * step)
        powers.append((_from_power_sums(sums[step - 1 :: step]), exponent))

    def terms(low: int, stop: int) -> tuple[list[int], int]:
        numerators, scale = series.terms(start, start + (stop - low) * step)
        return numerators[::step], scale

    regular = 2 + max(series.regular_from() - start, 0) // step
    return from_terms(1, regular, factors_of(powers), terms)


def _price_of_numerator_from_terms(count: int, bits: float) -> costs.Price:
    seconds, memory = costs.packed_product(count, count, bits)
    return 4 * seconds, memory


def _price_of_newton_identities(degree: float, sums: float, bits: float) -> float:
    """Seconds to find a polynomial from so many power sums that are not 0."""
    return degree * sums / 2 * (limits.multiplying(bits, bits / 2) + limits.adding(bits)) + sums * limits.reducing(bits)
