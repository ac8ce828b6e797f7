"""Quotients of large dice."""

import pytest

import exactdice as xd
from exactdice import limits


@pytest.mark.parametrize("question", ["d2000 / d2000", "d2000 / d2000 + 1", "(d3000 / 7) * (d1500 - 1/2)"])
def test_too_many_fractions_to_list_are_refused_before_the_work(question):
    with limits.Meter() as meter:
        with pytest.raises(xd.LimitError):
            xd.distribution(question)
        assert meter.spent < 0.5
