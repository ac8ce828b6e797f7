"""The recipes of pools that are listed, paired or drawn."""

from math import inf

from exactdice import costs, limits
from exactdice.algebra.outcomes import TUPLE
from exactdice.algebra.ranges import EVERYTHING, compared
from exactdice.engine.terms import pools
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.hands import as_deck
from exactdice.engine.terms.known_pools import whole_range
from exactdice.engine.terms.pools import Dice, Pool, several, union
from exactdice.engine.terms.settings import Face, Setting
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import Count, SortedRoll
from exactdice.engine.terms.terms import Const, Fail, Term, extreme, failed, test
from exactdice.engine.terms.totals import total_of
from exactdice.engine.terms.values import tupled
from exactdice.language.places import Place


class Copying(Recipe):
    """`1..13:4` or `'gold':5` in a group. A single value is held, and a range is a setting."""

    def __init__(self, face: Face) -> None:
        self.face = face
        self.settings = (face.weight.term,) if face.last is None else (face.weight.term, face.first, face.last)

    def build(self, known: Known, *held: Term) -> Term:
        face = self.face
        copies = face.weight.whole(known, "the number of copies")
        if face.last is None:
            return failed(held) or several(Const(copies), *held)
        listed = whole_range(known[face.first], known[face.last], face.place, costs.LOOP_ITEM)
        return union([pools.showing(value, copies) for value in listed] if copies else [])


def paired(left: Term, right: Term, place: Place) -> Term:
    """The pool of tuples that sets highest against highest, and so on down, until either pool ends."""
    if not isinstance(left, Pool):
        return left
    if not isinstance(right, Pool):
        return right
    count = extreme([stat(Count(EVERYTHING), left), stat(Count(EVERYTHING), right)], highest=False)
    if count.high == inf or not left.sweepable or not right.sweepable:
        return deferred(_Pairing(count, place), left, right)
    return _pairs(left, right, count, place)


def _pairs(left: Term, right: Term, count: Term, place: Place) -> Term:
    limits.check(int(count.high), limits.TERMS // 20, "pairs")
    pairs = []
    for rank in range(1, int(count.high) + 1):
        dice = [total_of(pools.keep(pools.keep(pool, "kh", rank), "dh", rank - 1), place) for pool in (left, right)]
        pairs.append(several(test(count, compared(">=", rank)), tupled(dice)))
    return union(pairs)


class _Pairing(Recipe):
    """Pairs that wait for their number."""

    sorts = TUPLE

    def __init__(self, count: Term, place: Place) -> None:
        self.count, self.place, self.settings = count, place, (count,)

    def build(self, known: Known, *held: Term) -> Term:
        left, right = held
        return _pairs(left, right, Const(known[self.count]), self.place)


class Drawing(Recipe):
    """`draw(n, pool)`. The pool is `unseen` if nothing else looks at it."""

    def __init__(self, bit: int, count: Setting, unseen: bool) -> None:
        self.bits, self.count, self.unseen, self.settings = bit, count, unseen, (count.term,)

    def build(self, known: Known, *held: Term) -> Term:
        (pool,) = held
        count = self.count.whole(known, "the number to draw")
        return self.from_pool(count, pool) if isinstance(pool, Pool) else pool

    def from_pool(self, count: int, pool: Pool) -> Term:
        if deck := as_deck(pool):
            if count > deck.size:
                return Fail(str(self.count.place.overdrawn(count, deck.size)))
            return pool if count == deck.size else deck.hand(self.bits, count)
        if self.unseen and isinstance(pool, Dice) and count <= pool.count:
            # Any few of like dice are like dice.
            return pools.dice(pool.rolls, count, pool.die)
        return deferred(DrawingFromRoll(self, count, pool))


class DrawingFromRoll(Recipe):
    """A draw from dice, which waits until all their faces are known."""

    def __init__(self, drawing: Drawing, count: int, pool: Pool) -> None:
        self.drawing, self.count, self.bits, self.sorts = drawing, count, drawing.bits, pool.sort
        self.pool, self.settings = pool, (stat(SortedRoll(), pool),)

    def build(self, known: Known, *held: Term) -> Term:
        (roll,) = known.values()
        return self.drawing.from_pool(self.count, pools.as_pool(pools.rolled_as(roll)))
