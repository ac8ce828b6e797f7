"""Columns: the values of one name or form in many rows. A row is a state, or a state with some dice rolled.

The evaluator is written once, over the kind of column. `lists.py` holds them as Python lists, which cost nothing to
start with, and `large/arrays.py` as NumPy arrays. A value that fails is a `Fail` in its column.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from exactdice.engine.terms.terms import Fail
from exactdice.language.core import forms
from exactdice.language.core.forms import Variable

FORM_SECONDS = 3e-8  # To evaluate one form in one row of a list.
ROW_SECONDS = 2e-7
ROW_BYTES = 100

Column = Any
Rows = dict[Variable, Column]
Key = tuple[Any, ...]  # The values of some columns in one row.
Evaluator = Callable[[Rows, int], Column]  # From some rows and their number to something for each row.
Lookup = Callable[[Sequence[Column], int], Column]  # The same from some columns.


class Branch(NamedTuple):
    evaluate: Evaluator
    reads: Sequence[Variable]


class Owned(NamedTuple):
    """Some values, each with the number of the row that it belongs to. The owners never fall."""

    owners: Column
    values: Column


class Lengths(NamedTuple):
    """A sequence for each row: their lengths, and all their items in order."""

    counts: Column
    items: Column
    size: int  # The number of items.


class Columns(Protocol):
    """A kind of column. No column is ever changed."""

    def column(self, values: Iterable[Any]) -> Column: ...
    def listed(self, column: Column) -> list[Any]: ...
    def constant(self, value: Any) -> Evaluator: ...

    def counting(self, size: int) -> Column:
        """0, 1, 2 and so on."""

    def are_numbers(self, column: Column) -> bool:
        """True only if all are. Where it cannot tell at a glance, it may say False."""

    def may_fail(self, column: Column) -> bool:
        """False only if there is no failure in it."""

    def spend(self, size: int, seconds_each: float) -> None:
        """Charge for so many rows, at their price in a list."""

    def operation(self, form: forms.Operation, worked_out: Callable[[Key], Any]) -> Lookup:
        """Arithmetic takes whole columns. Anything else is worked out once for each distinct set of operands."""

    def mapping(self, function: Callable[[Any], Any]) -> Callable[[Column], Column]:
        """A function of one column. It is called once for each distinct value."""

    def remembered(self, variables: Sequence[Variable], body: Evaluator) -> Lookup:
        """The body as a function of the values of its variables. It is evaluated once for each distinct set of them."""

    def listing(
        self, items_of: Callable[[Key], Sequence[Any]], seconds_each: float
    ) -> Callable[[Sequence[Column], int], Lengths]:
        """A function that gives a sequence, such as the items of a `for`."""

    def grouping(self, function: Callable[[list[Any]], Any]) -> Callable[[Sequence[Owned], int], Column]:
        """A function of all the values that a row owns."""

    def gathered(self, parts: Sequence[Owned], size: int, otherwise: Callable[[], Any]) -> Lengths:
        """The values that each row owns. One that owns none gets the value of `otherwise`."""

    def interleaved(self, columns: Sequence[Column]) -> Column:
        """The first value of each column, then the second of each, and so on."""

    def repeated(self, columns: Iterable[Column], counts: Column) -> list[Column]:
        """Each row so many times."""

    def selected(self, columns: Iterable[Column], truths: Column) -> list[Column]: ...

    def split(self, truths: Column, yes: Branch, no: Branch, rows: Rows, size: int) -> Column:
        """Each branch is evaluated only for its own rows."""


def tidy(value: Any) -> Any:
    """A value as it leaves a column: an event as 1 or 0, and 4/2 as 2."""
    if type(value) in (bool, Fraction) and value.denominator == 1:
        return value.numerator
    return value


def is_failure(value: Any) -> bool:
    return type(value) is Fail


def evaluated(parts: Sequence[Evaluator], rows: Rows, size: int) -> list[Column]:
    return [part(rows, size) for part in parts]


def looked_up(table: Lookup, keys: Sequence[Evaluator]) -> Evaluator:
    if len(keys) == 2:  # Most operations have two operands, and a comprehension would cost each a further call.
        first, second = keys
        return lambda rows, size: table((first(rows, size), second(rows, size)), size)
    return lambda rows, size: table([key(rows, size) for key in keys], size)


def then(first: Evaluator, change: Callable[[Column], Column]) -> Evaluator:
    return lambda rows, size: change(first(rows, size))


def branching(columns: Columns, event: Evaluator, yes: Branch, no: Branch, failing: Callable[[Any], Any]) -> Evaluator:
    """An `if`. Where its event fails, the row gets what `failing` makes of that."""
    split, may_fail = columns.split, columns.may_fail

    def evaluate(rows: Rows, size: int) -> Column:
        truths = event(rows, size)
        if not may_fail(truths):
            return split(truths, yes, no, rows, size)
        truth = Variable("event", False)
        failed = Branch(lambda inner, _: columns.mapping(failing)(inner[truth]), [truth])
        sound = Branch(lambda inner, count: split(inner[truth], yes, no, inner, count), [*rows, truth])
        return split(columns.mapping(is_failure)(truths), failed, sound, {**rows, truth: truths}, size)

    return evaluate


def naming(variable: Variable, value: Evaluator, body: Evaluator) -> Evaluator:
    """A name for a value that needs no roll."""
    return lambda rows, size: body({**rows, variable: value(rows, size)}, size)


def lazily(build: Callable[[], Evaluator]) -> Evaluator:
    """An evaluator that is built when the first row reaches it."""
    built: list[Evaluator] = []

    def evaluate(rows: Rows, size: int) -> Column:
        if not built:
            built.append(build())
        return built[0](rows, size)

    return evaluate
