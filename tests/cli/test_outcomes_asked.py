"""Questions whose outcomes are labels or tuples, through every command that takes a distribution."""

import copy
import json
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import exactdice as xd

ACTION = "r = n d6; if count(r, 6) >= 2 then 'critical' else if max(r) >= 4 then 'success' else 'near miss'"
ENDS = "r = 2d3; (min(r), max(r))"
AWKWARD = "d{'=1+1', 'total', '3', 3, '7-9', '# 1', 'a, b', '-'}"
SYMBOLS = "2d{'shield', 'hit' + 'shield', 0}"
MIXED_PAIR = "(d{'z', 'a, b'}, d{'3', 3})"


def action(n):
    def result(roll):
        if roll.count(6) >= 2:
            return "critical"
        return "success" if max(roll) >= 4 else "near miss"

    return {label: ways / 6**n for label, ways in Counter(map(result, product(range(1, 7), repeat=n))).items()}


def test_a_table_lists_labels_as_written_even_if_one_comes_late(run):
    lines = run("table", ACTION, "--cols", "n=1..2", "--format", "csv").out.splitlines()
    assert lines == ["outcome,1,2", "critical,--,1/36", "success,1/2,13/18", "near miss,1/2,1/4"]
    refused = run(ACTION, "--set", "n=2", "--at-least")
    assert refused.status == 2 and "labels cannot be put in order" in refused.err


def test_a_table_has_numbers_in_one_column_and_labels_in_another():
    table = xd.table("r = d(n); if r == 3 then 'bust' else r", n=[2, 3])
    assert (table["bust", 2], table["bust", 3], table[1, 2]) == (0, Fraction(1, 3), Fraction(1, 2))


def test_written_labels_have_no_order():
    shot = copy.deepcopy(xd.distribution("d{'miss', 'hit'}"))
    assert list(shot) == ["miss", "hit"] and shot.mode == "miss"
    for ask in (lambda: shot.median, lambda: shot.at_least("hit"), lambda: shot.given(len).at_most("hit")):
        with pytest.raises(xd.DiceError, match="labels have none"):
            ask()


@pytest.mark.parametrize("text", [ENDS, "def ends(r) = (min(r), max(r)); ends(2d3)", "(r = 2d3; min(r), max(r))"])
def test_members_are_headed_by_their_text(run, text):
    assert "(rows: min(r); columns: max(r))" in run(text).out
    assert run(text, "--format", "csv").out.startswith("min(r),max(r),probability\n1,1,1/9\n1,2,2/9\n")


def test_rolls_of_labels_and_tuples():
    rolls = xd.rolls("2d{'miss', 'hit'}")
    assert list(rolls.values()) == [Fraction(1, 4), Fraction(1, 2), Fraction(1, 4)]
    assert "[miss,hit]" in rolls.render() and "at least" not in rolls.render()
    cards = xd.rolls("draw(2, {(1, 'c'), (1, 'd'), (2, 'c')})")
    assert "[(1, c),(2, c)]" in cards.render()
    assert json.loads(cards.render("json"))["structured"][0] == [["1", {"label": "c"}], ["1", {"label": "d"}]]


def test_labels_are_stacked_over_a_parameter():
    axes = xd.plot(ACTION, Figure().subplots(), n=[1, 2, 3])
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["critical", "success", "near miss"]
    assert [bar.get_height() for bar in axes.containers[-1]] == pytest.approx([0, 1 / 36, 2 / 27])
    assert not axes.lines


def test_same_tells_a_label_from_a_number(run):
    assert run("same", "d{'a', 'b'}", "if d6 > 3 then 'b' else 'a'").status == 0
    done = run("same", "d{'3':2, 1}", "d{3, 1}", "--format", "json")
    assert done.status == 1 and json.loads(done.out)["structured"] == {"label": "3"}
    assert run("same", "d{'a', 1}", "d6!").status == 1


