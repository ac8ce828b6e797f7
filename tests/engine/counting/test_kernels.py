"""The counting kernels against brute force over every small size, and against icepool at larger ones."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import factorial, prod

import pytest

import exactdice as xd
from exactdice.algebra.die import Die, run
from exactdice.engine.counting import matching, order, partitions, recursion, sums, surjections
from exactdice.limits import Meter

SIZES = list(product(range(1, 10), range(1, 8)))


def ways_of(rule, dice, weights):
    """Over the sorted rolls, each with its number of orders."""
    ways = Counter()
    for roll in combinations_with_replacement(weights, dice):
        orders = factorial(dice) // prod(map(factorial, Counter(roll).values()))
        ways[rule(roll)] += orders * prod(weights[face] for face in roll)
    return ways


def fair(sides):
    return dict.fromkeys(range(1, sides + 1), 1)


def pattern(roll):
    return tuple(sorted(Counter(roll).values(), reverse=True))


def straight(roll):
    shown = "".join("x" if face in roll else " " for face in range(max(roll) + 1))
    return max(map(len, shown.split()))


@pytest.mark.parametrize("dice, sides", [*SIZES, (16, 3), (17, 4), (20, 2), (14, 6)])
def test_matching_sets_of_every_size(dice, sides):
    kinds = ways_of(lambda roll: max(pattern(roll)), dice, fair(sides))
    below = [sum(ways for kind, ways in kinds.items() if kind < size) for size in range(2, dice + 1)]
    assert [matching.ways_below(dice, run(1, sides), size) for size in range(2, dice + 1)] == below
    if dice > 1:
        assert matching.every_size(dice, sides) == below


@pytest.mark.parametrize("dice, sides", [*SIZES, (4, 20), (6, 13), (8, 11)])
def test_straights_of_any_lengths(dice, sides):
    straights = ways_of(straight, dice, fair(sides))
    every = range(min(dice, sides) + 2)
    for lengths in (every, *combinations(every, 1), *combinations(every, 2)):
        expected = [sum(ways for longest, ways in straights.items() if longest >= length) for length in lengths]
        assert surjections.straight_at_least(dice, sides, lengths) == expected


@pytest.mark.parametrize("dice, sides", SIZES)
def test_fair_totals_kept_or_not(dice, sides):
    totals = ways_of(sum, dice, fair(sides))
    assert sums.fair_ways(dice, sides) == [totals[total] for total in sorted(totals)]
    for kept in range(1, dice + 1):
        expected = ways_of(lambda roll, kept=kept: sum(roll[-kept:]), dice, fair(sides))
        assert order.keep_highest(dice, run(1, sides), kept).ways == expected


@pytest.mark.parametrize("dice", range(1, 9))
def test_loaded_dice(dice):
    weights = {-1: 2, Fraction(1, 2): 1, 2: 2, 5: 4}
    die = Die(tuple(weights), tuple(weights.values()), 9)
    patterns = ways_of(pattern, dice, weights)
    assert matching.patterns(dice, die).ways == patterns
    assert partitions.patterns(dice, die).ways == patterns
    assert list(recursion.pattern_rows(dice, die))[-1].ways == patterns
    for size in range(1, dice + 1):
        assert matching.ways_below(dice, die, size) == sum(ways for p, ways in patterns.items() if max(p) < size)
        kept = ways_of(lambda roll, size=size: sum(roll[-size:]), dice, weights)
        assert order.keep_highest(dice, die, size).ways == kept
        if size < dice:
            assert order.drop_lowest(dice, die, dice - size).ways == kept


@pytest.mark.parametrize("word, method", [("kind", "largest_count"), ("straight", "largest_straight")])
@pytest.mark.parametrize("dice, sides", [(31, 8), (12, 25)])
def test_larger_pools_equal_icepool(word, method, dice, sides):
    icepool = pytest.importorskip("icepool")
    theirs = getattr(icepool.d(sides).pool(dice), method)()
    expected = {value: Fraction(ways, theirs.denominator()) for value, ways in theirs.items() if ways}
    assert dict(xd.distribution(f"{word}({dice}d{sides})").items()) == expected


def test_a_straight_on_a_die_too_large_to_list():
    sides = 10**30
    assert xd.probability(f"straight(3d{sides}) >= 3") == Fraction(6 * (sides - 2), sides**3)


def test_the_smallest_fair_sum_is_metered():
    with Meter() as meter:
        sums.fair_ways(2, 6)
    assert meter.spent > 0
