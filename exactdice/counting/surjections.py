"""Distinct faces and straights of fair dice. They depend only on which faces show.

The rolls that show exactly some j given faces are the surjections from the dice onto them.
"""

from math import comb, log2
from operator import sub

from exactdice import limits
from exactdice.algebra.integers import big, choose, power


def cost(dice: int, sides: int) -> tuple[float, float]:
    most = min(dice, sides)
    bits = dice * log2(most + 1)
    seconds = most * most / 2 * limits.adding(bits) + 2 * most * limits.multiplying(bits, bits)
    return seconds, limits.storing(3 * most, bits)


def surjections(dice: int, sides: int) -> list[int]:
    """For j = 0, 1, ...: the j-th forward difference of x**n at 0.

    >>> [int(ways) for ways in surjections(3, 6)]
    [0, 1, 6, 6]
    """
    limits.spend(*cost(dice, sides))
    row = [power(big(j), dice) for j in range(min(dice, sides) + 1)]
    found = []
    while row:
        found.append(row[0])
        row = list(map(sub, row[1:], row))
    return found


def distinct(dice: int, sides: int) -> list[int]:
    """The rolls with exactly j = 0, 1, ... different faces."""
    return [choose(sides, j) * ways for j, ways in enumerate(surjections(dice, sides))]


def distinct_tail_cost(dice: int, sides: int, least: int) -> tuple[float, float]:
    bits = dice * log2(sides + 1)
    return max(min(least, dice, sides), 1) * 3 * limits.multiplying(bits, bits), 2 * bits


def distinct_at_least(dice: int, sides: int, least: int) -> int:
    """The rolls with at least this many different faces, by inclusion and exclusion over the faces allowed."""
    if least > min(dice, sides):
        return 0
    limits.spend(*distinct_tail_cost(dice, sides, least))
    fewer = sum(
        (-1) ** ((least - 1 - i) % 2) * choose(sides, i) * choose(sides - i - 1, least - 1 - i) * power(big(i), dice)
        for i in range(least)
    )
    return power(big(sides), dice) - int(fewer)


def straight_cost(dice: int, sides: int) -> tuple[float, float]:
    most = min(dice, sides)
    seconds, memory = cost(dice, sides)
    bits = min(sides, most * log2(sides + 1))
    each = 6e-7 + 4 * limits.multiplying(bits, bits)
    return seconds + most * most * (
        log2(most + 1) / 2 * each + limits.multiplying(bits, dice * log2(most + 1)) / 2
    ), memory


def share_of_straights(lengths: int, every_length: int) -> float:
    """The share of the work on every length that so many of them take."""
    return min(1, 3 * lengths / every_length)


def straight_at_least(dice: int, sides: int, lengths: tuple[int, ...]) -> list[int]:
    """For each length, the rolls with a straight at least that long.

    The s - j missing faces leave s - j + 1 gaps for the j that show; inclusion and exclusion picks the long gaps.
    """
    onto = surjections(dice, sides)
    limits.spend(straight_cost(dice, sides)[0] * share_of_straights(len(lengths), len(onto)))
    binomial = comb if sides < 200 else choose
    shortest = max(min(lengths), 1)
    gaps = [[binomial(sides - j + 1, i) for i in range(j // shortest + 1)] for j in range(len(onto))]
    found = []
    for length in lengths:
        ways = 0 if length > 0 else power(big(sides), dice)
        for j in range(length, len(onto)) if length > 0 else ():
            subsets = 0
            for i in range(1, j // length + 1):
                term = gaps[j][i] * binomial(sides - i * length, j - i * length)
                subsets += term if i % 2 else -term
            ways += subsets * onto[j]
        found.append(ways)
    return found
