"""A grid over some features, with a few words in each cell."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.design.policies.features import Feature, examples_of, groups_of
from exactdice.design.policies.ranges import cell
from exactdice.engine.games.large.storage import Array
from exactdice.output.document import IMPOSSIBLE, Grid

MOST_ROWS = 30
_MOST_COLUMNS = 13
_CELL_SECONDS = 2e-5
_MOST_CELLS_TO_JOIN = 3000  # A larger grid is thinned out before its cells are worked out.


class _Line(NamedTuple):
    """A row or a column: its ranks in all but the last feature, its first and last rank in that, and its cells."""

    outer: tuple[int, ...]
    first: int
    last: int
    cells: Sequence[str]


def _joined(lines: Sequence[_Line], features: Sequence[Feature]) -> list[_Line]:
    """Neighbours that read alike become a range."""
    if not features or not features[-1].is_number:
        return list(lines)
    runs = [list(run) for _, run in groupby(lines, lambda line: (line.outer, line.cells))]
    return [run[0]._replace(last=run[-1].last) for run in runs]


def _headings(line: _Line, features: Sequence[Feature]) -> list[str]:
    ends = [*zip(line.outer, line.outer), (line.first, line.last)]
    return [cell(feature.values[first], feature.values[last]) for feature, (first, last) in zip(features, ends)]


def _thinned(keys: list[tuple[int, ...]], features: Sequence[Feature], most: int) -> list[tuple[int, ...]]:
    """At most so many: at round values of the last feature, or else evenly spread."""
    if len(keys) <= most:
        return keys
    if features[-1].is_number:
        values = features[-1].values
        for step in [digit * 10**exponent for exponent in range(7) for digit in (1, 2, 5)]:
            round_keys = [key for key in keys if values[key[-1]] % step == 0]
            if most // 3 <= len(round_keys) <= most:
                return round_keys
    return keys[:: -(-len(keys) // most)]


def _keys(features: Sequence[Feature], size: int) -> tuple[dict[tuple[int, ...], int], Array]:
    """The group of each combination of ranks that occurs, in order, and the group of each state."""
    groups, _ = groups_of(features, size)
    examples = examples_of(features, size)
    ranks = [feature.ranks[examples].tolist() for feature in features] or [[0]]
    return dict(zip(zip(*ranks), groups[examples].tolist())), groups


def grid_over(
    features: Sequence[Feature], size: int, words: Callable[[Array], str], heading: str, full: bool
) -> tuple[Grid, bool]:
    """`words` gives a cell from its states, and `heading` names a lone column. Also says whether lines are left out."""
    side, top = list(features), []
    if len(features) > 1:
        # The columns are few and narrow, so they get the longest feature that fits, or else the last number.
        narrow = [feature for feature in features if not feature.is_pool] or side
        fitting = [feature for feature in narrow if len(feature.values) <= _MOST_COLUMNS]
        top = [max(fitting[::-1], key=lambda feature: len(feature.values)) if fitting else narrow[-1]]
        side.remove(*top)
    side.sort(key=lambda feature: (feature.is_number, len(feature.values)))
    (rows, row_of), (columns, column_of) = _keys(side, size), _keys(top, size)
    width = int(column_of.max()) + 1
    places = row_of * width + column_of
    order = np.argsort(places, kind="stable")
    places = places[order]

    def cells(down: list[tuple[int, ...]], across: list[tuple[int, ...]]) -> list[list[str]]:
        limits.spend(len(down) * len(across) * _CELL_SECONDS)
        return [[words_at(rows[row] * width + columns[column]) for column in across] for row in down]

    def words_at(place: int) -> str:
        start, stop = np.searchsorted(places, [place, place + 1])
        return words(order[start:stop]) if start < stop else IMPOSSIBLE

    def lines(keys: list[tuple[int, ...]], contents: Sequence[Sequence[str]]) -> list[_Line]:
        return [_Line(key[:-1], key[-1], key[-1], tuple(line)) for key, line in zip(keys, contents)]

    down, across = list(rows), list(columns)
    if not full and len(down) * len(across) > _MOST_CELLS_TO_JOIN:
        down, across = _thinned(down, side, MOST_ROWS // 2), _thinned(across, top, _MOST_COLUMNS)
    while True:
        # A range would speak of the lines that are left out, so only a whole grid has any.
        is_whole = len(down) * len(across) == len(rows) * len(columns)
        standing = _joined(lines(across, list(zip(*cells(down, across)))), top if is_whole else [])
        lying = _joined(lines(down, list(zip(*[line.cells for line in standing]))), side if is_whole else [])
        if full or (len(lying) <= MOST_ROWS and len(standing) <= _MOST_COLUMNS):
            break
        down, across = _thinned(down, side, MOST_ROWS), _thinned(across, top, _MOST_COLUMNS)
    header = [feature.title for feature in side]
    header += [_headings(line, top)[0] for line in standing] if top else [heading]
    if top:
        header[len(side)] = f"{top[0].title} = {header[len(side)]}"
    return Grid(header, [[*_headings(line, side), *line.cells] for line in lying]), not is_whole
