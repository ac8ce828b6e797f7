"""Pictures of tables. Every series differs in its line and marker too, so a picture can be printed in grey."""

import re
import warnings
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from io import BytesIO
from itertools import cycle, pairwise
from math import ceil
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdice import limits
from exactdice.engine.bounds.proved import Value
from exactdice.errors import DiceError
from exactdice.output.document import one_line
from exactdice.output.numbers import share, significant
from exactdice.output.outcomes import common_length, member_names, need_structure
from exactdice.output.pairs import margins
from exactdice.output.proved_answers import figure_or_range, height_of
from exactdice.output.tables import MEAN, REMAINDER, Contents, Table, TableAxis

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDINGS = ("png", "svg", "pdf")
_COLOURS = ("#08306b", "#d95f02", "#1b9e77", "#000000", "#9e7bb5", "#a6761d", "#56a0d3")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv"
_HATCHES = ("", "///", "...", "xxx", "\\\\\\")
_MOST_STACKED = 12  # Up to so many labels or tuples are stacked, over a parameter.
_FEW_CURVES, _LONG_RANGE = 7, 10  # A short range beside a long one is drawn as curves, and not as a heat map.
_FIGURE_INCHES = (6.5, 4)
# A user's text is drawn as it is, whatever matplotlib's settings say of dollar signs.
LITERAL_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
_MOST_PAIR_CELLS = 250_000  # In the heat map of a distribution of pairs.
_MOST_SERIES = 40
_MOST_TICKS = 25
_NEVER_TRIMMED = 35  # So many outcomes are always drawn in full.
_FAINT = 2000  # A height this many times below the highest cannot be seen.
_MOST_BARS = 200  # More than so many are drawn as lines.
_BAR_COLOUR = "#4a78b0"
_MOST_MARKERS = 40  # On one curve.
_LEGEND_ROWS = 14
_WRITTEN_ROWS, _WRITTEN_COLUMNS = 20, 12  # A heat map up to this size has its values written in.


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise DiceError('plots need matplotlib, the extra `plot`: pip install "matplotlib>=3.8"') from None


def fitted_text(label: str, width: int = 80) -> str:
    return fill(shorten(one_line(label), 3 * width, placeholder=" ...") or label[:width], width)


def as_floats(values: Any) -> list[float]:
    try:
        return [float(height_of(value)) for value in values]
    except OverflowError:
        raise DiceError("these numbers are too large to plot") from None


def _label_ticks(ticks: Any, axis: TableAxis, may_slant: bool = False) -> None:
    step = ceil(len(axis.keys) / _MOST_TICKS)
    labels = [fitted_text(label, 24) for label in axis.labels[::step]]
    style = dict(LITERAL_TEXT)
    if may_slant and sum(map(len, labels)) > 60:
        style.update(rotation=45, ha="right")
    ticks.set_ticks(range(0, len(axis.keys), step), labels, **style)


def name_axes(ax: "Axes", across: str, up: str) -> None:
    ax.set_xlabel(fitted_text(across), **LITERAL_TEXT)
    ax.set_ylabel(fitted_text(up), **LITERAL_TEXT)


def _heat_map(ax: "Axes", contents: Contents) -> None:
    from matplotlib.ticker import PercentFormatter

    is_chance = contents.measure == "probability"
    shades = [as_floats(row) for row in contents.values]
    lowest, scale_format = (0, PercentFormatter(1)) if is_chance else (None, None)
    image = ax.imshow(shades, cmap="Blues", aspect="auto", interpolation="nearest", vmin=lowest)
    scale = ax.figure.colorbar(image, ax=ax, format=scale_format)
    scale.set_label(contents.named(contents.measure), **LITERAL_TEXT)
    _label_ticks(ax.xaxis, contents.columns)
    _label_ticks(ax.yaxis, contents.rows)
    name_axes(ax, contents.named(contents.columns.name), contents.named(contents.rows.name))
    light, dark = image.get_clim()
    if len(shades) > _WRITTEN_ROWS or len(shades[0]) > _WRITTEN_COLUMNS:
        return
    for y, (row, row_shades) in enumerate(zip(contents.values, shades)):
        for x, (value, shade) in enumerate(zip(row, row_shades)):
            colour = "white" if shade > 0.4 * light + 0.6 * dark else "black"
            text = figure_or_range(value, partial(_cell_text, is_chance=is_chance))
            ax.text(x, y, text, ha="center", va="center", size=7, color=colour)


