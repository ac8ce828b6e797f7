"""A function or a program, with its question and its ranges: what it claims at each point."""

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import partial
from math import isfinite
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.api.distributions import Distribution
from exactdice.api.spans import is_span, without_supplies
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.output.answers import Asked
from exactdice.verification.calling import Caller
from exactdice.verification.distribution_shapes import (
    evaluated,
    outcome_of,
    pairs_in,
    quantile_of,
    unlisted,
)
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.exact_quantiles import LEVEL, ExactQuantiles
from exactdice.verification.figures import StatedFigure, returned
from exactdice.verification.floats import DOUBLE, SINGLE, nearest_double
from exactdice.verification.judging import TOTAL, Claim, Row, Tolerances, price_of_judging
from exactdice.verification.points import Between, Values, as_given, as_parameter, depends, points_in
from exactdice.verification.programs import Program, ProgramError
from exactdice.verification.report import Report, rows_for

MISSING = StatedFigure("", Fraction(0), problem="missing outcome")
QUANTILE = "quantile"


class Task(NamedTuple):
    """How a function is to be verified."""

    rules: Tolerances
    method: str | None
    depth: int | None
    trials: object = None  # With this, the function is a roller.
    show: str = ""  # The figures of a distribution are running totals, or quantiles.
    search: object = None  # The number of points to try, in place of all.
    seed: object = None

    @property
    def tail(self) -> str:
        return "" if self.show == QUANTILE else self.show


def _total(point: Point, claims: list[Claim], truth: Distribution, rules: Tolerances) -> Claim:
    """The claim that a distribution's figures add up to 1. Their sum may be off by what they all may."""
    precision = claims[0].stated.precision if claims else MISSING.precision
    total = sum((claim.stated.value or 0 for claim in claims), Fraction(0))
    slack = sum((rules.allowed(claim.stated, truth[claim.outcome]) for claim in claims), Fraction(0))
    mass = Fraction(1)
    if not isinstance(truth._law, Counts):
        # No list holds all of an endless distribution.
        mass = Fraction(sum(truth[outcome] for outcome in {claim.outcome for claim in claims}))
    stated = StatedFigure(repr(float(min(total, 10**300))), Fraction(total), precision=precision)
    return Claim(point, stated, TOTAL, mass=mass, slack=slack)


def foresee_outcomes(truths: Sequence[Any]) -> None:
    """A refusal for all the distributions at once can name a limit that is enough."""
    laws = [truth._law for truth in truths if isinstance(truth, Distribution)]
    finite = [law for law in laws if isinstance(law, Counts)]
    limits.check(sum(len(law.ways) + 1 for law in finite), 2 * limits.CELLS, "figures")
    limits.foresee(sum(len(law.ways) * price_of_judging(law.bits) for law in finite))


def _is_range(span: Any) -> bool:
    return is_span(span) or isinstance(span, Between)


def raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}"[:200]


