"""Columns: the values of one name or form in many rows, and the ways to split, repeat and remember rows.

A row is a state, or a state with some dice rolled. A column is a list, so no number can overflow, and each operation
on it is one pass of `map` that runs no Python code for a row. A value that fails is a `Fail` in its column.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, compress, repeat
from operator import not_
from typing import Any, NamedTuple

from exactdice.engine.terms.terms import Fail
from exactdice.language.core.forms import Variable

Column = list[Any]
Rows = dict[Variable, Column]
Evaluator = Callable[[Rows, int], Column]  # From some rows and their number to something for each row.

_NUMBER_TYPES = frozenset([int, bool, Fraction])


class Numbers(list[Any]):
    """A column that is known to hold only numbers. An event may be a bool in it, and 2 a Fraction."""

    __slots__ = ()


def column_of(values: Iterable[Any]) -> Column:
    column = Numbers(values)
    return column if _NUMBER_TYPES.issuperset(map(type, column)) else list(column)


def tidy(value: Any) -> Any:
    """A value as it leaves a column: an event as 1 or 0, and 4/2 as 2."""
    if type(value) in (bool, Fraction) and value.denominator == 1:
        return value.numerator
    return value


def rows_of(variables: Sequence[Variable], keys: Iterable[tuple[Any, ...]]) -> Rows:
    return dict(zip(variables, map(column_of, zip(*keys))))


def keys_of(columns: Sequence[Evaluator], rows: Rows, size: int) -> Iterator[tuple[Any, ...]]:
    """The values of some columns, row by row."""
    return zip(*[column(rows, size) for column in columns]) if columns else repeat((), size)


def selected(rows: Rows, variables: Iterable[Variable], wanted: Sequence[object]) -> Rows:
    return {name: type(rows[name])(compress(rows[name], wanted)) for name in variables}


def each_repeated(column: Column, counts: Iterable[int]) -> Column:
    return type(column)(chain.from_iterable(map(repeat, column, counts)))


def repeated(rows: Rows, variables: Iterable[Variable], counts: Sequence[int]) -> Rows:
    """Each row so many times."""
    return {name: each_repeated(rows[name], counts) for name in variables}


class Branch(NamedTuple):
    evaluate: Evaluator
    reads: Sequence[Variable]


def split(truths: Sequence[Any], yes: Branch, no: Branch, rows: Rows, size: int) -> Column:
    """Each branch is evaluated only for its own rows."""
    holding = sum(truths)
    if holding == size:
        return yes.evaluate(rows, size)
    if not holding:
        return no.evaluate(rows, size)
    where_true = yes.evaluate(selected(rows, yes.reads, truths), int(holding))
    where_false = no.evaluate(selected(rows, no.reads, list(map(not_, truths))), size - int(holding))
    # Each row takes the next value of its own branch.
    sources = {0: iter(where_false), 1: iter(where_true)}
    merged = map(next, map(sources.__getitem__, truths))
    return Numbers(merged) if type(where_true) is type(where_false) is Numbers else list(merged)


def branching(event: Evaluator, yes: Branch, no: Branch, failing: Callable[[Fail], Any]) -> Evaluator:
    """An `if`. Where its event fails, the row gets what `failing` makes of that."""

    def evaluate(rows: Rows, size: int) -> Column:
        truths = event(rows, size)
        if type(truths) is Numbers:
            return split(truths, yes, no, rows, size)
        sound = [type(truth) is not Fail for truth in truths]
        others = list(compress(truths, sound))
        where_sound = Branch(lambda inner, count: split(others, yes, no, inner, count), list(rows))
        where_failed = Branch(lambda _, count: [failing(truth) for truth in truths if type(truth) is Fail], ())
        return split(sound, where_sound, where_failed, rows, size)

    return evaluate


def naming(variable: Variable, value: Evaluator, body: Evaluator) -> Evaluator:
    """A name for a value that needs no roll."""
    return lambda rows, size: body({**rows, variable: value(rows, size)}, size)


def remembered(variables: Sequence[Variable], body: Evaluator) -> Callable[[Iterable[tuple[Any, ...]]], Column]:
    """The body as a function of the values of its variables. It is evaluated once for each distinct set of them."""
    table: dict[tuple[Any, ...], Any] = {}

    def look_up(keys: Iterable[tuple[Any, ...]]) -> Column:
        listed = list(keys)
        if new := [key for key in dict.fromkeys(listed) if key not in table]:
            table.update(zip(new, body(rows_of(variables, new), len(new))))
        return list(map(table.__getitem__, listed))

    return look_up


def lazily(build: Callable[[], Evaluator]) -> Evaluator:
    """An evaluator that is built when the first row reaches it."""
    built: list[Evaluator] = []

    def evaluate(rows: Rows, size: int) -> Column:
        if not built:
            built.append(build())
        return built[0](rows, size)

    return evaluate
