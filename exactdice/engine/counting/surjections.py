"""Distinct faces and straights of fair dice. They depend only on which faces show.

Of the x**n rolls on x faces, those that show each of r given faces number the r-th backward difference of x**n.
With x = r they are the surjections from the dice onto those faces.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import comb, log, log2
from operator import sub

from exactdice import costs, limits
from exactdice.algebra.integers import big, choose, power
from exactdice.engine.counting.integer_types import integer_for

_STRAIGHT_TERM = 1e-6  # Seconds for one term of the inclusion and exclusion, apart from its arithmetic.


def surjections(dice: int, sides: int) -> list[int]:
    """For j = 0, 1, ...: the rolls that show exactly j given faces.

    >>> [int(ways) for ways in surjections(3, 6)]
    [0, 1, 6, 6]
    """
    limits.spend(*costs.surjections(dice, sides))
    row = [power(big(j), dice) for j in range(min(dice, sides) + 1)]
    differences = []
    while row:
        differences.append(row[0])
        row = list(map(sub, row[1:], row))
    return differences


def distinct(dice: int, sides: int) -> list[int]:
    """The rolls with exactly j = 0, 1, ... different faces.

    >>> [int(ways) for ways in distinct(3, 6)]
    [0, 6, 90, 120]
    """
    return [choose(sides, j) * ways for j, ways in enumerate(surjections(dice, sides))]


def distinct_at_least(dice: int, sides: int, least: int) -> int:
    """The rolls with at least this many different faces, by inclusion and exclusion over the faces allowed.

    >>> int(distinct_at_least(3, 6, 2))
    210
    """
    if least > min(dice, sides):
        return 0
    limits.spend(*costs.distinct_at_least(dice, sides, least))
    fewer = 0
    for allowed in range(least):
        short_by = least - 1 - allowed
        times = (-1) ** (short_by % 2) * choose(sides, allowed) * choose(sides - allowed - 1, short_by)
        fewer += times * power(big(allowed), dice)
    return power(big(sides), dice) - fewer


def straight_cost(dice: int, sides: int, lengths: Sequence[int]) -> costs.Price:
    """The price of `straight_at_least`."""
    return _price_of_straight_at_least(dice, sides, len(lengths), lengths[0], lengths[-1])


def straight_at_least(dice: int, sides: int, lengths: Sequence[int]) -> list[int]:
    """For each of some rising lengths, the rolls of at least one die that have a straight at least that long.

    A straight of length L begins where L faces show and the face before them does not. Inclusion and exclusion
    picks i such beginnings, which makes r = i L faces show. There are C(s - r, i) choices that forbid i faces, and
    C(s - r, i - 1) that start at the lowest face and so forbid one fewer.

    >>> [int(ways) for ways in straight_at_least(3, 6, [2, 3])]
    [126, 24]
    """
    limits.spend(*straight_cost(dice, sides, lengths))
    most_shown = min(dice, sides)
    possible = [length for length in lengths if 2 <= length <= most_shown]
    ways_by_length = _straights(dice, sides, possible) if possible else {}
    for length in lengths:
        if length < 2:
            ways_by_length[length] = power(big(sides), dice)
    return [ways_by_length.get(length, 0) for length in lengths]


def _straights(dice: int, sides: int, lengths: list[int]) -> dict[int, int]:
    """The sums of `straight_at_least`, for lengths that can occur. All lengths share one table of differences."""
    shortest, longest = lengths[0], lengths[-1]
    lengths_dividing = defaultdict(list)
    for length in lengths:
        for shown in range(length, min(dice, sides) + 1, length):
            lengths_dividing[shown].append(length)
    most_shown = max(lengths_dividing)
    # row[f - skipped] is the rolls that avoid f given faces, and show each of `shown` others.
    most_forbidden = min(sides, most_shown + most_shown // shortest)
    integer = integer_for(dice * log2(sides))
    row = [power(integer(sides - forbidden), dice) for forbidden in range(most_forbidden + 1)]
    skipped = 0
    ways_by_length = dict.fromkeys(lengths, 0)
    for shown in range(1, most_shown + 1):
        row = list(map(sub, row, row[1:]))
        if row and skipped < shown // longest - 1:
            # From here on, every term forbids more faces than the first entry does.
            del row[0]
            skipped += 1
        for length in lengths_dividing[shown]:
            straights = shown // length
            for forbidden in (straights - 1, straights):
                if forbidden <= sides - shown:
                    term = comb(sides - shown, forbidden) * row[forbidden - skipped]
                    ways_by_length[length] += term if straights % 2 else -term
    return ways_by_length


def _price_of_straight_at_least(dice: int, sides: int, lengths: int, shortest: int, longest: int) -> costs.Price:
    """For so many lengths, from the shortest to the longest."""
    shortest, longest = max(shortest, 2), max(longest, 2)
    rows = min(dice, sides)
    bits = dice * log2(sides)
    width = min(sides, rows + rows // shortest) + 1
    differences = rows * (width - rows / 2 - rows / longest / 2)
    terms = rows * min(lengths / shortest, log(rows) + 1)
    each_term = _STRAIGHT_TERM + 4 * limits.multiplying(bits, rows / shortest * log2(sides) / 2)
    seconds = width * limits.multiplying(bits, bits) + differences * limits.adding(bits) + terms * each_term
    return seconds, limits.storing(2 * width + lengths, bits)
