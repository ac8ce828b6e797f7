"""Where a question has no value: it divides by zero, ranks too few dice, or has a die that cannot be rolled."""

from collections.abc import Set

import sympy

from exactdice.algebra.ranges import compared
from exactdice.engine.terms.functions import Reciprocal
from exactdice.engine.terms.terms import Fail, If, Term
from exactdice.engine.terms.values import Unmet
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, chosen, event_in_ranges, everywhere
from exactdice.formulas.inequalities import possible, where
from exactdice.formulas.lowering import LoopTotal
from exactdice.formulas.simplifying.functions import Expr, IsZero
from exactdice.formulas.simplifying.summation import compared_in
from exactdice.formulas.splitting import Splitter
from exactdice.formulas.term_analysis import rank_in, with_choice_outside


class Failures:
    """A term's failures are branches that may overlap. On a roll that fails, and on no other, one of them is 1."""

    def __init__(self, splitter: Splitter, whole: Set[Expr]) -> None:
        self.splitter = splitter
        self.whole = whole  # The symbols, of parameters and of statistics, that stand for whole numbers.
        self._known: dict[Term, Branches] = {}

    def of(self, term: Term) -> Branches:
        # The engine refuses a fixed statistic that can fail, when it is asked for its distribution.
        if term.safe or self.splitter.is_fixed(term):
            return []
        if term not in self._known:
            self._known[term] = list(dict.fromkeys(self._find(with_choice_outside(term))))
        return self._known[term]

    def _find(self, term: Term) -> Branches:
        splitter = self.splitter
        if (rank := rank_in(term)) and splitter.varies(rank.pool):
            too_few = event_in_ranges(splitter.fewest(rank.pool), compared("<", rank.needs))
            return self.of(rank.pool) + chosen(too_few, everywhere(1), [])
        if isinstance(term, Fail | Unmet):
            return everywhere(1)
        if isinstance(term, If):
            return self.of(term.event) + chosen(splitter.event(term.event), self.of(term.yes), self.of(term.no))
        if isinstance(term, LoopTotal):
            return self._of_loop(term)
        failures = [branch for arg in term.args for branch in self.of(arg)]
        if isinstance(term, Reciprocal):
            failures += self._zeros(splitter.branches(term.divisor))
        if source := splitter.sources.get(term):
            for weight in source.needed_weights:
                failures += self._zeros(everywhere(weight))
            failures += self._zeros(source.stopping_chances())
        return failures

    def _of_loop(self, term: LoopTotal) -> Branches:
        [(_, symbol)] = self.splitter.branches(term)
        first, last, (index, _), _ = self.splitter.loops[symbol]
        inner = Failures(self.splitter, {*self.whole, index}).of(term.bodies[0])
        reached = [(region, chance) for region, chance in inner if possible(where(region, index - first, last - index))]
        if any(index in compared_in({region: chance}) | chance.free_symbols for region, chance in reached):
            raise NoFormulaError("its `for` has no value for some of its items")
        return reached

    def _zeros(self, number: Branches) -> Branches:
        """Where a number is 0."""
        zeros = []
        for region, value in number:
            numerator = sympy.factor(sympy.numer(sympy.together(value)))
            if numerator == 0:
                zeros.append((region, sympy.S.One))
            for factor in numerator.as_powers_dict():
                if factor.is_Rational:
                    continue
                if not self._is_linear_in_wholes(factor):
                    zeros.append((region, IsZero(factor)))
                elif (zero := where(region, factor, -factor)) is not None:
                    zeros.append((zero, sympy.S.One))
        return zeros

    def _is_linear_in_wholes(self, expr: Expr) -> bool:
        return all(atom == 1 or atom in self.whole for atom in expr.as_coefficients_dict())
