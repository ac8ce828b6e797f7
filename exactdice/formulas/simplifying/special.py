"""Functions that a formula is written with, and that can be worked out exactly once their arguments are numbers."""

from typing import Any

import sympy

from exactdice import costs, limits
from exactdice.algebra.integers import whole_multiple
from exactdice.algebra.rationals import fraction
from exactdice.algebra.series import Series
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, number
from exactdice.formulas.simplifying.lambdifying import RoundedOnce

_LONGEST_POWER = 20_000


def in_x(expr: Expr, x: Expr) -> Expr:
    """A function of x as one argument. Its variable then clashes with no parameter."""
    return sympy.Lambda(x, expr)


class _OfFunction(RoundedOnce, sympy.Function):  # type: ignore[misc]
    """Its first argument is a function of x."""

    def doit(self, **hints: Any) -> Expr:
        function, *others = self.args
        return self.func(function, *(other.doit() for other in others))


class SeriesTerm(_OfFunction):
    """SeriesTerm(G, k) is the coefficient of x**k in a rational function G.

    >>> from sympy.abc import x
    >>> SeriesTerm(in_x(x / (6 - 5 * x), x), 2)  # The first six comes with the second roll.
    5/36
    """

    @classmethod
    def eval(cls, function: Expr, index: Expr) -> Expr:
        if function.free_symbols or not index.is_Integer:
            return None
        (x,) = function.variables
        series = Series(0, [1])
        for factor in sympy.Mul.make_args(function.expr.replace(Power, sympy.Pow)):
            base, exponent = factor.as_base_exp()
            limits.check(abs(int(exponent)), _LONGEST_POWER, "factors in a generating function")
            above, below = sympy.fraction(sympy.together(base))
            if exponent < 0:
                above, below = below, above
            series *= _quotient(_series(above, x), _series(below, x)) ** abs(int(exponent))
        return number(fraction(series.coefficient(int(index))))

    def _latex(self, printer: Any) -> str:
        function, index = self.args
        return rf"[{printer._print(function.variables[0] ** index)}]\, {printer._print(function.expr)}"


def _series(polynomial: Expr, x: Expr) -> Series:
    coefficients = sympy.Poly(polynomial, x).all_coeffs()[::-1]
    limits.spend(len(coefficients) * costs.FORMULA_POLYNOMIAL_TERM)
    return Series(0, *whole_multiple([fraction(value.p, value.q) for value in coefficients]))


def _quotient(above: Series, below: Series) -> Series:
    sign = 1 if below.top[0] > 0 else -1
    return above.times(sign * below.scale, -below.low).over([sign * value for value in below.top])


class ResidueSum(_OfFunction):
    """ResidueSum(P, n, m, r) is the sum of the coefficients of P(x)**n at powers that leave r modulo m.

    It equals the mean of w**(-j r) P(w**j)**n over the m-th roots of unity w**j, and is written so.
    """

    @classmethod
    def eval(cls, function: Expr, count: Expr, modulus: Expr, residue: Expr) -> Expr:
        if function.free_symbols or not (count.is_Integer and residue.is_Integer and count >= 0):
            return None
        (x,) = function.variables
        one_die, cycle = sympy.Poly(function.expr, x, domain="QQ"), sympy.Poly(x**modulus - 1, x, domain="QQ")
        power = one_die**0
        # By repeated squaring, with x**m = 1.
        for bit in bin(int(count))[2:]:
            limits.spend(int(modulus) ** 2 * (costs.FORMULA_POLYNOMIAL_TERM + limits.reducing(4 * int(count))))
            power = (power**2 * one_die ** int(bit)).rem(cycle)
        return power.nth(int(residue % modulus))


class Stirling(sympy.Function):  # type: ignore[misc]
    """Stirling(n, k) counts the ways to split n things into k groups."""

    @classmethod
    def eval(cls, things: Expr, groups: Expr) -> Expr:
        if things == groups:
            return sympy.S.One
        if things - groups == 1:
            return sympy.binomial(things, 2)
        return cls.as_sum(things, groups).doit() if things.is_Integer and groups.is_Integer else None

    @staticmethod
    def as_sum(things: Expr, groups: Expr, index: Expr | None = None) -> Expr:
        j = sympy.Dummy("j") if index is None else index
        term = Power(-1, j) * sympy.binomial(groups, j) * Power(groups - j, things)
        return FiniteSum(term, (j, 0, groups)) / sympy.factorial(groups)


def ordinary(expr: Expr) -> Expr:
    """With SymPy's own powers and ceilings, and a sum for each Stirling number."""
    taken = {symbol.name for symbol in expr.atoms(sympy.Symbol)}
    names = (*"jihl", *(f"i_{i}" for i in range(99)))
    index = sympy.Symbol(next(name for name in names if name not in taken))
    return with_ceilings(expr.replace(Stirling, lambda n, k: Stirling.as_sum(n, k, index))).replace(Power, sympy.Pow)


def with_ceilings(expr: Expr) -> Expr:
    """With -ceil(x) for each floor(-x)."""
    ceilings = {}
    for floor in expr.atoms(sympy.floor):
        (argument,) = floor.args
        if all(term.as_coeff_Mul()[0] < 0 for term in sympy.Add.make_args(argument)):
            ceilings[floor] = -sympy.ceiling(-argument)
    return expr.xreplace(ceilings)
