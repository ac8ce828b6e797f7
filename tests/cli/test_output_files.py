"""What -o and --plot write, and what they leave alone."""

import os
import sys
from pathlib import Path

import pytest
from openpyxl import load_workbook

FIGURES = "1,0.5\n2,0.5\n"


@pytest.mark.parametrize("output", ["d.csv", "./folder/../d.csv", "soft.csv", "hard.csv", "here/d.csv"])
def test_the_output_is_not_the_input_under_any_name(run, output):
    Path("d.csv").write_text(FIGURES)
    os.mkdir("folder")
    os.symlink("d.csv", "soft.csv")
    os.link("d.csv", "hard.csv")
    os.symlink(".", "here")
    done = run("verify", "d2", "d.csv", "-o", output)
    assert done.status == 2 and "is an input" in done.err and Path("d.csv").read_text() == FIGURES


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("r.txt", "a = 2", "d(a) --rules r.txt -o r.txt"),
        ("r.svg", "a = 2", "d(a) --rules r.svg --plot r.svg"),
        ("r.txt", "d2", "run r.txt -o r.txt"),
        ("r.txt", "output d2", "run r.txt --dialect anydice -o r.txt"),
        ("d.csv", FIGURES, "verify d2 - -o d.csv"),
        ("d.csv", FIGURES, "verify d2 -o d.csv"),
        ("halves.py", "def half(): return 0.5", "verify d2==1 --function halves:half --format text -o halves.py"),
    ],
)
def test_no_kind_of_input_is_overwritten(run, monkeypatch, name, text, arguments):
    Path(name).write_text(text)
    with open(name) as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        done = run(*arguments.split())
    assert done.status == 2 and "is an input" in done.err and Path(name).read_text() == text


def test_the_result_and_its_plot_are_two_files(run):
    done = run("d2", "-o", "a.svg", "--format", "text", "--plot", "./a.svg")
    assert done.status == 2 and "both name" in done.err and not os.listdir()


def test_a_read_only_file_is_not_replaced(run):
    Path("a.csv").write_text("old")
    os.chmod("a.csv", 0o444)
    assert "read-only" in run("d2", "-o", "a.csv").err and Path("a.csv").read_text() == "old"


def cells(run, *arguments):
    done = run(*arguments, "-o", "a.xlsx")
    assert done.status == 0, done.err
    sheet = load_workbook("a.xlsx").active
    assert {cell.data_type for row in sheet for cell in row} <= {"s", "n"}
    return list(sheet.values)


def test_a_workbook_has_exact_fractions_beside_numbers(run):
    assert cells(run, "2d2") == [
        ("outcome", "probability", "probability (approximate)"),
        (2, "1/4", 0.25),
        (3, "1/2", 0.5),
        (4, "1/4", 0.25),
    ]
    assert cells(run, "table", "d4 >= k", "--rows", "k=1,4,5")[1:] == [(1, "1", 1), (4, "1/4", 0.25), (5, "--", 0)]


def test_labels_stay_text(run):
    labels = ["1-Jan", "TRUE", "=1+1", "#N/A", "7-9", "50%", "néfaste"]
    assert [row[0] for row in cells(run, f"d{{{str(labels)[1:-1]}}}")[1:]] == labels


def test_rounded_figures_are_numbers_that_show_as_written(run):
    assert cells(run, "d16 == 1", "--as", "percent") == [("value",), (0.0625,)]
    assert load_workbook("a.xlsx").active["A2"].number_format == "0.00%"
    assert cells(run, "mean(d2 - 2)", "--as", "decimal", "--digits", "3")[1] == (-0.5,)


def test_no_figure_is_rounded_or_cut_in_silence(run):
    assert cells(run, "mean(10000000000000001)")[1][2:] == ("10000000000000001", 1e16)
    assert cells(run, "400d10 == 400")[1][2:] == ("1/1" + "0" * 400, "1.00000000000000e-400")
    done = run("max(40000d10) == 1", "-o", "b.xlsx")
    assert done.status == 2 and "32,767 characters" in done.err and not os.path.exists("b.xlsx")


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        (["run", "game.dice"], "1/3"),
        (["run", "program.txt", "--dialect", "anydice"], "1/2"),
        (["solve", "n d2 > 2", "--at-least", "1/2"], "3/4"),
        (["strategy", "maximize(d2, 1)"], "3/2"),
        (["relabel", "2d4"], "die 1"),
        (["approx", "9d6 > 30"], "probability"),
        (["verify", "d2", "d.csv"], "1/2"),
        (["vectors", "d4"], 0.25),
    ],
)
def test_every_command_with_csv_has_a_workbook(run, arguments, value):
    Path("game.dice").write_text("d2 == 1\n'=Title': d3\n")
    Path("program.txt").write_text("output d2")
    Path("d.csv").write_text(FIGURES)
    assert any(value in row for row in cells(run, *arguments))


def test_a_workbook_needs_a_file_and_rows(run):
    assert "name one with -o" in run("d2", "--format", "xlsx").err
    assert "cannot be written as `xlsx`" in run("same", "d2", "d2", "-o", "a.xlsx").err and not os.listdir()
