"""The joint distribution of several statistics of the same dice: terms turned into the views and watches of a sweep."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die
from exactdice.algebra.ranges import Ranges, representative
from exactdice.algebra.rationals import Number
from exactdice.counting.sweep import Carried, Strand, Sweep, Tracker, View
from exactdice.model.pools import Dice, Pool, Union, window
from exactdice.model.stats import Stat
from exactdice.model.terms import Linear, Term, Test
from exactdice.solver.plans import Cuts
from exactdice.statistics import Additive, Count, Total


class _Duel:
    """A comparison of two single dice. The first of them to show decides it, so no face needs remembering."""

    start, blind = None, True

    def __init__(self, ranges: Ranges, descending: bool) -> None:
        lead = 1 if descending else -1
        gaps: dict[tuple[int, ...], int] = {(1, 0): lead, (0, 1): -lead, (1, 1): 0}
        self.results = {counts: int(ranges.holds(gap)) for counts, gap in gaps.items()}

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return self.results.get(counts) if state is None else state

    def finish(self, state: Any) -> Any:
        return state

    def sees(self, face: Number) -> Hashable:
        return face


def duellists(term: Term) -> list[Stat]:
    """The two dice, if the term compares one ranked die with another."""
    if not isinstance(term, Test) or any(edge for edge, _ in term.ranges.edges):
        return []
    gap = term.args[0]
    if not isinstance(gap, Linear) or gap.factors != (1, -1) or gap.offset:
        return []
    found = [arg for arg in gap.args if isinstance(arg, Stat) and isinstance(arg.statistic, Total)]
    return found if len(found) == 2 and all(s.pool.plain and s.pool.most == 1 for s in found) else []


class Joint(NamedTuple):
    strands: list[Strand]
    total: int
    places: list[int]  # For each probe, its place among a strand's values; -1 for the one that was carried.
    demands: Sequence[Cuts]

    def single(self) -> Counts:
        """The distribution of the only probe."""
        if self.places == [-1] and not self.demands[0]:
            return Counts({total: w for total, w in zip(*self.strands[0][1:]) if w}, self.total)
        return self.rows().mapped(lambda row: row[0])

    def rows(self) -> Counts:
        """The distribution of the tuple of the probes' values."""
        pairs = list(zip(self.places, self.demands))
        limits.spend(sum(len(strand.ways) for strand in self.strands) * (1e-6 + len(pairs) * 3e-7))
        found = (((*s.values, total), ways) for s in self.strands for total, ways in zip(s.totals, s.ways) if ways)
        keyed = ((tuple([representative(row[i], c) if c else row[i] for i, c in pairs]), w) for row, w in found)
        return Counts(gather(keyed), self.total)


def joint(probes: Sequence[Term], demands: Sequence[Cuts]) -> Joint:
    """The joint distribution of statistics (or duels) of plain pools."""
    dice: list[tuple[int, Die]] = []
    kinds: dict[Term, int] = {}
    views: dict[View, int] = {}

    def kind(pool: Dice) -> int:
        # Dice that have been rolled are equal as terms, yet each is its own dice.
        if not pool.rolls or pool not in kinds:
            assert isinstance(pool.die, Die)
            kinds[pool] = len(dice)
            dice.append((pool.count, pool.die))
        return kinds[pool]

    def view(pool: Pool) -> View:
        base, skip, stop = window(pool)
        members = base.members if isinstance(base, Union) else (base,)
        return View(tuple(kind(m) if isinstance(m, Dice) else view(m) for m in members), base.fewest, skip, stop)

    pools: dict[Pool, int] = {}
    for probe in probes:
        for stat in [probe] if isinstance(probe, Stat) else duellists(probe):
            if stat.pool not in pools:
                pools[stat.pool] = views.setdefault(view(stat.pool), len(views))
    every = [inner for outer in views for inner in outer.nested()]
    descending = sum(v.stop for v in every) <= sum(v.size - v.skip for v in every)

    def spread(place: int) -> Any:
        """How many states a statistic would need, if it can be carried as a polynomial."""
        probe, cuts = probes[place], demands[place]
        if not isinstance(probe, Stat) or not isinstance(probe.statistic, Additive):
            return 0
        if cuts and isinstance(probe.statistic, Count):
            return cuts[-1] if cuts[-1] > 8 else 0
        width = probe.high - probe.low
        return (
            width if probe.pool.most > 1 and (not probe.whole or width < 1000 * _faces(dice) * probe.pool.most) else 0
        )

    last = max(range(len(probes)), key=spread)
    carried = None
    watches: list[tuple[Tracker, tuple[int, ...]]] = []
    places = []
    for place, (probe, cuts) in enumerate(zip(probes, demands)):
        if not isinstance(probe, Stat):
            assert isinstance(probe, Test)
            watches.append((_Duel(probe.ranges, descending), tuple(pools[s.pool] for s in duellists(probe))))
        elif place == last and spread(last) and isinstance(probe.statistic, Additive):
            carried = Carried(probe.statistic.score, pools[probe.pool])
            places.append(-1)
            continue
        else:
            tracker = type(probe.statistic)(probe.statistic.setting, max(cuts[-1], 0)) if cuts else probe.statistic
            watches.append((tracker, (pools[probe.pool],)))
        places.append(len(watches) - 1)
    sweep = Sweep(dice, list(views), watches, carried, descending)
    return Joint(sweep.run(), sweep.total, places, demands)


def _faces(dice: list[tuple[int, Die]]) -> int:
    return max(die.sides for _, die in dice)
