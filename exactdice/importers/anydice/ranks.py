"""The total of the dice at some ranks of a pool, as `@` and `middle` ask for it. The engine does the counting."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms import pools
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.terms import linear
from exactdice.importers.anydice.values import DicePool

_MOST_REMEMBERED_OUTCOMES = 200_000


class _RankRange(NamedTuple):
    """The ranks from `first` to `last`, each of which counts so many times. The highest die has the rank 1."""

    first: int
    last: int
    times: int


def _ranges_of(ranks: Iterable[int]) -> tuple[_RankRange, ...]:
    """The ranks, with neighbours joined where they count equally often.

    >>> _ranges_of([4, 1, 2, 4])
    (_RankRange(first=1, last=2, times=1), _RankRange(first=4, last=4, times=2))
    """
    ranges: list[_RankRange] = []
    for rank, times in sorted(Counter(ranks).items()):
        if ranges and ranges[-1].last == rank - 1 and ranges[-1].times == times:
            ranges[-1] = ranges[-1]._replace(last=rank)
        else:
            ranges.append(_RankRange(rank, rank, times))
    return tuple(ranges)


def _planned(count: int, die: Die, ranges: Sequence[_RankRange]) -> Counts:
    """Each range is a keep and a drop, and all of them look at the same roll."""
    roll = pools.dice(1, count, die)
    summands = []
    for first, last, times in ranges:
        kept = pools.keep(pools.keep(roll, "kh", last), "dh", first - 1)
        summands.append((times, stat(TOTAL, kept)))
    law = Planner().solve(linear(summands))
    assert isinstance(law, Counts)
    return law


class RankTotals:
    """Totals are remembered: a function may ask for the same one in every case, and planning costs more than a case."""

    def __init__(self) -> None:
        self._laws: dict[tuple[int, Die, tuple[_RankRange, ...]], Counts] = {}
        self._outcomes = 0

    def of(self, dice: DicePool, ranks: Iterable[int]) -> Counts:
        """The distribution of the sum of the dice at these ranks. A rank counts as often as it is listed.

        >>> from exactdice.importers.anydice.values import rolled
        >>> law = RankTotals().of(rolled(3, 2), [1, 3])  # The highest and the lowest of 3d2.
        >>> print(*(law.chance(lambda outcome: outcome == total) for total in (2, 3, 4)))
        1/8 3/4 1/8
        """
        if dice.is_empty:
            return dice.total
        ranges = _ranges_of([rank for rank in ranks if 1 <= rank <= dice.count])
        match ranges:
            case []:
                return dice.highest(0)
            case [_RankRange(first=1, last=last, times=1)]:
                return dice.highest(last)
            case [_RankRange(first=first, last=dice.count, times=1)]:
                return dice.lowest(dice.count + 1 - first)
        key = dice.count, dice.die, ranges
        if key not in self._laws:
            if self._outcomes > _MOST_REMEMBERED_OUTCOMES:
                self._laws.clear()
                self._outcomes = 0
            self._laws[key] = _planned(*key)
            self._outcomes += len(self._laws[key].ways)
        return self._laws[key]
