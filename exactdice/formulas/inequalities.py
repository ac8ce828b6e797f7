"""Linear inequalities between whole numbers: the conditions under which each part of a formula holds."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import product, starmap
from math import gcd
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.simplifying.functions import Expr, IsZero

_SECONDS_PER_ELIMINATION_ROW = 8e-6  # One inequality in one step of Fourier and Motzkin's elimination.


class Inequality(NamedTuple):
    """constant + the sum of coefficient * atom >= 0. An atom is a symbol, a product of symbols, or a floor.

    IsZero(2 p - 1) is an atom too, by which a region can speak of a parameter that is not whole.
    """

    terms: frozenset[tuple[Expr, int]]
    constant: int

    @property
    def expr(self) -> Expr:
        return sympy.Add(self.constant, *(coefficient * atom for atom, coefficient in self.terms))

    @property
    def symbols(self) -> set[Expr]:
        return {symbol for atom, _ in self.terms for symbol in atom.free_symbols}

    def opposite(self) -> "Inequality":
        """The inequality that holds just where this one does not."""
        return Inequality(frozenset((atom, -coefficient) for atom, coefficient in self.terms), -self.constant - 1)

    def reflected(self) -> "Inequality":
        """With <= for >=. The two together are an equation."""
        return Inequality(self.opposite().terms, -self.constant)

    def relation(self) -> Expr:
        """As SymPy would state it, with no negative coefficient on the left."""
        match list(self.terms):
            case [(IsZero() as test, sign)] if self.constant == -(sign > 0):
                return (sympy.Eq if sign > 0 else sympy.Ne)(*solved(test.args[0]))
        above = sympy.Add(*(c * atom for atom, c in self.terms if c > 0))
        below = above - self.expr
        return sympy.Le(below + self.constant, self.constant) if above == 0 else sympy.Ge(above, below)


Region = frozenset[Inequality]  # The points at which all of them hold.
EVERYWHERE: Region = frozenset()


def solved(zero: Expr) -> tuple[Expr, Expr]:
    """An equation `zero = 0` as a symbol and its value; as it stands if it is linear in none."""
    for symbol in sorted(zero.free_symbols, key=str):
        if zero.diff(symbol).is_Rational:
            return symbol, sympy.expand(symbol - zero / zero.diff(symbol))
    return zero, sympy.S.Zero


def remainder(value: Expr, modulus: int) -> Expr:
    return value - modulus * floor_of_quotient(value, modulus)


def ordered(region: Iterable[Inequality]) -> list[Inequality]:
    """In an order that is the same from run to run."""
    return sorted(region, key=_sort_key)


def _sort_key(item: Inequality) -> tuple[int, list[tuple[str, int]], int]:
    terms = sorted((str(atom), -coefficient) for atom, coefficient in item.terms)
    return len(terms), terms, item.constant


def _reduced(terms: Mapping[Expr, int], constant: int) -> Inequality:
    # The terms add up to a multiple of their common divisor, so the constant rounds down.
    common = gcd(*terms.values()) or 1
    return Inequality(frozenset((atom, c // common) for atom, c in terms.items() if c), constant // common)


def _linear(expr: Expr, strict: bool) -> Inequality:
    """expr >= 0, or expr > 0 if `strict`, scaled to whole coefficients."""
    parts = sympy.expand(expr).as_coefficients_dict()
    for atom in parts:
        if not all(base.is_Rational or (e.is_Integer and e > 0) for base, e in atom.as_powers_dict().items()):
            raise NoFormulaError("it compares a quotient of rolls")
    scale = sympy.ilcm(1, 1, *(c.q for c in map(sympy.S, parts.values())))
    constant = int(parts.pop(sympy.S.One, 0) * scale) - strict
    return _reduced({atom: int(c * scale) for atom, c in parts.items()}, constant)


def at_least_zero(expr: Expr, strict: bool = False) -> Inequality:
    """The inequality expr >= 0, or expr > 0 if `strict`, in lowest terms over whole numbers.

    >>> from sympy.abc import n
    >>> at_least_zero(2 * n - 5).relation(), at_least_zero(sympy.floor(n / 3) - 2).relation()
    (n >= 3, n >= 6)
    """
    inequality = _linear(expr, strict)
    floors = [(atom, c) for atom, c in inequality.terms if isinstance(atom, sympy.floor)]
    if len(floors) != 1:
        return inequality
    [(floor, sign)] = floors
    if abs(sign) != 1:
        return inequality
    # For a whole c, floor(x) >= c where x >= c, and floor(x) <= c where x < c + 1.
    is_upper_bound = sign < 0
    return at_least_zero(inequality.expr + sign * (floor.args[0] - floor) + int(is_upper_bound), is_upper_bound)


def narrowed(region: Region | None, *more: Inequality) -> Region | None:
    """The region with further inequalities; None if two bounds on one quantity contradict each other."""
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
    """The region with values in place of some symbols; None if the values contradict it."""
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


@lru_cache(maxsize=1024)
def _bounds_on_floor(floor: Expr) -> tuple[Inequality, ...]:
    gap = floor.args[0] - floor
    return _linear(gap, False), _linear(1 - gap, True)


@lru_cache(maxsize=1024)
def _product_of(one: Inequality, other: Inequality) -> Inequality:
    return _linear(one.expr * other.expr, False)


def _with_atoms_bounded(region: Region | None) -> Region | None:
    """With x - 1 < floor(x) <= x, and for a product n s with (n - 1)(s - 1) >= 0 if n >= 1 and s >= 1."""
    region = narrowed(region)
    items = list(region or ())
    for atom in {atom for item in items for atom, _ in item.terms if not atom.is_Symbol}:
        if isinstance(atom, sympy.floor):
            region = narrowed(region, *_bounds_on_floor(atom))
        elif isinstance(atom, IsZero):
            region = where(region, atom, 1 - atom)
        elif atom.is_Mul and len(atom.args) == 2:
            bounds = [[item for item in items if dict(item.terms).keys() == {factor}] for factor in atom.args]
            region = narrowed(region, *starmap(_product_of, product(*bounds)))
    return region


def _projected(region: Region | None, kept: Expr = None) -> Region | None:
    """What a region says of one atom, or of none, by Fourier and Motzkin's elimination of all others."""
    region = _with_atoms_bounded(region)
    while region:
        lower: dict[Expr, list[Inequality]] = {}
        upper: dict[Expr, list[Inequality]] = {}
        for item in region:
            for atom, coefficient in item.terms:
                side = lower if coefficient > 0 else upper
                side.setdefault(atom, []).append(item)
        # Eliminating an atom makes one inequality for each pair of its bounds, so the one with the fewest goes first.
        pairs = {atom: len(lower.get(atom, ())) * len(upper.get(atom, ())) for atom in lower | upper if atom != kept}
        if not pairs:
            break
        atom = min(pairs, key=pairs.__getitem__)
        limits.spend((pairs[atom] + len(region)) * _SECONDS_PER_ELIMINATION_ROW)
        below, above = lower.get(atom, []), upper.get(atom, [])
        joined = [_eliminated(atom, low, high) for low in below for high in above]
        region = narrowed(region.difference(below, above), *joined)
    return region


