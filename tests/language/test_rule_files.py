import json
import pickle
from fractions import Fraction
from pathlib import Path

import pytest

import exactdice as xd

# Version 1 of the format. Later releases must read this text to the same answers.
VERSION_1 = """# A comment
edge = 3
top = edge + 1  # A value may be worked out.
bag = {'gold':2, 'skull':1}
def coin = d{'heads', 'tails'}
def wins(n) =
    # A comment inside a statement.

    count(n d6, >edge)
def pair = (
    d2 + d2
)

'Heads': coin == 'heads'
r = 2d2; max(r) == 2
"Wins": wins(n) >= k for k in [1, 2] for n in 1..edge:2
mean(count(draw(1, bag), 'gold') + top + pair)
"""


def written(text, name="rules.dice", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


def results(run, name, *options):
    return json.loads(run("run", name, "--format", "json", *options).out)["results"]


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (str, "utf-8"),
        (lambda text: text.replace("\n", "\r\n").replace("    ", "\t"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\r"), "utf-16"),
        (lambda text: text.replace("'heads'", "‘heads’").replace('"Wins"', "“Wins”"), "cp1252"),
        (lambda text: text.replace("edge = 3\n", "edge = 3;\n").rstrip(), "utf-8"),
    ],
)
def test_version_1_however_it_is_saved(run, change, encoding):
    heads, highest, wins, mean = results(run, written(change(VERSION_1), encoding=encoding))
    assert [result["title"] for result in (heads, highest, wins, mean)] == ["Heads", None, "Wins", None]
    assert (heads["value"], highest["value"], mean["value"]) == ("1/2", "3/4", "23/3")
    assert wins["values"] == [["1/2", "7/8"], ["0", "1/2"]]


def test_values_can_be_overridden_by_every_command(run):
    rules = "--rules", written(VERSION_1)
    assert run("wins(1) == 1", *rules, "--as", "fraction").out == "1/2\n"
    assert run("wins(1) == 1", *rules, "--set", "edge=5", "--as", "fraction").out == "1/6\n"
    assert run("d2 == 1", *rules, "--set", "edge=5", "--as", "fraction").out == "1/2\n"
    assert (
        run("table", "mean(wins(1))", *rules, "--rows", "edge=4..5", "--format", "csv").out
        == "edge,mean\n4,1/3\n5,1/6\n"
    )
    assert "edge = 5 is the least" in run("solve", "wins(1) == 0", *rules, "--for", "edge", "--at-least", "4/5").out
    assert "n/2" in run("formula", "mean(wins(n))", *rules).out
    assert run("same", "pair", "2d2", *rules).status == run("explain", "wins(2)", *rules).status == 0
    assert json.loads(run("wins(1)", *rules, "--format", "json").out)["parameters"] == {"edge": "3"}
    assert results(run, "rules.dice", "--set", "edge=1")[2]["values"] == [["5/6"], ["0"]]
    assert "did you mean `edge`" in run("run", "rules.dice", "--set", "egde=1").err


def test_load(run):
    game = xd.load(Path(written(VERSION_1)))
    assert game.probability("wins(2) == 2", edge=4) == Fraction(1, 9)
    assert game.table({"one": "wins(1)", "two": "wins(2)"})[2, "two"] == Fraction(1, 4)
    assert game.verify(lambda n: n / 2, "mean(wins(n))", n=range(4)).ok
    found = game.distribution("wins(2)")
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    assert str(found).startswith("wins(2)  (edge = 3)\n")


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("def a = d6\ndef b =\n    a +* 2\nb", "rules.dice:3:8: in `b`:", "found `*`"),
        ("def a = 6 / (d2 - 1)\n\na", "rules.dice:1:14: in `a`:", "division by zero"),
        ("def a = d6 +\na", "rules.dice:1:13: in `a`:", "the statement ends here"),
        ("def a = (d6\ndef b = 2\na + b", "rules.dice:1:9: in `a`:", "not closed"),
        ("def a = d6\ndef a = d8\na", "rules.dice:2:5: in `a`:", "from line 1"),
        ("def a = d6\n- 1\na", "rules.dice:2:1: in `a`:", "indent it"),
        ("a = b\nb = a\nd6 > a", "rules.dice:1:1: in `a`:", "depends on itself"),
        ("guard = 4\nd6 > gaurd", "rules.dice:2:6:", "did you mean `guard`"),
        ("r = 3d6\nr > 4", "rules.dice:1:1: in `r`:", "cannot hold dice"),
        ("'Title': d6 + m", "rules.dice:1:15:", "no value"),
        ("d6 + n for n in 3..1", "rules.dice:1:17:", "empty"),
        ("def a = d{'hit, 2}\na", "rules.dice:1:11: in `a`:", "not closed"),
        ("def spin = spin\n\nspin", "rules.dice:3:1:", "never end"),
    ],
)
def test_an_error_has_its_place(run, text, place, words):
    done = run("run", written(text))
    assert done.status == 2 and place in done.err and words in done.err


def test_load_refuses_a_broken_definition(run):
    with pytest.raises(xd.DiceError, match="1:14: in `unused`"):
        xd.load(written("def unused = )\nd6"))


def test_run_goes_on_and_ends_with_the_worst_status(run):
    name = written("1 / (d2 - 1)\n15123d123123\n'Last': d2 == 1")
    assert run("run", name).status == 3
    first, second, last = results(run, name)
    assert (first["status"], second["status"], last["value"]) == (2, 3, "1/2")


def test_a_rule_may_look_for_a_symbol_that_only_other_dice_have(run):
    game = xd.load(
        written("def a = d{'hit', 0}\ndef b = d{'shield'}\ndef net(p) = count(p, 'hit') - count(p, 'shield')")
    )
    assert game.mean("net(2 a)") == 1


def test_an_appendix(run, pdflatex):
    name = written("'50% & <b>': d2\n'Rows': d6 > n for n in 1..2")
    assert [run("run", name, "-o", f"appendix.{ending}").status for ending in ("md", "html", "tex")] == [0, 0, 0]
    assert "## 50% \\& \\<b>" in Path("appendix.md").read_text()
    assert "<h2>50% &amp; &lt;b&gt;</h2>" in Path("appendix.html").read_text()
    pdflatex(Path("appendix.tex").read_text())
    pdflatex(
        r"\documentclass{article}\usepackage{amsmath,booktabs,longtable}\begin{document}\input{appendix}\end{document}"
    )
