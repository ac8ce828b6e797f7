"""A table of exact values, and its cells in the style that was asked for."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import written
from exactdice.render import numbers
from exactdice.render.answers import Asked, shortening_note
from exactdice.render.document import IMPOSSIBLE, Block, Fields, Figure, Grid, Heading, Lazy, Paragraph, abridged
from exactdice.render.shown import Layout, Shown

SHOWS = ("exactly", "at-least", "at-most")
REMAINDER = "remainder"
_DIGITS = {"percent": 2, "decimal": 4, "one-in": 2}
_ROWS = 200


class Axis(NamedTuple):
    name: str
    keys: Sequence[Any]
    kind: str  # "parameter", "outcome", "label", or "value" for the one column of a plain list.

    @property
    def labels(self) -> list[str]:
        return [
            Figure(written(key)) if type(key) in (int, Fraction) else numbers.outcome_text(key) for key in self.keys
        ]


class Contents(NamedTuple):
    asked: Sequence[tuple[str, Asked | None]]  # Each question with its label.
    rows: Axis
    columns: Axis
    values: Sequence[Sequence[Fraction]]
    measure: str  # "probability", "mean", "variance" or "value".
    show: str = "exactly"
    endless: bool = False
    totals: Sequence[Sequence[int]] | None = None  # The ways in all behind each value, if the style is "ways".

    def transposed(self) -> "Contents":
        totals = None if self.totals is None else list(zip(*self.totals))
        return self._replace(rows=self.columns, columns=self.rows, values=list(zip(*self.values)), totals=totals)


def styled(value: Fraction, style: str, digits: int | None, chance: bool, total: int = 1) -> Figure:
    places = _DIGITS.get(style, 0) if digits is None else digits
    if not chance:
        return Figure(numbers.decimal(value, places) if style == "decimal" else written(value))
    if not value:
        return IMPOSSIBLE
    if style in ("percent", "decimal"):
        return Figure(numbers.share(value.numerator, value.denominator, places, style == "percent"))
    if style == "ways" and total % value.denominator == 0:
        return Figure(f"{written(value * total)}/{written(total)}")
    if style == "odds":
        return Figure(numbers.odds(value, digits))
    return Figure(numbers.one_in(value, places) if style == "one-in" else written(value))


class Table(Mapping[Any, Fraction], Shown):
    """Exact values by (row, column), or by row where there is one column. `render` writes it out."""

    def __init__(self, contents: Contents, style: str, digits: int | None, caption: str | None) -> None:
        self._contents, self._style, self._digits, self._caption = contents, style, digits, caption

    @cached_property
    def _by_key(self) -> dict[Hashable, Fraction]:
        rows, columns = self._contents.rows, self._contents.columns
        return {
            row if columns.kind == "value" else column if rows.kind == "value" else (row, column): value
            for row, values in zip(rows.keys, self._contents.values)
            for column, value in zip(columns.keys, values)
        }

    def __getitem__(self, key: Any) -> Fraction:
        return self._by_key[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._by_key)

    def __len__(self) -> int:
        return len(self._by_key)

    def _cells(self) -> list[list[Figure]]:
        contents, style = self._contents, self._style
        sizes = [value.denominator.bit_length() + 4 * (self._digits or 0) for row in contents.values for value in row]
        limits.spend(sum(5e-6 + 10 * limits.multiplying(bits, bits) for bits in sizes), sum(sizes) * 2)
        chance = contents.measure == "probability"
        totals: Iterable[Iterable[int]] = contents.totals or repeat(repeat(1))
        return [
            [styled(value, style, self._digits, chance, total) for value, total in zip(row, row_totals)]
            for row, row_totals in zip(contents.values, totals)
        ]

    def _corner(self, both: bool) -> str:
        contents = self._contents
        names = [
            contents.show.replace("-", " ") if axis.kind == "outcome" and contents.show != "exactly" else axis.name
            for axis in (contents.rows, contents.columns)
        ]
        named = contents.columns.kind in ("parameter", "outcome")
        return " \\ ".join(filter(None, names[: 1 + (both and named)])) or names[1] * named

    def _title(self) -> str:
        """The caller's caption, or the question in words. A depth is always stated."""
        questions = [(label, asked) for label, asked in self._contents.asked if asked]
        depth = next((asked.depth for _, asked in questions), None)
        if self._caption is not None:
            return self._caption + f" (cut off at depth {depth})" * (depth is not None)
        if len(questions) == 1:
            return questions[0][1].sentence
        return "; ".join(
            asked.title if label == asked.question.text else f"{label}: {asked.title}" for label, asked in questions
        )

    def _blocks(self, layout: Layout) -> list[Block]:
        contents, cells = self._contents, self._cells()
        long = not layout.whole_numbers and any(numbers.shortened(c, 30) != c for row in cells for c in row)
        if long:
            cells = [[Figure(numbers.shortened(cell, 30)) for cell in row] for row in cells]
        rows: list[Sequence[str]] = [[label, *row] for label, row in zip(contents.rows.labels, cells)]
        grid = Grid(
            [self._corner(True), *contents.columns.labels], rows if layout.whole_tables else abridged(rows, _ROWS)
        )
        notes = shortening_note(long)
        if contents.endless and contents.show != "exactly":
            notes.insert(0, Paragraph("The outcomes go on without end; each figure counts all of them."))
        questions = [(label, asked) for label, asked in contents.asked if asked]
        if layout.format != "text" or not questions:
            return [grid._replace(caption=self._title()), *notes]
        grid = grid._replace(caption=self._caption or "")
        if len(contents.asked) == 1:
            return [Heading(questions[0][1].title), Paragraph(questions[0][1].sentence), grid, *notes]
        return [grid, Fields([(label, asked.reading) for label, asked in questions]), *notes]

    def _rows(self) -> Iterable[Sequence[str]]:
        contents = self._contents
        rows = ([label, *row] for label, row in zip(contents.rows.labels, self._cells()))
        return [*[[self._title()]] * bool(self._caption), [self._corner(False), *contents.columns.labels], *rows]

    def _data(self) -> Mapping[str, object]:
        contents, cells = self._contents, self._cells()
        return {
            "questions": [{"label": label, **(asked.data() if asked else {})} for label, asked in contents.asked],
            "caption": self._title(),
            "style": self._style,
            "show": contents.show,
            "rows": {"name": contents.rows.name, "labels": contents.rows.labels},
            "columns": {"name": contents.columns.name, "labels": contents.columns.labels},
            "cells": Lazy(lambda: iter(cells)),
            "values": Lazy(lambda: (list(map(written, row)) for row in contents.values)),
        }

    def __repr__(self) -> str:
        return str(self)
