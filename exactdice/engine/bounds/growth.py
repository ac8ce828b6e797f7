"""Upper bounds that grow as a power of the *level*, which says how long the longest endless roll may be."""

from collections.abc import Iterable
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple


class Growth(NamedTuple):
    """factor * level**degree + carried * x, for a level of at least 1. The x is for a proof by induction.

    >>> LEVEL.plus(constant(5)).times(LEVEL).at(10)
    600
    """

    factor: int
    degree: float = 0  # A whole number, or infinity where no bound is known.
    carried: int = 0

    @property
    def is_bounded(self) -> bool:
        return self.degree < inf

    @property
    def is_constant(self) -> bool:
        return not self.degree and not self.carried

    def at(self, level: int) -> int:
        power: int = level ** int(self.degree)
        return self.factor * power

    def plus(self, other: "Growth") -> "Growth":
        return Growth(self.factor + other.factor, max(self.degree, other.degree), self.carried + other.carried)

    def times(self, other: "Growth") -> "Growth":
        if NOTHING in (self, other):
            return NOTHING
        if (self.carried and not other.is_constant) or (other.carried and not self.is_constant):
            return UNBOUNDED
        carried = self.carried * other.factor + other.carried * self.factor
        return Growth(self.factor * other.factor, self.degree + other.degree, carried)


NOTHING, UNIT, LEVEL, UNBOUNDED = Growth(0), Growth(1), Growth(1, 1), Growth(1, inf)


def constant(value: Any) -> Growth:
    """At least 1, and at least the size of a number, the symbols of a label, or the members of a tuple together."""
    if isinstance(value, tuple):
        return summed([UNIT, *[constant(member) for member in value if not isinstance(member, str)]])
    return Growth(max(int(-(-abs(value) // 1)), 1))


def summed(parts: Iterable[Growth]) -> Growth:
    total = NOTHING
    for part in parts:
        total = total.plus(part)
    return total


def largest(parts: Iterable[Growth]) -> Growth:
    return Growth(*map(max, zip(UNIT, UNIT, *parts)))


def share_of_mean(size: Growth, rolls: Growth, chance: Fraction) -> Fraction:
    """The most that an event of this chance can add to the mean of a value of this size.

    Each of the endless `rolls` passes the level m with a chance of at most 2**-m. So the levels past m add at most the
    sum over j >= m of size(j + 1) * rolls(j) / 2**j. From twice their degree on, each term is below 5/6 of the last.
    """
    both = size.times(rolls)
    level = 2 * int(both.degree) + both.factor.bit_length() + int(1 / chance).bit_length()
    level += int(both.degree) * level.bit_length()
    return size.at(level) * chance + Fraction(6 * both.at(level + 1), 2**level)
