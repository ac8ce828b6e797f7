"""A product as a rational function times factorials and powers, the form in which sums are closed and cancelled."""

from collections import Counter
from itertools import combinations_with_replacement, product
from typing import NamedTuple

import sympy

from exactdice.formulas.simplifying.functions import Expr, Power, falling

_MOST_SHIFT = 6  # Factorials whose arguments differ by more are not written in terms of one another.


def rising(start: Expr, count: int) -> Expr:
    """(start + count - 1)! / (start - 1)!, for a count of either sign."""
    return falling(start + count - 1, count) if count >= 0 else 1 / falling(start - 1, -count)


class FactorialTerm(NamedTuple):
    """It equals the product that it was made from wherever no argument of its factorials is negative."""

    rest: Expr
    factorials: dict[Expr, int]  # The power of the factorial of each argument. One that cancels stays, with 0.
    powers: Expr

    @staticmethod
    def of(term: Expr) -> "FactorialTerm":
        """
        >>> from sympy.abc import k, n
        >>> FactorialTerm.of(n * sympy.binomial(n, k) * sympy.factorial(k))[:2]
        (n, {n: 1, k: 0, -k + n: -1})
        """
        rest, powers, factorials = sympy.S.One, sympy.S.One, Counter[Expr]()
        for factor in sympy.Mul.make_args(term):
            part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
            if isinstance(part, sympy.binomial):
                top, bottom = part.args
                for argument, power in ((top, times), (bottom, -times), (top - bottom, -times)):
                    factorials[sympy.expand(argument)] += int(power)
            elif isinstance(part, sympy.factorial):
                factorials[sympy.expand(part.args[0])] += int(times)
            elif isinstance(part, Power):
                base, exponent = part.args
                powers *= Power(base, sympy.expand(times * exponent))
            else:
                rest *= factor
        return FactorialTerm(rest, dict(sorted(factorials.items(), key=lambda pair: -pair[1])), powers)

    @property
    def expr(self) -> Expr:
        factorials = [sympy.factorial(argument) ** times for argument, times in self.factorials.items()]
        return self.rest * self.powers * sympy.Mul(*factorials)

    def each_power(self) -> list[tuple[Expr, Expr]]:
        """The base and the exponent of each."""
        parts = self.powers.as_powers_dict().items()
        return [(part.args[0], times * part.args[1]) for part, times in parts if isinstance(part, Power)]

    def moved(self, argument: Expr, steps: int) -> "FactorialTerm":
        """The same product, with the factorial of another argument in place of this one's."""
        factorials, target = dict(self.factorials), sympy.expand(argument + steps)
        times = factorials.pop(argument)
        factorials[target] = factorials.get(target, 0) + times
        return FactorialTerm(sympy.factor(self.rest / rising(argument + 1, steps) ** times), factorials, self.powers)

    def ratio(self, index: Expr) -> Expr | None:
        """That of each term to the one before it, t(j + 1) / t(j). None unless it is a rational function."""
        if self.rest.is_rational_function(index) is not True:
            return None
        ratio = self.rest.xreplace({index: index + 1}) / self.rest
        for argument, times in self.factorials.items():
            if not argument.diff(index).is_Integer:
                return None
            ratio *= rising(argument + 1, int(argument.diff(index))) ** times
        for base, exponent in self.each_power():
            if base.has(index) or not exponent.diff(index).is_Integer:
                return None
            ratio *= base ** exponent.diff(index)
        return sympy.factor(ratio)

    def absorbed(self) -> "FactorialTerm":
        """With each factor that continues a factorial taken into it: (n + 1) n! is (n + 1)!."""
        term = self._replace(rest=sympy.factor(self.rest))
        for argument, steps in product(self.factorials, (1, -1)):
            if term.factorials[argument] and argument.free_symbols:
                moved = term.moved(argument, steps)
                if degree_of(moved.rest) < degree_of(term.rest):
                    return moved.absorbed()
        return term

    def with_binomials(self) -> Expr:
        """With C(a + b, a) for (a + b)!/(a! b!), above the line or below it."""
        factorials, binomials = dict(self.factorials), sympy.S.One
        arguments = sorted(factorials, key=lambda argument: (sympy.count_ops(argument), str(argument)))
        for (first, second), side in product(combinations_with_replacement(arguments, 2), (1, -1)):
            top, each = sympy.expand(first + second), 1 + (first == second)
            while (
                side * factorials.get(top, 0) > 0 and min(-side * factorials[part] for part in (first, second)) >= each
            ):
                for argument, change in ((top, -side), (first, side), (second, side)):
                    factorials[argument] += change
                binomials *= sympy.binomial(top, first) ** side
        return self._replace(factorials=factorials).expr * binomials


def degree_of(rational: Expr) -> int:
    return int(sum(abs(times) for factor, times in rational.as_powers_dict().items() if factor.free_symbols))


def on_lowest_factorials(terms: list[FactorialTerm]) -> list[FactorialTerm]:
    """With the lowest of any factorials that differ by a constant in place of the others, so that like terms show."""
    arguments = {argument for term in terms for argument, times in term.factorials.items() if times}
    lowered = []
    for term in terms:
        for argument in [argument for argument, times in term.factorials.items() if times and argument.free_symbols]:
            steps = next(steps for steps in range(-_MOST_SHIFT, 1) if argument + steps in arguments)
            term = term.moved(argument, steps) if steps else term
        lowered.append(term)
    return lowered
