"""Generating functions that are ratios of polynomials: statistics of endless dice, and of endlessly many."""

from collections.abc import Sequence
from functools import partial
from math import inf

from exactdice.algebra import counts, endless
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import Number
from exactdice.engine.counting import explosions
from exactdice.engine.planning.plans import GENERATING, Cuts, Plan, Solver, finite
from exactdice.engine.terms import pools
from exactdice.engine.terms.die_arithmetic import as_die, as_law, exploded_total
from exactdice.engine.terms.graph import independent_groups
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Dice, Exploding, Rolled, Tally
from exactdice.engine.terms.statistic_terms import TOTAL, Stat, scored, stat
from exactdice.engine.terms.statistics import Additive, Total
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoExactMethodError


class EndlessTotal(Plan):
    """The total of so many like endless dice."""

    method = GENERATING

    def __init__(self, count: int, die: Endless) -> None:
        super().__init__()
        self.count = count
        self.die = die

    def run(self, solver: Solver) -> Law:
        return endless.repeated(self.die, self.count)


class ExplodedTotal(Plan):
    """The scores of exploding dice and of all their extra dice, added up."""

    method = GENERATING

    def __init__(self, statistic: Additive, pool: Exploding, cuts: Cuts) -> None:
        super().__init__()
        self.statistic = statistic
        self.pool = pool
        self.cuts = cuts

    def run(self, solver: Solver) -> Law:
        explosion = self.pool.explosion
        # Under a depth the whole chain is one finite die, so the cuts apply to the total of such dice.
        cuts = None if explosion.depth is None else self.cuts

        def total_of(count: int, die: Die | Endless) -> Law:
            return solver.solve(stat(TOTAL, pools.dice(1, count, die)), cuts)

        stopping = _scores(self.statistic, explosion.stopping)
        exploding = _scores(self.statistic, explosion.exploding)
        return exploded_total(self.pool.count, explosion._replace(stopping=stopping, exploding=exploding), total_of)


class RolledTotal(Plan):
    """The total of a rolled number of dice, where that number has no known bound."""

    method = GENERATING

    def __init__(self, number: Term, die: Die) -> None:
        super().__init__()
        self.number = number
        self.die = die

    def run(self, solver: Solver) -> Law:
        number = solver.solve(self.number)
        if isinstance(number, Endless):
            return explosions.rolled_total(number, self.die)
        bounded = stat(TOTAL, Dice(2, 1, as_die(number)))
        return solver.solve(stat(TOTAL, Rolled(1, bounded, self.die)))


class ExtraDiceTotal(Plan):
    """An offset, plus a score for each extra die of an exploding pool. The scores are by the place of the face."""

    method = GENERATING

    def __init__(self, pool: Exploding, scores: dict[int, Number], offset: Number) -> None:
        super().__init__()
        self.pool = pool
        self.scores = scores
        self.offset = offset

    def run(self, solver: Solver) -> Law:
        explosion = self.pool.explosion
        weights = explosion.exploding.table().values()
        die = weighted(counts.gather((self.scores.get(place, 0), weight) for place, weight in enumerate(weights)))
        extra_dice = explosions.extra_dice(self.pool.count, explosion.chance)
        return endless.scaled(explosions.rolled_total(extra_dice, die), 1, self.offset)


class EndlessRanked(Plan):
    """The die of one rank, counted from the top, among independent dice of several kinds."""

    method = GENERATING

    def __init__(self, members: Sequence[Dice], rank: int) -> None:
        super().__init__()
        self.members = members
        self.rank = rank

    def run(self, solver: Solver) -> Law:
        return endless.ranked([(member.count, as_law(member.die)) for member in self.members], self.rank)


class KeptCompounding(Plan):
    """The total of the ranks from `skip` up to `stop` among like dice that compound."""

    method = GENERATING

    def __init__(self, count: int, die: Endless, skip: int, stop: int) -> None:
        super().__init__()
        self.count = count
        self.die = die
        self.skip = skip
        self.stop = stop

    def run(self, solver: Solver) -> Law:
        # The many finite totals that go into it are no steps of the working.
        steps, solver.steps = solver.steps, None
        try:
            kept_total = partial(_kept_total, solver)
            law = explosions.kept_compounding(self.die, self.count, self.skip, self.stop, kept_total)
        finally:
            solver.steps = steps
        if law is None:
            raise NoExactMethodError(
                "the whole distribution of these kept endless dice (a threshold such as `>= 20` has one)"
            )
        return law


def _kept_total(solver: Solver, count: int, die: Die, skip: int, stop: int) -> Counts:
    highest = pools.keep(pools.dice(1, count, die), "kh", stop)
    return finite(solver.solve(stat(TOTAL, pools.keep(highest, "dh", skip))))


def _scores(statistic: Additive, die: Die) -> Die:
    """The die whose faces are the scores of this die's faces."""
    scores = scored(statistic, die)
    assert isinstance(scores, Die)
    return scores


def offer(term: Stat, cuts: Cuts) -> Plan | None:
    """The plan for a statistic of a pool that is not a known number of finite dice, if there is one."""
    statistic, pool = term.statistic, term.pool
    if not isinstance(statistic, Additive):
        return None
    if isinstance(pool, Exploding):
        return ExplodedTotal(statistic, pool, cuts)
    if isinstance(pool, Rolled) and pool.most == inf and isinstance(pool.die, Die) and not cuts:
        return RolledTotal(pool.number, _scores(statistic, pool.die))
    if not isinstance(statistic, Total):
        return None
    if isinstance(pool, Dice) and isinstance(pool.die, Endless):
        return EndlessTotal(pool.count, pool.die)
    return _offer_for_kept(term)


def _offer_for_kept(term: Stat) -> Plan | None:
    """The plan for the total of some ranks among independent dice."""
    if not all(isinstance(part, Dice) for part, _ in pools.parts_of(term.pool)):
        return None
    base, skip, stop = window(term.pool)
    members = pools.members_of(base)
    dice = [member for member in members if isinstance(member, Dice)]
    if len(dice) < len(members) or len(independent_groups(dice)) < len(dice):
        return None
    if stop - skip == 1:
        return EndlessRanked(dice, stop)
    if isinstance(base, Dice) and isinstance(base.die, Endless):
        return KeptCompounding(base.count, base.die, skip, stop)
    return None


def offer_for_tallies(summands: Sequence[tuple[Number, Term]], offset: Number) -> Plan | None:
    """The plan for a sum of terms that share a roll, if each counts extra dice of one endless explosion."""
    scores = {}
    for factor, term in summands:
        if not isinstance(term, Tally) or not term.endless:
            return None
        scores[term.index] = factor
        pool = term.source
    return ExtraDiceTotal(pool, scores, offset)
