"""Matching sets, by exponential generating functions.

A face of weight w that may show any number of times in some set contributes the sum of (w x)**c / c! over that set.
The rolls of n dice number n! times the coefficient of x**n in the product over the faces. Sequences here hold
m! times the coefficient of x**m, so they stay whole.
"""

import itertools
from collections import deque
from collections.abc import Callable
from math import log, log2
from operator import add, mul

from exactdice import limits
from exactdice.algebra.counts import Counts, from_coefficients, gather
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, power, powers, unpack
from exactdice.counting.partitions import Pattern, how_many


def _power(size: int, marker: int | None, faces: int, dice: int, keep: int | None) -> deque[int]:
    """The last `keep` entries of the sequence of E**faces, where E is exp(x) up to x**(size - 1).

    With a marker, E has the later terms too, each times 2**marker. Q = E**s satisfies E Q' = s E' Q.
    """
    found = deque([big(1)], maxlen=keep)
    row = [big(1)] + [big(0)] * (size - 1 if marker is None else dice)
    for m in range(1, dice + 1):
        row[1:] = list(map(add, row, row[1:]))
        factors = map(mul, row[1:], itertools.count(faces + 1 - m, faces + 1))
        terms = map(mul, reversed(found), factors)
        total = sum(itertools.islice(terms, min(size - 1, m)))
        found.append((total + (sum(terms) << marker) if marker else total) // m)
    return found


def _peeled(dice: int, faces: int, size: int) -> list[int]:
    """The sequence of E**faces, where E is exp(x) cut off before x**size."""
    completing = [choose(m, size - 1) for m in range(size - 1, dice)]
    return _peeled_with(dice, faces, size, completing, powers)


def _peeled_with(
    dice: int, faces: int, size: int, completing: list[int], free: Callable[[int, int], list[int]]
) -> list[int]:
    """One more die spoils a roll only by completing a set, and the dice outside that set use one face fewer."""
    ways: list[int] = []
    for fewer in range(min(faces, dice // size), -1, -1):
        sides, length = faces - fewer, dice - fewer * size
        row = free(sides, min(length, size - 1))
        last = row[-1]
        row += [last := (last - sets * outside) * sides for sets, outside in zip(completing, ways)]
        ways = row + [0] * (length + 1 - len(row))
    return ways


def every_size_cost(dice: int, faces: int) -> tuple[float, float]:
    bits = dice * log2(faces + 1)
    steps = dice * dice / 2 * (log(min(faces, dice) + 1) + 1)
    each = 2 * limits.adding(bits / 2) + limits.multiplying(bits / 2, dice / 3)
    return steps * each, limits.storing(dice * (log(dice + 1) + 4), bits / 2)


def every_size(dice: int, faces: int) -> list[int]:
    """For fair dice and size = 2, ..., n: the rolls in which no face shows `size` times.

    The sizes share their powers, and the binomial coefficients of each are the running sums of those before.

    >>> [int(ways) for ways in every_size(3, 6)]
    [120, 210]
    """
    limits.spend(*every_size_cost(dice, faces))
    tables = {faces - fewer: powers(faces - fewer, dice // (fewer + 1)) for fewer in range(min(faces, dice // 2) + 1)}
    completing, found = [big(1)] * dice, []
    for size in range(2, dice + 1):
        completing = list(itertools.accumulate(completing[:-1]))
        if dice > faces * (size - 1):
            found.append(0)
        elif 2 * size > dice:
            # Only one face can make a set, so each step is a power less one product, and they add up directly.
            ways = map(mul, map(mul, completing, tables[faces - 1]), tables[faces][dice - size + 1 : 0 : -1])
            found.append(tables[faces][dice] - sum(ways))
        else:
            found.append(_peeled_with(dice, faces, size, completing, lambda s, top: tables[s][: top + 1])[-1])
    return found


def _steps(dice: int, faces: int, size: int) -> tuple[float, float]:
    """The multiplications of `_power` and of `_peeled`."""
    rows = min(faces, dice // size) + 1
    return 2.5 * dice * size, rows * (dice - (rows - 1) * size / 2)


def below_cost(dice: int, die: Die, size: int) -> tuple[float, float]:
    bits, classes = dice * die.bits, weight_classes(die)
    if size > dice or size < 2 or dice > die.sides * (size - 1):
        return 2 * limits.multiplying(bits, bits), bits
    step = limits.multiplying(bits / 2, min(dice, size * log2(dice * 2.7 / size))) + 3 * limits.adding(bits / 2)
    seconds = sum(min(_steps(dice, faces, size)) for _, faces in classes) * step
    if len(classes) > 1:
        seconds += (dice + (len(classes) - 2) * dice * dice / 2) * 3 * limits.multiplying(bits / 2, bits / 2)
    return seconds, limits.storing(2 * dice, bits / 2)


def ways_below(dice: int, die: Die, size: int) -> int:
    """The rolls in which no face shows `size` times.

    >>> int(ways_below(5, Die(range(1, 7), None, 6), 3))
    6120
    """
    limits.spend(*below_cost(dice, die, size))
    if size > dice:
        return power(big(die.total), dice)
    if dice > die.sides * (size - 1) or size < 1:
        return 0
    classes = weight_classes(die)
    sequences = []
    for _, faces in classes:
        by_power, by_peeling = _steps(dice, faces, size)
        if by_peeling <= by_power:
            sequences.append(_peeled(dice, faces, size))
        else:
            sequences.append(list(_power(size, None, faces, dice, size if len(classes) == 1 else None)))
    return _product(sequences, classes, dice)


def _product(sequences: list[list[int]], classes: list[tuple[int, int]], dice: int) -> int:
    """Entry n of the product of the sequences, each with its faces' weight put in."""
    if len(classes) == 1:
        return sequences[0][-1]
    scaled = [[a * w for a, w in zip(row, powers(weight, dice))] for row, (weight, _) in zip(sequences, classes)]

    def entry(left: list[int], right: list[int], m: int) -> int:
        return sum(choose(m, j) * left[j] * right[m - j] for j in range(m + 1) if left[j] and right[m - j])

    found = scaled[0]
    for row in scaled[1:-1]:
        found = [entry(found, row, m) for m in range(dice + 1)]
    return entry(found, scaled[-1], dice)


def sets_cost(dice: int, die: Die, size: int) -> tuple[float, float]:
    bits = (dice * die.bits + 1) * (min(die.sides, dice // size) + 1)
    seconds = (
        len(weight_classes(die))
        * dice
        * dice
        / 2
        * (limits.multiplying(bits / 3, dice / 2) + 2 * limits.adding(bits / 3))
    )
    if die.weights:
        seconds += len(weight_classes(die)) * dice * dice / 2 * limits.multiplying(bits / 4, bits / 4)
    return seconds, limits.storing(dice, bits / 2)


def sets(dice: int, die: Die, size: int) -> Counts:
    """How many faces show at least `size` times. A marker y, packed into the integers, counts them."""
    limits.spend(*sets_cost(dice, die, size))
    total, classes = power(big(die.total), dice), weight_classes(die)
    width = total.bit_length()
    sequences = [list(_power(size, width, faces, dice, None)) for _, faces in classes]
    return from_coefficients(unpack(big(_product(sequences, classes, dice)), width), 0, 1, total)


def patterns_cost(dice: int, die: Die) -> float:
    return how_many(dice, die.sides, dice) * (dice + 1) * len(weight_classes(die)) ** 2 * dice * 1e-6


def patterns(dice: int, die: Die) -> Counts:
    """The distribution of the pattern: the same product, with a marker for each size of set."""
    limits.spend(patterns_cost(dice, die))

    def times(left: dict[Pattern, int], right: dict[Pattern, int], factor: int) -> list[tuple[Pattern, int]]:
        return [(tuple(sorted(a + b, reverse=True)), x * y * factor) for a, x in left.items() for b, y in right.items()]

    found: list[dict[Pattern, int]] = [{(): 1}, *({} for _ in range(dice))]
    for weight, faces in weight_classes(die):
        rows: list[dict[Pattern, int]] = [{(): 1}]
        for m in range(1, dice + 1):
            row = gather(
                pair
                for j in range(1, m + 1)
                for pair in times(rows[m - j], {(j,): weight**j}, choose(m, j) * ((faces + 1) * j - m))
            )
            rows.append({pattern: ways // m for pattern, ways in row.items() if ways})
        found = [
            gather(pair for j in range(m + 1) for pair in times(found[j], rows[m - j], choose(m, j)))
            for m in range(dice + 1)
        ]
    return Counts(found[dice], power(big(die.total), dice))
