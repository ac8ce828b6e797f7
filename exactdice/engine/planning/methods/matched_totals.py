"""The plan for a sum that reads one roll of fair dice only by its total and its largest matching set."""

from collections import defaultdict
from itertools import count

from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, power
from exactdice.engine.counting import matched_totals
from exactdice.engine.planning.plans import GENERATING, Plan, Solver
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Kind, Total
from exactdice.engine.terms.terms import Linear

# With fewer dice or faces, the sweep is as fast.
_FEWEST_DICE = 8
_FEWEST_SIDES = 6


class MatchedTotals(Plan):
    """offset + per_pip * the total + per_match * the size of the largest set."""

    method = GENERATING

    def __init__(self, dice: int, die: Die, offset: int, per_pip: int, per_match: int) -> None:
        super().__init__(*matched_totals.cost(dice, die.sides), dice * (die.sides - 1), dice * die.bits)
        self.dice, self.die = dice, die
        self.offset, self.per_pip, self.per_match = offset, per_pip, per_match

    def run(self, solver: Solver) -> Counts:
        with_lowest_faces = self.offset + self.per_pip * self.dice * int(self.die.faces[0])
        ways: dict[int, int] = defaultdict(int)
        for size, totals in matched_totals.totals_by_kind(self.dice, self.die.sides).items():
            for outcome, rolls in zip(count(with_lowest_faces + self.per_match * size, self.per_pip), totals):
                if rolls:
                    ways[outcome] += rolls
        return Counts(dict(ways), power(big(self.die.sides), self.dice))


def offer(root: Linear) -> Plan | None:
    """The plan for a sum such as `r = 30d10; r + 5 * kind(r)`, if the root is one with whole factors."""
    stats = [term for term in root.args if isinstance(term, Stat)]
    if len(root.args) != 2 or len(stats) != 2 or stats[0].pool is not stats[1].pool:
        return None
    dice = stats[0].pool
    if not (isinstance(dice, Dice) and isinstance(dice.die, Die) and dice.die.is_run):
        return None
    if dice.die.sides < _FEWEST_SIDES or dice.count < _FEWEST_DICE:
        return None
    factors = {type(stat.statistic): factor for stat, (factor, _) in zip(stats, root.pairs)}
    offset, per_pip, per_match = root.offset, factors.get(Total), factors.get(Kind)
    if type(offset) is int and type(per_pip) is int and type(per_match) is int:
        return MatchedTotals(dice.count, dice.die, offset, per_pip, per_match)
    return None
