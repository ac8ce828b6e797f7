"""The exact value behind each claim, and the near questions that a wrong table may answer instead."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import Number, plain, written
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.planning.batch import Point, laws_at, values_at
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.verification.floats import DOUBLE, SINGLE, Precision
from exactdice.verification.judging import AT_LEAST, AT_MOST, TOTAL, Claim, Row, Rules

_NEAR_QUESTIONS_ALLOWANCE = 2  # For guessing what wrong figures fit, beyond twice the work of the check itself.

Lookup = Callable[[Distribution, Any], Fraction]
_Alternative = tuple[str, Callable[[Sequence[Claim]], list[Fraction]]]  # Its name, and its exact values for claims.
_COMPARISON = re.compile(r"([<>=!]=|[<>≥≤≠]|(?<=[\s)])=(?![^;]*;))(\s*)([0-9]{1,9}(?![0-9.]|\s*d))?", re.IGNORECASE)
_SIGNS = ("==", ">=", "<=", ">", "<")
_REWORDED = 4  # So many comparisons are tried, from the end of the question.


def _key(point: Point) -> tuple[Number, ...]:
    return tuple(value for _, value in sorted(point.items()))


class Truths:
    def __init__(self, question: Question, method: str | None, depth: int | None) -> None:
        self.question, self.method, self.depth = question, method, depth
        self.known: dict[tuple[Number, ...], Any] = {}

    def at(self, points: Sequence[Point]) -> list[Any]:
        """The number, or the Distribution, at each point."""
        new = {_key(point): point for point in points if _key(point) not in self.known}
        task = self.question, list(new.values()), self.method, self.depth
        found = map(from_law, laws_at(*task)) if self.question.ask == "distribution" else values_at(*task)
        self.known.update(zip(new, found))
        return [self.known[_key(point)] for point in points]

    def of(self, claims: Sequence[Claim], lookup: Lookup = Distribution.__getitem__) -> list[Fraction]:
        found = self.at([claim.point for claim in claims])
        if self.question.ask != "distribution":
            return found
        tails: dict[str, Lookup] = {"": lookup, AT_LEAST: Distribution.at_least, AT_MOST: Distribution.at_most}
        return [c.mass if c.outcome is TOTAL else tails[c.tail](own, c.outcome) for c, own in zip(claims, found)]


def _reworded(question: Question) -> Iterator[str]:
    """The question with one comparison changed: its number off by one, or another sign. The last one comes first."""
    text = question.text
    for found in reversed(list(_COMPARISON.finditer(text))[-_REWORDED:]):
        sign, blank, number = found.groups()
        other_signs = [f"{other}{blank}{number or ''}" for other in _SIGNS if other != sign]
        # The likelier slips come first.
        if number:
            shifted = [f"{sign}{blank}{int(number) + step}" for step in (1, -1)]
            changes = [*other_signs[:3], *shifted, *other_signs[3:]]
        else:
            changes = [*other_signs, f"{sign} 1 + ", f"{sign} -1 + "]
        for change in changes:
            yield text[: found.start()] + change + text[found.end() :]


def _as_float(value: Number, precision: Precision) -> Number:
    """The nearest float, which is what a program holds when it prints this value. Whole numbers stay."""
    if value.denominator == 1:
        return value
    spacing = precision.spacing(Fraction(value))
    return plain(round(value / spacing) * spacing)


def _at_floats(truths: Truths, wrong: Sequence[Claim]) -> Iterator[_Alternative]:
    """The same question, with each parameter that no float can hold taken as the nearest one."""

    def values(precision: Precision, claims: Sequence[Claim]) -> list[Fraction]:
        points = [{name: _as_float(value, precision) for name, value in claim.point.items()} for claim in claims]
        return truths.of([claim._replace(point=point) for claim, point in zip(claims, points)])

    for precision in (DOUBLE, SINGLE):
        inexact = (pair for claim in wrong for pair in claim.point.items() if _as_float(pair[1], precision) != pair[1])
        for name, value in islice(inexact, 1):
            words = (
                f"this question with each parameter as the nearest {precision.name}. {name} was read as exactly "
                f"{written(value)}; for that {precision.name}, write it in hexadecimal, as C's %a does: "
                f"{float(_as_float(value, precision)).hex()}"
            )
            yield words, partial(values, precision)


def _alternatives(truths: Truths) -> Iterator[_Alternative]:
    question = truths.question

    def changed(change: Callable[[Fraction], Fraction], claims: Sequence[Claim]) -> list[Fraction]:
        return list(map(change, truths.of(claims)))

    def moved(name: str, step: int, claims: Sequence[Claim]) -> list[Fraction]:
        return truths.of([claim._replace(point={**claim.point, name: claim.point[name] + step}) for claim in claims])

    if question.ask in ("probability", "distribution"):
        yield "percentages: each is 100 times the probability", partial(changed, lambda p: 100 * p)
        yield (
            "a fraction of 1 marked as a percentage: each is a hundredth of the probability",
            partial(changed, lambda p: p / 100),
        )
        yield "the complement: each is 1 minus the probability", partial(changed, lambda p: 1 - p)
    if question.ask == "distribution":
        lookups: dict[str, Lookup] = {
            "the chance of at least each outcome": Distribution.at_least,
            "the chance of at most each outcome": Distribution.at_most,
            "the chance of more than each outcome": lambda own, outcome: 1 - own.at_most(outcome),
            "the chance of less than each outcome": lambda own, outcome: 1 - own.at_least(outcome),
            "outcomes that are off by one: each has the chance of the next higher": lambda own, o: own[o + 1],
            "outcomes that are off by one: each has the chance of the next lower": lambda own, o: own[o - 1],
        }
        yield from ((words, partial(truths.of, lookup=lookup)) for words, lookup in lookups.items())
    for text in _reworded(question):
        with suppress(DiceError):
            other = parse(text, question.known)
            if other.ask == question.ask and other.parameters.keys() == question.parameters.keys():
                yield f"`{' '.join(text.split())}`", Truths(other, None, truths.depth).of
    for name in question.parameters:
        for step in (1, -1):
            yield (
                f"this question with {name} off by one: at {name} {'+' if step > 0 else '-'} 1",
                partial(moved, name, step),
            )


def near_question(truths: Truths, rules: Rules, claims: Sequence[Claim], rows: Sequence[Row]) -> str | None:
    """What wrong figures fit throughout, if anything. A few of the wrong ones rule out most guesses cheaply."""
    pairs = [
        (c, row)
        for c, row in zip(claims, rows)
        if c.stated.value is not None and c.outcome is not TOTAL and not c.stated.problem
    ]
    wrong = [claim for claim, row in pairs if not row.ok]
    if not wrong or any(claim.stated.problem == "impossible outcome" for claim in claims):
        return None
    readable = [claim for claim, _ in pairs]
    with limits.within(2 * limits.spent() + _NEAR_QUESTIONS_ALLOWANCE):
        for words, values in chain(_at_floats(truths, wrong), _alternatives(truths)):
            with suppress(DiceError, TypeError):
                if all(all(map(rules.passes, some, values(some))) for some in (wrong[:2], readable)):
                    return f"Every figure fits {words}."
    return None
