"""The order of terms and factors as a mathematician writes them, and what stands above and below the line."""

from typing import NamedTuple

import sympy
from sympy.core.function import AppliedUndef

from exactdice import limits
from exactdice.formulas.simplifying.functions import Coefficient, Expr, Power
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm, Stirling

_MOST_OVER_ONE_LINE = 7  # Terms that may share a denominator.
_TERM_WRITTEN = 6e-4  # Seconds to order and write one term of a sum.
_COUNTS = (sympy.binomial, sympy.factorial, sympy.fibonacci, Stirling)
_TRAILING = (Power, sympy.binomial, sympy.Sum, Coefficient, SeriesTerm, ResidueSum, sympy.harmonic, AppliedUndef)


def _place_in_sum(term: Expr) -> tuple[object, ...]:
    """Terms without powers come first, by falling degree; then falling bases, and falling exponents."""
    # Bases and exponents are compared at large values of the parameters.
    sample = {symbol: sympy.Integer(1000 - i) for i, symbol in enumerate(sorted(term.free_symbols, key=str))}

    def falling(side: Expr) -> Expr:
        size = side.xreplace(sample)
        return -abs(size) if size.is_Rational else 0

    powers = sorted(tuple(map(falling, part.args)) for part in sympy.Mul.make_args(term) if isinstance(part, Power))
    degree = sum(e for base, e in term.as_powers_dict().items() if e.is_Integer and base.free_symbols)
    _, unscaled = term.as_coeff_Mul()
    return term.has(sympy.Sum, Coefficient), term.has(Power), powers, -degree, str(unscaled)


def _place_in_product(factor: Expr) -> tuple[object, ...]:
    """Numbers come first and then signs; the rest by their kind, and the short before the long."""
    kinds = (sympy.Sum, Coefficient, Power, sympy.binomial, sympy.factorial, sympy.Add)
    base, measured = factor.args if isinstance(factor, Power) else (None, factor)
    is_sign = base == -1
    return not factor.is_Integer, not is_sign, [isinstance(factor, k) for k in kinds], len(str(measured)), str(factor)


def is_subtracted(term: Expr) -> bool:
    scale, _ = term.as_coeff_Mul()
    return bool(scale < 0)


class _Summand(NamedTuple):
    subtracted: bool
    size: Expr


def content_of(expr: Expr) -> Expr:
    """The fraction that is taken out of a sum: (k - 1)/36 is not written k/36 - 1/36."""
    shares = [term.as_coeff_Mul()[0] for term in expr.args]
    below = sympy.ilcm(1, *[share.q for share in shares])
    is_polynomial = not expr.has(Power, sympy.Sum, sympy.binomial, AppliedUndef) and len(shares) <= _MOST_OVER_ONE_LINE
    is_alike = (
        len(shares) <= _MOST_OVER_ONE_LINE and all(share.q == below for share in shares) and not expr.has(AppliedUndef)
    )
    has_divisor = any(sympy.denom(term).free_symbols for term in expr.args)
    if below == 1 or has_divisor or not (is_polynomial or is_alike):
        return sympy.S.One
    return sympy.Rational(sympy.igcd(0, *[share.p for share in shares]), below)


def summands_of(expr: Expr) -> list[_Summand]:
    """A sum opens with a term that is added, if it has one."""
    if expr.is_Add and content_of(expr) != 1:
        return [summand_of(expr, alone=True)]
    limits.spend(len(expr.args) * _TERM_WRITTEN)
    summands = [
        summand_of(term, alone=not expr.is_Add) for term in sorted(sympy.Add.make_args(expr), key=_place_in_sum)
    ]
    opening = next((place for place, summand in enumerate(summands) if not summand.subtracted), 0)
    if opening == len(summands) - 1 and len(expr.free_symbols) == 1 and not expr.has(sympy.Function):
        return summands[::-1]  # A polynomial that opens with its constant rises from there.
    summands.insert(0, summands.pop(opening))
    return summands


def summand_of(term: Expr, alone: bool) -> _Summand:
    scale, rest = term.as_coeff_Mul()
    factors = []
    for factor in sympy.Mul.make_args(rest):
        if factor.is_Add:
            content = content_of(factor)
            scale, factor = scale * content, sympy.Add(*[part / content for part in factor.args])
            # -n - 2 gives up its sign, and a lone -(p - 1) takes one in, to become 1 - p.
            minus = list(map(is_subtracted, factor.args))
            if all(minus) or (any(minus) and scale < 0 and alone):
                scale, factor = -scale, -factor
        factors.append(factor)
    if abs(scale) != 1:
        factors.insert(0, abs(scale))
    return _Summand(bool(scale < 0), sympy.Mul(*factors, evaluate=False))


class Factors(NamedTuple):
    above: list[Expr]
    below: list[Expr]
    trailing: list[Expr]  # Binomial coefficients, powers and sums, which follow the quotient.


def factors_of(term: Expr) -> Factors:
    above, below, trailing = [], [], []
    for factor in sympy.Mul.make_args(term):
        if factor.is_Rational:
            if factor.p != 1:
                above.append(sympy.Integer(factor.p))
            if factor.q != 1:
                below.append(sympy.Integer(factor.q))
        elif factor.is_Pow and factor.exp.is_negative:
            below.append(1 / factor)
        elif isinstance(factor, _TRAILING):
            trailing.append(factor)
        else:
            above.append(factor)
    powers = [factor for factor in trailing if isinstance(factor, Power)]
    counts = [factor for factor in [*above, *trailing] if isinstance(factor, _COUNTS)]
    if (
        len(powers) == 1
        and counts
        and sympy.numer(powers[0].args[0]) == 1
        and not powers[0].args[1].could_extract_minus_sign()
    ):
        # Ways are divided by the number of rolls: C(s, n)/s^n.
        below.append(Power(sympy.denom(powers[0].args[0]), powers[0].args[1]))
        trailing.remove(powers[0])
    if any(isinstance(factor, sympy.binomial | Power) for factor in below):
        # Binomial coefficients over binomial coefficients, as for hands of cards, make one quotient.
        above += [factor for factor in trailing if isinstance(factor, _COUNTS)]
    if any(factor.has(sympy.Function) for factor in below):
        above += [factor for factor in trailing if isinstance(factor, Power)]
    if below:
        trailing = [factor for factor in trailing if factor not in above]
    return Factors(*(sorted(factors, key=_place_in_product) for factors in (above, below, trailing)))


def factors_above_and_below(term: Expr) -> tuple[list[Expr], list[Expr]]:
    above, below, trailing = factors_of(term)
    return above + trailing, below
