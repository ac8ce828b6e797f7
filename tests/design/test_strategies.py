"""Strategies, held against value iteration and against their own listings."""

import csv
import json
import re
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest

import exactdice as xd
from exactdice import limits
from exactdice.design.policies import solutions
from exactdice.engine.games import bounding
from exactdice.errors import LimitError

PIG = """
def hold(mine, theirs, t) = 1 - win(theirs, mine + t, 0);
def roll(mine, theirs, t) = (r = d6; if r == 1 then 1 - win(theirs, mine, 0) else win(mine, theirs, t + r));
def win(mine, theirs, t) = if mine + t >= goal then 1 else maximize(hold(mine, theirs, t), roll(mine, theirs, t));
win(0, 0, 0)
"""
HOG = """
def gain(n) = (r = n d6; if count(r, 1) > 0 then 0 else sum(r));
def win(mine, theirs) = if theirs >= 20 then 0
    else maximize(1 - win(theirs, min(20, mine + gain(n))) for n in 1..3);
win(0, 0)
"""
BOXES = """
def roll(open, held, left) = choose(open, pool(held, (3 - size(held))d4), left - 1);
def choose(open, r, left) = if left > 0 then maximize(roll(open, held, left) for held in subsets(r))
    else maximize(c * count(r, c) + game(open without {c}) for c in open);
def game(open) = if size(open) == 0 then 0 else roll(open, {}, 2);
game({1..4})
"""
NESTED = "def g(x) = maximize(x, d4); def f(a) = maximize(max(g(a), 2), 3); f(d4)"
TURN = """
def roll(t) = (r = d6; if r == 1 then 0 else turn(t + r));
def turn(t) = if t > 99 then t else maximize(t, roll(t));
"""


@pytest.fixture(params=["lists", "arrays"])
def by_bounds(request, monkeypatch):
    """Once it is called, the fractions of any game are refused."""

    def refuse(*_):
        raise LimitError("this is too long")

    def switch_on():
        monkeypatch.setattr(solutions, "_in_fractions", refuse)
        if request.param == "arrays":
            monkeypatch.setattr(bounding, "_PATIENCE", -1)
            monkeypatch.setattr("exactdice.engine.games.growth._WIDE_MOVES", 0)

    return switch_on


@cache
def pig_options(goal):
    """The chances of holding and of rolling, by value iteration."""
    mine, theirs, t = np.indices((goal, goal, goal + 6))
    win = np.ones(mine.shape)
    for _ in range(900):
        holding = 1 - win[theirs, np.minimum(mine + t, goal - 1), 0]
        rolling = (1 - win[theirs, mine, 0] + sum(np.roll(win, -r, axis=2) for r in range(2, 7))) / 6
        win = np.where(mine + t >= goal, 1, np.where(t == 0, rolling, np.maximum(holding, rolling)))
    return {state: {"hold": holding[state], "roll": rolling[state]} for state in np.ndindex(goal, goal, goal)}


@cache
def bounded_pig():
    return xd.strategy(PIG, goal=50, limit=0.1)


def pig_policy(goal):
    """The choice in each state that best play reaches."""
    options, policy, waiting = pig_options(goal), {}, [(0, 0, 0)]
    for mine, theirs, t in waiting:
        if mine + t < goal and (mine, theirs, t) not in policy:
            choice = policy[mine, theirs, t] = max(options[mine, theirs, t], key=options[mine, theirs, t].get)
            rolls = [(theirs, mine, 0), *[(mine, theirs, t + r) for r in range(2, 7)]]
            waiting += rolls if choice == "roll" else [(theirs, mine + t, 0)]
    return policy


def grid_in(text, caption):
    """The header and the rows under a caption."""
    table = text.split(caption, 1)[1].split("\n\n")[1]
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()]


def holds(heading, value):
    low, _, high = heading.rpartition(" = ")[2].partition("..")
    return int(low) <= value <= int(high or low)


def test_a_small_limit_gives_the_policy_of_value_iteration():
    result, options = bounded_pig(), pig_options(50)
    states = [(d.state["mine"], d.state["theirs"], d.state["t"]) for d in result.decisions]
    assert {state: d.choice for state, d in zip(states, result.decisions)} == pig_policy(50)
    for state, decision in zip(states, result.decisions):
        for name, (low, high) in decision.bounds.items():
            assert low - 1e-12 < options[state][name] < high + 1e-12 < low + 1e-9
    assert f"about {options[0, 0, 0]['roll']:.6f}" in str(result) and "proved by bounds" in str(result)
    assert len(result.render().splitlines()) < 50
    with pytest.raises(LimitError, match="bounds"):
        _ = result.value


