"""The values of the parameters at which a question has an answer, which is the range that its formula states."""

from collections.abc import Mapping
from operator import itemgetter
from typing import NamedTuple

import sympy

from exactdice.formulas.cases.pieces import specialised, valued_cells
from exactdice.formulas.inequalities import (
    EVERYWHERE,
    Region,
    essential,
    extent,
    implies,
    narrowed,
    ordered,
    possible,
    put,
    where,
)
from exactdice.formulas.simplifying.functions import Expr, IsZero, value_at
from exactdice.formulas.simplifying.signs import is_never_zero
from exactdice.formulas.simplifying.summation import Terms

_MOST_HOLES_JOINED = 4
_LEADING_VALUES = 30  # So many of a parameter's first values are tried, to find where a `given` begins to happen.


class Chain(NamedTuple):
    """Comparisons in a row, as in 1 <= k <= n."""

    sides: list[Expr]
    relations: list[str]


class Domain(NamedTuple):
    """The parameters of a formula, and the conditions that their values must meet."""

    symbols: list[Expr]
    whole: set[Expr]  # The symbols that stand for whole numbers.
    region: Region = EVERYWHERE
    weights: tuple[Expr, ...] = ()  # Each must be at least 0.
    integers: tuple[Expr, ...] = ()  # Each must be whole, as n/2 dice must.
    divisors: tuple[Expr, ...] = ()  # None may be 0.
    holes: tuple[Region, ...] = ()  # Parts of the region in which the question has no answer.
    failure: Terms | None = None  # Must be 0: the chance of a roll without a value, where the above do not tell.
    given: Terms | None = None  # Must not be 0: the chance of the `given`.
    assumed: tuple[Chain, ...] = ()  # What the user has narrowed it by,
    before: "Domain | None" = None  # and what it was without that.

    def admits(self, values: Mapping[Expr, Expr]) -> bool:
        """Whether a point meets the conditions that are stated in symbols."""
        if not all(expr.xreplace(values).is_Integer for expr in (*self.whole, *self.integers)):
            return False
        if put(self.region, values) is None or any(put(hole, values) is not None for hole in self.holes):
            return False
        if any(divisor.xreplace(values) == 0 for divisor in self.divisors):
            return False
        return all(weight.xreplace(values).is_nonnegative for weight in self.weights)

    def holds(self, values: Mapping[Expr, Expr]) -> bool:
        """Whether a point is in the range: it is admitted, no roll fails there, and the `given` can happen."""
        if not self.admits(values):
            return False
        if self.failure is not None and _chance_at(self.failure, values) != 0:
            return False
        return self.given is None or _chance_at(self.given, values) != 0


def _chance_at(chance: Terms, values: Mapping[Expr, Expr]) -> Expr:
    return sum(value_at(expr, values) for region, expr in chance.items() if put(region, values) is not None)


def _without_overlaps(chance: Terms, domain: Domain) -> Terms:
    """The same chance in regions that do not overlap, without those in which it is 0."""
    cells = valued_cells([chance], itemgetter(0), domain.region, domain.whole)
    return {cell.region: cell.value for cell in cells if cell.value != 0}


def without_failures(domain: Domain, failure: Terms) -> Domain | None:
    """The part of the domain in which no roll fails, from a sum that is 0 just there. None if there is no such part.

    >>> n = sympy.Symbol("n")
    >>> no_dice = {where(EVERYWHERE, -n): sympy.S.One}
    >>> extent(without_failures(Domain([n], {n}, where(EVERYWHERE, n)), no_dice).region, n)
    (1, None)
    """
    holes, divisors, unclear = list(domain.holes), list(domain.divisors), {}
    for cell, expr in _without_overlaps(failure, domain).items():
        known = cell | domain.region
        if any(all(implies(known, item) for item in hole) for hole in domain.holes):
            continue
        tests = sorted(expr.atoms(IsZero), key=str)
        if is_never_zero(expr.xreplace(dict.fromkeys(tests, sympy.S.Zero)), known):
            holes.append(cell)
        elif tests and not cell and _is_zero_only_without(expr, tests, known):
            divisors += [test.args[0] for test in tests]
        else:
            unclear[cell] = expr
    return _with_holes(domain._replace(divisors=tuple(divisors), failure=unclear or None), holes)


def _with_holes(domain: Domain, holes: list[Region]) -> Domain | None:
    """The domain less some regions; None if they leave nothing."""
    region: Region | None = domain.region
    while region is not None:
        holes = [essential(hole, region) for hole in holes if possible(hole | region)]
        if EVERYWHERE in holes:
            return None
        # Holes that fill one side of a bound only move an end of the region.
        bounds = ordered({item for hole in holes for item in hole})
        ends = [item.opposite() for item in bounds if possible(region | {item}) and _covered(region | {item}, holes)]
        if not ends:
            region = essential(region, EVERYWHERE)
            return domain._replace(region=region, holes=tuple(holes))
        region = narrowed(region, *ends)
    return None


def _covered(region: Region, holes: list[Region]) -> bool:
    """Whether every point of a region is in one of the holes."""
    if not possible(region):
        return True
    if not holes or len(holes) > _MOST_HOLES_JOINED:
        return any(all(implies(region, item) for item in hole) for hole in holes)
    first, *others = holes
    return all(_covered(region | {item.opposite()}, others) for item in first)


def _is_zero_only_without(expr: Expr, tests: list[Expr], known: Region) -> bool:
    """Whether a sum of chances is 0 while none of the tests holds, and is surely not while one does."""
    none = dict.fromkeys(tests, sympy.S.Zero)
    return expr.xreplace(none) == 0 and all(is_never_zero(expr.xreplace(none | {t: sympy.S.One}), known) for t in tests)


def where_given_happens(domain: Domain, chance: Terms) -> Domain:
    """Each parameter starts at the first value at which the `given` can happen: two different faces need two dice."""
    given, region = _without_overlaps(chance, domain), domain.region
    for symbol in domain.symbols:
        low, high = extent(region, symbol)
        if low is None:
            continue
        for first in range(low, low + _LEADING_VALUES):
            if first == high or not _is_zero_at(given, {symbol: sympy.Integer(first)}, region):
                break
            region = where(region, symbol - first - 1) or region
    return domain._replace(region=essential(region, EVERYWHERE), given=given)


def _is_zero_at(chance: Terms, values: dict[Expr, Expr], known: Region) -> bool:
    for cell, expr in chance.items():
        rest = put(cell | known, values)
        if rest is not None and possible(rest) and specialised(expr, values, rest) != 0:
            return False
    return True
