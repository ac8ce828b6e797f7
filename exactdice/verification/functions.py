"""A function held against the exact answer at every combination of its parameters."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import Number, exact, int_if_whole, whole
from exactdice.api.distributions import Distribution
from exactdice.api.spans import is_span, without_supplies
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.output.answers import Asked
from exactdice.verification import samples
from exactdice.verification.calling import Caller
from exactdice.verification.distribution_shapes import evaluated, outcome_of, pairs_in, unlisted
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.figures import StatedFigure, returned
from exactdice.verification.floats import rational_in
from exactdice.verification.judging import AT_LEAST, AT_MOST, TOTAL, Claim, Tolerance, Tolerances
from exactdice.verification.points import as_given, depends, points_in
from exactdice.verification.report import Report

MISSING = StatedFigure("", Fraction(0), problem="missing outcome")
_OPTIONS = ("trials", "alpha", "log", "show")


class Task(NamedTuple):
    """How a function is to be verified."""

    rules: Tolerances
    method: str | None
    depth: int | None
    trials: object = None  # With this, the function is a roller.
    tail: str = ""  # The figures of a distribution are running totals.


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


def _raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}"[:200]


class _FunctionCheck:
    """One verification. Its subject is a function, or else a distribution or rolls that were given as they are."""

    def __init__(self, subject: Any, text: str, ranges: Mapping[str, Any], task: Task) -> None:
        self.subject, self.task, self.notes = subject, task, list[str]()
        question = parse(text, as_given(ranges))
        self.ranges = ranges = without_supplies(ranges, [question])
        fixed = [name for name, span in ranges.items() if not is_span(span) and not depends(span, ranges)]
        is_function = callable(subject) and not hasattr(subject, "pmf")
        self.caller = Caller(subject if is_function else lambda **_: subject, ranges, fixed)
        parameter_values(question, dict.fromkeys(ranges, 0))
        self.floats: dict[tuple[str, Number], Any] = {}
        self.points = points_in(ranges, self._read)
        if not is_function and len(self.points) > 1:
            raise DiceError("only a function can be verified over a range; give each parameter one value")
        self.exact_answers = ExactAnswers(question, task.method, checked_depth(task.depth))
        first_point = self.points[0]
        self.asked = Asked(question, {name: first_point[name] for name in fixed}, self.exact_answers.depth)

    def _read(self, value: Any, what: str) -> Number:
        # The function gets the very float, so the exact answer is the one for that float's own value.
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            with suppress(ValueError):
                number = int_if_whole(rational_in(value)[0])
                self.floats[what, number] = value
                return number
        return exact(value, what)

    def _arguments(self, point: Point) -> dict[str, Any]:
        return {name: self.floats.get((f"`{name}`", value), value) for name, value in point.items()}

    def _of_distribution(self, result: Any, point: Point, truth: Distribution) -> list[Claim]:
        labels, rules, tail = self.asked.question.labels, self.task.rules, self.task.tail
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

    def of_figures(self) -> Report:
        claims: list[Claim] = []
        whole_distribution, meter, task = self.asked.question.ask == "distribution", limits.current(), self.task
        task.rules.check_ask(self.asked.question.ask, task.tail)
        if task.rules.alpha_chosen:
            raise DiceError("alpha applies to a roller; give its number of trials")
        for meter.done, (point, truth) in enumerate(zip(self.points, self.exact_answers.at(self.points))):
            meter.steps = len(self.points)
            finish = partial(evaluated, truth=truth, tail=task.tail, log=task.rules.log)
            try:
                result = self.caller(self._arguments(point), finish if whole_distribution else lambda figure: figure)
            except (Exception, SystemExit) as error:
                failure = StatedFigure("", None, problem=_raised(error))
                claims.append(Claim(point, failure, TOTAL if whole_distribution else None))
                continue
            if whole_distribution:
                claims += self._of_distribution(result, point, truth)
            else:
                claims.append(Claim(point, returned(result)))
            limits.check(len(claims), 2 * limits.CELLS, "figures")
        return Report(
            self.asked, self.exact_answers, task.rules, claims, [*dict.fromkeys(self.notes), *self.caller.notes]
        )

    def _rolls(self, point: Point, trials: int) -> Iterator[Any]:
        """An exception is an outcome that cannot happen."""
        arguments = self._arguments(point)
        for _ in range(trials):
            try:
                yield self.caller.call_unconverted(arguments)
            except (Exception, SystemExit) as error:
                yield _raised(error)

    def _tally(self, rolls: Iterable[Any], truth: Distribution) -> samples.Tally:
        tally: Counter[Any] = Counter()
        for roll in rolls:
            outcome = roll if type(roll) is int else outcome_of(roll, self.asked.question.labels)
            tally[outcome] += 1
            if tally[outcome] == 1 and not truth[outcome]:
                self.notes.append(f"Roll {tally.total():,} cannot happen, so the trials ended there.")
                break
        return tally

    def _counted(self) -> samples.Tally:
        tally: Counter[Any] = Counter()
        for key, count in self.subject.items():
            tally[outcome_of(key, self.asked.question.labels)] += whole(count, "a count of rolls", 0)
        return +tally

    def of_rolls(self) -> Report:
        samples.check_ask(self.exact_answers, self.task.rules)
        trials = None if self.task.trials is None else whole(self.task.trials, "the number of trials", 1)
        limits.check((trials or 0) * len(self.points), limits.TRIALS, "trials")
        tallies = []
        for point, truth in zip(self.points, self.exact_answers.whole_at(self.points)):
            if hasattr(self.subject, "items"):
                tally, made = self._counted(), sum(self.subject.values())
            elif callable(self.subject):
                tally, made = self._tally(self._rolls(point, trials or 0), samples.as_distribution(truth)), trials
            else:
                rolls = list(self.subject)
                tally, made = self._tally(rolls, samples.as_distribution(truth)), len(rolls)
            if trials not in (None, made):
                raise DiceError(f"there are {made:,} rolls, but trials is {trials:,}")
            tallies.append((point, tally))
        return samples.report_on(self.asked, self.exact_answers, self.task.rules, tallies, self.notes)


def verified(subject: Any, text: str, ranges: Mapping[str, Any], task: Task) -> Report:
    """The report on a function, a distribution or rolls, under the caller's limit."""
    is_data = isinstance(subject, Iterable) and not isinstance(subject, str | bytes)
    if hasattr(subject, "pdf"):
        raise DiceError("this distribution is continuous, and dice have a discrete one")
    if not (callable(subject) or is_data or hasattr(subject, "pmf")):
        raise DiceError(f"`verify` takes a function first and the question second, not {type(subject).__name__}")
    if hasattr(subject, "pmf") and task.trials is not None:
        raise DiceError("trials applies to a roller or to rolls; leave it out to verify a distribution")
    check = _FunctionCheck(subject, text, ranges, task)
    is_tally = isinstance(subject, Counter) and all(isinstance(count, numbers.Integral) for count in subject.values())
    return check.of_rolls() if is_tally or task.trials is not None else check.of_figures()


