"""Rollers, logarithms, SciPy, and tables as they are published."""

from collections import Counter
from fractions import Fraction as F
from math import comb, inf, log
from random import Random

import numpy as np
import pytest
from openpyxl import Workbook
from scipy import special, stats

import exactdice as xd

SIX = "count(n d6, 6) >= 1"
TWO = (
    "## Easy\n\n| n | p |\n|---|---|\n| 1 | 50.0% |\n\n## Hard\n\n| n | p |\n|---|---|\n| 1 | 16.7% |\n| 2 | 30.6% |\n"
)
D4S = dict(zip(range(2, 9), [1, 2, 3, 4, 3, 2, 1]))


def rows(pairs):
    return "".join(f"{key},{value}\n" for key, value in pairs)


@pytest.mark.parametrize(
    ("question", "text", "flags", "status", "words"),
    [
        (SIX, "n,p\n2*,0.9\n3,0.4213\n", "", 2, "line 2"),
        (SIX, "2*,0.9\n3,0.4213\n", "", 2, "line 1"),
        (SIX, "n,p\ntwo,0.9\n3,0.4213\n", "", 2, "line 2"),
        ("count(n d6, 6) == n", "n,p\n2,0.0\n3,0.0\n", "", 1, "too coarse"),
        ("2d6 >= t", "2d6,chance\n11,8.33%\n12,2.78%\n", "", 0, "all 2"),
        ("d20 >= t", "d20,chance\n11,50%\n20,5%\n", "", 0, "all 2"),
        ("3d6 >= t", "t,3 dice\n11,50%\n", "", 0, "OK"),
        ("2d4", "sum,ways\n" + rows(D4S.items()), "", 0, "ways"),
        ("2d4", "sum,ways\n" + rows((D4S | {5: 5}).items()), "", 1, "FAILED"),
        ("2d6 >= t", "t,ways of 36\n11,3\n12,1\n", "", 0, "all 2"),
        ("2d6 >= t", "t,ways\n11,3\n12,1\n", "", 2, "out of how many"),
        ("count(n d6, >=4) >= k", "d6,1+,2+\n1,50,0\n2,75,25\n3,88,50\n", "--rows n --cols k", 0, "percentages"),
        ("count(n d6, >=4)", "n,≥1,≥2\n1,50%,0%\n2,75%,25%\n", "--rows n --cols outcome", 0, "all 4"),
        (SIX, "n,p\n1,1/6 (16.67%)\n2,11/36 = 0.306\n", "", 0, "all 4"),
        (SIX, "n,p\n1,1/6 (17.67%)\n", "", 1, "1 of 2"),
        (SIX, TWO, "", 2, "1 (`Easy`), 2 (`Hard`)"),
        (SIX, TWO, "--table Hard", 0, "all 2"),
        (SIX, TWO, "--table 1", 1, "FAILED"),
        (SIX, "A\nn,p\n1,0.167\n\nB\nn,p\n2,0.306\n", "", 2, "2 tables"),
        (SIX, "n;p\n1;0,167\n1.000;1,000\n", "", 2, "line 3: `1.000` may"),
        ("d4", "roll,at least\n2,75%\n4,25%\n", "", 0, "at least"),
        ("d4", "roll,p\n1,0.25\n3,0.75\n", "--at-most", 0, "all 2"),
        ("count(n d6, 6) == n", f"n,p\n1,-1.7918\n900,{-900 * log(6):.3f}\n", "--log", 0, "all 2"),
        (SIX, "n,p\n1,0.1666666716337204\n2,0.3055555522441864\n", "", 0, "float32"),
        (SIX, "n,p\n1,0.16666669\n2,0.30555558\n", "--float32", 0, "float32"),
        ("d6", "roll\n" + "1\n2\n3\n4\n5\n6\n" * 50, "", 0, "With 300 trials"),
        ("d6", "1 2 3 4 5 6 " * 50 + "0", "--samples", 1, "impossible outcome"),
        ("d6", "1\n2\n3\n4\n5\n6\n" * 50 + "x\n", "", 2, "line 301"),
        ("d6", "undefined\n" + "1\n2\n3\n4\n5\n6\n" * 50, "", 2, "line 1"),
        (SIX, "n,p\n1,16.7%\n2,30.6%,3,99%\n", "", 2, "line 3"),
        (SIX, "n,p\n#DIV/0!,0.9\n3,0.4213\n", "", 2, "line 2"),
        ("2d4", "sum,ways\nNaN,1\n3,2\n", "", 2, "line 2"),
        ("2d6 >= t", "2d6,chance,remarks\n11,8.33%,rare\n", "", 0, "OK"),
        ("d6 > 3", "true\nfalse\n" * 50, "", 0, "the event"),
    ],
)
def test_a_file_gets_its_verdict(run, tmp_path, question, text, flags, status, words):
    (path := tmp_path / "odds.txt").write_text(text, encoding="utf-8")
    done = run("verify", question, str(path), *flags.split())
    assert (done.status, words in done.out + done.err) == (status, True), done


