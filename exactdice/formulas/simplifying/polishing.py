"""The last touches to an expression, which hold wherever it has a value."""

import sympy

from exactdice.formulas.inequalities import Region, at_least_zero, implies
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of


def _is_natural(expr: Expr, region: Region) -> bool:
    return bool(expr.is_polynomial()) and implies(region, at_least_zero(expr))


def _without_trivial_binomial(part: Expr, region: Region) -> Expr:
    """C(n, n) is 1 and C(n, n - 1) is n, where neither argument is negative."""
    top, bottom = part.args
    rest = sympy.expand(top - bottom)
    if rest in (0, 1) and _is_natural(top, region) and _is_natural(bottom, region):
        return top**rest
    return part


def _with_powers_joined(term: Expr, region: Region) -> Expr:
    """Like bases are one power, and a factor that is the base of a lone power joins it."""
    exponents: dict[Expr, Expr] = {}
    others = []
    for factor in sympy.Mul.make_args(term):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if isinstance(part, Power) and (base_of(part).is_Rational or times > 0) and base_of(part) != 0:
            base, exponent = part.args
            exponents[base] = exponents.get(base, 0) + times * exponent
        else:
            others.append(factor)
    rest = sympy.Mul(*others)
    if len(exponents) == 1:
        [(base, exponent)] = exponents.items()
        shift, bare = exponent.as_coeff_Add()
        if base.is_Rational and rest.is_Rational and rest.q > 1 and (rest * base**shift).is_Integer:
            return rest * base**shift * Power(base, bare)
        # s**2 (1/s)**n is s**(2 - n).
        sides = 1 / base
        rest_base, rest_exponent = rest.as_base_exp()
        if sides.is_Symbol and _is_natural(sides - 1, region) and rest_base == sides:
            return Power(sides, sympy.expand(rest_exponent - exponent))
    return rest * sympy.Mul(*(Power(base, sympy.expand(exponent)) for base, exponent in exponents.items()))


def polished(expr: Expr, region: Region) -> Expr:
    """The expression with its powers joined and its trivial binomial coefficients gone, for use within a region.

    >>> from sympy.abc import n
    >>> half = sympy.S.Half
    >>> polished(half * Power(half, n - 1), frozenset())
    Power(1/2, n)
    """
    expr = expr.xreplace({part: _without_trivial_binomial(part, region) for part in expr.atoms(sympy.binomial)})
    if isinstance(expr, FiniteSum):
        return expr.func(polished(expr.function, region), *expr.limits)
    terms = []
    for term in sympy.Add.make_args(expr):
        sums = {part: polished(part, region) for part in sympy.Mul.make_args(term) if isinstance(part, FiniteSum)}
        terms.append(_with_powers_joined(term.xreplace(sums), region))
    return _with_floors_together(terms)


def _with_floors_together(terms: list[Expr]) -> Expr:
    """Terms with the same powers are one, if floors have kept them apart."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        powers = sympy.Mul(*(part for part in sympy.Mul.make_args(term) if isinstance(part, Power)))
        groups.setdefault(powers, []).append(term / powers)
    joined = []
    for powers, rests in groups.items():
        together = sympy.Add(*rests)
        if powers != 1 and together.has(sympy.floor) and not together.has(FiniteSum):
            joined.append(sympy.factor_terms(sympy.together(together)) * powers)
        else:
            joined += [rest * powers for rest in rests]
    return sympy.Add(*joined)


def vanishes(expr: Expr, region: Region) -> bool:
    """Whether a binomial coefficient makes an expression 0 throughout a region, and nothing in it divides by 0."""
    factors = sympy.Mul.make_args(expr)
    for part in factors:
        if isinstance(part, Power):
            base, exponent = part.args
            if not (base.is_Rational and base != 0) and not _is_natural(exponent, region):
                return False
        elif isinstance(part, sympy.binomial):
            if not _is_natural(part.args[0], region):
                return False
        elif part.has(sympy.factorial, FiniteSum):
            return False
    chosen = [part.args for part in factors if isinstance(part, sympy.binomial)]
    return any(_is_natural(-bottom - 1, region) or _is_natural(bottom - top - 1, region) for top, bottom in chosen)
