"""A body means the same in a game as outside one. EXACTDICE_FUZZ=100 asks a hundred times as many questions."""

import os
from fractions import Fraction
from random import Random

import pytest

import exactdice as xd
from exactdice.errors import EndlessRollError, NoExactMethodError
from language_questions import LanguageQuestions

ROUNDS = range(3 * int(os.environ.get("EXACTDICE_FUZZ", "1")))
# Games whose result is the body's: at the end of a clock, of a loop, and as an argument that is handed on.
GAMES = [
    "def game(turns) = if turns == 0 then ({}) else game(turns - 1); game(2)",
    "def game = if d2 == 1 then ({}) else game; game",
    "def game(turns, result) = if turns == 0 then result else game(turns - d2 + 1, result); game(1, ({}))",
]


def outcome(question, **options):
    """The distribution; None for a mistake in the question; NotImplemented for a refusal."""
    try:
        return dict(xd.distribution(question, **options))
    except (xd.LimitError, NoExactMethodError):
        return NotImplemented
    except xd.DiceError:
        return None


@pytest.mark.parametrize("seed", ROUNDS)
def test_a_random_body_gives_in_a_game_what_it_gives_outside(seed):
    lot, agreed = Random(f"both ways {seed}"), 0
    for _ in range(100):
        writer, depth = LanguageQuestions(lot, dice=4), lot.randint(0, 2)
        writer.question()
        question = writer.defined_text + writer.body_text
        enumerated = outcome(question, method="enumerate", depth=depth, limit=0.004)
        if enumerated is NotImplemented:
            continue
        game = writer.defined_text + lot.choice(GAMES).format(writer.body_text)
        expected = outcome(question, depth=depth)
        assert outcome(game, depth=depth) == expected, (game, depth)
        # Only the engine looks for mistakes in a branch that no roll reaches.
        assert expected in (enumerated, None), (question, depth)
        agreed += expected is not None
    assert agreed > 50


@pytest.mark.parametrize(
    ("question", "mean"),
    [
        # A share of 12 is 12, 6 or 4, and beats or ties a d6 on average; with r = 0 it is never looked at.
        ("def take(n, share) = if n == 0 then 0 else maximize(share, d6); r = d4 - 1; take(r, 12 / r)", "11/2"),
        ("def f(n, x) = if n == 0 then 0 else (if n > 1 then x else 2) + f(n - 1, 8 / (n - 1)); f(3, 1)", 7),
        ("def hit(x) = if x > 2 then 1 else 0; maximize(hit(d4!), 0)", "1/2"),
        ("def f(n) = if n == 0 then 0 else (r = d6!; (r > 7) + f(n - 1)); f(2)", "5/18"),
        # Below 5 the d8 is better, and the 1 to 4 make up 4/6 of the rolls: 21/5 + (18 - 10)/6.
        ("def pick = (x = d6!; maximize(x, d8)); pick", "83/15"),
        ("def pick(x) = maximize(x, d8); pick(d6!)", "83/15"),
        # Half the rolls are above 3, and those have the mean (21/5 - 1) * 2.
        ("def f = (x = d6!; if x > 3 then x else f); f", "32/5"),
        ("def f(n) = if n == 0 then 0 else (x = d6!; if x > 3 then x else f(n - 1)); f(2)", "24/5"),
        ("def f(n, x) = if n == 0 then 1 else f(n - 1, d6!); f(2, 0)", 1),
        ("def g(x) = if x >= 6 then 1 else 1 + f; def f = g(d6!); f", 6),
        # With hp up to 6, each further point multiplies the mean by 7/6.
        ("def f(hp) = if hp <= 0 then 0 else 1 + f(hp - d6!); f(5)", "2401/1296"),
        ("def f(n) = if n == 0 then 0 else (x = d6!; x + x + f(n - 1)); f(3)", "126/5"),
        ("def f(n) = if n == 0 then 1 / 0 else (x = f(n - 1); if n == 1 then 4 else x); f(3)", 4),
    ],
)
def test_a_value_does_harm_only_where_it_is_used(question, mean):
    assert xd.mean(question) == Fraction(mean)


def test_a_failure_that_is_used_is_an_error():
    with pytest.raises(xd.DiceError, match="division by zero"):
        xd.mean("def f(n, x) = if n == 0 then x else f(n - 1, 6 / (n - 1)); f(3, 1)")


def test_a_game_may_end_in_a_pattern():
    ending = xd.distribution("def f(n) = if n == 0 then pattern(3d6) else f(n - d2 + 1); f(2)")
    assert dict(ending) == {(1, 1, 1): Fraction(120, 216), (2, 1): Fraction(90, 216), (3,): Fraction(6, 216)}


def _move_with_exploding_die(lot):
    call = lot.choice(["f(n - 1, a)", "f(n - 1, min(x, 3))", "f(n - 1, a - d4!)", "f(n - 1, d3!)"])
    sides = ["x", "2 * x + a", "x + d2", "a", "x - d3!", call, f"x + {call}", f"1 + {call}", f"max(x, {call})"]
    yes, no, other = lot.choices(sides, k=3)
    event, second = lot.choices(["x > 2", "x <= a", "x in [1, 4]", "a > 1", "d2 == 1"], k=2)
    return f"(x = d3!; if {event} then {yes} else if {second} then {no} else {other})"


@pytest.mark.parametrize("seed", ROUNDS)
def test_exploding_dice_in_a_game_give_the_limit_of_dice_that_are_cut_off(seed):
    lot, answered = Random(f"exploding {seed}"), 0
    for _ in range(12):
        last = lot.choice(["0", "a > 1", "min(max(a, 0), 4)"])
        question = f"def f(n, a) = if n == 0 then {last} else {_move_with_exploding_die(lot)}; f(2, 2)"
        try:
            mean = xd.mean(question)
        except (EndlessRollError, NoExactMethodError):
            continue
        assert abs(mean - xd.mean(question, depth=9)) < Fraction(1, 500), question
        answered += 1
    assert answered >= 3
