"""Sums over whole numbers in a region. A formula in the making is a set of terms, each counted in its own region."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import lcm
from operator import add

import sympy

from exactdice import costs, limits
from exactdice.formulas.inequalities import EVERYWHERE, Region, essential, put, stretches
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of, exponent_of
from exactdice.formulas.simplifying.known_sums import known_sum

_SECONDS_PER_GATHERED_TERM = 1e-4
_SECONDS_PER_SUBSTITUTED_TERM = 6e-5
_SECONDS_PER_POWER_SUM = 1e-4  # Times the square of the degree.

Terms = dict[Region, Expr]  # Its value at a point is the sum of the expressions whose regions hold that point.
UNROLLED = 20  # A sum of no more terms than this is written out.
_FEW_FACES = 3  # The same, for a sum whose terms are products of powers.
SparsePolynomial = dict[tuple[int, ...], Expr]  # The coefficient for each tuple of exponents.


def gathered(pairs: Iterable[tuple[Region | None, Expr]]) -> Terms:
    """One term for each region. A region of None is empty."""
    by_region: dict[Region, list[Expr]] = {}
    for region, expr in pairs:
        limits.spend(_SECONDS_PER_GATHERED_TERM)
        if region is not None and expr != 0:
            by_region.setdefault(region, []).append(expr)
    return {region: sympy.Add(*exprs) for region, exprs in by_region.items()}


def compared_in(terms: Terms) -> set[Expr]:
    """The symbols on which it depends whether a term counts."""
    return {symbol for region in terms for item in region for symbol in item.symbols}


def with_values(terms: Terms, values: Mapping[Expr, Expr | None]) -> Iterator[tuple[Region, Expr]]:
    """The terms with values put in. A term that needs a missing value or divides by 0 is out of range."""
    missing = {symbol for symbol, value in values.items() if value is None}
    known = {symbol: value for symbol, value in values.items() if value is not None}
    limits.spend(len(terms) * _SECONDS_PER_SUBSTITUTED_TERM)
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


def coefficients_in(expr: Expr, symbols: Sequence[Expr]) -> SparsePolynomial | None:
    """The expression as a polynomial in these symbols, if it is one. The rest of it is left unexpanded.

    >>> from sympy.abc import n, y
    >>> sorted(coefficients_in((y + n) ** 2, [y]).items())
    [((0,), n**2), ((1,), 2*n), ((2,), 1)]
    """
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
    polynomial: SparsePolynomial = {} if expr.is_Add else {constant: sympy.S.One}
    for arg in args:
        part = coefficients_in(arg, symbols)
        if part is None:
            return None
        if expr.is_Add:
            _add_to(polynomial, list(part.items()))
        else:
            products = [(tuple(map(add, a, b)), x * y) for a, x in polynomial.items() for b, y in part.items()]
            polynomial = {}
            _add_to(polynomial, products)
    return polynomial


def _add_to(polynomial: SparsePolynomial, monomials: list[tuple[tuple[int, ...], Expr]]) -> None:
    limits.spend(len(monomials) * costs.FORMULA_POLYNOMIAL_TERM)
    for exponents, coefficient in monomials:
        polynomial[exponents] = polynomial.get(exponents, 0) + coefficient


def _polynomial_in(expr: Expr, symbol: Expr) -> SparsePolynomial | None:
    """C(j, 2) counts as a polynomial in j."""
    expanded = {}
    for binomial in expr.atoms(sympy.binomial):
        top, bottom = binomial.args
        if top == symbol and bottom.is_Integer:
            expanded[binomial] = sympy.expand_func(binomial)
    return coefficients_in(expr.xreplace(expanded), [symbol])


def _closed_form(term: Expr, symbol: Expr, first: Expr, last: Expr) -> Expr | None:
    if _polynomial_in(term, symbol) is None:
        return known_sum(term, symbol, first, last)
    return total(term, symbol, first, last)


def total(expr: Expr, symbol: Expr, first: Expr, last: Expr) -> Expr:
    """The sum of an expression as a symbol runs from first to last.

    It is in closed form if it is a polynomial, short, or one of the known sums. Otherwise it is a FiniteSum.

    >>> from sympy.abc import j, n
    >>> total(2 * j - 1, j, sympy.S.One, n).expand()
    n**2
    """
    polynomial, length = _polynomial_in(expr, symbol), sympy.expand(last - first)
    # Written out, each face would give several products of powers.
    exponents = {exponent_of(power) for power in expr.atoms(Power) if base_of(power).has(symbol)}
    has_several_powers = len(exponents) > 1 and not any(exponent.has(symbol) for exponent in exponents)
    longest = _FEW_FACES if has_several_powers else UNROLLED
    if length.is_Integer and (length == 0 or (polynomial is None and length < longest)):
        return sympy.Add(*(expr.xreplace({symbol: first + i}) for i in range(length + 1)))
    if polynomial is None:
        known = [_closed_form(term, symbol, first, last) for term in sympy.Add.make_args(sympy.expand_mul(expr))]
        return FiniteSum(expr, (symbol, first, last)) if None in known else sympy.Add(*known)
    limits.spend(sum((e + 2) ** 2 for (e,) in polynomial) * _SECONDS_PER_POWER_SUM)
    sums = {e: _power_sum(e).as_expr(last + 1) - _power_sum(e).as_expr(first) for (e,) in polynomial}
    return sympy.Add(*(coefficient * sympy.expand(sums[e]) for (e,), coefficient in polynomial.items()))


def _period(rows: Sequence[Mapping[Expr, int]], symbol: Expr, other: Expr) -> int:
    """The least step of `other` that moves every bound on `symbol` by a whole number. A row is an inequality."""
    bounds = [row for row in rows if symbol in row]
    return lcm(*(abs(row[symbol]) for row in bounds if row.get(other, 0) % row[symbol]))


def summed(terms: Terms, symbols: Sequence[Expr], known: Region) -> Terms:
    """The sum over all whole values of some symbols from 0 up, which the regions bound from above.

    The pairs with 0 <= i <= j <= 3:

    >>> from sympy.abc import i, j
    >>> from exactdice.formulas.inequalities import where
    >>> summed({where(EVERYWHERE, j - i, 3 - j): sympy.S.One}, [i, j], EVERYWHERE)
    {frozenset(): 10}
    """
    if not symbols:
        return terms
    symbol, *outer = symbols
    sums = []
    for region, expr in terms.items():
        region = essential(region, EVERYWHERE)
        rows = [dict(item.terms) for item in region]
        # A bound such as y/3 is whole once y is split by its remainder.
        steps = [_period(rows, symbol, other) for other in outer]
        for remainders in product(*map(range, steps)):
            moved = {other: step * other + r for other, step, r in zip(outer, steps, remainders) if step > 1}
            for inner, value in with_values({region: expr}, moved):
                for part, first, last in stretches(symbol, sympy.S.Zero, None, inner, known):
                    sums.append((part, total(value, symbol, first, last)))
    return summed(gathered(sums), outer, known)
