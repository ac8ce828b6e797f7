"""Games that are deep and narrow, whose next states are guessed; and thresholds on games that multiply."""

from collections import defaultdict
from fractions import Fraction

import pytest

import exactdice as xd


def test_a_countdown():
    assert xd.mean("def down(k) = if k == 0 then 0 else d6 + down(k - 1); down(3000)") == 10500


def test_a_guess_past_the_end_may_fail_unseen():
    question = "def f(k) = if k == 1 then 0 else 6 / (k * (k - 1)) + f(k - 1); f(300)"
    assert xd.mean(question) == 6 * (1 - Fraction(1, 300))


def test_a_stride_that_changes():
    question = "def f(k) = if k <= 0 then k else 1 + f(k - (if k > 150 then 1 else 7)); f(400)"
    assert xd.mean(question) == 250 + 22 - 4


def test_a_clock_that_is_read_in_several_ways():
    question = "def f(k, s) = if k == 0 then s else f(k - 1, (s + (k % 50 == 0) * d2) % 7); f(200, 0)"
    ways = {4: 1, 5: 4, 6: 6, 0: 4, 1: 1}
    assert dict(xd.distribution(question)) == {value: Fraction(count, 16) for value, count in ways.items()}


@pytest.mark.parametrize(
    ("question", "chance"),
    [
        # It doubles at least seven times, and then ends in 1.
        ("def g = if d4 > 1 then d2 - 1 else 2 * g; g >= 100", Fraction(1, 4**7 * 2)),
        # p = (1/3 + 2p/3) / 4.
        ("def g = if d4 > 1 then 1 else (d3 - 1) * g; g == 0", Fraction(1, 10)),
        # It is above 0 with chance 9/20, and 1 with chance 9/22.
        ("def g = if d4 > 1 then d2 - 1 else (d3 - 1) * g; g >= 2", Fraction(9, 220)),
        ("def g = if d4 > 1 then d2 - 1 else g + g; def h = if d2 == 1 then 0 else 9 + g; h >= 3", Fraction(1, 2)),
    ],
)
def test_a_threshold_on_a_game_that_multiplies_a_result_of_zero(question, chance):
    assert xd.probability(question) == chance


@pytest.mark.parametrize(
    ("question", "chance"),
    [
        # Each round adds a binary digit. Those after the second must not all be 0: 1 - 1/2 - 1/4 - (1/4)(2/3).
        ("def f = if d2 == 1 then 0 else d{0, 1} + 2 * f; f > 3", Fraction(1, 12)),
        # From 1 it is home after 1 or 3 steps, with chance 5/8. From 2 it is after 2 steps, with chance 1/4.
        ("def f(x) = if x == 0 then 0 else 1 + f(x + d{-1, 1}); f(d2) <= 3", Fraction(7, 16)),
        ("def f(x) = if x == 0 then 0 else 1 + f(x + d{-1, 1}); r = d2; f(r) - r <= 0", Fraction(3, 8)),
        ("def f(s) = if d2 == 1 then 1 else 2 * f(0); f(d2) <= 2", Fraction(3, 4)),
    ],
)
def test_a_threshold_with_dice_beside_the_call_or_in_its_start(question, chance):
    assert xd.probability(question) == chance


def test_a_chance_that_solves_a_quadratic_is_refused():
    with pytest.raises(xd.DiceError, match="seldom a fraction: g can call itself several times"):
        xd.probability("def g = if d4 > 1 then d2 - 1 else g + g; g >= 2")


def test_a_costly_reading_of_the_clock_is_not_taken_past_the_end():
    question = "def f(k, s) = if k == 3 then s else f(k + 1, s + (2 ^ (9 ^ k) > 100) * d2); f(0, 0)"
    assert xd.mean(question) == 3


def test_a_small_die_in_an_argument():
    question = "def f(s, n) = if n == 0 then s else f(min(s + (if s > 1 then 6 / (d3 - s + 3) else d2), 3), n - 1);"
    # From 0 it goes to 1 or 2. From 1 it goes to 2 or 3, and from 2 always to 3.
    assert dict(xd.distribution(question + "f(0, 2)")) == {2: Fraction(1, 4), 3: Fraction(3, 4)}
    with pytest.raises(xd.DiceError, match="division by zero"):
        xd.mean("def f(s, n) = if n == 0 then s else f(min(6 / (d3 - s), 3), n - 1); f(1, 1)")


@pytest.mark.parametrize("floor", [-1000, -30])
def test_many_rounds_on_a_track_agree_with_a_table_of_chances(floor):
    chances = {0: Fraction(1)}
    for _ in range(100):
        after = defaultdict(Fraction)
        for place, chance in chances.items():
            for step in (0, 0, 0) if place <= floor else (-2, 1, 1):
                after[min(place + step, 40)] += chance / 3
        chances = after
    rule = "def f(left, s) = if left == 0 or s <= floor then s else f(left - 1, min(s + d{-2, 1, 1}, 40)); f(100, 0)"
    assert dict(xd.distribution(rule.replace("floor", f"({floor})"))) == chances
