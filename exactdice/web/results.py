"""The answers to a document's questions. The latest are kept, for the rows and copies that the page asks next."""

from collections.abc import Sequence
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.design import tables
from exactdice.engine.bounds.part_laws import PartLaw, law_of
from exactdice.engine.bounds.proved import Value
from exactdice.engine.bounds.reaching import Wanted, value_of
from exactdice.engine.planning.answer import answer_to
from exactdice.output.answers import Asked
from exactdice.output.outcomes import gives_lists
from exactdice.output.proved_answers import REPORT_PLACES
from exactdice.output.tables import Contents, TableAxis
from exactdice.web.documents import Document

_MOST_KEPT = 60
_MOST_KEPT_BYTES = 300_000_000
_CELL_BYTES = 1000


class Single(NamedTuple):
    """A chance, a mean or some other number."""

    asked: Asked
    value: Value


class Laws(NamedTuple):
    """One distribution, or one for each value of a parameter."""

    asked: Asked | None  # An output of a program has no question.
    laws: Sequence[Law | PartLaw]
    across: TableAxis | None = None

    @property
    def lists(self) -> bool:
        return bool(self.asked and gives_lists(self.asked.question))

    @property
    def labels(self) -> Sequence[str]:
        return self.asked.question.labels if self.asked else ()


class Values(NamedTuple):
    """A table of single numbers."""

    asked: Asked
    contents: Contents


Result = Single | Laws | Values
_kept: dict[tuple[str, Wanted, int], Result] = {}  # The one that was used last comes last.


def _bytes_of(result: Result) -> float:
    if isinstance(result, Laws):
        return sum([limits.storing(len(law.ways), law.bits) for law in result.laws if isinstance(law, Counts)])
    return _CELL_BYTES * (sum(map(len, result.contents.values)) if isinstance(result, Values) else 1)


def _worked_out(document: Document, index: int, wanted: Wanted) -> Result:
    if document.is_program:
        _, distribution = document.outputs[index]
        return Laws(None, [distribution._law])
    question, parsed, ranges, values = document.posed(index)
    if not ranges:
        answer = answer_to(question, "", values, None, None)
        asked = Asked(answer.question, answer.values)
        if parsed.ask == "distribution":
            return Laws(asked, [law_of(answer, wanted, REPORT_PLACES)])
        return Single(asked, value_of(answer, wanted))
    needs = tables.CellNeeds(wanted=wanted)
    if parsed.ask == "distribution":
        asked, across, laws = tables.laws_of(question, {**ranges, **values}, list(ranges), needs)
        return Laws(asked, laws, across)
    contents = tables.contents_of(question, {**ranges, **values}, "exactly", None, None, list(ranges), needs)
    [(_, of_table)] = contents.asked
    assert of_table
    return Values(of_table, contents)


def result_of(document: Document, index: int) -> Result:
    request = document.request
    wanted = Wanted.DIGITS if request.style == "percent" else Wanted.FRACTION_OR_DIGITS
    key = document.fingerprint(index), wanted, request.limit
    result = _kept.pop(key, None) or _worked_out(document, index, wanted)
    while _kept and (len(_kept) >= _MOST_KEPT or sum(map(_bytes_of, [result, *_kept.values()])) > _MOST_KEPT_BYTES):
        del _kept[next(iter(_kept))]
    _kept[key] = result
    return result
