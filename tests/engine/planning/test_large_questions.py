"""Questions too large to enumerate, against icepool."""

from fractions import Fraction

import icepool
import pytest
from icepool import Pool, d

import exactdice as xd
from oracles import from_icepool


@icepool.multiset_function
def total_and_ones(roll):
    return roll.sum(), roll.keep_outcomes([1]).size()


@icepool.multiset_function
def total_and_kind(roll):
    return roll.sum(), roll.largest_count()


@icepool.multiset_function
def best_three_and_straight(roll):
    return roll.highest(3).sum(), roll.largest_straight()


CASES = {
    "40d12": lambda: 40 @ d(12),
    "15d{1,2,2,7} - 9d8": lambda: 15 @ icepool.Die([1, 2, 2, 7]) - 9 @ d(8),
    "kind(30d12)": lambda: d(12).pool(30).largest_count(),
    "kind(9d30)": lambda: d(30).pool(9).largest_count(),
    "kind(20d{1,1,1,2,2,3,4})": lambda: icepool.Die([1, 1, 1, 2, 2, 3, 4]).pool(20).largest_count(),
    "distinct(25d15)": lambda: d(15).pool(25).unique().size(),
    "sets(20d10, 3)": lambda: d(10).pool(20).keep_counts(">=", 3).unique().size(),
    "pattern(12d8)": lambda: d(8).pool(12).all_counts(),
    "straight(20d14)": lambda: d(14).pool(20).largest_straight(),
    "30d12kh11": lambda: d(12).highest(30, 11),
    "40d6dl3": lambda: d(6).highest(40, 37),
    "30d{1,1,2,2,5,5,6}dh2": lambda: icepool.Die([1, 1, 2, 2, 5, 5, 6]).lowest(30, 28),
    "25d9kl8": lambda: d(9).lowest(25, 8),
    "15d8dh3dl4": lambda: d(8).pool(15)[4:12].sum(),
    "12d10ro<3kh5": lambda: d(10).reroll([1, 2], depth=1).highest(12, 5),
    "pool(8d6, 8d8, 8d12)kh7": lambda: Pool({d(6): 8, d(8): 8, d(12): 8}).highest(7).sum(),
    "pool(8d4, 3d100)kl7": lambda: Pool({d(4): 8, d(100): 3}).lowest(7).sum(),
    "repeat(6, 4d6kh3)kh2": lambda: d(6).highest(4, 3).highest(6, 2),
    "(2d6)d8": lambda: (2 @ d(6)) @ d(8),
    "t = 20d6; if count(t, 1) >= 2 then -t else t": lambda: total_and_ones(d(6).pool(20)).map(
        lambda total, ones: -total if ones >= 2 else total, star=True
    ),
    "r = 14d8; r + kind(r)": lambda: total_and_kind(d(8).pool(14)).map(lambda a, b: a + b, star=True),
    "r = 14d8; r * kind(r) - 3": lambda: total_and_kind(d(8).pool(14)).map(lambda a, b: a * b - 3, star=True),
    "r = 9d20; rkh3 - straight(r)": lambda: best_three_and_straight(d(20).pool(9)).map(lambda a, b: a - b, star=True),
    "a = 9d8; b = 7d10; (max(a) > max(b)) + (highest(a, 2) > highest(b, 2))": lambda: (
        d(8).pool(9).highest(2).sort_pair(">", d(10).pool(7).highest(2)).size()
    ),
}


@pytest.mark.parametrize("question", CASES)
def test_icepool_agrees(question):
    assert xd.distribution(question) == from_icepool(CASES[question]())


def test_a_depth_means_what_it_does_in_icepool():
    assert xd.distribution("4d6!", depth=3) == from_icepool(4 @ d(6).explode(depth=3))


def test_a_threshold_on_endless_dice_equals_a_depth_that_cannot_matter():
    kept = d(10).explode(depth=5).highest(10, 5)
    assert xd.probability("10d10!!kh5 >= 50") == Fraction(kept.probability(">=", 50))
    hits = d(10).map(lambda face: icepool.Again + 1 if face == 10 else int(face >= 8), again_depth=4, again_end=0)
    assert xd.probability("count(5d10!, >=8) >= 4") == (5 @ hits).probability(">=", 4)