@pytest.mark.parametrize(("t", "choice"), [(22, "hold"), (27, "roll")])
def test_pig_to_100_holds_and_then_rolls_again_as_neller_and_presser_found(t, choice, monkeypatch):
    monkeypatch.setattr(solutions, "is_long_from_start", lambda answer: True)
    (decision,) = xd.strategy(PIG, goal=100, limit=0.3, given=f"mine=41, theirs=49, t={t}").decisions
    assert decision.choice == choice


def test_the_report_is_written_after_the_fractions_have_used_up_the_limit(run, monkeypatch):
    def use_up(_):
        while True:
            limits.spend(0.001)

    monkeypatch.setattr(solutions, "_in_fractions", use_up)
    assert "the value of n to take" in run("strategy", HOG, "--limit", "0.1").out


def test_a_grid_of_thresholds_is_true_in_every_state_that_is_reached():
    text = bounded_pig().render(full=True)
    assert "take `hold` from this value of t on" in text
    (side, *tops), *rows = grid_in(text, "value of t on")
    for (mine, theirs, t), choice in pig_policy(50).items():
        down, across = (mine, theirs) if side == "mine" else (theirs, mine)
        (row,) = [row for row in rows if holds(row[0], down)]
        (cell,) = [cell for top, cell in zip(tops, row[1:]) if holds(top, across)]
        stretches = [] if cell == "never" else [part.partition("..") for part in cell.split(", ")]
        assert any(int(low) <= t <= int(high or 99) for low, _, high in stretches) == (choice == "hold")


@pytest.mark.parametrize("question", [HOG, BOXES, TURN + "turn(0)", "r = d6; minimize(r, d6, 2 + d2)", NESTED])
def test_bounds_agree_with_fractions(question, by_bounds):
    exact = xd.strategy(question)
    by_bounds()
    bounded = xd.strategy(question)
    assert bounded.bounds.low <= exact.value <= bounded.bounds.high
    by_state = {(d.definition, *d.state.values()): d for d in bounded.decisions}
    for decision in exact.decisions:
        other = by_state[decision.definition, *decision.state.values()]
        assert all(other.bounds[name].low <= mean <= other.bounds[name].high for name, mean in decision.means.items())
        if other.unsettled:
            assert (other.choice, other.ties, set(other.unsettled)) == (None, (), {decision.choice, *decision.ties})
        else:
            assert (other.choice, other.ties) == (decision.choice, decision.ties)


def test_options_that_bounds_cannot_part_are_no_tie(by_bounds, run):
    by_bounds()
    assert "t or roll (the bounds cannot part them)" in run("strategy", TURN + "turn(0)").out
    text = run("strategy", TURN + "turn(0)", "--at", "t=20").out
    assert re.findall(r"unsettled +(\S+)\n", text) == ["20.0000", "20.0000"] and "as good" not in text
    (record,) = json.loads(run("strategy", TURN + "turn(0)", "--at", "t=20", "--format", "json").out)["decisions"]
    assert (record["choice"], record["unsettled"]) == (None, ["t", "roll"]) and "means" not in record
    _, *rows = csv.reader(run("strategy", TURN + "turn(0)", "--at", "t=20", "--format", "csv").out.splitlines())
    assert all(Fraction(low) <= 20 <= Fraction(high) and best == "unsettled" for *_, low, high, best, _ in rows)
    assert run("strategy", TURN + "turn(0)", "--as", "fraction").status == 3


def test_options_that_lead_to_one_state_are_tied(by_bounds):
    by_bounds()
    (decision,) = xd.strategy("def f(n) = if n == 0 then d6 else maximize(f(n - k // k) for k in 1..2); f(1)").decisions
    assert (decision.choice, decision.ties) == ("k = 1", ("k = 2",))


def test_a_free_pass_is_never_given_as_the_choice(by_bounds):
    by_bounds()
    (decision,) = xd.strategy("def play = maximize(play, d5, 2); play").decisions
    assert (decision.choice, decision.unsettled) == (None, ("play", "d5"))


def test_bounds_are_refined_for_close_options_and_for_many_digits(by_bounds, run):
    by_bounds()
    (decision,) = xd.strategy("def f = if d3 == 1 then 1 else f; maximize(f, f + 1 / 10^20)").decisions
    assert decision.choice == "f + 1 / 10^20"
    text = run("strategy", TURN + "turn(0)", "--at", "t=19", "--digits", "30").out
    assert "19.166666666666666666666666666667" in text  # A roll keeps 19 and adds 4, five times in six.


