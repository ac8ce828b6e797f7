"""A game with a clock: a definition that calls only itself, and moves one argument on by the same step at each call.

All its states at one time are then a round, and the chances flow from round to round with no graph of them all. In
`def fire(left, s) = if left == 0 then s else fire(left - 1, ...)` the rule reads the clock only as `left == 0`, so the
move from each s is found once, and serves every round but the last.
"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from math import lcm
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import magnitude
from exactdice.engine.games.evaluation.columns import Numbers, keys_of
from exactdice.engine.games.evaluation.moves import Builder, Moves
from exactdice.engine.games.evaluation.rules import DefinitionRule, MoveRule, Rules
from exactdice.engine.games.graph import CHANCE, FAILED, Rule, State
from exactdice.engine.games.solving.flow import law_of_ends
from exactdice.engine.games.solving.means import MOVE_SECONDS
from exactdice.errors import UndefinedError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Definition, Form, Read, Variable

_ROUND_SECONDS = 2e-6
_STATE_BYTES = 600
_TIMES_AT_ONCE = 64  # The clock is read for so many rounds as one column.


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


class _Move(NamedTuple):
    onward: list[tuple[int, int]]  # The states of the next round, each with its ways.
    ending: list[tuple[int, int]]
    total: int


class _Round(NamedTuple):
    """The moves of some states at one reading of the clock. A game that has settled down plays it again and again."""

    readings: State
    states: list[int]
    moves: list[_Move]
    total: int  # A common multiple of the totals of the moves.
    steps: int


class Clock:
    """The rule without its clock, which takes the readings in its place."""

    def __init__(self, rules: Rules, rule: DefinitionRule, calls: list[forms.Call], place: int, step: int) -> None:
        self.rules, self.graph, self.place, self.step = rules, rules.graph, place, step
        self.clock = rule.variables[place]
        body = building.replaced(rule.form, {call.arguments[place]: Constant(0, call.at) for call in calls})
        readings = {form: Variable("reading", form.is_pool) for form in _readings(body, self.clock)}
        body = building.replaced(body, {form: Read(variable, form.at) for form, variable in readings.items()})
        self.readers = list(map(rules.values.of, readings))
        self.arrivals = Rule(self.graph)  # The states without their time. They are never expanded.
        outer = rule.moves
        moves = Moves(self, outer.ends, outer.values, outer.leaves, outer.circle, outer.needs)
        variables = [*readings.values(), *rule.variables]
        self.rule = MoveRule(moves, body, variables, rule.title)
        self.moves: dict[State, dict[int, _Move]] = {}  # By the readings, and the state.
        self.flattened: dict[int, Counts] = {}
        parts = [part for form in readings for part in form.walk()]
        numbers = [part.value for part in parts if isinstance(part, Constant) and not isinstance(part.value, tuple)]
        numbers += [rules.context.values[name] for form in readings for name in form.parameters]
        self.furthest = sum(map(magnitude, numbers))  # Past this, the clock is unlikely to stop the game.

    def of_definition(self, definition: Definition) -> Rule:
        return self.arrivals

    def of_choice(self, choice: forms.Choice, moves: Moves) -> Rule:
        return self.rules.of_choice(choice, moves)

    def of_part(self, form: Form, moves: Moves, build: Builder | None = None) -> Rule:
        return self.rules.of_part(form, moves, build)

    def _following(self, node: int) -> Counts:
        """The ways from a node to the next round or to an end, through any rolls between."""
        graph = self.graph
        if graph.rules[node] is not self.arrivals:
            graph.expand(node)
        if graph.kinds[node] == FAILED:
            raise UndefinedError(graph.failures[node].message)
        if graph.kinds[node] != CHANCE:
            return counts.certain(node)
        if all(graph.rules[target] is self.arrivals for target in graph.targets_of(node)):
            return Counts(dict(graph.moves_of(node)), graph.totals[node])
        if node not in self.flattened:
            branches = [(ways, self._following(target)) for target, ways in graph.moves_of(node)]
            self.flattened[node] = counts.mixture(branches)
        return self.flattened[node]

    def _readings_from(self, time: Any) -> Iterator[State]:
        """What the rule sees of the clock in each round, for as long as that may stop the game."""
        rounds = int((abs(time) + self.furthest) // abs(self.step)) + 2
        times = islice(count(time, self.step), min(rounds, sys.maxsize))
        while column := Numbers(islice(times, _TIMES_AT_ONCE)):
            yield from keys_of(self.readers, {self.clock: column}, len(column))

    def _round(self, readings: State, states: list[int]) -> _Round:
        graph = self.graph
        known = self.moves.setdefault(readings, {})
        if new := [state for state in states if state not in known]:
            nodes = [self.rule[(*readings, *graph.states[state])] for state in new]
            self.rule.expand(nodes)
            for state, law in zip(new, map(self._following, nodes)):
                pairs = [(target, big(ways)) for target, ways in law.ways.items()]
                onward = [(target, ways) for target, ways in pairs if target not in graph.laws]
                known[state] = _Move(onward, [pair for pair in pairs if pair[0] in graph.laws], law.total)
        moves = list(map(known.__getitem__, states))
        steps = sum([len(move.onward) + len(move.ending) + 1 for move in moves])
        return _Round(readings, states, moves, lcm(*{move.total for move in moves}), steps)

    def law(self, arguments: State) -> Law | None:
        """None if the clock does not stop the game."""
        time = arguments[self.place]
        if isinstance(time, tuple) or not hasattr(time, "denominator"):
            return None
        now = {self.arrivals[(*arguments[: self.place], 0, *arguments[self.place + 1 :])]: big(1)}
        ended: dict[int, tuple[int, int]] = {}  # The ways of each end, out of the total at its latest round.
        total, bits = big(1), 0
        played: _Round | None = None
        for readings in self._readings_from(time):
            if not played or played.readings != readings or played.states != list(now):
                played = self._round(readings, list(now))
            total *= played.total
            now, ending = _next_round(now, played.moves, played.total)
            for end, ways in ending.items():
                earlier, earlier_total = ended.get(end, (0, total))
                ended[end] = earlier * (total // earlier_total) + ways, total
            if total.bit_length() != bits:
                bits = total.bit_length()
                step_seconds, ways_bytes = MOVE_SECONDS + 2 * limits.adding(bits), limits.storing(1, bits)
            memory = (len(now) + 2 * len(ended)) * ways_bytes + self.graph.size * _STATE_BYTES
            limits.spend(_ROUND_SECONDS + (played.steps + 3 * len(ending)) * step_seconds, memory)
            if not now:
                reaching = {end: ways * (total // out_of) for end, (ways, out_of) in ended.items()}
                return law_of_ends(self.graph.laws, reaching, total)
        return None


def _next_round(now: dict[int, int], moves: list[_Move], common: int) -> tuple[dict[int, int], dict[int, int]]:
    """The ways of each state in the next round, and of each end, out of `common` times the ways so far."""
    following: dict[int, int] = {}
    ending: dict[int, int] = {}
    for ways, (onward, ends, total) in zip(now.values(), moves):
        if total != common:
            ways *= common // total
        for target, share in onward:
            if target in following:
                following[target] += ways * share
            else:
                following[target] = ways * share
        for end, share in ends:
            ending[end] = ending.get(end, 0) + ways * share
    return following, ending


def clock_of(rules: Rules, rule: DefinitionRule) -> Clock | None:
    calls = None if rule.definition.is_pool else _last_calls(rule.definition, rule.form)
    for place, variable in enumerate(rule.variables):
        steps = {_step_of(call.arguments[place], variable) for call in calls or ()}
        if calls and len(steps) == 1 and (step := steps.pop()):
            return Clock(rules, rule, calls, place, step)
    return None
