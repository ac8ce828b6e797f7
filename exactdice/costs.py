"""The prices that several modules share. A price with one user stands at the top of that module.

A price estimates work from the sizes of the numbers, and `limits` charges it. A constant is in seconds unless its name
says otherwise. The bare numbers in a formula count operations on long integers, or give their mean length as a share
of the longest.
"""

from math import log, log2

from exactdice import limits

Price = tuple[float, float]  # Seconds and bytes.

# ---- Lists and tables ----

SLOT_BYTES = 8  # One place in a list.
EMPTY_SLOT = 1e-8  # To make one place in a list of zeros.
FILLED_SLOT = 2e-7  # To work out an index, and store a value there.
LISTED_FACE = 1e-7  # To enter one face in a die's table of weights.
SORTING_KEY_OF_MEMBER = 3e-6  # To make the key by which a label, or one member of a tuple, is sorted.
RULE_ON_PAIR = 3e-7  # To apply a rule to two outcomes, apart from the arithmetic on their ways.


def outcome_pairs(pairs: float, bits: float, other_bits: float, seconds_each: float = RULE_ON_PAIR) -> float:
    """Seconds to apply a rule to so many pairs of outcomes, multiply their ways and add them into a table."""
    return pairs * (seconds_each + limits.multiplying(bits, other_bits) + limits.adding(bits + other_bits))


# ---- Polynomials, series and linear systems ----

LISTED_COEFFICIENT = 1e-7  # To list one coefficient of a series, apart from its arithmetic.
LIFTING_PRIME_BITS = 256  # The length of the prime modulo which a linear system is eliminated.


def fraction_step(bits: float) -> float:
    """Seconds for a product and a sum of rationals with denominators of this length."""
    if bits < 256:
        return 1.5e-6
    return limits.reducing(bits) / 2 + 1.5e-6


def packed_product(length: float, other_length: float, bits: float) -> Price:
    """Seconds and bytes for a product of polynomials whose coefficients have this many bits."""
    both = length + other_length
    seconds = limits.multiplying(length * bits, other_length * bits) + 4 * both * limits.adding(bits)
    return seconds, limits.storing(both, 9 * bits)


def power_by_recurrence(terms: float, count: float, bits: float) -> Price:
    """Seconds and bytes for `count` coefficients of a power of a polynomial with so many terms."""
    return count * (2.2 * terms + 6) * limits.adding(bits), limits.storing(count, bits)


# ---- Counting. The planner compares these prices, and the counting function then charges the same one ----

# The interpreter's time for one step, apart from its arithmetic on long integers.
_BINOMIAL_TAIL_TERM = 5e-7  # One term of a binomial tail.
_BINOMIAL_FACTOR = 2e-8  # One factor of a binomial coefficient.
_FAIR_COEFFICIENT = 2e-7  # The ways of one total of fair dice.
_FAIR_TAIL_TERM = 1.5e-6  # One term of the alternating sum for a tail of such totals.
_FAIR_TAIL_FACTOR = 1e-7  # One factor in the ratio between two of those terms.
PATTERN_PRODUCT = 1e-6  # To join two patterns of matching sets.


def binomial_tail(dice: int, faces: int, least: int) -> Price:
    """The price of `binomial.at_least`: the rolls with at least so many hits."""
    terms = max(1, min(least, dice - least + 1))
    bits = dice * log2(faces)
    ratio_bits = terms * log2(dice * faces + 2)
    halving = log2(terms + 1) * limits.multiplying(ratio_bits, ratio_bits)
    seconds = terms * _BINOMIAL_TAIL_TERM + halving + 4 * limits.multiplying(bits, bits)
    return seconds, 3 * ratio_bits + 2 * bits


def fair_ways(dice: int, sides: int) -> Price:
    """The price of `sums.fair_ways`: the ways of every total."""
    half = dice * (sides - 1) / 2 + 1
    bits = dice * log2(sides) * 0.75
    return half * (7 * limits.adding(bits) + _FAIR_COEFFICIENT), limits.storing(2 * half, bits / 2)


def fair_ways_within(dice: int, sides: int, spare: int) -> Price:
    """The price of `sums.fair_ways_within`: the rolls whose total is at most `spare` above the least."""
    spare = max(0, min(spare, dice * (sides - 1) - spare))
    terms = spare // sides + 1
    bits = dice * log2(sides)
    answer = limits.reducing(bits)
    if sides > dice:
        return answer + terms * (dice * _BINOMIAL_FACTOR + 6 * limits.multiplying(bits, bits)), bits
    ratio_bits = terms * (sides + 1) * log2(spare + dice + 2)
    halving = log2(terms + 1) * limits.multiplying(ratio_bits, ratio_bits)
    return answer + terms * (_FAIR_TAIL_TERM + sides * _FAIR_TAIL_FACTOR) + halving, 3 * ratio_bits + bits


def every_size(dice: int, faces: int) -> Price:
    """The price of `matching.every_size`: the rolls without k of a kind, for every k."""
    bits = dice * log2(faces + 1)
    steps = dice * dice / 4 * (log(min(faces, dice) + 1) + 1)
    each = 2 * limits.adding(bits / 2) + limits.multiplying(bits / 2, dice / 3)
    return steps * each, limits.storing(dice * (log(dice + 1) + 4), bits / 2)


def surjections(dice: int, sides: int) -> Price:
    """The price of `surjections.surjections`: the rolls that show exactly j given faces, for every j."""
    most = min(dice, sides)
    bits = dice * log2(most + 1)
    seconds = most * most / 2 * limits.adding(bits) + 2 * most * limits.multiplying(bits, bits)
    return seconds, limits.storing(3 * most, bits)


def distinct_at_least(dice: int, sides: int, least: int) -> Price:
    """The price of `surjections.distinct_at_least`: the rolls with at least so many different faces."""
    bits = dice * log2(sides + 1)
    terms = max(min(least, dice, sides), 1)
    return terms * 3 * limits.multiplying(bits, bits), 2 * bits


# ---- Lowering and planning ----

LOWERED_NODE = 8e-6  # To turn one form of the core language into a term.
LOOP_ITEM = 3e-5  # One item of a `for`.
KNOWN_DIE_LISTED = 2e-7  # To list one die of a pool whose faces are known.
SWEEP_TURN = 3e-5  # One turn of a sweep, apart from its moves.
SECONDS_PER_BYTE = 2e-8  # What a byte of memory weighs against time, when plans are compared.

# ---- The reference enumerator ----

ENUMERATED_OUTCOME_SECONDS = 7e-6  # To multiply one chance by another, and add it to a table.
ENUMERATED_OUTCOME_BYTES = 600  # One entry of that table.

# ---- Formulas and verification ----

FORMULA_POLYNOMIAL_TERM = 3e-5  # To handle one term of a symbolic polynomial.
FIGURE_JUDGED = 6e-5  # To compare one claimed figure with its exact value.
