"""The enumerator against brute force, on the parts that it defines for itself."""

from fractions import Fraction

import pytest

import exactdice as xd
from exactdice.engine.terms import statistics
from exactdice.language import words
from exactdice.reference.statistics import DEFINITIONS
from oracles import brute


def longest_run(roll):
    return max(length for first in roll for length in range(1, 9) if set(range(first, first + length)) <= set(roll))


def rerolled_twice(first, second, third, fourth):
    """`ro1ro2`, whose second reroll is of a die with `ro1`."""
    face = second if first == 1 else first
    if face != 2:
        return face
    return fourth if third == 1 else third


def exploded_twice(roll):
    """The dice of `d3!` at depth 2."""
    stop = next((place for place, face in enumerate(roll) if face != 3), 2)
    return roll[: stop + 1]


CASES = [
    ("count(3d6, [1..5,2])", lambda roll: 3 - roll.count(6), [6, 6, 6]),
    ("count(2d6, >d4)", lambda roll: (roll[0] > roll[2]) + (roll[1] > roll[2]), [6, 6, 4]),
    ("count(2d4, !=2)", lambda roll: 2 - roll.count(2), [4, 4]),
    ("count(2d4, 3..2)", lambda roll: 0, [4]),
    ("d{1..3:5, 6}", lambda roll: ([1, 2, 3] * 5 + [6])[roll[0] - 1], [16]),
    ("d{1:1/2, 2:0, 3, 1..3:0, 1}", lambda roll: [1, 1, 1, 3, 3][roll[0] - 1], [5]),
    ("2dF", lambda roll: sum(roll) - 4, [3, 3]),
    ("pool(d3, d4)ro1ro2", lambda roll: rerolled_twice(*roll[:4]) + rerolled_twice(*roll[4:]), [3] * 4 + [4] * 4),
    ("r = d4; (r)ro1ro2", lambda roll: rerolled_twice(*roll), [4] * 4),
    ("d6rr1rr4", lambda roll: [2, 3, 5, 6][roll[0] - 1], [4]),
    ("2d4kh1ro2", lambda roll: roll[2] if max(roll[:2]) == 2 else max(roll[:2]), [4] * 3),
    ("max(d3!)", lambda roll: max(exploded_twice(roll)), [3] * 3),
    ("max(d3!!)", lambda roll: sum(exploded_twice(roll)), [3] * 3),
    ("max(d{1..3, 9:0}!!)", lambda roll: sum(exploded_twice(roll)), [3] * 3),
    ("4d4dh1dl1", lambda roll: sum(sorted(roll)[1:3]), [4] * 4),
    ("4d4kh3kl1", lambda roll: sorted(roll)[1], [4] * 4),
    ("highest(4d4, 2) - lowest(d3, 1)", lambda roll: sorted(roll[:4])[2] - roll[4], [4] * 4 + [3]),
    ("kind(4d3)", lambda roll: max(map(roll.count, roll)), [3] * 4),
    ("sets(5d3, 2)", lambda roll: sum(roll.count(face) >= 2 for face in (1, 2, 3)), [3] * 5),
    ("distinct(4d4)", lambda roll: len(set(roll)), [4] * 4),
    ("straight(4d5)", longest_run, [5] * 4),
    ("pattern(3d3)", lambda roll: {1: (3,), 2: (2, 1), 3: (1, 1, 1)}[len(set(roll))], [3] * 3),
    ("-d6 // 4 + ceil(d3 / 2)", lambda roll: -roll[0] // 4 + (roll[1] + 1) // 2, [6, 3]),
    ("d4 / d3", lambda roll: Fraction(*roll), [4, 3]),
    ("d3 < d4 <= d3", lambda roll: int(roll[0] < roll[1] <= roll[2]), [3, 4, 3]),
]


@pytest.mark.parametrize(("question", "rule", "sides"), CASES, ids=[case[0] for case in CASES])
def test_the_enumerator_equals_brute_force(question, rule, sides):
    assert xd.distribution(question, method="enumerate", depth=2) == brute(rule, *sides)


def test_every_statistic_has_words_a_definition_and_steps():
    # `size` has no steps, since it is lowered to a count.
    assert words.STATISTICS.keys() == DEFINITIONS.keys() == {*statistics.STATISTICS, "size"}


@pytest.mark.parametrize("question", ["d6" + "ro1" * 35, "d1000000000", "d{1..1000000000, 0}", "1000d6"])
def test_too_long_a_list_is_refused(question):
    with pytest.raises(xd.LimitError):
        xd.distribution(question, method="enumerate")
