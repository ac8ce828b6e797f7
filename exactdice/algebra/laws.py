"""A law is a distribution of numbers: finite Counts, or Endless, with a rational generating function either way."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import isqrt, ratio
from exactdice.algebra.ranges import Bound, Ranges, first_whole_past
from exactdice.algebra.rationals import Number, fraction, int_if_whole
from exactdice.algebra.series import ONE, ZERO, Series


class TwoSidedSeries(NamedTuple):
    """A series in x that goes upwards, and a series in 1/x that goes downwards."""

    up: Series
    down: Series


class Bulk(NamedTuple):
    """About where a law lies and how wide it is, in its unit."""

    centre: int
    width: int


class Endless:
    """The chance of the outcome k * unit is the coefficient of x**k in up(x) + down(1/x).

    >>> tosses = Endless(Series(1, [1]).over([2, -1]))  # The tosses of a coin up to the first head.
    >>> tosses.at(3), tosses.beyond(3, above=False), tosses.moments()
    (Fraction(1, 8), Fraction(1, 4), (Fraction(2, 1), Fraction(2, 1)))
    """

    __slots__ = ("_sides", "unit")

    def __init__(self, up: Series, down: Series = ZERO, unit: Number = 1) -> None:
        # A side that ends is moved into the other, so that a side is either endless or empty.
        if not down.factors:
            up, down = up + down.mirrored(), ZERO
        elif not up.factors:
            up, down = ZERO, down + up.mirrored()
        self._sides = TwoSidedSeries(up, down)
        self.unit = unit

    @property
    def up(self) -> Series:
        return self._sides.up

    @property
    def down(self) -> Series:
        return self._sides.down

    @property
    def low(self) -> Bound:
        return -inf if self.down.top else int_if_whole(self.up.low * self.unit)

    @property
    def high(self) -> Bound:
        return inf if self.up.top else int_if_whole(-self.down.low * self.unit)

    def negated(self) -> "Endless":
        return Endless(self.down, self.up, self.unit)

    def in_unit(self, unit: Number) -> "Endless":
        """The same law, in a unit that divides its own."""
        step = self.unit // unit
        return Endless(self.up.stretched(step), self.down.stretched(step), unit)

    def at(self, value: Number) -> Fraction:
        """The chance of one outcome."""
        index, off = divmod(value, self.unit)
        if off:
            return Fraction(0)
        return fraction(self.up.coefficient(index) + self.down.coefficient(-index))

    def index(self, value: Number, above: bool) -> int:
        """The least multiple of the unit beyond an edge."""
        return first_whole_past(Fraction(value) / self.unit, above)

    def beyond(self, value: Number, above: bool) -> Fraction:
        """The chance of more than `value` if `above`, else of at least `value`."""
        index = self.index(value, above)
        return fraction(self.up.mass_from(index) + self.down.mass() - self.down.mass_from(1 - index))

    def chance(self, ranges: Ranges) -> Fraction:
        # Past an odd number of edges, membership is the opposite of what it is at minus infinity.
        passed = [ratio(self.beyond(value, above)) for value, above in ranges.edges]
        flipped = sum(passed[0::2]) - sum(passed[1::2])
        return fraction(1 - flipped if ranges.below else flipped)

    def moments(self) -> tuple[Fraction, Fraction]:
        """The mean and the variance."""
        up, down = self.up.moments(), self.down.moments()
        mean = up.first - down.first
        variance = up.second + down.second - mean**2
        return fraction(mean) * self.unit, fraction(variance) * self.unit**2

    def bulk(self) -> Bulk:
        """Where a search for a quantile starts, and its first stride: the mean and the standard deviation."""
        mean, variance = self.moments()
        return Bulk(mean // self.unit, int(isqrt(variance // self.unit**2)) + 1)

    def bits_at(self, index: int) -> float:
        """About how long the denominator of the chance of index * unit is."""
        return self.up.bits_at(index) + self.down.bits_at(-index)

    def window(self, low: Number, high: Number) -> Iterator[tuple[Number, Fraction]]:
        """The outcomes from low to high with their chances, as gmpy2 rationals."""
        start, stop = self.index(low, False), self.index(high, True)
        ways, total = self._ways(start, stop)
        limits.spend(len(ways) * limits.reducing(total.bit_length()))
        for index, count in enumerate(ways, start):
            if count:
                yield int_if_whole(index * self.unit), ratio(count, total)

    def _ways(self, start: int, stop: int) -> tuple[list[int], int]:
        """The ways of the indices from start to stop - 1, and their common denominator."""
        up, up_scale = self.up.terms(start, stop)
        down, down_scale = self.down.terms(1 - stop, 1 - start)
        if not self.down.top:
            return up, up_scale
        limits.spend(2 * len(up) * limits.multiplying(up_scale.bit_length(), down_scale.bit_length()))
        return [a * down_scale + b * up_scale for a, b in zip(up, reversed(down))], up_scale * down_scale

    def halves(self, index: int) -> TwoSidedSeries:
        """The series of the outcomes from `index` up, and the series in 1/x of those below it."""
        up_head, up_tail = self.up.split(index)
        down_head, down_tail = self.down.split(1 - index)
        return TwoSidedSeries(up_tail + down_head.mirrored(), down_tail + up_head.mirrored())

    def tails(self, centre: int) -> TwoSidedSeries:
        """The chances to be at least k units above the centre, and at least k below it, for k = 1, 2, ...

        >>> tosses = Endless(Series(1, [1]).over([2, -1]))
        >>> print(tosses.tails(1).up.coefficient(2))  # At least 3 tosses.
        1/4
        """
        above = self.halves(centre + 1).up.shifted(-centre)
        below = self.halves(centre).down.shifted(centre)
        return TwoSidedSeries(above.tails(1), below.tails(1))


Law = Counts | Endless


def _as_endless(law: Law) -> Endless:
    if isinstance(law, Endless):
        return law
    unit = counts.spacing(law.ways) or 1
    low = min(law.ways)
    return Endless(Series(low // unit, counts.to_coefficients(law.ways, low, unit), law.total), ZERO, unit)


def aligned(laws: list[Law]) -> list[Endless]:
    """The laws as generating functions in one unit."""
    generating = [_as_endless(law) for law in laws]
    unit = counts.spacing(law.unit for law in generating)
    return [law.in_unit(unit) for law in generating]


def settled(up: Series, down: Series, unit: Number) -> Law:
    """The law of these series, as Counts if the denominators cancel."""
    law = Endless(up.reduced(), down.reduced(), unit)
    if law.up.factors or law.down.factors:
        return law
    return counts.from_coefficients(law.up.top, int_if_whole(law.up.low * unit), unit, law.up.scale)


def from_tails(tails: TwoSidedSeries, centre: int, unit: Number) -> Law:
    """The law whose `tails(centre)` are these."""
    # Differences of the tails are the chances; their terms in x**0 take the tails' mass from the centre.
    up = tails.up + tails.up.times(-1, -1) + ONE
    down = tails.down + tails.down.times(-1, -1)
    return settled(up.shifted(centre), down.shifted(-centre), unit)
