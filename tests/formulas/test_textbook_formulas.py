"""Formulas and generating functions against those that textbooks give."""

from fractions import Fraction
from itertools import product
from math import comb, factorial

import pytest
import sympy
from sympy import Rational

import exactdice as xd
from lambdified import Lambdified

n, s, k, t, x = sympy.symbols("n s k t x")
WAIT = "def wait = if d6 == 6 then 1 else 1 + wait; wait"
RUIN = "def g(x) = if x == 0 then 0 else if x == 4 then 1 else g(x + d{1:p, -1:1-p}); g(2) == 1"
KNOWN = [
    ("kind(n d(s)) == n", "s^(1-n)", lambda n, s: Fraction(s, s**n), {"n": 30, "s": 11}),
    ("count(n d6, 6) % 2 == 0", "(1 + (2/3)^n)/2", lambda n: (1 + Fraction(2, 3) ** n) / 2, {"n": 41}),
    ("count(n d2, 1) == count(n d2, 1)", "C(2n, n)", lambda n: Fraction(comb(2 * n, n), 4**n), {"n": 33}),
    ("distinct(n d(s)) == n", "C(s, n)", lambda n, s: Fraction(comb(s, n) * factorial(n), s**n), {"n": 23, "s": 365}),
    (f"{WAIT} == k", "(5/6)^(k-1)", lambda k: Fraction(5, 6) ** (k - 1) / 6, {"k": 60}),
    (RUIN, "0 < p < 1", lambda p: p**2 / (p**2 + (1 - p) ** 2), {"p": Fraction(18, 37)}),
    ("mean((d(s))d6)", "7(s + 1)/4", lambda s: Fraction(7 * (s + 1), 4), {"s": 99}),
    (
        "count(draw(n, {1:a, 0:b}), 1) == k",
        "C(a, k) C(b, n - k)/C(a + b, n)",
        lambda n, a, b, k: Fraction(comb(a, k) * comb(b, n - k), comb(a + b, n)),
        {"n": 7, "a": 24, "b": 36, "k": 3},
    ),
    (
        "variance(count(draw(n, {'gold':a, 'skull':b}), 'gold'))",
        "(a + b - 1)",
        lambda n, a, b: Fraction(n * a * b * (a + b - n), (a + b) ** 2 * (a + b - 1)),
        {"n": 7, "a": 24, "b": 36},
    ),
    (
        "max(n d6) > max(m d6)",
        "sum[j = 1..5]",
        lambda n, m: sum(
            (Fraction(j, 6) ** m - Fraction(j - 1, 6) ** m) * (1 - Fraction(j, 6) ** n) for j in range(1, 7)
        ),
        {"n": 19, "m": 25},
    ),
]


@pytest.mark.parametrize(("question", "printed", "textbook", "point"), KNOWN)
def test_a_formula_is_the_textbooks(question, printed, textbook, point):
    formula = xd.formula(question)
    assert printed in str(formula)
    assert formula(**point) == textbook(**point)
    function = sympy.lambdify(sympy.symbols(list(point)), formula.expr, "mpmath")
    assert float(function(*map(sympy.N, point.values()))) == pytest.approx(float(textbook(**point)))
    Lambdified(formula, point).hold_in_every_way(point, textbook(**point))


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


def test_a_distribution_has_its_generating_function_and_recurrence():
    formula = xd.formula(WAIT)
    assert sympy.simplify(formula.generating_function - x / (6 - 5 * x)) == 0
    assert "P(X = k) = 5/6 P(X = k - 1)" in str(formula)
    assert sympy.expand(xd.formula("count(n d2, 1)").generating_function.subs("n", 2) * 4) == x**2 + 2 * x + 1


def test_a_coefficient_works_with_lambdify_and_simplify():
    expr, rolls = xd.formula("kind(n d(s)) >= k").expr, list(product(range(3), repeat=7))
    share = sum(max(map(roll.count, roll)) >= 4 for roll in rolls) / len(rolls)
    assert sympy.lambdify(sympy.symbols("n s k"), expr, "math")(7, 3, 4) == pytest.approx(share)
    assert sympy.lambdify(sympy.symbols("n s k"), expr, "math")(7, 3, 3) == pytest.approx(1)
    assert sympy.simplify(expr).subs({"n": 7, "s": 3, "k": 3}).doit() == 1


def test_series_and_roots_work_with_lambdify():
    assert sympy.lambdify(n, xd.formula("n d6 % 4 == 1").expr)(2) == pytest.approx(8 / 36)
    assert sympy.lambdify((n, k, t), xd.formula("n d6dl(k) == t").expr)(4, 1, 12) == pytest.approx(167 / 1296)
    assert xd.formula("max(n d6)").generating_function.subs({"n": 2, "x": 1}).doit() == 1
    assert xd.formula(f"{WAIT} + wait == k")(k=4) == 3 * Fraction(1, 36) * Fraction(25, 36)
