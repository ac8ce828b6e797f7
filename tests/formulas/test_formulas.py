"""Formulas against published ones and against the engine. EXACTDICE_FUZZ=100 tries a hundred times as many."""

import os
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import pytest
import sympy
from sympy import Rational
from sympy.abc import n, s

import exactdice as xd
from lambdified import Lambdified


def at(formula, point):
    return formula.expr.subs({sympy.Symbol(name): value for name, value in point.items()}, simultaneous=True).doit()


def hold(question, **ranges):
    """The SymPy expression, lambdified too, the call and the Python source all give the engine's value, if any."""
    formula, module, compared = xd.formula(question, limit=0.2), {}, 0
    exec(formula.render("python"), module)
    lambdified = Lambdified(formula, ranges)
    for point in (dict(zip(ranges, values)) for values in product(*ranges.values())):
        try:
            expected = next(iter(xd.table(question, **point).values()))
        except xd.DiceError:
            continue
        assert at(formula, point) == formula(**point) == module["formula"](**point) == expected, (question, point)
        lambdified.hold(point, expected)
        compared += 1
    assert compared, question
    return formula


@pytest.mark.parametrize(
    ("question", "published"),
    [
        ("count(n d6, 1) >= 2", 1 - Rational(5, 6) ** n - n / 6 * Rational(5, 6) ** (n - 1)),
        ("straight(n d6) >= 3", (6**n - 6 * 4**n + 8 * 3**n - 3 * 2**n) / 6**n),
        ("kind(5d(s)) >= 3", (10 * s**2 - 15 * s + 6) / s**4),
        ("variance(n d(s))", n * (s**2 - 1) / 12),
        ("mean(distinct(n d(s)))", s - s * (1 - 1 / s) ** n),
        ("mean(d(s)!)", s * (s + 1) / (2 * (s - 1))),
    ],
)
def test_known_formulas(question, published):
    difference = xd.formula(question).expr - published
    assert all(difference.subs({n: a, s: b}) == 0 for a, b in [(3, 5), (8, 2), (40, 17), (101, 100)])


N, S, K = range(9), range(1, 6), range(-1, 8)
CLOSED = {
    "count(n d(s), 1) >= 2": {"n": N, "s": S},
    "count(n d6, >=5) == k": {"n": N, "k": K},
    "count(n d{1:p, 0:1-p}, 1) >= 2": {"n": N, "p": [0, Fraction(2, 7), 1]},
    "n d6kh3 >= 15": {"n": range(14)},
    "max(n d6) > 2d4": {"n": N},
    "r = n d6; count(r, 6) >= 1 and not min(r) == 1 given distinct(r) >= 2": {"n": N},
    "t = n d6; variance(if count(t, 1) >= 2 then -t else t)": {"n": range(14)},
    "variance(distinct(n d(s)))": {"n": N, "s": S},
    "r = n d4; variance(rkl2 given distinct(r) != 1)": {"n": N},
    "r = 3d(s); r >= 7 and min(r) != 2": {"s": range(1, 12)},
    "mean(4d(s)kh3)": {"s": range(1, 12)},
    "2d(s) == t": {"s": S, "t": range(12)},
    "d6! >= k": {"k": range(-1, 20)},
    "count(n d10!, >=8) >= 3": {"n": N},
    "n d6!!kh2 >= 9": {"n": N},
    "mean(count(draw(n, {1:K, 0:N-K}), 1))": {"n": range(4), "K": range(4), "N": range(4)},
    "variance(count(draw(n, {1:K, 0:N-K}), 1))": {"n": range(4), "K": range(4), "N": range(5)},
    "variance(draw(K, {1:K, 2:J, 0:N-K-J}))": {"K": range(3), "J": range(3), "N": range(5)},
}
SUMS = {
    "n d(s) == t": {"n": range(4), "s": range(1, 5), "t": range(-1, 9)},
    "n d6 >= t": {"n": range(4), "t": range(20)},
    "kind(n d(s)) >= 4": {"n": range(11), "s": range(1, 4)},
    "kind(n d(s)) >= k": {"n": range(7), "s": range(1, 4), "k": range(8)},
    "count(n d6, 1) >= n/2": {"n": N},
}


@pytest.mark.parametrize("question", [*CLOSED, *SUMS])
def test_a_formula_holds_wherever_its_question_makes_sense(question):
    formula = hold(question, **{**CLOSED, **SUMS}[question])
    assert formula.expr.has(sympy.Sum) == (question in SUMS)


def random_question(random):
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


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1"))))
def test_random_formulas_are_closed_and_equal_the_engine(seed):
    random, held = Random(seed), 0
    for question, name in (random_question(random) for _ in range(12)):
        with suppress(xd.LimitError):
            if any(answers(question, {name: value}) for value in (3, 7)):
                assert not hold(question, **{name: [*range(9), 17]}).expr.has(sympy.Sum), question
                held += 1
    assert held > 6


def answers(question, point):
    with suppress(xd.DiceError):
        return bool(xd.table(question, **point))
    return False


def test_it_reads_as_a_mathematician_would_write_it(run):
    assert "  1 - (5/6)^n - (n/6)(5/6)^(n-1)\n" in run("formula", "count(n d6, 1) >= 2").out
    assert "(10s^2 - 15s + 6)/s^4" in run("formula", "kind(5d(s)) >= 3").out
    assert xd.formula("count(n d6, 1) == 0").latex == r"\left(\frac{5}{6}\right)^{n}"
    assert "[x^n]" in (free := run("formula", "kind(n d(s)) >= k").out) and "sum[j = k..n]" in free
    assert "n >= 1" in run("formula", "mean(max(n d6))").out


def test_fixed_parameters_and_awkward_names():
    assert xd.formula("count(n d(s), 1) == 0", s=2)(n=3) == Fraction(1, 8)
    module = {}
    exec(xd.formula("count(lambda d(range), 1) == 0").render("python"), module)
    assert module["formula"](3, 2) == Fraction(1, 8)


@pytest.mark.parametrize(
    "question",
    [
        "(n d6 + n d8) % 5 == 1",
        "mean(kind(n d6!))",
        "r = 3d6!dl3; kind(rkl1) == 1 or rdl2 in n..6",
    ],
)
def test_a_question_without_a_formula_points_to_table(run, question):
    done = run("formula", question)
    assert done.status == 2 and "`table`" in done.err


def test_outside_its_range_a_formula_refuses():
    with pytest.raises(xd.DiceError, match="n >= 1"):
        xd.formula("mean(max(n d6))")(n=0)
