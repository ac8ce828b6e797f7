"""The method of generating functions: ordinary ones for totals, and exponential ones for matching sets."""

from collections.abc import Iterator, Mapping, Sequence

from exactdice import costs
from exactdice.algebra.counts import Counts, from_coefficients, from_tails
from exactdice.algebra.die import Die
from exactdice.engine.counting import binomial, matching, order, sums, surjections
from exactdice.engine.planning.methods.like_dice import LikeDice, LikeDicePlan, Tails
from exactdice.engine.planning.plans import GENERATING, Plan, Solver
from exactdice.engine.terms.statistics import Distinct, Kind, Pattern, Sets, Straight, Total

_NOT_WORTH_COMPARING = 0.01  # A plan that needs fewer seconds is taken without pricing its rivals.
_LONGEST_STRAIGHT_PRICED = 10**6  # A plan for so many lengths is far past the limits, so no more are priced.
_MAJORITY_FROM_DICE = 200  # With more dice, a set of over half of them is counted by a binomial tail.
_KEPT_PER_DROPPED = 4  # Conditioning on the dropped dice can only win if so many are kept for each.


class FairTotal(LikeDicePlan):
    """Every total of fair dice with consecutive faces."""

    method = GENERATING

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, *costs.fair_ways(dice.count, dice.scores.total), dice.totals)

    def run(self, solver: Solver) -> Counts:
        return sums.total(self.dice.count, self.dice.scores)


class FairTails(Tails):
    """The ways for such a total to reach each cut, by inclusion and exclusion.

    >>> from exactdice.algebra.die import run
    >>> total = LikeDice(Total(), 2, run(1, 6), skip=0, stop=2, cuts=(10,))
    >>> int(FairTails(total, [10]).ways_to_reach(10))  # 3 + 2 + 1
    6
    """

    method = GENERATING

    def _below_greatest(self, cut: int) -> int:
        # The totals are symmetric, so as many lie this close to the greatest as lie this close to the least.
        return self.dice.count * int(self.dice.scores.faces[-1]) - cut

    def cost_to_reach(self, cut: int) -> costs.Price:
        return costs.fair_ways_within(self.dice.count, self.dice.scores.total, self._below_greatest(cut))

    def ways_to_reach(self, cut: int) -> int:
        return sums.fair_ways_within(self.dice.count, self.dice.scores.total, self._below_greatest(cut))


class PolynomialPower(LikeDicePlan):
    """Every total of dice with any faces and weights."""

    method = GENERATING

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, *sums.total_cost(dice.count, dice.scores), dice.totals)

    def run(self, solver: Solver) -> Counts:
        return sums.total(self.dice.count, self.dice.scores)


class KeptTotal(LikeDicePlan):
    """The total of the dice at one end. The lowest dice are the highest of the negated die."""

    method = GENERATING

    def of_highest(self, die: Die) -> Counts:
        raise NotImplementedError

    def run(self, solver: Solver) -> Counts:
        if self.dice.skip:
            return self.of_highest(self.dice.die.negated()).scaled(-1)
        return self.of_highest(self.dice.die)


class KeepHighest(KeptTotal):
    """By the face of the last die that is kept.

    Where the highest are kept of fair runs that differ in length, `dice` has the longest, and `dice_by_sides` all.
    """

    def __init__(self, dice: LikeDice, dice_by_sides: Mapping[int, int] | None = None) -> None:
        self.dice_by_sides = dice_by_sides
        if dice_by_sides:
            price = order.mixed_cost(dice_by_sides, dice.kept)
        else:
            price = order.cost(dice.count, dice.die, dice.kept)
        super().__init__(dice, *price, dice.totals)

    def of_highest(self, die: Die) -> Counts:
        if self.dice_by_sides:
            return order.keep_highest_of_mixed(self.dice_by_sides, int(die.faces[0]), self.dice.kept)
        return order.keep_highest(self.dice.count, die, self.dice.kept)


class DropLowest(KeptTotal):
    """By the face of the last die that is dropped."""

    def __init__(self, dice: LikeDice) -> None:
        self.dropped = dice.count - dice.kept
        super().__init__(dice, *order.dropping_cost(dice.count, dice.die, self.dropped), dice.totals)

    def of_highest(self, die: Die) -> Counts:
        return order.drop_lowest(self.dice.count, die, self.dropped)


class EveryKind(LikeDicePlan):
    """Every size of the largest matching set of fair dice, with the work shared between the sizes."""

    method = GENERATING

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, *costs.every_size(dice.count, dice.die.total), dice.count)
        self.cuts = range(2, dice.count + 1)

    def run(self, solver: Solver) -> Counts:
        rolls = self.dice.rolls()
        tails = [rolls - ways for ways in matching.every_size(self.dice.count, self.dice.die.total)]
        return from_tails(tuple(self.cuts), tails, rolls)


