"""A running total in a tuple, against plays that are followed forwards one round at a time."""

from collections import Counter
from fractions import Fraction as F
from random import Random

import pytest

import exactdice as xd
from exactdice import limits
from exactdice.engine.bounds.narrowing import narrowing
from exactdice.engine.planning.answer import answer_to

WAIT = (
    "def wait = (r = d6; if r % 2 == 1 then ('odd', 0) else if r == 6 then ('six', 1) else (w, n = wait; (w, n + 1)));"
)


def test_waiting_for_a_six_among_even_rolls():
    named = WAIT + "w, n = wait;"
    assert xd.mean(named + "n given w == 'six'") == F(3, 2)
    assert xd.variance(named + "n given w == 'six'") == F(3, 4)
    assert xd.probability(named + "n >= 2 and w == 'six'") == F(1, 12)
    assert xd.distribution(named + "n given w == 'six'")[3] == F(2, 27)
    assert dict(xd.distribution(named + "w")) == {"odd": F(3, 4), "six": F(1, 4)}
    assert xd.mean(WAIT + "def length = (w, n = wait; n); length + length") == F(3, 2)
    assert xd.mean(WAIT + "def more = (w, n = wait; (w, n + d2)); w, n = more; n") == F(9, 4)
    assert xd.mean(named + "median(n given w == 'six') + chance(w == 'odd')") == F(7, 4)
    assert "(six, 2),5.56%" in xd.table(WAIT + "wait", style="percent").render("csv").replace('"', "")
    assert "Answer" in str(xd.explain(named + "mean(n given w == 'six')"))


def test_two_totals_one_at_a_time():
    game = "def f = (x = d6; if x == 6 then ('six', 1, 6) else (w, n, pips = f; (w, n + 1, pips + x))); w, n, pips = f;"
    assert [xd.mean(game + asked) for asked in ("n", "pips", "mean(pips) / mean(n)")] == [6, 21, F(7, 2)]


def random_game(random):
    """The rules, and each state's equally likely moves: the next state or None, a swap or winner, and the gain."""
    moves = [
        [(None, random.randrange(2), random.randrange(3))] * random.randint(1, 2)
        + [(random.randrange(3), random.randrange(2), random.randrange(3)) for _ in range(2)]
        for _ in range(3)
    ]

    def written(state, other, gain):
        if state is None:
            return f"({gain}, {other})"
        return f"(n, w = f({state}); ({gain} + n, {'1 - w' if other else 'w'}))"

    def turn(options):
        return f"lookup(d{len(options)}, {', '.join(f'{k}: {written(*move)}' for k, move in enumerate(options, 1))})"

    return f"def f(s) = lookup(s, {', '.join(f'{s}: {turn(options)}' for s, options in enumerate(moves))});", moves


def followed(moves):
    """The chance of each total and winner, in floats."""
    going, ends = {(0, 0, 0): 1.0}, Counter()
    for _ in range(90):
        later = Counter()
        for (state, swaps, total), share in going.items():
            for target, other, gain in moves[state]:
                if target is None:
                    ends[total + gain, other ^ swaps] += share / len(moves[state])
                else:
                    later[target, other ^ swaps, total + gain] += share / len(moves[state])
        going = later
    return ends


@pytest.mark.parametrize("seed", range(25))
def test_random_games(seed):
    rules, moves = random_game(Random(seed))
    ends, named = followed(moves), rules + "n, w = f(0);"

    def mean(rule):
        return sum(rule(*end) * share for end, share in ends.items())

    winner = next(iter(ends))[1]
    wins = mean(lambda n, w: w == winner)
    length = mean(lambda n, w: n * (w == winner)) / wins
    spread = mean(lambda n, w: (n - length) ** 2 * (w == winner)) / wins
    for question, expected in [
        (f"w == {winner}", wins),
        (f"mean(n given w == {winner})", length),
        (f"variance(n given w == {winner})", spread),
        ("mean(if w == 1 then 2 * n + d2 else -n)", mean(lambda n, w: 2 * n + 1.5 if w else -n)),
        ("n + w <= 3", mean(lambda n, w: n + w <= 3)),
        ("mean(min(n, 4) * w)", mean(lambda n, w: min(n, 4) * w)),
        ("covariance(n, w)", mean(lambda n, w: n * w) - mean(lambda n, w: n) * mean(lambda n, w: w)),
        (f"chance(n == 2 given w == {winner}) + 0", ends[2, winner] / wins),
    ]:
        assert float(xd.mean(named + question)) == pytest.approx(expected, abs=1e-9), question


def test_bounds_hold_the_exact_values():
    duel = """def duel(a, b) = (x = if d2 == 1 then d4 else 0; if x >= b then (1, 1)
        else (w, n = duel(b - x, a); (1 - w, n + 1))); w, n = duel(7, 6);"""
    questions = [duel + asked for asked in ("w == 1", "mean(n given w == 0)", "variance(n - 3 * w)")]
    exact = list(map(xd.mean, questions))
    for question, value in zip(questions, exact):
        with limits.Meter():
            low, high = next(narrowing(answer_to(question, "", {}, None, None)))
        assert low <= value <= high < low + F(1, 10**9)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (
            "def f(s) = if s == 1 then (w, n = f(1); (w, n + 1)) else if d2 == 1 then (0, 0) else f(1); w, n = f(0); n",
            "never end",
        ),
        ("def f = if d2 == 1 then (0, 1 / (d2 - 1)) else (w, n = f; (w, n + 1)); w, n = f; n", "division by zero"),
        ("def f = if d2 == 1 then (d2, 0) else (w, n = f; (w, n + 1)); w, n = f; n * n", "use of a game"),
        ("def f = if d2 == 1 then (0, 0) else (w, n = f; (w + 1, n + 1)); w, n = f; n * w", "no end"),
        ("def f = if d2 == 1 then (0, 0) else (w, n = f; (w, n + 1)); w, n = f; n given w == 1", "cannot happen"),
    ],
)
def test_refusals(question, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.mean(question)
