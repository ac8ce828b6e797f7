"""The definition of each way to make one pool from another, for sorted rolls."""

from collections import Counter
from fractions import Fraction
from itertools import accumulate
from math import comb

from exactdice.language.places import Place
from exactdice.reference.chances import Chances
from exactdice.reference.settings import charge_for_listing
from exactdice.reference.values import Marks, Members, Roll, needed_number, shown


def ranked(place: Place, user: str, roll: Roll) -> Roll:
    """A roll whose order is about to matter."""
    for face in roll:
        if isinstance(face, Marks):
            raise place.no_order(shown(face), user)
    return roll


def faces(roll: Roll) -> Roll:
    return tuple(dict.fromkeys(roll))


def without(roll: Roll, cancelling: Roll) -> Roll:
    return tuple((Counter(roll) - Counter(cancelling)).elements())


def pairs(place: Place, left: Roll, right: Roll) -> Roll:
    from_highest = [reversed(ranked(place, "`pairs`", roll)) for roll in (left, right)]
    return tuple(sorted(map(Members, zip(*from_highest))))


def runs(place: Place, user: str, roll: Roll) -> list[Roll]:
    showing = {needed_number(face, place, user) for face in roll}
    found = []
    for first in sorted(showing - {face + 1 for face in showing}):
        length = 1
        while first + length in showing:
            length += 1
        found.append(tuple(first + step for step in range(length)))
    return found


def subsets(roll: Roll, size: int) -> dict[Roll, int]:
    """Each choice of so many of the dice, and the number of ways to make it."""
    if size > len(roll):
        return {}
    showing = Counter(roll)
    charge_for_listing(_different_choices(showing, size))
    chosen: dict[Roll, int] = {(): 1}
    left = len(roll)
    for face, times in showing.items():
        left -= times
        charge_for_listing(len(chosen))
        chosen = {
            hand + (face,) * taken: ways * comb(times, taken)
            for hand, ways in chosen.items()
            for taken in range(max(0, size - len(hand) - left), min(times, size - len(hand)) + 1)
        }
    return chosen


def every_subset(roll: Roll) -> dict[Roll, int]:
    charge_for_listing(2 ** len(roll))
    return {hand: ways for size in range(len(roll) + 1) for hand, ways in subsets(roll, size).items()}


def _different_choices(showing: Counter[object], size: int) -> int:
    charge_for_listing(len(showing) * size)
    of_size = [1] + [0] * size
    for times in showing.values():
        below = [0, *accumulate(of_size)]
        of_size = [below[dice + 1] - below[max(0, dice - times)] for dice in range(size + 1)]
    return of_size[size]


def drawn(place: Place, count: int, roll: Roll) -> Chances:
    if count > len(roll):
        raise place.overdrawn(count, len(roll))
    hands = subsets(roll, count)
    total = comb(len(roll), count)
    return {hand: Fraction(ways, total) for hand, ways in hands.items()}