class KindTails(Tails):
    """So many of a kind: all rolls, less those in which every face shows fewer times."""

    method = GENERATING

    def __init__(self, dice: LikeDice, takes_majorities: bool) -> None:
        super().__init__(dice, dice.set_sizes)
        self.takes_majorities = takes_majorities

    def by_majority(self, size: int) -> bool:
        """Whether this size is left to a binomial tail."""
        return self.takes_majorities and 2 * size > self.dice.count

    def cost_to_reach(self, cut: int) -> costs.Price:
        return matching.below_cost(self.dice.count, self.dice.die, cut)

    def ways_to_reach(self, cut: int) -> int:
        if self.by_majority(cut):
            return binomial.majority(self.dice.count, self.dice.die, cut)
        return self.dice.rolls() - matching.ways_below(self.dice.count, self.dice.die, cut)


class MarkedSets(LikeDicePlan):
    """How many faces show at least `least` times."""

    method = GENERATING

    def __init__(self, dice: LikeDice, least: int) -> None:
        super().__init__(dice, *matching.sets_cost(dice.count, dice.die, least), 2)
        self.least = least

    def run(self, solver: Solver) -> Counts:
        return matching.sets(self.dice.count, self.dice.die, self.least)


class MarkedPatterns(LikeDicePlan):
    """Every pattern, with a marker for each size of set."""

    method = GENERATING

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, matching.patterns_cost(dice.count, dice.die), 0, 1)

    def run(self, solver: Solver) -> Counts:
        return matching.patterns(self.dice.count, self.dice.die)


class Surjections(LikeDicePlan):
    """Every number of different faces of fair dice."""

    method = GENERATING

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, *costs.surjections(dice.count, dice.die.total), min(dice.count, dice.die.sides))

    def run(self, solver: Solver) -> Counts:
        ways = surjections.distinct(self.dice.count, self.dice.die.total)
        return from_coefficients(ways, 0, 1, self.dice.rolls())


class DistinctTails(Tails):
    """At least so many different faces of fair dice, by inclusion and exclusion."""

    method = GENERATING

    def cost_to_reach(self, cut: int) -> costs.Price:
        return costs.distinct_at_least(self.dice.count, self.dice.die.total, cut)

    def ways_to_reach(self, cut: int) -> int:
        return surjections.distinct_at_least(self.dice.count, self.dice.die.total, cut)


class Straights(LikeDicePlan):
    """A straight of at least each of these lengths, on fair dice with consecutive faces."""

    method = GENERATING

    def __init__(self, dice: LikeDice, lengths: Sequence[int]) -> None:
        seconds, memory = surjections.straight_cost(dice.count, dice.die.total, lengths)
        super().__init__(dice, seconds, memory, len(lengths) + 1)
        self.lengths = lengths

    def run(self, solver: Solver) -> Counts:
        lengths = tuple(self.lengths)
        tails = surjections.straight_at_least(self.dice.count, self.dice.die.total, lengths)
        return from_tails(lengths, tails, self.dice.rolls())


def offers(dice: LikeDice, named: bool) -> Iterator[Plan]:
    """What another method always does faster is offered only if this one was named."""
    statistic = dice.statistic
    if not dice.all_kept:
        if isinstance(statistic, Total):
            yield from _kept_totals(dice)
    elif dice.adds_scores:
        if named or not dice.counts_hits:
            yield from _totals(dice)
    elif isinstance(statistic, Kind):
        yield from _kinds(dice, named)
    elif isinstance(statistic, Distinct) and dice.die.weights is None:
        yield Surjections(dice)
        if dice.cuts:
            yield DistinctTails(dice, dice.cuts)
    elif isinstance(statistic, Sets):
        yield MarkedSets(dice, statistic.enough())
    elif isinstance(statistic, Straight) and dice.die.is_run:
        longest = min(dice.count, dice.die.total, _LONGEST_STRAIGHT_PRICED)
        yield Straights(dice, dice.cuts or range(2, max(longest, 2) + 1))
    elif isinstance(statistic, Pattern) and named:
        yield MarkedPatterns(dice)


def _totals(dice: LikeDice) -> Iterator[Plan]:
    if not dice.scores.is_run:
        yield PolynomialPower(dice)
        return
    yield FairTotal(dice)
    if dice.cuts:
        yield FairTails(dice, dice.cuts)


def _kept_totals(dice: LikeDice) -> Iterator[Plan]:
    if dice.skip and dice.stop < dice.count:
        return  # Dice are dropped from both ends.
    yield KeepHighest(dice)
    if dice.count - dice.kept < dice.kept // _KEPT_PER_DROPPED:
        yield DropLowest(dice)


def _kinds(dice: LikeDice, named: bool) -> Iterator[Plan]:
    if dice.all_sizes_at_once:
        every_kind = EveryKind(dice)
        yield every_kind
        if every_kind.seconds < _NOT_WORTH_COMPARING:
            return
    if named:
        yield KindTails(dice, takes_majorities=False)
    elif 2 * dice.set_sizes[0] <= dice.count:
        yield KindTails(dice, takes_majorities=dice.count > _MAJORITY_FROM_DICE)
