"""Endless rolls and waits, whose chances are the coefficients of a rational generating function."""

from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.formulas.cases.branches import Branches, everywhere
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import EVERYWHERE, Region
from exactdice.formulas.simplifying.functions import Expr, Power, falling
from exactdice.formulas.simplifying.special import SeriesTerm, in_x
from exactdice.formulas.simplifying.summation import Terms

_MOST_FIRST_TERMS = 200


class _GeneralTerm(NamedTuple):
    """The coefficient of x**index in a series, for every index from `start` on."""

    expr: Expr
    symbol: Expr  # It stands for the index.
    start: int

    def at(self, index: Expr) -> Expr:
        return self.expr.xreplace({self.symbol: index})


def _by_partial_fractions(function: Expr, x: Expr, k: Expr) -> tuple[int, Expr] | None:
    """The k from which the coefficient of x**k has a general form, and that form. None unless every pole is rational.

    >>> from sympy.abc import k, x
    >>> _by_partial_fractions(1 / (1 - x) ** 2, x, k)
    (0, k + 1)
    """
    above, below = sympy.fraction(sympy.cancel(function))
    _, factors = sympy.factor_list(below, x)
    if any(sympy.degree(factor, x) > 1 for factor, _ in factors):
        return None
    coefficient = sympy.S.Zero
    poles = [(sympy.cancel(-factor.diff(x) / factor.subs(x, 0)), times) for factor, times in factors if factor.has(x)]
    start = max(sympy.degree(above, x) - sympy.degree(below, x) + 1, 0)
    for base, times in poles:
        # Near x = 1/base, in powers of y = 1 - base x.
        y = sympy.Dummy("y")
        regular = sympy.cancel((function * (1 - base * x) ** times).subs(x, (1 - y) / base))
        for order in range(times):
            share = sympy.cancel(regular.diff(y, order).subs(y, 0)) / sympy.factorial(order)
            depth = times - order - 1
            coefficient += (
                sympy.factor(share * base**start)
                * falling(k + depth, depth)
                / sympy.factorial(depth)
                * Power(base, k - start)
            )
    return int(start), coefficient


class SeriesVariable(RandomVariable):
    """A whole number from `low` up, with a rational generating function in x."""

    def __init__(self, function: Expr, x: Expr, low: int, symbol: Expr) -> None:
        self.function, self.x, self.low, self.symbols = function, x, low, [symbol]
        self.ideas = ["Its generating function is a ratio of polynomials, and each chance is one of its coefficients."]

    def _general_term(self, function: Expr) -> _GeneralTerm:
        """For a series that begins at x**low: in closed form if it has one, and otherwise as a SeriesTerm."""
        k = sympy.Dummy("k")
        if not function.atoms(Power):
            closed_form = _by_partial_fractions(function / self.x**self.low, self.x, k - self.low)
            if closed_form is not None:
                start, term = closed_form
                return _GeneralTerm(term, k, self.low + start)
        return _GeneralTerm(SeriesTerm(in_x(function, self.x), k), k, self.low)

    def _chance_of(self, value: int) -> Expr:
        """The chance of one value, by long division of the series."""
        shifted = sympy.cancel(self.function / self.x**self.low)
        above, below = (sympy.Poly(side, self.x) for side in sympy.fraction(shifted))
        limits.check(value - self.low, _MOST_FIRST_TERMS, "first terms of a series in a formula")
        chances: list[Expr] = []
        for place in range(value - self.low + 1):
            earlier = sum(below.nth(back) * chances[place - back] for back in range(1, min(place, below.degree()) + 1))
            chances.append(sympy.cancel((above.nth(place) - earlier) / below.nth(0)))
        return sympy.factor(chances[-1])

    def _one_value(self, value: int) -> MassFunction:
        only = sympy.Integer(value)
        return MassFunction(EVERYWHERE, only, only, lambda _: self._chance_of(value), whole=False)

    def _mass_functions(self) -> list[MassFunction]:
        """One for each value that comes before the general term holds, and one for all the rest."""
        chance = self._general_term(self.function)
        # The coefficient of x**k in this is the chance of at least k.
        tails = (self.x**self.low - self.x * self.function) / (1 - self.x)
        tail = self._general_term(tails if self.function.atoms(Power) else sympy.factor(tails))
        start = max(chance.start, tail.start - 1)

        def at_least(value: Expr) -> Branches:
            return everywhere(tail.at(value))

        early = [self._one_value(value) for value in range(self.low, start)]
        rest = sympy.factor(1 - sum(self._chance_of(value) for value in range(self.low, start)))
        return [*early, MassFunction(EVERYWHERE, sympy.Integer(start), None, chance.at, at_least, mass=rest)]

    def averaged(self, terms: Terms, known: Region) -> Terms:
        (symbol,) = self.symbols
        return expectation_over(self._mass_functions(), symbol, terms, known)
