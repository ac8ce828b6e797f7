"""The expectation of terms over one roll, by whichever method applies to that roll."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import combinations
from math import inf
from typing import Any

import sympy

from exactdice import limits
from exactdice.algebra.laws import Endless
from exactdice.engine.planning.moments import moments
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.functions import pair
from exactdice.engine.terms.graph import independent_groups
from exactdice.engine.terms.statistics import Kind, Total
from exactdice.engine.terms.terms import Term
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere, mapped, paired
from exactdice.formulas.families import face_sweep, kept_dice
from exactdice.formulas.families.clamping import by_clamping, clamped
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.free_sides import by_faces, by_patterns
from exactdice.formulas.families.known_distributions import by_distribution, by_multinomial
from exactdice.formulas.families.mass_functions import summed_over
from exactdice.formulas.families.moments import by_moments
from exactdice.formulas.families.ranked_hands import by_drawing
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.families.roll_functions import of_law, of_source
from exactdice.formulas.inequalities import Region, where
from exactdice.formulas.reductions import as_count, by_ranked_face, pooled
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of, exponent_of, number
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered, with_values
from exactdice.formulas.splitting import Loop, Splitter

_SECONDS_PER_OUTCOME_AND_TERM = 3e-4  # One outcome of a fixed roll, put into one term.
_CLOSED_FORM_ALLOWANCE = 1.0  # In seconds. With a sum in hand, a closed form is worth only a little more work.

Method = Callable[[SymbolicDice, Terms, Region], Terms]
_BY_CLASSES = (
    "Sort the faces into classes that the question treats alike. A class with chance $p$ has the series of "
    "$exp(p x)$, less the terms that the event rules out. The classes multiply, and $n!$ times the coefficient of "
    "$x^n$ in $x^j exp(q x)$ is $j! C(n, j) q^(n-j)$."
)
_POOLED = (
    "Only the sum or the difference of this roll and the next matters, and their dice act alike, so they are one pool."
)
_IDEAS: dict[Method, str] = {
    by_moments: "Only a mean or a variance is needed, and each die or face adds its own share.",
    by_patterns: "List the patterns of equal dice. Each is counted by choosing its different faces.",
    by_faces: "Add over the faces of each die. The sums are of polynomials, so they have closed forms.",
    kept_dice.by_mean: "A die is worth the number of faces that it reaches, so add over the faces.",
}


class Averager:
    """Averages over all the rolls that a splitter has met, for the parameters in a known region."""

    def __init__(self, splitter: Splitter, known: Region) -> None:
        self.splitter, self.known = splitter, known
        self.sources = list(splitter.sources.values())
        self.bounds = {symbol: (term.low, term.high) for term, symbol in splitter.fixed.items()}
        for source in self.sources:
            for symbol, measure in source.measures.items():
                self.bounds[symbol] = face_sweep.bounds_of(source, measure)
        self.bounds |= {symbol: (0, inf) for variable in splitter.variables.values() for symbol in variable.symbols}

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
            if compared_in(terms).issuperset([*one.measures, *other.measures]) and (
                both := pooled(one, other, terms, self.known)
            ):
                terms = self._where_rolled(*both)
                one.ideas = [_POOLED, *both[0].ideas]
                other.ideas = ["It is counted together with the roll above."]
        for source in free:
            terms = self._where_rolled(source, terms)
        return terms

    def _within(self, known: Region) -> "Averager":
        return Averager(self.splitter, known)

    def _over_loop(self, symbol: Expr, loop: Loop, terms: Terms) -> Terms:
        """The mean of a total is the total of the means. Its square has each item squared, and each pair twice."""
        first, last, (index, later), (body, later_body) = loop
        polynomials = {region: coefficients_in(expr, [symbol]) or {(3,): expr} for region, expr in terms.items()}
        if symbol in compared_in(terms) or max(power for one in polynomials.values() for (power,) in one) > 2:
            raise NoFormulaError("it needs more than the mean or the variance of a `for` whose items differ")
        rest, once, twice = (
            gathered((region, one.get((power,), 0)) for region, one in polynomials.items()) for power in range(3)
        )
        each = [*_times(once, body), *_times(twice, mapped(body, lambda value: value**2))]
        pairs = _times(gathered(_times(twice, body)), mapped(later_body, lambda value: 2 * value))
        one_item = where(self.known, index - first, last - index) or self.known
        averaged = list(self._within(one_item).expectation(gathered(each)).items())
        if pairs and (two_items := where(one_item, later - index - 1, last - later)):
            of_pairs = self._within(two_items).expectation(gathered(pairs))
            averaged += summed_over(later, index + 1, last, of_pairs, one_item).items()
        whole = summed_over(index, first, last, gathered(averaged), self.known)
        return gathered([*whole.items(), *self.expectation(rest).items()])

    def _where_rolled(self, source: SymbolicDice, terms: Terms) -> Terms:
        """Only the statistics that the terms use, and those that set these up, are followed."""
        used = _mentioned_in(terms)
        used |= replace(
            source, measures={symbol: one for symbol, one in source.measures.items() if symbol in used}
        ).setting_symbols
        measures = {symbol: measure for symbol, measure in source.measures.items() if symbol in used}
        if len(measures) == len(source.measures):
            return _where_needed(partial(self._over_source, source), set(measures), terms)
        part = replace(source, measures=measures)
        averaged = _where_needed(partial(self._over_source, part), set(measures), terms)
        source.ideas = part.ideas or source.ideas
        return averaged

    def _is_compared_with_parameter(self, symbol: Expr, terms: Terms) -> bool:
        items = (item for region in terms for item in region if symbol in item.symbols)
        return any(other not in self.bounds for item in items for other in item.symbols)

    def _meets_another_extreme(self, terms: Terms) -> bool:
        """Whether just two highest or lowest dice are compared, as in `max(n d6) > max(m d6)`. That takes one sum."""
        if len(self.sources) != 2 or self.splitter.fixed or self.splitter.variables:
            return False
        symbols = set()
        for source in self.sources:
            if not source.fair or source.count.is_Integer or len(source.measures) != 1:
                return False
            symbol, measure = source.only
            if not measure.extreme:
                return False
            symbols.add(symbol)
        items = [item for region in terms for item in region if item.symbols & symbols]
        for item in items:
            if not item.symbols <= symbols or any(abs(coefficient) != 1 for _, coefficient in item.terms):
                return False
        if any(item.symbols == symbols for item in items):
            return True
        # Once one of the two has been averaged, the other is left in the base of a power.
        return any(base_of(power).has(*symbols) for expr in terms.values() for power in expr.atoms(Power))

    def _by_linearity(self, source: SymbolicDice, terms: Terms) -> Terms | None:
        """The mean of a sum of several statistics is the sum of their means."""
        symbols = list(source.measures)
        if len(symbols) < 2 or not compared_in(terms).isdisjoint(symbols):
            return None
        parts: list[tuple[Region, Expr]] = []
        for region, expr in terms.items():
            polynomial = coefficients_in(expr, symbols)
            if polynomial is None or any(sum(exponents) > 1 for exponents in polynomial):
                return None
            for exponents, coefficient in polynomial.items():
                if not any(exponents):
                    parts.append((region, coefficient))
                    continue
                symbol = symbols[exponents.index(1)]
                alone = replace(source, measures={symbol: source.measures[symbol]})
                parts += self._over_source(alone, {region: coefficient * symbol}).items()
                source.ideas = [*source.ideas, *alone.ideas]
        return gathered(parts)

    def _methods_for(self, source: SymbolicDice, by_classes: Method, terms: Terms) -> list[Method]:
        """The methods that may apply, the one with the shortest result first."""
        if not source.is_dice:
            return [source.method or by_drawing]
        by_face = partial(by_ranked_face, self._counted)
        if not source.setting_symbols.isdisjoint(source.measures):
            return [by_face]
        if any(measure.is_free for measure in source.measures.values()):
            return [kept_dice.by_mean, by_distribution]
        if any(expr.has(Power) and _in_exponent(source, expr) for expr in terms.values()):
            return [by_distribution]
        if self._meets_another_extreme(terms):
            return [by_distribution]
        if source.count.is_Integer and not source.sides.is_Integer:
            if compared_in(terms).isdisjoint(source.measures):
                return [by_patterns, by_classes, by_moments, by_faces, by_distribution]
            return [by_patterns, by_classes, by_moments, by_distribution, by_faces]
        if len(source.measures) == 1:
            symbol, measure = source.only
            if measure.statistic is Kind and not measure.selections and source.fair:
                return [by_distribution]
            compares_total = measure.statistic is Total and not measure.selections and symbol in compared_in(terms)
            last = [] if source.fair else [_by_generating_function]
            if compares_total or self._is_compared_with_parameter(symbol, terms):
                return [by_distribution, by_moments, by_classes, *last]
            return [by_classes, by_moments, by_distribution, *last]
        if source.fair and not source.sides.is_Integer and not compared_in(terms).isdisjoint(source.measures):
            return [by_classes, by_moments, by_multinomial, by_face]
        return [by_classes, by_moments, by_multinomial]

    def _counted(self, source: SymbolicDice, terms: Terms, known: Region) -> Terms:
        """Over a roll with statistics that the splitter has not met."""
        averager = self._within(known)
        averager.bounds |= {symbol: face_sweep.bounds_of(source, one) for symbol, one in source.measures.items()}
        return averager._over_source(source, terms)

    def _over_source(self, source: SymbolicDice, terms: Terms) -> Terms:
        """By the first method that gives a closed form, or else by the first that gives a sum."""
        if counted := as_count(source, terms):
            averaged = self._counted(*counted, self.known)
            source.ideas = [
                "With two faces, the total follows from the number of dice on the higher.",
                *counted[0].ideas,
            ]
            return averaged
        by_classes = partial(by_clamping if source.explosion else face_sweep.by_classes, bounds=self.bounds)
        refusals: dict[Method, NoFormulaError | LimitError] = {}
        with_sums: list[Terms] = []
        for method in self._methods_for(source, by_classes, terms):
            allowance = _CLOSED_FORM_ALLOWANCE * limits.factor() if with_sums else inf
            try:
                with limits.within(allowance):
                    averaged = method(source, terms, self.known)
            except (NoFormulaError, LimitError) as refusal:
                refusals[method] = refusal
                continue
            if method is _by_generating_function and with_sums:
                break
            if _has_sums(terms) or not _has_sums(averaged):
                if method in _IDEAS or method is by_classes:
                    source.ideas, source.law = [_IDEAS.get(method, _BY_CLASSES)], None
                return averaged
            with_sums.append(averaged)
        if with_sums:
            return with_sums[0]
        if (in_parts := self._by_linearity(source, terms)) is not None:
            return in_parts
        for reason in refusals.values():
            if isinstance(reason, LimitError):
                raise reason
        # The reason that says most is that of the most general method.
        if by_classes in refusals and not source.count.is_Integer:
            raise refusals[by_classes]
        raise list(refusals.values())[-1]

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
        return averaged if _has_sums(terms) or not _has_sums(averaged) else None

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


def _by_generating_function(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    (symbol, measure), x = source.only, sympy.Dummy("x")
    series = source.series = SeriesVariable(of_source(source, measure, x, known), x, symbol, source.written_weights)
    averaged = series.averaged(terms, known)
    source.ideas, source.divisors = (
        ["The dice are independent, so their generating functions multiply."],
        source.series.divisors,
    )
    return averaged


def _mentioned_in(terms: Terms) -> set[Expr]:
    return compared_in(terms).union(*[expr.free_symbols for expr in terms.values()])


def _sets_up_another(source: SymbolicDice, sources: Sequence[SymbolicDice]) -> bool:
    return any(other is not source and not other.setting_symbols.isdisjoint(source.measures) for other in sources)


def _times(terms: Terms, branches: Branches) -> Branches:
    return paired(list(terms.items()), branches, lambda a, b: everywhere(a * b))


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


def _in_exponent(source: SymbolicDice, expr: Expr) -> bool:
    return any(not exponent_of(power).free_symbols.isdisjoint(source.measures) for power in expr.atoms(Power))


def _has_sums(terms: Terms) -> bool:
    return any(expr.has(FiniteSum) for expr in terms.values())
