"""Bounds on huge counts, against exact fractions at small sizes and against mpmath at large ones."""

import decimal
import random
from fractions import Fraction
from itertools import islice
from math import comb, isqrt, perm

import mpmath
import pytest

import exactdice as xd
from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds import huge_counts
from exactdice.engine.bounds.narrowing import narrowing
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import ImpossibleGivenError, UndefinedError
from metering import work_before_refusal

HUGE = 10**12


def intervals(text, most, source=narrowing, **values):
    with limits.Meter():
        return list(islice(source(answer_to(text, "probability", values, None, None)), most))


def assert_closes_in(text, value, **values):
    """Every interval holds the value, and the last gives many digits both of it and of its distance from 1."""
    bounds = intervals(text, 3, **values)
    assert all(low <= value <= high for low, high in bounds), text
    assert bounds[-1].width * 10**40 <= min(value, 1 - value), text


def assert_agrees(text, value, digits=25):
    low, high = intervals(text, 2)[-1]
    for end in low, high:
        assert abs(mpmath.mpf(end.numerator) / end.denominator / value - 1) < mpmath.mpf(10) ** -digits, text


def binomial(n, hit, miss):
    return {k: comb(n, k) * hit**k * miss ** (n - k) for k in range(n + 1)}


def hypergeometric(n, hit, miss):
    return {k: comb(hit, k) * comb(miss, n - k) for k in range(n + 1)}


def chance(ways, holds):
    return Fraction(sum(count for k, count in ways.items() if holds(k)), sum(ways.values()))


def random_count(rng):
    n = rng.choice([64, 65, rng.randint(64, 600)])
    hit, miss = (rng.choice([1, 1, rng.randint(1, 9), rng.randint(1, 10**9)]) for _ in range(2))
    if rng.random() < 0.5:
        return f"count({n}d{{1:{hit}, 0:{miss}}}, 1)", binomial(n, hit, miss)
    hit, miss = hit * rng.choice([1, n]), miss + rng.choice([n, 2 * n - 1, max(n - hit, 0)])
    return f"count(draw({n}, {{1:{hit}, 0:{miss}}}), 1)", hypergeometric(n, hit, miss)


