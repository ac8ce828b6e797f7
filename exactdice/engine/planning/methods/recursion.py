"""The method of recursion: a table of ways that grows by one die at a time."""

from collections import deque
from collections.abc import Iterator

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.engine.counting import recursion
from exactdice.engine.planning.methods.like_dice import LikeDice, LikeDicePlan
from exactdice.engine.planning.plans import Plan, Solver

_ENTRY_SECONDS = 3e-7  # To add one face to one entry of a row, beside the arithmetic.


class TotalsTable(LikeDicePlan):
    """A row for each number of dice, with the ways of each total."""

    method = "recursion"

    def __init__(self, dice: LikeDice) -> None:
        # The average row has half the entries of the last one, and they have half its bits.
        steps = dice.count * dice.totals / 2 * dice.scores.sides
        seconds = steps * (_ENTRY_SECONDS + 2 * limits.adding(dice.bits / 2))
        super().__init__(dice, seconds, 0, dice.totals)

    def rows(self) -> Iterator[Counts]:
        return recursion.total_rows(self.dice.count, self.dice.scores)

    def run(self, solver: Solver) -> Counts:
        return _last(self.rows())


class PatternsTable(LikeDicePlan):
    """A row for each number of dice, with the ways of each pattern."""

    method = "recursion"

    def __init__(self, dice: LikeDice) -> None:
        super().__init__(dice, recursion.patterns_cost(dice.count, dice.die), 0, 1)

    def rows(self) -> Iterator[Counts]:
        return recursion.pattern_rows(self.dice.count, self.dice.die)

    def run(self, solver: Solver) -> Counts:
        return self.dice.from_patterns(_last(self.rows()))


def _last(rows: Iterator[Counts]) -> Counts:
    return deque(rows, maxlen=1).pop()


def offers(dice: LikeDice) -> Iterator[Plan]:
    """Recursion is never the fastest method, so it is asked only where it was named."""
    if dice.adds_scores:
        yield TotalsTable(dice)
    elif dice.follows_from_pattern:
        yield PatternsTable(dice)
