"""Costs of deriving, checking and writing formulas, in seconds. Nearly all of it is time spent in SymPy."""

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
