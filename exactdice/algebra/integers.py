"""gmpy2's integers under Python's types, or Python's own where it is absent.

An `int` in the kernels is usually an mpz.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import accumulate, repeat
from operator import mul
from typing import Any, NamedTuple

try:
    import gmpy2
except ModuleNotFoundError:
    from exactdice.algebra import plain_integers as gmpy2

_SHORT_PRODUCT_TERMS = 16  # A product of so few terms gains nothing from halving.

big: Callable[..., int] = gmpy2.mpz
ratio: Callable[..., Fraction] = gmpy2.mpq
factorial: Callable[[int], int] = gmpy2.fac
gcd: Callable[..., int] = gmpy2.gcd
lcm: Callable[..., int] = gmpy2.lcm
pack: Callable[[list[int], int], int] = gmpy2.pack
unpack: Callable[[int, int], list[int]] = gmpy2.unpack
exact_quotient: Callable[[int, int], int] = gmpy2.divexact
next_prime: Callable[[int], int] = gmpy2.next_prime
invert: Callable[[int, int], int] = gmpy2.invert
isqrt: Callable[[int], int] = gmpy2.isqrt
power: Callable[[Any, int], int] = pow


def choose(n: int, k: int) -> int:
    """The binomial coefficient, 0 outside the triangle."""
    return gmpy2.comb(n, min(k, n - k)) if 0 <= k <= n else 0


def multinomial(parts: Sequence[int]) -> int:
    """The ways to deal sum(parts) things into piles of these sizes.

    >>> int(multinomial([2, 1, 1]))
    12
    """
    ways, dealt = big(1), 0
    for part in parts:
        dealt += part
        ways *= choose(dealt, part)
    return ways


def powers(base: int, highest: int) -> list[int]:
    """base**0 to base**highest."""
    return list(accumulate(repeat(big(base), highest), mul, initial=big(1)))


def pack_signed(coefficients: Iterable[int], width: int) -> int:
    """A polynomial at 2**width, as `pack` gives it, for coefficients of any sign and size.

    >>> int(pack_signed([-1, 20], 4))
    319
    """
    digits, carry = [], 0
    for coefficient in coefficients:
        carry, digit = gmpy2.f_divmod_2exp(coefficient + carry, width)
        digits.append(digit)
    return pack(digits, width) + (carry << width * len(digits))


def whole_multiple(values: Iterable[int | Fraction]) -> tuple[list[int], int]:
    """Rational numbers as whole ones over their least common denominator.

    >>> whole_multiple([Fraction(1, 2), Fraction(2, 3)]) == ([3, 4], 6)
    True
    """
    listed = list(values)
    scale = lcm(1, *{value.denominator for value in listed})
    return [value.numerator * (scale // value.denominator) for value in listed], scale


def balanced_sum(values: Sequence[Fraction]) -> Fraction:
    """The sum of at least one rational, by halves, so that few of the additions have long denominators."""
    if len(values) == 1:
        return values[0]
    middle = len(values) // 2
    return balanced_sum(values[:middle]) + balanced_sum(values[middle:])


class _RatioProduct(NamedTuple):
    """Some consecutive ratios. Their product is above / below, and their running products add up to summed / below."""

    above: int
    below: int
    summed: int


def sum_by_ratios(first: int, step: Callable[[int], tuple[int, int]], count: int) -> int:
    """The sum of `count` whole terms, where term j+1 is term j times the fraction step(j).

    Halving the range keeps the factors of each product alike in size, where GMP is fastest.

    >>> int(sum_by_ratios(1, lambda j: (10 - j, j + 1), 3))  # C(10, 0) + C(10, 1) + C(10, 2)
    56
    """

    def product_of(start: int, stop: int) -> _RatioProduct:
        if stop - start <= _SHORT_PRODUCT_TERMS:
            above, below, summed = big(1), big(1), big(0)
            for j in range(start, stop):
                up, down = step(j)
                above *= up
                below *= down
                summed = summed * down + above
            return _RatioProduct(above, below, summed)
        middle = (start + stop) // 2
        early, late = product_of(start, middle), product_of(middle, stop)
        summed = early.summed * late.below + early.above * late.summed
        return _RatioProduct(early.above * late.above, early.below * late.below, summed)

    if count <= 0:
        return 0
    ratios = product_of(0, count - 1)
    return first * (ratios.below + ratios.summed) // ratios.below
