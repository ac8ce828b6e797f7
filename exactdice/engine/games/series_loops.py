"""A loop with a running total. Adding c marks a move with x**c, so each state has a rational generating function."""

from collections.abc import Mapping
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra import endless, series_equations
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law, aligned
from exactdice.algebra.series import ONE, ZERO, Series
from exactdice.engine.games import endings, problems
from exactdice.engine.games.graph import Chance, Node, State, Total
from exactdice.engine.games.joining import added_up, is_numeric, law_of
from exactdice.engine.games.ordering import Loop


class _Equation(NamedTuple):
    row: series_equations.Row
    constant: Series


def _outer_laws(members: Loop) -> dict[Node, Law]:
    """The law of each way out of the loop, and of what each of its totals adds."""
    inside, laws = set(members), dict[Node, Law]()
    for member in members:
        if isinstance(member, Total):
            parts = zip(member.factors, member.targets)
            laws[member] = added_up(member, [(factor, law_of(part)) for factor, part in parts if part not in inside])
        else:
            laws |= {target: law_of(target) for target in member.targets if target not in inside}
    return laws


class _Equations:
    """One for each state of a loop. The nodes between the states are written out."""

    def __init__(self, members: Loop, series: Mapping[Node, Series]) -> None:
        self.inside, self.series = set(members), series
        self.states = [member for member in members if isinstance(member, State)]
        self.places: dict[Node, int] = {state: place for place, state in enumerate(self.states)}

    def of_target(self, target: Node) -> _Equation:
        if target in self.places:
            return _Equation({self.places[target]: ONE}, ZERO)
        return self.of(target) if target in self.inside else _Equation({}, self.series[target])

    def of(self, node: Node) -> _Equation:
        limits.spend(len(node.targets) * costs.GAME_MOVE_IN_SERIES)
        if isinstance(node, Total):
            [(_, target)] = endings.inner_parts(node, self.inside)
            inner, mark = self.of_target(target), self.series[node]
            return _Equation({used: mark * share for used, share in inner.row.items()}, mark * inner.constant)
        assert isinstance(node, Chance)
        row: series_equations.Row = {}
        constant = ZERO
        for target, ways in zip(node.targets, node.ways):
            inner, chance = self.of_target(target), ratio(ways, node.total)
            constant += inner.constant.times(chance)
            for used, share in inner.row.items():
                row[used] = row.get(used, ZERO) + share.times(chance)
        return _Equation(row, constant)


def _lows(rows: list[series_equations.Row]) -> list[int] | None:
    """The least total that the loop can add from each state on (Bellman and Ford); None if it can fall without end."""
    lows = [0] * len(rows)
    for _ in range(len(rows) + 1):
        limits.spend(sum(map(len, rows)) * costs.GAME_MOVE_WEIGHED)
        lower = [min(0, *[share.low + lows[used] for used, share in row.items()]) for row in rows]
        if lower == lows:
            return lows
        lows = lower
    return None


def _rising(members: Loop, laws: Mapping[Node, Law]) -> dict[Node, Law] | None:
    """The law of each state, if the totals have a lower bound."""
    lifted = aligned(list(laws.values()))
    if any(law.down.top for law in lifted):
        return None
    system = _Equations(members, {node: law.up for node, law in zip(laws, lifted)})
    rows, constants = zip(*map(system.of, system.states))
    lows = _lows(list(rows))
    if lows is None:
        return None
    # Measured from each state's low, no move lowers the total.
    moved = [{used: share.shifted(lows[used] - low) for used, share in row.items()} for row, low in zip(rows, lows)]
    found = series_equations.fixed_point(moved, [constant.shifted(-low) for constant, low in zip(constants, lows)])
    unit = lifted[0].unit
    return {state: endless.settled(own.shifted(low), ZERO, unit) for state, own, low in zip(system.states, found, lows)}


def solved(members: Loop) -> bool:
    """Give the states their laws, unless the loop is of another kind."""
    if endings.scales(members):
        return False
    laws = _outer_laws(members)
    adds = any(isinstance(member, Total) for member in members)
    if not all(map(is_numeric, laws.values())) or (not adds and all(isinstance(law, Counts) for law in laws.values())):
        return False
    for sign in (1, -1):
        if found := _rising(members, {node: endless.scaled(law, sign) for node, law in laws.items()}):
            for state, law in found.items():
                state.law = endless.scaled(law, sign)
            return True
    raise problems.no_law(members, "its total can both rise and fall without end", "ask for its mean or variance")
