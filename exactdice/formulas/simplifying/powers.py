"""The powers of one product, joined as far as they go."""

import sympy

from exactdice.formulas.simplifying.factorial_terms import degree_of
from exactdice.formulas.simplifying.functions import Expr, Power, base_of

_SHIFTS = (1, -1, 2, -2, 3, -3)  # Of an exponent, to take in a factor that stands beside its power.


def _with_factor_taken_in(rest: Expr, base: Expr, exponent: Expr, is_alone: bool) -> tuple[Expr, Expr]:
    """(4/9) (2/3)**(n - 3) is (2/3)**(n - 1), and p p**(k - 1) is p**k. It gives the new factor and exponent."""
    shift, bare = exponent.as_coeff_Add()
    if base.is_Rational:
        if not rest.is_Rational or abs(base) == 1:
            return rest, exponent
        # The exponent moves if that leaves a smaller whole factor, or else goes back to having no shift.
        ways = [(rest / base**move, exponent + move) for move in _SHIFTS if shift or is_alone or base.is_Integer]
        whole = [way for way in ways if way[0].is_Integer and (rest.q > 1 or abs(way[0]) < abs(rest))]
        if whole:
            return min(whole, key=lambda way: abs(way[0]))
        plain = rest * base**shift
        is_no_longer = shift > 0 and plain.q <= rest.q
        return (plain, bare) if is_no_longer else (rest, exponent)
    # A factor may only leave the product, so that no new division arises.
    held = sympy.factor(rest).as_powers_dict()
    needed = [factor for factor in sympy.factor(base).as_powers_dict() if factor.free_symbols]
    ways = [(rest, exponent)]
    if all(factor in held for factor in needed):
        ways += [(sympy.factor(rest / base**move), exponent + move) for move in _SHIFTS]
    return min(ways, key=lambda way: 2 * degree_of(sympy.factor(way[0])) + (way[1] != bare))


def _with_plain_base(base: Expr, exponent: Expr) -> tuple[Expr, Expr]:
    """((s - 1)/s)**(2 n) for ((s - 1)**2/s**2)**n."""
    parts = sympy.factor(base).as_powers_dict()
    common = sympy.gcd_list(list(parts.values()))
    if base.is_Rational or not common.is_Integer or common < 2:
        return base, exponent
    return sympy.Mul(*[part ** (times / common) for part, times in parts.items()]), common * exponent


def _with_exponent_shared_out(exponents: dict[Expr, Expr]) -> dict[Expr, Expr]:
    """a**k b**(n - k) c**n is (a c)**k (b c)**(n - k)."""
    for base, exponent in exponents.items() if len(exponents) > 2 else ():
        others = {other: its for other, its in exponents.items() if other != base}
        shared = {sympy.factor(other * base): its for other, its in others.items()}
        if sympy.expand(sum(others.values()) - exponent) == 0 and len(shared) == len(others) and base != -1:
            return shared
    return exponents


def with_powers_joined(term: Expr, is_alone: bool) -> Expr:
    """Like bases are one power, and a factor that is a power of the base joins it.

    >>> from sympy.abc import k, p
    >>> with_powers_joined(p * Power(p, k - 1), True)
    Power(p, k)
    """
    exponents: dict[Expr, Expr] = {}
    others = []
    for factor in sympy.Mul.make_args(term):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if isinstance(part, Power) and base_of(part) != 0:
            base, exponent = _with_plain_base(*part.args)
            if (inverse := sympy.factor(1 / base)) in exponents and inverse != base:
                base, exponent = inverse, -exponent
            exponents[base] = sympy.expand(exponents.get(base, 0) + times * exponent)
        else:
            others.append(factor)
    exponents = _with_exponent_shared_out(exponents)
    rest, powers = sympy.Mul(*others), []
    for base, exponent in exponents.items():
        exponent, (rest_base, rest_exponent) = sympy.expand(exponent), rest.as_base_exp()
        if len(exponents) == 1 and rest_base == 1 / base and rest_base.is_Symbol:
            return Power(rest_base, sympy.expand(rest_exponent - exponent))  # s**2 (1/s)**n is s**(2 - n).
        if not base.is_Rational or len(exponents) == 1:
            simple, opaque = rest.as_independent(sympy.Function, sympy.Sum, as_Add=False)
            if not (base.is_Rational and opaque.has(sympy.binomial, sympy.Sum)):
                simple, exponent = _with_factor_taken_in(simple, base, exponent, is_alone)
            rest = simple * opaque
        if exponent.could_extract_minus_sign() and not (exponent.is_Add or exponent.has(sympy.floor)):
            base, exponent = sympy.factor(1 / base), -exponent
        powers.append(Power(base, exponent))
    return rest * sympy.Mul(*powers)
