"""Distributions with endlessly many outcomes, and the arithmetic that mixes them with finite ones."""

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from math import ceil, floor, inf

from exactdice import limits
from exactdice.algebra import counts, series
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, choose, power, ratio
from exactdice.algebra.ranges import Bound, Ranges
from exactdice.algebra.rationals import Number, fraction, magnitude, plain
from exactdice.algebra.series import ZERO, Series


class Endless:
    """The chance of the outcome k * unit is the coefficient of x**k in up(x) + down(1/x)."""

    __slots__ = ("down", "unit", "up")

    def __init__(self, up: Series, down: Series = ZERO, unit: Number = 1) -> None:
        if not down.factors:
            up, down = up + down.mirrored(), ZERO
        elif not up.factors:
            up, down = ZERO, down + up.mirrored()
        self.up, self.down, self.unit = up, down, unit

    @property
    def low(self) -> Bound:
        return -inf if self.down.top else plain(self.up.low * self.unit)

    @property
    def high(self) -> Bound:
        return inf if self.up.top else plain(-self.down.low * self.unit)

    def negated(self) -> "Endless":
        return Endless(self.down, self.up, self.unit)

    def in_unit(self, unit: Number) -> "Endless":
        step = self.unit // unit
        return Endless(self.up.stretched(step), self.down.stretched(step), unit)

    def at(self, value: Number) -> Fraction:
        index, off = divmod(value, self.unit)
        return Fraction(0) if off else fraction(self.up.coefficient(index) + self.down.coefficient(-index))

    def index(self, value: Number, above: bool) -> int:
        place = Fraction(value) / self.unit
        return floor(place) + 1 if above else ceil(place)

    def beyond(self, value: Number, above: bool) -> Fraction:
        """The chance of more than `value` if `above`, else of at least `value`."""
        index = self.index(value, above)
        return fraction(self.up.mass_from(index) + self.down.mass() - self.down.mass_from(1 - index))

    def chance(self, ranges: Ranges) -> Fraction:
        flips = sum((-1) ** (i % 2) * self.beyond(*edge) for i, edge in enumerate(ranges.edges))
        return Fraction(1 - flips if ranges.below else flips)

    def moments(self) -> tuple[Fraction, Fraction]:
        (_, up, up_square), (_, down, down_square) = self.up.moments(), self.down.moments()
        return fraction(up - down) * self.unit, fraction(up_square + down_square - (up - down) ** 2) * self.unit**2

    def window(self, low: Number, high: Number) -> Iterator[tuple[Number, Fraction]]:
        """The outcomes from low to high with their chances, as gmpy2 rationals."""
        start, stop = self.index(low, False), self.index(high, True)
        (up, up_scale), (down, down_scale) = self.up.terms(start, stop), self.down.terms(1 - stop, 1 - start)
        limits.spend(len(up) * limits.reducing((up_scale * down_scale).bit_length()))
        for index, a, b in zip(range(start, stop), up, reversed(down)):
            if ways := a * down_scale + b * up_scale:
                yield plain(index * self.unit), ratio(ways, up_scale * down_scale)

    def halves(self, index: int) -> tuple[Series, Series]:
        """The series of the outcomes from `index` up, and the series in 1/x of those below it."""
        (up_head, up_tail), (down_head, down_tail) = self.up.split(index), self.down.split(1 - index)
        return up_tail + down_head.mirrored(), down_tail + up_head.mirrored()


Law = Counts | Endless


