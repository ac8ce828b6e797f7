"""`verify` reads labels, tables and short figures as they are meant, or refuses them."""

import json
from fractions import Fraction
from math import log1p
from pathlib import Path
from struct import pack, unpack

import pytest

import exactdice as xd

SIX = "count(n d6, 6) >= 1"


@pytest.fixture
def verify(run):
    def verified(question, content, *options):
        Path("figures").write_text(content, "utf-8")
        done = run("verify", question, "figures", "--format", "json", *options)
        return done.err if done.status > 1 else json.loads(done.out)

    return verified


def verdicts(report):
    assert isinstance(report, dict), report
    return [row["ok"] for row in report["rows"]]


@pytest.mark.parametrize(
    ("question", "labels", "values"),
    [
        ("mean(d(s))", "1d4|1d6|1D8", "4 6 8"),
        ("mean(d(s))", "d4|d6", "4 6"),
        ("mean(d(s))", "1d20", "20"),
        ("mean(2d(s))", "2d4|2d6", "4 6"),
        ("mean(d{1..s})", "1d4|d6", "4 6"),
        ("mean(n d6)", "d6|2d6|3 d6", "1 2 3"),
        ("mean(n d6)", "d6", "1"),
        ("mean(n d6)", "1 die|2 dice|3d|n = 4", "1 2 3 4"),
        ("mean(n d{0,1})", "2d6|3d6", "2 3"),
        ("def f(k) = d(k); mean(f(s))", "1d4|1d6", "4 6"),
        ("def f(k) = k d6; mean(f(n))", "d6|2d6", "1 2"),
        ("mean(d6 + m)", "1½|2 1/2|-1 1/4|+2", "3/2 5/2 -5/4 2"),
        ("mean(d{1:p, 0:1-p})", "50%|1 in 4|1/8 (12.5%)", "1/2 1/4 1/8"),
    ],
)
def test_a_label_means_what_the_question_makes_of_it(verify, question, labels, values):
    down = verify(question, "label\tfigure\n" + "".join(f"{label}\t0.25\n" for label in labels.split("|")))
    assert [value for row in down["rows"] for value in row["parameters"].values()] == values.split()
    [name] = down["rows"][0]["parameters"]
    across = verify(question, f"|label|{labels}|\n|-|-|\n|figure|{'0.25|' * len(values.split())}\n", "--cols", name)
    assert [row["parameters"][name] for row in across["rows"]] == values.split()


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("mean(n d6)", "1d4|1d6"),
        ("mean(n d6)", "d4|d8"),
        ("mean(n d{0,1})", "1d4|1d6"),
        ("mean(d(s))", "1d6|2d6"),
        ("mean(d(s))", "2 dice|3 dice"),
        ("mean(d(s))", "d4|d6/2"),
        ("mean(d(s))", "d4|d00"),
        ("mean((n + 1) d6)", "2d6|3d6"),
        ("d20 + b >= 15", "1d4|1d6"),
        ("def f(k) = d(k); mean(f(s))", "1d4|2d6"),
        ("def f(k) = d(k); mean(f(s))", "2d6"),
        ("d100 <= t", "25%|50%"),
        ("d6 <= t", "1 in 6|2 in 6"),
        ("d20 + m >= 15", "1|18 (+4)"),
        *[("2d6 >= t", f"3|{label}") for label in ("2~4", "2:2", "3 to 3", "all but 1", "2¹", "1 2 3/4")],
    ],
)
def test_a_label_that_may_mean_another_number_is_refused(verify, question, labels):
    error = verify(question, "label\tfigure\n" + "".join(f"{label}\t0.25\n" for label in labels.split("|")))
    assert "a value of" in error and "line " in error


def test_one_label_gives_both_the_number_and_the_sides(verify):
    report = verify("mean(n d(s))", "dice,mean\n1d4,2.5\n2d6,7\n3d8,13.5\n", "--column", "n=1", "--column", "s=1")
    assert verdicts(report) == [True] * 3


def test_mixed_numbers_and_raised_exponents_as_figures(verify):
    assert verdicts(verify("mean(d(s))", "s\tmean\n4\t2½\n6\t3 1/2\n20\t1 1/2\n10\t1½\n")) == [True, True, False, False]
    assert verdicts(verify("n d6 == n", "n\tp\n1\t16⅔%\n3\t4.6×10⁻³\n4\t1/1 296\n")) == [True] * 3


COINS, D3 = ["Total,2,3,4", "Chance,25%,50%,25%"], ["Total,1,2,3", "Chance,33%,33%,33%"]


def markdown(header, *rows):
    return [f"| {line.replace(',', ' | ')} |" for line in (header, "---,---", *rows)]


