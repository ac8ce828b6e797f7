"""Probes: the terms that look at dice, which a sweep works out face by face. The rest of a rule joins them.

A ranked die is the value of one die of a pool, such as its highest. A comparison of ranked dice is one probe, since the
sweep can decide it without remembering their values.
"""

from typing import NamedTuple

from exactdice.algebra.ranges import Ranges, compared
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import Absolute, Apply
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.recipes import CountRecipe
from exactdice.engine.terms.settings import Comparing
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Count, Statistic, Total
from exactdice.engine.terms.terms import ZERO, Extreme, If, Linear, Named, Term, Test

JOINS = (Linear, Test, If, Extreme, Named, Apply)  # These are functions of their arguments' values.
_MIRRORED_SIGN = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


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
        return compared(_MIRRORED_SIGN[self.sign], face - self.offset)


class Margin(NamedTuple):
    """`ahead` for each point by which one ranked die beats another, and `behind` for each by which it loses."""

    dice: tuple[Stat, Stat]
    ahead: Number
    behind: Number


Probe = Measure | Duel | Rivalry | Margin


def _ranked_die(term: Term) -> Stat | None:
    if type(term) is not Stat or type(term.statistic) is not Total:
        return None
    is_one_die = term.pool.fewest == term.pool.most == 1
    return term if is_one_die and term.pool.sweepable else None


def probe_of(term: Term) -> Probe | None:
    """The probe that a term is, if it is one.

    >>> from exactdice.algebra.die import run
    >>> from exactdice.engine.terms.pools import dice, keep
    >>> from exactdice.engine.terms.terms import comparison
    >>> mine, yours = (Stat(Total(), keep(dice(bit, 3, run(1, 6)), "kh", 1)) for bit in (1, 2))
    >>> probe_of(comparison(mine, ">", yours)) == Duel((mine, yours), compared(">", 0))
    True
    """
    if type(term) is Stat:
        return Measure(term.statistic, term.pool) if term.pool.sweepable else _rivalry(term.pool)
    if type(term) is not Test:
        return _margin(term)
    if die := _ranked_die(term.item):
        return Measure(Count(term.ranges), die.pool, (die,))
    difference = _difference(term.item)
    # Only the sign of the difference matters if all edges of the ranges lie at 0.
    if difference and difference.scale == 1 and not any(edge for edge, _ in term.ranges.edges):
        return Duel(difference.dice, term.ranges)
    return None


class _Difference(NamedTuple):
    """A multiple of the first ranked die less the second."""

    dice: tuple[Stat, Stat]
    scale: Number


def _difference(term: Term) -> _Difference | None:
    if type(term) is not Linear or len(term.args) != 2 or term.factors[0] != -term.factors[1] or term.offset:
        return None
    first, second = map(_ranked_die, term.args)
    return _Difference((first, second), term.factors[0]) if first and second else None


def _margin(term: Term) -> Margin | None:
    """`max(0, x - y)`, `min(0, x - y)`, `abs(x - y)` or `if x > y then x - y else 0`."""
    if type(term) is Absolute and (difference := _difference(term.inner)):
        return Margin(difference.dice, magnitude(difference.scale), magnitude(difference.scale))
    if type(term) is Extreme and len(term.args) == 2 and ZERO in term.args:
        if difference := _difference(next(arg for arg in term.args if arg is not ZERO)):
            best = max if term.highest else min
            return Margin(difference.dice, best(difference.scale, 0), best(-difference.scale, 0))
    elif type(term) is If and term.no is ZERO and (difference := _difference(term.yes)):
        duel = probe_of(term.event)
        if isinstance(duel, Duel) and duel.dice == difference.dice:
            return Margin(
                difference.dice, difference.scale * duel.ranges.holds(1), -difference.scale * duel.ranges.holds(-1)
            )
    return None


def _rivalry(waiting: Pool) -> Rivalry | None:
    """A `count` whose condition waits for one ranked die."""
    if not isinstance(waiting, Deferred) or not isinstance(waiting.recipe, CountRecipe):
        return None
    recipe = waiting.recipe
    (pool,) = waiting.held
    if recipe.statistic is not Count or len(set(waiting.deciding)) > 1:
        return None
    if not isinstance(pool, Pool) or not pool.sweepable:
        return None
    sign = recipe.condition.sign if isinstance(recipe.condition, Comparing) else "=="
    bound = waiting.deciding[0]
    offset: Number = 0
    if isinstance(bound, Linear) and bound.factors == (1,):
        offset, bound = bound.offset, bound.args[0]
    die = _ranked_die(bound)
    return Rivalry(pool, sign, (die,), offset) if die else None
