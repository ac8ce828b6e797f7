"""Where a question meets its games: a call or a choice becomes a term, which is played when the planner comes to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import inf
from typing import TYPE_CHECKING, Any

from exactdice.algebra.counts import Counts
from exactdice.algebra.die import weighted
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, TUPLE
from exactdice.algebra.rationals import Number
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.leaves import Weigh, known_pool, meaning_of
from exactdice.engine.games.evaluation.rules import DefinitionRule, ExactRules, MoveRule
from exactdice.engine.games.evaluation.tallies import keeps_a_total
from exactdice.engine.games.exploring import collector_paused
from exactdice.engine.games.floors import proven_floor
from exactdice.engine.games.graph import PENDING
from exactdice.engine.games.growth import Watch, largest_number
from exactdice.engine.games.plays import Lookout, Play
from exactdice.engine.games.rounds import Clock, clock_of
from exactdice.engine.lowering.calls import as_settled
from exactdice.engine.lowering.choices import by_comparing
from exactdice.engine.lowering.context import Bits, Context, Meaning
from exactdice.engine.lowering.expressions import Lowering
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, deferred
from exactdice.engine.terms.played import UNEXPLORED, Outlook, Played, explored
from exactdice.engine.terms.pools import Dice, Pool
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.terms import Const, Fail, Fresh, Term, named
from exactdice.engine.terms.totals import total_of
from exactdice.engine.terms.values import tupled
from exactdice.errors import UndefinedError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Form, Program
from exactdice.language.places import Place
from exactdice.memo import Memo

if TYPE_CHECKING:
    from exactdice.engine.games.bounding import Bounding
    from exactdice.engine.games.tallied import Tallied

_FEW_OUTCOMES = 12  # With no more, it pays to remember the law of every state for the next point of a table.
_EVENT = Outlook(NUMBER, 0, 1, whole=True, endless=False)


class _Picking(Recipe):
    """One of some pools, by the number that a die shows."""

    def __init__(self, number: Term, results: Sequence[Any], sorts: int) -> None:
        self.number, self.results, self.settings, self.sorts = number, results, (number,), sorts

    def build(self, known: Known, *held: Term) -> Term:
        return meaning_of(self.results[known[self.number]]).term


class _Ending(Recipe):
    """The result of a game with a running total, once a die has picked its other members."""

    is_game = is_endless_game = True
    sorts = TUPLE

    def __init__(self, game: "Tallied", place: Place, bit: int) -> None:
        from exactdice.engine.games.tallied_laws import TotalGiven, Totals  # Few games keep a total in a tuple.

        totals = Totals(game, place)
        self.game, self.bits = game, bit << 1
        self.endings = [(ending, TotalGiven(totals, unknown)) for ending, unknown in game.starts.items()]
        picker = weighted({number: game.endings.ways[ending] for number, ending in enumerate(game.starts)})
        self.settings = (stat(TOTAL, Dice(bit, 1, picker)),)

    def build(self, known: Known, *held: Term) -> Term:
        ending, play = self.endings[known[self.settings[0]]]
        total = Fresh(self.bits, Played(play, None))
        return tupled([part if part is total else Const(part) for part in self.game.with_total(ending, total)])


class _Entering(Recipe):
    """A game that waits for the values that it starts from, and for the planner."""

    is_game = takes_failures = True

    def __init__(
        self, entrance: "Entrance", game: forms.Call | forms.Choice, arguments: Sequence[Meaning], bits: Bits
    ) -> None:
        self.entrance, self.game, self.arguments = entrance, game, arguments
        self.has_total = isinstance(game, forms.Call) and entrance.games.keeps_a_total[game.definition]
        self.bit = bits.take(2 if self.has_total else 1)
        self.bits = 3 * self.bit if self.has_total else self.bit
        self.settings = (*[as_settled(argument.term) for argument in arguments], UNEXPLORED)
        self.program = entrance.games.program
        self.is_endless_game = isinstance(game, forms.Call) and game.definition.traits.endless
        self.sorts = NUMBER if game.is_event else self.program.sorts

    def _value(self, argument: Meaning, settled: Any) -> Any:
        if not isinstance(argument.term, Pool) or isinstance(settled, Fail):
            return settled
        return known_pool(settled, argument.die if self.program.rolls_again else None)

    def build(self, known: Known, *held: Term) -> Term:
        entrance, games, graph = self.entrance, self.entrance.games, self.entrance.games.graph
        values = map(self._value, self.arguments, [known[setting] for setting in self.settings])
        state = entrance.rule_for(self.game)[tuple(values)]
        if self.game.circles & entrance.circle and state not in graph.laws and state not in graph.failures:
            entrance.needs.append(state)
            return Fail("its law is not known yet")
        if self.has_total and (tallied := games.tallies[state]) and tallied.has_loop:
            return deferred(_Ending(tallied, Place(self.program.source, self.game.at), self.bit))
        play = games.play(state)
        if self.game.is_event and play.outlook.endless:
            play.outlook = _EVENT
        if not self.game.is_pool:
            return Fresh(self.bit, Played(play, None))
        rolls = play.law()
        assert isinstance(rolls, Counts)
        picker = weighted(dict(enumerate(rolls.ways.values())))
        return deferred(_Picking(stat(TOTAL, Dice(self.bit, 1, picker)), list(rolls.ways), self.sorts))


def _has_no_bound(term: Term) -> bool:
    if not term.endless or isinstance(term, Deferred):
        return False
    if isinstance(term, Pool) and term.most == inf:
        return True
    return term.high - term.low == inf or not term.whole


def _hands_endless_roll_to_helper(lowering: Context, call: forms.Call) -> bool:
    """Whether an argument may have endlessly many values, for a definition that does not call itself."""
    endless = [argument for argument in call.arguments if argument.endless and not argument.plays]
    if not endless or call.definition.calls_itself:
        return False
    return any(_has_no_bound(lowering.term(argument)) for argument in endless)


class Entrance:
    """For the forms of one circle, or with 0 for the question itself. It lists in `needs` what must be solved first."""

    def __init__(self, games: "Games", circle: int, needs: list[int]) -> None:
        self.games, self.circle, self.needs = games, circle, needs
        self.choices: Memo[forms.Choice, MoveRule] = Memo(partial(games.rule_of, circle=circle))

    def rule_for(self, game: forms.Call | forms.Choice) -> MoveRule:
        return self.games.rules.of_definition(game.definition) if isinstance(game, forms.Call) else self.choices[game]

    def entered(self, lowering: Context, game: forms.Call | forms.Choice) -> Term:
        pool_uses = self.games.rules.values.pool_uses
        if isinstance(game, forms.Call):
            wraps_total = self.games.keeps_a_total[game.definition] and not game.definition.calls_itself
            if wraps_total or _hands_endless_roll_to_helper(lowering, game):
                return lowering.term(rewriting.written_out(game))
            handed = pool_uses.arguments(game)
        else:
            if taken := self._with_endless_knowledge(lowering, game):
                return taken
            needed, seen = pool_uses.needed_by(game), [forms.Read(variable, game.at) for variable in game.reads]
            handed = [name if name.variable in needed else building.total(name) for name in seen]
        arguments = [Meaning(named(term), die) for term, die in map(lowering.meaning, handed)]
        result = deferred(_Entering(self, game, arguments, lowering.bits))
        return result if game.is_pool else total_of(result, lowering.place(game))

    def _with_endless_knowledge(self, lowering: Context, choice: forms.Choice) -> Term | None:
        """A player who has seen one of endlessly many values has too many states to list."""
        if choice.circles & self.circle:
            return None
        if not any(_has_no_bound(explored(lowering.scope[variable].term)) for variable in choice.reads):
            return None
        self.games.endless_choice = lowering.place(choice)
        return by_comparing(lowering, choice)


class Games:
    """The games of one question. Other points of a table share them, if their definitions see the same parameters."""

    def __init__(
        self,
        program: Program,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        explaining: bool = False,
        weigh: Weigh | None = None,
    ) -> None:
        self.program = program
        self.rules = ExactRules(Lowering(program, values, depth, law_of), partial(Entrance, self), weigh)
        self.graph, self.entrance = self.rules.graph, Entrance(self, 0, [])
        self.explaining = explaining  # The working shows the graph, so no short cut may leave it out.
        self.endless_choice: Place | None = None  # A choice whose player sees one of endlessly many values.
        self.clocks: Memo[DefinitionRule, Clock | None] = Memo(partial(clock_of, self.rules))
        self.plays: dict[int, Play | UndefinedError] = {}  # Each state that a term has asked for.
        self.keeps_a_total: Memo[forms.Definition, bool] = Memo(
            lambda game: bool(program.sorts & TUPLE) and keeps_a_total(game)
        )
        self.tallies: Memo[int, Tallied | None] = Memo(self.tallied)

    @property
    def starts(self) -> list[int]:
        """The states that have been played for their own result, and not as a step of the same game."""
        return [*self.plays, *[node for moves in self.rules.moves.values() for node in moves.sub_games]]

    @cached_property
    def bounding(self) -> "Bounding":
        from exactdice.engine.games.bounding import Bounding  # It loads NumPy.

        return Bounding(self.rules)

    @property
    def is_surveyed(self) -> bool:
        """Whether the fractions were refused from a survey of all the states, from which bounds can go on."""
        return "bounding" in self.__dict__ and self.bounding.has_refused

    def _check_price(self, state: int) -> None:
        self.bounding.check_exact(state)

    def rule_of(self, form: Form, circle: int) -> MoveRule:
        return MoveRule(self.rules.moves[circle], form, form.reads, "the question")

    def play(self, state: int) -> Play:
        if state not in self.plays:
            try:
                with collector_paused():
                    self.plays[state] = self._new_play(state)
            except UndefinedError as error:
                self.plays[state] = error
        play = self.plays[state]
        if isinstance(play, UndefinedError):
            raise play
        return play

    def tallied(self, state: int, is_used: Callable[[int], bool] = lambda _: True) -> "Tallied | None":
        from exactdice.engine.games.tallied import tallied  # Few games keep a total in a tuple.

        rule = self.graph.rules[state]
        assert isinstance(rule, MoveRule)
        return tallied(
            self.graph, state, Watch(self.graph, largest_number(rule.form, self.rules.context.values)), is_used
        )

    def _new_play(self, state: int) -> Play:
        graph, rule = self.graph, self.graph.rules[state]
        if isinstance(rule, DefinitionRule) and graph.kinds[state] == PENDING and not self.explaining:
            clock = self.clocks[rule]
            if clock and (law := clock.law(graph.states[state])):
                return Play(graph, graph.new_end(law))
        assert isinstance(rule, MoveRule)
        bound = partial(largest_number, rule.form, self.rules.context.values)
        play = Play(
            graph, state, Lookout(partial(proven_floor, self.rules, state), bound, partial(self._check_price, state))
        )
        outlook = play.outlook
        if len(self.plays) > 1 and not outlook.endless:
            outcomes = outlook.high - outlook.low if outlook.whole else len(play.order.ends)
            play.remembers = outcomes <= _FEW_OUTCOMES
        return play

    def state_of(self, form: Form, values: Mapping[str, Number]) -> int:
        """A part of the question as one game, with the question's named rolls."""
        return self.state_with(self.program.names, form, values)

    def state_with(self, names: Sequence[tuple[forms.Variable, Form]], form: Form, values: Mapping[str, Number]) -> int:
        root = building.named(names, form)
        # The parameters of this point may not be those that the games were made with.
        parameters = [part for part in root.walk() if isinstance(part, forms.Parameter)]
        root = building.replaced(root, {part: forms.Constant(values[part.name], part.at) for part in parameters})
        return self.rule_of(root, 0)[()]

    def state_of_body(self, values: Mapping[str, Number]) -> int:
        """The question as one game, with 0 where its `given` fails. Its results may be no numbers."""
        body, given = self.program.body, self.program.given
        if isinstance(body, forms.AsNumber):
            (body,) = body.operands
        return self.state_of(forms.If(given, body, forms.Constant(0, body.at), body.at) if given else body, values)

    def whole(self, values: Mapping[str, Number]) -> Term:
        return Fresh(1, Played(self.play(self.state_of_body(values)), None))
