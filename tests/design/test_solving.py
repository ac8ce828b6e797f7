"""`solve` finds the least value that reaches a target, and bisects only where that is sound."""

import json
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from random import Random

import pytest

import exactdice as xd
from exactdice.design.monotonicity import direction
from exactdice.language.parsing import parse
from oracles import ones
from questions import Questions


def test_known_answers():
    assert xd.solve("kind(n d365) >= 3", "n", at_least=Fraction(1, 2)) == 88
    assert xd.solve("kind(n d365) >= k", "n", at_least=0.5, k=2) == 23
    assert xd.solve("mean(n d6)", "n", at_least=35_000) == 10_000
    assert xd.solve("3d6 >= t", "t", at_most="1/216") == 18
    assert xd.solve("highest(n d6, 3) >= 1", "n", at_least=1) == 3


def test_both_sides_are_shown(run):
    data = json.loads(run("solve", "count(n d6, 6) >= 1", "--for", "n", "--at-least", "90%", "--format", "json").out)
    assert (data["solution"], Fraction(data["value"]), Fraction(data["value_before"])) == (
        "13",
        1 - ones(13, 0),
        1 - ones(12, 0),
    )


def test_a_zigzag_is_not_bisected():
    def half(dice):
        return sum(ones(dice, k) for k in range((dice + 1) // 2, dice + 1))

    for target in (half(3), half(8), half(21), half(30)):
        assert xd.solve("count(n d6, 1) >= n/2", "n", at_most=target) == next(
            n for n in range(1, 99) if half(n) <= target
        )
    assert xd.solve("count(n d6, 1) >= n/2", "n", at_least="1/4", within=range(1, 50)) == 2


@pytest.mark.parametrize("seed", range(4))
def test_monotonicity_is_claimed_only_where_it_holds(seed):
    random, claimed = Random(seed), 0
    for _ in range(250):
        text = Questions(random, dice=4, exploding=0.05, kinds=["d4", "d3", "dF"]).question(event=True)
        digits = [i for i, sign in enumerate(text) if sign.isdigit()]
        at = random.choice(digits)
        text = f"{text[:at]}(n){text[at + 1 :]}"
        with suppress(xd.DiceError):
            way = direction(parse(text), "n", {})
            if way is not None:
                values = [xd.probability(text, n=n, limit=0.002) for n in range(1, 5)]
                assert all((b - a) * way >= 0 and (way or a == b) for a, b in pairwise(values)), text
                claimed += len(set(values)) > 1
    assert claimed > 3


def test_when_nothing_solves_it_says_how_far_it_went(run):
    done = run("solve", "n d6 == 7", "--at-least", "50%", "--in", "1..40")
    assert (done.status, done.out) == (1, "") and "from 1 to 40" in done.err and "n = 2" in done.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["n d6 > 9", "--at-least", "50"], "write 50%"),
        (["n d6 > 9"], "give a target"),
        (["n d6", "--at-least", "5"], "event or a mean"),
        (["n d6 > k", "--at-least", "5%"], "--for"),
        (["n d6 > 9", "--for", "m", "--at-least", "5%"], "`n` has no value"),
        (["n d6 > 9", "--at-least", "5%", "--in", "9..1"], "empty"),
    ],
)
def test_bad_requests(run, arguments, cause):
    done = run("solve", *arguments)
    assert done.status == 2 and cause in done.err


@pytest.mark.parametrize("method", [None, "enumerate"])
def test_a_value_at_which_the_condition_cannot_happen_is_passed_over(method):
    assert xd.solve("r = n d4; max(r) == 4 given r >= 9", "n", at_least="1/2", method=method) == 3
    # The condition cannot happen at 2, between two values at which it can.
    assert xd.solve("r = d{1,3,4}; mean(r given r == k)", "k", at_least=2, method=method) == 3


def test_a_condition_that_can_never_happen_is_the_error(run):
    for question in ("n d6 > 3 given d6 > 6", "r = d6; r > 3 given r > n + 6"):
        done = run("solve", question, "--at-least", "1/2")
        assert done.status == 2 and "`given` cannot happen" in done.err


def test_a_band():
    assert xd.solve("n d6 >= 20", "n", at_least="40%", at_most="80%") == 6
    assert xd.solve("d20 >= t", "t", at_least="10%", at_most="30%") == 15
    assert xd.solve("n d2 == 6", "n", at_least="30%", at_most="40%") == 4
    with pytest.raises(xd.DiceError, match="comes nearest at n = 5"):
        xd.solve("n d6 >= 20", "n", at_least="35%", at_most="40%")
    with pytest.raises(xd.DiceError, match="nothing is at least"):
        xd.solve("n d6 >= 20", "n", at_least="50%", at_most="40%")


def test_fractional_steps(run):
    assert xd.solve("count(2d{1:p, 0:1 - p}, 1) == 2", "p", at_least="50%", within="0..1:1/100") == Fraction(71, 100)
    assert xd.solve("mean(d6 + x)", "x", at_least=5, within=(0, 1000, "1/4")) == Fraction(3, 2)
    assert "x = 3/2 is the least" in run("solve", "mean(d6 + x)", "--at-least", 5, "--in", "9..0:-0.5").out
