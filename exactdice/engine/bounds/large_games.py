"""What the arrays of a large game show of its results, before any chance is known."""

from fractions import Fraction
from math import ceil
from typing import Any

import numpy as np

from exactdice.algebra.counts import Counts
from exactdice.engine.bounds.growth import LEVEL, constant
from exactdice.engine.bounds.reach import UNKNOWN, Reach, among
from exactdice.engine.games.graph import SUM
from exactdice.engine.games.proving.chains import Chain
from exactdice.engine.games.proving.equations import Equations
from exactdice.engine.games.proving.estimates import Constants, Estimate


def _ends(chain: Chain) -> set[Any] | None:
    laws = [law for law in chain.laws.values() if isinstance(law, Counts)]
    return {outcome for law in laws for outcome in law.ways} if len(laws) == len(chain.laws) else None


def outcomes_of(chain: Chain) -> set[Any] | None:
    """All that it can come to under any play, if it only passes on the result of an end."""
    return None if np.any(chain.kinds == SUM) else _ends(chain)


def reach_of(chain: Chain) -> Reach:
    """For a game that adds up its steps. By Markov's inequality, twice their highest mean ends half the plays."""
    ends, sums = _ends(chain), np.flatnonzero(chain.kinds == SUM)
    if ends is None:
        return UNKNOWN
    moves = chain.moves_of(sums)
    are_calls = ~np.isin(chain.targets[moves], list(chain.laws))
    owners = np.repeat(sums, chain.counts[sums])[are_calls]
    if np.any(chain.weights[moves] != 0) or len(np.unique(owners)) < len(owners):
        return UNKNOWN  # It multiplies a part, or adds up several calls.
    equations = Equations(chain)
    steps = chain.size
    if any(stage.largest_loop for stage in equations.stages):
        if len(chain.choices):
            return UNKNOWN
        one = np.array([1], object)
        lengths = Estimate(equations, Constants(one, one, np.zeros(chain.size, int)))
        steps = 2 * (ceil(lengths.values.max()) + ceil(lengths.radii.max()))
    each = among([*ends, *[Fraction(int(above), int(below)) for above, below in chain.offset_table.places]])
    most_parts = int(chain.counts[sums].max(initial=0)) + 1
    return each._replace(height=each.height.times(constant(steps * most_parts)).times(LEVEL))
