"""A function held against the exact answer at every combination of its parameters."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import partial
from math import isfinite
from operator import itemgetter
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import whole
from exactdice.api.distributions import Distribution
from exactdice.api.spans import is_span, without_supplies
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.output.answers import Asked
from exactdice.verification import samples
from exactdice.verification.calling import Caller
from exactdice.verification.distribution_shapes import (
    evaluated,
    is_continuous,
    outcome_of,
    pairs_in,
    quantile_of,
    unlisted,
)
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.exact_quantiles import LEVEL, ExactQuantiles
from exactdice.verification.figures import StatedFigure, returned
from exactdice.verification.floats import nearest_double
from exactdice.verification.hunt_reports import HuntReport, skipping_notes, verdict_on
from exactdice.verification.hunting import Hunt, Space, Verdict
from exactdice.verification.judging import AT_LEAST, AT_MOST, TOTAL, Claim, Row, Tolerance, Tolerances, price_of_judging
from exactdice.verification.points import Between, Values, as_given, as_parameter, depends, points_in
from exactdice.verification.programs import Program, ProgramError
from exactdice.verification.report import Report, rows_for

MISSING = StatedFigure("", Fraction(0), problem="missing outcome")
QUANTILE = "quantile"
_OPTIONS = ("trials", "alpha", "log", "show", "search", "seed")
# The work on the exact answer at one point of a search: so many times an even share of the limit, within these ends.
_SHARES_FOR_A_POINT, _LEAST_SECONDS, _MOST_SECONDS = 4, 0.1, 5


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


def _foresee_outcomes(laws: Sequence[Law]) -> None:
    """A refusal for all the distributions at once can name a limit that is enough."""
    finite = [law for law in laws if isinstance(law, Counts)]
    limits.check(sum(len(law.ways) + 1 for law in finite), 2 * limits.CELLS, "figures")
    limits.foresee(sum(len(law.ways) * price_of_judging(law.bits) for law in finite))


def _is_range(span: Any) -> bool:
    return is_span(span) or isinstance(span, Between)


def _raised(error: BaseException) -> str:
    return f"raised {type(error).__name__}: {error}"[:200]


class _FunctionCheck:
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

    def _asked(self, point: Point) -> Asked:
        values = {name: point[name] for name in self.fixed if name != LEVEL or self.task.show != QUANTILE}
        return Asked(self.exact_answers.question, values, self.exact_answers.depth)

    def _points(self) -> list[Values]:
        points = list(map(self._as_sent, points_in(self.ranges, self._read)))
        varying = {name for name in self.ranges if any(point[name] != points[0][name] for point in points)}
        self._check_that_it_can_vary(varying)
        return points

    def _check_that_it_can_vary(self, names: Iterable[str]) -> None:
        if not self.is_function and any(name != LEVEL or self.task.show != QUANTILE for name in names):
            raise DiceError("only a function can be verified over a range; give each parameter one value")

    def _read(self, value: Any, what: str) -> Any:
        """The function gets the very float that was given, which may be one of NumPy's."""
        number = as_parameter(value, what)
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            self.floats[what, number] = value
        return number

    def _as_sent(self, point: Values) -> Values:
        """A program reads a fraction as a double, so the exact answer is the one for that double."""
        if not isinstance(self.subject, Program):
            return point
        doubles = {name: nearest_double(value) for name, value in point.items() if isinstance(value, Fraction)}
        for name in [name for name, double in doubles.items() if double != point[name]]:
            if not isfinite(doubles[name]):
                raise DiceError(f"`{name}` is too large for a double")
            self.notes.append(f"`{name}` is taken as the nearest double, both by the program and in the exact answer.")
        return point | doubles

    def _arguments(self, point: Point) -> dict[str, Any]:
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

    def _claims_at(self, point: Point, truth: Any) -> list[Claim]:
        task, is_whole = self.task, isinstance(truth, Distribution)
        finish: Callable[[Any], Any] = partial(evaluated, truth=truth, tail=task.tail, log=task.rules.log)
        if not is_whole:
            finish = partial(quantile_of, level=point[LEVEL]) if task.show == QUANTILE else lambda figure: figure
        try:
            result = self.caller(self._arguments(point), finish)
        except ProgramError:
            raise
        except (Exception, SystemExit) as error:
            return [Claim(point, StatedFigure("", None, problem=_raised(error)), TOTAL if is_whole else None)]
        if is_whole:
            return self._of_distribution(result, point, truth)
        return [self._of_quantile(result, point, truth) if task.show == QUANTILE else Claim(point, returned(result))]

    def _running(self) -> AbstractContextManager[object]:
        self.task.rules.check_ask(self.exact_answers.question.ask, self.task.tail)
        if self.task.rules.alpha_chosen:
            raise DiceError("alpha applies to a roller; give its number of trials")
        return self.subject if isinstance(self.subject, Program) else nullcontext()

    def _all_notes(self, rows: Iterable[Row]) -> list[str]:
        is_advised = isinstance(self.subject, Program) and not all(row.ok for row in rows)
        return [*dict.fromkeys(self.notes), *self.caller.notes, *(self.subject.advice() if is_advised else ())]

    def of_figures(self) -> Report:
        claims: list[Claim] = []
        points, running, meter = self._points(), self._running(), limits.current()
        truths = self.exact_answers.at(points)
        _foresee_outcomes([truth._law for truth in truths if isinstance(truth, Distribution)])
        with running:
            if isinstance(self.subject, Program):
                self.subject.send_all(points)
            for meter.done, (point, truth) in enumerate(zip(points, truths)):
                meter.steps = len(points)
                claims += self._claims_at(point, truth)
                limits.check(len(claims), 2 * limits.CELLS, "figures")
        rows = rows_for(claims, self.exact_answers, self.task.rules)
        return Report(self._asked(points[0]), self.exact_answers, self.task.rules, claims, self._all_notes(rows), rows)

    def by_search(self) -> Report:
        task, answers = self.task, self.exact_answers
        budget, seed = whole(task.search, "the number of points to search", 1), whole(task.seed or 0, "the seed")
        limits.check(budget, limits.CELLS, "points")
        share = min(max(_SHARES_FOR_A_POINT * limits.SECONDS / budget, _LEAST_SECONDS), _MOST_SECONDS)
        judged: list[tuple[Claim, Row]] = []
        skipped: list[tuple[Point, DiceError]] = []
        answers.spare_seconds = 0

        def judge(point: Values) -> Verdict | None:
            try:
                with limits.rationed(share * limits.factor()):
                    claims = self._claims_at(point, *answers.at([point]))
                    rows = rows_for(claims, answers, task.rules)
            except ProgramError:
                raise
            except DiceError as error:
                skipped.append((point, error.with_traceback(None)))
                return None
            finally:
                answers.forget()
            # Of a whole distribution, the worst figure stands for its point.
            verdict, claim, row = max(
                zip(map(partial(verdict_on, task.rules), claims, rows), claims, rows), key=itemgetter(0)
            )
            judged.append((claim, row))
            return verdict

        space = Space(self.ranges, self._read, self._as_sent)
        self._check_that_it_can_vary(space.varying)
        with self._running():
            hunt = Hunt(space, judge, budget, seed)
        self.notes += skipping_notes(skipped, len(judged))
        claims, rows = zip(*judged)
        return HuntReport(self._asked(claims[0].point), answers, task.rules, judged, self._all_notes(rows), hunt)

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
            outcome = roll if type(roll) is int else outcome_of(roll, self.exact_answers.question.labels)
            tally[outcome] += 1
            if tally[outcome] == 1 and not truth[outcome]:
                self.notes.append(f"Roll {tally.total():,} cannot happen, so the trials ended there.")
                break
        return tally

    def _counted(self) -> samples.Tally:
        tally: Counter[Any] = Counter()
        for key, count in self.subject.items():
            tally[outcome_of(key, self.exact_answers.question.labels)] += whole(count, "a count of rolls", 0)
        return +tally

    def of_rolls(self) -> Report:
        samples.check_ask(self.exact_answers, self.task.rules)
        trials = None if self.task.trials is None else whole(self.task.trials, "the number of trials", 1)
        points = self._points()
        limits.check((trials or 0) * len(points), limits.TRIALS, "trials")
        tallies = []
        for point, truth in zip(points, self.exact_answers.whole_at(points)):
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
        return samples.report_on(self._asked(points[0]), self.exact_answers, self.task.rules, tallies, self.notes)


