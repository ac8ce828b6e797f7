"""The designs that a search has found, each beside its figures."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.outcomes import exported
from exactdice.algebra.rationals import written
from exactdice.design.searching.search import Search, figures_in
from exactdice.engine.bounds.inexact import Inexact, as_value
from exactdice.engine.bounds.proved import exactly, is_exact
from exactdice.engine.terms.terms import Fail
from exactdice.language.question import Question
from exactdice.language.shares import is_share
from exactdice.language.syntax import nodes
from exactdice.language.syntax.quoting import without_comments
from exactdice.language.words import Kind
from exactdice.output.document import Block, Figure, Grid, Heading, Lazy, Paragraph, abridged
from exactdice.output.outcomes import outcome_cell, structured
from exactdice.output.proved_answers import bounds_data
from exactdice.output.shown import Layout, Shown
from exactdice.output.tables import cell_of

_MOST_ROWS = 200  # On a screen.
_LONGEST_AIM = 40  # A longer one is no heading.


class _Column(NamedTuple):
    heading: str
    values: Sequence[Any]
    is_chance: bool = False
    is_share: bool = False

    def cell(self, value: Any, style: str, digits: int | None) -> str:
        if isinstance(value, Fail):
            return "no answer"
        if not isinstance(value, int | Fraction | Inexact):
            return outcome_cell(exported(value))
        if not self.is_chance and not (self.is_share and style == "percent"):
            are_whole = all(type(other) is int for other in self.values[:_MOST_ROWS]) and type(value) is int
            style = "fraction" if are_whole or style in ("fraction", "ways") else "decimal"
        return cell_of(as_value(value), style, digits, self.is_chance)


def _one_line(text: str) -> str:
    return " ".join(without_comments(text).split())


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Designs(Shown):
    def __init__(self, search: Search, style: str, digits: int | None) -> None:
        self.search, self.style, self.digits = search, style, digits
        self.columns: dict[str, _Column] = {}
        for question in filter(None, [search.condition, search.aimed_at]):
            for part, (text, node) in enumerate(figures_in(question)):
                if text not in self.columns:
                    self.columns[text] = self._column(
                        text, question._replace(body=node), search.values_of(question, part)
                    )
        self.aim = None
        if search.aim and search.aimed_at:
            text = _one_line(search.aim.text)
            self.aim = self._column(
                text if len(text) <= _LONGEST_AIM or text in self.columns else "aim",
                search.aimed_at,
                search.values_of(search.aimed_at, None),
            )
        shown = [*self.columns.values(), *filter(None, [self.aim])]
        names = [axis.name for _, axis in search.varied]
        self.shown = list({column.heading: column for column in shown if column.heading not in names}.values())
        self.cells = [[column.cell(value, style, digits) for value in column.values] for column in self.shown]

    @staticmethod
    def _column(heading: str, question: Question, values: Sequence[Any]) -> _Column:
        body = question.body
        is_chance = isinstance(body, nodes.Figure) and body.name == "chance"
        return _Column(
            heading, values, is_chance, body.kind is not Kind.EVENT and is_share(question._replace(figure="value"))
        )

    def _sentence(self) -> str:
        search, candidates = self.search, _counted(self.search.count, "candidate")
        if not search.designs:
            none = "The one candidate does not meet" if search.count == 1 else f"None of the {candidates} meets"
            return f"{none} the condition."
        if search.aim:
            among = f"those of the {candidates} that meet the condition" if search.condition else f"the {candidates}"
            best = "This is the best" if len(search.designs) == 1 else f"These are the best {len(search.designs):,}"
            text = _one_line(search.aim.text)
            is_title = not search.condition and len(text) > _LONGEST_AIM
            return f"{best} of {among}, with the {search.aim.word} {'aim' if is_title else text}."
        first = f" These are the first {len(search.designs):,}." if len(search.designs) < search.in_all else ""
        return (
            f"{search.in_all:,} of the {candidates} {'meets' if search.in_all == 1 else 'meet'} the condition.{first}"
        )

    def _title(self) -> str:
        search = self.search
        settings = [f"{axis.name} = {axis.text_at(0)}" for axis in search.axes if not axis.is_varied]
        settings += [] if search.depth is None else [f"cut off at depth {search.depth}"]
        text = _one_line(search.condition_text or (f"{search.aim.word} {search.aim.text}" if search.aim else ""))
        return f"{text}  ({', '.join(settings)})" if settings else text

    def _grid(self) -> tuple[list[str], list[Sequence[str]]]:
        varied = self.search.varied
        header = [*[axis.name for _, axis in varied], *[column.heading for column in self.shown]]
        rows: list[Sequence[str]] = []
        for row, design in enumerate(self.search.designs):
            texts = [(axis, axis.text_at(design[place])) for place, axis in varied]
            settings = [text if axis.is_dice or axis.is_rules else Figure(text) for axis, text in texts]
            rows.append([*settings, *[cells[row] for cells in self.cells]])
        return header, rows

    def _blocks(self, layout: Layout) -> list[Block]:
        header, rows = self._grid()
        blocks: list[Block] = [Heading(self._title()), Paragraph(self._sentence())]
        if rows and header:
            blocks.append(Grid(header, rows if layout.whole_tables else abridged(rows, _MOST_ROWS)))
        if self.search.failure:
            design, message = self.search.failure
            problem = message.partition("\n")[0]
            blocks.append(
                Paragraph(f"Candidates with no answer are left out. At {self.search.text_of(design)}: {problem}.")
            )
        return blocks

    def _rows(self) -> Iterable[Sequence[str]]:
        header, rows = self._grid()
        return [header, *rows]

    def _record(self, row: int) -> dict[str, object]:
        search = self.search
        settings = search.as_dict(search.designs[row])
        return {
            "parameters": {
                name: structured(value) if type(value) is tuple else written(value) for name, value in settings.items()
            },
            "figures": {heading: _as_data(column.values[row]) for heading, column in self.columns.items()},
            **({"aim": _as_data(self.aim.values[row])} if self.aim else {}),
        }

    def _data(self) -> Mapping[str, object]:
        search = self.search
        return {
            "query": search.condition_text,
            **({search.aim.word: search.aim.text} if search.aim else {}),
            "parameters": {axis.name: written(axis.values[0]) for axis in search.axes if not axis.is_varied},
            "depth": search.depth,
            "candidates": search.count,
            "designs": Lazy(lambda: map(self._record, range(len(search.designs)))),
        }


def _as_data(value: Any) -> object:
    """A fraction; or its bounds, where it is out of reach."""
    if isinstance(value, Fail):
        return None
    if not isinstance(value, int | Fraction | Inexact):
        return outcome_cell(exported(value))
    number = as_value(value)
    if isinstance(value, Inexact):
        value.value.try_fraction()
    return written(exactly(number)) if is_exact(number) else {"bounds": bounds_data(number)}
