"""The last touches to an expression, which hold wherever it has a value."""

import sympy

from exactdice.formulas.inequalities import Region, at_least_zero, implies
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power


def _is_natural(expr: Expr, region: Region) -> bool:
    return bool(expr.is_polynomial()) and implies(region, at_least_zero(expr))


def _plain_binomial(part: Expr, region: Region) -> Expr:
    top, bottom = part.args
    rest = sympy.expand(top - bottom)
    if rest in (0, 1) and _is_natural(top, region) and _is_natural(bottom, region):
        return top**rest
    return part


def _collected(term: Expr, region: Region) -> Expr:
    """Like bases are one power, and a factor that is the base of a lone power joins it."""
    exponents: dict[Expr, Expr] = {}
    others = []
    for factor in sympy.Mul.make_args(term):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if isinstance(part, Power) and (part.args[0].is_Rational or times > 0) and part.args[0] != 0:
            exponents[part.args[0]] = exponents.get(part.args[0], 0) + times * part.args[1]
        else:
            others.append(factor)
    rest = sympy.Mul(*others)
    if len(exponents) == 1:
        [(base, exponent)] = exponents.items()
        shift, bare = exponent.as_coeff_Add()
        if base.is_Rational and rest.is_Rational and rest.q > 1 and (rest * base**shift).is_Integer:
            return rest * base**shift * Power(base, bare)
        whole = 1 / base
        if whole.is_Symbol and _is_natural(whole - 1, region) and rest.as_base_exp()[0] == whole:
            return Power(whole, sympy.expand(rest.as_base_exp()[1] - exponent))
    return rest * sympy.Mul(*(Power(base, sympy.expand(exponent)) for base, exponent in exponents.items()))


def polished(expr: Expr, region: Region) -> Expr:
    expr = expr.xreplace({part: _plain_binomial(part, region) for part in expr.atoms(sympy.binomial)})
    if isinstance(expr, FiniteSum):
        return expr.func(polished(expr.function, region), *expr.limits)
    terms = []
    for term in sympy.Add.make_args(expr):
        sums = {part: polished(part, region) for part in sympy.Mul.make_args(term) if isinstance(part, FiniteSum)}
        terms.append(_collected(term.xreplace(sums), region))
    return _with_floors_together(terms)


def _with_floors_together(terms: list[Expr]) -> Expr:
    """Terms with the same powers are one, if floors have kept them apart."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        powers = sympy.Mul(*(part for part in sympy.Mul.make_args(term) if isinstance(part, Power)))
        groups.setdefault(powers, []).append(term / powers)
    found = []
    for powers, rests in groups.items():
        together = sympy.Add(*rests)
        if powers != 1 and together.has(sympy.floor) and not together.has(FiniteSum):
            found.append(sympy.factor_terms(sympy.together(together)) * powers)
        else:
            found += [rest * powers for rest in rests]
    return sympy.Add(*found)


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


def limit_of(expr: Expr, symbol: Expr) -> Expr | None:
    """The limit as a whole parameter grows, where each term plainly has one."""
    rational, found = sympy.S.Zero, sympy.S.Zero
    for term in sympy.Add.make_args(expr):
        powers = [part for part in sympy.Mul.make_args(term) if isinstance(part, Power) and part.has(symbol)]
        rest = sympy.expand_func(term / sympy.Mul(*powers))
        slopes = [own.args[1].diff(symbol) for own in powers]
        if rest.is_rational_function(symbol) is not True or not all(slope.is_Rational for slope in slopes):
            return None
        ratio = sympy.cancel(sympy.Mul(*(own.args[0] ** slope for own, slope in zip(powers, slopes))))
        if not powers:
            rational += rest
        elif ratio.is_Rational and abs(ratio) < 1:
            continue  # A power beats any polynomial.
        elif len(powers) == 1 and _at_infinity(powers[0].args[0], symbol) == 1:
            # (1 + a/n)**n tends to exp(a).
            base, exponent = powers[0].args
            rate, scale = _at_infinity(exponent * (base - 1), symbol), _at_infinity(rest, symbol)
            if rate is None or scale is None:
                return None
            found += scale * sympy.exp(rate)
        else:
            return None
    rest = _at_infinity(rational, symbol)
    return None if rest is None else found + rest


def _at_infinity(expr: Expr, symbol: Expr) -> Expr | None:
    if expr.is_rational_function(symbol) is not True:
        return None
    above, below = (sympy.Poly(side, symbol) for side in sympy.fraction(sympy.cancel(expr)))
    if above.degree() > below.degree() or not below.LC().is_Rational:
        return None
    return above.LC() / below.LC() if above.degree() == below.degree() else sympy.S.Zero
