import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest

import exactdice as xd
from oracles import brute, kind, tower


def test_numbers_are_fractions_of_plain_ints():
    dice = xd.distribution("50d6")
    values = [
        xd.probability("50d6 > 170"),
        xd.mean("d6!"),
        xd.variance("50d6kh3"),
        dice[170],
        dice.mean,
        dice.at_most(170),
    ]
    assert {(type(v), type(v.numerator), type(v.denominator)) for v in values} == {(Fraction, int, int)}
    for question in ("50d6", "kind(9d6)", "r = 30d6; r + kind(r)", "40d6kh9", "pool(9d6, 9d8)kh8"):
        assert {type(outcome) for outcome in xd.distribution(question)} == {int}


def test_places_and_tails():
    dice = xd.distribution("2d6")
    assert (dice.at_least(10), dice.at_most(3), dice[13]) == (Fraction(1, 6), Fraction(1, 12), 0)
    assert (dice.median, dice.mode, dice.quantile(Fraction(1, 36)), dice.quantile(1)) == (7, 7, 2, 12)
    assert (dice.mean, dice.variance, len(dice)) == (7, Fraction(35, 6), 11)


def test_arithmetic_is_between_independent_rolls():
    die = xd.distribution("d4")
    assert die + die == brute(sum, 4, 4)
    assert 10 - die * die == brute(lambda r: 10 - r[0] * r[1], 4, 4)
    assert die / die == brute(lambda r: Fraction(*r), 4, 4)
    assert abs(die - 3) // 2 == brute(lambda r: abs(r[0] - 3) // 2, 4)
    with pytest.raises(xd.DiceError, match="not exact"):
        die * 0.1


def test_rolls_map_and_given():
    assert xd.rolls("4d4").map(kind) == brute(kind, 4, 4, 4, 4)
    assert xd.rolls("2d3") == brute(lambda roll: tuple(sorted(roll)), 3, 3)
    again = xd.distribution("d6").map(lambda face: xd.distribution("d4") if face == 1 else "stays")
    assert again == brute(lambda r: r[1] if r[0] == 1 else "stays", 6, 4)
    assert xd.distribution("2d6").given(lambda total: total > 10) == {11: Fraction(2, 3), 12: Fraction(1, 3)}
    with pytest.raises(xd.DiceError, match="cannot happen"):
        xd.distribution("d6").given(lambda face: face > 6)


def test_it_is_an_immutable_value():
    dice = xd.distribution("d6 - d6")
    assert len({dice, xd.distribution("2d6 - 7"), pickle.loads(pickle.dumps(dice))}) == 1
    assert dice != 0
    with pytest.raises(TypeError):
        dice[0] = 1


def test_calls_from_several_threads():
    def ask(dice):
        with pytest.raises(xd.LimitError):
            xd.distribution("3000d100", limit=1e-4)
        return xd.probability("r = n d6; count(r, 1) >= 2 and r > 0", n=dice)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(1, 60))) == [tower(dice) for dice in range(1, 60)]
