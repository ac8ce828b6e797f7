"""A choice as a list of ranges: boxes of neighbouring states that have the same advice."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.engine.games.evaluation.rules import shown
from exactdice.output.document import Figure

_REGION_CHECKED = 2e-7  # Seconds to see whether a region holds a state.
_STATE_SECONDS = 4e-6  # To join one state along one name.

Point = tuple[Any, ...]


class Region(NamedTuple):
    """Neighbouring states with the same advice: for each name, its first and last value."""

    ends: tuple[tuple[Any, Any], ...]
    advice: str

    def holds(self, state: Point) -> bool:
        for value, (low, high) in zip(state, self.ends):
            # Not all values have an order, so equality is tried first.
            if value != low and (low == high or not low <= value <= high):
                return False
        return True


def _joined_along(regions: Sequence[Region], axis: int, states: Sequence[Point]) -> list[Region]:
    """Join regions that differ only in one name, where no other state lies between them.

    >>> singles = [Region(((r, r),), advice) for r, advice in [(1, "roll"), (2, "roll"), (3, "stay")]]
    >>> [tuple(region) for region in _joined_along(singles, 0, [(1,), (2,), (3,)])]
    [(((1, 2),), 'roll'), (((3, 3),), 'stay')]
    """
    if any(isinstance(values[axis], tuple) for values in states):
        return list(regions)  # Only numbers have neighbours.
    lines: dict[Point, list[Region]] = {}
    for region in regions:
        lines.setdefault(region.ends[:axis] + region.ends[axis + 1 :], []).append(region)
    following = dict(pairwise(sorted({values[axis] for values in states})))
    finished = []
    for line in lines.values():
        joined, *others = sorted(line, key=lambda region: region.ends[axis])
        for region in others:
            (first, last), (start, stop) = joined.ends[axis], region.ends[axis]
            # Along the first name to be joined, a line holds all the states that agree in the others.
            is_single = all(low == high for low, high in (*region.ends[:axis], *region.ends[axis + 1 :]))
            is_first = is_single and len(regions) == len(states)
            if region.advice == joined.advice and (is_first or following[last] == start):
                joined = joined._replace(ends=(*joined.ends[:axis], (first, stop), *joined.ends[axis + 1 :]))
            else:
                finished.append(joined)
                joined = region
        finished.append(joined)
    return finished


def regions_of(reached: Mapping[Point, str], others: Mapping[Point, str]) -> list[Region]:
    """A short list of regions that covers the reached states. Each name is tried as the first to be joined.

    The others are not listed, but a region must not seem to cover one that has other advice.
    """
    advice = {**others, **reached}
    every_state = list(advice)
    singles = [Region(tuple([(value, value) for value in state]), advice[state]) for state in every_state]
    axes = range(len(every_state[0]))[::-1]
    limits.spend(len(every_state) * len(axes) ** 2 * _STATE_SECONDS)
    candidates = [singles]
    for first in axes:
        regions = _joined_along(singles, first, every_state)
        for axis in axes:
            if axis != first:
                regions = _joined_along(regions, axis, every_state)
        candidates.append(regions)
    return min([_around_reached(regions, list(reached)) for regions in candidates], key=len)


def _around_reached(regions: Sequence[Region], states: Sequence[Point]) -> list[Region]:
    """The regions that hold one of the states which best play reaches, each shrunk to fit those states."""
    singles: dict[Point, Region] = {}
    wide = []
    for region in regions:
        if all(low == high for low, high in region.ends):
            singles[tuple([low for low, _ in region.ends])] = region
        else:
            wide.append(region)
    limits.spend(len(states) * len(wide) * _REGION_CHECKED)
    inside: dict[Region, list[Point]] = {}
    for state in states:
        holding = singles.get(state) or next(region for region in wide if region.holds(state))
        inside.setdefault(holding, []).append(state)
    shrunk = []
    for region, held in inside.items():
        ends = tuple([(min(axis), max(axis)) for axis in zip(*held)])
        shrunk.append(Region(ends, region.advice))
    return shrunk


def cell(low: Any, high: Any) -> str:
    if low == high:
        return shown(low) if isinstance(low, tuple) else Figure(shown(low))
    return f"{shown(low)}..{shown(high)}"
