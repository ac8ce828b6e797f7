"""How much work a question is charged before it is refused."""

import pytest

import exactdice as xd
from exactdice import limits


def work_before_refusal(call):
    with limits.Meter() as meter:
        with pytest.raises(xd.LimitError):
            call()
        return meter.spent
