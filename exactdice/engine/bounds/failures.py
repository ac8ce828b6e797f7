"""Errors that lie in the part of a roll which is cut off, as in `1 / (d6! - 601)`."""

from collections.abc import Iterator
from contextlib import suppress
from math import inf

from exactdice import limits
from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.ranges import compared
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import Reciprocal, Remainder
from exactdice.engine.terms.graph import parents_in, substituted
from exactdice.engine.terms.pools import Repeat
from exactdice.engine.terms.terms import ZERO, Const, Fail, Fresh, If, Term, choice, failed, linear, test
from exactdice.errors import DiceError, LimitError, NoExactMethodError, UndefinedError
from exactdice.memo import Memo

_SECONDS = 0.5
_FAR = 2**30


def _failing(term: Term, inner: Memo[Term, Term]) -> Term:
    """A term that is 0 or fails, and fails only where this one does. It leaves out all that takes no part in that."""
    if term.safe or isinstance(term, Repeat):
        return ZERO
    match term:
        case Fail():
            return term
        case Fresh():
            body = inner[term.body]
            return Fresh(term.rolls, body) if body.rolls else body
        case If():
            yes, no = inner[term.yes], inner[term.no]
            return inner[term.event] if yes is no is ZERO else choice(term.event, yes, no)
        case Reciprocal() | Remainder() if term.divisor.low <= 0 <= term.divisor.high:
            try:
                term.of(*[0] * len(term.args))
            except UndefinedError as error:
                return choice(test(term.divisor, compared("==", 0)), Fail(str(error)), ZERO)
        case Deferred():
            return linear([(1, part) for part in [*map(inner.__getitem__, term.args), *_at_extremes(term)]])
    return linear([(1, inner[arg]) for arg in term.args])


def _at_extremes(waiting: Deferred) -> Iterator[Term]:
    """A number of sides, of dice to keep or of cards to draw is wrong from some size on, if it ever is."""
    for setting in waiting.deciding:
        if not setting.endless or setting.sort != NUMBER:
            continue
        for relation, far, end in ((">=", _FAR, setting.high), ("<=", -_FAR, setting.low)):
            if abs(end) == inf and (failure := _failure_at(waiting, setting, far)):
                yield choice(test(setting, compared(relation, _bound_of_failure(waiting, setting, far))), failure, ZERO)


def _failure_at(waiting: Deferred, setting: Term, value: int) -> Fail | None:
    with suppress(LimitError, NoExactMethodError), limits.within(_SECONDS / 10):
        return failed(parents_in(substituted(waiting, {setting: Const(value)})))
    return None


def _bound_of_failure(waiting: Deferred, setting: Term, far: int) -> int:
    """The power of two nearest to 0 from which it fails, so that the exact chance of that is short."""
    while abs(far) > 1 and _failure_at(waiting, setting, far // 2):
        far //= 2
    return far


def check_defined(term: Term) -> None:
    """Raise the error of a question that fails on some roll, or refuse one for which that cannot be ruled out."""
    failing: Memo[Term, Term] = Memo(lambda part: _failing(part, failing))
    if failing[term].unexplored:
        return
    try:
        with limits.within(_SECONDS * limits.factor()):
            Planner().solve(failing[term])
    except (LimitError, NoExactMethodError):
        if messages := [part.message for part in parents_in(failing[term]) if type(part) is Fail]:
            raise not_ruled_out(messages[0]) from None


def not_ruled_out(error: str) -> DiceError:
    return DiceError(f"no digits can be proved, since some very rare roll may give this error: {error}")