def test_a_choice_with_endless_states_is_refused_as_that():
    with pytest.raises(xd.DiceError, match="endlessly many"):
        xd.strategy("x = d6!; maximize(x, d8)")


def test_names_that_do_not_matter_are_dropped():
    text = str(xd.strategy("bonus = d20; r = d6; maximize(bonus + r, bonus + d6)"))
    assert grid_in(text, "The choice in") == [["r", "choice"], ["1..3", "bonus + d6"], ["4..6", "bonus + r"]]
    assert "whatever the value of bonus" in text


def test_a_pool_is_told_by_a_count():
    question = "def f(p) = maximize(count(p, 6) + max(p) / 100, 3/2 + min(p) / 100); f(4d6)"
    assert [row[0] for row in grid_in(str(xd.strategy(question)), "The choice in")] == ["count(p, 6)", "0..1", "2..4"]


def test_kept_dice_are_told_by_their_faces():
    text = str(xd.strategy("r = 4d6; maximize(sum(kept) + (4 - size(kept))d6 for kept in subsets(r))"))
    _, *rows = grid_in(text, "to take as kept")
    assert rows == [[str(face), "always all" if face > 3.5 else "always none"] for face in range(1, 7)]


def test_a_rough_grid_decides_only_what_is_sure():
    question = "a = d12; b = d4; c = d4; e = d4; f = d4; maximize(5 * a, 8 * b + c + e + f + 1/2)"
    text = xd.strategy(question).render()
    assert len(text.splitlines()) < 40 and "take `5 * a` from this value of a on" in text
    header, *rows = grid_in(text, "value of a on")
    side = [name for name in header if name in "bcef"]
    top = [heading.partition(" = ")[0] for heading in header if " = " in heading]
    decided = 0
    for a, *dice in product(range(1, 13), *[range(1, 5)] * 4):
        state, is_first = dict(zip("bcef", dice)), 5 * a > 7 * dice[0] + sum(dice)
        (row,) = [row for row in rows if all(map(holds, row, [state[name] for name in side]))]
        (cell,) = [cell for name, cell in list(zip(header, row))[len(side) :] if not top or holds(name, state[top[0]])]
        low, _, high = cell.partition(" to ")
        if a < int(low) or a >= int(high or low):
            assert is_first == (a >= int(low))
            decided += 1
    assert f"decides {decided:,} of the 3,072 states" in text


@pytest.mark.parametrize("seed", range(20))
def test_ranges_and_grids_of_options_are_true(seed):
    lot = Random(seed)
    slopes = [[lot.randint(-3, 3) for _ in "xy"] for _ in range(3)]
    options = ", ".join(f"o{k}(x, y)" for k in range(3))
    rules = "".join(f"def o{k}(x, y) = {a} * x + {b} * y + {k}/7;" for k, (a, b) in enumerate(slopes))
    text = xd.strategy(f"{rules} x = d9 - 5; y = d7 - 4; maximize({options})").render(full=True)
    for x, y in product(range(-4, 5), range(-3, 4)):
        best = max(range(3), key=lambda k: slopes[k][0] * x + slopes[k][1] * y + k / 7)
        if "always" in text:
            assert f"always o{best}" in text
            continue
        (header, *rows), state = grid_in(text, "The choice in"), {"x": x, "y": y}
        threshold = re.search(r"take `(o.)` from this value of (.) on.*take `(o.)`", text, re.DOTALL)
        if threshold:
            later, axis, earlier = threshold.groups()
            cells = [cell for heading, cell in rows if holds(heading, state[header[0]])]
            said = [later if cell != "never" and state[axis] >= int(cell) else earlier for cell in cells]
        elif header[-1] == "choice":
            said = [row[-1] for row in rows if all(holds(cell, state[name]) for name, cell in zip(header[:-1], row))]
        else:
            (row,) = [row for row in rows if holds(row[0], state[header[0]])]
            said = [cell for top, cell in zip(header[1:], row[1:]) if holds(top, state[header[1][0]])]
        assert said == [f"o{best}"]


def test_one_state_that_best_play_does_not_reach(run):
    text = run("strategy", TURN + "turn(0)", "--at", "t = 30").out
    assert grid_in(text, "at t=30")[1:] == [["t", "best", "30.0000", "30"], ["roll", "28.3333", "85/3"]]
    assert "Best play does not come to t=30" in text