def _cell_text(value: Fraction, is_chance: bool) -> str:
    if not is_chance:
        return significant(value, 3)
    return share(value.numerator, value.denominator, 1, True) if value else "\u2013"


class _Point(NamedTuple):
    """A row of the table, which is one place along the horizontal axis."""

    key: Any
    values: Sequence[Value]  # One for each series.


def _visible(rows: list[_Point], show: str) -> list[_Point]:
    """A long list of outcomes without the ends at which no curve can be told from flat."""
    if len(rows) <= _NEVER_TRIMMED:
        return rows
    visible = []
    for series in zip(*(row.values for row in rows)):
        heights = as_floats(series)
        if show != "exactly":
            # A tail is flat near 1 as well as near 0.
            heights = [min(height, 1 - height) for height in heights]
        highest = max(heights)
        visible += [place for place, height in enumerate(heights) if height * _FAINT >= highest]
    return rows[max(min(visible) - 1, 0) : max(visible) + 2]


def _bars(ax: "Axes", places: Sequence[float], rows: Sequence[_Point]) -> None:
    heights = as_floats(row.values[0] for row in rows)
    if len(places) > _MOST_BARS:
        ax.vlines(places, 0, heights, color=_BAR_COLOUR)
        return
    gap = min((right - left for left, right in pairwise(places)), default=1)
    ax.bar(places, heights, 0.8 * gap, color=_BAR_COLOUR, edgecolor=_COLOURS[0], linewidth=0.6)


def _lines(ax: "Axes", places: Sequence[float], rows: Sequence[_Point], contents: Contents) -> None:
    columns, lines = contents.columns, []
    # A distribution's curve runs only from its least outcome to its greatest.
    trimmed = contents.rows.kind == "outcome" and contents.show == "exactly"
    for series, colour, dash, marker in zip(range(len(columns.keys)), cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS)):
        heights = as_floats(row.values[series] for row in rows)
        drawn = [place for place, row in enumerate(rows) if row.values[series] or not trimmed]
        part = slice(min(drawn, default=0), max(drawn, default=0) + 1)
        every = len(drawn) // _MOST_MARKERS + 1
        lines += ax.plot(places[part], heights[part], dash, color=colour, marker=marker, markevery=every, markersize=4)
    if len(lines) > 1:
        _legend(ax, lines, _legend_axis(contents))


def _legend_axis(contents: Contents) -> TableAxis:
    return contents.columns._replace(name=contents.named(contents.columns.name))


def _legend(ax: "Axes", series: Sequence[Any], columns: TableAxis, **place: Any) -> None:
    prefix = f"{columns.name} = " if columns.kind == "parameter" else ""
    # The labels are set afterwards, as matplotlib leaves out any that begins with an underscore.
    legend = ax.legend(
        series, ["-"] * len(series), frameon=False, fontsize=9, ncols=ceil(len(series) / _LEGEND_ROWS), **place
    )
    for entry, label in zip(legend.get_texts(), columns.labels):
        entry.set(text=fitted_text(prefix + label, 40), **LITERAL_TEXT)


