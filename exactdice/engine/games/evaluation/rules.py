"""The rules of one question's games: definitions, choices, and the parts of a move that many states share."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

from exactdice import limits
from exactdice.algebra.outcomes import Tuple, as_written
from exactdice.engine.games.evaluation import probes, rewriting
from exactdice.engine.games.evaluation.columns import FORM_SECONDS, Column, Evaluator, Rows, tidy
from exactdice.engine.games.evaluation.continuations import ExactMoves
from exactdice.engine.games.evaluation.leaves import Leaves, Weigh
from exactdice.engine.games.evaluation.lists import LISTS
from exactdice.engine.games.evaluation.moves import Ends, Moves
from exactdice.engine.games.evaluation.positions import NODE, Builder, Position
from exactdice.engine.games.evaluation.values import Values, clauses_of
from exactdice.engine.games.graph import Graph, Rule, State
from exactdice.engine.lowering.context import Context, Entrance
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.engine.terms.terms import Fail
from exactdice.errors import pointing_at
from exactdice.language.core import forms
from exactdice.language.core.forms import Definition, Form, Variable
from exactdice.memo import Memo

_STATE_SECONDS = 2e-6
_FRONTIER_SECONDS = 3e-6
_FORM_IN_FRONTIER_SECONDS = 1e-7
_BUILT_FORM_SECONDS = 1e-5
_MOST_ENDLESS_CALLS = 50  # Calls with an endless argument that are written out.
_LONGEST_VALUE = 60
_ARITHMETIC = (
    *(forms.Read, forms.Let, forms.If, forms.Total, forms.AsNumber, forms.AsEvent),
    *(forms.Sum, forms.Product, forms.Compare, forms.Within),
)


def shown(value: Any) -> str:
    if isinstance(value, KnownPool):
        return f"{{{','.join(map(shown, value))}}}"
    if isinstance(value, Tuple) and Fail in map(type, value):
        return f"({', '.join(map(shown, value.members))})"
    return "no value" if isinstance(value, Fail) else as_written(tidy(value))


def _brief(value: Any) -> str:
    text = shown(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def is_arithmetic(form: Form, circle: int) -> bool:
    """Whether its work is the same in every state, and no state can make it raise an error."""
    if not form.reads and not form.plays:
        return not form.endless
    match form:
        case forms.Call(definition) if not definition.is_game:
            is_sure = is_arithmetic(definition.body.form, circle)
        case forms.Call() | forms.Choice():
            is_sure = form.circles == circle != 0  # Any other game may be played on the spot.
        case forms.Function(_, name):
            is_sure = name != "^"
        case _:
            is_sure = isinstance(form, _ARITHMETIC)
    return is_sure and all(is_arithmetic(part, circle) for part in form.parts)


class FormRule(Rule):
    """A form, whose states are the values of some variables."""

    def __init__(self, moves: Moves, form: Form, variables: Sequence[Variable], title: str) -> None:
        super().__init__(moves.graph)  # type: ignore[arg-type]
        self.moves = moves
        self.form, self.variables, self.title = form, variables, title
        size = min(form.size, 100)
        self.frontier_seconds = _FRONTIER_SECONDS + size * _FORM_IN_FRONTIER_SECONDS
        self.state_seconds = _STATE_SECONDS + size * FORM_SECONDS / 2

    @cached_property
    def is_cheap(self) -> bool:  # type: ignore[override]
        return bool(self.variables) and is_arithmetic(self.form, self.moves.circle)

    def rows_of(self, nodes: Column) -> Rows:
        limits.spend(self.frontier_seconds)
        self.moves.columns.spend(len(nodes), self.state_seconds)
        return self.graph.rows_of(self, nodes)

    def described(self, state: State) -> str:
        known = ", ".join([f"{variable.name} = {_brief(value)}" for variable, value in zip(self.variables, state)])
        return f"{self.title} with {known}" if known else self.title


class MoveRule(FormRule):
    """A form whose value is the result. It is evaluated as `moves` would, unless it brings its own way to `build`."""

    def __init__(
        self, moves: Moves, form: Form, variables: Sequence[Variable], title: str, build: Builder | None = None
    ) -> None:
        super().__init__(moves, form, variables, title)
        self.build = build or partial(moves.of, form)

    @cached_property
    def move(self) -> Evaluator:
        limits.spend(min(self.form.size, 10_000) * _BUILT_FORM_SECONDS)
        return self.build(Position(True, frozenset(self.variables)))

    def expand(self, nodes: Column) -> None:
        rows = self.rows_of(nodes)
        rows[NODE] = nodes
        results = self.move(rows, len(nodes))
        if results is not nodes:
            self.graph.pass_on(nodes, results)


class DefinitionRule(MoveRule):
    is_named = True

    def __init__(self, moves: Moves, definition: Definition) -> None:
        parameters, body = definition.body
        super().__init__(moves, body, parameters, definition.name)
        self.definition = definition

    def described(self, state: State) -> str:
        return f"{self.title}({', '.join(map(_brief, state))})" if state else self.title


class _Option:
    """One written option, which is several if it has a `for`."""

    def __init__(self, form: Form, moves: Moves, telling: frozenset[Variable]) -> None:
        clauses, body = clauses_of(form)
        for clause in clauses:
            if any(setting.rolls for setting in clause.settings):
                hint = "name them before the choice, as in `(r = 3d6; maximize(... for x in r))`"
                raise pointing_at(
                    moves.source, clause.settings[0].at, "these dice decide which options there are", hint
                )
        self.loops = [clause for clause in clauses if isinstance(clause, forms.For)]
        self.columns, self.turns = moves.columns, moves.values.loop(clauses, body, each_once=True)
        self.nodes = moves.of(body, Position(False, telling.union([loop.variable for loop in self.loops])))

    def items(self, rows: Rows, size: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """For each option that it stands for, the row that has it, and the value of each name of its `for`."""
        inner, owners, _ = self.turns(rows, size)
        items = {loop: self.columns.listed(inner[loop.variable]) for loop in self.loops if len(owners)}
        for turn, owner in enumerate(self.columns.listed(owners)):
            values: dict[str, Any] = {}
            for loop in self.loops:
                item = items[loop][turn]
                is_taken_apart = len(loop.names) > 1 and isinstance(item, Tuple)
                values |= zip(loop.names, item.members) if is_taken_apart else {loop.variable.name: item}
            yield owner, values


class ChoiceRule(FormRule):
    """Its states are what the player knows: the values of the names that the options read."""

    form: forms.Choice

    def __init__(self, moves: Moves, choice: forms.Choice) -> None:
        super().__init__(moves, choice, choice.reads, choice.wording.definition or "the question")

    @cached_property
    def options(self) -> list[_Option]:
        return [_Option(option, self.moves, frozenset(self.variables)) for option in self.form.options]

    def expand(self, nodes: Column) -> None:
        rows, size = self.rows_of(nodes), len(nodes)
        moves, place = self.moves, self.moves.place(self.form)
        offered = [part for option in self.options for part in moves.nodes_in(option.turns(rows, size), option.nodes)]
        counts, targets, _ = moves.by_owner(offered, size, lambda: Fail(str(place.no_options())))
        self.graph.set_choices(nodes, counts, targets, self.form.highest)


class Rules:
    """The rules of one graph. A subclass gives the moves of each circle."""

    moves: Mapping[int, Moves]

    def __init__(self) -> None:
        self.definitions: dict[Definition, DefinitionRule] = {}
        self.choices: dict[forms.Choice, ChoiceRule] = {}
        self.endless_calls: dict[Hashable, MoveRule] = {}

    def of_definition(self, definition: Definition) -> DefinitionRule:
        if definition not in self.definitions:
            self.definitions[definition] = DefinitionRule(self.moves[definition.traits.circle], definition)
        return self.definitions[definition]

    def of_choice(self, choice: forms.Choice, moves: Moves) -> ChoiceRule:
        if choice not in self.choices:
            self.choices[choice] = ChoiceRule(moves, choice)
        return self.choices[choice]

    def of_part(self, form: Form, moves: Moves, build: Builder | None = None) -> MoveRule:
        return MoveRule(moves, form, form.reads, "a move", build)

    def of_endless_call(self, call: forms.Call) -> MoveRule | None:
        """A call such as `f(hp - d6!)` as its body, whose comparisons may leave the die only a few cases.

        That body holds the same call again, so calls that are written alike share a rule.
        """
        written = probes.signature(call, call.reads)
        if written not in self.endless_calls and len(self.endless_calls) < _MOST_ENDLESS_CALLS:
            moves, title = self.moves[call.definition.traits.circle], f"the next call of {call.definition.name}"
            rule = self.endless_calls[written] = MoveRule(moves, rewriting.written_out(call), call.reads, title)
            rule.is_named = True  # Every loop must pass a named state.
        return self.endless_calls.get(written)


class ExactRules(Rules):
    """`entrance_for` gives the way into a game for the forms of a circle, with the list for what they need first."""

    def __init__(
        self, context: Context, entrance_for: Callable[[int, list[int]], Entrance], weigh: Weigh | None
    ) -> None:
        super().__init__()
        self.context, self.entrance_for, self.weigh = context, entrance_for, weigh
        self.graph = Graph()
        self.ends, self.values = Ends(self.graph), Values(Leaves(context, weigh), LISTS)
        self.moves: Memo[int, ExactMoves] = Memo(self._moves)

    def _moves(self, circle: int) -> ExactMoves:
        context, needs = self.context.within({}), list[int]()
        context.games = self.entrance_for(circle, needs)
        return ExactMoves(self, self.ends, self.values, Leaves(context, self.weigh), circle, needs)