@pytest.mark.parametrize(
    "lines",
    [
        ["## Two coins", "", *markdown(*COINS), "", "## One d3", "", *markdown(*D3)],
        [*markdown(*COINS), "", *markdown("Roll,1,2,3", D3[1])],
        [*COINS, "", *D3],
        [*COINS, *D3],
        ["Two coins", *COINS, "One d3", "Roll,1,2,3", D3[1]],
        [*COINS, "Again,1/4,1/2,1/4", ",,,", "Roll,3,2,1", "p,0.33,0.33,0.33"],
        [",2,3,4", COINS[1], "", ",1,2,3", D3[1]],
        ["2,3,4", "25%,50%,25%", "", "1,2,3", "33%,33%,33%"],
    ],
)
def test_horizontal_tables_are_not_merged(verify, lines):
    content = "\n".join(lines)
    assert "2 tables" in verify("2d2", content, "--cols", "outcome")
    assert all(verdicts(verify("2d2", content, "--cols", "outcome", "--table", "1")))
    assert verdicts(verify("d3", content, "--cols", "outcome", "--table", "2")) == [True] * 3


def test_a_horizontal_table_beside_a_vertical_one(verify):
    upright = ["Roll,Chance", "1,50%", "2,50%"]
    for first, second, number in ((COINS, upright, 1), (upright, COINS, 2)):
        for lines in ([*first, "", *second], [*markdown(*first), "", *markdown(*second)]):
            content = "\n".join(lines)
            assert verdicts(verify("2d2", content, "--cols", "outcome", "--table", number)) == [True] * 3
            assert verdicts(verify("d2", content, "--table", 3 - number)) == [True] * 2


def test_the_rows_of_one_horizontal_table_stay_together(verify):
    content = "n,2,4,6\nexact,7,14,21\nrounded,7,14,21\nagain,7.0,14.0,21.0\n"
    assert verdicts(verify("mean(n d6)", content, "--cols", "n")) == [True] * 9


@pytest.mark.parametrize("written", [repr, "{:.17g}".format, "{:.14g}".format, "{:.15f}".format, float.hex])
@pytest.mark.parametrize("short", ["0.3", "0.31", "0.3056", "3e-1", ".3"])
def test_a_short_figure_among_full_ones_is_not_rounded(verify, written, short):
    rows = "".join(f"{n},{written(1 - (5 / 6) ** n)}\n" for n in (1, 3, 4))
    assert verdicts(verify(SIX, f"n,p\n0,0.0\n{rows}2,{short}\n")) == [True] * 4 + [False]


def test_short_doubles_may_be_most_of_a_file(verify):
    content = "s,p\n2,0.5\n4,0.25\n5,0.2\n8,0.125\n10,0.1\n7,0.14285714285714285\n3,0.3\n"
    assert verdicts(verify("d(s) == 1", content)) == [True] * 6 + [False]


def test_full_percentages_and_fixed_decimals(verify):
    assert verdicts(verify(SIX, "n,p\n1,16.666666666666664%\n2,30.6%\n")) == [True, False]
    assert verdicts(verify(SIX, "n,p\n1,0.16666666666666666 (16.7%)\n")) == [True, True]
    rows = "".join(f"{n},{6.0**-n:.15f}\n" for n in (1, 2, 10, 15, 30))
    assert verdicts(verify("n d6 == n", f"n,p\n{rows}")) == [True] * 5


@pytest.mark.parametrize("form", ["", ".12g", ".13g", ".14g", ".15g", ".16g", ".17g", ".12f", ".16f", ".20f", ".12e"])
def test_right_figures_pass_however_a_program_prints_them(verify, form):
    points = [(n, s) for n in (1, 2, 3, 7, 12, 25) for s in range(1, 21)]
    rows = "".join(f"{n},{s},{1 / s**n:{form}}\n" for n, s in points)
    assert verdicts(verify("n d(s) == n", f"n,s,p\n{rows}")) == [True] * len(points)


def test_one_full_figure_leaves_a_rounded_table_rounded(verify):
    rows = "".join(f"{n},{1 - (5 / 6) ** n:.3f}\n" for n in range(2, 7))
    assert verdicts(verify(SIX, f"n,p\n1,{1 / 6!r}\n{rows}")) == [True] * 6


def test_a_users_relative_tolerance_is_of_the_logarithm_itself():
    question, near_zero = "20d6 > 20", log1p(-(6.0**-20))
    assert not xd.verify(lambda: 0.0, question, log=True, rel=1e-9).ok
    assert not xd.verify(lambda: 2 * near_zero, question, log=True, rel=0.5).ok
    assert xd.verify(lambda: near_zero, question, log=True, rel=1e-14).ok
    assert xd.verify(lambda: 0.0, question, log=True, rel=1e-9, abs=1e-15).ok


@pytest.mark.parametrize(("p", "kind"), [(0.999, "double"), (unpack("f", pack("f", 0.999))[0], "float32")])
def test_a_parameter_that_was_a_float_gets_a_hint(verify, p, kind):
    question = "count(n d{1:p, 0:1-p}, 1) == 0"
    content = "p,n,chance\n" + "".join(f"0.999,{n},{float((1 - Fraction(p)) ** n)!r}\n" for n in (20, 40))
    report = verify(question, content, "--ulps", "4")
    assert verdicts(report) == [False, False]
    assert all(words in report["hint"] for words in (f"nearest {kind}", "999/1000", p.hex()))
    assert verdicts(verify(question, content.replace("0.999,", f"{p.hex()},"), "--ulps", "4")) == [True, True]


def test_a_short_file_may_end_as_under_dos(verify):
    assert verdicts(verify("d2", "1,50%\r\n2,50%\r\n\x1a")) == [True, True]
