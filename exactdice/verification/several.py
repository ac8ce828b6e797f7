"""Several tables in one file are told apart, and never merged."""

import re
from typing import NamedTuple

from exactdice.errors import DiceError
from exactdice.verification.figures import read
from exactdice.verification.files import IsOutcome, Line, Sheet
from exactdice.verification.layouts import SUMMARY

_LISTED = 12


class _Table(NamedTuple):
    title: str
    start: int  # Its first line, which may be its title.
    header: Line


def _follows(line: Line, earlier: Line) -> bool:
    """Whether no blank line stands between the two."""
    return int(line.place.split()[-1]) - int(earlier.place.split()[-1]) == 1


def _tables(sheet: Sheet, is_outcome: IsOutcome) -> list[_Table]:
    def has_figures(line: Line) -> bool:
        return any(read(cell, True).value is not None for cell in line.filled[1:])

    def is_data(line: Line) -> bool:
        first = line.filled[0]
        return has_figures(line) and (is_outcome(first) or bool(re.match(r"[-+.<>≤≥\[(d]?[0-9]", first)))

    lines, found, last_data = sheet.lines, list[_Table](), -1
    for place, line in enumerate(lines[:-1]):
        filled, following = line.filled, lines[place + 1]
        repeats = bool(found) and line.cells == found[-1].header.cells
        if is_data(line) and not repeats and not (sheet.prose and not _follows(following, line)):
            last_data = place
            continue
        if len(filled) < 2 or not is_data(following) or (SUMMARY.fullmatch(filled[0]) and has_figures(line)):
            continue
        apart = place > last_data + 1 or not _follows(line, lines[last_data])
        # A header that is repeated with no break is that of a new page, and a row with figures may be a slip.
        is_row = has_figures(line) or read(filled[0]).value is not None or is_outcome(filled[0])
        if (found or last_data >= 0) and (is_row or repeats) and not apart:
            continue
        titles = [i for i in range(last_data + 1, place) if len(lines[i].filled) == 1]
        marked = [i for i in titles if lines[i].filled[0].startswith("#")] or titles
        title = lines[marked[-1]].filled[0].strip("#*_: ") if marked else ""
        found.append(_Table(title, marked[-1] if marked else place, line))
    return found


def chosen_table(sheet: Sheet, wanted: str | None, is_outcome: IsOutcome) -> Sheet:
    """`wanted` is a table's number or its title."""
    tables = _tables(sheet, is_outcome)
    if len(tables) < 2 and wanted in (None, "1"):
        return sheet
    names = [f"{number} (`{own.title or own.header.place}`)" for number, own in enumerate(tables, 1)]
    listing = ", ".join(names[:_LISTED]) + ", ..." * (len(names) > _LISTED)
    if wanted is None:
        raise DiceError(f"the file has {len(tables)} tables; choose one with --table: {listing}")
    titled = [place for place, own in enumerate(tables) if own.title.casefold() == wanted.strip().casefold()]
    numbered = [place for place in range(len(tables)) if str(place + 1) == wanted]
    matches = numbered or titled
    if len(matches) != 1:
        raise DiceError(f"--table `{wanted}` names {len(matches) or 'none'} of the file's tables: {listing or 1}")
    [place] = matches
    start = tables[place].start if place else 0
    stop = tables[place + 1].start if tables[place + 1 :] else None
    note = f"Of {len(tables)} tables, {names[place]} was read."
    return sheet._replace(lines=sheet.lines[start:stop], notes=(*sheet.notes, note))
