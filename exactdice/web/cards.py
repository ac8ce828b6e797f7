"""One result as the page shows it: a table in HTML, and the series of a chart."""

from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple

from exactdice.algebra.rationals import written
from exactdice.api.distributions import Distribution
from exactdice.design import tables
from exactdice.output import formats
from exactdice.output.answers import ValueAnswer, is_numeric
from exactdice.output.document import Grid
from exactdice.output.numbers import shortened
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import REMAINDER, Table, styled

_MOST_POINTS = 400
_MOST_SERIES = 8
_LARGEST_DRAWN = 10**300


class View(NamedTuple):
    show: str
    style: str


def as_table(title: str, law: Distribution, view: View) -> Table:
    """A distribution as a table. Only numbers have running totals."""
    is_ordered = is_numeric(law._law)
    contents = tables.contents_of({title: law}, {}, view.show if is_ordered else "exactly", None, None, (), view.style)
    heading = contents.show.replace("-", " ")
    return tables.styled_table(
        contents._replace(headings=dict.fromkeys(contents.columns.labels, heading)), view.style, None, title
    )


def _point(value: Fraction) -> dict[str, Any]:
    """The height is only for drawing."""
    return {
        "height": float(value) if -_LARGEST_DRAWN < value < _LARGEST_DRAWN else 0.0,
        "exact": shortened(written(value)),
    }


def chart_of(table: Table) -> dict[str, Any]:
    contents = table._contents
    rows = [place for place, key in enumerate(contents.rows.keys) if not (contents.endless and key == REMAINDER)]
    step = ceil(len(rows) / _MOST_POINTS)
    drawn = contents.rows._replace(keys=[contents.rows.keys[place] for place in rows[::step]])
    is_scale = all(isinstance(key, int | Fraction) and -_LARGEST_DRAWN < key < _LARGEST_DRAWN for key in drawn.keys)
    names = contents.columns.labels
    prefix = f"{contents.columns.name} = " if contents.columns.kind == "parameter" else ""
    left_out = []
    if step > 1:
        left_out.append(f"One in {step} of {len(rows):,} rows is drawn.")
    if len(names) > _MOST_SERIES:
        left_out.append(f"The first {_MOST_SERIES} columns are drawn.")
    series = []
    drawn_rows = [contents.values[place] for place in rows[::step]]
    for column, name in enumerate(names[:_MOST_SERIES]):
        series.append({"name": prefix + name, "points": [_point(row[column]) for row in drawn_rows]})
    return {
        "axis": drawn.name,
        "bars": drawn.kind == "outcome",
        "chance": contents.measure == "probability",
        "labels": drawn.labels,
        "places": list(map(float, drawn.keys)) if is_scale else None,
        "series": series,
        "note": " ".join(left_out),
    }


def html_of(shown: Shown) -> str:
    """Only its tables, since the page has the title and the reading."""
    blocks = shown._blocks(Layout("html", screen=True))
    grids = [block for block in blocks if isinstance(block, Grid)]
    if len(grids) == 1:
        grids = [grids[0]._replace(caption="")]
    return "".join(formats.html(grids))


def of_value(answer: ValueAnswer, view: View) -> dict[str, Any]:
    is_chance = answer.asked.question.ask == "probability"
    style = view.style if is_chance or view.style == "fraction" else "decimal"
    figure = styled(answer.value, style, None, is_chance, dash=False)
    return {"figure": shortened(figure), "chance": is_chance, **_point(answer.value)}
