"""Rules over the sizes of single faces' sets take short cuts, which must agree with listing every roll."""

import os
import random

import pytest

import exactdice as xd
from exactdice.engine.counting import face_scores
from exactdice.engine.planning.methods import faces_shown
from exactdice.errors import UndefinedError

ROUNDS = 50 * int(os.environ.get("EXACTDICE_FUZZ", "1"))
POOLS = ["N d2", "N d3", "N d4", "N d{1:3, 2, 4:2}", "N d{-1, 0, 2}", "draw(N, {1..4:2})", "draw(N, {1, 2:4, 4:2})"]
SCORES = ["f", "C", "f * C", "10 * C + f", "f * (C // 2)", "f - C * C", "C / 2", "6 // C", "(C - 1) % 3", "max(C, f)"]
SCORES += ["(if C == 2 then -f else 50 * C)", "f * (C > 0)", "6 // (C - 2)", "1000000000 * C * C + f"]
CONDITIONS = ["", "", " if C >= 2", " if C == 1", " if C != 2", " if C == 0", " if f > 1", " if C > 0", " if C >= f"]
OUTER = ["X", "X", "X", "X >= 3", "X == 0", "X % 3", "12 // X", "(if X > 2 then X else -1)", "X + Y", "max(X, Y)"]
OUTER += ["(X, Y)", "X > 1 and Y > 1", "X > 2 or Y == 0", "(if count(r, 2) > 0 then X else 0)", "X + d2"]


def loop(rng, words, scores):
    over = rng.choice(["faces(r)", "1..4", "1..2", "r"])
    return f"{rng.choice(words)}({rng.choice(scores)} for f in {over}{rng.choice(CONDITIONS)})"


def of_numbers(rng):
    first, second = (loop(rng, ["sum", "max", "min"], SCORES) for _ in range(2))
    return rng.choice(OUTER).replace("X", first).replace("Y", second)


def of_tuples(rng):
    return loop(rng, ["max", "min"], ["(C, f)", "(f, C)", "(C % 2, -f)", "(min(C, 2), f)"])


def of_runs(rng):
    score = rng.choice(["sum(run)", "size(run)", "min(run) * size(run)", "6 // (size(run) - 2)"])
    rule = f"{rng.choice(['sum', 'max', 'min'])}({score} for run in runs(r){rng.choice(['', ' if size(run) > 1'])})"
    return rng.choice(OUTER).replace("X", rule).replace("Y", "(count(r, 1) == 0)")


def answer(question, method):
    try:
        return dict(xd.distribution(question, method=method).items())
    except UndefinedError:
        return "undefined"


@pytest.mark.parametrize(
    ("rule", "module", "kernel"),
    [
        (of_numbers, face_scores, "summed"),
        (of_numbers, face_scores, "highest"),
        (of_tuples, face_scores, "highest"),
        (of_runs, faces_shown, "_rolls_showing"),
    ],
)
def test_random_rules_agree_with_enumeration(rule, module, kernel, monkeypatch):
    calls, original = [], getattr(module, kernel)
    monkeypatch.setattr(module, kernel, lambda *args: calls.append(args) or original(*args))
    rng = random.Random(kernel)
    for _ in range(ROUNDS):
        pool = rng.choice(POOLS).replace("N", str(rng.randint(1, 5)))
        question = f"r = {pool}; {rule(rng)}".replace("C", "count(r, f)")
        assert answer(question, None) == answer(question, "enumerate"), question
    assert calls


@pytest.mark.parametrize(
    "question",
    [
        "r = 20d6; sum(f * count(r, f) for f in 1..6 if count(r, f) >= 3)",
        "r = 15d10; max((count(r, f), f) for f in faces(r))",
        "h = draw(47, {1..13:4}); min(10 * count(h, f) + f for f in 1..13)",
        "max(sum(run) for run in runs(20d8))",
        "r = 15d10; max((count(r, f), f) for f in faces(r) if count(r, f) >= 2)",
        "pattern(draw(20, {1..13:4}))",
        "deck = {1..5:3}; a = draw(4, deck); pattern(draw(6, deck without a))",
    ],
)
def test_large_rolls_agree_with_the_general_sweep(question):
    assert answer(question, None) == answer(question, "sweep")


def test_outcomes_are_pythons_own_integers():
    assert set(map(type, xd.distribution("r = 10d10; sum(count(r, f) // 2 for f in 1..10)"))) == {int}
