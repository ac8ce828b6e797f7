"""`lookup`, `streak` and `longrun`, against every ordered roll and against powers of a matrix."""

from fractions import Fraction as F
from itertools import groupby, permutations
from random import Random

import numpy as np
import pytest

import exactdice as xd
from oracles import brute


def streak(roll, meets):
    return max((len(list(run)) for hit, run in groupby(roll, meets) if hit), default=0)


@pytest.mark.parametrize("method", [None, "enumerate"])
@pytest.mark.parametrize(
    ("question", "rule", "sides"),
    [
        (
            "lookup(2d6, <=6: 'a', 7..9: 'b', else: 'c')",
            lambda r: "a" if sum(r) < 7 else "b" if sum(r) < 10 else "c",
            (6, 6),
        ),
        ("lookup(d6, 1: 0, [2,3]: d4, >=2: 9,)", lambda r: 0 if r[0] == 1 else r[1] if r[0] < 4 else 9, (6, 4)),
        ("lookup(d4, >=d4: 1, else: 0)", lambda r: int(r[0] >= r[1]), (4, 4)),
        ("max(lookup(d2, 1: 2d4, 2: 1d6))", lambda r: max(r[1:3]) if r[0] == 1 else r[3], (2, 4, 4, 6)),
        ("lookup(d{'a', 'b'}, 'a': 1, 'b': 1 / (d2 > 0))", lambda r: 1, (2,)),
        ("lookup(pattern(3d4), [3]: 9, [2,1]: 1, else: 0)", lambda r: [9, 1, 0][len(set(r)) - 1], (4, 4, 4)),
        ("def f(p) = lookup(p, [2,1]: 1, else: 0); f(pattern(3d4))", lambda r: int(len(set(r)) == 2), (4, 4, 4)),
        ("streak(6d3, 3)", lambda r: streak(r, lambda x: x == 3), (3,) * 6),
        ("streak(5d4, >=3)", lambda r: streak(r, lambda x: x >= 3), (4,) * 5),
        ("streak(0d6, 6)", lambda r: 0, ()),
        ("streak(3d2, <3)", lambda r: 3, ()),
        ("streak((d3)d2, 1)", lambda r: streak(r[1 : r[0] + 1], lambda x: x == 1), (3, 2, 2, 2)),
        ("streak(4d2, d2)", lambda r: streak(r[1:], lambda x: x == r[0]), (2,) * 5),
        ("def coin = d{'h', 't'}; streak(5 coin, 'h')", lambda r: streak(r, lambda x: x == 1), (2,) * 5),
        ("r = 5d3; streak(r, 1) + 10 * r", lambda r: streak(r, lambda x: x == 1) + 10 * sum(r), (3,) * 5),
        ("r = 5d3; s = r; streak(r, 1) - streak(s, 1)", lambda r: 0, ()),
        (
            "r = 5d3; (streak(r, 1), streak(r, <3))",
            lambda r: (streak(r, lambda x: x == 1), streak(r, lambda x: x < 3)),
            (3,) * 5,
        ),
        ("r = 6d2; sum(streak(r, 1) for x in 1..2)", lambda r: 2 * streak(r, lambda x: x == 1), (2,) * 6),
        ("r = 5d3; max(streak(r, f) for f in 1..3)", lambda r: max(len(list(run)) for _, run in groupby(r)), (3,) * 5),
    ],
)
def test_against_every_roll(question, rule, sides, method):
    assert dict(xd.distribution(question, method=method)) == brute(rule, *sides)


def test_a_streak_of_cards():
    orders = [streak(order, lambda card: card < 3) for order in permutations(range(6), 4)]
    assert xd.mean("streak(draw(4, {'red':3, 'black':3}), 'red')") == F(sum(orders), len(orders))


def test_a_long_streak_by_its_recurrence():
    ways = [1] + [0] * 9  # By the length of the present series of heads.
    for _ in range(1000):
        ways = [sum(ways), *ways[:-1]]
    assert xd.probability("streak(1000d2, 1) >= 10") == 1 - F(sum(ways), 2**1000)


