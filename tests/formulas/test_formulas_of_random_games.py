"""Random games with a free size, against a solver of their equations, at sizes that the self-check does not try."""

import os
from fractions import Fraction
from functools import cache
from random import Random

import pytest
import sympy

import exactdice as xd

GAMES = 5
FAR = {"N": [23, 26, 29], "a": [8, 11, 14], "p": [Fraction(5, 11), Fraction(1, 2), Fraction(2, 3), Fraction(7, 8)]}


def fair(sides):
    return [(face, Fraction(1, sides)) for face in range(1, sides + 1)]


def rising_moves(random):
    """The next state in the notation, and as chances from a state x with the parameters v."""
    reset, sides = random.choice([0, 0, 1]), random.randint(2, 3)
    return random.choice(
        [
            (f"x + d{sides}", lambda x, v: [(x + face, p) for face, p in fair(sides)]),
            (f"x + d{sides} - 1", lambda x, v: [(x + face - 1, p) for face, p in fair(sides)]),
            ("x + d(N)", lambda x, v: [(x + face, p) for face, p in fair(v["N"])]),
            ("x + d(N - x)", lambda x, v: [(x + face, p) for face, p in fair(v["N"] - x)]),
            ("x + (d(N) > x)", lambda x, v: [(x + (face > x), p) for face, p in fair(v["N"])]),
            ("x + (d(N + 2) > x)", lambda x, v: [(x + (face > x), p) for face, p in fair(v["N"] + 2)]),
            ("x + (d(x + 2) == 1)", lambda x, v: [(x + (face == 1), p) for face, p in fair(x + 2)]),
            ("x + d{1:p, 0:1 - p}", lambda x, v: [(x + 1, v["p"]), (x, 1 - v["p"])]),
            ("x + d{1:p, 2:1 - p}", lambda x, v: [(x + 1, v["p"]), (x + 2, 1 - v["p"])]),
            (
                f"if d{sides} > 1 then x + 1 else {reset}",
                lambda x, v: [(x + 1 if f > 1 else reset, p) for f, p in fair(sides)],
            ),
            ("if d{1:p, 0:1 - p} == 1 then x + 1 else 0", lambda x, v: [(x + 1, v["p"]), (0, 1 - v["p"])]),
            ("max(0, x + d{1:p, -1:1 - p})", lambda x, v: [(x + 1, v["p"]), (max(0, x - 1), 1 - v["p"])]),
            ("x + d{1:p, -1:1 - p}", lambda x, v: [(x + 1, v["p"]), (x - 1, 1 - v["p"])]),
            (f"x + d{sides + 1} - 2", lambda x, v: [(x + face - 2, p) for face, p in fair(sides + 1)]),
            (
                "x + d{1:N - x, -1:x + 1}",
                lambda x, v: [(x + s, Fraction(w, v["N"] + 1)) for s, w in ((1, v["N"] - x), (-1, x + 1))],
            ),
        ]
    )


def random_game(random):
    """A question, and the function that works it out. Half of the games count downwards, in y = N - x."""
    text, moves = rising_moves(random)
    gain_text, gains = random.choice(
        [
            ("", lambda x: [(0, 1)]),
            ("", lambda x: [(0, 1)]),
            ("1 + ", lambda x: [(1, 1)]),
            ("1 + ", lambda x: [(1, 1)]),
            ("x + ", lambda x: [(x, 1)]),
            ("d3 + ", lambda x: fair(3)),
        ]
    )
    top_text, top = random.choice([("1", lambda x: 1), ("0", lambda x: 0), ("x", lambda x: x)])
    quits = random.choice([0, 0, 0, 4])
    start = random.choice(["0", "0", "1", "a"])
    turn = f"{gain_text}g(NEXT)"
    turn = f"if d{quits} == 1 then 2 else {turn}" if quits else turn
    body = f"if x < 0 then 0 else if x >= N then {top_text} else {turn}"
    if random.random() < 0.5:
        rule, call = f"def g(x) = {body.replace('NEXT', text)}", f"g({start})"
    else:
        rule, call = f"def g(y) = (x = N - y; {body.replace('NEXT', f'N - ({text})')})", f"g(N - {start})"
    ask = random.choice(["mean", "mean", "variance"] if gain_text else ["mean", "variance", "chance", "chance"])
    question = f"{rule}; {call} == {'N' if top_text == 'x' else 1}" if ask == "chance" else f"{rule}; {ask}({call})"

    def worked_out(values):
        size = values["N"]

        def at_end(result, order):
            return (
                Fraction(result == (size if top_text == "x" else 1)) if ask == "chance" else Fraction(result) ** order
            )

        @cache
        def moment(order):
            """By state. A gain g and the rest R have E (g + R)**2 = E g**2 + 2 E g E R + E R**2."""
            rows = [[Fraction(x == y) for y in range(size + 1)] for x in range(size)]
            for x, row in enumerate(rows):
                goes_on = 1 - Fraction(1, quits) if quits else 1
                row[-1] += (1 - goes_on) * at_end(2, order)
                gain, square = (sum(p * g**power for g, p in gains(x)) for power in (1, 2))
                for y, chance in moves(x, values):
                    is_inside, end = 0 <= y < size, top(y) if y >= size else 0
                    mean = (moment(1)[y] if is_inside else end) if order == 2 else 0
                    own = gain if order == 1 else square + 2 * gain * mean
                    row[-1] += goes_on * chance * (own + (0 if is_inside else at_end(end, order)))
                    if is_inside:
                        row[y] -= goes_on * chance
            return [
                Fraction(value.p, value.q)
                for value in sympy.Matrix(rows).to_DM(field=True).rref()[0].to_Matrix()[:, -1]
            ]

        first = values.get(start) or int(start)
        return moment(2)[first] - moment(1)[first] ** 2 if ask == "variance" else moment(1)[first]

    return question, worked_out


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("EXACTDICE_FUZZ", "1"))))
def test_the_formula_of_a_random_game_holds_far_from_its_checks(seed):
    random, held = Random(seed), 0
    for question, worked_out in (random_game(random) for _ in range(4 * GAMES)):
        try:
            formula = xd.formula(question, limit=0.2)
        except xd.DiceError:
            continue
        names = [name for name in FAR if name in formula._data()["variables"]]
        for _ in range(2):
            point = {name: random.choice(FAR[name]) for name in names}
            assert formula(**point) == worked_out(point), (question, point)
        held += 1
        if held == GAMES:
            break
    assert held == GAMES
