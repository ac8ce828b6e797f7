"""Guessing the next states of a game that is deep and narrow, so that they too can be expanded as columns.

After f(1000) and f(999), the states f(998) to f(990) are likely to come. A wrong guess costs time and nothing else:
no move leads to its node, and any failure in it is only a value.
"""

from itertools import count, islice, repeat
from operator import sub

from exactdice.engine.games.graph import PENDING, Graph, Rule, State

_WIDE = 8  # A frontier of so many states pays for itself.
_NARROW_FRONTIERS_BEFORE = 20  # A small game never guesses.
_MOST_STEPS = 500


class Lookahead:
    """For one rule. While its guesses come true, it looks twice as far each time."""

    def __init__(self, graph: Graph, rule: Rule) -> None:
        self.graph, self.rule = graph, rule
        self.narrow_frontiers = self.steps = 0
        self.latest: list[State] = []  # The last frontier, real or guessed.
        self.strides: list[State] = []

    def widened(self, frontier: list[int]) -> list[int]:
        """The frontier, with the pending states that each of its own would come to if it kept its stride."""
        if len(frontier) >= _WIDE:
            return frontier
        self.narrow_frontiers += 1
        if self.narrow_frontiers < _NARROW_FRONTIERS_BEFORE or not self.rule.is_cheap:
            return frontier
        states = sorted([self.graph.states[node] for node in frontier], key=_whole_numbers)
        strides = list(map(_stride, self.latest, states))
        is_steady = len(strides) == len(states) and strides == self.strides
        self.steps = min(2 * self.steps + 1, _MOST_STEPS) if is_steady else 0
        self.latest, self.strides = states, strides
        if not self.steps:
            return frontier
        paths = [_path(state, stride, self.steps) for state, stride in zip(states, strides)]
        self.latest = [path[-1] for path in paths]
        guessed = [self.rule[state] for path in paths for state in path]
        return [node for node in dict.fromkeys(frontier + guessed) if self.graph.kinds[node] == PENDING]


def _whole_numbers(state: State) -> list[int]:
    return [value if type(value) is int else 0 for value in state]


def _stride(before: State, after: State) -> State:
    return tuple(map(sub, _whole_numbers(after), _whole_numbers(before)))


def _path(state: State, stride: State, steps: int) -> list[State]:
    """Whatever has no stride, such as a label, is taken to stay as it is."""
    columns = [
        count(value + step, step) if step and type(value) is int else repeat(value)
        for value, step in zip(state, stride)
    ]
    return list(islice(zip(*columns), steps))
