"""Linear inequalities between whole numbers: the conditions under which each part of a formula holds."""

from collections.abc import Iterable, Iterator, Mapping
from math import gcd
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.simplifying.functions import Expr

# Prices, in seconds unless the name or the comment says otherwise.
_FORMULA_ELIMINATION_ROW = 8e-6


class Inequality(NamedTuple):
    """constant + the sum of coefficient * atom >= 0. An atom is a symbol, a product of symbols, or a floor."""

    terms: frozenset[tuple[Expr, int]]
    constant: int

    @property
    def expr(self) -> Expr:
        return sympy.Add(self.constant, *(coefficient * atom for atom, coefficient in self.terms))

    @property
    def symbols(self) -> set[Expr]:
        return {symbol for atom, _ in self.terms for symbol in atom.free_symbols}

    def opposite(self) -> "Inequality":
        return Inequality(frozenset((atom, -coefficient) for atom, coefficient in self.terms), -self.constant - 1)

    def reflected(self) -> "Inequality":
        """With <= for >=. The two together are an equation."""
        return Inequality(self.opposite().terms, -self.constant)

    def relation(self) -> Expr:
        """As SymPy would state it, with no negative coefficient on the left."""
        above = sympy.Add(*(c * atom for atom, c in self.terms if c > 0))
        below = above - self.expr
        return sympy.Le(below + self.constant, self.constant) if above == 0 else sympy.Ge(above, below)


Region = frozenset[Inequality]
EVERYWHERE: Region = frozenset()


def ordered(region: Iterable[Inequality]) -> list[Inequality]:
    """In an order that is the same from run to run."""
    return sorted(
        region, key=lambda item: (len(item.terms), sorted((str(a), -c) for a, c in item.terms), item.constant)
    )