class FunctionCheck:
    """One verification. Its subject is a function or a program, or else a distribution or rolls as they are."""

    def __init__(self, subject: Any, text: str, ranges: Mapping[str, Any], task: Task) -> None:
        self.subject, self.task, self.notes = subject, task, list[str]()
        level = [LEVEL] * (task.show == QUANTILE)
        question = parse(text, {name: span for name, span in as_given(ranges).items() if name not in level})
        self.ranges = ranges = without_supplies(ranges, [question])
        self._check_task(question)
        parameter_values(question, {name: 0 for name in ranges if name not in level})
        self.fixed = [name for name, span in ranges.items() if not _is_range(span) and not depends(span, ranges)]
        # A family such as SciPy's `binom` or `Binomial` is a function that gives a distribution.
        is_family = isinstance(subject, type) or getattr(subject, "shapes", None)
        self.is_function = callable(subject) and bool(is_family or not hasattr(subject, "pmf"))
        function = subject if self.is_function else lambda **_: subject
        is_given_level = level and not is_family
        passed = [name for name in ranges if name not in level or is_given_level]
        self.caller: Any = subject if isinstance(subject, Program) else Caller(function, passed, [*self.fixed, *level])
        self.floats: dict[tuple[str, Any], Any] = {}
        answers = ExactQuantiles if level else ExactAnswers
        self.exact_answers = answers(
            question, task.method, checked_depth(task.depth), is_for_floats=task.trials is None
        )

    def _check_task(self, question: Question) -> None:
        task = self.task
        if task.seed is not None and task.search is None:
            raise DiceError("a seed applies to a search; give its number of points, such as search=400")
        if task.search is not None and task.trials is not None:
            raise DiceError("a search looks for floating-point error, and so takes no trials")
        if task.show == QUANTILE:
            if question.ask != "distribution" or task.rules.log or task.trials is not None:
                raise DiceError("a quantile is of a distribution, such as `count(n d6, 6)`, and takes no log or trials")
            if LEVEL in question.parameters:
                raise DiceError(f"`{LEVEL}` is the level of the quantile; give the question's `{LEVEL}` another name")
            if LEVEL not in self.ranges:
                raise DiceError(f"a quantile needs its level: give `{LEVEL}` a value or a range")
        elif isinstance(self.subject, Program) and (question.ask == "distribution" or task.trials is not None):
            raise DiceError(
                "a program gives one figure for each point: ask for a chance, as in `2d6 == k`, or pipe its "
                "distribution or its rolls to `verify`"
            )

    def asked_at(self, point: Point) -> Asked:
        values = {name: point[name] for name in self.fixed if name != LEVEL or self.task.show != QUANTILE}
        return Asked(self.exact_answers.question, values, self.exact_answers.depth)

    def points(self) -> list[Values]:
        points = list(map(self.as_sent, points_in(self.ranges, self.read)))
        varying = {name for name in self.ranges if any(point[name] != points[0][name] for point in points)}
        self.check_that_it_can_vary(varying)
        return points

    def check_that_it_can_vary(self, names: Iterable[str]) -> None:
        if not self.is_function and any(name != LEVEL or self.task.show != QUANTILE for name in names):
            raise DiceError("only a function can be verified over a range; give each parameter one value")

    def read(self, value: Any, what: str) -> Any:
        """The function gets the very float that was given, which may be one of NumPy's."""
        number = as_parameter(value, what)
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            self.floats[what, number] = value
        return number

    def as_sent(self, point: Values) -> Values:
        """A program reads a fraction as a float, so the exact answer is the one for that float."""
        if not isinstance(self.subject, Program):
            return point
        precision = SINGLE if self.subject.is_float32 else DOUBLE
        fractions = {name: Fraction(value) for name, value in point.items() if isinstance(value, Fraction | float)}
        doubles = {name: nearest_double(precision.nearest(value)) for name, value in fractions.items()}
        for name in [name for name, double in doubles.items() if double != point[name]]:
            if not isfinite(doubles[name]):
                raise DiceError(f"`{name}` is too large for a double")
            self.notes.append(f"`{name}` is sent as the nearest {precision.name}, and the exact answer is for that.")
        return point | doubles

    def arguments(self, point: Point) -> dict[str, Any]:
        return {name: self.floats.get((f"`{name}`", value), value) for name, value in point.items()}

    def _of_distribution(self, result: Any, point: Point, truth: Distribution) -> list[Claim]:
        labels, rules, tail = self.exact_answers.question.labels, self.task.rules, self.task.tail
        are_masses = not (tail or rules.log)
        try:
            pairs = pairs_in(result, truth, are_masses, self.notes)
            claims = [Claim(point, returned(value), outcome_of(key, labels), tail=tail) for key, value in pairs]
        except DiceError:
            raise
        except (TypeError, ValueError):
            hint = "; for a roller, give trials" if isinstance(result, numbers.Integral) else ""
            return [Claim(point, StatedFigure(repr(result)[:40], None, problem=f"not a distribution{hint}"), TOTAL)]
        if tail and claims:
            return claims
        precisions = {claim.stated.precision for claim in claims}
        coarsest = min(precisions, key=lambda precision: precision.bits, default=MISSING.precision)
        zero = MISSING._replace(precision=coarsest, value=None if rules.log else MISSING.value)
        missing = unlisted(truth, (claim.outcome for claim in claims), self.exact_answers.may_go_on(point))
        claims += [Claim(point, zero, outcome) for outcome in missing]
        if are_masses and not self.exact_answers.is_partial(point):
            claims.append(_total(point, claims, truth, rules))
        return claims

    def _of_quantile(self, result: Any, point: Point, truth: Fraction) -> Claim:
        stated = returned(result)._replace(rule=QUANTILE)
        if point[LEVEL] == 0 and stated.value == truth - 1:
            self.notes.append(f"At {LEVEL} = 0, one below the lowest outcome counts as right, as in SciPy.")
            stated = stated._replace(value=truth)
        return Claim(point, stated)

    def claims_at(self, point: Point, truth: Any) -> list[Claim]:
        task, is_whole = self.task, isinstance(truth, Distribution)
        finish: Callable[[Any], Any] = partial(evaluated, truth=truth, tail=task.tail, log=task.rules.log)
        if not is_whole:
            finish = partial(quantile_of, level=point[LEVEL]) if task.show == QUANTILE else lambda figure: figure
        try:
            result = self.caller(self.arguments(point), finish)
        except ProgramError:
            raise
        except (Exception, SystemExit) as error:
            return [Claim(point, StatedFigure("", None, problem=raised(error)), TOTAL if is_whole else None)]
        if is_whole:
            return self._of_distribution(result, point, truth)
        return [self._of_quantile(result, point, truth) if task.show == QUANTILE else Claim(point, returned(result))]

    def running(self) -> AbstractContextManager[object]:
        self.task.rules.check_ask(self.exact_answers.question.ask, self.task.tail)
        if self.task.rules.alpha_chosen:
            raise DiceError("alpha applies to a roller; give its number of trials")
        return self.subject if isinstance(self.subject, Program) else nullcontext()

    def all_notes(self, rows: Iterable[Row]) -> list[str]:
        is_advised = isinstance(self.subject, Program) and not all(row.ok for row in rows)
        return [*dict.fromkeys(self.notes), *self.caller.notes, *(self.subject.advice() if is_advised else ())]

    def of_figures(self) -> Report:
        claims: list[Claim] = []
        points, running, meter = self.points(), self.running(), limits.current()
        truths = self.exact_answers.at(points)
        foresee_outcomes(truths)
        with running:
            if isinstance(self.subject, Program):
                self.subject.send_all(points)
            for meter.done, (point, truth) in enumerate(zip(points, truths)):
                meter.steps = len(points)
                claims += self.claims_at(point, truth)
                limits.check(len(claims), 2 * limits.CELLS, "figures")
        rows = rows_for(claims, self.exact_answers, self.task.rules)
        return Report(self.asked_at(points[0]), self.exact_answers, self.task.rules, claims, self.all_notes(rows), rows)
