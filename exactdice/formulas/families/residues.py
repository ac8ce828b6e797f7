"""The remainder of a total or a count of a free number of dice, by roots of unity."""

from collections.abc import Mapping
from math import lcm

import sympy

from exactdice import limits
from exactdice.formulas.cases.branches import Branches, everywhere, paired
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import EVERYWHERE, Region, remainder, where
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.special import ResidueSum, in_x
from exactdice.formulas.simplifying.summation import Terms, gathered, with_values

_MOST_MODULUS = 60
_LONGEST_PERIOD = 8  # With more cases than this, the roots of unity stay.


class Residue(RandomVariable):
    """The remainder of the total of so many like scores. `chances` has that of each score.

    The chance of an even number of sixes among n d6:

    >>> sixes = {0: sympy.Rational(5, 6), 1: sympy.Rational(1, 6)}
    >>> Residue(sympy.Symbol("n"), sixes, modulus=2, offset=0)._chance(0)
    [(frozenset(), Power(2/3, n)/2 + 1/2)]
    """

    subject = "the remainder"

    def __init__(self, count: Expr, chances: Mapping[int, Expr], modulus: int, offset: int) -> None:
        limits.check(modulus, _MOST_MODULUS, "remainders in a formula")
        self.count, self.modulus, self.offset, self.x = count, modulus, offset, sympy.Dummy("x")
        self.one_die = sympy.Add(*(chance * self.x ** (score % modulus) for score, chance in chances.items()))
        self.symbols, self.sizes = [sympy.Dummy("roll")], [count]
        self.ideas = [
            f"Let $G$ be the generating function. In the mean of $w^(-r) G(w)$ over the roots of $w^{modulus} = 1$, "
            "only the terms with the remainder $r$ are left."
        ]

    def _cycle_of(self, order: int) -> tuple[int, Expr] | None:
        """The least power of one die's function with one rational value at all roots of an order, and that value."""
        cyclotomic, power = sympy.cyclotomic_poly(order, self.x), sympy.S.One
        for period in range(1, _LONGEST_PERIOD + 1 if not self.one_die.free_symbols - {self.x} else 2):
            power = sympy.rem(sympy.expand(power * self.one_die), cyclotomic, self.x)
            if not power.has(self.x):
                return period, sympy.factor(power)
        return None

    def _over_roots(self, order: int, residue: int, period: int, value: Expr, left: int) -> Expr:
        """The sum of w**-residue G(w)**n over the primitive roots of an order, where n mod period is `left`."""
        if value == 0 and period == 1:
            share = Power(0, self.count)
        elif (root := sympy.root(abs(value), period)).is_Rational and (value > 0 or period % 2):
            base = root * sympy.sign(value)
            share = Power(base, self.count) / base**left
        else:
            share = Power(value, sympy.floor(self.count / period)) if period > 1 else Power(value, self.count)
        # Ramanujan's sum: that of w**k over those roots is a whole number.
        trace = sympy.S.Zero
        for (power,), coefficient in sympy.Poly(self.one_die**left, self.x).terms():
            shared = sympy.divisors(sympy.igcd(order, power - residue))
            trace += coefficient * sum(sympy.mobius(order // divisor) * divisor for divisor in shared)
        return trace * share

    def _chance(self, residue: int) -> Branches:
        """With a case for each remainder of the number of dice, if the powers of one die's function come round."""
        cycles = {order: self._cycle_of(order) for order in sympy.divisors(self.modulus)}
        period = lcm(*[cycle[0] for cycle in cycles.values() if cycle])
        if None in cycles.values() or period > _LONGEST_PERIOD or (period > 1 and self.count.is_Integer):
            return everywhere(ResidueSum(in_x(self.one_die, self.x), self.count, self.modulus, residue))
        cases, rest = [], remainder(self.count, period)
        for left in range(period):
            parts = [
                self._over_roots(order, residue, *cycle, left % cycle[0]) for order, cycle in cycles.items() if cycle
            ]
            if (region := where(EVERYWHERE, rest - left, left - rest)) is not None:
                cases.append((region, sympy.Add(*parts) / self.modulus))
        return cases

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        parts: Branches = []
        for value in range(self.modulus):
            if worth := list(with_values(terms, {symbol: sympy.Integer(value)})):
                parts += paired(
                    worth, self._chance((value - self.offset) % self.modulus), lambda a, b: everywhere(a * b)
                )
        return gathered(parts)
