"""The two-sided binomial test. Its p-value is the one approximate number in a verification."""

from fractions import Fraction
from math import isqrt
from typing import Any

from exactdice import limits
from exactdice.algebra import reals

# The seconds that one test takes. It adds up as many terms as a few standard deviations of the count.
_BINOMIAL_TEST = 1.5e-4
_BINOMIAL_TEST_PER_DEVIATION = 1.5e-6

_NEGLIGIBLE = 1e-14  # Beside a first term of 1, in doubles.


def p_value(hits: int, trials: int, chance: Fraction) -> Any:
    """Twice the chance of a count at least this far out on its side, and at most 1.

    >>> round(float(p_value(9, 10, Fraction(1, 2))), 6)
    0.021484
    """
    if chance in (0, 1):
        return reals.real(hits == chance * trials)
    if hits < chance * trials:
        hits, chance = trials - hits, 1 - chance
    deviation = isqrt(int(trials * chance * (1 - chance)))
    limits.spend(_BINOMIAL_TEST + deviation * _BINOMIAL_TEST_PER_DEVIATION)
    with reals.precision(80 + 2 * trials.bit_length()):
        hit, miss = (reals.real(side) for side in (chance, 1 - chance))
        ways = reals.log_gamma(trials + 1) - reals.log_gamma(hits + 1) - reals.log_gamma(trials - hits + 1)
        first = reals.exp(ways + hits * reals.log(hit) + (trials - hits) * reals.log(miss))
        # From the mean outwards each term is smaller than the one before.
        odds, term, tail = float(hit / miss), 1.0, 1.0
        for count in range(hits, trials):
            term *= (trials - count) / (count + 1) * odds
            tail += term
            if term < _NEGLIGIBLE:
                break
        return min(2 * first * tail, reals.real(1))
