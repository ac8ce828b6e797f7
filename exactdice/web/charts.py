"""What the chart of a sheet draws. Its floats place marks on a screen, and none is ever printed."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, groupby, pairwise

from exactdice.output.tables import SummaryKey
from exactdice.web.columns import Height
from exactdice.web.sheets import Sheet
from exactdice.web.wording import Json

_STRETCHES = 300  # With more rows, each of so many stretches of the axis keeps only its extremes.
_MOST_NAMED_BARS = 48
_MOST_SERIES = 8
_WHOLLY_DRAWN = 24  # With no more rows, even the rarest are drawn.
_NEARLY_ALL = 0.95  # Where the bulk has such a share of the rows, the ends are no far tails.
_UNSEEN = 1e-4  # The chance of a far tail.
_LARGEST_PLACE = 10**300
_FINEST_SHARE = 1e-12  # Floats cannot part places that are closer, as a share of their size.

Series = Sequence[Sequence[Height]]


def _seen(heights: Sequence[Height], show: str) -> list[int]:
    """The rows of a distribution that lie between its far tails."""
    chances = [height or 0.0 for height in heights]
    if show != "exactly":
        return [row for row, chance in enumerate(chances) if _UNSEEN < chance < 1 - _UNSEEN]
    totals = [0.0, *accumulate(chances)]
    return [row for row, (before, after) in enumerate(pairwise(totals)) if after > _UNSEEN < totals[-1] - before]


def _bulk(series: Series, show: str) -> range:
    count = len(series[0])
    seen = [row for heights in series for row in _seen(heights, show)]
    if count <= _WHOLLY_DRAWN or not seen or max(seen) - min(seen) > _NEARLY_ALL * count:
        return range(count)
    return range(max(min(seen) - 1, 0), min(max(seen) + 2, count))


def _thinned(rows: range, places: Sequence[float], series: Series, with_lowest: bool) -> list[int]:
    """In each stretch of the axis, the rows at which some series is highest. So no peak is lost.

    >>> heights = [0.1] * 3000
    >>> heights[1234] = 0.5
    >>> 1234 in _thinned(range(3000), range(3000), [heights], False)
    True
    """
    first, last = places[rows[0]], places[rows[-1]]
    kept = set()
    for _, stretch in groupby(rows, lambda row: int((places[row] - first) / (last - first) * _STRETCHES)):
        within = list(stretch)
        for heights in series:
            drawn = [(height, row) for row in within if (height := heights[row]) is not None]
            kept.update([row for _, row in [max(drawn), min(drawn)][: 1 + with_lowest]] if drawn else [])
    return sorted(kept)


def _joins(sheet: Sheet, rows: Sequence[int], heights: Sequence[Height]) -> list[bool]:
    """Whether a line may lead from each row to the next. None passes through an outcome that cannot happen."""
    keys, is_exactly = sheet.rows.keys, sheet.rows.kind == "outcome" and sheet.show == "exactly"
    if not is_exactly:
        return [heights[row] is not None and heights[later] is not None for row, later in pairwise(rows)]
    return [
        keys[later] - keys[row] == later - row and all(heights[row : later + 1]) and type(keys[row]) is int
        for row, later in pairwise(rows)
    ]


def _places_of(keys: Sequence[object]) -> list[float] | None:
    """None unless the keys can stand on a scale."""
    numbers = [key for key in keys if isinstance(key, int | Fraction)]
    places = [float(number) for number in numbers if -_LARGEST_PLACE < number < _LARGEST_PLACE]
    if len(places) < len(keys) or (
        len(keys) > 1 and max(places) - min(places) <= max(map(abs, places)) * _FINEST_SHARE
    ):
        return None
    return places


def _highest(series: Series, count: int) -> list[int]:
    rows = sorted(range(len(series[0])), key=lambda row: -max([abs(heights[row] or 0) for heights in series]))
    return sorted(rows[:count])


def chart_of(sheet: Sheet, series: Series) -> Json:
    """`series` has the heights of each column."""
    keys = [key for key in sheet.rows.keys if type(key) is not SummaryKey]
    is_law, notes = sheet.rows.kind == "outcome", []
    if len(series) > _MOST_SERIES:
        notes.append(f"The first {_MOST_SERIES} of the {len(series):,} columns are drawn.")
    series = [heights[: len(keys)] for heights in series[:_MOST_SERIES]]
    if sheet.show != "exactly":
        series = [[height or 0.0 for height in heights] for heights in series]
    places, width = _places_of(keys), 0.0
    rows: Sequence[int]
    if places is None:
        rows = _highest(series, max(_MOST_NAMED_BARS // len(series), 8))
        if len(rows) < len(keys):
            notes.append(f"The {len(rows)} highest of the {len(keys):,} rows are drawn.")
    else:
        rows = _bulk(series, sheet.show) if is_law else range(len(keys))
        if len(rows) < len(keys):
            notes.append("The far tails are too rare to see, and are not drawn.")
        if len(rows) > _STRETCHES:
            width = abs(places[rows[-1]] - places[rows[0]]) / _STRETCHES
            rows = _thinned(rows, places, series, not is_law)
            notes.append(f"Each mark is the {'highest' if is_law else 'highest or lowest'} among its neighbours.")
        if not is_law:
            rows = sorted(rows, key=places.__getitem__)
    style = "percent" if sheet.is_chance or sheet.style == "percent" else "decimal"
    return {
        "axis": sheet.rows.name,
        "isLaw": is_law,
        "isShare": style == "percent",
        "rows": list(rows),
        "labels": sheet.labels(rows),
        "places": places and [places[row] for row in rows],
        "width": width,
        "series": [
            {
                "name": f"{sheet.across} = {column.name}" if sheet.across else column.name,
                "heights": [heights[row] for row in rows],
                "figures": [column.cell(row, style) for row in rows],
                "joins": places and _joins(sheet, rows, heights),
            }
            for column, heights in zip(sheet.columns, series)
        ],
        "note": " ".join(notes),
    }


def opening_row(sheet: Sheet, series: Series) -> int:
    """Where a long table opens: at the likeliest outcome, or where the running total passes a half."""
    heights = [height or 0.0 for height in series[0]]
    if sheet.rows.kind != "outcome" or not isinstance(sheet.rows.keys[0], int | Fraction):
        return 0
    if sheet.show == "exactly":
        return heights.index(max(heights))
    return min(range(len(heights)), key=lambda row: abs(heights[row] - 0.5))
