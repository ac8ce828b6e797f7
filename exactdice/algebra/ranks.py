"""The k-th highest of independent dice, some of them endless. It reaches a value when at least k of the dice do."""

from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from math import inf, prod
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra import termwise
from exactdice.algebra.integers import big, choose, power
from exactdice.algebra.laws import Bulk, Endless, Law, TwoSidedSeries, aligned, from_tails
from exactdice.algebra.ranges import Bound
from exactdice.algebra.rationals import Number, fraction, int_if_whole
from exactdice.algebra.series import ONE, ZERO, Factors, Series

_COSTLY_RANKED_SERIES = 0.5  # Seconds. A generating function that takes longer is put off until it is needed.


class _Group(NamedTuple):
    """So many like dice. The coefficient of x**k in `tail` is the chance that one of them gets k places far."""

    dice: int
    tail: Series


def _ways_for_few(dice: int, hit: int, miss: int, limit: int) -> list[int]:
    """The ways for 0, 1, ... of so many like dice to hit, short of `limit` hits."""
    return [choose(dice, j) * power(big(hit), j) * power(big(miss), dice - j) for j in range(min(limit, dice + 1))]


def _truncated_product(left: list[int], right: list[int], length: int) -> list[int]:
    """The first `length` coefficients of a product of polynomials."""
    product = [0] * length
    for i, a in enumerate(left):
        for j, b in enumerate(right[: length - i]):
            product[i + j] += a * b
    return product


def _reaching_terms(groups: list[_Group], needed: int, start: int, stop: int) -> tuple[list[int], int]:
    """For each place from start to stop - 1, the ways for at least `needed` dice to get so far; and all the ways."""
    tails, scales = zip(*(group.tail.terms(start, stop) for group in groups))
    # Count whichever need be fewer: the dice that get there, or those that fall short.
    spare = sum(group.dice for group in groups) - needed
    counting_misses = spare + 1 < needed
    limit = min(spare + 1, needed)
    bits = sum(group.dice * scale.bit_length() for group, scale in zip(groups, scales))
    limits.spend(*_price_of_ranked_tails(stop - start, len(groups), limit, bits))
    total = prod(power(big(scale), group.dice) for group, scale in zip(groups, scales))
    ways_by_place = []
    for reaching in zip(*tails):
        few = [1]
        for group, ways, scale in zip(groups, reaching, scales):
            counted = scale - ways if counting_misses else ways
            few = _truncated_product(few, _ways_for_few(group.dice, counted, scale - counted, limit), limit)
        ways_by_place.append(sum(few) if counting_misses else total - sum(few))
    return ways_by_place, total


def _powers(groups: list[_Group]) -> list[tuple[int, Factors]]:
    """For each group, its dice and the denominator of its tail."""
    return [(group.dice, group.tail.factors) for group in groups]


def _reaching_series(groups: list[_Group], needed: int) -> Series:
    """The series of the chances that at least `needed` dice get 1, 2, ... places far."""
    limits.foresee(termwise.powers_denominator_seconds(_powers(groups)))
    factors = termwise.powers_denominator(_powers(groups))
    regular = max(1, *(group.tail.regular_from() for group in groups))
    return termwise.from_terms(1, regular, factors, lambda start, stop: _reaching_terms(groups, needed, start, stop))


