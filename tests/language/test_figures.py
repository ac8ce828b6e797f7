"""Figures as values, and percentages. The expected values are worked out by hand or from every roll."""

import json
import pickle
from fractions import Fraction as F
from functools import cache
from itertools import product

import pytest

import exactdice as xd
from exactdice.engine.planning.figures import Figures
from oracles import brute, chance


def mean_of(rule, *sides):
    return sum(value * share for value, share in brute(rule, *sides).items())


@pytest.mark.parametrize("method", [None, "enumerate"])
@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("mean(2d6) - mean(d12)", F(1, 2)),
        ("r = 2d6; r > mean(r)", F(15, 36)),
        ("def hits(ac) = chance(d20 + 5 >= ac); hits(15) / hits(20)", F(11, 6)),
        ("r = 2d6; 1 * chance(r == 8 given max(r) >= 5)", F(4, 20)),
        ("median(d4) + quantile(d10, 90%) + quantile(d6, 0%) + quantile(d8, 1)", 2 + 9 + 1 + 8),
        ("r = 3d6; covariance(count(r, 1), count(r, 6))", F(-3, 36)),
        ("a = d2; b = d2; covariance(a, b given a + b == 3)", F(-1, 4)),
        ("variance(d6)", F(35, 12)),
        # What is handed stays, and what is named is rolled again, even where another name hides it.
        ("def same(x) = mean(x); same(d6) ^ 2", F(91, 6)),
        ("r = d6; s = r + 1; sum(mean(s * r) for r in 1..3)", F(9, 2) * 6),
        ("def f(x) = (s = x + d6; (x = 1; mean(s + x))); f(10)", F(29, 2)),
        ("r = 2d2; sum(mean(r + x) for x in r)", 9),
        ("def gain(p) = mean(p ro1) - p; gain(2d6)", F(5, 6)),
        ("def f(x) = chance(d{'a', 'b', 'b'} == x); f('a') * f('b')", F(2, 9)),
        ("def f(x) = mean(if d2 == 3 then x else 1); f(1 / 0)", 1),
        ("def f(k) = mean(d6 / k); x = d2 - 1; if x == 0 then 0 else f(x)", F(7, 4)),
        ("def chance(n) = n + 1; def median = d4; streak = 2; chance(streak) + median", F(11, 2)),
    ],
)
def test_values(question, value, method):
    assert xd.mean(question, method=method) == value


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("60%", F(3, 5)),
        ("0.6% * 10", F(3, 50)),
        ("50% - 2", F(-3, 2)),
        ("60%-10%", F(1, 2)),
        ("60%-chance(d2 == 1)", F(1, 10)),
        ("17 % 5", 2),
        ("17%5", 2),
        ("17% (5)", 2),
        ("7%-2", -1),
        ("7% -2", -1),
        ("d6%2", F(1, 2)),
        ("7% d2", F(1, 2)),
        ("if 1 > 50% then 10% else 20%", F(1, 10)),
        ("sum(10% for x in 1..3)", F(3, 10)),
        ("d{1:0.6%, 0:99.4%}", F(3, 500)),
    ],
)
def test_percentages_and_remainders(question, value):
    assert xd.mean(question) == value


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("100%-p", "a percentage or a remainder"),
        ("50%+3*5%", "a percentage or a remainder"),
        ("lookup(d6, 1-3: 0, else: 1)", "write `1..3`"),
        ("lookup(2d6, 2–6: 0, else: 1)", "write `2..6`"),
        ("lookup(d100, 91-00: 0, else: 1)", "write `91..100`"),
        ("lookup(d100, 91..00: 0, else: 1)", "0 or 100"),
        ("lookup(2d6, 6-: 0, else: 1)", "write `<=6`"),
        ("lookup(2d6, 10+: 0, else: 1)", "write `>=10`"),
        ("count(5d6, 5-6)", "write `5..6`"),
        ("d{1-6}", "write `1..6`"),
    ],
)
def test_what_a_rulebook_means_otherwise_is_refused(question, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.mean(question)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("def risk(w) = variance(w); risk(2d6)", "`w` is one value in `variance(w)`"),
        ("max(mean(w) for w in [d12, 2d6])", "`w` is one value in `mean(w)`"),
        ("d100 <= 45%", "leave out the `%`"),
        ("chance(2d6 >= 10) <= 60", "a chance is at most 1"),
        ("lookup(d20, >=10: 1, 20: 2, else: 0)", "`20` never decides"),
    ],
)
def test_a_likely_slip_gets_a_note(run, question, words):
    assert words in run(question).err


