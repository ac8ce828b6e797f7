"""Random rules over named pools, against brute force. EXACTDICE_FUZZ=100 runs a hundred times as many."""

import os
from random import Random

import pytest

import exactdice as xd
from random_rules import Rules

ROUNDS = range(8 * int(os.environ.get("EXACTDICE_FUZZ", "1")))
RULES_A_ROUND = 40


def check(rule, **options):
    """Each of these calls can take its own way through the planner."""
    text, chances = rule
    mean = sum(outcome * chance for outcome, chance in chances.items())
    variance = sum((outcome - mean) ** 2 * chance for outcome, chance in chances.items())
    assert dict(xd.distribution(text, **options)) == chances, text
    assert xd.mean(text, **options) == mean, text
    assert xd.variance(text, **options) == variance, text


@pytest.mark.parametrize("seed", ROUNDS)
def test_a_rule_has_the_distribution_that_brute_force_finds(seed):
    random, not_constant = Random(seed), 0
    for _ in range(RULES_A_ROUND):
        rule = Rules(random).rule()
        check(rule)
        not_constant += len(rule.chances) > 1
    assert not_constant >= 0.6 * RULES_A_ROUND


@pytest.mark.parametrize("seed", ROUNDS)
def test_the_sweep_answers_a_rule(seed):
    random = Random(f"sweep {seed}")
    for _ in range(RULES_A_ROUND):
        text, chances = Rules(random).rule()
        assert dict(xd.distribution(text, method="sweep")) == chances, text


@pytest.mark.parametrize("seed", ROUNDS)
def test_the_enumerator_answers_a_rule(seed):
    random = Random(f"enumerate {seed}")
    for _ in range(RULES_A_ROUND // 4):
        text, chances = Rules(random, rolls=100).rule()
        assert dict(xd.distribution(text, method="enumerate")) == chances, text
