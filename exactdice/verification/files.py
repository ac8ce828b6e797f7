"""A file as people save it, as rows of text cells."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise, zip_longest
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.decoding import decoded
from exactdice.errors import DiceError
from exactdice.verification.cell_formats import figure_in
from exactdice.verification.figures import cleaned, read
from exactdice.verification.labels import dice_in

# Prices, in seconds unless the name or the comment says otherwise.
_WORKBOOK_BYTE_READ = 3e-7


class Line(NamedTuple):
    place: str
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))


class Sheet(NamedTuple):
    lines: list[Line]
    decimal_commas: bool = False
    notes: tuple[str, ...] = ()
    prose: bool = False  # Lines of text may stand around the table.
    headers: frozenset[str] = frozenset()  # The places of the lines that Markdown marks as the header of a table.


IsOutcome = Callable[[str], bool]  # Whether a cell spells one of the question's labels or tuples.

VECTOR_COLUMNS = ["numerator", "denominator", "double", "hex"]
_DOS_END = b"\x1a"
UNSTORED = "="  # Opens the text of a workbook's cell whose formula has no stored value.


def text_of(data: bytes) -> str | None:
    """None for a workbook. The kind of file is told from its contents, so that standard input works too."""
    limits.check(len(data), limits.FILE_BYTES, "bytes in the file")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DiceError("this is an old or encrypted Excel file; save it as xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        return None
    text = decoded(data.removesuffix(_DOS_END), "the file")
    return re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").rstrip(_DOS_END.decode()))


def _unmarked(cell: str) -> str:
    """A Markdown cell without the emphasis around it. A mark that is escaped is part of its text."""
    opened = cell.lstrip("*_`$")
    bare = opened.rstrip("*_`$")
    return opened[: len(bare) + 1] if bare.endswith("\\") else bare


def _split(text: str, delimiter: str) -> Iterator[Line]:
    if delimiter in "| ":
        for number, line in enumerate(text.split("\n"), 1):
            if delimiter == " ":
                cells = re.split(r"\s{2,}" if re.search(r"\S\s{2,}\S", line) else r"\s+(?!%)", line.strip())
            elif re.fullmatch(r"[-:|+\s]*", line):
                continue
            else:
                parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
                cells = [re.sub(r"\\(.)", r"\1", _unmarked(part.strip())) for part in parts]
            yield Line(f"line {number}", cells)
        return
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    start = 1
    try:
        for cells in reader:
            # A stray quote would swallow the rows after it.
            if any(re.search(rf"\n.*[0-9].*{delimiter}|\n\s*[0-9].*\n", cell) for cell in cells):
                raise DiceError(f"a quotation mark on line {start} is not closed, so the rows after it run together")
            yield Line(f"line {start}", cells)
            start = reader.line_num + 1
    except csv.Error as error:
        raise DiceError(f"line {reader.line_num} of the file cannot be read: {error}") from None


def _ruled_headers(text: str) -> Iterator[str]:
    """A Markdown table opens with its header, over a rule such as `|---|--:|`."""
    lines = ["", *text.split("\n")]
    for number, (before, line, after) in enumerate(zip(lines, lines[1:], lines[2:]), 1):
        if "|" not in before and "|" in line and "-" in after and re.fullmatch(r"[-:|\s]*", after):
            yield f"line {number}"


def _delimited(text: str, is_outcome: IsOutcome) -> Sheet:
    """The delimiter is the one that leaves the most cells readable."""
    sample = "\n".join(line[:2000] for line in text.split("\n", 300)[:300])

    def is_readable(cell: str) -> bool:
        return read(cell, True).value is not None or is_outcome(cell) or dice_in(cleaned(cell)) is not None

    def score(delimiter: str) -> float:
        try:
            rows = [cells for line in _split(sample, delimiter) if len(cells := list(filter(cleaned, line.cells))) > 1]
        except DiceError:
            return -0.5
        readable = [list(map(is_readable, cells)) for cells in rows]
        return sum(sum(row) - 0.9 * (len(row) - sum(row)) for row in readable if any(row))

    declared = re.match(r"sep=([,;\t|])\n", text)
    present = [d for d in "\t;|, " if d in sample] or [","]
    # Where another delimiter stands on every line with a comma, the commas are decimal ones.
    lines = [line for line in sample.split("\n") if re.search("[0-9],[0-9]", line)]
    if lines and any(all(other in line for line in lines) for other in "\t;|") and "," in present:
        present.remove(",")
    delimiter = declared[1] if declared else max(present, key=lambda own: min(score(own), 1 if own == " " else inf))
    found = list(_split("\n" + text[declared.end() :] if declared else text, delimiter))
    commas = any(
        re.search(r"(?<![0-9])0,[0-9]|,([0-9]{1,2}|[0-9]{4,})(?![0-9])", c) for line in found for c in line.cells
    )
    return Sheet(found, commas or delimiter == ";", prose=delimiter == "|", headers=frozenset(_ruled_headers(text)))


class _Object(list[tuple[str, Any]]):
    """A JSON object, with every member kept even if its key is repeated."""


def _cell(value: Any) -> str:
    if isinstance(value, list) and not isinstance(value, _Object):
        return f"[{','.join(map(_cell, value))}]"
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _flat(record: _Object) -> list[tuple[str, Any]]:
    return [pair for key, value in record for pair in (value if isinstance(value, _Object) else [(key, value)])]


def _json_rows(data: Any, notes: list[str], is_outcome: IsOutcome) -> list[list[Any]]:
    if not isinstance(data, list):
        return [[data]]
    if not isinstance(data, _Object):
        if not all(isinstance(item, _Object) for item in data):
            return [list(item) if type(item) is list else [item] for item in data]
        records = [dict(_flat(item)) for item in data]
        header = list(dict.fromkeys(key for record in records for key in record))
        return [header, *([record.get(key) for key in header] for record in records)]
    keys, values = [key for key, _ in data], [value for _, value in data]
    numbered = all(read(key).value is not None or key.startswith("[") for key in keys)
    # One misspelt label does not make the others headings.
    numbered |= any(map(is_outcome, keys))
    if values and all(isinstance(value, _Object) for value in values):
        inner = list(dict.fromkeys(key for value in values for key, _ in value))
        rows = [[key, *map(dict(value).get, inner)] for key, value in data]
        return [["", *inner], *rows] if numbered else [list(row) for row in zip(*rows)]
    tables = [(k, v) for k, v in data if type(v) is list and v and all(isinstance(item, list) for item in v)]
    tables = [(key, table) for key, table in tables if key != "structured"]  # Our own outcomes, a second time.
    if len(tables) == 1 and not numbered:
        heads = [value for key, value in data if key in ("columns", "header") and type(value) is list]
        if len(keys) > 1 + len(heads):
            notes.append(f"Of the JSON object, the list `{tables[0][0]}` was read.")
        return [*heads, *_json_rows(tables[0][1], notes, is_outcome)]
    if values and all(type(value) is list for value in values) and not numbered:
        return [keys, *map(list, zip_longest(*values))]
    return [list(pair) for pair in data] if numbered else _json_rows([data], notes, is_outcome)


def _from_json(text: str, is_outcome: IsOutcome) -> Sheet:
    def loaded(part: str) -> Any:
        # A number stays as it was typed, for its digits are part of the claim.
        return json.loads(part, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=_Object)

    notes: list[str] = []
    try:
        data = loaded(text)
    except json.JSONDecodeError as error:
        if not error.msg.startswith("Extra data"):
            raise DiceError(f"the file is not valid JSON: {error}") from None
        data = []
        for number, line in enumerate(text.split("\n"), 1):
            try:
                data += [loaded(line)] if line.strip() else []
            except json.JSONDecodeError as fault:
                raise DiceError(f"line {number} of the file is not valid JSON: {fault.msg}") from None
    rows = [list(map(_cell, row)) for row in _json_rows(data, notes, is_outcome)]
    headed = bool(rows) and any(read(cell).value is None and not is_outcome(cell) for cell in rows[0][:1])
    # A header is made from the keys, so it is no row of the file.
    first = 0 if headed else 1
    return Sheet([Line(f"row {number}", row) for number, row in enumerate(rows, first)], notes=tuple(notes))


def _stored(cell: Any, source: Any, sheet: str) -> str:
    value = cell.value
    if value is None and source.data_type == "f" and cell.data_type not in ("s", "str"):
        return f"{UNSTORED}{source.coordinate} of sheet `{sheet}`"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    return figure_in(value, cell.number_format or "")


def check_stored(text: str) -> None:
    """Such a formula matters only in a cell that is judged."""
    if re.fullmatch(rf"{UNSTORED}[A-Z]+[0-9]+ of sheet `.*`", text):
        raise DiceError(
            f"the formula in cell {text[1:]} has no stored value; "
            "open the workbook in a spreadsheet program and save it, so that its formulas are worked out"
        )


def _workbook_lines(values: Any, formulas: Any) -> Iterator[Line]:
    seen = 0
    for number, (row, written) in enumerate(zip(values.iter_rows(), formulas.iter_rows()), 1):
        seen += len(row) + 1
        limits.check(seen, 10 * limits.CELLS, "cells in the file")
        yield Line(f"row {number}", [_stored(cell, source, values.title) for cell, source in zip(row, written)])


def _without_approximations(lines: Iterable[Line]) -> Iterator[Line]:
    """Our own workbook follows each column of exact figures with the nearest numbers. An empty row ends a table."""
    copies: set[int] = set()
    for line in lines:
        if not any(line.cells):
            copies = set()
        copies |= {i for i, (left, cell) in enumerate(pairwise(line.cells), 1) if cell == f"{left} (approximate)"}
        yield Line(line.place, [cell for i, cell in enumerate(line.cells) if i not in copies])


def _from_workbook(data: bytes, wanted: str | None) -> Sheet:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise DiceError('workbooks need openpyxl, the extra `xlsx`: pip install "openpyxl>=3.1"') from None
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        limits.check(size, 2 * limits.FILE_BYTES, "bytes in the unpacked workbook")
        limits.spend(size * _WORKBOOK_BYTE_READ)
        with warnings.catch_warnings(action="ignore"):
            books = [load_workbook(io.BytesIO(data), read_only=True, data_only=stored) for stored in (True, False)]
            titles = [sheet.title for sheet in books[0].worksheets]
            if wanted is not None and wanted not in titles:
                raise DiceError(f"the workbook has no sheet `{wanted}`; its sheets are {', '.join(titles)}")
            sheets = {}
            for title in titles if wanted is None else [wanted]:
                for book in books:
                    book[title].reset_dimensions()  # Some programs store a size that is too small.
                sheets[title] = list(_without_approximations(_workbook_lines(books[0][title], books[1][title])))
    except DiceError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise DiceError(f"the file is not an xlsx workbook that can be read: {error}") from None
    figured = [title for title, lines in sheets.items() if any(_figures(line.cells) > 1 for line in lines)]
    chosen = figured or list(sheets)[:1]
    if len(chosen) != 1:
        raise DiceError(f"the workbook has figures on several sheets; choose one with --sheet: {', '.join(chosen)}")
    [title] = chosen
    notes = (f"Of {len(titles)} sheets, `{title}` was read.",) if len(titles) > 1 else ()
    return Sheet(sheets[title], notes=notes)


def _figures(cells: Iterable[str]) -> int:
    return sum(read(cell).value is not None for cell in cells)


def _without_long_fractions(text: str) -> str:
    """The numerators and denominators of our own test vectors may be longer than a figure can be."""
    if ",".join(VECTOR_COLUMNS) not in text.partition("\n")[0]:
        return text
    return re.sub(rf"(?<![0-9])[0-9]{{{limits.NUMBER_DIGITS // 2},}}", "long", text)


def sheet_of(data: bytes, text: str | None, sheet: str | None, is_outcome: IsOutcome) -> Sheet:
    """`text` is that of `text_of`."""
    if text is None:
        found = _from_workbook(data, sheet)
    elif sheet is not None:
        raise DiceError("--sheet applies only to an xlsx workbook")
    else:
        # Lines of a Markdown fence, and comments above JSON, become blank so that the others keep their numbers.
        text = re.sub(r"(?m)^(```\w*|//.*)[ \t]*$", "", text)
        text = _without_long_fractions(text)
        limits.check(text.count("\n"), 10 * limits.CELLS, "lines in the file")
        limits.check(sum(map(text.count, ",;\t|")), 20 * limits.CELLS, "cells in the file")
        is_json = re.match(r"\s*(\{|\[\s*([\[{\"\]]|[-0-9][^\n\]]*\]\s*(\n|$)))", text)
        try:
            found = _from_json(text, is_outcome) if is_json else _delimited(text, is_outcome)
        except RecursionError:
            raise DiceError("the JSON is nested far more deeply than a table of figures is") from None
    lines = [Line(line.place, cells) for line in found.lines if any(cells := list(map(cleaned, line.cells)))]
    limits.check(len(lines), limits.CELLS + 100, "rows in the file")
    return found._replace(lines=lines)
