"""A file as people save it: its format is told from its contents, and it is read into rows of text cells."""

import re

from exactdice import limits
from exactdice.decoding import decoded
from exactdice.errors import DiceError
from exactdice.verification.delimited import from_delimited
from exactdice.verification.figures import cleaned
from exactdice.verification.json_rows import from_json
from exactdice.verification.lines import IsOutcome, Line, TextSheet
from exactdice.verification.xlsx import from_workbook

VECTOR_COLUMNS = ["numerator", "denominator", "double", "hex"]
_DOS_END = b"\x1a"


def text_of(data: bytes) -> str | None:
    """The text of a file, or None for a workbook. Standard input has no name, so the contents decide."""
    limits.check(len(data), limits.FILE_BYTES, "bytes in the file")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise DiceError("this is an old or encrypted Excel file; save it as xlsx or CSV")
    if data.startswith(b"PK\x03\x04"):
        return None
    text = decoded(data.removesuffix(_DOS_END), "the file")
    return re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").rstrip(_DOS_END.decode()))


def _without_long_fractions(text: str) -> str:
    """The numerators and denominators of our own test vectors may be longer than a figure can be."""
    if ",".join(VECTOR_COLUMNS) not in text.partition("\n")[0]:
        return text
    return re.sub(rf"(?<![0-9])[0-9]{{{limits.NUMBER_DIGITS // 2},}}", "long", text)


def _from_text(text: str, is_outcome: IsOutcome) -> TextSheet:
    # Lines of a Markdown fence, and comments above JSON, become blank so that the others keep their numbers.
    text = re.sub(r"(?m)^(```\w*|//.*)[ \t]*$", "", text)
    text = _without_long_fractions(text)
    limits.check(text.count("\n"), 10 * limits.CELLS, "lines in the file")
    limits.check(sum(map(text.count, ",;\t|")), 20 * limits.CELLS, "cells in the file")
    is_json = re.match(r"\s*(\{|\[\s*([\[{\"\]]|[-0-9][^\n\]]*\]\s*(\n|$)))", text)
    try:
        return from_json(text, is_outcome) if is_json else from_delimited(text, is_outcome)
    except RecursionError:
        raise DiceError("the JSON is nested far more deeply than a table of figures is") from None


def sheet_of(data: bytes, text: str | None, title: str | None, is_outcome: IsOutcome) -> TextSheet:
    """The rows that are not empty, with clean cells. `text` is that of `text_of`, and `title` that of --sheet."""
    if text is None:
        sheet = from_workbook(data, title)
    elif title is not None:
        raise DiceError("--sheet applies only to an xlsx workbook")
    else:
        sheet = _from_text(text, is_outcome)
    lines = []
    for line in sheet.lines:
        cells = list(map(cleaned, line.cells))
        if any(cells):
            lines.append(Line(line.place, cells))
    limits.check(len(lines), limits.CELLS + 100, "rows in the file")
    return sheet._replace(lines=lines)