class _LazyRankedLaw(Endless):
    """A ranked die with a lowest outcome, whose generating function is found only if something needs it.

    For dice that explode on several faces, that function's degree grows as a binomial coefficient in the faces and the
    dice. The chance of an outcome needs only the dice's own tails.
    """

    def __init__(self, groups: list[_Group], rank: int, lowest: int, unit: Number) -> None:
        self._groups, self._rank, self._lowest, self.unit = groups, rank, lowest, unit

    def __reduce__(self) -> tuple[object, ...]:
        return _LazyRankedLaw, (self._groups, self._rank, self._lowest, self.unit)

    @cached_property
    def _sides(self) -> TwoSidedSeries:  # type: ignore[override]
        law = from_tails(TwoSidedSeries(_reaching_series(self._groups, self._rank), ZERO), self._lowest, self.unit)
        assert isinstance(law, Endless)
        return TwoSidedSeries(law.up, law.down)

    @property
    def low(self) -> Bound:
        return int_if_whole(self._lowest * self.unit)

    @property
    def high(self) -> Bound:
        return inf

    def at(self, value: Number) -> Fraction:
        return self.beyond(value, False) - self.beyond(value, True)

    def beyond(self, value: Number, above: bool) -> Fraction:
        place = self.index(value, above) - self._lowest
        if place <= 0:
            return Fraction(1)
        # One far coefficient is much cheaper than all those up to it.
        chances = [_Group(dice, ONE.times(tail.coefficient(place))) for dice, tail in self._groups]
        (ways,), total = _reaching_terms(chances, self._rank, 0, 1)
        return fraction(ways, total)

    def bulk(self) -> Bulk:
        return Bulk(self._lowest, 1)

    def bits_at(self, index: int) -> float:
        return sum(dice * tail.bits_at(index - self._lowest) for dice, tail in self._groups)

    def _ways(self, start: int, stop: int) -> tuple[list[int], int]:
        first, last = start - self._lowest, stop - self._lowest
        reaching, total = _reaching_terms(self._groups, self._rank, max(first, 1), max(last + 1, 1))
        certain = [total] * (min(last + 1, 1) - first)
        return [here - further for here, further in pairwise(certain + reaching)], total


def ranked(dice: list[tuple[int, Law]], rank: int) -> Law:
    """The law of the rank-th highest of independent dice, given as so many of each law.

    >>> tosses = Endless(Series(1, [1]).over([2, -1]))  # The tosses of a coin up to the first head.
    >>> ranked([(2, tosses)], 1).moments()[0]
    Fraction(8, 3)
    """
    sizes = [size for size, _ in dice]
    laws = aligned([law for _, law in dice])
    unit = laws[0].unit
    # Each law is measured from its one end, or from the start of its rising side if it has none.
    centre = min(law.up.low if law.up.top else -law.down.low for law in laws)
    tails = [law.tails(centre) for law in laws]
    upwards = [_Group(size, tail.up) for size, tail in zip(sizes, tails)]
    downwards = [_Group(size, tail.down) for size, tail in zip(sizes, tails)]
    only_upwards = not any(law.down.top for law in laws)
    endless_dice = sum(group.dice for group in upwards if group.tail.factors)
    costly = termwise.powers_denominator_seconds(_powers(upwards)) > _COSTLY_RANKED_SERIES
    if costly and only_upwards and endless_dice >= rank:
        lowest = _lowest_of_rank(sizes, laws, rank)
        groups = [_Group(size, law.tails(lowest).up) for size, law in zip(sizes, laws)]
        return _LazyRankedLaw(groups, rank, lowest, unit)
    above = _reaching_series(upwards, rank)
    # The rank-th highest of n dice is the (n + 1 - rank)-th lowest.
    below = _reaching_series(downwards, sum(sizes) + 1 - rank)
    return from_tails(TwoSidedSeries(above, below), centre, unit)


def _lowest_of_rank(sizes: list[int], laws: list[Endless], rank: int) -> int:
    """The index of the rank-th highest die when every die shows its lowest face."""
    passed = 0
    lows = [law.up.low for law in laws]
    for low, size in sorted(zip(lows, sizes), reverse=True):
        passed += size
        if passed >= rank:
            return low
    raise AssertionError("there are fewer dice than the rank")


def _price_of_ranked_tails(values: int, kinds: int, counted: int, bits: float) -> costs.Price:
    """Seconds and bytes for the chance that fewer than `counted` of some kinds of dice reach each of so many values."""
    return values * kinds * counted * (counted + 3) * limits.multiplying(bits, bits), values * bits
