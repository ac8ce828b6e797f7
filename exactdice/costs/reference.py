"""Costs: the enumerator, which lists every roll."""

ENUMERATED_OUTCOME_SECONDS = 7e-6  # To multiply one chance by another, and add it to a table.
ENUMERATED_OUTCOME_BYTES = 600
ENUMERATED_DIE_SECONDS = 2e-8  # For each die of a roll that is sorted.
ENUMERATED_FRACTION_SECONDS = 6e-12  # Times the square of its bits, for Python to reduce a long chance.
