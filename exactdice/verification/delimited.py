"""CSV, TSV, Markdown tables and columns set apart by blanks, as rows of text cells."""

import csv
import io
import re
from collections.abc import Iterator

from exactdice.errors import DiceError
from exactdice.verification.axis_labels import dice_in
from exactdice.verification.figures import cleaned, read
from exactdice.verification.lines import IsOutcome, Line, TextSheet

_DECIMAL_COMMA = re.compile(r"(?<![0-9])0,[0-9]|,([0-9]{1,2}|[0-9]{4,})(?![0-9])")  # It cannot mark thousands.


def _unmarked(cell: str) -> str:
    """A Markdown cell without the emphasis around it. A mark that is escaped is part of its text."""
    opened = cell.lstrip("*_`$")
    bare = opened.rstrip("*_`$")
    return opened[: len(bare) + 1] if bare.endswith("\\") else bare


def _split(text: str, delimiter: str) -> Iterator[Line]:
    if delimiter == " ":
        return _split_at_blanks(text)
    if delimiter == "|":
        return _split_markdown(text)
    return _split_csv(text, delimiter)


def _split_at_blanks(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.split("\n"), 1):
        # Where a line has wider gaps, a single blank is part of a cell.
        gap = r"\s{2,}" if re.search(r"\S\s{2,}\S", line) else r"\s+(?!%)"
        yield Line(f"line {number}", re.split(gap, line.strip()))


def _split_markdown(text: str) -> Iterator[Line]:
    for number, line in enumerate(text.split("\n"), 1):
        is_rule = re.fullmatch(r"[-:|+\s]*", line)
        if not is_rule:
            parts = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            yield Line(f"line {number}", [re.sub(r"\\(.)", r"\1", _unmarked(part.strip())) for part in parts])


def _split_csv(text: str, delimiter: str) -> Iterator[Line]:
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


def _likeliest_delimiter(text: str, is_outcome: IsOutcome) -> str:
    r"""The delimiter that leaves the most cells readable, and the fewest unreadable.

    >>> _likeliest_delimiter("2;0,028\n3;0,074", lambda cell: False)
    ';'
    """
    sample = "\n".join(line[:2000] for line in text.split("\n", 300)[:300])

    def is_readable(cell: str) -> bool:
        return read(cell, True).value is not None or is_outcome(cell) or dice_in(cleaned(cell)) is not None

    def score(delimiter: str) -> float:
        try:
            rows = [list(filter(cleaned, line.cells)) for line in _split(sample, delimiter)]
        except DiceError:
            return -0.5
        points = 0.0
        for cells in rows:
            if len(cells) > 1 and (readable := sum(map(is_readable, cells))):
                points += readable - 0.9 * (len(cells) - readable)
        # Blanks stand in files of every kind, so they win only where nothing else fits.
        return min(points, 1) if delimiter == " " else points

    present = [delimiter for delimiter in "\t;|, " if delimiter in sample] or [","]
    # Where another delimiter stands on every line with a comma, the commas are decimal ones.
    lines = [line for line in sample.split("\n") if re.search("[0-9],[0-9]", line)]
    if lines and any(all(other in line for line in lines) for other in "\t;|"):
        present.remove(",")
    return max(present, key=score)


def from_delimited(text: str, is_outcome: IsOutcome) -> TextSheet:
    if declared := re.match(r"sep=([,;\t|])\n", text):
        delimiter = declared[1]
        lines = list(_split("\n" + text[declared.end() :], delimiter))
    else:
        delimiter = _likeliest_delimiter(text, is_outcome)
        lines = list(_split(text, delimiter))
    decimal_commas = delimiter == ";" or any(_DECIMAL_COMMA.search(cell) for line in lines for cell in line.cells)
    return TextSheet(lines, decimal_commas, prose=delimiter == "|", headers=frozenset(_ruled_headers(text)))
