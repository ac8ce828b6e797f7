"""The limit of a formula as one of its parameters grows."""

import sympy

from exactdice.formulas.simplifying.functions import Expr, Power, base_of, exponent_of
from exactdice.formulas.simplifying.tidying import tidied


def limit_of(expr: Expr, symbol: Expr) -> Expr | None:
    """The limit as a whole parameter grows; None unless each term is of a kind whose limit is known.

    >>> from sympy.abc import n
    >>> limit_of(1 - Power(1 - 1 / n, n), n)
    1 - exp(-1)
    """
    rational, exponentials = sympy.S.Zero, sympy.S.Zero
    for term in sympy.Add.make_args(tidied(expr)):
        powers = [part for part in sympy.Mul.make_args(term) if isinstance(part, Power) and part.has(symbol)]
        rest = sympy.expand_func(term / sympy.Mul(*powers))
        slopes = [exponent_of(power).diff(symbol) for power in powers]
        if rest.is_rational_function(symbol) is not True or not all(slope.is_Rational for slope in slopes):
            return None
        ratio = sympy.cancel(sympy.Mul(*(base_of(power) ** slope for power, slope in zip(powers, slopes))))
        if not powers:
            rational += rest
        elif ratio.is_Rational and abs(ratio) < 1:
            continue  # A power beats any polynomial.
        elif len(powers) == 1 and _at_infinity(base_of(powers[0]), symbol) == 1:
            # (1 + a/n)**n tends to exp(a).
            base, exponent = powers[0].args
            rate, scale = _at_infinity(exponent * (base - 1), symbol), _at_infinity(rest, symbol)
            if rate is None or scale is None:
                return None
            exponentials += scale * sympy.exp(rate)
        else:
            return None
    rest = _at_infinity(rational, symbol)
    return None if rest is None else exponentials + rest


def _at_infinity(expr: Expr, symbol: Expr) -> Expr | None:
    """The limit of a rational function, if that is finite."""
    if expr.is_rational_function(symbol) is not True:
        return None
    above, below = (sympy.Poly(side, symbol) for side in sympy.fraction(sympy.cancel(expr)))
    if above.degree() > below.degree() or not below.LC().is_Rational:
        return None
    return above.LC() / below.LC() if above.degree() == below.degree() else sympy.S.Zero
