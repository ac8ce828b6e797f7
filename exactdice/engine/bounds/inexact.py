"""Arithmetic on numbers that are known by their bounds. Whatever has a step, such as a comparison, is settled."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from math import floor
from typing import Any

from exactdice.algebra.intervals import Interval
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.bounds.proved import Proved, bounds_of, compared, exactly, figure


class Inexact:
    """A Proved as a value of the notation, which can be sorted among numbers."""

    def __init__(self, value: Proved) -> None:
        self.value = value

    def __lt__(self, other: Any) -> bool:
        return order(self, other) < 0

    def __gt__(self, other: Any) -> bool:
        return order(self, other) > 0


Real = Inexact | Number


def real(value: Fraction | Proved) -> Real:
    if isinstance(value, Proved) and not value.bounds.is_exact:
        return Inexact(value)
    return int_if_whole(exactly(value))


def as_value(number: Real) -> Fraction | Proved:
    return number.value if isinstance(number, Inexact) else Fraction(number)


def order(left: Real, right: Real) -> int:
    """-1, 0 or 1, as the left is less, equal or more."""
    if left is right:
        return 0
    if isinstance(left, Inexact):
        return compared(left.value, as_value(right))
    return -compared(as_value(right), left)


def combined(rule: Callable[..., Interval], *operands: Real) -> Real:
    """The rule must give the exact result for exact operands."""
    values = list(map(as_value, operands))
    sides = [value for value in values if isinstance(value, Proved)]

    def bounds() -> Interval:
        return rule(*map(bounds_of, values))

    def narrowing() -> Iterator[Interval]:
        while any(side.narrow() for side in sorted(sides, key=lambda side: -side.bounds.width)):
            yield bounds()

    def fraction() -> Fraction:
        return rule(*[Interval.of(exactly(value)) for value in values]).low

    return real(Proved(bounds(), narrowing, fraction))


def total(numbers: list[Real], signs: list[int]) -> Real:
    def rule(*parts: Interval) -> Interval:
        return reduce(
            Interval.plus, [part.times(Interval.of(sign)) for part, sign in zip(parts, signs)], Interval.of(0)
        )

    return combined(rule, *numbers)


def extreme(best: Callable[..., Fraction], numbers: list[Real]) -> Real:
    """Ties need no settling, since either one is the result."""
    return combined(
        lambda *parts: Interval(best([low for low, _ in parts]), best([high for _, high in parts])), *numbers
    )


def absolute(number: Real) -> Real:
    return combined(lambda part: Interval(max(part.low, -part.high, Fraction(0)), max(-part.low, part.high)), number)


def floored(number: Real) -> int:
    return figure(as_value(number), floor)


def power(base: Real, exponent: int) -> Real:
    """The base must be settled to be no 0, if the exponent is negative."""

    def rule(part: Interval) -> Interval:
        ends = [part.low**exponent, part.high**exponent]
        return Interval(min(*ends, Fraction(0)) if part.low < 0 < part.high and exponent else min(ends), max(ends))

    return combined(rule, base)
