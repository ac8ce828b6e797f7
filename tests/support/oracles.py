"""Expected values that owe nothing to the package."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb


def brute(rule, *sides):
    """The distribution of rule(roll) over every ordered roll of fair dice with these sides."""
    counts = Counter(map(rule, product(*(range(1, s + 1) for s in sides))))
    return {outcome: Fraction(ways, counts.total()) for outcome, ways in counts.items()}


def chance(rule, *sides):
    return brute(lambda roll: bool(rule(roll)), *sides).get(True, Fraction(0))


def kind(roll):
    return max(Counter(roll).values())


def ones(dice, hits):
    return Fraction(comb(dice, hits) * 5 ** (dice - hits), 6**dice) if hits <= dice else Fraction(0)


def tower(dice):
    """Two or more 1s among d6."""
    return 1 - ones(dice, 0) - ones(dice, 1)


def from_icepool(die):
    return {outcome: Fraction(ways, die.denominator()) for outcome, ways in die.items() if ways}
