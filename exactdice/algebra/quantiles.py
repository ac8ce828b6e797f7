"""Places in a distribution: quantiles, the mode, and the part of an endless one that is worth listing."""

from collections.abc import Callable
from fractions import Fraction
from math import inf

from exactdice import limits
from exactdice.algebra.counts import Counts, Outcome
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.rationals import Number, plain
from exactdice.algebra.series import whole_multiple

NEGLIGIBLE = Fraction(1, 10**6)


def least_from(start: int, enough: Callable[[int], bool]) -> int:
    """The least whole number from `start` that is enough, where all larger ones are too: by doubling, then halving."""
    step = 1
    while not enough(start + step - 1):
        step *= 2
    low, high = start + step // 2 - 1, start + step - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def in_order(law: Counts) -> list[Outcome]:
    """The outcomes from low to high, or as they came if they have no order."""
    count = len(law.ways)
    limits.spend(count * count.bit_length() * (1e-6 if count > 1000 and Fraction in set(map(type, law.ways)) else 3e-8))
    try:
        return sorted(law.ways)
    except TypeError:
        return list(law.ways)


def quantile(law: Law, share: Number) -> Outcome:
    """The least outcome x with P(X <= x) >= share. For an endless law the share lies strictly between 0 and 1."""
    if isinstance(law, Counts):
        reached = 0
        for outcome in sorted(law.ways):
            reached += law.ways[outcome]
            if reached * share.denominator >= law.total * share.numerator:
                break
        return outcome

    def enough(index: int) -> bool:
        return 1 - law.beyond(index * law.unit, True) >= share

    centre, start = law.moments()[0] // law.unit, limits.spent()
    enough(centre)
    limits.foresee((limits.spent() - start) * 2 * len(law.up.top).bit_length())
    below = centre - least_from(0, lambda distance: not enough(centre - distance))
    return plain(least_from(below + 1, enough) * law.unit)


def listing(law: Law, missing: Number = NEGLIGIBLE) -> Counts:
    """The outcomes in order. For an endless law the ways fall short of the total, by at most the share `missing`."""
    if isinstance(law, Counts):
        return Counts({outcome: law.ways[outcome] for outcome in in_order(law)}, law.total)
    each = Fraction(missing, 2) if law.low == -inf and law.high == inf else missing
    low = quantile(law, each) if isinstance(law.low, float) else law.low
    high = quantile(law, 1 - each) if isinstance(law.high, float) else law.high
    chances = dict(law.window(low, high))
    limits.spend(sum(limits.reducing(chance.denominator.bit_length()) for chance in chances.values()) / 4)
    ways, total = whole_multiple(chances.values())
    return Counts(dict(zip(chances, ways)), total)


def mode(law: Law) -> Outcome:
    """The likeliest outcome; the lowest of them if several tie."""
    listed = listing(law)
    best = max(listed.ways, key=listed.ways.__getitem__)
    if isinstance(law, Endless) and listed.ways[best] <= listed.total * NEGLIGIBLE:
        listed = listing(law, Fraction(int(listed.ways[best]), 2 * int(listed.total)))
        best = max(listed.ways, key=listed.ways.__getitem__)
    return best
