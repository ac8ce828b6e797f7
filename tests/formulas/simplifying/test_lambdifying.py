"""`lambdify` of a formula where floats go wrong: at floors, in alternating sums, and with huge powers."""

import math
import pickle
from fractions import Fraction

import mpmath
import numpy
import pytest
import sympy
from sympy.abc import k, n, s, t, x

import exactdice as xd
from lambdified import MODULES, Lambdified


def reaches(sides, total):
    """The chance that an exploding die reaches a total."""
    if total <= sides:
        return Fraction(min(sides + 1 - total, sides), sides)
    return reaches(sides, total - sides) / sides


def chances_of_totals(dice):
    ways = [1]
    for _ in range(dice):
        ways = [sum(ways[max(total - 6, 0) : total]) for total in range(len(ways) + 6)]
    return [Fraction(count, 6**dice) for count in ways]


@pytest.mark.parametrize("sides", [6, 49])
def test_a_floor_is_exact(sides):
    lambdified = Lambdified(xd.formula(f"d{sides}! >= t"), "t")
    for total in (-3, 1, sides, sides + 1, 2 * sides + 1, 7 * sides + 1, 7 * sides + 2):
        lambdified.hold_in_every_way({"t": total}, reaches(sides, total))


@pytest.mark.parametrize("dice", [0, 4, 120])
def test_an_alternating_sum_keeps_its_digits(dice):
    lambdified, chances = Lambdified(xd.formula("n d6 == k"), "nk"), chances_of_totals(dice)
    for total in {dice, 5 * dice // 2, 7 * dice // 2, 6 * dice}:
        lambdified.hold_in_every_way({"n": dice, "k": total}, chances[total])


def test_a_closed_form_keeps_its_digits_after_subs_simplify_and_pickle():
    expr = xd.formula("distinct(n d20) == 20").expr
    for same in (expr, expr.subs(k, 1).doit(), sympy.simplify(expr), pickle.loads(pickle.dumps(expr))):
        function = sympy.lambdify(n, same, dummify=True)
        assert (function(19), function(20)) == (0, math.factorial(20) / 20**20)
    assert sympy.lambdify(n, xd.formula("count(n d(s), 1) >= 2").expr.subs(s, 7))(1) == 0


@pytest.mark.parametrize("cse", [False, True])
def test_a_floor_is_exact_in_what_is_built_from_a_formula(cse):
    function = sympy.lambdify(t, sympy.expand(1 - xd.formula("d6! >= t").expr), "math", cse=cse)
    assert [function(total) for total in range(50)] == pytest.approx([1 - reaches(6, total) for total in range(50)])


def test_the_expression_equals_sympys_own():
    expr, by_sympy = xd.formula("count(n d6, 1) >= 1").expr, 1 - sympy.Rational(5, 6) ** n
    assert expr == by_sympy and by_sympy == expr and hash(expr) == hash(by_sympy)
    assert (str(expr), sympy.srepr(expr), expr - by_sympy) == (str(by_sympy), sympy.srepr(by_sympy), 0)


def test_arrays_are_broadcast_and_their_integers_do_not_overflow():
    function = sympy.lambdify((n, k), xd.formula("n d6 == k").expr)
    values = function(numpy.array([[2], [40]]), numpy.array([7.0, 140.0]))
    assert values.tolist() == [[1 / 6, 0], [0, float(chances_of_totals(40)[140])]]


def test_mpmath_gets_all_its_digits():
    with mpmath.workdps(60):
        assert sympy.lambdify(t, xd.formula("d6! >= t").expr, "mpmath")(8) == mpmath.mpf(5) / 36


@pytest.mark.parametrize("module", MODULES)
def test_huge_powers_and_binomials_are_not_multiplied_out(module):
    rare = sympy.lambdify((n, s), xd.formula("count(n d(s), 1) >= 1").expr, module)
    assert float(rare(10**18, 10**18)) == pytest.approx(1 - 1 / math.e, rel=1e-15)
    even = sympy.lambdify((n, k), xd.formula("count(n d2, 1) == k").expr, module)
    assert float(even(2e12, 1e12)) == pytest.approx((math.pi * 1e12) ** -0.5, rel=1e-11)


@pytest.mark.parametrize("module", MODULES)
@pytest.mark.parametrize(
    ("question", "point"),
    [
        ("count(n d(s), 1) >= 2", {n: 3, s: 0}),
        ("count(n d6, 1) >= 2", {n: math.nan}),
        ("d6! >= t", {t: 6.5}),
        ("n d6 == k", {n: 2, k: 7.5}),
    ],
)
def test_no_value_is_an_error(module, question, point):
    function = sympy.lambdify(list(point), xd.formula(question).expr, module)
    with pytest.raises(ValueError, match="formula"):
        function(*point.values())


def test_a_generating_function_takes_real_and_complex_numbers():
    function = sympy.lambdify((n, x), xd.formula("n d2").generating_function)
    assert (function(3, 1), function(2, 1j)) == (1, -0.5j)
