"""Any result as rows and columns, from which come its table, its chart and its copies."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import gcd
from exactdice.algebra.laws import Law
from exactdice.design.table_columns import column_of, has_numbers, remainder_of
from exactdice.design.tables import outcomes_of
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import Value
from exactdice.errors import DiceError
from exactdice.language.given_rules import Rule
from exactdice.output import pairs
from exactdice.output.document import Block, Grid, Paragraph
from exactdice.output.outcomes import common_length, member_names, outcome_cell
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import REMAINDER, SummaryKey, TableAxis
from exactdice.rulebook.running import style_for
from exactdice.web.columns import Column, ValuesColumn, WaysColumn
from exactdice.web.results import Laws, Result, Single, Values

_MOST_FILLED = 200  # So many rows may always be listed, to fill the gaps between outcomes.
_TOTAL = SummaryKey("total")
_MEASURES = {"probability": "Chance", "mean": "Mean", "variance": "Variance", "value": "Value"}

Titled = tuple[str, Result]


class Sheet(NamedTuple):
    title: str
    what: str  # The cells, such as "Chance of at least each outcome".
    rows: TableAxis
    columns: Sequence[Column]
    style: str
    is_chance: bool = True
    show: str = "exactly"
    across: str = ""  # The name of what runs along the top.
    notes: Sequence[str] = ()

    @property
    def corner(self) -> str:
        down = self.rows.name
        if self.show != "exactly" and len(self.columns) > 1:
            down = self.show.replace("-", " ")
        return f"{down} \\ {self.across}" if self.across else down

    def labels(self, rows: Iterable[int]) -> list[str]:
        return self.rows._replace(keys=[self.rows.keys[row] for row in rows]).labels

    def lines(self, rows: Sequence[int]) -> list[list[str]]:
        """Each row as its label and its cells."""
        cells = [[column.cell(row, self.style) for column in self.columns] for row in rows]
        return [[label, *line] for label, line in zip(self.labels(rows), cells)]


class SheetCopy(Shown):
    _formats = ("markdown", "latex", "csv")

    def __init__(self, sheet: Sheet, settings: str) -> None:
        self.sheet, self.caption = sheet, f"{sheet.title}: {sheet.what.lower()}" + f", with {settings}" * bool(settings)
        self.header = [sheet.corner, *[column.name for column in sheet.columns]]
        self.lines = sheet.lines(range(len(sheet.rows.keys)))

    def _blocks(self, layout: Layout) -> list[Block]:
        return [Grid(self.header, self.lines, self.caption), *map(Paragraph, self.sheet.notes)]

    def _rows(self) -> Iterable[Sequence[str]]:
        return [[self.caption], self.header, *self.lines]


def _filled(outcomes: list[Any]) -> list[Any]:
    """A running total also has a value between the outcomes, as `d6!` has for at least 6.

    >>> _filled([10, 20, 50])
    [10, 20, 30, 40, 50]
    """
    if len(outcomes) < 2 or any(type(outcome) is not int for outcome in outcomes):
        return outcomes
    step = int(gcd(*[later - earlier for earlier, later in pairwise(outcomes)]))
    if (outcomes[-1] - outcomes[0]) // step > max(_MOST_FILLED, 2 * len(outcomes)):
        return outcomes
    return list(range(outcomes[0], outcomes[-1] + 1, step))


def _column_of(name: str, law: Law | PartLaw, outcomes: list[Any], show: str, has_remainder: bool) -> Column:
    if isinstance(law, Counts):
        column = WaysColumn.of(name, law, outcomes, show)
        return column._replace(ways=[*column.ways, 0]) if has_remainder else column
    chances = column_of(law, outcomes, show)
    return ValuesColumn(name, [*chances, remainder_of(law, chances, outcomes, None)] if has_remainder else chances)


def _names_of(title: str, laws: Laws, is_alone: bool) -> list[str]:
    if not laws.across:
        return [title]
    labels = laws.across.labels
    return labels if is_alone else [f"{title}, {laws.across.name} = {label}" for label in labels]


def _of_laws(title: str, titled: Sequence[tuple[str, Laws]], show: str, style: str) -> Sheet:
    """Each law has its true value in each row: `d6 + 6` is at least 3 for certain."""
    [(_, first), *others] = titled
    laws = [law for _, result in titled for law in result.laws]
    names = [name for own_title, result in titled for name in _names_of(own_title, result, not others)]
    outcomes = outcomes_of(laws, [label for _, result in titled for label in result.labels])
    notes = []
    if show != "exactly" and not all(map(has_numbers, laws)):
        notes.append("Only numbers have running totals, so these are the chances of exactly each outcome.")
        show = "exactly"
    if show != "exactly":
        outcomes = _filled(outcomes)
    if len(laws) > 1:
        limits.check(len(outcomes) * len(laws), 10 * limits.CELLS, "cells")
    elif not first.across:
        names = [show.replace("-", " ")]
    goes_on = any(not isinstance(law, Counts) for law in laws)
    has_remainder = goes_on and show == "exactly"
    if goes_on:
        listed = "The remainder is the chance of those not listed." if has_remainder else "Each figure counts them all."
        notes.append(f"There may be further outcomes, which are rare. {listed}")
    columns = [_column_of(name, law, outcomes, show, has_remainder) for name, law in zip(names, laws)]
    keys = [*outcomes, SummaryKey(REMAINDER)] if has_remainder else outcomes
    rows = TableAxis("outcome", keys, "outcome", all(result.lists for _, result in titled))
    across = first.across.name if first.across and not others else ""
    return Sheet(
        title, f"Chance of {show.replace('-', ' ')} each outcome", rows, columns, style, True, show, across, notes
    )


def _measured(titled: Sequence[tuple[str, Single | Values]], style: str) -> tuple[str, str, bool]:
    """What the numbers of some questions are, their style, and whether they are chances."""
    questions = [result.asked.question for _, result in titled]
    measures = dict.fromkeys([_MEASURES[question.measure] for question in questions])
    if "Chance" in measures and len(measures) > 1:
        raise DiceError("a chance cannot be compared with a mean or another number")
    styles = {style_for(question, style) for question in questions}
    return " or ".join(measures).capitalize(), min(styles), "Chance" in measures


def _of_values(title: str, titled: Sequence[tuple[str, Values]], style: str) -> Sheet:
    what, style, is_chance = _measured(titled, style)
    tables = [result.contents for _, result in titled]
    keys = list(dict.fromkeys([key for table in tables for key in table.rows.keys]))
    if len({type(key) is Rule for key in keys}) > 1:
        raise DiceError("a table over rules cannot be compared with one over numbers")
    if len(tables) > 1 and type(keys[0]) is not Rule:
        keys.sort()
    columns = []
    for (own_title, _), table in zip(titled, tables):
        by_key = dict(zip(table.rows.keys, table.values))
        for place, label in enumerate(table.columns.labels):
            name = what.lower() if table.columns.kind == "value" else label
            if len(tables) > 1:
                name = own_title if table.columns.kind == "value" else f"{own_title}, {table.columns.name} = {label}"
            values = [by_key[key][place] if key in by_key else None for key in keys]
            columns.append(ValuesColumn(name, values, is_chance))
    rows = TableAxis(" or ".join(dict.fromkeys([table.rows.name for table in tables])), keys, "parameter")
    return Sheet(title, what, rows, columns, style, is_chance, across="" if tables[1:] else tables[0].columns.name)


def _of_singles(title: str, titled: Sequence[tuple[str, Single]], style: str) -> Sheet:
    what, style, is_chance = _measured(titled, style)
    rows = TableAxis("question", [own_title for own_title, _ in titled], "label")
    column = ValuesColumn(what.lower(), [result.value for _, result in titled], is_chance)
    return Sheet(title, what, rows, [column], style, is_chance)


def sheet_of(titled: Sequence[Titled], show: str, style: str) -> Sheet:
    """One result, or several side by side."""
    title = " vs ".join([own_title for own_title, _ in titled])
    alike: Any = titled
    kinds = {type(result) for _, result in titled}
    if kinds == {Laws}:
        return _of_laws(title, alike, show, style)
    if kinds == {Values}:
        return _of_values(title, alike, style)
    if kinds == {Single}:
        return _of_singles(title, alike, style)
    raise DiceError("compare distributions with distributions, tables with tables, or single figures with each other")


def as_grid(sheet: Sheet, titled: Sequence[Titled]) -> Sheet:
    """A distribution of pairs has its first member down the side, and its second along the top. Any other stays."""
    match titled:
        case [(_, Laws(asked, [Counts() as law], None) as result)] if not result.lists and common_length(law.ways) == 2:
            names = member_names(asked.question if asked else None, 2)
            grid = pairs.as_grid(law, names, result.labels)
        case _:
            return sheet
    if not grid:
        return sheet
    ways = [[law.ways.get((first, second), 0) for first in grid.down] for second in grid.across]
    ways.append(list(map(sum, zip(*ways))))
    headings = [*map(outcome_cell, grid.across), _TOTAL]
    columns = [WaysColumn(heading, [*column, sum(column)], law.total) for heading, column in zip(headings, ways)]
    rows = TableAxis(names[0], [*grid.down, _TOTAL], "outcome")
    return sheet._replace(what="Chance of exactly each pair", rows=rows, columns=columns, across=names[1])


def values_in(sheet: Sheet) -> Iterable[Value]:
    """Those that are held as values. All others are exact."""
    columns = [column for column in sheet.columns if isinstance(column, ValuesColumn)]
    return (value for column in columns for value in column.values if value is not None)


def is_number(key: object) -> bool:
    return isinstance(key, int | Fraction)
