"""One result as the page shows it: a table in HTML, and the series of a chart."""

from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple

from exactdice.algebra.rationals import written
from exactdice.api.distributions import Distribution
from exactdice.design import tables
from exactdice.engine.bounds.proved import Value, is_exact
from exactdice.language.shares import is_share
from exactdice.output import formats
from exactdice.output.answers import ValueAnswer, is_numeric
from exactdice.output.document import Grid
from exactdice.output.numbers import shortened
from exactdice.output.outcomes import gives_lists
from exactdice.output.proved_answers import (
    PartDistributionAnswer,
    ProvedAnswer,
    figure_or_range,
    height_of,
    settled_digits,
)
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import REMAINDER, Contents, Table, TableAxis, flat_of, is_rounded, styled

_MOST_POINTS = 400
_MOST_SERIES = 8
_LARGEST_DRAWN = 10**300


class View(NamedTuple):
    show: str
    style: str


def _contents_of_part(title: str, answer: PartDistributionAnswer, show: str) -> Contents:
    law, outcomes = answer.law, list(answer.law.ways)
    column = law.column(outcomes, show)
    if show == "exactly":
        outcomes, column = [*outcomes, REMAINDER], [*column, answer.remainder]
    down = TableAxis("outcome", outcomes, "outcome", gives_lists(answer.asked.question))
    across, values = TableAxis("", ["probability"], "value"), [[chance] for chance in column]
    return Contents([(title, answer.asked)], down, across, values, "probability", show, endless=True, is_partial=True)


def as_table(title: str, law: Distribution | PartDistributionAnswer, view: View) -> Table:
    """A distribution as a table. Only numbers have running totals."""
    if isinstance(law, PartDistributionAnswer):
        contents = _contents_of_part(title, law, view.show if law.law.is_numeric else "exactly")
    else:
        show = view.show if is_numeric(law._law) else "exactly"
        contents = tables.contents_of({title: law}, {}, show, None, None, (), tables.CellNeeds(view.style))
    heading = contents.show.replace("-", " ")
    return tables.styled_table(
        contents._replace(headings=dict.fromkeys(contents.columns.labels, heading)), view.style, None, title
    )


def _point(value: Value) -> dict[str, Any]:
    """The height is only for drawing."""
    height = height_of(value)
    exact = shortened(written(height)) if is_exact(value) else f"about {settled_digits(value)}, proved by bounds"
    return {"height": float(height) if -_LARGEST_DRAWN < height < _LARGEST_DRAWN else 0.0, "exact": exact}


def chart_of(table: Table) -> dict[str, Any]:
    contents = table._contents
    rows = [place for place, key in enumerate(contents.rows.keys) if not (contents.endless and key == REMAINDER)]
    step = ceil(len(rows) / _MOST_POINTS)
    drawn = contents.rows._replace(keys=[contents.rows.keys[place] for place in rows[::step]])
    is_scale = all(isinstance(key, int | Fraction) and -_LARGEST_DRAWN < key < _LARGEST_DRAWN for key in drawn.keys)
    names = contents.columns.labels
    prefix = f"{contents.columns.name} = " if contents.columns.kind == "parameter" else ""
    left_out = []
    if contents.is_partial:
        left_out.append("These chances are proved by bounds. Any outcomes not listed are rare.")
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


def of_value(answer: ValueAnswer | ProvedAnswer, view: View) -> dict[str, Any]:
    is_chance = answer.asked.question.ask == "probability"
    style = view.style if is_chance or view.style == "fraction" or is_share(answer.asked.question) else "decimal"
    if is_exact(answer.value) or is_rounded(style, None):
        figure = figure_or_range(
            answer.value, lambda value: styled(value, style, None, is_chance, dash=False), flat_of(style, None)
        )
    else:
        figure = settled_digits(answer.value)
    return {"figure": shortened(figure), "chance": is_chance, **_point(answer.value)}
