"""The values of a form that holds no dice, for many rows at once."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.integers import ratio
from exactdice.algebra.outcomes import as_written
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.evaluation.arithmetic import NUMBER_TYPES
from exactdice.engine.games.evaluation.columns import (
    FORM_SECONDS,
    ROW_BYTES,
    ROW_SECONDS,
    Branch,
    Column,
    Columns,
    Evaluator,
    Key,
    Lengths,
    Lookup,
    Owned,
    Rows,
    branching,
    evaluated,
    is_failure,
    lazily,
    looked_up,
    naming,
    tidy,
)
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves
from exactdice.engine.games.evaluation.pool_uses import PoolUses
from exactdice.engine.games.evaluation.shortcuts import Shortcut, shortcut_for
from exactdice.engine.terms.known_pools import KnownPool, cards_of, pool_of, runs_in, subsets_of, whole_range
from exactdice.engine.terms.terms import Fail, failed
from exactdice.errors import UndefinedError
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form, Variable
from exactdice.language.places import Place
from exactdice.memo import Memo

_OPERATION_SECONDS = 1.5e-6  # On values that it has not met before.
_SUBSET_SECONDS = 3e-6


class Turns(NamedTuple):
    """The rows inside a loop, in order, each with the outer row that it came from."""

    rows: Rows
    owners: Column
    failures: list[Owned]  # Of the outer rows whose loop fails.


Loop = Callable[[Rows, int], Turns]


def seconds_for(body: Form) -> float:
    """To evaluate a form in one row of a list."""
    return ROW_SECONDS + min(body.size, 100) * FORM_SECONDS


class Values:
    def __init__(self, leaves: Leaves, columns: Columns) -> None:
        self.leaves, self.columns = leaves, columns
        self.pool_uses = PoolUses()
        self.calls: Memo[Definition, Lookup] = Memo(self._definition)

    def of(self, form: Form) -> Evaluator:
        if isinstance(form, forms.Read):
            variable = form.variable
            return lambda rows, size: rows[variable]
        columns = self.columns
        if isinstance(form, forms.Constant):
            return columns.constant(form.value)
        if not form.reads:
            return lazily(lambda: columns.constant(*columns.listed(self._varying(form)({}, 1))))
        return self._varying(form)

    def branch(self, form: Form) -> Branch:
        return Branch(self.of(form), form.reads)

    def _varying(self, form: Form) -> Evaluator:
        columns = self.columns
        match form:
            case forms.PoolFunction((forms.For() as only,), "pool"):
                return self._varying(only)
            case forms.Total((forms.PoolFunction((forms.For() as only,), "pool"),)) if _gives_values(only):
                return self._over_loop(only, partial(self._total_of, form))
            case forms.Operation(operands):
                operation = columns.operation(form, partial(self.worked_out, form, shortcut_for(form)))
                return looked_up(operation, list(map(self.of, operands)))
            case forms.If(event, forms.Constant(1), second) if _is_plain_test(second):
                return self._both_tests(form, "max", event, second)
            case forms.If(event, second, forms.Constant(0)) if _is_plain_test(second):
                return self._both_tests(form, "min", event, second)
            case forms.If():
                return self._either(form)
            case forms.Let(variable, value, body):
                return naming(variable, self.of(value), self.of(body))
            case forms.Call(definition):
                return looked_up(self.calls[definition], list(map(self.of, self.pool_uses.arguments(form))))
            case forms.For() | forms.Guard():
                return self._over_loop(form, _pool_of_values if _gives_values(form) else _pool_of_pools)
            case forms.Parameter(name) if name in self.leaves.context.values:
                return columns.constant(self.leaves.context.values[name])
        # A mistake, or a parameter without a value.
        return columns.constant(*Leaf(self.leaves, form, ()).law(()).ways)  # type: ignore[union-attr]

    def _either(self, form: forms.If) -> Evaluator:
        sides = self.branch(form.yes), self.branch(form.no)
        return branching(self.columns, self.of(form.event), *sides, lambda failure: failure)

    def _both_tests(self, form: forms.If, word: str, first: Form, second: Form) -> Evaluator:
        """An `or` or an `and`. To make a plain test in every row is quicker than to find the rows that need it."""
        tests, are_numbers = [self.of(first), self.of(second)], self.columns.are_numbers
        joined = forms.Function((first, second), word, form.at)
        join, in_turn = (
            self.columns.operation(joined, partial(self.worked_out, joined, None)),
            lazily(partial(self._either, form)),
        )

        def evaluate(rows: Rows, size: int) -> Column:
            truths = evaluated(tests, rows, size)
            return join(truths, size) if all(map(are_numbers, truths)) else in_turn(rows, size)

        return evaluate

    def _definition(self, definition: Definition) -> Lookup:
        parameters, body = definition.body
        evaluate, seconds_each = self.of(body), seconds_for(body)

        def charged(rows: Rows, size: int) -> Column:
            self.columns.spend(size, seconds_each)
            return evaluate(rows, size)

        return self.columns.remembered(parameters, charged)

    def worked_out(self, form: forms.Operation, shortcut: Shortcut | None, operands: Key) -> Any:
        limits.spend(_OPERATION_SECONDS)
        value = shortcut(*operands) if shortcut else None
        return self.leaves.value_of(form, operands) if value is None else value

    # Loops.

    def _over_loop(self, form: forms.For | forms.Guard, function: Callable[[list[Any]], Any]) -> Evaluator:
        """A function of the failures and the values of a loop's turns."""
        clauses, body = clauses_of(form)
        loop, values_of, of_all = (
            self.loop(clauses, body, each_once=False),
            self.of(body),
            self.columns.grouping(function),
        )
        table = self.columns.remembered(
            form.reads, lambda rows, size: of_all(owned_in(loop(rows, size), values_of), size)
        )
        return looked_up(table, [self.of(forms.Read(variable, form.at)) for variable in form.reads])

    def _total_of(self, form: forms.Total, values: list[Any]) -> Any:
        """Numbers need not be sorted into a pool to be added up."""
        kinds = set(map(type, values))
        if not kinds <= NUMBER_TYPES:
            return self.worked_out(form, shortcut_for(form), (_pool_of_values(values),))
        return fraction(sum(map(ratio, values))) if Fraction in kinds else sum(values)

    def loop(self, clauses: Sequence[Form], body: Form, each_once: bool) -> Loop:
        """The rows that some clauses give, which must hold no dice. Equal items may be taken `each_once`."""
        steps = [self._clause(clause, body, each_once) for clause in clauses]
        outer = clauses[0].reads if clauses else None

        def turns_of(rows: Rows, size: int) -> Turns:
            carried = rows if outer is None else {name: rows[name] for name in outer}
            turns = Turns(carried, self.columns.counting(size), [])
            for step in steps:
                turns = step(turns) if len(turns.owners) else turns
            return turns

        return turns_of

    def _clause(self, clause: Form, body: Form, each_once: bool) -> Callable[[Turns], Turns]:
        match clause:
            case forms.For(variable, _, source):
                return partial(self.for_each, variable, self._items(source, each_once, seconds_for(body)))
            case forms.Guard(event):
                return partial(self._only_where, self.of(event))
        assert isinstance(clause, forms.Let)
        return partial(_with_name, clause.variable, self.of(clause.value))

    def _items(self, source: Form, each_once: bool, seconds_each: float) -> Callable[[Rows, int], Lengths]:
        place = self.leaves.context.place(source)
        if not isinstance(source, forms.Items):
            source = forms.Items((source,), "dice", source.at)
        operands = list(map(self.of, source.operands))
        table = self.columns.listing(partial(_items_or_failure, source, place, each_once), seconds_each)
        return lambda rows, size: table(evaluated(operands, rows, size), size)

    def for_each(self, variable: Variable, items_of: Callable[[Rows, int], Lengths], turns: Turns) -> Turns:
        """A turn for each item. A source that fails has its failure as its one item."""
        rows, owners, failures = turns
        counts, items, _ = items_of(rows, len(owners))
        owners, *carried = self.columns.repeated([owners, *rows.values()], counts)
        inner = Turns({**dict(zip(rows, carried)), variable: items}, owners, failures)
        if not self.columns.may_fail(items):
            return inner
        return self._only_where(
            lambda *_: self.columns.mapping(lambda item: item if is_failure(item) else 1)(items), inner
        )

    def _only_where(self, event: Evaluator, turns: Turns) -> Turns:
        columns, (rows, owners, failures) = self.columns, turns
        truths = event(rows, len(owners))
        if columns.may_fail(truths):
            failures = [*failures, Owned(*columns.selected([owners, truths], columns.mapping(is_failure)(truths)))]
            truths = columns.mapping(lambda truth: truth == 1)(truths)
        owners, *carried = columns.selected([owners, *rows.values()], truths)
        return Turns(dict(zip(rows, carried)), owners, failures)


