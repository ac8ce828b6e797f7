"""A finite distribution as whole numbers of ways over one total, and arithmetic between independent ones."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm
from typing import Any

from exactdice import limits
from exactdice.algebra import integers, polynomial
from exactdice.algebra.rationals import Number, fraction, plain

Outcome = Any  # A number, a tuple, or any hashable that a caller maps to.


class Counts:
    """Every listed outcome has at least one way, and the ways add up to the total."""

    __slots__ = ("total", "ways")

    def __init__(self, ways: dict[Outcome, int], total: int) -> None:
        self.ways, self.total = ways, total

    @property
    def bits(self) -> int:
        return self.total.bit_length()

    def mapped(self, change: Callable[[Outcome], Outcome], seconds_each: float = 4e-7) -> "Counts":
        limits.spend(len(self.ways) * (seconds_each + limits.adding(self.bits)))
        return Counts(gather(zip(map(change, self.ways), self.ways.values())), self.total)

    def scaled(self, factor: Number, offset: Number = 0) -> "Counts":
        """The distribution of factor * X + offset."""
        if factor == 1 and offset == 0:
            return self
        slow = type(factor) is not int or type(offset) is not int
        return self.mapped(lambda value: plain(value * factor + offset), 3e-6 if slow else 4e-7)

    def chance(self, holds: Callable[[Outcome], object]) -> Fraction:
        return fraction(sum(ways for outcome, ways in self.ways.items() if holds(outcome)), self.total)

    def moments(self) -> tuple[Fraction, Fraction]:
        """The mean and the variance."""
        each = 4 * limits.adding(self.bits) + (3e-7 if set(map(type, self.ways)) == {int} else 6e-6)
        limits.spend(len(self.ways) * each + 3 * limits.reducing(self.bits))
        first = second = 0
        for value, ways in self.ways.items():
            outcome: Any = value if isinstance(value, int) else integers.ratio(value)
            share = outcome * ways
            first += share
            second += share * outcome
        return fraction(first, self.total), fraction(second * self.total - first * first, self.total**2)


def gather(pairs: Iterable[tuple[Outcome, int]]) -> dict[Outcome, int]:
    """Add up the ways of equal outcomes."""
    ways: dict[Outcome, int] = {}
    for outcome, count in pairs:
        ways[outcome] = ways[outcome] + count if outcome in ways else count
    return ways


def certain(outcome: Outcome) -> Counts:
    return Counts({outcome: 1}, 1)


def from_weights(weights: Mapping[Outcome, Number]) -> Counts:
    """Counts in proportion to rational weights."""
    scale = integers.lcm(*{weight.denominator for weight in weights.values()})
    ways = {outcome: w.numerator * (scale // w.denominator) for outcome, w in weights.items() if w}
    return Counts(ways, sum(ways.values()))


def from_coefficients(coefficients: polynomial.Polynomial, low: Number, step: Number, total: int) -> Counts:
    """The outcomes low, low + step, ... with these ways."""
    if type(low) is int and type(step) is int:
        ways = dict(zip(range(low, low + step * len(coefficients), step), coefficients))
        return Counts(ways if all(coefficients) else {value: w for value, w in ways.items() if w}, total)
    limits.spend(len(coefficients) * 3e-6)
    return Counts({plain(low + i * step): w for i, w in enumerate(coefficients) if w}, total)


def from_tails(cuts: tuple[int, ...], tails: list[int], total: int) -> Counts:
    """The classes between cuts, each under its representative, from the ways to reach each cut."""
    reached = [total, *tails, 0]
    values = [cuts[0] - 1, *cuts]
    return Counts({v: a - b for v, a, b in zip(values, reached, reached[1:]) if a != b}, total)


def spacing(values: Iterable[Number]) -> Number:
    """The largest step of which every value is a multiple; 0 if they are all 0."""
    values = list(values)
    denominator = lcm(*{value.denominator for value in values})
    numerator = gcd(*(value.numerator for value in values))
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def lattice(*tables: Mapping[Outcome, int]) -> Number:
    """The largest step that separates the outcomes of each table."""
    steps = []
    for table in tables:
        anchor = next(iter(table))
        steps.append(spacing(value - anchor for value in table))
    return spacing(steps) or 1


def to_coefficients(ways: Mapping[Outcome, int], low: Number, step: Number) -> list[int]:
    """The ways of low, low + step, ..., with zeros in the gaps."""
    length = (max(ways) - low) // step + 1
    limits.spend(length * 1e-8 + len(ways) * 2e-7, length * 8)
    coefficients = [0] * length
    for value, count in ways.items():
        coefficients[(value - low) // step] = count
    return coefficients


def pairs_cost(pairs: float, bits: float, other_bits: float, seconds_each: float = 3e-7) -> float:
    return pairs * (seconds_each + limits.multiplying(bits, other_bits) + limits.adding(bits + other_bits))


def combine(
    left: Counts, right: Counts, rule: Callable[[Outcome, Outcome], Outcome], seconds_each: float = 3e-7
) -> Counts:
    """The distribution of rule(X, Y), pair by pair."""
    if any(type(value) is Fraction for side in (left, right) for value in side.ways):
        seconds_each += 8e-6
    limits.spend(pairs_cost(len(left.ways) * len(right.ways), left.bits, right.bits, seconds_each))
    ways: dict[Outcome, int] = {}
    for row, (a, a_ways) in enumerate(left.ways.items(), 1):
        for b, b_ways in right.ways.items():
            outcome = rule(a, b)
            ways[outcome] = ways.get(outcome, 0) + a_ways * b_ways
        if len(ways) > 100_000:
            # New outcomes turn up ever more rarely, so half the present rate is a fair guess for the rest.
            expected = max(len(ways), len(ways) * len(left.ways) / row / 2)
            limits.foresee(0, limits.storing(expected, left.bits + right.bits))
    return Counts(ways, left.total * right.total)


def convolve(left: Counts, right: Counts) -> Counts:
    """The distribution of X + Y: a product of polynomials, unless the outcomes are few or far apart."""
    pairs = len(left.ways) * len(right.ways)
    if pairs > 64:
        step = lattice(left.ways, right.ways)
        lows = min(left.ways), min(right.ways)
        if (max(left.ways) + max(right.ways) - sum(lows)) // step < pairs:
            product = polynomial.multiply(
                to_coefficients(left.ways, lows[0], step), to_coefficients(right.ways, lows[1], step)
            )
            return from_coefficients(product, plain(sum(lows)), step, left.total * right.total)
    return combine(left, right, lambda a, b: plain(a + b))


def tails_of_sum(left: Counts, right: Counts, cuts: tuple[int, ...]) -> Counts:
    """The classes of X + Y between cuts: one pass over both lists a cut, and no convolution."""
    size = len(left.ways) + len(right.ways)
    limits.spend(len(cuts) * pairs_cost(size / 2, left.bits, right.bits))
    rising, falling = sorted(left.ways), sorted(right.ways, reverse=True)
    tails = []
    for cut in cuts:
        tail = enough = place = 0
        for value in rising:
            while place < len(falling) and value + falling[place] >= cut:
                enough += right.ways[falling[place]]
                place += 1
            tail += left.ways[value] * enough
        tails.append(tail)
    return from_tails(cuts, tails, left.total * right.total)


def extreme(left: Counts, right: Counts, highest: bool) -> Counts:
    """The distribution of max(X, Y) or min(X, Y): the ways to stay within a bound multiply."""
    limits.spend(pairs_cost(len(left.ways) + len(right.ways), left.bits, right.bits))
    ways = {}
    within_left = within_right = before = 0
    for value in sorted(left.ways.keys() | right.ways.keys(), reverse=not highest):
        within_left += left.ways.get(value, 0)
        within_right += right.ways.get(value, 0)
        within = within_left * within_right
        if within != before:
            ways[value], before = within - before, within
    return Counts(ways, left.total * right.total)


def mixture(branches: list[tuple[int, Counts]]) -> Counts:
    """Follow each branch in proportion to its ways."""
    common = integers.lcm(*{branch.total for _, branch in branches})
    bits = common.bit_length() + max(weight for weight, _ in branches).bit_length()
    limits.spend(sum(pairs_cost(len(branch.ways), branch.bits, bits - branch.bits, 1e-7) for _, branch in branches))
    ways: dict[Outcome, int] = {}
    for weight, branch in branches:
        factor = weight * (common // branch.total)
        for outcome, count in branch.ways.items():
            ways[outcome] = ways.get(outcome, 0) + count * factor
        limits.foresee(0, limits.storing(len(ways), bits))
    return Counts(ways, common * sum(weight for weight, _ in branches))
