"""A game with a clock: a definition that calls only itself, and moves one argument on by the same step at each call.

All its states at one time are then a round, and the chances flow from round to round with no graph of them all. In
`def fire(left, s) = if left == 0 then s else fire(left - 1, ...)` the rule reads the clock only as `left == 0`, so the
move from each s is found once, and serves every round but the last.
"""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count, filterfalse, groupby, islice, repeat
from math import lcm
from typing import Any

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import magnitude
from exactdice.engine.counting.integer_types import integer_for
from exactdice.engine.games.evaluation.arithmetic import Numbers
from exactdice.engine.games.evaluation.columns import Evaluator
from exactdice.engine.games.evaluation.continuations import ExactMoves
from exactdice.engine.games.evaluation.lists import keys_of
from exactdice.engine.games.evaluation.moves import Moves
from exactdice.engine.games.evaluation.positions import Builder
from exactdice.engine.games.evaluation.rules import DefinitionRule, ExactRules, MoveRule, is_arithmetic
from exactdice.engine.games.graph import CHANCE, FAILED, PENDING, Graph, Rule, State
from exactdice.engine.games.lookahead import Lookahead
from exactdice.engine.games.solving.flow import law_of_ends
from exactdice.engine.games.solving.means import MOVE_SECONDS
from exactdice.engine.games.tracks import along_track
from exactdice.errors import UndefinedError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Definition, Form, Read, Variable

_ROUND_SECONDS = 2e-6
_STATE_BYTES = 600
_TIMES_AT_ONCE = 32  # The clock is read for so many rounds as one column.
_FEW_ROUNDS, _FEW_STATES = 8, 16  # With fewer, it does not pay to look for a track.


def _last_calls(definition: Definition, form: Form) -> list[forms.Call] | None:
    """The calls of a body, if each is the last thing that it does, and calls the same definition."""
    match form:
        case _ if not form.plays:
            return []
        case forms.Call(called, arguments) if called is definition and not any(part.plays for part in arguments):
            return [form]
        case forms.Let(_, value, body) if not value.plays:
            return _last_calls(definition, body)
        case forms.If(event, yes, no) if not event.plays:
            first, second = _last_calls(definition, yes), _last_calls(definition, no)
            return None if first is None or second is None else first + second
    return None


def _step_of(argument: Form, clock: Variable) -> int | None:
    match argument:
        case forms.Sum((Read(variable), Constant(int(step))), (1, int(sign))) if variable is clock:
            return sign * step
    return None


def _readings(form: Form, clock: Variable) -> Iterator[Form]:
    """The largest parts that read the clock and nothing else."""
    if form.reads == (clock,) and not form.rolls and not isinstance(form, forms.Items):
        yield form
    elif clock in form.reads:
        for part in form.parts:
            yield from _readings(part, clock)


