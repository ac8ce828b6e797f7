"""`verify` and `assert_matches`: a function, a distribution or rolls held against the exact answer."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.verification.distribution_shapes import (
    is_continuous,
)
from exactdice.verification.function_checks import QUANTILE, FunctionCheck, Task
from exactdice.verification.function_hunts import by_search
from exactdice.verification.judging import AT_LEAST, AT_MOST, Tolerance, Tolerances
from exactdice.verification.points import as_given
from exactdice.verification.report import Report
from exactdice.verification.rollers import of_rolls

_OPTIONS = ("trials", "alpha", "log", "show", "search", "seed")


def verified(subject: Any, text: str, ranges: Mapping[str, Any], task: Task) -> Report:
    """The report on a function, a distribution or rolls, under the caller's limit."""
    is_data = isinstance(subject, Iterable) and not isinstance(subject, str | bytes)
    if is_continuous(subject):
        raise DiceError("this distribution is continuous, and dice have a discrete one")
    if not (callable(subject) or is_data or hasattr(subject, "pmf")):
        raise DiceError(f"`verify` takes a function first and the question second, not {type(subject).__name__}")
    if hasattr(subject, "pmf") and task.trials is not None:
        raise DiceError("trials applies to a roller or to rolls; leave it out to verify a distribution")
    check = FunctionCheck(subject, text, ranges, task)
    is_tally = isinstance(subject, Counter) and all(isinstance(count, numbers.Integral) for count in subject.values())
    if is_tally or task.trials is not None:
        return of_rolls(check)
    return check.of_figures() if task.search is None else by_search(check)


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
