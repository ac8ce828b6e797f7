"""From the model's terms to branches. Each statistic of a roll becomes a symbol, and the rest is algebra on those.

A roll is *varying* if a parameter sets it up, or sets up a statistic of it. Its statistics are measures of a source,
to be averaged in symbols. Any other statistic is *fixed*, and the numeric engine knows its distribution.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import sympy

from exactdice.algebra.counts import Counts
from exactdice.algebra.outcomes import LABEL, NUMBER, TUPLE
from exactdice.algebra.ranges import compared, spans
from exactdice.engine.lowering.figures import Figuring
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms import functions
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import Absolute, Among, Floor, Ordered, Product, Reciprocal, Remainder, Simple
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Pattern, Total
from exactdice.engine.terms.terms import (
    Const,
    Extreme,
    Fail,
    Fresh,
    If,
    Linear,
    Named,
    Parameter,
    Term,
    Test,
)
from exactdice.engine.terms.values import Unmet
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import (
    Branches,
    added,
    best,
    chosen,
    event_in_ranges,
    everywhere,
    mapped,
    paired,
)
from exactdice.formulas.families.figures import FreeFigure
from exactdice.formulas.families.from_pools import (
    is_whole,
    residue_of,
)
from exactdice.formulas.families.measures import RollStatistic
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.lowering import GameCall, LoopTotal, takes_pools
from exactdice.formulas.measuring import TRUE, Measurer
from exactdice.formulas.nesting import OUTCOME, Nesting
from exactdice.formulas.simplifying.functions import Expr, Power, number
from exactdice.formulas.term_analysis import rank_in, with_choice_outside
from exactdice.language.figures import Inquiry


class Loop(NamedTuple):
    """The total of a `for` over a range. It has the body twice, each time with an index and dice of its own."""

    first: Expr
    last: Expr
    indices: list[Expr]
    bodies: list[Branches]


class Splitter(Measurer):
    """Turns terms into branches, and records the roll and the statistic for which each symbol stands."""

    def __init__(
        self,
        roots: Sequence[Term],
        written: Mapping[int, DiceRecipe],
        coarse: bool,
        nesting: Nesting,
        standing: Mapping[str, Expr] | None = None,
    ) -> None:
        super().__init__(roots, written, nesting, standing or {})
        self.coarse = coarse  # Whether arithmetic on fixed statistics is left to the engine too.
        self.generated: dict[Term, RandomVariable] = {}  # Fixed rolls that were averaged by their series.
        self.loops: dict[Expr, Loop] = {}  # By the symbol of the total.
        self.exponents: list[Expr] = []  # Each must be whole.
        self.parents = Counter([arg for root in dict.fromkeys(roots) for term in parents_in(root) for arg in term.args])
        self._branches_of: dict[Term, Branches] = {}

    @property
    def roll_symbols(self) -> set[Expr]:
        measured = [symbol for source in self.sources.values() for symbol in source.measures]
        others = [symbol for variable in self.variables.values() for symbol in variable.symbols]
        return {*self.fixed.values(), *measured, *others, *self.loops}

    def is_fixed(self, term: Term) -> bool:
        """Whether a term is left to the engine as a whole."""
        if self.varies(term) or not term.rolls:
            return False
        return isinstance(term, Stat | Among | Ordered | Fresh | Simple) or (self.coarse and term.safe)

    @property
    def taken_apart(self) -> list[Term]:
        return [term for term in self._branches_of if term not in self.fixed]

    def branches(self, term: Term) -> Branches:
        if term not in self._branches_of:
            self._branches_of[term] = []  # It counts as taken apart even if that is refused.
            self._branches_of[term] = self._split(term)
        return self._branches_of[term]

    def _split(self, term: Term) -> Branches:
        if term.sort & (LABEL | TUPLE):
            return self.outcomes(term)
        if self.is_fixed(term):
            return everywhere(self.fixed.setdefault(term, sympy.Dummy("roll")))
        if (rank := rank_in(term)) and self.varies(rank.pool):
            return self._measured(rank.value.pool, RollStatistic(Total, needs=rank.needs))
        match term := with_choice_outside(term):
            case Const():
                return everywhere(term.value)
            case Parameter():
                return everywhere(self.standing.get(term.name, sympy.Symbol(term.name)))
            case Fail() | Unmet():
                return []
            case Named():
                return self.branches(term.inner)
            case Linear():
                scaled = [self._product(everywhere(factor), part) for factor, part in term.pairs]
                return added([everywhere(term.offset), *scaled])
            case Product():
                return self._product(self.branches(term.left), term.right)
            case Reciprocal():
                return [(region, 1 / value) for region, value in self.branches(term.divisor) if value != 0]
            case Floor():
                return mapped(self.branches(term.inner), sympy.floor)
            case Absolute():
                inner = self.branches(term.inner)
                return chosen(event_in_ranges(inner, compared(">=", 0)), inner, mapped(inner, lambda value: -value))
            case Extreme():
                return best([self.branches(arg) for arg in term.args], term.highest)
            case Test():
                return event_in_ranges(self.branches(term.item), term.ranges)
            case If():
                return chosen(self.event(term.event), self.branches(term.yes), self.branches(term.no))
            case Among() if term.item.sort & (LABEL | TUPLE):
                return self._among(self.branches(term.item), term.choices)
            case Among():
                choices = term.choices
                return self._pattern_event(term.item, lambda pattern: int(pattern in choices))
            case Ordered():
                return self._ordered(term)
            case GameCall():
                return self._of_game(term)
            case LoopTotal():
                symbol, first, last = sympy.Dummy("roll"), self.setting(term.first), self.setting(term.last)
                self.loops[symbol] = Loop(
                    first, last, list(map(sympy.Symbol, term.indices)), list(map(self.branches, term.bodies))
                )
                return everywhere(symbol)
            case functions.Power(args=[base, exponent]):
                return paired(self.branches(base), self.branches(exponent), self._power)
            case Remainder(dividend=dividend, divisor=Const(value=int(modulus))) if modulus > 0:
                return self._remainder(term, dividend, modulus)
            case Stat(pool=Deferred(recipe=Figuring() as figuring, deciding=operands)):
                return self._of_figure(term, figuring.inquiry, operands)
            case Stat():
                return self._of_scored_faces(term) or self._measured(*self._pool_and_measure(term))
            case Remainder():
                raise NoFormulaError("it takes a remainder by a divisor that is not a fixed whole number")
        raise NoFormulaError("it uses a form of the notation for which no formulas are derived")

    def outcomes(self, term: Term) -> Branches:
        """The branches of a term whose values need not be numbers."""
        match term := with_choice_outside(term):
            case Const():
                return everywhere(self.nesting.expression_for(term.value))
            case Fail() | Unmet():
                return []
            case If():
                return chosen(self.event(term.event), self.outcomes(term.yes), self.outcomes(term.no))
            case GameCall():
                return self._of_game(term)
            case _ if not self.varies(term) and isinstance(law := Planner().solve(term), Counts):
                faces = list(law.ways)
                place = self.branches(functions.looked_up(term, {face: i for i, face in enumerate(faces, 1)}, 0))
            case Stat(pool=Deferred(recipe=DiceRecipe()) as pool) if self._is_one_labelled_die(pool):
                source = self.source(pool)
                faces, place = list(source.faces), everywhere(source.symbol_for(RollStatistic(Total)))
            case _ if term.sort == NUMBER:
                return self.branches(term)
            case _:
                raise NoFormulaError("it builds labels, tuples or pools from something that a parameter has a part in")
        shown = [(face, event_in_ranges(place, compared("==", i))) for i, face in enumerate(faces, 1)]
        return [
            (region, self.nesting.expression_for(face)) for face, event in shown for region, holds in event if holds
        ]

    def _is_one_labelled_die(self, pool: Pool) -> bool:
        return bool(self.source(pool).faces) and self.source(pool).count == 1

    def _among(self, item: Branches, choices: frozenset[Any]) -> Branches:
        wanted = list(map(self.nesting.expression_for, choices))
        numbers = spans([(choice, choice) for choice in choices if not isinstance(choice, tuple)])
        event: Branches = []
        for region, value in item:
            if value.func == OUTCOME:
                event.append((region, number(int(value in wanted))))
            else:
                event += event_in_ranges([(region, value)], numbers)
        return event

    def _of_game(self, term: GameCall) -> Branches:
        arguments = []
        for is_pool, argument in zip(takes_pools(term.call.definition), term.args):
            if argument.rolls:
                raise NoFormulaError("its game starts from a roll; make that roll in the game's first turn")
            arguments.append(self.outcomes(argument)[0][1] if is_pool and not argument.free else self.setting(argument))
        self.variables[term], branches = self.nesting.game(term, arguments)
        return branches

    def _power(self, base: Expr, exponent: Expr) -> Branches:
        """Only such powers as never divide by 0."""
        if exponent.is_Integer and exponent >= 0:
            return everywhere(base**exponent)
        rolls = exponent.free_symbols & self.roll_symbols
        has_whole_rolls = all(term.whole for term, symbol in self.fixed.items() if symbol in rolls)
        takes_any_whole = base.is_Rational and base != 0
        if not (takes_any_whole and has_whole_rolls and is_whole(exponent)) and not self._is_count(exponent):
            raise NoFormulaError("it has a power whose exponent may be negative or not whole")
        self.exponents.append(exponent)
        return everywhere(Power(base, exponent))

    def _of_figure(self, term: Term, inquiry: Inquiry, operands: Sequence[Term]) -> Branches:
        if inquiry.word == "quantile":
            raise NoFormulaError("a parameter has a part in a median or a quantile")
        if any(operand.rolls or operand.sort != NUMBER for operand in operands):
            raise NoFormulaError("a figure with a parameter is also handed a roll, a pool or a label")
        figure = self.variables[term] = FreeFigure(self.nesting.figure(inquiry, list(map(self.setting, operands))))
        return figure.branches

    def _remainder(self, term: Term, dividend: Term, modulus: int) -> Branches:
        if not dividend.rolls or self._has_free_sides(dividend):
            return mapped(self.branches(dividend), lambda value: value - modulus * sympy.floor(value / modulus))
        inner = Splitter([dividend], self.written, self.coarse, self.nesting, self.standing)
        self.variables[term] = residue = residue_of(inner.branches(dividend), list(inner.sources.values()), modulus)
        is_used_elsewhere = any(self.parents[part] > 1 for part in parents_in(dividend) if part.rolls)
        if inner.fixed or inner.variables or is_used_elsewhere:
            raise NoFormulaError("it takes a remainder of several rolls, or of a roll that it also uses otherwise")
        return everywhere(*residue.symbols)

    def _has_free_sides(self, term: Term) -> bool:
        """Then its remainder is written with a floor, since its faces cannot be followed one by one."""
        inner = Splitter([term], self.written, self.coarse, self.nesting, self.standing)
        inner.branches(term)
        return any(not source.sides.is_Integer for source in inner.sources.values())

    def _product(self, left: Branches, right: Term) -> Branches:
        return paired(left, self.branches(right), lambda a, b: everywhere(a * b))

    def _ordered(self, term: Ordered) -> Branches:
        left, right = term.left, term.right
        if isinstance(right, Const):
            return self._pattern_event(left, lambda pattern: term.of(pattern, right.value))
        if isinstance(left, Const):
            return self._pattern_event(right, lambda pattern: term.of(left.value, pattern))
        raise NoFormulaError("it compares a pattern with something other than a written pattern")

    def _pattern_event(self, pattern: Term, judge: Callable[[tuple[int, ...]], int]) -> Branches:
        if not isinstance(pattern, Stat):
            raise NoFormulaError("it chooses between patterns")
        return event_in_ranges(self._measured(pattern.pool, RollStatistic(Pattern, judge)), TRUE)
