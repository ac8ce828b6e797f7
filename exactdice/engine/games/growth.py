"""Telling states without end from states that are merely many.

That cannot be proved in general. But a game whose arguments have stopped growing is confined to finitely many states,
so it may use all the work that the limits allow. One whose arguments still grow gets only a share.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactdice import costs, limits
from exactdice.engine.games.graph import Node, State
from exactdice.errors import LimitError


class StillGrowingError(Exception):
    """A first look at a game has ended without finding all its states."""


def _size(value: Any) -> int:
    if isinstance(value, int | Fraction):
        return abs(value.numerator) + value.denominator
    return len(value) + sum(map(_size, value)) if isinstance(value, tuple) else 0


class Watch:
    """Charges for the states that are found. A `first_look` gives up early, with StillGrowingError."""

    def __init__(self, first_look: bool = False) -> None:
        self.first_look = first_look
        self.start = limits.spent()
        self.records: dict[tuple[int, int], int] = {}  # The largest size of each argument of each rule.
        self.nodes = self.moves = self.latest_record = 0

    def note(self, batch: Sequence[Node], held: int, moves: int) -> None:
        """`held` is the number of nodes that are in memory, and `moves` that of the moves in this batch."""
        self.nodes += len(batch)
        self.moves += moves
        states = [node for node in batch[-costs.GAME_STATES_SAMPLED :] if isinstance(node, State) and node.rule.grows]
        sizes = {(id(state.rule), place): _size(own) for state in states for place, own in enumerate(state.arguments)}
        for key, size in sizes.items():
            if size > self.records.get(key, 0):
                self.records[key], self.latest_record = size, self.nodes
        each = max([state.rule.seconds for state in states], default=costs.GAME_STATE)
        memory = held * costs.GAME_STATE_BYTES + self.moves * costs.GAME_MOVE_BYTES
        limits.spend(len(batch) * each + moves * costs.GAME_MOVE)
        if states and self.latest_record > self.nodes / 2:
            self._check_growth(states[-1], memory, max(sizes.values(), default=0).bit_length())
        limits.foresee(0, memory)

    def _check_growth(self, state: State, memory: float, bits: int) -> None:
        work, factor = limits.spent() - self.start, limits.factor()
        if self.first_look and (work > costs.GAME_FIRST_LOOK or bits > limits.GROWING_ARGUMENT_BITS):
            raise StillGrowingError
        too_long = bits > limits.GROWING_ARGUMENT_BITS * factor
        if work > limits.GROWING_SECONDS * factor or memory > limits.MEMORY * factor or too_long:
            raise LimitError(
                f"the states of this game seem to have no end: the arguments still grow, "
                f"as in {state}; stop the game at some bound, as in `if t >= 100 then t else ...`, "
                f"or if it has one, use --limit {10 * factor:g} (in Python, limit={10 * factor:g})"
            )
