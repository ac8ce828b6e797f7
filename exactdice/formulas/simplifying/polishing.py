"""The last touches to an expression, which hold wherever it has a value in its region."""

from collections.abc import Iterator

import sympy

from exactdice.formulas.inequalities import Region, holds_throughout
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of, exponent_of
from exactdice.formulas.simplifying.plain_sums import with_end_terms_taken_in, with_plain_index
from exactdice.formulas.simplifying.powers import with_powers_joined
from exactdice.formulas.simplifying.signs import with_positive_factors

_LONGEST_SHARING = 45  # In operations. A longer sum would not fit between brackets on one line.


def _without_trivial_binomial(part: Expr, region: Region) -> Expr:
    """C(n, n) is 1 and C(n, n - 1) is n, where neither argument is negative."""
    top, bottom = part.args
    rest = sympy.expand(top - bottom)
    if rest in (0, 1) and holds_throughout(region, top) and holds_throughout(region, bottom):
        return top**rest
    return part


def polished(expr: Expr, region: Region, as_sum: bool = False) -> Expr:
    """The expression with its powers joined and its trivial binomial coefficients gone, for use within a region.

    Unless it is wanted `as_sum`, a factor that all its terms share is taken out.

    >>> from sympy.abc import n
    >>> half = sympy.S.Half
    >>> polished(half * Power(half, n - 1), frozenset())
    Power(1/2, n)
    """
    expr = expr.xreplace({part: _without_trivial_binomial(part, region) for part in expr.atoms(sympy.binomial)})
    if isinstance(expr, FiniteSum):
        return with_plain_index(expr.func(polished(expr.function, region, as_sum=True), *expr.limits))
    terms = sympy.Add.make_args(with_end_terms_taken_in(expr, region))
    joined = [_polished_product(term, region, len(terms) == 1) for term in terms]
    expr = sympy.Add(*_over_long_divisors(_with_floors_together(joined), region))
    return expr if as_sum or sympy.count_ops(expr) > _LONGEST_SHARING else _with_shared_factor_out(expr, region)


def _polished_product(term: Expr, region: Region, is_alone: bool) -> Expr:
    factors = []
    for factor in sympy.Mul.make_args(term):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        is_nested = isinstance(part, FiniteSum) or (part.is_Add and part.has(Power))
        factors.append(polished(part, region, as_sum=True) ** times if is_nested else factor)
    return with_positive_factors(with_powers_joined(sympy.Mul(*factors), is_alone), region)


def _with_shared_factor_out(expr: Expr, region: Region) -> Expr:
    """s (s**r - 1)/(s - 1) for s s**r/(s - 1) - s/(s - 1). Numbers are left to the layout."""
    parts = [term.as_independent(sympy.Function, sympy.Sum, as_Add=False) for term in sympy.Add.make_args(expr)]
    factors = [sympy.factor(simple).as_coeff_Mul()[1].as_powers_dict() for simple, _ in parts]
    shared = sympy.S.One
    for factor in [factor for factor in factors[0] if factor.free_symbols and expr.has(sympy.Function)]:
        powers = [each.get(factor, 0) for each in factors]
        shared *= factor ** min(powers, key=abs) if min(powers) * max(powers) > 0 else 1
    if shared == 1 or len(parts) == 1 or any(sympy.denom(rest).is_Add for _, rest in parts):
        return expr
    shared = abs(shared.as_coeff_Mul()[0]) * with_positive_factors(shared, region).as_coeff_Mul()[1]
    inside = sympy.Add(*[with_positive_factors(sympy.factor(simple / shared), region) * rest for simple, rest in parts])
    return min(expr, shared * inside, key=sympy.count_ops)


def _with_floors_together(terms: list[Expr]) -> Iterator[Expr]:
    """Terms with the same powers are one, if floors have kept them apart."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        powers = sympy.Mul(*(part for part in sympy.Mul.make_args(term) if isinstance(part, Power)))
        groups.setdefault(powers, []).append(term / powers)
    for powers, rests in groups.items():
        together = sympy.Add(*rests)
        if powers != 1 and together.has(sympy.floor) and not together.has(FiniteSum):
            yield sympy.factor_terms(sympy.together(together)) * powers
        else:
            yield from (rest * powers for rest in rests)


def _over_long_divisors(terms: Iterator[Expr], region: Region) -> Iterator[Expr]:
    """Terms that divide by the same sum of powers are one quotient, such as (1 - r**a)/(1 - r**N)."""
    groups: dict[Expr, list[Expr]] = {}
    for term in terms:
        long = [part for part in sympy.Mul.make_args(term) if part.is_Pow and part.base.is_Add and part.has(Power)]
        divisor = sympy.Mul(*[part for part in long if part.exp.is_negative])
        groups.setdefault(divisor, []).append(term / divisor)
    for divisor, aboves in groups.items():
        if divisor == 1:
            yield from aboves
            continue
        scale, above = sympy.factor_terms(sympy.together(sympy.Add(*aboves))).as_independent(Power, as_Add=False)
        if divisor.is_Pow and divisor.exp == -1 and _is_below_one(divisor.base + 1):
            divisor, (scale, above) = 1 / -divisor.base, (scale, -above) if above.is_Add else (-scale, above)
        yield with_positive_factors(sympy.factor(scale), region) * above * divisor


def _is_below_one(expr: Expr) -> bool:
    """A power of a chance, as far as that can be seen."""
    return (
        isinstance(expr, Power)
        and not (base_of(expr).is_Rational and base_of(expr) > 1)
        and not base_of(expr).is_Symbol
    )


def vanishes(expr: Expr, region: Region) -> bool:
    """Whether a binomial coefficient makes a product 0 throughout a region, and nothing in it divides by 0."""
    factors = sympy.Mul.make_args(expr)
    for part in factors:
        if isinstance(part, Power):
            if not (base_of(part).is_Rational and base_of(part) != 0) and not holds_throughout(
                region, exponent_of(part)
            ):
                return False
        elif isinstance(part, sympy.binomial):
            if not holds_throughout(region, part.args[0]):
                return False
        elif part.has(FiniteSum) or not all(holds_throughout(region, *one.args) for one in part.atoms(sympy.factorial)):
            return False
    chosen = [part.args for part in factors if isinstance(part, sympy.binomial)]
    return any(holds_throughout(region, gap - 1) for top, bottom in chosen for gap in (-bottom, bottom - top))
