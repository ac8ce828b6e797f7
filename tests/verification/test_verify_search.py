"""The search for the worst point, references at any size, quantiles, and ranges that depend on others."""

import json
import math
import random
from fractions import Fraction
from itertools import accumulate
from pathlib import Path

import mpmath
import numpy
import pytest
from scipy import stats

import exactdice as xd

HITS = "count(n d{1:p, 0:1 - p}, 1)"
ANY, CHANCES = f"{HITS} >= 1", xd.between(0, 1)


def naive(n, p):
    return 1 - (1 - p) ** n


def careful(n, p):
    return -math.expm1(n * math.log1p(-p)) if p < 1 else 1.0


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_cancellation_and_a_simple_point(seed):
    report = xd.verify(naive, ANY, n=range(1, 1000), p=CHANCES, search=400, seed=seed)
    assert (report.ok, report.tried, report.worst.relative_error > 0.99) == (False, 400, True)
    assert report.simplest.parameters["n"] == 1 and len(repr(report.simplest.parameters["p"])) <= 6
    assert report.region["p"][0] < 1e-300 and 1e-6 < report.region["p"][1] < 1e-3
    for row in report.failures[:50]:
        n, p = row.parameters.values()
        with mpmath.workdps(700):
            assert row.double == float(1 - (1 - mpmath.mpf(p)) ** n) or row.double < 1e-307


def test_a_pass_is_not_called_a_proof_and_a_search_is_repeatable():
    reports = [xd.verify(careful, ANY, n=range(1, 10**9), p=CHANCES, search=60, seed=seed) for seed in (0, 0, 1)]
    assert all(reports) and "no proof" in str(reports[0]) and "OK" not in str(reports[0])
    assert str(reports[0]) == str(reports[1]) != str(reports[2])
    assert (reports[0].simplest, reports[0].region) == (None, {})


@pytest.mark.parametrize(
    ("is_wrong", "simplest"),
    [
        (lambda n: n >= 2**31, 3 * 10**9),
        (lambda n: n == 10**10, 10**10),
        (lambda n: n > 1 and n.bit_count() == 1, 2),
        (lambda n: n == 1, 1),
    ],
)
def test_faults_at_ends_and_at_powers_of_two(is_wrong, simplest):
    report = xd.verify(lambda n: n / 6 * (1 + is_wrong(n)), "mean(count(n d6, 6))", n="1..1e10", search=200)
    assert report.simplest.parameters == {"n": simplest}


def test_the_climb_finds_an_error_that_passes_the_tolerance_only_in_a_narrow_band():
    def banded(p):
        return p * (1 + 2e-12 / (1 + (2000 * (p - 0.3137)) ** 2 / 100))

    report = xd.verify(banded, "d{1:p, 0:1 - p} == 1", p=CHANCES, search=300)
    assert not report.ok and 0.308 < report.region["p"][0] < report.region["p"][1] < 0.319


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_where_a_mean_crosses_zero_and_where_a_quantile_steps(seed):
    options = {"search": 1500, "seed": seed}
    mean = xd.verify(lambda p: 2.3 * p - (1 - p), "mean(d{2.3:p, -1:1 - p})", p=CHANCES, **options)
    assert mean.worst.parameters["p"] == pytest.approx(1 / 3.3, rel=1e-3) and not mean.ok
    assert not xd.verify(
        lambda q: max(1, math.ceil(q * 97)), "d97", q=xd.between(0.01, 0.95), show="quantile", **options
    )


def test_a_range_of_only_zero_and_one_gets_a_note():
    assert "`p` was only 0 or 1" in str(xd.verify(naive, ANY, n=3, p="0..1", search=30))


def test_a_search_keeps_to_its_ranges_and_counts_its_calls():
    calls = []

    def noted(**point):
        calls.append(point)
        return 0.0

    ranges = {"k": "max(0, a - 20)..30 - a", "a": range(40, 2, -3), "x": xd.between(-2.5, 1e300), "s": [4, 8, 6]}
    report = xd.verify(noted, "d(s) + a + k + 0 * x >= 5", search=300, **ranges)
    assert len(calls) == len({tuple(call.values()) for call in calls}) == report.tried == 300
    for k, a, x, s in map(dict.values, calls):
        assert a in ranges["a"] and max(0, a - 20) <= k <= 30 - a and s in (4, 6, 8) and -2.5 <= x <= 1e300


def test_few_points_are_all_tried():
    report = xd.verify(lambda k: (7 - k) / 6, "d6 >= k", k=range(1, 7), search=400)
    assert (report.tried, "OK at all 6 points" in str(report)) == (6, True)


