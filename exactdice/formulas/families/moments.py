"""Rolls of which the question takes one statistic, and only adds and multiplies it."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from math import comb, factorial

import sympy
from sympy.functions.combinatorial.numbers import stirling

from exactdice.engine.terms.statistics import Count, Sets
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere
from exactdice.formulas.families.exponential_series import ExponentialSeries, extracted, multiplied
from exactdice.formulas.families.faces import FaceRun, SymbolicDice, chance_of
from exactdice.formulas.families.measures import RollStatistic
from exactdice.formulas.inequalities import Region, narrowed
from exactdice.formulas.simplifying.functions import Expr, falling
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered


def by_moments(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """The expectation of terms that are polynomials in one statistic X, from E[X], E[X**2] and so on.

    >>> from exactdice.engine.terms.statistics import Distinct
    >>> from exactdice.formulas.inequalities import EVERYWHERE
    >>> two_d6 = SymbolicDice(*map(sympy.Integer, (2, 1, 6)))
    >>> by_moments(two_d6, {EVERYWHERE: two_d6.symbol_for(RollStatistic(Distinct))}, EVERYWHERE)
    {frozenset(): 11/6}
    """
    symbol, measure = source.only
    if measure.selections:
        raise NoFormulaError("it needs more of its dice than a mean or a variance")
    return with_moments(symbol, terms, partial(_moment, source, measure, known))


def with_moments(symbol: Expr, terms: Terms, moment_of: Callable[[int], Branches]) -> Terms:
    """The terms with E[X**k] in place of each power of a statistic. The branches of a moment add up."""
    polynomials = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
    if None in polynomials.values() or symbol in compared_in(terms):
        raise NoFormulaError("it needs more of its dice than a mean or a variance")
    averaged = []
    for region, polynomial in polynomials.items():
        for (order,), coefficient in (polynomial or {}).items():
            moment = moment_of(order) if order else everywhere(1)
            averaged += [(narrowed(region, *case), coefficient * value) for case, value in moment]
    return gathered(averaged)


def moment_of_sum(moments: Sequence[Expr], count: Expr) -> Expr:
    """E[S**k] for a sum of independent values with the moments E[X], ..., E[X**k].

    The k factors fall on some number of different values, in as many ways as Bell's partial polynomial counts.

    >>> from sympy.abc import n
    >>> moment_of_sum([0, 1, 0, 1], n).expand()
    3*n**2 - 2*n
    """
    order = len(moments)
    return sum(falling(count, used) * sympy.bell(order, used, moments) for used in range(1, order + 1))


def _moment(source: SymbolicDice, measure: RollStatistic, known: Region, order: int) -> Branches:
    if issubclass(measure.statistic, Sets) and source.fair:
        return _of_sets(source, measure.statistic(measure.setting).enough(), order, known)
    # A count of compounded dice looks at their totals, which no class of faces tells.
    counts_totals = source.explosion and source.explosion.compound and measure.statistic is Count
    if source.explosion and measure.additive and not counts_totals:
        return _of_exploding(source, measure, order, known)
    raise NoFormulaError(f"it needs the moments of this `{measure.statistic.name}` with these parameters free")


def _of_sets(source: SymbolicDice, size: int, order: int, known: Region) -> Branches:
    """A moment of the number of faces that show at least `size` times, which is the sides less the rare faces.

    The falling moment E[R (R - 1) ...] of the number R of rare faces counts lists of different faces that are all rare.
    """
    sides, rare = source.sides, sympy.Dummy()
    moment = []
    one_face: ExponentialSeries = {(0, j, ()): 1 / (sides**j * factorial(j)) for j in range(size)}
    function: ExponentialSeries = {(0, 0, ()): Fraction(1)}
    polynomial = coefficients_in((sides - rare) ** order, [rare]) or {}
    for listed in range(order + 1):
        scale = sum(c * stirling(e, listed) for (e,), c in polynomial.items()) * falling(sides, listed)
        rest = multiplied(function, {((sides - listed) / sides, 0, ()): scale}, 0)
        moment += [(region, moments.get((), 0)) for region, moments in extracted(rest, source.count, known)]
        function = multiplied(function, one_face, 0)
    return moment


def _of_exploding(source: SymbolicDice, measure: RollStatistic, order: int, known: Region) -> Branches:
    """One die's score X is that of its first roll, plus a fresh X if that roll explodes."""
    assert source.explosion
    explodes, count = source.explosion.condition, source.count
    moment = []

    def scored(classes: Sequence[FaceRun], exponent: int) -> Expr:
        if measure.statistic is Count:
            return chance_of(measure.setting, classes)
        return sympy.Add(*(faces.moment(exponent) for faces in classes))

    for region, classes in source.classes(False, known):
        stops = sympy.cancel(1 - chance_of(explodes, classes))
        if stops == 0:
            continue
        again = [faces for faces in classes if explodes in faces.meets]
        each: list[Expr] = []
        for power in range(1, order + 1):
            mixed = sum(
                comb(power, later) * scored(again, power - later) * each[later - 1] for later in range(1, power)
            )
            each.append(sympy.factor((scored(classes, power) + mixed) / stops))
        moment.append((region, moment_of_sum(each, count)))
    return moment
