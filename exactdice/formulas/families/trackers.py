"""A statistic followed face by face, from the top face down, with its value clamped at a cap."""

from math import ceil, inf
from typing import Any, Protocol

from exactdice.algebra.ranges import Bound
from exactdice.engine.terms.statistics import Pattern, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.measures import KeepDice, PoolEnd, RollStatistic


class Tracker(Protocol):
    """A small automaton that reads how many dice show each face, and ends with the value of one statistic."""

    measure: RollStatistic
    start: Any

    def enough(self, score: Any) -> Bound:
        """The number of dice on a face with this score past which more of them change nothing."""

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        """The state after so many dice have shown a face."""

    def finish(self, state: Any) -> Any:
        """The value; None if there is none."""


def tracker_for(measure: RollStatistic, cap: Bound, dice: Bound) -> Tracker:
    """The tracker with the fewest states for a measure of at most so many dice.

    >>> two_highest = tracker_for(RollStatistic(Total, selections=(KeepDice(PoolEnd.HIGHEST, 2),)), inf, inf)
    >>> after_a_six = two_highest.step(two_highest.start, face=6, score=6, count=1)
    >>> two_highest.finish(two_highest.step(after_a_six, face=4, score=4, count=3))
    10
    """
    match measure.selections:
        case []:
            return _ScoreTracker(measure, cap) if measure.additive else _StatisticTracker(measure, cap)
        case [KeepDice(PoolEnd.HIGHEST, count)] if measure.statistic is Total and count <= dice:
            return _HighestTotalTracker(measure, count)
    return _HeldDiceTracker(measure, dice)


class _ScoreTracker:
    """A total or a count of all the dice."""

    start = 0

    def __init__(self, measure: RollStatistic, cap: Bound) -> None:
        self.measure, self.cap = measure, cap

    def enough(self, score: Any) -> Bound:
        if not score:
            return 0
        return inf if self.cap == inf else ceil(self.cap / score)

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        return min(state + count * score, self.cap)

    def finish(self, state: Any) -> Any:
        return state


class _StatisticTracker:
    """Any other statistic of all the dice, by its own steps."""

    def __init__(self, measure: RollStatistic, cap: Bound) -> None:
        self.measure, self.cap = measure, cap
        self.statistic = measure.statistic(measure.setting)
        self.start = self.statistic.start

    def enough(self, score: Any) -> Bound:
        return self.statistic.enough() or self.cap

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        return self.statistic.capped(self.statistic.step(state, face, count), self.cap)

    def finish(self, state: Any) -> Any:
        value = self.statistic.finish(state)
        return self.measure.setting(value) if self.measure.statistic is Pattern else value


class _HighestTotalTracker:
    """The total of the highest dice. Its state is how many have been taken, and their total."""

    start = (0, 0)

    def __init__(self, measure: RollStatistic, kept: int) -> None:
        self.measure, self.kept = measure, kept

    def enough(self, score: Any) -> Bound:
        return self.kept

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        taken, total = state
        more = min(count, self.kept - taken)
        return taken + more, total + more * face

    def finish(self, state: Any) -> Any:
        taken, total = state
        return total if taken >= self.measure.needs else None


class _HeldDiceTracker:
    """Any statistic after keeps and drops. Its state is the dice, at one end, that the first keep can reach."""

    start = ()

    def __init__(self, measure: RollStatistic, dice: Bound) -> None:
        self.measure = measure
        held, self.end, passed = dice, PoolEnd.HIGHEST, 0
        for selection in measure.selections:
            passed += selection.count
            if isinstance(selection, KeepDice):
                held, self.end = min(passed, dice), selection.end
                break
        if held == inf:
            raise NoFormulaError("it drops dice, and then needs more than a total or a count of the rest")
        self.held = int(held)

    def enough(self, score: Any) -> Bound:
        return self.held

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        seen = state + ((face, score),) * count
        return seen[: self.held] if self.end is PoolEnd.HIGHEST else seen[max(len(seen) - self.held, 0) :]

    def finish(self, state: Any) -> Any:
        rising = state[::-1]
        return self.measure.of([face for face, _ in rising], [score for _, score in rising])
