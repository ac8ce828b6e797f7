"""Bounds from cutting off endless dice and games. EXACTDICE_FUZZ=100 asks a hundred times as many questions."""

import os
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from random import Random

import pytest

import exactdice as xd
import random_games as games
from exactdice import limits
from exactdice.engine.bounds import cut_games, cut_off, flows
from exactdice.engine.bounds.induction import reach_by_rules
from exactdice.engine.bounds.narrowing import known_laws, narrowing
from exactdice.engine.bounds.reach import Reach
from exactdice.engine.games import bounding, growth
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.planning.answer import answer_to
from language_questions import LanguageQuestions
from questions import Questions

ROUNDS = range(int(os.environ.get("EXACTDICE_FUZZ", "1")))
TOSSES = "def w(t) = if d2 == 1 then t else w(t + 1); "
WAIT = "def f(n) = if n == 0 then 0 else 1 + f(if d3 == 1 then n - 1 else n); "


def answer(question, ask=""):
    return answer_to(question, ask, {}, None, None)


def twelve_digits(question):
    with limits.Meter():
        return next(bounds for bounds in narrowing(answer(question)) if bounds.width * 10**12 <= abs(bounds.low))


def compounded(sides, explosions=14):
    """The chance of each total, but for the longest chains."""
    chains = product(range(explosions), range(1, sides))
    return {sides * length + face: Fraction(1, sides ** (length + 1)) for length, face in chains}


def over(rule, *dice):
    total = 0
    for roll in product(*[die.items() for die in dice]):
        chance = 1.0
        for _, share in roll:
            chance *= float(share)
        total += chance * rule(*[face for face, _ in roll])
    return total


D6 = compounded(6, 24)
COIN = {tosses: Fraction(1, 2**tosses) for tosses in range(1, 70)}
THREE = {turns: Fraction(2 ** (turns - 1), 3**turns) for turns in range(1, 120)}


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("kind(3d6!!) >= 2", lambda: Fraction(115, 301)),
        ("r = 2d6!!; max(r) - min(r) >= 10", lambda: over(lambda a, b: abs(a - b) >= 10, D6, D6)),
        ("mean(1/d6!)", lambda: over(lambda a: 1 / a, D6)),
        ("d(d6!) >= 3", lambda: over(lambda a: max(a - 2, 0) / a, D6)),
        (
            "a = d6!; b = d6!; mean(a given a > b)",
            lambda: over(lambda a, b: a * (a > b), D6, D6) / over(lambda a, b: a > b, D6, D6),
        ),
        (
            "r = 2d6!!; variance(max(r) - min(r))",
            lambda: over(lambda a, b: (a - b) ** 2, D6, D6) - over(lambda a, b: abs(a - b), D6, D6) ** 2,
        ),
        ("mean(min(2 ^ d6!, 1000))", lambda: over(lambda a: min(2**a, 1000), D6)),
        ("mean((1/2) ^ d6!)", lambda: over(lambda a: 0.5**a, D6)),
        (TOSSES + "w(1) % 3 == 0", lambda: Fraction(1, 7)),
        (TOSSES + "w(1) * w(1) >= 300", lambda: over(lambda a, b: a * b >= 300, COIN, COIN)),
        (TOSSES + "w(1) % 200 == 0", lambda: Fraction(1, 2**200 - 1)),
        (TOSSES + "w(d2) % 3 == 0", lambda: Fraction(3, 14)),
        (TOSSES + "mean(w(1))", lambda: 2),
        (TOSSES + "variance(w(1))", lambda: 2),
        (TOSSES + "mean(max(w(1), w(1)))", lambda: Fraction(8, 3)),
        ("def w(t) = (r = d3; if r == 1 or t < 0 then t / 2 else w(t + r)); mean(w(0))", lambda: Fraction(5, 2)),
        ("def w(t) = if 30d6 % 2 == 0 then t else w(t + 1); w(1) % 3 == 0", lambda: Fraction(1, 7)),
        ("def w(t) = if d1000 > 1 then t else w(t + d2!); mean(w(0))", lambda: Fraction(3, 999)),
        ("def f(n) = if n == 0 then 0 else kind(3d6!!) + f(n - 1); f(4) == 4", lambda: Fraction(186, 301) ** 4),
        ("def f(hp) = if hp <= 0 then 0 else 1 + f(hp - kind(3d6!!)); f(2) == 1", lambda: Fraction(115, 301)),
        ("def w(t) = if t == 0 then 0 else 1 + w(t + d{-1:3, 1}); mean(w(2))", lambda: 4),
        ("def w(t) = if t < 3 then 1 + w(t + d{-1, 1:3}) else 0; mean(w(0))", lambda: 6),
        ("def f(n) = if n == 0 then 0 else kind(3d6!!) + f(n - 1); mean(f(5))", lambda: 5 * Fraction(423, 301)),
        (WAIT + "mean(f(1) / f(1))", lambda: over(lambda a, b: a / b, THREE, THREE)),
        (WAIT + "def ratio(n) = f(n) / f(n); mean(ratio(1))", lambda: over(lambda a, b: a / b, THREE, THREE)),
        (
            WAIT + "a = f(1); b = f(1); a > 1 given a * b < 9",
            lambda: 1 - over(lambda a, b: a == 1 and b < 9, THREE, THREE) / over(lambda a, b: a * b < 9, THREE, THREE),
        ),
    ],
)
def test_against_sums_by_hand(question, value):
    bounds = twelve_digits(question)
    assert float(bounds.low) == pytest.approx(float(value()), rel=2e-12, abs=0)


