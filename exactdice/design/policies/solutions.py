"""Solving a question for its choices: in fractions or else by bounds, from its start or from one state."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.intervals import CHANCES, Interval
from exactdice.design.policies.wanted_states import Wanted, like
from exactdice.engine.bounds.narrowing import narrowing
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.bounds.reaching import attempted, final_refusal
from exactdice.engine.games.bounded_decisions import BoundedPlay, size_without_turns
from exactdice.engine.games.choice_tables import ChoiceTable, ListedTable
from exactdice.engine.games.decisions import Made, decisions
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation.leaves import KnownDice, known_pool
from exactdice.engine.games.evaluation.rules import ChoiceRule, FormRule
from exactdice.engine.games.exploring import explore
from exactdice.engine.games.graph import CHANCE, END, Graph, State
from exactdice.engine.games.growth import Watch
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.planning.answer import Answer
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.errors import DiceError, UndefinedError
from exactdice.output.answers import is_numeric

_GLANCE_SECONDS = 0.05  # Of exploring, to come upon the rules of a game.
# For one state's options, a game is solved from its start only if it is surveyed so soon, and has so few nodes.
_SURVEY_SECONDS = 0.6
_MOST_NODES = 3_000_000
_LONGEST_PASSING = 20  # Sure moves from a call to its choice.


class Solution(NamedTuple):
    """`value` is None if the outcomes are not all numbers, or if the game was not played from its start."""

    tables: list[ChoiceTable]
    value: Value | None
    refusal: DiceError | None = None  # Of the fractions.
    refine: Callable[[], bool] = bool
    is_from_start: bool = True
    has_all_turns: bool = True  # If not, the tables have only the first.


def no_choice() -> DiceError:
    return DiceError("no choice comes up in this question; write one with `maximize(a, b)` or `minimize(a, b)`")


def _games(answer: Answer) -> Games:
    if not answer.games:
        raise no_choice()
    return answer.games


def _exact_tables(games: Games, roots: Iterable[int]) -> list[ChoiceTable]:
    """One written choice can have several rules."""
    written: dict[tuple[int, tuple[str, ...]], tuple[ChoiceRule, list[Made]]] = {}
    for rule, states in decisions(games.graph, roots).items():
        key = rule.form.at, tuple([variable.name for variable in rule.variables])
        written.setdefault(key, (rule, []))[1].extend(states)
    return [ListedTable(rule, states) for rule, states in written.values()]


def _value_of(answer: Answer) -> Fraction | None:
    """None if the outcomes are not all numbers. Either way, the whole game is played."""
    if answer.question.ask != "distribution":
        return answer.value()
    if answer.as_one_game():
        return answer.mean()
    law = answer.law()
    if not is_numeric(law):
        return None
    mean, _ = law.moments()
    return mean


def _in_fractions(answer: Answer) -> Solution:
    _games(answer)  # A question without a game is told so before it is worked out.
    value, games = _value_of(answer), _games(answer)
    tables = _exact_tables(games, games.starts)
    if games.endless_choice and not any(table.reached.any() for table in tables):
        raise games.endless_choice.endless_in_game()
    return Solution(tables, value)


def _bounded_tables(games: Games, play: BoundedPlay) -> list[ChoiceTable]:
    """A game whose whole law another one needs is solved in fractions, even here."""
    roots = [*play.sub_games(), *games.starts]
    if not roots:
        return play.tables()
    return [*play.tables(), *[table for table in _exact_tables(games, roots) if table.reached.any()]]


def _sure_path(graph: Graph, node: int) -> list[int]:
    """The nodes that follow one without a roll, up to a choice."""
    path = [node]
    for _ in range(_LONGEST_PASSING):
        graph.expand(node)
        if node in graph.options or graph.kinds[node] != CHANCE or len(graph.targets_of(node)) > 1:
            break
        (node,) = graph.targets_of(node)
        path.append(node)
    return path


def _play_from(games: Games, state: int) -> BoundedPlay:
    """If the turns of a game are too many to write out, only the one that it starts in is."""
    chain, _ = games.bounding.rooted(state, takes_turns=True)
    if chain.turns and size_without_turns(chain) > _MOST_NODES * limits.factor():
        calls = list(filter(games.graph.is_named, _sure_path(games.graph, state)))
        with suppress(UnprovedError):  # A turn may lie in a loop.
            play = BoundedPlay(games.bounding, calls[-1] if calls else state, takes_turns=True)
            if any(table.reached.any() for table in play.tables()):
                return play
    return BoundedPlay(games.bounding, state)


def _by_bounds(answer: Answer, refusal: DiceError) -> Solution:
    if _games(answer).endless_choice:
        raise refusal  # Its states are no fewer for bounds.
    if not _games(answer).bounding.surveys:
        answer = answer.afresh()  # The limit may have left its graph half made.
    games = _games(answer)
    if games.program.given and games.program.given.plays:
        raise refusal
    play = _play_from(games, games.state_of_body(answer.values))
    bounds: Interval | None = play.bounds(play.root).over(Interval.of(answer.chance_of_given()))
    if answer.question.ask == "variance":
        bounds = next(narrowing(answer), None)
    if bounds is None:
        raise refusal
    if answer.question.ask == "probability":
        bounds = bounds.within(CHANCES)
    value = Proved(bounds, partial(narrowing, answer), None, refusal)
    return Solution(_bounded_tables(games, play), value, refusal, play.refine, has_all_turns=not play.chain.turns)


def _either_way(
    in_fractions: Callable[[], Solution], by_bounds: Callable[[DiceError], Solution], may_bound: bool
) -> Solution:
    exact = attempted(in_fractions, limits.SECONDS * limits.factor())  # If it fails, the report has the limits.
    if not isinstance(exact, DiceError):
        return exact
    if not may_bound:
        raise exact
    try:
        with limits.for_bounds():
            return by_bounds(exact)
    except UndefinedError:
        raise
    except DiceError as error:
        raise final_refusal(exact, error) from None


def from_start(answer: Answer, may_bound: bool) -> Solution:
    return _either_way(partial(_in_fractions, answer), partial(_by_bounds, answer), may_bound)


# From one state.


class Entry(NamedTuple):
    """The choice that some values come to, without a roll."""

    games: Games
    rule: ChoiceRule
    state: State
    root: int  # A node that leads straight to it.
    asked: Wanted

    @property
    def wanted(self) -> Wanted:
        return dict(zip([variable.name for variable in self.rule.variables], self.state))


def _state_of(rule: FormRule, wanted: Wanted) -> State | None:
    """None unless these are the rule's names, with a pool just where its states have one."""
    if wanted.keys() != {variable.name for variable in rule.variables} or len(wanted) < len(rule.variables):
        return None
    state: list[Any] = []
    examples = next(iter(rule), [KnownPool() if variable.is_pool else 0 for variable in rule.variables])
    for variable, example in zip(rule.variables, examples):
        value = like(example, wanted[variable.name])
        if isinstance(value, KnownPool) != isinstance(example, KnownPool):
            return None
        state.append(known_pool(value, example.die) if isinstance(example, KnownDice) else value)
    return tuple(state)


