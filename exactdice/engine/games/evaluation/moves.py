"""The nodes that a form leads to, for many rows at once.

A call stays a node where its result is only passed on, added, or multiplied by a number, so those equations are linear.
Anything else that is done with it is a continuation, which waits for its law. Each roll is a node of its own, so
`f(a - d20, b - d20)` has 20 + 20 moves for each state, and not 20 x 20.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple, Protocol

from exactdice import limits
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import int_if_whole
from exactdice.engine.games.evaluation import columns, probes, rewriting
from exactdice.engine.games.evaluation.columns import Branch, Column, Evaluator, Numbers, Rows, column_of, keys_of, tidy
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves
from exactdice.engine.games.evaluation.rolls import Rolls
from exactdice.engine.games.evaluation.values import FORM_SECONDS, ROW_BYTES, ROW_SECONDS, Loop, Turns, Values
from exactdice.engine.games.exploring import law_from
from exactdice.engine.games.graph import CHANCE, CONTINUATION, SUM, WAITING, Graph, Rule
from exactdice.engine.terms.terms import Fail
from exactdice.errors import UndefinedError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Definition, Form, Let, Read, Variable
from exactdice.language.words import Scaling
from exactdice.memo import Memo

_MOVE_SECONDS = 3e-7

NODE = Variable("node", False)  # The column of the nodes that are being given their moves.


class Position(NamedTuple):
    """Where a form stands in a rule."""

    is_whole_move: bool  # Nothing has been rolled or added yet, so the state's own node can take the form's moves.
    telling: frozenset[Variable]  # No two rows agree in all of these.

    def inside(self, *variables: Variable) -> "Position":
        return Position(False, self.telling.union(variables))


Builder = Callable[[Position], Evaluator]


class Rules(Protocol):
    """Where the states come from that a move leads to."""

    def of_definition(self, definition: Definition) -> Rule: ...
    def of_choice(self, choice: forms.Choice, moves: "Moves") -> Rule: ...
    def of_part(self, form: Form, moves: "Moves", build: Builder | None = None) -> Rule: ...
    def of_waiting_part(self, form: Form, moves: "Moves", build: Builder) -> Rule: ...


class Ends:
    """The node of each value and of each law in which a game can end."""

    def __init__(self, graph: Graph) -> None:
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
    """For the forms of one circle of definitions. Lowering a form adds to `needs` the states whose laws it lacks."""

    def __init__(self, rules: Rules, ends: Ends, values: Values, leaves: Leaves, circle: int, needs: list[int]) -> None:
        self.rules, self.graph, self.ends, self.values, self.leaves = rules, ends.graph, ends, values, leaves
        self.circle, self.needs = circle, needs
        self.rolls = Rolls(values, leaves, self._sub_game)
        self.sub_games: Memo[int, Law] = Memo(self._law_from)
        self.place = leaves.context.place

    def recurs(self, form: Form) -> bool:
        return bool(form.circles & self.circle)

    def of(self, form: Form, position: Position) -> Evaluator:
        if not form.plays:
            return self._end(form)
        if linear := self._linear(form, position):
            return linear
        if not self.recurs(form):
            return self._end(form)
        if call := rewriting.first_call(form, self.recurs):
            return self._rolled_first(form, call, position)
        if position.is_whole_move:
            return self._waiting(form)
        return self._to_states(self.rules.of_part(form, self), form.reads)

    def _linear(self, form: Form, position: Position) -> Evaluator | None:
        match form:
            case forms.Call(definition) if definition.is_game:
                return self._call(form, position)
            case forms.Call() if self.recurs(form):
                return self.of(rewriting.written_out(form), position)
            case forms.If(event) if event.rolls:
                return self._rolled_first(form, event, position)
            case forms.If(event, yes, no):
                sides = self._branch(yes, position), self._branch(no, position)
                return columns.branching(self.values.of(event), *sides, self.ends.of_value.__getitem__)
            case Let():
                return self._let(form, position)
            case forms.Choice():
                return self._choice(form, position)
            case forms.Sum():
                return self._sum(form, position)
            case forms.Product():
                return self._product(form, position)
            case forms.Total((pool,)):
                return self._total(form, pool, position)
        return None

    def _branch(self, form: Form, position: Position) -> Branch:
        return _branch(self.of(form, position), form, position)

    # Ends and calls.

    def _end(self, form: Form) -> Evaluator:
        if form.rolls:
            results, end_of = self.rolls.of(form), self.ends.of_law.__getitem__
        else:
            results, end_of = self.values.of(form), self.ends.of_value.__getitem__
        return lambda rows, size: list(map(end_of, results(rows, size)))

    def _to_states(self, rule: Rule, variables: Sequence[Variable]) -> Evaluator:
        return self._with_arguments(rule, [Read(variable, 0) for variable in variables])

    def _with_arguments(self, rule: Rule, arguments: Sequence[Form]) -> Evaluator:
        values, node_of = list(map(self.values.of, arguments)), rule.__getitem__
        return lambda rows, size: list(map(node_of, keys_of(values, rows, size)))

    def _call(self, call: forms.Call, position: Position) -> Evaluator:
        for argument in call.arguments:
            if argument.rolls:
                return self._rolled_first(call, argument, position)
        return self._with_arguments(self.rules.of_definition(call.definition), self.values.pool_uses.arguments(call))

    def _sub_game(self, call: forms.Call) -> Evaluator:
        """The laws of a game that does not lead back here."""
        nodes = self._call(call, Position(False, frozenset()))
        return lambda rows, size: list(map(self.sub_games.__getitem__, nodes(rows, size)))

    def _law_from(self, node: int) -> Law:
        try:
            return law_from(self.graph, node)
        except UndefinedError as error:
            return certain(Fail(str(error)))

    def _choice(self, choice: forms.Choice, position: Position) -> Evaluator:
        # Dice after the first `in` of a `for` are rolled before the choice.
        for source in choice.settings:
            for part in source.operands if isinstance(source, forms.Items) else [source]:
                if part.rolls:
                    return self._rolled_first(choice, part, position)
        needed = self.values.pool_uses.needed_by(choice)
        seen = [Read(variable, choice.at) for variable in choice.reads]
        arguments = [name if name.variable in needed else building.total(name) for name in seen]
        return self._with_arguments(self.rules.of_choice(choice, self), arguments)

    # Rolls.

    def _let(self, let: Let, position: Position) -> Evaluator:
        if simpler := rewriting.without_name(let):
            return self.of(simpler, position)
        if let.value.rolls:
            needed = self.values.pool_uses.needed_by(let.body)
            let = probes.probed(let, self.leaves.context.program.source, needed) or let
        return self._bound(let, position)

    def _rolled_first(self, form: Form, part: Form, position: Position) -> Evaluator:
        return self._bound(rewriting.named_first(form, part), position)

    def _bound(self, let: Let, position: Position) -> Evaluator:
        variable, value, body = let.variable, let.value, let.body
        if variable not in self.values.pool_uses.needed_by(body):
            value = building.total(value)
        if not value.rolls:
            return columns.naming(variable, self.values.of(value), self.of(body, position))
        if added := self.rolls.with_shared_roll_first(Let(variable, value, body, let.at)):
            return self._bound(added, position)
        step = self._continuation if self.recurs(value) else self._chance
        build = partial(step, Let(variable, value, body, let.at))
        if position.is_whole_move or position.telling.issubset(let.reads):
            return self._on_own_nodes(build(position), position)
        # Many rows come to the same here, so they share a state.
        return self._to_states(self.rules.of_part(let, self, build), let.reads)

    def _on_own_nodes(self, fill: Evaluator, position: Position) -> Evaluator:
        """Give `fill` a node for each row, unless the state's own can serve."""
        if position.is_whole_move:
            return fill
        return lambda rows, size: fill({**rows, NODE: self.graph.new_nodes(size)}, size)

    def _chance(self, let: Let, position: Position) -> Evaluator:
        variable = let.variable
        body, steady_parts = rewriting.with_steady_parts_first(let)
        steady = {name: self.values.of(part) for name, part in steady_parts.items()}
        laws_of, following = self.rolls.of(let.value), self.of(body, position.inside(variable))
        carried = [name for name in body.reads if name is not variable]
        seconds_each = _MOVE_SECONDS + min(let.body.size, 100) * FORM_SECONDS
        ways_of = attrgetter("ways")

        by_planner = columns.lazily(partial(self._left_to_planner, let))

        def evaluate(rows: Rows, size: int) -> Column:
            laws = laws_of(rows, size)
            if set(map(type, laws)) != {Counts}:
                are_finite = [type(law) is Counts for law in laws]
                finite, endless = Branch(evaluate, list(rows)), Branch(by_planner, list(rows))
                return columns.split(are_finite, finite, endless, rows, size)
            outcomes = list(map(ways_of, laws))
            counts = list(map(len, outcomes))
            moves = sum(counts)
            limits.spend(moves * seconds_each, moves * ROW_BYTES)
            inner = columns.repeated(rows | {name: part(rows, size) for name, part in steady.items()}, carried, counts)
            inner[variable] = column_of(chain.from_iterable(outcomes))
            self.graph.set_chances(rows[NODE], laws, following(inner, moves))
            return rows[NODE]

        return evaluate

    def _left_to_planner(self, let: Let) -> Evaluator:
        """A roll with endlessly many values cannot have a move for each. The planner may still know what follows."""
        rule = self.rules.of_waiting_part(let, self, lambda position: self._waiting(let))
        parts_of, place = self._to_states(rule, let.reads), self.place(let.value)

        def evaluate(rows: Rows, size: int) -> Column:
            parts = parts_of(rows, size)
            self.graph.places.update(zip(parts, repeat(place)))
            self.graph.set_moves(CHANCE, rows[NODE], repeat(1), parts, repeat(1, size), repeat(1))
            return rows[NODE]

        return evaluate

    def _continuation(self, let: Let, position: Position) -> Evaluator:
        graph, variable, place = self.graph, let.variable, self.place(let.value)
        sources_of, following = self.of(let.value, position.inside()), self.of(let.body, position.inside(variable))
        carried = [name for name in let.body.reads if name is not variable]
        names = [self.values.of(Read(name, let.at)) for name in carried]

        def follow(known: tuple[Any, ...], results: Sequence[Any]) -> Column:
            limits.spend(len(results) * (_MOVE_SECONDS + min(let.body.size, 100) * FORM_SECONDS))
            return following(columns.rows_of([*carried, variable], [(*known, end) for end in results]), len(results))

        def evaluate(rows: Rows, size: int) -> Column:
            nodes, sources = rows[NODE], sources_of(rows, size)
            graph.set_moves(CONTINUATION, nodes, repeat(1), sources, repeat(1, size), repeat(1))
            for node, source, known in zip(nodes, sources, keys_of(names, rows, size)):
                graph.sources[node], graph.places[node], graph.followers[node] = source, place, partial(follow, known)
            return nodes

        return evaluate

    def _waiting(self, form: Form) -> Evaluator:
        """A pool of calls, as in `max(3 best(n - 1))`, is left to the planner once their laws are known."""
        inner, parts = rewriting.with_inputs(form)
        inputs, leaf = list(map(self.values.of, parts.values())), Leaf(self.leaves, inner, list(parts))

        def node_for(node: int, known: tuple[Any, ...]) -> int:
            self.needs.clear()
            law = leaf.law(known)
            if not self.needs:
                return self.ends.of_law[law]
            self.graph.set_moves(WAITING, [node], [len(self.needs)], self.needs, repeat(1, len(self.needs)), [1])
            return node

        return lambda rows, size: list(map(node_for, rows[NODE], keys_of(inputs, rows, size)))

    # Sums.

    def _sum(self, form: forms.Sum, position: Position) -> Evaluator:
        graph, place, inside = self.graph, self.place(form), position.inside()
        signed = list(zip(form.operands, form.setting))
        steady = building.signed_sum([(term, sign) for term, sign in signed if not term.rolls], form.at)
        offsets_of, ends_of = self.values.of(steady), self.ends.of_value.__getitem__
        parts_of = [self.of(term, inside) for term, _ in signed if term.rolls]
        signs = [sign for term, sign in signed if term.rolls]

        def evaluate(rows: Rows, size: int) -> Column:
            offsets, parts, factors = offsets_of(rows, size), [part(rows, size) for part in parts_of], signs
            if type(offsets) is not Numbers:
                # Symbols are added as a part of their own, and a failure is reached through one.
                offsets, parts, factors = [0] * size, [list(map(ends_of, offsets)), *parts], [1, *signs]
            nodes = rows[NODE]
            graph.set_moves(SUM, nodes, repeat(len(parts)), chain.from_iterable(zip(*parts)), factors * size, repeat(1))
            graph.offsets.update(zip(nodes, map(int_if_whole, offsets)))
            graph.places.update(zip(nodes, repeat(place)))
            return nodes

        return self._on_own_nodes(evaluate, position)

    def _set_sums(self, form: Form, nodes: list[int], counts: Any, parts: Column, factors: Any) -> Column:
        self.graph.set_moves(SUM, nodes, counts, parts, factors, repeat(1))
        self.graph.offsets.update(zip(nodes, repeat(0)))
        self.graph.places.update(zip(nodes, repeat(self.place(form))))
        return nodes

    def _product(self, form: forms.Product, position: Position) -> Evaluator | None:
        """A product is linear in one factor, if the others do not lead back here."""
        scalings = dict(zip(form.operands, [Scaling.TIMES, *form.setting]))
        games = list(filter(self.recurs, form.operands)) or [factor for factor in form.operands if factor.plays][-1:]
        game = games[0]
        if games[1:] or scalings[game] is not Scaling.TIMES or not {Scaling.TIMES, Scaling.DIVIDE} >= {*form.setting}:
            return None
        factor = building.replaced(form, {game: Constant(1, game.at)})
        if factor.rolls:
            if factor.endless and not self.recurs(form):
                return None
            variable = Variable("factor", False)
            scaled = forms.Product((Read(variable, form.at), game), (Scaling.TIMES,), form.at)
            return self._bound(Let(variable, factor, scaled, form.at), position)
        return self._scaled(form, factor, game, position)

    def _scaled(self, form: Form, factor: Form, game: Form, position: Position) -> Evaluator:
        factors_of, parts_of = self.values.of(factor), self.of(game, position.inside())

        def by_number(rows: Rows, size: int) -> Column:
            factors = map(int_if_whole, factors_of(rows, size))
            return self._set_sums(form, rows[NODE], repeat(1), parts_of(rows, size), factors)

        def by_symbols() -> Evaluator:
            return self._rolled_first(form, game, position) if self.recurs(game) else self._end(form)

        # A game that counts for nothing is not played.
        unplayed = Branch(self._end(Constant(0, form.at)), ())
        numeric = _branch(self._on_own_nodes(by_number, position), form, position)
        otherwise = _branch(columns.lazily(by_symbols), form, position)

        def played(rows: Rows, size: int) -> Column:
            are_numbers = [type(column_of([value])) is Numbers for value in factors_of(rows, size)]
            return columns.split(are_numbers, numeric, otherwise, rows, size)

        def evaluate(rows: Rows, size: int) -> Column:
            factors = factors_of(rows, size)
            counting = numeric if type(factors) is Numbers else _branch(played, form, position)
            return columns.split([value != 0 for value in factors], counting, unplayed, rows, size)

        return evaluate

    def _total(self, form: Form, pool: Form, position: Position) -> Evaluator | None:
        """The total of a pool of games is a sum."""
        match pool:
            case forms.PoolFunction((only,), "pool"):
                return self.of(building.total(only), position)
            case forms.PoolFunction(members, "pool"):
                return self.of(building.added(list(map(building.total, members)), form.at), position)
            case forms.For(variable, _, source, body):
                for part in source.operands if isinstance(source, forms.Items) else [source]:
                    if part.rolls:
                        return self._rolled_first(form, part, position) if body.plays else None
                loop = self.values.loop([pool], body, each_once=False)
                return self._sum_over(form, loop, self.of(building.total(body), position.inside(variable)), position)
            case forms.Dice(count, forms.Defined() as die) if die.plays:
                return self._copies(form, count, building.total(die.call), position)
            case forms.Repeat(count, body) if body.plays:
                return self._copies(form, count, body, position)
        return None

    def _copies(self, form: Form, count: Form, body: Form, position: Position) -> Evaluator | None:
        if count.rolls:
            return None if count.endless and not self.recurs(form) else self._rolled_first(form, count, position)
        counts_of, place = self.values.of(count), self.place(count)

        def loop(rows: Rows, size: int) -> Turns:
            counts, failures = list(map(tidy, counts_of(rows, size))), []
            for owner, number in enumerate(counts):
                if type(number) is not int or number < 0:
                    failure = (
                        number if type(number) is Fail else Fail(str(place.not_whole(number, "the number of dice", 0)))
                    )
                    counts[owner] = 0
                    failures.append((owner, failure))
            limits.check(max(counts), limits.TERMS, "parts in a pool")
            limits.spend(sum(counts) * ROW_SECONDS, sum(counts) * ROW_BYTES)
            owners = columns.each_repeated(list(range(size)), counts)
            return Turns(columns.repeated(rows, body.reads, counts), owners, failures)

        # The copies of one row agree in everything, so they share their nodes.
        return self._sum_over(form, loop, self.of(body, position.inside(Variable("copy", False))), position)

    def _sum_over(self, form: Form, loop: Loop, parts_of: Evaluator, position: Position) -> Evaluator:
        def evaluate(rows: Rows, size: int) -> Column:
            parts = self.by_owner(loop(rows, size), parts_of, [[] for _ in range(size)])
            parts = [listed or [self.ends.of_value[0]] for listed in parts]
            targets = list(chain.from_iterable(parts))
            return self._set_sums(form, rows[NODE], map(len, parts), targets, repeat(1, len(targets)))

        return self._on_own_nodes(evaluate, position)

    def by_owner(self, turns: Turns, nodes_of: Evaluator, lists: list[list[int]]) -> list[list[int]]:
        """Add to each outer row's list the nodes of its turns, and a node that fails if its loop does."""
        rows, owners, failures = turns
        for owner, node in zip(owners, nodes_of(rows, len(owners)) if owners else ()):
            lists[owner].append(node)
        for owner, failure in failures:
            lists[owner].append(self.ends.of_value[failure])
        return lists


def _branch(evaluate: Evaluator, form: Form, position: Position) -> Branch:
    return Branch(evaluate, (*form.reads, NODE) if position.is_whole_move else form.reads)
