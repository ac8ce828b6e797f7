"""A choice as a map over two features: of the option to take, or of the threshold at which it changes."""

from collections.abc import Sequence
from itertools import combinations
from math import gcd

import numpy as np

from exactdice.design.policies.features import Feature, groups_of
from exactdice.design.policies.summaries import Policy, listed
from exactdice.design.policies.thresholds import Threshold
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array
from exactdice.errors import DiceError
from exactdice.output.choice_maps import MOST_COLOURS, ChoiceMap, MapAxis, Scale
from exactdice.output.plots import as_floats

_MOST_CELLS = 4_000_000
_MOST_SPACED = 400  # Values on an axis, with those that no state has.
_MOST_CANDIDATES = 12  # Features among which the two axes are looked for.


def _axis(feature: Feature | None, size: int) -> tuple[MapAxis, Array]:
    """With the place of each state on it. Whole numbers keep their distances, so that gaps show."""
    if feature is None:
        return MapAxis("", [""]), np.zeros(size, np.int64)
    values, places = feature.values, feature.ranks
    if len(values) > 1 and all(type(value) is int for value in values):
        step = gcd(*[value - values[0] for value in values])
        if values[-1] - values[0] < step * _MOST_SPACED:
            places = np.array([(value - values[0]) // step for value in values])[places]
            values = list(range(values[0], values[-1] + 1, step))
    return MapAxis(feature.title, list(map(shown, values))), places


class _Sheet:
    """The cell of each state."""

    def __init__(self, features: Sequence[Feature], size: int) -> None:
        across, up, *_ = *features, None, None
        (self.across, x), (self.up, y) = _axis(across, size), _axis(up, size)
        self.shape = len(self.up.labels), len(self.across.labels)
        if self.shape[0] * self.shape[1] > _MOST_CELLS:
            raise DiceError("this map would have too many cells; choose a slice of it with --at")
        self.cells = y, x

    def extremes(self, values: Array, rows: Array | slice = slice(None)) -> tuple[Array, Array]:
        """The least and the greatest in each cell. The greatest is -1 in a cell without any."""
        least, greatest = np.full(self.shape, np.iinfo(np.int64).max), np.full(self.shape, -1)
        cells = self.cells[0][rows], self.cells[1][rows]
        np.minimum.at(least, cells, values[rows])
        np.maximum.at(greatest, cells, values[rows])
        return least, greatest


def _mixed_states(features: Sequence[Feature], labels: Array) -> int:
    """Those that share their cell with a state that has another label."""
    groups, bound = groups_of(features, len(labels))
    example = np.zeros(bound, np.int64)
    example[groups] = labels
    is_mixed = np.zeros(bound, bool)
    is_mixed[groups[example[groups] != labels]] = True
    return int(np.count_nonzero(is_mixed[groups]))


def _two_axes(policy: Policy) -> list[Feature]:
    deciding, labels = policy.deciding, policy.taken[1]
    varying = [feature for feature in policy.features if feature.values[1:]]
    if len(deciding) <= 2 and policy.fits_a_grid:
        spare = [feature for feature in varying if feature.name not in [used.name for used in deciding]]
        return deciding + [feature for feature in spare if feature.is_number][: 2 - len(deciding)]
    candidates = sorted(policy.plain_features, key=lambda feature: _mixed_states([feature], labels))
    pairs = combinations(candidates[:_MOST_CANDIDATES], min(2, len(candidates)))
    return sorted(min(pairs, key=lambda pair: _mixed_states(pair, labels)), key=lambda feature: -len(feature.values))


def _option_map(policy: Policy, title: str) -> ChoiceMap:
    (offers, labels), axes = policy.taken, _two_axes(policy)
    sheet = _Sheet(axes, len(labels))
    least, greatest = sheet.extremes(labels)
    # The options with the most cells get the colours, and numbers keep their order.
    drawn, cells = np.unique(greatest[least == greatest], return_counts=True)
    commonest = drawn[np.argsort(-cells, kind="stable")][:MOST_COLOURS].tolist()
    commonest.sort(key=lambda place: (type(offers[place].item) is int and offers[place].item, place))
    colours = np.full(len(offers), len(commonest))
    colours[commonest] = np.arange(len(commonest))
    kinds = np.where(greatest < 0, -1, np.where(least == greatest, colours[greatest], len(commonest) + 1))
    hidden = listed(list(dict.fromkeys([feature.name for feature in policy.deciding if feature not in axes])))
    names = [offers[place].name for place in commonest]
    return ChoiceMap(title, sheet.across, sheet.up, kinds, names, ["another option", f"depends on {hidden}"])


def _threshold_map(policy: Policy, threshold: Threshold, title: str) -> ChoiceMap:
    (offers, labels), axis = policy.taken, threshold.axis
    later, earlier = offers[threshold.later].name, offers[1 - threshold.later].name
    sheet = _Sheet(threshold.others, len(labels))
    first, any_later = sheet.extremes(axis.ranks, labels == threshold.later)
    _, last_earlier = sheet.extremes(axis.ranks, labels != threshold.later)
    is_never = (any_later < 0) & (last_earlier >= 0)
    heights = np.where(any_later < 0, np.nan, np.array(as_floats(axis.values)).take(first, mode="clip"))
    turns_back = (any_later >= 0) & (last_earlier > first)
    scale = Scale(f"the first {axis.title} for `{later}`", heights, turns_back, f"`{earlier}` again further on")
    return ChoiceMap(title, sheet.across, sheet.up, np.where(is_never, 0, -1), [], [f"always `{earlier}`"], scale)


def map_of(policy: Policy, title: str) -> ChoiceMap:
    if not len(policy.settled):
        raise DiceError("there is nothing to draw, as the bounds cannot part the best options in any of these states")
    threshold = policy.threshold
    if threshold and threshold.is_whole and len(threshold.others) == 2:
        chart = _threshold_map(policy, threshold, title)
    else:
        chart = _option_map(policy, title)
    if len(policy.settled) < len(policy.rows):
        return chart._replace(blank=f"{chart.blank}, or unsettled")
    return chart
