"""Classic problems: the formula as it is printed, and its value against the one that textbooks give."""

from fractions import Fraction as F
from math import comb, factorial, perm

import pytest

import exactdice as xd
from lambdified import Lambdified

COUPONS = "def c(j) = if j == s then 0 else 1 + c(j + (d(s) > j));"
RUIN = "def g(x) = if x == 0 then 'ruin' else if x == N then 'win' else g(x + d{1:p, -1:1 - p}); g(a) == 'win'"
WALK = "def g(x) = if x == 0 or x == N then 0 else 1 + g(x + d{1, -1});"
WAIT = "def wait = if d6 == 6 then 1 else 1 + wait;"
WEATHER = """def f(m, w) = if m == 0 then w else f(m - 1,
    if w == 'sun' then d{'rain':a, 'sun':1 - a} else d{'sun':b, 'rain':1 - b}); f(n, 'sun') == 'sun'"""
SUM_OF_SIXES = "def f(m, c) = if m == 0 then c else f(m - 1, c + (d6 == 6)); mean(f(n, 0))"


def harmonic(n, order=1):
    return sum(F(1, j**order) for j in range(1, n + 1))


CLASSICS = [
    (f"{COUPONS} mean(c(0))", "s H(s)", {"s": 50}, 50 * harmonic(50)),
    (f"{COUPONS} variance(c(0))", "s (s H2(s) - H(s))", {"s": 50}, 2500 * harmonic(50, 2) - 50 * harmonic(50)),
    ("def w(j) = if j == r then 0 else 1 + w(if d6 == 6 then j + 1 else 0); mean(w(0))", "6(6^r - 1)/5", {"r": 3}, 258),
    (RUIN, "if p != 1/2", {"N": 90, "a": 30, "p": F(18, 37)}, (1 - F(19, 18) ** 30) / (1 - F(19, 18) ** 90)),
    (RUIN, "a/N", {"N": 90, "a": 30, "p": F(1, 2)}, F(1, 3)),
    (f"{WALK} mean(g(a))", "a (N - a)", {"N": 90, "a": 30}, 1800),
    ("def f(t) = if t > s then 0 else 1 + f(t + d(s)); mean(f(0))", "((s + 1)/s)^s", {"s": 40}, F(41, 40) ** 40),
    (
        "def q(m) = if m <= 1 then 0 else (k = d(m); m - 1 + q(k - 1) + q(m - k)); mean(q(n))",
        "2(n + 1) H(n) - 4n",
        {"n": 40},
        82 * harmonic(40) - 160,
    ),
    (
        "def f(m) = if m == 0 then 0 else 1 + f(d(m) - 1); variance(f(n))",
        "H(n) - H2(n)",
        {"n": 40},
        harmonic(40) - harmonic(40, 2),
    ),
    (
        "def b(j) = if d(s) <= j then 1 else 1 + b(j + 1); mean(b(0))",
        "sum[j = 0..s]",
        {"s": 40},
        sum(F(factorial(40), factorial(40 - k) * 40**k) for k in range(41)),
    ),
    (
        "def w(j) = if j == 2 then 0 else 1 + w(if d2 == 1 then j + 1 else 0); w(0) == k",
        "F(k - 1)/2^k",
        {"k": 31},
        F(832040, 2**31),
    ),
    (
        "def w(j) = if j == r then 0 else 1 + w(j + (d{1:p, 0:1 - p} == 1)); w(0) == k",
        "C(k - 1, r - 1) p^r (1 - p)^(k-r)",
        {"r": 9, "k": 40, "p": F(1, 5)},
        comb(39, 8) * F(4**31, 5**40),
    ),
    (WEATHER, "(1 - a - b)^n", {"n": 30, "a": F(1, 5), "b": F(3, 5)}, F(3, 4) + F(1, 4) / 5**30),
    ("def first = if d(s) == 1 then 1 else 1 - first; mean(first)", "s/(2s - 1)", {"s": 6}, F(6, 11)),
    (
        "def f(bag) = if size(bag) == 0 then 0 else (x = draw(1, bag); "
        "if d{1:p, 0:1 - p} == 1 then x else f(bag without x)); mean(f({1, 5}))",
        "3p (2 - p)",
        {"p": F(1, 7)},
        3 * (1 - F(6, 7) ** 2),
    ),
    ("mean(sum(d(i) == 1 for i in 1..n))", "H(n)", {"n": 40}, harmonic(40)),
    (
        "r = n d(s); mean(sum(count(r, i) == 0 for i in 1..s))",
        "s ((s - 1)/s)^n",
        {"n": 23, "s": 365},
        365 * F(364, 365) ** 23,
    ),
    ("variance(sum(d(n) == i for i in 1..n))", "(n - 1)/n", {"n": 40}, F(39, 40)),
    ("mean(d(s)^3)", "s (s + 1)^2/4", {"s": 40}, F(sum(j**3 for j in range(41)), 40)),
    ("mean(2^count(n d6, 6))", "(7/6)^n", {"n": 40}, F(7, 6) ** 40),
    ("(2*n) d{-1,1} == 0", "C(2n, n)/4^n", {"n": 40}, F(comb(80, 40), 4**40)),
    ("mean(abs((2*n) d{-1,1}))", "2n C(2n, n)/4^n", {"n": 40}, F(80 * comb(80, 40), 4**40)),
    (
        "count(r d{1:p, 0:1 - p}!0, >=0) == k",
        "C(k - 1, r - 1)",
        {"r": 9, "k": 40, "p": F(1, 5)},
        comb(39, 8) * F(4**31, 5**40),
    ),
    ("mean(lowest(draw(n, {1..N}), k))", "k (N + 1)/(n + 1)", {"n": 6, "N": 49, "k": 2}, F(100, 7)),
    (
        "variance(max(draw(n, {1..N})))",
        "n (N + 1)(N - n)/((n + 1)^2 (n + 2))",
        {"n": 6, "N": 49},
        F(6 * 50 * 43, 49 * 8),
    ),
    ("kind(draw(n, {1..13:4})) >= 2", "C(52, n)", {"n": 5}, 1 - F(1317888, 2598960)),
    ("kind(draw(5, {1..R:4})) == 4", "R", {"R": 13}, F(624, 2598960)),
    (f"{WAIT} max(n wait) <= k", "(1 - (5/6)^k)^n", {"n": 30, "k": 20}, (1 - F(5, 6) ** 20) ** 30),
    (f"{WAIT} mean(max(n wait))", "C(n, j)", {"n": 2}, F(96, 11)),
    ("r = n d(s); count(r, max(r)) == 1", "sum[j = 1..s - 1] (j/s)^(n-1)", {"n": 2, "s": 40}, F(39, 40)),
    ("count(count(n d2, 1) d3, 1) == k", "C(n, k)", {"n": 40, "k": 9}, comb(40, 9) * F(5**31, 6**40)),
    ("count((n + 1)d2, 1) > count(n d2, 1)", "1/2", {"n": 40}, F(1, 2)),
    ("mean(1/(1 + count(n d{1:p, 0:1 - p}, 1)))", "if p != 0", {"n": 40, "p": 0}, 1),
    ("n d(s) <= s", "\n  C(s, n)/s^n\n", {"n": 9, "s": 40}, F(comb(40, 9), 40**9)),
    ("2d6 == k", "(k - 1)/36    if 2 <= k <= 7", {"k": 5}, F(4, 36)),
    ("n d6 % 5 == 0", "if n mod 5 = 0", {"n": 40}, (1 + F(4, 6**40)) / 5),
    (
        "def b(j) = if j == n then 1 else if d365 <= j then 0 else b(j + 1); b(0) == 1",
        "n! C(365, n)/365^n",
        {"n": 23},
        F(perm(365, 23), 365**23),
    ),
    ("distinct(n d365) < n", "1 - n! C(365, n)/365^n", {"n": 23}, 1 - F(perm(365, 23), 365**23)),
    ("def t(j) = if j == k then 0 else if d(10 - j) == 1 then 1 else t(j + 1); t(0) == 1", "k/10", {"k": 7}, F(7, 10)),
    (f"{WAIT} mean(min(wait, n))", "6 - 6(5/6)^n", {"n": 30}, sum(F(5, 6) ** j for j in range(30))),
    ("d(s) % 2 == 0", "floor(s/2)/s", {"s": 41}, F(20, 41)),
    ("2d(s) % 3 == 1", "", {"s": 41}, F(sum((i + j) % 3 == 1 for i in range(1, 42) for j in range(1, 42)), 41**2)),
    ("mean(d(s) // 4)", "", {"s": 42}, F(sum(i // 4 for i in range(1, 43)), 42)),
    (
        "def t = if d{1:p, 0:1 - p} == 1 then 1 else if d{1:p, 0:1 - p} == 1 then 0 else t; t == 1",
        "1/(2 - p)",
        {"p": F(1, 6)},
        F(6, 11),
    ),
    ("d{'H':p, 'T':1 - p} == 'H'", "\n  p\n", {"p": F(1, 7)}, F(1, 7)),
]


@pytest.mark.parametrize(("question", "printed", "point", "textbook"), CLASSICS)
def test_a_classic_problem(question, printed, point, textbook):
    formula = xd.formula(question)
    assert (printed in str(formula), formula(**point), formula.proved) == (True, textbook, True), str(formula)
    assert " 0^" not in str(formula)
    Lambdified(formula, point).hold(point, F(textbook))


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        (SUM_OF_SIXES, "two arguments of its game"),
        ("def f(m) = if m == 0 then 0 else maximize(d6, f(m - 1)); mean(f(n))", "a choice"),
        ("def f(m) = if m == 0 then 0 else max(d6, f(m - 1)); mean(f(n))", "takes the higher or lower"),
        ("def f(m) = if m <= 1 then 0 else 1 + f(m // 2); mean(f(n))", "other steps than fixed whole numbers"),
        ("def f(x) = if x == 0 then 0 else 1 + f(x + d{1, -1}); mean(f(n))", "have no end"),
        ("def f(t) = if t > s then 0 else 1 + f(t + d(s)); variance(f(0))", "can pass the end"),
        ("def g(x) = if x == 0 or x == N then 0 else (x == k) + g(x + d{1, -1}); mean(g(a))", "a state that `k` sets"),
        (
            "def w(t) = if t == 0 then 'sun' else if w(t - 1) == 'sun' then d{'sun', 'rain'} else 'sun'; w(n) == 'sun'",
            "tests the result of a call",
        ),
        ("sum(d(n) == i for i in 1..n) == 0", "a `for` whose items differ"),
        ("sum(n d6 without 2d6) >= 3", "`without`"),
    ],
)
def test_a_refusal_has_the_questions_own_reason(question, reason):
    with pytest.raises(xd.DiceError, match=reason):
        xd.formula(question)


def test_the_wolfram_line_of_a_game_states_its_range():
    assert "0 <= a <= N" in xd.formula(f"{WALK} mean(g(a))").render("wolfram")


def test_an_assumption_leaves_one_case_and_is_stated():
    formula = xd.formula("n d(s) == k", assume="1 <= n <= k <= n*s")
    assert " if " not in str(formula) and "with 1 <= n <= k <= n s." in str(formula)
    assert formula(n=3, s=6, k=10) == F(27, 216) and "1 <= n <= k <= n s *)" in formula.render("wolfram")
    with pytest.raises(xd.DiceError, match="no value there"):
        formula(n=3, s=6, k=2)
    assert "a/N" not in str(xd.formula(RUIN, assume="p < 1/2"))
    assert "^" not in str(xd.formula(RUIN, assume="p == 1/2"))


@pytest.mark.parametrize(
    ("assume", "words"),
    [
        ("m > 1", "`m`, which is no parameter"),
        ("n < 0", "leaves none of the values"),
        ("n > 1 or n < 0", "compares"),
        ("n > d6", "compares"),
    ],
)
def test_a_bad_assumption(assume, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.formula("mean(n d6)", assume=assume)


def test_derangements_are_guessed_and_every_format_says_so():
    hats = "def f(left, i) = if i > n then 1 else (x = draw(1, left); x != i and f(left without x, i + 1) == 1)"
    formula = xd.formula(f"{hats}; f({{1..n}}, 1) == 1", guess=True, limit=0.1)
    assert (formula.proved, formula(n=20)) == (False, F(895014631192902121, factorial(20)))
    formats = ("text", "json", "markdown", "html", "latex", "python", "wolfram", "spreadsheet", "javascript")
    assert all("conjecture" in text for text in [formula.latex, repr(formula), *map(formula.render, formats)])


def test_a_guess_is_only_a_last_resort_and_may_fail():
    assert xd.formula("mean(n d6)", guess=True).proved
    with pytest.raises(xd.DiceError, match="fails at larger ones"):
        xd.formula("def f(m, c) = if m == 0 then min(c, 100) else f(m - 1, c + d2); mean(f(n, 0))", guess=True)
    with pytest.raises(xd.DiceError, match="single parameter"):
        xd.formula(SUM_OF_SIXES.replace("d6", "d(s)"), guess=True)


@pytest.mark.parametrize(
    ("question", "steps"),
    [
        (RUIN, ["P(x) = (1 - p) P(x - 1) + p P(x + 1)", "P(0) = 0", "P(N) = 1", "For p = 1/2"]),
        (f"{COUPONS} mean(c(0))", ["E(j) = E(j + 1) + s/(s - j)", "E(s) = 0"]),
        ("r = n d6; count(r, 6) >= 2 given count(r, 6) >= 1", ["P(B) = 1 - (5/6)^n", "Divide"]),
        ("r = 2d6; r == 7 given count(r, 3) >= 1", ["P = (1/18) / (11/36) = 2/11"]),
        ("count(draw(n, {1:a, 0:b}), 1) >= 1", ["P(Y = v) = C(a, v) C(b, n - v)/C(a + b, n)"]),
        ("count(draw(5, {1:4, 0:48}), 1) == 2", ["C(52, 5)", "C(4, 2) * C(48, 3)  103776"]),
        ("d6! >= 15", ["explode 2 times", "(1/6)^2 * 4/6 = 1/54"]),
    ],
)
def test_the_working_shows_the_mathematics(question, steps):
    working = str(xd.explain(question))
    assert [step for step in steps if step not in working] == [] and "d5" not in working
