"""A ranked endless die whose mean is past the limits."""

import json
from fractions import Fraction

import exactdice as xd


def test_the_chances_are_listed_without_the_mean(run):
    data = json.loads(run("max(5d100!!>=96)", "--format", "json").out)
    listed = {int(outcome): Fraction(chance) for outcome, chance in data["distribution"]}
    assert all(listed[face] == Fraction(face**5 - (face - 1) ** 5, 100**5) for face in range(1, 96))
    assert data["mean"] is None and Fraction(data["remainder"]) == 1 - sum(listed.values())
    assert "left out" in run("max(5d100!!>=96)").out
    assert repr(xd.distribution("max(5d100!!>=96)")) == "<endless Distribution>"
