"""Columns as Python lists. No number can overflow, and most operations are one pass of `map` that runs no Python."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, repeat
from operator import not_
from typing import Any

from exactdice import limits
from exactdice.engine.games.evaluation.arithmetic import NUMBER_TYPES, Numbers, on_columns
from exactdice.engine.games.evaluation.columns import ROW_BYTES, Branch, Evaluator, Key, Lengths, Lookup, Owned, Rows
from exactdice.engine.games.evaluation.shortcuts import joined_pools
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import forms
from exactdice.language.core.forms import Variable
from exactdice.memo import Memo

Column = list[Any]


def column_of(values: Iterable[Any]) -> Column:
    column = Numbers(values)
    return column if NUMBER_TYPES.issuperset(map(type, column)) else list(column)


def rows_of(variables: Sequence[Variable], keys: Iterable[Key]) -> Rows:
    return dict(zip(variables, map(column_of, zip(*keys))))


def keys_in(columns: Sequence[Column], size: int) -> Iterator[Key]:
    """The values of some columns, row by row."""
    return zip(*columns) if columns else repeat((), size)


def keys_of(parts: Sequence[Evaluator], rows: Rows, size: int) -> Iterator[Key]:
    return keys_in([part(rows, size) for part in parts], size)


def _by_owner(parts: Sequence[Owned], size: int) -> list[list[Any]]:
    owned: list[list[Any]] = [[] for _ in range(size)]
    for owners, values in parts:
        for owner, value in zip(owners, values):
            owned[owner].append(value)
    return owned


class Lists:
    """See `Columns` for what each method does."""

    def column(self, values: Iterable[Any]) -> Column:
        return column_of(values)

    def listed(self, column: Column) -> list[Any]:
        return column

    def constant(self, value: Any) -> Evaluator:
        kind = type(column_of([value]))
        single = kind([value])  # It serves every frontier of one state.
        return lambda rows, size: single if size == 1 else kind(repeat(value, size))

    def counting(self, size: int) -> Column:
        return list(range(size))

    def are_numbers(self, column: Column) -> bool:
        return type(column) is Numbers

    def may_fail(self, column: Column) -> bool:
        return type(column) is not Numbers and Fail in map(type, column)

    def spend(self, size: int, seconds_each: float) -> None:
        limits.spend(size * seconds_each, size * ROW_BYTES)

    def operation(self, form: forms.Operation, worked_out: Callable[[Key], Any]) -> Lookup:
        arithmetic, remembered = on_columns(form), Memo(worked_out).__getitem__
        as_column = list if form.is_pool else column_of
        joins_two = isinstance(form, forms.PoolFunction) and form.setting == "pool" and len(form.operands) == 2

        def look_up(operands: Sequence[Column], size: int) -> Column:
            if arithmetic:
                for column in operands:
                    if type(column) is not Numbers:
                        break
                else:
                    if (result := arithmetic(*operands)) is not None:
                        return result
            elif joins_two and size and (joined := joined_pools(*operands)):
                return joined
            return as_column(map(remembered, keys_in(operands, size)))

        return look_up

    def mapping(self, function: Callable[[Any], Any]) -> Callable[[Column], Column]:
        remembered = Memo(function).__getitem__
        return lambda column: list(map(remembered, column))

    def remembered(self, variables: Sequence[Variable], body: Evaluator) -> Lookup:
        table: dict[Key, Any] = {}

        def look_up(columns: Sequence[Column], size: int) -> Column:
            keys = list(keys_in(columns, size))
            if new := [key for key in dict.fromkeys(keys) if key not in table]:
                table.update(zip(new, body(rows_of(variables, new), len(new))))
            return column_of(map(table.__getitem__, keys))

        return look_up

    def listing(
        self, items_of: Callable[[Key], Sequence[Any]], seconds_each: float
    ) -> Callable[[Sequence[Column], int], Lengths]:
        remembered = Memo(items_of).__getitem__

        def look_up(columns: Sequence[Column], size: int) -> Lengths:
            sequences = list(map(remembered, keys_in(columns, size)))
            counts = list(map(len, sequences))
            total = sum(counts)
            limits.spend(total * seconds_each, total * ROW_BYTES)
            return Lengths(counts, column_of(chain.from_iterable(sequences)), total)

        return look_up

    def grouping(self, function: Callable[[list[Any]], Any]) -> Callable[[Sequence[Owned], int], Column]:
        return lambda parts, size: list(map(function, _by_owner(parts, size)))

    def gathered(self, parts: Sequence[Owned], size: int, otherwise: Callable[[], Any]) -> Lengths:
        owned = _by_owner(parts, size)
        if not all(owned):
            owned = [values or [otherwise()] for values in owned]
        items = list(chain.from_iterable(owned))
        return Lengths(list(map(len, owned)), items, len(items))

    def interleaved(self, columns: Sequence[Column]) -> Column:
        return list(chain.from_iterable(zip(*columns)))

    def repeated(self, columns: Iterable[Column], counts: Column) -> list[Column]:
        return [type(column)(chain.from_iterable(map(repeat, column, counts))) for column in columns]

    def selected(self, columns: Iterable[Column], truths: Column) -> list[Column]:
        return [type(column)(compress(column, truths)) for column in columns]

    def split(self, truths: Column, yes: Branch, no: Branch, rows: Rows, size: int) -> Column:
        holding = int(sum(truths))
        if holding == size:
            return yes.evaluate(rows, size)  # type: ignore[no-any-return]
        if not holding:
            return no.evaluate(rows, size)  # type: ignore[no-any-return]
        where_true = yes.evaluate(_only(rows, yes.reads, truths), holding)
        where_false = no.evaluate(_only(rows, no.reads, list(map(not_, truths))), size - holding)
        # Each row takes the next value of its own branch.
        sources = {0: iter(where_false), 1: iter(where_true)}
        merged = map(next, map(sources.__getitem__, truths))
        return Numbers(merged) if type(where_true) is type(where_false) is Numbers else list(merged)


def _only(rows: Rows, variables: Iterable[Variable], wanted: Sequence[object]) -> Rows:
    return {name: type(rows[name])(compress(rows[name], wanted)) for name in variables}


LISTS = Lists()
