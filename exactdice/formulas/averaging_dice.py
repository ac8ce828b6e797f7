"""The expectation of terms over one varying roll, by whichever method applies to it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import inf

import sympy

from exactdice import limits
from exactdice.engine.terms.statistics import Kind, Total
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas.families import face_sweep, kept_dice
from exactdice.formulas.families.clamping import by_clamping
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.free_sides import by_faces, by_patterns
from exactdice.formulas.families.known_distributions import by_distribution, by_multinomial
from exactdice.formulas.families.moments import by_moments
from exactdice.formulas.families.ranked_hands import by_drawing
from exactdice.formulas.families.rational_series import SeriesVariable
from exactdice.formulas.families.roll_functions import of_source
from exactdice.formulas.inequalities import Region
from exactdice.formulas.reductions import as_count, by_ranked_face
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of, exponent_of
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered
from exactdice.formulas.splitting import Splitter

_CLOSED_FORM_ALLOWANCE = 1.0  # In seconds. With a sum in hand, a closed form is worth only a little more work.
Method = Callable[[SymbolicDice, Terms, Region], Terms]

_BY_CLASSES = (
    "Sort the faces into classes that the question treats alike. A class with chance $p$ has the series of "
    "$exp(p x)$, less the terms that the event rules out. The classes multiply, and $n!$ times the coefficient of "
    "$x^n$ in $x^j exp(q x)$ is $j! C(n, j) q^(n-j)$."
)

_IDEAS: dict[Method, str] = {
    by_moments: "Only a mean or a variance is needed, and each die or face adds its own share.",
    by_patterns: "List the patterns of equal dice. Each is counted by choosing its different faces.",
    by_faces: "Add over the faces of each die. The sums are of polynomials, so they have closed forms.",
    kept_dice.by_mean: "A die is worth the number of faces that it reaches, so add over the faces.",
}


class DiceAverager:
    """For the rolls that a splitter has met, with the parameters in a known region."""

    def __init__(self, splitter: Splitter, known: Region) -> None:
        self.splitter, self.known = splitter, known
        self.sources = list(splitter.sources.values())
        self.bounds = {symbol: (term.low, term.high) for term, symbol in splitter.fixed.items()}
        for source in self.sources:
            for symbol, measure in source.measures.items():
                self.bounds[symbol] = face_sweep.bounds_of(source, measure)
        self.bounds |= {symbol: (0, inf) for variable in splitter.variables.values() for symbol in variable.symbols}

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
        averager = DiceAverager(self.splitter, known)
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
            if has_sums(terms) or not has_sums(averaged):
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


def _by_generating_function(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    (symbol, measure), x = source.only, sympy.Dummy("x")
    series = source.series = SeriesVariable(of_source(source, measure, x, known), x, symbol, source.written_weights)
    averaged = series.averaged(terms, known)
    source.ideas = ["The dice are independent, so their generating functions multiply."]
    source.divisors = series.divisors
    return averaged


def _in_exponent(source: SymbolicDice, expr: Expr) -> bool:
    return any(not exponent_of(power).free_symbols.isdisjoint(source.measures) for power in expr.atoms(Power))


def has_sums(terms: Terms) -> bool:
    return any(expr.has(FiniteSum) for expr in terms.values())
