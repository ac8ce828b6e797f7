"""Totals of many kept dice, of kept dice of several sizes, and with the largest set, against brute force."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial, prod

import pytest

import exactdice as xd
from exactdice.algebra.die import run
from exactdice.engine.counting import matched_totals, order


def ways_of(rule, dice, faces):
    ways = Counter()
    for roll in combinations_with_replacement(faces, dice):
        ways[rule(roll)] += factorial(dice) // prod(map(factorial, Counter(roll).values()))
    return ways


def chances(ways):
    return {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}


def kind(roll):
    return max(Counter(roll).values())


@pytest.mark.parametrize("dice, sides, kept", [(16, 1, 15), (15, 2, 15), (33, 2, 15), (40, 3, 39), (20, 4, 16)])
def test_many_kept_dice(dice, sides, kept):
    expected = ways_of(lambda roll: sum(roll[-kept:]), dice, range(-1, sides - 1))
    assert order.keep_highest(dice, run(-1, sides - 2), kept).ways == expected


@pytest.mark.parametrize("sizes", [(2, 3), (1, 1, 4), (2, 2, 2, 5), (3, 3, 4, 6, 6), (2, 2, 2, 2, 3, 3, 4)])
def test_the_highest_of_mixed_dice(sizes):
    rolls = [sorted(roll) for roll in product(*[range(1, sides + 1) for sides in sizes])]
    pool = ", ".join(f"d{sides}" for sides in sizes)
    for kept in range(1, len(sizes)):
        expected = Counter(sum(roll[-kept:]) for roll in rolls)
        assert order.keep_highest_of_mixed(Counter(sizes), 1, kept).ways == expected
        assert xd.distribution(f"pool({pool})kh{kept}") == chances(expected)


@pytest.mark.parametrize(
    "question, rule",
    [
        ("r = 2d3; pool(r, r, d4)kh3", lambda a, b, c: sum(sorted([a, a, b, b, c])[-3:])),
        ("pool(2d3, d{0..3})kh2", lambda a, b, c: sum(sorted([a, b, c - 1])[-2:])),
        ("pool(2d{-1..1}, d{-1..2})kh2", lambda a, b, c: sum(sorted([a, b, c])[-2:]) - 4),
        ("pool(2d3, d4)kl2", lambda a, b, c: sum(sorted([a, b, c])[:2])),
    ],
)
def test_mixed_dice_that_repeat_or_start_elsewhere(question, rule):
    expected = Counter(rule(*roll) for roll in product(range(1, 4), range(1, 4), range(1, 5)))
    assert xd.distribution(question) == chances(expected)


@pytest.mark.parametrize("dice, sides", [*product(range(1, 9), range(2, 7)), (20, 2), (16, 4)])
def test_totals_with_the_largest_set(dice, sides):
    by_kind = matched_totals.totals_by_kind(dice, sides)
    joint = {(size, total): ways for size in by_kind for total, ways in enumerate(by_kind[size]) if ways}
    assert joint == ways_of(lambda roll: (kind(roll), sum(roll)), dice, range(sides))


@pytest.mark.parametrize("per_pip, per_match", [(1, 1), (-2, 5), (3, -1), (1, Fraction(1, 2))])
def test_a_sum_of_the_total_and_the_largest_set(per_pip, per_match):
    expected = ways_of(lambda roll: per_match * kind(roll) + per_pip * sum(roll) - 7, 9, range(2, 8))
    assert xd.distribution("r = 9d{2..7}; b * kind(r) + a * r - 7", a=per_pip, b=per_match) == chances(expected)
