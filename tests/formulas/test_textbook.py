"""Formulas against a textbook's, and the short arguments of the working."""

import re
from fractions import Fraction as F
from itertools import product
from math import comb, factorial
from random import Random
from xml.etree import ElementTree

import pytest
import sympy

import exactdice as xd
from exactdice.cli.main import main
from lambdified import Lambdified

WAIT = "def wait = if d6 == 6 then 1 else 1 + wait; wait"
RUIN = "def g(x) = if x == 0 then 0 else if x == 4 then 1 else g(x + d{1:p, -1:1-p}); g(2) == 1"
KNOWN = [
    ("kind(n d(s)) == n", "s^(1-n)", lambda n, s: F(s, s**n), {"n": 30, "s": 11}),
    ("count(n d6, 6) % 2 == 0", "1/2 + (1/2)(2/3)^n", lambda n: (1 + F(2, 3) ** n) / 2, {"n": 41}),
    ("count(n d2, 1) == count(n d2, 1)", "C(2n, n)", lambda n: F(comb(2 * n, n), 4**n), {"n": 33}),
    ("distinct(n d(s)) == n", "C(s, n)", lambda n, s: F(comb(s, n) * factorial(n), s**n), {"n": 23, "s": 365}),
    (f"{WAIT} == k", "(5/6)^(k-1)", lambda k: F(5, 6) ** (k - 1) / 6, {"k": 60}),
    (RUIN, "0 < p < 1", lambda p: p**2 / (p**2 + (1 - p) ** 2), {"p": F(18, 37)}),
    ("mean((d(s))d6)", "7s/4 + 7/4", lambda s: F(7 * (s + 1), 4), {"s": 99}),
    (
        "count(draw(n, {1:a, 0:b}), 1) == k",
        "C(a, k) C(b, n - k)/C(a + b, n)",
        lambda n, a, b, k: F(comb(a, k) * comb(b, n - k), comb(a + b, n)),
        {"n": 7, "a": 24, "b": 36, "k": 3},
    ),
    (
        "variance(count(draw(n, {'gold':a, 'skull':b}), 'gold'))",
        "(a + b - 1)",
        lambda n, a, b: F(n * a * b * (a + b - n), (a + b) ** 2 * (a + b - 1)),
        {"n": 7, "a": 24, "b": 36},
    ),
    (
        "max(n d6) > max(m d6)",
        "sum[j = 1..5]",
        lambda n, m: sum((F(j, 6) ** m - F(j - 1, 6) ** m) * (1 - F(j, 6) ** n) for j in range(1, 7)),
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


def test_a_free_number_kept_equals_the_rolls():
    formula, rolls = xd.formula("n d(s)kh(k) == t"), list(product(range(1, 5), repeat=5))
    for k, t in product(range(6), range(21)):
        assert formula(n=5, s=4, k=k, t=t) == F(sum(sum(sorted(r)[5 - k :]) == t for r in rolls), len(rolls))


def test_a_coefficient_works_with_lambdify_and_simplify():
    expr, rolls = xd.formula("kind(n d(s)) >= k").expr, list(product(range(3), repeat=7))
    share = sum(max(map(roll.count, roll)) >= 4 for roll in rolls) / len(rolls)
    assert sympy.lambdify(sympy.symbols("n s k"), expr, "math")(7, 3, 4) == pytest.approx(share)
    assert sympy.lambdify(sympy.symbols("n s k"), expr, "math")(7, 3, 3) == pytest.approx(1)
    assert sympy.simplify(expr).subs({"n": 7, "s": 3, "k": 3}).doit() == 1


def test_a_distribution_has_its_generating_function_and_recurrence():
    x, formula = sympy.Symbol("x"), xd.formula(WAIT)
    assert sympy.simplify(formula.generating_function - x / (6 - 5 * x)) == 0
    assert "P(X = k) = 5/6 P(X = k - 1)" in str(formula)
    assert sympy.expand(xd.formula("count(n d2, 1)").generating_function.subs("n", 2) * 4) == x**2 + 2 * x + 1


def test_series_and_roots_work_with_lambdify():
    n, k, t = sympy.symbols("n k t")
    assert sympy.lambdify(n, xd.formula("n d6 % 4 == 1").expr)(2) == pytest.approx(8 / 36)
    assert sympy.lambdify((n, k, t), xd.formula("n d6dl(k) == t").expr)(4, 1, 12) == pytest.approx(167 / 1296)
    assert xd.formula("max(n d6)").generating_function.subs({"n": 2, "x": 1}).doit() == 1
    assert xd.formula(f"{WAIT} + wait == k")(k=4) == 3 * F(1, 36) * F(25, 36)


def test_a_limit_is_stated():
    assert "tends to:\n\n  1 - e^(-1)" in str(xd.formula("count(n d(n), 1) >= 1"))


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


@pytest.mark.parametrize(
    ("question", "argument"),
    [
        ("max(2d20) >= 15", "1 - (14/20)^2 = 51/100"),
        ("min(2d20) >= 15", "(6/20)^2 = 9/100"),
        ("kind(23d365) >= 2", "365 * 364 * ... * 343 / 365^23"),
        ("mean(d6!)", "E = 7/2 + 1/6 * E, so E = 21/5"),
        ("variance(d6!)", "S - E^2 = 266/25"),
        ("d8 > d6", "3  x  x  .  .  .  .     2"),
        ("variance(3d6)", "3 * 35/12 = 35/4"),
        ("max(n d(s)) == k", "P(Y = v) = (v/s)^n - ((v - 1)/s)^n"),
    ],
)
def test_the_working_makes_a_persons_argument(question, argument):
    assert argument in str(xd.explain(question))


def test_mathematics_is_set_as_mathematics():
    assert r"$\binom{12}{0} \cdot  1^{0} \cdot  5^{12}$" in xd.explain("count(12d6, 6) >= 2").render("latex")
    assert "P(" in xd.formula("count(n d6, 6) >= 1").render("latex")


@pytest.mark.parametrize("label", ["<b>&", "</mtext><i>", "}<i>{", "$\\<i>"])
def test_html_has_mathml_in_which_a_label_stays_text(label):
    page = xd.explain(f"count(n d{{'{label}', 0}}, '{label}') >= 1").render("html")
    tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(f"<div>{page}</div>").iter()}
    assert "msup" in tags
    assert tags.isdisjoint({"b", "i", "script", "pre"})


def test_an_approximation_is_never_zero_and_can_be_plotted(capsys, tmp_path):
    # The normal tail's logarithm is about -z**2 / 2, with z = 2.4e9 / sqrt(35e9 / 12).
    assert main(["approx", "1000000000d6 >= 5900000000"]) == 0
    assert "e-4288347" in capsys.readouterr().out
    assert main(["approx", "10d6 >= 40", "--plot", str(tmp_path / "a.svg")]) == 0
    assert "normal (approximate)" in (tmp_path / "a.svg").read_text()