def test_vectors_keep_labels_as_text(run):
    outcomes = [line.split(",")[0] for line in run("vectors", "d{'=1+1', '3', 3}", "--format", "csv").out.splitlines()]
    assert outcomes == ["outcome", "3", "'=1+1", "'3'"]
    vectors = json.loads(run("vectors", "d{'3', 3}", "--format", "json").out)["vectors"]
    assert [vector.get("structured") for vector in vectors] == [None, {"label": "3"}]


@pytest.mark.parametrize("text", ["d{'a', 'b'}", "3d{'a', 'b'} == 3*'a'", "(d6, d6) < (3, 3)"])
def test_approx_refuses(run, text):
    done = run("approx", text)
    assert done.status == 2 and "approximation" in done.err


def test_verify_a_function():
    assert xd.verify(action, ACTION, n=range(1, 4)).ok
    assert xd.verify(lambda: {"3": 0.25, 3: 0.25, "total": 0.5}, "d{'3', 3, 'total':2}").ok
    report = xd.verify(lambda: {(1, "a"): 0.5, (1, "c"): 0.5}, "(1, d{'a', 'b'})")
    assert [(row.outcome, row.remark) for row in report.failures] == [
        ((1, "c"), "impossible outcome"),
        ((1, "b"), "missing outcome"),
    ]


@pytest.mark.parametrize("ending", ["csv", "json"])
@pytest.mark.parametrize("text", [AWKWARD, ENDS, SYMBOLS, MIXED_PAIR])
def test_verify_reads_our_own_files(run, text, ending):
    run(text, "-o", f"own.{ending}")
    report = json.loads(run("verify", text, f"own.{ending}", "--format", "json").out)
    assert report["ok"] and len(report["rows"]) == len(xd.distribution(text))


@pytest.mark.parametrize(
    ("text", "contents", "options"),
    [
        (ACTION, "Result,Chance\nCritical,2.8%\nSuccess,72.2%\nNear miss,25.0%\n", ["--set", "n=2"]),
        (ACTION, '{"critical": "2.8%", "success": "72.2%", "near miss": "25.0%"}', ["--set", "n=2"]),
        (ACTION, "n,critical,success,near miss\n1,--,50%,50%\n2,2.8%,72.2%,25.0%\n", ["--rows", "n"]),
        ("(d2, d{'a', 'b'})", "(1, a);25.0%\n(1, b);25%\n(2, a);25%\n(2, b);25%\n", []),
        ("(d(n), d{'a', 'b'})", "n,x,y,p\n1,1,a,50%\n1,1,b,50%\n2,1,a,25.0%\n2,1,b,25%\n2,2,a,25%\n2,2,b,25%\n", []),
        ("(d2, d{'a', 'b'})", ",b,a,Total\n1,25.0%,25%,50%\n2,25%,25%,50%\nTotal,50%,50%,100%\n", []),
        ("2d{'a', 'b'}", "2*a,25.0%\nb + a,50%\nb+b,25%\n", []),
    ],
)
def test_verify_a_file(run, text, contents, options):
    Path("right").write_text(contents)
    Path("wrong").write_text(contents.replace("25.0", "26.0"))
    assert run("verify", text, "right", *options).status == 0
    assert "FAILED: 1 of" in run("verify", text, "wrong", *options).out


def test_verify_reads_our_own_markdown(run):
    starred = "d{'a|b', '*x*'}"
    run(ENDS, "-o", "grid.md")
    run("table", starred, "-o", "labels.md")
    assert "OK: all 9 figures" in run("verify", ENDS, "grid.md").out
    assert "OK: all 2 figures" in run("verify", starred, "labels.md").out


def test_a_heading_leaves_out_comments(run):
    lines = run("(d2,  # it's first, (\n d{'#1'})").out.splitlines()
    assert lines[0] == "(d2, d{'#1'})" and "Chances (rows: d2; columns: d{'#1'})" in lines


def test_verify_names_a_label_that_the_question_lacks(run):
    Path("draft.csv").write_text("outcome,chance\nhit,50%\nmsis,50%\n")
    assert "line 3: `msis` is not an outcome" in run("verify", "d{'hit', 'miss'}", "draft.csv").err
