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
_NAME = re.compile(r"(?<![\w])(?:([0-9]+)\*)?([^\W\d]\w*)(?:([-+][0-9]+)(?![0-9./]*[a-z*]))?")


def _needs(given: Any, names: Mapping[str, Any]) -> list[str]:
    if callable(given):
        return list(inspect.signature(given).parameters)
    return [found[2] for found in _NAME.finditer(given) if found[2] in names] if isinstance(given, str) else []


def depends(given: Any, names: Mapping[str, Any]) -> bool:
    return callable(given) or bool(_needs(given, names))


def _at(given: Any, point: Mapping[str, Number]) -> Any:
    """`lambda n: range(n + 1)`, or `0..n`, `n..6*n` and `1..n-1`, with the values put in."""
    if callable(given):
        return given(**{name: point[name] for name in _needs(given, point)})

    def value(found: re.Match[str]) -> str:
        times, name, shift = found.groups()
        return written(int(times or 1) * point[name] + int(shift or 0)) if name in point else found[0]

    text = _NAME.sub(value, given.replace(" ", ""))
    ends = re.fullmatch(r"(-?[0-9]+)\.\.(-?[0-9]+)", text)
    return range(int(ends[1]), int(ends[2]) + 1) if ends else text


def points_in(ranges: Mapping[str, Any], read: Read = exact) -> list[dict[str, Number]]:
    points: list[dict[str, Number]] = [{}]
    for name, given in sorted(ranges.items(), key=lambda item: depends(item[1], ranges)):
        if not depends(given, ranges):
            values = values_of(name, given, read)
            limits.check(len(points) * len(values), limits.CELLS, "cells")
            points = [point | {name: value} for point in points for value in values]
            continue
        if unknown := [own for own in _needs(given, ranges) if own not in points[0]]:
            raise DiceError(f"the range of `{name}` depends on `{unknown[0]}`, which has no range before it")
        longer = []
        for point in points:
            own = _at(given, point)
            if not isinstance(own, range) or own:
                longer += [point | {name: value} for value in values_of(name, own, read)]
            limits.check(len(longer), limits.CELLS, "cells")
        if not (points := longer):
            raise DiceError(f"the range of `{name}` is empty")
    return [{name: point[name] for name in ranges} for point in points]
