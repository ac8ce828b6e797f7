"""Rolls of which the question takes one statistic, and only adds and multiplies it."""

from collections.abc import Sequence
from fractions import Fraction
from math import factorial

import sympy
from sympy.functions.combinatorial.numbers import stirling

from exactdice.engine.terms.statistics import Count, Sets
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere
from exactdice.formulas.families.faces import Faces, Source, chance_of
from exactdice.formulas.families.generating import Function, extracted, multiplied
from exactdice.formulas.families.measures import Measure
from exactdice.formulas.inequalities import Region, narrowed
from exactdice.formulas.simplifying.functions import Expr, falling
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered


def by_moments(source: Source, terms: Terms, known: Region) -> Terms:
    symbol, measure = source.only
    polynomials = {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()}
    if None in polynomials.values() or measure.selections or symbol in compared_in(terms):
        raise NoFormulaError("it needs more of its dice than a mean or a variance")
    found = []
    for region, polynomial in polynomials.items():
        for (order,), coefficient in (polynomial or {}).items():
            moment = _moment(source, measure, order, known) if order else everywhere(1)
            found += [(narrowed(region, *own), coefficient * value) for own, value in moment]
    return gathered(found)


def _moment(source: Source, measure: Measure, order: int, known: Region) -> Branches:
    if issubclass(measure.statistic, Sets) and source.fair:
        return _of_sets(source, measure.statistic(measure.setting).enough(), order, known)
    # A count of compounded dice looks at their totals, which no class of faces tells.
    counts_totals = source.explosion and source.explosion.compound and measure.statistic is Count
    if source.explosion and measure.additive and order <= 2 and not counts_totals:
        return _of_exploding(source, measure, order, known)
    raise NoFormulaError(f"it needs the moments of this `{measure.statistic.name}` with these parameters free")


def _of_sets(source: Source, size: int, order: int, known: Region) -> Branches:
    """Of the faces that show too rarely, the falling moments count lists of different such faces."""
    sides, rare, found = source.sides, sympy.Dummy(), []
    one_face: Function = {(0, j, ()): 1 / (sides**j * factorial(j)) for j in range(size)}
    function: Function = {(0, 0, ()): Fraction(1)}
    polynomial = coefficients_in((sides - rare) ** order, [rare]) or {}
    for listed in range(order + 1):
        scale = sum(c * stirling(e, listed) for (e,), c in polynomial.items()) * falling(sides, listed)
        rest = multiplied(function, {((sides - listed) / sides, 0, ()): scale}, 0)
        found += [(region, moments.get((), 0)) for region, moments in extracted(rest, source.count, known)]
        function = multiplied(function, one_face, 0)
    return found


def _of_exploding(source: Source, measure: Measure, order: int, known: Region) -> Branches:
    """One die's score X is that of its first roll, plus a fresh X if that roll explodes."""
    assert source.explosion
    explodes, count, found = source.explosion.condition, source.count, []

    def scored(classes: Sequence[Faces], exponent: int) -> Expr:
        if measure.statistic is Count:
            return chance_of(measure.setting, classes)
        return sympy.Add(*(faces.moment(exponent) for faces in classes))

    for region, classes in source.classes(False, known):
        stops = sympy.cancel(1 - chance_of(explodes, classes))
        if stops == 0:
            continue
        again = [faces for faces in classes if explodes in faces.meets]
        mean = scored(classes, 1) / stops
        square = (scored(classes, 2) + 2 * scored(again, 1) * mean) / stops
        found.append((region, count * mean if order == 1 else count * square + count * (count - 1) * mean**2))
    return found
