"""Costs: planning, and the joining of parts. Times are in seconds."""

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

# A rough price of the sweep on like dice.
LIKE_SWEEP_SETUP = 1e-4
LIKE_SWEEP_BRANCH = 2e-6
LIKE_SWEEP_STATE = 2e-7

# Laws that are remembered for the rest of a question.
MOST_REMEMBERED_LAWS = 1000
MOST_REMEMBERED_BITS = 1e6

# Joining parts.
COMPARED_OUTCOME = 3e-7
MAPPED_OUTCOME = 8e-7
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
