"""The moves that need the law of a call, as `max(r, f(n))` does. Only a game that is solved exactly has them."""

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import repeat
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import certain
from exactdice.algebra.laws import Law
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.columns import Column, Evaluator, Key, Rows, then
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves
from exactdice.engine.games.evaluation.lists import keys_of, rows_of
from exactdice.engine.games.evaluation.moves import Ends, Rules
from exactdice.engine.games.evaluation.positions import NODE, Position
from exactdice.engine.games.evaluation.rolls import Rolls
from exactdice.engine.games.evaluation.sums import LinearMoves
from exactdice.engine.games.evaluation.tallies import running_members
from exactdice.engine.games.evaluation.values import Values, seconds_for
from exactdice.engine.games.exploring import law_from
from exactdice.engine.games.graph import CONTINUATION, WAITING, Continuation, Graph, Rule
from exactdice.engine.terms.terms import Fail
from exactdice.errors import UndefinedError
from exactdice.language.core import forms
from exactdice.language.core.forms import Form, Let, Read
from exactdice.memo import Memo


class ExactMoves(LinearMoves):
    """Lowering a form adds to `needs` the states whose laws it lacks."""

    graph: Graph

    def __init__(self, rules: Rules, ends: Ends, values: Values, leaves: Leaves, circle: int, needs: list[int]) -> None:
        super().__init__(rules, ends, values, Rolls(values, leaves, self._sub_game), circle)
        self.leaves, self.needs = leaves, needs
        self.sub_games: Memo[int, Law] = Memo(self._law_from)

    def laws_of(self, form: Form) -> Evaluator:
        return self.rolls.of(form)

    def _sub_game(self, call: forms.Call) -> Evaluator:
        """The laws of a game that does not lead back here."""
        return then(self.call(call, Position(False, frozenset())), self.columns.mapping(self.sub_games.__getitem__))

    def _law_from(self, node: int) -> Law:
        try:
            return law_from(self.graph, node)
        except UndefinedError as error:
            return certain(Fail(str(error)))

    def left_to_planner(self, let: Let) -> Evaluator:
        node_of, names = _Planned(self, let).node, [self.values.of(Read(name, let.at)) for name in let.reads]
        return self.passing_to(lambda rows, size: list(map(node_of, keys_of(names, rows, size))))

    def continuation(self, let: Let, position: Position) -> Evaluator:
        graph, planned = self.graph, _Planned(self, let)
        sources_of, following = self.of(let.value, position.inside()), self.of(let.body, position.inside(let.variable))
        names = [self.values.of(Read(name, let.at)) for name in let.reads]

        running = running_members(let)

        def follow(known: Key, results: Sequence[Any]) -> Column:
            limits.spend(len(results) * seconds_for(let.body))
            return following(rows_of([*let.reads, let.variable], [(*known, end) for end in results]), len(results))

        def evaluate(rows: Rows, size: int) -> Column:
            nodes, sources = rows[NODE], sources_of(rows, size)
            graph.set_moves(CONTINUATION, nodes, repeat(1), sources, repeat(1, size), repeat(1))
            for node, source, known in zip(nodes, sources, keys_of(names, rows, size)):
                graph.sources[node] = source
                graph.continuations[node] = Continuation(partial(follow, known), partial(planned.node, known), running)
            return nodes

        return evaluate

    def waiting(self, form: Form) -> Evaluator:
        """A pool of calls, as in `max(3 best(n - 1))`, is left to the planner once their laws are known."""
        inner, parts = rewriting.with_inputs(form)
        inputs, leaf = list(map(self.values.of, parts.values())), Leaf(self.leaves, inner, list(parts))

        def node_for(node: int, known: Key) -> int:
            self.needs.clear()
            law = leaf.law(known)
            if not self.needs:
                return self.ends.of_law[law]
            self.graph.set_moves(WAITING, [node], [len(self.needs)], self.needs, repeat(1, len(self.needs)), [1])
            return node

        return lambda rows, size: list(map(node_for, rows[NODE], keys_of(inputs, rows, size)))


class _Planned:
    """A name with endlessly many values. The planner may still know what follows, as in `max(d6!, f(n - 1))`."""

    def __init__(self, moves: ExactMoves, let: Let) -> None:
        self.moves, self.let = moves, let

    @cached_property
    def _rule(self) -> Rule:
        return self.moves.rules.of_part(self.let, self.moves, lambda position: self.moves.waiting(self.let))

    def node(self, known: Key) -> int:
        """`known` are the values of the other names that it reads."""
        node = self._rule[known]
        self.moves.graph.places[node] = self.moves.place(self.let.value)
        return node
