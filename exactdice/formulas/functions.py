"""The few expressions that formulas need beyond SymPy's own."""

from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.die import run
from exactdice.counting import matching

Expr = Any  # SymPy has no types.


class Power(sympy.Function):  # type: ignore[misc]
    """A probability to a power. SymPy would split (5/6)**(n - 1) apart; this stays in one piece until the end."""

    @classmethod
    def eval(cls, base: Expr, exponent: Expr) -> Expr:
        # A negative power only occurs beside a binomial coefficient that is 0.
        if exponent.is_Integer:
            return sympy.S.Zero if base == 0 and exponent < 0 else base**exponent
        return sympy.S.One if base == 1 else None


class FiniteSum(sympy.Sum):  # type: ignore[misc]
    """A Sum that is added up term by term once its limits are numbers, and otherwise left as it is."""

    def doit(self, **hints: Any) -> Expr:
        *inner, (index, low, high) = self.limits
        low, high = low.doit(), high.doit()
        if not (low.is_Integer and high.is_Integer):
            return self
        term = FiniteSum(self.function, *inner) if inner else self.function
        limits.spend(max(int(high - low + 1), 0) * (2e-4 + 5e-5 * len(self.function.args)) * len(self.limits))
        return sympy.Add(*(term.xreplace({index: sympy.Integer(i)}).doit() for i in range(low, high + 1)))


class Coefficient(sympy.Function):  # type: ignore[misc]
    """Coefficient(n, k, s) is the coefficient of x**n in (1 + x + ... + x**(k - 1)/(k - 1)!)**s."""

    @classmethod
    def eval(cls, dice: Expr, size: Expr, sides: Expr) -> Expr:
        if dice.is_Integer and size.is_Integer and sides.is_Integer and dice >= 0 and sides > 0:
            return int(matching.ways_below(int(dice), run(1, int(sides)), int(size))) / sympy.factorial(dice)
        return None

    def _latex(self, printer: Any) -> str:
        dice, size, sides = self.args
        x, i = (name + "'" * any(s.name == name for s in self.free_symbols) for name in "xi")
        series = rf"\sum_{{{i}=0}}^{{{printer._print(size - 1)}}} \frac{{{x}^{{{i}}}}}{{{i}!}}"
        return rf"[{x}^{{{printer._print(dice)}}}] \left({series}\right)^{{{printer._print(sides)}}}"


def ordinary(expr: Expr) -> Expr:
    return expr.replace(Power, sympy.Pow)


def number(value: Any) -> Expr:
    """A SymPy number from an int or a Fraction; an expression as it is."""
    return value if isinstance(value, sympy.Basic) else sympy.Rational(int(value.numerator), int(value.denominator))


def falling(top: Expr, count: int) -> Expr:
    return sympy.Mul(*(top - i for i in range(count)))