@pytest.mark.parametrize(
    "given",
    [
        "w=rain, p={2, 1}, s=(1/2, 'sun')",
        "s = (0.5, sun), w = 'rain', p = {1..2}",
        {"w": "rain", "p": (1, 2), "s": (Fraction(1, 2), "sun")},
        {"w": "rain", "p": [2, 1], "s": (Fraction(1, 2), "sun")},
    ],
)
def test_a_state_of_labels_pools_and_tuples(given):
    question = """def f(w, p, s) = maximize(max(p) + (w == 'rain'), min(p) + at * (s == (1/2, 'sun')));
        f(d{'rain', 'sun'}, 2d3, (d2 / 2, 'sun'))"""
    (decision,) = xd.strategy(question, given=given, at=4).decisions
    assert list(decision.means.values()) == [3, 5]


def test_some_names_narrow_the_listing():
    states = [decision.state for decision in xd.strategy(PIG, goal=12, given={"theirs": 0}).decisions]
    assert {(state["mine"], state["theirs"], state["t"]) for state in states} == {
        state for state in pig_policy(12) if state[1] == 0
    }


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ("mien=3", "did you mean `mine`"),
        ("x=3", "depends on mine, theirs, t"),
        ("mine=0, t=1", "where mine=0, no play comes to the choice in win with t=1; it can be 0, 2, 3"),
        ("t", "names with their values"),
        ("t=1, t=2", "given twice"),
        ("t=d6", "is a roll"),
        ("t={1", "no value for `t`"),
        ("t='a'", "no label 'a'"),
        ("t={1, 50}", "no play comes"),
    ],
)
def test_a_wrong_state_is_explained(run, state, message):
    result = run("strategy", PIG, "--set", "goal=8", "--at", state)
    assert result.status == 2 and message in result.err


@pytest.mark.parametrize("left", [0, 1])
def test_a_state_of_a_long_game_is_solved_alone(left, by_bounds, monkeypatch):
    given = {"open": (1, 3, 4), "r": (1, 3, 3), "left": left}
    (whole,) = xd.strategy(BOXES, given=given).decisions
    monkeypatch.setattr(solutions, "_MOST_NODES", 0)
    alone = xd.strategy(BOXES, given=given)
    assert alone.decisions[0][1:] == whole[1:] and "only from this state on" in str(alone)
    by_bounds()
    monkeypatch.setattr(solutions, "_in_fractions_from", solutions._in_fractions)
    (bounded,) = xd.strategy(BOXES, given=given).decisions
    assert bounded.choice == whole.choice
    assert all(low <= whole.means[name] <= high for name, (low, high) in bounded.bounds.items())


def test_a_game_of_too_many_turns_shows_its_first(by_bounds, monkeypatch, request):
    exact = xd.strategy(BOXES, given="open={1..4}")
    by_bounds()
    monkeypatch.setattr(solutions, "_MOST_NODES", 0)
    first = xd.strategy(BOXES, given="open={1..4}")
    assert [decision.state for decision in first.decisions] == [decision.state for decision in exact.decisions]
    if "arrays" in request.node.name:
        assert "Only the first turn" in str(xd.strategy(BOXES))
        with pytest.raises(LimitError, match="first turn"):
            xd.strategy(BOXES).render("json")


def test_a_map_has_named_axes_and_a_colour_for_each_option():
    ax = xd.strategy("x = d4; y = d3; maximize(x, y + 1/2)").plot()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x", "y")
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    drawn = [[names[kind] for kind in row] for row in ax.images[0].get_array()]
    assert drawn == [["x" if x > y else "y + 1/2" for x in range(1, 5)] for y in range(1, 4)]


def test_a_map_over_three_names_shows_the_threshold():
    ax = xd.strategy("t = d20; x = d4; y = d3; maximize(t, 2 * x + y + 1/2)").plot()
    assert ax.images[1].get_array().tolist() == [[2 * x + y + 1 for x in range(1, 5)] for y in range(1, 4)]


def test_labels_stay_text(run, tmp_path, pdflatex):
    question = "w = d{'<b>$x^$', '=1+1', '_a'}; r = d12; maximize(r, (w == '=1+1') * 3 + (w == '_a') * 6 + 5/2, r - 1)"
    assert run("strategy", question, "--plot", "map.svg").status == 0
    assert "$x^$" in (tmp_path / "map.svg").read_text()
    assert "<b>" not in run("strategy", question, "--format", "html").out
    pdflatex(run("strategy", question, "--format", "latex", "--standalone").out)