def _grouped_bars(ax: "Axes", rows: Sequence[_Point], columns: TableAxis) -> None:
    """Nothing lies between one label and the next, so no line joins them."""
    count, groups = len(columns.keys), []
    width = 0.8 / count
    for series, colour, hatch in zip(range(count), cycle(_COLOURS), cycle(_HATCHES)):
        places = [place + (series - (count - 1) / 2) * width for place in range(len(rows))]
        heights = as_floats(row.values[series] for row in rows)
        groups.append(ax.bar(places, heights, width, color=colour, hatch=hatch, edgecolor="white", linewidth=0.6))
    _legend(ax, groups, columns)


def _stacked_bars(ax: "Axes", contents: Contents) -> None:
    """One bar for each value of the parameter. The first outcome is on top, as it is in the legend."""
    from matplotlib.ticker import PercentFormatter

    places = range(len(contents.columns.keys))
    floors = [0.0] * len(places)
    layers = []
    for values, colour, hatch in reversed(list(zip(contents.values, cycle(_COLOURS), cycle(_HATCHES)))):
        heights = as_floats(values)
        layers.append(ax.bar(places, heights, 0.8, floors, color=colour, hatch=hatch, edgecolor="white", linewidth=0.6))
        floors = [floor + height for floor, height in zip(floors, heights)]
    _legend(ax, layers[::-1], contents.rows, loc="center left", bbox_to_anchor=(1, 0.5))
    _label_ticks(ax.xaxis, contents.columns)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_ylim(0, 1)
    name_axes(ax, contents.named(contents.columns.name), contents.named(contents.measure))
    ax.spines[["top", "right"]].set_visible(False)


def _has_categories(contents: Contents) -> bool:
    """Whether the rows are outcomes with labels or tuples among them."""
    rows = contents.rows
    if rows.kind != "outcome" or contents.show != "exactly":
        return False
    return need_structure(rows.outcomes(contents.endless), rows.lists)


def _distribution_of_pairs(ax: "Axes", contents: Contents) -> None:
    """A heat map with a member on each axis, unless that would be too large."""
    (_, asked), *_ = contents.asked
    question = asked.question if asked else None
    pairs = contents.rows.keys
    down, across = margins(pairs, question.labels if question else ())
    if len(down) * len(across) > _MOST_PAIR_CELLS:
        _curves(ax, contents)
        return
    chances = {pair: chance for pair, (chance,) in zip(pairs, contents.values)}
    values = [[chances.get((first, second), Fraction(0)) for second in across] for first in down]
    side, top = member_names(question, 2)
    rows, columns = TableAxis(side, down, "parameter"), TableAxis(top, across, "parameter")
    _heat_map(ax, contents._replace(rows=rows, columns=columns, values=values))


def _curves(ax: "Axes", contents: Contents) -> None:
    """The rows run along the horizontal axis, and each column is a series of bars or a line."""
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    along, series = contents.rows, len(contents.columns.keys)
    limits.check(series, _MOST_SERIES, "curves in a plot")
    listed = list(map(_Point, along.keys, contents.values))
    if contents.endless:
        listed = [row for row in listed if row.key != REMAINDER]
    numeric = all(type(row.key) in (int, Fraction) for row in listed)
    rows = listed
    places: Sequence[float] = range(len(rows))
    if numeric:
        rows = sorted(listed)
        if along.kind == "outcome":
            rows = _visible(rows, contents.show)
        places = as_floats(row.key for row in rows)
    if series == 1 and along.kind != "parameter" and contents.show == "exactly":
        _bars(ax, places, rows)
    elif _has_categories(contents) and series * len(rows) <= _MOST_BARS:
        _grouped_bars(ax, rows, _legend_axis(contents))
    else:
        _lines(ax, places, rows, contents)

    if not numeric:
        _label_ticks(ax.xaxis, along, may_slant=True)
        ax.set_xlim(-1, len(places))
    elif all(type(row.key) is int for row in rows):
        ticks = 20 if max(map(abs, places)) < 100 else 8
        ax.xaxis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    if contents.measure == "probability":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_ylim(bottom=0)
    xlabel, ylabel = contents.named(along.name), contents.named(contents.measure)
    if contents.endless or len(rows) < len(listed):
        xlabel += " (tails too low to see are left off)"
    if contents.show != "exactly" and contents.measure not in contents.headings:
        ylabel += f" of {contents.show.replace('-', ' ')} the outcome"
    name_axes(ax, xlabel, ylabel)
    ax.set_axisbelow(True)
    ax.grid(axis="y", color="0.88")
    ax.spines[["top", "right"]].set_visible(False)


