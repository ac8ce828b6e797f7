"""Tables over ranges and of several questions: their values, styles and refusals."""

import csv
import io
import json
import re
from fractions import Fraction
from functools import cache

import icepool
import pytest

import exactdice as xd
from oracles import brute, chance, kind, tower

GRID = ["table", "kind(n d6) >= k", "--rows", "k=2..10", "--cols", "n=3..10"]


@cache
def of_a_kind(k, n):
    return icepool.d6.pool(n).largest_count().probability(">=", k)


@pytest.mark.parametrize("name", ["text", "markdown", "csv", "json", "html", "latex"])
def test_the_grid_has_the_same_figures_in_every_format(run, name):
    out = run(*GRID, "--as", "percent", "--digits", 5, "--format", name).out.replace("\\%", "%")
    expected = [
        f"{float(100 * p):.5f}%" if (p := of_a_kind(k, n)) else "--" for k in range(2, 11) for n in range(3, 11)
    ]
    figures = re.findall(r"[0-9]+\.[0-9]{5}%|(?<!-)--(?!-)", out)
    assert figures == expected


@pytest.mark.parametrize(
    ("options", "cell"),
    [
        ([], "23/108"),
        (["--as", "ways"], "1656/7776"),
        (["--as", "percent"], "21.30%"),
        (["--as", "decimal", "--digits", 3], "0.213"),
        (["--as", "odds"], "85 to 23 against"),
        (["--as", "odds", "--digits", 1], "3.7 to 1 against"),
        (["--as", "1 in N"], "1 in 4.70"),
    ],
)
def test_styles(run, options, cell):
    assert (
        run("table", "kind(n d6) >= 3", "--rows", "n=2,5", "--format", "csv", *options).out
        == f"n,probability\n2,--\n5,{cell}\n"
    )


def test_rounding_never_hides_a_possibility():
    text = xd.table("count(n d6, 1) >= k", n=[90], k=[1, 80], style="percent").render("csv")
    assert text.endswith("90,>99.99%,<0.01%\n")


def test_shared_work_gives_each_cell_its_own_value():
    for sign, holds in {"==": int.__eq__, "!=": int.__ne__, "<": int.__lt__, ">=": int.__ge__}.items():
        table = xd.table(f"7 - 2 * 3d(s) {sign} t", t=range(-30, 5), s="2..6:2")
        assert table == {
            (t, s): chance(lambda r, t=t, h=holds: h(7 - 2 * sum(r), t), s, s, s)
            for t in range(-30, 5)
            for s in (2, 4, 6)
        }


def test_distributions_exactly_at_least_and_at_most():
    expected = brute(sum, 4, 4)
    assert {o: p for (o, n), p in xd.table("n d4", n=[1, 2]).items() if n == 2 and p} == expected
    assert xd.table("n d4", n=[1, 2], show="at-least")[7, 2] == Fraction(3, 16)
    assert xd.table("n d4", n=[1, 2], show="at-most")[7, 1] == 1
    endless = xd.table("d4!")
    assert endless[9] == Fraction(1, 64) and endless["remainder"] > 0 and sum(endless.values()) == 1


def test_outcomes_without_an_order_have_no_tails():
    with pytest.raises(xd.DiceError, match="put in order"):
        xd.table(xd.Distribution({"miss": 1, 2: 1}), show="at-least")


def test_labelled_questions_side_by_side():
    table = xd.table({"tower": "count(n d6, 1) >= 2", "pair": "kind(n d6) >= 2"}, n=range(2, 5))
    assert (table[4, "tower"], table[3, "pair"]) == (tower(4), chance(lambda r: kind(r) > 1, 6, 6, 6))
    assert xd.table("mean(n d6)", n="0..1:1") == {0: 0, 1: Fraction(7, 2)}


def test_the_parameter_goes_where_it_was_asked_to(run):
    assert run("table", "n d2", "--rows", "n=1", "--format", "csv").out == "n,1,2\n1,1/2,1/2\n"
    assert run("table", "n d2", "--cols", "n=1", "--format", "csv").out == "outcome,1\n1,1/2\n2,1/2\n"
    assert json.loads(run("table", "n d2 > 1", "--cols", "n=1..2", "--format", "json").out)["values"] == [["1/2", "1"]]


def test_labels_stay_text():
    table = xd.table({"=1+1": "-d2", "<b>|*x*": "d2", " @cmd": "d3"}, caption="+<i>")
    cells = [cell for row in list(csv.reader(io.StringIO(table.render("csv"))))[:2] for cell in row]
    assert cells == ["'+<i>", "outcome", "'=1+1", "<b>|*x*", "' @cmd"]
    assert "<b>" not in table.render("html") and "&lt;i&gt;" in table.render("html")
    assert r"\<b>\|\*x\*" in table.render("markdown")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["n d6 > 3", "--rows", "n=5..1"], "is empty"),
        (["n d6 > 3", "--rows", "n"], "name and its value"),
        (["n d6 > k", "--rows", "n=1..3"], "`k` has no value"),
        (["n d6 > 3", "--rows", "n=1..3", "--cols", "m=1..3"], "no parameter `m`"),
        (["highest(n d6, 2) > 3", "--rows", "n=1..3"], "at n = 1"),
        (["mean(n d6)", "--rows", "n=1..3", "--as", "percent"], "only a probability"),
        (["d6", "--as", "precent"], "did you mean `percent`"),
        (["d6", "d6 > 3"], "cannot share"),
        (["n d(s)", "--rows", "n=1..3", "--cols", "s=2..3"], "one range"),
    ],
)
def test_bad_tables(run, arguments, cause):
    done = run("table", *arguments)
    assert done.status == 2 and cause in done.err
