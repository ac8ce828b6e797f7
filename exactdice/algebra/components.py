"""The strongly connected components of a directed graph: the largest sets of nodes that all lead to one another."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

Node = TypeVar("Node", bound=Hashable)


class _Visit(NamedTuple, Generic[Node]):
    node: Node
    ahead: Iterator[Node]  # The successors that have not been looked at.
    height: int  # Where the node stands among those that wait for their component.


def strongly_connected(starts: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """The components that the starts lead to, each before those that it leads to.

    This is Tarjan's depth-first search, without recursion. It asks for the successors of each node once.

    >>> graph = {"a": "b", "b": "cd", "c": "b", "d": ""}
    >>> strongly_connected(["a"], graph.__getitem__)
    [['a'], ['b', 'c'], ['d']]
    """
    order: dict[Node, int] = {}  # When each node was first met.
    earliest: dict[Node, int] = {}  # For each waiting node, the earliest waiting node that it is known to lead to.
    waiting: list[Node] = []
    path: list[_Visit[Node]] = []
    components: list[list[Node]] = []

    def enter(node: Node) -> None:
        order[node] = earliest[node] = len(order)
        path.append(_Visit(node, iter(successors(node)), len(waiting)))
        waiting.append(node)

    def leave() -> None:
        visit = path.pop()
        if earliest[visit.node] < order[visit.node]:
            parent = path[-1].node
            earliest[parent] = min(earliest[parent], earliest[visit.node])
            return
        # Nothing leads further back, so this node and all that have waited since are one component.
        component = waiting[visit.height :]
        del waiting[visit.height :]
        for member in component:
            del earliest[member]
        components.append(component)

    for start in starts:
        if start not in order:
            enter(start)
        while path:
            visit = path[-1]
            for following in visit.ahead:
                if following not in order:
                    enter(following)
                    break
                if following in earliest:
                    earliest[visit.node] = min(earliest[visit.node], order[following])
            else:
                leave()
    return components[::-1]
