import json
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb

import pytest

import exactdice as xd
from exactdice.errors import InternalError

WAIT = "def wait(run) = if run == 2 then 0 else 1 + wait(if d6 == 6 then run + 1 else 0);"
PIG = "def turn(t) = if t >= 100 then t else maximize(t, (r = d6; if r == 1 then 0 else turn(t + r)));"
WALK = "def walk(x) = if x == 0 then 0 else 1 + walk(x + d{-1, 1});"
CELL = "def cell = if d3 == 1 then 1 + cell + cell else 1;"
SURVIVES = "def f(n) = if n == 0 then 1 else (d6 > 1) * f(n - 1);"
TOSSES = "def tosses = if d2 == 1 then 1 else 1 + tosses;"
RISK = """def wins(a, b) = if a == 0 or b == 0 then b == 0 else (
    w = sum(x > y for x, y in pairs(min(a, 3)d6, min(b, 2)d6)); wins(a - min(a, b, 2) + w, b - w));"""


def catalan(n):
    return comb(2 * n, n) // (n + 1)


@cache
def risk(a, b):
    if not a or not b:
        return Fraction(not b)
    mine, theirs = min(a, 3), min(b, 2)
    rolls = [(sorted(r[:mine])[::-1], sorted(r[mine:])[::-1]) for r in product(range(6), repeat=mine + theirs)]
    wins = [sum(x > y for x, y in zip(*roll)) for roll in rolls]
    return sum(wins.count(w) * risk(a - min(mine, theirs) + w, b - w) for w in set(wins)) / len(wins)


@pytest.mark.parametrize(
    ("ask", "question", "value"),
    [
        (xd.mean, WAIT + "wait(0)", 42),
        (xd.variance, WAIT + "wait(0) + wait(0)", 3300),
        (xd.probability, WAIT + "wait(0) == 3", Fraction(5, 216)),
        (xd.mean, WAIT + "r = d2; wait(r - 1) given r == 2", 36),
        (xd.mean, "def new(seen) = if size(seen) == 6 then 0 else 1 + new(faces(pool(seen, d6))); new({})", "147/10"),
        (xd.mean, PIG + "turn(0)", "492303203/60466176"),
        (xd.mean, "def play = (r = d6; maximize(r, play - 1)); play", 4),
        (xd.mean, "def play = maximize(play, 3); play", 3),
        (xd.mean, "r = 20d6; maximize(count(r, 6), 0)", Fraction(10, 3)),
        (xd.mean, CELL + "cell", 3),
        (xd.mean, "def c = 1 + sum(c for x in 2d6 if x > 5); c", "3/2"),
        (xd.mean, "def c(n) = if n == 0 then 1 else 1 + sum(c(n - 1) for i in 1..d2); c(1)", "5/2"),
        (xd.mean, "def add(a, b) = a + b; def c = if d2 == 1 then 0 else add(1, c); c", 1),
        (xd.mean, "def c = if d2 == 1 then 1 else 2 * c - 1; c", 1),
        (xd.mean, "def a = maximize(b, 1); def b = minimize(a, -1); a", 1),
        (xd.variance, CELL + "cell", 24),
        (xd.mean, "def cell = 1 + (d{0:3, 1, 2}) cell; cell", Fraction(5, 2)),
        (xd.mean, "def a(n) = if n == 0 then 0 else 1 + b(n); def b(n) = if d2 == 1 then a(n) else a(n - 1); a(3)", 6),
        (xd.probability, "def pete = if d2 == 1 then 2 else 2 * pete; pete >= 100", Fraction(1, 64)),
        (xd.probability, "def ruin(x) = if x in [0, 300] then x > 0 else ruin(x + d{-1, 1}); ruin(100)", "1/3"),
        (xd.probability, "def w = if d6 == 6 then 'A' else if w == 'A' then 'B' else 'A'; w == 'A'", "6/11"),
        (xd.probability, "def first = d6 == 6 or not first; first", "6/11"),
        (xd.probability, "def top = (r = d6; if r == 1 then 1 else max(r, top)); top == 6", "1/2"),
        (xd.probability, "def best(n) = if n == 0 then d2 else max(2 best(n - 1)); best(3) == 1", Fraction(1, 256)),
        (xd.probability, "def g(p, n) = if n == 0 then p else g(pool(p, d6), n - 1); kind(g({}, 5)) >= 3", "23/108"),
        (xd.probability, "def s(n) = if n == 0 then 0 else d{'a', 'b'} + s(n - 1); count(s(3), 'a') == 2", "3/8"),
        (xd.probability, "def g(p, n) = if n == 0 then p else g(p ro1, n - 1); g(d6, 2) == 1", Fraction(1, 36) ** 2),
        (xd.probability, "def a = d6! + (if d2 == 1 then a else 0); a == 2", Fraction(1, 12) + Fraction(1, 144)),
        (xd.mean, "def a(m, n) = if m == 0 then n + 1 else a(m - 1, if n == 0 then 1 else a(m, n - 1)); a(3, 4)", 125),
        (xd.mean, "def down(n) = if n == 0 then 0 else d6 + down(n - 1); down(20000)", 70000),
        (xd.mean, "def last(n) = if n == 0 then 0 else max(1, last(n - 1)); last(3000)", 1),
        (xd.mean, "def g(p) = (top = max(p); if size(p) == 0 then 0 else top + g(p without {top})); g({1, 5})", 6),
        (xd.mean, "1 + minimise(d4, d6)", Fraction(7, 2)),
        (xd.probability, SURVIVES + "f(3) == 1", Fraction(5, 6) ** 3),
        (xd.variance, SURVIVES + "f(d2) given d4 == 1", Fraction(55, 72) * Fraction(17, 72)),
        (xd.probability, "def f(n) = if n == 0 then 1 else (d2 - 1) f(n - 1); f(3) == 1", "1/8"),
        (xd.probability, TOSSES + "x = tosses; maximize(x, 2) < 4", "7/8"),
        (xd.mean, TOSSES + "x = tosses; maximize(x, d6)", Fraction(7, 8) * Fraction(7, 2) + Fraction(1, 8) * 5),
        (xd.probability, "x = d6!; minimize(x, 3 + d2, x + d3 - 1) == 5", Fraction(1, 3) / 2),
    ],
)
def test_values(ask, question, value):
    assert ask(question) == Fraction(value)


