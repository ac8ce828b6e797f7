"""The statistics of pools that a parameter sets up. Each becomes a symbol, and a measure of its source."""

from collections.abc import Mapping, Sequence

import sympy

from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.ranges import compared
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.pool_recipes import Drawing, DrawingFromRoll
from exactdice.engine.terms.pools import Dice, Pool, Rolled, Union, Value, members_of
from exactdice.engine.terms.recipes import CountRecipe, DiceRecipe, Keeping, Matching, Ranking
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import STATISTICS, Additive, Count, Kind, Pattern, Sets, Total
from exactdice.engine.terms.symbol_statistics import SymbolCount
from exactdice.engine.terms.terms import (
    Const,
    Term,
    test,
)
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
)
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.from_decks import hand_of
from exactdice.formulas.families.from_pools import (
    places_of,
    repeated_in,
    source_of,
    spans_in,
    spans_of,
)
from exactdice.formulas.families.hands import DrawnHand
from exactdice.formulas.families.measures import DropDice, KeepDice, PoolEnd, RollStatistic, selection_for
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.nesting import Nesting
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.term_analysis import varying_rolls

TRUE = compared(">=", 1)
_FEW_FACES = 4  # The total of a hand with more faces is not followed face by face.


class Measurer:
    """The part of a splitter that knows pools."""

    def __init__(
        self,
        roots: Sequence[Term],
        written: Mapping[int, DiceRecipe],
        nesting: Nesting,
        standing: Mapping[str, Expr],
    ) -> None:
        self.written, self.nesting = written, nesting
        self.standing = standing  # What a parameter stands for, if it is an argument of a game.
        self.counts = {rolling.count.term for rolling in written.values()}
        self.varying = varying_rolls(roots)
        self.sources: dict[Term, SymbolicDice] = {}  # Varying pools of like dice.
        self.fixed: dict[Term, Expr] = {}  # The symbol of each fixed statistic.
        self.variables: dict[Term, RandomVariable] = {}  # Hands, remainders and games.

    def branches(self, term: Term) -> Branches:
        raise NotImplementedError

    def varies(self, term: Term) -> bool:
        return term.free or bool(term.rolls & self.varying)

    def event(self, term: Term) -> Branches:
        """An event, with only the values 1 and 0. To the model, any number that is 1 or 0 is an event."""
        return event_in_ranges(self.branches(term), TRUE)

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
            parts.append(chosen(event_in_ranges(self.fewest(member), TRUE), die, everywhere(ABSENT)))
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
