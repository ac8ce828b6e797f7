"""Where a question meets its games: a call or a choice becomes a term."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

from exactdice import costs
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import weighted
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.games.compiling.leaves import as_lying, meaning_of
from exactdice.engine.games.compiling.rewriting import replaced
from exactdice.engine.games.compiling.rules import Compiled, Defined, Rules
from exactdice.engine.games.compiling.runtime import Lying
from exactdice.engine.games.exploring import LawNeededError
from exactdice.engine.games.floors import proven_floor
from exactdice.engine.games.graph import Known as KnownNode
from exactdice.engine.games.graph import Memo, Node, State
from exactdice.engine.games.plays import Play
from exactdice.engine.games.rounds import by_rounds, clock_of
from exactdice.engine.terms import pools
from exactdice.engine.terms.calls import as_settled
from exactdice.engine.terms.choices import by_comparing
from exactdice.engine.terms.deferred import Deferred, Known, Recipe, deferred
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.scopes import Meaning
from exactdice.engine.terms.stats import TOTAL, stat
from exactdice.engine.terms.terms import Fresh, Term, named
from exactdice.engine.terms.totals import total_of
from exactdice.errors import UndefinedError
from exactdice.language.places import Place
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind


class _Picking(Recipe):
    """One of some pools, by the number that a die shows."""

    def __init__(self, number: Term, results: Sequence[Any], sorts: int) -> None:
        self.number, self.results, self.settings, self.sorts = number, results, (number,), sorts

    def build(self, known: Known, *held: Term) -> Term:
        return meaning_of(self.results[known[self.number]]).term


class _Entering(Recipe):
    """A game that waits for the values that it starts from."""

    def __init__(self, entrance: "_Entrance", rule: Compiled, meanings: Sequence[Meaning], bit: int) -> None:
        self.entrance, self.rule, self.meanings, self.bits = entrance, rule, meanings, bit
        self.settings = tuple([as_settled(meaning.term) for meaning in meanings])
        self.sorts = rule.rules.top.calls.sorts

    def build(self, known: Known, *held: Term) -> Term:
        games, values = self.entrance.games, []
        for (term, die), setting in zip(self.meanings, self.settings):
            is_pool = isinstance(term, pools.Pool)
            values.append(as_lying(known[setting], die if games.rules.traces else None) if is_pool else known[setting])
        state = self.rule.states[tuple(values)]
        if state.law is None and self.entrance.circle in games.rules.shapes.of[self.rule.body].circles:
            raise LawNeededError(state)
        play = games.play(state)
        if (
            self.rule.as_it_is
            and isinstance(law := play.law(), Counts)
            and any(isinstance(own, Lying) for own in law.ways)
        ):
            picker = weighted(dict(enumerate(law.ways.values())))
            return deferred(_Picking(stat(TOTAL, pools.Dice(self.bits, 1, picker)), list(law.ways), self.sorts))
        return Fresh(self.bits, Played(play, None))


def _has_no_bound(term: Term) -> bool:
    if not term.endless or isinstance(term, Deferred):
        return False
    if isinstance(term, pools.Pool) and term.most == inf:
        return True
    return term.high - term.low == inf or not term.whole


class _Entrance:
    """For the leaves of one circle, or with None for the question itself."""

    def __init__(self, games: "Games", circle: int | None) -> None:
        self.games, self.circle = games, circle
        self.around_choices: dict[nodes.Choice, Compiled] = {}

    def _around(self, node: nodes.Choice) -> Compiled:
        if node not in self.around_choices:
            rules = self.games.rules
            body = rules.shapes.renamed(node, {})
            names, pool_names = rules.shapes.of[body].free, rules.shapes.pool_names(body, False)
            self.around_choices[node] = rules.part(body, names, pool_names, False, self.circle)
        return self.around_choices[node]

    def entered(self, lowering: Lowering, node: nodes.Call | nodes.Choice, as_value: bool) -> Term:
        rule: Compiled
        if isinstance(node, nodes.Call):
            rule = self.games.rules.definition(node.name, not as_value and nodes.may_be_pool(node.kind))
            meanings = list(map(lowering.meaning, node.arguments))
        else:
            rule = self._around(node)
            meanings = [lowering.scope.get(name) or lowering.names[name] for name in rule.names]
            if any(_has_no_bound(meaning.term) for meaning in meanings):
                self.games.endless_choice = lowering.question.place(node)
                leads_back = self.circle in self.games.rules.shapes.of[rule.body].circles
                if not leads_back and (taken := by_comparing(lowering, node)):
                    return taken
        for place, name in enumerate(rule.names):
            if name not in rule.pools:
                meanings[place] = Meaning(named(lowering.total(meanings[place].term, node)))
        found = deferred(_Entering(self, rule, meanings, lowering.bits.take(1)))
        return found if rule.as_it_is else total_of(found, lowering.question.place(node))


class Games:
    """The games of one question. Other points of a table share them, if their definitions see the same parameters."""

    def __init__(
        self,
        question: Question,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        explaining: bool,
    ) -> None:
        self.rules = Rules(question, values, depth, law_of, partial(_Entrance, self))
        self.explaining = explaining  # The working shows the graph, so no short cut may leave it out.
        self.endless_choice: Place | None = None  # A choice whose player sees one of endlessly many values.
        self.clocks = Memo(clock_of)
        self.plays: dict[State, Play | UndefinedError] = {}  # Each state that a term has asked for.

    @property
    def starts(self) -> list[Node]:
        """The states that have been played for their own result, and not as a step of the same game."""
        return [*self.plays, *self.rules.sub_games]

    def entrance(self) -> _Entrance:
        return _Entrance(self, None)

    def play(self, state: State) -> Play:
        if state not in self.plays:
            try:
                self.plays[state] = self._new_play(state)
            except UndefinedError as error:
                self.plays[state] = error
        found = self.plays[state]
        if isinstance(found, UndefinedError):
            raise found
        return found

    def _new_play(self, state: State) -> Play:
        clock = self.clocks[state.rule] if isinstance(state.rule, Defined) and not self.explaining else None
        if clock and state.pending and (law := by_rounds(clock, state)):
            return Play(KnownNode(law))
        play = Play(state, partial(proven_floor, state))
        outlook = play.outlook
        if len(self.plays) > 1 and not outlook.endless:
            outcomes = outlook.high - outlook.low if outlook.whole else len(play.order.ends)
            play.remembers = outcomes <= costs.GAME_FEW_OUTCOMES
        return play

    def whole(self, values: Mapping[str, Number]) -> Term:
        """The question as one game, with its named rolls, and 0 where its `given` fails."""
        question, shapes = self.rules.question, self.rules.shapes
        body = question.body
        if question.given:
            body = nodes.If(question.given, body, nodes.Literal(0, body.at), Kind.VALUE, body.at)
        bindings = tuple([nodes.Binding(name, value, value.at) for name, value in question.names.items()])
        root = shapes.renamed(nodes.Let(bindings, body, body.kind, body.at) if bindings else body, {})
        # The parameters of this point may not be those that the games were made with.
        parameters = [node for node in root.walk() if isinstance(node, nodes.Parameter)]
        root = replaced(root, {node: nodes.Literal(values[node.name], node.at) for node in parameters})
        return Fresh(1, Played(self.play(self.rules.part(root, (), (), False, None).states[()]), None))