def test_the_new_words_stay_usable_as_names():
    assert xd.mean("maximize + d6", maximize=1) == Fraction(9, 2)


def test_a_total_that_goes_both_ways_but_is_bounded():
    net = "def net(x) = if x in [0, 10] then 0 else (s = d{-1, 1}; s + net(x + s)); net(3)"
    assert xd.distribution(net) == {-3: Fraction(7, 10), 7: Fraction(3, 10)}


def test_a_clock_gives_what_the_graph_gives():
    rule = "def f(left, s) = if left == 0 or s > 8 then (s, left) else f(left - 1, s + d3 - (left % 2 == 0)); f(6, 0)"
    assert xd.distribution(rule) == xd.distribution(rule, method="enumerate") == xd.explain(rule).value


def test_thresholds_of_games_without_a_whole_distribution():
    assert xd.probability(WALK + "walk(1) <= 9") == sum(Fraction(catalan(k), 2 ** (2 * k + 1)) for k in range(5))
    assert xd.probability(WALK + "walk(1) + walk(1) == 4") == 2 * Fraction(1, 2) * Fraction(1, 8)
    assert xd.probability(CELL + "cell == 7") == catalan(3) * Fraction(1, 3) ** 3 * Fraction(2, 3) ** 4
    assert xd.probability("def run(t) = if d6 == 1 then t else run(t + 1); run(0) >= 20") == Fraction(5, 6) ** 20


