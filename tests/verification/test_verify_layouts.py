"""`verify` reads the labels of rows and columns as they are meant, and keeps several tables apart."""

import pytest

from verdicts import report_on_file, verdicts


@pytest.fixture
def verify(run):
    def verified(question, content, *options):
        return report_on_file(run, question, content, *options)

    return verified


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
