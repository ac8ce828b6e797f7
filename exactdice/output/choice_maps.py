"""The picture of a strategy: a cell for each pair of values, in the colour of what to do there."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactdice.output.plots import LITERAL_TEXT, fitted_text, name_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# Those of Okabe and Ito, which people with any common colour blindness tell apart, and three dark ones.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#f0e442", "#cc79a7"),
    *("#56b4e9", "#d55e00", "#000000", "#332288", "#882255"),
)
MOST_COLOURS = len(_COLOURS)
_GREYS = ("#c8c8c8", "#8c8c8c")
_MOST_TICKS = 16
_MOST_RULED = 40  # Up to so many cells along an axis have lines between them.
_LEGEND_WIDTH = 84  # Characters.


class MapAxis(NamedTuple):
    name: str
    labels: Sequence[str]


class Scale(NamedTuple):
    """A number for each cell that has one, and the cells that are marked as an exception."""

    name: str
    heights: NDArray[Any]
    marked: NDArray[Any]
    exception: str


class ChoiceMap(NamedTuple):
    """`kinds` has for each cell a place among the options and then the remarks, or -1 if no state is there."""

    title: str
    across: MapAxis
    up: MapAxis
    kinds: NDArray[Any]
    options: Sequence[str]
    remarks: Sequence[str]
    scale: Scale | None = None
    blank: str = "not reached"


def _mark(ticks: "Axis", labels: Sequence[str], may_slant: bool) -> None:
    """Where not all fit, the labels that end in the most zeros are marked."""
    places = list(range(0, len(labels), ceil(len(labels) / _MOST_TICKS)))
    for endings in [("0", "5"), ("0",), ("00", "50"), ("00",), ("000", "500"), ("000",)][::-1]:
        round_places = [place for place, label in enumerate(labels) if label.endswith(endings) or label == "0"]
        if len(labels) > _MOST_TICKS and _MOST_TICKS // 4 <= len(round_places) <= _MOST_TICKS:
            places = round_places
    texts = [fitted_text(labels[place], 24) for place in places]
    style = dict(LITERAL_TEXT)
    if may_slant and sum(map(len, texts)) > 45:
        style.update(rotation=45, ha="right")
    ticks.set_ticks(places, texts, size=9, **style)
    if len(labels) <= _MOST_RULED:
        ticks.set_ticks(np.arange(len(labels) - 1) + 0.5, minor=True)
        ticks.set_tick_params(which="minor", length=0)
        ticks.grid(which="minor", color="white", linewidth=0.6)


def _write_heights(ax: "Axes", heights: NDArray[Any]) -> None:
    middle = (np.nanmin(heights) + np.nanmax(heights)) / 2
    for (up, across), height in np.ndenumerate(heights):
        if not np.isnan(height):
            colour = "black" if height > middle else "white"
            ax.text(across, up, f"{height:g}", ha="center", va="center", size=8, color=colour)


def draw_map(ax: "Axes", chart: ChoiceMap) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    colours, names = [*_COLOURS[: len(chart.options)], *_GREYS], [*chart.options, *chart.remarks]
    style: dict[str, Any] = {"origin": "lower", "aspect": "auto", "interpolation": "nearest"}
    ax.imshow(np.ma.masked_less(chart.kinds, 0), ListedColormap(colours), vmin=-0.5, vmax=len(colours) - 0.5, **style)
    keys: list[tuple[Any, str]] = [
        (Patch(color=colours[kind]), names[kind]) for kind in np.unique(chart.kinds) if kind >= 0
    ]
    is_empty = chart.kinds < 0
    if scale := chart.scale:
        bar = ax.figure.colorbar(ax.imshow(scale.heights, "viridis", **style), ax=ax)
        bar.set_label(fitted_text(scale.name, 40), size=9, **LITERAL_TEXT)
        is_empty &= np.isnan(scale.heights)
        if max(scale.heights.shape) <= _MOST_TICKS:
            _write_heights(ax, scale.heights)
        if scale.marked.any():
            up, across = np.nonzero(scale.marked)
            keys.append((ax.scatter(across, up, 3, _COLOURS[6], linewidths=0), scale.exception))
    if is_empty.any():
        keys.append((Patch(facecolor="white", edgecolor="0.5"), chart.blank))
    _mark(ax.xaxis, chart.across.labels, may_slant=True)
    _mark(ax.yaxis, chart.up.labels, may_slant=False)
    name_axes(ax, chart.across.name, chart.up.name)
    ax.set_title(fitted_text(chart.title, 70), size=11, **LITERAL_TEXT)
    _key_below(ax, keys)


def _key_below(ax: "Axes", keys: Sequence[tuple[Any, str]]) -> None:
    from matplotlib.transforms import offset_copy

    texts = [fitted_text(text, _LEGEND_WIDTH) for _, text in keys]
    columns = max(1, _LEGEND_WIDTH // (max(map(len, texts), default=0) + 8))
    is_slanted = any(label.get_rotation() for label in ax.get_xticklabels())
    below = offset_copy(ax.transAxes, ax.figure, y=-55 if is_slanted else -32, units="points")  # type: ignore[arg-type]
    place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    # The texts are set afterwards, as matplotlib leaves out any that begins with an underscore.
    legend = ax.legend([key for key, _ in keys], ["-"] * len(keys), frameon=False, fontsize=9, ncols=columns, **place)
    for entry, text in zip(legend.get_texts(), texts):
        entry.set(text=text, **LITERAL_TEXT)
