"""Sums over whole numbers in a region. A formula in the making is a set of terms, each counted in its own region."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import lcm
from operator import add

import sympy

from exactdice import costs, limits
from exactdice.formulas.inequalities import EVERYWHERE, Region, essential, put, stretches
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.known_sums import known_sum

# Prices, in seconds unless the name or the comment says otherwise.
_FORMULA_GATHER_TERM = 1e-4
_FORMULA_SUBSTITUTE_TERM = 6e-5
_FORMULA_POWER_SUM = 1e-4  # Times the square of the degree.

Terms = dict[Region, Expr]
UNROLLED = 20  # A sum of no more terms than this is written out.
_FEW_FACES = 3
Polynomial = dict[tuple[int, ...], Expr]  # The coefficient for each tuple of exponents.


def gathered(pairs: Iterable[tuple[Region | None, Expr]]) -> Terms:
    found: dict[Region, list[Expr]] = {}
    for region, expr in pairs:
        limits.spend(_FORMULA_GATHER_TERM)
        if region is not None and expr != 0:
            found.setdefault(region, []).append(expr)
    return {region: sympy.Add(*exprs) for region, exprs in found.items()}


def compared_in(terms: Terms) -> set[Expr]:
    """The symbols on which it depends whether a term counts."""
    return {symbol for region in terms for item in region for symbol in item.symbols}


def with_values(terms: Terms, values: Mapping[Expr, Expr | None]) -> Iterator[tuple[Region, Expr]]:
    """The terms with values put in. A term that needs a missing value or divides by 0 is out of range."""
    missing = {symbol for symbol, value in values.items() if value is None}
    known = {symbol: value for symbol, value in values.items() if value is not None}
    limits.spend(len(terms) * _FORMULA_SUBSTITUTE_TERM)
    for region, expr in terms.items():
        if missing and (expr.free_symbols & missing or any(item.symbols & missing for item in region)):
            continue
        left = put(region, known)
        if left is not None and not (value := expr.xreplace(known)).has(sympy.zoo, sympy.nan):
            yield left, value


@lru_cache(maxsize=64)
def _power_sum(exponent: int) -> Expr:
    """Faulhaber's polynomial: the sum of i**exponent for i from 0 to x - 1, up to a constant."""
    x = sympy.Dummy()
    return sympy.Poly(sympy.bernoulli(exponent + 1, x) / (exponent + 1), x)


def coefficients_in(expr: Expr, symbols: Sequence[Expr]) -> Polynomial | None:
    """The expression as a polynomial in these symbols, if it is one. The rest of it is left unexpanded."""
    constant = (0,) * len(symbols)
    if not expr.free_symbols & set(symbols):
        return {constant: expr}
    if expr in symbols:
        return {tuple(int(expr == symbol) for symbol in symbols): sympy.S.One}
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        args = [expr.base] * int(expr.exp)
    elif expr.is_Add or expr.is_Mul:
        args = expr.args
    else:
        return None
    found: Polynomial = {} if expr.is_Add else {constant: sympy.S.One}
    for arg in args:
        part = coefficients_in(arg, symbols)
        if part is None:
            return None
        if expr.is_Add:
            _add_to(found, list(part.items()))
        else:
            products = [(tuple(map(add, a, b)), x * y) for a, x in found.items() for b, y in part.items()]
            found = {}
            _add_to(found, products)
    return found


def _add_to(polynomial: Polynomial, monomials: list[tuple[tuple[int, ...], Expr]]) -> None:
    limits.spend(len(monomials) * costs.FORMULA_POLYNOMIAL_TERM)
    for exponents, coefficient in monomials:
        polynomial[exponents] = polynomial.get(exponents, 0) + coefficient


def _polynomial_in(expr: Expr, symbol: Expr) -> Polynomial | None:
    """C(j, 2) counts as a polynomial in j."""
    chosen = [own for own in expr.atoms(sympy.binomial) if own.args[1].is_Integer and own.args[0] == symbol]
    return coefficients_in(expr.xreplace({own: sympy.expand_func(own) for own in chosen}), [symbol])


def _closed(term: Expr, symbol: Expr, first: Expr, last: Expr) -> Expr | None:
    if _polynomial_in(term, symbol) is None:
        return known_sum(term, symbol, first, last)
    return total(term, symbol, first, last)


def total(expr: Expr, symbol: Expr, first: Expr, last: Expr) -> Expr:
    """The sum of an expression as a symbol runs from first to last: closed where it is a polynomial or short."""
    polynomial, length = _polynomial_in(expr, symbol), sympy.expand(last - first)
    # Written out, each face would give several products of powers.
    exponents = {own.args[1] for own in expr.atoms(Power) if own.args[0].has(symbol)}
    longest = _FEW_FACES if len(exponents) > 1 and not any(own.has(symbol) for own in exponents) else UNROLLED
    if length.is_Integer and (length == 0 or (polynomial is None and length < longest)):
        return sympy.Add(*(expr.xreplace({symbol: first + i}) for i in range(length + 1)))
    if polynomial is None:
        known = [_closed(term, symbol, first, last) for term in sympy.Add.make_args(sympy.expand_mul(expr))]
        return FiniteSum(expr, (symbol, first, last)) if None in known else sympy.Add(*known)
    limits.spend(sum((e + 2) ** 2 for (e,) in polynomial) * _FORMULA_POWER_SUM)
    sums = {e: _power_sum(e).as_expr(last + 1) - _power_sum(e).as_expr(first) for (e,) in polynomial}
    return sympy.Add(*(coefficient * sympy.expand(sums[e]) for (e,), coefficient in polynomial.items()))


def summed(terms: Terms, symbols: Sequence[Expr], known: Region) -> Terms:
    """The sum over all whole values of some symbols from 0 up, which the regions bound from above."""
    if not symbols:
        return terms
    symbol, *outer = symbols
    found = []
    for region, expr in terms.items():
        region = essential(region, EVERYWHERE)
        rows = [dict(item.terms) for item in region]
        # A bound such as y/3 is whole once y is split by its remainder.
        steps = [
            lcm(*(abs(row[symbol]) for row in rows if symbol in row and row.get(other, 0) % row[symbol]))
            for other in outer
        ]
        for remainders in product(*map(range, steps)):
            moved = {other: step * other + r for other, step, r in zip(outer, steps, remainders) if step > 1}
            for inner, value in with_values({region: expr}, moved):
                for part, first, last in stretches(symbol, sympy.S.Zero, None, inner, known):
                    found.append((part, total(value, symbol, first, last)))
    return summed(gathered(found), outer, known)
