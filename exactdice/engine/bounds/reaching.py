"""The way to one answer: by its fraction where that is quick or wanted, and otherwise by bounds."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from enum import Enum, auto
from fractions import Fraction
from functools import partial
from math import inf
from typing import TYPE_CHECKING, TypeVar

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.planning.answer import Answer
from exactdice.errors import (
    AtPointError,
    DiceError,
    EndlessRollError,
    ImpossibleGivenError,
    LimitError,
    NoExactMethodError,
    UndefinedError,
)
from exactdice.language.core.translation import translated

if TYPE_CHECKING:
    from exactdice.engine.games.entrances import Games

QUICK_SECONDS = 0.1  # Where only digits are asked, a fraction that takes longer gives way to bounds.
_DEEP_SECONDS = 3  # The same for a deep and narrow game, which gains little from arrays,
_ENDLESS_SECONDS = 1  # and for endless dice, whose bounds take several exact counts.
_DEEP_FRONTIERS = 150
_WIDE_FRONTIER = 40  # Nodes.

Result = TypeVar("Result")


class Wanted(Enum):
    FRACTION = auto()  # Or a refusal.
    FRACTION_OR_DIGITS = auto()  # The fraction wherever it is within the limits.
    DIGITS = auto()  # By the quicker way.


def is_out_of_reach(error: DiceError) -> bool:
    """Whether the question has an answer, for all that this error says."""
    from exactdice.engine.games.problems import NoLawError

    if isinstance(error, AtPointError):
        return is_out_of_reach(error.error)
    return isinstance(error, LimitError | NoExactMethodError | EndlessRollError | NoLawError)


def _without_traceback(error: DiceError) -> DiceError:
    """A traceback would keep all the work alive."""
    error.__context__ = None
    return error.with_traceback(None)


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
        return _without_traceback(error)


def bounded(work: Callable[[], Result]) -> Result | DiceError:
    """The result of work on bounds, or why there is none."""
    try:
        with limits.Meter(), limits.for_bounds():
            return work()
    except (UndefinedError, ImpossibleGivenError):
        raise  # The question has no answer at all.
    except DiceError as error:
        return _without_traceback(error)


def _is_deep(games: "Games") -> bool:
    """Whether what has been explored goes round by round, or by many narrow frontiers."""
    if any(games.clocks.values()):
        return True
    graph = games.graph
    frontier = set(range(min(graph.size, _WIDE_FRONTIER)))
    seen = set(frontier)
    for _ in range(_DEEP_FRONTIERS):
        targets = [target for node in frontier for target in graph.targets_of(node)]
        frontier = set(targets) - seen
        if not frontier or len(frontier) >= _WIDE_FRONTIER:
            return False
        seen |= frontier
    return True


def patience(stopped: Answer) -> float:
    """The seconds for a second exact attempt, where bounds are likely to be slower still. Mostly there is none."""
    if stopped.games:
        from exactdice.engine.bounds.cut_off import has_endless_states

        return _DEEP_SECONDS if _is_deep(stopped.games) and not has_endless_states(stopped) else 0
    return _ENDLESS_SECONDS if any(root.endless for root in translated(stopped.question).roots) else 0


def _bounds_on(answer: Answer) -> Iterator[Interval]:
    # An exact answer does not need the sources.
    from exactdice.engine.bounds import figures
    from exactdice.engine.bounds.narrowing import narrowing

    return figures.narrowing(answer, value_of) if figures.applies(answer) else narrowing(answer)


def _narrowing(fresh: Callable[[], Answer]) -> Iterator[Interval]:
    answer = fresh()
    try:
        yield from _bounds_on(answer)
    except DiceError:
        answer.forget()
        raise


def _exact_value(fresh: Callable[[], Answer]) -> Fraction:
    return fresh().afresh().value()


def by_bounds(fresh: Callable[[], Answer]) -> Proved | None:
    """The first bounds on an answer, if some source applies."""
    rounds = _narrowing(fresh)
    bounds = next(rounds, None)
    if bounds is None:
        return None
    value = Proved(bounds, partial(_narrowing, fresh), partial(_exact_value, fresh))
    value.rounds = rounds
    return value


def final_refusal(of_fraction: DiceError, of_bounds: object) -> DiceError:
    """Where the bounds are past the limits, a higher limit brings them first."""
    if isinstance(of_bounds, LimitError):
        return of_bounds if limits.can_be_raised(of_bounds) else of_fraction
    if isinstance(of_bounds, DiceError) and not is_out_of_reach(of_bounds):
        first_line, *others = str(of_fraction).split("\n")
        refusal = LimitError if isinstance(of_fraction, LimitError) else DiceError
        return refusal("\n".join([f"{first_line}; and {of_bounds}", *others]))
    return of_fraction


def value_of(answer: Answer, wanted: Wanted = Wanted.DIGITS) -> Value:
    """The probability, mean or variance."""
    if answer.planner.method or wanted is Wanted.FRACTION:
        with offering_digits(answer):
            return answer.value()
    exact = attempted(answer.value, QUICK_SECONDS if wanted is Wanted.DIGITS else inf)
    may_try_again = wanted is Wanted.DIGITS and isinstance(exact, LimitError)
    if may_try_again and (seconds := patience(answer)):
        answer.forget()
        exact = attempted(answer.value, seconds)
    if not isinstance(exact, DiceError):
        return exact
    surveyed = [copy(answer)] if answer.games and answer.games.is_surveyed else []
    answer.forget()
    value = bounded(partial(by_bounds, lambda: surveyed.pop() if surveyed else answer.afresh()))
    if isinstance(value, Proved):
        value.refusal = None if may_try_again else exact
        return value
    if may_try_again:
        exact = attempted(answer.value)
    if isinstance(exact, DiceError):
        raise final_refusal(exact, value)
    return exact


def _may_have_digits(answer: Answer) -> bool:
    """Whether a source of bounds takes the question up. It is not given the time to finish."""
    from exactdice.engine.bounds.narrowing import known_laws

    source = known_laws if answer.question.ask == "distribution" else _bounds_on
    try:
        with limits.Meter(max(limits.factor(), 1)), limits.within(QUICK_SECONDS):
            return any(True for _ in source(answer.afresh()))
    except DiceError as error:
        return limits.can_be_raised(error)


def with_offer(error: DiceError, answer: Answer) -> DiceError:
    """The refusal of a fraction, which offers the digits if they may be had."""
    if answer.planner.method or answer.question.ask == "rolls":
        return error
    if not is_out_of_reach(error) or not _may_have_digits(answer):
        return error
    in_python = "`table` with style='decimal'" if answer.question.ask == "distribution" else "`bounds`"
    offer = f"for proved digits, use --as decimal (in Python, {in_python})"
    if isinstance(error, NoExactMethodError):
        return NoExactMethodError(error.subject, f"{offer}; {error.advice}")
    first_line, *others = limits.without_hopeless_advice(error).split("\n")
    error.args = ("\n".join([f"{first_line}; {offer}", *others]),)
    return error


@contextmanager
def offering_digits(answer: Answer) -> Iterator[None]:
    try:
        with limits.Meter():
            yield
    except DiceError as error:
        raise with_offer(_without_traceback(error), answer) from None
