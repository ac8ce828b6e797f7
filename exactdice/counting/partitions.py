"""Counting by integer partitions: list each sorted way to make the result, and weigh it by a multinomial."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import exp, log2, pi, prod, sqrt

from exactdice import limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, multinomial, power
from exactdice.algebra.rationals import Number

Pattern = tuple[int, ...]


def partitions(number: int, most_parts: int, largest: int) -> Iterator[Pattern]:
    """The partitions of a number into at most `most_parts` parts, none above `largest`, largest part first.

    >>> list(partitions(5, 2, 4))
    [(4, 1), (3, 2)]
    """
    stack: list[tuple[Pattern, int, int]] = [((), number, largest)]
    while stack:
        parts, rest, cap = stack.pop()
        room = most_parts - len(parts)
        if rest == 0:
            yield parts
        elif cap == 1 and rest <= room:
            yield parts + (1,) * rest
        elif room > 0:
            # A smaller part than rest/room would leave more than the later parts can hold.
            stack += [((*parts, part), rest - part, part) for part in range(-(-rest // room), min(cap, rest) + 1)]


def how_many(number: int, most_parts: int, largest: int) -> float:
    """The number of those partitions: a coefficient of a Gaussian binomial, or for huge sizes an estimate."""
    most_parts, largest = sorted((min(most_parts, number), min(largest, number)))
    number = min(number, most_parts * largest - number)
    if number < 0 or most_parts < 2:
        return float(number >= 0)
    if number * most_parts > 1_000_000:
        if most_parts <= 8:
            return float(choose(number + most_parts, most_parts - 1) // prod(range(1, most_parts + 1)))
        return exp(min(pi * sqrt(2 * number / 3), 100)) / (7 * number)
    ways = [1] + [0] * number
    for i in range(1, most_parts + 1):
        for k in range(number, largest + i - 1, -1):
            ways[k] -= ways[k - largest - i]
        for k in range(i, number + 1):
            ways[k] += ways[k - i]
    return float(min(ways[number], 10**100))


def repeats(values: Sequence[Number]) -> list[int]:
    """How often each value of a sorted sequence occurs."""
    return [len(list(run)) for _, run in groupby(values)]


def rolls_with_total(dice: int, die: Die, total: Number) -> Iterator[tuple[tuple[Number, ...], int]]:
    """Each sorted roll with this total, highest face first, and its ways. The faces are whole numbers."""
    low, table = int(die.faces[0]), die.table()
    spare, span = int(total - dice * low), int(die.faces[-1]) - low
    if total.denominator != 1 or not 0 <= spare <= dice * span:
        return
    limits.spend(total_cost(dice, die, spare))
    for parts in partitions(spare, dice, span):
        roll = (*(low + part for part in parts), *(low,) * (dice - len(parts)))
        if weight := prod(table.get(face, 0) for face in roll):
            yield roll, multinomial(repeats(roll)) * weight


def total_cost(dice: int, die: Die, spare: int | None = None) -> float:
    """Seconds for the total that lies `spare` above the least, or for every total."""
    span = int(die.faces[-1] - die.faces[0])
    if spare is not None:
        return how_many(spare, dice, span) * (4e-6 + dice * 4e-7)
    return float(choose(dice + span, dice) if min(dice, span) < 100 else 1e50) * (4e-6 + dice * 4e-7)


def pattern_factors(pattern: Pattern, sides: int) -> tuple[int, int]:
    """For fair dice: the ways to give faces to the sets, and the ways to deal the dice into them."""
    if len(pattern) > sides:
        return 0, multinomial(pattern)
    return choose(sides, len(pattern)) * multinomial(repeats(pattern)), multinomial(pattern)


def pattern_ways(pattern: Pattern, die: Die) -> int:
    """The rolls whose matching sets have exactly these sizes."""
    if die.weights is None:
        return prod(pattern_factors(pattern, die.total))
    sizes = sorted(set(pattern), reverse=True)
    limits.spend(die.sides * len(sizes) * prod(count + 1 for count in repeats(pattern)) * 6e-7)
    # Each face takes one of the sets that are still unplaced, or none.
    unplaced = {tuple(repeats(pattern)): big(1)}
    for weight in die.weights:
        placed = [
            ((*left[:i], left[i] - 1, *left[i + 1 :]), ways * weight**size)
            for left, ways in unplaced.items()
            for i, size in enumerate(sizes)
            if left[i]
        ]
        unplaced = gather([*unplaced.items(), *placed])
    return unplaced.get((0,) * len(sizes), 0) * multinomial(pattern)


def patterns_cost(dice: int, die: Die) -> tuple[float, float]:
    count, parts = how_many(dice, die.sides, dice), min(die.sides, dice / 3 + 1)
    each = 4e-6 + parts * (5e-7 + limits.multiplying(dice * die.bits, dice * log2(parts + 1) / parts))
    weighted = 1 if len(weight_classes(die)) == 1 else 4 * die.sides
    return count * each * weighted, limits.storing(count, dice * die.bits + 64 * parts)


def patterns(dice: int, die: Die) -> Counts:
    """The distribution of the pattern of matching sets."""
    limits.spend(*patterns_cost(dice, die))
    ways = {pattern: pattern_ways(pattern, die) for pattern in partitions(dice, die.sides, dice)}
    return Counts(ways, power(big(die.total), dice))
