"""A formula for a question: average its branches over each roll in turn, by whichever means applies to that roll."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from math import inf
from typing import Any, NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.endless import Endless
from exactdice.algebra.ranges import Bound
from exactdice.algebra.rationals import Number
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas import exponential, sides, single
from exactdice.formulas.branches import Splitter
from exactdice.formulas.clamping import by_clamping, clamped
from exactdice.formulas.faces import Source
from exactdice.formulas.functions import Expr, FiniteSum, Power, number
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, where
from exactdice.formulas.pieces import Piece, pieces, tidied
from exactdice.formulas.summation import Terms, coefficients_in, gathered, with_values
from exactdice.model.functions import pair
from exactdice.model.graph import independent_groups
from exactdice.model.terms import Term
from exactdice.solver.moments import moments
from exactdice.solver.planner import Planner
from exactdice.statistics import Kind, Total
from exactdice.syntax.tree import Question


class Domain(NamedTuple):
    """The values of the parameters for which a formula is meant."""

    symbols: list[Expr]
    whole: set[Expr]
    region: Region
    weights: list[Expr]  # Each must be at least 0.


class Derivation:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        if question.ask == "distribution":
            raise NoFormulaError(
                "a formula is one number, so ask for an event (`... == t`), a `mean(...)` or a `variance(...)`"
            )
        self.question, self.splitter = question, Splitter(question, values, depth)
        splitter = self.splitter
        body = splitter.branches(question.body)
        allowed = (
            [region for region, holds in splitter.branches(question.given) if holds] if question.given else [EVERYWHERE]
        )
        orders = [1, *[2] * (question.ask == "variance"), *[0] * bool(question.given)]
        self.sums = [
            gathered((narrowed(a, *b), value**order) for a in allowed for b, value in body) for order in orders
        ]
        fixed = set(splitter.fixed.values())
        self.sources: list[Source] = []
        self.simple: dict[Expr, Source] = {}  # Fixed rolls whose one statistic may have a formula in a threshold.
        for roll in splitter.rolls.values():
            if not roll.measures.keys() <= fixed:
                if roll.measures.keys() & fixed:
                    raise NoFormulaError("a named roll stands both alone and in a pool with parameters")
                self.sources.append(Source(splitter, roll))
            elif len(roll.measures) == 1 and not any(m.op == "reroll" for m in roll.modifiers) and depth is None:
                listed = roll.base.args[1].op == "faces" and not roll.base.args[1].value
                if not listed:
                    self.simple[next(iter(roll.measures))] = Source(splitter, roll)
        self.bounds: dict[Expr, tuple[Bound, Bound]] = {s: (t.low, t.high) for t, s in splitter.fixed.items()}
        self.bounds |= {
            s: exponential.bounds_of(source, m) for source in self.sources for s, m in source.measures.items()
        }
        self.domain = self._domain()

    def _domain(self) -> Domain:
        symbols = list(self.splitter.symbols.values())
        compared = {symbol for terms in self.sums for region in terms for item in region for symbol in item.symbols}
        if any(symbol in compared and not term.whole for term, symbol in self.splitter.fixed.items()):
            raise NoFormulaError("it compares a roll whose values are not whole numbers")
        wholes = [expr for source in self.sources for expr in source.wholes]
        for source in self.sources:
            conditions = [c for _, c in [*source.modifiers, *filter(None, [source.explodes])]]
            conditions += [m.setting for m in source.measures.values() if m.statistic.takes == "condition"]
            ends = [
                source.low,
                *source.wholes,
                *(end for c in conditions for span in c for end in span if end is not None),
            ]
            compared.update(*(end.free_symbols for end in ends))
        region = where(EVERYWHERE, *wholes)
        if region is None or any(expr.is_Rational and not expr.is_Integer for expr in wholes):
            raise NoFormulaError("its number of dice or of sides is impossible")
        weights = [weight for source in self.sources for weight in source.positives if weight.free_symbols]
        return Domain(symbols, compared & set(symbols), region, list(dict.fromkeys(weights)))

    def pieces(self, known: Region) -> list[Piece]:
        sums = self.sums
        fixed = list(self.splitter.fixed)
        steps = [partial(self._over_roll, source, known) for source in self.sources if source.count.is_Integer]
        steps += [partial(self._over_fixed, [fixed[i] for i in group], known) for group in independent_groups(fixed)]
        steps += [partial(self._over_roll, source, known) for source in self.sources if not source.count.is_Integer]
        for step in steps:
            sums = [step(terms) for terms in sums]
        return pieces(sums, self._combined, known)

    def _combined(self, sums: list[Expr]) -> Expr | None:
        allowed = sums.pop() if self.question.given else sympy.S.One
        if allowed == 0:
            return None
        powers = [part for part in sympy.Mul.make_args(allowed) if isinstance(part, Power)]
        if len(powers) == 1 and powers[0].args[0].is_positive and not allowed.has(FiniteSum):
            base, exponent = powers[0].args
            sums, allowed = [part * Power(1 / base, exponent) for part in sums], sympy.expand_func(allowed / powers[0])
        if allowed.has(Power, FiniteSum, sympy.binomial):
            return sums[0] / allowed if len(sums) == 1 else sums[1] / allowed - (sums[0] / allowed) ** 2
        if len(sums) == 1:
            return tidied(sums[0] / allowed)
        if len(sympy.Add.make_args(sums[0])) > 4 or sums[0].has(FiniteSum):
            return tidied(sums[1] / allowed) - tidied(sums[0] / allowed) ** 2
        return tidied(sums[1] / allowed - (sums[0] / allowed) ** 2)

    def _against_parameter(self, symbol: Expr, terms: Terms) -> bool:
        return any(symbol in item.symbols and item.symbols & set(self.domain.symbols) for r in terms for item in r)

    def _over_roll(self, source: Source, known: Region, terms: Terms) -> Terms:
        by_classes = partial(exponential.by_classes, bounds=self.bounds)
        if source.explodes:
            by_classes = partial(by_clamping, splitter=self.splitter, bounds=self.bounds)
        ways: list[Callable[[Source, Terms, Region], Terms]] = [by_classes, single.by_moments, single.by_distribution]
        (symbol, measure), *others = source.measures.items()
        compared = any(symbol in item.symbols for region in terms for item in region)
        if source.count.is_Integer and not source.sides.is_Integer:
            ways = [sides.by_patterns, by_classes, single.by_moments, single.by_distribution, sides.by_faces]
        elif not others and not measure.keeps and measure.statistic is Kind and source.fair:
            ways = [single.by_distribution]
        elif not others and (
            self._against_parameter(symbol, terms) or (compared and measure.statistic is Total and not measure.keeps)
        ):
            ways.reverse()
        refusals, with_sums = [], list[Terms]()
        for way in ways:
            try:
                # With a sum in hand, a closed form is worth only a little more work.
                with limits.within(limits.factor() if with_sums else inf):
                    found = way(source, terms, known)
            except (NoFormulaError, LimitError) as refusal:
                refusals.append((way is not by_classes, refusal))
                continue
            if _sums_in(found) <= _sums_in(terms):
                return found
            with_sums.append(found)
        if with_sums:
            return with_sums[0]
        for _, error in refusals:
            if isinstance(error, LimitError):
                raise error
        raise refusals[-1][1] if source.count.is_Integer else min(refusals, key=lambda refusal: refusal[0])[1]

    def _over_fixed(self, group: list[Term], known: Region, terms: Terms) -> Terms:
        symbols = [self.splitter.fixed[term] for term in group]
        first = symbols[0]
        if len(group) == 1 and first in self.simple and self._against_parameter(first, terms):
            try:
                found = single.by_distribution(self.simple[first], terms, known)
                if _sums_in(found) <= _sums_in(terms):
                    return found
            except NoFormulaError:
                pass
        if len(group) == 1 and not any(first in item.symbols for region in terms for item in region):
            shapes = {region: coefficients_in(expr, symbols) or {(3,): 0} for region, expr in terms.items()}
            if (degree := max((e for shape in shapes.values() for (e,) in shape), default=0)) <= 2:
                mean, variance = moments(Planner(), group[0], degree == 2)
                raw = [1, number(mean), number(variance + mean * mean)]
                return gathered((region, c * raw[e]) for region, shape in shapes.items() for (e,), c in shape.items())
        if group[1:] and any(term.endless and term.high - term.low == inf for term in group):
            raise NoFormulaError("it needs several statistics of one endless roll, and one of them has no bound")
        law = Planner().solve(reduce(pair, group))
        if isinstance(law, Endless):
            if any(expr.has(first) for expr in terms.values()):
                raise NoFormulaError("it needs the whole distribution of an endless roll")
            law = clamped(law, exponential.cap_of(first, terms, self.bounds))
        limits.foresee(len(law.ways) * len(terms) * 3e-4)
        found_terms = []
        for row, ways in law.ways.items():
            values: dict[Expr, Any] = {}
            for symbol in reversed(symbols[1:]):
                row, values[symbol] = row
            values[first] = row
            chance = sympy.Rational(int(ways), int(law.total))
            found_terms += [(r, e * chance) for r, e in with_values(terms, {s: number(v) for s, v in values.items()})]
        return gathered(found_terms)


def _sums_in(terms: Terms) -> bool:
    return any(expr.has(FiniteSum) for expr in terms.values())
