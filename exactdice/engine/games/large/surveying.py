"""Finding every state of a large game. Its rules are evaluated as those of a small one are, but over arrays."""

from collections.abc import Collection
from functools import partial

import numpy as np

from exactdice.engine.games import growth
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.columns import Evaluator, Rows, lazily, looked_up
from exactdice.engine.games.evaluation.moves import Ends
from exactdice.engine.games.evaluation.positions import Position
from exactdice.engine.games.evaluation.rules import DefinitionRule, ExactRules, FormRule, MoveRule, Rules
from exactdice.engine.games.evaluation.sums import LinearMoves
from exactdice.engine.games.evaluation.values import Values
from exactdice.engine.games.graph import Rule, State
from exactdice.engine.games.large.array_graph import ArrayGraph, States
from exactdice.engine.games.large.arrays import Arrays
from exactdice.engine.games.large.codes import are_whole
from exactdice.engine.games.large.turn_forms import TurnForms, entry_of
from exactdice.engine.games.large.turns import TurnRule
from exactdice.engine.games.problems import NeedsLawsError
from exactdice.language.core import forms
from exactdice.language.core.forms import Form, Let
from exactdice.memo import Memo

_ROWS_AT_ONCE = 150_000  # So that the columns stay in the cache.
_NODE_BYTES = 60
_MOVE_BYTES = 10
_KEY_BYTES = 12  # For each argument of each state.
_VALUE_BYTES = 300


def _needs_laws(rows: Rows, size: int) -> None:
    raise NeedsLawsError


class LargeMoves(LinearMoves):
    graph: ArrayGraph

    def __init__(self, survey: "StateSurvey", circle: int) -> None:
        super().__init__(survey, survey.ends, survey.values, survey.exact.moves[circle].rolls, circle)
        self.survey = survey

    def laws_of(self, form: Form) -> Evaluator:
        inner, parts = rewriting.with_inputs(form)
        table = self.graph.columns.through_lists(list(parts), self.rolls.of(inner))
        return looked_up(table, list(map(self.values.of, parts.values())))

    def linear(self, form: Form, position: Position) -> Evaluator | None:
        if isinstance(form, forms.Sum) and not position.is_whole_move and not position.telling.issubset(form.reads):
            # Many rows come to the same `1 - win(you, me)`, so they share its node.
            return self.to_states(self.rules.of_part(form, self), form.reads)
        return super().linear(form, position)

    def continuation(self, let: Let, position: Position) -> Evaluator:
        return _needs_laws

    def waiting(self, form: Form) -> Evaluator:
        return _needs_laws

    def left_to_planner(self, let: Let) -> Evaluator:
        return _needs_laws

    def call(self, call: forms.Call, position: Position) -> Evaluator:
        """A call may start a turn, whose axes are the arguments that differ from state to state."""
        ordinary = super().call
        if (
            not self.survey.takes_turns
            or not self.recurs(call)
            or any(part.rolls and part.reads for part in call.parts)
        ):
            return ordinary(call, position)
        entry, varying = entry_of(call, self.values.pool_uses.arguments(call))
        axes = {variable: number for number, variable in enumerate(varying)}
        as_usual = lazily(partial(ordinary, entry, Position(False, frozenset(axes))))
        rule = TurnRule(self, entry, axes, self._explore_turn, as_usual)
        if not rule.hands_on:
            return ordinary(call, position)
        return looked_up(self.graph.states_of(rule, False), list(map(self.values.of, varying.values())))

    def _explore_turn(self, written: TurnForms) -> tuple[ArrayGraph, list[Rule]]:
        survey = StateSurvey(self.survey.exact, False, self.graph.columns)
        exits: list[Rule] = [survey.of_definition(exit.definition) for exit in written.exits]
        survey.explore(MoveRule(survey.moves[self.circle], written.root, (), "a turn"), (), unexpanded=exits)
        return survey.graph, exits


class StateSurvey(Rules):
    """The graph of all the states that some roots lead to. After an error, it must not be used again."""

    def __init__(self, exact: ExactRules, takes_turns: bool, columns: Arrays | None = None) -> None:
        super().__init__()
        self.exact, self.takes_turns = exact, takes_turns
        self.graph = ArrayGraph(columns or Arrays())
        self.values = Values(exact.values.leaves, self.graph.columns)
        self.ends = Ends(self.graph)
        self.moves: Memo[int, LargeMoves] = Memo(partial(LargeMoves, self))
        self.copies: dict[Rule, MoveRule] = {}

    def node_for(self, root: int) -> int:
        """Explore from a state of the exact graph."""
        rule = self.exact.graph.rules[root]
        assert isinstance(rule, FormRule)
        if isinstance(rule, DefinitionRule):
            return self.explore(self.of_definition(rule.definition), self.exact.graph.states[root])
        if rule not in self.copies:
            self.copies[rule] = MoveRule(self.moves[rule.moves.circle], rule.form, rule.variables, rule.title)
        return self.explore(self.copies[rule], self.exact.graph.states[root])

    def explore(self, rule: FormRule, state: State, unexpanded: Collection[Rule] = ()) -> int:
        """Find all that a state leads to, and give its node. The rules take turns, so it is roughly breadth first."""
        graph = self.graph
        (root,) = graph.states_of(rule, False)([graph.columns.column([value]) for value in state], 1).tolist()
        watch = growth.Records(growth.largest_number(rule.form, self.exact.context.values))
        with growth.counting_states(lambda: self.named_states):
            while waiting := [
                states
                for rule, states in graph.states.items()
                if states.expanded < len(states) and rule not in unexpanded
            ]:
                for states in waiting:
                    self._expand(states, watch)
        return int(root)

    @property
    def named_states(self) -> int:
        return sum([len(states) for rule, states in self.graph.states.items() if rule.is_named])

    def _expand(self, states: States, watch: growth.Records) -> None:
        graph, columns, rule = self.graph, self.graph.columns, states.rule
        frontier = slice(states.expanded, min(states.expanded + states.frontier, len(states)))
        nodes, states.expanded = states.nodes.values[frontier].copy(), frontier.stop
        columns.most_rows = 1
        rule.expand(nodes)  # type: ignore[arg-type]
        states.frontier = max(min(len(nodes) * _ROWS_AT_ONCE // columns.most_rows, 4 * states.frontier), 1)
        if rule.is_named:
            arguments = [keys.values[frontier] for keys in states.index.keys]
            watch.note(
                rule, len(nodes), [int(np.abs(column).max()) if are_whole(column) else 0 for column in arguments]
            )
            watch.check(lambda: rule.described(graph.state_of(rule, nodes[-1])), self._memory())

    def _memory(self) -> int:
        graph = self.graph
        keys = sum([len(states) * (len(states.index.keys) + 1) for states in graph.states.values()])
        values = len(graph.columns.codes.values)
        return graph.size * _NODE_BYTES + len(graph.targets) * _MOVE_BYTES + keys * _KEY_BYTES + values * _VALUE_BYTES
