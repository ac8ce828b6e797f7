"""Probes: the terms that look at dice, which a sweep works out face by face. The rest of a rule joins them."""

from typing import NamedTuple

from exactdice.algebra.ranges import Ranges, compared
from exactdice.algebra.rationals import Number
from exactdice.model.deferred import Deferred
from exactdice.model.functions import Apply
from exactdice.model.pools import Pool, as_pool
from exactdice.model.recipes import Counting
from exactdice.model.settings import Comparing
from exactdice.model.statistics import Count, Statistic, Total
from exactdice.model.stats import Stat
from exactdice.model.terms import Extreme, If, Linear, Named, Term, Test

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


Probe = Measure | Duel | Rivalry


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
        return None
    item = term.item
    if die := _ranked_die(item):
        return Measure(Count(term.ranges), die.pool, (die,))
    if type(item) is not Linear or item.factors != (1, -1) or any(edge for edge, _ in term.ranges.edges):
        return None
    first, second = map(_ranked_die, item.args)
    return Duel((first, second), term.ranges) if first and second and not item.offset else None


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