def test_points_that_cannot_be_judged_are_named():
    report = xd.verify(lambda n: n / 13, "mean(count(draw(n, {1:4, 0:48}), 1))", n=range(1000), search=80)
    assert report.ok and "have no answer" in str(report) and len(report.rows) < report.tried
    slow = xd.verify(lambda n: 1.0, "n d1000 kh(n // 2) >= 1 + n // 2", n=range(2, 10**5), search=20, limit=0.01, abs=1)
    assert "more than its share of the work" in str(slow)
    with pytest.raises(xd.DiceError, match="at n = "):
        xd.verify(lambda n: 0, "mean(draw(n, {1:4}))", n=range(10, 999), search=20)


def test_a_search_over_distributions_and_rules():
    assert xd.verify(stats.binom, HITS, n=range(1, 20), p=xd.between(0.01, 0.99), search=20).ok
    report = xd.verify(lambda w, m: 3.5 + m, "mean(w + m)", w="d6, 2d4", m=range(1000), search=60)
    assert report.simplest.parameters == {"w": "2d4", "m": 0}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"p": CHANCES}, "give `verify` a search"),
        ({"p": 0.5, "seed": 1}, "applies to a search"),
        ({"p": 0.5, "search": True}, "number of points"),
        ({"p": -1e-30}, "and this is about -1.00000e-30"),
        ({"p": 0.5, "search": 0}, "1 or more"),
        ({"p": 0.5, "search": 10**6}, "too many points"),
        ({"p": 0.5, "search": 5, "trials": 5}, "no trials"),
        ({"p": math.nan}, "finite number"),
        ({"p": 0.5, "show": "quantile"}, "of a distribution"),
    ],
)
def test_bad_searches(options, words):
    with pytest.raises(xd.DiceError, match=words):
        xd.verify(naive, ANY, n=range(1, 9), **options)


def test_the_reference_is_the_correctly_rounded_double_at_any_size():
    chance = random.Random(4)
    for _ in range(40):
        n, p = int(10 ** chance.uniform(2, 12)), 10 ** chance.uniform(-14, 0)
        k = min(n, round(n * p + chance.gauss(0, 4) * math.sqrt(n * p)) if n * p > 100 else chance.randrange(50))
        with mpmath.workdps(80):
            value = mpmath.binomial(n, k) * mpmath.mpf(p) ** k * (1 - mpmath.mpf(p)) ** (n - k)
            double = float(Fraction(*mpmath.libmp.to_rational(value._mpf_)))
        [vector] = xd.vectors(f"{HITS} == k", n=n, p=p, k=k)
        row = xd.verify(lambda figure=double: figure, f"{HITS} == k", n=n, p=p, k=k, ulps=0.5).worst
        assert (vector["double"], row.double, row.ok) == (double, double, True)


@pytest.mark.parametrize("n", [10**4, 10**9])
def test_tails_too_far_to_write_out(n):
    def passes(figure, sign, **options):
        return xd.verify(lambda: figure, f"count({n}d6, 6) {sign} {n}", **options).ok

    logarithm = -n * math.log(6)
    assert [passes(figure, "==") for figure in (0.0, 5e-324, 1e-300, -1e-300)] == [True, True, False, False]
    assert [passes(figure, "<") for figure in (1.0, 1 - 1e-13, 1 - 1e-11)] == [True, True, False]
    assert not passes(0.0, "==", ulps=0) and not passes(1.0, "<", ulps=0)
    figures = logarithm, logarithm * (1 + 1e-11), numpy.float64("-inf")
    assert [passes(figure, "==", log=True) for figure in figures] == [True, False, False]
    assert passes(0.0, "<", log=True) and passes(numpy.float64("-inf"), ">", log=True)


def test_a_figure_that_is_the_very_value():
    row = xd.verify(lambda: 2.0**-1000, f"{HITS} == 1000", n=1000, p=0.5, ulps=0).worst
    assert (row.ok, row.ulps) == (True, 0)
    row = xd.verify(careful, ANY, n=2**30, p=2.0**-900).worst
    assert row.double == 2.0**-870 and 0 < row.ulps < 1e-200


def test_a_value_that_lies_all_but_halfway_between_two_doubles():
    """It is n p less some 1e-615, and n p has 55 bits."""
    n, p = 987, 1.28816379315004e-310
    row = xd.verify(careful, ANY, n=[n, 10**9], p=p).rows[0]
    assert (row.ok, row.double) == (True, float(1 - (1 - Fraction(p)) ** n))


def test_a_float_is_printed_as_one():
    report = xd.verify(naive, ANY, n=[3, 4], p=[0.1, 0.5])
    assert [row["parameters"]["p"] for row in json.loads(report.render("json"))["rows"][:2]] == ["0.1", "0.5"]
    assert "p = 0.1 " in report.render(full=True) and "\n3,0.1," in report.render("csv")
    assert "(p = 0.1)" in str(xd.verify(naive, ANY, n=[3, 4], p=numpy.float64(0.1)))
    with pytest.raises(xd.DiceError, match=r"at n = 3, p = 1\.1: "):
        xd.verify(naive, ANY, n=3, p=1.1)


