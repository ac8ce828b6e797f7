"""The exact value behind each claim, or bounds on it where that is out of reach."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import Number
from exactdice.api.distributions import Distribution, from_law, ordered
from exactdice.engine.bounds.many_points import Points
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import Proved, Value, exactly
from exactdice.engine.bounds.reaching import Wanted
from exactdice.engine.planning.batch import Point, laws_at, values_at
from exactdice.language.question import Question
from exactdice.verification.judging import AT_LEAST, AT_MOST, TOTAL, Claim

_PLACES = 20  # For the chances of a distribution that is known by bounds.

Lookup = Callable[[Distribution, Any], Fraction]


def _key(point: Point) -> tuple[Number, ...]:
    return tuple(value for _, value in sorted(point.items()))


class ExactAnswers:
    """The exact answers to one question, each worked out once."""

    def __init__(self, question: Question, method: str | None, depth: int | None) -> None:
        self.question, self.method, self.depth = question, method, depth
        self.known: dict[tuple[Number, ...], Any] = {}
        self.parts: dict[tuple[Number, ...], PartLaw] = {}
        self.takes_bounds = True

    def at(self, points: Sequence[Point]) -> list[Any]:
        """The number, or the Distribution, at each point. One that `is_partial` serves only to list outcomes."""
        new = {_key(point): point for point in points if _key(point) not in self.known}
        self.known.update(zip(new, self._answers(list(new.values()))))
        return [self.known[_key(point)] for point in points]

    def _answers(self, points: Sequence[Point]) -> Sequence[Any]:
        task = self.question, points, self.method, self.depth
        if self.question.ask != "distribution":
            return Points(*task).values(Wanted.FRACTION_OR_DIGITS) if self.takes_bounds else values_at(*task)
        laws = Points(*task).laws(Wanted.FRACTION_OR_DIGITS, _PLACES) if self.takes_bounds else laws_at(*task)
        distributions = []
        for point, law in zip(points, laws):
            if isinstance(law, PartLaw):
                self.parts[_key(point)] = law
                law = Counts(law.ways, sum(law.ways.values()))
            distributions.append(from_law(law))
        return distributions

    def is_partial(self, point: Point) -> bool:
        return _key(point) in self.parts

    def may_go_on(self, point: Point) -> bool:
        """Whether bounds have found only the likely outcomes."""
        part = self.parts.get(_key(point))
        return part is not None and isinstance(part.beside(part.ways), Proved)

    def whole_at(self, points: Sequence[Point]) -> list[Any]:
        """The same for rolls, of which each must be told possible or not. An event gets a chance within its bounds."""
        answers = self.at(points)
        for point in filter(self.is_partial, points):
            raise self.parts[_key(point)].refusal
        return [sum(answer.bounds) / 2 if isinstance(answer, Proved) else answer for answer in answers]

    def of(self, claims: Sequence[Claim], lookup: Lookup = Distribution.__getitem__) -> list[Value]:
        """The exact value that each claim is held against. `lookup` finds that of a single outcome."""
        answers = self.at([claim.point for claim in claims])
        if self.question.ask != "distribution":
            return answers
        lookups: dict[str, Lookup] = {"": lookup, AT_LEAST: Distribution.at_least, AT_MOST: Distribution.at_most}
        values: list[Value] = []
        for claim, distribution in zip(claims, answers):
            if claim.outcome is TOTAL:
                values.append(claim.mass)
            elif part := self.parts.get(_key(claim.point)):
                values += ordered(partial(part.column, [claim.outcome], claim.tail.replace(" ", "-") or "exactly"))
            else:
                values.append(lookups[claim.tail](distribution, claim.outcome))
        return values

    def fractions_of(self, claims: Sequence[Claim], lookup: Lookup = Distribution.__getitem__) -> list[Fraction]:
        """The same for a guess, which is not worth bounds."""
        self.takes_bounds = False
        return list(map(exactly, self.of(claims, lookup)))
