"""Independent values of one term that is no die, as in `n wait` or `repeat(n, max(2d(s)))`."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import sympy

from exactdice.algebra.ranges import compared
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.statistics import Count, Total
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas import requirements
from exactdice.formulas.averaging import Averager
from exactdice.formulas.cases.branches import Branches, event_in_ranges, everywhere, mapped, paired
from exactdice.formulas.cases.pieces import pieces, without_overlaps
from exactdice.formulas.failures import Failures
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.known_distributions import IDEA_OF_EXTREMES, binomial, extreme_reaches
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.measures import PoolEnd, RollStatistic
from exactdice.formulas.families.moments import moment_of_sum, with_moments
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.generating_functions import of_term
from exactdice.formulas.inequalities import EVERYWHERE, Region, possible, stretches, where
from exactdice.formulas.nesting import Nesting
from exactdice.formulas.simplifying.factorial_terms import FactorialTerm
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.summation import Terms, compared_in, gathered, total
from exactdice.formulas.splitting import Splitter

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_LOWEST = (1, 0)  # A value whose bounds are not known is tried for these lower ends.


class Copies:
    """It has the method of averaging for its `source`, whose `low` and `high` mean nothing."""

    def __init__(
        self, count: Expr, one: Term, written: Mapping[int, DiceRecipe], nesting: Nesting, standing: Mapping[str, Expr]
    ) -> None:
        self.one, self.splitter = one, Splitter([one], written, False, nesting, standing)
        self.value = self.splitter.branches(one)
        self.source = SymbolicDice(count, _ONE, _ONE, method=self.averaged)
        self.level = sympy.Symbol("level reached")
        self._note_needs()
        failures = Failures(self.splitter, self.needs.whole | self.splitter.roll_symbols).of(one)
        if any(possible(region | self.known) and chance.is_Rational for region, chance in failures):
            raise NoFormulaError("it repeats something that can fail")
        self.source.needed_weights += tuple(chance.args[0] for _, chance in failures if not chance.is_Rational)

    def _note_needs(self) -> None:
        self.needs = needs = requirements.of_rolls(self.splitter)
        self.known = where(EVERYWHERE, *needs.sizes) or EVERYWHERE
        self.source.sizes = list(dict.fromkeys([*self.source.sizes, *needs.sizes]))
        self.source.written_weights, self.source.divisors = tuple(needs.weights), needs.divisors

    def _mean_of(self, branches: Branches) -> Branches:
        terms = Averager(self.splitter, self.known).expectation(gathered(branches))
        self._note_needs()
        return without_overlaps(pieces([terms], sum, self.known, self.needs.whole), self.known)

    @cached_property
    def _tail(self) -> Branches:
        """The chance that one value is at least `level`."""
        if not self.one.whole and not self.splitter.roll_symbols:
            raise NoFormulaError("it ranks or counts repeated values that are not whole")
        return self._mean_of(event_in_ranges(mapped(self.value, lambda value: value - self.level), compared(">=", 0)))

    def _at_least(self, level: Expr) -> Branches:
        cases = [
            (where(EVERYWHERE, *[item.expr.xreplace({self.level: level}) for item in region]), chance)
            for region, chance in self._tail
        ]
        return [(region, chance.xreplace({self.level: level})) for region, chance in cases if region is not None]

    @cached_property
    def _low(self) -> Expr:
        for low in [self.one.low] if isinstance(self.one.low, int) else _LOWEST:
            if all(
                chance == 1 for region, chance in self._at_least(sympy.Integer(low)) if possible(region | self.known)
            ):
                return sympy.Integer(low)
        raise NoFormulaError("it ranks repeated values that have no lower bound")

    def _of_count(self, measure: RollStatistic) -> Iterator[MassFunction]:
        chance = everywhere(0)
        for low, high in measure.setting:
            reached = everywhere(1) if low is None else self._at_least(low)
            passed = everywhere(0) if high is None else self._at_least(high + 1)
            chance = paired(
                chance, paired(reached, passed, lambda a, b: everywhere(a - b)), lambda a, b: everywhere(a + b)
            )
        return (binomial(region, self.source.count, hit) for region, hit in chance)

    def _mean_of_extreme(self, end: PoolEnd, known: Region) -> Branches:
        """A whole number is its lower bound, plus 1 for each level above that which it reaches."""
        level, count, parts = self.level, self.source.count, everywhere(self._low)
        for region, chance in self._tail:
            for part, first, last in stretches(level, self._low + 1, None, region, known) if chance != 0 else ():
                if last is not None:
                    parts.append((part, total(extreme_reaches(end, self.source.count, chance), level, first, last)))
                    continue
                ratio, opening = FactorialTerm.of(chance).ratio(level), chance.xreplace({level: first})
                if ratio is None or ratio.has(level):
                    raise NoFormulaError("it needs the mean of the highest or lowest of waits that are not geometric")
                if sympy.cancel(opening - ratio) == 0:
                    # The series may as well begin with the level before, which is reached for certain.
                    opening = _ONE
                    parts.append((part, -_ONE))
                # Multiplied out, the chance of a level is a sum of geometric series.
                j = sympy.Dummy("j")
                sign = Power(-1, j - 1) * sympy.binomial(count, j)
                highest = FiniteSum(sign * Power(opening, j) / (1 - Power(ratio, j)), (j, 1, count))
                parts.append(
                    (part, highest if end is PoolEnd.HIGHEST else Power(opening, count) / (1 - Power(ratio, count)))
                )
        return parts

    def _moment(self, measure: RollStatistic, known: Region, order: int) -> Branches:
        if measure.extreme and order == 1:
            return self._mean_of_extreme(measure.extreme, known)
        if measure.selections:
            raise NoFormulaError("it needs more than the mean of the highest or lowest of repeated values")
        moments = everywhere(sympy.Tuple())
        for power in range(1, order + 1):
            one = self._mean_of([(region, value**power) for region, value in self.value])
            moments = paired(moments, one, lambda earlier, last: everywhere(sympy.Tuple(*earlier, last)))
        return mapped(moments, lambda each: moment_of_sum(each, self.source.count))

    def averaged(self, source: SymbolicDice, terms: Terms, known: Region) -> Terms:
        symbol, measure = source.only
        if measure.statistic is Count and not measure.selections:
            source.ideas = ["Each value counts or not, independently of the others, so the count is binomial."]
            return expectation_over(self._of_count(measure), symbol, terms, known)
        if measure.statistic is not Total or (measure.selections and not (measure.extreme and measure.needs)):
            raise NoFormulaError(
                "it needs more of repeated values than their total, a count, the highest or the lowest"
            )
        if symbol not in compared_in(terms):
            source.ideas = ["The values are independent and alike, so their means and their variances add up."]
            if measure.extreme:
                source.ideas = ["The mean of a whole number is the sum of its chances to reach each level."]
            return with_moments(symbol, terms, lambda order: self._moment(measure, known, order))
        if end := measure.extreme:
            source.ideas = [IDEA_OF_EXTREMES]

            def at_least(level: Expr) -> Branches:
                return mapped(self._at_least(level), lambda chance: extreme_reaches(end, self.source.count, chance))

            source.law = MassFunction(EVERYWHERE, self._low, None, None, at_least)
            return expectation_over([source.law], symbol, terms, known)
        if self.one.whole and self.one.low >= 0 and self.one.high <= 1:
            source.ideas = ["Each value is 1 or 0, independently of the others, so their total is binomial."]
            functions = [binomial(region, source.count, hit) for region, hit in self._mean_of(self.value)]
            return expectation_over(functions, symbol, terms, known)
        x = sympy.Dummy("x")
        function = Power(sympy.factor(of_term(self.splitter, self.one, x, known)), source.count)
        self._note_needs()
        series = source.series = SeriesVariable(function, x, symbol, self.needs.weights)
        return series.averaged(terms, known)
