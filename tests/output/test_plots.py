"""The kind of chart that each table gets, and the files that are written."""

import sys
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import exactdice as xd
from oracles import brute, tower


@pytest.fixture
def ax():
    return Figure().subplots()


def test_a_distribution_is_bars_on_the_callers_axes(ax):
    assert xd.plot(xd.distribution("2d6"), ax) is ax
    assert [bar.get_height() for bar in ax.patches] == [float(p) for _, p in sorted(brute(sum, 6, 6).items())]


def test_compared_curves_differ_without_colour(ax):
    xd.plot({"_a": "d4", "$b$": "d6", "c": "2d3"}, ax, show="at-least")
    assert list(ax.lines[0].get_ydata()) == [1, 0.75, 0.5, 0.25, 0, 0]
    assert len({line.get_linestyle() for line in ax.lines}) == len({line.get_marker() for line in ax.lines}) == 3
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_a", "$b$", "c"]


def test_a_curve_over_a_parameter(ax):
    xd.plot("count(n d6, 1) >= 2", ax, n=range(2, 9))
    assert list(ax.lines[0].get_ydata()) == [float(tower(n)) for n in range(2, 9)]


def test_a_heat_map_over_two(ax):
    xd.plot(xd.table("d(s) >= t", s=[2, 4], t=[1, 2]), ax)
    assert ax.images[0].get_array().tolist() == [[1, 0.5], [1, 0.75]]


@pytest.mark.parametrize(("name", "mark"), [("a.png", b"\x89PNG"), ("a.SVG", b"<svg"), ("a.pdf", b"%PDF")])
def test_files(run, name, mark):
    assert run("3d6!", "--plot", name).status == 0
    assert mark in Path(name).read_bytes()[:400]


def test_clear_errors(run, monkeypatch):
    assert ".png, .svg or .pdf" in run("d6", "--plot", "a.gif").err
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    done = run("d6", "--plot", "a.png")
    assert done.status == 2 and len(done.err.splitlines()) == 1 and "pip install" in done.err
