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
from exactdice.engine.terms import functions, pools
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import Absolute, Among, Floor, Ordered, Product, Reciprocal, Remainder, Simple
from exactdice.engine.terms.graph import parents_in
from exactdice.engine.terms.pool_recipes import Drawing, DrawingFromRoll
from exactdice.engine.terms.pools import Dice, Pool, Rolled, Union, Value, members_of
from exactdice.engine.terms.recipes import CountRecipe, DiceRecipe, Keeping, Matching, Ranking
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import STATISTICS, Additive, Count, Kind, Pattern, Sets, Total
from exactdice.engine.terms.symbol_statistics import SymbolCount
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
    test,
)
from exactdice.engine.terms.values import Unmet
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import (
    ABSENT,
    Branches,
    added,
    best,
    chosen,
    event_in_ranges,
    everywhere,
    mapped,
    paired,
    within,
)
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.figures import FreeFigure
from exactdice.formulas.families.from_pools import (
    hand_of,
    is_whole,
    places_of,
    repeated_in,
    residue_of,
    source_of,
    spans_in,
    spans_of,
)
from exactdice.formulas.families.hands import DrawnHand
from exactdice.formulas.families.measures import DropDice, KeepDice, PoolEnd, RollStatistic, selection_for
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.lowering import GameCall, LoopTotal, takes_pools
from exactdice.formulas.nesting import OUTCOME, Nesting
from exactdice.formulas.simplifying.functions import Expr, Power, number
from exactdice.formulas.term_analysis import rank_in, varying_rolls, with_choice_outside
from exactdice.language.figures import Inquiry

_TRUE = compared(">=", 1)
_FEW_FACES = 4  # The total of a hand with more faces is not followed face by face.


class Loop(NamedTuple):
    """The total of a `for` over a range. It has the body twice, each time with an index and dice of its own."""

    first: Expr
    last: Expr
    indices: list[Expr]
    bodies: list[Branches]


