from fractions import Fraction

import pytest

import exactdice as xd

COIN = xd.Distribution({-1: 1, 1: 1})


def test_gamblers_ruin_with_thousands_of_states():
    game = xd.process(1000, lambda purse: None if purse in (0, 3000) else COIN + purse)
    assert game.outcomes == {0: Fraction(2, 3), 3000: Fraction(1, 3)}
    assert game.mean_steps == 1000 * 2000


def test_two_sixes_in_a_row():
    game = xd.process(0, lambda run: None if run == 2 else xd.distribution("d6 == 6").map(lambda six: six * (run + 1)))
    assert game.mean_steps == 42
    assert game.after(3)[2] == Fraction(11, 216)


def test_states_without_end_still_have_a_state_after_some_steps():
    walk = xd.process(0, lambda place: COIN + place, limit=0.05)
    assert walk.after(4)[0] == Fraction(6, 16)
    with pytest.raises(xd.LimitError, match="no end"):
        walk.outcomes[0]


def test_a_game_that_may_never_end():
    game = xd.process(0, lambda state: None if state == 1 else COIN if state == 0 else xd.Distribution({-1: 1}))
    assert game.after(9)[1] == Fraction(1, 2)
    with pytest.raises(xd.DiceError, match="never end"):
        assert game.mean_steps


def test_a_step_must_return_a_distribution():
    with pytest.raises(xd.DiceError, match="must return a Distribution"):
        xd.process(0, lambda state: state + 1).after(1)
