"""A statistic whose distribution has a formula, and the expectation of terms over it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere, mapped
from exactdice.formulas.inequalities import Region, narrowed, stretches
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms, gathered, total


class Spread(NamedTuple):
    """Chances for the values from low to high, within a region of the parameters. The spreads of a roll add up."""

    region: Region | None
    low: Expr
    high: Expr | None
    at: Callable[[Expr], Expr]
    reach: Callable[[Expr], Branches] | None = None  # The chance of at least a value above `low`.
    whole: bool = True  # Whether its chances add up to its mass.
    mass: Expr = sympy.S.One
    idea: str = ""  # Why it holds, for the working.


def over_spreads(spreads: Iterable[Spread], symbol: Expr, terms: Terms, known: Region) -> Terms:
    found = []
    for spread in spreads:
        for region, expr in terms.items():
            both = narrowed(spread.region, *region)
            if both is None:
                continue
            for part, first, last in stretches(symbol, spread.low, spread.high, both, known):
                found += [(narrowed(part, *own), value) for own, value in _over(spread, expr, symbol, first, last)]
    return gathered(found)


def _over(spread: Spread, expr: Expr, symbol: Expr, first: Expr, last: Expr | None) -> Branches:
    """The sum of expr times its chance, from first to last."""
    steady = spread.whole and not expr.has(symbol)  # Then only the chance of the stretch is needed.
    from_start, to_end = first == spread.low, last == spread.high
    if steady and from_start and to_end:
        return everywhere(expr * spread.mass)
    # At the top end, the chance to reach a value is that of the value, and is often shorter.
    if steady and spread.reach and (first != last or to_end):
        reached = everywhere(spread.mass) if from_start else spread.reach(first)
        passed = [] if to_end or last is None else spread.reach(last + 1)
        return mapped(reached, lambda chance: expr * chance) + mapped(passed, lambda chance: -expr * chance)
    if last is None:
        raise NoFormulaError("it needs more of an endless die than a threshold, its mean or its variance")
    if steady and to_end and (first - spread.low).is_Integer and not (last - first).is_Integer:
        # The values left out are a fixed few.
        return everywhere(expr * (spread.mass - total(spread.at(symbol), symbol, spread.low, first - 1)))
    if first == last:
        return everywhere(expr.xreplace({symbol: first}) * spread.at(first))
    factor, varying = expr.as_independent(symbol, as_Add=False)
    return everywhere(factor * total(varying * spread.at(symbol), symbol, first, last))
