"""A Python function in place of a question in a table."""

import inspect
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.rationals import exact
from exactdice.api.distributions import Distribution
from exactdice.engine.planning.batch import Point, naming
from exactdice.errors import DiceError


class Called(NamedTuple):
    ask: str
    results: list[Any]  # One for each point.


def called(function: Callable[..., Any], points: Sequence[Point], style: str) -> Called:
    """It gets the parameters that it has a name for. Its numbers are chances if the style says so, and they can be."""
    signature = inspect.signature(function)
    takes_all = any(own.kind is own.VAR_KEYWORD for own in signature.parameters.values())
    results: list[Any] = []
    for point in points:
        values = {name: value for name, value in point.items() if takes_all or name in signature.parameters}
        try:
            signature.bind(**values)
        except TypeError as error:
            raise DiceError(f"the function is called with {', '.join(point) or 'nothing'}, by name: {error}") from None
        with naming(point):
            found = function(**values)
            if isinstance(found, float) and not found.is_integer():
                raise DiceError(f"the function returned the float {found}, which is not exact; return a Fraction")
            results.append(
                found if isinstance(found, Distribution) else Fraction(exact(found, "the function's result"))
            )
    distributions = sum([isinstance(found, Distribution) for found in results])
    if distributions:
        if distributions < len(results):
            raise DiceError("the function must return a number at every point, or a Distribution at every point")
        return Called("distribution", results)
    are_chances = style not in ("fraction", "decimal") and all(0 <= found <= 1 for found in results)
    return Called("probability" if are_chances else "value", results)
