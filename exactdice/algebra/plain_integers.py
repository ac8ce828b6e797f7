"""What `integers` takes from gmpy2, under the same names, on Python's own integers. A browser may have no gmpy2."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from itertools import count

_SHORT_PACKING = 32  # So few numbers gain nothing from halving.
_WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)

sys.set_int_max_str_digits(0)  # GMP reads and writes numbers of any length, and `limits` bounds what a user types.

mpz = int
mpq = Fraction
fac, comb, gcd, lcm, isqrt = math.factorial, math.comb, math.gcd, math.lcm, math.isqrt


def pack(numbers: Sequence[int], width: int) -> int:
    """The number whose digits in base 2**width these are, the lowest first.

    >>> hex(pack([1, 0, 255], 8))
    '0xff0001'
    """
    if len(numbers) <= _SHORT_PACKING:
        return sum([number << place * width for place, number in enumerate(numbers)])
    middle = len(numbers) // 2
    return pack(numbers[:middle], width) | pack(numbers[middle:], width) << middle * width


def _digits(packed: int, width: int, length: int) -> list[int]:
    if length <= _SHORT_PACKING:
        mask = (1 << width) - 1
        return [packed >> place * width & mask for place in range(length)]
    middle = length // 2
    high, low = f_divmod_2exp(packed, middle * width)
    return _digits(low, width, middle) + _digits(high, width, length - middle)


def unpack(packed: int, width: int) -> list[int]:
    """The digits in base 2**width, the lowest first. There is at least one.

    >>> unpack(0xFF0001, 8), unpack(0, 8)
    ([1, 0, 255], [0])
    """
    return _digits(packed, width, max(1, -(-packed.bit_length() // width)))


def f_divmod_2exp(number: int, bits: int) -> tuple[int, int]:
    return number >> bits, number & (1 << bits) - 1


def divexact(dividend: int, divisor: int) -> int:
    return dividend // divisor


def invert(number: int, modulus: int) -> int:
    return pow(number, -1, modulus)


def _passes_as_prime(number: int, witness: int) -> bool:
    """One round of Miller and Rabin's test."""
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    residue = pow(witness, (number - 1) >> twos, number)
    if residue == 1:
        return True
    for _ in range(twos):
        if residue == number - 1:
            return True
        residue = residue * residue % number
    return False


def next_prime(start: int) -> int:
    """The first probable prime past a large number, as in GMP.

    >>> next_prime(2**64) - 2**64
    13
    """
    for number in count(start + 1):
        if all(number % small for small in _WITNESSES) and all(_passes_as_prime(number, w) for w in _WITNESSES):
            break
    return number
