"""An expression as a quotient of polynomials in its powers, sums and other functions."""

from collections.abc import Callable, Iterator

import sympy

from exactdice import limits
from exactdice.formulas.simplifying import sequences
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.tidying import tidied

_SECONDS_PER_OPERATION, _SECONDS_PER_PAIR_OF_OPERATIONS = 5e-4, 2e-5  # Of what is then cancelled or solved.


def _as_plain_powers(power: Expr, bases: list[Expr]) -> Expr:
    """b**(N - a + 1) is b b**N / b**a, so that equal powers show as equal. `bases` has those that came before."""
    base, exponent = sympy.factor(power.args[0]), power.args[1]
    shares = sympy.expand(exponent).as_coefficients_dict()
    if not all(share.is_Integer for share in shares.values()):
        return power
    sign = -1 if sympy.factor(1 / base) in bases else 1
    bases.append(sympy.factor(base**sign))
    return sympy.Mul(*[Power(bases[-1], part) ** (sign * share) for part, share in shares.items()])


def _functions_in(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, sympy.Function | sympy.Sum):
        yield expr
    else:
        for arg in expr.args:
            yield from _functions_in(arg)


def with_stand_ins(expr: Expr, may_split: Callable[[Expr], bool]) -> tuple[Expr, dict[Expr, Expr]]:
    """With a symbol for each function, and what each stands for. Powers of a base that is not 0 may be split."""
    operations = sympy.count_ops(expr)
    limits.spend(operations * _SECONDS_PER_OPERATION + operations**2 * _SECONDS_PER_PAIR_OF_OPERATIONS)
    expr, bases = sequences.aligned(expr), list[Expr]()
    powers = [part for part in _functions_in(expr) if type(part) is Power and may_split(part.args[0])]
    expr = expr.xreplace({power: _as_plain_powers(power, bases) for power in powers})
    stand_ins = {part: sympy.Dummy() for part in _functions_in(expr)}
    return expr.xreplace(stand_ins), {stand_in: part for part, stand_in in stand_ins.items()}


def with_powers_above(expr: Expr) -> Expr:
    """(1/b)**n for 1/b**n."""
    below = [part for part in expr.atoms(sympy.Pow) if isinstance(part.base, Power) and part.exp.is_negative]
    inverses = [Power(sympy.factor(1 / part.base.args[0]), part.base.args[1]) ** -part.exp for part in below]
    return expr.xreplace(dict(zip(below, inverses)))


def in_lowest_terms(expr: Expr, may_split: Callable[[Expr], bool]) -> Expr:
    """Its whole part, and a remainder over what divides it.

    >>> from sympy.abc import n
    >>> in_lowest_terms((Power(2, n + 1) - 1) / (Power(2, n) - 1), lambda base: True)
    2 + 1/(Power(2, n) - 1)
    """
    plain, meanings = with_stand_ins(expr, may_split)
    if not meanings:
        return tidied(expr)
    lowest = sympy.QQ.frac_field(*sympy.ordered(plain.free_symbols)).from_sympy(plain) if plain.free_symbols else None
    above, below = (lowest.numer.as_expr(), lowest.denom.as_expr()) if lowest is not None else (plain, sympy.S.One)
    simple, long = sympy.factor(below).as_independent(*meanings, as_Add=False)
    if long.is_Add and len(long.free_symbols & meanings.keys()) == 1:
        whole, rest = sympy.div(above, long, *long.free_symbols & meanings.keys())
        plain = sympy.expand_mul(whole / simple) + sympy.factor(rest) / simple / long
    else:
        plain = above / simple / long
    return tidied(with_powers_above(plain.xreplace(meanings)))
