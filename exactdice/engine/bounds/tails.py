"""An endless law without its far tails."""

from fractions import Fraction

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless
from exactdice.algebra.quantiles import least_from

_SPARE_BITS = 4


def without_tails(law: Endless, bits: int) -> Counts:
    """Lower bounds on the chances, whose ways fall short of the total by at most 2**-bits of it.

    >>> from exactdice.algebra.series import Series
    >>> tosses = without_tails(Endless(Series(1, [1]).over([2, -1])), 1)  # The tosses of a coin up to the first head.
    >>> {count: ways / tosses.total for count, ways in tosses.ways.items()}
    {1: 0.5, 2: 0.25, 3: 0.125, 4: 0.0625}
    """
    centre, unit, small = law.bulk().centre, law.unit, Fraction(1, 4 << bits)
    above = least_from(0, lambda steps: law.beyond((centre + steps) * unit, True) < small)
    below = least_from(0, lambda steps: 1 - law.beyond((centre - steps) * unit, False) < small)
    total = 1 << (bits + _SPARE_BITS + (above + below).bit_length())
    chances = law.window((centre - below) * unit, (centre + above) * unit)
    ways = {outcome: int(chance * total // 1) for outcome, chance in chances}
    return Counts({outcome: count for outcome, count in ways.items() if count}, total)
