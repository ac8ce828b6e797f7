"""Every way in, for questions whose fractions are out of reach."""

import json
import math
import pickle
from fractions import Fraction
from functools import cache
from pathlib import Path

import mpmath
import pytest

import exactdice as xd
from exactdice.engine.bounds import many_points, reaching
from exactdice.web.api import respond

HEADS = "count(20000000d2, 1) >= 10000000"
SOME_ONE = "count(n d1000000000, 1) >= 1"
# A compounding d6 has each of five values with chance 6**-k, so three are alike with chance 5/215, and two with 5/35.
MATCHES = "kind(3d6!!)"
TRIPLE = Fraction(5, 215)
PAIR = 3 * (Fraction(5, 35) - TRIPLE)
RACE = "def race(a, b) = if a <= 0 then 1 else if b <= 0 then 0 else race(a - d6, b - d6); mean(race(n, n))"


def as_fraction(number):
    return Fraction(mpmath.nstr(number, 40))


@mpmath.workdps(60)
def heads():
    return as_fraction((1 + mpmath.binomial(2 * 10**7, 10**7) / mpmath.mpf(2) ** (2 * 10**7)) / 2)


@mpmath.workdps(60)
def some_one(n):
    return as_fraction(1 - (1 - mpmath.mpf(10) ** -9) ** n)


@cache
def race(a, b):
    if a <= 0 or b <= 0:
        return Fraction(a <= 0)
    return sum(race(a - mine, b - theirs) for mine in range(1, 7) for theirs in range(1, 7)) / 36


def rows(text):
    return [line.split() for line in text.splitlines()]


@pytest.fixture
def impatient(monkeypatch):
    """Small questions then take the way of large ones."""
    monkeypatch.setattr(reaching, "QUICK_SECONDS", 1e-3)
    monkeypatch.setattr(many_points, "QUICK_SECONDS", 1e-4)


def test_the_usual_report_says_why_there_is_no_fraction(run):
    report = run(HEADS).out
    assert f"about {float(heads()):.6f}" in report and "proved by bounds" in report
    assert "there is no fraction: this would take about" in report and "--limit" not in report
    assert "no fraction: there is no exact method" in run(f"{MATCHES} >= 2").out


def test_json_has_bounds_only_in_place_of_a_value(run):
    data = json.loads(run(HEADS, "--as", "percent", "--format", "json").out)
    low, high = map(Fraction, data["bounds"])
    assert low <= heads() <= high and data["figure"] == "50.01%" and "value" not in data
    data = json.loads(run("count(400000d2, 1) >= 200000", "--as", "percent", "--format", "json").out)
    assert "value" in data and "bounds" not in data


@pytest.mark.parametrize("flags", ["--as fraction", "--as odds", "--format json", "--format csv"])
@pytest.mark.parametrize(("question", "status"), [(HEADS, 3), (f"{MATCHES} >= 2", 2), (MATCHES, 2)])
def test_a_refused_fraction_offers_the_digits(run, question, status, flags):
    done = run(question, *flags.split())
    assert done.status == status and "--as decimal" in done.err and not done.out


def test_no_digits_are_offered_where_there_are_none(run):
    for arguments in (["100000d1000kh50000 >= 37000000"], [HEADS, "--method", "binomial"]):
        done = run(*arguments)
        assert done.status == 3 and "--as decimal" not in done.err


def test_a_chance_next_to_an_end_is_told_from_it(run):
    assert run("count(1000000000d6, 6) == 0", "--as", "percent").out == "<0.01%\n"
    assert run("count(1000000000d6, 6) >= 1", "--as", "decimal").out == ">0.9999\n"
    assert run("count(1000000000d6, 6) >= 0", "--as", "percent").out == "100.00%\n"


def test_a_figure_on_a_step_is_unsettled_without_its_fraction(run):
    done = run("kind(2d6!!) == 2", "--as", "one-in")  # It is 1 in 7 exactly, and not 1 in 7.00.
    assert done.status == 3 and "unsettled: the value lies between 0.142857142857142 and" in done.err


def test_bounds_in_python(tmp_path):
    low, high = xd.bounds(HEADS, digits=25)
    assert low <= heads() <= high and (high - low) * 10**25 <= low
    assert xd.bounds("variance(d6)") == (Fraction(35, 12), Fraction(35, 12))
    (tmp_path / "a.dice").write_text(f"def alike = {MATCHES}")
    low, high = xd.load(tmp_path / "a.dice").bounds("alike == 3")
    assert low < TRIPLE < high
    with pytest.raises(xd.DiceError, match="needs an event, a mean or a variance"):
        xd.bounds("3d6")
    with pytest.raises(xd.LimitError, match="`bounds`"):
        xd.probability(HEADS)