def _is_plain_test(form: Form) -> bool:
    plain = forms.Read | forms.Constant | forms.Parameter
    return isinstance(form, forms.Compare) and all(isinstance(side, plain) for side in form.operands)


def clauses_of(form: Form) -> tuple[list[Form], Form]:
    """The `for`s, `if`s and names at the start of a loop, and the body inside them."""
    clauses: list[Form] = []
    while isinstance(form, forms.For | forms.Guard | forms.Let) and form.is_pool:
        clauses.append(form)
        form = form.body
    return clauses, form


def _gives_values(loop: Form) -> bool:
    """Whether each turn adds one die, and not a pool."""
    _, body = clauses_of(loop)
    return not body.is_pool


def owned_in(turns: Turns, body: Evaluator) -> list[Owned]:
    """The failures of a loop, and then the value of its body in each turn."""
    rows, owners, failures = turns
    return [*failures, Owned(owners, body(rows, len(owners)))] if len(owners) else failures


def _pool_of_values(values: list[Any]) -> KnownPool | Fail:
    if {int}.issuperset(map(type, values)):
        return KnownPool(sorted(values))
    return failed(values) or pool_of(list(map(tidy, values)))


def _pool_of_pools(pools: list[Any]) -> KnownPool | Fail:
    return failed(pools) or pool_of([face for pool in pools for face in pool])


