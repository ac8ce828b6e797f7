"""A refusal never gives a figure that reads as if it were within the limit."""

import re

import pytest

import exactdice as xd
from exactdice import limits


def refusal(factor, seconds=0, memory=0, allowance=float("inf")):
    with pytest.raises(xd.LimitError) as caught, limits.Meter(factor), limits.within(allowance):
        limits.spend(seconds, memory)
    return str(caught.value)


def suggested(message):
    return int(re.search(r"--limit (\d+)", message)[1])


@pytest.mark.parametrize("factor", [0.001, 0.1999, 1, 1.0288, 2.3999, 7, 1000])
def test_just_past_a_limit(factor):
    work = refusal(factor, seconds=limits.SECONDS * factor * 1.0001)
    memory = refusal(factor, memory=limits.MEMORY * factor * 1.0001)
    assert re.match(r"this would take more than [\d.]+ \w+ of work, which is the limit;", work)
    assert re.match(r"this would need more than [\d.,]+ GB of memory, which is the limit;", memory)
    assert suggested(work) > factor and suggested(memory) > factor


def test_far_past_a_limit():
    assert refusal(1, seconds=600).startswith("this would take about 10 minutes of work, and the limit is 50 seconds;")
    assert refusal(1, memory=6e9).startswith("this would need about 6 GB of memory, and the limit is 1.2 GB;")


@pytest.mark.parametrize("seconds", [3, 499.9])
def test_past_the_allowance_of_a_part(seconds):
    message = refusal(10, seconds=seconds, allowance=2)
    assert "more than its share" in message and suggested(message) > 10