def _lifted(law: Law) -> Endless:
    if isinstance(law, Endless):
        return law
    unit = counts.spacing(law.ways) or 1
    low = min(law.ways)
    return Endless(Series(low // unit, counts.to_coefficients(law.ways, low, unit), law.total), ZERO, unit)


def _aligned(laws: list[Law]) -> list[Endless]:
    lifted = [_lifted(law) for law in laws]
    unit = counts.spacing(law.unit for law in lifted)
    return [law.in_unit(unit) for law in lifted]


def settled(up: Series, down: Series, unit: Number) -> Law:
    """The law of these series, as Counts if the denominators cancel."""
    law = Endless(up.reduced(), down.reduced(), unit)
    if law.up.factors or law.down.factors:
        return law
    return counts.from_coefficients(law.up.top, plain(law.up.low * unit), unit, law.up.scale)


def scaled(law: Law, factor: Number, offset: Number = 0) -> Law:
    """The law of factor * X + offset."""
    if isinstance(law, Counts):
        return law.scaled(factor, offset)
    if not factor:
        return counts.certain(offset)
    turned = law if factor > 0 else law.negated()
    stretched = Endless(turned.up, turned.down, plain(law.unit * magnitude(factor)))
    return convolve(stretched, counts.certain(offset)) if offset else stretched


def convolve(left: Law, right: Law) -> Law:
    """The law of X + Y."""
    if isinstance(left, Counts) and isinstance(right, Counts):
        return counts.convolve(left, right)
    a, b = _aligned([left, right])
    up, down = a.up * b.up, a.down * b.down
    for rising, falling in ((a.up, b.down), (b.up, a.down)):
        if rising.top and falling.top:
            more_up, more_down = series.opposed(rising, falling)
            up, down = up + more_up, down + more_down
    return Endless(up, down, a.unit)


def blend(parts: list[tuple[Fraction, Law]]) -> Law:
    """The sum of laws times shares. A share may be negative where the result is not."""
    laws = _aligned([law for _, law in parts])
    up = reduce(Series.__add__, (law.up.times(share) for (share, _), law in zip(parts, laws)))
    down = reduce(Series.__add__, (law.down.times(share) for (share, _), law in zip(parts, laws)))
    return settled(up, down, laws[0].unit)


def mixture(branches: list[tuple[int, Law]]) -> Law:
    """Follow each branch in proportion to its ways."""
    finite = [(ways, law) for ways, law in branches if isinstance(law, Counts)]
    if len(finite) == len(branches):
        return counts.mixture(finite)
    total = sum(ways for ways, _ in branches)
    parts: list[tuple[Fraction, Law]] = [(ratio(w, total), law) for w, law in branches if isinstance(law, Endless)]
    if finite:
        parts.append((ratio(sum(ways for ways, _ in finite), total), counts.mixture(finite)))
    return blend(parts)


def restricted(law: Endless, ranges: Ranges) -> Law:
    """The law of X given that it lies in `ranges`, which must be possible."""
    up, down = (law.up, law.down) if ranges.below else (ZERO, ZERO)
    sign = -1 if ranges.below else 1
    for edge in ranges.edges:
        index = law.index(*edge)
        up += law.up.split(index)[1].times(sign) + law.down.split(1 - index)[0].mirrored().times(sign)
        sign = -sign
    share = 1 / (up.mass() + down.mass())
    return settled(up.times(share), down.times(share), law.unit)


def absolute(law: Endless) -> Law:
    upper, lower = law.halves(0)
    return Endless(upper + lower, ZERO, law.unit)


def _tails(law: Endless, centre: int) -> tuple[Series, Series]:
    """The chances to be at least k above the centre and at least k below it, for k = 1, 2, ..."""
    upper, lower = law.halves(centre + 1)[0].times(1, -centre), law.halves(centre)[1].times(1, centre)
    return upper.tails(1) if upper.top else ZERO, lower.tails(1) if lower.top else ZERO


def _from_tails(upper: Series, lower: Series, centre: int, unit: Number) -> Law:
    # Differences of the tails are the chances; their terms in x**0 take the tails' mass from the centre.
    up = upper + upper.times(-1, -1) + Series(0, [1])
    return settled(up.times(1, centre), (lower + lower.times(-1, -1)).times(1, -centre), unit)


def floored(law: Endless) -> Law:
    """The law of floor(X): it reaches k when X does, and sinks to -k when X is below 1 - k."""
    step = law.unit.denominator
    upper, lower = _tails(law.in_unit(Fraction(1, step)), 0)
    return _from_tails(series.every_nth(upper, step, step), series.every_nth(lower, 1, step), 0, 1)


def _enough_reach(tails: list[tuple[int, Series]], needed: int) -> Series:
    """Term by term, the chance that at least `needed` of some independent dice reach a value."""
    factors: series.Factors = {}
    for dice, tail in tails:
        limits.foresee(dice * dice * 1e-5 * bool(tail.factors))
        for _ in range(dice if tail.factors else 0):
            factors = series.common_multiple(factors, tail.factors, series.termwise_denominator(factors, tail.factors))
    everyone = sum(dice for dice, _ in tails)

    def terms(start: int, stop: int) -> tuple[list[int], int]:
        rows = [(dice, *tail.terms(start, stop)) for dice, tail in tails]
        bits = sum(dice * scale.bit_length() for dice, _, scale in rows)
        # Count whichever is rarer, the dice that reach the value or those that miss it.
        flip = needed > everyone - needed + 1
        most = everyone - needed + 1 if flip else needed
        limits.spend(
            (stop - start) * len(rows) * most * (most + 3) * limits.multiplying(bits, bits), (stop - start) * bits
        )
        total = reduce(lambda product, row: product * power(big(row[2]), row[0]), rows, big(1))
        found = []
        for k in range(stop - start):
            few = [big(1)]
            for dice, chances, scale in rows:
                hit = big(scale - chances[k] if flip else chances[k])
                own = [choose(dice, j) * hit**j * (scale - hit) ** (dice - j) for j in range(min(most, dice + 1))]
                few = [sum(few[j - i] * w for i, w in enumerate(own) if 0 <= j - i < len(few)) for j in range(most)]
            found.append(sum(few) if flip else total - sum(few))
        return found, total

    return series.from_terms(1, max(1, *(tail.regular_from() for _, tail in tails)), factors, terms)


def ranked(dice: list[tuple[int, Law]], rank: int) -> Law:
    """The law of the rank-th highest of independent dice, given as so many of each law."""
    laws = _aligned([law for _, law in dice])
    centre = min(law.up.low if law.up.top else -law.down.low for law in laws)
    tails = [(count, _tails(law, centre)) for (count, _), law in zip(dice, laws)]
    upper = _enough_reach([(count, tail[0]) for count, tail in tails], rank)
    lower = _enough_reach([(count, tail[1]) for count, tail in tails], sum(count for count, _ in dice) + 1 - rank)
    return _from_tails(upper, lower, centre, laws[0].unit)


def repeated(law: Endless, dice: int) -> Law:
    """The law of the total of so many independent copies."""
    if dice and not (law.up.top and law.down.top):
        return Endless(law.up**dice, ZERO, law.unit) if law.up.top else Endless(ZERO, law.down**dice, law.unit)
    limits.foresee(dice**3 * 1e-4)
    laws: list[Law] = [counts.certain(0), *[law] * dice]
    return reduce(convolve, laws)


def same(left: Law, right: Law) -> bool:
    a, b = _aligned([left, right])
    gap = Endless((a.up + b.up.times(-1)).reduced(), (a.down + b.down.times(-1)).reduced())
    return not gap.up.top and not gap.down.top
