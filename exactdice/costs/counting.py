"""Costs: the counting kernels. Each function prices the kernel of its name, in seconds or in seconds and bytes.

The plain numbers in a formula count operations on long integers, or give their mean length as a share of the longest.
"""

from math import log, log2

from exactdice import limits

Price = tuple[float, float]  # Seconds and bytes.

# The interpreter's time for one step of a kernel, apart from its arithmetic on long integers.
FAIR_COEFFICIENT = 2e-7
FAIR_TAIL_TERM = 1.5e-6
FAIR_TAIL_FACTOR = 1e-7
BINOMIAL_FACTOR = 2e-8
BINOMIAL_TAIL_TERM = 5e-7
SPARSE_TOTAL = 5e-7
KEPT_FACE = 1e-6
KEPT_CASE = 6e-7
DROPPED_CASE = 3e-5
DROPPED_TOTAL = 3e-7
PARTITION = 4e-6
PARTITION_DIE = 4e-7
PATTERN_SET = 5e-7
PATTERN_PLACING = 6e-7
PATTERN_PRODUCT = 1e-6
TABLE_CELL = 3e-7
PATTERN_TABLE_STEP = 1.5e-6
PATTERN_TABLE_BITS = 200  # For each weight of face.
STRAIGHT_TERM = 1e-6

# Cut-offs.
SHORT_INTEGER_BITS = 800  # Below this, Python's own integers are faster than GMP's.
SPARSE_MOST_DICE = 8  # Totals are tried pair by pair only with so few dice, or so few faces,
SPARSE_GAP = 8  # and only if they lie so far apart on average.
PARTITIONS_COUNTED_EXACTLY = 1_000_000  # Steps. Past this, the number of partitions is estimated.
PARTITIONS_FEW_PARTS = 8


def binomial_terms(dice: int, faces: int) -> Price:
    bits = dice * log2(faces)
    return 5 * dice * limits.adding(bits), limits.storing(dice, bits * 0.8)


def binomial_tail(dice: int, faces: int, least: int) -> Price:
    terms = max(1, min(least, dice - least + 1))
    bits = dice * log2(faces)
    ratio_bits = terms * log2(dice * faces + 2)
    halving = log2(terms + 1) * limits.multiplying(ratio_bits, ratio_bits)
    seconds = terms * BINOMIAL_TAIL_TERM + halving + 4 * limits.multiplying(bits, bits)
    return seconds, 3 * ratio_bits + 2 * bits


def fair_ways(dice: int, sides: int) -> Price:
    half = dice * (sides - 1) / 2 + 1
    bits = dice * log2(sides) * 0.75
    return half * (7 * limits.adding(bits) + FAIR_COEFFICIENT), limits.storing(2 * half, bits / 2)


def fair_ways_within(dice: int, sides: int, spare: int) -> Price:
    spare = max(0, min(spare, dice * (sides - 1) - spare))
    terms = spare // sides + 1
    bits = dice * log2(sides)
    answer = limits.reducing(bits)
    if sides > dice:
        return answer + terms * (dice * BINOMIAL_FACTOR + 6 * limits.multiplying(bits, bits)), bits
    ratio_bits = terms * (sides + 1) * log2(spare + dice + 2)
    halving = log2(terms + 1) * limits.multiplying(ratio_bits, ratio_bits)
    return answer + terms * (FAIR_TAIL_TERM + sides * FAIR_TAIL_FACTOR) + halving, 3 * ratio_bits + bits


def _kept_cases(dice: int, sides: int, kept: int, bits: float) -> float:
    """The ways for each face and each number of dice above it."""
    powers = 2 * limits.multiplying(bits, bits)
    return sides * (KEPT_FACE + powers + 2 * kept * limits.multiplying(bits, kept * log2(dice)))


def keep_highest_of_run(dice: int, sides: int, kept: int) -> Price:
    bits = dice * log2(sides) + kept
    totals = kept * (sides - 1) + 1
    each_case = KEPT_CASE + kept / 2 * (limits.multiplying(bits, kept / 2) + limits.adding(bits))
    running_sums = kept * totals * limits.adding(bits)
    seconds = _kept_cases(dice, sides, kept, bits) + sides * kept * each_case + running_sums
    return seconds, limits.storing(3 * totals, bits)


def keep_highest_packed(dice: int, sides: int, kept: int, die_bits: float, steps: int) -> Price:
    """The lowest and the highest face are `steps` apart."""
    bits = dice * die_bits + kept
    packed_bits = (kept * steps + 1) * bits
    horner = sides * kept * limits.multiplying(packed_bits / 4, steps * bits / 2)
    return _kept_cases(dice, sides, kept, bits) + horner + sides * limits.adding(packed_bits), packed_bits


