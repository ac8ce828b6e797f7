"""The operations on pools, labels and tuples, for the operands that they usually get.

Each gives None for any others. Those are lowered as they would be outside a game, which knows every meaning and every
message, and is a hundred times slower.
"""

from collections.abc import Callable
from functools import partial
from operator import add
from typing import Any

from exactdice import limits
from exactdice.algebra.outcomes import Labels, Tuple
from exactdice.engine.games.evaluation.columns import tidy
from exactdice.engine.lowering.operations import KEEPS, condition_of
from exactdice.engine.terms.deferred import Known
from exactdice.engine.terms.known_pools import KnownPool, cancelled, kept, pool_of
from exactdice.engine.terms.statistics import STATISTICS
from exactdice.engine.terms.terms import Const, Fail
from exactdice.language.core import forms
from exactdice.language.words import COMPARISONS, EQUALITIES, Relation
from exactdice.memo import Memo

_DIE_SECONDS = 1e-7
_JOINED_SECONDS = 8e-7
_DIE_BYTES = 100  # With the copies that tables of results hold.
_MANY_DICE = 100  # Fewer are paid for with their state.

_ONE_FACE = (forms.Condition(Relation.EQUAL), forms.Condition(None, (True,)))

Shortcut = Callable[..., Any]


def shortcut_for(form: forms.Operation) -> Shortcut | None:
    match form:
        case forms.Total():
            return _total
        case forms.Member():
            return partial(_member, *form.setting)
        case forms.Compare(_, (relation,)) if relation in EQUALITIES:
            return partial(_equality, relation)
        case forms.Statistic(_, name):
            return _size if name == "size" else partial(_statistic, name)
        case forms.Count(_, condition):
            count = partial(_count, Memo(partial(_scores, condition)))
            return partial(_count_of_face, count) if condition in _ONE_FACE else count
        case forms.PoolFunction(_, name) if name in KEEPS:
            return partial(_keep, name)
        case forms.Function(_, name) | forms.PoolFunction(_, name):
            return _BY_NAME.get(name)
    return None


def _is_pool(value: Any) -> bool:
    return isinstance(value, KnownPool)


def _is_plain(value: Any) -> bool:
    """A pool that knows its die, for a reroll, is left to the lowering wherever the result may know it too."""
    return type(value) is KnownPool


def _holds_numbers(pool: Any) -> bool:
    # Labels and tuples sort after all numbers.
    return _is_pool(pool) and not (pool and isinstance(pool[-1], tuple))


def _has_order(pool: Any) -> bool:
    return _is_pool(pool) and Labels not in map(type, pool)


def _is_whole(value: Any, least: int) -> bool:
    return isinstance(value, int) and value >= least


def _total(pool: Any) -> Any:
    if not isinstance(pool, KnownPool):
        return pool  # A failure, or a pool of which a state holds only the total.
    if len(pool) == 1:
        return pool[0]
    return sum(pool) if _holds_numbers(pool) else None


def _member(index: int, length: int, whole: Any) -> Any:
    return whole[index + 1] if type(whole) is Tuple and len(whole) == length + 1 else None


def _equality(relation: Relation, left: Any, right: Any) -> bool | None:
    return None if Fail in (type(left), type(right)) else COMPARISONS[relation](left, right)


def _size(pool: Any) -> int | None:
    return len(pool) if _is_pool(pool) else None


def _statistic(name: str, pool: Any, *sizes: Any) -> Any:
    statistic = STATISTICS[name]
    fits = _holds_numbers(pool) if statistic.needs_numbers else _is_pool(pool)
    if not fits or statistic.can_fail or not all(_is_whole(size, 1) for size in sizes):
        return None
    return statistic(*map(int, sizes)).of(pool)