def test_a_game_gives_the_same_figures_either_way(run, impatient):
    low, high = xd.bounds(RACE, n=20)
    assert low < race(20, 20) < high
    assert run(RACE, "--set", "n=20", "--as", "decimal", "--digits", 9).out == f"{float(race(20, 20)):.9f}\n"
    table = xd.table(RACE, n=range(18, 22), style="decimal", digits=9)
    assert rows(str(table))[-4:] == [[str(n), f"{float(race(n, n)):.9f}"] for n in range(18, 22)]
    assert table[19] == race(19, 19)
    assert json.loads(table.render("json"))["values"] == [[str(race(n, n))] for n in range(18, 22)]


def test_a_table_mixes_fractions_and_digits(run):
    ranges = ["--rows", "n=1,1000000000"]
    assert rows(run("table", SOME_ONE, *ranges).out)[3:][-4:-2] == [["1", "1/1000000000"], ["1000000000", "0.632121"]]
    data = json.loads(run("table", SOME_ONE, *ranges, "--as", "percent", "--format", "json").out)
    low, high = map(Fraction, data["bounds"][1][0])
    assert data["values"] == [["1/1000000000"], [None]] and low <= some_one(10**9) <= high
    assert "--as decimal" in run("table", SOME_ONE, *ranges, "--as", "fraction").err
    table = xd.table(SOME_ONE, n=[10**9, 2 * 10**9], style="percent")
    assert 10**9 in table and str(pickle.loads(pickle.dumps(table))) == str(table)
    with pytest.raises(xd.LimitError):
        table[10**9]


def test_plots():
    heights = xd.plot(SOME_ONE, n=[10**9, 2 * 10**9]).lines[0].get_ydata()
    assert list(heights) == pytest.approx([float(some_one(10**9)), float(some_one(2 * 10**9))])
    bars = [bar.get_height() for bar in xd.plot(MATCHES).patches]
    assert bars == pytest.approx([float(1 - PAIR - TRIPLE), float(PAIR), float(TRIPLE)])


def test_a_distribution(run):
    report = run(MATCHES).out
    assert rows(report)[4][:4] == ["1", f"{float(1 - PAIR - TRIPLE):.6f}", "61.79%", "100.00%"]
    assert ["mean", "about", f"{float(1 + PAIR + 2 * TRIPLE):.5f}"] in rows(report)
    tails = run(MATCHES, "--at-least", "--as", "decimal", "--digits", 14, "--format", "csv").out.splitlines()
    assert tails[1:] == ["1,1.00000000000000", f"2,{float(PAIR + TRIPLE):.14f}", f"3,{float(TRIPLE):.14f}"]
    folded = rows(run(MATCHES, "--fold", 2, "--with-mean").out)
    assert ["2+", "38.21%"] in folded and ["mean", "1.41"] in folded


def test_a_distribution_says_what_it_leaves_out_and_what_is_open(run):
    assert "for any outcomes not listed" in run("r = 2d6!!; max(r) - min(r)").out
    table = run("kind(2d6!!) * 2", "--as", "percent").out  # No bounds show that 3 cannot happen.
    assert "0.00% to <0.01%" in table and "given as a range" in table


def test_long_ways_are_left_out_of_the_usual_report(run):
    total = str(6**170)
    report = run("170d6").out
    assert total not in report and ["170", f"{6.0**-170:.5e}", "<0.01%", "100.00%"] in rows(report)
    assert all(total in run("170d6", *flags).out for flags in (["--full"], ["--format", "json"], ["--format", "csv"]))


def test_solve(run):
    least = xd.solve(SOME_ONE, "n", at_least="50%", within=range(10**8, 10**10))
    assert some_one(least - 1) < Fraction(1, 2) < some_one(least)
    data = json.loads(
        run("solve", SOME_ONE, "--at-least", "50%", "--in", "693147170..693147190", "--format", "json").out
    )
    assert Fraction(data["bounds_before"][1]) < Fraction(1, 2) < Fraction(data["bounds"][0]) and "value" not in data
    with pytest.raises(xd.DiceError, match="at n = 2: a comparison is unsettled"):
        xd.solve("kind(n d6!!) >= 2", "n", at_least=Fraction(1, 7), within=(2, 4))


def test_run_and_fill(run):
    Path("a.dice").write_text(f"'Heads': {HEADS}\n'Sets': {MATCHES}\n'One': {SOME_ONE} for n in [1000000000]\n")
    done = run("run", "a.dice")
    assert done.status == 0 and all(text in done.out for text in ("about 0.500089", "0.358804", "0.632121"))
    assert json.loads(run("run", "a.dice", "--format", "json").out)["results"][0]["figure"] == "0.500089"
    assert run("run", "a.dice", "--as", "fraction").status == 3
    marks = "It is <!-- exactdice {} --><!-- /exactdice -->.\n\n<!-- exactdice {} -->\n<!-- /exactdice -->\n"
    Path("a.md").write_text(marks.format(f'"{HEADS}" --as percent', f'"{HEADS}"'))
    assert run("fill", "a.md").status == 0 and "-->50.01%<!--" in Path("a.md").read_text()
    # The next result replaces a report in digits, though it has a fraction.
    Path("a.md").write_text(Path("a.md").read_text().replace(f'"{HEADS}"', '"count(20d2, 1) >= 10"'))
    assert run("fill", "a.md").status == 0 and "bounds" not in Path("a.md").read_text()


