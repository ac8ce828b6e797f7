"""The normal approximation, its continuity correction and its Berry-Esseen bound."""

import json
from fractions import Fraction
from statistics import NormalDist

import pytest


def approx(run, question):
    return json.loads(run("approx", question, "--format", "json").out)


def test_the_published_figures(run):
    out = run("approx", "100d6 >= 400").out
    assert all(figure in out for figure in ("0.0018230", "0.0018752", "0.0017074", "approximate"))


@pytest.mark.parametrize(
    ("question", "mean", "variance", "low", "high"),
    [
        ("10d6 == 35", 35, 175 / 6, 34.5, 35.5),
        ("10d{0,2} > 11", 10, 10, 11, 1e9),
        ("10d{0,2} >= 10", 10, 10, 9, 1e9),
        ("20 - 10d6 + 4d4 < -7.5", -5, 175 / 6 + 5, -1e9, -7.5),
        ("count(60d6, 1) <= 8", 10, 25 / 3, -1e9, 8.5),
        ("10d6! <= 40", 42, 106.4, -1e9, 40.5),
    ],
)
def test_the_correction_goes_halfway_to_the_next_outcome(run, question, mean, variance, low, high):
    data, normal = approx(run, question), NormalDist(mean, variance**0.5)
    assert float(data["corrected"]) == pytest.approx(normal.cdf(high) - normal.cdf(low))
    assert abs(Fraction(data["exact"]) - Fraction(data["corrected"])) <= Fraction(data["berry_esseen_bound"])


def test_past_the_limits_it_gives_the_bound_alone(run):
    data = approx(run, "1000000000000d6 > 3500000000000")
    third = sum(abs(face - 3.5) ** 3 for face in range(1, 7)) / 6
    assert data["exact"] is None and data["approximate"] is True
    assert float(data["berry_esseen_bound"]) == pytest.approx(0.4748 * third / (35 / 12) ** 1.5 / 1e6, rel=0.01)
    assert run("1000000000000d6 > 3500000000000").status == 3


def test_the_bound_for_exploding_dice(run):
    third = sum(abs(face - 4.2) ** 3 / 6 ** (face // 6 + 1) for face in range(1, 300) if face % 6)
    assert float(approx(run, "100d6! > 400")["berry_esseen_bound"]) == pytest.approx(
        0.04748 * third / 10.64**1.5, rel=0.01
    )


@pytest.mark.parametrize("question", ["100d6", "kind(5d6) >= 3", "10d6kh3 > 15", "10d6 > 5"])
def test_only_a_sum_is_approximated(run, question):
    done = run("approx", question)
    assert done.status == 2 and "approximat" in done.err
