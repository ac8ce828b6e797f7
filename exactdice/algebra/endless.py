"""Arithmetic on independent laws, finite and endless alike.

Partial fractions, ranks and termwise series are imported where they are used, since a finite question needs none.
"""

from fractions import Fraction
from functools import reduce

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Endless, TwoSidedSeries, aligned, from_tails
from exactdice.algebra.laws import Law as Law
from exactdice.algebra.laws import settled as settled
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number, fraction, int_if_whole, magnitude
from exactdice.algebra.series import ZERO
from exactdice.errors import NoExactMethodError

_TWO_SIDED_DICE_TRIPLE = 1e-4  # Seconds, times n**3, for the total of n dice that are endless both ways.
_REMAINDER_CLASS_PAIR = 1e-5  # Seconds, times m**2, for the law of a remainder with m classes.


def scaled(law: Law, factor: Number, offset: Number = 0) -> Law:
    """The law of factor * X + offset."""
    if isinstance(law, Counts):
        return law.scaled(factor, offset)
    if factor == 1 and not offset:
        return law
    if not factor:
        return counts.certain(offset)
    turned = law if factor > 0 else law.negated()
    stretched = Endless(turned.up, turned.down, int_if_whole(law.unit * magnitude(factor)))
    if not offset:
        return stretched
    return convolve(stretched, counts.certain(offset))


def convolve(left: Law, right: Law) -> Law:
    """The law of X + Y: the product of the generating functions.

    >>> from exactdice.algebra.series import Series
    >>> tosses = Endless(Series(1, [1]).over([2, -1]))  # The tosses of a coin up to the first head.
    >>> convolve(tosses, tosses).at(3), convolve(tosses, tosses.negated()).at(0)
    (Fraction(1, 4), Fraction(1, 3))
    """
    if isinstance(left, Counts) and isinstance(right, Counts):
        return counts.convolve(left, right)
    from exactdice.algebra.partial_fractions import opposed

    a, b = aligned([left, right])
    up, down = a.up * b.up, a.down * b.down
    for rising, falling in ((a.up, b.down), (b.up, a.down)):
        if rising.top and falling.top:
            more_up, more_down = opposed(rising, falling)
            up += more_up
            down += more_down
    return Endless(up, down, a.unit)


def repeated(law: Endless, dice: int) -> Law:
    """The law of the total of so many independent copies."""
    if not dice:
        return counts.certain(0)
    if dice == 1:
        return law
    if not law.down.top:
        return Endless(law.up**dice, ZERO, law.unit)
    if not law.up.top:
        return Endless(ZERO, law.down**dice, law.unit)
    limits.foresee(dice**3 * _TWO_SIDED_DICE_TRIPLE)
    copies: list[Law] = [law] * dice
    return reduce(convolve, copies)


def blend(parts: list[tuple[Fraction, Law]]) -> Law:
    """The sum of laws times shares. A share may be negative where the result is not."""
    laws = aligned([law for _, law in parts])
    up = down = ZERO
    for (share, _), law in zip(parts, laws):
        up += law.up.times(share)
        down += law.down.times(share)
    return settled(up, down, laws[0].unit)


def without_excluded(law: Law, chance: Fraction) -> Law:
    """The law under a `given` of this chance, from one that counts as 0 each roll which the `given` rules out."""
    if chance == 1:
        return law
    if not isinstance(law, Counts):
        return blend([(1 / chance, law), (1 - 1 / chance, counts.certain(0))])
    excluded = fraction(law.total) * (1 - chance)
    ways = {value: count * excluded.denominator for value, count in law.ways.items()}
    ways[0] -= excluded.numerator
    allowed = law.total * excluded.denominator - excluded.numerator
    return Counts({value: count for value, count in ways.items() if count}, allowed)


def mixture(branches: list[tuple[int, Law]]) -> Law:
    """Follow each branch in proportion to its ways."""
    finite = [(ways, law) for ways, law in branches if isinstance(law, Counts)]
    if len(finite) == len(branches):
        return counts.mixture(finite)
    if any(isinstance(outcome, tuple) for _, law in finite for outcome in law.ways):
        raise NoExactMethodError("the whole distribution of labels or tuples mixed with endless numbers")
    total = sum(ways for ways, _ in branches)
    parts: list[tuple[Fraction, Law]] = []
    for ways, law in branches:
        if isinstance(law, Endless):
            parts.append((ratio(ways, total), law))
    if finite:
        parts.append((ratio(sum(ways for ways, _ in finite), total), counts.mixture(finite)))
    return blend(parts)


def restricted(law: Endless, ranges: Ranges) -> Law:
    """The law of X given that it lies in `ranges`, which must be possible.

    >>> from exactdice.algebra.ranges import compared
    >>> from exactdice.algebra.series import Series
    >>> tosses = Endless(Series(1, [1]).over([2, -1]))  # The tosses of a coin up to the first head.
    >>> restricted(tosses, compared("<=", 2)).chance(lambda outcome: outcome == 1)
    Fraction(2, 3)
    """
    inside = ranges.below
    up, down = (law.up, law.down) if inside else (ZERO, ZERO)
    for value, above in ranges.edges:
        # Each edge takes away all that lies beyond it, or puts it back.
        index = law.index(value, above)
        _, up_beyond = law.up.split(index)
        down_beyond, _ = law.down.split(1 - index)
        beyond = up_beyond + down_beyond.mirrored()
        up = up - beyond if inside else up + beyond
        inside = not inside
    share = 1 / (up.mass() + down.mass())
    return settled(up.times(share), down.times(share), law.unit)


def absolute(law: Endless) -> Law:
    """The law of |X|."""
    halves = law.halves(0)
    return Endless(halves.up + halves.down, ZERO, law.unit)


def floored(law: Endless) -> Law:
    """The law of floor(X): it reaches k when X does, and sinks to -k when X is below 1 - k."""
    from exactdice.algebra.termwise import every_nth

    step = law.unit.denominator
    tails = law.in_unit(Fraction(1, step)).tails(0)
    return from_tails(TwoSidedSeries(every_nth(tails.up, step, step), every_nth(tails.down, 1, step)), 0, 1)


def remainder(law: Endless, divisor: Number) -> Law:
    """The law of X % divisor: the mass of each class of coefficients.

    >>> from exactdice.algebra.series import Series
    >>> print(remainder(Endless(Series(1, [1]).over([2, -1])), 2).chance(lambda odd: odd))
    2/3
    """
    from exactdice.algebra.termwise import every_nth

    unit = counts.spacing([law.unit, divisor])
    period, fine = int(magnitude(divisor) // unit), law.in_unit(unit)
    limits.foresee(period**2 * _REMAINDER_CLASS_PAIR)
    chances: dict[Number, Number] = {}
    for sign, side in ((1, fine.up), (-1, fine.down)):
        if not side.top:
            continue
        for start in range(side.low, side.low + period):
            value = int_if_whole(sign * start * unit % divisor)
            chances[value] = chances.get(value, 0) + every_nth(side, start, period).mass()
    return counts.from_chances(chances)


def ranked(dice: list[tuple[int, Law]], rank: int) -> Law:
    """The law of the rank-th highest of independent dice, given as so many of each law."""
    from exactdice.algebra import ranks

    return ranks.ranked(dice, rank)


def same(left: Law, right: Law) -> bool:
    """Whether every outcome has the same chance under both laws."""
    a, b = aligned([left, right])
    gap = Endless((a.up - b.up).reduced(), (a.down - b.down).reduced())
    return not gap.up.top and not gap.down.top
