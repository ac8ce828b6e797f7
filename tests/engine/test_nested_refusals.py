"""Endless rolls under several modifiers."""

import pytest

import exactdice as xd
from exactdice import limits


@pytest.mark.parametrize("modifiers", ["ro3ro2k1rr2", "ro3ro2k1rr2" * 2])
def test_nested_modifiers_of_an_endless_roll_are_refused_with_little_work(modifiers):
    with limits.Meter() as meter:
        with pytest.raises(xd.DiceError, match="no exact method"):
            xd.distribution(f"a = dF!!; (a){modifiers}")
        assert meter.spent < 0.5
