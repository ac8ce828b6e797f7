"""Rolls that have no meaning or no exact method: the refusal names its cause, and comes early."""

import pytest

import exactdice as xd
from exactdice import limits


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("d1!", "never stop"),
        ("d6!>=1", "never stop"),
        ("d4rr<3rr>2", "every face"),
        ("d6 given d6 > 6", "cannot happen"),
        ("highest(2d6, 3)", "needs 3 dice"),
        ("6 / (d6 - 1)", "division by zero"),
        ("(d4 - 2)d6", "number of dice"),
    ],
)
def test_impossible_requests_name_their_cause(question, cause):
    with pytest.raises(xd.DiceError, match=cause):
        xd.distribution(question)


@pytest.mark.parametrize("modifiers", ["ro3ro2k1rr2", "ro3ro2k1rr2" * 2])
def test_nested_modifiers_of_an_endless_roll_are_refused_with_little_work(modifiers):
    with limits.Meter() as meter:
        with pytest.raises(xd.DiceError, match="no exact method"):
            xd.distribution(f"a = dF!!; (a){modifiers}")
        assert meter.spent < 0.5
