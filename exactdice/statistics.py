"""The statistics of a pool. Each is one class: its words, its definition, its bounds and its steps in the sweep.

A class listed in STATISTICS is known to the planner. Its words are in syntax/words.py, and its reference definition is
in reference/statistics.py.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from math import inf
from typing import Any, ClassVar

from exactdice.algebra.ranges import Bound, times
from exactdice.algebra.rationals import Number, plain


class Statistic:
    name: ClassVar[str]
    phrase: ClassVar[str]  # {pool} and {setting} are filled in.
    takes: ClassVar[str] = ""  # The second argument: none, a "size" or a "condition".
    gives: ClassVar[str] = "number"
    start: ClassVar[Any] = 0
    blind: ClassVar[bool] = False  # Its step is the same on every face.

    def __init__(self, setting: Any = None, cap: Bound = float("inf")) -> None:
        self.setting = setting
        self.cap = cap  # The question treats all values from here up alike, so the sweep may stop counting.

    def of(self, roll: Sequence[Number]) -> Any:
        """The definition, for a roll sorted from low to high."""
        raise NotImplementedError

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        """The state after counts[0] dice have shown this face. Faces come in order, from either end."""
        raise NotImplementedError

    def finish(self, state: Any) -> Any:
        return state

    def sees(self, face: Number) -> Hashable:
        """Faces that give the same value here may be counted together."""
        return face

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        """Bounds on the value, from bounds on the number of dice and on their faces."""
        return -inf, inf

    def is_whole(self, whole_faces: bool) -> bool:
        """Whether the value is sure to be a whole number."""
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statistic) and type(other) is type(self) and other.setting == self.setting

    def __hash__(self) -> int:
        return hash((self.name, self.setting))

    def enough(self) -> int | None:
        """The number of dice on one face past which more of them change nothing, if there is one."""
        return None


class Tallying(Statistic):
    """A number of dice or of faces that is at least 1 if there is a die."""

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        return min(fewest, 1), most

    def is_whole(self, whole_faces: bool) -> bool:
        return True


class Additive(Statistic):
    """A sum over the dice of a score for each face."""

    def score(self, face: Number) -> Number:
        raise NotImplementedError

    def of(self, roll: Sequence[Number]) -> Number:
        return plain(sum(map(self.score, roll)))

    def sees(self, face: Number) -> Hashable:
        return self.score(face)


class Total(Additive):
    name, phrase = "sum", "the total of {pool}"

    def score(self, face: Number) -> Number:
        return face

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return state + face * counts[0]

    def finish(self, state: Any) -> Any:
        return plain(state)

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        return times(fewest if low >= 0 else most, low), times(most if high > 0 else fewest, high)

    def is_whole(self, whole_faces: bool) -> bool:
        return whole_faces


class Count(Additive, Tallying):
    name, phrase, takes = "count", "the number of dice showing {setting} among {pool}", "condition"

    def score(self, face: Number) -> Number:
        return int(self.setting.holds(face))

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return min(state + counts[0], self.cap) if self.setting.holds(face) else state

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        verdict = self.setting.verdict(low, high)
        return fewest if verdict else 0, 0 if verdict is False else most


class Kind(Tallying):
    name, phrase = "kind", "the size of the largest matching set among {pool}"
    blind = True

    def of(self, roll: Sequence[Number]) -> int:
        return max(Counter(roll).values(), default=0)

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return state if counts[0] <= state else min(counts[0], self.cap)


class Sets(Tallying):
    name, phrase, takes = "sets", "the number of faces that show at least {setting} times among {pool}", "size"
    blind = True

    def enough(self) -> int:
        return int(self.setting)

    def of(self, roll: Sequence[Number]) -> int:
        return sum(times >= self.enough() for times in Counter(roll).values())

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return state + 1 if counts[0] >= self.enough() and state < self.cap else state

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        return int(fewest > 0 and self.enough() == 1), most if isinstance(most, float) else most // self.enough()


class Distinct(Sets):
    name, phrase, takes = "distinct", "the number of different faces among {pool}", ""

    def enough(self) -> int:
        return 1


class Straight(Tallying):
    name, phrase = "straight", "the length of the longest run of consecutive faces among {pool}"
    start = (0, ())

    def enough(self) -> int:
        return 1

    def of(self, roll: Sequence[Number]) -> int:
        ending_at: dict[Number, int] = {}
        for face in roll:
            ending_at[face] = ending_at.get(face - 1, 0) + 1
        return max(ending_at.values(), default=0)

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        # Faces that are not whole can hold several runs open at once, each known by its last face.
        best, runs = state
        still_open = tuple([(last, length) for last, length in runs if abs(face - last) < 1])
        if not counts[0]:
            return best, still_open
        length = 1 + sum([length for last, length in runs if abs(face - last) == 1])
        best = max(best, length)
        return (self.cap, ()) if best >= self.cap else (best, (*still_open, (face, length)))

    def finish(self, state: Any) -> Any:
        return state[0]


class Pattern(Statistic):
    name, phrase, gives = "pattern", "the sizes of the matching sets among {pool}", "pattern"
    start, blind = (), True

    def of(self, roll: Sequence[Number]) -> tuple[int, ...]:
        return tuple(sorted(Counter(roll).values(), reverse=True))

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return tuple(sorted((*state, counts[0]), reverse=True)) if counts[0] else state


class SortedRoll(Statistic):
    """The whole roll. It has no word in the notation; `rolls` asks for it."""

    name, phrase, gives = "rolls", "the sorted roll of {pool}", "roll"
    start = ()

    def of(self, roll: Sequence[Number]) -> tuple[Number, ...]:
        return tuple(roll)

    def step(self, state: Any, face: Number, *counts: int) -> Any:
        return state + (face,) * counts[0]

    def finish(self, state: Any) -> Any:
        return tuple(sorted(state))


STATISTICS: dict[str, type[Statistic]] = {s.name: s for s in (Total, Count, Kind, Sets, Distinct, Straight, Pattern)}
