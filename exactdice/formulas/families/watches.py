"""A statistic followed face by face, from the top face down, with its value clamped at a cap."""

from math import ceil, inf
from typing import Any, Protocol

from exactdice.algebra.ranges import Bound
from exactdice.engine.terms.statistics import Pattern, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.measures import End, Keep, Measure


class Watch(Protocol):
    measure: Measure
    start: Any

    def enough(self, score: Any) -> Bound:
        """The number of dice on a face with this score past which more of them change nothing."""

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        """The state after so many dice have shown a face."""

    def finish(self, state: Any) -> Any:
        """The value; None if there is none."""


def watch_for(measure: Measure, cap: Bound, dice: Bound) -> Watch:
    match measure.selections:
        case []:
            return _Scores(measure, cap) if measure.additive else _Steps(measure, cap)
        case [Keep(End.HIGHEST, count)] if measure.statistic is Total and count <= dice:
            return _HighestTotal(measure, count)
    return _HeldDice(measure, dice)


class _Scores:
    """A total or a count of all the dice."""

    start = 0

    def __init__(self, measure: Measure, cap: Bound) -> None:
        self.measure, self.cap = measure, cap

    def enough(self, score: Any) -> Bound:
        if not score:
            return 0
        return inf if self.cap == inf else ceil(self.cap / score)

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        return min(state + count * score, self.cap)

    def finish(self, state: Any) -> Any:
        return state


class _Steps:
    """Any other statistic of all the dice, by its own steps."""

    def __init__(self, measure: Measure, cap: Bound) -> None:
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


class _HighestTotal:
    """The total of the highest dice. Its state is how many have been taken, and their total."""

    start = (0, 0)

    def __init__(self, measure: Measure, kept: int) -> None:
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


class _HeldDice:
    """Any statistic after keeps and drops. Its state is the dice, at one end, that the first keep can reach."""

    start = ()

    def __init__(self, measure: Measure, dice: Bound) -> None:
        self.measure = measure
        held, self.end, passed = dice, End.HIGHEST, 0
        for selection in measure.selections:
            passed += selection.count
            if isinstance(selection, Keep):
                held, self.end = min(passed, dice), selection.end
                break
        if held == inf:
            raise NoFormulaError("it drops dice, and then needs more than a total or a count of the rest")
        self.held = int(held)

    def enough(self, score: Any) -> Bound:
        return self.held

    def step(self, state: Any, face: Any, score: Any, count: int) -> Any:
        seen = state + ((face, score),) * count
        return seen[: self.held] if self.end is End.HIGHEST else seen[max(len(seen) - self.held, 0) :]

    def finish(self, state: Any) -> Any:
        rising = state[::-1]
        return self.measure.of([face for face, _ in rising], [score for _, score in rising])
