"""The values of a form that holds no dice, for many rows at once."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, compress, repeat
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.outcomes import as_written
from exactdice.engine.games.evaluation import columns
from exactdice.engine.games.evaluation.arithmetic import on_columns
from exactdice.engine.games.evaluation.columns import Branch, Column, Evaluator, Numbers, Rows, column_of, keys_of, tidy
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves
from exactdice.engine.games.evaluation.pool_uses import PoolUses
from exactdice.engine.games.evaluation.shortcuts import Shortcut, joined_pools, shortcut_for
from exactdice.engine.terms.known_pools import KnownPool, cards_of, runs_in, subsets_of, whole_range
from exactdice.engine.terms.terms import Fail, failed
from exactdice.errors import UndefinedError
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form, Variable
from exactdice.language.places import Place
from exactdice.memo import Memo

FORM_SECONDS = 3e-8  # To evaluate one form in one row.
ROW_SECONDS = 2e-7
ROW_BYTES = 100
_OPERATION_SECONDS = 1.5e-6  # On values that it has not met before.
_SUBSET_SECONDS = 3e-6


class Turns(NamedTuple):
    """The rows inside a loop, in order, each with the outer row that it came from."""

    rows: Rows
    owners: list[int]
    failures: list[tuple[int, Fail]]  # The outer rows whose loop fails.


Loop = Callable[[Rows, int], Turns]


class Values:
    def __init__(self, leaves: Leaves) -> None:
        self.leaves = leaves
        self.pool_uses = PoolUses()
        self.calls: Memo[Definition, Callable[[Iterable[tuple[Any, ...]]], Column]] = Memo(self._definition)

    def of(self, form: Form) -> Evaluator:
        if isinstance(form, forms.Read):
            variable = form.variable
            return lambda rows, size: rows[variable]
        if isinstance(form, forms.Constant):
            return _constant(form.value)
        if not form.reads:
            return columns.lazily(lambda: _constant(*self._varying(form)({}, 1)))
        return self._varying(form)

    def branch(self, form: Form) -> Branch:
        return Branch(self.of(form), form.reads)

    def _varying(self, form: Form) -> Evaluator:
        match form:
            case forms.PoolFunction((forms.For() as only,), "pool"):
                return self._varying(only)
            case forms.Operation():
                return self._operation(form)
            case forms.If(event, yes, no):
                return columns.branching(self.of(event), self.branch(yes), self.branch(no), lambda failure: failure)
            case forms.Let(variable, value, body):
                return columns.naming(variable, self.of(value), self.of(body))
            case forms.Call(definition):
                arguments, table = list(map(self.of, self.pool_uses.arguments(form))), self.calls[definition]
                return lambda rows, size: column_of(table(keys_of(arguments, rows, size)))
            case forms.For() | forms.Guard():
                names = [self.of(forms.Read(variable, form.at)) for variable in form.reads]
                table = columns.remembered(form.reads, self._pool_of_loop(form))
                return lambda rows, size: table(keys_of(names, rows, size))
            case forms.Parameter(name) if name in self.leaves.context.values:
                return _constant(self.leaves.context.values[name])
        # A mistake, or a parameter without a value.
        return _constant(*Leaf(self.leaves, form, ()).law(()).ways)  # type: ignore[union-attr]

    def _definition(self, definition: Definition) -> Callable[[Iterable[tuple[Any, ...]]], Column]:
        parameters, body = definition.body
        evaluate = self.of(body)

        def charged(rows: Rows, size: int) -> Column:
            limits.spend(size * (ROW_SECONDS + min(body.size, 100) * FORM_SECONDS))
            return evaluate(rows, size)

        return columns.remembered(parameters, charged)

    def _operation(self, form: forms.Operation) -> Evaluator:
        """Arithmetic takes whole columns. Anything else is worked out once for each distinct set of operands."""
        operands, arithmetic = list(map(self.of, form.operands)), on_columns(form)
        worked_out = Memo(partial(self._worked_out, form, shortcut_for(form))).__getitem__
        as_column = list if form.is_pool else column_of
        joins_two = isinstance(form, forms.PoolFunction) and form.setting == "pool" and len(operands) == 2

        def evaluate(rows: Rows, size: int) -> Column:
            values = [operand(rows, size) for operand in operands]
            if arithmetic:
                for column in values:
                    if type(column) is not Numbers:
                        break
                else:
                    if (result := arithmetic(*values)) is not None:
                        return result
            elif joins_two and size and (joined := joined_pools(*values)):
                return joined
            return as_column(map(worked_out, zip(*values) if values else repeat((), size)))

        return evaluate

    def _worked_out(self, form: forms.Operation, shortcut: Shortcut | None, operands: tuple[Any, ...]) -> Any:
        limits.spend(_OPERATION_SECONDS)
        value = shortcut(*operands) if shortcut else None
        return self.leaves.value_of(form, operands) if value is None else value

    # Loops.

    def _pool_of_loop(self, form: forms.For | forms.Guard) -> Evaluator:
        clauses, body = clauses_of(form)
        loop, values_of = self.loop(clauses, body, each_once=False), self.of(body)

        def evaluate(rows: Rows, size: int) -> Column:
            inner, owners, failures = loop(rows, size)
            values = values_of(inner, len(owners)) if owners else []
            faces: list[list[Any]] = [[] for _ in range(size)]
            for owner, value in zip(owners, values):
                if type(value) is Fail:
                    failures.append((owner, value))
                elif body.is_pool:
                    faces[owner] += value
                else:
                    faces[owner].append(value if type(value) is int else tidy(value))
            pools: Column = [KnownPool(sorted(pool)) for pool in faces]
            for owner, failure in reversed(failures):
                pools[owner] = failure
            return pools

        return evaluate

    def loop(self, clauses: Sequence[Form], body: Form, each_once: bool) -> Loop:
        """The rows that some clauses give, which must hold no dice. Equal items may be taken `each_once`."""
        steps = [self._clause(clause, body, each_once) for clause in clauses]
        outer = clauses[0].reads

        def turns_of(rows: Rows, size: int) -> Turns:
            turns = Turns({name: rows[name] for name in outer}, list(range(size)), [])
            for step in steps:
                turns = step(turns) if turns.owners else turns
            return turns

        return turns_of

    def _clause(self, clause: Form, body: Form, each_once: bool) -> Callable[[Turns], Turns]:
        match clause:
            case forms.For(variable, _, source):
                return partial(_for_each, variable, self._items(source, each_once), body.size)
            case forms.Guard(event):
                return partial(_only_where, self.of(event))
        assert isinstance(clause, forms.Let)
        return partial(_with_name, clause.variable, self.of(clause.value))

    def _items(self, source: Form, each_once: bool) -> Evaluator:
        """For each row, a sequence of items or a failure."""
        place = self.leaves.context.place(source)
        if not isinstance(source, forms.Items):
            if not each_once:
                return self.of(source)
            source = forms.Items((source,), "dice", source.at)
        operands = list(map(self.of, source.operands))
        table = Memo(partial(_items_or_failure, source, place, each_once))
        return lambda rows, size: list(map(table.__getitem__, keys_of(operands, rows, size)))


def clauses_of(form: Form) -> tuple[list[Form], Form]:
    """The `for`s, `if`s and names at the start of a loop, and the body inside them."""
    clauses: list[Form] = []
    while isinstance(form, forms.For | forms.Guard | forms.Let) and form.is_pool:
        clauses.append(form)
        form = form.body
    return clauses, form


def _constant(value: Any) -> Evaluator:
    kind = type(column_of([value]))
    single = kind([value])  # No column is ever changed, so this one can serve every frontier of one state.
    return lambda rows, size: single if size == 1 else kind(repeat(value, size))


def _for_each(variable: Variable, items_of: Evaluator, body_size: int, turns: Turns) -> Turns:
    rows, owners, failures = turns
    items = items_of(rows, len(owners))
    if Fail in map(type, items):
        failures += [(owner, failure) for owner, failure in zip(owners, items) if type(failure) is Fail]
        items = [() if type(listed) is Fail else listed for listed in items]
    counts = list(map(len, items))
    limits.spend(sum(counts) * (ROW_SECONDS + min(body_size, 100) * FORM_SECONDS), sum(counts) * ROW_BYTES)
    inner = columns.repeated(rows, rows, counts)
    inner[variable] = column_of(chain.from_iterable(items))
    return Turns(inner, columns.each_repeated(owners, counts), failures)


def _only_where(event: Evaluator, turns: Turns) -> Turns:
    rows, owners, failures = turns
    truths = event(rows, len(owners))
    if type(truths) is not Numbers:
        failures += [(owner, failure) for owner, failure in zip(owners, truths) if type(failure) is Fail]
        truths = [truth == 1 for truth in truths]
    return Turns(columns.selected(rows, rows, truths), list(compress(owners, truths)), failures)


def _with_name(variable: Variable, value: Evaluator, turns: Turns) -> Turns:
    return turns._replace(rows={**turns.rows, variable: value(turns.rows, len(turns.owners))})


def _items_or_failure(source: forms.Items, place: Place, each_once: bool, operands: tuple[Any, ...]) -> Any:
    if failure := failed(operands):
        return failure
    try:
        items = _counted_items(source, place, list(map(tidy, operands)))
    except UndefinedError as error:
        return Fail(str(error))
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
    if source.setting == "dice":
        return list(cards_of(pool))
    if source.setting == "runs":
        if pool and isinstance(pool[-1], tuple):
            raise place.not_a_number(as_written(pool[-1]), "`runs`")
        return [(run, 1) for run in runs_in(pool)]
    size = place.whole(sizes[0], "the size of a subset") if sizes else None
    subsets = subsets_of(cards_of(pool), size, _SUBSET_SECONDS)
    limits.spend(len(subsets) * _SUBSET_SECONDS)
    return list(subsets.items())
