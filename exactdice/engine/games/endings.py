"""Whether a loop comes to an end."""

from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction

from exactdice.algebra import equations
from exactdice.algebra.integers import ratio
from exactdice.algebra.rationals import Number
from exactdice.engine.games import problems
from exactdice.engine.games.graph import Chance, Node, Total
from exactdice.engine.games.ordering import Loop


def ways_out(members: Loop, alternatives: Mapping[Node, Sequence[Node]] | None = None) -> dict[Node, Node]:
    """The members from which play can leave the loop, each with a target that is nearer to the way out.

    A total needs all its parts to end, and a chance only one. Some members may have `alternatives` to their targets.
    """
    inside = set(members)
    parents: dict[Node, list[Node]] = {member: [] for member in members}
    lacking: dict[Node, int] = {}
    found: dict[Node, Node] = {}
    for member in members:
        targets = alternatives.get(member, member.targets) if alternatives else member.targets
        inner = [target for target in targets if target in inside]
        for target in inner:
            parents[target].append(member)
        lacking[member] = len(inner) if type(member) is Total else 1
        if not inner or (type(member) is not Total and len(inner) < len(targets)):
            found[member] = next(target for target in targets if target not in inside)
    ending = list(found)
    for node in ending:
        for parent in parents[node]:
            lacking[parent] -= 1
            if not lacking[parent] and parent not in found:
                found[parent] = node
                ending.append(parent)
    return found


def inner_parts(total: Total, inside: Collection[Node]) -> list[tuple[Number, Node]]:
    return [(factor, target) for factor, target in zip(total.factors, total.targets) if target in inside]


def branches(members: Loop) -> bool:
    """Whether one round of the loop can start several more."""
    inside = set(members)
    return any(type(member) is Total and len(inner_parts(member, inside)) > 1 for member in members)


def scales(members: Loop) -> bool:
    """Whether the loop multiplies its own result."""
    inside = set(members)
    totals = [member for member in members if type(member) is Total]
    return any(factor != 1 for total in totals for factor, _ in inner_parts(total, inside))


def as_it_is(factor: Number) -> Number:
    return factor


def shares_of(node: Node, weigh: Callable[[Number], Number] = as_it_is) -> list[Fraction]:
    """What each target counts for: its chance, or what `weigh` makes of its factor."""
    if isinstance(node, Total):
        return [ratio(weigh(factor)) for factor in node.factors]
    assert isinstance(node, Chance)
    return [ratio(ways, node.total) for ways in node.ways]


def matrix_of(members: Loop, weigh: Callable[[Number], Number] = as_it_is) -> list[equations.Row]:
    """The shares of the members in one another."""
    places = {member: place for place, member in enumerate(members)}
    rows = []
    for member in members:
        row: equations.Row = {}
        for target, share in zip(member.targets, shares_of(member, weigh)):
            if target in places:
                row[places[target]] = row.get(places[target], 0) + share
        rows.append(row)
    return rows


def check_end(members: Loop) -> None:
    """Refuse a loop that may go on for ever."""
    if len(ways_out(members)) < len(members):
        raise problems.never_ends(members)
    # A branching process dies out for certain unless its generations grow on average.
    if branches(members) and equations.growth(matrix_of(members, lambda factor: 1)) > 0:
        raise problems.multiplies(members)
