"""The remainder of a total or a count of a free number of dice, by roots of unity."""

from collections.abc import Mapping

import sympy

from exactdice import limits
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.special import ResidueSum, in_x
from exactdice.formulas.simplifying.summation import Terms, gathered, with_values

_MOST_MODULUS = 60


class Residue(RandomVariable):
    """The remainder of the total of so many like scores. `chances` has that of each score.

    The chance of an even number of sixes among n d6:

    >>> sixes = {0: sympy.Rational(5, 6), 1: sympy.Rational(1, 6)}
    >>> Residue(sympy.Symbol("n"), sixes, modulus=2, offset=0)._chance(0)
    Power(2/3, n)/2 + 1/2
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

    def _chance(self, residue: int) -> Expr:
        total = sympy.S.Zero
        for order in sympy.divisors(self.modulus):
            # If a die has one rational value at all roots of an order, their powers add up to a whole number.
            value = sympy.rem(self.one_die, sympy.cyclotomic_poly(order, self.x), self.x)
            if value.has(self.x):
                return ResidueSum(in_x(self.one_die, self.x), self.count, self.modulus, residue)
            # Ramanujan's sum: the sum of w**residue over the primitive roots w of this order.
            shared = sympy.divisors(sympy.igcd(order, residue))
            ramanujan = sum(sympy.mobius(order // divisor) * divisor for divisor in shared)
            total += ramanujan * Power(sympy.factor(value), self.count)
        return total / self.modulus

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        parts = []
        for value in range(self.modulus):
            chance = self._chance((value - self.offset) % self.modulus)
            parts += [(region, expr * chance) for region, expr in with_values(terms, {symbol: sympy.Integer(value)})]
        return gathered(parts)
