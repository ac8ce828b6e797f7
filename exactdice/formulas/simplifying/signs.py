"""Whether an expression can be 0, and what it divides by."""

from collections.abc import Collection

import sympy

from exactdice.formulas.inequalities import Region, at_least_zero, extent, holds_throughout, implies
from exactdice.formulas.simplifying.functions import Expr, IsZero, Power, base_of

_NEARLY = 5  # A factor that is never more than this is written the other way round.


def factors_of(expr: Expr) -> list[Expr]:
    """Those of its numerator, each once, without numbers."""
    above = sympy.factor(sympy.numer(sympy.together(expr)))
    return [factor for factor in above.as_powers_dict() if factor.free_symbols]


def divisors_in(expr: Expr) -> list[Expr]:
    """The polynomials that stand as factors of its denominators, those in the bases of powers too.

    >>> from sympy.abc import n, p
    >>> divisors_in(Power(1 / p, n) / (2 * p - 1))
    [p, 2*p - 1]
    """
    below = [power.base for power in expr.atoms(sympy.Pow) if power.exp.is_negative]
    factors = {factor for divisor in below if divisor.is_rational_function() for factor in factors_of(divisor)}
    return list(sympy.ordered(factor for factor in factors if not factor.has(sympy.Function)))


def is_never_zero(expr: Expr, known: Region, divisors: Collection[Expr] = ()) -> bool:
    """True only if it is not 0 anywhere in the region, given that the divisors are not.

    The symbols that the region bounds are whole, and it says nothing of any other.
    """
    if expr.is_Rational:
        return bool(expr != 0)
    if expr.is_Mul:
        return all(is_never_zero(factor, known, divisors) for factor in expr.args)
    if (expr.is_Pow and expr.exp.is_negative) or isinstance(expr, sympy.factorial):
        return True
    if expr.is_Pow or isinstance(expr, Power):
        return is_never_zero(base_of(expr), known, divisors)
    if expr.is_polynomial() is not True:
        return False
    tested = [atom.args[0] for item in known for atom, sign in item.terms if isinstance(atom, IsZero) and sign < 0]
    if any(sympy.cancel(divisor / expr).is_polynomial() for divisor in [*divisors, *tested]):
        return True
    return any(implies(known, at_least_zero(side, strict=True)) for side in (expr, -expr))


def may_be_zero(factor: Expr, known: Region, divisors: Collection[Expr], weights: Collection[Expr]) -> bool:
    """Whether an irreducible polynomial can be 0 at rational values with all the weights above 0.

    >>> from sympy.abc import p, q
    >>> [may_be_zero(factor, frozenset(), [], [p, 1 - p, q, 1 - q]) for factor in (2 * p - 1, p + q - 2, p**2 - 2)]
    [True, False, False]
    """
    if is_never_zero(factor, known, divisors):
        return False
    if len(factor.free_symbols) == 1 and sympy.degree(factor) > 1:
        return False
    # In symbols that may be any numbers from 0 up, it is not 0 if all its terms have one sign.
    spread, nothing = {}, {}
    for symbol in factor.free_symbols:
        low, _ = extent(known, symbol)
        if symbol in weights:
            spread[symbol] = symbol / (1 + symbol) if 1 - symbol in weights else symbol
        elif low is not None:
            spread[symbol], nothing[symbol] = symbol + low, 0
        else:
            return True
    above = sympy.expand(sympy.numer(sympy.together(factor.xreplace(spread))))
    signs = {share > 0 for share in above.as_coefficients_dict().values()}
    return len(signs) > 1 or above.subs(nothing) == 0


def _is_negative(factor: Expr, known: Region, divides: bool) -> bool:
    """As a rule. It is judged throughout the region, or for middling chances if that bounds none of its symbols."""
    bounded = {symbol for item in known for symbol in item.symbols}
    if factor.is_polynomial() is not True:
        return False
    if bounded.isdisjoint(factor.free_symbols):
        samples = [dict.fromkeys(factor.free_symbols, sympy.Rational(thirds, 3)) for thirds in (1, 2)]
        # In k - 2 the symbol may be a whole number, but not where that would divide by 0.
        is_of_chances = divides or not factor.as_coeff_Add()[0] < -1
        return is_of_chances and all(factor.xreplace(sample) < 0 for sample in samples)
    if holds_throughout(known, -factor) or holds_throughout(known, factor):
        return not holds_throughout(known, factor)
    return holds_throughout(known, _NEARLY - factor) and not holds_throughout(known, _NEARLY + factor)


def with_positive_factors(term: Expr, known: Region) -> Expr:
    """(N - K)(N - n) for (K - N)(n - N), where those are the factors that cannot be negative."""
    sign, factors = 1, []
    for factor in sympy.Mul.make_args(term):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if part.is_Add and _is_negative(part, known, factor.is_Pow and factor.exp.is_negative):
            sign, part = sign * (-1) ** times, -part
        factors.append(part**times)
    return sympy.Mul(sign, *factors)
