"""One die: its faces in order, with whole weights. A fair run of faces is never listed, so it may be huge."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from math import log2
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_weights
from exactdice.algebra.integers import gcd
from exactdice.algebra.ranges import Ranges, first_whole_past
from exactdice.algebra.rationals import Number

_WEIGHTED_FACE = 8e-7  # Seconds to sort one face into place, and reduce its weight.


class Die(NamedTuple):
    """The faces rise, and `total` is the sum of their weights."""

    faces: Sequence[Number]  # A range exactly when the die is fair and its faces are consecutive.
    weights: tuple[int, ...] | None  # None where every face has weight 1.
    total: int

    @property
    def sides(self) -> int:
        return len(self.weights) if self.weights else self.total

    @property
    def is_run(self) -> bool:
        return isinstance(self.faces, range)

    @property
    def whole(self) -> bool:
        return self.is_run or all(type(face) is int for face in self.faces)

    @property
    def bits(self) -> float:
        return log2(self.total)

    def table(self) -> dict[Number, int]:
        limits.spend(self.sides * costs.LISTED_FACE, limits.storing(self.sides, 0))
        if self.weights is None:
            return dict.fromkeys(self.faces, 1)
        return dict(zip(self.faces, self.weights))

    def counts(self) -> Counts:
        return Counts(self.table(), self.total)

    def negated(self) -> "Die":
        if isinstance(self.faces, range):
            return run(1 - self.faces.stop, -self.faces.start)
        weights = None if self.weights is None else self.weights[::-1]
        return Die(tuple(-face for face in reversed(self.faces)), weights, self.total)

    def weight_in(self, ranges: Ranges) -> int:
        """The weight of the faces that meet a condition.

        >>> from exactdice.algebra.ranges import compared
        >>> weighted({1: 1, 2: 2, 6: 4}).weight_in(compared(">=", 2))
        6
        """
        # The edges cut the faces into stretches, which lie inside and outside by turns.
        places = [0, *(self._faces_before(value, above) for value, above in ranges.edges), self.sides]
        stretches = list(pairwise(places))
        inside = stretches[0::2] if ranges.below else stretches[1::2]
        if self.weights is None:
            return sum(stop - start for start, stop in inside)
        return sum(sum(self.weights[start:stop]) for start, stop in inside)

    def _faces_before(self, value: Number, above: bool) -> int:
        """How many faces lie before an edge."""
        if isinstance(self.faces, range):
            if isinstance(value, tuple):
                return self.total  # A label or a tuple is above every number.
            return min(max(first_whole_past(value, above) - self.faces.start, 0), self.total)
        if above:
            return bisect_right(self.faces, value)
        return bisect_left(self.faces, value)

    def moments(self) -> tuple[Fraction, Fraction]:
        if self.is_run:
            return Fraction(self.faces[0] + self.faces[-1], 2), Fraction(self.total**2 - 1, 12)
        return self.counts().moments()


def run(low: int, high: int) -> Die:
    """The fair die whose faces are the whole numbers from low to high."""
    return Die(range(low, high + 1), None, high - low + 1)


def weighted(weights: Mapping[Any, Number]) -> Die:
    """The die with these relative weights, at least one of them positive.

    >>> weighted({1: 2, 6: 4})
    Die(faces=(1, 6), weights=(1, 2), total=3)
    >>> weighted({1: 5, 2: 5}) == run(1, 2)
    True
    """
    limits.spend(len(weights) * _WEIGHTED_FACE)
    ways = from_weights(weights).ways
    faces = sorted(ways)
    common = gcd(*ways.values())
    reduced = tuple(int(ways[face] // common) for face in faces)
    total = sum(reduced)
    if total > len(faces):
        return Die(tuple(faces), reduced, total)
    if all(type(face) is int for face in faces) and faces[-1] - faces[0] == len(faces) - 1:
        return run(faces[0], faces[-1])
    return Die(tuple(faces), None, len(faces))


def weight_classes(die: Die) -> list[tuple[int, int]]:
    """Each weight, with the number of faces that have it. Matching sets see no more of a die than this.

    >>> weight_classes(weighted({1: 1, 2: 1, 3: 5}))
    [(1, 2), (5, 1)]
    """
    if die.weights is None:
        return [(1, die.total)]
    classes: dict[int, int] = {}
    for weight in die.weights:
        classes[weight] = classes.get(weight, 0) + 1
    return list(classes.items())
