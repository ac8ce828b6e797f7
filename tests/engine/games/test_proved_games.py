"""Bounds for games, against exact values. EXACTDICE_FUZZ=100 asks a hundred times as many questions."""

import os
import re
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

import pytest

import exactdice as xd
import random_games as games
from exactdice import limits
from exactdice.engine.bounds import whole_games
from exactdice.engine.games import bounding, growth
from exactdice.engine.games.large import turns
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import UndefinedError

ROUNDS = range(int(os.environ.get("EXACTDICE_FUZZ", "1")))


@pytest.fixture(params=["lists", "arrays"])
def columns(request, monkeypatch):
    """Even the smallest game is explored with each kind of column."""
    if request.param == "arrays":
        monkeypatch.setattr(bounding, "_PATIENCE", -1)
        monkeypatch.setattr(growth, "_WIDE_MOVES", 0)
    return request.param


def bounds_of(question, ask="mean", count=3):
    """The first few intervals, or as many as can be proved."""
    intervals = []
    with limits.Meter(), suppress(UnprovedError):
        for interval in islice(whole_games.narrowing(answer_to(question, ask, {}, None, None)), count):
            intervals.append(interval)
    return intervals


def known_law(question):
    with limits.Meter():
        law = next(whole_games.known_laws(answer_to(question, "distribution", {}, None, None)), None)
    return law and {outcome: Fraction(ways, law.total) for outcome, ways in law.ways.items()}


def is_proved(question, exact, ask="mean"):
    """Whether the bounds come down to twenty digits. Each must hold the exact value, however wide it is."""
    intervals = bounds_of(question, ask)
    for low, high in intervals:
        assert low <= exact <= high, (ask, question)
    return bool(intervals) and intervals[-1].width <= max(abs(exact), 1) / Fraction(10**20)


def check_against_fractions(question, tally):
    """Where fractions find that a game has no mean, no bounds may be given."""
    try:
        mean = xd.mean(question)
    except UndefinedError:
        with suppress(UndefinedError):
            assert not bounds_of(question), question
        tally["no mean"] += 1
        return
    tally["means"] += 1
    tally["proved"] += is_proved(question, mean)
    with suppress(UndefinedError):
        tally["variances"] += is_proved(question, xd.variance(question), "variance")


def new_tally():
    return dict.fromkeys(["means", "proved", "variances", "no mean"], 0)


@pytest.mark.parametrize("seed", ROUNDS)
def test_the_bounds_hold_the_value_of_the_best_of_all_policies(seed, columns):
    lot = Random(f"policies {seed} {columns}")
    for players in [(True,), (False,), (True, False)] * 10:
        game = games.random_game(lot, 3, players, gains=range(-2, 4), leaks=True)
        assert is_proved(game.text + "g(0)", games.value_by_every_policy(game)), game.text


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("players", [(True,), (False,), (True, False)])
def test_ties_and_passes(seed, players, columns):
    lot, tally = Random(f"ties {seed} {players} {columns}"), new_tally()
    for _ in range(25):
        text = games.random_game(lot, 3, players, gains=[0, 0, 0, 0, lot.choice([-1, 1])]).text
        check_against_fractions(
            re.sub(r"\b0 (else|\))", lambda end: f"{lot.randint(-2, 2)} {end[1]}", text) + "g(0)", tally
        )
    assert tally["proved"] > 0.6 * tally["means"] > 3, tally


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("calls", [["1 - g"], ["g", "1 - g", "-g"], ["g / 2", "2 * g", "g"], ["g + g(0)", "g", "g"]])
def test_swapped_roles_factors_and_branching(seed, calls, columns):
    lot, tally = Random(f"factors {seed} {calls} {columns}"), new_tally()
    for _ in range(14):
        text = games.random_game(lot, 2, lot.choice([(True,), (True, False)]), [0, 0, 1], lot.random() < 0.7).text
        text = re.sub(r"\+ (g\(\d\))", lambda call: "+ " + re.sub(r"g\b(?!\()", call[1], lot.choice(calls)), text)
        with suppress(xd.LimitError):
            check_against_fractions(text + "g(0)", tally)
    assert tally["proved"] > 0.3 * tally["means"] > 1, tally


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("scale", ["1", "10^400", "(1 / 10^400)", "10^25"])
def test_slow_leaks_and_payoffs_of_every_size(seed, scale, columns):
    lot, tally = Random(f"leaks {seed} {scale} {columns}"), new_tally()
    for _ in range(12):
        game = games.random_game(lot, 2, (lot.random() < 0.5,), gains=range(3))
        rounds = game.text.replace("def g(s) =", "def h(s) =")
        rounds = re.sub(r"\b(\d)( \+ g| else|\))", rf"\1 * {scale}\2", re.sub(r"g\((\d)\)", r"g[\1]", rounds))
        leak = f"def g(s) = if d{{0:10^{lot.choice([3, 9, 12])}, 1:1}} == 1 then s / 10^30 else h(s);"
        check_against_fractions(leak + rounds.replace("[", "(").replace("]", ")") + "g(0)", tally)
    assert tally["means"] == 12
    assert tally["proved"] >= 1, tally


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_rules_with_pools(seed, columns):
    lot, proved = Random(f"bodies {seed} {columns}"), 0
    for _ in range(30):
        question = games.Bodies(lot).question().text()
        try:
            mean = xd.mean(question, limit=0.01)
        except xd.LimitError:
            continue
        except xd.DiceError:
            with suppress(xd.DiceError):
                assert not bounds_of(question), question
            continue
        proved += is_proved(question, mean)
        is_proved(question, xd.variance(question), "variance")
        with suppress(xd.DiceError):
            exact = xd.distribution(question)
            assert all(chance <= exact[outcome] for outcome, chance in (known_law(question) or {}).items()), question
    assert proved > 5


