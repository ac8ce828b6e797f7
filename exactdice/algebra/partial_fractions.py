"""The product of a series in x and a series in 1/x, which is the difference of two endless rolls."""

from fractions import Fraction

from exactdice import limits
from exactdice.algebra.integers import ratio, whole_multiple
from exactdice.algebra.polynomial import Polynomial, exact_quotient, multiply
from exactdice.algebra.series import ONE, ZERO, Series, expanded


def _rational(coefficients: Polynomial) -> list[Fraction]:
    return [ratio(c) for c in coefficients]


def _divided(dividend: list[Fraction], divisor: list[Fraction]) -> tuple[list[Fraction], list[Fraction]]:
    """The quotient and the remainder of two polynomials, by long division.

    >>> _divided(_rational([3, 0, 1]), _rational([1, 1])) == ([-1, 1], [4])  # x**2 + 3 = (x - 1)(x + 1) + 4
    True
    """
    terms = [(i, c) for i, c in enumerate(divisor) if c]
    bits = max(c.denominator.bit_length() + c.numerator.bit_length() for c in [*dividend, *divisor]) / 2
    rounds = sum(1 for c in dividend[len(divisor) - 1 :] if c)
    limits.spend(2 * rounds * len(terms) * limits.reducing(bits))
    rest, quotient = list(dividend), []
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
    """The polynomial that times `value` leaves 1 modulo `modulus`, by Euclid's algorithm.

    >>> _inverse([0, 1], [2, -1]).coefficient(0) == Fraction(1, 2)  # x is 2 modulo 2 - x.
    True
    """
    # Modulo the modulus, each remainder is the value times its multiple.
    earlier, earlier_multiple = _rational(modulus), ZERO
    latest, latest_multiple = _rational(value), ONE
    while len(latest) > 1:
        quotient, rest = _divided(earlier, latest)
        multiple = earlier_multiple - Series(0, *whole_multiple(quotient)) * latest_multiple
        earlier, earlier_multiple = latest, latest_multiple
        # A leading coefficient of 1 keeps the fractions short.
        lead = rest[-1]
        latest, latest_multiple = [c / lead for c in rest], multiple.times(1 / lead)
    return latest_multiple.times(1 / latest[0])


def _remainder(dividend: Series, modulus: Polynomial) -> Series:
    _, rest = _divided(_rational([0] * dividend.low + dividend.top), _rational(modulus))
    coefficients, scale = whole_multiple(rest)
    return Series(0, coefficients, scale * dividend.scale)


def _times_power(product: Series, base: Series, exponent: int, modulus: Polynomial) -> Series:
    """product * base**exponent modulo a polynomial, by squaring."""
    while True:
        exponent, odd = divmod(exponent, 2)
        if odd:
            product = _remainder(product * base, modulus)
        if not exponent:
            return product
        base = _remainder(base * base, modulus)


def opposed(up: Series, down: Series) -> tuple[Series, Series]:
    """up(x) * down(1/x) as a series in x plus a series in 1/x.

    One denominator has its roots outside the unit circle and the other inside, so they share none, and
    N / (rising * falling) = outer / rising + inner / falling, where inner is N / rising modulo falling.

    >>> tails = Series(0, [1]).over([2, -1])  # The tails before the first head.
    >>> ahead, behind = opposed(tails, tails)
    >>> print(ahead.coefficient(0) + behind.coefficient(0))  # Two players tie.
    1/3
    """
    if not down.factors:
        return up * down.mirrored(), ZERO
    if not up.factors:
        return ZERO, down * up.mirrored()
    rising, falling = expanded(up.factors), expanded(down.factors)[::-1]
    shift = up.low - down.low - len(down.top) + len(falling)
    numerator = Series(0, multiply(up.top, down.top[::-1]), up.scale * down.scale)
    # The inverse of a product is the product of the inverses, and Euclid is quick on a single small factor.
    inner = _remainder(numerator, falling)
    for factor, exponent in up.factors.items():
        inner = _times_power(inner, _inverse(factor, falling), exponent, falling)
    rest = numerator - inner * Series(0, rising)
    outer = exact_quotient(rest.top, falling)
    assert outer is not None
    mirror = inner.mirrored()
    return (
        Series(rest.low + shift, outer, rest.scale, up.factors),
        Series(mirror.low + len(falling) - 1 - shift, mirror.top, mirror.scale, down.factors),
    )
