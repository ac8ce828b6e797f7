"""The nodes that a form leads to, for many rows at once.

A call stays a node where its result is only passed on, added, or multiplied by a number, so those equations are linear.
Anything else that is done with it needs its law. Each roll is a node of its own, so `f(a - d20, b - d20)` has 20 + 20
moves for each state, and not 20 x 20.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.games.evaluation import probes, rewriting
from exactdice.engine.games.evaluation.columns import (
    Branch,
    Column,
    Evaluator,
    Key,
    Lengths,
    Owned,
    Rows,
    branching,
    lazily,
    looked_up,
    naming,
    then,
    tidy,
)
from exactdice.engine.games.evaluation.positions import NODE, Builder, Position
from exactdice.engine.games.evaluation.rolls import Rolls
from exactdice.engine.games.evaluation.values import Turns, Values, seconds_for
from exactdice.engine.games.graph import GraphBuilder, Rule
from exactdice.engine.terms.terms import Fail
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Definition, Form, Let, Read, Variable
from exactdice.memo import Memo


class Rules(Protocol):
    """Where the states come from that a move leads to."""

    def of_definition(self, definition: Definition) -> Rule: ...
    def of_choice(self, choice: forms.Choice, moves: "Moves") -> Rule: ...
    def of_part(self, form: Form, moves: "Moves", build: Builder | None = None) -> Rule: ...
    def of_endless_call(self, call: forms.Call) -> Rule | None: ...


class Ends:
    """The node of each value and of each law in which a game can end."""

    def __init__(self, graph: GraphBuilder) -> None:
        self.graph = graph
        self.of_value: Memo[Any, int] = Memo(lambda value: graph.new_value(tidy(value)))
        self.of_law: Memo[Law, int] = Memo(self._new)

    def _new(self, law: Law) -> int:
        if not isinstance(law, Counts):
            return self.graph.new_end(law)
        failures = [outcome for outcome in law.ways if type(outcome) is Fail]
        if failures or len(law.ways) == 1:
            return self.of_value[next(iter(failures or law.ways))]
        return self.graph.new_end(Counts(dict(zip(map(tidy, law.ways), law.ways.values())), law.total))


class Moves:
    """For the forms of one circle of definitions. A subclass says what becomes of a form that needs a call's law."""

    def __init__(self, rules: Rules, ends: Ends, values: Values, rolls: Rolls, circle: int) -> None:
        self.rules, self.ends, self.values, self.rolls, self.circle = rules, ends, values, rolls, circle
        self.graph, self.columns = ends.graph, values.columns
        self.ends_of = self.columns.mapping(ends.of_value.__getitem__)
        self.place, self.source = rolls.leaves.context.place, rolls.leaves.context.program.source

    def laws_of(self, form: Form) -> Evaluator:
        """For a form that does not lead back here."""
        raise NotImplementedError

    def continuation(self, let: Let, position: Position) -> Evaluator:
        """For a name whose value leads back here."""
        raise NotImplementedError

    def waiting(self, form: Form) -> Evaluator:
        """For a whole move that only the planner can work out."""
        raise NotImplementedError

    def left_to_planner(self, let: Let) -> Evaluator:
        """For a name with endlessly many values."""
        raise NotImplementedError

    def recurs(self, form: Form) -> bool:
        return bool(form.circles & self.circle)

    def of(self, form: Form, position: Position) -> Evaluator:
        if not form.plays:
            return self.end(form)
        if linear := self.linear(form, position):
            return linear
        if not self.recurs(form):
            return self.end(form)
        if call := rewriting.first_call(form, self.recurs):
            return self.rolled_first(form, call, position)
        if position.is_whole_move:
            return self.waiting(form)
        return self.to_states(self.rules.of_part(form, self), form.reads)

    def linear(self, form: Form, position: Position) -> Evaluator | None:
        """None if it does more with its calls than pass their results on. `sums.py` adds further forms."""
        match form:
            case forms.Call(definition) if definition.is_game:
                return self.call(form, position)
            case forms.Call() if self.recurs(form):
                return self.of(rewriting.written_out(form), position)
            case forms.If(event) if event.rolls:
                return self.rolled_first(form, event, position)
            case forms.If(event, yes, no):
                sides = [position.branch(self.of(side, position), side) for side in (yes, no)]
                return branching(
                    self.columns, self.values.of(event), sides[0], sides[1], self.ends.of_value.__getitem__
                )
            case Let():
                return self._let(form, position)
            case forms.Choice():
                return self._choice(form, position)
        return None

    # Ends and calls.

    def end(self, form: Form) -> Evaluator:
        if form.rolls:
            return then(self.laws_of(form), self.columns.mapping(self.ends.of_law.__getitem__))
        return then(self.values.of(form), self.ends_of)

    def to_states(self, rule: Rule, variables: Sequence[Variable]) -> Evaluator:
        return self._with_arguments(rule, [Read(variable, 0) for variable in variables])

    def _with_arguments(self, rule: Rule, arguments: Sequence[Form], are_new: bool = False) -> Evaluator:
        return looked_up(self.graph.states_of(rule, are_new), list(map(self.values.of, arguments)))

    def call(self, call: forms.Call, position: Position) -> Evaluator:
        call = rewriting.without_unused_arguments(call)
        for argument in call.arguments:
            if argument.rolls:
                return self.rolled_first(call, argument, position)
        return self._with_arguments(self.rules.of_definition(call.definition), self.values.pool_uses.arguments(call))

    def _choice(self, choice: forms.Choice, position: Position) -> Evaluator:
        # Dice after the first `in` of a `for` are rolled before the choice.
        for source in choice.settings:
            for part in source.operands if isinstance(source, forms.Items) else [source]:
                if part.rolls:
                    return self.rolled_first(choice, part, position)
        needed = self.values.pool_uses.needed_by(choice)
        seen = [Read(variable, choice.at) for variable in choice.reads]
        arguments = [name if name.variable in needed else building.total(name) for name in seen]
        are_new = position.telling.issubset(choice.reads) and arguments == seen
        return self._with_arguments(self.rules.of_choice(choice, self), arguments, are_new)

    def nodes_in(self, turns: Turns, nodes_of: Evaluator) -> list[Owned]:
        """The node of each turn of a loop, and one that fails for each outer row whose loop does."""
        rows, owners, failures = turns
        nodes = [Owned(owners, nodes_of(rows, len(owners)))] if len(owners) else []
        return nodes + [Owned(failing, self.ends_of(errors)) for failing, errors in failures]

    def by_owner(self, nodes: Sequence[Owned], size: int, otherwise: Callable[[], Any]) -> Lengths:
        """A row without nodes gets the end that has the value of `otherwise`."""
        return self.columns.gathered(nodes, size, lambda: self.ends.of_value[otherwise()])

    # Rolls.

    def _let(self, let: Let, position: Position) -> Evaluator:
        if simpler := rewriting.without_name(let):
            return self.of(simpler, position)
        if let.value.rolls:
            let = probes.probed(let, self.source, self.values.pool_uses.needed_by(let.body)) or let
        return self.bound(let, position)

    def rolled_first(self, form: Form, part: Form, position: Position) -> Evaluator:
        return self.bound(rewriting.named_first(form, part), position)

    def bound(self, let: Let, position: Position) -> Evaluator:
        variable, value, body = let.variable, let.value, let.body
        if variable not in self.values.pool_uses.needed_by(body):
            value = building.total(value)
        if not value.rolls:
            return naming(variable, self.values.of(value), self.of(body, position))
        if not position.is_whole_move and (merged := rewriting.with_merging_names(let, position.telling)):
            rest = self.bound(merged.form, position)
            for name, part in merged.parts.items():
                rest = naming(name, self.values.of(part), rest)
            return rest
        if added := self.rolls.with_shared_roll_first(Let(variable, value, body, let.at)):
            return self.bound(added, position)
        step = self.continuation if self.recurs(value) else self._chance
        build = partial(step, Let(variable, value, body, let.at))
        if position.is_whole_move or position.telling.issubset(let.reads):
            return self.on_own_nodes(build(position), position)
        # Many rows come to the same here, so they share a state.
        return self.to_states(self.rules.of_part(let, self, build), let.reads)

    def on_own_nodes(self, fill: Evaluator, position: Position) -> Evaluator:
        """Give `fill` a node for each row, unless the state's own can serve."""
        if position.is_whole_move:
            return fill
        return lambda rows, size: fill({**rows, NODE: self.graph.new_nodes(size)}, size)

    def _chance(self, let: Let, position: Position) -> Evaluator:
        variable, columns = let.variable, self.columns
        body, steady_parts = rewriting.with_steady_parts_first(let)
        steady = {name: self.values.of(part) for name, part in steady_parts.items()}
        laws_of, following = self.laws_of(let.value), self.of(body, position.inside(variable))
        carried = [name for name in body.reads if name is not variable]
        outcomes_of = columns.listing(_outcomes, seconds_for(let.body))
        law = Variable("law", False)

        def with_finite_laws(rows: Rows, size: int) -> Column:
            counts, outcomes, moves = outcomes_of([rows[law]], size)
            known = rows | {name: part(rows, size) for name, part in steady.items()}
            inner = dict(zip(carried, columns.repeated([known[name] for name in carried], counts)))
            inner[variable] = outcomes
            self.graph.set_chances(rows[NODE], rows[law], following(inner, moves))
            return rows[NODE]

        if not let.value.endless:
            return naming(law, laws_of, with_finite_laws)
        are_finite = columns.mapping(lambda one_law: type(one_law) is Counts)
        finite = Branch(with_finite_laws, [*let.reads, NODE, law])
        endless = Branch(lazily(partial(self.with_endless_law, let)), [*let.reads, NODE])
        return naming(
            law, laws_of, lambda rows, size: columns.split(are_finite(rows[law]), finite, endless, rows, size)
        )

    def with_endless_law(self, let: Let) -> Evaluator:
        """A roll with endlessly many values cannot have a move for each."""
        call = rewriting.without_name(let)
        rule = self.rules.of_endless_call(call) if isinstance(call, forms.Call) and call.definition.is_game else None
        return self.passing_to(self.to_states(rule, call.reads)) if call and rule else self.left_to_planner(let)

    def passing_to(self, results: Evaluator) -> Evaluator:
        def evaluate(rows: Rows, size: int) -> Column:
            self.graph.pass_on(rows[NODE], results(rows, size))
            return rows[NODE]

        return evaluate


def _outcomes(key: Key) -> Any:
    (law,) = key
    return law.ways
