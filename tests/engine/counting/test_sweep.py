"""Every way to arrange a sweep gives the law that brute force finds; and large rules agree with icepool."""

import os
from fractions import Fraction
from math import comb
from random import Random

import icepool
import pytest

import exactdice as xd
from exactdice.engine.terms.statistics import STATISTICS, Statistic
from exactdice.language import words
from metering import work_before_refusal
from oracles import brute, from_icepool, kind
from random_rules import Rules

ROUNDS = range(6 * int(os.environ.get("EXACTDICE_FUZZ", "1")))


@pytest.mark.parametrize("seed", ROUNDS)
def test_any_arrangement_gives_the_same_law(seed, arranged_by_lot):
    random = Random(f"arranged {seed}")
    for _ in range(40):
        text, chances = Rules(random).rule()
        for method in (None, "sweep"):
            assert dict(xd.distribution(text, method=method)) == chances, text


def _pushed(roll):
    """Three dice, and the three that replace them if they are below 3."""
    return [first if first >= 3 else second for first, second in zip(roll[:3], roll[3:])]


def _ranks(roll):
    return sorted(roll, reverse=True)


@pytest.mark.parametrize(
    ("text", "rule", "sides"),
    [
        (
            "a = 3d4; b = 3d4; 2 * (highest(a, 1) >= highest(b, 2)) - (highest(a, 3) < highest(b, 1))",
            lambda r: 2 * (max(r[:3]) >= _ranks(r[3:])[1]) - (min(r[:3]) < max(r[3:])),
            [4] * 6,
        ),
        (
            "a = 3d4; b = 2d6; max(a) > max(b) and highest(a, 2) > min(b)",
            lambda r: int(max(r[:3]) > max(r[3:]) and _ranks(r[:3])[1] > min(r[3:])),
            [4, 4, 4, 6, 6],
        ),
        (
            "a = 5d6; if min(a) == 2 then count(a, [1, 5]) else 0",
            lambda r: (min(r) == 2) * (r.count(1) + r.count(5)),
            [6] * 5,
        ),
        (
            "a = 3d4; b = 3d4; max(0, max(a) - max(b)) + 2 * abs(highest(a, 2) - min(b)) + min(0, min(a) - max(b))",
            lambda r: (
                max(0, max(r[:3]) - max(r[3:]))
                + 2 * abs(_ranks(r[:3])[1] - min(r[3:]))
                + min(0, min(r[:3]) - max(r[3:]))
            ),
            [4] * 6,
        ),
        (
            "a = 2d6; b = 2d{1, 3, 4}; (if max(a) > max(b) then max(a) - max(b) else 0) + min(a)",
            lambda r: max(0, max(r[:2]) - max((1, 3, 4)[x - 1] for x in r[2:])) + min(r[:2]),
            [6, 6, 3, 3],
        ),
        (
            "r = 3d4; s = (r)ro<3; if count(r, 1) >= 2 then kind(s) else s kh2 + count(r, 4)",
            lambda r: kind(_pushed(r)) if r[:3].count(1) >= 2 else sum(_ranks(_pushed(r))[:2]) + r[:3].count(4),
            [4] * 6,
        ),
        ("a = 4d6; count(a, >=max(a) - 1)", lambda r: sum(x >= max(r) - 1 for x in r), [6] * 4),
        (
            "r = pool(d4, 2d6, d8); if count(r, 1) > 0 then 0 else r kh2 + lowest(r, 2)",
            lambda r: 0 if 1 in r else sum(_ranks(r)[:2]) + sorted(r)[1],
            [4, 6, 6, 8],
        ),
        (
            "r = 4d6; if count(r, 6) == 0 then 0 else r / count(r, 6)",
            lambda r: Fraction(sum(r), r.count(6)) if 6 in r else 0,
            [6] * 4,
        ),
        (
            "r = 4d6; count(r, >=5) * count(r, 1) + r // 4",
            lambda r: sum(x >= 5 for x in r) * r.count(1) + sum(r) // 4,
            [6] * 4,
        ),
    ],
)
def test_duels_rivals_and_mixed_dice(text, rule, sides, arranged_by_lot):
    expected = brute(rule, *sides)
    for _ in range(8):
        assert xd.distribution(text) == expected


