"""Every measured constant and cut-off, by name, and the formulas that price the kernels.

A constant is in seconds unless its name says otherwise. The plain numbers in a formula count operations on long
integers, or give their mean length as a share of the longest.
"""

from math import log, log2

from exactdice import limits

# ---- Algebra: tables, polynomials, series and linear systems ----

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
SORTING_KEY_OF_MEMBER = 3e-6  # Of outcomes with labels in them.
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

REMAINDER_CLASS_PAIR = 1e-5
# Explosions.
COMPOSED_COEFFICIENT = 2e-7
CAPPED_EXPLOSION_MOVE = 1e-6
CHAINED_OUTCOME = 3e-7
CHAIN_LENGTH_PAIR = 1e-8
COMPOUNDING_CASE = 2e-4

# Linear systems.
LIFTING_PRIME_BITS = 256
ELIMINATED_ENTRY = 1.5e-7
MOST_FILL_IN_FRACTIONS = 100  # An unknown whose elimination makes more entries than this is left to lifting.
PRODUCTS_PER_MODULAR_STEP = 2
MODULAR_STEPS_PER_UNKNOWN = 20  # An inverse costs about so many.


def fraction_step(bits: float) -> float:
    """A product and a sum of rationals with denominators of this length."""
    return 1.5e-6 if bits < 256 else limits.reducing(bits) / 2 + 1.5e-6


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


# ---- Kernels. Each function prices the kernel of its name ----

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


# ---- Terms and the sweep ----

# Terms.
TERM_REBUILT = 9e-6
TERMS_BEFORE_CLEARING = 400  # So many terms may be built before the dead ones are forgotten.
LYING_DICE_REMEMBERED = 512
TERM_VISITED = 2e-6
FACE_LISTED = 2e-7
FACE_LISTED_BYTES = 50
FACE_WEIGHED = 3e-7
MODULE_SEARCH = 3e-7

# Lowering.
MOST_NODES_WRITTEN_OUT = 400  # A larger definition waits for the values of its rolled arguments.
MOST_FACES_LISTED = 5000  # Of a pool that a `for` goes over face by face,
MOST_FACES_GUESSED = 200  # or where only the bounds of its faces are known.
MOST_SUBSETS_SPELLED = 400
LOOP_ITEM = 3e-5
LATE_BITS = 1024  # Set aside for the dice of a `for` that is lowered once its pool is known.

# Running a sweep. A move is one way for a turn to go on from one state.
SWEEP_TURN = 3e-5
SWEEP_MOVE = 2e-7
SWEEP_REGISTER = 6e-8
SWEEP_GATE = 6e-8
SWEEP_CALL = 2.5e-7
SWEEP_FRACTION = 1.5e-6  # More for a gate whose values are not whole.
SWEEP_VECTOR_MOVE = 3e-7
SWEEP_VECTOR_BIT = 3e-11
LONG_VECTOR_BITS = 4000
SWEEP_WAYS = 2e-7
SWEEP_SLOT = 1e-7
SWEEP_STATE_BYTES = 280
SWEEP_REGISTER_BYTES = 40
SWEEP_SHARE_POSSIBLE = 0.6  # Of the numbers of dice, in a packed state.
SWEEP_BATCH = 20_000  # Moves that are worked out together.
SWEEP_SURE = 0.05  # So much of a sweep's estimate is counted before it starts.
SWEEP_FORESIGHT_FROM = 0.1  # A turn this long is a fair guide to the rest.
SWEEP_STEEPEST = 20  # The highest power of the turn by which the moves are taken to grow.
SWEEP_MOST_STATES = 1e60
FORGETTING_FROM = 1e-3  # The seconds of a turn before which dead registers are looked for,
FORGETTING_SHARE = 0.15  # and the share of them that may go into that.
FORGETTING_GATE = 2e-6
BUDGETED_GATE = 6e-6  # For each budget.
BUDGETING_SHARE = 1.0  # It saves work at every later turn too.

# Arranging a sweep.
SPELLING_FACE = 2e-6
SPELLING_GATE = 8e-6
SPELLING_TURN = 4e-5
SPELLINGS_WORTH = 5  # Another arrangement is tried while the sweep costs so many times all the spellings so far.
CARRIED_FROM = 3  # A narrower sum stays in the state.
MOST_CARRIED = 3
SWEEP_PRICING_FACE = 2e-4
SWEEP_PRICING_WORTH = 10  # A kernel must cost so many pricings of the sweep, for the sweep to be priced,
SWEEP_PRICING_MOST = 0.1  # and the pricing must cost less than this.
SEPARATE_FROM = 0.03  # Past this, one sweep of several pools is weighed against a sweep for each.
JOINED_ROW = 5e-7

