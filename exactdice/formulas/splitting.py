"""From the model's terms to branches. Each statistic of a roll becomes a symbol, and the rest is algebra on those.

A roll is *varying* if a parameter sets it up, or sets up a statistic of it. Its statistics are measures of a source,
to be averaged in symbols. Any other statistic is *fixed*, and the numeric engine knows its distribution.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import sympy

from exactdice.algebra.outcomes import LABEL, TUPLE
from exactdice.algebra.ranges import EVERYTHING, compared
from exactdice.errors import NoFormulaError
from exactdice.formulas.branches import ABSENT, Branches, added, best, chosen, everywhere, mapped, paired, tested
from exactdice.formulas.faces import Source
from exactdice.formulas.functions import Expr
from exactdice.formulas.measures import Drop, End, Keep, Measure
from exactdice.formulas.sources import source_of, spans_in, spans_of
from exactdice.model import pools
from exactdice.model.deferred import Deferred
from exactdice.model.functions import Absolute, Among, Floor, Ordered, Product, Reciprocal, Simple
from exactdice.model.graph import parents_in
from exactdice.model.pools import Dice, Operation, Pool, Union, Value, members_of
from exactdice.model.recipes import Counting, Keeping, Matching, Ranking, Rolling
from exactdice.model.statistics import STATISTICS, Count, Pattern, Total
from exactdice.model.stats import Stat, stat
from exactdice.model.terms import Const, Extreme, Fail, Fresh, If, Linear, Named, Parameter, Term, Test, choice, test
from exactdice.model.totals import Choosing

_TRUE = compared(">=", 1)


class Rank(NamedTuple):
    """A die that is picked by its rank from a pool that may be too small for that."""

    pool: Pool
    needs: int
    value: Stat


def rank_in(term: Term) -> Rank | None:
    """The model states such a die as: if the pool has enough dice, then the total of what is kept, else a failure."""
    match term:
        case If(event=Test(item=Stat() as size, ranges=ranges), yes=Stat() as value, no=Fail()):
            needs = ranges.cuts()[0]
        case If(event=Stat() as size, yes=Stat() as value, no=Fail()):
            needs = 1
        case _:
            return None
    if isinstance(size.statistic, Count) and size.statistic.setting == EVERYTHING:
        return Rank(size.pool, needs, value)
    return None


def with_choice_outside(term: Term) -> Term:
    """A statistic of one of two pools is one of two statistics."""
    match term:
        case Stat(pool=Deferred(recipe=Choosing(), deciding=[event], held=[yes, no])):
            return choice(event, stat(term.statistic, yes), stat(term.statistic, no))
    return term


def _varying_rolls(roots: Sequence[Term]) -> int:
    # A pool, and the terms that make all of its dice varying if one of them is.
    links: list[tuple[Pool, Sequence[Term]]] = []
    for term in {term for root in roots for term in parents_in(root)}:
        if isinstance(term, Operation):
            links.append((term, term.args))
        elif isinstance(term, Deferred) and not isinstance(term.recipe, Choosing):
            links.append((term, term.deciding))
    before, varying = -1, 0
    while varying != before:
        before = varying
        for pool, causes in links:
            if any(cause.free or cause.rolls & varying for cause in causes):
                varying |= pool.own
    return varying


class Splitter:
    def __init__(self, roots: Sequence[Term], written: Mapping[int, Rolling], coarse: bool) -> None:
        self.written = written
        self.coarse = coarse  # Whether arithmetic on fixed statistics is left to the engine too.
        self.varying = _varying_rolls(roots)
        self.sources: dict[Term, Source] = {}
        self.fixed: dict[Term, Expr] = {}
        self._done: dict[Term, Branches] = {}

    def varies(self, term: Term) -> bool:
        return term.free or bool(term.rolls & self.varying)

    def is_fixed(self, term: Term) -> bool:
        """Whether a term is left to the engine as a whole."""
        if self.varies(term) or not term.rolls:
            return False
        return isinstance(term, Stat | Among | Ordered | Fresh | Simple) or (self.coarse and term.safe)

    @property
    def taken_apart(self) -> list[Term]:
        return [term for term in self._done if term not in self.fixed]

    def event(self, term: Term) -> Branches:
        """An event, with only the values 1 and 0. To the model, any number that is 1 or 0 is an event."""
        return tested(self.branches(term), _TRUE)

    def branches(self, term: Term) -> Branches:
        if term not in self._done:
            self._done[term] = []  # It counts as taken apart even if that is refused.
            self._done[term] = self._split(term)
        return self._done[term]

    def _split(self, term: Term) -> Branches:
        if term.sort & (LABEL | TUPLE):
            raise NoFormulaError("it works with labels or tuples that a parameter has a part in")
        if self.is_fixed(term):
            return everywhere(self.fixed.setdefault(term, sympy.Dummy("roll")))
        if (rank := rank_in(term)) and self.varies(rank.pool):
            return self._measured(rank.value.pool, Measure(Total, needs=rank.needs))
        match term := with_choice_outside(term):
            case Const():
                return everywhere(term.value)
            case Parameter():
                return everywhere(sympy.Symbol(term.name))
            case Fail():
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
                return chosen(tested(inner, compared(">=", 0)), inner, mapped(inner, lambda value: -value))
            case Extreme():
                return best([self.branches(arg) for arg in term.args], term.highest)
            case Test():
                return tested(self.branches(term.item), term.ranges)
            case If():
                return chosen(self.event(term.event), self.branches(term.yes), self.branches(term.no))
            case Among():
                choices = term.choices
                return self._judged(term.item, lambda pattern: int(pattern in choices))
            case Ordered():
                return self._ordered(term)
            case Stat():
                return self._measured(*self._pool_and_measure(term))
        raise NoFormulaError("it uses a form of the notation for which no formulas are derived")

    def _product(self, left: Branches, right: Term) -> Branches:
        return paired(left, self.branches(right), lambda a, b: everywhere(a * b))

    def _ordered(self, term: Ordered) -> Branches:
        left, right = term.left, term.right
        if isinstance(right, Const):
            return self._judged(left, lambda pattern: term.of(pattern, right.value))
        if isinstance(left, Const):
            return self._judged(right, lambda pattern: term.of(left.value, pattern))
        raise NoFormulaError("it compares a pattern with something other than a written pattern")

    def _judged(self, pattern: Term, judge: Callable[[tuple[int, ...]], int]) -> Branches:
        if not isinstance(pattern, Stat):
            raise NoFormulaError("it chooses between patterns")
        return tested(self._measured(pattern.pool, Measure(Pattern, judge)), _TRUE)

    def setting(self, term: Term) -> Expr:
        """A number that sets up a roll, in terms of the parameters."""
        if term.rolls:
            raise NoFormulaError("a roll decides the number of dice, the faces or a condition of another")
        match self.branches(term):
            case [(_, value)]:
                return value
        raise NoFormulaError("its dice depend on a parameter through a comparison")

    def _pool_and_measure(self, term: Stat) -> tuple[Pool, Measure]:
        """A statistic whose setting is not known yet waits as the total of a deferred pool."""
        match term.pool:
            case Deferred(recipe=Counting() as counting, held=[Pool() as pool]):
                spans = spans_of(counting.condition, self.setting)
                return pool, Measure(counting.statistic, spans, met_by=counting.condition.met_by)
            case Deferred(recipe=Matching(size=size)):
                raise self._unknown(size.term, "the size of a set")
            case Deferred(recipe=Ranking(rank=rank)):
                raise self._unknown(rank.term, "the rank")
        statistic = term.statistic
        if isinstance(statistic, Count):
            ranges = statistic.setting
            return term.pool, Measure(Count, spans_in(ranges), met_by=lambda item: test(item, ranges))
        if type(statistic) not in STATISTICS.values():
            raise NoFormulaError("it counts symbols, or scores each face, in a pool that a parameter sets up")
        return term.pool, Measure(type(statistic), statistic.setting)

    def _unknown(self, size: Term, what: str) -> NoFormulaError:
        if size.rolls:
            return NoFormulaError(f"a roll decides {what}")
        return NoFormulaError(f"{what} is a parameter; give it a value with --set")

    def _under_selections(self, pool: Pool, measure: Measure) -> tuple[Pool, Measure]:
        """The pool under all keeps and drops, and the same measure as one of that pool."""
        while isinstance(pool, pools.Keep):
            end = End.HIGHEST if pool.mode in ("kh", "dh") else End.LOWEST
            selection = Drop(end, pool.number) if pool.drops else Keep(end, pool.number)
            measure = measure._replace(selections=(selection, *measure.selections))
            if pool.drops and measure.needs:
                measure = measure._replace(needs=measure.needs + pool.number)
            pool = pool.pool
        if isinstance(pool, Deferred) and isinstance(pool.recipe, Keeping):
            raise self._unknown(pool.recipe.amount.term, "the number of dice to keep or drop")
        return pool, measure

    def source(self, pool: Pool) -> Source:
        if pool not in self.sources:
            self.sources[pool] = source_of(pool, self.written, self.setting)
        return self.sources[pool]

    def lone_source(self, term: Term) -> Source:
        """A fixed statistic as the one measure of a source, for the sake of a formula in a threshold."""
        if not isinstance(term, Stat):
            raise NoFormulaError("it needs more than one statistic of written dice")
        pool, measure = self._under_selections(*self._pool_and_measure(term))
        source = source_of(pool, self.written, self.setting)
        source.measures[self.fixed[term]] = measure
        return source

    def _measured(self, pool: Pool, measure: Measure) -> Branches:
        pool, measure = self._under_selections(pool, measure)
        if isinstance(pool, Union | Value) or (isinstance(pool, Dice) and not pool.rolls):
            return self._of_members(pool, measure)
        source = self.source(pool)
        match measure.selections:
            case [Drop(end, count)] if measure.additive:
                # What is left after a drop is the whole pool, less the dice dropped.
                whole_pool = source.symbol_for(measure._replace(selections=()))
                dropped_dice = source.symbol_for(measure._replace(selections=(Keep(end, count),)))
                return everywhere(whole_pool - dropped_dice)
        return everywhere(source.symbol_for(measure))

    def _of_members(self, pool: Pool, measure: Measure) -> Branches:
        """A total, a count, the highest or the lowest of a pool of several parts, from those of the parts."""
        if measure.additive and not measure.selections:
            return added([self._of_member(member, measure) for member in members_of(pool)])
        if measure.extreme is None:
            raise NoFormulaError("it keeps or matches dice across unlike parts of a pool")
        parts = []
        for member in members_of(pool):
            die = self._of_member(member, measure._replace(needs=1))
            parts.append(chosen(tested(self.fewest(member), _TRUE), die, everywhere(ABSENT)))
        found = best(parts or [everywhere(ABSENT)], measure.extreme is End.HIGHEST)
        # With no dice at all, a rank has no value, and a keep has the total 0.
        if measure.needs:
            return [(region, value) for region, value in found if value != ABSENT]
        return mapped(found, lambda value: sympy.S.Zero if value == ABSENT else value)

    def _of_member(self, member: Pool, measure: Measure) -> Branches:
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
