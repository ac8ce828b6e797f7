"""Tables of chances, and the ways to follow one roll by another."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.errors import UndefinedError

# Prices, in seconds unless the name or the comment says otherwise.
_ENUMERATED_DIE_SECONDS = 2e-8  # For each die of a roll that is sorted.

Chances = dict[Any, Fraction]  # An outcome is a Value, a Pattern, a Roll or a Failure.

# With so many dice and so many faces, the rolls are past counting.
_MANY, COUNTLESS = 200, 10**100


class Failure(NamedTuple):
    """An error as an outcome. It does no harm unless the question comes to depend on it."""

    message: str


def sure(value: Any) -> Chances:
    return {value: Fraction(1)}


def then(chances: Chances, follow: Callable[[Any], Chances]) -> Chances:
    """The law of total probability: each outcome leads to the chances that `follow` gives for it."""
    found: Chances = defaultdict(Fraction)
    for done, (value, chance) in enumerate(chances.items()):
        before = limits.spent()
        try:
            following = sure(value) if isinstance(value, Failure) else follow(value)
        except UndefinedError as error:
            following = sure(Failure(str(error)))
        limits.spend(len(following) * costs.ENUMERATED_OUTCOME_SECONDS)
        if done == 1:
            # The work on the second outcome foretells that on the rest, which is taken to be at least half as much.
            limits.foresee((limits.spent() - before) * len(chances) / 2)
        for result, share in following.items():
            found[result] += chance * share
    limits.foresee(0, len(found) * costs.ENUMERATED_OUTCOME_BYTES)
    return found


def attempted(roll: Callable[[], Chances]) -> Chances:
    """The chances that `roll` gives, or its error as a Failure."""
    try:
        return roll()
    except UndefinedError as error:
        return sure(Failure(str(error)))


def mapped(chances: Chances, change: Callable[[Any], Any]) -> Chances:
    return then(chances, lambda value: sure(change(value)))


def paired(left: Chances, right: Chances, join: Callable[[Any, Any], Any]) -> Chances:
    """The chances of join(a, b) for independent a and b."""
    return then(left, lambda a: then(right, lambda b: sure(join(a, b))))


def folded(parts: Iterable[Chances], join: Callable[[Any, Any], Any], start: Any) -> Chances:
    """The values of independent parts, joined one by one onto `start`."""
    found = sure(start)
    for part in parts:
        found = paired(found, part, join)
    return found


def side_by_side(parts: Iterable[Chances]) -> Chances:
    """The values of independent parts as a tuple."""
    return folded(parts, lambda values, value: (*values, value), ())


def pooled(pools: Iterable[Chances]) -> Chances:
    """All the dice of independent pools as one roll."""
    return folded(pools, joined, ())


def joined(roll: tuple[Any, ...], more: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(roll) > _MANY:
        limits.spend(len(roll) * _ENUMERATED_DIE_SECONDS)
    return tuple(sorted(roll + more))


def copies(pool: Chances, count: int) -> Chances:
    """So many independent rolls of a pool, as one roll."""
    if count:
        rolls = comb(len(pool) + count, count) if min(count, len(pool)) < _MANY else COUNTLESS
        each = costs.ENUMERATED_OUTCOME_SECONDS + count * _ENUMERATED_DIE_SECONDS
        limits.foresee(min(rolls, COUNTLESS) * len(pool) * each)
    return pooled(pool for _ in range(count))