# Shared rolls.
FOLDED_AT_ONCE = 0.25  # Past this, the shared values of a rule are settled one by one.
MOST_FOLDED_OUTCOMES = 2000  # Of the parts that a rule uses once, taken together, for them to be folded in too.
CHEAP_PART = 0.02  # Such a part may lie in a branch that is never taken, so it must cost less than this.
MOST_PAIRED_FACES = 2500  # Of a die that is paired with the die that follows it.
MOST_CASES_SHOWN = 2500
CASE_NODE = 4e-6
CASE_PLAN = 3e-5
CASES_HELD_BYTES = 1.5e8  # Of solved cases that may wait before they are mixed.
CASES_FORESIGHT_FROM = 0.3


# ---- Planning, and the joining of parts ----

# Choosing among plans.
SECONDS_PER_BYTE = 2e-8  # What a byte of memory weighs against time.
NOT_WORTH_COMPARING = 0.01  # A plan this quick is taken without pricing its rivals.
CUTS_SAMPLED = 8  # So many cuts are priced, and stand for the rest.
TAIL_CALL = 2e-6
RANKED_FACE = 1e-5  # Finding the weight of the faces from one face up.
MOST_RANKED_FACES = 10**12  # A die with more faces is priced without listing them.
LONGEST_STRAIGHT_PRICED = 10**6
MAJORITY_FROM_DICE = 200  # With more dice, a set of over half of them is counted by a binomial tail.
KEPT_PER_DROPPED = 4  # Conditioning on the dropped dice can only win if so many are kept for each.
FEW_PARTITIONED_TOTALS = 1000
TOTALS_PER_END_TOTAL = 20  # So many totals take as long to partition as the two outermost.

# Laws that are remembered for the rest of a question.
MOST_PARTIAL_DEFINITIONS = 2  # A definition that is asked for more sets of cuts is worked out whole.
MOST_REMEMBERED_LAWS = 1000
MOST_REMEMBERED_BITS = 1e6

# Joining parts.
COMPARED_OUTCOME = 3e-7
APPLIED_OUTCOME = 8e-7
RECIPROCAL_OUTCOME = 4e-6
COMBINED_PAIR = 6e-7
PAIRS_PER_PRODUCT = 8  # About so many pairs of factors have the same product.
FREE_SUMMAND_SIZE = 3  # Adding a part with so few outcomes is not priced.
TAILS_WORTH_PRICING = 200  # So many tails of a part may be cheaper than all of it,
SUMMAND_WORTH_TAILS = 1e-3  # if all of it takes this long.
MOST_TAILS_OF_SUMMAND = 1000
MOST_TAILS_OF_SUM = 20  # Past so many cuts, one convolution beats a pass for each.

# Setting out the working.
WORKING_NUMBER = 3e-6
PRODUCTS_PER_WRITTEN_NUMBER = 8  # Writing a long number in decimal takes about so many products of its length.
WORKING_ROW = 2e-5
WORKING_ROW_BYTES = 600

# Endless dice.
VALUE_WITHIN_HORIZON = 2e-5
RANK_BY_RANK_STEP = 1e-4  # The mean of n kept endless dice takes about n**3 of these.

# One question at many points.
LOWERED_POINT = 3e-5
LOWERED_NODE = 8e-6
LAW_AT_POINT = 1e-4
JOBS_BEFORE_FORECAST = 2  # Only more jobs than this,
WORK_BEFORE_FORECAST = 0.3  # and more work than this, foretell the rest,
FORECAST_TRUSTED = 0.7  # and a refusal needs so much of that forecast to pass the limit.
PLANS_BEFORE_FORECAST = 20

# The normal approximation.
THIRD_MOMENT_OUTCOME = 1e-5


# ---- The enumerator ----

ENUMERATED_OUTCOME_SECONDS = 7e-6  # To multiply one chance by another, and add it to a table.
ENUMERATED_OUTCOME_BYTES = 600
ENUMERATED_DIE_SECONDS = 2e-8  # For each die of a roll that is sorted.
ENUMERATED_FRACTION_SECONDS = 6e-12  # Times the square of its bits, for Python to reduce a long chance.


# ---- Formulas ----