@pytest.mark.parametrize("seed", ROUNDS)
@pytest.mark.parametrize("gains", [range(3), range(-2, 1)])
def test_running_totals_are_known_to_ten_digits(seed, gains, columns):
    lot, complete = Random(f"totals {seed} {gains} {columns}"), 0
    for _ in range(8):
        question = games.random_game(lot, 2, gains=gains, leaks=True).text + "g(0)"
        exact, known = xd.distribution(question), known_law(question)
        assert all(chance <= exact[outcome] for outcome, chance in known.items()), question
        complete += sum(known.values()) > 1 - 1e-10
    assert complete >= 5


@pytest.mark.parametrize(
    ("question", "chance"),
    [
        ("def f(n) = if n == 0 then 1 else maximize(d2 - 1, f(n - (d6 == 1))); f(3)", 1),
        ("def f(n) = if n == 0 then 0 else minimize(d2 - 1, f(n - (d6 == 1))); f(3)", 0),
        ("def win(n) = if n == 0 then 0 else maximize(1 - win(n - 1), 1 - win(max(n - 2, 0))); win(9)", 0),
    ],
)
def test_certainty_is_seen_from_what_can_happen(question, chance, columns):
    assert bounds_of(question)[-1] == (chance, chance)


def test_a_chance_that_is_nearly_certain_is_told_from_certainty(columns):
    *_, (low, high) = bounds_of("def f(n) = if n == 0 then 0 else if d6 > 1 then 1 else f(n - 1); f(30)")
    assert low <= 1 - Fraction(1, 6**30) <= high < 1


def test_a_tie_leaves_the_variance_open(columns):
    *_, (low, high) = bounds_of("maximize(2, d3)", "variance", 5)
    assert low == 0 and high >= Fraction(2, 3)


@pytest.mark.parametrize("rule", ["f(d6)", "1 + f(d2)", "maximize(f(1), f(2))", "d6 + f(1)"])
def test_a_game_without_end_is_named_as_that(rule, columns):
    with pytest.raises(UndefinedError, match=r"never end.* f\(\d\)"):
        bounds_of(f"def f(n) = {rule}; f(1)")


CARDS = """
def score(r, box) = if box <= 3 then box * count(r, box) else 4 * (kind(r) == 3) - 1;
def roll(open, total, held, left) = choose(open, total, pool(held, (3 - size(held))d3), left - 1);
def choose(open, total, r, left) = if left > 0 then {best}(roll(open, total, held, left) for held in subsets(r))
    else {best}({option} for box in {boxes});
def game(open, total) = if size(open) == 0 then 5 * (total >= 9) else roll(open, total, {{}}, 2);
game({{1, 2, 2, 3, 4}}, d2)"""


@pytest.mark.parametrize("best", ["maximize", "minimize"])
@pytest.mark.parametrize("boxes", ["open", "1..4 if count(open, box) > 0"])
@pytest.mark.parametrize(
    "option",
    [
        "score(r, box) + game(open without {box}, min(9, total + score(r, box)))",
        "game(open without {box}, min(9, total + max(r))) - score(r, box) / 3",
        "(if r == 3 then game(open, total) else score(r, box) * total + game(open without {box}, total))",
    ],
)
def test_a_turn_is_shared_by_all_score_cards(best, boxes, option, monkeypatch):
    monkeypatch.setattr(bounding, "_PATIENCE", -1)
    monkeypatch.setattr(growth, "_WIDE_MOVES", 0)
    monkeypatch.setattr(turns, "_NODES_FOR_AN_EXIT", 0)
    question = CARDS.format(best=best, boxes=boxes, option=option)
    assert is_proved(question, xd.mean(question))
    with limits.Meter():
        answer = answer_to(question, "mean", {}, None, None)
        assert answer.games.bounding.rooted(answer.games.state_of_body({}), takes_turns=True).chain.turns
