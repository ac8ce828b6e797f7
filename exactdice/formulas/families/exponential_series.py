"""Exponential generating functions in the number of dice, as finite sums of terms c x**j exp(q x).

Such a term stands for c j! C(n, j) q**(n - j). A total or count that is only added and multiplied rides along as a
marker t: each die is weighted by exp(t * its score), up to the power of t that is needed.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import factorial, inf, prod
from operator import add
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.ranges import Bound
from exactdice.formulas.inequalities import EVERYWHERE, Region, possible, where
from exactdice.formulas.simplifying.functions import Expr, Power, number

# The product of two terms,
_SECONDS_PER_SYMBOLIC_PRODUCT = 1.5e-4
_SECONDS_PER_FRACTION_PRODUCT = 1.4e-5
# and reading one term off at x**n.
_SECONDS_PER_FACTORED_BASE = 3e-4
_SECONDS_PER_SMALL_POOL_TERM = 2e-4
_SECONDS_PER_EXTRACTED_TERM = 1.5e-4

Powers = tuple[int, ...]
Monomial = tuple[Any, int, Powers]  # q, j and the powers of the markers.
ExponentialSeries = dict[Monomial, Any]  # The coefficient c of each.


def as_fraction(expr: Expr) -> Any:
    """A rational number as a Fraction, which is much faster than SymPy's; any other expression as it is."""
    return Fraction(expr.p, expr.q) if expr.is_Rational else expr


def collected(pairs: Iterable[tuple[Monomial, Any]]) -> ExponentialSeries:
    """The sum of some terms, without those that cancel."""
    sums: ExponentialSeries = {}
    for key, value in pairs:
        sums[key] = sums[key] + value if key in sums else value
    return {key: value for key, value in sums.items() if value != 0}


def multiplied(left: ExponentialSeries, right: ExponentialSeries, degree: int, most: Bound = inf) -> ExponentialSeries:
    """The product, up to a degree in the markers and a power of x."""
    symbolic = any(isinstance(value, sympy.Basic) for side in (left, right) for value in side.values())
    each = _SECONDS_PER_SYMBOLIC_PRODUCT if symbolic else _SECONDS_PER_FRACTION_PRODUCT
    limits.spend(len(left) * len(right) * each)
    return collected(
        ((p + q, i + j, tuple(map(add, a, b))), x * y)
        for (p, i, a), x in left.items()
        for (q, j, b), y in right.items()
        if sum(a) + sum(b) <= degree and i + j <= most
    )


def series(exponent: ExponentialSeries, highest: int, degree: int, unmarked: Powers) -> list[ExponentialSeries]:
    """The terms f**i / i! of exp(f), for i from 0 to `highest`."""
    terms: list[ExponentialSeries] = [{(0, 0, unmarked): Fraction(1)}]
    for i in range(1, highest + 1):
        terms.append({key: c / i for key, c in multiplied(terms[-1], exponent, degree).items()})
    return terms


def extracted(function: ExponentialSeries, count: Expr, known: Region) -> Iterator[tuple[Region, dict[Powers, Expr]]]:
    """n! [x**n] for each power of the markers: once for all large n, and once for each n that is too small for that.

    Exactly one head among three coins is read from (x/2) exp(x/2):

    >>> half = Fraction(1, 2)
    >>> list(extracted({(half, 1, ()): half}, sympy.Integer(3), EVERYWHERE))
    [(frozenset(), {(): 3/8})]
    """
    merged = collected(((sympy.factor(number(q)), j, powers), number(c)) for (q, j, powers), c in function.items())
    limits.spend(len(function) * _SECONDS_PER_FACTORED_BASE)
    for region, n in _sizes(merged, count):
        if region is None or not possible(region | known):
            continue
        by_powers: dict[Powers, list[Expr]] = {}
        for (q, j, powers), c in merged.items():
            if _reaches(q, j, n):
                scale = factorial(j) * prod(map(factorial, powers))
                by_powers.setdefault(powers, []).append(sympy.Mul(c * scale, sympy.binomial(n, j), Power(q, n - j)))
        limits.spend(sum(map(len, by_powers.values())) * _SECONDS_PER_EXTRACTED_TERM)
        yield region, {powers: sympy.Add(*parts) for powers, parts in by_powers.items()}


def _sizes(function: ExponentialSeries, count: Expr) -> list[tuple[Region | None, Expr]]:
    """The numbers of dice that need an expression of their own, and then all others."""
    if count.is_Integer:
        return [(EVERYWHERE, count)]
    large = 0
    for q, j, _ in function:
        if q == 0:
            large = max(large, j + 1)  # This term counts at n = j alone.
        elif q.free_symbols:
            large = max(large, j)  # This q can be 0, so it must not get a negative power.
    limits.foresee(large * len(function) * _SECONDS_PER_SMALL_POOL_TERM)
    small = [(where(EVERYWHERE, count - n, n - count), sympy.Integer(n)) for n in range(large)]
    return [*small, (where(EVERYWHERE, count - large), count)]


def _reaches(q: Expr, j: int, n: Expr) -> bool:
    """Whether x**j exp(q x) has a term in x**n. A symbol stands for a large n."""
    if q == 0:
        return bool(n == j)
    return not n.is_Integer or bool(j <= n)
