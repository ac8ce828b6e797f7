"""A Python function in place of a question in a table."""

import inspect
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.rationals import exact
from exactdice.api.distributions import Distribution
from exactdice.engine.planning.batch import Point, naming
from exactdice.errors import DiceError


class FunctionResults(NamedTuple):
    ask: str  # As for a question: "distribution", "probability", or "value" for any other number.
    results: list[Any]  # One for each point.


def results_of(function: Callable[..., Any], points: Sequence[Point], style: str) -> FunctionResults:
    """Call the function at each point, with those parameters that it has a name for.

    Its numbers count as chances if the style is one for chances, and they all lie from 0 to 1.

    >>> results_of(lambda n: Fraction(1, n), [{"n": 2, "k": 5}], "percent")
    FunctionResults(ask='probability', results=[Fraction(1, 2)])
    """
    signature = inspect.signature(function)
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    results: list[Any] = []
    for point in points:
        values = {name: value for name, value in point.items() if takes_all or name in signature.parameters}
        try:
            signature.bind(**values)
        except TypeError as error:
            raise DiceError(f"the function is called with {', '.join(point) or 'nothing'}, by name: {error}") from None
        with naming(point):
            results.append(_checked(function(**values)))
    distributions = sum([isinstance(result, Distribution) for result in results])
    if distributions:
        if distributions < len(results):
            raise DiceError("the function must return a number at every point, or a Distribution at every point")
        return FunctionResults("distribution", results)
    are_chances = style not in ("fraction", "decimal") and all(0 <= result <= 1 for result in results)
    return FunctionResults("probability" if are_chances else "value", results)


def _checked(result: object) -> Distribution | Fraction:
    if isinstance(result, Distribution):
        return result
    if isinstance(result, float) and not result.is_integer():
        raise DiceError(f"the function returned the float {result}, which is not exact; return a Fraction")
    return Fraction(exact(result, "the function's result"))
