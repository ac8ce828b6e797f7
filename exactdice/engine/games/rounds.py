"""A game with a clock: a definition that calls only itself, and moves one argument on by the same step at each call.

All its states at one time are then a round, and the chances flow from round to round with no graph. The move from a
state is found once for all the rounds in which the rule reads the clock alike.
"""

from math import lcm
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.integers import big
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import magnitude
from exactdice.engine.games.compiling.code import Style, Variable
from exactdice.engine.games.compiling.moves import Moves
from exactdice.engine.games.compiling.rewriting import replaced
from exactdice.engine.games.compiling.rules import Compiled, Defined
from exactdice.engine.games.flow import law_of_ends
from exactdice.engine.games.graph import Memo, Node, State
from exactdice.errors import DiceError, LimitError
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Sign


def _last_calls(rule: Defined, node: Expression) -> list[nodes.Call] | None:
    """The calls of a body, if each is the last thing that it does, and calls the same definition."""
    of = rule.rules.shapes.of
    match node:
        case _ if not of[node].plays:
            return []
        case nodes.Call(rule.title, arguments) if not any(of[argument].plays for argument in arguments):
            return [node]
        case nodes.Let(bindings, body) if not any(of[binding].plays for binding in bindings):
            return _last_calls(rule, body)
        case nodes.If(event, yes, no) if not of[event].plays:
            first, second = _last_calls(rule, yes), _last_calls(rule, no)
            return None if first is None or second is None else first + second
    return None


def _step_of(argument: Expression, name: str) -> int | None:
    match argument:
        case nodes.Sum([nodes.Local(own), nodes.Literal(int(step))], [Sign.PLUS, sign]) if own == name:
            return step if sign is Sign.PLUS else -step
    return None


class _Move(NamedTuple):
    onward: list[tuple[State, int]]
    ending: list[tuple[Node, int]]
    total: int


class Clock:
    """The rule without its clock. It takes the `readings`, which are the parts of its text that use only the clock."""

    def __init__(self, rule: Defined, calls: list[nodes.Call], place: int, step: int) -> None:
        rules, shapes = rule.rules, rule.rules.shapes
        self.place, self.step, name = place, step, rule.names[place]
        body = replaced(rule.body, {call.arguments[place]: nodes.Literal(0, call.at) for call in calls})
        readings: dict[nodes.Node, nodes.Local] = {}
        waiting: list[nodes.Node] = [body]
        for node in waiting:
            shape = shapes.of[node]
            if isinstance(node, nodes.Expression) and shape.free == (name,) and not shape.rolls:
                readings[node] = nodes.Local(shapes.unique("reading"), node.kind, node.at)
            elif isinstance(node, nodes.Defined):
                waiting += node.call.arguments
            elif name in shape.free:
                waiting += node.children()
        names = [*[local.name for local in readings.values()], *rule.names]
        pools = [*[local.name for local in readings.values()], *rule.pools]
        self.states: Memo[tuple[Any, ...], State] = Memo(lambda arguments: State(rule, arguments))
        self.rule = Compiled(rules, replaced(body, readings), names, pools, rule.circle)
        self.rule.own_states = self.states
        writer, scope = Moves(rules, Style.DIRECT, None), {name: Variable("time", False)}
        texts = [writer.closed(node, scope, True).text for node in readings]  # type: ignore[arg-type]
        self.read = rules.namespace.function(["time"], f"({''.join([f'{text}, ' for text in texts])})")
        parts = [part for node in readings for part in node.walk()]
        numbers = [part.value for part in parts if isinstance(part, nodes.Literal)]
        numbers += [rules.top.values[part.name] for part in parts if isinstance(part, nodes.Parameter)]
        self.furthest = sum(map(magnitude, numbers))  # Past this, the clock is unlikely to stop the game.
        self.moves: Memo[tuple[Any, ...], Memo[State, _Move]] = Memo(self._moves_when)

    def _moves_when(self, readings: tuple[Any, ...]) -> Memo[State, _Move]:
        def move(state: State) -> _Move:
            targets, ways, total = State(self.rule, (*readings, *state.arguments)).move()
            limits.spend(self.rule.seconds + len(targets) * costs.GAME_MOVE)
            pairs = list(zip(targets, map(big, ways)))
            onward = [pair for pair in pairs if type(pair[0]) is State]
            return _Move(onward, [pair for pair in pairs if type(pair[0]) is not State], total)

        if len(self.moves) > costs.GAME_READINGS_REMEMBERED:
            self.moves.clear()
        return Memo(move)

    def law(self, arguments: tuple[Any, ...]) -> Law | None:
        """None if the clock does not stop the game."""
        time = arguments[self.place]
        now = {self.states[(*arguments[: self.place], 0, *arguments[self.place + 1 :])]: big(1)}
        ended: dict[Node, tuple[int, int]] = {}  # The ways of each end, out of the total at its latest round.
        total = big(1)
        for _ in range(int((abs(time) + self.furthest) // abs(self.step)) + 2):
            moves = list(map(self.moves[self.read(time)].__getitem__, now))
            common = lcm(*{move.total for move in moves})
            total *= common
            following: dict[State, int] = {}
            ending: dict[Node, int] = {}
            count = 0
            for ways, (onward, ends, own_total) in zip(now.values(), moves):
                if own_total != common:
                    ways *= common // own_total
                for target, share in onward:
                    following[target] = following[target] + ways * share if target in following else ways * share
                for end, share in ends:
                    ending[end] = ending.get(end, 0) + ways * share
                count += len(onward)
            for end, ways in ending.items():
                earlier, earlier_total = ended.get(end, (0, total))
                ended[end] = earlier * (total // earlier_total) + ways, total
            bits = total.bit_length()
            seconds = (count + len(moves) + 4 * len(ending)) * (costs.GAME_MOVE_WEIGHED + 2 * limits.adding(bits))
            memory = limits.storing(len(following) + 2 * len(ended), bits) + len(self.states) * costs.GAME_STATE_BYTES
            limits.spend(costs.GAME_STEP + seconds, memory)
            if not following:
                return law_of_ends({end: ways * (total // own) for end, (ways, own) in ended.items()}, total)
            now, time = following, time + self.step
        return None


def clock_of(rule: Defined) -> Clock | None:
    calls = None if rule.as_it_is or rule.rules.traces else _last_calls(rule, rule.body)
    for place, name in enumerate(rule.names):
        steps = {_step_of(call.arguments[place], name) for call in calls or ()}
        if calls and len(steps) == 1 and (step := steps.pop()) and name not in rule.pools:
            return Clock(rule, calls, place, step)
    return None


def by_rounds(clock: Clock, state: State) -> Law | None:
    """Whatever goes wrong here is left to the general method, which names the state."""
    try:
        return clock.law(state.arguments)
    except LimitError:
        raise
    except (TypeError, ArithmeticError, LookupError, DiceError):
        return None
