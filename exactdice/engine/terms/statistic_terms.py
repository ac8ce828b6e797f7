"""The terms that turn a pool into a number."""

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBER, TUPLE
from exactdice.algebra.ranges import EVERYTHING, Bound, compared
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import product
from exactdice.engine.terms.operations import Different, Filter, Relabelled
from exactdice.engine.terms.pool_views import Copies, copies_in, window
from exactdice.engine.terms.pools import (
    Dice,
    Keep,
    Pool,
    Rolled,
    Union,
    Value,
    as_pool,
    keep,
    members_of,
    parts_of,
    shown,
    union,
)
from exactdice.engine.terms.statistics import Additive, Count, Distinct, Kind, Statistic, Total
from exactdice.engine.terms.symbol_statistics import Scoring, SortCount
from exactdice.engine.terms.terms import ONE, ZERO, Const, Fail, Term, any_of, choice, difference, extreme, linear, test
from exactdice.engine.terms.values import BestTuple
from exactdice.errors import NoExactMethodError, UndefinedError

TOTAL = Total()
_SOME = compared(">=", 1)


class Stat(Term):
    def __init__(self, statistic: Statistic, pool: Pool) -> None:
        self.depend_on(pool)
        self.statistic, self.pool = statistic, pool
        self.low, self.high = _bounds(statistic, pool)
        self.whole = statistic.is_whole(pool.whole)
        self.sort = statistic.sort(pool.sort)
        if statistic.can_fail and pool.most > 1:
            self.safe = False

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return stat(self.statistic, args[0])


def _bounds(statistic: Statistic, pool: Pool) -> tuple[Bound, Bound]:
    if isinstance(statistic, Total) and isinstance(pool, Union):
        lows, highs = zip(*(_bounds(statistic, member) for member in pool.members))
        low, high = statistic.bounds(pool.fewest, pool.most, pool.low, pool.high)
        return max(low, sum(lows)), min(high, sum(highs))
    return statistic.bounds(pool.fewest, pool.most, pool.low, pool.high)


def stat(statistic: Statistic, pool: Term) -> Term:
    """A statistic of a pool: a constant if the pool is known, or else a term over pools that are as simple as can be.

    >>> from exactdice.algebra.die import run
    >>> from exactdice.engine.terms.pools import rolled_as
    >>> stat(Kind(), rolled_as([2, 2, 5])).value
    2
    >>> total = stat(TOTAL, keep(Dice(1, 4, run(1, 6)), "kh", 3))
    >>> total.low, total.high
    (3, 18)
    """
    if not isinstance(pool, Pool):
        return pool
    if pool.sweepable and not pool.rolls:
        return _of_known(statistic, pool)
    if isinstance(statistic, SortCount) and pool.safe and not pool.sort & statistic.setting:
        return ZERO
    if pool.sort == NUMBER and not statistic.takes and statistic.name == "sum":
        statistic = TOTAL
    if pool.sweepable:
        return Stat(statistic, pool)
    simpler = _from_members(statistic, pool)
    if not simpler and pool.endless:
        simpler = _with_few_copies(statistic, pool)
    return simpler or Stat(statistic, pool)


def size_of(pool: Term) -> Term:
    if isinstance(pool, Pool) and pool.safe and pool.fewest == pool.most:
        return Const(pool.fewest)
    if isinstance(pool, Different):
        return stat(Distinct(), pool.pool)
    return stat(Count(EVERYTHING), pool)


def _of_known(statistic: Statistic, pool: Pool) -> Term:
    members = members_of(pool)
    dice = [member for member in members if type(member) is Dice]
    if isinstance(statistic, Additive) and len(dice) == len(members):
        return Const(sum([statistic.score(member.face) * member.count for member in dice]))
    try:
        return Const(statistic.of(shown(pool)))
    except UndefinedError as error:
        return Fail(str(error))


def _from_members(statistic: Statistic, pool: Pool) -> Term | None:
    """A statistic of a pool that cannot be swept, as a rule over its members, which may be."""
    if isinstance(pool, Value) and statistic.name == "sum":
        return pool.inner
    if statistic.name == "sum" and isinstance(pool, Keep) and pool.most == 1 and pool.sort == TUPLE:
        return _extreme_tuple(pool)
    if not isinstance(statistic, Additive):
        return None
    if isinstance(pool, Union) and not pool.endless:
        return linear([(1, stat(statistic, member)) for member in pool.members])
    if copies := copies_in(pool):
        return _of_copies(statistic, copies)
    if isinstance(pool, Filter) and isinstance(pool.pool, Rolled) and isinstance(pool.pool.die, Die):
        passing = pool.applied(list(pool.pool.die.table()))
        return stat(Scoring(tuple([(face, statistic.score(face)) for face in passing])), pool.pool)
    if isinstance(pool, Relabelled):
        scores = [(face, statistic.score(label)) for face, label in pool.table.items()]
        return stat(Scoring(tuple(scores)), pool.pool)
    if isinstance(statistic, Total) and isinstance(pool, Keep) and pool.most == 1:
        return _extreme_member(pool)
    return None


