"""A sum taken apart into independent summands, with the moments that the central limit theorem asks for."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import factorial, prod
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra import counts, series
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import Number, fraction
from exactdice.engine.planning import rewrites
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.graph import shared_rolls
from exactdice.engine.terms.pools import Dice, Exploding, Repeat
from exactdice.engine.terms.statistic_terms import Stat, scored, stat
from exactdice.engine.terms.statistics import Additive
from exactdice.engine.terms.terms import Const, Fresh, Linear, Named, Term
from exactdice.errors import DiceError
from exactdice.output.answers import is_numeric

_THIRD_MOMENT_OUTCOME = 1e-5  # Seconds to add one outcome to a third moment.

NOT_A_SUM = (
    "the normal approximation needs a total or a count of independent dice in a comparison, such as `100d6 >= 400`"
)


class Summary(NamedTuple):
    """What the approximation needs to know of a law."""

    mean: Fraction
    variance: Fraction
    third_moment: Fraction  # The mean of |X - mean|**3.
    origin: Number  # Every outcome is this plus a multiple of the step.
    step: Number


class Summands(NamedTuple):
    """So many independent values with one law, each times a factor."""

    number: int
    factor: Number
    summary: Summary


def summands_of(term: Term, factor: Number = 1) -> Iterator[Summands]:
    """The independent summands of `factor * term`. A term that is no such sum is refused."""
    if isinstance(term, Named):
        yield from summands_of(term.inner, factor)
    elif isinstance(term, Fresh):
        yield from summands_of(term.body, factor)
    elif isinstance(term, Const):
        yield Summands(1, factor, _summary(counts.certain(term.value)))
    elif isinstance(term, Linear) and not shared_rolls(term.args):
        yield from summands_of(Const(term.offset), factor)
        for part_factor, part in term.pairs:
            yield from summands_of(part, factor * part_factor)
    elif isinstance(term, Stat):
        yield from _dice_of(term, factor)
    else:
        raise DiceError(NOT_A_SUM)


def _dice_of(term: Stat, factor: Number) -> Iterator[Summands]:
    statistic, pool = term.statistic, term.pool
    if not isinstance(statistic, Additive):
        raise DiceError(NOT_A_SUM)
    if isinstance(pool, Dice):
        yield Summands(pool.count, factor, _summary(scored(statistic, pool.die)))
    elif isinstance(pool, Exploding):
        one_die = stat(statistic, Exploding(1, 1, pool.explosion))
        yield Summands(pool.count, factor, _summary(Planner().solve(one_die)))
    elif simpler := rewrites.simpler(term):
        yield from summands_of(simpler, factor)
    elif isinstance(pool, Repeat) and not pool.outer:
        yield Summands(pool.count, factor, _summary(Planner().solve(pool.body)))
    else:
        raise DiceError(NOT_A_SUM)


def _summary(law: Law | Die) -> Summary:
    if isinstance(law, Endless):
        return _of_endless(law)
    if isinstance(law, Counts):
        return _of_table(law)
    if law.is_run:
        return _of_run(law)
    return _of_table(law.counts())


def _of_run(die: Die) -> Summary:
    """For a fair die with consecutive faces. The cubes have a closed sum, so the faces need no listing.

    The faces of a d3 lie 1, 0 and 1 from their mean:

    >>> from exactdice.algebra.die import run
    >>> print(_of_run(run(1, 3)).third_moment)
    2/3
    """
    mean, variance = die.moments()
    half, odd = divmod(die.total, 2)
    # On each side the distances are 1, 2, ... for an odd number of faces, and else 1/2, 3/2, ...
    one_side = Fraction(half * (half + 1), 2) ** 2 if odd else Fraction(half**2 * (2 * half**2 - 1), 8)
    step = 1 if die.total > 1 else 0
    return Summary(mean, variance, 2 * one_side / die.total, die.faces[0], step)


def _of_table(law: Counts) -> Summary:
    if not is_numeric(law):
        raise DiceError("the normal approximation needs numbers, not labels or tuples; try `count(p, 'hit') >= 40`")
    mean, variance = law.moments()
    limits.spend(len(law.ways) * _THIRD_MOMENT_OUTCOME)
    cubes = sum(abs(value - mean) ** 3 * int(ways) for value, ways in law.ways.items())
    low = min(law.ways)
    return Summary(mean, variance, fraction(cubes, law.total), low, counts.spacing(value - low for value in law.ways))


def _of_endless(law: Endless) -> Summary:
    mean, variance = law.moments()
    low = law.low
    if isinstance(low, float):
        raise DiceError("the normal approximation needs dice whose outcomes have a lowest")
    # The finitely many outcomes under the mean enter the central moment with the wrong sign.
    central = _mean_cube(law) - 3 * mean * variance - mean**3
    under = sum(fraction(chance) * (mean - value) ** 3 for value, chance in law.window(low, mean))
    # The series' recurrence fixes all later outcomes from the first ones.
    reach = (len(law.up.top) + series.degree(law.up.factors)) * law.unit
    step = counts.spacing(value - low for value, _ in law.window(low, low + reach))
    return Summary(mean, variance, central + 2 * under, low, step)


def _mean_cube(law: Endless) -> Fraction:
    """The mean of X**3. At x = 1 + h, the generating function has the mean of C(X, j) as its coefficient of h**j."""
    numerator = _about_one(law.up.top, law.up.low)
    denominator = _about_one(series.expanded(law.up.factors), 0)
    quotient: list[Fraction] = []
    for j in range(4):
        known = sum(quotient[i] * denominator[j - i] for i in range(j))
        quotient.append((numerator[j] / int(law.up.scale) - known) / denominator[0])
    _, singles, pairs, triples = quotient
    return (6 * triples + 6 * pairs + singles) * law.unit**3


def _about_one(coefficients: Sequence[int], lowest_power: int) -> list[Fraction]:
    """The coefficients of h**0 to h**3 in a polynomial at x = 1 + h.

    x + x**2 is 2 + 3h + h**2:

    >>> list(map(int, _about_one([1, 1], lowest_power=1)))
    [2, 3, 1, 0]
    """
    expansion = []
    for j in range(4):
        # Powers may be negative, so the falling factorial is written out.
        derivative = sum(c * prod(range(n - j + 1, n + 1)) for n, c in enumerate(coefficients, lowest_power))
        expansion.append(fraction(derivative, factorial(j)))
    return expansion
