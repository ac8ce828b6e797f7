"""Matching sets, by exponential generating functions.

A face of weight w that may show any number of times in some set contributes the sum of (w x)**c / c! over that set.
The rolls of n dice number n! times the coefficient of x**n in the product over the faces. Sequences here hold
m! times the coefficient of x**m, so they stay whole.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from math import comb, log2
from operator import add, mul

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_coefficients, gather
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, power, powers, unpack
from exactdice.engine.counting.integer_types import integer_for
from exactdice.engine.counting.partitions import Pattern, how_many

_ByPattern = dict[Pattern, int]


def _by_power(dice: int, faces: int, size: int, marker: int | None = None, keep: int | None = None) -> list[int]:
    """The sequence of E**s, or its last `keep` entries, where E is exp(x) cut off before x**size.

    With a marker, E has the later terms too, each times 2**marker. Q = E**s satisfies E Q' = s E' Q, so

        m q[m] = the sum over j >= 1 of C(m, j) ((s + 1) j - m) e[j] q[m - j]

    >>> [int(ways) for ways in _by_power(3, 6, 2)]  # No two of 0, 1, 2 and 3 dice match.
    [1, 6, 30, 120]
    """
    sequence = deque([big(1)], maxlen=keep)
    terms_of_e = dice if marker else size - 1
    binomials = [big(1)] + [big(0)] * terms_of_e
    for m in range(1, dice + 1):
        binomials[1:] = list(map(add, binomials, binomials[1:]))
        factors = map(mul, binomials[1:], itertools.count(faces + 1 - m, faces + 1))
        terms = map(mul, reversed(sequence), factors)
        total = sum(itertools.islice(terms, min(size - 1, m)))
        if marker:
            total += sum(terms) << marker
        sequence.append(total // m)
    return list(sequence)


def _die_by_die(
    dice: int, faces: int, size: int, completing: list[int], powers_of: Callable[[int, int], list[int]]
) -> Iterator[tuple[int, list[int]]]:
    """For each number f of sets, down to 0: f, and the sequence of E**(s - f) up to n - f size dice.

    One more die spoils a roll only by completing a set, and the dice outside that set use one face fewer.
    `completing` is C(m, size - 1) from m = size - 1 up, and `powers_of` is as `powers`.
    """
    most_sets = min(faces, dice // size)
    # Too few dice are left for a set, or no face is.
    ways = powers_of(faces - most_sets, dice - most_sets * size)
    yield most_sets, ways
    for sets in reversed(range(most_sets)):
        spoiling = map(mul, completing, ways)
        sides = faces - sets
        ways = powers_of(sides, size - 1)
        last = ways[-1]
        for spoilt in spoiling:
            last = (last - spoilt) * sides
            ways.append(last)
        yield sets, ways


def every_size(dice: int, faces: int) -> list[int]:
    """For fair dice and size = 2, ..., n: the rolls in which no face shows `size` times.

    One pass of `_die_by_die` serves two sizes. A roll with no set of k + 1 has some f sets of exactly k, and its other
    dice have no set of k on the other faces: that is the last entry of the f-th sequence in the pass for k.

    >>> [int(ways) for ways in every_size(3, 6)]
    [120, 210]
    """
    limits.spend(*costs.every_size(dice, faces))
    ways_by_size = [0] * (dice + 2)
    one = integer_for(dice * log2(faces))(1)
    powers_by_base = {}  # The sizes share their powers.
    for sets in range(min(faces, dice // 2) + 1):
        factors = itertools.repeat(faces - sets, dice // (sets + 1))
        powers_by_base[faces - sets] = list(itertools.accumulate(factors, mul, initial=one))

    def powers_of(base: int, highest: int) -> list[int]:
        return powers_by_base[base][: highest + 1]

    least_size = -(-dice // faces) + 1  # Some face must show n/s times.
    completing = [one] * dice
    for size in range(2, dice // 2 + 1):
        # The binomial coefficients of each size are the running sums of those before.
        completing = list(itertools.accumulate(completing[:-1]))
        if size < least_size or (size - least_size) % 2:
            continue
        with_sets = 0
        # Horner's rule chooses the dice of each set in turn. The last sequence is that for no sets.
        for sets, ways in _die_by_die(dice, faces, size, completing, powers_of):
            with_sets = with_sets * comb(dice - sets * size, size) + comb(faces, sets) * ways[-1]
        ways_by_size[size], ways_by_size[size + 1] = ways[-1], with_sets
    # Only one face can show on more than half the dice, so each such size takes away one binomial term.
    rolls_by_dice = powers_by_base[faces]
    below = rolls_by_dice[dice]
    for size, others in zip(range(dice, dice // 2, -1), powers_by_base[faces - 1]):
        below -= faces * comb(dice, size) * others
        ways_by_size[size] = below
    return ways_by_size[2 : dice + 1]


def below_cost(dice: int, die: Die, size: int) -> costs.Price:
    """The price of `ways_below`."""
    bits = dice * die.bits
    if size > dice or size < 2 or dice > die.sides * (size - 1):
        return _price_of_all_rolls(bits)
    return _price_of_ways_below(dice, size, bits, [faces for _, faces in weight_classes(die)])


def ways_below(dice: int, die: Die, size: int) -> int:
    """The rolls in which no face shows `size` times.

    >>> int(ways_below(5, Die(range(1, 7), None, 6), 3))
    6120
    """
    limits.spend(*below_cost(dice, die, size))
    if size > dice:
        return power(big(die.total), dice)
    if dice > die.sides * (size - 1) or size < 1:
        return 0
    classes = weight_classes(die)
    # With one weight only the last entry is wanted, and the recurrence looks back no further than a set's size.
    keep = size if len(classes) == 1 else None
    sequences = []
    for _, faces in classes:
        if _steps_die_by_die(dice, faces, size) <= _steps_by_power(dice, size):
            completing = [choose(m, size - 1) for m in range(size - 1, dice)]
            _, sequence = deque(_die_by_die(dice, faces, size, completing, powers), maxlen=1).pop()
        else:
            sequence = _by_power(dice, faces, size, keep=keep)
        sequences.append(sequence)
    return _product(sequences, classes, dice)


def _product(sequences: list[list[int]], classes: list[tuple[int, int]], dice: int) -> int:
    """Entry n of the product of the sequences, each with the weight of its faces put in."""
    if len(sequences) == 1:
        (only,) = sequences
        return only[-1]

    def entry(left: list[int], right: list[int], m: int) -> int:
        return sum(choose(m, j) * left[j] * right[m - j] for j in range(m + 1) if left[j] and right[m - j])

    weighted = [list(map(mul, sequence, powers(weight, dice))) for sequence, (weight, _) in zip(sequences, classes)]
    product, *middle, last = weighted
    for sequence in middle:
        product = [entry(product, sequence, m) for m in range(dice + 1)]
    return entry(product, last, dice)


def sets_cost(dice: int, die: Die, size: int) -> costs.Price:
    """The price of `sets`."""
    most_sets = min(die.sides, dice // size)
    packed_bits = (dice * die.bits + 1) * (most_sets + 1)
    return _price_of_marked_sets(dice, packed_bits, len(weight_classes(die)), fair=die.weights is None)


def sets(dice: int, die: Die, size: int) -> Counts:
    """How many faces show at least `size` times. A marker, packed into the integers, counts them.

    >>> {number: int(ways) for number, ways in sets(4, Die(range(1, 3), None, 2), 2).ways.items()}
    {1: 10, 2: 6}
    """
    limits.spend(*sets_cost(dice, die, size))
    every_roll = power(big(die.total), dice)
    width = every_roll.bit_length()
    classes = weight_classes(die)
    sequences = [_by_power(dice, faces, size, marker=width) for _, faces in classes]
    packed = big(_product(sequences, classes, dice))
    return from_coefficients(unpack(packed, width), 0, 1, every_roll)


def patterns_cost(dice: int, die: Die) -> float:
    """The seconds of `patterns`."""
    return _price_of_marked_patterns(dice, how_many(dice, die.sides, dice), len(weight_classes(die)))


def patterns(dice: int, die: Die) -> Counts:
    """The distribution of the pattern: the same product, with a marker for each size of set.

    >>> {pattern: int(ways) for pattern, ways in sorted(patterns(3, Die(range(1, 3), None, 2)).ways.items())}
    {(2, 1): 6, (3,): 2}
    """
    limits.spend(patterns_cost(dice, die))
    product: list[_ByPattern] = [{(): 1}, *({} for _ in range(dice))]
    for weight, faces in weight_classes(die):
        sequence = _marked_power(dice, faces, weight)
        product = [_marked_entry(product, sequence, m) for m in range(dice + 1)]
    return Counts(product[dice], power(big(die.total), dice))


def _marked_power(dice: int, faces: int, weight: int) -> list[_ByPattern]:
    """The sequence for so many faces of one weight, by the recurrence of `_by_power`."""
    sequence: list[_ByPattern] = [{(): 1}]
    for m in range(1, dice + 1):
        terms: list[tuple[Pattern, int]] = []
        for j in range(1, m + 1):
            terms += _marked_product(sequence[m - j], {(j,): weight**j}, choose(m, j) * ((faces + 1) * j - m))
        sequence.append({pattern: ways // m for pattern, ways in gather(terms).items() if ways})
    return sequence


def _marked_entry(left: list[_ByPattern], right: list[_ByPattern], m: int) -> _ByPattern:
    """Entry m of the product of two sequences."""
    return gather(term for j in range(m + 1) for term in _marked_product(left[j], right[m - j], choose(m, j)))


def _marked_product(left: _ByPattern, right: _ByPattern, factor: int) -> Iterator[tuple[Pattern, int]]:
    """The terms of factor * left * right. Patterns on different faces multiply by pooling their sets."""
    for pattern, ways in left.items():
        for other, other_ways in right.items():
            yield tuple(sorted(pattern + other, reverse=True)), ways * other_ways * factor


def _steps_by_power(dice: int, size: int) -> float:
    return 2.5 * dice * size


def _steps_die_by_die(dice: int, faces: int, size: int) -> float:
    rows = min(faces, dice // size) + 1
    return rows * (dice - (rows - 1) * size / 2)


def _price_of_all_rolls(bits: float) -> costs.Price:
    return 2 * limits.multiplying(bits, bits), bits


def _price_of_ways_below(dice: int, size: int, bits: float, faces_by_weight: list[int]) -> costs.Price:
    binomial_bits = min(dice, size * log2(dice * 2.7 / size))
    step = limits.multiplying(bits / 2, binomial_bits) + 3 * limits.adding(bits / 2)
    by_power = _steps_by_power(dice, size)
    steps = sum(min(by_power, _steps_die_by_die(dice, faces, size)) for faces in faces_by_weight)
    seconds = steps * step
    if len(faces_by_weight) > 1:
        products = dice + (len(faces_by_weight) - 2) * dice * dice / 2
        seconds += products * 3 * limits.multiplying(bits / 2, bits / 2)
    return seconds, limits.storing(2 * dice, bits / 2)


def _price_of_marked_sets(dice: int, packed_bits: float, weights: int, fair: bool) -> costs.Price:
    step = limits.multiplying(packed_bits / 3, dice / 2) + 2 * limits.adding(packed_bits / 3)
    if not fair:
        step += limits.multiplying(packed_bits / 4, packed_bits / 4)
    return weights * dice * dice / 2 * step, limits.storing(dice, packed_bits / 2)


def _price_of_marked_patterns(dice: int, patterns: float, weights: int) -> float:
    return patterns * (dice + 1) * weights**2 * dice * costs.PATTERN_PRODUCT
