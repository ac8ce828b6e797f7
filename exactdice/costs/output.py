"""Costs of tables, searches, games, verification and writing results, in seconds unless the name says otherwise."""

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

# Games of several stages.
GAME_STATE_EXPLORED = 2e-5
GAME_STATE_COPIES = 8  # Memory for a state, as a multiple of its own size.
GAME_MOVE_BYTES = 300
GAME_STEP = 5e-6
GAME_STATE_STEPPED = 2e-6
GAME_SAMPLE = 0.5  # After this much work, `after` foresees its further steps from the last one.
GAME_STEPS_FORESEEN = 1000  # At most so many for each step taken, since the game may end early.

# Verification.
WORKBOOK_BYTE_READ = 3e-7
FILE_CELL_READ = 4e-5
FIGURE_JUDGED = 6e-5
FIGURE_JUDGED_REDUCTIONS = 4  # Fractions brought to lowest terms for the errors of one figure.
BINOMIAL_TEST = 3e-5
BINOMIAL_TEST_PER_DEVIATION = 1.5e-6  # Its terms are as many as a few standard deviations of the count.
NEAR_QUESTIONS_ALLOWANCE = 2  # For guessing what wrong figures fit, beyond twice the work of the check itself.