def verified(subject: Any, text: str, ranges: Mapping[str, Any], task: Task) -> Report:
    """The report on a function, a distribution or rolls, under the caller's limit."""
    is_data = isinstance(subject, Iterable) and not isinstance(subject, str | bytes)
    if is_continuous(subject):
        raise DiceError("this distribution is continuous, and dice have a discrete one")
    if not (callable(subject) or is_data or hasattr(subject, "pmf")):
        raise DiceError(f"`verify` takes a function first and the question second, not {type(subject).__name__}")
    if hasattr(subject, "pmf") and task.trials is not None:
        raise DiceError("trials applies to a roller or to rolls; leave it out to verify a distribution")
    check = _FunctionCheck(subject, text, ranges, task)
    is_tally = isinstance(subject, Counter) and all(isinstance(count, numbers.Integral) for count in subject.values())
    if is_tally or task.trials is not None:
        return check.of_rolls()
    return check.of_figures() if task.search is None else check.by_search()


def shown_by(show: object) -> str:
    """The tail or the quantile that the option `show` asks for, or nothing for single outcomes."""
    words = str(show).replace("-", " ").replace("_", " ")
    if words not in ("exactly", AT_LEAST, AT_MOST, QUANTILE):
        raise DiceError(f"`show` is exactly, at-least, at-most or quantile, not {show!r}")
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
    is a roller, and `alpha` its chance of a false alarm. `log=True` is for logarithms, and `show` for running totals
    or quantiles. `search=N` tries N points in place of all, and hunts for the worst; `seed` chooses another hunt.

    >>> verify(lambda n: 1 - (5 / 6) ** n, "count(n d6, 6) >= 1", n=range(1, 50)).ok
    True
    """
    with limits.Meter(limit):
        # A question's own parameter keeps its name, even if that is an option's.
        named = [name for name in _OPTIONS if name in ranges]
        taken = parse(question, as_given(ranges)).parameters if named else {}
        options = {name: ranges.pop(name) for name in named if name not in taken}
        rules = Tolerances(ulps, rel, abs, options.get("alpha"), bool(options.get("log")))
        show = shown_by(options.get("show", "exactly"))
        task = Task(rules, method, depth, options.get("trials"), show, options.get("search"), options.get("seed"))
        return verified(function, question, ranges, task)


def assert_matches(function: Callable[..., Any] | Any, question: str, /, **options: Any) -> None:
    """`verify` for a test: an AssertionError shows the worst points."""
    __tracebackhide__ = True
    report = verify(function, question, **options)
    if not report.ok:
        raise AssertionError(str(report))
