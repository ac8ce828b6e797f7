"""What the arithmetic of tables, polynomials, series and linear systems costs. Constants are seconds, unless named."""

from exactdice import limits

# Integers.
NATIVE_INTEGER_BITS = 120  # Below this size Python's integers beat GMP's.
SHORT_PRODUCT_TERMS = 16  # A product of so few terms gains nothing from halving.

# Lists and tables.
EMPTY_SLOT = 1e-8
SLOT_BYTES = 8
FILLED_SLOT = 2e-7
LISTED_FACE = 1e-7
TESTED_FACE = 5e-7
WEIGHTED_FACE = 8e-7
MAPPED_OUTCOME = 4e-7
FRACTIONAL_OUTCOME = 3e-6  # To work out a Fraction and file it in a table.
MIXED_OUTCOME = 1e-7
WHOLE_MOMENT_TERM = 3e-7
FRACTIONAL_MOMENT_TERM = 1e-6
SORTING_COMPARISON = 3e-8
SORTING_KEY_OF_FRACTION = 1e-6
RULE_ON_PAIR = 3e-7
RULE_ON_FRACTIONS = 2.5e-6  # More for a pair that has a Fraction.
READING_FRACTIONS = 5.5e-6  # For each such pair, to sort the results later and take their moments.
LISTING_FRACTIONS = 1e-5  # The same with a row of output for each result. Most quotients differ.
FEW_PAIRS = 64  # So few pairs of outcomes are taken one by one, as they are.
WATCHED_TABLE_ENTRIES = 100_000
LONG_WEIGHT_BITS = 10_000
LONG_WEIGHT_REDUCTIONS = 20  # What a question does with each long weight of a die, in reductions of a fraction.

# Polynomials and series.
SPARSE_POLYNOMIAL_TERMS = 3  # Up to here, shifted copies beat packing.
LONG_NUMERATOR_TERMS = 1000  # A shorter numerator is tidied for nothing.
TIDIED_COEFFICIENT = 6e-7
LISTED_COEFFICIENT = 1e-7
PADDED_COEFFICIENT_BYTES = 50
NEAR_COEFFICIENTS = 200  # Up to here, listing all coefficients beats halving the index.
RANKED_DICE_PAIR = 1e-5
TWO_SIDED_DICE_TRIPLE = 1e-4
COUNTLESS_ROOTS = 10**30  # More than can ever be worked with, and few enough to estimate.
COSTLY_RANKED_SERIES = 0.5  # A ranked die's generating function that takes longer waits until it is needed.

# Explosions.
COMPOSED_COEFFICIENT = 2e-7
CAPPED_EXPLOSION_MOVE = 1e-6
CHAINED_OUTCOME = 3e-7
CHAIN_LENGTH_PAIR = 1e-8
COMPOUNDING_CASE = 2e-4

# Linear systems.
LIFTING_PRIME_BITS = 256
ELIMINATED_ENTRY = 1.5e-7


def outcome_pairs(pairs: float, bits: float, other_bits: float, seconds_each: float = RULE_ON_PAIR) -> float:
    """Seconds to apply a rule to so many pairs of outcomes, multiply their ways and add them into a table."""
    return pairs * (seconds_each + limits.multiplying(bits, other_bits) + limits.adding(bits + other_bits))


def foresee_table_growth(entries: int, share_done: float, bits: float) -> None:
    """Refuse a table that is heading past the memory limit."""
    if entries > WATCHED_TABLE_ENTRIES:
        # New outcomes turn up ever more rarely, so assume half the present rate.
        expected = max(entries, entries / share_done / 2)
        limits.foresee(0, limits.storing(expected, bits))


def table_moments(outcomes: int, bits: float, seconds_each: float) -> float:
    return outcomes * (4 * limits.adding(bits) + seconds_each) + 3 * limits.reducing(bits)


def sorting_outcomes(count: int) -> float:
    return count * count.bit_length() * SORTING_COMPARISON


def foresee_long_weights(faces: int, bits: float) -> None:
    """Refuse a die whose weights are too long to work with, before they are worked out."""
    if bits > LONG_WEIGHT_BITS:
        limits.foresee(LONG_WEIGHT_REDUCTIONS * faces * limits.reducing(bits), limits.storing(faces, bits))


def empty_list(length: float) -> tuple[float, float]:
    return length * EMPTY_SLOT, length * SLOT_BYTES


def packed_product(length: float, other_length: float, bits: float) -> tuple[float, float]:
    """Seconds and bytes for a product of polynomials whose coefficients have this many bits."""
    both = length + other_length
    seconds = limits.multiplying(length * bits, other_length * bits) + 4 * both * limits.adding(bits)
    return seconds, limits.storing(both, 9 * bits)


def sparse_product(terms: int, length: int, bits: float, other_bits: float) -> tuple[float, float]:
    """Seconds and bytes to add up so many scaled copies of a polynomial."""
    return 2 * terms * length * limits.multiplying(bits, other_bits), limits.storing(2 * length, bits + other_bits)


def power_by_recurrence(terms: float, count: float, bits: float) -> tuple[float, float]:
    """Seconds and bytes for `count` coefficients of a power of a polynomial with so many terms."""
    return count * (2.2 * terms + 6) * limits.adding(bits), limits.storing(count, bits)


def far_coefficient(degree: int, bits: float) -> tuple[float, float]:
    """Seconds and bytes for one coefficient of a series, by halving its index."""
    return 4 * (degree + 1) * limits.reducing(bits), (degree + 1) * bits


def numerator_from_terms(count: int, bits: float) -> tuple[float, float]:
    seconds, memory = packed_product(count, count, bits)
    return 4 * seconds, memory


def newton_identities(degree: float, sums: float, bits: float) -> float:
    """Seconds to find a polynomial from so many power sums that are not 0."""
    return degree * sums / 2 * (limits.multiplying(bits, bits / 2) + limits.adding(bits)) + sums * limits.reducing(bits)


def ranked_tails(values: int, kinds: int, counted: int, bits: float) -> tuple[float, float]:
    """Seconds and bytes for the chance that fewer than `counted` of some kinds of dice reach each of so many values."""
    return values * kinds * counted * (counted + 3) * limits.multiplying(bits, bits), values * bits


def kept_compounding_total(dice: int, kept: int, period: int, die_bits: int) -> tuple[float, float]:
    length = dice * kept * period
    bits = dice * dice * die_bits / 2
    seconds, _ = packed_product(length / 4, length / dice, bits / 4)
    return dice * dice * (seconds + COMPOUNDING_CASE), length * bits


def capped_explosions(dice: int, faces: int, cap: int) -> float:
    states: int = (cap + 1) ** min(faces, 100)
    bits = 4 * (dice + cap * faces)
    return (dice + 1) * states * (faces + 1) * (CAPPED_EXPLOSION_MOVE + limits.reducing(bits))


def endless_listing(outcomes: float, bits: float) -> tuple[float, float]:
    """Seconds and bytes to put so many chances into lowest terms."""
    return outcomes * limits.reducing(bits), outcomes * bits / 8
