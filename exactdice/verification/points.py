"""The combinations of parameters at which a function is called. A range may depend on those before it.

A value is a whole number, a fraction, a rule, or a float, which stands for its own exact value.
"""

import inspect
import numbers
import re
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import isfinite, prod
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import HEX_FLOAT, exact, int_if_whole, written
from exactdice.api.spans import STRETCH, stretch, values_of
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError
from exactdice.language.given_rules import is_range, parts_of
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.verification.floats import nearest_double, rational_in

Read = Callable[[Any, str], Any]
Values = dict[str, Any]


@dataclass(frozen=True)
class Between:
    """Every double from `low` to `high`."""

    low: float
    high: float


def between(low: float | Fraction | str, high: float | Fraction | str) -> Between:
    """Every double from `low` to `high`, as a range for `verify` with `search`. Each end is the nearest double."""
    ends = [nearest_double(Fraction(as_parameter(end, "an end of a range of doubles"))) for end in (low, high)]
    if not all(map(isfinite, ends)):
        raise DiceError("an end of a range of doubles is too large for a double")
    if ends[0] > ends[1]:
        raise DiceError(f"there are no doubles from {ends[0]} up to {ends[1]}; give the lower end first")
    return Between(*ends)


def exact_value(value: Any) -> Any:
    return int_if_whole(Fraction(value)) if isinstance(value, float) else value


def exact_point(point: Mapping[str, Any]) -> Values:
    return {name: exact_value(value) for name, value in point.items()}


def as_parameter(value: Any, what: str) -> Any:
    """A float stays one, so that it is printed as one.

    >>> as_parameter(0.1, "p"), as_parameter("0.1", "p"), as_parameter("0x1p-3", "p")
    (0.1, Fraction(1, 10), 0.125)
    """
    if isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational):
        try:
            number, _ = rational_in(value)
        except ValueError as error:
            raise DiceError(f"{what} must be a finite number, not {error}") from None
    elif isinstance(value, str) and re.fullmatch(HEX_FLOAT, value.strip()):
        number = Fraction(exact(value, what))
    else:
        return exact(value, what)
    double = nearest_double(number)
    return double if double == number else int_if_whole(number)


def _ends_in(part: str) -> list[str]:
    """The ends and any step of `A..B:STEP`, or else the one value."""
    match = STRETCH.fullmatch(part)
    return [end.strip() for end in match.groups() if end] if match else [part]


@lru_cache(maxsize=256)
def _arithmetic(end: str) -> Question | None:
    """An end such as `30 - a`, if it has parameters and no dice."""
    with suppress(DiceError):
        exact(end, "an end")
        return None
    with suppress(DiceError):
        if (question := parse(end)).parameters and not question.rolls and not question.labels:
            return question
    return None


def needs_of(given: Any, names: Mapping[str, Any]) -> list[str]:
    """The parameters that a range depends on."""
    if callable(given):
        return list(inspect.signature(given).parameters)
    if not isinstance(given, str):
        return []
    ends = [_arithmetic(end) for part in parts_of(given) for end in _ends_in(part)]
    needed = [name for end in ends if end for name in end.parameters]
    # With any other name in it, it is a rule.
    return needed if all(name in names for name in needed) else []


def depends(given: Any, names: Mapping[str, Any]) -> bool:
    return callable(given) or bool(needs_of(given, names))


def as_given(ranges: Mapping[str, Any]) -> dict[str, Any]:
    """For reading the question: a range that depends on another parameter is no rule."""
    return {name: None if depends(given, ranges) else given for name, given in ranges.items()}


def in_order(ranges: Mapping[str, Any]) -> list[str]:
    """The names, each after those that its range depends on."""
    names: list[str] = []
    while waiting := [name for name in ranges if name not in names]:
        ready = [name for name in waiting if set(needs_of(ranges[name], ranges)) <= set(names)]
        if not ready:
            needed = next(other for other in needs_of(ranges[waiting[0]], ranges) if other not in names)
            raise DiceError(f"the range of `{waiting[0]}` depends on `{needed}`, which has no range before it")
        names += ready
    return names


def _end_at(end: str, point: Mapping[str, Any]) -> str:
    question = _arithmetic(end)
    if not question:
        return end
    if end in point:
        value = point[end]
        return value.hex() if isinstance(value, float) else written(value)
    values = {name: exact_value(point[name]) for name in question.parameters}
    with limits.Meter():
        return written(Answer(question._replace(ask="mean"), values, None, None).value())


def _parts_at(text: str, point: Mapping[str, Any], what: str) -> Iterator[str]:
    """Those that are not empty."""
    for part in parts_of(text):
        first, *others = ends = [_end_at(end, point) for end in _ends_in(part)]
        if not others:
            yield first
            continue
        low, high, step = [exact(end, what) for end in [*ends, "1"][:3]]
        if (high - low) * step >= 0:
            yield f"{first}..{':'.join(others)}"


def range_at(name: str, ranges: Mapping[str, Any], point: Mapping[str, Any]) -> Any:
    """The range with the values of the other parameters put in, or None if it is empty there.

    >>> range_at("k", {"a": 5, "k": "max(0, a - 3)..30 - a"}, {"a": 5})
    '2..25'
    """
    given = ranges[name]
    if callable(given):
        span = given(**{needed: point[needed] for needed in needs_of(given, ranges)})
        return None if isinstance(span, range | list | tuple) and not span else span
    if not needs_of(given, ranges):
        return given
    return ",".join(_parts_at(given, point, f"`{name}`")) or None


def listed(name: str, span: Any, read: Read) -> list[Any]:
    if isinstance(span, Between):
        raise DiceError(
            f"`{name}` runs through too many doubles to take them all; list some, or give `verify` a search=400"
        )
    values = values_of(name, span, read)
    parts = parts_of(span) if isinstance(span, str) else []
    doubles = [read(part, f"`{name}`") for part in parts if re.fullmatch(HEX_FLOAT, part)]
    return [next((double for double in doubles if double == value), value) for value in values] if doubles else values


def _size_of(name: str, span: Any) -> int:
    """The number of values, as far as it shows without listing them."""
    if isinstance(span, str) and is_range(span):
        return sum(stretch(part, f"`{name}`")[2] for part in parts_of(span))
    if isinstance(span, range):
        return max(0, -((span.start - span.stop) // span.step))
    return len(span) if isinstance(span, Sized) and not isinstance(span, str) else 1


def points_in(ranges: Mapping[str, Any], read: Read = as_parameter) -> list[Values]:
    """Every combination of the values in these ranges. One that depends on others may be empty at some points.

    >>> points_in({"k": "1..n", "n": [1, 2]})
    [{'k': 1, 'n': 1}, {'k': 1, 'n': 2}, {'k': 2, 'n': 2}]
    """
    points: list[Values] = [{}]
    names = in_order(ranges)
    for place, name in enumerate(names):
        spans = [(point, span) for point in points if (span := range_at(name, ranges, point)) is not None]
        # With the later ranges counted in, a refusal can name a limit that is enough.
        later = prod(
            _size_of(other, ranges[other]) for other in names[place + 1 :] if not depends(ranges[other], ranges)
        )
        limits.check(later * sum(_size_of(name, span) for _, span in spans), limits.CELLS, "cells")
        same = None if depends(ranges[name], ranges) else listed(name, ranges[name], read)
        points = []
        for point, span in spans:
            points += [point | {name: value} for value in same or listed(name, span, read)]
            limits.check(len(points), limits.CELLS, "cells")
        if not points:
            raise DiceError(f"the range of `{name}` is empty")
    return [{name: point[name] for name in ranges} for point in points]
