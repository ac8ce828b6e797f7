"""One question at many points: exactly where that is quick or wanted, and otherwise by bounds."""

from collections.abc import Sequence
from functools import partial
from math import inf

from exactdice import limits
from exactdice.algebra.laws import Law
from exactdice.engine.bounds.part_laws import PartLaw, law_of, part_law
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.bounds.reaching import (
    QUICK_SECONDS,
    Wanted,
    attempted,
    bounded,
    by_bounds,
    final_refusal,
    patience,
    with_offer,
)
from exactdice.engine.planning.answer import Answer, SharedGames
from exactdice.engine.planning.batch import Point, laws_at, naming, paced, values_at
from exactdice.errors import AtPointError, DiceError, LimitError
from exactdice.language.question import Question

_MOST_PROBES = 100  # If no source of bounds applies at so many points, the others are not tried.
_MOST_FAILED_FRACTIONS = 20


class Points:
    """Where only digits are wanted, fractions that take more than `quick` seconds each give way to bounds."""

    def __init__(
        self,
        question: Question,
        points: Sequence[Point],
        method: str | None,
        depth: int | None,
        quick: float = QUICK_SECONDS,
    ) -> None:
        self.question, self.points, self.method, self.depth, self.quick = question, points, method, depth, quick

    def _answer(self, point: Point, games: SharedGames | None = None) -> Answer:
        return Answer(self.question, point, self.method, self.depth, games=games)

    def _exact_values(self, points: Sequence[Point], seconds: float = inf) -> Sequence[Value] | DiceError:
        return attempted(partial(values_at, self.question, points, self.method, self.depth), seconds)

    def _quick_values(self) -> Sequence[Value] | DiceError:
        exact = self._exact_values(self.points, self.quick * len(self.points))
        if not isinstance(exact, LimitError):
            return exact
        last = self._answer(self.points[-1])
        with naming(self.points[-1]):
            attempted(last.value, self.quick)
        seconds = patience(last)
        return self._exact_values(self.points, seconds * len(self.points)) if seconds else exact

    def _bounded_values(self) -> dict[int, Proved]:
        """By their places, for the points at which some source applies."""
        values: dict[int, Proved] = {}
        games = SharedGames()
        count, meter = len(self.points), limits.current()
        # A later point of a game often leads to the states of the earlier ones.
        for done, place in enumerate(range(count) if self.question.plays else paced(count)):
            meter.done, meter.steps = done, count
            with naming(self.points[place]):
                value = bounded(partial(by_bounds, partial(self._answer, self.points[place], games)))
            if isinstance(value, LimitError):
                raise value
            if isinstance(value, Proved):
                value.rest()
                values[place] = value
            if done >= _MOST_PROBES and not values:
                break
        meter.steps = 0
        return values

    def _take_quick_fractions(self, values: dict[int, Proved], refusal: DiceError) -> None:
        """All the fractions together are past the limits, but each small point still gets its own."""
        failures = 0
        for _, value in sorted(values.items()):
            if len(values) > 1 and failures < _MOST_FAILED_FRACTIONS:
                with limits.within(QUICK_SECONDS):
                    failures += not value.try_fraction()
            value.refusal = refusal

    def _with_offer(self, refusal: DiceError) -> DiceError:
        point = refusal.point if isinstance(refusal, AtPointError) else self.points[-1]
        return with_offer(refusal, self._answer(point))

    def values(self, wanted: Wanted) -> Sequence[Value]:
        """The probability, mean or variance at each point."""
        meter, start = limits.current(), limits.spent()
        is_quick = wanted is Wanted.DIGITS and not self.method
        exact = self._quick_values() if is_quick else self._exact_values(self.points)
        if not isinstance(exact, DiceError):
            return exact
        if self.method or wanted is Wanted.FRACTION:
            raise self._with_offer(exact)
        meter.spent = start  # What is left to the exact way has the whole of the limits.
        outcome = bounded(self._bounded_values)
        proved = {} if isinstance(outcome, DiceError) else outcome
        if not proved and not is_quick:
            raise final_refusal(exact, outcome)
        rest = self._exact_values([point for place, point in enumerate(self.points) if place not in proved])
        if isinstance(rest, DiceError):
            raise final_refusal(rest, outcome)
        if not is_quick:
            self._take_quick_fractions(proved, exact)
        others = iter(rest)
        return [proved.get(place) or next(others) for place in range(len(self.points))]

    def laws(self, wanted: Wanted, places: int) -> Sequence[Law | PartLaw]:
        """For chances to so many decimal places."""
        if self.question.plays and wanted is Wanted.DIGITS and len(self.points) == 1:
            (point,) = self.points
            with naming(point):
                return [law_of(self._answer(point), wanted, places)]
        meter, start = limits.current(), limits.spent()
        exact = attempted(partial(laws_at, self.question, self.points, self.method, self.depth))
        if not isinstance(exact, DiceError):
            return exact
        if self.method or wanted is Wanted.FRACTION:
            raise self._with_offer(exact)
        meter.spent = start
        return [self._law(point, places, exact) for point in self.points]

    def _law(self, point: Point, places: int, refusal: DiceError) -> Law | PartLaw:
        if len(self.points) > 1:
            with naming(point), limits.within(QUICK_SECONDS):
                law = attempted(self._answer(point).law)
                if not isinstance(law, DiceError):
                    return law
        return part_law(self._answer(point), places, refusal)
