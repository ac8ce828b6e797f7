"""The law of a form in each of many rows. It is found once for each distinct value of what the form reads.

That is slow work for each row, so its columns are always lists.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, product
from math import prod
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts, certain, gather
from exactdice.algebra.laws import Law
from exactdice.engine.games.evaluation import probes, rewriting
from exactdice.engine.games.evaluation.columns import (
    FORM_SECONDS,
    ROW_BYTES,
    ROW_SECONDS,
    Branch,
    Evaluator,
    Lookup,
    Rows,
    branching,
    looked_up,
    naming,
    then,
)
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves
from exactdice.engine.games.evaluation.lists import LISTS, Column, column_of, keys_of, rows_of
from exactdice.engine.games.evaluation.values import Values
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form, Variable
from exactdice.memo import Memo

# Up to so many rolls, listing them is quicker than the planner. That would list the rolls of a pool too, and slowly.
_MOST_LISTED = 500
_MOST_LISTED_FOR_A_LOOP = 40  # Each roll then takes a row for each turn of the loop.
_MOST_LISTED_FOR_A_POOL = 10_000
_FEW_OUTCOMES = 24
_MOST_ROWS_AT_ONCE = 50_000


def fails(law: Law) -> bool:
    return isinstance(law, Counts) and Fail in map(type, law.ways)


class Rolls:
    """No form may lead back to its caller. `sub_game` gives the laws of a game whose arguments hold no dice."""

    def __init__(self, values: Values, leaves: Leaves, sub_game: Callable[[forms.Call], Evaluator]) -> None:
        self.values, self.leaves, self.sub_game = values, leaves, sub_game
        self.calls: Memo[Definition, Lookup] = Memo(self._definition)

    def of(self, form: Form) -> Evaluator:
        if not form.rolls:
            return then(self.values.of(form), LISTS.mapping(certain))
        match form:
            case forms.If(event, yes, no) if not event.rolls:
                sides = Branch(self.of(yes), yes.reads), Branch(self.of(no), no.reads)
                return branching(LISTS, self.values.of(event), *sides, certain)
            case forms.Let(variable, value_form, body) if not value_form.rolls:
                return naming(variable, self.values.of(value_form), self.of(body))
            case forms.Call(definition, arguments) if not any(argument.rolls for argument in arguments):
                if definition.is_game:
                    return self.sub_game(form)
                handed = list(map(self.values.of, self.values.pool_uses.arguments(form)))
                return looked_up(lambda arguments, size: self.calls[definition](arguments, size), handed)
        return self._by_inputs(form)

    def with_shared_roll_first(self, let: forms.Let) -> forms.Let | None:
        """The same form, with the dice in its value rolled first, if one law of them can then serve every state."""
        roll = rewriting.with_added_roll_named(let.value)
        if not roll and isinstance(let.body, forms.Call):
            # Outcomes that come to the same are then not merged first, which is no loss where only a call follows.
            roll = self._with_small_roll_named(let.value)
        if not roll:
            return None
        rest = rewriting.as_argument(forms.Let(let.variable, roll.body, let.body, let.at))
        return forms.Let(roll.variable, roll.value, rest, let.at)

    def _with_small_roll_named(self, form: Form) -> forms.Let | None:
        """`min(s + d4, top)` with a name for the d4."""
        named = rewriting.with_rolls_named(form) if form.reads and not form.endless and not form.plays else None
        if named is None or len(named.parts) > 1:
            return None
        [(variable, roll)] = named.parts.items()
        if roll.reads or roll.is_pool or Leaf(self.leaves, roll, ()).sizes[()] > _FEW_OUTCOMES:
            return None
        return forms.Let(variable, roll, named.form, form.at)

    def _definition(self, definition: Definition) -> Lookup:
        parameters, body = definition.body
        return LISTS.remembered(parameters, self.of(body))

    def _by_inputs(self, form: Form) -> Evaluator:
        inner, parts = rewriting.with_inputs(form)
        inputs, leaf = list(map(self.values.of, parts.values())), Leaf(self.leaves, inner, list(parts))
        may_be_listed = not form.endless and (bool(parts) or probes.is_joint(form))
        named = rewriting.with_rolls_named(inner) if may_be_listed else None
        if named is None and not parts:
            return lambda rows, size: [leaf.laws[()]] * size
        if named is None:
            return lambda rows, size: list(map(leaf.laws.__getitem__, keys_of(inputs, rows, size)))
        return looked_up(LISTS.remembered(list(parts), _Listing(self, leaf, named).cheaper), inputs)


class _NamedRoll:
    def __init__(self, rolls: Rolls, variable: Variable, form: Form) -> None:
        inner, parts = rewriting.with_inputs(form)
        self.variable, self.inputs = variable, list(map(rolls.values.of, parts.values()))
        self.leaf = Leaf(rolls.leaves, inner, list(parts))

    def looked_up(self, table: Memo[tuple[Any, ...], Any], rows: Rows, size: int) -> Iterator[Any]:
        return map(table.__getitem__, keys_of(self.inputs, rows, size))


def _most_listed(form: Form) -> int:
    if form.is_pool:
        return _MOST_LISTED_FOR_A_POOL
    if any(isinstance(part, forms.For) for part in form.walk()):
        return _MOST_LISTED_FOR_A_LOOP
    return _MOST_LISTED


class _Listing:
    """A form whose law can also be found by evaluating it for each combination of its rolls."""

    def __init__(self, rolls: Rolls, leaf: Leaf, named: rewriting.Inputs) -> None:
        self.leaf, self.rest, self.value = leaf, named.form, rolls.values.of(named.form)
        self.rolls = [_NamedRoll(rolls, variable, form) for variable, form in named.parts.items()]
        self.most = _most_listed(leaf.form)

    def cheaper(self, rows: Rows, size: int) -> Column:
        sizes = zip(*[roll.looked_up(roll.leaf.sizes, rows, size) for roll in self.rolls])
        are_few = [prod(counts) <= self.most for counts in sizes]
        variables = self.leaf.variables
        return LISTS.split(are_few, Branch(self._listed, variables), Branch(self._planned, variables), rows, size)

    def _planned(self, rows: Rows, size: int) -> Column:
        variables = self.leaf.variables
        laws = list(map(self.leaf.law, zip(*[rows[name] for name in variables]) if variables else [()] * size))
        if not probes.is_joint(self.leaf.form):
            return laws
        # The planner says only that some probe can fail. Whether one does where it is used shows roll by roll.
        sound = Branch(lambda *_: [law for law in laws if not fails(law)], ())
        return LISTS.split(list(map(fails, laws)), Branch(self._listed, variables), sound, rows, size)

    def _listed(self, rows: Rows, size: int) -> Column:
        laws = list(zip(*[roll.looked_up(roll.leaf.laws, rows, size) for roll in self.rolls]))
        counts = [prod([len(law.ways) for law in together]) for together in laws]
        limits.spend(sum(counts) * (2 * ROW_SECONDS + min(self.rest.size, 100) * FORM_SECONDS), max(counts) * ROW_BYTES)
        at_once, results = max(_MOST_ROWS_AT_ONCE // max(counts), 1), []
        for start in range(0, size, at_once):
            batch = slice(start, start + at_once)
            results += self._gathered({name: rows[name][batch] for name in rows}, laws[batch], counts[batch])
        return results

    def _gathered(self, rows: Rows, laws: Sequence[Sequence[Counts]], counts: list[int]) -> list[Law]:
        inner = dict(zip(rows, LISTS.repeated(map(column_of, rows.values()), counts)))
        outcomes = chain.from_iterable([product(*[law.ways for law in together]) for together in laws])
        inner |= rows_of([roll.variable for roll in self.rolls], outcomes)
        values = iter(self.value(inner, sum(counts)))
        gathered: list[Law] = []
        for together, count in zip(laws, counts):
            ways = map(prod, product(*[law.ways.values() for law in together]))
            gathered.append(Counts(gather(zip(islice(values, count), ways)), prod([law.total for law in together])))
        return gathered
