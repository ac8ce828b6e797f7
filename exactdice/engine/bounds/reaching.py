"""The way to an answer: by its fraction where that is quick or wanted, and otherwise by bounds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from math import inf
from typing import TypeVar

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.planning.answer import Answer
from exactdice.errors import (
    DiceError,
    EndlessRollError,
    ImpossibleGivenError,
    LimitError,
    NoExactMethodError,
    UndefinedError,
)

QUICK_SECONDS = 0.1  # Where only digits are asked, a fraction that takes longer gives way to bounds.

Result = TypeVar("Result")


def is_out_of_reach(error: DiceError) -> bool:
    """Whether the question has an answer, for all that this error says."""
    from exactdice.engine.games.problems import NoLawError

    return isinstance(error, LimitError | NoExactMethodError | EndlessRollError | NoLawError)


def attempted(work: Callable[[], Result], seconds: float = inf) -> Result | DiceError:
    """The result of exact work, or why it is out of reach. A short attempt that fails leaves the limits whole."""
    meter = limits.current()
    before = meter.spent
    try:
        with limits.Meter(), limits.within(seconds):
            return work()
    except DiceError as error:
        if not is_out_of_reach(error):
            raise
        if seconds < inf:
            meter.spent = before
        error.__context__ = None  # A traceback would keep all the work alive.
        return error.with_traceback(None)


def _narrowing(fresh: Callable[[], Answer]) -> Iterator[Interval]:
    from exactdice.engine.bounds.narrowing import narrowing  # An exact answer does not need the sources.

    yield from narrowing(fresh())


def by_bounds(fresh: Callable[[], Answer], fraction: Callable[[], Fraction]) -> Proved | DiceError | None:
    """The first bounds on an answer, or why there are none. None if no source applies."""
    rounds = _narrowing(fresh)
    try:
        with limits.Meter(), limits.for_bounds():
            bounds = next(rounds, None)
    except (UndefinedError, ImpossibleGivenError):
        raise
    except DiceError as error:
        error.__context__ = None
        return error.with_traceback(None)
    if bounds is None:
        return None
    value = Proved(bounds, partial(_narrowing, fresh), fraction)
    value.rounds = rounds
    return value


def final_refusal(of_fraction: DiceError, of_bounds: DiceError | None) -> DiceError:
    """Where both ways are past the limits, that of the bounds is the nearer."""
    return of_bounds if isinstance(of_bounds, LimitError) else of_fraction


def _exact_value(answer: Answer) -> Fraction:
    return answer.afresh().value()


def value_of(answer: Answer, only_digits: bool = True) -> Value:
    """The probability, mean or variance. Unless `only_digits` are asked, it is a fraction wherever it can be."""
    if answer.planner.method:
        return answer.value()
    exact = attempted(answer.value, QUICK_SECONDS if only_digits else inf)
    if not isinstance(exact, DiceError):
        return exact
    is_final = not (only_digits and isinstance(exact, LimitError))
    answer.forget()
    value = by_bounds(answer.afresh, partial(_exact_value, answer))
    if isinstance(value, Proved):
        value.refusal = exact if is_final else None
        return value
    if not is_final:
        exact = attempted(answer.value)
    if isinstance(exact, DiceError):
        raise final_refusal(exact, value)
    return exact


def _may_have_digits(answer: Answer) -> bool:
    """Whether a source of bounds takes the question up. It is not given the time to finish."""
    from exactdice.engine.bounds.narrowing import known_laws, narrowing

    source = known_laws if answer.question.ask == "distribution" else narrowing
    try:
        with limits.Meter(limits.factor()), limits.within(QUICK_SECONDS):
            return any(True for _ in source(answer.afresh()))
    except DiceError as error:
        return isinstance(error, LimitError) and limits.TOO_FAR not in str(error)


def with_offer(error: DiceError, answer: Answer) -> DiceError:
    """The refusal of a fraction, which offers the digits if they may be had."""
    if answer.planner.method or not is_out_of_reach(error) or not _may_have_digits(answer):
        return error
    in_python = "`table` with style='decimal'" if answer.question.ask == "distribution" else "`bounds`"
    offer = f"for proved digits, use --as decimal (in Python, {in_python})"
    if isinstance(error, NoExactMethodError):
        return NoExactMethodError(error.subject, f"{offer}; {error.advice}")
    first_line, *others = str(error).replace(f"; {limits.TOO_FAR}", "").split("\n")
    return type(error)("\n".join([f"{first_line}; {offer}", *others]))


@contextmanager
def offering_digits(answer: Answer) -> Iterator[None]:
    try:
        with limits.Meter():
            yield
    except DiceError as error:
        raise with_offer(error, answer) from None
