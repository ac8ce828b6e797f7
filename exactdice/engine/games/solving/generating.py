"""The equations between the generating functions of some states, over any kind of weight.

Adding c multiplies a generating function by x**c, and a chance mixes those of its targets. For
`def rolls = if d6 == 6 then 1 else 1 + rolls` that gives G = x/6 + 5x/6 G. The weights are power series for an exact
law, and expressions in free parameters for a formula.
"""

from collections.abc import Collection, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from exactdice import limits
from exactdice.engine.games.graph import SUM, Graph
from exactdice.engine.games.solving import loops

_MOVE_SECONDS = 3e-5

Weight = TypeVar("Weight", bound=Any)


class Weights(Protocol[Weight]):
    """A kind of generating function, which has `+` and `*`."""

    zero: Weight
    one: Weight

    def known(self, node: int) -> Weight:
        """That of a node outside the equations; for a sum inside them, that of all it adds to its inner target."""

    def share(self, weight: Weight, ways: Any, total: Any) -> Weight:
        """The weight times a chance."""


class Equation(NamedTuple, Generic[Weight]):
    """The constant, plus each unknown times its coefficient in the row."""

    row: dict[int, Weight]
    constant: Weight


def equations_of(
    graph: Graph, unknowns: Sequence[int], inside: Collection[int], weights: Weights[Weight]
) -> list[Equation[Weight]]:
    """One for each unknown. Every loop inside must pass an unknown, and every sum have at most one target inside."""
    written = {node: Equation({place: weights.one}, weights.zero) for place, node in enumerate(unknowns)}

    def of_target(target: int) -> Equation[Weight]:
        if target not in written:
            written[target] = of(target) if target in inside else Equation({}, weights.known(target))
        return written[target]

    def of(node: int) -> Equation[Weight]:
        limits.spend((graph.stops[node] - graph.starts[node]) * _MOVE_SECONDS)
        if graph.kinds[node] == SUM:
            inner = [of_target(target) for target, _ in loops.inner_moves(graph, node, inside)]
            (rest,), added = inner or [Equation({}, weights.one)], weights.known(node)
            return Equation({used: added * share for used, share in rest.row.items()}, added * rest.constant)
        row: dict[int, Weight] = {}
        constant, total = weights.zero, graph.totals[node]
        for target, ways in graph.moves_of(node):
            following = of_target(target)
            constant += weights.share(following.constant, ways, total)
            for used, share in following.row.items():
                row[used] = row.get(used, weights.zero) + weights.share(share, ways, total)
        return Equation(row, constant)

    return list(map(of, unknowns))