def test_a_sound_design_gets_no_note(run):
    assert not run("def worth(n) = mean(n d6); lookup(d20, 20: worth(2), >=10: 50%, 1..9: 0)").err


def test_a_figure_may_call_its_own_definition_to_any_depth():
    worth = F(7, 2)
    for _ in range(200):
        worth = sum(max(face, worth) for face in range(1, 7)) / F(6)
    rule = "def best(n) = if n == 0 then d6 else max(d6, mean(best(n - 1)));"
    assert xd.mean(rule + "best(200)") == worth
    assert xd.mean(rule + "best(d2 - 1)") == (F(7, 2) + F(17, 4)) / 2


def test_a_figure_in_a_game():
    @cache
    def rounds(hp):
        if hp <= 0:
            return 0
        reach = chance(lambda roll: roll[0] >= hp, 6)
        return 1 + sum(rounds(hp - (2 * hit if reach > F(1, 2) else hit)) for hit in (1, 2)) / F(2)

    game = "def f(hp) = if hp <= 0 then 0 else 1 + f(hp - (if chance(d6 >= hp) > 50% then 2 * d2 else d2)); f(9)"
    assert xd.mean(game) == rounds(9)


def test_a_figure_is_worked_out_once_for_each_set_of_values(monkeypatch):
    worked, result = [], Figures._result
    monkeypatch.setattr(Figures, "_result", lambda self, task: worked.append(task) or result(self, task))
    table = xd.table("mean(n d6) / mean(d4) + k * mean(n d6)", n=[1, 2], k=[0, 1, 2])
    assert table[2, 1] == F(14, 5) + 7 and len(worked) == 3


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("def f = mean(g); def g = d6 + mean(f); f", "`mean(g)` needs `mean(f)`, which needs `mean(g)`"),
        ("def f(n) = mean(f((n + 1) % 20)); f(0)", "depends on itself"),
        ("chance(d6) + 1", "`chance` needs an event"),
        ("mean(d{'a', 'b'}) + 1", "needs a number, and this can be 'a'"),
        ("median(d{'a', 'b'})", "needs a number"),
        ("quantile(d6, 90)", "lies from 0 to 1"),
        ("quantile(d6, d2 / 2)", "and not a roll"),
        ("quantile(d6!, 100%)", "have no end"),
        ("r = d6; 1 + mean(r given r > 6)", "cannot happen"),
        ("r = d6; mean(r) given r > 3", "put it inside"),
    ],
)
def test_mistakes_have_a_caret(question, words):
    with pytest.raises(xd.DiceError) as error:
        xd.mean(question)
    assert words in str(error.value) and "^" in str(error.value)


def test_figures_without_end_are_refused():
    with pytest.raises(xd.LimitError, match="each wait for the next"):
        xd.mean("def f(n) = mean(f(n + 1)); f(0)")


def test_a_question_without_chance_is_one_value(run):
    assert "value   1/2 = 0.5" in run("mean(2d6) - mean(d12)").out
    assert "value   7\n" in run("def usual = (r = 2d6; mean(r)); usual").out
    assert "so it holds" in run("mean(2d6) > mean(d12)").out
    assert "value   axe" in run("if mean(2d6) > mean(d12) then 'axe' else 'sword'").out
    assert json.loads(run("2 + 3", "--format", "json").out)["value"] == "5"
    assert run("chance(2d20kh1 >= 11) - chance(d20 >= 11)", "--as", "percent").out == "25.00%\n"
    assert run("chance(d4 == 1)", "--as", "odds").out == "3 to 1 against\n"


def test_a_plain_number_is_still_a_distribution_where_one_is_wanted():
    assert dict(xd.distribution("2 + 3")) == {5: 1} and xd.variance("5") == 0
    assert xd.table(["2", "d2"])[2, "2"] == 1 and xd.table("2", show="at-least")[2] == 1
    assert pickle.loads(pickle.dumps(xd.distribution("2 + 3"))) == xd.distribution("5")
    with pytest.raises(xd.DiceError, match="call `probability`"):
        xd.variance("chance(d2 == 1)")


