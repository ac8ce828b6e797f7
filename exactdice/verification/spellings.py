"""Labels, symbols and tuples as a file spells them."""

import re
from collections.abc import Sequence
from typing import Any

from exactdice.algebra.rationals import int_if_whole
from exactdice.algebra.symbols import Symbols
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind
from exactdice.output.numbers import label_text
from exactdice.output.outcomes import members_in, written_tuple
from exactdice.verification.figures import cleaned, read
from exactdice.verification.lines import Line, TextSheet

_DEEPEST = 20  # Tuples within tuples.
_HEAD_LINES = 20  # A grid starts within so many.
_MARGIN = re.compile("totals?|sum|all|any", re.IGNORECASE)


class Spellings:
    """The outcomes other than numbers and patterns that one question may have."""

    def __init__(self, question: Question) -> None:
        self.labels = question.labels if question.ask == "distribution" else ()
        roots = [*question.names.values(), question.body, *question.definitions.values()]
        makers = (isinstance(node, nodes.TupleOf | nodes.Pairs) for root in roots for node in root.walk())
        self.has_tuples = question.ask == "distribution" and any(makers)
        self.patterns = question.body.kind is Kind.PATTERN
        result = written_tuple(question)
        self.length = len(result.members) if result else 0  # Of the tuple that the question gives, if it is written.
        self._exactly: dict[str, str] = {}
        for label in self.labels:
            # A bare 3 is the number. The lone apostrophe is that of CSV.
            forms = [f"'{label}'", f'"{label}"', f"'{label}", label_text(label), label_text(label, inside=True)]
            if read(cleaned(label)).value is None or label_text(label) == label:
                forms.append(label)
            self._exactly |= {cleaned(form): label for form in forms if cleaned(form)}
        self._in_any_case: dict[str, set[str]] = {}
        for form, label in self._exactly.items():
            self._in_any_case.setdefault(form.casefold(), set()).add(label)

    def _label(self, text: str) -> str | None:
        if text in self._exactly:
            return self._exactly[text]
        alike = self._in_any_case.get(text.casefold(), set())
        return next(iter(alike)) if len(alike) == 1 else None

    def _symbols(self, text: str) -> str | None:
        counts: dict[str, int] = {}
        for part in text.split("+"):
            repeated = re.fullmatch(r"([1-9][0-9]{0,8}) ?\* ?(.+)", part.strip())
            times, name = repeated.groups() if repeated else ("1", part.strip())
            label = self._label(name)
            if label is None:
                return None
            counts[label] = counts.get(label, 0) + int(times)
        if sum(counts.values()) == 1:
            return next(iter(counts))
        return Symbols((label, counts[label]) for label in self.labels if label in counts)

    def _member(self, text: str) -> Any:
        spelt = self.outcome(text)
        if spelt is not None or not re.fullmatch(r"[-+]?[0-9./]+", text):
            return spelt
        value = read(text).value
        return None if value is None else int_if_whole(value)

    def outcome(self, text: str) -> Any:
        """The label, symbols or tuple that a cell spells, or else None.

        >>> from exactdice.language.parsing import parse
        >>> spellings = Spellings(parse("(d6, d{'hit', 'miss'})"))
        >>> spellings.outcome("(2, Hit)"), spellings.outcome("chance")
        ((2, 'hit'), None)
        """
        if self.labels:
            spelt = self._label(text)
            if spelt is None:
                spelt = self._symbols(text)
            if spelt is not None:
                return spelt
        if not self.has_tuples or text[:1] + text[-1:] not in ("()", "[]"):
            return None
        if text.count("(") + text.count("[") > _DEEPEST:
            return None
        # A comma or a bracket within a quoted label does not part members.
        masked = re.sub(r"""(?<!\w)('[^']*'|"[^"]*")""", lambda label: "_" * len(label[0]), text)
        members = tuple(map(self._member, members_in(text, masked)))
        return members if len(members) > 1 and None not in members else None

    def is_outcome(self, text: str) -> bool:
        return self.outcome(cleaned(text)) is not None

    def with_whole_tuples(self, sheet: TextSheet, parameters: Sequence[str]) -> TextSheet:
        """The file with each tuple in one cell, if it sets their members apart."""
        cells = (cell for line in sheet.lines for cell in line.cells[: len(parameters) + 1])
        if not self.length or any(type(self.outcome(cell)) is tuple for cell in cells):
            return sheet
        for place, line in enumerate(sheet.lines[:_HEAD_LINES]):
            if self._are_members(line.cells[: self.length]):
                break  # The rows have begun.
            if self.length == 2 and self._heads_grid(line):
                return self._grid_as_rows(sheet, place)
        return self._members_joined(sheet, parameters)

    def heads_a_grid(self, sheet: TextSheet) -> bool:
        return self.length == 2 and any(map(self._heads_grid, sheet.lines[:_HEAD_LINES]))

    def _are_members(self, cells: Sequence[str]) -> bool:
        return all(self._member(cell) is not None for cell in cells)

    def _tuple_text(self, cells: Sequence[str]) -> str:
        def spelt(cell: str) -> str:
            member = self._member(cell)
            return label_text(member, inside=True) if isinstance(member, str) else cell

        return f"({', '.join(map(spelt, cells))})"

    def _heads_grid(self, line: Line) -> bool:
        corner, *across = line.cells
        if across and _MARGIN.fullmatch(across[-1]):
            across.pop()
        return len(across) > 1 and self._member(corner) is None and self._are_members(across)

    def _grid_as_rows(self, sheet: TextSheet, start: int) -> TextSheet:
        """A grid of pairs, with the first member down its side."""
        header = sheet.lines[start]
        columns = [column for column, cell in enumerate(header.cells) if column and self._member(cell) is not None]
        rows, others = [], list(sheet.lines[:start])
        for place, line in enumerate(sheet.lines[start + 1 :], start + 1):
            first = line.cells[0]
            if self._member(first) is None:
                others += sheet.lines[place:]
                break
            figures = dict(enumerate(line.cells))
            for column in columns:
                pair = self._tuple_text([first, header.cells[column]])
                rows.append(Line(f"{line.place}, column {column + 1}", [pair, figures.get(column) or "--"]))
        note = f"The grid under {header.place} was read, with the first of each pair down the side"
        if others or len(header.cells) > len(columns) + 1:
            note += "; its totals and the lines around it were not"
        heading = Line(header.place, ["outcome", "%" if "%" in header.cells[0] else "figure"])
        return sheet._replace(lines=[heading, *rows], notes=(*sheet.notes, f"{note}."))

    def _members_joined(self, sheet: TextSheet, parameters: Sequence[str]) -> TextSheet:
        """The members are in the first columns that no parameter heads."""
        wide = [line for line in sheet.lines if len(line.cells) > self.length]
        if not wide:
            return sheet
        names = {name.casefold() for name in parameters}
        free = [place for place, cell in enumerate(wide[0].cells) if cell.casefold() not in names]
        places = free[: self.length]
        if len(free) <= self.length:
            return sheet

        def joined(line: Line) -> Line:
            if len(line.cells) <= places[-1]:
                return line
            members = [line.cells[place] for place in places]
            if self._are_members(members):
                text = self._tuple_text(members)
            elif line is wide[0]:
                text = "outcome"
            else:
                text = " ".join(members).strip()
            others = [cell for place, cell in enumerate(line.cells) if place not in places]
            return Line(line.place, [*others[: places[0]], text, *others[places[0] :]])

        return sheet._replace(lines=list(map(joined, sheet.lines)))
