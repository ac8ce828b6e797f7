"""The method of partitions: list the sorted ways to make a result, and weigh each by its orders."""

from collections.abc import Iterator

from exactdice import limits
from exactdice.algebra.counts import Counts, from_tails
from exactdice.engine.counting import partitions
from exactdice.engine.planning.methods.like_dice import LikeDice, LikeDicePlan
from exactdice.engine.planning.plans import Plan, Solver
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Pattern

_FEW_PARTITIONED_TOTALS = 1000  # Fewer totals are priced by the two outermost, and more as the whole distribution.
_TOTALS_PER_END_TOTAL = 20  # So many totals take as long to partition as the two outermost.


class PartitionedTotals(LikeDicePlan):
    """The partitions of each of the `totals`. The ways that are left over go to the class of the total `rest`."""

    method = "partitions"

    def __init__(self, dice: LikeDice) -> None:
        self.totals, self.rest = _totals_to_count(dice)
        count, scores = dice.count, dice.scores
        if dice.cuts and len(self.totals) < _FEW_PARTITIONED_TOTALS:
            least = count * int(scores.faces[0])
            ends = [*self.totals[:1], *self.totals[-1:]]
            seconds = sum(partitions.total_cost(count, scores, total - least) for total in ends)
            seconds *= 1 + len(self.totals) / _TOTALS_PER_END_TOTAL
        else:
            seconds = partitions.total_cost(count, scores)
        super().__init__(dice, seconds, 0, len(self.totals))

    def run(self, solver: Solver) -> Counts:
        by_total = {}
        for total in self.totals:
            rolls = partitions.rolls_with_total(self.dice.count, self.dice.scores, total)
            by_total[total] = sum(ways for _, ways in rolls)
        every_roll = self.dice.rolls()
        if self.rest is not None:
            by_total[self.rest] = every_roll - sum(by_total.values())
        return Counts({total: ways for total, ways in by_total.items() if ways}, every_roll)


def _totals_to_count(dice: LikeDice) -> tuple[range, int | None]:
    """The totals to partition, and one that stands for all others, if there are others.

    With cuts, the wider of the two outer classes is left to subtraction. For `3d6 >= 16`:

    >>> from exactdice.algebra.die import run
    >>> from exactdice.engine.terms.statistics import Total
    >>> _totals_to_count(LikeDice(Total(), 3, run(1, 6), skip=0, stop=3, cuts=(16,)))
    (range(16, 19), 15)
    """
    low = dice.count * int(dice.scores.faces[0])
    high = dice.count * int(dice.scores.faces[-1])
    if not dice.cuts:
        return range(low, high + 1), None
    first_cut = max(dice.cuts[0], low)
    last_cut = min(dice.cuts[-1], high + 1)
    if last_cut - low <= high - first_cut:
        return range(low, last_cut), last_cut
    return range(first_cut, high + 1), first_cut - 1


class PartitionedPatterns(LikeDicePlan):
    """Every partition of the dice into matching sets."""

    method = "partitions"

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, *partitions.patterns_cost(dice.count, dice.die), 1)

    def run(self, solver: Solver) -> Counts:
        return self.dice.from_patterns(partitions.patterns(self.dice.count, self.dice.die))


class ListedPatterns(LikeDicePlan):
    """Whether the pattern is one of these. Each is one partition, and no other needs listing."""

    method = "partitions"

    def __init__(self, dice: LikeDice, patterns: frozenset[partitions.Pattern]) -> None:
        super().__init__(dice, limits.reducing(dice.bits), 0, 2)
        self.patterns = patterns

    def ways_by_pattern(self) -> dict[partitions.Pattern, int]:
        limits.spend(len(self.patterns) * self.seconds)
        possible = [pattern for pattern in sorted(self.patterns) if sum(pattern) == self.dice.count]
        return {pattern: partitions.pattern_ways(pattern, self.dice.die) for pattern in possible}

    def run(self, solver: Solver) -> Counts:
        ways = sum(self.ways_by_pattern().values())
        return from_tails((1,), [ways], self.dice.rolls())


class HandPatterns(Plan):
    """Every partition of a hand into matching sets, where the deck has equally many copies of each face."""

    method = "partitions"

    def __init__(self, cards: int, faces: int, copies: int) -> None:
        super().__init__(*partitions.hand_patterns_cost(cards, faces, copies))
        self.cards, self.faces, self.copies = cards, faces, copies

    def run(self, solver: Solver) -> Counts:
        return partitions.hand_patterns(self.cards, self.faces, self.copies)


def offer_for_hand(term: Stat) -> Plan | None:
    """Earlier hands that nobody looks at change nothing, so the hand might as well be the first."""
    hand = term.pool
    if not isinstance(term.statistic, Pattern) or not isinstance(hand, Hand):
        return None
    copies = {copies for _, copies in hand.cards}
    return HandPatterns(hand.count, len(hand.cards), *copies) if len(copies) == 1 else None


def offers(dice: LikeDice, named: bool) -> Iterator[Plan]:
    """Unless the method was named, it offers only what it is the fastest at: the patterns of fair dice."""
    if named and dice.adds_scores and dice.scores.whole:
        yield PartitionedTotals(dice)
    elif dice.follows_from_pattern:
        is_fastest = isinstance(dice.statistic, Pattern) and dice.die.weights is None
        if named or is_fastest:
            yield PartitionedPatterns(dice)
