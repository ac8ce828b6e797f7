"""The stretch of one parameter in which a condition can hold, for each choice of the others.

In `60% <= chance(n d6 >= t) <= 75%` the chance never falls as n grows. So the first comparison holds from some n on,
the second up to some n, and both ends are found by halving.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactdice.design.monotonicity import direction
from exactdice.design.searching.axes import Axis
from exactdice.engine.games.large.storage import Array
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression

_FEWEST_VALUES = 12  # Halving saves nothing on a shorter axis.

Truths = Callable[[Array, Array], tuple[Array, Array]]  # For some lines and a place on each: where it holds, and fails.


class Comparison(NamedTuple):
    question: Question
    rises: bool  # Once it holds, it holds at all later places of the axis.


def _links(event: Expression) -> Iterator[Expression]:
    """Events that must all hold for this one to."""
    match event:
        case nodes.And(events):
            for part in events:
                yield from _links(part)
        case nodes.Compare(sides, relations):
            for pair, relation in zip(pairwise(sides), relations):
                yield nodes.Compare(pair, (relation,), event.at)
        case _:
            yield event


def steady_axis(condition: Question, axes: Sequence[Axis]) -> tuple[int, list[Comparison]] | None:
    """The longest axis along which some comparisons of figures never turn back, and those comparisons."""
    fixed: Mapping[str, int] = {axis.name: axis.values[0] for axis in axes if not axis.is_dice and axis.size == 1}
    for place, axis in sorted(enumerate(axes), key=lambda entry: -entry[1].size):
        if axis.is_dice or axis.size < _FEWEST_VALUES:
            continue
        steps = {after > before for before, after in pairwise(axis.values)}
        links = [condition._replace(body=link) for link in _links(condition.body)] if len(steps) == 1 else []
        ways = [(link, direction(link, axis.name, fixed)) for link in links]
        if comparisons := [Comparison(link, (way > 0) in steps) for link, way in ways if way]:
            return place, comparisons
    return None


def narrow(starts: Array, stops: Array, truths_at: Truths, rises: bool) -> None:
    """Take off each line's stretch the places at which the comparison is known not to hold.

    A place with no answer says nothing of its neighbours, and ends the halving of its line.
    """
    low, high = starts.copy(), stops.copy()  # The turn lies from low to high.
    lines = np.flatnonzero(low < high)
    while len(lines):
        middle = (low[lines] + high[lines]) // 2
        holds, fails = truths_at(lines, middle)
        lines, middle, is_past = lines[~fails], middle[~fails], holds[~fails] == rises
        high[lines[is_past]], low[lines[~is_past]] = middle[is_past], middle[~is_past] + 1
        lines = lines[low[lines] < high[lines]]
    if rises:
        starts[:] = low
    else:
        stops[:] = high
