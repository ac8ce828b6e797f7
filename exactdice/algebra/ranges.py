"""Sets of numbers made of intervals: the conditions on faces and the comparisons with constants."""

from bisect import bisect_right
from collections.abc import Callable
from math import ceil, floor, inf
from typing import NamedTuple

from exactdice.algebra.rationals import Number

Bound = Number | float  # A float is only ever an infinity.
Edge = tuple[Number, bool]  # A place just below a value (False) or just above it (True).


class Ranges(NamedTuple):
    """Membership starts as `below` at minus infinity, and flips at each edge."""

    below: bool
    edges: tuple[Edge, ...]

    def holds(self, value: Bound) -> bool:
        return self.below != bool(bisect_right(self.edges, (value, False)) % 2)

    def verdict(self, low: Bound, high: Bound) -> bool | None:
        """Whether every number from low to high is inside, none is, or (None) it depends."""
        same = bisect_right(self.edges, (low, False)) == bisect_right(self.edges, (high, False))
        return self.holds(low) if same else None

    def complement(self) -> "Ranges":
        return Ranges(not self.below, self.edges)

    def joined(self, other: "Ranges", rule: Callable[[bool, bool], bool]) -> "Ranges":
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
        return tuple(dict.fromkeys(floor(value) + 1 if above else ceil(value) for value, above in self.edges))


EVERYTHING = Ranges(True, ())


def compared(sign: str, value: Number) -> Ranges:
    """The numbers x for which `x sign value` holds."""
    if sign in ("==", "!="):
        return Ranges(sign == "!=", ((value, False), (value, True)))
    return Ranges(sign[0] == "<", ((value, sign in (">", "<=")),))


def spans(pairs: list[tuple[Number, Number]]) -> Ranges:
    """The union of closed intervals."""
    edges: list[Edge] = []
    for low, high in sorted(pair for pair in pairs if pair[0] <= pair[1]):
        if edges and low <= edges[-1][0]:
            edges[-1] = max(edges[-1], (high, True))
        else:
            edges += [(low, False), (high, True)]
    return Ranges(False, tuple(edges))


def representative(value: Number, cuts: tuple[int, ...]) -> int:
    """One fixed number for all the values that lie between the same two cuts."""
    place = bisect_right(cuts, value)
    return cuts[place - 1] if place else cuts[0] - 1


def times(a: Bound, b: Bound) -> Bound:
    """A product of bounds, in which zero times infinity is zero."""
    if type(a) is not float and type(b) is not float:
        return a * b
    if not a or not b:
        return 0
    return inf if (a > 0) == (b > 0) else -inf
