"""`relabel` finds every other set of dice with the same totals, and no more."""

from collections import Counter
from itertools import combinations_with_replacement, product

import pytest

import exactdice as xd


def totals(dice):
    return Counter(map(sum, product(*dice)))


def searched(dice, sides):
    """Every pair of dice with the same totals: try each first die, and peel the second off the totals."""
    wanted, sets = totals(dice), set()
    for first in combinations_with_replacement(range(1, max(wanted)), sides[0]):
        left, second = Counter(wanted), []
        while len(second) < sides[1] and +left:
            second.append(min(+left) - first[0])
            left.subtract(face + second[-1] for face in first)
        if not any(left.values()) and second[0] > 0:
            sets.add(tuple(sorted([first, tuple(second)], key=lambda faces: (len(faces), faces))))
    return sorted(sets - {tuple(dice)})


def fair(sides):
    return tuple(range(1, sides + 1))


def test_sichermans_dice():
    assert xd.relabel("2d6") == [((1, 2, 2, 3, 3, 4), (1, 3, 4, 5, 6, 8))]
    assert len(xd.relabel("2d8")) == 3
    assert xd.relabel("d{1,2,2,3,3,4} + d{1,3,4,5,6,8}") == [(fair(6), fair(6))]


@pytest.mark.parametrize(
    ("question", "dice", "sides"),
    [
        ("2d6", [fair(6), fair(6)], [4, 9]),
        ("2d6", [fair(6), fair(6)], [2, 18]),
        ("d4 + d6", [fair(4), fair(6)], [4, 6]),
        ("pool(d4, d12)", [fair(4), fair(12)], [4, 12]),
        ("2d5", [fair(5), fair(5)], [5, 5]),
        ("d{2..5} + d{1,1,2,2}", [(1, 1, 2, 2), (2, 3, 4, 5)], [4, 4]),
    ],
)
def test_every_set_is_found(question, dice, sides):
    assert xd.relabel(question, sides=sides) == searched(dice, sides)


def test_three_dice():
    sets = xd.relabel("3d4")
    assert sets and all(totals(dice) == totals([fair(4)] * 3) for dice in sets)
    assert xd.relabel("3d6") == [((1, 2, 2, 3, 3, 4), fair(6), (1, 3, 4, 5, 6, 8))]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["4d6kh3"], "plain dice"), (["2d6", "--sides", "5,7"], "multiple of 36")]
)
def test_bad_requests(run, arguments, cause):
    done = run("relabel", *arguments)
    assert done.status == 2 and cause in done.err
