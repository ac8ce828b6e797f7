"""The rules of one question's games. Each is compiled when its first state is expanded."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.games.compiling import runtime
from exactdice.engine.games.compiling.code import Namespace, Scope, Style, Variable
from exactdice.engine.games.compiling.leaves import Leaf
from exactdice.engine.games.compiling.moves import Moves
from exactdice.engine.games.compiling.shapes import Shapes, plain_name
from exactdice.engine.games.graph import Choice, Memo, Minimizing, Node, Roll, Rule, State
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.played import Entrance
from exactdice.engine.terms.scopes import Meaning
from exactdice.engine.terms.terms import Term
from exactdice.errors import DiceError, LimitError
from exactdice.language.places import Place
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression

# What code that takes a short cut may raise where the notation has another meaning, or a message.
_SLIPS = (TypeError, ArithmeticError, LookupError, DiceError)
_LONGEST_VALUE = 60


class Compiled(Rule):
    """`names` are what a state holds, and `pools` those among them that may be pools."""

    named = False
    title = "the question"
    own_states: Memo[tuple[Any, ...], State] | None = None  # What its calls lead to, in place of their own states.

    def __init__(
        self,
        rules: "Rules",
        body: Expression,
        names: Sequence[str],
        pools: Collection[str],
        circle: int | None,
        as_it_is: bool = False,
        kind: type[State] = State,
    ) -> None:
        super().__init__(self._first_move, kind)
        self.rules, self.body, self.names, self.pools = rules, body, names, pools
        self.circle, self.as_it_is = circle, as_it_is
        self.seconds = costs.GAME_STATE + rules.shapes.of[body].size * costs.GAME_STATE_NODE
        self.functions: Memo[Style, Any] = Memo(self._compiled)

    def source(self, writer: Moves, scope: Scope) -> str:
        return writer.opened(self.body, scope, self.as_it_is).roll

    def _compiled(self, style: Style) -> Any:
        namespace = self.rules.namespace
        scope = {name: Variable(namespace.variable(), name in self.pools) for name in self.names}
        limits.spend(self.rules.shapes.of[self.body].size * costs.GAME_COMPILED_NODE)
        source = self.source(Moves(self.rules, style, self.circle, self.own_states), scope)
        return namespace.function([variable.text for variable in scope.values()], source)

    def _first_move(self, *arguments: Any) -> Any:
        self.move = self.functions[self.rules.styles[0]]
        return self.move(*arguments)

    def moved_again(self, arguments: tuple[Any, ...], error: Exception) -> Any:
        for style in self.rules.styles[1:]:
            if isinstance(error, LimitError) or not isinstance(error, _SLIPS):
                break
            limits.spend(costs.GAME_LEAF)
            try:
                return self.functions[style](*arguments)
            except Exception as later:
                error = later
        raise error

    def described(self, arguments: tuple[Any, ...]) -> str:
        known = ", ".join([f"{plain_name(name)} = {_brief(value)}" for name, value in zip(self.names, arguments)])
        return f"{self.title} with {known}" if known else self.title


def _brief(value: Any) -> str:
    text = runtime.shown(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


class Defined(Compiled):
    named = True

    def described(self, arguments: tuple[Any, ...]) -> str:
        return f"{self.title}({', '.join(map(_brief, arguments))})" if arguments else self.title


class Choosing(Compiled):
    body: nodes.Choice

    def source(self, writer: Moves, scope: Scope) -> str:
        return writer.options(self.body, scope)


def _rolls_named_dice_again(question: Question) -> bool:
    bases = [node.pool for root in question.roots for node in root.walk() if isinstance(node, nodes.RollAgain)]
    return not all(isinstance(base, nodes.Dice | nodes.RollAgain) for base in bases)


class Rules:
    """`entrance_for` gives the way into a game for the leaves of a circle."""

    def __init__(
        self,
        question: Question,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        entrance_for: Callable[[int | None], Entrance],
    ) -> None:
        self.question, self.entrance_for = question, entrance_for
        self.top = Lowering(question._replace(names={}), values, depth, law_of)
        self.shapes, self.namespace = Shapes(question), Namespace()
        self.namespace.names["ends"] = Memo(runtime.end)
        self.sub_games: Memo[Node, Roll | None] = Memo(runtime.played)
        # Only the planner knows which die a pool came from.
        self.traces = _rolls_named_dice_again(question)
        self.styles = [Style.CAREFUL] if self.traces else list(Style)
        self.definitions: dict[tuple[str, bool], Defined] = {}
        self.choices: dict[tuple[Any, ...], Choosing] = {}
        self.tables: dict[tuple[str, bool, Style], Memo[tuple[Any, ...], Any]] = {}

    def lowering_for(self, circle: int | None) -> Lowering:
        found = self.top.within({})
        found.games = self.entrance_for(circle)
        return found

    def leaf(self, top: Lowering, names: Sequence[str], lower: Callable[[Lowering], Meaning], place: Place) -> Leaf:
        return Leaf(top, names, lower, place, self.traces)

    def definition(self, name: str, as_it_is: bool) -> Defined:
        if (name, as_it_is) not in self.definitions:
            written, pools = self.shapes.definitions[name], self.shapes.pool_parameters(name, as_it_is)
            rule = Defined(self, written.body, written.parameters, pools, self.shapes.circle[name], as_it_is)
            rule.title, self.definitions[name, as_it_is] = name, rule
        return self.definitions[name, as_it_is]

    def part(
        self, body: Expression, names: Sequence[str], pools: Collection[str], as_it_is: bool, circle: int | None
    ) -> Compiled:
        rule = Compiled(self, body, names, pools, circle, as_it_is)
        rule.title = self._home_of(body)
        return rule

    def choice(self, node: nodes.Choice, circle: int | None) -> Choosing:
        """Each style has its own copy of the text, but a player who knows the same things is in the same state."""
        names, pools = self.shapes.of[node].free, self.shapes.pool_names(node, False)
        key = node.at, *[(plain_name(name), name in pools) for name in names]
        if key not in self.choices:
            rule = Choosing(self, node, names, pools, circle, kind=Choice if node.highest else Minimizing)
            rule.title, self.choices[key] = self._home_of(node), rule
        return self.choices[key]

    def _home_of(self, node: nodes.Node) -> str:
        for name, definition in self.question.definitions.items():
            places = [own.at for own in definition.body.walk()]
            if min(places) <= node.at <= max(places):
                return name
        return "the question"

    def values_of(self, name: str, as_it_is: bool, style: Style) -> Memo[tuple[Any, ...], Any]:
        """For a definition that is no game: its value, or its roll, by its arguments."""
        key = name, as_it_is, style
        if key not in self.tables:
            written, pools = self.shapes.definitions[name], self.shapes.pool_parameters(name, as_it_is)
            scope = {own: Variable(self.namespace.variable(), own in pools) for own in written.parameters}
            code = Moves(self, style, None).closed(written.body, scope, as_it_is)
            rolls = self.shapes.of[written.body].rolls
            function = self.namespace.function([own.text for own in scope.values()], code.roll if rolls else code.text)
            self.tables[key] = Memo(partial(_called, function, self.shapes.of[written.body].size))
        return self.tables[key]


def _called(function: Callable[..., Any], size: int, arguments: tuple[Any, ...]) -> Any:
    limits.spend(size * costs.GAME_STATE_NODE)
    return function(*arguments)
