"""Dice with very long listings or weights: single chances are right, and the rest is refused before the work."""

from fractions import Fraction

import pytest

import exactdice as xd
from metering import work_before_refusal


@pytest.mark.parametrize("question", ["d1000!>=2", "-d1000!>=2", "d200!>=2", "3d300!!>=4"])
def test_too_long_a_listing_is_refused_before_the_work(question):
    law = xd.distribution(question)
    assert work_before_refusal(lambda: str(law)) < 1.5


def test_a_die_too_long_to_list_still_has_its_values():
    law = xd.distribution("d1000!>=2")
    assert law.mean == 500_500  # 1,000 rolls on average, of 500.5 each.
    assert (law[1], law[2], law[5]) == (Fraction(1, 1000), 0, Fraction(1, 1000**2) + Fraction(1, 1000**3))


def test_each_reroll_squares_the_chance_of_the_face():
    assert xd.probability("d6" + "ro1" * 16 + " == 1") == Fraction(1, 6 ** (2**16))
    assert xd.probability("d6" + "ro7" * 35 + "rr1" * 35 + " == 2") == Fraction(1, 5)


@pytest.mark.parametrize("die", ["d6", "d1000", "d6!!"])
def test_weights_that_keep_doubling_are_refused_before_the_work(die):
    assert work_before_refusal(lambda: xd.distribution(die + "ro1" * 35)) < 3
