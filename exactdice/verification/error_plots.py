"""The errors of a report in ULPs: against one parameter, or as a map over two."""

from collections.abc import Sequence
from fractions import Fraction
from math import log10
from typing import TYPE_CHECKING, Any

from exactdice.errors import DiceError
from exactdice.output.plots import LITERAL_TEXT, as_floats, fitted_text, name_axes
from exactdice.verification.judging import TOTAL, Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FLOOR, _CEILING = (
    -1,
    17,
)  # In decades of ULPs. Below the one a figure is as good as rounded, and above no digit is right.
_WIDE_DECADES = 3  # Values that span so many get a logarithmic axis.
_RIGHT, _WRONG = "#08306b", "#d95f02"
_ERROR = "error in ULPs"


def _log10(value: Any) -> float:
    ratio = Fraction(value)
    return log10(ratio.numerator) - log10(ratio.denominator)


def _height(row: Row) -> float:
    if row.ulps is None:
        return _FLOOR if row.ok else _CEILING
    return min(max(_log10(row.ulps), _FLOOR), _CEILING) if row.ulps else _FLOOR


def _power(decades: float, _: object = None) -> str:
    return f"{10**decades:g}" if -3 <= decades <= 3 else f"1e{decades:.0f}"


def _label_errors(axis: Any, top: float) -> None:
    from matplotlib.ticker import MaxNLocator

    ticks = [
        tick for tick in MaxNLocator(7, integer=True).tick_values(0, top) if 0 <= tick <= top and tick < _CEILING - 1
    ]
    ends = {_FLOOR: f"≤ {_power(_FLOOR)}"} | (
        {_CEILING: f"≥ {_power(_CEILING)}, or\nno number"} if top == _CEILING else {}
    )
    axis.set_ticks([*ticks, *ends], labels=[*map(_power, ticks), *ends.values()])


def _placed(axis: Any, values: Sequence[Any]) -> list[float]:
    """The places of the values, on an axis that is set up for them. Matplotlib's logarithmic one ends before 5e-324."""
    from matplotlib.ticker import MaxNLocator

    if isinstance(values[0], str):
        names = list(dict.fromkeys(values))
        axis.set_ticks(range(len(names)), [fitted_text(name, 24) for name in names], **LITERAL_TEXT)
        return list(map(names.index, values))
    decades = [_log10(value) for value in values if value > 0]
    is_bunched = decades and 2 * sum(decade < max(decades) - 1 for decade in decades) > len(decades)
    if min(values) < 0 or not is_bunched or max(decades) - min(decades) < _WIDE_DECADES:
        axis.set_major_locator(MaxNLocator(8, integer=all(type(value) is int for value in values)))
        return as_floats(map(Fraction, values))
    low, high = min(decades), max(decades)
    ticks = [tick for tick in MaxNLocator(7, integer=True).tick_values(low, high) if low <= tick <= high + 0.5]
    zero = {low - (high - low) / 10: "0"} if 0 in values else {}
    axis.set_ticks([*zero, *ticks], [*zero.values(), *map(_power, ticks)])
    return [_log10(value) if value else min(zero) for value in values]


def _columns(rows: Sequence[Row], names: Sequence[str]) -> dict[str, list[Any]]:
    """Those that are named, or else the two with the most values."""
    columns = {name: [row.parameters[name] for row in rows] for name in rows[0].parameters}
    if all(isinstance(row.outcome, int | Fraction) for row in rows):
        columns.setdefault("outcome", [row.outcome for row in rows])
    for name in set(names) - columns.keys():
        raise DiceError(f"there is no parameter `{name}` to plot the error against")
    varying = [name for name, values in columns.items() if len(set(values)) > 1]
    widest = sorted(varying, key=lambda name: -len(set(columns[name])))[:2]
    chosen = names or [name for name in varying if name in widest]
    if not 1 <= len(chosen) <= 2:
        raise DiceError("the error is plotted against one or two parameters, which need a range")
    return {name: columns[name] for name in chosen}


def draw_errors(ax: "Axes", rows: Sequence[Row], title: str, names: Sequence[str]) -> None:
    """Where points overlap, the worst lies on top."""
    rows = sorted([row for row in rows if row.outcome is not TOTAL] or rows, key=_height)
    (across, values), *others = _columns(rows, names).items()
    xs, heights = _placed(ax.xaxis, values), list(map(_height, rows))
    ys, up = heights, _ERROR
    top = max(1, *heights)
    if others:
        [(up, values)] = others
        ys = _placed(ax.yaxis, values)
    else:
        _label_errors(ax.yaxis, top)
        ax.set_ylim(_FLOOR - 0.5, top + 0.5)
    for ok, marker, colour, label in ((True, "o", _RIGHT, "within the tolerance"), (False, "X", _WRONG, "wrong")):
        if chosen := [(x, y, height) for x, y, height, row in zip(xs, ys, heights, rows) if row.ok == ok]:
            x, y, shades = zip(*chosen)
            look: dict[str, Any] = (
                {"c": shades, "cmap": "viridis_r", "vmin": _FLOOR, "vmax": top} if others else {"c": colour}
            )
            dots = ax.scatter(x, y, 12 if ok else 26, marker=marker, linewidths=0, label=label, **look)
    if others:
        _label_errors(ax.figure.colorbar(dots, ax=ax, label=_ERROR), top)
    legend = ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2, frameon=False, fontsize=9)
    for handle in legend.legend_handles if others else ():
        handle.set(array=None, color="0.3")  # type: ignore[union-attr]
    name_axes(ax, across, up)
    ax.set_title(fitted_text(title, 70), size=11, **LITERAL_TEXT)
    ax.spines[["top", "right"]].set_visible(False)
