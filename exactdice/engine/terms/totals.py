"""Totals and counts of pools whose faces may be of any sort, and the checks that a pool's faces have an order."""

from typing import Any

from exactdice.algebra.die import Die
from exactdice.algebra.outcomes import LABEL, NUMBER, NUMBERS, TUPLE, Labels, as_written, sort_of
from exactdice.algebra.ranges import Ranges, compared, spans
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.operations import filtered
from exactdice.engine.terms.pools import Dice, Exploding, Operation, Pool, Rolled, Value, as_pool
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.symbol_statistics import Heap, SortCount, SymbolCount, Wanted, most_scored
from exactdice.engine.terms.terms import Fail, Term, test
from exactdice.engine.terms.values import Gathered
from exactdice.errors import UndefinedError
from exactdice.language.places import Place

_MOST_FACES_LISTED = 5000  # Of one die, for a `for` to go over its pool face by face.
_MOST_FACES_GUESSED = 200  # The same, where only the bounds of the faces are known.


def possible_faces(pool: Pool) -> list[Any] | None:
    """The rising faces that a pool may show, and perhaps more; None if they are too many or not known."""
    if isinstance(pool, Dice | Rolled) and isinstance(pool.die, Die):
        return list(pool.die.faces) if pool.die.sides <= _MOST_FACES_LISTED else None
    if isinstance(pool, Exploding):
        stopping, exploding = pool.explosion.stopping, pool.explosion.exploding
        if max(stopping.sides, exploding.sides) > _MOST_FACES_LISTED:
            return None
        return sorted([*stopping.faces, *exploding.faces])
    if isinstance(pool, Hand):
        return [face for face, _ in pool.cards]
    if isinstance(pool, Operation):
        parts = [faces for arg in pool.args if (faces := possible_faces(as_pool(arg))) is not None]
        if len(parts) == len(pool.args):
            return pool.faces_from(*parts) if parts else []
    if pool.whole and pool.high - pool.low < _MOST_FACES_GUESSED:
        return list(range(int(pool.low), int(pool.high) + 1))
    return None


def total_of(pool: Term, place: Place) -> Term:
    """What a pool stands for where a single value is needed."""
    if not isinstance(pool, Pool):
        return pool
    if pool.sort == NUMBER:
        return stat(TOTAL, pool)
    if isinstance(pool, Value):
        return pool.inner
    faces = possible_faces(pool) if pool.rolls and pool.most > 1 else None
    if faces is None or any(face != 0 and type(face) is not Labels for face in faces):
        return stat(Heap(place), pool)
    # Every face is blank or has symbols, so the total is one count for each symbol.
    symbols = sorted({symbol for face in faces if face for symbol in face.counts})
    counts = [count_of(pool, Wanted(frozenset([symbol]), spans([]))) for symbol in symbols]
    return Gathered(tuple(symbols), *counts).folded() if counts else stat(Heap(place), pool)


def count_of(pool: Pool, wanted: Wanted) -> Term:
    return stat(SymbolCount((wanted, most_scored(wanted, possible_faces(pool)))), pool)


def dice_in(pool: Pool, ranges: Ranges) -> Term:
    """The number of dice whose whole face, of whatever sort, lies in the ranges."""
    if pool.sort == NUMBER:
        return stat(Count(ranges.among_numbers()), pool)
    return count_of(pool, Wanted(frozenset(), ranges))


class Choosing(Recipe):
    """One of two pools, by an event."""

    def __init__(self, event: Term) -> None:
        self.event, self.settings = event, (event,)

    def build(self, known: Known, *held: Term) -> Term:
        yes, no = held
        return yes if known[self.event] else no


def _example(pool: Pool, sorts: int, otherwise: str) -> str:
    """A face of one of these sorts, for a message."""
    faces = [face for face in possible_faces(pool) or [] if sort_of(face) & sorts]
    return as_written(faces[0]) if faces else otherwise


def _unless_any(count: Term, error: UndefinedError, pool: Pool) -> Term:
    """The pool, which fails in the rolls where the count is not 0."""
    return deferred(Choosing(test(count, compared(">=", 1))), Fail(str(error)), pool)


def with_order(pool: Term, place: Place, needed_by: str) -> Term:
    """A pool whose dice are about to be ranked."""
    if not isinstance(pool, Pool) or not pool.sort & LABEL:
        return pool
    error = place.no_order(_example(pool, LABEL, "that this pool can show"), needed_by)
    return _unless_any(stat(SortCount(LABEL), pool), error, pool)


def of_numbers(pool: Term, place: Place, needed_by: str) -> Term:
    """A pool whose faces must be numbers."""
    if not isinstance(pool, Pool) or pool.sort == NUMBER:
        return pool
    error = place.not_a_number(_example(pool, LABEL | TUPLE, "a label"), needed_by)
    return filtered(_unless_any(stat(SortCount(LABEL | TUPLE), pool), error, pool), NUMBERS)


def each_event(pool: Term, place: Place, needed_by: str) -> Term:
    """A pool whose faces must be 1 or 0."""
    if not isinstance(pool, Pool) or (pool.whole and pool.low >= 0 and pool.high <= 1):
        return pool
    events = spans([(0, 0), (1, 1)])
    others = [face for face in possible_faces(pool) or [] if not events.holds(face)]
    error = place.not_an_event(as_written(others[-1]) if others else "something else", needed_by)
    return filtered(_unless_any(dice_in(pool, events.complement()), error, pool), NUMBERS)
