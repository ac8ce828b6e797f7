"""A result as the page shows it, and the rows and cells that the page asks for afterwards."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress

from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import exact, written
from exactdice.design.table_columns import has_numbers, mean_of
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import Proved, Value, exactly, is_exact
from exactdice.errors import DiceError
from exactdice.language.syntax import nodes
from exactdice.output.numbers import percent, shortened
from exactdice.output.proved_answers import proof_note, settled_digits
from exactdice.output.tables import cell_of
from exactdice.web import charts
from exactdice.web.results import Laws, Result, Single
from exactdice.web.sheets import Sheet, Titled, as_grid, is_number, values_in
from exactdice.web.wording import Json, higher_limit, reworded

PAGE_ROWS = 200
_LONGEST_CELL = 30  # Digits.
_SHORT_BITS = 200  # Fractions that are no longer come with the chart.
_MOST_MEANS = 8
_MOST_DRAWN_PAIRS = 16


def exact_text(value: Value | None) -> str:
    if value is None:
        return "not asked"
    return written(exactly(value)) if is_exact(value) else f"about {settled_digits(value)}, proved by bounds"


def rows_from(sheet: Sheet, start: int) -> list[list[str]]:
    lines = sheet.lines(range(start, min(start + PAGE_ROWS, len(sheet.rows.keys))))
    return [[label, *[shortened(cell, _LONGEST_CELL) for cell in cells]] for label, *cells in lines]


def row_of(sheet: Sheet, sought: str) -> int:
    """The row with this label; among outcomes that are numbers, the first that is not below it."""
    keys = sheet.rows.keys
    numbers = [key for key in keys if is_number(key)]
    if sheet.rows.kind == "outcome" and numbers:
        with suppress(DiceError):
            return min(bisect_left(numbers, exact(sought.replace(",", ""), "an outcome")), len(numbers) - 1)
    for row, label in enumerate(sheet.rows.labels):
        if label.replace(" ", "") == sought.replace(" ", ""):
            return row
    raise DiceError(f"there is no row `{sought}`")


def _mean_text(mean: Value, style: str) -> str:
    if style == "fraction" and is_exact(mean) and len(exact_text(mean)) <= _LONGEST_CELL:
        return exact_text(mean)
    rounded = shortened(cell_of(mean, "decimal", 2, False))
    return rounded if is_exact(mean) and 100 % exactly(mean).denominator == 0 else f"about {rounded}"


def _means(sheet: Sheet, results: Sequence[Result]) -> Iterator[tuple[str, str]]:
    laws = [law for result in results if isinstance(result, Laws) for law in result.laws]
    for column, law in zip(sheet.columns, laws if len(laws) <= _MOST_MEANS else []):
        with suppress(DiceError):  # The mean of an endless law may be out of reach where its chances are not.
            if has_numbers(law):
                name = f"{sheet.across} = {column.name}" if sheet.across else column.name
                yield name, _mean_text(mean_of(law), sheet.style)


def _on_bounds(sheet: Sheet, results: Sequence[Result]) -> Json:
    """The note that some figures have no fraction, with the limit under which they might."""
    proved = [value for value in values_in(sheet) if isinstance(value, Proved) and not is_exact(value)]
    parts = [law for result in results if isinstance(result, Laws) for law in result.laws if isinstance(law, PartLaw)]
    if not proved and not parts:
        return {"isExact": True, "notes": list(sheet.notes)}
    refusal = parts[0].refusal if parts else proved[0].refusal
    note, limit = "These digits are proved by bounds.", None
    if sheet.style in ("fraction", "odds"):
        note, limit = reworded(proof_note(refusal).text), higher_limit(refusal)
    return {"isExact": False, "notes": [*sheet.notes, note], "limit": limit}


def _figure_of(sheet: Sheet) -> Json:
    """A single number in the style that is asked for, and beside it as a fraction or in digits."""
    [column] = sheet.columns
    value, [height] = column.value(0), column.heights()
    assert value is not None
    figure: str = column.cell(0, sheet.style)
    beside = ""
    if is_exact(value):
        number, beside = exactly(value), shortened(exact_text(value), _LONGEST_CELL)
        if sheet.is_chance and sheet.style == "percent":
            figure = percent(number)
        elif not number or (number.denominator == 1 and sheet.style in ("fraction", "decimal")):
            figure = written(number)
        elif sheet.style == "fraction":
            beside = column.cell(0, "percent" if sheet.is_chance else "decimal")
    return {"figure": shortened(figure), "beside": shortened(beside), "height": height if sheet.is_chance else None}


def _chart_of(sheet: Sheet, series: charts.Series) -> Json:
    chart = charts.chart_of(sheet, series)
    for drawn, column in zip(chart["series"], sheet.columns):
        if column.bits <= _SHORT_BITS:
            drawn["exact"] = [exact_text(column.value(row)) for row in chart["rows"]]
    return chart


def _has_choice(result: Result) -> bool:
    question = result.asked and result.asked.question
    if not question or not question.plays:
        return False
    return any(isinstance(node, nodes.Choice) for root in question.roots for node in root.walk())


def card_of(sheet: Sheet, titled: Sequence[Titled]) -> Json:
    results = [result for _, result in titled]
    first, is_alone = results[0], len(results) == 1
    card: Json = {"title": sheet.title, "what": sheet.what}
    if is_alone and first.asked:
        is_table = not isinstance(first, Single) and (not isinstance(first, Laws) or bool(first.across))
        # Where words would be harder to read than the notation, the editor shows that already.
        reading = first.asked.sentence if first.asked.caption == first.asked.sentence else ""
        card |= {"reading": reading, "isTable": is_table, "hasChoice": _has_choice(first)}
    match results:
        case [Single()]:
            card["value"] = _figure_of(sheet)
        case [Laws(laws=[Counts(ways=ways)])] if not ways:
            return card | {"reading": "The empty die.", "notes": []}
        case _:
            series = [column.heights() for column in sheet.columns]
            table = as_grid(sheet, titled)
            opening = charts.opening_row(sheet, series) if table is sheet else 0
            start = opening // PAGE_ROWS * PAGE_ROWS
            card["table"] = {
                "what": table.what,
                "header": [table.corner, *[column.name for column in table.columns]],
                "count": len(table.rows.keys),
                "opening": opening,
                "pageRows": PAGE_ROWS,
                "start": start,
                "rows": rows_from(table, start),
            }
            if table is sheet or len(sheet.rows.keys) <= _MOST_DRAWN_PAIRS:
                card["chart"] = _chart_of(sheet, series) | {"isOfTable": table is sheet}
            card["means"] = list(_means(sheet, results))
    return card | _on_bounds(sheet, results)
