"""A number as branches: in each region of the statistics and parameters, one expression in them.

The branches of an event have the values 1 and 0. Where a number has no value, it has no branch.
"""

from collections.abc import Callable, Sequence

import sympy

from exactdice import limits
from exactdice.algebra.ranges import Ranges, compared
from exactdice.formulas.inequalities import EVERYWHERE, Region, at_least_zero, narrowed
from exactdice.formulas.simplifying.functions import Expr, number

# Prices, in seconds unless the name or the comment says otherwise.
_FORMULA_NARROW_CASE = 3e-5
_FORMULA_PAIR_OF_CASES = 4e-4

Branches = list[tuple[Region, Expr]]
ABSENT = sympy.Dummy("absent")  # The highest or lowest die of an empty part of a pool.


def everywhere(value: Expr) -> Branches:
    return [(EVERYWHERE, number(value))]


def within(region: Region, branches: Branches) -> Branches:
    limits.spend(len(branches) * _FORMULA_NARROW_CASE)
    return [(both, value) for own, value in branches if (both := narrowed(region, *own)) is not None]


def paired(left: Branches, right: Branches, rule: Callable[[Expr, Expr], Branches]) -> Branches:
    """The rule applied to each pair of branches that meet."""
    limits.check(len(left) * len(right), limits.FORMULA_CASES, "cases in a formula")
    limits.spend(len(left) * len(right) * _FORMULA_PAIR_OF_CASES)
    found = []
    for region, a in left:
        for both, b in within(region, right):
            found += within(both, rule(a, b))
    return found


def added(parts: Sequence[Branches]) -> Branches:
    found = everywhere(0)
    for part in parts:
        found = paired(found, part, lambda a, b: everywhere(a + b))
    return found


def mapped(branches: Branches, function: Callable[[Expr], Expr]) -> Branches:
    return [(region, function(value)) for region, value in branches]


def chosen(event: Branches, yes: Branches, no: Branches) -> Branches:
    found = []
    for region, holds in event:
        found += within(region, yes if holds else no)
        limits.check(len(found), limits.FORMULA_CASES, "cases in a formula")
    return found


def tested(item: Branches, ranges: Ranges) -> Branches:
    """The event that a number lies in some ranges."""
    limits.spend(len(item) * len(ranges.edges) * _FORMULA_PAIR_OF_CASES)
    found = []
    for region, value in item:
        found += within(region, _inside(value, ranges))
        limits.check(len(found), limits.FORMULA_CASES, "cases in a formula")
    return found


def _inside(value: Expr, ranges: Ranges) -> Branches:
    above, below = sympy.together(value).as_numer_denom()
    found = []
    # Multiplying by the denominator turns each inequality round where that is negative.
    for sign in (1, -1):
        region = narrowed(EVERYWHERE, at_least_zero(sign * below, strict=True))
        if region is None:
            continue
        # The edges cut the line into stretches, which lie inside and outside by turns.
        inside = ranges.below
        for edge, strict in ranges.edges:
            past = at_least_zero(sign * (above - number(edge) * below), strict)
            found.append((narrowed(region, past.opposite()), inside))
            region, inside = narrowed(region, past), not inside
        found.append((region, inside))
    return [(region, sympy.Integer(int(inside))) for region, inside in found if region is not None]


def best(parts: Sequence[Branches], highest: bool) -> Branches:
    """The highest or the lowest of some numbers, each of which may be ABSENT."""
    as_good = compared(">=" if highest else "<=", 0)

    def better(a: Expr, b: Expr) -> Branches:
        if ABSENT in (a, b):
            return everywhere(a if b == ABSENT else b)
        return chosen(_inside(a - b, as_good), everywhere(a), everywhere(b))

    found, *others = parts
    for part in others:
        found = paired(found, part, better)
    return found
