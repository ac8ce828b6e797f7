"""A game whose chance flows forwards in whole numbers that are rounded down, until little of it is still in play."""

from math import inf, log2
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.engine.bounds.growth import LEVEL, constant
from exactdice.engine.bounds.reach import UNKNOWN, Reach, among
from exactdice.engine.games.graph import Graph
from exactdice.engine.games.problems import NoLawError, UnprovedError
from exactdice.engine.games.steps import Walk, Ways
from exactdice.errors import LimitError

SPARE_BITS = 32  # For the ways that are lost by rounding down.
# After so much work, the unknown part must shrink by so many bits as the work doubles, or by so many for each step.
_STALLED_SECONDS = 0.8
_LEAST_GAIN = 2
_STEADY_GAIN = 1 / 16
_SURVIVAL_MOVE_SECONDS = 1.5e-7
_SURE = 1 << 30


def flowed(walk: Walk, bits: int) -> Counts:
    """Lower bounds on the chances of its results. The flow stops when at most 2**-bits is in play."""
    total = 1 << (bits + SPARE_BITS)
    now: Ways = {0: {0: total}}
    ended: dict[Any, int] = {}
    start, next_look = limits.spent(), _STALLED_SECONDS * limits.factor() / 2
    steps, gain_before = 0, -inf
    while sum([sum(ways_at.values()) for ways_at in now.values()]) << bits > total:
        after: Ways = {}
        for so_far, ways_at in now.items():
            walk.pour(so_far, ways_at, after, ended, bits + SPARE_BITS)
        limits.foresee(0, limits.storing(2 * sum(map(len, after.values())) + len(ended), bits))
        now, steps = after, steps + 1
        work = limits.spent() - start
        if work > next_look:
            unknown = total - sum(ended.values()) + 1
            gain = log2(total) - log2(unknown)
            if gain < min(gain_before + _LEAST_GAIN, steps * _STEADY_GAIN):
                raise _stalled(walk, unknown / total)
            limits.report(f"a chance of {unknown / total:.2g} is still in play")
            next_look, gain_before = 2 * work, gain
    return Counts({outcome: ways for outcome, ways in ended.items() if ways}, total)


def _stalled(walk: Walk, unknown: float) -> UnprovedError:
    return UnprovedError(
        f"with a chance of {unknown:.2g}, {walk.graph.described(walk.root)} has not ended where the work stops, "
        "and that chance hardly shrinks; it may go on for very long, or for ever"
    )


def _half_life(walk: Walk) -> int:
    """So many steps end at least half the plays, from any position. The chances to survive are rounded up."""
    moves = [([move for _, targets in step.onwards for move in targets], step.total) for step in walk.all_steps()]
    surviving, steps = [_SURE] * len(moves), 0
    while 2 * max(surviving) > _SURE:
        limits.spend((walk.moves + 4 * len(moves)) * _SURVIVAL_MOVE_SECONDS)
        surviving = [-(-sum([surviving[at] * ways for at, ways in row]) // total) for row, total in moves]
        steps += 1
    return steps


def reach_of_walk(graph: Graph, root: int) -> Reach:
    """For finitely many positions. A play outlasts m half-lives with a chance of at most 2**-m."""
    walk = Walk(graph, root)
    try:
        with limits.within(_STALLED_SECONDS * limits.factor()):
            half_life = _half_life(walk)
    except (LimitError, NoLawError):
        return UNKNOWN
    each = among({amount for step in walk.values() for amount, _ in [*step.onwards, *step.ends]})
    return each._replace(height=each.height.times(constant(half_life)).times(LEVEL))
