"""Probes: the terms that look at dice, which a sweep works out face by face. The rest of a rule joins them."""

from typing import NamedTuple

from exactdice.algebra.ranges import Ranges, compared
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import Absolute, Apply
from exactdice.engine.terms.pools import Pool, as_pool
from exactdice.engine.terms.recipes import Counting
from exactdice.engine.terms.settings import Comparing
from exactdice.engine.terms.statistics import Count, Statistic, Total
from exactdice.engine.terms.stats import Stat
from exactdice.engine.terms.terms import ZERO, Extreme, If, Linear, Named, Term, Test

JOINS = (Linear, Test, If, Extreme, Named, Apply)  # These are functions of their arguments' values.
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


class Measure(NamedTuple):
    """A statistic of a pool. A test of one ranked die is one too: it counts that die, if it passes."""

    statistic: Statistic
    pool: Pool
    dice: tuple[Stat, ...] = ()  # The ranked dice whose values it would otherwise need.


class Duel(NamedTuple):
    """One ranked die against another: 1 if the sign of their difference lies in the ranges."""

    dice: tuple[Stat, Stat]
    ranges: Ranges


class Rivalry(NamedTuple):
    """The dice of a pool that compare in some way with a ranked die plus an offset, as in `count(a, >max(b))`."""

    pool: Pool
    sign: str
    dice: tuple[Stat]
    offset: Number

    def met_at(self, face: Number) -> Ranges:
        """The values of the ranked die at which this face is counted."""
        return compared(_TURNED[self.sign], face - self.offset)


class Margin(NamedTuple):
    """`ahead` for each point by which one ranked die beats another, and `behind` for each by which it loses."""

    dice: tuple[Stat, Stat]
    ahead: Number
    behind: Number


Probe = Measure | Duel | Rivalry | Margin


def _ranked_die(term: Term) -> Stat | None:
    if (
        type(term) is Stat
        and type(term.statistic) is Total
        and term.pool.sweepable
        and term.pool.fewest == term.pool.most == 1
    ):
        return term
    return None


def probe_of(term: Term) -> Probe | None:
    if type(term) is Stat:
        return Measure(term.statistic, term.pool) if term.pool.sweepable else _rivalry(term.pool)
    if type(term) is not Test:
        return _margin(term)
    if die := _ranked_die(term.item):
        return Measure(Count(term.ranges), die.pool, (die,))
    gap = _gap(term.item)
    if gap and gap.scale == 1 and not any(edge for edge, _ in term.ranges.edges):
        return Duel(gap.dice, term.ranges)
    return None


class _Gap(NamedTuple):
    """A multiple of the first ranked die less the second."""

    dice: tuple[Stat, Stat]
    scale: Number


def _gap(term: Term) -> _Gap | None:
    if type(term) is not Linear or len(term.args) != 2 or term.factors[0] != -term.factors[1] or term.offset:
        return None
    first, second = map(_ranked_die, term.args)
    return _Gap((first, second), term.factors[0]) if first and second else None


def _margin(term: Term) -> Margin | None:
    """`max(0, x - y)`, `min(0, x - y)`, `abs(x - y)` or `if x > y then x - y else 0`."""
    if type(term) is Absolute and (gap := _gap(term.inner)):
        return Margin(gap.dice, magnitude(gap.scale), magnitude(gap.scale))
    if type(term) is Extreme and len(term.args) == 2 and ZERO in term.args:
        if gap := _gap(next(arg for arg in term.args if arg is not ZERO)):
            best = max if term.highest else min
            return Margin(gap.dice, best(gap.scale, 0), best(-gap.scale, 0))
    elif type(term) is If and term.no is ZERO and (gap := _gap(term.yes)):
        duel = probe_of(term.event)
        if isinstance(duel, Duel) and duel.dice == gap.dice:
            return Margin(gap.dice, gap.scale * duel.ranges.holds(1), -gap.scale * duel.ranges.holds(-1))
    return None


def _rivalry(waiting: Pool) -> Rivalry | None:
    if not isinstance(waiting, Deferred) or not isinstance(waiting.recipe, Counting):
        return None
    recipe, (pool,), bound = waiting.recipe, waiting.held, waiting.deciding[0]
    if (
        recipe.statistic is not Count
        or not isinstance(pool, Pool)
        or not pool.sweepable
        or len(set(waiting.deciding)) > 1
    ):
        return None
    sign = recipe.condition.sign if isinstance(recipe.condition, Comparing) else "=="
    offset: Number = 0
    if isinstance(bound, Linear) and bound.factors == (1,):
        offset, bound = bound.offset, bound.args[0]
    die = _ranked_die(bound)
    return Rivalry(as_pool(pool), sign, (die,), offset) if die else None