def _of_copies(statistic: Additive, copies: Copies) -> Term | None:
    count, value = copies
    score: Term
    if isinstance(value, Const):
        score = Const(statistic.score(value.value))
    elif isinstance(statistic, Total):
        score = value
    elif statistic == Count(EVERYTHING) and value.safe:
        score = ONE
    elif isinstance(statistic, Count) and value.sort == NUMBER:
        score = test(value, statistic.setting)
    else:
        return None
    total = product([count, score]) if count.high > 1 else score
    if score.safe and count.high > 1:
        return total
    # Without a copy the score is not looked at, and so cannot fail.
    return choice(test(count, _SOME), total, ZERO)


def _extreme_member(pool: Keep) -> Term | None:
    """The highest or lowest die of several members, as the maximum or minimum of the best die of each."""
    base, highest = pool.pool, pool.leaves_highest
    if pool.drops or isinstance(base, Keep):
        base, skip, _ = window(pool)
        if pool.fewest != 1 or base.fewest != base.most:
            return None
        if 0 < skip < base.fewest - 1:
            return None  # It is a die from the middle.
        highest = skip == 0
    members = members_of(base)
    rivals = [rival for member in members if (rival := _best_die(member, highest))]
    if len(rivals) < len(members):
        return None
    if base.endless and any(member.most != 1 for member in members):
        return None
    sure = [rival.value for rival in rivals if rival.is_present is ONE]
    if len(sure) == len(rivals):
        return extreme(sure, highest)
    # A member without dice stands in with a value that cannot win: the worst face, or a die that is sure to be there.
    worst = base.low if highest else base.high
    stand_in: Term
    if not isinstance(worst, float):
        stand_in = Const(worst)
    elif sure:
        stand_in = sure[0]
    else:
        return None
    best = extreme([choice(rival.is_present, rival.value, stand_in) for rival in rivals], highest)
    if base.fewest or stand_in is ZERO:
        return best
    return choice(any_of([rival.is_present for rival in rivals]), best, ZERO)


def _extreme_tuple(pool: Keep) -> Term | None:
    """The highest or the lowest of some tuples, of which the sweep need hold only the best so far."""
    base = pool.pool
    while isinstance(base, Keep) and base.most == 1:
        pool, base = base, base.pool
    members = [copies for member in members_of(base) if (copies := copies_in(member))]
    if pool.drops or len(members) < len(members_of(base)):
        return None
    rivals = [choice(test(count, _SOME), value, ZERO) for count, value in members]
    return BestTuple(pool.leaves_highest, *rivals).folded()


class _BestDie(NamedTuple):
    is_present: Term  # 1 if the pool has a die at all.
    value: Term


def _best_die(member: Pool, highest: bool) -> _BestDie | None:
    if copies := copies_in(member):
        return _BestDie(test(copies.count, _SOME), copies.value)
    if member.fewest == member.most == 1:
        return _BestDie(ONE, stat(TOTAL, member))
    if not member.sweepable:
        return None
    has_dice = test(stat(Count(EVERYTHING), member), _SOME)
    return _BestDie(has_dice, stat(TOTAL, keep(member, "kh" if highest else "kl", 1)))


def _kept_or_dropped(pool: Pool) -> int:
    """The numbers of all the keeps and drops in a pool, added up."""
    if isinstance(pool, Keep):
        return pool.number + _kept_or_dropped(pool.pool)
    return sum(map(_kept_or_dropped, pool.members)) if isinstance(pool, Union) else 0


def _with_few_copies(statistic: Statistic, pool: Pool) -> Term | None:
    """A statistic of a pool with endlessly many copies of a face, in terms of pools with only a few.

    Once there are more copies than all the keeps and drops can tell apart, each further one is either left out or
    adds the same amount.
    """
    parts = list(parts_of(pool))
    copies = [
        (part, grows) for part, grows in parts if isinstance(part, Rolled) and not part.dice_rolls and part.most == inf
    ]
    if not copies or any(isinstance(part, Deferred) for part, _ in parts):
        return None
    growing = [part for part, grows in copies if grows]
    if growing and statistic.enough() is None and not isinstance(statistic, Additive | Kind):
        return None
    enough = Const(_kept_or_dropped(pool) + (statistic.enough() or 0))
    few = _with_parts(pool, {part: part.rebuilt([extreme([part.number, enough], False)]) for part, _ in copies})
    of_few = stat(statistic, few)
    faces = [part.die.faces[0] for part in growing if isinstance(part.die, Die)]
    if isinstance(statistic, Kind):
        return extreme([of_few, *(stat(Scoring(((face, 1),)), pool) for face in faces)], True)
    if not isinstance(statistic, Additive):
        return of_few
    further = [extreme([difference(part.number, enough), ZERO], True) for part in growing]
    return linear([(1, of_few), *zip(map(statistic.score, faces), further)])


def _with_parts(pool: Pool, changes: dict[Term, Term]) -> Term:
    if not isinstance(pool, Keep | Union):
        return changes.get(pool, pool)
    parts = [_with_parts(as_pool(arg), changes) for arg in pool.args]
    # A union with fewer copies has fewer dice, so what was known of their number no longer holds.
    return union(parts) if isinstance(pool, Union) else pool.rebuilt(parts)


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
    if not isinstance(die, Die):
        raise NoExactMethodError("this count of endless dice")
    return weighted(die.counts().mapped(statistic.score).ways)
