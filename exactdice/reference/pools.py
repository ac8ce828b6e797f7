"""The definition of each way to make one pool from another, for sorted rolls."""

from collections import Counter
from fractions import Fraction
from itertools import accumulate
from math import comb

from exactdice.language.places import Place
from exactdice.reference.chances import Chances, mapped, sure, then
from exactdice.reference.settings import charge_for_listing
from exactdice.reference.values import Roll, SymbolCounts, TupleValue, Value, needed_number, shown


def ranked(place: Place, needed_by: str, roll: Roll) -> Roll:
    """A roll whose order is about to matter."""
    for face in roll:
        if isinstance(face, SymbolCounts):
            raise place.no_order(shown(face), needed_by)
    return roll


def faces(roll: Roll) -> Roll:
    return tuple(dict.fromkeys(roll))


def without(roll: Roll, cancelling: Roll) -> Roll:
    """The dice that are left when each cancelling die removes one equal to it.

    >>> without((1, 1, 2, 3), (1, 3, 4))
    (1, 2)
    """
    return tuple((Counter(roll) - Counter(cancelling)).elements())


def pairs(place: Place, left: Roll, right: Roll) -> Roll:
    from_highest = [reversed(ranked(place, "`pairs`", roll)) for roll in (left, right)]
    return tuple(sorted(map(TupleValue, zip(*from_highest))))


def runs(place: Place, needed_by: str, roll: Roll) -> list[Roll]:
    """Each run of consecutive faces that cannot be made longer.

    >>> runs(Place("", 0), "`runs`", (1, 2, 2, 3, 5))
    [(1, 2, 3), (5,)]
    """
    showing = {needed_number(face, place, needed_by) for face in roll}
    longest_runs = []
    for first in sorted(showing - {face + 1 for face in showing}):
        length = 1
        while first + length in showing:
            length += 1
        longest_runs.append(tuple(first + step for step in range(length)))
    return longest_runs


def subsets(roll: Roll, size: int) -> dict[Roll, int]:
    """Each choice of so many of the dice, and the number of ways to make it.

    >>> subsets((1, 1, 2), 2)
    {(1, 2): 2, (1, 1): 1}
    """
    if size > len(roll):
        return {}
    showing = Counter(roll)
    charge_for_listing(_different_choices(showing, size))
    chosen: dict[Roll, int] = {(): 1}
    left = len(roll)
    for face, times in showing.items():
        left -= times
        charge_for_listing(len(chosen))
        longer = {}
        for hand, ways in chosen.items():
            wanted = size - len(hand)
            # Take enough of this face that the dice left can still fill the hand.
            for taken in range(max(0, wanted - left), min(times, wanted) + 1):
                longer[hand + (face,) * taken] = ways * comb(times, taken)
        chosen = longer
    return chosen


def every_subset(roll: Roll) -> dict[Roll, int]:
    charge_for_listing(2 ** len(roll))
    return {hand: ways for size in range(len(roll) + 1) for hand, ways in subsets(roll, size).items()}


def _different_choices(showing: Counter[object], size: int) -> int:
    """How many different hands of this size a roll holds, counted without listing them.

    >>> _different_choices(Counter([1, 1, 2, 3]), 2)  # 11, 12, 13 and 23.
    4
    """
    charge_for_listing(len(showing) * size)
    of_size = [1] + [0] * size
    for times in showing.values():
        below = [0, *accumulate(of_size)]
        of_size = [below[dice + 1] - below[max(0, dice - times)] for dice in range(size + 1)]
    return of_size[size]


def drawn(place: Place, count: int, roll: Roll) -> Chances:
    """The chance of each hand that is drawn from a roll without replacement."""
    if count > len(roll):
        raise place.overdrawn(count, len(roll))
    hands = subsets(roll, count)
    total = comb(len(roll), count)
    return {hand: Fraction(ways, total) for hand, ways in hands.items()}


def orders_of(roll: Roll) -> Chances:
    """Like dice are as likely to have fallen in one order as in any other."""
    if not roll:
        return sure(())

    def starting_with(face: Value) -> Chances:
        rest = list(roll)
        rest.remove(face)
        return mapped(orders_of(tuple(rest)), lambda order: (face, *order))

    return then({face: Fraction(times, len(roll)) for face, times in Counter(roll).items()}, starting_with)