def test_a_long_table():
    rows = ", ".join(f"{2 * k + 1}..{2 * k + 2}: {k * k}" for k in range(500))
    assert xd.mean(f"lookup(d1000, {rows})") == F(sum(k * k for k in range(500)), 500)


def test_a_table_of_an_exploding_die():
    assert xd.mean("lookup(d6!, <=5: 2, >=7: 3)") == F(13, 6)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("lookup(d6, 1..5: 2)", "has no result for 6"),
        ("lookup(d{'a', 'b'}, 'a': 2)", "has no result for 'b'"),
        ("lookup(d6!, <=7: 1, >=9: 2)", "has no result for 8"),
        ("def f(s) = if s > 3 then s else f(lookup(s, 0: d2, 1: 4)); f(0)", "has no result for 2"),
        ("lookup(d6, else: 1, 2: 3)", "nothing can follow"),
        ("lookup(d6, 1 2)", "expected `:`"),
        ("streak(4d6kh3, 6)", "no such order"),
        ("streak(4d6!, 6)", "no such order"),
        ("r = 4d6; streak(r ro1, 6)", "no such order"),
        ("def f(p) = streak(p, 6); f(4d6)", "without their order"),
        ("r = 4d6; streak(r, max(r))", "must be known before"),
        ("longrun(move, 0)", "the name of a definition"),
        ("def move = d6; longrun(move, 0)", "has no argument"),
        ("def move(a, b) = (b, a); longrun(move, 0)", "tuple of 2"),
        ("def move(s) = 1 / s - 1; longrun(move, 1)", "division by zero"),
        ("def move(s) = longrun(move, s); longrun(move, 1)", "depends on itself"),
        ("def move(s) = d6!; longrun(move, 1)", "endlessly many"),
    ],
)
def test_mistakes_have_a_caret(question, words):
    with pytest.raises(xd.DiceError) as error:
        xd.distribution(question)
    assert words in str(error.value) and "^" in str(error.value)


def test_a_long_run_without_end_is_refused():
    with pytest.raises(xd.LimitError, match="states in this long run"):
        xd.distribution("def move(s) = s + d2; longrun(move, 0)", limit=0.1)


@pytest.mark.parametrize("seed", range(30))
def test_a_random_chain_against_powers_of_its_matrix(seed):
    random, size = Random(seed), 7
    moves = [[random.randrange(size) for _ in range(random.choice([1, 1, 2, 3]))] for _ in range(size)]
    rows = ", ".join(f"{state}: d{{{', '.join(map(str, ends))}}}" for state, ends in enumerate(moves))
    matrix = np.array([[ends.count(end) / len(ends) for end in range(size)] for ends in moves])
    # A chain that may also stand still has no period, and the same shares.
    shares = np.linalg.matrix_power((matrix + np.eye(size)) / 2, 2**16)[:2].mean(axis=0)
    law = xd.distribution(f"def move(s) = lookup(s, {rows}); longrun(move, d2 - 1)")
    assert [float(law.get(state, 0)) for state in range(size)] == pytest.approx(shares, abs=1e-9)


def test_a_long_run_of_tuples_labels_parameters_and_games():
    assert dict(xd.distribution("def swap(a, b) = (b, a); longrun(swap, 1, 'x')")) == {
        (1, "x"): F(1, 2),
        ("x", 1): F(1, 2),
    }
    weather = (
        "def day(w) = if w == 'sun' then d{'sun':1 - p, 'rain':p} else d{'sun', 'rain'}; longrun(day, 'sun') == 'rain'"
    )
    assert dict(xd.table(weather, p="1/10, 1/2")) == {F(1, 10): F(1, 6), F(1, 2): F(1, 2)}
    turn = "def turn(s) = if d2 == 1 then 1 - s else turn(s); mean(longrun(turn, 0)) + 1"
    assert xd.mean(turn) == F(3, 2)
