"""A choice between two options as a threshold: "stop from t = 21", for each value of some other features."""

from collections.abc import Sequence
from itertools import groupby
from math import prod
from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.design.policies.features import ROW_SECONDS, Feature, groups_of
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array

_SAMPLE = 20_000  # So many states are enough to choose the features by. What is then said is checked on all.
_MOST_FEATURES = 3  # Beside the axis, in a grid that does not decide every state.
_MOST_CELLS = 150
_FEW_VALUES = 3  # A number with no more is better along the side of a grid than as its threshold.
_LEAST_GAIN = 0.85  # A further feature must leave at most this share of the open states.
_EXCEPTION_STEPS = 50  # Axes whose exceptions are the same in fiftieths of the states are alike in that.


class Threshold(NamedTuple):
    """The option `later` is taken at high values of the axis. It `is_whole` if these features decide every state."""

    axis: Feature
    others: list[Feature]
    later: int
    is_whole: bool

    def cell(self, rows: Array, labels: Array) -> str:
        """What to do in some states that agree in the other features."""
        ranks, is_later = self.axis.ranks[rows], labels[rows] == self.later
        if not is_later.any():
            return "never"
        first, last_earlier = ranks[is_later].min(), ranks[~is_later].max(initial=-1)
        if last_earlier < first:
            return self._value(first)
        if self.is_whole:
            return self._stretches(dict(sorted(zip(ranks.tolist(), is_later.tolist()))))
        beyond = ranks[ranks > last_earlier]
        if not len(beyond):
            return f"{self._value(first)} to ?"
        return f"{self._value(first)} to {self._value(beyond.min())}"

    def _value(self, rank: int) -> str:
        return shown(self.axis.values[rank])

    def _stretches(self, is_later: dict[int, bool]) -> str:
        stretches, last = [], max(is_later)
        for ranks in [list(ranks) for holds, ranks in groupby(is_later, is_later.get) if holds]:
            end = "" if ranks[-1] == last else self._value(ranks[-1])
            stretches.append(f"{self._value(ranks[0])}..{end}")
        return ", ".join(stretches)

    def open_states(self, labels: Array, rows: Array) -> int:
        """The states that lie between the first of the later option and the last of the earlier one."""
        groups, bound = groups_of(self.others, len(rows), rows)
        ranks, is_later = self.axis.ranks[rows], labels[rows] == self.later
        limits.spend(3 * len(rows) * ROW_SECONDS)
        first, last = np.full(bound, len(self.axis.values)), np.full(bound, -1)
        np.minimum.at(first, groups[is_later], ranks[is_later])
        np.maximum.at(last, groups[~is_later], ranks[~is_later])
        return int(np.count_nonzero((first[groups] <= ranks) & (ranks <= last[groups])))


def _cells(features: Sequence[Feature]) -> int:
    return prod([len(feature.values) for feature in features])


def whole_threshold(features: Sequence[Feature], labels: Array) -> Threshold | None:
    """For features that decide the choice: along the one with the fewest exceptions, and then the fewest cells."""
    rows = np.arange(len(labels))

    def price(threshold: Threshold) -> tuple[int, int, int]:
        exceptions = threshold.open_states(labels, rows)
        return exceptions * _EXCEPTION_STEPS // len(rows), _cells(threshold.others), exceptions

    candidates = [
        Threshold(axis, [other for other in features if other is not axis], later, True)
        for axis in features[::-1]
        if axis.is_number
        for later in (0, 1)
    ]
    return min(candidates, key=price, default=None)


def rough_threshold(features: Sequence[Feature], labels: Array) -> Threshold | None:
    """Along the axis, and over the few other features, that leave the choice open in the fewest states.

    None if that is still most of them.
    """
    rows = np.random.default_rng(0).permutation(len(labels))[:_SAMPLE]

    def price(threshold: Threshold) -> tuple[int, int]:
        return threshold.open_states(labels, rows), _cells(threshold.others)

    def widened(threshold: Threshold) -> Threshold:
        while len(threshold.others) < _MOST_FEATURES:
            wider = [
                threshold._replace(others=[*threshold.others, feature])
                for feature in features
                if feature not in (threshold.axis, *threshold.others)
                and _cells([*threshold.others, feature]) <= _MOST_CELLS
            ]
            best = min(wider, key=price, default=threshold)
            if price(best)[0] >= _LEAST_GAIN * price(threshold)[0]:
                break
            threshold = best
        return threshold

    def best_along(axes: Sequence[Feature]) -> Threshold | None:
        starts = [Threshold(axis, [], later, False) for axis in axes if axis.is_number for later in (0, 1)]
        return min(map(widened, starts), key=price, default=None)

    # A player thinks in the game's own numbers, so one of those is the axis if it decides most states.
    plain = best_along([axis for axis in features if axis.title == axis.name and len(axis.values) > _FEW_VALUES])
    if plain and 2 * plain.open_states(labels, rows) < len(rows):
        return plain
    other = best_along(features)
    return other if other and 2 * other.open_states(labels, rows) < len(rows) else None
