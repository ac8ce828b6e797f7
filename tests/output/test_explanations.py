"""The working that `explain` shows for each method."""

import json
import re
from itertools import combinations_with_replacement, permutations

import exactdice as xd
from oracles import brute


def tables(run, *arguments):
    steps = json.loads(run("explain", *arguments, "--format", "json").out)["steps"]
    return [step["rows"] for step in steps if "rows" in step]


def test_partitions_of_a_total(run):
    rows = tables(run, "5d6 == 12", "--method", "partitions")[0]
    rolls = [roll for roll in combinations_with_replacement(range(6, 0, -1), 5) if sum(roll) == 12]
    assert {row[0]: int(row[-1]) for row in rows} == {"+".join(map(str, r)): len(set(permutations(r))) for r in rolls}
    assert len(rows) == 11 and "305 of the 7776" in str(xd.explain("5d6 == 12", method="partitions"))


def test_partitions_of_matching_sets(run):
    rows = tables(run, "kind(5d6) == 2", "--method", "partitions")[0]
    assert {row[0]: row[-1] for row in rows} == {"[2,1,1,1]": "3600", "[2,2,1]": "1800"}


def test_binomial_terms(run):
    assert [row[-1] for row in tables(run, "count(5d6, 1) >= 4")[0]] == ["25", "1"]


def test_the_table_of_ways(run):
    rows = tables(run, "3d4 >= 9", "--method", "recursion")[0]
    assert {int(row[0]): int(row[3]) for row in rows if row[3]} == {t: p * 64 for t, p in brute(sum, 4, 4, 4).items()}


def test_the_polynomial_its_power_and_the_coefficient():
    text = str(xd.explain("2d3 == 4", method="generating-function"))
    assert "P(x) = x + x^2 + x^3" in text and "P(x)^2 = x^2 + 2x^3 + 3x^4 + 2x^5 + x^6" in text
    assert "The coefficient of x^4 is 3." in text


def test_the_rolls(run):
    assert tables(run, "2d6 == 4", "--method", "enumerate")[0] == [["[1,3]", "2"], ["[2,2]", "1"]]


def test_a_split_question_shows_each_part():
    text = str(xd.explain("kind(3d6) == 3 and d4 == 1"))
    assert re.findall(r"So the chance is (?:\S+ = )?(\S+)\.", text) == ["1/36", "1/4", "1/144"]


def test_long_listings_are_shortened_visibly(run):
    short, full = (run("explain", "12d6 == 42", "--method", "partitions", *flag).out for flag in ([], ["--full"]))
    assert "more rows (--full shows all)" in short and "more rows" not in full
    assert len(short) < len(full) / 4


def test_results_display_in_jupyter():
    for result in (xd.explain("2d3 == 4"), xd.formula("count(n d6, 1) == 0")):
        assert "$$" in result._repr_markdown_() and result._repr_html_() is None
    assert "<td>16.67%</td>" in xd.distribution("2d6")._repr_html_()
