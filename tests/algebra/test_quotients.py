"""Quotients of dice: right against every pair, or refused before the work."""

from collections import Counter
from fractions import Fraction

import pytest

import exactdice as xd
from metering import work_before_refusal


def test_a_quotient_of_dice_against_every_pair():
    rolls = [Fraction(a - 20, b) for a in range(1, 61) for b in range(1, 51)]
    law = xd.distribution("(d60 - 20) / d50")
    assert list(law.items()) == [(value, Fraction(ways, 3000)) for value, ways in sorted(Counter(rolls).items())]
    assert all(type(value) is (int if value.denominator == 1 else Fraction) for value in law)
    assert {type(value.numerator) for value in law} == {int}
    mean = sum(rolls) / 3000
    assert (law.mean, law.variance) == (mean, sum((value - mean) ** 2 for value in rolls) / 3000)
    assert law.median == sorted(rolls)[1499]


@pytest.mark.parametrize("question", ["d2000 / d2000", "d2000 / d2000 + 1", "(d3000 / 7) * (d1500 - 1/2)"])
def test_too_many_fractions_to_list_are_refused_before_the_work(question):
    assert work_before_refusal(lambda: xd.distribution(question)) < 0.5
