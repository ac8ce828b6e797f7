"""The sweep, the method for any statistic of finitely many dice; and the settling of rolls that parts share."""

from math import inf

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.endless import Law
from exactdice.model.stats import Stat
from exactdice.model.terms import Term
from exactdice.solver.conditioning import Conditioning
from exactdice.solver.joint import joint
from exactdice.solver.methods.like_dice import LikeDice
from exactdice.solver.plans import Cuts, Plan, Solver
from exactdice.statistics import Sets


class Swept(Plan):
    """One statistic, by a sweep over the faces."""

    method = "sweep"

    def __init__(self, term: Stat, cuts: Cuts) -> None:
        super().__init__()
        self.term = term
        self.cuts = cuts

    def run(self, solver: Solver) -> Counts:
        return joint([self.term], [self.cuts]).single()


class Cases(Plan):
    """A term whose parts share these rolls: settle one of them, and solve each case."""

    def __init__(self, term: Term, cuts: Cuts, rolls: int) -> None:
        super().__init__()
        self.term = term
        self.cuts = cuts
        self.rolls = rolls

    def run(self, solver: Solver) -> Law:
        return Conditioning(solver, self.term, self.cuts).run(self.rolls)


def sweep_seconds(dice: LikeDice) -> float:
    """A rough cost of the sweep on like dice, where it can beat the other methods."""
    if not isinstance(dice.statistic, Sets) or not dice.all_kept:
        return inf
    most_sets = min(dice.die.sides, dice.count // dice.statistic.enough())
    if dice.cuts:
        most_sets = min(most_sets, dice.cuts[-1])
    branches = dice.die.sides * dice.count * dice.count / 2
    each_state = costs.LIKE_SWEEP_STATE + limits.multiplying(dice.bits / 2, dice.bits / 4)
    return costs.LIKE_SWEEP_SETUP + branches * (costs.LIKE_SWEEP_BRANCH + (most_sets + 1) * each_state)
