"""The prices that several modules share. A price with one user stands at the top of that module.

A constant is in seconds unless its name says otherwise. The plain numbers in a formula count operations on long
integers, or give their mean length as a share of the longest.
"""

from math import log, log2

from exactdice import limits

EMPTY_SLOT = 1e-8
SLOT_BYTES = 8
FILLED_SLOT = 2e-7
LISTED_FACE = 1e-7
SORTING_KEY_OF_MEMBER = 3e-6  # Of outcomes with labels in them.
RULE_ON_PAIR = 3e-7

LISTED_COEFFICIENT = 1e-7


LIFTING_PRIME_BITS = 256


def fraction_step(bits: float) -> float:
    """A product and a sum of rationals with denominators of this length."""
    return 1.5e-6 if bits < 256 else limits.reducing(bits) / 2 + 1.5e-6


def outcome_pairs(pairs: float, bits: float, other_bits: float, seconds_each: float = RULE_ON_PAIR) -> float:
    """Seconds to apply a rule to so many pairs of outcomes, multiply their ways and add them into a table."""
    return pairs * (seconds_each + limits.multiplying(bits, other_bits) + limits.adding(bits + other_bits))


def packed_product(length: float, other_length: float, bits: float) -> tuple[float, float]:
    """Seconds and bytes for a product of polynomials whose coefficients have this many bits."""
    both = length + other_length
    seconds = limits.multiplying(length * bits, other_length * bits) + 4 * both * limits.adding(bits)
    return seconds, limits.storing(both, 9 * bits)


def power_by_recurrence(terms: float, count: float, bits: float) -> tuple[float, float]:
    """Seconds and bytes for `count` coefficients of a power of a polynomial with so many terms."""
    return count * (2.2 * terms + 6) * limits.adding(bits), limits.storing(count, bits)


Price = tuple[float, float]  # Seconds and bytes.

FAIR_COEFFICIENT = 2e-7
FAIR_TAIL_TERM = 1.5e-6
FAIR_TAIL_FACTOR = 1e-7
BINOMIAL_FACTOR = 2e-8
BINOMIAL_TAIL_TERM = 5e-7
PATTERN_PRODUCT = 1e-6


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


def every_size(dice: int, faces: int) -> Price:
    bits = dice * log2(faces + 1)
    steps = dice * dice / 4 * (log(min(faces, dice) + 1) + 1)
    each = 2 * limits.adding(bits / 2) + limits.multiplying(bits / 2, dice / 3)
    return steps * each, limits.storing(dice * (log(dice + 1) + 4), bits / 2)


def surjections(dice: int, sides: int) -> Price:
    most = min(dice, sides)
    bits = dice * log2(most + 1)
    seconds = most * most / 2 * limits.adding(bits) + 2 * most * limits.multiplying(bits, bits)
    return seconds, limits.storing(3 * most, bits)


def distinct_at_least(dice: int, sides: int, least: int) -> Price:
    bits = dice * log2(sides + 1)
    terms = max(min(least, dice, sides), 1)
    return terms * 3 * limits.multiplying(bits, bits), 2 * bits


FACE_LISTED = 2e-7

LOOP_ITEM = 3e-5

SWEEP_TURN = 3e-5


SECONDS_PER_BYTE = 2e-8  # What a byte of memory weighs against time.


LOWERED_NODE = 8e-6


ENUMERATED_OUTCOME_SECONDS = 7e-6  # To multiply one chance by another, and add it to a table.
ENUMERATED_OUTCOME_BYTES = 600


FORMULA_POLYNOMIAL_TERM = 3e-5


FIGURE_JUDGED = 6e-5
