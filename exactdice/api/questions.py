"""Ask one question.

Each function takes the question, the values of its parameters by name, and three options: `method` forces a method,
`depth` allows each die at most so many explosions, and `limit` multiplies the limits on work.
"""

from fractions import Fraction

from exactdice import limits
from exactdice.algebra.rationals import fraction, whole
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.bounds.proved import to_digits
from exactdice.engine.bounds.reaching import offering_digits, value_of
from exactdice.engine.planning import on_demand
from exactdice.engine.planning.answer import Answer, answer_to
from exactdice.errors import DiceError
from exactdice.limits import Meter
from exactdice.output.answers import Asked

on_demand.load_all()

Value = int | Fraction | str | Distribution


def asked_in(answer: Answer) -> Asked:
    return Asked(answer.question, answer.values, answer.depth)


def distribution_of(answer: Answer) -> Distribution:
    with offering_digits(answer):
        return from_law(answer.law(), asked_in(answer), answer.method)


def _fraction_of(answer: Answer) -> Fraction:
    with offering_digits(answer):
        return answer.value()


def probability(
    question: str,
    /,
    *,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Fraction:
    """The probability of an event.

    >>> probability("kind(n d6) >= 3", n=5)
    Fraction(23, 108)
    """
    with Meter(limit):
        return _fraction_of(answer_to(question, "probability", values, method, depth))


def mean(
    question: str,
    /,
    *,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Fraction:
    """The expected value.

    >>> mean("d6!")
    Fraction(21, 5)
    """
    with Meter(limit):
        return _fraction_of(answer_to(question, "mean", values, method, depth))


def variance(
    question: str,
    /,
    *,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Fraction:
    """The variance.

    >>> variance("3d6")
    Fraction(35, 4)
    """
    with Meter(limit):
        return _fraction_of(answer_to(question, "variance", values, method, depth))


def bounds(
    question: str,
    /,
    *,
    digits: int = 12,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> tuple[Fraction, Fraction]:
    """Two fractions around the chance of an event, a mean or a variance, at most 10**-digits of it apart.

    >>> bounds("mean(2d6)")
    (Fraction(7, 1), Fraction(7, 1))
    """
    with Meter(limit):
        digits = whole(digits, "the digits")
        limits.check(digits, limits.NUMBER_DIGITS, "digits in a number")
        answer = answer_to(question, "", values, method, depth)
        if answer.question.ask == "distribution":
            text = question.strip()[:60]
            raise DiceError(f"`bounds` needs an event, a mean or a variance, such as `{text} >= 10` or `mean({text})`")
        low, high = to_digits(value_of(answer), digits)
        return fraction(low.numerator, low.denominator), fraction(high.numerator, high.denominator)


def distribution(
    question: str,
    /,
    *,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **values: Value,
) -> Distribution:
    """Every outcome with its probability. An event has the outcomes 1 and 0.

    >>> distribution("4d6kh3")[18]
    Fraction(7, 432)
    """
    with Meter(limit):
        return distribution_of(answer_to(question, "distribution", values, method, depth))


def rolls(pool: str, /, *, depth: int | None = None, limit: float | None = None, **values: Value) -> Distribution:
    """The distribution of a pool's rolls, each as a tuple from low to high.

    >>> rolls("2d6")[1, 2]
    Fraction(1, 18)
    """
    with Meter(limit):
        return distribution_of(answer_to(pool, "rolls", values, None, depth))
