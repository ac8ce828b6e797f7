"""Forgetting what can no longer matter.

Once a flag has decided an `if`, an `and` or a maximum, whatever feeds only the losing side is dead. For each value of
each small register, bounds are carried through the rest of the circuit, and the dead registers are set to one value.
A state whose result is decided then has nothing left to tell it from others with that result.
"""

from collections.abc import Sequence
from typing import Any

from exactdice.engine.counting.sweep import budgets
from exactdice.engine.counting.sweep.gates import ANYTHING, Column, Gate, Interval
from exactdice.engine.counting.sweep.sources import FaceTurn

# Prices, in seconds unless the name or the comment says otherwise.
_FORGETTING_SHARE = 0.15  # and the share of them that may go into that.
_FORGETTING_GATE = 2e-6


def worth_trying(columns: dict[Gate, Column], later: Sequence[Gate], next_seconds: float) -> list[Gate]:
    """The registers whose values are so few that trying them all costs little beside the next turn."""
    budget = next_seconds * _FORGETTING_SHARE / ((len(later) + 1) * _FORGETTING_GATE)
    found = []
    sizes = {gate: len(set(column)) for gate, column in columns.items() if gate.whole and gate.safe}
    for gate, size in sorted(sizes.items(), key=lambda item: item[1]):
        budget -= size
        if budget < 0:
            break
        if size > 1:
            found.append(gate)
    return found


def forget(columns: dict[Gate, Column], flag: Gate, later: Sequence[Gate], wanted: Sequence[Gate]) -> bool:
    """Change the columns where the flag makes them dead, and say whether any was.

    `later` are the gates still to be worked out, each after its arguments, and `wanted` are those that must be right.
    """
    known = {gate: extent(gate, column) for gate, column in columns.items()}
    dead_at: dict[Gate, set[Any]] = {}
    for value in set(columns[flag]):
        needed = _needed({**known, flag: (value, value)}, later, wanted)
        for gate in columns.keys() - needed - {flag}:
            dead_at.setdefault(gate, set()).add(value)
    for gate, values in dead_at.items():
        column = columns[gate]
        # Any value within the extent leaves the argument standing.
        stand_in = column[0]
        columns[gate] = [stand_in if value in values else own for value, own in zip(columns[flag], column)]
    return bool(dead_at)


def extent(gate: Gate, column: Column) -> Interval:
    return (min(column), max(column)) if gate.whole and gate.safe else ANYTHING


def _needed(intervals: dict[Gate, Interval], later: Sequence[Gate], wanted: Sequence[Gate]) -> set[Gate]:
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
    extents = {gate: extent(gate, column) for gate, column in columns.items()}
    inputs: set[Gate] = {own.input for own in source.turns}
    windows = budgets.Budgets(extents, later, inputs, max(left)).windows(wanted)
    for gate, column in columns.items():
        columns[gate] = budgets.within(column, left, windows.get(gate), extents[gate])
