"""A statistic whose distribution has a formula, and the expectation of terms over it."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere, mapped
from exactdice.formulas.inequalities import EVERYWHERE, Region, floor_of_quotient, narrowed, stretches
from exactdice.formulas.simplifying.closing import endless_sum
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms, gathered, total, with_values

_LONGEST_PERIOD = 12  # Of floors that are summed remainder by remainder.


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
    averaged: list[tuple[Region | None, Expr]] = []
    for function in mass_functions:
        if function.at and function.high is not None and (period := _period_of(terms, symbol)) > 1:
            averaged += _by_remainders(function, symbol, terms, known, period)
            continue
        for region, expr in terms.items():
            both = narrowed(function.region, *region)
            if both is None:
                continue
            for part, first, last in stretches(symbol, function.low, function.high, both, known):
                for case, value in _over_stretch(function, expr, symbol, first, last):
                    averaged.append((narrowed(part, *case), value))
    return gathered(averaged)


def _floors_of(terms: Terms, symbol: Expr) -> list[Expr]:
    exprs = [*terms.values(), *[item.expr for region in terms for item in region]]
    return [part for part in sympy.Tuple(*exprs).atoms(sympy.floor) if part.has(symbol)]


def _period_of(terms: Terms, symbol: Expr) -> int:
    """After so many values, each floor of the symbol has risen by a whole number. It is 1 if there is no such count."""
    slopes = [part.args[0].diff(symbol) for part in _floors_of(terms, symbol)]
    if not all(slope.is_Rational for slope in slopes):
        return 1
    period = int(sympy.ilcm(1, 1, *[slope.q for slope in slopes]))
    return period if period <= _LONGEST_PERIOD else 1


def _by_remainders(
    function: MassFunction, symbol: Expr, terms: Terms, known: Region, period: int
) -> Iterator[tuple[Region, Expr]]:
    """Among the values m j + r with one remainder r, floor((m j + r)/m) is j, so no floor is left to sum over."""
    j = sympy.Dummy("roll")
    for left in map(sympy.Integer, range(period)):
        floors = {
            part: part.args[0].diff(symbol) * period * j + sympy.floor(part.args[0].xreplace({symbol: left}))
            for part in _floors_of(terms, symbol)
        }
        low, high = -floor_of_quotient(left - function.low, period), floor_of_quotient(function.high - left, period)
        at = sympy.Lambda(j, function.at(period * j + left))
        within = gathered(with_values(gathered(with_values(terms, floors)), {symbol: period * j + left}))
        yield from expectation_over(
            [MassFunction(function.region, low, high, at, whole=False)], j, within, known
        ).items()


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
    if only_chance_matters and from_start and function.high is not None and function.high - last == 1:
        return everywhere(expr * (function.mass - function.at(function.high)))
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
