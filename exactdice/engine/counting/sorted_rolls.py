"""Every sorted roll of like dice, listed one by one.

Sorted rolls never merge, so the sweep gains nothing here, and it would copy each partial roll once for every face.
"""

from collections.abc import Iterator, Sequence
from math import comb
from typing import Any

from exactdice import limits
from exactdice.algebra.die import Die

_LISTED_ROLL = 1e-6  # Seconds to list one roll,
_USED_ROLL = 3e-6  # and at least so many to list it and do anything with it.
_ROLL_BYTES = 120  # Apart from its dice.
_DIE_BYTES = 8
_MOST_COUNTED = 200  # With more dice and more faces than this, the rolls are countless.
_COUNTLESS = 10**100


def number_of_rolls(count: int, sides: int) -> float:
    """How many sorted rolls there are, or some countless number if there are more than that."""
    if min(count, sides) > _MOST_COUNTED:
        return float(_COUNTLESS)
    return float(min(comb(count + sides - 1, count), _COUNTLESS))


def sorted_rolls(count: int, die: Die, descending: bool) -> list[tuple[tuple[Any, ...], int]]:
    """Each sorted roll with its ways. The rolls come in the same order as the dice of a roll do.

    >>> sorted_rolls(2, Die((1, 6), (2, 1), 3), descending=True)
    [((6, 6), 1), ((6, 1), 4), ((1, 1), 4)]
    """
    number = number_of_rolls(count, die.sides)
    limits.foresee(number * _USED_ROLL, number * (_ROLL_BYTES + _DIE_BYTES * count))
    limits.spend(number * _LISTED_ROLL * (1 + count / 10))
    faces = sorted([(face, int(weight)) for face, weight in die.table().items()], reverse=descending)
    return list(_depth_first(faces, count))


def _depth_first(faces: Sequence[tuple[Any, int]], count: int) -> Iterator[tuple[tuple[Any, ...], int]]:
    last_place = len(faces) - 1
    stack: list[tuple[tuple[Any, ...], int, int]] = [((), 1, 0)]
    while stack:
        roll, ways, place = stack.pop()
        left = count - len(roll)
        if not left:
            yield roll, ways
            continue
        face, weight = faces[place]
        fewest = left if place == last_place else 0  # The last face takes all the dice that are left.
        for showing in range(fewest, left + 1):
            stack.append((roll + (face,) * showing, ways * comb(left, showing) * weight**showing, place + 1))