class _MoveTable:
    """The moves of the states that have met one reading of the clock."""

    def __init__(self) -> None:
        self.onward: dict[int, list[tuple[int, int]]] = {}  # The states of the next round, each with its ways.
        self.ending: dict[int, list[tuple[int, int]]] = {}  # Only of the states that can end.
        self.totals: dict[int, int] = {}
        self.different_totals: set[int] = set()
        self.moves = 0

    def add(self, state: int, following: Counts, ends: Mapping[int, object]) -> None:
        # One of GMP's integers here would make every product one, and short ones are slower than Python's own.
        moves = list(zip(following.ways, map(int, following.ways.values())))
        total = self.totals[state] = int(following.total)
        self.different_totals.add(total)
        self.moves += len(moves)
        if not ends.keys().isdisjoint(following.ways):
            self.ending[state] = [(target, ways) for target, ways in moves if target in ends]
            moves = [(target, ways) for target, ways in moves if target not in ends]
        self.onward[state] = moves

    def on_track(self, now: dict[int, int], met: Collection[int], rounds: int, bits: int) -> "_Round | None":
        """Several rounds at once, which meet only these states. The ways so far have so many bits."""
        totals = set(map(self.totals.__getitem__, met))
        if len(totals) > 1:
            return None
        (total,) = totals
        moves = {state: self.onward[state] + self.ending.get(state, []) for state in met}
        ends = {end for state in self.ending.keys() & met for end, _ in self.ending[state]}
        moves |= {end: [(end, total)] for end in ends}
        after = along_track(now, moves, rounds, bits + (total**rounds).bit_length())
        if after is None:
            return None
        ending = {end: after.pop(end) for end in ends if end in after}
        return after, ending, total**rounds, len(met)

    def played(self, now: dict[int, int]) -> "_Round":
        """One round, from the ways of each state."""
        totals = self.different_totals
        if len(totals) > 1:
            totals = set(map(self.totals.__getitem__, now))
        total = lcm(*totals)
        if len(totals) > 1:
            now = {state: ways * (total // self.totals[state]) for state, ways in now.items()}
        following = _poured(now.values(), map(self.onward.__getitem__, now))
        ending = _poured(now.values(), map(self.ending.get, now, repeat(()))) if self.ending else {}
        # The states of this round are taken to have as many moves as the others, or at least one to each target.
        moves = max(len(now) * self.moves // len(self.totals), len(following))
        return following, ending, total, len(now) + moves + 3 * len(ending)


# The ways of each next state and of each end, the total of the round, and the steps of arithmetic that it took.
_Round = tuple[dict[int, int], dict[int, int], int, int]


def _poured(held: Iterable[int], moves: Iterable[Iterable[tuple[int, int]]]) -> dict[int, int]:
    """The ways of each target, from the ways of some states and the moves of each.

    >>> _poured([2, 3], [[(7, 1), (8, 5)], [(8, 6)]])
    {7: 2, 8: 28}
    """
    reaching: dict[int, int] = {}
    for ways, targets in zip(held, moves):
        for target, share in targets:
            if target in reaching:
                reaching[target] += ways * share
            else:
                reaching[target] = ways * share
    return reaching


class _RoundMoves(ExactMoves):
    needs_graph = False

    def left_to_planner(self, let: forms.Let) -> Evaluator:
        """The planner needs the laws of later states, which only the whole graph has."""
        self.needs_graph = True
        return self.passing_to(self.end(Constant(0, let.at)))


class Clock:
    """The rule without its clock, which takes the readings in its place."""

    def __init__(self, rules: ExactRules, rule: DefinitionRule, calls: list[forms.Call], place: int, step: int) -> None:
        self.rules, self.graph, self.place, self.step = rules, rules.graph, place, step
        self.clock = rule.variables[place]
        body = building.replaced(rule.form, {call.arguments[place]: Constant(0, call.at) for call in calls})
        readings = {form: Variable("reading", form.is_pool) for form in _readings(body, self.clock)}
        body = building.replaced(body, {form: Read(variable, form.at) for form, variable in readings.items()})
        self.readers = list(map(rules.values.of, readings))
        # Reading ahead passes the end of the game, so it must not be able to cost much.
        self.times_at_once = _TIMES_AT_ONCE if all(is_arithmetic(form, 0) for form in readings) else 1
        self.arrivals = Rule(self.graph)  # The states without their time. They are never expanded.
        self._arrivals_only = {self.arrivals}
        outer = rules.moves[rule.moves.circle]
        moves = self.moves = _RoundMoves(self, outer.ends, outer.values, outer.leaves, outer.circle, outer.needs)
        variables = [*readings.values(), *rule.variables]
        self.rule = MoveRule(moves, body, variables, rule.title)
        self.lookahead = Lookahead(self.graph, self.rule)
        self.tables: dict[State, _MoveTable] = defaultdict(_MoveTable)  # By the readings.
        self.flattened: dict[int, Counts] = {}
        parts = [part for form in readings for part in form.walk()]
        numbers = [part.value for part in parts if isinstance(part, Constant)]
        numbers += [rules.context.values[name] for form in readings for name in form.parameters]
        # Past this, the clock is unlikely to stop the game.
        self.furthest = sum([magnitude(number) for number in numbers if not isinstance(number, tuple)])

    def of_definition(self, definition: Definition) -> Rule:
        return self.arrivals

    def of_choice(self, choice: forms.Choice, moves: Moves) -> Rule:
        return self.rules.of_choice(choice, moves)

    def of_part(self, form: Form, moves: Moves, build: Builder | None = None) -> Rule:
        return self.rules.of_part(form, moves, build)

    def of_endless_call(self, call: forms.Call) -> None:
        return None

    def _following(self, node: int) -> Counts:
        """The ways from a node to the next round or to an end, through any rolls between."""
        graph = self.graph
        if graph.kinds[node] == PENDING and graph.rules[node] is not self.arrivals:
            graph.expand(node)
        if graph.kinds[node] == FAILED:
            raise UndefinedError(graph.failures[node].message)
        if graph.kinds[node] != CHANCE:
            return counts.certain(node)
        targets = graph.targets_of(node)
        if len(targets) == 1:
            return self._following(*targets)
        if self._arrivals_only.issuperset(map(graph.rules.__getitem__, targets)):
            return Counts(dict(zip(targets, graph.weights[graph.starts[node] : graph.stops[node]])), graph.totals[node])
        if node not in self.flattened:
            branches = [(ways, self._following(target)) for target, ways in graph.moves_of(node)]
            self.flattened[node] = counts.mixture(branches)
        return self.flattened[node]

    def _readings_from(self, time: Any) -> Iterator[tuple[State, int]]:
        """What the rule sees of the clock, and for how many rounds, for as long as that may stop the game."""
        rounds = int((abs(time) + self.furthest) // abs(self.step)) + 2
        times = islice(count(time, self.step), min(rounds, sys.maxsize))
        while column := Numbers(islice(times, self.times_at_once)):
            for readings, alike in groupby(keys_of(self.readers, {self.clock: column}, len(column))):
                yield readings, len(list(alike))

    def _learn(self, readings: State, states: list[int]) -> None:
        """Find the moves of some states at these readings."""
        graph = self.graph
        nodes = [self.rule[(*readings, *graph.states[state])] for state in states]
        if frontier := [node for node in nodes if graph.kinds[node] == PENDING]:
            self.rule.expand(self.lookahead.widened(frontier))
        for state, node in zip(states, nodes):
            self.tables[readings].add(state, self._following(node), graph.laws)

    def _met(self, readings: State, now: Iterable[int], rounds: int) -> set[int]:
        """The states that play is in at the start of the next rounds, with their moves."""
        table, met, latest = self.tables[readings], set(now), list(now)
        for left in reversed(range(rounds)):
            if new := list(filterfalse(table.totals.__contains__, latest)):
                self._learn(readings, new)
            following = [target for state in latest if left for target, _ in table.onward[state]]
            latest = list(filterfalse(met.__contains__, dict.fromkeys(following)))
            met.update(latest)
        return met

    def _play(self, readings: State, rounds: int, tally: "_Tally") -> None:
        """Some rounds with the same readings."""
        table = self.tables[readings]
        if rounds >= _FEW_ROUNDS and len(tally.now) >= _FEW_STATES:
            met = self._met(readings, tally.now, rounds)
            if played := table.on_track(tally.now, met, rounds, tally.bits):
                tally.add(played)
                return
        for _ in range(rounds):
            if new := list(filterfalse(table.totals.__contains__, tally.now)):
                self._learn(readings, new)
            tally.add(table.played(tally.now))
            if not tally.now:
                return

    def law(self, arguments: State) -> Law | None:
        """None if the clock does not stop the game, or its rounds cannot be played one by one."""
        time = arguments[self.place]
        if isinstance(time, tuple) or not hasattr(time, "denominator"):
            return None
        tally = _Tally(self.graph, self.arrivals[(*arguments[: self.place], 0, *arguments[self.place + 1 :])])
        for readings, rounds in self._readings_from(time):
            self._play(readings, rounds, tally)
            if self.moves.needs_graph:
                return None
            if not tally.now:
                return tally.law()
        return None


class _Tally:
    """The ways of each state `now`, out of the total, and of each end so far."""

    def __init__(self, graph: Graph, start: int) -> None:
        self.graph, self.now = graph, {start: 1}
        self.ended: dict[int, tuple[int, int]] = {}  # The ways of each end, out of the total at its latest round.
        self.total, self.bits = big(1), 0
        self.step_seconds = self.ways_bytes = 0.0

    def add(self, played: _Round) -> None:
        self.now, ending, of_round, steps = played
        total = self.total = self.total * of_round
        for end, ways in ending.items():
            earlier, earlier_total = self.ended.get(end, (0, total))
            self.ended[end] = earlier * (total // earlier_total) + ways, total
        if (bits := total.bit_length()) != self.bits:
            if integer_for(self.bits) is not integer_for(bits):
                self.now = {state: big(ways) for state, ways in self.now.items()}
            self.bits, self.ways_bytes = bits, limits.storing(1, bits)
            self.step_seconds = MOVE_SECONDS + 2 * limits.adding(bits)
        memory = (len(self.now) + 2 * len(self.ended)) * self.ways_bytes + self.graph.size * _STATE_BYTES
        limits.spend(_ROUND_SECONDS + steps * self.step_seconds, memory)

    def law(self) -> Law:
        reaching = {end: ways * (self.total // out_of) for end, (ways, out_of) in self.ended.items()}
        return law_of_ends(self.graph.laws, reaching, self.total)


def clock_of(rules: ExactRules, rule: DefinitionRule) -> Clock | None:
    calls = None if rule.definition.is_pool else _last_calls(rule.definition, rule.form)
    for place, variable in enumerate(rule.variables):
        steps = {_step_of(call.arguments[place], variable) for call in calls or ()}
        if calls and len(steps) == 1 and (step := steps.pop()):
            return Clock(rules, rule, calls, place, step)
    return None