@pytest.mark.parametrize("code", ["0.00%", "0.00%;-0.00%", "0.00%_)", "[Blue]0.00%", "0.000_ ", "0.00E+00"])
@pytest.mark.parametrize(("value", "status"), [(0.1667, 0), (1 / 6, 0), (16.67, 1), (0.2, 1)])
def test_a_number_format_is_part_of_the_claim(run, tmp_path, code, value, status):
    if value > 1 and "%" not in code:
        value = 0.17  # A bare 16.67 is a percentage.
    book = Workbook()
    book.active.append(["n", "p", "note"])
    book.active.append([1, value, "=A2*2"])
    book.active["B2"].number_format = code
    book.save(path := tmp_path / "odds.xlsx")
    assert run("verify", SIX, str(path)).status == status


@pytest.mark.parametrize(
    ("command", "check"),
    [
        (["table", "2d4"], ["2d4"]),
        (["d4!"], ["d4!"]),
        (["table", "n d4 >= 4", "--rows", "n=1..3"], ["n d4 >= 4"]),
        (["table", "n d4 >= k", "--rows", "n=1..3", "--cols", "k=1..3"], ["n d4 >= k", "--rows", "n", "--cols", "k"]),
    ],
)
def test_our_own_workbook_reads_back(run, command, check):
    assert run(*command, "-o", "odds.xlsx").status == 0
    assert run("verify", check[0], "odds.xlsx", *check[1:]).status == 0
    assert run("verify", check[0].replace("d4", "d6"), "odds.xlsx", *check[1:]).status == 1


def test_rollers():
    random = Random(5)
    assert xd.verify(lambda n: sum(random.randint(1, 6) for _ in range(n)), "n d6", n=[1, 3], trials=5000).ok
    assert not xd.verify(lambda: random.randrange(16) % 6 + 1, "d6", trials=20000).ok
    assert xd.verify(Counter(random.choice("ab") for _ in range(999)), "d{'a', 'b'}").ok
    rolls = iter([1, 2, 7, 3])
    report = xd.verify(lambda: next(rolls), "d6", trials=10**6)
    assert ([row.outcome for row in report.failures], next(rolls)) == ([7], 3)


def test_false_alarms_stay_below_alpha():
    tallies = np.random.default_rng(0).multinomial(400, [ways / 16 for ways in D4S.values()], 200)
    alarms = sum(not xd.verify(Counter(dict(zip(D4S, map(int, own)))), "2d4", alpha=0.1).ok for own in tallies)
    assert 0 < alarms <= 26


CHANCES = np.array(list(D4S.values())) / 16


@pytest.mark.parametrize(
    "shape",
    [
        lambda chances: chances,
        lambda chances: (np.arange(2, 9), chances),
        lambda chances: (list(D4S), list(chances)),
        lambda chances: np.column_stack([np.arange(2, 9), chances]),
        lambda chances: stats.rv_discrete(values=(list(D4S), chances)),
    ],
)
def test_shapes_of_a_distribution(shape):
    assert xd.verify(lambda: shape(CHANCES), "2d4").ok
    assert not xd.verify(lambda: shape(np.roll(CHANCES, 1)), "2d4").ok


def test_forms_of_a_function():
    assert xd.verify(lambda n: stats.binom(n, 1 / 6), "count(n d6, 6)", n=range(1, 9), show="at-least").ok
    assert xd.verify(lambda n, p: stats.binom(n, p), "count(n d{1:p, 0:1-p}, 1)", n=9, p=F(1, 3)).ok
    assert xd.verify(special.bdtr, "count(n d{1:p, 0:1-p}, 1) <= k", k="0..n-1", n=[4, 9], p=F(1, 3)).ok
    assert xd.verify(lambda k, n, /: comb(n, k) / 2**n, "count(n d2, 1) == k", n=[3, 5], k=lambda n: range(n + 1)).ok
    assert xd.verify(lambda k: (7 - k.astype(float)) / 6, "d6 >= k", k=range(1, 7)).ok
    assert xd.verify(lambda log, trials: (7 - log - trials) / 6, "d6 >= log + trials", log=2, trials=1).ok


def test_logarithms_far_below_the_smallest_float():
    assert xd.verify(lambda k: -2000 * log(6) if k == 2000 else -inf, "2000d6 == k", k=[1, 2000], log=True).ok
    assert not xd.verify(lambda: -inf, "2000d6 == 2000", log=True).ok


def test_totals_and_subnormal_entries():
    chances = np.array([1.0])
    for _ in range(500):
        chances = np.convolve(chances, np.array([0] + [1 / 6] * 6))
    assert xd.verify(chances, "500d6").ok
    assert xd.verify(dict.fromkeys(range(1, 7), 0.1667), "d6", abs=1e-4).ok
    assert xd.verify({1: 0.5, 3: 0.25, 5: 0.125}, "d2!").ok


def test_vectors_are_read_back_at_any_size(run, tmp_path):
    (path := tmp_path / "v.csv").write_text(xd.vectors("count(n d6, 1) >= 2", n=[3, 200000]).render("csv"))
    assert run("verify", "count(n d6, 1) >= 2", str(path)).status == 0
