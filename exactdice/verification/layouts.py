"""What the rows of a file mean: a row a point, or a grid. Whatever is not read as a figure is named."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import Number, int_if_whole, written
from exactdice.errors import DiceError
from exactdice.language.given_rules import Rule
from exactdice.verification.axis_labels import DiceLabel, ParameterUses, dice_in, is_one_number, is_share
from exactdice.verification.columns import FIGURE, OUT_OF, OUTCOME, TRIALS, ColumnRoles, name_of
from exactdice.verification.figures import read, whole_number
from exactdice.verification.files import VECTOR_COLUMNS
from exactdice.verification.judging import AT_LEAST, AT_MOST
from exactdice.verification.lines import Line, TextSheet
from exactdice.verification.spellings import Spellings
from exactdice.verification.xlsx import check_stored

_FILE_CELL_READ = 4e-5  # Seconds to work out what one cell means.

SUMMARY = re.compile(r"(totals?|sum|mean|average|variance|std|standard dev\w*|remainder)\b.*", re.IGNORECASE)
_TAILS = {
    AT_LEAST: r"(?:≥|>=|at least) ?(-?[0-9]+)|(-?[0-9]+) ?(?:\+|or more|or higher|or better)",
    AT_MOST: r"(?:≤|<=|at most) ?(-?[0-9]+)|(-?[0-9]+) (?:or less|or fewer|or lower)",
}
_LISTED = 4  # The labels that a message names.
_NO_COMMENT = re.compile(r"#( ?(of )?\w+|[A-Z/0]+[!?]?|#+)?")  # A heading such as `# dice`, or an error: `#DIV/0!`.
_THOUSAND = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_PATTERN = re.compile(r"[\[(]([0-9]{1,9}(, ?[0-9]{1,9})*),?[\])]")


class FigureCell(NamedTuple):
    """One cell that holds a figure, with what it is a figure for."""

    place: str
    keys: dict[str, Any]  # The parameters, and the outcome if there is one.
    text: str
    heading: str = ""
    trials: int | None = None
    tail: str = ""
    out_of: int | None = None  # For a number of ways.


def _without_tail(text: str) -> tuple[str, str]:
    """A label as its number and its tail.

    >>> _without_tail("7+"), _without_tail("≤3"), _without_tail("5")
    (('7', 'at least'), ('3', 'at most'), ('5', ''))
    """
    for tail, pattern in _TAILS.items():
        if match := re.fullmatch(pattern, text, re.IGNORECASE):
            return match[1] or match[2], tail
    return text, ""


def _a_value_of(name: str) -> str:
    return "an outcome" if name == OUTCOME else f"a value of `{name}`"


class LayoutReader:
    """Reads a sheet as a `grid` or as a `listing`, and keeps notes on how it did so and on what it skipped."""

    def __init__(
        self,
        sheet: TextSheet,
        names: Sequence[str],
        fixed: Mapping[str, Number],
        spellings: Spellings,
        uses: ParameterUses,
    ) -> None:
        """`names` are the parameters that have no value yet, with OUTCOME for a distribution."""
        self.sheet, self.names, self.fixed, self.notes = sheet, names, fixed, list(sheet.notes)
        self.spellings, self.uses = spellings, uses
        self.counts = False
        self.skipped: list[Line] = []
        lines: list[Line] = []
        for line in sheet.lines:
            first = line.cells[0]
            if first.startswith("#") and not _NO_COMMENT.fullmatch(first) and not spellings.is_outcome(first):
                self.skipped.append(line)
            else:
                lines.append(line)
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
        text, _ = _without_tail(text.removesuffix(":"))
        if dice := dice_in(text):
            return dice
        if rule := self.uses.rule_for(name, text):
            return rule
        labelled = re.fullmatch(rf"{re.escape(name)} ?[=:] ?(.+)", text, re.IGNORECASE)
        stated = read(labelled[1] if labelled else text, self.sheet.decimal_commas)
        if stated.value is None or not re.search("[0-9]", text) or text[0] in "<>":
            return None
        return int_if_whole(stated.value)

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
        if Rule in map(type, keys) or self.uses.is_rule(name):
            return [key if type(key) is Rule else Rule(text) for key, (_, text) in zip(keys, labels)]
        if not dice:
            return keys
        values = self.uses.values_of(list(dice), name)
        if not values and all(self.uses.rule_for(name, text) for _, text in dice.values()):
            self.notes.append(f"The values of `{name}` are read as rules, which are rolled.")
            return [Rule(text) for _, text in labels]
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
            place, cells = dotted[0]
            raise DiceError(f"{place}: `{cells[column]}` may be a decimal, or may mark thousands; write it plainly")

    def tail_of(self, cell: str, name: str) -> str:
        """The tail in a label. Only an outcome has one: over a parameter, `3+` repeats the question's comparison."""
        if name != OUTCOME or self.spellings.is_outcome(cell):
            return ""
        _, tail = _without_tail(cell)
        return tail

    def is_figure(self, cell: str) -> bool:
        return self.key(cell) is not None or read(cell).value is not None

    def _is_prose(self, line: Line) -> bool:
        filled = line.filled
        starts_with_number = re.match(r"[-+.<>\[(]?[0-9]", filled[0])
        if starts_with_number and (not self.sheet.prose or self.is_figure(filled[0])):
            return False
        return len(line.cells) > 1 and (len(filled) == 1 or not any(map(self.is_figure, filled)))

    def body(self, lines: Sequence[Line], header: Line | None) -> Iterator[Line]:
        """The rows of figures, without lines of text, sums, and the header where it is repeated."""
        for line in lines:
            filled = line.filled
            is_prose = self._is_prose(line)
            repeats_header = header is not None and line.cells == header.cells
            if self.spellings.is_outcome(filled[0]) and not repeats_header:
                yield line
            elif header and line is lines[0] and not re.search("[0-9]", "".join(filled)):
                # A row of units belongs to the header.
                header.cells[:] = [f"{name} %" if "%" in unit else name for name, unit in zip(header.cells, line.cells)]
                self.skipped.append(line)
            elif is_prose or repeats_header or SUMMARY.fullmatch(filled[0]):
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
        down = name_of(rows, self.names, "--rows") if rows else ""
        across = name_of(cols, self.names, "--cols") if cols else ""
        rest = [name for name in self.names if name not in (down, across)]
        if len(rest) == 1 and not (down and across):
            return down or rest[0], across or rest[0]
        if rest or down == across:
            names = ", ".join(self.names)
            raise DiceError(f"a grid has one of {names} as --rows and another as --cols; any others need --set")
        return down, across

    def _grid_start(self, down: str, across: str) -> int:
        """The index of the line that heads a grid."""

        def heads(line: Line) -> bool:
            return any(line.cells[1:]) and all(self.key(cell, across) is not None for cell in line.cells[1:] if cell)

        start = next((i for i, line in enumerate(self.lines) if heads(line)), None)
        if start is None:
            raise DiceError(f"no row of the file lists values of `{across}` after its first cell, to head the grid")
        if down and start + 1 < len(self.lines):
            # A title such as `Table 3,2024` looks like a head too.
            title, later = self.lines[start], self.lines[start + 1]
            if heads(later) and not self.is_figure(later.cells[0]) and len(later.filled) > len(title.filled):
                return start + 1
        return start

    def _first_grid_column(self, header: Line, down: str, across: str) -> int:
        """The figures start in column 1, or in column 0 if nothing runs down the side and the header has no corner."""
        corner = header.cells[0]
        is_value = self.key(corner, across) is not None
        if not down:
            return 0 if is_value else 1
        if is_value and not re.search("[a-zA-Z]", corner):
            raise DiceError(f"{header.place} should head the grid with values of `{across}`, but starts with a number")
        side, *top = re.split(r" ?[\\/] ?", corner.casefold())
        if top and side == across.casefold() != down.casefold():
            raise DiceError(f"the grid's corner `{corner}` puts `{across}` down the side; swap --rows and --cols")
        return 1

    def grid(self, rows: str | None, cols: str | None) -> list[FigureCell]:
        """The entries of a table with one name along the top, and perhaps another down the side."""
        down, across = self.axes(rows, cols)
        start = self._grid_start(down, across)
        header = self.lines[start]
        first_column = self._first_grid_column(header, down, across)
        self.skipped += self.lines[:start]
        lines = list(self.body(self.lines[start + 1 :], header))
        columns = [i for i in range(first_column, len(header.cells)) if any(line.cells[i] for line in [header, *lines])]
        tops = self.keys([(header.place, header.cells[column]) for column in columns], across)
        sides: list[dict[str, Any]] = [{}] * len(lines)
        if down:
            sides = [{down: key} for key in self.keys([(line.place, line.cells[0]) for line in lines], down)]
        heading = "%" if "%" in header.cells[0] else ""
        entries = []
        for line, side in zip(lines, sides):
            for column, top in zip(columns, tops):
                place = f"{line.place}, column {column + 1}"
                tail = self.tail_of(header.cells[column], across) or self.tail_of(line.cells[0], down)
                entries.append(FigureCell(place, {**side, across: top}, line.cells[column], heading, tail=tail))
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

    def _check_is_listing(self, header: Line | None, lines: Sequence[Line]) -> None:
        """Refuse rows that have run together, and a grid that was not announced."""
        first = lines[0].cells
        width = len(first)
        if header:
            width = max(place for place, cell in enumerate(header.cells, 1) if cell)
        longer = [line for line in lines if sum(map(self.is_figure, filter(None, line.cells[width:]))) > 1]
        if longer and 2 * len(longer) <= len(lines):
            raise DiceError(f"{longer[0].place} has more figures than the header has columns; is a line break lost?")
        corner, *tops = first
        if len(self.names) == 2 and not header and not self.is_figure(corner) and all(map(self.is_figure, tops)):
            words = [name.removeprefix("the ") for name in self.names]
            down, across = sorted(words, key=lambda word: word.casefold() != corner[: len(word)].casefold())
            raise DiceError(f"this file looks like a grid; say which way it runs, as in --rows {down} --cols {across}")

    def _columns(
        self, header: Line | None, lines: Sequence[Line], chosen: Sequence[str], simulated: bool
    ) -> ColumnRoles:
        headings = header.cells if header else [""] * len(lines[0].cells)
        columns = ColumnRoles(headings, [line.cells for line in lines], self.names)
        if not chosen and headings[-len(VECTOR_COLUMNS) :] == VECTOR_COLUMNS:
            chosen = ["hex"]
        for choice in chosen:
            columns.choose(choice)
        columns.match_names(list(self.fixed), lambda cell, name: isinstance(self.key(cell, name), int | tuple | str))
        columns.match_figures(simulated)
        if unread := columns.free:
            title = columns.titles[columns.column_of[FIGURE]]
            self.notes.append(f"The figures are in {title}; not checked: {columns.listed(unread)}.")
        return columns

    def _check_fixed(self, line: Line, keys: Mapping[str, Any]) -> None:
        for name, value in self.fixed.items():
            if keys.get(name, value) != value:
                raise DiceError(f"{line.place} has {name} = {written(keys[name])}, but --set gives {written(value)}")

    def listing(self, chosen: Sequence[str], simulated: bool) -> list[FigureCell]:
        """The entries of a table with one row for each point. `chosen` are the user's --column flags."""
        header, lines = self.header_and_body()
        if not lines:
            return []
        self._check_is_listing(header, lines)
        columns = self._columns(header, lines, chosen, simulated)
        self.counts = columns.counts
        key_columns = dict(columns.column_of)
        figure_column = key_columns.pop(FIGURE)
        trials_column = key_columns.pop(TRIALS, None)
        out_of_column = key_columns.pop(OUT_OF, None)
        for column in key_columns.values():
            self.check_thousands(lines, column)
        keys_by_name = {}
        for name, column in key_columns.items():
            keys_by_name[name] = self.keys([(line.place, line.cells[column]) for line in lines], name)
        heading = columns.headings[figure_column]
        entries = []
        for row, line in enumerate(lines):
            keys = {name: column_keys[row] for name, column_keys in keys_by_name.items()}
            trials, tail, out_of = None, "", None
            if trials_column is not None:
                cell = line.cells[trials_column]
                trials = whole_number(cell)
                if not trials:
                    raise DiceError(f"{line.place}: `{cell[:40]}` is not a number of trials")
            self._check_fixed(line, keys)
            if OUTCOME in key_columns:
                tail = self.tail_of(line.cells[key_columns[OUTCOME]], OUTCOME)
            if out_of_column is not None:
                out_of = whole_number(line.cells[out_of_column])
            entries.append(FigureCell(line.place, keys, line.cells[figure_column], heading, trials, tail, out_of))
        return entries