def test_a_whole_distribution_has_lower_bounds():
    with limits.Meter():
        first, second = islice(known_laws(answer("(d6!, d2)")), 2)
    for law in (first, second):
        for (total, _), ways in law.ways.items():
            assert 0 < Fraction(ways, law.total) <= D6[total] / 2
    assert (second.total - sum(second.ways.values())) * 10**12 < second.total


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("mean(2 ^ d6!)", "may be infinite"),
        ("def w(t) = if d2 == 1 then t else w(2 * t); mean(w(1))", "may be infinite"),
        ("def w(t) = if d(t) == 1 then t else w(t + 1); mean(w(2) + 0 * w(2))", "hardly shrinks"),
        ("def w(t) = if d2 == 1 then 2 ^ t else w(t + 1); mean(w(1))", "may be infinite"),
        ("1 / (d6! - 601) > 0", "division by zero"),
        ("def w(t) = if d2 == 1 then 1 / (t - 300) else w(t + 1); w(1) % 3 == 0", "division by zero"),
        ("def w(t) = if t == 0 then 0 else 1 + w(t + d{-1, 1}); w(1) % 3 == 0", "hardly shrinks"),
        ("def w(t) = if t == 0 then 0 else 1 + w(t + d{-1, 1, 1}); w(1) % 3 == 0", "hardly shrinks"),
        ("def w(t) = if t == 0 then 0 else if t == 2 then w(2) else w(d{0, 2}); w(1) * w(1) > 0", "never end"),
    ],
)
def test_refusals(question, reason, monkeypatch):
    monkeypatch.setattr(flows, "_STALLED_SECONDS", 0.1)
    with limits.Meter(), pytest.raises(xd.DiceError, match=reason):
        list(islice(cut_off.narrowing(answer(question)), 3))


def test_a_guarded_division_is_no_error():
    bounds = twelve_digits("a = d6!; b = d6!; mean(if a == b then 0 else 1 / abs(a - b))")
    assert float(bounds.low) == pytest.approx(over(lambda a, b: a != b and 1 / abs(a - b), D6, D6), rel=1e-11)


@pytest.fixture(params=["exact", "flow", "floats"])
def method(request, monkeypatch):
    """Even the smallest game is cut off in each way."""

    def refuse(*_):
        raise xd.LimitError("not this way")

    if request.param != "exact":
        monkeypatch.setattr(cut_games.CutGame, "_quickly_exact", refuse)
    if request.param == "floats":
        monkeypatch.setattr(cut_games, "_PATIENCE", -1)
        monkeypatch.setattr(bounding, "_PATIENCE", -1)
        monkeypatch.setattr(growth, "_WIDE_MOVES", 0)


def test_an_event_that_no_outcome_meets_is_exactly_zero(method):
    walk = "def w(t) = if t == 0 or t == 6 then t else w(t + d{-1, 1}); "
    with limits.Meter():
        assert next(narrowing(answer(walk + "w(1) + w(2) == 7"))) == (0, 0)


def test_the_mean_of_the_least_of_games_that_add(method):
    question = "def f(n) = if n == 0 then 0 else 1 + f(if n > 1 then n - 1 else d{0, 1, 2}); mean(min(f(2), f(2)))"
    with limits.Meter():
        bounds = next(narrowing(answer(question)))
    assert bounds.low <= xd.mean(question) <= bounds.high < bounds.low + Fraction(1, 10**8)