def _as_drawn(contents: Contents) -> Contents:
    """With the outcomes, if there are any, as the rows, and without the row of means."""
    if contents.columns.kind == "outcome" or contents.rows.kind == "value":
        contents = contents.transposed()
    if contents.rows.keys[-1] is MEAN:
        rows = contents.rows._replace(keys=contents.rows.keys[:-1])
        return contents._replace(rows=rows, values=contents.values[:-1])
    if contents.mean_keys:
        return contents._replace(measure="value")  # Means stand among the chances, so no axis is in percent.
    return contents


def draw_table(ax: "Axes", table: Table) -> None:
    """Draw the kind of chart that suits the table's axes."""
    contents = _as_drawn(table._contents)
    rows, columns = contents.rows, contents.columns
    few, many = sorted([len(rows.keys), len(columns.keys)])
    has_categories = _has_categories(contents)
    if has_categories and len(columns.keys) == 1 and common_length(rows.keys) == 2 and not rows.lists:
        _distribution_of_pairs(ax, contents)
    elif has_categories and columns.kind == "parameter" and len(rows.keys) <= _MOST_STACKED and not contents.endless:
        _stacked_bars(ax, contents)
    elif rows.kind != "parameter" or columns.kind != "parameter":
        _curves(ax, contents)
    elif few <= _FEW_CURVES and many >= max(2 * few, _LONG_RANGE):
        _curves(ax, contents if len(rows.keys) == many else contents.transposed())
    else:
        _heat_map(ax, contents)
    (_, asked), *others = contents.asked
    title = asked.title if asked and table._caption is None and not others else table._title()
    ax.set_title(fitted_text(title, 70), size=11, **LITERAL_TEXT)


def new_axes() -> "Axes":
    """On a figure that pyplot manages, so that a notebook shows it."""
    from matplotlib import pyplot

    _, ax = pyplot.subplots(figsize=_FIGURE_INCHES, layout="constrained")
    return ax


class Picture(NamedTuple):
    data: bytes
    notes: list[str]


# Nothing in the file may differ from one run to the next.
_METADATA = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": dict.fromkeys(["CreationDate", "Creator", "Producer"]),
}


def picture(table: Table, ending: str) -> Picture:
    return picture_of(lambda ax: draw_table(ax, table), ending)


def picture_of(draw: Callable[["Axes"], object], ending: str) -> Picture:
    """A plot as the contents of a file."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    file = BytesIO()
    with (
        rc_context({"svg.hashsalt": "exactdice", "text.usetex": False}),
        warnings.catch_warnings(record=True) as caught,
    ):
        warnings.simplefilter("always")
        figure = Figure(figsize=_FIGURE_INCHES, layout="constrained")
        draw(figure.subplots())
        figure.savefig(file, format=ending, dpi=200, metadata=_METADATA[ending])
    return Picture(file.getvalue(), _notes_on_glyphs(caught))


def _notes_on_glyphs(caught: Sequence[warnings.WarningMessage]) -> list[str]:
    """One note in place of matplotlib's warnings about the characters that its font lacks."""
    missing: dict[str, None] = {}
    for warning in caught:
        if glyph := re.match(r"Glyph (\d+) ", str(warning.message)):
            missing[chr(int(glyph[1]))] = None
    if not missing:
        return []
    characters = "".join(missing)
    return [f"the plot's font has no glyph for {characters}; name one that has as font.family in a matplotlibrc file"]