def _reduced(terms: Mapping[Expr, int], constant: int) -> Inequality:
    # The terms add up to a multiple of their common divisor, so the constant rounds down.
    common = gcd(*terms.values()) or 1
    return Inequality(frozenset((atom, c // common) for atom, c in terms.items() if c), constant // common)


def _linear(expr: Expr, strict: bool) -> Inequality:
    parts = sympy.expand(expr).as_coefficients_dict()
    for atom in parts:
        if not all(base.is_Rational or (e.is_Integer and e > 0) for base, e in atom.as_powers_dict().items()):
            raise NoFormulaError("it compares a quotient of rolls")
    scale = sympy.ilcm(1, 1, *(c.q for c in map(sympy.S, parts.values())))
    constant = int(parts.pop(sympy.S.One, 0) * scale) - strict
    return _reduced({atom: int(c * scale) for atom, c in parts.items()}, constant)


def at_least_zero(expr: Expr, strict: bool = False) -> Inequality:
    found = _linear(expr, strict)
    floors = [(atom, c) for atom, c in found.terms if isinstance(atom, sympy.floor)]
    if len(floors) != 1 or abs(floors[0][1]) != 1:
        return found
    # For a whole c, floor(x) >= c where x >= c, and floor(x) <= c where x < c + 1.
    ((atom, sign),) = floors
    return at_least_zero(found.expr + sign * (atom.args[0] - atom) + int(sign < 0), sign < 0)


def narrowed(region: Region | None, *more: Inequality) -> Region | None:
    """The region with further inequalities; None where that is plainly empty."""
    if region is None:
        return None
    tightest: dict[frozenset[tuple[Expr, int]], int] = {}
    for terms, constant in (*region, *more):
        if not terms:
            if constant < 0:
                return None
            continue
        tightest[terms] = min(constant, tightest.get(terms, constant))
        against = tightest.get(frozenset((atom, -c) for atom, c in terms))
        if against is not None and against + constant < 0:
            return None
    return frozenset(Inequality(*item) for item in tightest.items())


def where(region: Region | None, *exprs: Expr) -> Region | None:
    """The part of the region in which each expression is at least 0."""
    return narrowed(region, *map(at_least_zero, exprs))


def put(region: Region, values: Mapping[Expr, Expr]) -> Region | None:
    """The region with values in place of some symbols."""
    changed = []
    for item in region:
        terms, constant = {}, item.constant
        for atom, coefficient in item.terms:
            value = values.get(atom, atom) if atom.is_Symbol else atom.xreplace(values)
            if value.is_Integer:
                constant += coefficient * int(value)
            elif value is atom:
                terms[atom] = coefficient
            else:
                changed.append(at_least_zero(item.expr.xreplace(values)))
                break
        else:
            changed.append(_reduced(terms, constant))
    return narrowed(EVERYWHERE, *changed)


def _with_floors_bounded(region: Region | None) -> Region | None:
    """With x - 1 < floor(x) <= x for each floor in the region."""
    region = narrowed(region)
    for floor in {atom for item in region or () for atom, _ in item.terms if isinstance(atom, sympy.floor)}:
        gap = floor.args[0] - floor
        region = narrowed(region, _linear(gap, False), _linear(1 - gap, True))
    return region


def _projected(region: Region | None, kept: Expr = None) -> Region | None:
    """What a region says of one atom, or of none, by Fourier and Motzkin's elimination of all others."""
    region = _with_floors_bounded(region)
    while region:
        lower: dict[Expr, list[Inequality]] = {}
        upper: dict[Expr, list[Inequality]] = {}
        for item in region:
            for atom, coefficient in item.terms:
                (lower if coefficient > 0 else upper).setdefault(atom, []).append(item)
        pairs = {atom: len(lower.get(atom, ())) * len(upper.get(atom, ())) for atom in lower | upper if atom != kept}
        if not pairs:
            break
        atom = min(pairs, key=pairs.__getitem__)
        limits.spend((pairs[atom] + len(region)) * _FORMULA_ELIMINATION_ROW)
        below, above = lower.get(atom, []), upper.get(atom, [])
        joined = [_without(atom, low, high) for low in below for high in above]
        region = narrowed(region.difference(below, above), *joined)
    return region


def _without(atom: Expr, lower: Inequality, upper: Inequality) -> Inequality:
    """The sum of multiples of a lower and an upper bound on an atom, in which that atom cancels."""
    low, high = dict(lower.terms), dict(upper.terms)
    times_low, times_high = -high[atom], low[atom]
    terms = {other: times_low * low.get(other, 0) + times_high * high.get(other, 0) for other in low | high}
    return _reduced(terms, times_low * lower.constant + times_high * upper.constant)


def possible(region: Region | None) -> bool:
    """False only if no whole numbers lie in the region."""
    return _projected(region) is not None


def extent(region: Region, symbol: Expr) -> tuple[int | None, int | None]:
    """Bounds on a symbol throughout a region; None is no bound."""
    low = high = None
    for item in _projected(region, symbol) or ():
        if (symbol, 1) in item.terms:
            low = -item.constant
        else:
            high = item.constant
    return low, high


def implies(region: Region, item: Inequality) -> bool:
    return not possible(narrowed(region, item.opposite()))


def essential(region: Region, known: Region) -> Region:
    """Without the inequalities that the others imply."""
    for item in reversed(ordered(region)):
        if implies((region - {item}) | known, item):
            region -= {item}
    return region


def _rounded_down(expr: Expr, divisor: int) -> Expr:
    """floor(expr / divisor) for whole atoms, with whole multiples of them taken out."""
    parts = [(atom, *divmod(int(c), divisor)) for atom, c in sympy.expand(expr).as_coefficients_dict().items()]
    rest = sympy.Add(*(atom * sympy.Rational(remainder, divisor) for atom, _, remainder in parts))
    return sympy.Add(*(atom * whole for atom, whole, _ in parts), sympy.floor(rest))


def stretches(
    symbol: Expr, low: Expr, high: Expr | None, region: Region, known: Region
) -> Iterator[tuple[Region, Expr, Expr]]:
    """The values from low to high that a region leaves a symbol: for each part of the rest, the first and the last.

    Where one of the region's own bounds ends a stretch of several values, it is strictly tighter than `low` or `high`.
    """
    lows, highs, rest = [low], [] if high is None else [high], set()
    for item in ordered(region):
        coefficient = dict(item.terms).get(symbol, 0)
        if any(atom != symbol and atom.has(symbol) for atom, _ in item.terms):
            raise NoFormulaError("it compares a product or a rounding of rolls")
        others = item.expr - coefficient * symbol
        if not coefficient:
            rest.add(item)
            continue
        bound = _rounded_down(others, abs(coefficient))
        (lows if coefficient > 0 else highs).append(-bound if coefficient > 0 else bound)
    for value in (bound for bound in lows[1:] if bound in highs):
        part = where(frozenset(rest), *(value - other for other in lows), *(other - value for other in highs))
        if part is not None and possible(part | known):
            yield part, value, value
        return
    for i, first in enumerate(lows):
        begun = where(frozenset(rest), *(first - other - int(j < i) for j, other in enumerate(lows)))
        if not highs and begun is not None:
            yield begun, first, None
        for k, last in enumerate(highs):
            part = where(begun, last - first, *(other - last - int(j < k) for j, other in enumerate(highs)))
            if part is not None and possible(part | known):
                yield part, first, last
