"""Pools whose dice are known, as their faces from low to high, and what the notation makes of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from math import comb, prod
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.outcomes import Labels, Tuple
from exactdice.language.places import Place

_FEW_CANCELLING = 8  # So few are each sought among the dice.

Cards = tuple[tuple[Any, int], ...]  # Each face with its copies, rising.


class KnownPool(tuple[Any, ...]):
    """A pool as a value, such as an argument of a game."""

    __slots__ = ()


def pool_of(faces: list[Any]) -> KnownPool:
    """Labels and tuples are sorted as plain tuples, which needs no call into Python."""
    if faces and isinstance(faces[0], tuple) and {Labels, Tuple}.issuperset(map(type, faces)):
        return KnownPool(sorted(faces, key=tuple))
    return KnownPool(sorted(faces))


def kept(faces: Sequence[Any], mode: str, number: int) -> Sequence[Any]:
    """The dice that "kh", "kl", "dh" or "dl" leaves.

    >>> kept([1, 3, 4, 6], "dl", 1), kept([1, 3], "kh", 5)
    ([3, 4, 6], [1, 3])
    """
    left = max(len(faces) - number, 0) if mode in ("dh", "dl") else min(number, len(faces))
    return faces[len(faces) - left :] if mode in ("kh", "dl") else faces[:left]


def cancelled(faces: Sequence[Any], cancelling: Sequence[Any]) -> list[Any]:
    """The dice that are left when each cancelling die takes away one that equals it.

    >>> cancelled([1, 3, 3, 6], [2, 3])
    [1, 3, 6]
    """
    left = list(faces)
    if len(cancelling) > _FEW_CANCELLING:
        return list((Counter(faces) - Counter(cancelling)).elements())
    for face in cancelling:
        if face in left:
            left.remove(face)
    return left


def runs_in(faces: Sequence[Any]) -> Iterator[KnownPool]:
    """Each longest run of consecutive faces.

    >>> list(runs_in([1, 2, 2, 4]))
    [(1, 2), (4,)]
    """
    present = dict.fromkeys(faces)
    for face in present:
        if face - 1 not in present:
            run = [face]
            while run[-1] + 1 in present:
                run.append(run[-1] + 1)
            yield KnownPool(run)


def cards_of(faces: Sequence[Any]) -> Cards:
    return tuple(Counter(faces).items())


def subsets_of(cards: Cards, size: int | None, seconds_each: float) -> dict[KnownPool, int]:
    """The different choices of so many dice, or of any number, each with the ways to make it.

    >>> subsets_of(cards_of([1, 1, 5]), 2, 0)
    {(1, 5): 2, (1, 1): 1}
    """
    if size is None:
        return _all_subsets(cards, seconds_each)
    if size == 1:
        refuse_too_many(len(cards), seconds_each)
        return {KnownPool([face]): copies for face, copies in reversed(cards)}
    faces, copies = [face for face, _ in cards], [count for _, count in cards]
    subsets = {}
    for taken in _choices(copies, size, seconds_each):
        subsets[KnownPool(chain.from_iterable(map(repeat, faces, taken)))] = prod(map(comb, copies, taken))
    return subsets


def _all_subsets(cards: Cards, seconds_each: float) -> dict[KnownPool, int]:
    """Face by face, each subset so far goes on with each number of that face's copies. The smallest come first.

    >>> _all_subsets(cards_of([1, 1, 5]), 0)
    {(): 1, (5,): 1, (1,): 2, (1, 5): 2, (1, 1): 1, (1, 1, 5): 1}
    """
    refuse_too_many(min(prod([copies + 1 for _, copies in cards]), 10**30), seconds_each)
    subsets: dict[tuple[Any, ...], int] = {(): 1}
    for face, copies in cards:
        options = [((face,) * taken, comb(copies, taken)) for taken in range(copies + 1)]
        subsets = {begun + more: ways * picks for begun, ways in subsets.items() for more, picks in options}
    return {KnownPool(subset): subsets[subset] for subset in sorted(subsets, key=len)}


def _choices(copies: Sequence[int], size: int, seconds_each: float) -> list[tuple[int, ...]]:
    """The ways to take so many in all, and no more of each than its copies.

    >>> _choices([2, 1], 2, 0)
    [(1, 1), (2, 0)]
    """
    # The choices are counted first, by their size, so that too many are refused before any is listed.
    ways = [1] + [0] * min(size, sum(copies))
    limits.spend(len(copies) * len(ways) * min(max(copies, default=0) + 1, len(ways)) * costs.KNOWN_DIE_LISTED)
    for count in copies:
        ways = [sum(ways[max(taken - count, 0) : taken + 1]) for taken in range(len(ways))]
    if size >= len(ways):
        return []
    refuse_too_many(min(ways[size], 10**30), seconds_each)
    begun: list[tuple[tuple[int, ...], int]] = [((), size)]  # What has been taken, and how many are still wanted.
    later = sum(copies)
    for count in copies:
        later -= count
        begun = [
            ((*taken, more), wanted - more)
            for taken, wanted in begun
            for more in range(max(wanted - later, 0), min(count, wanted) + 1)
        ]
    return [taken for taken, _ in begun]


def refuse_too_many(count: float, seconds_each: float) -> None:
    """Refuse a `for` over so many values, if that is past the limits."""
    limits.foresee(count * seconds_each)
    limits.check(int(count), limits.TERMS, "values of a `for`")


def whole_range(low: Any, high: Any, place: Place, seconds_each: float) -> range:
    if type(low) is not int or type(high) is not int:
        raise place.bad_loop_range()
    refuse_too_many(min(high - low + 1, 10**30), seconds_each)
    return range(low, high + 1)
