"""Exploding dice without a cut-off. The expected values are geometric series, summed by hand."""

import json
from fractions import Fraction
from itertools import islice

import pytest

import exactdice as xd


@pytest.mark.parametrize("sides", [2, 4, 6, 20])
def test_moments_of_an_exploding_die(sides):
    # It is s times a geometric number of explosions, plus a die with s - 1 sides.
    assert xd.mean("d(s)!", s=sides) == Fraction(sides, sides - 1) + Fraction(sides, 2)
    spread = Fraction(sides**3, (sides - 1) ** 2) + Fraction((sides - 1) ** 2 - 1, 12)
    assert xd.variance("3d(s)!!", s=sides) == 3 * spread


def test_an_endless_distribution_answers_for_any_outcome():
    die = xd.distribution("d6!")
    assert (die[6], die[601], die[-1]) == (0, Fraction(1, 6**101), 0)
    assert die.at_least(6001) == Fraction(1, 6**1000)
    assert list(islice(die, 7)) == [1, 2, 3, 4, 5, 7, 8]
    assert (die.median, die.mode, die.quantile("99%")) == (3, 1, 16)
    assert die == xd.distribution("d6!!") != xd.distribution("d6!", depth=30)


def test_one_endless_roll_against_another():
    tie = Fraction(5, 36) / (1 - Fraction(1, 36))
    assert xd.probability("d6! == d6!") == tie
    assert xd.probability("d6! > d6!") == (1 - tie) / 2
    assert xd.distribution("d6! - d6!")[0] == tie
    assert xd.mean("max(d6!, d8!)") == Fraction(21494566, 3317755)
    assert xd.mean("max(d6!, d8!)") + xd.mean("min(d6!, d8!)") == Fraction(21, 5) + Fraction(36, 7)


def test_the_listing_ends_with_the_exact_remainder(run):
    data = json.loads(run("d6!", "--format", "json").out)
    listed = {int(outcome): Fraction(chance) for outcome, chance in data["distribution"]}
    assert all(chance == Fraction(1, 6 ** (outcome // 6 + 1)) for outcome, chance in listed.items())
    assert 0 < Fraction(data["remainder"]) == 1 - sum(listed.values())


def test_no_cut_off_is_silent(run):
    refused = run("kind(3d6!!)", "--as", "fraction")
    assert refused.status == 2 and "--depth" in refused.err
    for name in ("text", "json", "csv", "markdown", "html", "latex"):
        done = run("kind(3d6!!)", "--depth", 2, "--format", name)
        assert "depth 2" in done.out + done.err
    assert xd.probability("d6! >= 18", depth=2) == Fraction(1, 216)
    assert xd.probability("d6! >= 19", depth=2) == 0


def test_a_ranked_die_whose_mean_is_past_the_limits_is_listed_without_it(run):
    data = json.loads(run("max(5d100!!>=96)", "--format", "json").out)
    listed = {int(outcome): Fraction(chance) for outcome, chance in data["distribution"]}
    assert all(listed[face] == Fraction(face**5 - (face - 1) ** 5, 100**5) for face in range(1, 96))
    assert data["mean"] is None and Fraction(data["remainder"]) == 1 - sum(listed.values())
    assert "left out" in run("max(5d100!!>=96)").out
    assert repr(xd.distribution("max(5d100!!>=96)")) == "<endless Distribution>"
