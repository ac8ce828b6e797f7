"""The exact quantile behind each claim: from the whole distribution, or for a huge count by bisection on bounds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from math import floor
from typing import Any

from exactdice.algebra.quantiles import least_from
from exactdice.algebra.rationals import Number
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.bounds.proved import Proved, Value, compared
from exactdice.engine.bounds.reaching import attempted, bounded, by_bounds
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.batch import Point, naming
from exactdice.errors import DiceError
from exactdice.language.syntax import nodes
from exactdice.language.words import Relation
from exactdice.verification.exact_answers import ExactAnswers, Lookup
from exactdice.verification.judging import Claim

LEVEL = "q"
_QUICK_SECONDS = 0.02


class _NoBoundsError(Exception):
    pass


class ExactQuantiles(ExactAnswers):
    """The least outcome x with P(X <= x) >= q. Each point has its level q beside the question's parameters."""

    has_near_questions = False

    def of(self, claims: Sequence[Claim], lookup: Lookup = Distribution.__getitem__) -> list[Value]:
        return self.at([claim.point for claim in claims])

    def _answers(self, points: Sequence[Point]) -> Sequence[Any]:
        laws: dict[tuple[Any, ...], Distribution] = {}
        quantiles = []
        for point in points:
            with naming(point):
                quantiles.append(Fraction(self._quantile(dict(point), laws)))
        return quantiles

    def _quantile(self, point: dict[str, Any], laws: dict[tuple[Any, ...], Distribution]) -> Number:
        level = point.pop(LEVEL)
        if isinstance(level, str) or not 0 <= level <= 1:
            raise DiceError(f"the level `{LEVEL}` of a quantile lies from 0 to 1")
        key, answer = tuple(point.values()), Answer(self.question, point, self.method, self.depth)
        if key not in laws:
            law = attempted(answer.law, _QUICK_SECONDS) if self.prefers_bounds else answer.law()
            if isinstance(law, DiceError):
                try:
                    return _by_bisection(answer, level)
                except _NoBoundsError:
                    law = answer.afresh().law()
            laws.clear()
            laws[key] = from_law(law)
        outcome = laws[key].quantile(level)
        if not isinstance(outcome, int | Fraction):
            raise DiceError("a quantile can be verified only where the outcomes are numbers")
        return outcome


def _chance(answer: Answer, relation: Relation, outcome: int) -> Value:
    question = answer.question
    event = nodes.Compare((question.body, nodes.Literal(outcome, question.body.at)), (relation,), question.body.at)
    fresh = partial(
        Answer, question._replace(body=event, ask="probability", memo={}), answer.values, None, answer.depth
    )
    proved = bounded(partial(by_bounds, fresh))
    # An event that is certain or impossible needs no bounds.
    chance = proved if isinstance(proved, Proved) else attempted(fresh().value, _QUICK_SECONDS)
    if isinstance(chance, DiceError):
        raise _NoBoundsError
    return chance


def _by_bisection(answer: Answer, level: Number) -> int:
    """Among the whole numbers, outwards from the mean."""

    @cache
    def reaches(relation: Relation, outcome: int) -> bool:
        return compared(_chance(answer, relation, outcome), level) >= (level == 0)

    mean = attempted(Answer(answer.question._replace(ask="mean", memo={}), answer.values, None, answer.depth).value)
    if isinstance(mean, DiceError):
        raise _NoBoundsError
    start, is_enough = floor(mean), partial(reaches, Relation.AT_MOST)
    if is_enough(start):
        least = start + 1 - least_from(1, lambda steps: not is_enough(start - steps))
    else:
        least = least_from(start, is_enough)
    if reaches(Relation.LESS, least):
        raise _NoBoundsError  # The quantile lies between two whole numbers.
    return least
