"""The normal curve over the exact bars of a sum."""

from itertools import pairwise
from statistics import NormalDist
from textwrap import shorten

from matplotlib.axes import Axes

from exactdice.algebra.counts import Counts
from exactdice.algebra.ranges import Ranges
from exactdice.output.document import one_line

_DEVIATIONS = 4.5  # The plot reaches this far on each side of the mean.
_CURVE_POINTS = 400
_MOST_BARS = 200  # More are drawn as lines.


def draw_normal(ax: Axes, law: Counts, event: Ranges, normal: NormalDist, title: str) -> None:
    """The bars of the outcomes in the event are darker."""
    reach = _DEVIATIONS * normal.stdev
    low, high = normal.mean - reach, normal.mean + reach
    step = float(min(right - left for left, right in pairwise(sorted(law.ways))))
    for holds, colour, label in ((False, "#c6d4e6", "exact"), (True, "#4a78b0", "exact, in the event")):
        outcomes = [value for value in law.ways if low <= value <= high and event.holds(value) == holds]
        places = list(map(float, outcomes))
        heights = [int(law.ways[value]) / int(law.total) for value in outcomes]
        if (high - low) / step > _MOST_BARS:
            ax.vlines(places, 0, heights, color=colour, label=label)
        elif outcomes:
            ax.bar(places, heights, 0.8 * step, color=colour, label=label)
    curve = [low + (high - low) * point / _CURVE_POINTS for point in range(_CURVE_POINTS + 1)]
    # A bar holds the chance of a whole step, so the density is scaled by the step.
    ax.plot(curve, [step * normal.pdf(place) for place in curve], color="#d95f02", label="normal (approximate)")
    ax.set(xlabel="total", ylabel="probability")
    ax.set_title(shorten(one_line(title), 80), parse_math=False)
    ax.legend(frameon=False)
