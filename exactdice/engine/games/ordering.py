"""The nodes of a game in an order in which each comes before those that it leads to, with each loop as one part."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from itertools import pairwise
from math import lcm, log2, prod
from operator import attrgetter

from exactdice import costs, limits
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.integers import big, power
from exactdice.engine.games.graph import Node, Total

Loop = list[Node]


def never(node: Node) -> bool:
    return False


def parts_among(nodes: Sequence[Node], inside: Collection[Node]) -> list[Node | Loop]:
    """Those of the nodes inside that these lead to, in order."""
    components = strongly_connected(nodes, lambda node: [target for target in node.targets if target in inside])
    limits.spend(len(inside) * costs.GAME_NODE_IN_LOOPS)
    parts: list[Node | Loop] = []
    for members in components:
        first = members[0]
        parts.append(members if len(members) > 1 or first in first.targets else first)
    return parts


class Order:
    """All that some roots lead to. It stops at `ends`: the nodes without targets, and those that `is_settled`."""

    def __init__(self, roots: Sequence[Node], is_settled: Callable[[Node], object] = never) -> None:
        self.ends: list[Node] = []
        self.totals: list[Total] = []
        self.moves = 0
        waiting = self._parents(roots, is_settled)
        self.size = len(waiting)
        # A node joins the next layer when the last of its parents has been placed.
        placed = [root for root in dict.fromkeys(roots) if waiting.get(root) == 0]
        self.boundaries = [0]
        for place, node in enumerate(placed):
            if place == self.boundaries[-1]:
                self.boundaries.append(len(placed))
            del waiting[node]
            for target in node.targets:
                count = waiting.get(target)
                if count == 1:
                    placed.append(target)
                elif count:
                    waiting[target] = count - 1
        rest = parts_among(list(waiting), waiting) if waiting else []
        self.loops = [part for part in rest if isinstance(part, list)]
        self.layered = placed
        self.parts: list[Node | Loop] = [*placed, *rest]

    def _parents(self, roots: Sequence[Node], is_settled: Callable[[Node], object]) -> dict[Node, int]:
        """The number of moves that lead to each node, apart from the ends."""
        parents = dict.fromkeys(roots, 0)
        nodes = list(parents)
        for node in nodes:
            if not node.targets or is_settled(node):
                self.ends.append(node)
                continue
            if type(node) is Total:
                self.totals.append(node)
            for target in node.targets:
                if target in parents:
                    parents[target] += 1
                else:
                    parents[target] = 1
                    nodes.append(target)
        self.moves = sum(parents.values())
        limits.spend(len(nodes) * costs.GAME_NODE_ORDERED + self.moves * costs.GAME_MOVE_ORDERED)
        for end in self.ends:
            del parents[end]
        return parents

    def layer_multiples(self, total_of: Callable[[Node], int]) -> Counter[int]:
        """The least common multiple of each layer's totals. A path meets each layer at most once."""
        totals = list(map(total_of, self.layered))
        layers = pairwise(self.boundaries)
        return Counter(
            [totals[start] if stop - start == 1 else lcm(*set(totals[start:stop])) for start, stop in layers]
        )

    @cached_property
    def _multiples(self) -> Counter[int]:
        return self.layer_multiples(attrgetter("total"))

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


def product_of(factors: Counter[int]) -> int:
    return prod([power(big(factor), count) for factor, count in factors.items()], start=big(1))
