"""An expression in the form in which it reads best: like terms gathered, and their coefficients factored."""

from collections.abc import Iterator, Set
from functools import lru_cache

import sympy
from sympy.core.function import AppliedUndef

from exactdice import limits
from exactdice.formulas.simplifying.functions import Coefficient, Expr, FiniteSum, IsZero, Power
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm, Stirling
from exactdice.formulas.simplifying.summation import coefficients_in

_SECONDS_PER_CANCELLING = 2e-3
_SECONDS_PER_CANCELLED_OPERATION = 2e-4
_SECONDS_PER_FACTORED_TERM = 5e-4
_SECONDS_PER_OPAQUE_PART = 3e-4
_SECONDS_PER_PAIR_OF_OPAQUE_PARTS = 5e-7

# These are never multiplied out. An expression is tidied as a polynomial in them.
_OPAQUE = (
    SeriesTerm,
    ResidueSum,
    Stirling,
    IsZero,
    Power,
    FiniteSum,
    Coefficient,
    sympy.binomial,
    sympy.factorial,
    sympy.floor,
    sympy.harmonic,
    sympy.fibonacci,
    AppliedUndef,
)
_FACTORED_TERMS = 24  # A longer numerator is left as a sum.
_LONGEST_PERIOD = 24  # Of roundings that are tried remainder by remainder.


def _opaque_parts(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, _OPAQUE):
        yield expr
    elif expr.is_Pow and expr.exp.is_negative:
        if expr.has(*_OPAQUE):
            yield expr
    else:
        for arg in expr.args:
            yield from _opaque_parts(arg)


@lru_cache(maxsize=1024)
def _factored_base(base: Expr) -> Expr:
    return base if base.has(sympy.Function) else sympy.factor(base)


def _one_power(powers: list[tuple[Expr, int]], compact: bool) -> tuple[Expr, Expr]:
    """A product of powers as a number and as few powers as will do."""
    match powers:
        case [(power, 1)] if not compact:
            return sympy.S.One, Power(_factored_base(power.args[0]), sympy.expand(power.args[1]))
    scale = sympy.S.One
    bases: dict[Expr, Expr] = {}
    for power, times in powers:
        base, exponent = power.args
        if base.is_Rational and base != 0:
            shift, exponent = exponent.as_coeff_Add()
            scale *= base ** (shift * times)
            if len(powers) > 1:
                multiple, exponent = exponent.as_coeff_Mul()
                base, exponent = (base**multiple, exponent) if multiple.is_Integer else (base, multiple * exponent)
        bases[exponent] = bases.get(exponent, 1) * base**times
    return scale, sympy.Mul(*(Power(_factored_base(base), exponent) for exponent, base in bases.items()))


def _is_polynomial(part: Expr) -> bool:
    return isinstance(part, sympy.binomial) and bool(part.args[1].is_Integer)


def _factored(expr: Expr) -> Expr:
    """A quotient of polynomials in lowest terms, and in factors unless it is long."""
    if expr.is_Rational:
        return expr
    limits.spend(_SECONDS_PER_CANCELLING + sympy.count_ops(expr) * _SECONDS_PER_CANCELLED_OPERATION)
    try:
        lowest = sympy.QQ.frac_field(*sorted(expr.free_symbols, key=str)).from_sympy(expr)
    except (ValueError, ZeroDivisionError, sympy.polys.polyerrors.BasePolynomialError):
        return sympy.factor(sympy.cancel(expr))
    above, below = lowest.numer.as_expr(), lowest.denom.as_expr()
    limits.spend(len(lowest.numer) * _SECONDS_PER_FACTORED_TERM)
    return sympy.factor(above / below) if len(lowest.numer) <= _FACTORED_TERMS else above / sympy.factor(below)


def tidied(expr: Expr, compact: bool = False) -> Expr:
    """A sum with one term for each product of powers, binomial coefficients and sums; its coefficient is factored.

    If `compact`, powers whose exponents differ by a constant are one term too.

    >>> from sympy.abc import n
    >>> tidied(n**2 * Power(2, n) + n * Power(2, n))
    n*(n + 1)*Power(2, n)
    """
    opaque = list(dict.fromkeys(_opaque_parts(expr)))
    limits.spend(len(opaque) * _SECONDS_PER_OPAQUE_PART + len(opaque) ** 2 * _SECONDS_PER_PAIR_OF_OPAQUE_PARTS)
    stand_ins = [sympy.Dummy() for _ in opaque]
    shape = coefficients_in(expr.xreplace(dict(zip(opaque, stand_ins))), stand_ins)
    if shape is None:
        return expr
    groups: dict[Expr, list[Expr]] = {}
    for exponents, coefficient in shape.items():
        present = [(part, e) for part, e in zip(opaque, exponents) if e]
        scale, power = _one_power([(part, e) for part, e in present if isinstance(part, Power)], compact)
        others = [(part, e) for part, e in present if not isinstance(part, Power)]
        rest = sympy.Mul(*(part**e for part, e in others))
        if (compact or power == 1) and all(_is_polynomial(part) for part, _ in others):
            # Beside no power, a binomial coefficient reads better as part of one polynomial.
            scale, rest = scale * sympy.expand_func(rest), sympy.S.One
        groups.setdefault(power * rest, []).append(coefficient * scale)
    return sympy.Add(*(_factored(sympy.Add(*coefficients)) * key for key, coefficients in groups.items()))


def without_floors(expr: Expr, whole: Set[Expr]) -> Expr:
    """The expression without floors, if those of one whole parameter cancel for each of its remainders.

    >>> from sympy.abc import n
    >>> without_floors(sympy.floor(n / 2) + sympy.floor((n + 1) / 2), {n})
    n
    """
    floors = expr.atoms(sympy.floor)
    symbols = {symbol for part in floors for symbol in part.free_symbols}
    if len(symbols) != 1 or not symbols <= whole:
        return expr
    if expr.has(FiniteSum, Power) or any(part.args[0].has(sympy.floor) for part in floors):
        return expr
    (symbol,) = symbols
    slopes = [part.args[0].diff(symbol) for part in floors]
    if not all(slope.is_Rational for slope in slopes):
        return expr
    period = sympy.ilcm(1, *(slope.q for slope in slopes))
    if period > _LONGEST_PERIOD:
        return expr
    forms = set()
    for remainder in map(sympy.Integer, range(period)):
        # Once the remainder is known, floor(x) is x less a known fraction.
        unrounded = {part: part.args[0] - part.args[0].xreplace({symbol: remainder}) % 1 for part in floors}
        forms.add(tidied(expr.xreplace(unrounded)))
    return forms.pop() if len(forms) == 1 else expr
