"""The rows of text cells that a file of any format is read into."""

from collections.abc import Callable
from typing import NamedTuple


class Line(NamedTuple):
    place: str
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))


class TextSheet(NamedTuple):
    """The rows of a file, whatever its format was, with what the format says about how to read them."""

    lines: list[Line]
    decimal_commas: bool = False
    notes: tuple[str, ...] = ()
    prose: bool = False  # Lines of text may stand around the table.
    headers: frozenset[str] = frozenset()  # The places of the lines that Markdown marks as the header of a table.


IsOutcome = Callable[[str], bool]  # Whether a cell spells one of the question's labels or tuples.
