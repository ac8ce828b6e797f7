"""Rules that use one expression of named rolls in several ways, against every roll.

EXACTDICE_FUZZ=100 asks a hundred times as many.
"""

import os
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

import pytest

import exactdice as xd

ROUNDS = range(6 * int(os.environ.get("EXACTDICE_FUZZ", "1")))
# Each is written so that Python and the notation both read it. `a` and `b` are sorted rolls.
SIDES = ["max({})", "min({})", "sum({})", "max({}) + 1", "2 * min({})"]
USES = [
    *["({x} > {y})", "({x} == {y})", "({x} <= {y})", "({y} > {x})", "({x} - {y})", "({y} - {x})", "({x} + {y})"],
    *["abs({x} - {y})", "max(0, {x} - {y})", "min(0, {x} - {y})", "({x} - {y} > 1)", "({x} > 1)", "({y})"],
    *["max({x}, {y})", "(({x} - {y}) % 2)", "(({x} > {y}) * ({x} - {y}))", "(2 * ({x} - {y}) >= 0)"],
]
JOINS = ["({}, {})", "{} * {}", "{} + {}", "{} - 2 * {}", "max({}, {})", "{} * {} + {}", "({}, {}, {})", "{} > {}"]


def random_rule(lot):
    pairs = [[f"({lot.choice(SIDES).format(name)})" for name in lot.choice(["ab", "ab", "ab", "ba", "aa"])]]
    if lot.random() < 0.3:
        pairs.append([f"({lot.choice(SIDES).format(name)})" for name in "ab"])
    uses = [lot.choice(USES).format(x=x, y=y) for x, y in lot.choices(pairs, k=3)]
    return lot.choice(JOINS).format(*uses)


def hold_to_every_roll(lot):
    dice = [(lot.choice([1, 1, 2, 3]), lot.randint(2, 4)) for _ in "ab"]
    rule = random_rule(lot)
    python = compile(rule, "the rule", "eval")
    rolls = product(*[product(range(1, sides + 1), repeat=count) for count, sides in dice])
    ways = Counter(eval(python, {"a": a, "b": b}) for a, b in rolls)
    question = "a = {}d{}; b = {}d{}; ".format(*dice[0], *dice[1]) + rule
    expected = {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}
    assert dict(xd.distribution(question)) == expected, question
    if not any(isinstance(outcome, tuple) for outcome in expected):
        assert xd.mean(question) == sum(value * chance for value, chance in expected.items()), question


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_rules(seed):
    lot = Random(seed)
    for _ in range(60):
        hold_to_every_roll(lot)


@pytest.mark.parametrize("seed", ROUNDS[::3])
def test_random_rules_in_any_arrangement(seed, arranged_by_lot):
    lot = Random(f"arranged {seed}")
    for _ in range(60):
        hold_to_every_roll(lot)


def test_a_comparison_and_the_difference_are_one_roll():
    assert xd.mean("a = d6; b = d6; (a > b) * (a - b)") == Fraction(35, 36)


def test_a_guard_on_a_difference_keeps_it_from_dividing_by_zero():
    expected = {-1: Fraction(1, 4), 0: Fraction(1, 2), 1: Fraction(1, 4)}
    assert dict(xd.distribution("a = d2; b = d2; if a == b then 0 else 1 / (a - b)")) == expected