@pytest.fixture
def coarse(monkeypatch):
    """So much is cut off that a bound which is too tight would show."""
    monkeypatch.setattr(cut_off, "_CHANCE_BITS", 4)
    monkeypatch.setattr(cut_off, "_MEAN_BITS", 4)


def holds_exact_value(question, ask):
    """Whether there were bounds to hold against it."""
    with limits.Meter(), limits.within(0.2):
        try:
            if ask == "distribution":
                law = xd.distribution(question)
            else:
                exact = answer(question, ask).value()
        except xd.DiceError:
            return False
    rounds = 0
    with limits.Meter(), limits.within(0.3), suppress(xd.LimitError, cut_off.UnboundedError, UnprovedError):
        if ask == "distribution":
            for known in islice(cut_off.known_laws(answer(question, ask)), 2):
                for outcome, ways in islice(known.ways.items(), 20):
                    assert 0 < Fraction(ways, known.total) <= law[outcome], question
                rounds += 1
        else:
            for low, high in islice(cut_off.narrowing(answer(question, ask)), 2):
                assert low <= exact <= high, (ask, question)
                rounds += 1
    return rounds > 0


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_endless_dice(seed, coarse):
    lot, checked = Random(seed), 0
    for number in range(60):
        ask = ("probability", "mean", "variance", "distribution")[number % 4]
        question = ""
        while "!" not in question.replace("!=", ""):
            writer = lot.choice([Questions(lot, dice=4, exploding=0.6), LanguageQuestions(lot, dice=4)])
            question = writer.question(event=ask == "probability")
        checked += holds_exact_value(question, ask)
    assert checked > 10


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_games_as_parts(seed, coarse, method):
    lot, checked = Random(seed), 0
    asked = [
        ("probability", "{0} > {0}"),
        ("probability", "a = {0}; b = {0}; a >= 3 given a + b < 9"),
        ("mean", "min({0}, {0})"),
        ("variance", "max({0}, d6)"),
        ("distribution", "{0} % 3"),
    ]
    for ask, template in asked * 3:
        game = games.random_game(lot, most_options=lot.choice([1, 1, 2]), leaks=True)
        checked += holds_exact_value(game.text + template.format("g(0)"), ask)
    assert checked > 4


@pytest.mark.parametrize(
    "question",
    [
        "def f(hp) = if hp <= 0 then 0 else 1 + f(hp - d4!); f(12) >= 4",
        "def f(n) = if n == 0 then 0 else f(n - 1) + d3!; f(3) >= 9",
        "def f(n) = if n == 0 then d2! else (x = d3!; if n == 2 then f(n - 1) else f(n - 1) + min(x, 5)); f(3) >= 9",
        "def f(n) = if n == 0 then 0 else (r = 2d3!; count(r, 3) + f(n - 1)); f(2) >= 2",
    ],
)
def test_dice_that_are_cut_off_inside_a_game(question, coarse, monkeypatch):
    monkeypatch.setattr(cut_games.CutGame, "_methods", lambda game: [game._with_cut_moves])
    assert holds_exact_value(question, "probability")


@pytest.mark.parametrize(
    "question",
    [
        "def w(t) = if t == 0 then 0 else 1 + w(t + d{-1, 1}); mean(w(1))",
        "def w(t) = if t == 0 then 0 else 1 + w(t + d{-2:3, 1}); mean(w(1))",
        "def w(t) = if t == 0 then 0 else 1 + w(t + d{-1:3, 1}); mean(w(-1))",
        "def w(t) = if t == 0 then 0 else 1 + w(t + d{-1:3, 0.5}); mean(w(1))",
        "def w(t) = if t >= 9 then 0 else 1 + w(t + d{-1:3, 1}); mean(w(1))",
        "def w(t) = if t <= 0 then 0 else if t > 50 then 1 + w(t + 1) else 1 + w(t + d{-1:3, 1}); mean(w(1))",
        "def w(t) = if d2 == 1 and t < 50 then 0 else 1 + w(t + 1); mean(w(1))",
        "def w(t) = if d2 == 1 then 1 else w(t + 1) + w(t + 1); mean(w(1))",
        "def w(t) = if d2 == 1 then 1 else 2 * w(t + 1); mean(w(1))",
        "def w(a, b) = if d3 == 1 then a else w(b, a + b); mean(w(1, 1))",
    ],
)
def test_no_tail_is_bounded_where_the_mean_is_infinite(question):
    with limits.Meter():
        rules = answer(question).games
        (call,) = rules.program.body.operands
        assert not reach_by_rules(call, [Reach()], rules.rules.context).height.is_bounded
