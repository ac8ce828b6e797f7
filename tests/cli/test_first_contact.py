"""What a newcomer types first: habits from other tools, questions without quotation marks, and small tables."""

import re
from fractions import Fraction

import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

import exactdice as xd


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("4d6 drop lowest", "4d6dl1"),
        ("5d6, drop the 2 highest", "5d6dh2"),
        ("best 3 of 4d6", "4d6kh3"),
        ("d20 + 5 with advantage", "2d20kh1 + 5"),
        ("1d20 disadvantage >= 11", "2d20kl1 >= 11"),
        ("P(2d6 = 7)", "2d6 = 7"),
        ("avg(3d6)", "mean(3d6)"),
        ("3d6 => 10", "3d6 >= 10"),
        ("What is the chance of 2d6 at least 8?", "2d6 >= 8"),
        ("3d6;", "3d6"),
    ],
)
def test_a_sure_habit_is_answered_with_a_note(run, typed, meant):
    done = run(typed)
    assert done.out == run(meant).out and f"read as `{meant}`" in done.err


@pytest.mark.parametrize(
    "typed", ["4d6-L", "1d20+5 vs 15", "4d6h3", "5d6 4+", "2d6 reroll 1s", "two d6", "count(5d6 >= 4)", "6x 4d6kh3"]
)
def test_another_habit_gets_a_line_that_works(run, typed):
    done = run(typed)
    assert done.status == 2
    assert run(re.findall("`(.*?)`", done.err.splitlines()[-1])[0]).status == 0


def test_the_median(run):
    assert "value   10" in run("median(3d6)").out
    assert "value   10" in run("median of 3d6").out
    assert "m = 10 is" in run("solve", "3d6 <= m", "--at-least", "50%").out


def test_a_question_that_the_shell_has_split(run):
    assert run("3d6", "+", "2").out == run("3d6 + 2").out
    assert 'quotation marks: "3d6 +2"' in run("3d6", "+2").err
    assert run("3d6", "2d6").err == ""


def test_help(run):
    assert "commands" in run("help").out and "--rows" in run("help", "table").out
    lines = run("help", "notation").out.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert "help = 2" in run("--set", "help=2", "help").out


def test_notes_and_figures(run):
    assert "10*d6 + d6" in run("d66").err
    assert "all but 1 in 1000" in run("d1000 > 1").out
    assert [run("d6 > 6", "--as", style).out for style in ("percent", "fraction", "ways")] == [
        "0.00%\n",
        "0\n",
        "0/6\n",
    ]
    assert run("2d6 >= 8", "--as", "percent", "--format", "latex").out == "41.67\\%\n"


def test_a_table_fit_to_print():
    table = xd.table(
        "d4!", fold=(1, 5), with_mean=True, headings={"outcome": "Roll", "probability": "Chance"}, style="percent"
    )
    assert table.render("csv") == "Roll,Chance\n1 or less,25.00%\n2,25.00%\n3,25.00%\n5+,25.00%\nmean,3.33\n"
    assert dict(xd.table("d4", show="at-least", skip_certain=True, fold=3)) == {2: Fraction(3, 4), 3: Fraction(1, 2)}
    both = xd.table({"hit": "n d2 > 2", "total": "mean(n d2)"}, n=[2], style="percent")
    assert both.render("csv") == "n,hit,total\n2,75.00%,3.00\n"
    assert "1 if" not in xd.table("(d6 > 3) + (d6 > n)", n=[1, 2]).render("markdown")


def test_a_parameter_wins_over_a_new_keyword():
    assert dict(xd.table("d4 > fold", fold=[1, 2])) == {1: Fraction(3, 4), 2: Fraction(1, 2)}


def test_a_function_in_a_table():
    assert xd.table(lambda n, k: Fraction(k, n), n=[2, 4], k=[1, 2], style="percent")[4, 1] == Fraction(1, 4)
    assert xd.table(lambda n: xd.distribution("d(n)", n=n), n=[2, 3])[3, 3] == Fraction(1, 3)
    with pytest.raises(xd.DiceError, match="not exact"):
        xd.table(lambda n: 0.1 * n, n=[1])


def test_few_columns_over_a_long_range_are_curves():
    axes = xd.plot("count(n d6, 6) >= k", Figure().subplots(), k=[1, 2, 3], n=range(1, 31))
    assert [len(line.get_xdata()) for line in axes.lines] == [30] * 3 and not axes.images


@pytest.mark.parametrize("parses", [True, False])
def test_a_dollar_is_drawn_as_it_is(parses):
    with rc_context({"text.parse_math": parses}):
        axes = xd.plot("d{'$1 or $2', 'b'}", Figure().subplots(), caption="$x^$")
        axes.figure.draw_without_rendering()
    assert axes.get_title() == "$x^$" and axes.get_xticklabels()[0].get_text() == "$1 or $2"


def test_a_missing_glyph_gives_one_note(run):
    assert len(run("d{'命中', '失败'}", "--plot", "p.png").err.splitlines()) == 1


def test_a_process_shows_itself():
    assert "<table" in xd.process(0, lambda state: None if state else xd.distribution("d2"))._repr_html_()
    assert "never end" in xd.process(0, lambda state: xd.distribution("d2"))._repr_markdown_()
