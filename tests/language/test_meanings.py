"""Every form of docs/notation.md, against a value worked out without the package.

The planner and the enumerator could share a slip, so neither is trusted here. A die is the list of its faces, with a
face repeated for its weight, and a rule in plain Python is applied to every ordered roll. A reroll or an explosion
draws on spare dice that are rolled beforehand.
"""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import ceil, floor

import pytest

import exactdice as xd

HALF = Fraction(1, 2)
D2, D3, D4, D5, D6, D8, D20 = (range(1, sides + 1) for sides in (2, 3, 4, 5, 6, 8, 20))
FUDGE = [-1, 0, 1]
BOTH_METHODS = pytest.mark.parametrize("method", [None, "enumerate"])


def law(dice, rule):
    """The distribution of the rule over every roll. It gives None for a roll that `given` rules out."""
    ways = Counter(rule(*roll) for roll in product(*dice))
    del ways[None]
    return {outcome: Fraction(count, ways.total()) for outcome, count in ways.items()}


def mean_of(chances):
    return sum(outcome * chance for outcome, chance in chances.items())


def variance_of(chances):
    return sum(outcome**2 * chance for outcome, chance in chances.items()) - mean_of(chances) ** 2


def total(*roll):
    return sum(roll)


def falling(roll):
    return sorted(roll, reverse=True)


def sizes(roll):
    return falling(Counter(roll).values())


def longest_run(roll):
    lengths = range(1, len(roll) + 1)
    return max(length for start in roll for length in lengths if all(start + i in roll for i in range(length)))


def once(faces, first, spare):
    return spare if first in faces else first


def twice(first_faces, second_faces, a, b, c, d):
    """`ro` after `ro`: the second rolls the whole of the die that the first made."""
    return once(second_faces, once(first_faces, a, b), once(first_faces, c, d))


def chain(faces, *rolls):
    """The dice that one exploding die becomes, if it has only these rolls to draw on."""
    stop = next((place for place, face in enumerate(rolls) if face not in faces), len(rolls))
    return list(rolls[: stop + 1])


def chains(faces, rolls, length):
    return [chain(faces, *rolls[start : start + length]) for start in range(0, len(rolls), length)]


def exploded(faces, rolls, length):
    return [face for dice in chains(faces, rolls, length) for face in dice]


def compounded(faces, rolls, length):
    return [sum(dice) for dice in chains(faces, rolls, length)]


