"""The law of one state, by letting its chance flow forwards to the ends of the game.

Each node holds one number, however many outcomes there are. A running total rides along as a packed polynomial.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra import counts, endless, equations, polynomial
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import ratio, unpack, whole_multiple
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import Number, plain
from exactdice.engine.games import endings
from exactdice.engine.games.graph import Chance, End, Known, Node, Total
from exactdice.engine.games.ordering import Loop, Order, product_of


def law_of_ends(ways: Mapping[Node, int], total: int) -> Law:
    """The law of a game's result, from the ways of reaching each end. Several ends may have one value.

    >>> law_of_ends({End(0): 1, End(1): 2, End(0): 3}, 6).ways
    {0: 4, 1: 2}
    """
    counts.complete(Counts(dict(ways), total))
    values = counts.gather([(end.value, count) for end, count in ways.items() if type(end) is End])
    branches = [(count, end.law) for end, count in ways.items() if type(end) is not End and end.law]
    if not values:
        return endless.mixture(branches)
    law = Counts(values, sum(values.values()))
    return endless.mixture([(law.total, law), *branches]) if branches else law


def _without_loops(root: Node, order: Order) -> Law:
    bits = order.bits
    seconds = (order.moves + order.size) * (costs.GAME_MOVE_WEIGHED + 2 * limits.adding(bits))
    limits.spend(seconds, limits.storing(4 * order.width + len(order.ends), bits))
    ways: dict[Node, int] = {root: order.ways_in_all}
    node: Any
    for node in order.parts:
        share = ways.pop(node) // node.total
        for target, count in zip(node.targets, node.ways):
            ways[target] = ways[target] + share * count if target in ways else share * count
    return law_of_ends(ways, order.ways_in_all)


def _visits(members: Loop, entering: dict[Node, Any]) -> list[Any]:
    """The expected visits to a member are those from outside the loop, plus those from inside it."""
    rows: list[equations.Row] = [{} for _ in members]
    for source, row in enumerate(endings.matrix_of(members)):
        for target, share in row.items():
            rows[target][source] = share
    return equations.fixed_point(rows, [entering.pop(member, 0) for member in members])


def _through_loops(root: Node, order: Order) -> Law:
    visits: dict[Node, Any] = {root: ratio(1)}
    for part in order.parts:
        members = part if isinstance(part, list) else [part]
        own = _visits(part, visits) if isinstance(part, list) else [visits.pop(part)]
        inside = set(members)
        for member, count in zip(members, own):
            assert isinstance(member, Chance)
            bits = count.denominator.bit_length()
            limits.spend(len(member.targets) * costs.fraction_step(bits), limits.storing(len(visits), 2 * bits))
            share = count / member.total
            for target, ways in zip(member.targets, member.ways):
                if target not in inside:
                    visits[target] = visits.get(target, 0) + share * ways
    whole, total = whole_multiple(visits.values())
    return law_of_ends(dict(zip(visits, whole)), total)


class _Addition(NamedTuple):
    """A total that adds a finite roll to one further game."""

    roll: Counts
    rest: Node


def _addition(total: Total) -> _Addition | None:
    games = [(factor, target) for factor, target in zip(total.factors, total.targets) if type(target) is not Known]
    if [factor for factor, _ in games] != [1]:
        return None
    roll = counts.certain(total.offset)
    for factor, target in zip(total.factors, total.targets):
        if type(target) is Known:
            if not isinstance(target.law, Counts) or sorts_among(target.law.ways) != NUMBER:
                return None
            roll = counts.convolve(roll, target.law.scaled(factor))
    [(_, rest)] = games
    return _Addition(roll, rest)


class _Running:
    """Each node holds the ways of each total so far, as slots of one integer, and the total of the lowest slot."""

    def __init__(self, order: Order, additions: dict[Node, _Addition], unit: Number) -> None:
        self.order, self.additions, self.unit = order, additions, unit
        multiples = order.layer_multiples(lambda node: additions[node].roll.total if node in additions else node.total)
        self.ways_in_all = product_of(multiples)
        self.width = self.ways_in_all.bit_length() + 1
        self.packed: dict[Node, tuple[int, int]] = {}

    def pour(self, target: Node, ways: int, low: int) -> None:
        if target in self.packed:
            held, held_low = self.packed[target]
            if held_low < low:
                held, held_low, ways, low = ways, low, held, held_low
            gap = (held_low - low) * self.width
            if gap > costs.GAME_WIDE_GAP_BITS:
                limits.foresee(0, gap / 4)
            ways += held << gap
        self.packed[target] = ways, low

    def add(self, addition: _Addition, ways: int, low: int) -> None:
        roll = addition.roll
        least = min(roll.ways)
        if len(roll.ways) > 1:
            factor = polynomial.at_power_of_two(counts.to_coefficients(roll.ways, least, self.unit), self.width)
            limits.spend(limits.multiplying(ways.bit_length(), factor.bit_length()))
            ways = ways // roll.total * factor
        self.pour(addition.rest, ways, low + least // self.unit)

    def law(self, root: Node) -> Law:
        self.packed[root] = self.ways_in_all, 0
        for node in self.order.parts:
            assert isinstance(node, Node)
            ways, low = self.packed.pop(node)
            bits = ways.bit_length()
            seconds = len(node.targets) * (costs.GAME_MOVE_POURED + 4 * limits.adding(bits))
            limits.spend(seconds, len(self.packed) * bits / 8)
            if not isinstance(node, Chance):
                self.add(self.additions[node], ways, low)
                continue
            share = ways // node.total
            for target, count in zip(node.targets, node.ways):
                self.pour(target, share * count, low)
        branches, reaching = [], {}
        for end, (ways, low) in self.packed.items():
            slots = unpack(ways, self.width)
            so_far = counts.from_coefficients(slots, plain(low * self.unit), self.unit, sum(slots))
            assert end.law
            branches.append((so_far.total, endless.convolve(so_far, end.law)))
            reaching[end] = so_far.total
        counts.complete(Counts(reaching, self.ways_in_all))
        return endless.mixture(branches)


def _with_totals(root: Node, order: Order) -> Law | None:
    additions: dict[Node, _Addition] = {}
    alike: dict[object, _Addition | None] = {}
    for total in order.totals:
        # Most totals add the same roll, which is then worked out once.
        key = total.offset, *total.factors, *[target if type(target) is Known else None for target in total.targets]
        if key not in alike:
            alike[key] = _addition(total)
        if not (found := alike[key]):
            return None
        additions[total] = found._replace(rest=next(own for own in total.targets if type(own) is not Known))
    if any(isinstance(end.law, Counts) and sorts_among(end.law.ways) != NUMBER for end in order.ends):
        return None
    values = {value for found in alike.values() if found for value in found.roll.ways}
    unit = counts.spacing(values) or 1
    if (max(values) - min(values)) / unit > costs.GAME_SLOTS_PER_VALUE * len(values):
        return None  # The slots would be mostly empty.
    return _Running(order, additions, unit).law(root)


def forwards(root: Node, order: Order) -> Law | None:
    """None if the game does more with the results of its calls than this method can follow. Its loops must end."""
    if not order.totals:
        return _through_loops(root, order) if order.loops else _without_loops(root, order)
    return None if order.loops else _with_totals(root, order)
