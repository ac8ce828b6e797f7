"""The operations that take whole arrays of whole numbers. Each gives None where a result would be of another kind.

Every operand is below `WHOLE_LIMIT` in size, so nothing here can overflow.
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from exactdice.engine.games.large.codes import WHOLE_LIMIT
from exactdice.engine.games.large.storage import Array
from exactdice.language.core import forms
from exactdice.language.words import COMPARISONS, Relation, Scaling

OnArrays = Callable[..., Array | None]

_EXTREMES = {"max": np.maximum, "min": np.minimum}


def on_arrays(form: forms.Operation) -> OnArrays | None:
    match form:
        case forms.Sum():
            return partial(_sum, form.setting)
        case forms.Product():
            return partial(_product, form.setting)
        case forms.Compare():
            return partial(_chain, form.setting)
        case forms.Within():
            return partial(_within, form.setting.singles)
        case forms.Total() | forms.AsNumber() | forms.Function(_, "floor"):
            return lambda column: column
        case forms.AsEvent():
            return _as_event
        case forms.Function(_, "abs"):
            return np.abs
        case forms.Function(_, name) if name in _EXTREMES:
            return lambda *columns: reduce(_EXTREMES[name], columns)
    return None


def _size(column: Array) -> int:
    return max(int(column.max(initial=0)), -int(column.min(initial=0)))


def _as_event(column: Array) -> Array | None:
    return None if (column >> 1).any() else column


def _sum(signs: Sequence[int], first: Array, *others: Array) -> Array | None:
    so_far = first if signs[0] > 0 else -first
    for sign, column in zip(signs[1:], others):
        so_far = so_far + column if sign > 0 else so_far - column
        if _size(so_far) >= WHOLE_LIMIT:
            return None
    return so_far


def _product(scalings: Sequence[Scaling], so_far: Array, *factors: Array) -> Array | None:
    for scaling, factor in zip(scalings, factors):
        if scaling is Scaling.TIMES:
            if _size(so_far) * _size(factor) >= WHOLE_LIMIT:
                return None
            so_far = so_far * factor
        elif not factor.all() or (scaling is Scaling.DIVIDE and (so_far % factor).any()):
            return None
        else:
            so_far = so_far % factor if scaling is Scaling.REMAINDER else so_far // factor
    return so_far


def _as_column(truths: Any) -> Array:
    return np.asarray(truths, np.int64)


def _chain(relations: Sequence[Relation], *sides: Array) -> Array:
    links = [COMPARISONS[relation](left, right) for relation, left, right in zip(relations, sides, sides[1:])]
    return _as_column(reduce(np.logical_and, links))


def _within(singles: Sequence[bool], item: Array, *bounds: Array) -> Array:
    remaining, inside = iter(bounds), np.zeros(len(item), bool)
    for single in singles:
        low = next(remaining)
        high = low if single else next(remaining)
        inside |= (low <= item) & (item <= high)
    return _as_column(inside)
