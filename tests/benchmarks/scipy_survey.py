"""Hunt for floating-point error in SciPy's binomial, negative binomial and hypergeometric functions.

It prints the table of docs/verification.md. Each loss is confirmed with mpmath, by sums that share nothing with
exactdice. Run it as `python tests/benchmarks/scipy_survey.py [POINTS]`.
"""

import sys
import time
import warnings
from fractions import Fraction

import mpmath
import scipy
from scipy import stats

import exactdice as xd

COIN = "d{1:p, 0:1 - p}"
HITS, HAND = f"count(n {COIN}, 1)", "count(draw(n, {1:a, 0:b}), 1)"
# There are at most k failures before the r-th success if r + k trials have at least r successes.
TRIALS = f"count((r + k) {COIN}, 1)"
BILLION, DECK = 10**9, 10**5


def log_choose(top, bottom):
    return mpmath.loggamma(top + 1) - mpmath.loggamma(bottom + 1) - mpmath.loggamma(top - bottom + 1)


class Binomial:
    """Each family has its questions and ranges, SciPy's arguments, and for mpmath its terms and their ratios."""

    name = "binom"
    questions = (f"{HITS} == k", f"{HITS} <= k", f"{HITS} > k")
    ranges = (("n", range(1, BILLION + 1)), ("p", xd.between(0, 1)), ("k", "0..n"))

    def __init__(self, n, p, k):
        self.arguments, self.k, self.n, self.p = (k, n, p), k, n, mpmath.mpf(p)
        self.low, self.high, self.mean = n * (p == 1), n * (p > 0), n * self.p

    def term(self, j):
        return mpmath.exp(log_choose(self.n, j)) * self.p**j * (1 - self.p) ** (self.n - j)

    def rise(self, j):
        return (self.n - j) * self.p / ((j + 1) * (1 - self.p))

    def tail(self, start, step):
        """Away from the mean, where the terms fall."""
        total, term, j = 0, self.term(start), start
        while term > total * mpmath.mpf("1e-30"):
            total += term
            if not self.low <= j + step <= self.high:
                break
            term, j = term * self.rise(j) if step > 0 else term / self.rise(j - 1), j + step
        return total

    def sides(self):
        """The chances of at most k, and of more."""
        if not self.low <= self.k < self.high:
            return (0, 1) if self.k < self.low else (1, 0)
        if self.k < self.mean:
            below = self.tail(self.k, -1)
            return below, 1 - below
        above = self.tail(self.k + 1, 1)
        return 1 - above, above

    def chances(self):
        return (self.term(self.k) if self.low <= self.k <= self.high else 0), *self.sides()


class NegativeBinomial(Binomial):
    name = "nbinom"
    questions = (f"count((r + k - 1) {COIN}, 1) == r - 1 and {COIN} == 1", f"{TRIALS} >= r", f"{TRIALS} < r")
    ranges = (("r", range(1, BILLION + 1)), ("p", xd.between(5e-324, 1)), ("k", range(BILLION + 1)))

    def __init__(self, r, p, k):
        self.arguments, self.r, self.k, self.p = (k, r, p), r, k, p

    def chances(self):
        fewer, enough = Binomial(self.r + self.k, self.p, self.r - 1).sides()
        return Binomial(self.r + self.k - 1, self.p, self.r - 1).chances()[0] * self.p, enough, fewer


class Hypergeometric(Binomial):
    """SciPy adds up some of these term by term, so the decks are smaller."""

    name = "hypergeom"
    questions = (f"{HAND} == k", f"{HAND} <= k", f"{HAND} > k")
    ranges = (
        ("a", range(1, DECK + 1)),
        ("b", range(1, DECK + 1)),
        ("n", "1..a + b"),
        ("k", "max(0, n - b)..min(n, a)"),
    )

    def __init__(self, a, b, n, k):
        self.arguments, self.a, self.b, self.n, self.k = (k, a + b, a, n), a, b, n, k
        self.low, self.high, self.mean = max(0, n - b), min(n, a), Fraction(n * a, a + b)

    def term(self, j):
        return mpmath.exp(log_choose(self.a, j) + log_choose(self.b, self.n - j) - log_choose(self.a + self.b, self.n))

    def rise(self, j):
        return mpmath.mpf((self.a - j) * (self.n - j)) / ((j + 1) * (self.b - self.n + j + 1))


def confirmed(family, place, is_log, row):
    """The value by mpmath, which must agree with ours, and find SciPy's as far out."""
    with mpmath.workdps(400):
        chance = mpmath.mpf(family(**row.parameters).chances()[place])
        value = mpmath.log(chance) if is_log else chance
        ours = -mpmath.inf if row.target is None else mpmath.mpf(row.target.numerator) / row.target.denominator
        assert value == ours or abs(value - ours) <= max(abs(value) * 1e-15, mpmath.mpf("1e-350")), (row, value)
        size = max(abs(value), 1 if is_log else sys.float_info.min)
        assert row.value is None or abs(mpmath.mpf(float(row.value)) - value) > 1e-12 * size, row
        return value


def main(points=400):
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    print("| Function | Points that fail | A simple point among the worst | SciPy | Exact |\n|---|---|---|---|---|")
    for family in (Binomial, NegativeBinomial, Hypergeometric):
        for prefix in ("", "log"):
            for place, ending in enumerate(("pmf", "cdf", "sf")):
                function = getattr(getattr(stats, family.name), prefix + ending)
                report = xd.verify(
                    lambda function=function, family=family, **point: function(*family(**point).arguments),
                    family.questions[place],
                    search=points,
                    log=bool(prefix),
                    **dict(family.ranges),
                )
                cells = [
                    f"`{family.name}.{prefix}{ending}`",
                    f"{len(report.failures)} of {len(report.rows)}",
                    "",
                    "",
                    "",
                ]
                if row := report.simplest:
                    where = ", ".join(f"{name} = {value}" for name, value in row.parameters.items())
                    figure = row.figure or row.remark.split(":")[0]
                    cells[2:] = where, figure, mpmath.nstr(confirmed(family, place, bool(prefix), row), 15)
                print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nSciPy {scipy.__version__}, {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