def tail_for(show: object) -> str:
    """The tail that the option `show` asks for, or nothing for single outcomes."""
    words = str(show).replace("-", " ").replace("_", " ")
    if words not in ("exactly", AT_LEAST, AT_MOST):
        raise DiceError(f"`show` is exactly, at-least or at-most, not {show!r}")
    return "" if words == "exactly" else words


def verify(
    function: Callable[..., Any] | Any,
    question: str,
    /,
    *,
    ulps: Tolerance | None = None,
    rel: Tolerance | None = None,
    abs: Tolerance | None = None,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Any,
) -> Report:
    """Call the function with each combination of the parameters, by name, and compare with the exact answer.

    A value passes if it meets any tolerance that is given; with none, a relative 1e-12. With `trials=N` the function
    is a roller, and `alpha` its chance of a false alarm. `log=True` is for logarithms, and `show` for running totals.

    >>> verify(lambda n: 1 - (5 / 6) ** n, "count(n d6, 6) >= 1", n=range(1, 50)).ok
    True
    """
    with limits.Meter(limit):
        # A question's own parameter keeps its name, even if that is an option's.
        named = [name for name in _OPTIONS if name in ranges]
        taken = parse(question, as_given(ranges)).parameters if named else {}
        options = {name: ranges.pop(name) for name in named if name not in taken}
        rules = Tolerances(ulps, rel, abs, options.get("alpha"), bool(options.get("log")))
        task = Task(rules, method, depth, options.get("trials"), tail_for(options.get("show", "exactly")))
        return verified(function, question, ranges, task)


def assert_matches(function: Callable[..., Any] | Any, question: str, /, **options: Any) -> None:
    """`verify` for a test: an AssertionError shows the worst points."""
    __tracebackhide__ = True
    report = verify(function, question, **options)
    if not report.ok:
        raise AssertionError(str(report))
