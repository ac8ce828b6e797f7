"""The rules of one question's games: definitions, choices, and the parts of a move that many states share."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, repeat
from typing import Any

from exactdice import limits
from exactdice.algebra.outcomes import Tuple, as_written
from exactdice.engine.games.evaluation import columns
from exactdice.engine.games.evaluation.columns import Evaluator, Rows, tidy
from exactdice.engine.games.evaluation.leaves import Leaves, Weigh
from exactdice.engine.games.evaluation.moves import NODE, Builder, Ends, Moves, Position
from exactdice.engine.games.evaluation.values import FORM_SECONDS, Loop, Turns, Values, clauses_of
from exactdice.engine.games.graph import CHANCE, PENDING, Graph, Rule, State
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
        super().__init__(moves.graph)
        self.moves = moves
        self.form, self.variables, self.title = form, variables, title
        size = min(form.size, 100)
        self.frontier_seconds = _FRONTIER_SECONDS + size * _FORM_IN_FRONTIER_SECONDS
        self.state_seconds = _STATE_SECONDS + size * FORM_SECONDS / 2

    @cached_property
    def is_cheap(self) -> bool:  # type: ignore[override]
        return bool(self.variables) and is_arithmetic(self.form, self.moves.circle)

    def rows_of(self, nodes: Sequence[int]) -> Rows:
        limits.spend(self.frontier_seconds + len(nodes) * self.state_seconds)
        return columns.rows_of(self.variables, map(self.graph.states.__getitem__, nodes))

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

    def expand(self, nodes: list[int]) -> None:
        rows = self.rows_of(nodes)
        rows[NODE] = nodes
        results = self.move(rows, len(nodes))
        if results is nodes:
            return
        # A state that was given no moves of its own just leads to its result.
        kinds = self.graph.kinds
        if passing := {node: result for node, result in zip(nodes, results) if kinds[node] == PENDING}:
            self.graph.set_moves(CHANCE, list(passing), repeat(1), passing.values(), repeat(1, len(passing)), repeat(1))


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
                source = moves.leaves.context.program.source
                raise pointing_at(source, clause.settings[0].at, "these dice decide which options there are", hint)
        self.loops = [clause for clause in clauses if isinstance(clause, forms.For)]
        self.turns: Loop = moves.values.loop(clauses, body, each_once=True) if clauses else _once
        self.nodes = moves.of(body, Position(False, telling.union([loop.variable for loop in self.loops])))

    def items(self, rows: Rows, size: int) -> Iterator[tuple[int, dict[str, Any]]]:
        """For each option that it stands for, the row that has it, and the value of each name of its `for`."""
        inner, owners, _ = self.turns(rows, size)
        for turn, owner in enumerate(owners):
            values: dict[str, Any] = {}
            for loop in self.loops:
                item = inner[loop.variable][turn]
                is_taken_apart = len(loop.names) > 1 and isinstance(item, Tuple)
                values |= zip(loop.names, item.members) if is_taken_apart else {loop.variable.name: item}
            yield owner, values


def _once(rows: Rows, size: int) -> Turns:
    return Turns(rows, list(range(size)), [])


class ChoiceRule(FormRule):
    """Its states are what the player knows: the values of the names that the options read."""

    form: forms.Choice

    def __init__(self, moves: Moves, choice: forms.Choice) -> None:
        super().__init__(moves, choice, choice.reads, choice.wording.definition or "the question")

    @cached_property
    def options(self) -> list[_Option]:
        return [_Option(option, self.moves, frozenset(self.variables)) for option in self.form.options]

    def expand(self, nodes: list[int]) -> None:
        rows, size = self.rows_of(nodes), len(nodes)
        offered: list[list[int]] = [[] for _ in nodes]
        for option in self.options:
            self.moves.by_owner(option.turns(rows, size), option.nodes, offered)
        if not all(offered):
            nothing = self.moves.ends.of_value[Fail(str(self.moves.place(self.form).no_options()))]
            offered = [options or [nothing] for options in offered]
        self.graph.set_choices(nodes, list(map(len, offered)), list(chain.from_iterable(offered)), self.form.highest)


class Rules:
    """`entrance_for` gives the way into a game for the forms of a circle, with the list for what they need first."""

    def __init__(
        self, context: Context, entrance_for: Callable[[int, list[int]], Entrance], weigh: Weigh | None
    ) -> None:
        self.context, self.entrance_for, self.weigh = context, entrance_for, weigh
        self.graph = Graph()
        self.ends, self.values = Ends(self.graph), Values(Leaves(context, weigh))
        self.moves: Memo[int, Moves] = Memo(self._moves)
        self.definitions: dict[Definition, DefinitionRule] = {}
        self.choices: dict[forms.Choice, ChoiceRule] = {}

    def _moves(self, circle: int) -> Moves:
        context, needs = self.context.within({}), list[int]()
        context.games = self.entrance_for(circle, needs)
        return Moves(self, self.ends, self.values, Leaves(context, self.weigh), circle, needs)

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

    def of_waiting_part(self, form: Form, moves: Moves, build: Builder) -> MoveRule:
        return self.of_part(form, moves, build)
