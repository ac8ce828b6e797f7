"""Random formulas against numeric answers, at random points. EXACTDICE_FUZZ=100 tries a hundred times as many."""

import os
import re
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
import sympy

import exactdice as xd
from lambdified import Lambdified, check_against_engine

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


def random_closed_question(random):
    """A question whose formula needs no summation sign, and the name of its one parameter."""
    pick, small = random.choice, lambda low, high: random.randint(low, high)
    in_sides = random.random() < 0.3
    die = "d(s)" if in_sides else pick(["d4", "d6", "d3", "d{1,1,2,4}", "d4ro1", "d{0..3}"])

    def statistic():
        every = [f"count(r, {pick(['', '>=', '<'])}{small(1, 4)})", "max(r)", "min(r)", "distinct(r)", "straight(r)"]
        return pick([*every, f"r{pick(['kh', 'kl'])}2", *["kind(r)", "r"] * in_sides])

    def event(depth):
        if depth and random.random() < 0.6:
            return f"({pick(['', 'not '])}{event(depth - 1)} {pick(['and', 'or'])} {event(depth - 1)})"
        return f"{statistic()} {pick(['==', '>=', '<', '!='])} {pick([small(0, 5), small(1, 3), 'd3'])}"

    value = pick([statistic(), f"if {event(0)} then r else -{statistic()}", f"r + 2 * {statistic()}"])
    given = f" given {event(0)}" * (random.random() < 0.2)
    body = pick([event(1) + given, event(2) + given, f"{pick(['mean', 'variance'])}({value}{given})"])
    return f"r = {small(1, 3) if in_sides else 'n '}{die}; {body}", "s" if in_sides else "n"


def answers(question, point):
    with suppress(xd.DiceError):
        return bool(xd.table(question, **point))
    return False


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1"))))
def test_random_formulas_are_closed_and_equal_the_engine(seed):
    random, held = Random(seed), 0
    for question, name in (random_closed_question(random) for _ in range(12)):
        with suppress(xd.LimitError):
            if any(answers(question, {name: value}) for value in (3, 7)):
                assert not check_against_engine(question, **{name: [*range(9), 17]}).expr.has(sympy.Sum), question
                held += 1
    assert held > 6


FAMILIES = [
    "(N d6 + {offset}) % {small} == 1",
    "r = N d4; count(r, 1) == K and count(r, >={small}) >= 2",
    "r = N d(s); highest(r, K) + {offset} >= {offset} + {small}",
    "mean(N d{small}kh(K) + {offset})",
    "r = N d{small}dl(K); r + {offset} >= {offset} + 20",
    "count((d(s))d{small}, 1) >= 1",
    "h = draw(N, {{'a':s + 9, 'b':{small} * 5}}); count(h, 'a') >= K",
    "def die = d{{'hit':{small}, 2*'hit', 0:3}}; count(N die, 'hit') == K",
    "def wait = if d{small} == 1 then 1 else 1 + wait; wait + {offset} > K + {offset}",
]


@pytest.mark.parametrize("seed", range(len(FAMILIES)))
def test_random_formulas_hold_far_from_their_checks(seed):
    random = Random(seed)
    shift, offset = random.choice([0, 300]), random.choice([0, 1000])
    question = FAMILIES[seed].format(offset=offset, small=random.randint(2, 4))
    question = question.replace("N", f"(n - {shift})").replace("K", "k")
    formula = xd.formula(question)
    for _ in range(3):
        point = {"n": shift + random.randint(24, 29), "s": random.randint(23, 31), "k": random.randint(8, 12)}
        point = {name: value for name, value in point.items() if re.search(rf"\b{name}\b", question)}
        assert [formula(**point)] == list(xd.table(question, **point).values()), (question, point)
    Lambdified(formula, point).hold(point, formula(**point))
