"""gmpy2's integers under Python's types. An `int` in the kernels is usually an mpz."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import accumulate, repeat
from operator import mul
from typing import Any

import gmpy2

big: Callable[[int], int] = gmpy2.mpz
ratio: Callable[..., Fraction] = gmpy2.mpq
factorial: Callable[[int], int] = gmpy2.fac
gcd: Callable[..., int] = gmpy2.gcd
lcm: Callable[..., int] = gmpy2.lcm
pack: Callable[[list[int], int], int] = gmpy2.pack
unpack: Callable[[int, int], list[int]] = gmpy2.unpack
next_prime: Callable[[int], int] = gmpy2.next_prime
invert: Callable[[int, int], int] = gmpy2.invert
isqrt: Callable[[int], int] = gmpy2.isqrt
power: Callable[[Any, int], int] = pow


def unit(bits: float) -> int:
    """1, in the kind of integer that is faster for results of this size: Python's own while they are short."""
    return 1 if bits < 120 else big(1)


def choose(n: int, k: int) -> int:
    """The binomial coefficient, 0 outside the triangle."""
    return gmpy2.comb(n, min(k, n - k)) if 0 <= k <= n else 0


def multinomial(parts: Sequence[int]) -> int:
    """The ways to deal sum(parts) things into piles of these sizes."""
    ways, dealt = big(1), 0
    for part in parts:
        dealt += part
        ways *= choose(dealt, part)
    return ways


def powers(base: int, highest: int) -> list[int]:
    """base**0 to base**highest."""
    return list(accumulate(repeat(big(base), highest), mul, initial=big(1)))


def sum_by_ratios(first: int, step: Callable[[int], tuple[int, int]], count: int) -> int:
    """The sum of `count` whole terms, where term j+1 is term j times the fraction step(j).

    Halving the range keeps the factors of each product alike in size, where GMP is fastest.
    """

    def stretch(start: int, stop: int) -> tuple[int, int, int]:
        if stop - start <= 16:
            above, below, partial = big(1), big(1), big(0)
            for j in range(start, stop):
                up, down = step(j)
                above *= up
                below *= down
                partial = partial * down + above
            return above, below, partial
        middle = (start + stop) // 2
        above, below, partial = stretch(start, middle)
        later_above, later_below, later = stretch(middle, stop)
        return above * later_above, below * later_below, partial * later_below + above * later

    if count <= 0:
        return 0
    _, below, partial = stretch(0, count - 1)
    return first * (below + partial) // below
