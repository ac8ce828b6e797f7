"""The method of recursion: a table of ways that grows by one die at a time."""

from collections import deque
from collections.abc import Iterator

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.engine.counting import recursion
from exactdice.engine.planning.methods.like_dice import Counting, LikeDice
from exactdice.engine.planning.plans import Plan, Solver

# Prices, in seconds unless the name or the comment says otherwise.
_TABLE_CELL = 3e-7


class TotalsTable(Counting):
    method = "recursion"

    def __init__(self, dice: LikeDice) -> None:
        seconds = _price_of_totals_table(dice.count, dice.scores.sides, dice.bits, dice.totals)
        super().__init__(dice, seconds, 0, dice.totals)

    def rows(self) -> Iterator[Counts]:
        return recursion.total_rows(self.dice.count, self.dice.scores)

    def run(self, solver: Solver) -> Counts:
        return _last(self.rows())


class PatternsTable(Counting):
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


def _price_of_totals_table(dice: int, sides: int, bits: float, totals: float) -> float:
    return dice * totals / 2 * sides * (_TABLE_CELL + 2 * limits.adding(bits / 2))
