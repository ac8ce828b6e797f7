"""Several tables in one file are told apart, and never merged."""

import re
from itertools import pairwise
from typing import NamedTuple

from exactdice.errors import DiceError
from exactdice.verification.axis_labels import dice_in
from exactdice.verification.figures import read
from exactdice.verification.layouts import SUMMARY
from exactdice.verification.lines import IsOutcome, Line, TextSheet

_LISTED = 12  # The tables that a message names.
_WHOLE_LABEL = re.compile(r"(?:\w+ ?= ?|[≤≥]|[<>]=)? ?[-+]?[0-9]+\+?")


class _TableHead(NamedTuple):
    title: str
    start: int  # Its first line, which may be its title.
    header: Line
    is_horizontal: bool  # Its values run along the header, and each row below starts with a word.


def _follows(line: Line, earlier: Line) -> bool:
    """Whether no blank line stands between the two."""
    return int(line.place.split()[-1]) - int(earlier.place.split()[-1]) == 1


def _has_figures(line: Line) -> bool:
    return any(read(cell, True).value is not None for cell in line.filled[1:])


class _TableFinder:
    """Finds the tables of a sheet, from its first line to its last."""

    def __init__(self, sheet: TextSheet, is_outcome: IsOutcome) -> None:
        self.sheet, self.is_outcome = sheet, is_outcome
        self.tables: list[_TableHead] = []
        self.last_data = -1
        for place, (line, following) in enumerate(pairwise(sheet.lines)):
            if self._heads_horizontal(place, line, following):
                self._open(place, is_horizontal=True)
                self.last_data = place
            elif self._is_row(line, following):
                self.last_data = place
            elif self._heads_vertical(place, line, following):
                self._open(place, is_horizontal=False)

    def _open(self, place: int, is_horizontal: bool) -> None:
        """Note a table whose header is at this line. Its title is the last lone cell above, a `#` heading if any."""
        lines = self.sheet.lines
        titles = [i for i in range(self.last_data + 1, place) if len(lines[i].filled) == 1]
        marked = [i for i in titles if lines[i].filled[0].startswith("#")] or titles
        title, start = "", place
        if marked:
            start = marked[-1]
            title = lines[start].filled[0].strip("#*_: ")
        self.tables.append(_TableHead(title, start, lines[place], is_horizontal))

    def _is_data(self, line: Line) -> bool:
        first = line.filled[0]
        return _has_figures(line) and (self.is_outcome(first) or bool(re.match(r"[-+.<>≤≥\[(d]?[0-9]", first)))

    def _is_label(self, cell: str) -> bool:
        """Whether it names an outcome or a whole value, as a chance does not."""
        return bool(_WHOLE_LABEL.fullmatch(cell) or dice_in(cell) or self.is_outcome(cell))

    def _repeats_header(self, line: Line) -> bool:
        return bool(self.tables) and line.cells == self.tables[-1].header.cells

    def _is_apart(self, place: int) -> bool:
        """Whether a blank line or text stands between this line and the last figures."""
        lines = self.sheet.lines
        return place > self.last_data + 1 or not _follows(lines[place], lines[self.last_data])

    def _is_row(self, line: Line, following: Line) -> bool:
        if self._repeats_header(line) or line.place in self.sheet.headers:
            return False
        if self._is_data(line):
            return not self.sheet.prose or _follows(following, line)
        in_horizontal = bool(self.tables) and self.tables[-1].is_horizontal
        return in_horizontal and _has_figures(line) and not self._is_data(following)

    def _heads_vertical(self, place: int, line: Line, following: Line) -> bool:
        """Whether this line is the header of a new table with one row for each value."""
        first = line.filled[0]
        if len(line.filled) < 2 or not self._is_data(following) or (SUMMARY.fullmatch(first) and _has_figures(line)):
            return False
        # A header that is repeated with no break is that of a new page, and a row with figures may be a slip.
        may_be_row = _has_figures(line) or read(first).value is not None or self.is_outcome(first)
        is_first = not self.tables and self.last_data < 0
        return is_first or self._is_apart(place) or not (may_be_row or self._repeats_header(line))

    def _heads_horizontal(self, place: int, line: Line, following: Line) -> bool:
        """Whether this line is the header of a new table whose values run along it."""
        corner, heads = line.cells[0], list(filter(None, line.cells[1:]))
        if not heads or not _has_figures(following) or self._is_label(following.filled[0]):
            return False
        are_labels = all(map(self._is_label, heads)) and len(set(heads)) == len(heads)
        if not are_labels and any(read(cell, True).value is None for cell in heads):
            return False
        if self._is_data(following) and not (are_labels and self._is_label(corner) and "%" in following.filled[0]):
            return False
        if line.place in self.sheet.headers:
            return True
        if len(heads) < 2 or self.sheet.headers:
            return False
        if not self.tables and self.last_data < 0:
            return not self._is_data(line) or are_labels
        is_like_last = bool(self.tables) and self.tables[-1].is_horizontal and corner == self.tables[-1].header.cells[0]
        if is_like_last and (corner or are_labels):
            return self._is_apart(place) or not self._repeats_header(line)
        return are_labels and self._is_apart(place)


def chosen_table(sheet: TextSheet, wanted: str | None, is_outcome: IsOutcome) -> TextSheet:
    """The sheet with only the table that `wanted` names, by its number or its title."""
    tables = _TableFinder(sheet, is_outcome).tables
    if len(tables) < 2 and wanted in (None, "1"):
        return sheet
    names = [f"{number} (`{table.title or table.header.place}`)" for number, table in enumerate(tables, 1)]
    listing = ", ".join(names[:_LISTED]) + ", ..." * (len(names) > _LISTED)
    if wanted is None:
        raise DiceError(f"the file has {len(tables)} tables; choose one with --table: {listing}")
    titled = [place for place, table in enumerate(tables) if table.title.casefold() == wanted.strip().casefold()]
    numbered = [place for place in range(len(tables)) if str(place + 1) == wanted]
    matches = numbered or titled
    if len(matches) != 1:
        raise DiceError(f"--table `{wanted}` names {len(matches) or 'none'} of the file's tables: {listing or 1}")
    [place] = matches
    start = tables[place].start if place else 0
    stop = tables[place + 1].start if tables[place + 1 :] else None
    note = f"Of {len(tables)} tables, {names[place]} was read."
    return sheet._replace(lines=sheet.lines[start:stop], notes=(*sheet.notes, note))
