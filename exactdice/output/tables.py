"""A table of exact or proved values, and its cells in the style that was asked for."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import written
from exactdice.engine.bounds.proved import Proved, Value, exactly, is_exact
from exactdice.language.given_rules import Rule
from exactdice.output import numbers
from exactdice.output.answers import Asked, shortening_note
from exactdice.output.document import IMPOSSIBLE, Block, Fields, Figure, Grid, Heading, Lazy, Paragraph, abridged
from exactdice.output.outcomes import need_structure, outcome_cell, structured
from exactdice.output.proved_answers import (
    UNSETTLED_NOTE,
    Unsettled,
    bounds_data,
    figure_or_range,
    proof_note,
    settled_digits,
)
from exactdice.output.shown import Layout, Shown

_TABLE_CELL_WRITTEN = 5e-6  # Seconds for a cell with short numbers.
_TABLE_CELL_WRITTEN_PRODUCTS = 10  # A long number takes about so many products of its length.
_TABLE_CELL_BYTES_PER_BIT = 2

SHOWS = ("exactly", "at-least", "at-most")
REMAINDER = "remainder"
_DEFAULT_PLACES = {"percent": 2, "decimal": 4, "one-in": 2}
_MOST_ROWS = 200  # On a screen.


class SummaryKey(str):
    """The key of a row that is no outcome, such as `6+` or `mean`."""


MEAN = SummaryKey("mean")


class TableAxis(NamedTuple):
    name: str
    keys: Sequence[Any]
    kind: str  # "parameter", "outcome", "label", or "value" for the one column of a plain list.
    lists: bool = False  # Its outcomes are patterns or rolls.

    @property
    def labels(self) -> list[str]:
        if self.kind in ("label", "value"):
            return list(self.keys)
        if self.keys and type(self.keys[0]) is Rule:
            return [key.heading for key in self.keys]
        return [key if type(key) is SummaryKey else outcome_cell(key, self.lists) for key in self.keys]

    def outcomes(self, endless: bool) -> list[Any]:
        """The keys, without the folded tails, the mean and the remainder."""
        return [key for key in self.keys if type(key) is not SummaryKey and not (endless and key == REMAINDER)]

    def data(self, endless: bool) -> dict[str, object]:
        if self.kind != "outcome":
            return {"name": self.name, "labels": self.labels}
        labels = [key if type(key) is SummaryKey else numbers.outcome_text(key) for key in self.keys]
        data: dict[str, object] = {"name": self.name, "labels": labels}
        outcomes = self.outcomes(endless)
        if need_structure(outcomes, self.lists):
            data["structured"] = list(map(structured, outcomes))
        return data


class Contents(NamedTuple):
    """The values of a table, before any style is given to them."""

    asked: Sequence[tuple[str, Asked | None]]  # Each question with its label.
    rows: TableAxis
    columns: TableAxis
    values: Sequence[Sequence[Value]]
    measure: str  # "probability", "mean", "variance" or "value".
    show: str = "exactly"
    endless: bool = False  # The outcomes go on beyond those listed.
    totals: Sequence[Sequence[int]] | None = None  # The ways in all behind each value, if the style is "ways".
    mean_keys: frozenset[Any] = frozenset()  # The keys of the rows or columns that hold means among chances.
    share_keys: frozenset[Any] = frozenset()  # Those among them that are made of chances, as a difference of two is.
    headings: Mapping[str, str] = {}  # Names in place of those of the axes and columns.
    is_partial: bool = False  # Bounds have found the outcomes, and there may be others.

    def is_chance(self, row: Any, column: Any) -> bool:
        return self.measure == "probability" and row not in self.mean_keys and column not in self.mean_keys

    def style_at(self, row: Any, column: Any, style: str) -> str:
        """Beside percentages, a mean or a ratio is a decimal."""
        keys = {row, column}
        is_number = not keys.isdisjoint(self.mean_keys) and keys.isdisjoint(self.share_keys)
        return "decimal" if style == "percent" and is_number else style

    def named(self, heading: str) -> str:
        return self.headings.get(heading, heading)

    def labels_of(self, axis: TableAxis) -> list[str]:
        """With the user's headings, which replace words but never an outcome or a parameter's value."""
        if axis.kind in ("label", "value"):
            return list(map(self.named, axis.labels))
        return [self.named(label) if type(label) is SummaryKey else label for label in axis.labels]

    def transposed(self) -> "Contents":
        totals = None if self.totals is None else list(zip(*self.totals))
        return self._replace(rows=self.columns, columns=self.rows, values=list(zip(*self.values)), totals=totals)


def is_rounded(style: str, digits: int | None) -> bool:
    return style in _DEFAULT_PLACES or (style == "odds" and digits is not None)


def places_of(style: str, digits: int | None) -> int:
    return _DEFAULT_PLACES.get(style, 2) if digits is None else digits


def flat_of(style: str, digits: int | None) -> Fraction:
    """How near to 0 or 1 a value must be for its size to make no difference to the cell."""
    return numbers.flat_ends(places_of(style, digits)) if style in ("percent", "decimal") else Fraction(0)


def styled(value: Fraction, style: str, digits: int | None, chance: bool, total: int = 1, dash: bool = True) -> Figure:
    """A value as a cell. `chance` says that it is one; with `dash`, the impossible is a dash.

    >>> [styled(Fraction(1, 4), style, None, True, total=36) for style in ("ways", "percent", "odds")]
    ['9/36', '25.00%', '3 to 1 against']
    """
    places = places_of(style, digits)
    if not chance:
        if style == "percent":
            return Figure(f"{numbers.decimal(100 * value, places)}%")
        return Figure(written(value) if style in ("fraction", "ways") else numbers.decimal(value, places))
    if dash and not value:
        return IMPOSSIBLE
    if style in ("percent", "decimal"):
        return Figure(numbers.share(value.numerator, value.denominator, places, style == "percent"))
    if style == "ways" and total % value.denominator == 0:
        return Figure(f"{written(value * total)}/{written(total)}")
    if style == "odds":
        return Figure(numbers.odds(value, digits))
    if style == "one-in":
        return Figure(numbers.one_in(value, places) if value else "never")
    return Figure(written(value))


def cell_of(value: Value, style: str, digits: int | None, chance: bool, total: int = 1) -> Figure:
    """Where the style needs a fraction and there is none, six digits stand in for it."""
    if not isinstance(value, Proved):
        return styled(value, style, digits, chance, total)
    if is_rounded(style, digits):
        cell = figure_or_range(
            value, lambda number: styled(number, style, digits, chance, dash=False), flat_of(style, digits)
        )
    else:
        cell = settled_digits(value)
    value.rest()
    return styled(exactly(value), style, digits, chance, total) if is_exact(value) else cell


def _fraction_data(value: Value) -> str | None:
    return written(exactly(value)) if is_exact(value) else None


class Table(Mapping[Any, Fraction], Shown):
    """Exact values by (row, column), or by row where there is one column. `render` writes it out."""

    def __init__(self, contents: Contents, style: str, digits: int | None, caption: str | None) -> None:
        self._contents, self._style, self._digits, self._caption = contents, style, digits, caption
        self._limit = limits.factor()  # A fraction that bounds stood in for may be asked for later.

    @property
    def _proved(self) -> list[Proved]:
        """The values that are known only by their bounds."""
        values = [value for row in self._contents.values for value in row if isinstance(value, Proved)]
        return [value for value in values if not is_exact(value)]

    @cached_property
    def _by_key(self) -> dict[Hashable, Value]:
        rows, columns = self._contents.rows, self._contents.columns

        def key(row: Hashable, column: Hashable) -> Hashable:
            if columns.kind == "value":
                return row
            return column if rows.kind == "value" else (row, column)

        return {
            key(row, column): value
            for row, values in zip(rows.keys, self._contents.values)
            for column, value in zip(columns.keys, values)
        }

    def __getitem__(self, key: Any) -> Fraction:
        value = self._by_key[key]
        if not isinstance(value, Proved):
            return value
        with limits.Meter(self._limit):
            return exactly(value)

    def __contains__(self, key: object) -> bool:
        return key in self._by_key

    def __iter__(self) -> Iterator[Any]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def _cells(self) -> list[list[Figure]]:
        contents, style = self._contents, self._style
        ends = [value.bounds.high if isinstance(value, Proved) else value for row in contents.values for value in row]
        sizes = [end.denominator.bit_length() + 4 * (self._digits or 0) for end in ends]
        products = sum(limits.multiplying(bits, bits) for bits in sizes)
        seconds = len(sizes) * _TABLE_CELL_WRITTEN + products * _TABLE_CELL_WRITTEN_PRODUCTS
        limits.spend(seconds, sum(sizes) * _TABLE_CELL_BYTES_PER_BIT)
        digits = places_of(style, self._digits) if style == "percent" else self._digits
        totals: Iterable[Iterable[int]] = contents.totals or repeat(repeat(1))
        return [
            [
                cell_of(value, contents.style_at(key, column, style), digits, contents.is_chance(key, column), total)
                for column, value, total in zip(contents.columns.keys, row, row_totals)
            ]
            for key, row, row_totals in zip(contents.rows.keys, contents.values, totals)
        ]

    def _axis_name(self, axis: TableAxis) -> str:
        show = self._contents.show
        if axis.kind == "outcome" and show != "exactly" and axis.name not in self._contents.headings:
            return self._contents.named(show.replace("-", " "))
        return self._contents.named(axis.name)

    def _corner(self, both: bool) -> str:
        """What runs down the side, and with `both` also what runs along the top."""
        rows, columns = self._contents.rows, self._contents.columns
        down = self._axis_name(rows)
        across = self._axis_name(columns) if columns.kind in ("parameter", "outcome") else ""
        if both and down and across:
            return f"{down} \\ {across}"
        return down or across

    @property
    def _questions(self) -> list[tuple[str, Asked]]:
        """Each with its label. A Distribution that was made from weights has no question."""
        return [(label, asked) for label, asked in self._contents.asked if asked]

    def _title(self) -> str:
        """The caller's caption, or the question in words. A depth is always stated."""
        questions = self._questions
        depth = next((asked.depth for _, asked in questions), None)
        if self._caption is not None:
            return self._caption if depth is None else f"{self._caption} (cut off at depth {depth})"
        if len(questions) == 1:
            [(_, only)] = questions
            return only.caption
        return "; ".join(
            asked.title if label == asked.question.text else f"{label}: {asked.title}" for label, asked in questions
        )

    def _notes_on_bounds(self, cells: Iterable[Iterable[Figure]]) -> list[Block]:
        proved = self._proved
        notes: list[Block] = []
        if proved and not is_rounded(self._style, self._digits):
            notes.append(proof_note(proved[0].refusal))
        if proved and any(isinstance(cell, Unsettled) for row in cells for cell in row):
            notes.append(UNSETTLED_NOTE)
        return notes

    def _blocks(self, layout: Layout) -> list[Block]:
        contents, cells = self._contents, self._cells()
        notes = self._notes_on_bounds(cells)
        has_long_cell = not layout.whole_numbers and any(
            numbers.shortened(cell, 30) != cell for row in cells for cell in row
        )
        if has_long_cell:
            cells = [[Figure(numbers.shortened(cell, 30)) for cell in row] for row in cells]
        rows: list[Sequence[str]] = [[label, *row] for label, row in zip(contents.labels_of(contents.rows), cells)]
        grid = Grid(
            [self._corner(True), *contents.labels_of(contents.columns)],
            rows if layout.whole_tables else abridged(rows, _MOST_ROWS),
        )
        notes += shortening_note(has_long_cell)
        if contents.is_partial and contents.endless:
            notes.insert(0, Paragraph("Any outcomes not listed are rare, and the figures allow for them."))
        elif contents.endless and contents.show != "exactly":
            notes.insert(0, Paragraph("The outcomes go on without end; each figure counts all of them."))
        questions = self._questions
        if layout.format != "text" or not questions:
            return [grid._replace(caption=self._title()), *notes]
        grid = grid._replace(caption=self._caption or "")
        if len(contents.asked) == 1:
            [(_, only)] = questions
            in_words = [Paragraph(only.sentence)] if only.caption == only.sentence else []
            return [Heading(only.title), *in_words, grid, *notes]
        return [grid, Fields([(label, asked.reading) for label, asked in questions]), *notes]

    def _rows(self) -> Iterable[Sequence[str]]:
        contents = self._contents
        rows = ([label, *row] for label, row in zip(contents.labels_of(contents.rows), self._cells()))
        caption = [[self._title()]] if self._caption else []
        return [*caption, [self._corner(False), *contents.labels_of(contents.columns)], *rows]

    def _data(self) -> Mapping[str, object]:
        for value in self._proved:
            value.try_fraction()
        contents, cells = self._contents, self._cells()
        bounds = {"bounds": [list(map(bounds_data, row)) for row in contents.values]} if self._proved else {}
        return {
            "questions": [{"label": label, **(asked.data() if asked else {})} for label, asked in contents.asked],
            "caption": self._title(),
            "style": self._style,
            "show": contents.show,
            "rows": contents.rows.data(contents.endless),
            "columns": contents.columns.data(contents.endless),
            **({"headings": dict(contents.headings)} if contents.headings else {}),
            "cells": Lazy(lambda: iter(cells)),
            "values": Lazy(lambda: (list(map(_fraction_data, row)) for row in contents.values)),
            **bounds,
        }

    def __repr__(self) -> str:
        return str(self)
