"""Random formulas against numeric answers, at random points. EXACTDICE_FUZZ=100 tries a hundred times as many."""

import os
from fractions import Fraction
from random import Random

import pytest

import exactdice as xd
from lambdified import Lambdified

QUESTIONS = 12


def random_question(random):
    """A question about a named roll, and for each parameter the values around which something happens."""
    pick = random.choice
    offset, shift = pick([0, 37, -60, 1000]), pick([0, 0, 25, 400])
    values = {
        "k": range(offset - 3, offset + 16),
        "n": [shift + dice for dice in (-1, 0, 1, 2, 8, 11, 16, 19)],
        "s": [shift + sides for sides in (0, 1, 2, 8, 11, 17, 26)],
        "p": [0, 1, Fraction(5, 11), Fraction(9, 10)],
    }
    n, s, k = f"(n - {shift})", f"(s - {shift})", f"(k - ({offset}))"
    die = pick(["d4", "d4", "d3", "dF", "d{0..3}", "d{1,1,2,4}", "d4ro1", "d4rr1"])
    pool, free = pick(
        [
            (f"{random.randint(1, 3)}{die}", "k"),
            (f"{random.randint(2, 3)}{die}", "k"),
            (f"pool(2d4, {die})", "k"),
            (f"{n}{die}", "n"),
            (f"{n}{die}", pick(["n", "nk"])),
            (f"pool({n}d3, d4)", "n"),
            (f"{random.randint(1, 3)}d{s}", pick(["s", "sk"])),
            (f"{pick([2, n])}d{{1:p, 2:1-p, 3:p}}{pick(['', 'rr2', 'ro1'])}", "p"),
            (f"{pick([1, 2, n])}d4{pick(['!', '!!', '!>=3'])}", pick(["k", ""])),
        ]
    )

    def bound():
        return pick([k, k, 2, "d3"] if "k" in free else [1, 2, 3, "d3"])

    def statistic():
        count = f"count(r, {pick(['', '>=', '<'])}{pick([1, 3, k if 'k' in free else 2])})"
        return pick([count, count, "r", "max(r)", "min(r)", "highest(r, 2)", "distinct(r)", "(r)kh2", "(r)kl1", "t"])

    def event(depth):
        if depth and random.random() < 0.6:
            return f"({pick(['', 'not '])}{event(depth - 1)} {pick(['and', 'or'])} {event(depth - 1)})"
        return f"{statistic()} {pick(['==', '>=', '<', '!='])} {bound()}"

    value = pick(
        [
            statistic(),
            f"if {event(0)} then r else -{statistic()}",
            f"max({statistic()}, {bound()})",
            f"{statistic()} / ({bound()} - 4)",
        ]
    )
    given = f" given {event(0)}" if random.random() < 0.3 else ""
    body = pick([event(1) + given, event(1) + given, f"{pick(['mean', 'mean', 'variance'])}({value}{given})"])
    question = f"r = {pool}; t = {pick(['max(r) + d2', 'r', '2 * count(r, 1)'])}; {body}"
    used = {"n": n in question, "s": s in question, "k": k in question, "p": "1-p" in question}
    return question, {name: values[name] for name in values if used[name]}


def answer(question, point):
    """The numeric answer, or None if there is none."""
    try:
        return next(iter(xd.table(question, limit=0.02, **point).values()))
    except xd.DiceError as error:
        if isinstance(error, xd.LimitError) or "no exact method" in str(error):
            raise
        return None


def value_of(formula, point):
    try:
        return formula(**point)
    except xd.LimitError:
        raise
    except xd.DiceError:
        return None


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1"))))
def test_random_formulas_equal_the_numeric_answers(seed):
    random, held = Random(seed), 0
    # A question that is refused, or whose answer never changes, does not count.
    for _ in range(20 * QUESTIONS):
        question, values = random_question(random)
        if not values:
            continue
        points = [{name: random.choice(choices) for name, choices in values.items()} for _ in range(12)]
        try:
            formula = xd.formula(question, limit=0.05)
            pairs = [(value_of(formula, point), answer(question, point)) for point in points]
        except xd.DiceError:
            continue
        lambdified = Lambdified(formula, values)
        for point, (derived, expected) in zip(points, pairs):
            assert derived == expected, (question, point)
            if expected is not None:
                lambdified.hold(point, expected)
        if len({expected for _, expected in pairs} - {None}) > 1:
            held += 1
        if held == QUESTIONS:
            break
    assert held == QUESTIONS
