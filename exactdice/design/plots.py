"""Pictures of tables. Every series differs in its line and marker too, so a picture can be printed in grey."""

from collections.abc import Sequence
from fractions import Fraction
from io import BytesIO
from itertools import cycle, pairwise
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

from exactdice import limits
from exactdice.design.spans import Span
from exactdice.design.tables import Items, contents_of
from exactdice.errors import DiceError
from exactdice.render.document import one_line
from exactdice.render.numbers import share, significant
from exactdice.render.tables import REMAINDER, Axis, Contents, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

ENDINGS = ("png", "svg", "pdf")
_COLOURS = ("#08306b", "#d95f02", "#1b9e77", "#000000", "#9e7bb5", "#a6761d", "#56a0d3")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv"
_SERIES = 40
_TICKS = 25
_SHORT = 35  # So many outcomes are always drawn in full.


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise DiceError('plots need matplotlib, the extra `plot`: pip install "matplotlib>=3.8"') from None


def _text(label: str, width: int = 80) -> str:
    """Matplotlib would read what stands between dollar signs as a formula."""
    return fill(shorten(one_line(label), 3 * width, placeholder=" ...") or label[:width], width).replace("$", r"\$")


def _floats(values: Any) -> list[float]:
    try:
        return [float(value) for value in values]
    except OverflowError:
        raise DiceError("these numbers are too large to plot") from None


