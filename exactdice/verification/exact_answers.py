"""The exact value behind each claim."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from exactdice.algebra.rationals import Number
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.planning.batch import Point, laws_at, values_at
from exactdice.language.question import Question
from exactdice.verification.judging import AT_LEAST, AT_MOST, TOTAL, Claim

Lookup = Callable[[Distribution, Any], Fraction]


def _key(point: Point) -> tuple[Number, ...]:
    return tuple(value for _, value in sorted(point.items()))


class ExactAnswers:
    """The exact answers to one question, each worked out once."""

    def __init__(self, question: Question, method: str | None, depth: int | None) -> None:
        self.question, self.method, self.depth = question, method, depth
        self.known: dict[tuple[Number, ...], Any] = {}

    def at(self, points: Sequence[Point]) -> list[Any]:
        """The number, or the Distribution, at each point."""
        new = {_key(point): point for point in points if _key(point) not in self.known}
        task = self.question, list(new.values()), self.method, self.depth
        answers = map(from_law, laws_at(*task)) if self.question.ask == "distribution" else values_at(*task)
        self.known.update(zip(new, answers))
        return [self.known[_key(point)] for point in points]

    def of(self, claims: Sequence[Claim], lookup: Lookup = Distribution.__getitem__) -> list[Fraction]:
        """The exact value that each claim is held against. `lookup` finds that of a single outcome."""
        answers = self.at([claim.point for claim in claims])
        if self.question.ask != "distribution":
            return answers
        lookups: dict[str, Lookup] = {"": lookup, AT_LEAST: Distribution.at_least, AT_MOST: Distribution.at_most}
        values = []
        for claim, distribution in zip(claims, answers):
            if claim.outcome is TOTAL:
                values.append(claim.mass)
            else:
                values.append(lookups[claim.tail](distribution, claim.outcome))
        return values
