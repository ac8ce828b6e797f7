"""`verify` on a function: tolerances, kinds of number, ways of calling, logarithms and hints."""

import json
import math
from decimal import Decimal
from fractions import Fraction
from math import comb, inf, log, log1p
from pathlib import Path

import numpy
import pytest
import sympy
from scipy import special, stats

import exactdice as xd
from oracles import ones, tower

TOWER = "count(n d6, 1) >= 2"


def test_the_error_in_ulps():
    row = xd.verify(lambda: 0.9074074074074066, "kind(5d6) >= 2").worst
    assert (row.exact, row.double, round(float(row.ulps), 1), row.ok) == (Fraction(49, 54), 49 / 54, 7.7, True)
    assert row.absolute_error == Fraction(49, 54) - Fraction(0.9074074074074066) == row.relative_error * row.exact
    assert [xd.verify(lambda: 0.9074074074074066, "kind(5d6) >= 2", ulps=u).ok for u in (7, 8)] == [False, True]


def test_right_figures_pass_and_slightly_wrong_ones_fail():
    assert xd.verify(lambda n: float(tower(n)), TOWER, n=range(200), ulps=0.5).ok

    def off(n):
        return float(tower(n)) * (1 + 3e-12 * (n == 7) + 2e-12 * (n == 3))

    report = xd.verify(off, TOWER, n=range(2, 20))
    assert ([row.parameters for row in report.failures], report.worst.parameters) == ([{"n": 3}, {"n": 7}], {"n": 7})
    assert xd.verify(off, TOWER, n=range(2, 20), rel=1e-11).ok and xd.verify(off, TOWER, n=range(2, 20), abs="1e-11").ok
    with pytest.raises(AssertionError, match=r"n = 7 .*WRONG"):
        xd.assert_matches(off, TOWER, n=range(2, 20))


@pytest.mark.parametrize(
    "number",
    [numpy.float64, numpy.float32, numpy.float16, numpy.array, Decimal, sympy.Float, lambda x: numpy.array([x])],
)
def test_numbers_of_other_libraries(number):
    assert xd.verify(lambda n: number(float(tower(n))), TOWER, n=numpy.arange(2, 9), ulps=0.51).ok
    assert xd.verify(lambda n: number(float(tower(n))), TOWER, n=range(2, 9)).ok
    assert not xd.verify(lambda n: number(float(tower(n)) * 1.02), TOWER, n=range(2, 9)).ok


def test_float32_is_judged_in_its_own_precision():
    assert xd.verify(lambda: numpy.float32(0.5 + 3 * 2**-24), "d2 == 1").worst.ulps == 3
    assert not xd.verify(lambda: numpy.float32(0.50002), "d2 == 1").ok


def test_nan_infinity_and_exceptions_fail_their_point_alone():
    results = {2: math.nan, 3: math.inf, 5: None, 6: float(tower(6))}
    report = xd.verify(lambda n: results[n], TOWER, n=range(2, 7))
    assert [row.remark.split(",")[0] for row in report.rows] == [
        "NaN",
        "infinity",
        "raised KeyError: 4",
        "not a real number",
        "",
    ]
    assert len(report.failures) == 4


def test_underflow_is_named():
    report = xd.verify(lambda n: 6.0**-n, "count(n d6, 1) == n", n=[100, 410, 500])
    assert report.ok and ["underflow" in row.remark for row in report.rows] == [False, True, True]
    assert (report.rows[2].exact, report.rows[2].double) == (Fraction(1, 6**500), 0.0)
    assert not xd.verify(lambda n: 0.0, "count(n d6, 1) == n", n=[300, 410]).rows[1].ok
    assert not xd.verify(lambda n: 1e-310, "count(n d6, 1) == n", n=[500]).ok


def test_a_float_parameter_means_that_very_float():
    assert xd.verify(lambda p: p, "d{1:p, 0:1-p} == 1", p=[0.1, 0.7], ulps=0).ok


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda n: ones(n, 2), "== 2"),
        (lambda n: 1 - ones(n, 0), ">= 1"),
        (lambda n: 1 - tower(n), "complement"),
        (lambda n: 100 * tower(n), "percentages"),
        (lambda n: tower(n + 1), "n + 1"),
    ],
)
def test_a_near_question_is_named(function, hint):
    assert hint in json.loads(xd.verify(function, TOWER, n=range(2, 9)).render("json"))["hint"]


def test_bad_calls():
    with pytest.raises(xd.DiceError, match="by name"):
        xd.verify(lambda dice: 0, TOWER, n=[2])
    with pytest.raises(xd.DiceError, match="empty"):
        xd.verify(lambda n: 0, TOWER, n=range(0))


def test_a_function_from_the_shell(run, monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("towers.py").write_text("def two(n):\n    print('noise')\n    return 1 - (5/6)**n - n/6 * (5/6)**(n-1)\n")
    done = run("verify", TOWER, "--function", "towers:two", "--set", "n=2..30", "--format", "json")
    assert done.status == 0 and [row["ok"] for row in json.loads(done.out)["rows"]] == [True] * 29
    assert run("verify", "count(n d6, 1) >= 3", "--function", "towers.py:two", "--set", "n=2..30").status == 1
    assert "cannot be loaded" in run("verify", TOWER, "--function", "towers:three", "--set", "n=2").err


def test_forms_of_a_function():
    assert xd.verify(lambda n: stats.binom(n, 1 / 6), "count(n d6, 6)", n=range(1, 9), show="at-least").ok
    assert xd.verify(lambda n, p: stats.binom(n, p), "count(n d{1:p, 0:1-p}, 1)", n=9, p=Fraction(1, 3)).ok
    assert xd.verify(special.bdtr, "count(n d{1:p, 0:1-p}, 1) <= k", k="0..n-1", n=[4, 9], p=Fraction(1, 3)).ok
    assert xd.verify(lambda k, n, /: comb(n, k) / 2**n, "count(n d2, 1) == k", n=[3, 5], k=lambda n: range(n + 1)).ok
    assert xd.verify(lambda k: (7 - k.astype(float)) / 6, "d6 >= k", k=range(1, 7)).ok
    assert xd.verify(lambda log, trials: (7 - log - trials) / 6, "d6 >= log + trials", log=2, trials=1).ok


def test_logarithms_far_below_the_smallest_float():
    assert xd.verify(lambda k: -2000 * log(6) if k == 2000 else -inf, "2000d6 == k", k=[1, 2000], log=True).ok
    assert not xd.verify(lambda: -inf, "2000d6 == 2000", log=True).ok


def test_a_users_relative_tolerance_is_of_the_logarithm_itself():
    question, near_zero = "20d6 > 20", log1p(-(6.0**-20))
    assert not xd.verify(lambda: 0.0, question, log=True, rel=1e-9).ok
    assert not xd.verify(lambda: 2 * near_zero, question, log=True, rel=0.5).ok
    assert xd.verify(lambda: near_zero, question, log=True, rel=1e-14).ok
    assert xd.verify(lambda: 0.0, question, log=True, rel=1e-9, abs=1e-15).ok
