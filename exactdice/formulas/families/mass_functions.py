"""A statistic whose distribution has a formula, and the expectation of terms over it."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere, mapped
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, stretches
from exactdice.formulas.simplifying.closing import endless_sum
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms, gathered, total


class MassFunction(NamedTuple):
    """Chances for the values from low to high, within a region of the parameters.

    A distribution is a sum of these: one for each region, stretch of values, or term of an inclusion and exclusion.
    """

    region: Region | None
    low: Expr
    high: Expr | None  # None is no bound.
    at: Any  # The function that gives the chance of a value; None if only `at_least` is known.
    at_least: Callable[[Expr], Branches] | None = None  # The chance of at least a value above `low`.
    whole: bool = True  # Whether its chances add up to its mass.
    mass: Expr = sympy.S.One
    idea: str = ""  # Why it holds, for the working.


def expectation_over(mass_functions: Iterable[MassFunction], symbol: Expr, terms: Terms, known: Region) -> Terms:
    """The expectation of terms over the statistic for which the symbol stands. For the mean of a d6:

    >>> roll = sympy.Symbol("roll")
    >>> d6 = MassFunction(EVERYWHERE, sympy.Integer(1), sympy.Integer(6), lambda _: sympy.Rational(1, 6))
    >>> expectation_over([d6], roll, {EVERYWHERE: roll}, EVERYWHERE)
    {frozenset(): 7/2}
    """
    averaged = []
    for function in mass_functions:
        for region, expr in terms.items():
            both = narrowed(function.region, *region)
            if both is None:
                continue
            for part, first, last in stretches(symbol, function.low, function.high, both, known):
                for case, value in _over_stretch(function, expr, symbol, first, last):
                    averaged.append((narrowed(part, *case), value))
    return gathered(averaged)


def summed_over(index: Expr, first: Expr, last: Expr, terms: Terms, known: Region) -> Terms:
    """The sum of the terms for each value of an index."""
    return expectation_over(
        [MassFunction(EVERYWHERE, first, last, lambda _: sympy.S.One, whole=False)], index, terms, known
    )


def _by_tails(function: MassFunction, expr: Expr, symbol: Expr) -> Branches | None:
    """E f(X) is f(low), plus each rise of f times the chance to reach it. It is used if a chance is a difference."""
    if not function.at(symbol).is_Add or (function.high - function.low).is_Integer or function.mass != 1:
        return None
    match function.at_least and function.at_least(symbol):
        case [(region, tail)] if not region and expr.is_polynomial(symbol):
            rise = sympy.expand(expr - expr.xreplace({symbol: symbol - 1}))
            parts = [total(rise * part, symbol, function.low + 1, function.high) for part in sympy.Add.make_args(tail)]
            return everywhere(expr.xreplace({symbol: function.low}) + sum(parts))
    return None


def _over_stretch(function: MassFunction, expr: Expr, symbol: Expr, first: Expr, last: Expr | None) -> Branches:
    """The sum of expr times its chance, from first to last."""
    only_chance_matters = function.whole and not expr.has(symbol)
    from_start, to_end = first == function.low, last == function.high
    if only_chance_matters and from_start and to_end:
        return everywhere(expr * function.mass)
    # At the top end, the chance to reach a value is that of the value, and is often shorter.
    if only_chance_matters and function.at_least and (first != last or to_end or not function.at):
        reached = everywhere(function.mass) if from_start else function.at_least(first)
        passed = [] if to_end or last is None else function.at_least(last + 1)
        return mapped(reached, lambda chance: expr * chance) + mapped(passed, lambda chance: -expr * chance)
    if last is None and function.at and (whole := endless_sum(expr * function.at(symbol), symbol, first)) is not None:
        return everywhere(whole)
    if last is None or not function.at:
        raise NoFormulaError("it needs a sum over all the values of an endless roll, and that has no closed form")
    if only_chance_matters and to_end and (first - function.low).is_Integer and not (last - first).is_Integer:
        # The values left out are a fixed few.
        return everywhere(expr * (function.mass - total(function.at(symbol), symbol, function.low, first - 1)))
    if (
        function.whole
        and function.at_least
        and from_start
        and to_end
        and (by_tails := _by_tails(function, expr, symbol))
    ):
        return by_tails
    if first == last:
        return everywhere(expr.xreplace({symbol: first}) * function.at(first))
    factor, varying = expr.as_independent(symbol, as_Add=False)
    return everywhere(factor * total(varying * function.at(symbol), symbol, first, last))