def _eliminated(atom: Expr, lower: Inequality, upper: Inequality) -> Inequality:
    """The sum of multiples of a lower and an upper bound on an atom, in which that atom cancels."""
    low, high = dict(lower.terms), dict(upper.terms)
    times_low, times_high = -high[atom], low[atom]
    terms = {other: times_low * low.get(other, 0) + times_high * high.get(other, 0) for other in low | high}
    return _reduced(terms, times_low * lower.constant + times_high * upper.constant)


def possible(region: Region | None) -> bool:
    """False only if no whole numbers lie in the region. It may be True of a region that has only fractions.

    >>> from sympy.abc import k, n
    >>> possible(where(EVERYWHERE, k - n - 1, n - 3, 3 - k))  # k > n >= 3, and k <= 3
    False
    """
    return _projected(_with_fixed_symbols_put_in(region)) is not None


def _with_fixed_symbols_put_in(region: Region | None) -> Region | None:
    """Elimination alone may miss what a symbol's one value says of its floors."""
    if not region or not any(isinstance(atom, sympy.floor) for item in region for atom, _ in item.terms):
        return region
    fixed = [solved(item.expr) for item in region if len(item.terms) == 1 and item.reflected() in region]
    return put(region, {symbol: value for symbol, value in fixed if symbol.is_Symbol})