def test_a_mean_a_chance_and_a_ratio_side_by_side():
    edge = "chance(2d4kh1 >= t)"
    questions = {
        "mean": "mean(t d4)",
        "chance": edge,
        "ratio": f"{edge} / chance(d4 >= t)",
        "gain": f"{edge} - chance(d4 >= t)",
    }
    assert xd.table(questions, t=[3], style="percent").render("csv").splitlines()[1] == "3,7.50,75.00%,1.50,25.00%"


@pytest.mark.parametrize(
    ("question", "exact"),
    [
        ("mean(n d6) - mean(n d4)", lambda n: n),
        ("r = n d6; covariance(count(r, 1), count(r, 6))", lambda n: F(-n, 36)),
        ("def worth(m) = mean(m d4kh1) / m; worth(n + 1)", lambda n: mean_of(max, *[4] * (n + 1)) / (n + 1)),
        ("chance(2d4kh1 >= n) / chance(d4 >= n)", lambda n: chance(lambda r: max(r) >= n, 4, 4) / F(min(5 - n, 4), 4)),
        ("mean(lookup(d4 + n, <=4: 0, >=5: d6))", lambda n: F(7, 2) * F(n, 4)),
        ("n d4 > mean(2d4)", lambda n: chance(lambda roll: sum(roll) > 5, *[4] * n)),
    ],
)
def test_formulas(question, exact):
    formula = xd.formula(question)
    assert [formula(n=n) for n in range(1, 5)] == list(map(exact, range(1, 5)))


def reciprocal_mean(sides):
    """Of an exploding die, to far more than twelve digits."""
    return sum(F(1, sides * k + face) / sides ** (k + 1) for k, face in product(range(40), range(1, sides)))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("mean(1/d6!) - mean(1/d8!)", reciprocal_mean(6) - reciprocal_mean(8)),
        ("abs(mean(1/d8!) - 50%) / mean(1/d4!) ^ 2", (F(1, 2) - reciprocal_mean(8)) / reciprocal_mean(4) ** 2),
        ("max(mean(1/d(s)!) for s in 4..6) + floor(10 * mean(1/d6!))", reciprocal_mean(4) + 3),
        ("d20 > 10 * mean(1/d6!)", F(17, 20)),
        ("r = d6; variance(r * mean(1/d6!) given r > 2)", F(5, 4) * reciprocal_mean(6) ** 2),
        ("lookup(mean(1/d6!), 0..30%: 1, <=40%: 2, else: 3)", 2),
        ("quantile(d2! * d2!, 40%) + 0", 3),
    ],
)
def test_through_bounds(question, value):
    low, high = xd.bounds(question)
    assert low - F(1, 10**20) <= value <= high + F(1, 10**20) and high - low <= value / 10**12


def test_the_working_shows_each_figure():
    text = str(xd.explain("mean(2d6) - mean(d12)"))
    assert "The figure mean(2d6)" in text and "(1 + 2 + ... + 12)/12 = 13/2" in text


def test_solve_and_verify_take_a_value():
    assert xd.solve("mean(n d6) - mean(n d4)", "n", at_least=1000) == 1000
    assert xd.verify(lambda n: n / 2, "mean(n d6) - mean(n d5)", n=range(1, 9)).ok
    assert not xd.verify(lambda n: n, "mean(n d6) - mean(n d5)", n=range(1, 9)).ok


def test_fill_keeps_a_value_up_to_date(run, tmp_path):
    book = tmp_path / "book.md"
    marks = [
        '"mean(axe) - mean(d12)"',
        '"chance(axe > 7) > 50%"',
        'explain "mean(axe) - 1"',
        'find "mean(n axe) > 20" --set n=1..4',
    ]
    book.write_text("".join(f"<!-- exactdice {mark} --rules arms.dice -->\n<!-- /exactdice -->\n\n" for mark in marks))
    for axe, gap in [("2d6", "1/2"), ("2d4", "-3/2"), ("3d6 + 1", "5")]:
        (tmp_path / "arms.dice").write_text(f"def axe = {axe}\n")
        done = run("fill", book)
        assert done.status == 0, done.err
        assert gap in book.read_text().split("/exactdice")[0]