def random_condition(rng, ways):
    mode = max(ways, key=ways.get)
    a, b = sorted(rng.choice([mode + rng.randint(-15, 15), rng.randint(0, len(ways))]) for _ in range(2))
    return rng.choice(
        [
            (f"x >= {a}", lambda x: x >= a),
            (f"x < {b}", lambda x: x < b),
            (f"x != {a}", lambda x: x != a),
            (f"({a}) <= x <= {b}", lambda x: a <= x <= b),
            (f"x not in [{abs(a)}, {abs(b)}]", lambda x: x not in (abs(a), abs(b))),
            (f"1 - x / 7 > ({-a}) / 7", lambda x: 7 - x > -a),
            (f"abs(x - {mode}) > {b - a}", lambda x: abs(x - mode) > b - a),
            (f"x // 10 == {a // 10}", lambda x: x // 10 == a // 10),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_random_counts_against_fractions(seed):
    rng = random.Random(seed)
    for _ in range(25):
        count, ways = random_count(rng)
        (event, holds), (given, allows) = random_condition(rng, ways), random_condition(rng, ways)
        if intervals(f"x = {count}; {event}", 1):  # Otherwise the bounds of the terms have decided it.
            assert_closes_in(f"x = {count}; {event}", chance(ways, holds))
        allowed = {k: count for k, count in ways.items() if allows(k)}
        if 0 < chance(ways, allows) < 1:
            assert_closes_in(f"x = {count}; {event} given {given}", chance(allowed, holds))


@pytest.mark.parametrize(
    "text",
    [
        "100d2 >= 160",
        "100d{-1, 5/2} < 40",
        "r = 101d2; count(r, 1) > count(r, 2) + 6",
        "count(70d{'heads', 'tails', 'edge'}, 'edge') > 30",
        "count(90d6ro1, >=5) in 20..50",
        "count(90d6!!, >=9) > 12",
        "max(80d100) == 99",
        "min(80d{1:1, 3:70, 10:200}) >= 3",
        "highest(80d20, 7) in [17, 19]",
        "lowest(80d20, 7) + d4 >= 5",
        "highest(draw(70, {1:40, 2:30, 5:20, 9:3}), 22) == 2",
        "min(draw(70, {1:4, 2:300})) == 1",
        "max(draw(70, {1:40, 2:20, 3:11})) == 3",
        "count(80d2, 1) > count(90d2, 1)",
        "count(80d3, 1) - count(90d3, >1) > -30",
        "count(80d3, 1) - count(90d3, 1) > 0",
        "count(pool(80d6, 70d6, 2d8), 6) >= 30",
        "count(80d6, 6) + 2d6 >= 20",
        "count(80d6, 6) >= 4 * d6",
        "count(80d6, 6) >= 15 and (d6 > 2 or not max(70d100) > 98)",
        "if d20 > 5 then count(80d6, 6) >= 15 else count(70d4, 1) < 9",
        "x = count(80d6, 6); r = d6; x + r > 16 given r > 2 and x < 20",
        "def hits = count(80d6, 6); hits > 12 and hits > 12",
        "def hits = count(80d6, 6) / 80; def both = hits + hits; both > 1/3 or both < 1/4",
        "def hits = count(80d6, 6) > 12; sum(repeat(3, hits)) + hits >= 2",
        "x = count(80d6, 6); sum(repeat(2, count(70d6, 6) > 12 and x > 12)) == 1",
        "sum(x % 2 == 0 for x in 80d7) >= 40",
        "any(x == 1 for x in 80d100)",
        "count(repeat(80, 2d6), 7) > 15",
        "size({x for x in 80d6 if x > 4}) > 30",
    ],
)
def test_the_ways_to_write_it_against_the_exact_methods(text):
    assert_closes_in(text, xd.probability(text))


@pytest.mark.parametrize("text", ["kind({0}d({1})) >= 2", "distinct({0}d({1})) < {0}", "sets({0}d({1}), 2) > 0"])
@pytest.mark.parametrize(("n", "faces"), [(70, 365), (300, 300), (300, 299), (100, 2**128)])
def test_birthdays(text, n, faces):
    assert_closes_in(text.format(n, faces), 1 - Fraction(perm(faces, n), faces**n))


def test_a_double_as_the_weight():
    p = Fraction(0.3)
    ways = binomial(500, p.numerator, p.denominator - p.numerator)
    assert_closes_in("count(500d{1:p, 0:1-p}, 1) <= 140", chance(ways, lambda k: k <= 140), p=p)


def test_hundreds_of_digits():
    bounds = intervals("count(3000d6, 6) >= 510", 6)[-1]
    assert bounds.low <= chance(binomial(3000, 1, 5), lambda k: k >= 510) <= bounds.high
    assert bounds.width * 10**500 < 1


def beta_tail(n, p, cut):
    """The tail as the incomplete beta integral, by quadrature over the stretch that matters."""
    log_scale = mpmath.loggamma(n + 1) - mpmath.loggamma(cut) - mpmath.loggamma(n - cut + 1)

    def log_density(t):
        return log_scale + (cut - 1) * mpmath.log(t) + (n - cut) * mpmath.log1p(-t)

    step = 1 / (mpmath.sqrt(n / (p * (1 - p))) + abs((cut - 1) / p - (n - cut) / (1 - p)))
    points = [p - step * steps for steps in (128, 32, 16, 8, 4, 0)]
    peak = log_density(p)
    return mpmath.quad(lambda t: mpmath.exp(log_density(t) - peak), points) * mpmath.exp(peak)


@pytest.mark.parametrize(("n", "faces", "deviations"), [(HUGE, 2, 0), (HUGE, 6, 150), (10**9, 6, -2), (10**9, 20, 11)])
def test_huge_tails_against_an_integral(n, faces, deviations):
    cut = n // faces + deviations * isqrt(n * (faces - 1)) // faces
    with mpmath.workdps(50):
        assert_agrees(f"count({n}d{faces}, 1) >= {cut}", beta_tail(n, mpmath.mpf(1) / faces, cut))


def test_a_huge_draw_against_its_terms():
    n, hit, miss, cut = 10**11, 10**6, HUGE, 100_100
    with mpmath.workdps(60):
        term = mpmath.binomial(hit, cut) * mpmath.binomial(miss, n - cut) / mpmath.binomial(hit + miss, n)
        tail = 0
        for k in range(cut, cut + 5000):
            tail += term
            term = term * (hit - k) * (n - k) / ((k + 1) * (miss - n + k + 1))
        assert_agrees(f"count(draw({n}, {{1:{hit}, 0:{miss}}}), 1) >= {cut}", tail)


def test_more_dice_and_faces_than_a_machine_word_holds():
    with mpmath.workdps(70):
        assert_agrees(f"count({3 * 10**25}d{10**24}, 7) == 0", (1 - mpmath.mpf(10) ** -24) ** (3 * 10**25))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        (f"count({HUGE + 1}d2, 1) > {HUGE // 2}", Fraction(1, 2)),
        (f"count({HUGE + 1}d2, 1) > {HUGE // 2} and d4 == 1", Fraction(1, 8)),
        (f"count({HUGE + 1}d2, 1) > count({HUGE}d2, 1)", Fraction(1, 2)),
        (f"count(draw({HUGE}, {{1:1001, 0:{2 * HUGE - 1001}}}), 1) > 500", Fraction(1, 2)),
        (f"highest({HUGE + 1}d6, {HUGE // 2 + 1}) >= 4", Fraction(1, 2)),
        (f"count(draw({HUGE}, {{1:1000, 0:{HUGE}}}), 1) > 1000", 0),
        (f"count({HUGE}d6, 6) == 1/2", 0),
        (f"x = count({HUGE}d6, 6); x > 5 given x > 9", 1),
        (f"kind({HUGE}d1000) >= 2", 1),
    ],
)
def test_what_is_certain_or_symmetric_is_exact(text, value):
    assert intervals(text, 5) == [Interval.of(value)]


def test_a_chance_too_small_to_write_is_bounded_and_then_refused():
    tiny = Fraction(1, 10**100_000)
    assert intervals(f"count({HUGE}d6, 6) == 0", 1) == [(0, tiny)]
    assert intervals(f"count({HUGE}d6, 6) > 0", 1) == [(1 - tiny, 1)]
    with pytest.raises(huge_counts.TinyChanceError, match="above 0 but below 1e-79181246047"):  # 1e12 log10(6/5)
        intervals(f"count({HUGE}d6, 6) == 0", 2)


def test_a_given_that_is_too_small_to_write():
    assert_closes_in(f"x = count({HUGE}d6, 6); x == 0 given x <= 1", Fraction(5, HUGE + 5))
    with pytest.raises(xd.LimitError, match="too small to divide by"):
        intervals(f"x = count({HUGE**2}d6, 6); x == 0 given x <= 1", 2)


def test_a_question_without_an_answer():
    with pytest.raises(ImpossibleGivenError):
        intervals(f"x = count(draw({HUGE}, {{1:9, 0:{HUGE}}}), 1); x > 3 given x > 9", 1)
    with pytest.raises(UndefinedError, match="division by zero"):
        intervals(f"1 / count({HUGE}d6, 6) > 0", 1)


@pytest.mark.parametrize(
    "text",
    [
        "3d6 > 10",
        f"{HUGE}d6 > {3 * HUGE}",
        f"kind({HUGE}d({HUGE})) >= 3",
        f"count({HUGE}d6, 6) % 2 == 0",
        f"r = {HUGE}d6; count(r, 1) > count(r, 2)",
        f"r = {HUGE}d({HUGE}); max(r) > 5 and min(r) < 3",
    ],
)
def test_nothing_for_another_kind(text):
    assert intervals(text, 1, huge_counts.narrowing) == []


@pytest.mark.parametrize("pool", [f"{HUGE}d2", f"draw({HUGE}, {{1:{HUGE}, 0:{HUGE}}})"])
def test_what_is_out_of_reach_is_refused_before_the_work(pool):
    assert work_before_refusal(lambda: xd.probability(f"count({pool}, 1) >= {HUGE // 2}")) < 0.1
    assert work_before_refusal(lambda: intervals(f"count({HUGE**2}d2, 1) >= {HUGE**2 // 2}", 1)) < 0.1


def test_the_callers_decimal_context_plays_no_part():
    with decimal.localcontext(decimal.Context(prec=2, traps=[decimal.Inexact])):
        assert_closes_in("count(300d6, 6) >= 70", chance(binomial(300, 1, 5), lambda k: k >= 70))
