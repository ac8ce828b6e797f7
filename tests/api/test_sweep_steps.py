"""`sweep`, against the same step run on every roll."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

import exactdice as xd


def trail(state, face, *counts):
    """It forgets nothing, so it shows every call and its order."""
    return (*state, (face, *counts))


def on_every_roll(faces, *pools):
    found = Counter()
    for rolls in product(*pools):
        state = ()
        for face in faces:
            state = trail(state, face, *[list(roll).count(face) for roll in rolls])
        found[state] += 1
    return {state: Fraction(ways, found.total()) for state, ways in found.items()}


def dice(count, sides):
    return list(product(range(1, sides + 1), repeat=count))


@pytest.mark.parametrize("order", ["descending", "ascending"])
@pytest.mark.parametrize(
    ("texts", "faces", "pools"),
    [
        (["3d3"], [1, 2, 3], [dice(3, 3)]),
        (["2d2", "2d4"], [1, 2, 3, 4], [dice(2, 2), dice(2, 4)]),
        (["2d3", "2d3", "d3"], [1, 2, 3], [dice(2, 3), dice(2, 3), dice(1, 3)]),
        (["3d3kh2", "{2, 7}"], [1, 2, 3, 7], [[sorted(roll)[1:] for roll in dice(3, 3)], [[2, 7]]]),
        (["pool(d2, d4)", "0d6"], [1, 2, 3, 4], [list(product([1, 2], [1, 2, 3, 4])), [[]]]),
        (["draw(2, {'x':2, 'y', 0})"], [0, "x", "y"], [list(combinations(["x", "x", "y", 0], 2))]),
        (["(d2)d2"], [1, 2], [dice(1, 2) * 2 + dice(2, 2)]),
        (["{2d2, 1}"], [1, 2, 3, 4], [[[sum(roll), 1] for roll in dice(2, 2)]]),
        (["{1, 1}"], [1], [[[1, 1]]]),
    ],
)
def test_the_step_meets_every_face_in_order(texts, faces, pools, order):
    expected = on_every_roll(faces if order == "ascending" else faces[::-1], *pools)
    assert dict(xd.sweep(trail, (), *texts, order=order)) == expected


def test_large_pools_with_parameters():
    found = xd.sweep(lambda lead, face, a, b: lead or (a > b) - (a < b), 0, "n d6", "n d6", n=30)
    assert found[1] == found[-1] == (1 - found[0]) / 2
    assert 0 < found[0] < Fraction(1, 1000)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((trail, ()), {}, "at least one pool"),
        ((3, (), "d6"), {}, "must be a function"),
        ((trail, (), "d6"), {"order": "up"}, "'descending' or 'ascending'"),
        ((trail, (), "d6 + 1"), {}, "needs a pool"),
        ((trail, (), "d6 given d6 > 1"), {}, "plain pools"),
        ((trail, (), "d6"), {"n": 1}, "no pool has a parameter `n`"),
        ((trail, (), "3d6!"), {}, "depth"),
        ((lambda state, face, count: [count], (), "3d6"), {}, "hashable"),
    ],
)
def test_mistakes_are_named(arguments, options, message):
    with pytest.raises(xd.DiceError, match=message):
        xd.sweep(*arguments, **options)