class Splitter:
    """Turns terms into branches, and records the roll and the statistic for which each symbol stands."""

    def __init__(
        self,
        roots: Sequence[Term],
        written: Mapping[int, DiceRecipe],
        coarse: bool,
        nesting: Nesting,
        standing: Mapping[str, Expr] | None = None,
    ) -> None:
        self.written, self.nesting = written, nesting
        self.standing = standing or {}  # What a parameter stands for, if it is an argument of a game.
        self.counts = {rolling.count.term for rolling in written.values()}
        self.coarse = coarse  # Whether arithmetic on fixed statistics is left to the engine too.
        self.varying = varying_rolls(roots)
        self.sources: dict[Term, SymbolicDice] = {}  # Varying pools of like dice.
        self.fixed: dict[Term, Expr] = {}  # The symbol of each fixed statistic.
        self.generated: dict[Term, RandomVariable] = {}  # Fixed rolls that were averaged by their series.
        self.variables: dict[Term, RandomVariable] = {}  # Hands, remainders and games.
        self.loops: dict[Expr, Loop] = {}  # By the symbol of the total.
        self.exponents: list[Expr] = []  # Each must be whole.
        self.parents = Counter([arg for root in dict.fromkeys(roots) for term in parents_in(root) for arg in term.args])
        self._branches_of: dict[Term, Branches] = {}

    @property
    def roll_symbols(self) -> set[Expr]:
        measured = [symbol for source in self.sources.values() for symbol in source.measures]
        others = [symbol for variable in self.variables.values() for symbol in variable.symbols]
        return {*self.fixed.values(), *measured, *others, *self.loops}

    def varies(self, term: Term) -> bool:
        return term.free or bool(term.rolls & self.varying)

    def is_fixed(self, term: Term) -> bool:
        """Whether a term is left to the engine as a whole."""
        if self.varies(term) or not term.rolls:
            return False
        return isinstance(term, Stat | Among | Ordered | Fresh | Simple) or (self.coarse and term.safe)

    @property
    def taken_apart(self) -> list[Term]:
        return [term for term in self._branches_of if term not in self.fixed]

    def event(self, term: Term) -> Branches:
        """An event, with only the values 1 and 0. To the model, any number that is 1 or 0 is an event."""
        return event_in_ranges(self.branches(term), _TRUE)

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
            case Stat(pool=Deferred(recipe=DiceRecipe()) as pool) if (
                source := self.source(pool)
            ).faces and source.count == 1:
                faces, place = list(source.faces), everywhere(source.symbol_for(RollStatistic(Total)))
            case _ if term.sort == NUMBER:
                return self.branches(term)
            case _:
                raise NoFormulaError("it builds labels, tuples or pools from something that a parameter has a part in")
        shown = [(face, event_in_ranges(place, compared("==", i))) for i, face in enumerate(faces, 1)]
        return [
            (region, self.nesting.expression_for(face)) for face, event in shown for region, holds in event if holds
        ]

    def _among(self, item: Branches, choices: frozenset[Any]) -> Branches:
        wanted = list(map(self.nesting.expression_for, choices))
        numbers = spans([(choice, choice) for choice in choices if not isinstance(choice, tuple)])
        event: Branches = []
        for region, value in item:
            is_number = value.func != OUTCOME
            event += (
                event_in_ranges([(region, value)], numbers)
                if is_number
                else within(region, everywhere(int(value in wanted)))
            )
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
        if not (base.is_Rational and base != 0 and has_whole_rolls and is_whole(exponent)) and not self._is_count(
            exponent
        ):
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
        if not dividend.rolls:
            return mapped(self.branches(dividend), lambda value: value - modulus * sympy.floor(value / modulus))
        inner = Splitter([dividend], self.written, self.coarse, self.nesting, self.standing)
        self.variables[term] = residue = residue_of(inner.branches(dividend), list(inner.sources.values()), modulus)
        is_used_elsewhere = any(self.parents[part] > 1 for part in parents_in(dividend) if part.rolls)
        if inner.fixed or inner.variables or is_used_elsewhere:
            raise NoFormulaError("it takes a remainder of several rolls, or of a roll that it also uses otherwise")
        return everywhere(*residue.symbols)

    def _of_scored_faces(self, term: Stat) -> Branches | None:
        """A total or a count of a hand, or of dice with labels: each score, times the number of faces that have it."""
        pool, statistic = term.pool, term.statistic
        if not isinstance(statistic, Additive):
            return None
        if isinstance(pool, Deferred) and isinstance(pool.recipe, Drawing | DrawingFromRoll):
            return self._of_cards(pool, statistic)
        if isinstance(statistic, SymbolCount):
            return self._of_symbol_dice(pool, statistic)
        return None

    def _of_symbol_dice(self, pool: Pool, statistic: SymbolCount) -> Branches:
        source = self.source(pool)
        parts = []
        for score in sorted({statistic.score(face) for face in source.faces} - {0}):
            faces = [face for face in source.faces if statistic.score(face) == score]
            parts.append(score * source.symbol_for(RollStatistic(Count, places_of(source, faces.__contains__))))
        return everywhere(sympy.Add(*parts))

    def _of_cards(self, pool: Pool, statistic: Additive) -> Branches | None:
        hand = self.variables.get(pool) or hand_of(pool, self.setting)
        if not isinstance(hand, DrawnHand) or pool in self.sources:
            return None
        if type(statistic) is Total and len(hand.copies) > _FEW_FACES:
            return None
        self.variables[pool] = hand
        if type(statistic) is Total and any(isinstance(face, tuple) for face in hand.copies):
            raise NoFormulaError("it adds up cards that are not numbers")
        parts = []
        for score in sorted({statistic.score(face) for face in hand.copies} - {0}):
            faces = frozenset(face for face in hand.copies if statistic.score(face) == score)
            parts.append(number(score) * hand.symbol_for(faces))
        return everywhere(sympy.Add(*parts))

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
        return event_in_ranges(self._measured(pattern.pool, RollStatistic(Pattern, judge)), _TRUE)

    def setting(self, term: Term) -> Expr:
        """A number that sets up a roll, in terms of the parameters."""
        if term.rolls and term not in self.counts:
            raise NoFormulaError("a roll decides the faces of another, or on which of them it is rolled again")
        return self._in_one_piece(term)

    def _bound_of_count(self, term: Term) -> Expr:
        bound = self._in_one_piece(term)
        if any(bound.has(symbol) and not fixed.whole for fixed, symbol in self.fixed.items()):
            raise NoFormulaError("a roll whose values are not whole sets a condition on another")
        return bound

    def _in_one_piece(self, term: Term) -> Expr:
        match self.branches(term):
            case [(_, value)]:
                return value
        raise NoFormulaError("its dice depend on a parameter through a comparison")

    def _pool_and_measure(self, term: Stat) -> tuple[Pool, RollStatistic]:
        """A statistic whose setting is not known yet waits as the total of a deferred pool."""
        match term.pool:
            case Deferred(recipe=CountRecipe() as counting, held=[Pool() as pool]):
                faces = spans_of(counting.condition, self._bound_of_count)
                return pool, RollStatistic(counting.statistic, faces, met_by=counting.condition.met_by)
            case Deferred(recipe=Matching(size=size)):
                raise self._unknown(size.term, "the size of a set")
            case Deferred(recipe=Ranking() as ranking, held=[Pool() as pool]) if not ranking.rank.term.rolls:
                # The third highest die is the lowest of the three highest.
                end = PoolEnd.HIGHEST if ranking.highest else PoolEnd.LOWEST
                keeps = (KeepDice(end, self.setting(ranking.rank.term)), KeepDice(end.opposite, 1))
                return pool, RollStatistic(Total, selections=keeps, needs=1)
            case Deferred(recipe=Ranking(rank=rank)):
                raise self._unknown(rank.term, "the rank")
        statistic = term.statistic
        if isinstance(statistic, Count):
            ranges = statistic.setting
            return term.pool, RollStatistic(Count, spans_in(ranges), met_by=lambda item: test(item, ranges))
        if type(statistic) not in STATISTICS.values():
            raise NoFormulaError("it counts symbols, or scores each face, in a pool that a parameter sets up")
        return term.pool, RollStatistic(type(statistic), statistic.setting)

    def _unknown(self, size: Term, what: str) -> NoFormulaError:
        if size.rolls:
            return NoFormulaError(f"a roll decides {what}")
        return NoFormulaError(f"{what} is a parameter; give it a value with --set")

    def _under_selections(self, pool: Pool, measure: RollStatistic) -> tuple[Pool, RollStatistic]:
        """The pool under all keeps and drops, and the same measure as one of that pool."""
        while isinstance(pool, pools.Keep):
            selection = selection_for(pool.mode, pool.number)
            measure = measure._replace(selections=(selection, *measure.selections))
            if pool.drops and measure.needs:
                measure = measure._replace(needs=measure.needs + pool.number)
            pool = pool.pool
        if isinstance(pool, Deferred) and isinstance(pool.recipe, Keeping):
            keeping, (held,) = pool.recipe, pool.held
            if keeping.amount.term.rolls or not isinstance(held, Pool):
                raise self._unknown(keeping.amount.term, "the number of dice to keep or drop")
            selection = selection_for(keeping.mode, self.setting(keeping.amount.term))
            return self._under_selections(held, measure._replace(selections=(selection, *measure.selections)))
        return pool, measure

    def source(self, pool: Pool) -> SymbolicDice:
        if pool not in self.sources:
            if pool in self.variables:
                raise NoFormulaError("it both counts and ranks the cards of one hand")
            if repeated := repeated_in(pool, self.written, self.setting):
                source = self.nesting.copies(*repeated, self.written, self.standing)
            else:
                source = source_of(pool, self.written, self.setting)
            if source.has_rolled_count and not self._is_count(source.count):
                raise NoFormulaError("a roll decides the number of dice of another, and may be negative or not whole")
            self.sources[pool] = source
        return self.sources[pool]

    def _is_count(self, expr: Expr) -> bool:
        """Whether an expression in the symbols of rolls is surely whole and at least 0."""
        naturals = {symbol for term, symbol in self.fixed.items() if term.whole and term.low >= 0}
        for source in self.sources.values():
            is_natural = source.low.is_Integer and source.low >= 0 and not source.method
            for symbol, measure in source.measures.items():
                if is_natural or measure.statistic is not Total:
                    naturals.add(symbol)
        parts = expr.as_coefficients_dict().items()
        return all((atom == 1 or atom in naturals) and factor.is_Integer and factor >= 0 for atom, factor in parts)

    def lone_source(self, term: Term) -> SymbolicDice:
        """A fixed statistic as the one measure of a source, for the sake of a formula in a threshold."""
        if not isinstance(term, Stat):
            raise NoFormulaError("it needs more than one statistic of written dice")
        pool, measure = self._under_selections(*self._pool_and_measure(term))
        if pool.sort != NUMBER or (isinstance(pool, Rolled | Deferred) and pool.rolls != pool.dice_rolls):
            raise NoFormulaError("it needs more than a statistic of plain dice")
        source = source_of(pool, self.written, self.setting)
        source.measures[self.fixed[term]] = measure
        return source

    def _measured(self, pool: Pool, measure: RollStatistic) -> Branches:
        """The branches of one statistic of a varying pool."""
        pool, measure = self._under_selections(pool, measure)
        if isinstance(pool, Union | Value) or (isinstance(pool, Dice) and not pool.rolls):
            if measure.is_free:
                raise NoFormulaError("it keeps a free number of dice across unlike parts of a pool")
            return self._of_members(pool, measure)
        source = self.source(pool)
        if source.faces and (measure.selections or not issubclass(measure.statistic, Kind | Sets | Pattern)):
            raise NoFormulaError("it ranks or adds up faces that are labels")
        if measure.is_free:
            first = measure.selections[0]
            source.sizes += [first.count - measure.needs, source.count - first.count]
            return everywhere(source.symbol_for(measure))
        match measure.selections:
            case [DropDice(end, count)] if measure.additive:
                # What is left after a drop is the whole pool, less the dice dropped.
                whole_pool = source.symbol_for(measure._replace(selections=()))
                dropped_dice = source.symbol_for(measure._replace(selections=(KeepDice(end, count),)))
                return everywhere(whole_pool - dropped_dice)
        return everywhere(source.symbol_for(measure))

    def _of_members(self, pool: Pool, measure: RollStatistic) -> Branches:
        """A total, a count, the highest or the lowest of a pool of several parts, from those of the parts."""
        if measure.additive and not measure.selections:
            return added([self._of_member(member, measure) for member in members_of(pool)])
        if measure.extreme is None:
            raise NoFormulaError("it keeps or matches dice across unlike parts of a pool")
        parts = []
        for member in members_of(pool):
            die = self._of_member(member, measure._replace(needs=1))
            parts.append(chosen(event_in_ranges(self.fewest(member), _TRUE), die, everywhere(ABSENT)))
        extreme = best(parts or [everywhere(ABSENT)], measure.extreme is PoolEnd.HIGHEST)
        # With no dice at all, a rank has no value, and a keep has the total 0.
        if measure.needs:
            return [(region, value) for region, value in extreme if value != ABSENT]
        return mapped(extreme, lambda value: sympy.S.Zero if value == ABSENT else value)

    def _of_member(self, member: Pool, measure: RollStatistic) -> Branches:
        if isinstance(member, Value):
            value, copies = member.inner, 1
        elif isinstance(member, Dice) and not member.rolls:
            value, copies = Const(member.low), member.count
        else:
            return self._measured(member, measure)
        if measure.extreme:
            return self.branches(value)
        score = self.event(measure.met_by(value)) if measure.met_by else self.branches(value)
        return mapped(score, lambda one: one * copies)

    def fewest(self, pool: Pool) -> Branches:
        """The number of dice in a pool if none explodes."""
        match pool:
            case Union():
                return added([self.fewest(member) for member in pool.members])
            case pools.Keep(drops=True):
                rest = mapped(self.fewest(pool.pool), lambda size: size - pool.number)
                return best([rest, everywhere(0)], highest=True)
            case pools.Keep():
                return best([self.fewest(pool.pool), everywhere(pool.number)], highest=False)
            case Deferred():
                return everywhere(self.source(pool).count)
        return everywhere(pool.fewest)
