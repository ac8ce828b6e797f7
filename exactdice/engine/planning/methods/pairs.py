"""The plan for a sum of comparisons of two pools, pair by pair: `sum(x > y for x, y in pairs(3d6, 2d6))`."""

from exactdice.algebra import endless
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.counting import pairs
from exactdice.engine.planning.folding.probes import Duel, probe_of
from exactdice.engine.planning.plans import Plan, Solver
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.terms import Linear

# Past these, the general sweep does better: it stops at the last pair, and holds only the scores that occur.
_MOST_DICE_PER_PAIR = 3
_MOST_SCORE_PER_PAIR = 10


class PairByPair(Plan):
    method = "sweep"

    def __init__(self, first: pairs.Side, second: pairs.Side, all_ties: int, offset: Number) -> None:
        bits = first.dice * first.die.bits + second.dice * second.die.bits
        super().__init__(*pairs.price(first, second), size=2, bits=bits)
        self.first, self.second, self.all_ties, self.offset = first, second, all_ties, offset

    def run(self, solver: Solver) -> Law:
        return endless.scaled(pairs.scores(self.first, self.second, self.all_ties), 1, self.offset)


def offer(term: Linear) -> PairByPair | None:
    """None unless each summand compares the dice of one rank of the same two pools of like dice."""
    losses: dict[Dice, list[int]] = {}
    all_ties = 0
    for factor, summand in term.pairs:
        duel = probe_of(summand)
        if not isinstance(duel, Duel) or type(factor) is not int or abs(factor) > _MOST_SCORE_PER_PAIR:
            return None
        (left, rank, _), (right, other_rank, _) = (window(die.pool) for die in duel.dice)
        if rank != other_rank or left.rolls & right.rolls:
            return None
        tie = duel.ranges.holds(0)
        all_ties += factor * tie
        for pool, sign_if_it_loses in ((left, -1), (right, 1)):
            if type(pool) is not Dice or pool.count > _MOST_DICE_PER_PAIR * len(term.args):
                return None
            losses.setdefault(pool, [0] * pool.count)[rank] += factor * (duel.ranges.holds(sign_if_it_loses) - tie)
    sides = [pairs.Side(pool.count, pool.die, by_rank) for pool, by_rank in losses.items() if isinstance(pool.die, Die)]
    if len(losses) != 2 or len(sides) != 2:
        return None
    first, second = sides
    return PairByPair(first, second, all_ties, term.offset)
