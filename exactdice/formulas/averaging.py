"""The expectation of terms over one roll, by whichever means applies to that roll."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from math import inf
from typing import Any

import sympy

from exactdice import costs, limits
from exactdice.algebra.laws import Endless
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas import exponential, sides, single
from exactdice.formulas.clamping import by_clamping, clamped
from exactdice.formulas.faces import Source
from exactdice.formulas.functions import Expr, FiniteSum, number
from exactdice.formulas.inequalities import Region
from exactdice.formulas.moments import by_moments
from exactdice.formulas.splitting import Splitter
from exactdice.formulas.summation import Terms, coefficients_in, compared_in, gathered, with_values
from exactdice.model.functions import pair
from exactdice.model.graph import independent_groups
from exactdice.model.statistics import Kind, Total
from exactdice.model.terms import Term
from exactdice.solver.moments import moments
from exactdice.solver.planner import Planner

Means = Callable[[Source, Terms, Region], Terms]


class Averager:
    """Averages over all the rolls that a splitter has met, for the parameters in a known region."""

    def __init__(self, splitter: Splitter, known: Region) -> None:
        self.splitter, self.known = splitter, known
        self.sources = list(splitter.sources.values())
        self.bounds = {symbol: (term.low, term.high) for term, symbol in splitter.fixed.items()}
        for source in self.sources:
            for symbol, measure in source.measures.items():
                self.bounds[symbol] = exponential.bounds_of(source, measure)

    def expectation(self, terms: Terms) -> Terms:
        # Rolls of a free number of dice go last, since they bring in powers that no other means can add up.
        for source in self.sources:
            if source.count.is_Integer:
                terms = _where_needed(partial(self._over_source, source), set(source.measures), terms)
        fixed = list(self.splitter.fixed)
        for places in independent_groups(fixed):
            terms = self._over_fixed([fixed[place] for place in places], terms)
        for source in self.sources:
            if not source.count.is_Integer:
                terms = _where_needed(partial(self._over_source, source), set(source.measures), terms)
        return terms

    def _against_parameter(self, symbol: Expr, terms: Terms) -> bool:
        items = (item for region in terms for item in region if symbol in item.symbols)
        return any(other not in self.bounds for item in items for other in item.symbols)

    def _means_for(self, source: Source, by_classes: Means, terms: Terms) -> list[Means]:
        """The means that may apply, the one with the shortest result first."""
        if source.count.is_Integer and not source.sides.is_Integer:
            return [sides.by_patterns, by_classes, by_moments, single.by_distribution, sides.by_faces]
        if len(source.measures) == 1:
            symbol, measure = source.only
            if measure.statistic is Kind and not measure.selections and source.fair:
                return [single.by_distribution]
            compares_total = measure.statistic is Total and not measure.selections and symbol in compared_in(terms)
            if compares_total or self._against_parameter(symbol, terms):
                return [single.by_distribution, by_moments, by_classes]
        return [by_classes, by_moments, single.by_distribution]

    def _over_source(self, source: Source, terms: Terms) -> Terms:
        by_classes = partial(by_clamping if source.explosion else exponential.by_classes, bounds=self.bounds)
        refusals: dict[Means, NoFormulaError | LimitError] = {}
        with_sums: list[Terms] = []
        for means in self._means_for(source, by_classes, terms):
            try:
                with limits.within(costs.FORMULA_CLOSED_FORM_ALLOWANCE * limits.factor() if with_sums else inf):
                    found = means(source, terms, self.known)
            except (NoFormulaError, LimitError) as refusal:
                refusals[means] = refusal
                continue
            if _has_sums(terms) or not _has_sums(found):
                return found
            with_sums.append(found)
        if with_sums:
            return with_sums[0]
        for reason in refusals.values():
            if isinstance(reason, LimitError):
                raise reason
        # The reason that says most is that of the most general means.
        if by_classes in refusals and not source.count.is_Integer:
            raise refusals[by_classes]
        raise list(refusals.values())[-1]

    def _over_fixed(self, group: list[Term], terms: Terms) -> Terms:
        """Over fixed statistics that share rolls."""
        if len(group) == 1:
            (term,) = group
            for means in (self._by_threshold, self._by_engine_moments):
                if (found := means(term, terms)) is not None:
                    return found
        return self._by_outcomes(group, terms)

    def _by_threshold(self, term: Term, terms: Terms) -> Terms | None:
        """In closed form, where a list of outcomes would give a case for each value of a parameter."""
        if not self._against_parameter(self.splitter.fixed[term], terms):
            return None
        try:
            found = single.by_distribution(self.splitter.lone_source(term), terms, self.known)
        except NoFormulaError:
            return None
        return found if _has_sums(terms) or not _has_sums(found) else None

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

    def _by_outcomes(self, group: list[Term], terms: Terms) -> Terms:
        symbols = [self.splitter.fixed[term] for term in group]
        if len(group) > 1 and any(term.endless and term.high - term.low == inf for term in group):
            raise NoFormulaError("it needs several statistics of one endless roll, and one of them has no bound")
        law = Planner().solve(reduce(pair, group))
        if isinstance(law, Endless):
            (symbol,) = symbols
            if any(expr.has(symbol) for expr in terms.values()):
                raise NoFormulaError("it needs the whole distribution of an endless roll")
            law = clamped(law, exponential.cap_of(symbol, terms, self.bounds))
        limits.foresee(len(law.ways) * len(terms) * costs.FORMULA_OUTCOME_AND_TERM)
        found = []
        for outcome, ways in law.ways.items():
            chance = sympy.Rational(int(ways), int(law.total))
            found += [(region, expr * chance) for region, expr in with_values(terms, _unpaired(outcome, symbols))]
        return gathered(found)


def _unpaired(outcome: Any, symbols: Sequence[Expr]) -> dict[Expr, Expr]:
    """Each symbol's value in an outcome of the form ((a, b), c)."""
    first, *others = symbols
    values = {}
    for symbol in reversed(others):
        outcome, value = outcome
        values[symbol] = number(value)
    return {first: number(outcome), **values}


def _where_needed(average: Callable[[Terms], Terms], symbols: set[Expr], terms: Terms) -> Terms:
    """A term that does not speak of a roll stays as it is, even at values for which that roll cannot be made."""
    needed = {
        region: expr
        for region, expr in terms.items()
        if expr.free_symbols & symbols or any(item.symbols & symbols for item in region)
    }
    if not needed:
        return terms
    others = [(region, expr) for region, expr in terms.items() if region not in needed]
    return gathered([*others, *average(needed).items()])


def _has_sums(terms: Terms) -> bool:
    return any(expr.has(FiniteSum) for expr in terms.values())