DICE = {
    "3d6": ([D6] * 3, total),
    "d20": ([D20], total),
    "d%": ([range(1, 101)], total),
    "4dF": ([FUDGE] * 4, total),
    "0d6": ([], total),
    "2d{1,2,2,3,3,4}": ([[1, 2, 2, 3, 3, 4]] * 2, total),
    "d{0..9}": ([range(10)], total),
    "d{-2..1, 0..2}": ([[-2, -1, 0, 1, 0, 1, 2]], total),
    "d{1:1, 2:1, 6:5/2}": ([[1, 1, 2, 2, 6, 6, 6, 6, 6]], total),
    "d{1:0.1, 2:0.3, 3:0}": ([[1, 2, 2, 2]], total),
    "d{1..3:5, 6}": ([[1, 2, 3] * 5 + [6]], total),
    "d{1..3:5}": ([D3], total),
    "d{2:2, 1..3:3, 2}": ([[1, 2, 3] * 3 + [2] * 3], total),
    "2d{0.5, 1, 5/2}": ([[HALF, 1, 5 * HALF]] * 2, total),
    "(d3)d4": ([D3, D4, D4, D4], lambda n, *r: sum(r[:n])),
    "(d3 - 1)d4": ([D3, D4, D4], lambda n, *r: sum(r[: n - 1])),
    "2d(d2 + 1)": ([D2, D6, D6], lambda s, a, b: a % (s + 1) + b % (s + 1) + 2),
    "2d{d2, 5}": ([D2, D2, D2], lambda face, *r: sum(face if side == 1 else 5 for side in r)),
    "pool(d8, 2d6)": ([D8, D6, D6], total),
    "pool(d8, 2d6)kh1": ([D8, D6, D6], max),
    "pool(2d4, 3)kl2": ([D4, D4], lambda *r: sum(sorted([*r, 3])[:2])),
    "{d8, 2d6}kh1": ([D8, D6, D6], lambda a, b, c: max(a, b + c)),
    "kind({d4, 2d2, 3})": ([D4, D2, D2], lambda a, b, c: sizes([a, b + c, 3])[0]),
    "min(repeat(2, 3d3kh2))": ([D3] * 6, lambda *r: min(sum(falling(r[:3])[:2]), sum(falling(r[3:])[:2]))),
    "repeat(d2, d4 * 2)": ([D2, D4, D4], lambda n, *r: 2 * sum(r[:n])),
    "s = 2d4; repeat(3, s)": ([D4, D4], lambda *r: 3 * sum(r)),
}
MODIFIERS = {
    "4d6kh3": ([D6] * 4, lambda *r: sum(r) - min(r)),
    "4d4k3": ([D4] * 4, lambda *r: sum(r) - min(r)),
    "4d4dl1": ([D4] * 4, lambda *r: sum(r) - min(r)),
    "4d4d1": ([D4] * 4, lambda *r: sum(r) - min(r)),
    "3d4dl": ([D4] * 3, lambda *r: sum(r) - min(r)),
    "4d4dh1": ([D4] * 4, lambda *r: sum(r) - max(r)),
    "3d4dh": ([D4] * 3, lambda *r: sum(r) - max(r)),
    "2d20kl": ([D20] * 2, min),
    "2d20kh": ([D20] * 2, max),
    "4d4kl2": ([D4] * 4, lambda *r: sum(sorted(r)[:2])),
    "2d6kh5": ([D6] * 2, total),
    "2d6dl5 + d2": ([D2], total),
    "5d4dl1dh2": ([D4] * 5, lambda *r: sum(sorted(r)[1:3])),
    "5d4kh3kl2": ([D4] * 5, lambda *r: sum(falling(r)[1:3])),
    "3d4kh(d2)": ([D2, D4, D4, D4], lambda keep, *r: sum(falling(r)[:keep])),
    "2d6ro1": ([D6] * 4, lambda a, b, c, d: once([1], a, b) + once([1], c, d)),
    "d6ro<3": ([D6] * 2, lambda *r: once([1, 2], *r)),
    "d6ro<=3": ([D6] * 2, lambda *r: once([1, 2, 3], *r)),
    "d6ro>4": ([D6] * 2, lambda *r: once([5, 6], *r)),
    "d6ro>=4": ([D6] * 2, lambda *r: once([4, 5, 6], *r)),
    "d6ro=4": ([D6] * 2, lambda *r: once([4], *r)),
    "d6ro2..4": ([D6] * 2, lambda *r: once([2, 3, 4], *r)),
    "d6ro[1,5]": ([D6] * 2, lambda *r: once([1, 5], *r)),
    "d6ro(d2)": ([D2, D6, D6], lambda face, *r: once([face], *r)),
    "d6ro1ro2": ([D6] * 4, lambda *r: twice([1], [2], *r)),
    "d6ro2ro1": ([D6] * 4, lambda *r: twice([2], [1], *r)),
    "pool(d4,d2)ro1ro2": ([D4] * 4 + [D2] * 4, lambda *r: twice([1], [2], *r[:4]) + twice([1], [2], *r[4:])),
    "2d6rr1": ([[2, 3, 4, 5, 6]] * 2, total),
    "2d6rr1rr4": ([[2, 3, 5, 6]] * 2, total),
    "2d6rr[1,4]": ([[2, 3, 5, 6]] * 2, total),
    "d6rr3..4": ([[1, 2, 5, 6]], total),
    "d{1,1,2,3,3}rr>2": ([[1, 1, 2]], total),
    "d4rr1ro2": ([[2, 3, 4]] * 2, lambda *r: once([2], *r)),
    "d4ro1rr2": ([D4] * 2, lambda *r: None if once([1], *r) == 2 else once([1], *r)),
    "2d4ro1kl1": ([D4] * 4, lambda a, b, c, d: min(once([1], a, b), once([1], c, d))),
    "2d4kl1ro1": ([D4] * 3, lambda a, b, spare: once([1], min(a, b), spare)),
    "r = 2d4; (r)ro1 - r": ([D4] * 4, lambda a, b, c, d: once([1], a, c) + once([1], b, d) - a - b),
    "r = d4; (r)rr<3 * r": ([D4, [3, 4]], lambda a, spare: once([1, 2], a, spare) * a),
    "4d6cs>=5": ([D6] * 4, lambda *r: r.count(5) + r.count(6)),
    "4d4kl2cs2": ([D4] * 4, lambda *r: sorted(r)[:2].count(2)),
}
STATISTICS = {
    "sum(3d6)": ([D6] * 3, total),
    "max(3d6)": ([D6] * 3, max),
    "min(3d6)": ([D6] * 3, min),
    "min(d6, d8, 3)": ([D6, D8], lambda a, b: min(a, b, 3)),
    "max(2d4, d6)": ([D4, D4, D6], lambda a, b, c: max(a + b, c)),
    "highest(4d6, 2)": ([D6] * 4, lambda *r: falling(r)[1]),
    "lowest(4d6, 2)": ([D6] * 4, lambda *r: sorted(r)[1]),
    "lowest(3d4, d3)": ([D3, D4, D4, D4], lambda place, *r: sorted(r)[place - 1]),
    "count(3d6, 6)": ([D6] * 3, lambda *r: r.count(6)),
    "count(3d6, =2)": ([D6] * 3, lambda *r: r.count(2)),
    "count(3d6, >=5)": ([D6] * 3, lambda *r: sum(face >= 5 for face in r)),
    "count(3d6, >5)": ([D6] * 3, lambda *r: sum(face > 5 for face in r)),
    "count(3d6, <=2)": ([D6] * 3, lambda *r: sum(face <= 2 for face in r)),
    "count(3d6, <2)": ([D6] * 3, lambda *r: sum(face < 2 for face in r)),
    "count(3d6, >5/2)": ([D6] * 3, lambda *r: sum(face > 2 for face in r)),
    "count(3d6, 2..5)": ([D6] * 3, lambda *r: sum(2 <= face <= 5 for face in r)),
    "count(3d6, [1,5])": ([D6] * 3, lambda *r: sum(face in (1, 5) for face in r)),
    "count(3d6,[1..5,2])": ([D6] * 3, lambda *r: sum(face <= 5 for face in r)),
    "count(3d6, [4..5, 1..2, 2..4])": ([D6] * 3, lambda *r: sum(face <= 5 for face in r)),
    "count(3d6, [3, 3, 6..9])": ([D6] * 3, lambda *r: sum(face in (3, 6) for face in r)),
    "count(3d{0.5, 1, 1.5, 3}, 1..2)": ([[HALF, 1, 3 * HALF, 3]] * 3, lambda *r: sum(1 <= face <= 2 for face in r)),
    "count(3d4, >d4)": ([D4] * 4, lambda bar, *r: sum(face > bar for face in r)),
    "kind(5d4)": ([D4] * 5, lambda *r: sizes(r)[0]),
    "kind(4d{1,1,2,3})": ([[1, 1, 2, 3]] * 4, lambda *r: sizes(r)[0]),
    "kind(pool(2d4, 2d6))": ([D4, D4, D6, D6], lambda *r: sizes(r)[0]),
    "kind(5d4kh3)": ([D4] * 5, lambda *r: sizes(falling(r)[:3])[0]),
    "kind((d2 - 1)d6)": ([D2], lambda n: n - 1),
    "sets(5d4, 2)": ([D4] * 5, lambda *r: sum(size >= 2 for size in sizes(r))),
    "sets(6d3, 3)": ([D3] * 6, lambda *r: sum(size >= 3 for size in sizes(r))),
    "pattern(5d4) == [3,2]": ([D4] * 5, lambda *r: sizes(r) == [3, 2]),
    "pattern(5d4) != [2,2,1]": ([D4] * 5, lambda *r: sizes(r) != [2, 2, 1]),
    "pattern(5d4) > [3,1,1]": ([D4] * 5, lambda *r: sizes(r) > [3, 1, 1]),
    "pattern(4d4) in [[2,2], [3,1]]": ([D4] * 4, lambda *r: sizes(r) in ([2, 2], [3, 1])),
    "distinct(4d6)": ([D6] * 4, lambda *r: len(set(r))),
    "straight(4d6)": ([D6] * 4, lambda *r: longest_run(r)),
    "straight(4d{1,2,4,5,6})": ([[1, 2, 4, 5, 6]] * 4, lambda *r: longest_run(r)),
    "straight(4d{0.5,1,1.5,2,2.5})": ([[HALF * i for i in D5]] * 4, lambda *r: longest_run(r)),
}
ARITHMETIC_AND_LOGIC = {
    "d6 / 2": ([D6], lambda a: Fraction(a, 2)),
    "d6 / d4": ([D6, D4], Fraction),
    "d6 // 2": ([D6], lambda a: a // 2),
    "(d6 - 4) // d3": ([D6, D3], lambda a, b: (a - 4) // b),
    "d6 // -4": ([D6], lambda a: a // -4),
    "floor((d6 - 3) / 2)": ([D6], lambda a: floor(Fraction(a - 3, 2))),
    "ceil((d6 - 3) / 2)": ([D6], lambda a: ceil(Fraction(a - 3, 2))),
    "abs(d6 - d6)": ([D6, D6], lambda a, b: abs(a - b)),
    "-d4 + +d6 * d3 - 1 - d2": ([D4, D6, D3, D2], lambda a, b, c, d: -a + b * c - 1 - d),
    "12 / d3 / 2 * d2": ([D3, D2], lambda a, b: Fraction(6, a) * b),
    "0.1 * d4": ([D4], lambda a: Fraction(a, 10)),
    "2d6 == 5": ([D6, D6], lambda a, b: a + b == 5),
    "2d6 = 5": ([D6, D6], lambda a, b: a + b == 5),
    "2d6 != 4": ([D6, D6], lambda a, b: a + b != 4),
    "d6 < d4": ([D6, D4], lambda a, b: a < b),
    "d6 <= d4": ([D6, D4], lambda a, b: a <= b),
    "d6 > d4": ([D6, D4], lambda a, b: a > b),
    "d6 >= d4": ([D6, D4], lambda a, b: a >= b),
    "3d4>7": ([D4] * 3, lambda *r: sum(r) > 7),
    "7 - 2 * d6 >= 0": ([D6], lambda a: 7 - 2 * a >= 0),
    "3 <= 2d6 <= 5": ([D6, D6], lambda a, b: 3 <= a + b <= 5),
    "d4 < d6 <= d8": ([D4, D6, D8], lambda a, b, c: a < b <= c),
    "2d6 in [7,11]": ([D6, D6], lambda a, b: a + b in (7, 11)),
    "2d6 in [2..9, 4]": ([D6, D6], lambda a, b: a + b <= 9),
    "2d6 not in 4..6": ([D6, D6], lambda a, b: not 4 <= a + b <= 6),
    "d6 in d2..d6": ([D6, D2, D6], lambda a, low, high: low <= a <= high),
    "(d6 > 2) + 2 * (d4 == 1)": ([D6, D4], lambda a, b: (a > 2) + 2 * (b == 1)),
    "not d6 > 2 and d4 == 1 or d8 == 8": ([D6, D4, D8], lambda a, b, c: (a <= 2 and b == 1) or c == 8),
    "d8 == 8 or d6 > 2 and d4 == 1": ([D6, D4, D8], lambda a, b, c: c == 8 or (a > 2 and b == 1)),
    "if d20 >= 12 then 2d6 else 0": ([D20, D6, D6], lambda a, b, c: b + c if a >= 12 else 0),
    "max(if d3 == 1 then 2d4 else 1d6)": ([D3, D4, D4, D6], lambda a, b, c, d: max(b, c) if a == 1 else d),
    "2 × D6 − d4 – 1 ≠ 3": ([D6, D4], lambda a, b: 2 * a - b - 1 != 3),
    "2 ≤ 2 d 4\u00a0≥ 4": ([D4, D4], lambda a, b: a + b >= 4),
}
NAMES = {
    "r = 4d6; kind(r) >= 3 and r > 15": ([D6] * 4, lambda *r: sizes(r)[0] >= 3 and sum(r) > 15),
    "r = d6; r * r - d6": ([D6, D6], lambda a, b: a * a - b),
    "r = 4d4; rkh2 - rkl1": ([D4] * 4, lambda *r: sum(falling(r)[:2]) - min(r)),
    "r = 2d4; pool(r, r)kh3": ([D4] * 2, lambda *r: 2 * max(r) + min(r)),
    "n = d3; n d4 - n": ([D3, D4, D4, D4], lambda n, *r: sum(r[:n]) - n),
    "hit = d6 > 2; if hit then d4 + hit else 0": ([D6, D4], lambda a, b: b + 1 if a > 2 else 0),
    "r = 4d4; count(r, max(r))": ([D4] * 4, lambda *r: r.count(max(r))),
    "r = 4d6; count(r, >=5) - count(r, 1)": ([D6] * 4, lambda *r: r.count(5) + r.count(6) - r.count(1)),
    "a = 3d4; b = 2d4; count(a, >max(b))": ([D4] * 5, lambda *r: sum(face > max(r[3:]) for face in r[:3])),
    "a = 3d4; b = 2d4; (highest(a, 1) > highest(b, 1)) + (highest(a, 2) > highest(b, 2))": (
        [D4] * 5,
        lambda *r: sum(a > b for a, b in zip(falling(r[:3]), falling(r[3:]))),
    ),
    "r = 4d3; max(10 * count(r, 1) + 1, 10 * count(r, 2) + 2, 10 * count(r, 3) + 3)": (
        [D3] * 4,
        lambda *r: max(10 * r.count(face) + face for face in D3),
    ),
    "r = 2d6; r given max(r) == 6": ([D6, D6], lambda *r: sum(r) if 6 in r else None),
    "r = 3d4; r given max(r) == 4 given min(r) > 1": ([D4] * 3, lambda *r: sum(r) if 4 in r and 1 not in r else None),
    "r = 2d6; r > 8 given min(r) < 4": ([D6, D6], lambda *r: sum(r) > 8 if min(r) < 4 else None),
    "r = d6 - 1; if r == 0 then 0 else 6 / r": ([range(6)], lambda r: Fraction(6, r) if r else 0),
    "r = d6 - 1; 6 / r given r > 0": ([D5], lambda r: Fraction(6, r)),
}
FINITE = DICE | MODIFIERS | STATISTICS | ARITHMETIC_AND_LOGIC | NAMES

# With depth 2, a die has three rolls to draw on.
TO_DEPTH_TWO = {
    "2d3!": ([D3] * 6, lambda *r: sum(exploded([3], r, 3))),
    "d6!>=5": ([D6] * 3, lambda *r: sum(chain([5, 6], *r))),
    "d6!>5": ([D6] * 3, lambda *r: sum(chain([6], *r))),
    "d6! >= 5": ([D6] * 3, lambda *r: sum(chain([6], *r)) >= 5),
    "d6![1,6]": ([D6] * 3, lambda *r: sum(chain([1, 6], *r))),
    "d6!4": ([D6] * 3, lambda *r: sum(chain([4], *r))),
    "dF!": ([FUDGE] * 3, lambda *r: sum(chain([1], *r))),
    "2d3!kh2": ([D3] * 6, lambda *r: sum(falling(exploded([3], r, 3))[:2])),
    "2d3!!kh1": ([D3] * 6, lambda *r: max(compounded([3], r, 3))),
    "min(2d3!!>=2)": ([D3] * 6, lambda *r: min(compounded([2, 3], r, 3))),
    "count(2d3!, >=2)": ([D3] * 6, lambda *r: sum(face >= 2 for face in exploded([3], r, 3))),
    "count(2d3!!, >=4)": ([D3] * 6, lambda *r: sum(face >= 4 for face in compounded([3], r, 3))),
    "kind(2d3!)": ([D3] * 6, lambda *r: sizes(exploded([3], r, 3))[0]),
    "kind(2d3!!)": ([D3] * 6, lambda *r: sizes(compounded([3], r, 3))[0]),
    "d3ro1!": ([D3] * 6, lambda *r: sum(chain([3], *(once([1], *r[i : i + 2]) for i in (0, 2, 4))))),
    "d3!ro1": ([D3] * 4, lambda spare, *r: sum(once([1], face, spare) for face in chain([3], *r))),
    "2d4kl1!": ([D4] * 4, lambda a, b, *r: sum(chain([4], min(a, b), *r))),
    "r = d4; (r)!! - r": ([D4] * 3, lambda *r: sum(chain([4], *r)) - r[0]),
}
# A chain that uses up its rolls has already settled each of these events.
ENDLESS_EVENTS = {
    "d4! >= 11": ([D4] * 3, lambda *r: sum(chain([4], *r)) >= 11),
    "2d3! == 7": ([D3] * 6, lambda *r: sum(exploded([3], r, 3)) == 7),
    "d4!>=3 < 9": ([D4] * 3, lambda *r: sum(chain([3, 4], *r)) < 9),
    "max(2d3!!) >= 8": ([D3] * 6, lambda *r: max(compounded([3], r, 3)) >= 8),
    "2d3!kh2 == 5": ([D3] * 6, lambda *r: sum(falling(exploded([3], r, 3))[:2]) == 5),
    "count(2d3!, >=2) >= 3": ([D3] * 6, lambda *r: sum(face >= 2 for face in exploded([3], r, 3)) >= 3),
    "d4!! > d8": ([D8, D4, D4, D4], lambda bar, *r: sum(chain([4], *r)) > bar),
}


def hold(question, expected, **options):
    """Each of these calls can take its own way through the planner."""
    assert dict(xd.distribution(question, **options)) == expected
    assert xd.mean(question, **options) == mean_of(expected)
    assert xd.variance(question, **options) == variance_of(expected)
    if all(isinstance(outcome, bool) for outcome in expected):
        assert xd.probability(question, **options) == expected[True]


@BOTH_METHODS
@pytest.mark.parametrize("question", FINITE)
def test_a_finite_form(question, method):
    hold(question, law(*FINITE[question]), method=method)


@BOTH_METHODS
@pytest.mark.parametrize("question", TO_DEPTH_TWO)
def test_an_explosion_to_a_depth(question, method):
    hold(question, law(*TO_DEPTH_TWO[question]), method=method, depth=2)


@pytest.mark.parametrize("question", ENDLESS_EVENTS)
def test_an_event_of_endless_dice(question):
    hold(question, law(*ENDLESS_EVENTS[question]))


@pytest.mark.parametrize("question", [*DICE, *MODIFIERS, *STATISTICS])
def test_every_threshold_of_a_form(question):
    expected = law(*FINITE[question])
    names, semicolon, value = question.rpartition(";")
    for bar in sorted(expected)[:12]:
        at_least = sum(chance for outcome, chance in expected.items() if outcome >= bar)
        assert xd.probability(f"{names}{semicolon} ({value}) + 0 >= {bar + 0}") == at_least


@BOTH_METHODS
def test_modifiers_reach_the_members_of_a_pool_in_order(method):
    first, second = (mean_of(law([die] * 4, lambda *r: twice([1], [2], *r))) for die in (D4, D6))
    assert xd.mean("pool(d4,d6)ro1ro2", method=method) == first + second


@BOTH_METHODS
@pytest.mark.parametrize(
    ("question", "values", "dice", "rule"),
    [
        ("n d6", {"n": 2}, [D6] * 2, total),
        ("nd6", {"n": 2}, [D6] * 2, total),
        ("(2*n)d4", {"n": 2}, [D4] * 4, total),
        ("3d(s)", {"s": 5}, [D5] * 3, total),
        ("4d4kh(k)", {"k": 2}, [D4] * 4, lambda *r: sum(falling(r)[:2])),
        ("2d{1:p, 0:1-p}", {"p": "0.2"}, [[1, 0, 0, 0, 0]] * 2, total),
        ("3d6cs>=t", {"t": 5}, [D6] * 3, lambda *r: sum(face >= 5 for face in r)),
    ],
)
def test_a_parameter(question, values, dice, rule, method):
    hold(question, law(dice, rule), method=method, **values)


@BOTH_METHODS
def test_a_mean_or_variance_as_the_question(method):
    scores, high = law(*MODIFIERS["4d6kh3"]), law([D6, D6], lambda *r: sum(r) if sum(r) > 7 else None)
    assert xd.mean("mean(4d6kh3)", method=method) == mean_of(scores)
    assert xd.variance("r = 2d6; variance(r given r > 7)", method=method) == variance_of(high)


@BOTH_METHODS
def test_patterns_as_outcomes(method):
    assert dict(xd.distribution("pattern(5d4)", method=method)) == law([D4] * 5, lambda *r: tuple(sizes(r)))


def test_sorted_rolls():
    assert dict(xd.rolls("pool(2d4, d6)kh2")) == law([D4, D4, D6], lambda *r: tuple(sorted(r)[1:]))