def test_hex_floats_in_set(run):
    Path("odds.py").write_text("def one(p):\n    assert type(p) is float\n    return p\n")
    options = ["--function", "odds.py:one", "--set", f"p={(0.1).hex()},0x1p-1074", "--ulps", "0", "--full"]
    done = run("verify", "d{1:p, 0:1 - p} == 1", *options)
    assert done.status == 0 and "p = 0.1 " in done.out and "p = 5e-324" in done.out
    assert run("d{1:p, 0:1 - p} == 1", "--set", "p=0x1.8p-2", "--as", "fraction").out == "3/8\n"


def test_ranges_with_arithmetic():
    points = [vector["parameters"] for vector in xd.vectors("d6 >= a + b + c", c="b..a:2", b="0..3-a", a=range(6))]
    expected = [(a, b, c) for a in range(6) for b in range(4 - a) for c in range(b, a + 1, 2)]
    assert [(point["a"], point["b"], point["c"]) for point in points] == expected
    with pytest.raises(xd.DiceError, match="depends on"):
        xd.vectors("d6 >= a + b", a="0..b", b="0..a")


def quantile_by_counting(n, q):
    totals = accumulate(Fraction(math.comb(n, k) * 3 ** (n - k), 4**n) for k in range(n + 1))
    return next(k for k, total in enumerate(totals) if total >= q)


def test_quantiles():
    levels = [0, 0.125, 0.5, 243 / 1024, math.nextafter(243 / 1024, 1), 1]
    assert xd.verify(quantile_by_counting, "count(n d4, 1)", n=[5, 40], q=levels, show="quantile").ok
    wrong = xd.verify(lambda n, q: quantile_by_counting(n, q) + 1, "count(n d4, 1)", n=5, q=0.5, show="quantile")
    assert (wrong.ok, wrong.worst.exact) == (False, 1)
    assert xd.verify(stats.binom(5, 0.25), "count(5d4, 1)", q=[0, 0.3, 1], show="quantile").ok
    assert xd.verify(lambda q: math.ceil(6 * q) / 3, "d6 / 3", q=[0.25, 0.75], show="quantile").ok
    for ranges, words in [({}, "needs its level"), ({"q": 2}, "from 0 to 1")]:
        with pytest.raises(xd.DiceError, match=words):
            xd.verify(lambda **_: 1, "d6", show="quantile", **ranges)


def test_quantiles_of_a_huge_count():
    """The median of a binomial distribution is its mean, if that is whole. A fair one is symmetric."""
    found = {0.5: 10**9 // 4, 0: 0, 1: 10**9}
    assert xd.verify(lambda q: found[q], "count(1000000000d4, 1)", q=list(found), show="quantile").ok
    assert xd.verify(lambda: 10**8, "count(200000001d2, 1)", q=0.5, show="quantile").ok
    assert xd.verify(stats.binom, HITS, n=10**6, p=0.1, q=[1e-9, 0.3, 0.999], show="quantile").ok


@pytest.mark.skipif(not hasattr(stats, "Binomial"), reason="SciPy has had it since 1.16")
@pytest.mark.parametrize("options", [{}, {"show": "at-least"}, {"show": "at-most"}, {"log": True}])
def test_scipys_newer_classes(options):
    assert xd.verify(stats.Binomial, HITS, n=[5, 30], p=[0.1, Fraction(1, 3)], **options).ok
    assert xd.verify(stats.Binomial(n=7, p=0.25), "count(7d4, 1)", **options).ok
    assert not xd.verify(stats.Binomial(n=7, p=0.26), "count(7d4, 1)", **options).ok
    assert xd.verify(stats.Binomial(n=7, p=0.25), "count(7d4, 1)", q=[0.1, 0.6], show="quantile").ok
    with pytest.raises(xd.DiceError, match="continuous"):
        xd.verify(stats.Normal(), "d6")


def test_the_plot_has_each_error(run):
    report = xd.verify(naive, ANY, n=[1, 3], p=[1e-20, 1e-10, 0.5])
    drawn = sorted(y for dots in report.plot("p").collections for _, y in dots.get_offsets())
    assert drawn == pytest.approx(sorted(math.log10(max(row.ulps, 0.1)) for row in report.rows))
    ax = report.plot()
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.figure.axes[1].get_ylabel()) == ("n", "p", "error in ULPs")
    Path("table.csv").write_text("n,p\n1,0.1666\n2,0.3056\n")
    assert run("verify", "count(n d6, 6) >= 1", "table.csv", "--plot", "errors.svg").status == 1
    assert "<svg" in Path("errors.svg").read_text()
    with pytest.raises(xd.DiceError, match="no parameter `x`"):
        report.plot("x")
