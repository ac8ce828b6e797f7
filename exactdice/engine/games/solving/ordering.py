"""The nodes of a game in an order in which each comes before those that it leads to, with each loop as one part."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import lcm, log2, prod

from exactdice import limits
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.integers import big, power
from exactdice.engine.games.graph import SUM, Graph

_NODE_SECONDS = 7e-7
_MOVE_SECONDS = 1.5e-7
_NODE_IN_LOOPS_SECONDS = 4e-6

_SAMPLE_MOVES = 5000
_LEAST_SHARE = 0.7  # Some moves are cheaper, such as those to an end.

Loop = list[int]  # Nodes that all lead to one another.
Part = int | Loop


def members_of(part: Part) -> Loop:
    return part if isinstance(part, list) else [part]


def parts_among(graph: Graph, nodes: Sequence[int], inside: Collection[int]) -> list[Part]:
    """Those of the nodes inside that these lead to, in order."""
    limits.spend(len(inside) * _NODE_IN_LOOPS_SECONDS)

    def successors(node: int) -> list[int]:
        return [target for target in graph.targets_of(node) if target in inside]

    parts: list[Part] = []
    for members in strongly_connected(nodes, successors):
        first = members[0]
        is_loop = len(members) > 1 or first in graph.targets_of(first)
        parts.append(members if is_loop else first)
    return parts


class Order:
    """All that some roots lead to. It stops at `ends`: the nodes without moves, and those that are `solved`.

    Nodes that no loop leads to are placed in layers, by Kahn's algorithm: a node joins the next layer when the last of
    its parents has been placed. The rest is split into its loops.
    """

    def __init__(self, graph: Graph, roots: Sequence[int], solved: Container[int]) -> None:
        self.graph = graph
        self.ends: list[int] = []
        waiting = self._parents(roots, solved)
        self.size = len(waiting)
        self.sums = [node for node in waiting if graph.kinds[node] == SUM] if graph.offsets else []
        self.layered: list[int] = []
        self.boundaries = [0]  # Where each layer ends.
        starts, stops, targets = graph.starts, graph.stops, graph.targets
        layer = [root for root in dict.fromkeys(roots) if waiting.get(root) == 0]
        while layer:
            self.layered += layer
            self.boundaries.append(len(self.layered))
            placed, layer = layer, []
            for node in placed:
                del waiting[node]
                for target in targets[starts[node] : stops[node]]:
                    if target in waiting:
                        parents = waiting[target] = waiting[target] - 1
                        if not parents:
                            layer.append(target)
        rest = parts_among(graph, list(waiting), waiting) if waiting else []
        self.loops = [part for part in rest if isinstance(part, list)]
        self.parts: list[Part] = [*self.layered, *rest]

    def _parents(self, roots: Sequence[int], solved: Container[int]) -> dict[int, int]:
        """The number of moves that lead to each node, apart from the ends."""
        starts, stops, targets = self.graph.starts, self.graph.stops, self.graph.targets
        parents = dict.fromkeys(roots, 0)
        nodes = list(parents)
        for node in nodes:
            following = targets[starts[node] : stops[node]]
            if not following or node in solved:
                self.ends.append(node)
                continue
            for target in following:
                if target in parents:
                    parents[target] += 1
                else:
                    parents[target] = 1
                    nodes.append(target)
        self.moves = sum(parents.values())
        limits.spend(len(nodes) * _NODE_SECONDS + self.moves * _MOVE_SECONDS)
        for end in self.ends:
            del parents[end]
        return parents

    def layer_multiples(self, totals: Iterable[int]) -> Counter[int]:
        """The least common multiple of each layer's totals, given in order. A path meets a layer only once."""
        listed = list(totals)
        return Counter([lcm(*set(listed[start:stop])) for start, stop in pairwise(self.boundaries)])

    @cached_property
    def _multiples(self) -> Counter[int]:
        return self.layer_multiples(map(self.graph.totals.__getitem__, self.layered))

    @property
    def bits(self) -> float:
        """The length of `ways_in_all`."""
        return sum([log2(total) * count for total, count in self._multiples.items()])

    @property
    def ways_in_all(self) -> int:
        """Without loops, a multiple of the denominator of every path's chance."""
        return product_of(self._multiples)

    @property
    def width(self) -> int:
        return max([stop - start for start, stop in pairwise(self.boundaries)], default=1)


def with_foresight(order: Order, parts: Iterable[Part]) -> Iterator[Part]:
    """Fractions only get longer as a game is solved, so the latest moves show the least that the others will take."""
    starts, stops = order.graph.starts, order.graph.stops
    left, lately, since = order.moves, 0, limits.spent()
    for part in parts:
        lately += sum([stops[member] - starts[member] for member in members_of(part)])
        yield part
        if lately > _SAMPLE_MOVES:
            left -= lately
            limits.foresee((limits.spent() - since) / lately * left * _LEAST_SHARE)
            lately, since = 0, limits.spent()


def product_of(factors: Counter[int]) -> int:
    return prod([power(big(factor), count) for factor, count in factors.items()], start=big(1))
