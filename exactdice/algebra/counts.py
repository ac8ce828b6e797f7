"""A finite distribution as whole numbers of ways over one total, and arithmetic between independent ones."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import integers, polynomial
from exactdice.algebra.rationals import Number, fraction, from_gmp, int_if_whole
from exactdice.errors import InternalError

# Seconds for each outcome of a table.
_MAPPED_OUTCOME = 4e-7  # To apply a function to it, and add its ways into a new table.
_FRACTIONAL_OUTCOME = 3e-6  # The same where the result is a Fraction.
_MIXED_OUTCOME = 1e-7  # To add it into a mixture.
_WHOLE_MOMENT_TERM = 3e-7  # To add its terms to the mean and the variance.
_FRACTIONAL_MOMENT_TERM = 1e-6  # The same for a Fraction.

# Further seconds for each pair of outcomes, where there are Fractions among them.
_RULE_ON_FRACTIONS = 2.5e-6  # To apply the rule.
_READING_FRACTIONS = 5.5e-6  # To sort the results later, and take their moments.
_LISTING_FRACTIONS = 1e-5  # The same with a row of output for each result. Most quotients differ.

_FEW_PAIRS = 64  # Up to so many pairs of outcomes, no conversion to polynomials or to GMP pays.
_WATCHED_TABLE_ENTRIES = 100_000  # The memory of a growing table is forecast from this size on.

Outcome = Any  # A number, a tuple, or any hashable that a caller maps to.


class Counts:
    """Every listed outcome has at least one way, and the ways add up to the total.

    >>> d2 = Counts({1: 1, 2: 1}, 2)
    >>> convolve(d2, d2).ways
    {2: 1, 3: 2, 4: 1}
    >>> d2.moments()
    (Fraction(3, 2), Fraction(1, 4))
    """

    __slots__ = ("total", "ways")

    def __init__(self, ways: dict[Outcome, int], total: int) -> None:
        self.ways, self.total = ways, total

    @property
    def bits(self) -> int:
        return self.total.bit_length()

    @property
    def has_fractions(self) -> bool:
        return Fraction in set(map(type, self.ways))

    def mapped(self, change: Callable[[Outcome], Outcome], seconds_each: float = _MAPPED_OUTCOME) -> "Counts":
        """The distribution of change(X)."""
        limits.spend(len(self.ways) * (seconds_each + limits.adding(self.bits)))
        return Counts(gather(zip(map(change, self.ways), self.ways.values())), self.total)

    def scaled(self, factor: Number, offset: Number = 0) -> "Counts":
        """The distribution of factor * X + offset."""
        if factor == 1 and offset == 0:
            return self
        whole = type(factor) is int and type(offset) is int
        seconds_each = _MAPPED_OUTCOME if whole else _FRACTIONAL_OUTCOME
        return self.mapped(lambda value: int_if_whole(value * factor + offset), seconds_each)

    def chance(self, holds: Callable[[Outcome], object]) -> Fraction:
        return fraction(sum(ways for outcome, ways in self.ways.items() if holds(outcome)), self.total)

    def moments(self) -> tuple[Fraction, Fraction]:
        """The mean and the variance."""
        if self.has_fractions:
            limits.spend(_price_of_table_moments(len(self.ways), self.bits, _FRACTIONAL_MOMENT_TERM))
            first, second = _fractional_power_sums(self.ways)
        else:
            limits.spend(_price_of_table_moments(len(self.ways), self.bits, _WHOLE_MOMENT_TERM))
            first, second = _power_sums(self.ways.items())
        return fraction(first, self.total), fraction(second * self.total - first * first, self.total**2)


def _power_sums(pairs: Iterable[tuple[int, int]]) -> tuple[Number, Number]:
    """The sums of ways * value and of ways * value**2."""
    first = second = 0
    for value, ways in pairs:
        share = value * ways
        first += share
        second += share * value
    return first, second


def _fractional_power_sums(table: Mapping[Number, int]) -> tuple[Number, Number]:
    """The same sums for fractions. Those with one denominator add up as whole numbers."""
    firsts: dict[int, int] = {}
    seconds: dict[int, int] = {}
    for value, ways in table.items():
        numerator, denominator = value.numerator, value.denominator
        share = numerator * ways
        firsts[denominator] = firsts.get(denominator, 0) + share
        seconds[denominator] = seconds.get(denominator, 0) + share * numerator
    first = integers.balanced_sum([integers.ratio(numerator, denominator) for denominator, numerator in firsts.items()])
    second = integers.balanced_sum(
        [integers.ratio(numerator, denominator * denominator) for denominator, numerator in seconds.items()]
    )
    return first, second


class Exhaustive(Counts):
    """Lower bounds on the ways of a law, which fall short of the total but leave out no outcome."""

    __slots__ = ()


def gather(pairs: Iterable[tuple[Outcome, int]]) -> dict[Outcome, int]:
    """Add up the ways of equal outcomes.

    >>> gather([("hit", 1), ("miss", 2), ("hit", 3)])
    {'hit': 4, 'miss': 2}
    """
    ways: dict[Outcome, int] = {}
    for outcome, count in pairs:
        ways[outcome] = ways[outcome] + count if outcome in ways else count
    return ways


def certain(outcome: Outcome) -> Counts:
    return Counts({outcome: 1}, 1)


def from_weights(weights: Mapping[Outcome, Number]) -> Counts:
    """Counts in proportion to rational weights."""
    scale = integers.lcm(*{weight.denominator for weight in weights.values()})
    ways = {outcome: weight.numerator * (scale // weight.denominator) for outcome, weight in weights.items() if weight}
    return Counts(ways, sum(ways.values()))


def from_chances(chances: Mapping[Outcome, Number]) -> Counts:
    """The counts of chances that must add up to 1.

    >>> print(*from_chances({"hit": Fraction(1, 3), "miss": Fraction(2, 3)}).ways.values())
    1 2
    """
    total = integers.lcm(*{chance.denominator for chance in chances.values()})
    ways = {outcome: chance.numerator * (total // chance.denominator) for outcome, chance in chances.items() if chance}
    return complete(Counts(ways, total))


def complete(law: Counts) -> Counts:
    """The law, which must account for every way that was rolled. To rescale it instead would hide a fault."""
    if sum(law.ways.values()) != law.total:
        raise InternalError("the ways of a distribution do not add up to the ways that were rolled")
    return law


def from_coefficients(coefficients: polynomial.Polynomial, low: Number, step: Number, total: int) -> Counts:
    """The outcomes low, low + step, ... with these ways."""
    if type(low) is int and type(step) is int:
        ways = dict(zip(range(low, low + step * len(coefficients), step), coefficients))
        if not all(coefficients):
            ways = {value: count for value, count in ways.items() if count}
        return Counts(ways, total)
    limits.spend(len(coefficients) * _FRACTIONAL_OUTCOME)
    return Counts({int_if_whole(low + i * step): count for i, count in enumerate(coefficients) if count}, total)


def from_tails(cuts: tuple[int, ...], tails: list[int], total: int) -> Counts:
    """The classes between cuts, each under its representative, from the ways to reach each cut.

    >>> from_tails((3, 6), [4, 1], 6).ways  # A d6 is below 3, from 3 to 5, or 6.
    {2: 2, 3: 3, 6: 1}
    """
    representatives = [cuts[0] - 1, *cuts]
    ways = {}
    for value, (reaching, passing) in zip(representatives, pairwise([total, *tails, 0])):
        if reaching != passing:
            ways[value] = reaching - passing
    return Counts(ways, total)


def spacing(values: Iterable[Number]) -> Number:
    """The largest step of which every value is a multiple; 0 if they are all 0.

    >>> spacing([Fraction(3, 2), 6]), spacing([4, 6])
    (Fraction(3, 2), 2)
    """
    values = list(values)
    denominator = lcm(*{value.denominator for value in values})
    numerator = gcd(*(value.numerator for value in values))
    return numerator if denominator == 1 else Fraction(numerator, denominator)


def lattice(*tables: Mapping[Outcome, int]) -> Number:
    """The largest step that separates the outcomes of each table.

    >>> lattice({1: 1, 5: 1}, {0: 1, 6: 1})
    2
    """
    steps = []
    for table in tables:
        anchor = next(iter(table))
        steps.append(spacing(value - anchor for value in table))
    return spacing(steps) or 1


def to_coefficients(ways: Mapping[Outcome, int], low: Number, step: Number) -> list[int]:
    """The ways of low, low + step, ..., with zeros in the gaps."""
    length = (max(ways) - low) // step + 1
    limits.spend(length * costs.EMPTY_SLOT + len(ways) * costs.FILLED_SLOT, length * costs.SLOT_BYTES)
    coefficients = [0] * length
    for value, count in ways.items():
        coefficients[(value - low) // step] = count
    return coefficients


Rule = Callable[[Outcome, Outcome], Outcome]


def combine(
    left: Counts, right: Counts, rule: Rule, seconds_each: float = costs.RULE_ON_PAIR, *, listed: bool = False
) -> Counts:
    """The distribution of rule(X, Y) for independent X and Y, pair by pair.

    If the result is to be `listed`, that work is foreseen too, so that no refusal comes after all the pairs.

    >>> d2 = Counts({1: 1, 2: 1}, 2)
    >>> combine(d2, d2, lambda a, b: a * b).ways
    {1: 1, 2: 2, 4: 1}
    """
    pairs = len(left.ways) * len(right.ways)
    if not left.has_fractions and not right.has_fractions:
        limits.spend(costs.outcome_pairs(pairs, left.bits, right.bits, seconds_each))
        return _pair_by_pair(left, right, rule)
    seconds = costs.outcome_pairs(pairs, left.bits, right.bits, seconds_each + _RULE_ON_FRACTIONS)
    later = _LISTING_FRACTIONS if listed else _READING_FRACTIONS
    limits.foresee(seconds + pairs * later)
    limits.spend(seconds)
    sample = rule(next(iter(left.ways)), next(iter(right.ways)))
    if pairs <= _FEW_PAIRS:
        return _pair_by_pair(left, right, rule)
    types = {type(sample), *map(type, left.ways), *map(type, right.ways)}
    if not types <= {int, Fraction}:
        return _pair_by_pair(left, right, rule)
    # GMP's rationals multiply and hash many times faster than Fractions, so only the results become Fractions.
    combined = _pair_by_pair(_in_gmp(left), _in_gmp(right), rule)
    return Counts({from_gmp(value): ways for value, ways in combined.ways.items()}, combined.total)


def _in_gmp(law: Counts) -> Counts:
    return Counts({integers.ratio(value): ways for value, ways in law.ways.items()}, law.total)


def _pair_by_pair(left: Counts, right: Counts, rule: Rule) -> Counts:
    bits = left.bits + right.bits
    ways: dict[Outcome, int] = {}
    for rows_done, (a, a_ways) in enumerate(left.ways.items(), 1):
        for b, b_ways in right.ways.items():
            outcome = rule(a, b)
            ways[outcome] = ways.get(outcome, 0) + a_ways * b_ways
        _foresee_table_growth(len(ways), rows_done / len(left.ways), bits)
    return Counts(ways, left.total * right.total)


def convolve(left: Counts, right: Counts) -> Counts:
    """The distribution of X + Y: a product of polynomials, unless the outcomes are few or far apart.

    >>> convolve(Counts({0: 1, 1: 2}, 3), Counts({0: 1, 10: 1}, 2)).ways
    {0: 1, 10: 1, 1: 2, 11: 2}
    """
    pairs = len(left.ways) * len(right.ways)
    if pairs > _FEW_PAIRS:
        step = lattice(left.ways, right.ways)
        left_low, right_low = min(left.ways), min(right.ways)
        span = max(left.ways) - left_low + max(right.ways) - right_low
        if span // step < pairs:
            product = polynomial.multiply(
                to_coefficients(left.ways, left_low, step), to_coefficients(right.ways, right_low, step)
            )
            return from_coefficients(product, int_if_whole(left_low + right_low), step, left.total * right.total)
    return combine(left, right, lambda a, b: int_if_whole(a + b))


def tails_of_sum(left: Counts, right: Counts, cuts: tuple[int, ...]) -> Counts:
    """The classes of X + Y between cuts: one pass over both lists a cut, and no convolution.

    >>> d6 = Counts(dict.fromkeys(range(1, 7), 1), 6)
    >>> tails_of_sum(d6, d6, (10,)).ways
    {9: 30, 10: 6}
    """
    size = len(left.ways) + len(right.ways)
    limits.spend(len(cuts) * costs.outcome_pairs(size / 2, left.bits, right.bits))
    rising, falling = sorted(left.ways), sorted(right.ways, reverse=True)
    tails = []
    for cut in cuts:
        tail = enough = place = 0
        for value in rising:
            # As X rises, ever lower values of Y are enough.
            while place < len(falling) and value + falling[place] >= cut:
                enough += right.ways[falling[place]]
                place += 1
            tail += left.ways[value] * enough
        tails.append(tail)
    return from_tails(cuts, tails, left.total * right.total)


def extreme(left: Counts, right: Counts, highest: bool) -> Counts:
    """The distribution of max(X, Y) or min(X, Y): the ways to stay within a bound multiply.

    >>> d3 = Counts({1: 1, 2: 1, 3: 1}, 3)
    >>> extreme(d3, d3, highest=True).ways
    {1: 1, 2: 3, 3: 5}
    """
    limits.spend(costs.outcome_pairs(len(left.ways) + len(right.ways), left.bits, right.bits))
    ways = {}
    within_left = within_right = before = 0
    for value in sorted(left.ways.keys() | right.ways.keys(), reverse=not highest):
        within_left += left.ways.get(value, 0)
        within_right += right.ways.get(value, 0)
        within = within_left * within_right
        if within != before:
            ways[value] = within - before
            before = within
    return Counts(ways, left.total * right.total)


def mixture(branches: list[tuple[int, Counts]]) -> Counts:
    """Follow each branch in proportion to its ways.

    >>> mixture([(1, certain(0)), (1, Counts({0: 1, 1: 2}, 3))]).chance(lambda outcome: outcome == 0)
    Fraction(2, 3)
    """
    common = integers.lcm(*{branch.total for _, branch in branches})
    bits = common.bit_length() + max(weight for weight, _ in branches).bit_length()
    seconds = 0.0
    for _, branch in branches:
        seconds += costs.outcome_pairs(len(branch.ways), branch.bits, bits - branch.bits, _MIXED_OUTCOME)
    limits.spend(seconds)
    ways: dict[Outcome, int] = {}
    for weight, branch in branches:
        factor = weight * (common // branch.total)
        for outcome, count in branch.ways.items():
            ways[outcome] = ways.get(outcome, 0) + count * factor
        limits.foresee(0, limits.storing(len(ways), bits))
    return Counts(ways, common * sum(weight for weight, _ in branches))


def _foresee_table_growth(entries: int, share_done: float, bits: float) -> None:
    """Refuse a table that is heading past the memory limit."""
    if entries > _WATCHED_TABLE_ENTRIES:
        # New outcomes turn up ever more rarely, so assume half the present rate.
        expected = max(entries, entries / share_done / 2)
        limits.foresee(0, limits.storing(expected, bits))


def _price_of_table_moments(outcomes: int, bits: float, seconds_each: float) -> float:
    return outcomes * (4 * limits.adding(bits) + seconds_each) + 3 * limits.reducing(bits)
