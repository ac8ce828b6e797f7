"""A function held against the exact answer at every combination of its parameters."""

import inspect
import numbers
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import Number, exact, plain
from exactdice.algebra.symbols import Symbols
from exactdice.api.distributions import Distribution
from exactdice.design.spans import Span, is_span, points_of, values_of, without_supplies
from exactdice.errors import DiceError
from exactdice.render.answers import Asked
from exactdice.solver.answer import checked_depth, parameter_values
from exactdice.solver.batch import Point
from exactdice.syntax.parser import parse
from exactdice.verification.figures import Stated, returned
from exactdice.verification.floats import rational_in
from exactdice.verification.judging import TOTAL, Claim, Rules, Tolerance
from exactdice.verification.report import Report
from exactdice.verification.truths import Truths

MISSING = Stated("", Fraction(0), problem="missing outcome")


def unlisted(truth: Distribution, listed: Iterable[Any]) -> list[Any]:
    """The possible outcomes that a list lacks; of endless ones, those between its ends."""
    known, law = set(listed), truth._law
    if isinstance(law, Counts):
        return [outcome for outcome in truth if outcome not in known]
    ends = [outcome for outcome in known if isinstance(outcome, int | Fraction)] or [0]
    low, high = (own if isinstance(end, float) else end for own, end in ((min(ends), law.low), (max(ends), law.high)))
    return [outcome for outcome, _ in law.window(low, high) if outcome not in known]


def _outcome(key: Any, labels: Collection[str]) -> Any:
    """A string is a label if the question has that label, and else a number if it reads as one."""
    if isinstance(key, tuple | list):
        return tuple(_outcome(member, labels) for member in key)
    if isinstance(key, Symbols) or (isinstance(key, str) and key in labels):
        return key
    with suppress(ValueError):
        return plain(rational_in(key)[0])
    return str(key)


def _of_distribution(result: Any, point: Point, truth: Distribution, labels: Collection[str]) -> Iterator[Claim]:
    """A mapping from outcome to probability, pairs of them, or a list whose places are the outcomes from 0."""
    try:
        items = list(result.items() if hasattr(result, "items") else result)
        paired = hasattr(result, "items") or all(isinstance(item, tuple | list) for item in items)
        pairs = [(_outcome(key, labels), returned(value)) for key, value in (items if paired else enumerate(items))]
    except (TypeError, ValueError) as error:
        if isinstance(error, DiceError):
            raise
        yield Claim(point, Stated(repr(result)[:40], None, problem="not a distribution"), TOTAL)
        return
    yield from (Claim(point, stated, outcome) for outcome, stated in pairs)
    precision = min((stated.precision for _, stated in pairs), key=lambda own: own.bits, default=MISSING.precision)
    yield from (Claim(point, MISSING._replace(precision=precision), o) for o in unlisted(truth, (o for o, _ in pairs)))
    total = sum((stated.value or 0 for _, stated in pairs), Fraction(0))
    yield Claim(point, returned(total)._replace(text=repr(float(min(total, 10**300))), precision=precision), TOTAL)


def _check_callable(function: object) -> None:
    if not callable(function):
        raise DiceError(f"`verify` takes a function first and the question second, not {type(function).__name__}")


def _accepted(function: Callable[..., Any], names: Iterable[str], fixed: Iterable[str]) -> list[str]:
    """The parameters to pass: all of them, less the fixed ones that the function does not take."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):
        return list(names)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    passed = [name for name in names if takes_any or name in signature.parameters or name not in fixed]
    try:
        signature.bind(**dict.fromkeys(passed))
    except TypeError as error:
        raise DiceError(
            f"the function is called with {', '.join(passed) or 'no arguments'} by name, but: {error}"
        ) from None
    return passed


def verified(
    function: Callable[..., Any],
    text: str,
    ranges: Mapping[str, Span],
    rules: Rules,
    method: str | None,
    depth: int | None,
) -> Report:
    floats: dict[tuple[str, Number], Any] = {}

    def read(value: Any, what: str) -> Number:
        # The function gets the very float, so the exact answer is the one for that float's own value.
        if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
            with suppress(ValueError):
                floats[what, number := plain(rational_in(value)[0])] = value
                return number
        return exact(value, what)

    _check_callable(function)
    question = parse(text, ranges)
    ranges = without_supplies(ranges, [question])
    fixed = [name for name, given in ranges.items() if not is_span(given)]
    passed = _accepted(function, ranges, fixed)
    parameter_values(question, dict.fromkeys(ranges, 0))
    points = points_of({name: values_of(name, given, read) for name, given in ranges.items()})
    truths = Truths(question, method, checked_depth(depth))
    claims: list[Claim] = []
    whole_distribution, meter = question.ask == "distribution", limits.current()
    for meter.done, (point, truth) in enumerate(zip(points, truths.at(points))):
        meter.steps = len(points)
        try:
            result = function(**{name: floats.get((f"`{name}`", point[name]), point[name]) for name in passed})
            result = list(result) if isinstance(result, Iterator) and whole_distribution else result
        except (Exception, SystemExit) as error:
            failure = Stated("", None, problem=f"raised {type(error).__name__}: {error}"[:200])
            claims.append(Claim(point, failure, TOTAL if whole_distribution else None))
        else:
            if whole_distribution:
                claims += _of_distribution(result, point, truth, question.labels)
            else:
                claims.append(Claim(point, returned(result)))
        limits.check(len(claims), 2 * limits.CELLS, "figures")
    return Report(Asked(question, {name: points[0][name] for name in fixed}, truths.depth), truths, rules, claims, [])


def verify(
    function: Callable[..., Any],
    question: str,
    /,
    *,
    ulps: Tolerance | None = None,
    rel: Tolerance | None = None,
    abs: Tolerance | None = None,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Span,
) -> Report:
    """Call the function with each combination of the parameters, by name, and compare with the exact answer.

    A value passes if it meets any tolerance that is given; with none, a relative 1e-12.

    >>> verify(lambda n: 1 - (5 / 6) ** n, "count(n d6, 6) >= 1", n=range(1, 50)).ok
    True
    """
    with limits.Meter(limit):
        return verified(function, question, ranges, Rules(ulps, rel, abs), method, depth)


def assert_matches(function: Callable[..., Any], question: str, /, **options: Any) -> None:
    """`verify` for a test: an AssertionError shows the worst points."""
    __tracebackhide__ = True
    report = verify(function, question, **options)
    if not report.ok:
        raise AssertionError(str(report))
