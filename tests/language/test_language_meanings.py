"""Each form of definitions, labels, tuples and pools, against brute force that owes the package nothing."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, groupby, permutations, product

import pytest

import exactdice as xd

METHODS = pytest.mark.parametrize("method", ["enumerate", None])


def law(rule, cases):
    found = Counter(rule(*case) for case in cases)
    found.pop(None, 0)  # Ruled out by a `given`.
    return {value: Fraction(ways, found.total()) for value, ways in found.items()}


def dice(*sides):
    return list(product(*(range(1, side + 1) if isinstance(side, int) else side for side in sides)))


def dealt(bag, cards):
    return list(permutations(bag, cards))


def runs(roll):
    groups = groupby(enumerate(sorted(set(roll))), lambda pair: pair[1] - pair[0])
    return [[face for _, face in group] for _, group in groups]


def cancelled(roll, others):
    left = list(roll)
    for face in others:
        if face in left:
            left.remove(face)
    return left


def paired(left, right):
    return zip(sorted(left, reverse=True), sorted(right, reverse=True))


RED = "def red = d{'hit':2, 2*'hit', 'hit' + 'shield', 0}; "
RED_FACES = ["h", "h", "hh", "hs", ""]
BAG = "bag = {'gold':3, 'skull':2}; a = draw(2, bag); "
CARDS = "def cards = {(r, s) for r in 1..3 for s in ['c', 'h']}; "

CASES = [
    # Definitions.
    ("def one = d4; one - one", lambda a, b: a - b, dice(4, 4)),
    ("def twice(x) = x + x; twice(d4)", lambda a: 2 * a, dice(4)),
    ("def spread(p) = max(p) - min(p); spread(3d4)", lambda *r: max(r) - min(r), dice(4, 4, 4)),
    ("def f(x) = g(x) * x; def g(x) = x + d2; f(d3)", lambda a, b: (a + b) * a, dice(3, 2)),
    ("def f(x, y) = if x > 1 then y else 0; r = d3; f(r, 6 / (r - 1))", lambda r: [0, 6, 3][r - 1], dice(3)),
    (
        "def f(p, q) = if d2 == 1 then p else q; max(f(2d3, 1d4))",
        lambda c, a, b, d: [max(a, b), d][c - 1],
        dice(2, 3, 3, 4),
    ),
    ("def f(p, q) = if d2 == 1 then p else q; f(2d3, 7)", lambda c, a, b: [a + b, 7][c - 1], dice(2, 3, 3)),
    ("r = d3; (r = r * d2; s = r + 1; r * s) - r", lambda r, a: r * a * (r * a + 1) - r, dice(3, 2)),
    ("def pair = 2d2; max(2 pair)", lambda a, b, c, d: max(a + b, c + d), dice(2, 2, 2, 2)),
    ("def best = 2d3kh1; (d2) best", lambda n, *r: max(r[:2]) + (n - 1) * max(r[2:]), dice(2, 3, 3, 3, 3)),
    ("def pair = 2d2; (1 pair)!", lambda a, b, c, d: a + b + (c + d if a + b == 4 else 0), dice(2, 2, 2, 2)),
    ("def pair = 2d3; (pair)ro1", lambda a, b, c, d: (c if a == 1 else a) + (d if b == 1 else b), dice(3, 3, 3, 3)),
    ("def f(p) = (p)ro1 - p; f(d4)", lambda a, b: b - 1 if a == 1 else 0, dice(4, 4)),
    ("def f(n) = d(n); r = f(d2 + 1); (r)ro1", lambda n, a, b: (a % (n + 1) or b % (n + 1)) + 1, dice(2, 6, 6)),
    ("d4 # and no more", lambda a: a, dice(4)),
    # Labels and symbols.
    ("r = d4; if r == 1 then 'bust' else r // 2", lambda r: "bust" if r == 1 else r // 2, dice(4)),
    (
        "x = if d3 == 1 then 'bust' else d2; if x == 'bust' then 0 else x + 1",
        lambda a, b: (a > 1) * (b + 1),
        dice(3, 2),
    ),
    ("d{'a', 'b', 1, 5} in ['a', 0..2]", lambda a: int(a in (1, 3)), dice(4)),
    (RED + "count(3 red, 'hit')", lambda *r: "".join(r).count("h"), dice(*[RED_FACES] * 3)),
    (RED + "count(2 red, 2*'hit')", lambda *r: r.count("hh"), dice(RED_FACES, RED_FACES)),
    (RED + "count(2 red, 0)", lambda *r: r.count(""), dice(RED_FACES, RED_FACES)),
    (RED + "count(red + red, ['hit', 'shield'])", lambda a, b: len(a + b), dice(RED_FACES, RED_FACES)),
    (RED + "count((1 red)ro['shield'], 'hit')", lambda a, b: (b if "s" in a else a).count("h"), dice(*[RED_FACES] * 2)),
    (RED + "size((1 red)!['hit'])", lambda a: 1 + ("h" in a), dice(RED_FACES)),
    ("2d{'a', 'b', 0}", lambda a, b: [0, "a", "2*a", "b", "a + b", "", "2*b"][a + b], dice([0, 1, 3], [0, 1, 3])),
    ("(d3 - 1) * 'a'", lambda a: [0, "a", "2*a"][a - 1], dice(3)),
    ("kind(3d{'a', 'b', 1})", lambda *r: max(map(r.count, r)), dice(3, 3, 3)),
    # Tuples.
    ("r = 2d3; (min(r), r)", lambda *r: (min(r), sum(r)), dice(3, 3)),
    ("a, b = (r = 2d4; (min(r), max(r))); b - a", lambda a, b: abs(a - b), dice(4, 4)),
    ("(d3, d2) < (d3, d2)", lambda *r: int(r[:2] < r[2:]), dice(3, 2, 3, 2)),
    ("max(2d{(1, 5), (2, 0), (2, 1)})", max, dice(*[[(1, 5), (2, 0), (2, 1)]] * 2)),
    ("max(2d{(1, 'z'), (1, 'a'), (1, 9)})", lambda *r: (1, [9, "z", "a"][max(r) - 1]), dice(3, 3)),
    # Pools and loops.
    ("size({}) + {1..d3:2}", lambda a: a * (a + 1), dice(3)),
    ("{d4:3}", lambda a: 3 * a, dice(4)),
    ("{max(x, 3) for x in 3d4}", lambda *r: sum(max(x, 3) for x in r), dice(4, 4, 4)),
    ("{x * d2 for x in 2d3}", lambda a, b, c, d: a * c + b * d, dice(3, 3, 2, 2)),
    ("r = 3d4; size({x for x in r if x > min(r)})", lambda *r: 3 - r.count(min(r)), dice(4, 4, 4)),
    ("{x for x in 1..2 if d2 == 1}", lambda a, b: (a == 1) + 2 * (b == 1), dice(2, 2)),
    ("{f for f in 2..d3}", lambda a: sum(range(2, a + 1)), dice(3)),
    ("{x * y for x in [1, 3] for y in 1d3}", lambda a, b: a + 3 * b, dice(3, 3)),
    ("max(pool(2d3 for x in 1..2))", max, dice(3, 3, 3, 3)),
    ("max({2d3 for x in 1..2})", lambda a, b, c, d: max(a + b, c + d), dice(3, 3, 3, 3)),
    ("max(0, x for x in 2d4 if x < 4)", lambda *r: max([0, *(x for x in r if x < 4)]), dice(4, 4)),
    (
        "r = 3d4; max(10*count(r, f) + f for f in faces(r))",
        lambda *r: max(10 * r.count(f) + f for f in r),
        dice(4, 4, 4),
    ),
    ("faces(3d4)", lambda *r: sum(set(r)), dice(4, 4, 4)),
    (
        "any(x == 3 for x in 2d4) + 2*all(x > 1 for x in 2d3)",
        lambda a, b, *r: (3 in (a, b)) + 2 * (1 not in r),
        dice(4, 4, 3, 3),
    ),
    ("3d3 without 2d3", lambda *r: sum(cancelled(r[:3], r[3:])), dice(*[3] * 5)),
    (
        "sum(x > y for x, y in pairs(3d3, 2d4))",
        lambda *r: sum(x > y for x, y in paired(r[:3], r[3:])),
        dice(3, 3, 3, 4, 4),
    ),
    ("max(sum(x) for x in runs(4d5))", lambda *r: max(map(sum, runs(r))), dice(*[5] * 4)),
    ("sum(x == 5 for x in subsets(4d4, 2))", lambda *r: sum(a + b == 5 for a, b in combinations(r, 2)), dice(*[4] * 4)),
    (
        "sum(x == 3 for x in subsets(3d3))",
        lambda *r: sum(sum(x) == 3 for n in range(4) for x in combinations(r, n)),
        dice(3, 3, 3),
    ),
    ("sum(1 for x in subsets((d3)d2, 2))", lambda n: [0, 1, 3][n - 1], dice(3)),
    # Draws.
    ("draw(2, {1..3:2})", lambda a, b: a + b, dealt([1, 1, 2, 2, 3, 3], 2)),
    ("r = 3d3; r - draw(2, r)", lambda left, *r: r[left - 1], dice(3, 3, 3, 3)),
    (
        BAG + "b = draw(2, bag without a); count(b, 'gold') - count(a, 'gold')",
        lambda a, b, c, d: c + d - a - b,
        dealt([1, 1, 1, 0, 0], 4),
    ),
    (
        BAG + "count(a, 'gold') given draw(1, bag without a) == 'skull'",
        lambda a, b, c: None if c else a + b,
        dealt([1, 1, 1, 0, 0], 3),
    ),
    (
        "bag = {1..4}; a = draw(2, bag); draw(1, bag without a) == draw(1, bag without a)",
        lambda a, b: int(a == b),
        dice(2, 2),
    ),
    (
        CARDS + "h = draw(3, cards); (kind(r for r, s in h), kind(s for r, s in h))",
        lambda *h: tuple(max(Counter(part).values()) for part in zip(*h)),
        dealt(dice(3, "ch"), 3),
    ),
    # Arithmetic.
    ("(d6 - 3) % (d2 * 5 - 7)", lambda a, b: (a - 3) % (b * 5 - 7), dice(6, 2)),
    ("-d3 ^ (d4 - 2)", lambda a, b: -(Fraction(a) ** (b - 2)), dice(3, 4)),
    ("2 ^ d2 ^ d2 + 0 ^ 0", lambda a, b: 2**a**b + 1, dice(2, 2)),
    ("round((d7 - 4) / 2)", lambda a: [-2, -1, -1, 0, 1, 1, 2][a - 1], dice(7)),
    ("d2 * 1e-2", lambda a: Fraction(a, 100), dice(2)),
]

MISTAKES = [
    ("d{1, 'a'} + 1", "needs a number, and this can be 'a'"),
    ("2d{1, 'a'}", "needs a number"),
    ("2d{(1, 2), (2, 1)}", "needs a number"),
    ("d{1, 'a'} < 2", "needs a number|needs an order"),
    ("count(2d{1, 'a'}, >=1)", "needs a number"),
    ("straight(2d{1, 'a'})", "needs a number"),
    ("max(2d{1, 'a'})", "needs an order"),
    ("2d{1, 'a'}kh1", "needs an order"),
    ("def f(p) = max(p); f(d6 + 1)", "needs a pool"),
    ("def f(x) = if x then 1 else 0; f(d3)", "needs an event"),
    ("a, b = d{(1, 2), (1, 2, 3)}; a", "tuple of 2"),
    ("draw(d4, {1..3})", "draws 4 from a pool that can have only 3"),
    ("2 ^ (d2 / 2)", "exponent must be a whole number"),
    ("(d2 - 1) ^ -1", "division by zero"),
    ("d6 % (d2 - 1)", "division by zero"),
    ("{x for x in 1..d3 / 2}", "whole number"),
]


@METHODS
@pytest.mark.parametrize(("question", "rule", "cases"), CASES, ids=[case[0] for case in CASES])
def test_each_form_equals_brute_force(question, rule, cases, method):
    assert dict(xd.distribution(question, method=method, depth=1)) == law(rule, cases)


@METHODS
@pytest.mark.parametrize(("question", "words"), MISTAKES)
def test_a_mistake_names_its_cause(question, words, method):
    with pytest.raises(xd.DiceError, match=words):
        xd.distribution(question, method=method)


@METHODS
def test_outcomes_come_in_listing_order(method):
    found = xd.distribution("d{'z', (2, 'a'), 3, 'a', (2, 'z'), (2, 7), -1}", method=method)
    assert list(found) == [-1, 3, "z", "a", (2, 7), (2, "z"), (2, "a")]


@METHODS
@pytest.mark.parametrize("ask", [xd.mean, xd.variance])
@pytest.mark.parametrize("question", ["if d6 > 3 then 'hit' else 0", "def f(x) = x; f((d2, 1))"])
def test_only_numbers_have_moments(ask, question, method):
    with pytest.raises(xd.DiceError, match="needs a number"):
        ask(question, method=method)


@METHODS
def test_a_distribution_is_a_definition(method):
    red = xd.Distribution({"hit": 2, 0: 1})
    found = xd.distribution("count(2 red, 'hit') + count(red, 'hit')", red=red, method=method)
    assert dict(found) == law(lambda *r: sum(r), dice(*[[1, 1, 0]] * 3))


@pytest.mark.parametrize(
    "question",
    [
        "draw(7, {1..52})",
        "size({1..1000000000})",
        "size({1:1000000000})",
        "sum(1 for x in subsets({1..60}))",
        "sum(1 for x in subsets({1:60}, 30))",
        "sum(x * y for x in 1..100000 for y in 1..100000)",
        "d6 ^ 1000000000000",
    ],
)
def test_too_long_a_list_is_refused(question):
    with pytest.raises(xd.LimitError):
        xd.distribution(question, method="enumerate", limit=0.02)


@METHODS
def test_a_card_shows_the_symbols_of_its_members(method):
    question = "count(draw(2, {(r, s) for r in 1..3 for s in ['h', 'c']}), 'h')"
    assert dict(xd.distribution(question, method=method)) == {0: Fraction(1, 5), 1: Fraction(3, 5), 2: Fraction(1, 5)}


def test_equal_distributions_are_the_same_die():
    written = xd.Distribution({"2*hit": 1, "hit + shield": 1})
    assert xd.mean("count(2 red, 'hit')", red=written) == 3
    assert xd.probability("red == 'hit + shield'", red=written) == Fraction(1, 2)


def test_every_tool_takes_a_distribution():
    coin = xd.Distribution({0: 1, 1: 1})
    assert xd.table("n coin >= k", n=range(1, 4), k=[1, 2], coin=coin)[3, 2] == Fraction(1, 2)
    assert xd.solve("n coin >= 1", "n", at_least="90%", coin=coin) == 4
    assert xd.verify(lambda n: n / 2, "mean(n coin)", n=range(1, 4), coin=coin).ok


def test_dice_in_an_if_are_rolled_for_each_die_without_listing():
    found = xd.distribution("sum(d3 for x in 20d6 if x >= 3 and d6 >= 4)")
    assert (found[0], found[60], found.mean) == (Fraction(2, 3) ** 20, Fraction(1, 9) ** 20, Fraction(40, 3))


def test_the_best_tuple_needs_no_listing():
    found = xd.distribution("r = 14d10; max((count(r, f), f) for f in faces(r))")
    assert (found[14, 3], found[13, 3]) == (Fraction(1, 10**14), Fraction(14 * 9, 10**14))


@pytest.mark.parametrize(
    ("question", "hint"),
    [
        ("draw(3, [1,2,3,4])", "`{1,2,3,4}`"),
        ("draw({1..10}, 3)", "`draw(3, {1..10})`"),
        ("r = 4d6; r without min(r)", "`without {min(r)}`"),
        ("6 in 3d6", "`count(3d6, 6) >= 1`"),
        ("red = d{'hit', 0}; count(3 red, 'hit')", "`def red = ...`"),
        ("def attack = d6 attack", "a `;` ends"),
        ("for x in 4d6: x + 1", "`{x + 1 for x in 4d6}`"),
        ("sum(1 if x > 3 else 0 for x in 4d6)", "`if x > 3 then 1 else 0`"),
        ("d6**2", "`^`"),
        ("r = 3d6; r[0]", "`highest(r, 2)`"),
        ("if d6 > 3 then hit else miss", "`'hit'`"),
    ],
)
def test_a_habit_gets_the_line_that_works(question, hint):
    with pytest.raises(xd.DiceError) as caught:
        xd.distribution(question)
    assert hint in str(caught.value)


def test_unequal_to_a_label_counts_the_dice_without_that_symbol():
    question = "count(2d{2*'a', 'b', 'a' + 'b'}, != 'a')"
    expected = {0: Fraction(4, 9), 1: Fraction(4, 9), 2: Fraction(1, 9)}
    assert dict(xd.distribution(question)) == expected
    assert dict(xd.distribution(question, method="enumerate")) == expected
