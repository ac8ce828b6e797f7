"""The terms that turn a pool into a number."""

from collections.abc import Sequence
from fractions import Fraction
from math import inf

from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBER, TUPLE
from exactdice.algebra.ranges import EVERYTHING, Bound, compared
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.functions import product
from exactdice.engine.terms.operations import Different, Filter, Relabelled
from exactdice.engine.terms.pools import (
    Copies,
    Dice,
    Keep,
    Pool,
    Rolled,
    Union,
    Value,
    as_pool,
    copies_in,
    keep,
    members_of,
    parts_of,
    shown,
    union,
    window,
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
    return _from_members(statistic, pool) or (pool.endless and _past_enough(statistic, pool)) or Stat(statistic, pool)


def size_of(pool: Term) -> Term:
    if isinstance(pool, Pool) and pool.safe and pool.fewest == pool.most:
        return Const(pool.fewest)
    if isinstance(pool, Different):
        return stat(Distinct(), pool.pool)
    return stat(Count(EVERYTHING), pool)


def _of_known(statistic: Statistic, pool: Pool) -> Term:
    members = members_of(pool)
    lying = [member for member in members if type(member) is Dice]
    if isinstance(statistic, Additive) and len(lying) == len(members):
        return Const(sum([statistic.score(member.face) * member.count for member in lying]))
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
    elif isinstance(statistic, Count) and value.sort == NUMBER:
        score = test(value, statistic.setting)
    else:
        return None
    if score.safe and count.high > 1:
        return product([count, score])
    return choice(test(count, _SOME), product([count, score]) if count.high > 1 else score, ZERO)


def _extreme_member(pool: Keep) -> Term | None:
    """The highest or lowest die of several members, from each member's own."""
    base, highest = pool.pool, pool.leaves_highest
    if pool.drops or isinstance(base, Keep):
        if pool.fewest != 1 or window(pool).base.fewest != window(pool).base.most:
            return None
        base, skip, _ = window(pool)
        if 0 < skip < base.fewest - 1:
            return None
        highest = skip == 0
    rivals = [_rival(member, highest) for member in members_of(base)]
    known = [rival for rival in rivals if rival]
    if len(known) < len(rivals) or (base.endless and any(member.most != 1 for member in members_of(base))):
        return None
    sure = [value for present, value in known if present is ONE]
    loser = base.low if highest else base.high
    if len(sure) == len(known):
        return extreme(sure, highest)
    if isinstance(loser, float) and not sure:
        return None
    # A member without dice stands in with a value that cannot win.
    absent = sure[0] if isinstance(loser, float) else Const(loser)
    best = extreme([choice(present, value, absent) for present, value in known], highest)
    if base.fewest or absent is ZERO:
        return best
    return choice(any_of([present for present, _ in known]), best, ZERO)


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


def _rival(member: Pool, highest: bool) -> tuple[Term, Term] | None:
    """Whether a member has a die, and its best one."""
    if copies := copies_in(member):
        return test(copies.count, _SOME), copies.value
    if member.fewest == member.most == 1:
        return ONE, stat(TOTAL, member)
    if not member.sweepable:
        return None
    return test(stat(Count(EVERYTHING), member), _SOME), stat(TOTAL, keep(member, "kh" if highest else "kl", 1))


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
        return extreme([found, *(stat(Scoring(((face, 1),)), pool) for face in faces)], True)
    if not isinstance(statistic, Additive):
        return found
    further = [extreme([difference(part.number, enough), ZERO], True) for part in growing]
    return linear([(1, found), *zip(map(statistic.score, faces), further)])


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
