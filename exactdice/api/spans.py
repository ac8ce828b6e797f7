"""The values that parameters run through: `2..10`, `4,6,8`, `0..1:1/4`, or any Python iterable."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice, product
from math import prod
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import Number, exact, int_if_whole
from exactdice.errors import DiceError
from exactdice.language.given_rules import Faces, is_range, parts_of, rules_of
from exactdice.language.question import Question

Span = int | str | Iterable[Any] | Any
STRETCH = re.compile(r"(.+?)\.\.(.+?)(?:(?::|\.\.|\bby\b|\bstep\b)(.+))?", re.DOTALL)


def is_span(given: object) -> bool:
    if isinstance(given, str):
        return is_range(given) or len(parts_of(given)) > 1
    return isinstance(given, Iterable) and type(given) is not Faces


def stretch(text: str, what: str) -> tuple[Number, Number, int]:
    """The first value, the step and the number of values of `A..B:STEP`, or of one number."""
    match = STRETCH.fullmatch(text)
    if not match:
        return exact(text, what), 1, 1
    first, last, step = exact(match[1], what), exact(match[2], what), exact(match[3] or 1, f"the step of {what}")
    if not step or (last - first) * step < 0:
        raise DiceError(f"the range {text.strip()} of {what} is empty; write 2..10, or with a step 2..10:2 or 10..2:-1")
    return first, step, (last - first) // step + 1


def values_of(name: str, given: Span, read: Callable[[Any, str], Number] = exact) -> list[Any]:
    """Numbers, or else rules."""
    if rules := rules_of(name, given):
        return rules
    what, values = f"`{name}`", list[Number]()
    if isinstance(given, str):
        for first, step, count in (stretch(part, what) for part in given.split(",")):
            limits.check(len(values) + count, limits.CELLS, f"values of {what}")
            values += [int_if_whole(first + i * step) for i in range(count)]
    elif isinstance(given, Iterable):
        if isinstance(given, range):
            limits.check((given.stop - given.start) // given.step, limits.CELLS, f"values of {what}")
        listed = list(islice(given, int(limits.CELLS * limits.factor()) + 1))
        limits.check(len(listed), limits.CELLS, f"values of {what}")
        values = [read(value, what) for value in listed]
    else:
        values = [read(given, what)]
    if not values:
        raise DiceError(f"the range of {what} is empty")
    return list(dict.fromkeys(values))


def points_of(values: Mapping[str, Sequence[Number]]) -> list[dict[str, Number]]:
    """Every combination, the last parameter changing fastest."""
    limits.check(prod(map(len, values.values())), limits.CELLS, "cells")
    return [dict(zip(values, row)) for row in product(*values.values())]


def without_supplies(given: Mapping[str, Span], questions: Iterable[Question]) -> dict[str, Span]:
    """A distribution that a question uses is a definition, and no range."""
    supplied = {name for question in questions for name in question.supplies}
    return {name: value for name, value in given.items() if name not in supplied}
