"""A loop with a running total, in which each state has a rational generating function."""

from collections.abc import Mapping
from typing import Any

from exactdice import limits
from exactdice.algebra import endless, series_equations
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law, aligned
from exactdice.algebra.series import ONE, ZERO, Series
from exactdice.engine.games import problems
from exactdice.engine.games.graph import SUM, Graph
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.generating import equations_of
from exactdice.engine.games.solving.joining import added_up, is_numeric, law_of
from exactdice.engine.games.solving.ordering import Loop

_RELAXED_MOVE_SECONDS = 3e-7


class _PowerSeries:
    zero, one = ZERO, ONE

    def __init__(self, series: Mapping[int, Series]) -> None:
        self.series = series

    def known(self, node: int) -> Series:
        return self.series[node]

    def share(self, weight: Series, ways: Any, total: Any) -> Series:
        return weight.times(ratio(ways, total))


def _outer_laws(graph: Graph, members: Loop) -> dict[int, Law]:
    """The law of each way out of the loop, and of what each of its sums adds."""
    inside, laws = set(members), dict[int, Law]()
    for member in members:
        outer = {target: law_of(graph, target) for target in graph.targets_of(member) if target not in inside}
        if graph.kinds[member] == SUM:
            parts = [(factor, outer[target]) for target, factor in graph.moves_of(member) if target in outer]
            laws[member] = added_up(graph, member, parts)
        else:
            laws |= outer
    return laws


def _lows(rows: list[series_equations.Row]) -> list[int] | None:
    """The least total that the loop can add from each state on (Bellman and Ford); None if it can fall without end."""
    lows = [0] * len(rows)
    for _ in range(len(rows) + 1):
        limits.spend(sum(map(len, rows)) * _RELAXED_MOVE_SECONDS)
        lower = [min(0, *[share.low + lows[used] for used, share in row.items()]) for row in rows]
        if lower == lows:
            return lows
        lows = lower
    return None


def _rising(graph: Graph, members: Loop, laws: Mapping[int, Law]) -> dict[int, Law] | None:
    """The law of each state, if the totals have a lower bound."""
    lifted = aligned(list(laws.values()))
    if any(law.down.top for law in lifted):
        return None
    states = [member for member in members if graph.is_named(member)]
    weights = _PowerSeries({node: law.up for node, law in zip(laws, lifted)})
    rows, constants = zip(*equations_of(graph, states, set(members), weights))
    lows = _lows(list(rows))
    if lows is None:
        return None
    # Measured from each state's low, no move lowers the total.
    moved = [{used: share.shifted(lows[used] - low) for used, share in row.items()} for row, low in zip(rows, lows)]
    solved = series_equations.fixed_point(moved, [constant.shifted(-low) for constant, low in zip(constants, lows)])
    unit = lifted[0].unit
    return {state: endless.settled(series.shifted(low), ZERO, unit) for state, series, low in zip(states, solved, lows)}


def solved(graph: Graph, members: Loop) -> bool:
    """Give the states their laws, unless the loop is of another kind."""
    if loops.scales(graph, members):
        return False
    laws = _outer_laws(graph, members)
    is_finite = not loops.sums_in(graph, members) and all(isinstance(law, Counts) for law in laws.values())
    if is_finite or not all(map(is_numeric, laws.values())):
        return False
    for sign in (1, -1):
        if turned := _rising(graph, members, {node: endless.scaled(law, sign) for node, law in laws.items()}):
            graph.laws.update({state: endless.scaled(law, sign) for state, law in turned.items()})
            return True
    reason = "its total can both rise and fall without end"
    raise problems.no_law(graph.described(*members), reason, "ask for its mean or variance")
