"""Rows as an xlsx workbook, in which each cell has its type, so that a spreadsheet guesses none.

A figure that a spreadsheet's numbers hold as written is a number. A column with any other, such as 1/6, is text, and
the next column has the nearest numbers.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from importlib.util import find_spec
from io import BytesIO
from itertools import groupby
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.integers import ratio
from exactdice.errors import DiceError
from exactdice.output.document import IMPOSSIBLE, Figure
from exactdice.output.figures import BareFigure
from exactdice.output.numbers import significant
from exactdice.output.shown import Shown

_CELL_SECONDS, _CELL_BYTES = 3e-5, 500  # The price of one cell in openpyxl.
# What Excel holds.
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT, _DIGITS = 1_048_576, 16_384, 32_767, 15
_WIDEST_COLUMN = 40

_NUMBER = re.compile(
    r"(?P<whole>-?[0-9]+)"
    r"(?:/(?P<denominator>[0-9]+)|(?:\.(?P<places>[0-9]+))?(?:e(?P<exponent>[-+]?[0-9]+))?(?P<percent>%?))"
)
# XML has no control characters, so xlsx spells them as _x0001_, and must guard text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class _Cell(NamedTuple):
    value: str | float
    number_format: str = "@"  # That of text.


def require_openpyxl() -> None:
    if not find_spec("openpyxl"):
        raise DiceError('workbooks need openpyxl, the extra `xlsx`: pip install "openpyxl>=3.1"')


def _parts(cell: str) -> re.Match[str] | None:
    """None for a label, however it looks, and for a figure such as `<0.01%` or `5 to 1 on`."""
    return _NUMBER.fullmatch(cell) if type(cell) is Figure else None


def _value(number: re.Match[str]) -> Fraction:
    value = ratio(number[0].removesuffix("%"))
    return value / 100 if number["percent"] else value


def _is_in_range(value: Fraction) -> bool:
    return not value or ratio(Fraction(sys.float_info.min)) <= abs(value) < 10**sys.float_info.max_10_exp


def _must_be_text(cell: str) -> bool:
    """Whether it is a number that a spreadsheet would round."""
    number = _parts(cell)
    if not number:
        return False
    digits = (number["whole"] + (number["places"] or "")).lstrip("-0")
    return bool(number["denominator"]) or len(digits) > _DIGITS or not _is_in_range(_value(number))


def _as_written(cell: str) -> _Cell:
    number = _parts(cell)
    if not number or _must_be_text(cell):
        return _Cell(cell)
    if number["exponent"]:
        return _Cell(float(_value(number)), "General")
    decimals = "." + "0" * len(number["places"]) if number["places"] else ""
    return _Cell(float(_value(number)), f"0{decimals}{number['percent']}")


def _approximate(cell: str) -> _Cell:
    if cell is IMPOSSIBLE:
        return _Cell(0, "General")
    number = _parts(cell)
    if not number:
        return _Cell("")
    value = _value(number)
    # As a number, a chance of 1e-400 would be 0.
    return _Cell(float(value), "General") if _is_in_range(value) else _Cell(significant(value, _DIGITS))


def _section(rows: Sequence[Sequence[str]]) -> Iterator[list[_Cell]]:
    """One table, whose header is its first row of full width. Shorter rows before that are titles."""
    width = max(map(len, rows))
    header_at = [len(row) for row in rows].index(width)
    header, *body = rows[header_at:]
    exact_columns = {column for row in body for column, cell in enumerate(row) if _must_be_text(cell)}

    def cells(row: Sequence[str]) -> Iterator[_Cell]:
        for column, cell in enumerate(row):
            if column not in exact_columns:
                yield _as_written(cell)
            elif row is header:
                yield from (_as_written(cell), _Cell(f"{cell} (approximate)"))
            else:
                yield from (_Cell(cell), _approximate(cell))

    yield from (list(map(_Cell, title)) for title in rows[:header_at])
    yield from (list(cells(row)) for row in (header, *body))


def _sheet(rows: Iterable[Sequence[str]]) -> list[list[_Cell]]:
    """An empty row stands between two tables."""
    sheet: list[list[_Cell]] = []
    for is_table, group in groupby(rows, bool):
        sheet += _section(list(group)) if is_table else [[]]
    count = sum(map(len, sheet))
    limits.spend(count * _CELL_SECONDS, count * _CELL_BYTES)
    if len(sheet) > _MOST_ROWS or any(len(row) > _MOST_COLUMNS for row in sheet):
        raise DiceError(f"a workbook holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} cells, and this has more; use CSV")
    return sheet


def _stored(text: str) -> str:
    stored = _NEEDS_ESCAPE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", text)
    if len(stored) > _LONGEST_TEXT:
        raise DiceError(
            f"a workbook's cell holds {_LONGEST_TEXT:,} characters, and this needs {len(stored):,}; "
            "use CSV, or --as decimal"
        )
    return stored


def _rows(shown: Shown) -> Iterable[Sequence[str]]:
    if isinstance(shown, BareFigure):
        return [["value"], [shown.figure]]
    return shown._rows()


def workbook(shown: Shown) -> bytes:
    """What CSV has of a result, on one sheet."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    if "csv" not in shown._formats:
        raise DiceError(f"this cannot be written as `xlsx`; the formats are {', '.join(shown._formats)}")
    book = Workbook()
    sheet = book.worksheets[0]
    for row_number, row in enumerate(_sheet(_rows(shown)), 1):
        for column_number, (value, number_format) in enumerate(row, 1):
            if value == "":
                continue
            cell = sheet.cell(row_number, column_number)
            cell.number_format = number_format
            if isinstance(value, str):
                cell.value = _stored(value)
                cell.data_type = "s"  # Otherwise =1+1 is stored as a formula, and #N/A as an error.
            else:
                cell.value = value
            if len(row) > 1:
                column = sheet.column_dimensions[get_column_letter(column_number)]
                column.width = max(column.width, min(len(str(value)) + 2, _WIDEST_COLUMN))
    file = BytesIO()
    book.save(file)
    return file.getvalue()
