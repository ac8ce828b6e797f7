"""The statistics of a pool, one class each. A class in STATISTICS is what the notation's word of that name means.

A new statistic needs only `name`, `start` and `step`. All else makes it faster, and is safe to leave out.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from exactdice.algebra.outcomes import NUMBER, PATTERN
from exactdice.algebra.ranges import Bound, Ranges, compared, times
from exactdice.algebra.rationals import Number, int_if_whole

if TYPE_CHECKING:
    from exactdice.engine.counting.sweep.circuit import LinearForm
    from exactdice.engine.counting.sweep.gates import Gate
    from exactdice.engine.counting.sweep.spreads import Spread


class Statistic:
    """A fold over the faces of a roll: from `start`, one `step` for each face, and then `finish`.

    >>> Kind().of([2, 2, 2, 5]), Straight().of([1, 3, 4, 4, 5]), Pattern().of([1, 3, 4, 4, 5])
    (3, 3, (2, 1, 1, 1))
    """

    name: ClassVar[str]
    takes: ClassVar[str] = ""  # The second argument: none, a "size" or a "condition".
    start: ClassVar[Any] = 0
    needs_numbers: ClassVar[bool] = True  # Its steps cannot take labels or tuples.
    can_fail: ClassVar[bool] = False  # A step may raise UndefinedError.
    descending: bool | None = None  # The order in which it must meet the faces, if it minds.

    def __init__(self, setting: Any = None) -> None:
        self.setting = setting

    def step(self, state: Any, face: Any, count: int) -> Any:
        """The state after `count` dice have shown a face.

        Faces come in order, from either end. One that no die shows is either left out, or comes with the count 0.
        """
        raise NotImplementedError

    def finish(self, state: Any) -> Any:
        return state

    def of(self, roll: Sequence[Any]) -> Any:
        """The value for a roll that is sorted from low to high."""
        state = self.start
        for face, count in Counter(roll).items():
            state = self.step(state, face, count)
        return self.finish(state)

    def compiled(self, spread: Spread) -> LinearForm:
        """The value in gates, from the number of dice on each face."""
        circuit = spread.circuit
        state = circuit.constant(self.start)
        for place in spread.in_order():
            count = circuit.total(spread.count(place))
            state = circuit.call(partial(self._step_at, spread.faces[place]), [state, count], safe=not self.can_fail)
        return circuit.sum_of([circuit.call(self.finish, [state])])

    def _step_at(self, face: Any, state: Any, count: int) -> Any:
        return self.step(state, face, count)

    def capped(self, state: Any, cap: Bound) -> Any:
        """A state that is as good as this one, if all values from the cap up are alike."""
        return state

    def sees(self, faces: Sequence[Any]) -> Sequence[Hashable] | None:
        """For rising faces, marks that are equal where faces may be counted together; None if no two may."""
        return None

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        """Bounds on the value, from bounds on the number of dice and on their faces."""
        return -inf, inf

    def is_whole(self, whole_faces: bool) -> bool:
        """Whether the value is sure to be a whole number."""
        return False

    def sort(self, faces: int) -> int:
        """The sorts that its value may have, from those of the faces."""
        return NUMBER

    def enough(self) -> int | None:
        """The number of dice on one face past which more of them change nothing, if there is one."""
        return None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Statistic) and type(other) is type(self) and other.setting == self.setting

    def __hash__(self) -> int:
        return hash((self.name, self.setting))


class DiceOrFaceCount(Statistic):
    """A number of dice or of faces, which is at least 1 if there is a die."""

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        return min(fewest, 1), most

    def capped(self, state: Any, cap: Bound) -> Any:
        return min(state, cap)

    def is_whole(self, whole_faces: bool) -> bool:
        return True


class Additive(Statistic):
    """A sum over the dice of a score for each face."""

    def score(self, face: Any) -> Number:
        raise NotImplementedError

    def sees(self, faces: Sequence[Any]) -> Sequence[Number]:
        return list(map(self.score, faces))

    def of(self, roll: Sequence[Any]) -> Number:
        return int_if_whole(sum(map(self.score, roll)))

    def compiled(self, spread: Spread) -> LinearForm:
        return spread.scored(self.sees(spread.faces))


class Total(Additive):
    name = "sum"

    def score(self, face: Number) -> Number:
        return face

    def sees(self, faces: Sequence[Number]) -> Sequence[Number]:
        return faces

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        dice_for_least = fewest if low >= 0 else most
        dice_for_greatest = most if high > 0 else fewest
        return times(dice_for_least, low), times(dice_for_greatest, high)

    def is_whole(self, whole_faces: bool) -> bool:
        return whole_faces


class Count(Additive, DiceOrFaceCount):
    name, takes = "count", "condition"
    setting: Ranges

    def score(self, face: Number) -> Number:
        return int(self.setting.holds(face))

    def sees(self, faces: Sequence[Number]) -> Sequence[Number]:
        return self.setting.marks(faces)

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        verdict = self.setting.verdict(low, high)
        if verdict is None:
            return 0, most
        return (fewest, most) if verdict else (0, 0)


def _counts(spread: Spread) -> list[Gate]:
    return [spread.circuit.total(spread.count(place)) for place in spread.in_order()]


class Kind(DiceOrFaceCount):
    """The size of the largest matching set."""

    name, needs_numbers = "kind", False

    def step(self, state: int, face: Any, count: int) -> int:
        return max(state, count)

    def compiled(self, spread: Spread) -> LinearForm:
        circuit = spread.circuit
        return circuit.sum_of([circuit.best([circuit.constant(0), *_counts(spread)], True)])


class Sets(DiceOrFaceCount):
    """The number of faces that show at least as often as the setting says."""

    name, takes, needs_numbers = "sets", "size", False

    def enough(self) -> int:
        return int(self.setting)

    def step(self, state: int, face: Any, count: int) -> int:
        return state + 1 if count >= self.enough() else state

    def compiled(self, spread: Spread) -> LinearForm:
        large = compared(">=", self.enough())
        return spread.circuit.sum_of([spread.circuit.inside(count, large) for count in _counts(spread)])

    def bounds(self, fewest: int, most: Bound, low: Bound, high: Bound) -> tuple[Bound, Bound]:
        least = int(fewest > 0 and self.enough() == 1)
        return least, most if isinstance(most, float) else most // self.enough()


class Distinct(Sets):
    name, takes = "distinct", ""

    def enough(self) -> int:
        return 1


class Straight(DiceOrFaceCount):
    """The length of the longest run of consecutive faces."""

    name, start = "straight", (0, ())

    def enough(self) -> int:
        return 1

    def step(self, state: Any, face: Number, count: int) -> Any:
        # Faces that are not whole can hold several runs open at once, each known by its last face.
        best, runs = state
        still_open = tuple([(last, length) for last, length in runs if abs(face - last) < 1])
        if not count:
            return best, still_open
        length = 1 + sum([length for last, length in runs if abs(face - last) == 1])
        return max(best, length), (*still_open, (face, length))

    def finish(self, state: Any) -> Any:
        best, _ = state
        return best

    def capped(self, state: Any, cap: Bound) -> Any:
        return (cap, ()) if self.finish(state) >= cap else state

    def compiled(self, spread: Spread) -> LinearForm:
        circuit = spread.circuit
        nothing = circuit.constant(0)
        back = 1 if circuit.descending else -1  # From a face to its neighbour that the sweep has met.
        ending_at: dict[Number, Gate] = {}
        for place, count in zip(spread.in_order(), _counts(spread)):
            face = spread.faces[place]
            longer = circuit.sum_of([ending_at.get(face + back, nothing)], 1)
            ending_at[face] = circuit.choice(count, circuit.total(longer), nothing)
        return circuit.sum_of([circuit.best([nothing, *ending_at.values()], True)])


class Pattern(Statistic):
    """The sizes of the matching sets, the largest first."""

    name, start, needs_numbers = "pattern", (), False

    def sort(self, faces: int) -> int:
        return PATTERN

    def step(self, state: tuple[int, ...], face: Any, count: int) -> tuple[int, ...]:
        return tuple(sorted((*state, count), reverse=True)) if count else state


class SortedRoll(Statistic):
    """The whole roll. It has no word in the notation; `rolls` asks for it."""

    name, start = "rolls", ()

    def sort(self, faces: int) -> int:
        return PATTERN

    def step(self, state: tuple[Any, ...], face: Any, count: int) -> tuple[Any, ...]:
        shown = (face,) * count
        return shown + state if state and face < state[0] else state + shown


STATISTICS: dict[str, type[Statistic]] = {s.name: s for s in (Total, Count, Kind, Sets, Distinct, Straight, Pattern)}