# Cases and regions.
FORMULA_NARROW_CASE = 3e-5
FORMULA_PAIR_OF_CASES = 4e-4
FORMULA_ELIMINATION_ROW = 8e-6
FORMULA_PLACE_EDGE = 3e-4  # One place among the faces at which a condition may begin or end.
FORMULA_COMPARE_ON_SLICE = 2e-3

# Sums of terms.
FORMULA_GATHER_TERM = 1e-4
FORMULA_SUBSTITUTE_TERM = 6e-5
FORMULA_OUTCOME_AND_TERM = 3e-4  # One outcome of a fixed roll, put into one term.
FORMULA_GAME_STEP = 2e-4
FORMULA_POLYNOMIAL_TERM = 3e-5
FORMULA_POWER_SUM = 1e-4  # Times the square of the degree.

# Generating functions.
FORMULA_SYMBOLIC_PRODUCT = 1.5e-4
FORMULA_FRACTION_PRODUCT = 1.4e-5
FORMULA_FRACTION_SUM = 4e-6
FORMULA_FACTOR_BASE = 3e-4
FORMULA_SMALL_POOL_TERM = 2e-4
FORMULA_EXTRACT_TERM = 1.5e-4
FORMULA_SWEEP_MOVE = 2e-5

# A fixed number of dice with free sides.
FORMULA_PATTERN = 2e-5
FORMULA_PATTERN_DIE = 7e-7
FORMULA_SHARING = 5e-4  # One way to share the dice among faces, times the cube of the number of dice.
FORMULA_ARRANGEMENT = 2e-2

# Tidying and writing.
FORMULA_CANCEL = 2e-3
FORMULA_CANCEL_OPERATION = 2e-4
FORMULA_FACTOR_TERM = 5e-4
FORMULA_KEPT_PART = 3e-4
FORMULA_PAIR_OF_KEPT_PARTS = 5e-7
FORMULA_FINISH_TERM = 2e-3
FORMULA_WRITE_TERM = 6e-4

# The value at a point.
FORMULA_POWER = 1e-4
FORMULA_POWER_SQUARED = 3e-11  # Times the square of the exponent: SymPy's fractions take quadratic time.
FORMULA_SUMMAND = 2e-4
FORMULA_SUMMAND_FACTOR = 5e-5
FORMULA_SUMMAND_BITS_SQUARED = 5e-12

# Allowances, which the limit multiplies.
FORMULA_CLOSED_FORM_ALLOWANCE = 1.0  # With a sum in hand, a closed form is worth only a little more work.
FORMULA_NEAR_CHECK_ALLOWANCE = 0.5  # For the answer at a small point or a boundary, and again for the formula there.
FORMULA_FAR_CHECK_ALLOWANCE = 0.1
FORMULA_ALL_CHECKS_ALLOWANCE = 6.0  # For the points of one kind together.


# ---- Output, tools and files ----

# Writing. The cost of turning a long integer into digits is counted in products of two such integers.
OUTCOME_WRITTEN = 1.3e-5
TUPLE_ITEMS_PER_OUTCOME = 10  # So many items of a tuple take as long to write as one more outcome.
OUTCOME_WRITTEN_PRODUCTS = 6
CHANCE_WRITTEN_PRODUCTS = 30  # As a fraction, a percentage, odds and one in so many.
TABLE_CELL_WRITTEN = 5e-6
TABLE_CELL_WRITTEN_PRODUCTS = 10
TABLE_CELL_BYTES_PER_BIT = 2
TEST_VECTOR_WRITTEN = 1e-5
TEST_VECTOR_WRITTEN_PRODUCTS = 20

# Tables, comparisons and searches.
TABLE_CELL_FOUND = 3e-6
OUTCOME_COMPARED = 1e-6
CANDIDATE_TRIED = 2e-4
SEARCH_SAMPLE = 2  # After this much work, a scan foresees the rest from what it has done.

# Games.

# Processes in Python.

# Verification.
WORKBOOK_BYTE_READ = 3e-7
FILE_CELL_READ = 4e-5
FIGURE_JUDGED = 6e-5
FIGURE_JUDGED_REDUCTIONS = 4  # Fractions brought to lowest terms for the errors of one figure.
BINOMIAL_TEST = 3e-5
BINOMIAL_TEST_PER_DEVIATION = 1.5e-6  # Its terms are as many as a few standard deviations of the count.
NEAR_QUESTIONS_ALLOWANCE = 2  # For guessing what wrong figures fit, beyond twice the work of the check itself.
