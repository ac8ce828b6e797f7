"""The few expressions that formulas need beyond SymPy's own."""

from collections.abc import Mapping
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.die import run
from exactdice.engine.counting import matching
from exactdice.formulas.simplifying.lambdifying import RoundedOnce

# The prices of working a formula out at a point. SymPy's fractions take quadratic time.
_SECONDS_PER_POWER = 1e-4
_SECONDS_PER_SQUARED_EXPONENT = 3e-11
_SECONDS_PER_SUMMAND = 2e-4
_SECONDS_PER_SUMMAND_FACTOR = 5e-5
_SECONDS_PER_SQUARED_BIT = 5e-12  # Of one summand.

Expr = Any  # SymPy has no types.
_OUT_OF_REACH = 10**30  # Any larger exponent is refused all the same, and might overflow a float.
_INDEX_NAMES = (*"jihlab", *(f"j_{i}" for i in range(99)))
_FEW_DICE = 13  # The patterns of more dice are too many to add up one by one.


class Power(sympy.Function):  # type: ignore[misc]
    """A probability to a power. SymPy would split (5/6)**(n - 1) apart; this stays in one piece until the end."""

    @classmethod
    def eval(cls, base: Expr, exponent: Expr) -> Expr:
        # A negative power only occurs beside a binomial coefficient that is 0.
        if exponent.is_Integer:
            return sympy.S.Zero if base == 0 and exponent < 0 else base**exponent
        return sympy.S.One if base == 1 else None


def base_of(power: Expr) -> Expr:
    return power.args[0]


def exponent_of(power: Expr) -> Expr:
    return power.args[1]


class IsZero(sympy.Function):  # type: ignore[misc]
    """1 where its argument is 0, and 0 elsewhere. Unlike a region, it can speak of numbers that are not whole."""

    @classmethod
    def eval(cls, value: Expr) -> Expr:
        if value.is_Rational:
            return sympy.Integer(int(value == 0))
        _, plain = value.as_content_primitive()
        plain = -plain if plain.could_extract_minus_sign() else plain
        return None if plain == value else cls(plain)


class FiniteSum(RoundedOnce, sympy.Sum):  # type: ignore[misc]
    """A Sum that is added up term by term once its limits are numbers, and otherwise left as it is.

    >>> from sympy.abc import j, n
    >>> squares = FiniteSum(j**2, (j, 1, n))
    >>> squares.doit() == squares, squares.subs(n, 3).doit()
    (True, 14)
    """

    def _eval_simplify(self, **hints: Any) -> Expr:
        return self

    def doit(self, **hints: Any) -> Expr:
        total = self._added(len(self.limits), {})
        return self if total is None else total

    def _added(self, depth: int, outer: Mapping[Expr, Expr]) -> Expr | None:
        """The innermost `depth` sums, with values for the indices of the others. None if a limit is no number."""
        if not depth:
            return self.function.xreplace(outer).doit()
        index, *ends = self.limits[depth - 1]
        low, high = (end.xreplace(outer).doit() for end in ends)
        if not (low.is_Integer and high.is_Integer):
            return None
        if high < low:
            return sympy.S.Zero
        count = int(high - low) + 1
        limits.spend(count * (_SECONDS_PER_SUMMAND + _SECONDS_PER_SUMMAND_FACTOR * len(self.function.args)))

        # The middle term foretells the rest: the work of the sums inside it, and the length of its numbers.
        middle, before = low + count // 2, limits.spent()
        sample = self._added(depth - 1, {**outer, index: middle})
        if sample is None:
            return None
        limits.foresee((limits.spent() - before) * (count - 1))
        bits = sample.p.bit_length() + sample.q.bit_length() if sample.is_Rational else 0
        limits.spend(count * bits**2 * _SECONDS_PER_SQUARED_BIT)
        others = (sympy.Integer(i) for i in range(low, high + 1) if i != middle)
        terms = [self._added(depth - 1, {**outer, index: i}) for i in others]
        return None if None in terms else sympy.Add(sample, *terms)


class PatternSum(FiniteSum):
    """A Coefficient, written out as a sum over how many faces show twice, three times, and so on.

    Its term has one binomial coefficient, C(sides, faces that show). With every index 0, all the dice differ.
    """

    def doit(self, **hints: Any) -> Expr:
        choices = self.function.atoms(sympy.binomial)
        if len(choices) == 1:
            sides, faces = choices.pop().args
            dice = faces.xreplace(dict.fromkeys(self.variables, sympy.S.Zero))
            if dice.is_Integer and sides.is_Integer and dice > _FEW_DICE and sides > 0:
                return Coefficient(dice, len(self.variables) + 2, sides)
        return super().doit(**hints)


class Coefficient(RoundedOnce, sympy.Function):  # type: ignore[misc]
    """Coefficient(n, k, s) is the coefficient of x**n in (1 + x + ... + x**(k - 1)/(k - 1)!)**s.

    Times n!, it counts the rolls of n dice with s sides in which no face shows k times:

    >>> 6 * Coefficient(3, 2, 6)
    120
    """

    @classmethod
    def eval(cls, dice: Expr, size: Expr, sides: Expr) -> Expr:
        if size.is_Integer and size <= 1:
            return Power(sympy.S.Zero, dice) if size == 1 else sympy.S.Zero
        if dice.is_Integer and size.is_Integer and sides.is_Integer and dice >= 0 and sides > 0:
            return int(matching.ways_below(int(dice), run(1, int(sides)), int(size))) / sympy.factorial(dice)
        return None

    def _latex(self, printer: Any) -> str:
        dice, size, sides = self.args
        x, i = (name + "'" * any(s.name == name for s in self.free_symbols) for name in "xi")
        series = rf"\sum_{{{i}=0}}^{{{printer._print(size - 1)}}} \frac{{{x}^{{{i}}}}}{{{i}!}}"
        return rf"[{x}^{{{printer._print(dice)}}}] \left({series}\right)^{{{printer._print(sides)}}}"


def value_at(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """An expression with numbers for all its symbols, and its sums added up."""
    for power in expr.atoms(sympy.Pow, Power):
        exponent = exponent_of(power).xreplace(values)
        length = float(min(abs(exponent), _OUT_OF_REACH)) if exponent.is_Rational else 0
        limits.spend(_SECONDS_PER_POWER + length**2 * _SECONDS_PER_SQUARED_EXPONENT)
    return expr.xreplace(values).doit()


def number(value: Any) -> Expr:
    """A SymPy number from an int or a Fraction; an expression as it is."""
    return value if isinstance(value, sympy.Basic) else sympy.Rational(int(value.numerator), int(value.denominator))


def falling(top: Expr, count: int) -> Expr:
    """The falling factorial top (top - 1) ... with so many factors."""
    return sympy.Mul(*(top - i for i in range(count)))


def with_index_names(expr: Expr, taken: frozenset[str]) -> Expr:
    """With letters for the indices of its sums that no parameter and no sum further out has."""
    if not expr.has(FiniteSum):
        return expr
    if not isinstance(expr, FiniteSum):
        return expr.func(*(with_index_names(arg, taken) for arg in expr.args))
    for index in reversed(expr.variables):
        # The index m_2 counts the faces that show twice, and keeps that name if it can.
        wanted = (index.name, *_INDEX_NAMES) if index.name.startswith("m_") else _INDEX_NAMES
        name = next(name for name in wanted if name not in taken)
        expr, taken = expr.xreplace({index: sympy.Symbol(name)}), taken | {name}
    return expr.func(with_index_names(expr.function, taken), *expr.limits)
