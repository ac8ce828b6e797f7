"""The page's one function: a request in, JSON out. The server and the browser's worker both call it."""

import time
from base64 import b64decode
from collections.abc import Callable

from exactdice import limits
from exactdice.decoding import decoded
from exactdice.errors import DiceError, InternalError
from exactdice.web import cards, details
from exactdice.web.documents import Document, free_names
from exactdice.web.requests import PageRequest, checked
from exactdice.web.results import result_of
from exactdice.web.sheets import Sheet, SheetCopy, Titled, as_grid, sheet_of
from exactdice.web.wording import Json, problem

Progress = Callable[[str], None]
_PULSE = 0.2  # Seconds between two reports of progress.


class _WatchedMeter(limits.Meter):
    """It tells of each new stage itself, since a browser has no thread that could watch it."""

    __slots__ = ("progress", "told_at")

    def __init__(self, limit: int, progress: Progress) -> None:
        self.progress, self.told_at = progress, time.monotonic()
        super().__init__(limit)

    @property
    def stage(self) -> str:
        return ""

    @stage.setter
    def stage(self, stage: str) -> None:
        if stage and time.monotonic() > self.told_at + _PULSE:
            self.told_at = time.monotonic()
            self.progress(stage)


def _index_in(request: PageRequest) -> int:
    if not request.questions:
        raise DiceError("this request names no question")
    return request.questions[0]


def _titled(document: Document) -> list[Titled]:
    _index_in(document.request)
    return [(document.title(index), result_of(document, index)) for index in document.request.questions]


def _table_of(document: Document) -> Sheet:
    titled = _titled(document)
    return as_grid(sheet_of(titled, document.request.show, document.request.style), titled)


def _cell_in(request: PageRequest, table: Sheet) -> tuple[int, int]:
    if len(request.cell) != 2 or request.cell[0] >= len(table.rows.keys) or request.cell[1] >= len(table.columns):
        raise DiceError("there is no such cell")
    return request.cell[0], request.cell[1]


def _point_of(document: Document) -> dict[str, object]:
    if not document.request.cell:
        return {}
    return details.point_of(
        result_of(document, _index_in(document.request)), *_cell_in(document.request, _table_of(document))
    )


def _card(document: Document) -> Json:
    request = document.request
    for index in () if document.is_program else request.questions:
        if names := free_names(document.posed(index)):
            if request.questions[1:]:
                raise DiceError(f"`{names[0]}` needs a value before `{document.title(index)}` can be compared")
            return {"title": document.title(index), "free": names, "notes": []}
    titled = _titled(document)
    card = cards.card_of(sheet_of(titled, request.show, request.style), titled)
    if document.expressions and "reading" in card:
        card["reading"] = f"Here that is {document.entry(_index_in(request)).statement.text}. {card['reading']}"
    return card | {"settings": document.settings()}


def _decoded(request: PageRequest) -> Json:
    try:
        data = b64decode(request.data)
    except ValueError:
        raise DiceError("the bytes of a file come in base 64") from None
    return {"text": decoded(data, f"`{request.sought}`")}


def _answer(request: PageRequest) -> Json:
    if request.action == "decode":
        return _decoded(request)
    document = Document(request)
    match request.action:
        case "outline":
            return document.outline()
        case "card":
            return _card(document)
        case "rows":
            return {"rows": cards.rows_from(_table_of(document), request.row)}
        case "row":
            return {"row": cards.row_of(_table_of(document), request.sought)}
        case "exact":
            table = _table_of(document)
            row, _ = _cell_in(request, table)
            return {"exact": [cards.exact_text(column.value(row)) for column in table.columns]}
        case "copy":
            return {"text": SheetCopy(_table_of(document), document.settings()).render(request.format)}
        case "with values":
            return {"text": document.with_values()}
        case "has formula":
            return {"hasFormula": details.may_have_formula(document.posed(_index_in(request)))}
        case "formula":
            formula = details.formula_of(document.posed(_index_in(request)))
            copies = {format: formula.render(format) for format in ("markdown", "latex")}
            settings = document.settings(apart_from=[symbol.name for symbol in formula._derived.domain.symbols])
            return details.html_of(formula, request.full) | {"copies": copies, "settings": settings}
        case "working":
            working = details.working_of(document.posed(_index_in(request)), _point_of(document))
            return details.html_of(working, request.full)
        case "strategy":
            question = document.posed(_index_in(request))
            return details.strategy_of(question, _point_of(document), request.sought, request.style, request.full)
        case "find":
            from exactdice.web.finding import designs_for  # Few pages search.

            designs = designs_for(document)
            copies = {format: designs.render(format) for format in ("markdown", "latex", "csv")}
            return details.html_of(designs, request.full) | {"copies": copies}
    raise DiceError(f"there is no action `{request.action}`")


def respond(request: object, progress: Progress = lambda stage: None) -> Json:
    """An answer with a `problem` is a refusal.

    >>> respond({"action": "card", "text": "2d6 >= 10", "questions": [0]})["value"]["beside"]
    '1/6'
    """
    try:
        asked = checked(request)
        with _WatchedMeter(asked.limit, progress):
            return _answer(asked)
    except (DiceError, InternalError) as error:
        return {"problem": problem(error)}
