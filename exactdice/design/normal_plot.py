"""The normal curve over the exact bars of a sum."""

from itertools import pairwise
from math import sqrt
from statistics import NormalDist
from textwrap import shorten

from matplotlib.axes import Axes

from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import listing
from exactdice.design.approximation import Approximation
from exactdice.design.plots import drawn
from exactdice.engine.planning.planner import Planner
from exactdice.output.document import one_line

_DEVIATIONS = 4.5
_POINTS = 400
_MOST_BARS = 200


def picture(approximation: Approximation, ending: str) -> bytes:
    law, event = Planner().solve(approximation.comparison.item), approximation.comparison.ranges
    counts = law if isinstance(law, Counts) else listing(law)
    normal = NormalDist(float(approximation.mean), sqrt(approximation.variance))
    low, high = (normal.mean + side * _DEVIATIONS * normal.stdev for side in (-1, 1))
    step = float(min(right - left for left, right in pairwise(sorted(counts.ways))))

    def draw(ax: Axes) -> None:
        for holds, colour, label in ((False, "#c6d4e6", "exact"), (True, "#4a78b0", "exact, in the event")):
            shown = [value for value in counts.ways if low <= value <= high and event.holds(value) == holds]
            places, heights = list(map(float, shown)), [int(counts.ways[value]) / int(counts.total) for value in shown]
            if (high - low) / step > _MOST_BARS:
                ax.vlines(places, 0, heights, color=colour, label=label)
            elif shown:
                ax.bar(places, heights, 0.8 * step, color=colour, label=label)
        curve = [low + (high - low) * point / _POINTS for point in range(_POINTS + 1)]
        ax.plot(curve, [step * normal.pdf(place) for place in curve], color="#d95f02", label="normal (approximate)")
        ax.set(xlabel="total", ylabel="probability")
        ax.set_title(shorten(one_line(approximation.asked.title), 80), parse_math=False)
        ax.legend(frameon=False)

    return drawn(draw, ending).data
