"""Every method against the enumerator, and the enumerator against brute force."""

from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

import exactdice as xd
from exactdice.algebra.die import weighted
from exactdice.engine.counting import order
from oracles import brute, kind, tower

dice = st.one_of(
    st.integers(1, 7).map("d{}".format),
    st.just("dF"),
    st.lists(st.integers(-3, 6), min_size=1, max_size=5).map(lambda faces: f"d{{{','.join(map(str, faces))}}}"),
    st.dictionaries(st.integers(0, 7), st.sampled_from(["1", "2", "1/3", "0.5"]), min_size=1, max_size=4).map(
        lambda weights: f"d{{{', '.join(f'{face}:{weight}' for face, weight in weights.items())}}}"
    ),
)
pools = st.builds("{}{}".format, st.integers(0, 6), dice)
tests = st.one_of(
    st.just(""), st.builds(" {} {}".format, st.sampled_from(["==", "!=", "<", "<=", ">", ">="]), st.integers(-1, 12))
)
COUNTING = ["partitions", "recursion", "generating-function", "sweep"]
SCOPES = {
    "{}": COUNTING,
    "count({}, >=2)": ["binomial", *COUNTING],
    "kind({})": COUNTING,
    "sets({}, 2)": COUNTING,
    "distinct({})": COUNTING,
    "{}kh2": ["sweep"],
    "straight({})": ["sweep"],
}


@pytest.mark.parametrize("shape", SCOPES)
@given(pools, tests)
def test_each_method_equals_the_enumerator(shape, pool, test):
    question = shape.format(pool) + test
    expected = xd.distribution(question, method="enumerate")
    for method in [None, *SCOPES[shape]]:
        assert xd.distribution(question, method=method) == expected, method


@given(pools)
def test_patterns_by_each_method(pool):
    expected = xd.distribution(f"pattern({pool})", method="enumerate")
    for method in [None, *COUNTING]:
        assert xd.distribution(f"pattern({pool})", method=method) == expected, method


@given(st.integers(1, 7), dice, st.integers(1, 8))
def test_binomial_takes_a_majority_of_a_kind_and_refuses_less(count, die, size):
    question = f"kind({count}{die}) >= {size}"
    if 2 * size > count:
        assert xd.probability(question, method="binomial") == xd.probability(question, method="enumerate")
    elif size > 1:
        with pytest.raises(xd.DiceError, match="two pairs twice"):
            xd.probability(question, method="binomial")


@given(st.integers(2, 7), dice, st.integers(1, 6), st.sampled_from(["kh", "kl", "dh", "dl"]))
def test_kept_totals(count, die, kept, mode):
    question = f"{count}{die}{mode}{kept}"
    assert xd.distribution(question) == xd.distribution(question, method="enumerate")


@given(
    st.dictionaries(st.integers(-3, 7), st.integers(1, 4), min_size=1, max_size=4), st.integers(1, 4), st.integers(1, 4)
)
def test_both_kernels_for_kept_totals(weights, kept, dropped):
    faces = ", ".join(f"{face}:{weight}" for face, weight in weights.items())
    expected = xd.distribution(f"{kept + dropped}d{{{faces}}}kh{kept}", method="enumerate")
    for kernel, number in ((order.keep_highest, kept), (order.drop_lowest, dropped)):
        found = kernel(kept + dropped, weighted(weights), number)
        assert expected == {total: Fraction(int(ways), int(found.total)) for total, ways in found.ways.items()}


@pytest.mark.parametrize(
    ("question", "rule", "sides"),
    [
        ("4d6kh3", lambda r: sum(r) - min(r), [6] * 4),
        ("kind(5d4)", kind, [4] * 5),
        ("d6 * d4 - d3", lambda r: r[0] * r[1] - r[2], [6, 4, 3]),
        ("d6 / d4", lambda r: Fraction(*r), [6, 4]),
        ("(d6 - 4) // d3", lambda r: (r[0] - 4) // r[1], [6, 3]),
        ("d6ro1", lambda r: r[1] if r[0] == 1 else r[0], [6, 6]),
        ("(d2)d4", lambda r: sum(r[1 : 1 + r[0]]), [2, 4, 4]),
        ("{d8, 2d4}kh1", lambda r: max(r[0], r[1] + r[2]), [8, 4, 4]),
        ("pool(d8, 2d4)kh2", lambda r: sum(r) - min(r), [8, 4, 4]),
        ("r = 3d4; if kind(r) >= 2 then -r else max(r)", lambda r: -sum(r) if kind(r) > 1 else max(r), [4] * 3),
        ("straight(4d6) >= 3", lambda r: int(any({a, a + 1, a + 2} <= set(r) for a in r)), [6] * 4),
        ("3 <= 2d4 < 6 or d2 == 1", lambda r: int(3 <= r[0] + r[1] < 6 or r[2] == 1), [4, 4, 2]),
    ],
)
def test_the_enumerator_and_the_planner_equal_brute_force(question, rule, sides):
    assert xd.distribution(question, method="enumerate") == brute(rule, *sides)
    assert xd.distribution(question) == brute(rule, *sides)


def test_large_questions_answer_within_the_default_limits():
    assert xd.probability("count(100000d6, 1) >= 2") == tower(100_000)
    assert xd.mean("1000000000d6") == 3_500_000_000
    middle = sum((-1) ** j * comb(2000, j) * comb(6999 - 6 * j, 1999) for j in range(834))
    assert xd.probability("2000d6 > 7000") == (1 - Fraction(middle, 6**2000)) / 2
    assert xd.distribution("3d1000kh2")[2000] == Fraction(3 * 999 + 1, 10**9)
    twenties = sum(comb(1000, k) * 19 ** (1000 - k) for k in range(100, 1001))
    assert xd.distribution("1000d20kh100")[2000] == Fraction(twenties, 20**1000)


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("sets(3d6, k)", 0),
        ("kind(3d6) >= k", 0),
        ("3d2kh(k) >= 3", 1),
        ("count(3d6, <k)", 3),
        ("straight(3d6) >= k", 0),
    ],
)
def test_a_setting_past_any_machine_word(question, value):
    assert xd.distribution(question, k=10**30) == {value: 1}


def test_the_birthday_problem():
    apart = Fraction(1)
    for person in range(23):
        apart *= Fraction(365 - person, 365)
    assert xd.probability("kind(23d365) >= 2") == 1 - apart


def test_a_method_that_does_not_apply_is_refused_with_the_reason():
    with pytest.raises(xd.DiceError, match="binomial method does not apply"):
        xd.distribution("3d6", method="binomial")
    with pytest.raises(xd.DiceError, match="did you mean `partitions`"):
        xd.distribution("3d6", method="partition")