def test_a_failure_counts_only_where_a_roll_reaches_it(arranged_by_lot):
    with pytest.raises(xd.DiceError, match="division by zero"):
        xd.distribution("r = 4d6; if count(r, 1) == 0 then 0 else r / count(r, 6)")


def test_the_dice_that_equal_the_highest():
    ways = {k: comb(8, k) * sum(below ** (8 - k) for below in range(20)) for k in range(1, 9)}
    assert xd.distribution("a = 8d20; count(a, max(a))") == {k: Fraction(w, 20**8) for k, w in ways.items()}


def test_six_named_totals():
    score = 3 @ icepool.d6
    low = score.truncate(max_outcome=14)
    without_high = score.probability("<=", 14) ** 6 * (6 @ low).probability(">=", 70)
    names = "; ".join(f"{name} = 3d6" for name in "abcefg")
    question = f"{names}; max(a, b, c, e, f, g) >= 15 and a + b + c + e + f + g >= 70"
    assert xd.probability(question) == (6 @ score).probability(">=", 70) - without_high


def test_a_rule_that_acts_on_each_die_alone():
    gain = icepool.d10.map(lambda face: icepool.d10 - face if face < 5 else 0)
    assert xd.distribution("r = 30d10; (r)ro<5 - r") == from_icepool(30 @ gain)
    wounds = (icepool.d6 >= 3) @ ((icepool.d6 >= 4) @ icepool.d3)
    assert xd.distribution("(count((count(40d6, >=3))d6, >=4))d3") == from_icepool(40 @ wounds)


def test_a_push_that_depends_on_the_first_roll():
    # Each die is a 1 (rerolled), another low face (rerolled) or a hit.
    one, low = (icepool.d10.map(lambda face, ones=ones: icepool.Vector((ones, int(face >= 6)))) for ones in (1, 0))
    die = icepool.Die([one, low, icepool.Vector((0, 1))], times=[1, 4, 5])
    expected = (20 @ die).map(lambda ones, hits: -1 if ones >= 3 else hits, star=True)
    question = "r = 20d10; s = (r)ro<6; if count(r, 1) >= 3 then -1 else count(s, >=6)"
    assert xd.distribution(question, limit=0.02) == from_icepool(expected)


@pytest.mark.parametrize("seed", ROUNDS)
def test_every_rule_can_be_explained(seed):
    random = Random(f"explained {seed}")
    for _ in range(12):
        text, chances = Rules(random).rule()
        explanation = xd.explain(text)
        assert explanation.value in (chances, chances.get(1, 0)), text
        assert "Answer" in str(explanation)


def test_too_many_rolls_are_refused_early():
    assert work_before_refusal(lambda: xd.rolls("20d10")) < 2


def test_a_new_statistic_is_right_with_nothing_but_its_step(monkeypatch):
    class Squares(Statistic):
        name = "squares"

        def step(self, state, face, count):
            return state - Fraction(face * face * count, 2)

    monkeypatch.setitem(STATISTICS, "squares", Squares)
    monkeypatch.setitem(words.STATISTICS, "squares", words.StatisticWords("the squares of {pool}"))
    assert xd.distribution("squares(3d6) < -20") == brute(lambda r: int(sum(x * x for x in r) > 40), 6, 6, 6)
    assert xd.distribution("floor(squares(2d4))") == brute(lambda r: -sum(x * x for x in r) // 2, 4, 4)


@pytest.mark.parametrize("method", [None, "enumerate"])
def test_a_reroll_after_a_keep_from_a_pool_of_like_dice(method):
    expected = brute(lambda r: max(r[:3]) if max(r[:3]) > 1 else r[3], 3, 3, 3, 3)
    assert xd.distribution("pool(d3, 2d3)kh1ro1", method=method) == expected
    for unlike in ("pool(d3, d4)kh1ro1", "pool(d3, d3ro2)kh1ro1", "pool(d(d3), d(d3))kh1ro1"):
        with pytest.raises(xd.DiceError, match="dice of one kind"):
            xd.distribution(unlike, method=method)
