"""The expectation of terms over all the rolls of a question, and the order in which they are taken."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from exactdice.engine.terms.graph import independent_groups
from exactdice.errors import NoFormulaError
from exactdice.formulas.averaging_fixed import FixedAverager
from exactdice.formulas.cases.branches import Branches, everywhere, mapped, paired
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.mass_functions import summed_over
from exactdice.formulas.inequalities import where
from exactdice.formulas.reductions import pooled
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered
from exactdice.formulas.splitting import Loop

_POOLED = (
    "Only the sum or the difference of this roll and the next matters, and their dice act alike, so they are one pool."
)


class Averager(FixedAverager):
    """Averages over all the rolls that a splitter has met, for the parameters in a known region."""

    def expectation(self, terms: Terms) -> Terms:
        """The expectation of terms in rolls and parameters, as terms in the parameters alone."""
        for symbol, loop in self.splitter.loops.items():
            if symbol in _mentioned_in(terms):
                return self._over_loop(symbol, loop, terms)
        # Dice that another roll sets up come before that roll, which is then among the parameters of the result.
        waiting = [source for source in self.sources if source.is_rolled]
        while waiting:
            source = next((one for one in reversed(waiting) if not _sets_up_another(one, waiting)), None)
            if source is None:
                raise NoFormulaError("two of its rolls each set a condition on the other")
            waiting = [other for other in waiting if other is not source]
            terms = self._where_rolled(source, terms)
        for variable in self.splitter.variables.values():
            terms = _where_needed(partial(variable.averaged, known=self.known), set(variable.symbols), terms)
        # Rolls of a free number of dice go last, since they bring in powers that no other method can add up.
        for source in self.sources:
            if source.count.is_Integer and not source.is_rolled:
                terms = self._where_rolled(source, terms)
        mentioned = _mentioned_in(terms)
        fixed = [term for term, symbol in self.splitter.fixed.items() if symbol in mentioned or not term.safe]
        for places in independent_groups(fixed):
            terms = self._over_fixed([fixed[place] for place in places], terms)
        free = [source for source in self.sources if not source.count.is_Integer and not source.is_rolled]
        for one, other in combinations(free, 2):
            are_compared = compared_in(terms).issuperset([*one.measures, *other.measures])
            if are_compared and (both := pooled(one, other, terms, self.known)):
                terms = self._where_rolled(*both)
                one.ideas = [_POOLED, *both[0].ideas]
                other.ideas = ["It is counted together with the roll above."]
        for source in free:
            terms = self._where_rolled(source, terms)
        return terms

    def _over_loop(self, symbol: Expr, loop: Loop, terms: Terms) -> Terms:
        """The mean of a total is the total of the means. Its square has each item squared, and each pair twice."""
        first, last, (index, later), (body, later_body) = loop
        polynomials = {region: coefficients_in(expr, [symbol]) or {} for region, expr in terms.items()}
        is_quadratic = all(one and max(one) <= (2,) for one in polynomials.values())
        if symbol in compared_in(terms) or not is_quadratic:
            raise NoFormulaError("it needs more than the mean or the variance of a `for` whose items differ")
        rest, once, twice = (
            gathered((region, one.get((power,), 0)) for region, one in polynomials.items()) for power in range(3)
        )
        each = [*_times(once, body), *_times(twice, mapped(body, lambda value: value**2))]
        pairs = _times(gathered(_times(twice, body)), mapped(later_body, lambda value: 2 * value))
        one_item = where(self.known, index - first, last - index) or self.known
        averaged = list(Averager(self.splitter, one_item).expectation(gathered(each)).items())
        if pairs and (two_items := where(one_item, later - index - 1, last - later)):
            of_pairs = Averager(self.splitter, two_items).expectation(gathered(pairs))
            averaged += summed_over(later, index + 1, last, of_pairs, one_item).items()
        whole = summed_over(index, first, last, gathered(averaged), self.known)
        return gathered([*whole.items(), *self.expectation(rest).items()])

    def _where_rolled(self, source: SymbolicDice, terms: Terms) -> Terms:
        """Only the statistics that the terms use, and those that set these up, are followed."""
        used = _mentioned_in(terms)
        mentioned = {symbol: measure for symbol, measure in source.measures.items() if symbol in used}
        used |= replace(source, measures=mentioned).setting_symbols
        measures = {symbol: measure for symbol, measure in source.measures.items() if symbol in used}
        if len(measures) == len(source.measures):
            return _where_needed(partial(self._over_source, source), set(measures), terms)
        part = replace(source, measures=measures)
        averaged = _where_needed(partial(self._over_source, part), set(measures), terms)
        source.ideas = part.ideas or source.ideas
        return averaged


def _mentioned_in(terms: Terms) -> set[Expr]:
    return compared_in(terms).union(*[expr.free_symbols for expr in terms.values()])


def _sets_up_another(source: SymbolicDice, sources: Sequence[SymbolicDice]) -> bool:
    return any(other is not source and not other.setting_symbols.isdisjoint(source.measures) for other in sources)


def _times(terms: Terms, branches: Branches) -> Branches:
    return paired(list(terms.items()), branches, lambda a, b: everywhere(a * b))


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
