"""The binomial method: questions that come down to how many dice hit."""

from collections.abc import Iterator, Sequence
from math import log2
from typing import cast

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_coefficients
from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import Number
from exactdice.engine.counting import binomial
from exactdice.engine.planning.methods.like_dice import LikeDice, LikeDicePlan, Tails
from exactdice.engine.planning.plans import Plan, Solver
from exactdice.engine.terms.statistics import Kind, Total

_RANKED_FACE_SECONDS = 1e-5  # To find the weight of the faces from one face up.
_MOST_RANKED_FACES = 10**12  # A die with more faces is priced without listing them.


class BinomialTerms(LikeDicePlan):
    """The ways of every number of hits."""

    method = "binomial"

    def __init__(self, dice: LikeDice, hit: int, miss: int) -> None:
        bits = dice.count * log2(hit + miss)
        seconds = 5 * dice.count * limits.adding(bits)  # Each term follows from the last by a few short factors.
        super().__init__(dice, seconds, limits.storing(dice.count, bits * 0.8), dice.totals)
        self.hit = hit
        self.miss = miss

    def run(self, solver: Solver) -> Counts:
        limits.spend(self.seconds, self.memory)
        terms = list(binomial.terms(self.dice.count, self.hit, self.miss))
        return from_coefficients(terms, 0, 1, self.dice.rolls())


class BinomialTails(Tails):
    """The ways of at least so many hits."""

    method = "binomial"

    def __init__(self, dice: LikeDice, cuts: Sequence[int], hit: int, miss: int) -> None:
        super().__init__(dice, cuts)
        self.hit = hit
        self.miss = miss

    def cost_to_reach(self, cut: int) -> costs.Price:
        return costs.binomial_tail(self.dice.count, self.dice.scores.total, cut)

    def ways_to_reach(self, cut: int) -> int:
        return binomial.at_least(self.dice.count, self.hit, self.miss, cut)


class RankedDie(Tails):
    """The i-th highest die. It reaches a face when at least i dice do.

    The middle die of 3d6 is a 6 in 3 * 5 + 1 rolls:

    >>> from exactdice.algebra.die import run
    >>> middle = LikeDice(Total(), 3, run(1, 6), skip=1, stop=2, cuts=None)
    >>> int(RankedDie(middle, [6]).ways_to_reach(6))
    16
    """

    method = "binomial"

    def cost_to_reach(self, cut: int) -> costs.Price:
        seconds, memory = costs.binomial_tail(self.dice.count, self.dice.die.total, self.dice.stop)
        return seconds + _RANKED_FACE_SECONDS, memory

    def ways_for_one_die(self, face: Number) -> int:
        return self.dice.die.weight_in(compared(">=", face))

    def ways_to_reach(self, cut: int) -> int:
        hit = self.ways_for_one_die(cut)
        return binomial.at_least(self.dice.count, hit, self.dice.die.total - hit, self.dice.stop)


class RankedHugeDie(RankedDie):
    """The same for every face of a die with too many faces to sample. Its price refuses it, if it has to run."""

    def __init__(self, dice: LikeDice) -> None:
        seconds, _ = costs.binomial_tail(dice.count, dice.die.total, dice.stop)
        LikeDicePlan.__init__(self, dice, dice.die.sides * seconds, 0, 1)
        self.cuts = _faces_as_cuts(dice)

    def run(self, solver: Solver) -> Counts:
        limits.foresee(self.seconds, limits.storing(self.dice.die.sides, 0))
        return super().run(solver)


class Majority(Tails):
    """So many of a kind that only one face can show so often."""

    method = "binomial"

    def cost_to_reach(self, cut: int) -> costs.Price:
        return costs.binomial_tail(self.dice.count, self.dice.die.total, cut)

    def ways_to_reach(self, cut: int) -> int:
        return binomial.majority(self.dice.count, self.dice.die, cut)


def offers(dice: LikeDice, named: bool) -> Iterator[Plan]:
    if not dice.all_kept:
        if dice.kept == 1 and isinstance(dice.statistic, Total):
            yield _ranked(dice)
    elif dice.counts_hits:
        yield from _hits(dice)
    elif isinstance(dice.statistic, Kind):
        only_majorities = 2 * dice.set_sizes[0] > dice.count
        if only_majorities and (named or not dice.all_sizes_at_once):
            yield Majority(dice, dice.set_sizes)


def _ranked(dice: LikeDice) -> Plan:
    if dice.cuts:
        return RankedDie(dice, dice.cuts)
    if dice.die.sides >= _MOST_RANKED_FACES:
        return RankedHugeDie(dice)
    return RankedDie(dice, _faces_as_cuts(dice))


def _faces_as_cuts(dice: LikeDice) -> Sequence[int]:
    """Each face is a class of its own, whether or not it is whole."""
    return cast(Sequence[int], dice.die.faces)


def _hits(dice: LikeDice) -> Iterator[Plan]:
    hit = dice.scores.weight_in(compared("==", 1))
    miss = dice.scores.total - hit
    if hit and miss:
        yield BinomialTerms(dice, hit, miss)
    if dice.cuts:
        yield BinomialTails(dice, dice.cuts, hit, miss)
    elif not miss:
        yield BinomialTails(dice, (dice.count,), hit, miss)  # Every die hits.
    elif not hit:
        yield BinomialTails(dice, (1,), hit, miss)  # No die does.
