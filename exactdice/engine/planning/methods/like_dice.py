"""What a method is asked, a statistic of like dice, and what the plans for one have in common."""

from collections.abc import Sequence

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_tails, gather
from exactdice.algebra.die import Die
from exactdice.algebra.integers import power
from exactdice.engine.counting.integer_types import integer_for
from exactdice.engine.planning.plans import Cuts, Plan, Solver
from exactdice.engine.terms.statistic_terms import scored
from exactdice.engine.terms.statistics import Additive, Count, Kind, Pattern, Sets, Statistic

_CUTS_SAMPLED = 8  # So many cuts are priced, and stand for the rest.
_CUT_SECONDS = 2e-6  # For each cut, beside its arithmetic.


class LikeDice:
    """A statistic of the ranks from `skip` up to `stop`, counted from the top, among `count` like dice.

    `4d6kh3` is:

    >>> from exactdice.algebra.die import run
    >>> from exactdice.engine.terms.statistics import Total
    >>> dice = LikeDice(Total(), 4, run(1, 6), skip=0, stop=3, cuts=None)
    >>> dice.kept, dice.totals, int(dice.rolls())
    (3, 16, 1296)
    """

    def __init__(self, statistic: Statistic, count: int, die: Die, skip: int, stop: int, cuts: Cuts) -> None:
        self.statistic = statistic
        self.count = count
        self.die = die
        self.skip = skip
        self.stop = stop
        self.cuts = cuts
        self.kept = stop - skip
        self.all_kept = self.kept == count
        self.scores = die  # The die as the statistic sees it.
        self.adds_scores = False
        self.counts_hits = False  # Each die adds 0 or 1.
        if self.all_kept and isinstance(statistic, Additive):
            scores = scored(statistic, die)
            assert isinstance(scores, Die)
            self.scores = scores
            self.adds_scores = True
            self.counts_hits = isinstance(statistic, Count) or scores.faces == (0, 1)
        self.bits = count * self.scores.bits

    @property
    def all_sizes_at_once(self) -> bool:
        """Whether every size of set is asked for, on dice for which the sizes can share their work."""
        return not self.cuts and self.die.weights is None and self.count > 1

    @property
    def follows_from_pattern(self) -> bool:
        """Whether the sizes of the matching sets decide the statistic."""
        return self.all_kept and isinstance(self.statistic, Kind | Sets | Pattern)

    @property
    def totals(self) -> int:
        """The kept scores have at least so many different totals."""
        return self.kept * (self.scores.sides - 1) + 1

    @property
    def set_sizes(self) -> Sequence[int]:
        """The cuts for the size of the largest matching set."""
        return self.cuts or range(2, self.count + 2)

    def rolls(self) -> int:
        """The ways of all rolls together."""
        integer = integer_for(self.bits)
        return power(integer(self.scores.total), self.count)

    def of_pattern(self, pattern: Sequence[int]) -> object:
        """The statistic of any roll whose matching sets have these sizes."""
        return self.statistic.of([face for face, size in enumerate(pattern) for _ in range(size)])

    def from_patterns(self, patterns: Counts) -> Counts:
        """The law of the statistic, from the law of the pattern."""
        if isinstance(self.statistic, Pattern):
            return patterns
        values = map(self.of_pattern, patterns.ways)
        return Counts(gather(zip(values, patterns.ways.values())), patterns.total)


class LikeDicePlan(Plan):
    """A plan that hands like dice to one function of `counting`."""

    def __init__(self, dice: LikeDice, seconds: float, memory: float, size: float) -> None:
        super().__init__(seconds, memory, size, dice.bits)
        self.dice = dice


class Tails(LikeDicePlan):
    """A plan that finds the ways to reach each cut, one cut at a time. A sample of the cuts gives its cost."""

    def __init__(self, dice: LikeDice, cuts: Sequence[int]) -> None:
        self.dice = dice
        self.cuts = cuts
        sample = cuts[:: len(cuts) // _CUTS_SAMPLED + 1]
        seconds, memory = zip(*map(self.cost_to_reach, sample))
        seconds_each = sum(seconds) / len(sample) + _CUT_SECONDS
        results = limits.storing(len(cuts), dice.bits)
        super().__init__(dice, seconds_each * len(cuts), max(memory) + results, len(cuts) + 1)

    def cost_to_reach(self, cut: int) -> costs.Price:
        raise NotImplementedError

    def ways_to_reach(self, cut: int) -> int:
        raise NotImplementedError

    def run(self, solver: Solver) -> Counts:
        tails = [self.ways_to_reach(cut) for cut in self.cuts]
        return from_tails(tuple(self.cuts), tails, self.dice.rolls())
