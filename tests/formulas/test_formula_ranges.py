"""A formula has a value just where brute force gives its question one, and it states that range."""

from fractions import Fraction
from itertools import product
from statistics import mean

import pytest

import exactdice as xd
from lambdified import Lambdified

D4, D6, D8, FUDGE = range(1, 5), range(1, 7), range(1, 9), (-1, 0, 1)
HALF = Fraction(1, 2)


def rolls(count, faces):
    if count < 0 or count % 1:
        raise ValueError
    return list(product(faces, repeat=int(count)))


def average(values):
    """Like `max` and division, this raises an error where the question has no answer."""
    return mean(map(Fraction, values))


def weighted(weights):
    if min(weights.values()) < 0:
        raise ValueError
    return sum(face * weight for face, weight in weights.items()) / Fraction(sum(weights.values()))


def exploding(faces, explodes):
    return average(faces) / average(not explodes(face) for face in faces)


CASES = {
    "r = 2d6; r + 20 >= k and max(r) == 6": (
        lambda k: average(sum(r) + 20 >= k and max(r) == 6 for r in rolls(2, D6)),
        {"k": range(15, 40)},
    ),
    "r = 3d4; s = r; s * 100 + min(r) >= k": (
        lambda k: average(sum(r) * 100 + min(r) >= k for r in rolls(3, D4)),
        {"k": [*range(598, 605), *range(1100, 1106), 5000]},
    ),
    "r = 2d6; r == 2d4 given max(r) + 30 == k": (
        lambda k: average(sum(r) == sum(q) for r in rolls(2, D6) for q in rolls(2, D4) if max(r) + 30 == k),
        {"k": range(28, 40)},
    ),
    "n d4 >= 3 given d6 + 39 == k": (
        lambda n, k: average(sum(r) >= 3 for r in rolls(n, D4) for x in D6 if x + 39 == k),
        {"n": range(4), "k": [3, 39, 40, 45, 46]},
    ),
    "d6 >= 3 given k == 70": (lambda k: average(x >= 3 for x in D6 if k == 70), {"k": [69, 70, 71]}),
    "r = (20-n)dF; mean(max(r) - (r)kl2)": (
        lambda n: average(max(r) - sum(sorted(r)[:2]) for r in rolls(20 - n, FUDGE)),
        {"n": range(15, 23)},
    ),
    "mean(highest((n - 40)d4, 2))": (
        lambda n: average(sorted(r)[-2] for r in rolls(n - 40, D4)),
        {"n": range(39, 45)},
    ),
    "r = (n - 25)d4; mean(if min(r) == 2 then r else -r given highest(r, 2) != d3)": (
        lambda n: average(
            sum(r) if min(r) == 2 else -sum(r) for r in rolls(n - 25, D4) for x in (1, 2, 3) if sorted(r)[-2] != x
        ),
        {"n": range(24, 31)},
    ),
    "mean(lowest(n d4kh2, 2))": (
        lambda n: average(sorted(r)[-2:][1] for r in rolls(n, D4)),
        {"n": range(5)},
    ),
    "mean(if n > 0 then max(n d4) else 9)": (
        lambda n: average(max(r, default=9) for r in rolls(n, D4)),
        {"n": range(-1, 4)},
    ),
    "mean(max(pool(n d4, m d6)))": (
        lambda n, m: average(max(a + b) for a in rolls(n, D4) for b in rolls(m, D6)),
        {"n": range(3), "m": range(3)},
    ),
    "mean(pool(n d4, m d6)kh1)": (
        lambda n, m: average(max(a + b, default=0) for a in rolls(n, D4) for b in rolls(m, D6)),
        {"n": range(3), "m": range(3)},
    ),
    "mean(max(pool(n d4, k)))": (
        lambda n, k: average(max((*r, k)) for r in rolls(n, D4)),
        {"n": range(3), "k": [-(10**40), 0, 2, 3, 5]},
    ),
    "mean(pool({d6, k}kh1, n d4))": (
        lambda k, n: average(max(x, k) + sum(r) for x in D6 for r in rolls(n, D4)),
        {"k": range(8), "n": range(3)},
    ),
    "mean(floor(d6 * p))": (lambda p: average(x * p // 1 for x in D6), {"p": [-HALF, 0, Fraction(5, 7), 2]}),
    "mean(count({d6/2, d8}, >k))": (
        lambda k: average((a * HALF > k) + (b > k) for a in D6 for b in D8),
        {"k": range(-1, 10)},
    ),
    "mean(count(d{1:p,0:1-p}!0, >=0))": (
        lambda p: 1 / weighted({1: p, 0: 1 - p}),
        {"p": [-1, 0, HALF, 1, 2]},
    ),
    "mean(d{1:p, 2:q})": (lambda p, q: weighted({1: p, 2: q}), {"p": [-1, 0, HALF], "q": [0, 3]}),
    "mean(d6rr<=k)": (lambda k: average(x for x in D6 if x > k), {"k": range(-1, 9)}),
    "mean(d(s)!>=k)": (lambda s, k: exploding(range(1, s + 1), lambda x: x >= k), {"s": range(5), "k": range(7)}),
    "mean(if s > 1 then d(s)rr1 else 5)": (
        lambda s: average(range(2, s + 1)) if s > 1 else 5,
        {"s": range(1, 5)},
    ),
    "mean((n/2)d4)": (lambda n: average(map(sum, rolls(n * HALF, D4))), {"n": range(-1, 6)}),
    "mean(1/(d4 + p))": (lambda p: average(1 / Fraction(x + p) for x in D4), {"p": [-5, -4, -1, -3 * HALF, 0]}),
    "mean(n d4 * (n - 50) / (n - 50))": (
        lambda n: Fraction(5 * n * (n - 50), 2 * (n - 50)),
        {"n": [0, 49, 50, 51]},
    ),
    "mean(1/(d(s) - 5))": (lambda s: average(Fraction(1, x - 5) for x in range(1, s + 1)), {"s": range(8)}),
    "d6/k >= 1": (lambda k: average(Fraction(x, k) >= 1 for x in D6), {"k": range(-2, 9)}),
    "mean(1/(distinct(n d4) - 3))": (
        lambda n: average(Fraction(1, len(set(r)) - 3) for r in rolls(n, D4)),
        {"n": range(6)},
    ),
}


@pytest.mark.parametrize("question", CASES)
def test_a_formula_has_a_value_just_where_its_question_has_an_answer(question):
    truth, ranges = CASES[question]
    formula, module = xd.formula(question), {}
    exec(formula.render("python"), module)
    lambdified = Lambdified(formula, ranges)
    for point in (dict(zip(ranges, values)) for values in product(*ranges.values())):
        try:
            expected = truth(**point)
        except (ValueError, ZeroDivisionError, IndexError):
            with pytest.raises(xd.DiceError, match="no value there"):
                formula(**point)
            if "given" not in question:
                with pytest.raises(ValueError, match="the formula needs"):
                    module["formula"](**point)
        else:
            assert formula(**point) == module["formula"](**point) == expected, point
            lambdified.hold(point, expected)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("mean(count(d{1:p,0:1-p}!0, >=0))", "for every p with 0 < p <= 1."),
        ("r = (20-n)dF; mean(max(r) - (r)kl2)", "for every whole n with n <= 19."),
        ("mean((n/2)d6)", "with n >= 0 and n/2 whole."),
        ("r = n d3; count(r, <3) >= d3 or max(r) != 2", "for every whole n with n >= 1."),
        ("d6/k >= 1", "for every whole k, except where k = 0."),
        ("mean(d{1:1, 2:1, 3:p}!)", "with p > 0."),
        ("mean(1/(distinct(n d4) - 3))", "where every roll that can happen gives the question a value."),
    ],
)
def test_the_range_is_stated(question, words):
    assert words in " ".join(str(xd.formula(question)).split())


def test_a_given_that_never_happens_is_the_reason():
    with pytest.raises(xd.DiceError, match="cannot happen"):
        xd.formula("d6 >= k given d6 == 7")


def test_outside_its_range_a_formula_refuses():
    with pytest.raises(xd.DiceError, match="n >= 1"):
        xd.formula("mean(max(n d6))")(n=0)