def _scores(condition: forms.Condition, bounds: tuple[Any, ...]) -> Memo[Any, Any] | None:
    """What each face adds to a count."""
    if Fail in map(type, bounds):
        return None
    known: Known = {Const(bound): tidy(bound) for bound in bounds}
    return Memo(condition_of(condition, list(map(Const, bounds))).wanted(known).score)


def _count(scores: Memo[tuple[Any, ...], Memo[Any, Any] | None], pool: Any, *bounds: Any) -> Any:
    # Only single labels and tuples are sought among faces that are no numbers; an order would need a check.
    seeks_label = len(bounds) == 1 and isinstance(bounds[0], tuple)
    fits = _is_pool(pool) if seeks_label else _holds_numbers(pool)
    score = scores[bounds] if fits else None
    return None if score is None else sum(map(score.__getitem__, pool))


def _count_of_face(otherwise: Shortcut, pool: Any, face: Any) -> Any:
    if type(face) is int and type(pool) is KnownPool and (not pool or type(pool[-1]) is int):
        return pool.count(face)
    return otherwise(pool, face)


def _keep(mode: str, pool: Any, number: Any) -> KnownPool | None:
    return (
        KnownPool(kept(pool, mode, number)) if _is_plain(pool) and _has_order(pool) and _is_whole(number, 0) else None
    )


def _highest(pool: Any, rank: Any) -> Any:
    return pool[-rank] if _has_order(pool) and _is_whole(rank, 1) and rank <= len(pool) else None


def _lowest(pool: Any, rank: Any) -> Any:
    return pool[rank - 1] if _has_order(pool) and _is_whole(rank, 1) and rank <= len(pool) else None


def _record(*members: Any) -> Tuple:
    """A tuple that holds a failure like any other member."""
    return Tuple.of(map(tidy, members))


def _tuple(*members: Any) -> Tuple | None:
    return None if Fail in map(type, members) else _record(*members)


def _any(pool: Any) -> bool | None:
    return 1 in pool if _is_pool(pool) and {0, 1}.issuperset(pool) else None


def _all(pool: Any) -> bool | None:
    return 0 not in pool if _is_pool(pool) and {0, 1}.issuperset(pool) else None


def _pool(*members: Any) -> KnownPool | None:
    faces: list[Any] = []
    for member in members:
        kind = type(member)
        if kind is KnownPool:
            faces += member
        elif kind is int or kind is Tuple:
            faces.append(member)
        elif isinstance(member, KnownPool | Fail):
            return None
        else:
            faces.append(tidy(member))
    if len(faces) > _MANY_DICE:
        limits.spend(len(faces) * _DIE_SECONDS, len(faces) * _DIE_BYTES)
    return pool_of(faces)


def joined_pools(first: list[Any], second: list[Any]) -> list[Any] | None:
    """`pool(a, b)` for whole columns of small pools, such as the dice held and the dice rolled."""
    if {*map(type, first), *map(type, second)} != {KnownPool}:
        return None
    if max(map(len, first)) + max(map(len, second)) > _MANY_DICE:
        return None
    limits.spend(len(first) * _JOINED_SECONDS)
    return list(map(KnownPool, map(sorted, map(add, first, second))))


def _faces(pool: Any) -> KnownPool | None:
    return KnownPool(dict.fromkeys(pool)) if _is_plain(pool) else None


def _without(pool: Any, cancelling: Any) -> KnownPool | None:
    return KnownPool(cancelled(pool, cancelling)) if _is_plain(pool) and _is_pool(cancelling) else None


def _pairs(left: Any, right: Any) -> KnownPool | None:
    if not _has_order(left) or not _has_order(right):
        return None
    return KnownPool(sorted(map(_record, reversed(left), reversed(right))))


_BY_NAME: dict[str, Shortcut] = {
    "highest": _highest,
    "lowest": _lowest,
    "tuple": _tuple,
    "record": _record,
    "any": _any,
    "all": _all,
    "pool": _pool,
    "faces": _faces,
    "without": _without,
    "pairs": _pairs,
}
