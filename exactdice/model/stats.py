"""The terms that turn a pool into a number."""

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.ranges import Bound, compared
from exactdice.model.deferred import Deferred
from exactdice.model.pools import (
    Dice,
    Keep,
    Operation,
    Pool,
    Rolled,
    Union,
    Value,
    as_pool,
    members_of,
    parts_of,
    window,
)
from exactdice.model.statistics import Additive, Count, Kind, Statistic, Total
from exactdice.model.terms import ZERO, Const, Term, difference, extreme, linear, test

TOTAL = Total()


class Stat(Term):
    def __init__(self, statistic: Statistic, pool: Pool) -> None:
        self.depend_on(pool)
        self.statistic, self.pool = statistic, pool
        self.low, self.high = _bounds(statistic, pool)
        self.whole = statistic.is_whole(pool.whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return stat(self.statistic, args[0])


def _bounds(statistic: Statistic, pool: Pool) -> tuple[Bound, Bound]:
    if isinstance(statistic, Total) and isinstance(pool, Union):
        lows, highs = zip(*(_bounds(statistic, member) for member in pool.members))
        return sum(lows), sum(highs)
    return statistic.bounds(pool.fewest, pool.most, pool.low, pool.high)


def stat(statistic: Statistic, pool: Term) -> Term:
    if not isinstance(pool, Pool):
        return pool
    if pool.sweepable:
        return Stat(statistic, pool) if pool.rolls else Const(statistic.of(shown(pool)))
    if isinstance(statistic, Additive) and isinstance(pool, Union) and not pool.endless:
        # Each member may then be found in its own way.
        return linear([(1, stat(statistic, member)) for member in pool.members])
    if isinstance(statistic, Count) and isinstance(pool, Value):
        return test(pool.inner, statistic.setting)
    if isinstance(statistic, Total) and pool.most == 1 and (single := _single_value(pool)):
        return single
    if pool.endless and (finite := _past_enough(statistic, pool)):
        return finite
    return Stat(statistic, pool)


def shown(pool: Pool) -> list[Any]:
    """The faces, from low to high, of a pool that has been rolled."""
    if isinstance(pool, Dice):
        assert isinstance(pool.die, Die)
        limits.spend(pool.count * costs.FACE_LISTED, pool.count * costs.FACE_LISTED_BYTES)
        return [pool.die.faces[0]] * pool.count
    assert isinstance(pool, Operation)
    return sorted(pool.applied(*[shown(as_pool(arg)) for arg in pool.args])) if pool.args else []


def _single_value(pool: Pool) -> Term | None:
    """A pool of one value, or the highest or lowest of several, as a number."""
    if not isinstance(pool, Value | Keep):
        return None
    base, skip, _ = window(pool)
    members = members_of(base)
    if any(member.fewest != 1 or member.most != 1 for member in members) or 0 < skip < len(members) - 1:
        return None
    values = [member.inner if isinstance(member, Value) else stat(TOTAL, member) for member in members]
    return extreme(values, skip == 0)


def _kept_in_all(pool: Pool) -> int:
    if isinstance(pool, Keep):
        return pool.number + _kept_in_all(pool.pool)
    return sum(map(_kept_in_all, pool.members)) if isinstance(pool, Union) else 0


def _past_enough(statistic: Statistic, pool: Pool) -> Term | None:
    """A statistic of a pool with endlessly many copies of a face, in terms of pools with only a few.

    Once there are more copies than all the keeps and drops can tell apart, each further one is either left out or
    adds the same amount.
    """
    parts = list(parts_of(pool))
    copies = [(part, grows) for part, grows in parts if isinstance(part, Rolled) and not part.own and part.most == inf]
    if not copies or any(isinstance(part, Deferred) for part, _ in parts):
        return None
    growing = [part for part, grows in copies if grows]
    if growing and statistic.enough() is None and not isinstance(statistic, Additive | Kind):
        return None
    enough = Const(_kept_in_all(pool) + (statistic.enough() or 0))
    few = _with_parts(pool, {part: part.rebuilt([extreme([part.number, enough], False)]) for part, _ in copies})
    found = stat(statistic, few)
    faces = [part.die.faces[0] for part in growing if isinstance(part.die, Die)]
    if isinstance(statistic, Kind):
        return extreme([found, *(stat(Count(compared("==", face)), pool) for face in faces)], True)
    if not isinstance(statistic, Additive):
        return found
    further = [extreme([difference(part.number, enough), ZERO], True) for part in growing]
    return linear([(1, found), *zip(map(statistic.score, faces), further)])


def _with_parts(pool: Pool, changes: dict[Term, Term]) -> Term:
    if isinstance(pool, Keep | Union):
        return pool.rebuilt([_with_parts(as_pool(arg), changes) for arg in pool.args])
    return changes.get(pool, pool)


def scored(statistic: Additive, die: Die | Endless) -> Die | Endless:
    """The die whose faces are the scores of this die's faces."""
    if isinstance(statistic, Total):
        return die
    if isinstance(statistic, Count):
        if isinstance(die, Die):
            hit = Fraction(die.weight_in(statistic.setting), die.total)
        else:
            hit = die.chance(statistic.setting)
        return weighted({0: 1 - hit, 1: hit})
    assert isinstance(die, Die)
    return weighted(die.counts().mapped(statistic.score).ways)