def extent(region: Region, symbol: Expr) -> tuple[int | None, int | None]:
    """Bounds on a symbol throughout a region; None is no bound.

    >>> from sympy.abc import k, n
    >>> extent(where(EVERYWHERE, k - n - 1, n - 3), k)
    (4, None)
    """
    low = high = None
    for item in _projected(region, symbol) or ():
        if (symbol, 1) in item.terms:
            low = -item.constant
        else:
            high = item.constant
    return low, high


def implies(region: Region, item: Inequality) -> bool:
    """True only if the inequality holds throughout the region."""
    return not possible(narrowed(region, item.opposite()))


def holds_throughout(region: Region, expr: Expr) -> bool:
    """True only if an expression in whole numbers is at least 0 throughout the region."""
    return bool(sympy.S(expr).is_polynomial()) and implies(region, at_least_zero(expr))


def essential(region: Region, known: Region) -> Region:
    """Without the inequalities that the others imply."""
    for item in reversed(ordered(region)):
        if implies((region - {item}) | known, item):
            region -= {item}
    return region


def floor_of_quotient(expr: Expr, divisor: int) -> Expr:
    """floor(expr / divisor) for whole atoms, with whole multiples of them taken out."""
    parts = [(atom, *divmod(int(c), divisor)) for atom, c in sympy.expand(expr).as_coefficients_dict().items()]
    rest = sympy.Add(*(atom * sympy.Rational(remainder, divisor) for atom, _, remainder in parts))
    return sympy.Add(*(atom * whole for atom, whole, _ in parts), sympy.floor(rest))


def stretches(
    symbol: Expr, low: Expr, high: Expr | None, region: Region, known: Region
) -> Iterator[tuple[Region, Expr, Expr]]:
    """The values from low to high that a region leaves a symbol, as (condition on the other symbols, first, last).

    Where a bound of the region ends a stretch of several values, it is strictly tighter than `low` or `high`.

    >>> from sympy.abc import k, t
    >>> at_most_t = where(EVERYWHERE, t - k)
    >>> for part, first, last in stretches(k, sympy.Integer(1), sympy.Integer(6), at_most_t, EVERYWHERE):
    ...     print([item.relation() for item in ordered(part)], first, last)
    [t >= 6] 1 6
    [t >= 1, t <= 5] 1 t
    """
    lows = [low]
    highs = [] if high is None else [high]
    rest = set()
    for item in ordered(region):
        coefficient = dict(item.terms).get(symbol, 0)
        if any(atom != symbol and atom.has(symbol) for atom, _ in item.terms):
            raise NoFormulaError("it compares a product or a rounding of rolls, or of the items of a `for`")
        if not coefficient:
            rest.add(item)
            continue
        others = item.expr - coefficient * symbol
        bound = floor_of_quotient(others, abs(coefficient))
        if abs(coefficient) > 1 and item.reflected() in region:
            # An equation such as 2 c = n + k has a solution only where the division leaves no remainder.
            bound = others / abs(coefficient)
            if coefficient < 0:
                rest.add(at_least_zero(-remainder(others, -coefficient)))
        if coefficient > 0:
            lows.append(-bound)
        else:
            highs.append(bound)

    # An equation leaves one value.
    value = next((bound for bound in lows[1:] if bound in highs), None)
    if value is not None:
        part = where(frozenset(rest), *(value - other for other in lows), *(other - value for other in highs))
        if part is not None and possible(part | known):
            yield part, value, value
        return

    # Each pair of bounds is the tightest somewhere. A tie goes to the earlier bound, so that no two parts overlap.
    for i, first in enumerate(lows):
        begun = where(frozenset(rest), *(first - other - int(j < i) for j, other in enumerate(lows)))
        if not highs and begun is not None:
            yield begun, first, None
        for k, last in enumerate(highs):
            part = where(begun, last - first, *(other - last - int(j < k) for j, other in enumerate(highs)))
            if part is not None and possible(part | known):
                yield part, first, last
