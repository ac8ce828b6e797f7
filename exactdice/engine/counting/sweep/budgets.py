"""Forgetting what the items left can no longer change.

With two cards to come, a suit that has two will never make a flush, and is as good as a suit that has none. A gate's
fixed window cannot know that, since it takes each later turn to be free. Here bounds and windows are found for each
budget: the number of one source's items that the later turns may still use between them.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from exactdice.engine.counting.sweep.gates import ANYTHING, Column, Gate, Input, Interval

_UNWANTED: Interval = (inf, -inf)  # The empty window: nothing tells any values apart.
ByBudget = list[Interval]  # An interval for each budget from 0 up.


class _Spending(NamedTuple):
    """One way to share a gate's budget: so much for some arguments, and the rest for the others."""

    spenders: list[bool]  # For each argument.
    amounts: list[int]  # Those at which the spenders' bounds change.


class Budgets:
    """For the gates still to come: bounds if their own inputs use at most so many items, and windows if others do."""

    def __init__(self, extents: Mapping[Gate, Interval], later: Sequence[Gate], inputs: set[Gate], most: int) -> None:
        self.later, self.budgets = later, range(most + 1)
        self.bounds: dict[Gate, ByBudget] = {gate: [extent] * (most + 1) for gate, extent in extents.items()}
        self.inputs_of: dict[Gate, int] = dict.fromkeys(extents, 0)  # A bit for each turn that spends on it.
        for gate in later:
            self.inputs_of[gate] = 1 << gate.turn if gate in inputs else 0
            for arg in gate.args:
                self.inputs_of[gate] |= self.inputs_of[arg]
            self.bounds[gate] = self._bounds(gate)

    def _bounds(self, gate: Gate) -> ByBudget:
        """A gate's bounds for each budget: the widest over all ways to share that budget among its arguments."""
        if not gate.safe:
            return [ANYTHING] * len(self.budgets)
        if type(gate) is Input and self.inputs_of[gate]:
            return [(0, min(gate.high, budget)) for budget in self.budgets]
        if not gate.args:
            return [gate.interval()] * len(self.budgets)
        columns = [self.bounds[arg] for arg in gate.args]
        spenders, amounts = self._spending(gate, 0)
        if amounts == [0]:
            # No argument's bounds gain by taking from the others.
            shares = [[column[0]] * len(column) if spends else column for column, spends in zip(columns, spenders)]
            return list(map(gate.interval, *shares))
        bounds = []
        for budget in self.budgets:
            options = []
            for amount in amounts:
                if amount > budget:
                    break
                rest = budget - amount
                intervals = [column[amount if spends else rest] for column, spends in zip(columns, spenders)]
                options.append(gate.interval(*intervals))
            lows, highs = zip(*options)
            bounds.append((min(lows), max(highs)))
        return bounds

    def _spending(self, gate: Gate, place: int) -> _Spending:
        """The arguments that share no input with the one at this place, and so must pay for themselves."""
        masks = [self.inputs_of[arg] for arg in gate.args]
        joined = masks[place]
        # A gate with bounds has at most three arguments, so two passes follow every chain of shared inputs.
        for mask in masks * 2:
            if mask & joined:
                joined |= mask
        spenders = [bool(mask) and not mask & joined for mask in masks]
        rows = list(zip(*[self.bounds[arg] for arg, spends in zip(gate.args, spenders) if spends]))
        changes = [amount for amount in range(1, len(rows)) if rows[amount] != rows[amount - 1]]
        return _Spending(spenders, [0, *changes])

    def windows(self, wanted: Mapping[Gate, Interval]) -> dict[Gate, ByBudget]:
        """The windows that follow from those of some gates. A gate that is missing never matters."""
        windows = {gate: [window] * len(self.budgets) for gate, window in wanted.items()}
        for gate in reversed(self.later):
            if gate in windows:
                for place, arg in enumerate(gate.args):
                    known = windows.get(arg) or [_UNWANTED] * len(self.budgets)
                    windows[arg] = self._widened(known, gate, windows[gate], place)
        return windows

    def _widened(self, known: ByBudget, gate: Gate, gate_windows: ByBudget, place: int) -> ByBudget:
        """An argument's windows, with what this gate must tell apart."""
        spenders, amounts = self._spending(gate, place)
        columns = [self.bounds[arg] for arg in gate.args]
        widened = list(known)
        for amount in amounts:
            # The spenders have this amount between them, and the other arguments may have the largest budget.
            bounds = [column[amount if spends else -1] for column, spends in zip(columns, spenders)]
            low, high = gate.interval(*bounds) if gate.safe else ANYTHING
            if low == high:
                continue  # The gate is decided.
            if gate.safe and gate.args[place] not in gate.deciding(*bounds):
                continue
            last_window, (least, most) = _UNWANTED, _UNWANTED
            for budget, window in zip(self.budgets[amount:], gate_windows):
                floor, ceiling = window
                if low < ceiling and high > floor:
                    if window != last_window:
                        last_window, (least, most) = window, gate.windows(floor, ceiling, *bounds)[place]
                    before, after = widened[budget]
                    if least < before or most > after:
                        widened[budget] = min(least, before), max(most, after)
        return widened


def within(column: Column, left: Sequence[int], windows: ByBudget | None, extent: Interval) -> Column:
    """A register with each value moved into its window, for the items that its state has left.

    With no item left, the values below 5 are alike. With two left, they all differ:

    >>> within([1, 3, 1, 3], [0, 0, 2, 2], [(4, 5), (3, 5), (0, 5)], (0, 5))
    [4, 4, 1, 3]
    """
    low, high = extent
    if windows is None:
        return [column[0]] * len(column)
    if extent is ANYTHING:
        return [column[0] if windows[budget] == _UNWANTED else value for value, budget in zip(column, left)]
    # A value must stay within the extent, on which the bounds rest.
    ends = [(min(max(floor, low), high), max(min(ceiling, high), low)) for floor, ceiling in windows]
    if set(ends) == {extent}:
        return column
    lows, highs = zip(*ends)
    raised = [value if value > lows[budget] else lows[budget] for value, budget in zip(column, left)]
    return [value if value < highs[budget] else highs[budget] for value, budget in zip(raised, left)]
