"""The combinations of parameters at which a function is called. A range may depend on those before it."""

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import Number, exact, written
from exactdice.api.spans import values_of
from exactdice.errors import DiceError

Read = Callable[[Any, str], Number]
# A name, with any factor before it and any shift after it: `n`, `6*n`, `n-1`.
_NAME = re.compile(r"(?<![\w])(?:([0-9]+)\*)?([^\W\d]\w*)(?:([-+][0-9]+)(?![0-9./]*[a-z*]))?")


def _needs(given: Any, names: Mapping[str, Any]) -> list[str]:
    """The parameters that a range depends on."""
    if callable(given):
        return list(inspect.signature(given).parameters)
    # Anything but a range of sums is a rule.
    if isinstance(given, str) and re.fullmatch(
        r"[-+*/.,:\d\s]*", _NAME.sub(lambda word: "" if word[2] in names else word[0], given)
    ):
        return [name for _, name, _ in _NAME.findall(given) if name in names]
    return []


def depends(given: Any, names: Mapping[str, Any]) -> bool:
    return callable(given) or bool(_needs(given, names))


def as_given(ranges: Mapping[str, Any]) -> dict[str, Any]:
    """For reading the question: a range that depends on another parameter is no rule."""
    return {name: None if depends(given, ranges) else given for name, given in ranges.items()}


def _at(given: Any, point: Mapping[str, Number]) -> Any:
    """`lambda n: range(n + 1)`, or `0..n`, `n..6*n` and `1..n-1`, with the values put in."""
    if callable(given):
        return given(**{name: point[name] for name in _needs(given, point)})

    def value(match: re.Match[str]) -> str:
        times, name, shift = match.groups()
        return written(int(times or 1) * point[name] + int(shift or 0)) if name in point else match[0]

    text = _NAME.sub(value, given.replace(" ", ""))
    ends = re.fullmatch(r"(-?[0-9]+)\.\.(-?[0-9]+)", text)
    return range(int(ends[1]), int(ends[2]) + 1) if ends else text


def points_in(ranges: Mapping[str, Any], read: Read = exact) -> list[dict[str, Number]]:
    """Every combination of the values in these ranges.

    >>> points_in({"k": "1..n", "n": [1, 2]})
    [{'k': 1, 'n': 1}, {'k': 1, 'n': 2}, {'k': 2, 'n': 2}]
    """
    points: list[dict[str, Number]] = [{}]
    independent_first = sorted(ranges, key=lambda name: depends(ranges[name], ranges))
    for name in independent_first:
        given = ranges[name]
        if depends(given, ranges):
            if unknown := [needed for needed in _needs(given, ranges) if needed not in points[0]]:
                raise DiceError(f"the range of `{name}` depends on `{unknown[0]}`, which has no range before it")
            points = _with_dependent(points, name, given, read)
        else:
            values = values_of(name, given, read)
            limits.check(len(points) * len(values), limits.CELLS, "cells")
            points = [point | {name: value} for point in points for value in values]
    return [{name: point[name] for name in ranges} for point in points]


def _with_dependent(points: list[dict[str, Number]], name: str, given: Any, read: Read) -> list[dict[str, Number]]:
    """Each point with every value that this range has there. It may be empty at some points, but not at all."""
    longer = []
    for point in points:
        span = _at(given, point)
        if not isinstance(span, range) or span:
            longer += [point | {name: value} for value in values_of(name, span, read)]
        limits.check(len(longer), limits.CELLS, "cells")
    if not longer:
        raise DiceError(f"the range of `{name}` is empty")
    return longer