def entry_at(answer: Answer, wanted: Wanted) -> Entry | None:
    """The values are all the arguments of a definition, or all the names of one choice."""
    games = _games(answer.afresh())
    graph, rules = games.graph, games.rules
    try:
        explore(graph, games.state_of_body(answer.values), Watch(graph, first_look=True, patience=_GLANCE_SECONDS))
    except DiceError:
        return None  # Solving it from its start will say why.
    entries, is_over = set(), False
    for rule in list(rules.definitions.values()):
        if (state := _state_of(rule, wanted)) is not None:
            node = _sure_path(graph, rule[state])[-1]
            if node in graph.options:
                entries.add(node)
            is_over |= graph.kinds[node] == END
    if not entries and not is_over:
        states = [(choice, _state_of(choice, wanted)) for choice in rules.choices.values()]
        entries = {choice[state] for choice, state in states if state is not None}
    if len(entries) != 1:
        return None
    (node,) = entries
    choice = graph.rules[node]
    assert isinstance(choice, ChoiceRule)
    state = graph.states[node]
    return Entry(games, choice, state, games.rule_of(choice.form, choice.moves.circle)[state], wanted)


def is_long_from_start(answer: Answer) -> bool:
    """If not, its survey is kept for solving it."""
    games = _games(answer)
    rooted = attempted(
        lambda: games.bounding.rooted(games.state_of_body(answer.values), takes_turns=True),
        _SURVEY_SECONDS * limits.factor(),
    )
    return isinstance(rooted, DiceError) or size_without_turns(rooted.chain) > _MOST_NODES * limits.factor()


def _in_fractions_from(entry: Entry) -> Solution:
    root = entry.root
    entry.games.play(root).moments(spread=False)
    return Solution(_exact_tables(entry.games, [root]), None, is_from_start=False)


def _by_bounds_from(answer: Answer, entry: Entry, refusal: DiceError) -> Solution:
    if not entry.games.bounding.surveys:
        entry = entry_at(answer, entry.asked) or entry  # The limit may have left its graph half made.
    bounding, root = entry.games.bounding, entry.root
    try:
        play = BoundedPlay(bounding, root, takes_turns=True)
    except UnprovedError:
        play = BoundedPlay(bounding, root)  # A turn may lie in a loop.
    return Solution(play.tables(), None, refusal, play.refine, is_from_start=False)


def from_state(answer: Answer, entry: Entry, may_bound: bool) -> Solution:
    """Only what follows the state is solved, and its later turns need not be written out."""
    return _either_way(partial(_in_fractions_from, entry), partial(_by_bounds_from, answer, entry), may_bound)
