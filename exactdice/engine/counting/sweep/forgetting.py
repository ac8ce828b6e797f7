"""Forgetting what can no longer matter.

Once a flag has decided an `if`, an `and` or a maximum, whatever feeds only the losing side is dead. For each value of
each small register, bounds are carried through the rest of the circuit, and the dead registers are set to one value.
A state whose result is decided then has nothing left to tell it from others with that result.
"""

from collections.abc import Sequence
from typing import Any

from exactdice import limits
from exactdice.engine.counting.sweep import budgets
from exactdice.engine.counting.sweep.gates import ANYTHING, Column, Gate, Interval
from exactdice.engine.counting.sweep.sources import FaceTurn

_FORGETTING_SHARE = 0.15  # The share of the next turn's seconds that may go into looking for dead registers.
_FORGETTING_GATE = 2e-6  # Seconds to carry bounds through one gate.
_BUDGETED_GATE = 4e-6  # Seconds to find the bounds and the window of one gate for one budget.
_REGISTER = 1.5e-7  # Seconds to look at one register of one state, and to merge the states again.


def worth_trying(columns: dict[Gate, Column], later: Sequence[Gate], next_seconds: float) -> list[Gate]:
    """The registers whose values are so few that trying them all costs little beside the next turn."""
    budget = next_seconds * _FORGETTING_SHARE / ((len(later) + 1) * _FORGETTING_GATE)
    flags = []
    sizes = {gate: len(set(column)) for gate, column in columns.items() if gate.whole and gate.safe}
    for gate in sorted(sizes, key=sizes.__getitem__):
        size = sizes[gate]
        budget -= size
        if budget < 0:
            break
        if size > 1:
            flags.append(gate)
    return flags


def forget(columns: dict[Gate, Column], flag: Gate, later: Sequence[Gate], wanted: Sequence[Gate]) -> bool:
    """Change the columns where the flag makes them dead, and say whether any was.

    `later` are the gates still to be worked out, each after its arguments, and `wanted` are those that must be right.

    In `if flag then total else 0`, the states without the flag need not remember their totals:

    >>> from exactdice.engine.counting.sweep.gates import ChoiceGate, ConstantGate, Input
    >>> flag, total, zero = Input(0, 0, 1, whole=True), Input(1, 1, 6, whole=True), ConstantGate(0)
    >>> result = ChoiceGate(flag, total, zero)
    >>> result.want(0, 6, turn=2)
    >>> columns = {flag: [0, 0, 1, 1], total: [3, 4, 5, 6]}
    >>> forget(columns, flag, [zero, result], [result]), columns[total]
    (True, [3, 3, 5, 6])
    """
    flag_values = set(columns[flag])
    limits.spend(len(flag_values) * len(later) * _FORGETTING_GATE + len(columns) * len(columns[flag]) * _REGISTER)
    known = {gate: extent(gate, column) for gate, column in columns.items()}
    dead_at: dict[Gate, set[Any]] = {}
    for value in flag_values:
        needed = _needed({**known, flag: (value, value)}, later, wanted)
        for gate in columns.keys() - needed - {flag}:
            dead_at.setdefault(gate, set()).add(value)
    for gate, values in dead_at.items():
        column = columns[gate]
        # Any value within the extent leaves the argument standing.
        stand_in = column[0]
        columns[gate] = [stand_in if value in values else held for value, held in zip(columns[flag], column)]
    return bool(dead_at)


def extent(gate: Gate, column: Column) -> Interval:
    """The least and the greatest value that a register has in any state."""
    if not gate.whole or not gate.safe:
        return ANYTHING
    values = set(column)
    return min(values), max(values)


def _needed(intervals: dict[Gate, Interval], later: Sequence[Gate], wanted: Sequence[Gate]) -> set[Gate]:
    """The gates that can still change a wanted one, given bounds on the registers."""
    for gate in later:
        intervals[gate] = gate.interval(*[intervals[arg] for arg in gate.args]) if gate.safe else ANYTHING
    needed = set(wanted)
    for gate in reversed(later):
        low, high = intervals[gate]
        decided = low == high or low >= gate.ceiling or high <= gate.floor
        if gate in needed and not decided:
            needed.update(gate.deciding(*[intervals[arg] for arg in gate.args]))
    return needed


def forget_by_budget(
    columns: dict[Gate, Column], turn: FaceTurn, later: Sequence[Gate], wanted: dict[Gate, Interval]
) -> None:
    """Change the columns by what the items of a source can still do, once its turn is done."""
    source = turn.source
    left = [source.count - used for used in columns[turn.used]]
    limits.spend((max(left) + 1) * len(later) * _BUDGETED_GATE + 2 * len(columns) * len(left) * _REGISTER)
    extents = {gate: extent(gate, column) for gate, column in columns.items()}
    inputs: set[Gate] = {source_turn.input for source_turn in source.turns}
    windows = budgets.Budgets(extents, later, inputs, max(left)).windows(wanted)
    for gate, column in columns.items():
        columns[gate] = budgets.within(column, left, windows.get(gate), extents[gate])
