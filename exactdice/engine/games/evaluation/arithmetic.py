"""The operations that take whole lists of numbers at once. Each gives None where some row has no value."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial, reduce
from math import floor
from operator import add, and_, eq, floordiv, le, mod, mul, neg, or_, sub
from typing import Any

from exactdice.engine.terms.terms import sized
from exactdice.language.core import forms
from exactdice.language.words import COMPARISONS, Relation, Scaling

NUMBER_TYPES = frozenset([int, bool, Fraction])


class Numbers(list[Any]):
    """A list that is known to hold only numbers. An event may be a bool in it, and 2 a Fraction."""

    __slots__ = ()


OnColumns = Callable[..., Numbers | None]

_SCALINGS: dict[Scaling, Callable[[Any, Any], Any]] = {
    Scaling.TIMES: mul,
    Scaling.DIVIDE: Fraction,
    Scaling.FLOOR_DIVIDE: floordiv,
    Scaling.REMAINDER: mod,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"floor": floor, "abs": abs}
_EVENTS = frozenset([0, 1])


def on_columns(form: forms.Operation) -> OnColumns | None:
    """How to work out a form whose operands are all numbers, if it is arithmetic."""
    match form:
        case forms.Sum((_, _), (1, sign)):
            return partial(_row_by_row, add if sign > 0 else sub)
        case forms.Sum():
            return partial(_sum, form.setting)
        case forms.Compare((_, _), (relation,)):
            return partial(_row_by_row, COMPARISONS[relation])
        case forms.Compare():
            return partial(_chain, form.setting)
        case forms.Product():
            # Only a product of several names can double its length at each move.
            can_swell = sum(bool(factor.reads) for factor in form.operands) > 1
            return partial(_product, form.setting, can_swell)
        case forms.Within():
            return partial(_within, form.setting.singles)
        case forms.Total() | forms.AsNumber():
            return _unchanged
        case forms.Function(_, "max"):
            return _highest
        case forms.Function(_, "min"):
            return _lowest
        case forms.AsEvent():
            return _as_event
        case forms.Function(_, name) if name in _FUNCTIONS:
            return partial(_row_by_row, _FUNCTIONS[name])
    return None


def _unchanged(column: Numbers) -> Numbers:
    return column


def _as_event(column: Numbers) -> Numbers | None:
    return column if _EVENTS.issuperset(column) else None


def _row_by_row(function: Callable[..., Any], *columns: Numbers) -> Numbers:
    return Numbers(map(function, *columns))


def _highest(best: Numbers, *others: Numbers) -> Numbers:
    for column in others:  # A call of `max` for each row would take twice as long.
        best = Numbers([left if left >= right else right for left, right in zip(best, column)])
    return best


def _lowest(best: Numbers, *others: Numbers) -> Numbers:
    for column in others:
        best = Numbers([left if left <= right else right for left, right in zip(best, column)])
    return best


def _sum(signs: Sequence[int], first: Numbers, *others: Numbers) -> Numbers:
    so_far = first if signs[0] > 0 else Numbers(map(neg, first))
    for sign, column in zip(signs[1:], others):
        so_far = Numbers(map(add if sign > 0 else sub, so_far, column))
    return so_far


def _product(scalings: Sequence[Scaling], can_swell: bool, so_far: Numbers, *factors: Numbers) -> Numbers | None:
    for scaling, factor in zip(scalings, factors):
        if scaling is not Scaling.TIMES and 0 in factor:
            return None
        so_far = Numbers(map(_SCALINGS[scaling], so_far, factor))
        if can_swell:
            so_far = Numbers(map(sized, so_far))
    return so_far


def _chain(relations: Sequence[Relation], *sides: Numbers) -> Numbers:
    links = [Numbers(map(COMPARISONS[sign], left, right)) for sign, left, right in zip(relations, sides, sides[1:])]
    return reduce(partial(_row_by_row, and_), links)


def _within(singles: Sequence[bool], item: Numbers, *bounds: Numbers) -> Numbers:
    remaining, tests = iter(bounds), []
    for single in singles:
        low = next(remaining)
        inside = map(eq, item, low) if single else map(and_, map(le, low, item), map(le, item, next(remaining)))
        tests.append(Numbers(inside))
    return reduce(partial(_row_by_row, or_), tests)
