"""A number as branches: in each region of the statistics and parameters, one expression in them.

The branches of an event have the values 1 and 0. Where a number has no value, it has no branch.
"""

from collections.abc import Callable, Sequence

import sympy

from exactdice import limits
from exactdice.algebra.ranges import Ranges, compared
from exactdice.formulas.inequalities import EVERYWHERE, Region, at_least_zero, narrowed
from exactdice.formulas.simplifying.functions import Expr, number

_SECONDS_PER_NARROWED_BRANCH = 3e-5
_SECONDS_PER_PAIR_OF_BRANCHES = 4e-4

Branches = list[tuple[Region, Expr]]
ABSENT = sympy.Dummy("absent")  # The highest or lowest die of an empty part of a pool.


def everywhere(value: Expr) -> Branches:
    return [(EVERYWHERE, number(value))]


def within(region: Region, branches: Branches) -> Branches:
    limits.spend(len(branches) * _SECONDS_PER_NARROWED_BRANCH)
    return [(both, value) for part, value in branches if (both := narrowed(region, *part)) is not None]


def paired(left: Branches, right: Branches, rule: Callable[[Expr, Expr], Branches]) -> Branches:
    """The rule applied to each pair of branches that meet."""
    limits.check(len(left) * len(right), limits.FORMULA_CASES, "cases in a formula")
    limits.spend(len(left) * len(right) * _SECONDS_PER_PAIR_OF_BRANCHES)
    branches = []
    for region, a in left:
        for both, b in within(region, right):
            branches += within(both, rule(a, b))
    return branches


def added(parts: Sequence[Branches]) -> Branches:
    total = everywhere(0)
    for part in parts:
        total = paired(total, part, lambda a, b: everywhere(a + b))
    return total


def mapped(branches: Branches, function: Callable[[Expr], Expr]) -> Branches:
    return [(region, function(value)) for region, value in branches]


def chosen(event: Branches, yes: Branches, no: Branches) -> Branches:
    """The branches of `if event then yes else no`."""
    branches = []
    for region, holds in event:
        branches += within(region, yes if holds else no)
        limits.check(len(branches), limits.FORMULA_CASES, "cases in a formula")
    return branches


def event_in_ranges(item: Branches, ranges: Ranges) -> Branches:
    """The event that a number lies in some ranges.

    >>> for region, holds in event_in_ranges(everywhere(sympy.Symbol("k")), compared(">=", 3)):
    ...     print(*(item.relation() for item in region), "gives", holds)
    k <= 2 gives 0
    k >= 3 gives 1
    """
    limits.spend(len(item) * len(ranges.edges) * _SECONDS_PER_PAIR_OF_BRANCHES)
    event = []
    for region, value in item:
        event += within(region, _inside(value, ranges))
        limits.check(len(event), limits.FORMULA_CASES, "cases in a formula")
    return event


def _inside(value: Expr, ranges: Ranges) -> Branches:
    numerator, denominator = sympy.together(value).as_numer_denom()
    stretches = []
    # Multiplying by the denominator turns each inequality round where that is negative.
    for sign in (1, -1):
        region = narrowed(EVERYWHERE, at_least_zero(sign * denominator, strict=True))
        if region is None:
            continue
        # The edges cut the line into stretches, which lie inside and outside by turns.
        inside = ranges.below
        for edge, strict in ranges.edges:
            past = at_least_zero(sign * (numerator - number(edge) * denominator), strict)
            stretches.append((narrowed(region, past.opposite()), inside))
            region, inside = narrowed(region, past), not inside
        stretches.append((region, inside))
    return [(region, sympy.Integer(int(inside))) for region, inside in stretches if region is not None]


def best(parts: Sequence[Branches], highest: bool) -> Branches:
    """The highest or the lowest of some numbers, each of which may be ABSENT."""
    as_good = compared(">=" if highest else "<=", 0)

    def better(a: Expr, b: Expr) -> Branches:
        if ABSENT in (a, b):
            return everywhere(a if b == ABSENT else b)
        return chosen(_inside(a - b, as_good), everywhere(a), everywhere(b))

    leader, *others = parts
    for part in others:
        leader = paired(leader, part, better)
    return leader
