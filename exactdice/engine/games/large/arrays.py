"""Columns as int64 arrays of `Codes`. Python code runs only for values that have not come up before."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import chain
from math import lcm
from types import NoneType
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.engine.games.evaluation.arithmetic import NUMBER_TYPES, Numbers, on_columns
from exactdice.engine.games.evaluation.columns import Branch, Evaluator, Key, Lengths, Lookup, Owned, Rows
from exactdice.engine.games.evaluation.lists import column_of, keys_in
from exactdice.engine.games.evaluation.shortcuts import shortcut_for
from exactdice.engine.games.large.array_arithmetic import OnArrays, on_arrays
from exactdice.engine.games.large.codes import WHOLE_LIMIT, Codes, are_whole
from exactdice.engine.games.large.index import Index
from exactdice.engine.games.large.storage import Array, GrowingArray, as_places, firsts_of, stretches
from exactdice.language.core import forms
from exactdice.language.core.forms import Variable

_TIMES_FASTER = 25  # Than a row of a list.
_PASS_SECONDS = 1e-4  # To start on some rows, however few.
_ROW_BYTES = 80
_SHORTCUT_SECONDS = 8e-7
_FRACTION_SECONDS = 1.5e-6
_GROUPED_ITEM_SECONDS = 1.5e-7
_FEWEST_SCALED = 50
_MANY_KEYS = 100_000
_MOST_REMEMBERED = 2_000_000  # A table with more keys starts afresh.

Fill = Callable[[list[Array], int], Array]  # The results for some new keys, and their number.


class _Table:
    """A function of some columns, whose results are remembered."""

    def __init__(self, fill: Fill) -> None:
        self.fill = fill
        self.index: Index | None = None
        self.results = GrowingArray()

    def __call__(self, columns: Sequence[Array], size: int) -> Array:
        if self.index is None or len(self.index) > _MOST_REMEMBERED:
            self.index, self.results = Index(max(len(columns), 1)), GrowingArray()
        known = len(self.index)
        numbers = self.index.numbers(columns or [np.zeros(size, np.int64)])
        if new := len(self.index) - known:
            self.results.extend(self.fill([keys.values[known:] for keys in self.index.keys[: len(columns)]], new))
        return self.results.room.take(numbers)


class _Cache(_Table):
    """For a function that takes whole columns itself. It stops remembering if few keys come up again."""

    rows = 0

    def __call__(self, columns: Sequence[Array], size: int) -> Array:
        if self.index and len(self.index) > max(_MANY_KEYS, self.rows / 2):
            return self.fill(list(columns), size)
        self.rows += size
        return super().__call__(columns, size)


class Arrays:
    """See `Columns` for what each method does. `most_rows` is the length of the longest column so far."""

    def __init__(self, takes_shortcuts: bool = True) -> None:
        self.takes_shortcuts = takes_shortcuts  # Those know only the values of the notation.
        self.codes = Codes()
        self.most_rows = 0

    def column(self, values: Iterable[Any]) -> Array:
        return self.codes.encoded(values)

    def listed(self, column: Array) -> list[Any]:
        return self.codes.decoded(column)

    def constant(self, value: Any) -> Evaluator:
        code = self.codes.code(value)
        return lambda rows, size: np.full(size, code, np.int64)

    def counting(self, size: int) -> Array:
        return np.arange(size, dtype=np.int64)

    def are_numbers(self, column: Array) -> bool:
        return are_whole(column)

    def may_fail(self, column: Array) -> bool:
        return self.codes.has_failures and not are_whole(column)

    def spend(self, size: int, seconds_each: float) -> None:
        self.most_rows = max(self.most_rows, size)
        limits.spend(_PASS_SECONDS + size * seconds_each / _TIMES_FASTER, size * _ROW_BYTES)

    def _keys(self, columns: Sequence[Array], size: int) -> Iterable[Key]:
        return keys_in(list(map(self.listed, columns)), size)

    def operation(self, form: forms.Operation, worked_out: Callable[[Key], Any]) -> Lookup:
        arithmetic, on_fractions = on_arrays(form), on_columns(form)
        shortcut = shortcut_for(form) if self.takes_shortcuts else None

        def fill(columns: list[Array], size: int) -> Array:
            if arithmetic and (scaled := self._over_one_denominator(form, arithmetic, columns)) is not None:
                return scaled
            operands = list(map(self.listed, columns))
            limits.spend(size * _SHORTCUT_SECONDS)
            numbers = list(map(column_of, operands)) if on_fractions else []
            if on_fractions and {*map(type, numbers)} == {Numbers} and (results := on_fractions(*numbers)) is not None:
                limits.spend(size * len(numbers) * _FRACTION_SECONDS)
                return self.column(results)
            values = list(map(shortcut, *operands)) if shortcut and operands else [None] * size
            if NoneType in map(type, values):
                values = [
                    worked_out(key) if value is None else value for key, value in zip(keys_in(operands, size), values)
                ]
            return self.column(values)

        table = _Table(fill)

        def look_up(operands: Sequence[Array], size: int) -> Any:
            result = arithmetic(*operands) if arithmetic and all(map(are_whole, operands)) else None
            return table(operands, size) if result is None else result

        return look_up

    def _over_one_denominator(self, form: forms.Operation, arithmetic: OnArrays, columns: list[Array]) -> Array | None:
        """Fractions are added, ranked and compared as the whole numbers that one denominator makes of them."""
        is_event = isinstance(form, forms.Compare | forms.Within)
        keeps_scale = isinstance(form, forms.Sum | forms.AsNumber) or form.setting in ("abs", "max", "min")
        if not (is_event or keeps_scale) or len(columns[0]) < _FEWEST_SCALED:
            return None
        distinct = [np.unique(column, return_inverse=True) for column in columns]
        values = [self.listed(codes) for codes, _ in distinct]
        numbers = list(chain.from_iterable(values))
        limits.spend(len(numbers) * _SHORTCUT_SECONDS + len(columns) * len(columns[0]) * _GROUPED_ITEM_SECONDS)
        if not NUMBER_TYPES.issuperset(map(type, numbers)):
            return None
        below = 1
        for denominator in {number.denominator for number in numbers}:
            if (below := lcm(below, denominator)) >= WHOLE_LIMIT:
                return None
        above = [[number.numerator * (below // number.denominator) for number in column] for column in values]
        if max(map(abs, chain.from_iterable(above))) >= WHOLE_LIMIT:
            return None
        result = arithmetic(*[np.array(wholes, np.int64)[places] for wholes, (_, places) in zip(above, distinct)])
        if result is None or is_event:
            return result
        results, places = np.unique(result, return_inverse=True)
        return self.column([Fraction(whole, below) for whole in results.tolist()])[places]

    def mapping(self, function: Callable[[Any], Any]) -> Callable[[Array], Array]:
        table = _Table(lambda columns, _: self.column(map(function, self.listed(*columns))))
        return lambda column: table([column], len(column))

    def remembered(self, variables: Sequence[Variable], body: Evaluator) -> Lookup:
        return _Cache(lambda columns, size: body(dict(zip(variables, columns)), size))

    def through_lists(self, variables: Sequence[Variable], body: Evaluator) -> Lookup:
        """Like `remembered`, for a body that takes lists."""

        def fill(columns: list[Array], size: int) -> Array:
            return self.column(body(dict(zip(variables, map(column_of, map(self.listed, columns)))), size))

        return _Table(fill)

    def listing(
        self, items_of: Callable[[Key], Sequence[Any]], seconds_each: float
    ) -> Callable[[Sequence[Array], int], Lengths]:
        all_starts, all_counts, all_items = GrowingArray(), GrowingArray(), GrowingArray()

        def fill(columns: list[Array], size: int) -> Array:
            sequences = list(map(items_of, self._keys(columns, size)))
            counts = np.fromiter(map(len, sequences), np.int64)
            all_starts.extend(len(all_items) + firsts_of(counts))
            all_counts.extend(counts)
            all_items.extend(self.column(chain.from_iterable(sequences)))
            return np.arange(len(all_counts) - size, len(all_counts), dtype=np.int64)

        table = _Table(fill)

        def look_up(columns: Sequence[Array], size: int) -> Lengths:
            sequences = table(columns, size)
            counts = all_counts.room.take(sequences)
            total = int(counts.sum())
            self.spend(total, seconds_each)
            return Lengths(counts, all_items.room.take(stretches(all_starts.room.take(sequences), counts)), total)

        return look_up

    def grouping(self, function: Callable[[list[Any]], Any]) -> Callable[[Sequence[Owned], int], Array]:
        def look_up(parts: Sequence[Owned], size: int) -> Array:
            counts, items, _ = _in_order(parts, size)
            examples, numbers = _alike(counts, items)
            lengths = counts[examples]
            values = self.listed(items[stretches(firsts_of(counts)[examples], lengths)])
            limits.spend(len(values) * _GROUPED_ITEM_SECONDS)
            bounds = zip(firsts_of(lengths).tolist(), lengths.tolist())
            return self.column([function(values[first : first + length]) for first, length in bounds]).take(numbers)

        return look_up

    def gathered(self, parts: Sequence[Owned], size: int, otherwise: Callable[[], Any]) -> Lengths:
        owned = _in_order(parts, size)
        lacking = np.flatnonzero(owned.counts == 0)
        if not len(lacking):
            return owned
        return _in_order([*parts, Owned(lacking, self.constant(otherwise())({}, len(lacking)))], size)

    def interleaved(self, columns: Sequence[Array]) -> Array:
        return np.stack(columns, axis=1).ravel() if len(columns) > 1 else columns[0]

    def repeated(self, columns: Iterable[Array], counts: Array) -> list[Array]:
        rows = np.repeat(np.arange(len(counts)), as_places(counts))
        return [column.take(rows) for column in columns]

    def selected(self, columns: Iterable[Array], truths: Array) -> list[Array]:
        rows = np.flatnonzero(truths != 0)
        return [column.take(rows) for column in columns]

    def split(self, truths: Array, yes: Branch, no: Branch, rows: Rows, size: int) -> Any:
        holds = truths != 0
        holding = np.count_nonzero(holds)
        if holding in (0, size):
            return (yes if holding else no).evaluate(rows, size)
        merged = np.empty(size, np.int64)
        for branch, places in ((yes, np.flatnonzero(holds)), (no, np.flatnonzero(~holds))):
            merged[places] = branch.evaluate({name: rows[name].take(places) for name in branch.reads}, len(places))
        return merged


def _in_order(parts: Sequence[Owned], size: int) -> Lengths:
    """The values of the first row, then those of the second, and so on."""
    nothing = np.zeros(0, np.int64)
    owners = np.concatenate([nothing, *[part.owners for part in parts]])
    values = np.concatenate([nothing, *[part.values for part in parts]])
    if len(parts) > 1:
        values = values[np.argsort(owners, kind="stable")]
    return Lengths(np.bincount(as_places(owners), minlength=size), values, len(values))


def _alike(counts: Array, items: Array) -> tuple[Array, Array]:
    """One row for each distinct sequence, and for every row the place of its example among those.

    A short sequence of small numbers is one integer, with a digit for each. Any others are taken to differ.

    >>> examples, places = _alike(np.array([2, 1, 2]), np.array([0, 1, 1, 0, 1]))
    >>> len(examples), bool(places[0] == places[2])
    (2, True)
    """
    rows, low = np.arange(len(counts)), int(items.min(initial=0))
    bits = (int(items.max(initial=0)) - low + 1).bit_length()
    if bits * int(counts.max()) > 62:
        return rows, rows
    firsts = firsts_of(counts)
    digits = (items - low + 1) << (bits * (np.arange(len(items)) - np.repeat(firsts, as_places(counts))))
    # The running total may wrap around, which changes none of its differences.
    totals = np.concatenate([[0], np.cumsum(digits)])
    index = Index(1)
    places = index.numbers([totals[firsts + counts] - totals[firsts]])
    examples = np.empty(len(index), np.int64)
    examples[places] = rows
    return examples, places
