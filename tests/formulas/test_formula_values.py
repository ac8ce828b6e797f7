"""A formula has the engine's value in each of its forms, also with many dice, or else it is refused."""

from fractions import Fraction
from itertools import product
from math import comb

import pytest
import sympy

import exactdice as xd
from lambdified import check_against_engine

D6 = range(1, 7)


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
    formula = check_against_engine(question, **{**CLOSED, **SUMS}[question])
    assert formula.expr.has(sympy.Sum) == (question in SUMS)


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


def test_a_free_number_kept_equals_the_rolls():
    formula, rolls = xd.formula("n d(s)kh(k) == t"), list(product(range(1, 5), repeat=5))
    for k, t in product(range(6), range(21)):
        assert formula(n=5, s=4, k=k, t=t) == Fraction(sum(sum(sorted(r)[5 - k :]) == t for r in rolls), len(rolls))


def test_many_dice_in_a_nested_sum():
    # The ways for n dice to show none of the faces so far nine times.
    ways = [1] + [0] * 60
    for _ in D6:
        ways = [sum(comb(n, k) * ways[n - k] for k in range(min(n, 8) + 1)) for n in range(61)]
    formula = xd.formula("kind(n d6) >= 9")
    for n in (12, 14, 40, 60):
        assert formula(n=n) == formula.expr.subs("n", n).doit() == 1 - Fraction(ways[n], 6**n)


def test_a_sum_that_is_too_long_is_refused():
    with pytest.raises(xd.LimitError):
        xd.formula("n d6 >= t")(n=100_000, t=350_000)
