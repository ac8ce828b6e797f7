"""The shape of a loop: whether it ends, and the share of each of its members in the others."""

from collections.abc import Callable, Collection, Container
from fractions import Fraction

from exactdice.algebra import equations
from exactdice.algebra.integers import ratio
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.games import problems
from exactdice.engine.games.graph import SUM, Graph
from exactdice.engine.games.solving.ordering import Loop

Weigh = Callable[[Number], Number]  # What a factor of a sum counts for: itself in a mean, its square in a variance.


def as_itself(factor: Number) -> Number:
    return factor


def as_one(factor: Number) -> Number:
    return 1


def ways_out(graph: Graph, members: Loop, open_choices: Container[int] = ()) -> dict[int, int]:
    """The members from which play can leave the loop, each with a target that is nearer to the way out.

    A sum needs all its parts to end, and a chance only one. An open choice may take any of its options.
    """
    inside = set(members)
    parents: dict[int, list[int]] = {member: [] for member in members}
    lacking: dict[int, int] = {}  # How many more of its targets must be known to end.
    nearer: dict[int, int] = {}
    for member in members:
        targets = graph.options_of(member) if member in open_choices else graph.targets_of(member)
        inner = [target for target in targets if target in inside]
        for target in inner:
            parents[target].append(member)
        is_sum = graph.kinds[member] == SUM
        lacking[member] = len(inner) if is_sum else 1
        if not inner or (not is_sum and len(inner) < len(targets)):
            nearer[member] = next(target for target in targets if target not in inside)
    ending = list(nearer)
    for node in ending:
        for parent in parents[node]:
            lacking[parent] -= 1
            if not lacking[parent] and parent not in nearer:
                nearer[parent] = node
                ending.append(parent)
    return nearer


def inner_moves(graph: Graph, node: int, inside: Collection[int]) -> list[tuple[int, Number]]:
    return [(target, weight) for target, weight in graph.moves_of(node) if target in inside]


def sums_in(graph: Graph, members: Loop) -> list[int]:
    return [member for member in members if graph.kinds[member] == SUM]


def branches(graph: Graph, members: Loop) -> bool:
    """Whether one round of the loop can start several more."""
    inside = set(members)
    return any(len(inner_moves(graph, member, inside)) > 1 for member in sums_in(graph, members))


def scales(graph: Graph, members: Loop) -> bool:
    """Whether the loop multiplies its own result."""
    inside = set(members)
    return any(factor != 1 for member in sums_in(graph, members) for _, factor in inner_moves(graph, member, inside))


def may_grow(graph: Graph, members: Loop) -> bool:
    """Whether one round of the loop can count for more than once."""
    inside = set(members)
    sums = [inner_moves(graph, member, inside) for member in sums_in(graph, members)]
    return any(sum([magnitude(factor) for _, factor in moves]) > 1 for moves in sums)


def shares_of(graph: Graph, node: int, weigh: Weigh = as_itself) -> list[tuple[int, Fraction]]:
    """Each target with what it counts for: its chance, or what `weigh` makes of its factor."""
    if graph.kinds[node] == SUM:
        return [(target, ratio(weigh(factor))) for target, factor in graph.moves_of(node)]
    total = graph.totals[node]
    return [(target, ratio(ways, total)) for target, ways in graph.moves_of(node)]


def matrix_of(graph: Graph, members: Loop, weigh: Weigh = as_itself) -> list[equations.Row]:
    """The shares of the members in one another."""
    places = {member: place for place, member in enumerate(members)}
    rows = []
    for member in members:
        row: equations.Row = {}
        for target, share in shares_of(graph, member, weigh):
            if target in places:
                row[places[target]] = row.get(places[target], 0) + share
        rows.append(row)
    return rows


def check_end(graph: Graph, members: Loop) -> None:
    """Refuse a loop that may go on for ever."""
    if len(ways_out(graph, members)) < len(members):
        raise problems.never_ends(graph.described(*members))
    # A branching process dies out for certain unless its generations grow on average.
    if branches(graph, members) and equations.growth(matrix_of(graph, members, as_one)) > 0:
        raise problems.multiplies(graph.described(*members))
