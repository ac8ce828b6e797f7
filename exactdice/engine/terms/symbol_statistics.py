"""The statistics of pools whose faces may be labels or tuples."""

from collections.abc import Container
from math import inf
from typing import Any, NamedTuple

from exactdice.algebra.outcomes import LABEL, NUMBER, TUPLE, Labels, Symbol, Tuple, as_written, sort_of
from exactdice.algebra.ranges import Bound, Ranges, times
from exactdice.algebra.rationals import Number
from exactdice.engine.terms.statistics import Additive, Statistic
from exactdice.engine.terms.values import multiple_of, sum_of_two


class Wanted(NamedTuple):
    """What a `count` looks for: each showing of some symbols, and the dice whose whole face is in some ranges."""

    symbols: frozenset[Symbol]
    ranges: Ranges
    barred: Symbol | None = None  # A die that shows this symbol does not count.

    def score(self, face: Any) -> int:
        if self.barred and _times_shown(face, {self.barred}):
            return 0
        shown = _times_shown(face, self.symbols) if self.symbols else 0
        return shown or int(self.ranges.holds(face))


def _times_shown(face: Any, symbols: Container[Symbol]) -> int:
    """A card such as (2, 'hearts') shows the symbols of its members."""
    if type(face) is Tuple:
        return sum([_times_shown(member, symbols) for member in face.members])
    if type(face) is Labels:
        return sum([count for symbol, count in face.counts.items() if symbol in symbols])
    return 0


class SymbolCount(Additive):
    """The setting is what is wanted, and the most that one die can score."""

    name = "count"

    def score(self, face: Any) -> Number:
        wanted, _ = self.setting
        return int(wanted.score(face))

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        _, each = self.setting
        return 0, times(most, each)

    def is_whole(self, whole_faces: bool) -> bool:
        return True


class SortCount(Additive):
    """The dice whose faces have one of the setting's sorts."""

    name = "sort"

    def score(self, face: Any) -> Number:
        return int(bool(sort_of(face) & self.setting))

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        return 0, most

    def is_whole(self, whole_faces: bool) -> bool:
        return True


class Scoring(Additive):
    """A sum of the scores that the setting lists, as pairs of a face and its score. Other faces score 0."""

    name = "score"

    def __init__(self, setting: tuple[tuple[Any, Number], ...]) -> None:
        super().__init__(setting)
        self.table = dict(setting)

    def score(self, face: Any) -> Number:
        return self.table.get(face, 0)

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        scores = [0, *self.table.values()]
        return times(most, min(scores)), times(most, max(scores))

    def is_whole(self, whole_faces: bool) -> bool:
        return all(type(score) is int for score in self.table.values())


class Heap(Statistic):
    """The total of faces of any sort. The setting is the place of the pool."""

    name, start, can_fail = "sum", None, True

    def sort(self, faces: int) -> int:
        return NUMBER | faces & (LABEL | TUPLE)

    def step(self, state: Any, face: Any, count: int) -> Any:
        if not count:
            return state
        place, needed_by = self.setting, "a total of several dice"
        part = face if count == 1 else multiple_of(face, count, place, needed_by)
        if state is None:
            return part
        if sort_of(part) == TUPLE:
            raise place.not_a_number(as_written(part), needed_by)
        return sum_of_two(state, part, place, place, needed_by)

    def finish(self, state: Any) -> Any:
        return 0 if state is None else state


def most_scored(wanted: Wanted, faces: list[Any] | None) -> Bound:
    """The most that one die can add to a count. Its faces are None if they are not known."""
    if faces is not None:
        return max(map(wanted.score, faces), default=0)
    return inf if wanted.symbols else 1