def test_two_players_with_one_definition():
    """Held against value iteration in floats."""
    goal = 12
    chances = dict.fromkeys([key for key in product(range(goal), repeat=3) if key[0] + key[2] < goal], 0.5)
    for _ in range(200):
        for i, j, k in chances:
            rolled = (1 - chances[j, i, 0] + sum(chances.get((i, j, k + r), 1) for r in range(2, 7))) / 6
            chances[i, j, k] = max(rolled, 1 - chances[j, i + k, 0] if k else 0)
    found = xd.mean(
        """def win(i, j, k) = if i + k >= goal then 1 else maximize(1 - win(j, i + k, 0),
        (r = d6; if r == 1 then 1 - win(j, i, 0) else win(i, j, k + r))); win(0, 0, 0)""",
        goal=goal,
    )
    assert float(found) == pytest.approx(chances[0, 0, 0], abs=1e-12)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("def spin(x) = spin(d6); spin(1)", r"never end.* spin\(\d\)"),
        ("def w(x) = if x == 0 then 1 else if x == 9 then w(9) else w(x + d{-1, 1}); w(4) == 1", r"never end.* w\(9\)"),
        ("def up(t) = if t < 5 and d2 == 1 then t else up(t + 1); up(0) >= 20", r"never end.* up\(20\)"),
        ("def cell = if d3 > 1 then 1 + cell + cell else 1; cell", "never end.* cell"),
        ("def cell = if d2 == 1 then 1 + cell + cell else 1; cell", "mean is infinite.* cell"),
        ("def pete = if d2 == 1 then 2 else 3 * pete; pete", "mean is infinite.* pete"),
        ("def play = maximize(0, play + 1); play", "never ends.* play.* infinite"),
        ("def a = maximize(b, -1); def b = minimize(a, 1); a", "never end.* each player"),
        (WALK + "walk(1)", r"states .* were found.* walk\(\d+\)"),
        ("def f(n) = if d6 == 6 then n else f(2 * n); f(1)", r"states .* were found.* f\(\d+"),
        ("def f(n) = if n == 0 then 1 else d2! * f(n - 1); f(2)", "endlessly many values"),
        ("def f(n) = if n == 0 then 'a' else maximize(f(n - 1), 2); f(2)", "compares means.* 'a'"),
        ("def f(n) = if n == 0 then 6 / n else f(n - 1); f(2)", "division by zero"),
        ("def f(n) = if n < 'a' + n then 1 else f(n); f(2)", "needs a number"),
        ("def f = if d2 == 1 then 1 else max(f, f); f", "no exact method for f"),
        (TOSSES + "x = tosses; maximize(x * d2, 2) < 4", r"no exact method.* game.*min\(game, 20\)"),
        ("maximize(3d6)", "several options"),
        ("maximize(x for x in {})", "no option"),
        ("maximize(x for x in 1..3 if d2 == 1)", "name them before the choice"),
    ],
)
def test_refusals(question, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.mean(question, limit=0.1)


def test_a_definition_without_dice_does_not_take_its_arguments_for_rolls_of_its_own():
    rolls = list(product(range(1, 4), repeat=4))
    wins = sum(sum(x > max(r[2:]) for x in r[:2]) > sum(x > max(r[:2]) for x in r[2:]) for r in rolls)
    hits = "def hits(p, top) = sum(x > top for x in p); a = 2d3; b = 2d3;"
    assert xd.probability(hits + "hits(a, max(b)) > hits(b, max(a))") == Fraction(wins, len(rolls))
    halves = "def halves(p) = {x // 2 for x in p}; r = 4d3; halves(r) == r - 4"
    assert xd.probability(halves) == Fraction(sum(sum(x // 2 for x in r) == sum(r) - 4 for r in rolls), len(rolls))


def test_ways_that_were_lost_are_an_internal_error(monkeypatch):
    monkeypatch.setattr("exactdice.algebra.counts.gather", dict)  # Equal outcomes now overwrite each other.
    with pytest.raises(InternalError, match="do not add up"):
        xd.distribution("d6 // 2")


def test_no_whole_distribution_says_what_is_exact():
    with pytest.raises(xd.DiceError, match="ask for its mean, variance or a threshold"):
        xd.distribution(CELL + "cell")


def test_the_tools_take_games():
    table = xd.table(RISK + "wins(a, b)", a=range(1, 5), b=range(1, 4))
    assert dict(table) == {(a, b): risk(a, b) for a in range(1, 5) for b in range(1, 4)}
    assert xd.solve(RISK + "wins(n, 3)", "n", at_least="60%") == min(n for n in range(1, 6) if risk(n, 3) >= 0.6)
    assert xd.verify(lambda n: float(risk(n, 2)), RISK + "wins(n, 2)", n=range(1, 4)).ok
    stop = "def g(t) = if t >= goal then t else g(t + d2); mean(g(0) - goal)"
    assert list(xd.table(stop, goal=[1, 2, 3]).values()) == [Fraction(1, 2), Fraction(1, 4), Fraction(3, 8)]


def test_the_working_shows_the_equations(pdflatex):
    working = xd.explain(WAIT + "mean(wait(0))")
    assert "E[wait(0)] = 1 + 5/6 E[wait(0)] + 1/6 E[wait(1)]" in str(working)
    assert "G[wait(1)] = x (5/6 G[wait(0)] + 1/6)" in str(xd.explain(WAIT + "wait(0) <= 10"))
    for question in (PIG + "mean(turn(18))", WALK + "walk(1) < 4", RISK + "wins(3, 2)", CELL + "variance(cell)"):
        pdflatex(xd.explain(question).render("latex", standalone=True))


def test_a_strategy_joins_neighbours_and_shows_ties():
    found = xd.strategy(PIG + "turn(0)")
    assert [decision.state["t"] for decision in found.decisions] == [0, *range(2, 26)]
    (tie,) = [decision for decision in found.decisions if decision.ties]
    assert (tie.state, tie.choice, set(tie.means.values())) == ({"t": 20}, "t", {20})
    assert [line.split()[0] for line in str(found).splitlines() if ".." in line[:10]] == ["0..19", "21..25"]


@pytest.mark.parametrize(
    ("question", "ranges"),
    [
        ("def f(n) = if n <= 0 then 0 else maximize(2 + f(n - 1), d8 + f(n - 2)); f(5)", []),
        ("def f(t) = if t == 3 then minimize(t, 4) else maximize(t, 9); f(d6)", ["1..2", "4..6"]),
    ],
)
def test_a_range_covers_no_state_with_another_choice(question, ranges):
    lines = str(xd.strategy(question)).splitlines()
    assert {line.split()[0] for line in lines if ".." in line[:8]} == set(ranges)


def test_a_strategy_has_a_value_whatever_its_arguments():
    assert xd.strategy("def f(w) = if w == 'rain' then maximize(3, d4) else 2; f(d{'rain', 'sun'})").value == 2.5


def test_a_tie_goes_to_the_first_option_that_lets_the_game_end():
    (decision,) = xd.strategy("def play = maximize(play, d5, 3); play").decisions
    assert (decision.choice, decision.ties) == ("d5", ("play", "3"))


def test_a_strategy_over_subsets():
    found = xd.strategy("r = 2d6; maximize(sum(kept) + (2 - size(kept))d6 for kept in subsets(r))")
    by_roll = {decision.state["r"]: decision for decision in found.decisions}
    assert found.value == Fraction(17, 2)
    assert by_roll[2, 5].choice == "kept = {5}"
    assert by_roll[3, 3].means == {"kept = {}": 7, "kept = {3}": Fraction(13, 2), "kept = {3,3}": 6}


def test_a_strategy_in_every_format(run, pdflatex):
    question = "r = d{'<b>', 'a_b'}; maximize(r == '<b>', d2 == 1)"
    data = json.loads(run("strategy", question, "--format", "json").out)
    assert data["value"] == "3/4"
    assert data["decisions"][1] == {
        "definition": "the question",
        "state": {"r": {"label": "a_b"}},
        "choice": "d2 == 1",
        "ties": [],
        "means": {"r == '<b>'": "0", "d2 == 1": "1/2"},
    }
    assert run("strategy", question, "--format", "csv").out.splitlines()[0] == "definition,r,option,mean,best,chosen"
    for name in ("html", "markdown"):
        assert "<b>" not in run("strategy", question, "--format", name).out.replace("\\<", "")
    pdflatex(run("strategy", PIG + "turn(0)", "--format", "latex", "--standalone").out)
    assert "no choice" in run("strategy", WAIT + "wait(0)").err