def _with_name(variable: Variable, value: Evaluator, turns: Turns) -> Turns:
    return turns._replace(rows={**turns.rows, variable: value(turns.rows, len(turns.owners))})


def _items_or_failure(source: forms.Items, place: Place, each_once: bool, operands: Key) -> Sequence[Any]:
    if failure := failed(operands):
        return [failure]
    if source.setting == "dice":
        (pool,) = operands
        return list(dict.fromkeys(pool)) if each_once else pool
    try:
        items = _counted_items(source, place, list(map(tidy, operands)))
    except UndefinedError as error:
        return [Fail(str(error))]
    if each_once:
        return list(dict.fromkeys([item for item, _ in items]))
    total = sum([times for _, times in items])
    limits.foresee(total * ROW_SECONDS, total * ROW_BYTES)
    return [item for item, times in items for _ in range(times)]


def _counted_items(source: forms.Items, place: Place, operands: list[Any]) -> list[tuple[Any, int]]:
    """Each item with the number of times that it occurs."""
    if isinstance(source.setting, forms.Condition):
        remaining, values = iter(operands), list[Any]()
        for single in source.setting.singles:
            low = next(remaining)
            values += [low] if single else whole_range(low, next(remaining), place, ROW_SECONDS)
        return [(value, 1) for value in values]
    pool, *sizes = operands
    if source.setting == "runs":
        if pool and isinstance(pool[-1], tuple):
            raise place.not_a_number(as_written(pool[-1]), "`runs`")
        return [(run, 1) for run in runs_in(pool)]
    size = place.whole(sizes[0], "the size of a subset") if sizes else None
    subsets = subsets_of(cards_of(pool), size, _SUBSET_SECONDS)
    limits.spend(len(subsets) * _SUBSET_SECONDS)
    return list(subsets.items())
