"""The points at which a formula is checked: small ones, those beside each boundary, and some far out."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import cycle, islice, product
from random import Random

import sympy

from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.inequalities import EVERYWHERE, Region, extent, narrowed, ordered, possible, put, solved
from exactdice.formulas.simplifying.functions import Expr, IsZero, number

Point = dict[Expr, Expr]
_SMALL_WHOLES = (3, 2, 5, 1, 4, 0, 7, 6, 9, 13, -1, 21)
_SMALL_RATIONALS = (
    Fraction(1, 3),
    Fraction(2, 7),
    1,
    0,
    2,
    Fraction(-3, 2),
    Fraction(3, 4),
    Fraction(1, 2),
    Fraction(9, 10),
)
_MIDDLING = 7  # Most of the small whole values lie from 0 to this.
_SAMPLES = 400  # With three parameters or more, so many combinations of small values are drawn.
_TYPICAL = (4, 3, 5)  # Large enough for a roll to be interesting, and small enough to be cheap.
_DISTANCES = (17, -17, 150)
_NUDGES = (0, 1, -1, 2, -2, 3, -3)


def small_points(domain: Domain) -> Iterator[Point]:
    """In a scattered order that is always the same. A range that starts far from 0 is moved there."""
    starts = {symbol: _offset(domain.region, symbol) for symbol in domain.symbols}
    choices = [_SMALL_WHOLES if symbol in domain.whole else _SMALL_RATIONALS for symbol in domain.symbols]
    random = Random(0)
    if len(choices) < 3:
        rows = list(product(*choices))
    else:
        rows = [tuple(map(random.choice, choices)) for _ in range(_SAMPLES)]
    if len(choices) > 1:
        random.shuffle(rows)
    for row in dict.fromkeys(rows):
        point = {symbol: starts[symbol] + number(value) for symbol, value in zip(domain.symbols, row)}
        if domain.admits(point):
            yield point


def _offset(region: Region, symbol: Expr) -> int:
    """What must be added to the small values of a symbol for most of them to lie within its bounds."""
    low, high = extent(region, symbol)
    if low is not None and low > _MIDDLING:
        return low
    if high is not None and (high < _MIDDLING or low is None):
        return high - _MIDDLING
    return 0


def boundary_points(domain: Domain, regions: Sequence[Region]) -> Iterator[Point]:
    """A point in each region, and for each of its bounds the last point inside and the first outside.

    >>> from exactdice.formulas.inequalities import EVERYWHERE, where
    >>> k = sympy.Symbol("k")
    >>> list(boundary_points(Domain([k], {k}), [where(EVERYWHERE, 500 - k)]))
    [{k: 4}, {k: 500}, {k: 501}]
    """
    typical = _typical(domain)
    for case in regions:
        region = case | domain.region
        yield from _nearest(domain, region, typical)
        for bound in ordered(region):
            for side in (bound, bound.opposite()):
                yield from _nearest(domain, narrowed(region - {bound}, side, side.reflected()), typical)


def far_points(domain: Domain, regions: Sequence[Region]) -> Iterator[Point]:
    """Points as far into each region as it allows: along each parameter, and along all at once."""
    whole = _typical(domain).keys()
    directions = [*({symbol} for symbol in whole), set(whole)]
    for distance, case in product(_DISTANCES, regions):
        region = case | domain.region
        for start, moving in product(_nearest(domain, region, _typical(domain)), directions):
            target = {symbol: int(start[symbol]) + (distance if symbol in moving else 0) for symbol in whole}
            yield from _nearest(domain, region, target)


def _typical(domain: Domain) -> dict[Expr, int]:
    whole = [symbol for symbol in domain.symbols if symbol in domain.whole]
    return dict(zip(whole, cycle(_TYPICAL)))


def _nearest(domain: Domain, region: Region | None, target: Mapping[Expr, int]) -> Iterator[Point]:
    """One point of the domain in the region with its whole parameters near the target, if one can be found."""
    others = [symbol for symbol in domain.symbols if symbol not in domain.whole]
    tests = [atom for item in region or () for atom, sign in item.terms if isinstance(atom, IsZero) and sign > 0]
    equations = [solved(*test.args) for test in tests]
    unequal = region and frozenset(item for item in region if not item.expr.has(*tests)) if tests else region
    for wholes in islice(_whole_points(unequal, target), len(_NUDGES)):
        for row in islice(product(_SMALL_RATIONALS, repeat=len(others)), _SAMPLES):
            point = wholes | dict(zip(others, map(number, row)))
            point |= {name: value.xreplace(point) for name, value in equations if name in point}
            if domain.admits(point) and put(region or EVERYWHERE, point) is not None:
                yield point
                return


def _whole_points(region: Region | None, target: Mapping[Expr, int]) -> Iterator[Point]:
    """Each symbol in turn comes as near its target as the region lets it."""
    if region is None or not possible(region):
        return
    if not target:
        yield {}
        return
    (symbol, wanted), *rest = target.items()
    low, high = extent(region, symbol)
    if low is not None:
        wanted = max(wanted, low)
    if high is not None:
        wanted = min(wanted, high)
    # Rounding can leave a value between the bounds without a whole point, so its neighbours are tried too.
    for nudge in _NUDGES:
        chosen = {symbol: sympy.Integer(wanted + nudge)}
        for point in _whole_points(put(region, chosen), dict(rest)):
            yield chosen | point