def _label_ticks(ticks: Any, axis: Axis, slanted: bool = False) -> None:
    step = -(-len(axis.keys) // _TICKS)
    labels = [_text(label, 24) for label in axis.labels[::step]]
    crowded = slanted and sum(map(len, labels)) > 60
    ticks.set_ticks(range(0, len(axis.keys), step), labels, **({"rotation": 45, "ha": "right"} if crowded else {}))


def _heat_map(ax: "Axes", contents: Contents) -> None:
    from matplotlib.ticker import PercentFormatter

    chance, values = contents.measure == "probability", [_floats(row) for row in contents.values]
    image = ax.imshow(values, cmap="Blues", aspect="auto", interpolation="nearest", vmin=0 if chance else None)
    ax.figure.colorbar(image, ax=ax, label=contents.measure, format=PercentFormatter(1) if chance else None)
    _label_ticks(ax.xaxis, contents.columns)
    _label_ticks(ax.yaxis, contents.rows)
    ax.set(xlabel=_text(contents.columns.name), ylabel=_text(contents.rows.name))
    light, dark = image.get_clim()
    for i, row in enumerate(contents.values if len(values) <= 20 and len(values[0]) <= 12 else ()):
        for j, value in enumerate(row):
            text = significant(value, 3) if not chance else share(value.numerator, value.denominator, 1, True)
            colour = "white" if values[i][j] > 0.4 * light + 0.6 * dark else "black"
            ax.text(j, i, "\u2013" if chance and not value else text, ha="center", va="center", size=7, color=colour)


def _visible(listed: list[tuple[Any, Sequence[Fraction]]], show: str) -> list[tuple[Any, Sequence[Fraction]]]:
    """A long list of outcomes without the ends at which no curve can be told from flat."""
    if len(listed) <= _SHORT:
        return listed
    columns = [
        [p if show == "exactly" else min(p, 1 - p) for p in _floats(c)] for c in zip(*(row for _, row in listed))
    ]
    seen = [i for column, top in zip(columns, map(max, columns)) for i, p in enumerate(column) if 2000 * p >= top]
    return listed[max(min(seen) - 1, 0) : max(seen) + 2]


def _curves(ax: "Axes", contents: Contents) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    rows, columns = contents.rows, contents.columns
    limits.check(len(columns.keys), _SERIES, "curves in a plot")
    listed = [(key, row) for key, row in zip(rows.keys, contents.values) if not (contents.endless and key == REMAINDER)]
    numeric = all(type(key) in (int, Fraction) for key, _ in listed)
    listed = sorted(listed) if numeric else listed
    trimmed = _visible(listed, contents.show) if numeric and rows.kind == "outcome" else listed
    beyond, listed = " (tails too low to see are left off)" * (contents.endless or len(trimmed) < len(listed)), trimmed
    places = _floats(key for key, _ in listed) if numeric else list(range(len(listed)))
    bars = len(columns.keys) == 1 and rows.kind != "parameter" and contents.show == "exactly"
    lines = []
    for j, colour, dash, marker in zip(range(len(columns.keys)), cycle(_COLOURS), cycle(_DASHES), cycle(_MARKERS)):
        heights = _floats(row[j] for _, row in listed)
        if bars and len(places) <= 200:
            gap = min((b - a for a, b in pairwise(places)), default=1)
            ax.bar(places, heights, 0.8 * gap, color="#4a78b0", edgecolor=colour, linewidth=0.6)
        elif bars:
            ax.vlines(places, 0, heights, color="#4a78b0")
        else:
            # A distribution's curve runs only from its least outcome to its greatest.
            live = [
                i for i, (_, row) in enumerate(listed) if row[j] or rows.kind != "outcome" or contents.show != "exactly"
            ]
            part, every = slice(min(live, default=0), max(live, default=0) + 1), len(live) // 40 + 1
            lines += ax.plot(
                places[part], heights[part], dash, color=colour, marker=marker, markevery=every, markersize=4
            )
    if len(lines) > 1:
        prefix = f"{columns.name} = " * (columns.kind == "parameter")
        legend = ax.legend(lines, ["-"] * len(lines), frameon=False, fontsize=9, ncols=-(-len(lines) // 14))
        for entry, label in zip(legend.get_texts(), columns.labels):
            entry.set_text(_text(prefix + label, 40))
    if not numeric:
        _label_ticks(ax.xaxis, rows, slanted=True)
        ax.set_xlim(-1, len(places))
    elif all(type(key) is int for key, _ in listed):
        ax.xaxis.set_major_locator(
            MaxNLocator(20 if max(map(abs, places)) < 100 else 8, integer=True, steps=[1, 2, 5, 10])
        )
    if contents.measure == "probability":
        ax.yaxis.set_major_formatter(PercentFormatter(1))
        ax.set_ylim(bottom=0)
    name = _text(rows.name) + beyond
    tail = f" of {contents.show.replace('-', ' ')} the outcome" * (contents.show != "exactly")
    ax.set(xlabel=name, ylabel=contents.measure + tail, axisbelow=True)
    ax.grid(axis="y", color="0.88")
    ax.spines[["top", "right"]].set_visible(False)


def _draw(ax: "Axes", table: Table) -> None:
    contents = table._contents
    if contents.columns.kind == "outcome" or contents.rows.kind == "value":
        contents = contents.transposed()
    grid = contents.rows.kind == contents.columns.kind == "parameter"
    (_heat_map if grid else _curves)(ax, contents)
    asked = contents.asked[0][1]
    ax.set_title(
        _text(asked.title if asked and table._caption is None and not contents.asked[1:] else table._title(), 70),
        size=11,
    )


def picture(table: Table, ending: str) -> bytes:
    """The plot as the contents of a file."""
    from matplotlib.figure import Figure

    figure, file = Figure(figsize=(6.5, 4), layout="constrained"), BytesIO()
    _draw(figure.subplots(), table)
    figure.savefig(file, format=ending, dpi=200)
    return file.getvalue()


def plot(
    subject: Items | Table,
    /,
    ax: "Axes | None" = None,
    *,
    show: str = "exactly",
    caption: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Span,
) -> "Axes":
    """Draw a table, or whatever `table` takes, onto `ax` or onto a new figure, and return the axes."""
    require_matplotlib()
    with limits.Meter(limit):
        if not isinstance(subject, Table):
            subject = Table(contents_of(subject, ranges, show, None, depth), "fraction", None, caption)
        elif ranges or show != "exactly" or depth is not None:
            raise DiceError("a table is plotted as it is; give ranges, `show` and `depth` to `table`")
        elif caption is not None:
            subject = Table(subject._contents, "fraction", None, caption)
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(figsize=(6.5, 4), layout="constrained")[1]
        _draw(ax, subject)
        return ax
