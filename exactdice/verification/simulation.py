"""The two-sided binomial test. Its p-value is the one approximate number in a verification."""

from fractions import Fraction
from math import isqrt
from typing import Any

import gmpy2

from exactdice import limits


def p_value(hits: int, trials: int, chance: Fraction) -> Any:
    """Twice the chance of a count at least this far out on its side, and at most 1.

    >>> round(float(p_value(9, 10, Fraction(1, 2))), 6)
    0.021484
    """
    if chance in (0, 1):
        return gmpy2.mpfr(hits == chance * trials)
    if hits < chance * trials:
        hits, chance = trials - hits, 1 - chance
    limits.spend(3e-5 + isqrt(int(trials * chance * (1 - chance))) * 1.5e-6)
    with gmpy2.context(precision=80 + 2 * trials.bit_length()):
        hit, miss = (gmpy2.mpfr(gmpy2.mpq(side.numerator, side.denominator)) for side in (chance, 1 - chance))
        ways = gmpy2.lngamma(trials + 1) - gmpy2.lngamma(hits + 1) - gmpy2.lngamma(trials - hits + 1)
        first = gmpy2.exp(ways + hits * gmpy2.log(hit) + (trials - hits) * gmpy2.log(miss))
        # From the mean outwards each term is smaller than the one before.
        odds, term, tail = float(hit / miss), 1.0, 1.0
        for count in range(hits, trials):
            term *= (trials - count) / (count + 1) * odds
            tail += term
            if term < 1e-14:
                break
        return min(2 * first * tail, gmpy2.mpfr(1))
