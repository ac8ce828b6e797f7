"""One die: its faces in order, with whole weights. A fair run of faces is never listed, so it may be huge."""

import itertools
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import gcd, log2
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts, from_weights
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number


class Die(NamedTuple):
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
        limits.spend(self.sides * 1e-7, limits.storing(self.sides, 0))
        return dict(zip(self.faces, self.weights)) if self.weights else dict.fromkeys(self.faces, 1)

    def counts(self) -> Counts:
        return Counts(self.table(), self.total)

    def negated(self) -> "Die":
        if isinstance(self.faces, range):
            return run(1 - self.faces.stop, -self.faces.start)
        return Die(tuple(-face for face in reversed(self.faces)), self.weights and self.weights[::-1], self.total)

    def weight_in(self, ranges: Ranges) -> int:
        """The weight of the faces that meet a condition."""
        places = [0, *(self._place(value, above) for value, above in ranges.edges), self.sides]
        inside = list(itertools.pairwise(places))[not ranges.below :: 2]
        return sum(sum(self.weights[a:b]) if self.weights else b - a for a, b in inside)

    def _place(self, value: Number, above: bool) -> int:
        if isinstance(self.faces, range):
            first = value // 1 + 1 if above else -(-value // 1)
            return min(max(first - self.faces.start, 0), self.total)
        return (bisect_right if above else bisect_left)(self.faces, value)

    def moments(self) -> tuple[Fraction, Fraction]:
        if self.is_run:
            return Fraction(self.faces[0] + self.faces[-1], 2), Fraction(self.total**2 - 1, 12)
        return self.counts().moments()


def run(low: int, high: int) -> Die:
    return Die(range(low, high + 1), None, high - low + 1)


def weighted(weights: Mapping[Number, Number]) -> Die:
    """The die with these relative weights, at least one of them positive."""
    limits.spend(len(weights) * 8e-7)
    ways = from_weights(weights).ways
    faces = sorted(ways)
    common = gcd(*ways.values())
    reduced = tuple(int(ways[face] // common) for face in faces)
    if sum(reduced) > len(faces):
        return Die(tuple(faces), reduced, sum(reduced))
    if all(type(face) is int for face in faces) and faces[-1] - faces[0] == len(faces) - 1:
        return run(faces[0], faces[-1])
    return Die(tuple(faces), None, len(faces))


def weight_classes(die: Die) -> list[tuple[int, int]]:
    """Each weight, with the number of faces that have it. Matching sets see no more of a die than this."""
    if die.weights is None:
        return [(1, die.total)]
    classes: dict[int, int] = {}
    for weight in die.weights:
        classes[weight] = classes.get(weight, 0) + 1
    return list(classes.items())
