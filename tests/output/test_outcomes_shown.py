"""Distributions of labels and tuples that are made in Python, in every format."""

import copy
import csv
import json
import pickle
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from matplotlib.figure import Figure

import exactdice as xd
from exactdice.algebra.symbols import Symbols

SHOT = xd.Distribution({"Miss": 3, "Hit": 2, "Crit": 1})
ENDS = xd.Distribution(Counter((min(roll), max(roll)) for roll in product(range(1, 4), repeat=2)))
AWKWARD = ["=1+1", "<b>", "a|b", "$x_1$", r"\input", "3", "7-9", "", "[1,2]", "total"]


def words(text):
    return [line.replace("#", "").split() for line in text.splitlines() if line]


def test_labels_keep_their_order_and_have_no_tail_or_mean():
    assert words(SHOT.render()) == [
        ["outcome", "ways", "exactly"],
        ["Miss", "3", "50.00%"],
        ["Hit", "2", "33.33%"],
        ["Crit", "1", "16.67%"],
        ["ways", "in", "all", "6"],
    ]
    assert repr(SHOT) == "<Distribution {'Miss': 1/2, 'Hit': 1/3, 'Crit': 1/6}>"
    assert list(pickle.loads(pickle.dumps(SHOT))) == ["Miss", "Hit", "Crit"]


def test_numbers_come_first_and_rise():
    mixed = xd.Distribution({1: 4, "Bust": 1, 2: 2, 0: 2})
    assert list(mixed) == [0, 1, 2, "Bust"]
    for text in (str(mixed), mixed._repr_html_(), mixed._repr_markdown_(), mixed.render("latex")):
        assert "Bust" in text and "at least" not in text and "mean" not in text


def test_labels_from_map_follow_the_outcomes_behind_them():
    assert list(xd.Distribution({3: 1, 1: 1, 2: 1}).map({1: "z", 2: "a", 3: "m"}.get)) == ["z", "a", "m"]


def test_strings_still_compare_as_in_python():
    assert (SHOT.at_least("Hit"), SHOT.median, SHOT.quantile(1)) == (Fraction(5, 6), "Hit", "Miss")
    assert xd.Distribution({"b": 1, "a": 1}).mode == "a"
    with pytest.raises(xd.DiceError, match="put in order"):
        xd.Distribution({"a": 1, 2: 1}).at_least(2)


def test_a_pair_is_a_grid_with_margins():
    lines = words(ENDS.render())
    assert ["1", "11.11%", "22.22%", "22.22%", "55.56%"] in lines
    assert ["3", "--", "--", "1", "1"] in lines
    assert ["total", "1", "3", "5", "9"] in lines
    assert ENDS.render("csv").splitlines()[:2] == ["first,second,probability", "1,1,1/9"]


@pytest.mark.parametrize("pairs", [[(0, n) for n in range(30)], [(n, n) for n in range(10)]], ids=["wide", "sparse"])
def test_a_grid_that_cannot_be_read_becomes_rows(pairs):
    header, *rows, _ = words(xd.Distribution(dict.fromkeys(pairs, 1)).render())
    assert header == ["first", "second", "ways", "exactly"]
    assert [(int(first), int(second)) for first, second, *_ in rows] == pairs


def test_a_longer_tuple_has_a_column_for_each_member():
    lines = words(xd.Distribution({(2, "b", 1): 1, (1, "z", 0): 1, (1, "a", 0): 2}).render())
    assert [line[:3] for line in lines[:4]] == [["first", "second", "third"], list("1z0"), list("1a0"), list("2b1")]


def test_a_long_list_of_labels_shows_the_likeliest():
    text = str(xd.Distribution({f"n{weight}": weight for weight in range(1, 201)}))
    assert "The likeliest 60 of the 200 rows" in text and "n141 " in text and "n140 " not in text


def test_patterns_and_rolls_are_lists():
    rolls = xd.rolls("2d2")
    for shown in (rolls, copy.deepcopy(rolls.given(any)), xd.distribution("pattern(3d2)"), xd.table(rolls.given(any))):
        assert "[2," in shown.render() and "structured" not in shown.render("json")
    assert "at least" in rolls.given(any).render()


def test_json_tells_labels_and_tuples_from_numbers():
    several = Symbols([("hit", 2), ("shield", 1)])
    data = json.loads(xd.Distribution({3: 1, "3": 1, several: 1, (3, "3"): 1}).render("json"))
    assert [text for text, _ in data["distribution"]] == ["3", "'3'", "2*hit + shield", "[3,'3']"]
    assert data["structured"] == ["3", {"label": "3"}, {"symbols": {"hit": "2", "shield": "1"}}, ["3", {"label": "3"}]]


@pytest.mark.parametrize("outcomes", [AWKWARD, list(product(AWKWARD[:5], AWKWARD[3:7]))], ids=["rows", "grid"])
def test_a_label_stays_text(outcomes, pdflatex):
    awkward = xd.Distribution(dict.fromkeys(outcomes, 1))
    for shown in (awkward, xd.table(awkward)):
        assert "<b>" not in shown.render("html") and "&lt;b&gt;" in shown.render("html")
        assert r"a\|b" in shown.render("markdown") and r"\$x\_1\$" in shown.render("markdown")
        assert r"\input" not in shown.render("latex")
        firsts = [row[0] for row in csv.reader(shown.render("csv").splitlines())]
        assert not [cell for cell in firsts if cell[0] in "=0123456789"]
    pdflatex(awkward.render("latex", standalone=True))


def test_a_table_joins_labels_and_numbers():
    table = xd.table({"shot": SHOT, "3": "d2", "open": "d2!"})
    assert (table["Hit", "shot"], table[1, "3"], table[3, "open"]) == (Fraction(1, 3), Fraction(1, 2), Fraction(1, 4))
    data = json.loads(table.render("json"))
    assert data["rows"]["labels"][-4:] == ["Miss", "Hit", "Crit", "remainder"]
    assert data["rows"]["structured"][-1] == {"label": "Crit"}
    assert data["columns"] == {"name": "question", "labels": ["shot", "3", "open"]}
    with pytest.raises(xd.DiceError, match="labels cannot be put in order"):
        xd.table(SHOT, show="at-least")


def test_plots_suit_the_outcomes():
    bars = xd.plot(SHOT, Figure().subplots())
    assert [tick.get_text() for tick in bars.get_xticklabels()] == ["Miss", "Hit", "Crit"]
    grouped = xd.plot([SHOT, xd.Distribution({"Hit": 1})], Figure().subplots())
    assert not grouped.lines and [bar.get_height() for bar in grouped.patches][3:] == [0, 1, 0]
    [image] = xd.plot(ENDS, Figure().subplots()).images
    assert image.get_array()[0, 2] == 2 / 9


def test_a_process_ends_in_labels():
    game = xd.process(0, lambda state: xd.Distribution({"won": 1, 0: 1, "lost": 2}) if state == 0 else None)
    assert words(game.outcomes.render())[0] == ["outcome", "ways", "exactly"]
    assert game.outcomes == {"won": Fraction(1, 3), "lost": Fraction(2, 3)}
