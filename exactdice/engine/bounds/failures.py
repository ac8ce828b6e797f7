"""Errors that lie in the part of a roll which is cut off, as in `1 / (d6! - 601)`."""

from exactdice import limits
from exactdice.algebra.ranges import compared
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.functions import Reciprocal, Remainder
from exactdice.engine.terms.pools import Repeat
from exactdice.engine.terms.terms import ZERO, Fail, Fresh, If, Term, choice, linear, test
from exactdice.errors import DiceError, UndefinedError
from exactdice.memo import Memo

_SECONDS = 0.5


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
    if term.args and not hasattr(term, "recipe"):
        return linear([(1, inner[arg]) for arg in term.args])
    return ZERO


def check_defined(term: Term) -> None:
    """Raise the error of a question that divides by 0 on some roll, if an exact method can quickly tell."""
    failing: Memo[Term, Term] = Memo(lambda part: _failing(part, failing))
    if failing[term].unexplored:
        return
    try:
        with limits.within(_SECONDS * limits.factor()):
            Planner().solve(failing[term])
    except UndefinedError:
        raise
    except DiceError:
        return
