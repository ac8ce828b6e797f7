"""Tables of chances, and the ways to follow one roll by another."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from math import comb
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.errors import UndefinedError

_ENUMERATED_DIE_SECONDS = 2e-8  # The price of sorting a roll, for each of its dice.

Chances = dict[Any, Fraction]  # An outcome is a Value, a SetSizes, a Roll or a Failure.

_MANY = 200  # With this many dice and this many faces, the number of rolls is not worth working out.
COUNTLESS = 10**100  # Stands for any number of rolls that no limit allows, and still fits a float.


class FailedRoll(NamedTuple):
    """An error as an outcome. It does no harm unless the question comes to depend on it."""

    message: str


def sure(value: Any) -> Chances:
    return {value: Fraction(1)}


def then(chances: Chances, follow: Callable[[Any], Chances]) -> Chances:
    """The law of total probability: each outcome leads to the chances that `follow` gives for it.

    Toss a coin, and on heads toss it again:

    >>> coin = {0: Fraction(1, 2), 1: Fraction(1, 2)}
    >>> dict(then(coin, lambda heads: coin if heads else sure(0)))
    {0: Fraction(3, 4), 1: Fraction(1, 4)}
    """
    mixture: Chances = defaultdict(Fraction)
    for done, (value, chance) in enumerate(chances.items()):
        before = limits.spent()
        try:
            following = sure(value) if isinstance(value, FailedRoll) else follow(value)
        except UndefinedError as error:
            following = sure(FailedRoll(str(error)))
        limits.spend(len(following) * costs.ENUMERATED_OUTCOME_SECONDS)
        if done == 1:
            # The work on the second outcome foretells that on the rest, which is taken to be at least half as much.
            limits.foresee((limits.spent() - before) * len(chances) / 2)
        for result, share in following.items():
            mixture[result] += chance * share
    limits.foresee(0, len(mixture) * costs.ENUMERATED_OUTCOME_BYTES)
    return mixture


def attempted(roll: Callable[[], Chances]) -> Chances:
    """The chances that `roll` gives, or its error as a Failure."""
    try:
        return roll()
    except UndefinedError as error:
        return sure(FailedRoll(str(error)))


def mapped(chances: Chances, change: Callable[[Any], Any]) -> Chances:
    return then(chances, lambda value: sure(change(value)))


def paired(left: Chances, right: Chances, join: Callable[[Any, Any], Any]) -> Chances:
    """The chances of join(a, b) for independent a and b."""
    return then(left, lambda a: then(right, lambda b: sure(join(a, b))))


def folded(parts: Iterable[Chances], join: Callable[[Any, Any], Any], start: Any) -> Chances:
    """The values of independent parts, joined one by one onto `start`."""
    so_far = sure(start)
    for part in parts:
        so_far = paired(so_far, part, join)
    return so_far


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
    """So many independent rolls of a pool, as one sorted roll.

    >>> dict(copies({(1,): Fraction(1, 2), (2,): Fraction(1, 2)}, 2))
    {(1, 1): Fraction(1, 4), (1, 2): Fraction(1, 2), (2, 2): Fraction(1, 4)}
    """
    if count:
        rolls = comb(len(pool) + count, count) if min(count, len(pool)) < _MANY else COUNTLESS
        each = costs.ENUMERATED_OUTCOME_SECONDS + count * _ENUMERATED_DIE_SECONDS
        limits.foresee(min(rolls, COUNTLESS) * len(pool) * each)
    return pooled(pool for _ in range(count))
