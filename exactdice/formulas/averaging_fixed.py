"""The expectation of terms over rolls that no parameter sets up, whose distributions the engine knows."""

from collections.abc import Sequence
from functools import reduce
from math import inf
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.laws import Endless
from exactdice.engine.planning.moments import moments
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.functions import pair
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.averaging_dice import DiceAverager, has_sums
from exactdice.formulas.families import face_sweep
from exactdice.formulas.families.clamping import clamped
from exactdice.formulas.families.known_distributions import by_distribution
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.families.roll_functions import of_law
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values

_SECONDS_PER_OUTCOME_AND_TERM = 3e-4  # One outcome of a fixed roll, put into one term.


class FixedAverager(DiceAverager):
    def _over_fixed(self, group: list[Term], terms: Terms) -> Terms:
        """Over fixed statistics that share rolls."""
        if len(group) == 1:
            (term,) = group
            for method in (self._by_threshold, self._by_engine_moments, self._by_series):
                if (averaged := method(term, terms)) is not None:
                    return averaged
        return self._by_outcomes(group, terms)

    def _by_threshold(self, term: Term, terms: Terms) -> Terms | None:
        """In closed form, where a list of outcomes would give a case for each value of a parameter."""
        if not self._is_compared_with_parameter(self.splitter.fixed[term], terms):
            return None
        try:
            averaged = by_distribution(self.splitter.lone_source(term), terms, self.known)
        except NoFormulaError:
            return None
        return averaged if has_sums(terms) or not has_sums(averaged) else None

    def _by_engine_moments(self, term: Term, terms: Terms) -> Terms | None:
        """For a statistic that is never compared, and is at most squared."""
        symbol = self.splitter.fixed[term]
        if symbol in compared_in(terms):
            return None
        monomials = []
        for region, expr in terms.items():
            polynomial = coefficients_in(expr, [symbol])
            if polynomial is None:
                return None
            monomials += [(region, coefficient, exponent) for (exponent,), coefficient in polynomial.items()]
        degree = max((exponent for _, _, exponent in monomials), default=0)
        if degree > 2:
            return None
        mean, variance = moments(Planner(), term, degree == 2)
        raw = [1, number(mean), number(variance + mean * mean)]
        return gathered((region, coefficient * raw[exponent]) for region, coefficient, exponent in monomials)

    def _by_series(self, term: Term, terms: Terms) -> Terms | None:
        """For an endless roll that is compared with a parameter."""
        symbol = self.splitter.fixed[term]
        if not term.endless or not self._is_compared_with_parameter(symbol, terms):
            return None
        law, x = Planner().solve(term), sympy.Dummy("x")
        if not isinstance(law, Endless) or law.down.top or type(law.unit) is not int:
            return None
        variable = SeriesVariable(sympy.factor(of_law(law, x)), x, symbol)
        self.splitter.generated[term] = variable
        return variable.averaged(terms, self.known)

    def _by_outcomes(self, group: list[Term], terms: Terms) -> Terms:
        """Outcome by outcome, from the joint distribution that the engine gives."""
        symbols = [self.splitter.fixed[term] for term in group]
        if len(group) > 1 and any(term.endless and term.high - term.low == inf for term in group):
            raise NoFormulaError("it needs several statistics of one endless roll, and one of them has no bound")
        law = Planner().solve(reduce(pair, group))
        if isinstance(law, Endless):
            (symbol,) = symbols
            if any(expr.has(symbol) for expr in terms.values()):
                raise NoFormulaError("it needs the whole distribution of an endless roll")
            law = clamped(law, face_sweep.cap_of(symbol, terms, self.bounds))
        limits.foresee(len(law.ways) * len(terms) * _SECONDS_PER_OUTCOME_AND_TERM)
        parts = []
        for outcome, ways in law.ways.items():
            chance = sympy.Rational(int(ways), int(law.total))
            parts += [(region, expr * chance) for region, expr in with_values(terms, _unpaired(outcome, symbols))]
        return gathered(parts)


def _unpaired(outcome: Any, symbols: Sequence[Expr]) -> dict[Expr, Expr]:
    """Each symbol's value in an outcome of the form ((a, b), c)."""
    first, *others = symbols
    values = {}
    for symbol in reversed(others):
        outcome, value = outcome
        values[symbol] = number(value)
    return {first: number(outcome), **values}
