"""What the rows of a file mean: a row a point, or a grid. Whatever is not read as a figure is named."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import Number, plain, written
from exactdice.errors import DiceError
from exactdice.verification.columns import FIGURE, OUT_OF, OUTCOME, TRIALS, Columns, name_of
from exactdice.verification.figures import read, whole_number
from exactdice.verification.files import VECTOR_COLUMNS, Line, Sheet, check_stored
from exactdice.verification.judging import AT_LEAST, AT_MOST
from exactdice.verification.labels import DiceLabel, Uses, dice_in, is_one_number, is_share
from exactdice.verification.spellings import Spellings

# Prices, in seconds unless the name or the comment says otherwise.
_FILE_CELL_READ = 4e-5

SUMMARY = re.compile(r"(totals?|sum|mean|average|variance|std|standard dev\w*|remainder)\b.*", re.IGNORECASE)
_TAILS = {
    AT_LEAST: r"(?:≥|>=|at least) ?(-?[0-9]+)|(-?[0-9]+) ?(?:\+|or more|or higher|or better)",
    AT_MOST: r"(?:≤|<=|at most) ?(-?[0-9]+)|(-?[0-9]+) (?:or less|or fewer|or lower)",
}
_LISTED = 4  # The labels that a message names.
_THOUSAND = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_PATTERN = re.compile(r"[\[(]([0-9]{1,9}(, ?[0-9]{1,9})*),?[\])]")


class Entry(NamedTuple):
    """One cell that holds a figure, with what it is a figure for."""

    place: str
    keys: dict[str, Any]  # The parameters, and the outcome if there is one.
    text: str
    heading: str = ""
    trials: int | None = None
    tail: str = ""
    out_of: int | None = None  # For a number of ways.


def _bounded(text: str) -> tuple[str, str]:
    """`1+` or `≤1` as the number and its tail."""
    for tail, pattern in _TAILS.items():
        if found := re.fullmatch(pattern, text, re.IGNORECASE):
            return found[1] or found[2], tail
    return text, ""


def _a_value_of(name: str) -> str:
    return "an outcome" if name == OUTCOME else f"a value of `{name}`"


class Reader:
    def __init__(
        self, sheet: Sheet, names: Sequence[str], fixed: Mapping[str, Number], spellings: Spellings, uses: Uses
    ) -> None:
        """`names` are the parameters that have no value yet, with OUTCOME for a distribution."""
        self.sheet, self.names, self.fixed, self.notes = sheet, names, fixed, list(sheet.notes)
        self.spellings, self.uses = spellings, uses
        self.counts = False
        self.skipped: list[Line] = []
        lines: list[Line] = []
        for line in sheet.lines:
            comment = line.cells[0].startswith("#") and not re.fullmatch(
                r"#( ?(of )?\w+|[A-Z/0]+[!?]?|#+)?", line.cells[0]
            )
            (self.skipped if comment and not spellings.is_outcome(line.cells[0]) else lines).append(line)
        width = max((len(line.cells) for line in lines), default=0)
        limits.check(width, limits.CELLS // 10, "columns in the file")
        limits.check(width * len(lines), 20 * limits.CELLS, "cells in the file")
        limits.spend(sum(len(line.cells) for line in lines) * _FILE_CELL_READ)
        rows = [line.cells + [""] * (width - len(line.cells)) for line in lines]
        used = [i for i in range(width) if any(row[i] for row in rows)]
        self.lines = [Line(line.place, [row[i] for i in used]) for line, row in zip(lines, rows)]

    def key(self, text: str, name: str = OUTCOME) -> Any:
        """A parameter's value or an outcome: `5` or `n = 5`, or else the dice of `5d6`, `5 dice` or `d8`. Else None."""
        if text.isascii() and text.isdigit() and len(text) < 19:
            return int(text)
        if name == OUTCOME and (spelt := self.spellings.outcome(text)) is not None:
            return spelt
        if name == OUTCOME and (sizes := _PATTERN.fullmatch(text)):
            return tuple(map(int, sizes[1].split(",")))
        text, _ = _bounded(text.removesuffix(":"))
        if dice := dice_in(text):
            return dice
        labelled = re.fullmatch(rf"{re.escape(name)} ?[=:] ?(.+)", text, re.IGNORECASE)
        stated = read(labelled[1] if labelled else text, self.sheet.decimal_commas)
        return None if stated.value is None or not re.search("[0-9]", text) or text[0] in "<>" else plain(stated.value)

    def _checked_key(self, place: str, text: str, name: str, takes_shares: bool) -> Any:
        check_stored(text)
        key = self.key(text, name)
        is_number = isinstance(key, int | Fraction) and not text.isdigit()
        if key is None or (is_number and not is_one_number(text, self.sheet.decimal_commas)):
            what = f"`{text[:40]}` is not" if text else "an empty cell stands for"
            raise DiceError(f"{place}: {what} {_a_value_of(name)}")
        if is_number and is_share(text) and not takes_shares:
            raise DiceError(
                f"{place}: `{text[:40]}` is written as a chance, which is unclear as {_a_value_of(name)}; "
                "write the number alone"
            )
        return key

    def keys(self, labels: Sequence[tuple[str, str]], name: str) -> list[Any]:
        """What the labels along one side of a table mean. Each comes as its place and its text."""
        takes_shares = self.uses.may_be_share(name)
        keys = [self._checked_key(place, text, name, takes_shares) for place, text in labels]
        dice = {key: label for key, label in zip(keys, labels) if isinstance(key, DiceLabel)}
        if not dice:
            return keys
        values = self.uses.values_of(list(dice), name)
        if not values:
            places, texts = zip(*dice.values())
            listed = ", ".join(f"`{text}`" for text in texts[:_LISTED]) + ", ..." * (len(texts) > _LISTED)
            raise DiceError(
                f"{places[0]}: the dice {listed} do not give {_a_value_of(name)} in this question; "
                "write the number alone"
            )
        last, (_, text) = dice.popitem()
        self.notes.append(f"`{text}` is read as {name.removeprefix('the ')} = {values[last]}.")
        return [values[key] if isinstance(key, DiceLabel) else key for key in keys]

    def check_thousands(self, lines: Sequence[Line], column: int) -> None:
        """Among whole numbers, `1.000` may be one or a thousand."""
        dotted = [line for line in lines if re.search(r"[0-9][.,][0-9]", line.cells[column])]
        doubtful = dotted and all(_THOUSAND.fullmatch(line.cells[column]) for line in dotted)
        if doubtful and (len(dotted) < len(lines) or self.sheet.decimal_commas):
            text = dotted[0].cells[column]
            raise DiceError(f"{dotted[0].place}: `{text}` may be a decimal, or may mark thousands; write it plainly")

    def tail_of(self, cell: str, name: str) -> str:
        """Only an outcome has one. Over a parameter, `3+` repeats the question's own comparison."""
        return _bounded(cell)[1] if name == OUTCOME and not self.spellings.is_outcome(cell) else ""

    def is_figure(self, cell: str) -> bool:
        return self.key(cell) is not None or read(cell).value is not None

    def body(self, lines: Sequence[Line], header: Line | None) -> Iterator[Line]:
        """The rows of figures, without lines of text, sums, and the header where it is repeated."""
        for line in lines:
            filled = line.filled
            wordy = not re.match(r"[-+.<>\[(]?[0-9]", filled[0]) or (self.sheet.prose and not self.is_figure(filled[0]))
            prose = wordy and len(line.cells) > 1 and (len(filled) == 1 or not any(map(self.is_figure, filled)))
            if self.spellings.is_outcome(filled[0]) and not (header and line.cells == header.cells):
                yield line
            elif header and line is lines[0] and not re.search("[0-9]", "".join(filled)):
                # A row of units belongs to the header.
                header.cells[:] = [f"{name} %" if "%" in unit else name for name, unit in zip(header.cells, line.cells)]
                self.skipped.append(line)
            elif prose or (header and line.cells == header.cells) or SUMMARY.fullmatch(filled[0]):
                self.skipped.append(line)
            else:
                yield line

    def all_notes(self) -> list[str]:
        shown = [f"{line.place} (`{' '.join(line.filled)[:40]}`)" for line in self.skipped]
        if not shown:
            return list(self.notes)
        return [*self.notes, f"Not read as figures: {'; '.join(shown)}."]

    def names_columns(self) -> bool:
        """Whether the file is no grid after all: it is empty, or a header gives each of two names its own column."""
        wanted = {name.removeprefix("the ").casefold() for name in self.names}
        headed = any(wanted <= set(map(str.casefold, line.cells)) for line in self.lines[:20])
        return not self.lines or (headed and len(wanted) > 1 and len(self.lines[0].cells) <= len(wanted) + 2)

    def axes(self, rows: str | None, cols: str | None) -> tuple[str, str]:
        """The names down the side and along the top. One that is left out is the one name that remains."""
        down, across = (name_of(w, self.names, flag) if w else "" for w, flag in ((rows, "--rows"), (cols, "--cols")))
        rest = [name for name in self.names if name not in (down, across)]
        if len(rest) == 1 and not (down and across):
            return down or rest[0], across or rest[0]
        if rest or down == across:
            names = ", ".join(self.names)
            raise DiceError(f"a grid has one of {names} as --rows and another as --cols; any others need --set")
        return down, across

    def grid(self, rows: str | None, cols: str | None) -> list[Entry]:
        down, across = self.axes(rows, cols)

        def heads(line: Line) -> bool:
            return any(line.cells[1:]) and all(self.key(cell, across) is not None for cell in line.cells[1:] if cell)

        start = next((i for i, line in enumerate(self.lines) if heads(line)), None)
        if start is None:
            raise DiceError(f"no row of the file lists values of `{across}` after its first cell, to head the grid")
        if down and start + 1 < len(self.lines):
            # A title such as `Table 3,2024` looks like a head too.
            title, later = self.lines[start], self.lines[start + 1]
            if heads(later) and not self.is_figure(later.cells[0]) and len(later.filled) > len(title.filled):
                start += 1
        header = self.lines[start]
        cornerless = self.key(header.cells[0], across) is not None and not (
            down and re.search("[a-zA-Z]", header.cells[0])
        )
        if down and cornerless:
            raise DiceError(f"{header.place} should head the grid with values of `{across}`, but starts with a number")
        corner = re.split(r" ?[\\/] ?", header.cells[0].casefold())[0]
        if down and corner == across.casefold() != down.casefold() and corner != header.cells[0].casefold():
            raise DiceError(
                f"the grid's corner `{header.cells[0]}` puts `{across}` down the side; swap --rows and --cols"
            )
        self.skipped += self.lines[:start]
        lines = list(self.body(self.lines[start + 1 :], header))
        columns = [
            column
            for column in range(0 if cornerless else 1, len(header.cells))
            if any(line.cells[column] for line in [header, *lines])
        ]
        tops = self.keys([(header.place, header.cells[column]) for column in columns], across)
        sides: list[dict[str, Any]] = [{}] * len(lines)
        if down:
            sides = [{down: key} for key in self.keys([(line.place, line.cells[0]) for line in lines], down)]
        heading = "%" * ("%" in header.cells[0])
        entries = []
        for line, side in zip(lines, sides):
            for column, top in zip(columns, tops):
                place = f"{line.place}, column {column + 1}"
                tail = self.tail_of(header.cells[column], across) or self.tail_of(line.cells[0], down)
                entries.append(Entry(place, {**side, across: top}, line.cells[column], heading, tail=tail))
        return entries

    def _only_heads(self, place: int) -> bool:
        """Whether cells that read as values are headings, as in `2d6, chance` or `total, 2d6, 3d6`."""
        cells, below = self.lines[place].cells, self.lines[place + 1 : place + 2]
        if not below or any(read(cell).value is not None or self.spellings.is_outcome(cell) for cell in cells):
            return False
        return re.sub("[0-9]+", "0", cells[0]) != re.sub("[0-9]+", "0", below[0].cells[0])

    def _may_be_data(self, place: int, wide: Sequence[int]) -> bool:
        """A row with a figure is no header, though its first cell cannot be read."""
        first, *others = self.lines[place].cells
        figures = [cell for cell in others if re.search("[0-9]", cell) and read(cell).value is not None]
        is_title = place == wide[0] and not re.search("[0-9]", first[:1]) and all(map(str.isdigit, figures))
        return bool(figures) and not is_title

    def header_and_body(self) -> tuple[Line | None, list[Line]]:
        """The header is the last row of several cells above the first figures."""
        wide = [i for i, line in enumerate(self.lines) if len(line.filled) >= min(2, len(line.cells))]
        above = None
        for place in wide:
            numbers = list(map(self.is_figure, self.lines[place].filled))
            if (numbers[0] or sum(numbers) > 1) and not self._only_heads(place):
                break
            above = place
        while above is not None and self._may_be_data(above, wide):
            above = next((place for place in reversed(wide) if place < above), None)
        if above is None:
            return None, list(self.body(self.lines, None))
        self.skipped += self.lines[:above]
        return self.lines[above], list(self.body(self.lines[above + 1 :], self.lines[above]))

    def listing(self, chosen: Sequence[str], simulated: bool) -> list[Entry]:
        """A row a point."""
        header, lines = self.header_and_body()
        if not lines:
            return []
        first = lines[0].cells
        named = max(place for place, cell in enumerate(header.cells, 1) if cell) if header else len(first)
        longer = [line for line in lines if sum(map(self.is_figure, filter(None, line.cells[named:]))) > 1]
        if longer and 2 * len(longer) <= len(lines):
            raise DiceError(f"{longer[0].place} has more figures than the header has columns; is a line break lost?")
        if len(self.names) == 2 and not header and not self.is_figure(first[0]) and all(map(self.is_figure, first[1:])):
            words = [name.removeprefix("the ") for name in self.names]
            down, across = sorted(words, key=lambda word: word.casefold() != first[0][: len(word)].casefold())
            raise DiceError(f"this file looks like a grid; say which way it runs, as in --rows {down} --cols {across}")
        columns = Columns(header.cells if header else [""] * len(first), [line.cells for line in lines], self.names)
        if not chosen and header and header.cells[-len(VECTOR_COLUMNS) :] == VECTOR_COLUMNS:
            chosen = ["hex"]
        for choice in chosen:
            columns.choose(choice)
        columns.match_names(list(self.fixed), lambda cell, name: isinstance(self.key(cell, name), int | tuple | str))
        columns.match_figures(simulated)
        if unread := columns.free:
            self.notes.append(
                f"The figures are in {columns.titles[columns.found[FIGURE]]}; not checked: {columns.listed(unread)}."
            )
        self.counts, figure, trials = columns.counts, columns.found.pop(FIGURE), columns.found.pop(TRIALS, None)
        out_of, outcomes = columns.found.pop(OUT_OF, None), columns.found.get(OUTCOME)
        for column in columns.found.values():
            self.check_thousands(lines, column)
        found = []
        keys_by_name = {
            name: self.keys([(line.place, line.cells[column]) for line in lines], name)
            for name, column in columns.found.items()
        }
        for row, line in enumerate(lines):
            keys = {name: column[row] for name, column in keys_by_name.items()}
            count = None if trials is None else whole_number(line.cells[trials])
            if trials is not None and not count:
                raise DiceError(f"{line.place}: `{line.cells[trials][:40]}` is not a number of trials")
            for name, value in self.fixed.items():
                if keys.get(name, value) != value:
                    raise DiceError(
                        f"{line.place} has {name} = {written(keys[name])}, but --set gives {written(value)}"
                    )
            tail = "" if outcomes is None else self.tail_of(line.cells[outcomes], OUTCOME)
            total = None if out_of is None else whole_number(line.cells[out_of])
            found.append(Entry(line.place, keys, line.cells[figure], columns.headings[figure], count, tail, total))
        return found
