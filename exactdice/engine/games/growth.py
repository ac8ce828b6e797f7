"""Telling states without end from states that are merely many.

That cannot be proved in general. But a game whose arguments have stopped growing is confined to finitely many states,
so it may use all the work that the limits allow. One whose arguments still grow gets only a share.
"""

from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.engine.games.graph import Graph, Rule
from exactdice.errors import LimitError

_NODE_BYTES = 600  # With what the solvers hold for it.
_MOVE_BYTES = 50
_STATES_PER_SAMPLE = 16
_FIRST_LOOK_SECONDS = 0.1  # After this much work on growing states, it is tried whether a threshold needs them all.


def _size(value: Any) -> int:
    if isinstance(value, int | Fraction):
        return abs(value.numerator) + value.denominator
    return len(value) + sum(map(_size, value)) if isinstance(value, tuple) else 0


class Watch:
    """Holds the states that are found to the limits. A `first_look` gives up early if they still grow."""

    def __init__(self, graph: Graph, first_look: bool = False) -> None:
        self.graph, self.first_look = graph, first_look
        self.gave_up = False
        self.start = limits.spent()
        self.records: dict[tuple[Rule, int], int] = {}  # The largest size of each argument of each rule.
        self.states = self.sampled = self.latest_record = 0

    def note(self, rule: Rule, nodes: list[int]) -> None:
        """These have just been expanded."""
        self.states += len(nodes)
        if self.states - self.sampled < _STATES_PER_SAMPLE:
            return
        graph, memory = self.graph, self.graph.size * _NODE_BYTES + len(self.graph.targets) * _MOVE_BYTES
        if rule.can_grow:
            self.sampled = self.states
            largest = 0
            for node in nodes[::-_STATES_PER_SAMPLE]:
                for place, size in enumerate(map(_size, graph.states[node])):
                    largest = max(largest, size)
                    if size > self.records.get((rule, place), 0):
                        self.records[rule, place], self.latest_record = size, self.states
            if self.latest_record > self.states / 2 and rule.is_named:
                self._check_growth(nodes[-1], memory, largest.bit_length())
            elif not rule.is_named:
                self.sampled = 0  # A message must name a state, so the next named ones are looked at too.
        limits.foresee(0, memory)

    def _check_growth(self, node: int, memory: float, bits: int) -> None:
        work, factor = limits.spent() - self.start, limits.factor()
        if self.first_look and (work > _FIRST_LOOK_SECONDS or bits > limits.GROWING_ARGUMENT_BITS):
            self.gave_up = True
            return
        too_long = bits > limits.GROWING_ARGUMENT_BITS * factor
        if work > limits.GROWING_SECONDS * factor or memory > limits.MEMORY * factor or too_long:
            raise LimitError(
                f"the states of this game seem to have no end: the arguments still grow, "
                f"as in {self.graph.described(node)}; stop the game at some bound, as in "
                f"`if t >= 100 then t else ...`, "
                f"or if it has one, use --limit {10 * factor:g} (in Python, limit={10 * factor:g})"
            )
