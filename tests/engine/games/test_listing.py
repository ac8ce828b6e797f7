"""Listing a question's rolls as rows gives what the enumerator gives. EXACTDICE_FUZZ=100 asks more questions."""

import os
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from random import Random

import pytest

import exactdice as xd
import random_games as games
from exactdice import limits
from exactdice.engine.planning import last_resort
from exactdice.errors import NoExactMethodError
from language_questions import LanguageQuestions

ROUNDS = range(int(os.environ.get("EXACTDICE_FUZZ", "1")))


@pytest.fixture
def listed(monkeypatch):
    """Listing outbids the planner at its first step. Each time that it does adds to this list."""
    bids = []
    monkeypatch.setattr(limits, "_UNRIVALLED_SECONDS", -1)
    monkeypatch.setattr(last_resort, "price", lambda program, terms: bids.append(1) or -1e-9)
    return bids


def outcome(question, **options):
    try:
        return dict(xd.distribution(question, **options))
    except (xd.LimitError, NoExactMethodError):
        return NotImplemented
    except xd.DiceError:
        return None


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_questions(seed, listed):
    lot = Random(f"listing {seed}")
    for _ in range(60):
        question, depth = LanguageQuestions(lot, dice=4).question(), lot.randint(0, 1)
        expected = outcome(question, method="enumerate", depth=depth, limit=0.004)
        if expected not in (NotImplemented, None):
            bids, answer = len(listed), outcome(question, depth=depth)
            # A mistake in a branch that no roll reaches is reported before any method is chosen.
            assert answer == expected or (answer is None and len(listed) == bids), question
    assert len(listed) > 15


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_games(seed, listed):
    lot = Random(f"listing games {seed}")
    for _ in range(30):
        question = games.Bodies(lot).question().text()
        expected = outcome(question, method="enumerate", limit=0.004)
        if expected is not NotImplemented:
            assert outcome(question) == expected, question
    assert len(listed) > 5


@pytest.mark.parametrize("reroll", ["ro1", "rr<3", "ro[1, 4]"])
@pytest.mark.parametrize("pool", ["(4d4 dl(d3))", "((d3)d4 kh2)", "(3d{1, 1, 3, 4} dh1 kl(d2))"])
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_reroll_after_a_rolled_drop(pool, reroll, is_listed, request):
    question = f"max((0, 0), (x % 3, x) for x in {pool}{reroll})"
    expected = outcome(question, method="enumerate")
    if is_listed:
        request.getfixturevalue("listed")
    assert outcome(question) == expected and len(expected) > 1


def test_a_for_with_dice_of_its_own_is_listed_too():
    question = "max({(x, d2) for x in (4d4 dl(d3))ro1})"
    assert dict(xd.distribution(question, limit=0.01)) == outcome(question, method="enumerate")


def test_a_rule_over_subsets_is_listed():
    ways = Counter()
    for roll in product(range(1, 7), repeat=5):
        ways[max(n for n in range(6) for s in combinations(roll, n) if sum(max(0, 5 - x) for x in s) <= 3)] += 1
    rule = "r = 5d6; max(size(s) for s in subsets(r) if sum(max(0, 5 - x) for x in s) <= 3)"
    assert dict(xd.distribution(rule, limit=0.004)) == {size: Fraction(count, 6**5) for size, count in ways.items()}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("any(sum(p) == 15 for p in subsets(40d6))", "would take"),
        ("def f(t) = if d2 == 1 then 0 else f(pool(t, t)); f({1})", "memory"),
        ("def f(n) = if n == 0 then 0 else (x = f(n - 1); (x, x)); f(40)", "members of a tuple"),
    ],
)
def test_what_grows_beyond_reach_is_refused_after_little_work(question, words):
    with limits.Meter(0.2) as meter, pytest.raises(xd.LimitError, match=words):
        xd.distribution(question)
    assert meter.spent < 2