def drop_lowest(dice: int, sides: int, dropped: int, weight: int, one_total: Price) -> Price:
    seconds, memory = one_total
    bits = dice * log2(weight)
    factor_bits = dropped * log2(dice * weight) / 2
    adding = dice * sides * (DROPPED_TOTAL + 2 * limits.adding(bits) + limits.multiplying(bits, factor_bits))
    return sides * dropped * (seconds + adding + DROPPED_CASE) / 2, 4 * memory


def every_size(dice: int, faces: int) -> Price:
    bits = dice * log2(faces + 1)
    steps = dice * dice / 4 * (log(min(faces, dice) + 1) + 1)
    each = 2 * limits.adding(bits / 2) + limits.multiplying(bits / 2, dice / 3)
    return steps * each, limits.storing(dice * (log(dice + 1) + 4), bits / 2)


def steps_by_power(dice: int, size: int) -> float:
    return 2.5 * dice * size


def steps_by_peeling(dice: int, faces: int, size: int) -> float:
    rows = min(faces, dice // size) + 1
    return rows * (dice - (rows - 1) * size / 2)


def all_rolls(bits: float) -> Price:
    return 2 * limits.multiplying(bits, bits), bits


def ways_below(dice: int, size: int, bits: float, faces_by_weight: list[int]) -> Price:
    binomial_bits = min(dice, size * log2(dice * 2.7 / size))
    step = limits.multiplying(bits / 2, binomial_bits) + 3 * limits.adding(bits / 2)
    steps = sum(min(steps_by_power(dice, size), steps_by_peeling(dice, faces, size)) for faces in faces_by_weight)
    seconds = steps * step
    if len(faces_by_weight) > 1:
        products = dice + (len(faces_by_weight) - 2) * dice * dice / 2
        seconds += products * 3 * limits.multiplying(bits / 2, bits / 2)
    return seconds, limits.storing(2 * dice, bits / 2)


def marked_sets(dice: int, packed_bits: float, weights: int, fair: bool) -> Price:
    step = limits.multiplying(packed_bits / 3, dice / 2) + 2 * limits.adding(packed_bits / 3)
    if not fair:
        step += limits.multiplying(packed_bits / 4, packed_bits / 4)
    return weights * dice * dice / 2 * step, limits.storing(dice, packed_bits / 2)


def marked_patterns(dice: int, patterns: float, weights: int) -> float:
    return patterns * (dice + 1) * weights**2 * dice * PATTERN_PRODUCT


def partitioned_rolls(dice: int, rolls: float) -> float:
    return rolls * (PARTITION + dice * PARTITION_DIE)


def partitioned_patterns(dice: int, sides: int, bits: float, patterns: float, fair: bool) -> Price:
    sets = min(sides, dice / 3 + 1)
    each = PARTITION + sets * (PATTERN_SET + limits.multiplying(bits, dice * log2(sets + 1) / sets))
    if not fair:
        each *= 4 * sides
    return patterns * each, limits.storing(patterns, bits + 64 * sets)


def totals_table(dice: int, sides: int, bits: float, totals: float) -> float:
    return dice * totals / 2 * sides * (TABLE_CELL + 2 * limits.adding(bits / 2))


def patterns_table(dice: int, sides: int, patterns: float) -> float:
    return patterns * (dice / 4 + 1) * min(dice, sides) * PATTERN_PRODUCT


def patterns_table_row(states: int, weights: int) -> Price:
    return states * (weights + 4) * PATTERN_TABLE_STEP, limits.storing(4 * states, PATTERN_TABLE_BITS * weights)


def surjections(dice: int, sides: int) -> Price:
    most = min(dice, sides)
    bits = dice * log2(most + 1)
    seconds = most * most / 2 * limits.adding(bits) + 2 * most * limits.multiplying(bits, bits)
    return seconds, limits.storing(3 * most, bits)


def distinct_at_least(dice: int, sides: int, least: int) -> Price:
    bits = dice * log2(sides + 1)
    terms = max(min(least, dice, sides), 1)
    return terms * 3 * limits.multiplying(bits, bits), 2 * bits


def straight_at_least(dice: int, sides: int, lengths: int, shortest: int, longest: int) -> Price:
    """For so many lengths, from the shortest to the longest."""
    shortest, longest = max(shortest, 2), max(longest, 2)
    rows = min(dice, sides)
    bits = dice * log2(sides)
    width = min(sides, rows + rows // shortest) + 1
    differences = rows * (width - rows / 2 - rows / longest / 2)
    terms = rows * min(lengths / shortest, log(rows) + 1)
    each_term = STRAIGHT_TERM + 4 * limits.multiplying(bits, rows / shortest * log2(sides) / 2)
    seconds = width * limits.multiplying(bits, bits) + differences * limits.adding(bits) + terms * each_term
    return seconds, limits.storing(2 * width + lengths, bits)