def test_verify_a_function():
    sizes = [10**9, 3 * 10**9]
    report = xd.verify(lambda n: float(some_one(n)), SOME_ONE, n=sizes, ulps=0.5)
    row = report.rows[0]
    assert report.ok and row.exact is None and row.bounds.low <= some_one(10**9) <= row.bounds.high
    assert row.double == float(some_one(10**9)) and "bounds prove" in str(report)
    careless = xd.verify(lambda n: 1 - (1 - 1e-9) ** n, SOME_ONE, n=sizes)
    assert len(careless.failures) == 2 and json.loads(careless.render("json"))["rows"][0]["exact"] is None
    assert xd.verify(lambda: 0.0, "count(1000000000d6, 6) == 0").ok
    sets = {2: float(PAIR), 3: float(TRIPLE)}
    assert xd.verify(lambda: {1: float(1 - PAIR - TRIPLE), **sets}, MATCHES).ok
    assert [row.outcome for row in xd.verify(lambda: {**sets, 3: 0.0232558}, MATCHES).failures] == [3, 1]
    with pytest.raises(xd.DiceError, match="unsettled"):
        xd.verify(lambda: Fraction(1, 7), "kind(2d6!!) == 2", rel=0)


def test_verify_a_file(run):
    Path("a.csv").write_text("n,chance\n1000000000,63.21%\n2000000000,86.46%\n")
    done = run("verify", SOME_ONE, "a.csv")
    assert done.status == 1 and "1 of 2 figures is wrong" in done.out and "n = 2000000000 (line 3)" in done.out


@pytest.mark.parametrize(("style", "figure"), [("percent", "50.01%"), ("fraction", "0.500089")])
def test_the_page(style, figure):
    request = {"text": f"{HEADS}\n{MATCHES}\n{SOME_ONE} for n in [1000000000]", "style": style}
    chance, sets, table = (respond(request | {"action": "card", "questions": [index]}) for index in range(3))
    assert chance["value"]["figure"] == figure and not chance["isExact"]
    assert (
        sets["chart"]["series"][0]["heights"][1] == pytest.approx(float(PAIR)) and sets["means"][0][1] == "about 1.41"
    )
    assert table["chart"]["series"][0]["heights"][0] == pytest.approx(float(some_one(10**9)))


SIXES = "def s = if d6 == 6 then 1 else 1 + s;"


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("r = 2d6!!; mean(1 / (max(r) - min(r) - 300))", "division by zero"),
        (SIXES + "mean(1 / (s - 500))", "division by zero"),
        (SIXES + "mean(d(300 - s))", "sides"),
        ("d(200 - d6!) == 1", "sides"),
        ("mean(size(draw(d4!, {1..200})))", "draw"),
        ("mean(d1000rr<(d4!))", "never|every face"),
        ("mean(3d6kh(200 - d4!))", "kh"),
        ("highest(200d2, d4!) == 2", "highest"),
    ],
)
def test_a_question_that_fails_on_a_rare_roll_gets_no_digits(question, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.bounds(question, digits=3)


def test_a_divisor_that_is_proved_positive_gets_digits():
    low, high = xd.bounds(SIXES + "mean(1 / s)")
    assert low <= math.log(6) / 5 + 1e-15 and math.log(6) / 5 - 1e-15 <= high < low + 1e-12


def test_tennis_has_a_mean_although_deuce_can_go_on():
    tennis = "def t(a, b) = if max(a, b) >= 4 and abs(a - b) >= 2 then (if a > b then 1 else 0)"
    low, high = xd.bounds(tennis + " else if d5 <= 3 then t(a + 1, b) else t(a, b + 1); mean(t(0, 0))", limit=0.1)
    p, q = Fraction(3, 5), Fraction(2, 5)
    assert low <= p**4 * (1 + 4 * q + 10 * q**2) + 20 * p**5 * q**3 / (1 - 2 * p * q) <= high


def test_a_bounded_distribution_must_have_all_its_outcomes():
    assert not xd.verify({1: 186 / 301}, "kind(3d6!!)").ok
    assert xd.verify({1: 186 / 301, 2: 108 / 301, 3: 7 / 301}, "kind(3d6!!)").ok


def test_a_finite_game_has_no_remainder_and_solve_goes_on_through_bounds(run):
    race = "def win(a, b) = (r = d6; if a + r >= goal then 1 else 1 - win(if a + r == b then 0 else b, a + r));"
    report = run(race + "win(0, 0)", "--set", "goal=120", "--limit", "0.05").out
    assert "bounds" in report and "remainder" not in report and " to " not in report.partition("mean")[0][-200:]
    search = ("solve", race + "mean(win(0, 0))", "--for", "goal", "--at-most", "0.57", "--in", "5..40")
    assert run(*search, "--limit", "0.02").status == 0


def test_a_drop_after_a_blank_gets_a_note(run):
    assert "`(d4!)d6`" in run("mean(d4! d6)").err
