"""Sets of numbers made of intervals: the conditions on faces and the comparisons with constants."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import ceil, floor, inf
from typing import NamedTuple

from exactdice.algebra.rationals import Number

Bound = Number | float  # A float is only ever an infinity.
Edge = tuple[Number, bool]  # A place just below a value (False) or just above it (True).


class Ranges(NamedTuple):
    """Membership starts as `below` at minus infinity, and flips at each edge.

    >>> ones_and_sixes = compared("==", 1).joined(compared(">", 5), lambda a, b: a or b)
    >>> [face for face in range(1, 7) if ones_and_sixes.holds(face)]
    [1, 6]
    >>> ones_and_sixes.cuts()
    (1, 2, 6)
    """

    below: bool
    edges: tuple[Edge, ...]

    def holds(self, value: Bound) -> bool:
        flips = bisect_right(self.edges, (value, False))
        return self.below != (flips % 2 == 1)

    def verdict(self, low: Bound, high: Bound) -> bool | None:
        """Whether every number from low to high is inside, none is, or (None) it depends."""
        same = bisect_right(self.edges, (low, False)) == bisect_right(self.edges, (high, False))
        return self.holds(low) if same else None

    def marks(self, values: Sequence[Number]) -> list[int]:
        """For rising values: 1 for each that is inside, and 0 for the others."""
        marks: list[int] = []
        inside = int(self.below)
        for edge, above in self.edges:
            place = bisect_right(values, edge) if above else bisect_left(values, edge)
            marks += [inside] * (place - len(marks))
            inside = 1 - inside
        return marks + [inside] * (len(values) - len(marks))

    def among_numbers(self) -> "Ranges":
        """Without the edges that lie among labels and tuples, which are above all numbers."""
        edges = [(value, above) for value, above in self.edges if not isinstance(value, tuple)]
        return Ranges(self.below, tuple(edges))

    def complement(self) -> "Ranges":
        return Ranges(not self.below, self.edges)

    def joined(self, other: "Ranges", rule: Callable[[bool, bool], bool]) -> "Ranges":
        """The numbers for which rule(inside this set, inside the other) holds."""
        mine, theirs = set(self.edges), set(other.edges)
        left, right = self.below, other.below
        edges = []
        for edge in sorted(mine | theirs):
            before = rule(left, right)
            left ^= edge in mine
            right ^= edge in theirs
            if rule(left, right) != before:
                edges.append(edge)
        return Ranges(rule(self.below, other.below), tuple(edges))

    def moved(self, change: Callable[[Number], Number], flips: bool) -> "Ranges":
        """The image under a monotone map, which `flips` the order or keeps it."""
        edges = [(change(value), above != flips) for value, above in self.edges]
        if flips:
            return Ranges(self.holds(inf), tuple(reversed(edges)))
        return Ranges(self.below, tuple(edges))

    def cuts(self) -> tuple[int, ...]:
        """The whole numbers c at which c and c - 1 may differ."""
        return tuple(dict.fromkeys(first_whole_past(value, above) for value, above in self.edges))


EVERYTHING = Ranges(True, ())


def first_whole_past(value: Number, above: bool) -> int:
    """The least whole number beyond an edge."""
    return floor(value) + 1 if above else ceil(value)


def compared(sign: str, value: Number) -> Ranges:
    """The numbers x for which `x sign value` holds."""
    if sign in ("==", "!="):
        return Ranges(sign == "!=", ((value, False), (value, True)))
    edge = (value, sign in (">", "<="))
    return Ranges(sign in ("<", "<="), (edge,))


def spans(pairs: list[tuple[Number, Number]]) -> Ranges:
    """The union of closed intervals.

    >>> spans([(1, 3), (2, 4), (6, 6)]).marks(range(8))
    [0, 1, 1, 1, 1, 0, 1, 0]
    """
    edges: list[Edge] = []
    reached: Bound = -inf
    for low, high in sorted(pairs):
        if low > high or high <= reached:
            continue
        if low <= reached:
            edges.pop()  # This interval carries the last one on.
        else:
            edges.append((low, False))
        edges.append((high, True))
        reached = high
    return Ranges(False, tuple(edges))


def representative(value: Number, cuts: tuple[int, ...]) -> int:
    """One fixed number for all the values that lie between the same two cuts.

    >>> [representative(face, (3, 6)) for face in range(1, 7)]
    [2, 2, 3, 3, 3, 6]
    """
    place = bisect_right(cuts, value)
    return cuts[place - 1] if place else cuts[0] - 1


def times(a: Bound, b: Bound) -> Bound:
    """A product of bounds, in which zero times infinity is zero."""
    if type(a) is not float and type(b) is not float:
        return a * b
    if not a or not b:
        return 0
    return inf if (a > 0) == (b > 0) else -inf


def product_bounds(left: tuple[Bound, Bound], right: tuple[Bound, Bound]) -> tuple[Bound, Bound]:
    """The least and the greatest product of a number from each interval."""
    corners = [times(a, b) for a in left for b in right]
    return min(corners), max(corners)
