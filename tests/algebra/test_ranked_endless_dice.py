"""The k-th highest of dice that explode on several faces: right by their tails, or refused before the work."""

import pickle
from fractions import Fraction
from functools import cache
from itertools import islice
from math import comb

import pytest

import exactdice as xd
from metering import work_before_refusal


def tail_of(sides, explodes_from):
    """The chance that one compounding die reaches a value, by its first roll."""

    @cache
    def tail(value):
        if value <= 1:
            return Fraction(1)
        stopping = sum(face >= value for face in range(1, explodes_from))
        return (stopping + sum(tail(value - face) for face in range(explodes_from, sides + 1))) / Fraction(sides)

    return tail


def at_least(needed, dice, chance):
    return sum(comb(dice, j) * chance**j * (1 - chance) ** (dice - j) for j in range(needed, dice + 1))


@pytest.mark.parametrize(
    ("dice", "sides", "explodes_from", "rank"),
    [(2, 6, 5, 1), (3, 6, 4, 2), (4, 4, 3, 4), (3, 10, 9, 1), (5, 100, 96, 1), (10, 10, 9, 5), (8, 20, 18, 8)],
)
def test_a_ranked_die_that_compounds_on_several_faces(dice, sides, explodes_from, rank):
    tail = tail_of(sides, explodes_from)
    reach = {value: at_least(rank, dice, tail(value)) for value in range(-1, 302)}
    law = xd.distribution(f"highest({dice}d{sides}!!>={explodes_from}, {rank})")
    for value in (-1, 0, 1, 2, sides - 1, sides, sides + 1, 2 * sides + 3, 300):
        assert law.at_least(value) == reach[value]
        assert law[value] == reach[value] - reach[value + 1]
    chances = {value: reach[value] - reach[value + 1] for value in range(1, 301)}
    assert law.median == next(value for value in chances if 2 * reach[value + 1] <= 1)
    assert law.mode == max(chances, key=chances.get)
    assert list(islice(law, 40)) == [value for value, chance in chances.items() if chance][:40]
    assert pickle.loads(pickle.dumps(law))[sides + 1] == chances[sides + 1]


def test_the_highest_of_unlike_dice_with_different_lowest_faces():
    small, large = tail_of(50, 48), tail_of(60, 57)
    law = xd.distribution("max(d50!!>=48 + 7, d60!!>=57, d60!!>=57, d20)")
    assert next(iter(law)) == 8
    for value in (8, 9, 20, 21, 130):
        below = (1 - small(value - 7)) * (1 - large(value)) ** 2 * Fraction(min(value - 1, 20), 20)
        assert law.at_least(value) == 1 - below


@pytest.mark.parametrize(("dice", "sides", "explodes_from", "kept"), [(3, 6, 5, 2), (4, 10, 9, 1), (5, 4, 3, 3)])
def test_the_mean_of_kept_dice_that_compound_on_several_faces(dice, sides, explodes_from, kept):
    tail = tail_of(sides, explodes_from)
    partial = sum(at_least(rank, dice, tail(value)) for value in range(1, 600) for rank in range(1, kept + 1))
    assert 0 < xd.mean(f"{dice}d{sides}!!>={explodes_from}kh{kept}") - partial < Fraction(1, 10**35)


@pytest.mark.parametrize("question", ["10d10!!>=9kh5", "max(5d100!!>=96)", "min(6d20!!>=18)"])
def test_a_mean_of_too_high_a_degree_is_refused_before_the_work(question):
    assert work_before_refusal(lambda: xd.mean(question)) < 0.5
