"""A distribution of pairs as a grid, with the distribution of each member in its margins."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from exactdice.algebra.counts import Counts, Outcome, gather
from exactdice.algebra.quantiles import arranged
from exactdice.algebra.rationals import written
from exactdice.output.document import IMPOSSIBLE, Figure, Grid
from exactdice.output.numbers import share
from exactdice.output.outcomes import outcome_cell

_MOST_ROWS, _MOST_COLUMNS = 60, 13
_WIDEST = 130  # In characters.
_ALWAYS_READABLE = 16  # A grid of so many cells may have any number of them empty.
_SPARSEST = 4  # In a larger one, one cell in so many must be filled.
_LONGEST_CORNER = 16
_MARGIN = "total"


class PairGrid(NamedTuple):
    law: Counts
    names: Sequence[str]  # Of the two members.
    down: Sequence[Outcome]
    across: Sequence[Outcome]

    def _grid(self, what: str, text_of: Callable[[int], str]) -> Grid:
        def cell(ways: int) -> str:
            return Figure(text_of(ways)) if ways else IMPOSSIBLE

        ways = self.law.ways
        by_first = gather((first, count) for (first, _), count in ways.items())
        by_second = gather((second, count) for (_, second), count in ways.items())
        rows = []
        for first in self.down:
            cells = [cell(ways.get((first, second), 0)) for second in self.across]
            rows.append([outcome_cell(first), *cells, cell(by_first[first])])
        rows.append([_MARGIN, *(cell(by_second[second]) for second in self.across), cell(self.law.total)])
        side, top = self.names
        corner = f"{side} \\ {top}"
        header = [corner if len(corner) <= _LONGEST_CORNER else "", *map(outcome_cell, self.across), _MARGIN]
        return Grid(header, rows, f"{what} (rows: {side}; columns: {top})")

    def chances(self) -> Grid:
        return self._grid("Chances", lambda ways: share(ways, self.law.total, 2, True))

    def ways(self) -> Grid:
        return self._grid("Ways", written)


def fits(grid: Grid) -> bool:
    return sum(max(map(len, column)) + 2 for column in zip(grid.header, *grid.rows)) <= _WIDEST


def margins(pairs: Sequence[Outcome], labels: Sequence[str]) -> tuple[list[Outcome], list[Outcome]]:
    """The values of the first member and those of the second, each in order."""
    firsts, seconds = zip(*pairs)
    return arranged(dict.fromkeys(firsts), labels), arranged(dict.fromkeys(seconds), labels)


def as_grid(law: Counts, names: Sequence[str], labels: Sequence[str]) -> PairGrid | None:
    """None if it would be too large or too empty to read."""
    if len(law.ways) > _MOST_ROWS * _MOST_COLUMNS:
        return None
    down, across = margins(list(law.ways), labels)
    if len(down) > _MOST_ROWS or len(across) > _MOST_COLUMNS:
        return None
    if len(down) * len(across) > max(_ALWAYS_READABLE, _SPARSEST * len(law.ways)):
        return None
    grid = PairGrid(law, names, down, across)
    return grid if fits(grid.chances()) else None
