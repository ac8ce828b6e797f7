"""Counting by integer partitions: list each sorted way to make the result, and weigh it by a multinomial."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from math import exp, factorial, log2, pi, prod, sqrt

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, gather
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, choose, multinomial, power
from exactdice.algebra.rationals import Number

# Seconds for one step, apart from its arithmetic on long integers.
_PARTITION = 4e-6  # To list one partition.
_PARTITION_DIE = 4e-7  # For each die of a sorted roll.
_PATTERN_SET = 5e-7  # For each matching set of a pattern.
_PATTERN_PLACING = 6e-7  # To give one set to one face of a loaded die.

# Estimating the number of partitions.
_PARTITIONS_COUNTED_EXACTLY = 1_000_000  # The number is estimated if it takes more steps than this to count.
_PARTITIONS_FEW_PARTS = 8  # With at most so many parts, the estimate comes from the compositions.
_LARGEST_EXPONENT = 100  # Estimates stop at about e**100, which is past every limit and well within a float.

Pattern = tuple[int, ...]  # The parts of a partition, or the sizes of a roll's matching sets, largest first.


def partitions(number: int, most_parts: int, largest: int) -> Iterator[Pattern]:
    """The partitions of a number into at most `most_parts` parts, none above `largest`, largest part first.

    >>> list(partitions(5, 2, 4))
    [(4, 1), (3, 2)]
    """
    stack: list[tuple[Pattern, int, int]] = [((), number, largest)]
    while stack:
        parts, rest, cap = stack.pop()
        room = most_parts - len(parts)
        if rest == 0:
            yield parts
        elif cap == 1 and rest <= room:
            yield parts + (1,) * rest
        elif room > 0:
            # A smaller part than rest/room would leave more than the later parts can hold.
            smallest = -(-rest // room)
            stack += [((*parts, part), rest - part, part) for part in range(smallest, min(cap, rest) + 1)]


def how_many(number: int, most_parts: int, largest: int) -> float:
    """The number of those partitions: a coefficient of a Gaussian binomial, or for huge sizes an estimate.

    >>> how_many(5, 2, 4)
    2.0
    """
    # A partition's diagram may be transposed, or swapped for its complement in the box.
    most_parts, largest = sorted((min(most_parts, number), min(largest, number)))
    number = min(number, most_parts * largest - number)
    if number < 0:
        return 0.0
    if most_parts < 2:
        return 1.0
    if number * most_parts > _PARTITIONS_COUNTED_EXACTLY:
        return _roughly_how_many(number, most_parts)
    ways = [1] + [0] * number
    for i in range(1, most_parts + 1):
        # Multiply by 1 - x**(largest + i), and divide by 1 - x**i.
        for k in range(number, largest + i - 1, -1):
            ways[k] -= ways[k - largest - i]
        for k in range(i, number + 1):
            ways[k] += ways[k - i]
    return float(min(ways[number], 10**_LARGEST_EXPONENT))


def _roughly_how_many(number: int, most_parts: int) -> float:
    if most_parts <= _PARTITIONS_FEW_PARTS:
        # Nearly every composition has distinct parts.
        return float(choose(number + most_parts, most_parts - 1) // factorial(most_parts))
    # Hardy and Ramanujan's formula for all partitions; 7 is about 4 sqrt(3).
    return exp(min(pi * sqrt(2 * number / 3), _LARGEST_EXPONENT)) / (7 * number)


def repeats(values: Sequence[Number]) -> list[int]:
    """How often each value of a sorted sequence occurs.

    >>> repeats([5, 5, 3, 1, 1, 1])
    [2, 1, 3]
    """
    return [len(list(run)) for _, run in groupby(values)]


def total_cost(dice: int, die: Die, spare: int | None = None) -> float:
    """Seconds for the total that lies `spare` above the least, or for every total."""
    span = int(die.faces[-1] - die.faces[0])
    if spare is not None:
        rolls = how_many(spare, dice, span)
    elif min(dice, span) < _LARGEST_EXPONENT:
        rolls = float(choose(dice + span, dice))
    else:
        rolls = exp(_LARGEST_EXPONENT)
    return _price_of_partitioned_rolls(dice, rolls)


def rolls_with_total(dice: int, die: Die, total: Number) -> Iterator[tuple[tuple[Number, ...], int]]:
    """Each sorted roll with this total, highest face first, and its ways. The faces are whole numbers.

    >>> [(roll, int(ways)) for roll, ways in rolls_with_total(2, Die(range(1, 7), None, 6), 4)]
    [((3, 1), 2), ((2, 2), 1)]
    """
    low, weights = int(die.faces[0]), die.table()
    span = int(die.faces[-1]) - low
    spare = int(total - dice * low)
    if total.denominator != 1 or not 0 <= spare <= dice * span:
        return
    limits.spend(total_cost(dice, die, spare))
    for parts in partitions(spare, dice, span):
        roll = tuple([low + part for part in parts]) + (low,) * (dice - len(parts))
        if weight := prod(weights.get(face, 0) for face in roll):
            yield roll, multinomial(repeats(roll)) * weight


def pattern_ways(pattern: Pattern, die: Die) -> int:
    """The rolls whose matching sets have exactly these sizes: a face for each set, and then an order of the dice.

    >>> int(pattern_ways((3, 2), Die(range(1, 7), None, 6)))
    300
    """
    if die.weights:
        faces = _weighted_faces(pattern, die.weights)
    else:
        faces = choose(die.total, len(pattern)) * multinomial(repeats(pattern))
    return faces * multinomial(pattern)


def _weighted_faces(pattern: Pattern, weights: Sequence[int]) -> int:
    """The ways to give faces to the sets, each face counted with its weight for each die that shows it.

    >>> int(_weighted_faces((2, 1), [1, 3]))  # The pair shows the first face, or the second: 1 * 3 + 9 * 1.
    12
    """
    sizes = list(dict.fromkeys(pattern))
    sets_by_size = tuple(repeats(pattern))
    states = prod(sets + 1 for sets in sets_by_size)
    limits.spend(len(weights) * len(sizes) * states * _PATTERN_PLACING)
    # Each face takes one of the sets that are still unplaced, or none.
    unplaced = {sets_by_size: big(1)}
    for weight in weights:
        placed = []
        for left, ways in unplaced.items():
            for i, size in enumerate(sizes):
                if left[i]:
                    after = (*left[:i], left[i] - 1, *left[i + 1 :])
                    placed.append((after, ways * weight**size))
        unplaced = gather([*unplaced.items(), *placed])
    return unplaced.get((0,) * len(sizes), 0)


def patterns_cost(dice: int, die: Die) -> costs.Price:
    """The price of `patterns`."""
    number = how_many(dice, die.sides, dice)
    return _price_of_partitioned_patterns(dice, die.sides, dice * die.bits, number, fair=die.weights is None)


def patterns(dice: int, die: Die) -> Counts:
    """The distribution of the pattern of matching sets.

    >>> {pattern: int(ways) for pattern, ways in patterns(3, Die(range(1, 7), None, 6)).ways.items()}
    {(3,): 6, (2, 1): 90, (1, 1, 1): 120}
    """
    limits.spend(*patterns_cost(dice, die))
    ways = {pattern: pattern_ways(pattern, die) for pattern in partitions(dice, die.sides, dice)}
    return Counts(ways, power(big(die.total), dice))


def hand_patterns_cost(cards: int, faces: int, copies: int) -> costs.Price:
    """The price of `hand_patterns`."""
    bits = cards * log2(faces * copies)
    return _price_of_partitioned_patterns(cards, faces, bits, how_many(cards, faces, copies), fair=True)


def hand_patterns(cards: int, faces: int, copies: int) -> Counts:
    """The distribution of the pattern of a hand, from a deck with equally many copies of each face.

    >>> int(hand_patterns(5, 13, 4).ways[3, 2])
    3744
    """
    limits.spend(*hand_patterns_cost(cards, faces, copies))
    ways = {}
    for pattern in partitions(cards, faces, copies):
        placings = choose(faces, len(pattern)) * multinomial(repeats(pattern))
        ways[pattern] = placings * prod([choose(copies, size) for size in pattern])
    return Counts(ways, choose(faces * copies, cards))


def _price_of_partitioned_rolls(dice: int, rolls: float) -> float:
    return rolls * (_PARTITION + dice * _PARTITION_DIE)


def _price_of_partitioned_patterns(dice: int, sides: int, bits: float, patterns: float, fair: bool) -> costs.Price:
    sets = min(sides, dice / 3 + 1)
    each = _PARTITION + sets * (_PATTERN_SET + limits.multiplying(bits, dice * log2(sets + 1) / sets))
    if not fair:
        each *= 4 * sides
    return patterns * each, limits.storing(patterns, bits + 64 * sets)
