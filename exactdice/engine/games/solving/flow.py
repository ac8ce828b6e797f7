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
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.games.graph import END, Graph
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.joining import is_numeric
from exactdice.engine.games.solving.means import MOVE_SECONDS
from exactdice.engine.games.solving.ordering import Loop, Order, members_of, product_of, with_foresight

_POURED_MOVE_SECONDS = 1e-6
_WIDE_GAP_BITS = 1e6  # A shift of more is held to the limit on memory.
_SLOTS_PER_VALUE = 50  # With more, a packed polynomial would be mostly empty.


def law_of_ends(laws: Mapping[int, Law], ways: Mapping[int, int], total: int) -> Law:
    """The law of a game's result, from the ways of reaching each end. Several ends may have one value.

    >>> laws = {7: counts.certain(0), 8: counts.certain(1), 9: counts.certain(0)}
    >>> law_of_ends(laws, {7: 1, 8: 2, 9: 3}, 6).ways
    {0: 4, 1: 2}
    """
    counts.complete(Counts(dict(ways), total))
    sure: list[tuple[Any, int]] = []
    rolls: list[tuple[int, Law]] = []
    for end, reaching in ways.items():
        law = laws[end]
        if isinstance(law, Counts) and len(law.ways) == 1:
            sure += zip(law.ways, [reaching])
        else:
            rolls.append((reaching, law))
    if not sure:
        return endless.mixture(rolls)
    values = Counts(counts.gather(sure), total - sum([reaching for reaching, _ in rolls]))
    return endless.mixture([(values.total, values), *rolls]) if rolls else values


def price_without_loops(order: Order) -> tuple[float, float]:
    """The seconds and bytes of one pass over the graph in whole numbers."""
    seconds = (order.moves + order.size) * (MOVE_SECONDS + 2 * limits.adding(order.bits))
    return seconds, limits.storing(4 * order.width + len(order.ends), order.bits)


def _without_loops(graph: Graph, root: int, order: Order) -> Law:
    limits.spend(*price_without_loops(order))
    starts, stops, totals, targets, weights = graph.starts, graph.stops, graph.totals, graph.targets, graph.weights
    total = order.ways_in_all
    ways = {root: total}
    for node in order.layered:
        share = ways.pop(node) // totals[node]
        for move in range(starts[node], stops[node]):
            target = targets[move]
            if target in ways:
                ways[target] += share * weights[move]
            else:
                ways[target] = share * weights[move]
    return law_of_ends(graph.laws, ways, total)


def _visits(graph: Graph, members: Loop, entering: dict[int, Any]) -> list[Any]:
    """The expected visits to a member are those from outside the loop, plus those from inside it."""
    rows: list[equations.Row] = [{} for _ in members]
    for source, row in enumerate(loops.matrix_of(graph, members)):
        for target, share in row.items():
            rows[target][source] = share
    return equations.fixed_point(rows, [entering.pop(member, 0) for member in members])


def _through_loops(graph: Graph, root: int, order: Order) -> Law:
    visits: dict[int, Any] = {root: ratio(1)}
    for part in with_foresight(order, order.parts):
        members = members_of(part)
        visited = _visits(graph, part, visits) if isinstance(part, list) else [visits.pop(part)]
        inside = set(members)
        for member, count in zip(members, visited):
            bits, moves = count.denominator.bit_length(), list(graph.moves_of(member))
            limits.spend(len(moves) * costs.fraction_step(bits), limits.storing(len(visits), 2 * bits))
            share = count / graph.totals[member]
            for target, ways in moves:
                if target not in inside:
                    visits[target] = visits.get(target, 0) + share * ways
    whole, total = whole_multiple(visits.values())
    return law_of_ends(graph.laws, dict(zip(visits, whole)), total)


class _Addition(NamedTuple):
    """A sum that adds a finite roll to one further game."""

    roll: Counts
    rest: int


def _roll_of(graph: Graph, offset: Number, ends: tuple[tuple[int, Number], ...]) -> Counts | None:
    """The offset plus some ends, each times its factor, if those are finite and numbers."""
    roll = counts.certain(offset)
    for end, factor in ends:
        law = graph.laws[end]
        if not isinstance(law, Counts) or not is_numeric(law):
            return None
        roll = counts.convolve(roll, law.scaled(factor))
    return roll


def _additions(graph: Graph, order: Order) -> dict[int, _Addition] | None:
    additions: dict[int, _Addition] = {}
    rolls: dict[tuple[Any, ...], Counts | None] = {}  # Most sums add the same roll, which is then worked out once.
    for node in order.sums:
        moves = list(graph.moves_of(node))
        games = [(target, factor) for target, factor in moves if graph.kinds[target] != END] or moves[-1:]
        if [factor for _, factor in games] != [1]:
            return None
        moves.remove(games[0])
        added = graph.offsets[node], tuple(moves)
        if added not in rolls:
            rolls[added] = _roll_of(graph, *added)
        roll, [(rest, _)] = rolls[added], games
        if roll is None:
            return None
        additions[node] = _Addition(roll, rest)
    return additions


class _RunningTotal:
    """Each node holds the ways of each total so far, as slots of one integer, and the total of the lowest slot."""

    def __init__(self, order: Order, additions: dict[int, _Addition], unit: Number) -> None:
        self.graph, self.order, self.additions, self.unit = order.graph, order, additions, unit
        totals = [
            additions[node].roll.total if node in additions else self.graph.totals[node] for node in order.layered
        ]
        self.ways_in_all = product_of(order.layer_multiples(totals))
        self.width = self.ways_in_all.bit_length() + 1
        self.packed: dict[int, tuple[int, int]] = {}

    def pour(self, target: int, ways: int, low: int) -> None:
        if target in self.packed:
            held, held_low = self.packed[target]
            if held_low < low:
                held, held_low, ways, low = ways, low, held, held_low
            gap = (held_low - low) * self.width
            if gap > _WIDE_GAP_BITS:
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

    def law(self, root: int) -> Law:
        graph = self.graph
        self.packed[root] = self.ways_in_all, 0
        for node in self.order.layered:
            ways, low = self.packed.pop(node)
            bits, moves = ways.bit_length(), graph.stops[node] - graph.starts[node]
            limits.spend(moves * (_POURED_MOVE_SECONDS + 4 * limits.adding(bits)), len(self.packed) * bits / 8)
            if node in self.additions:
                self.add(self.additions[node], ways, low)
                continue
            share = ways // graph.totals[node]
            for target, count in graph.moves_of(node):
                self.pour(target, share * count, low)
        laws, reaching = {}, {}
        for end, (ways, low) in self.packed.items():
            slots = unpack(ways, self.width)
            reaching[end] = sum(slots)
            so_far = counts.from_coefficients(slots, int_if_whole(low * self.unit), self.unit, reaching[end])
            laws[end] = endless.convolve(so_far, graph.laws[end])
        return law_of_ends(laws, reaching, self.ways_in_all)


def _with_sums(graph: Graph, root: int, order: Order) -> Law | None:
    additions = _additions(graph, order)
    if additions is None or not all(is_numeric(graph.laws[end]) for end in order.ends):
        return None
    rolls = {id(addition.roll): addition.roll for addition in additions.values()}
    values = {value for roll in rolls.values() for value in roll.ways}
    unit = counts.spacing(values) or 1
    if (max(values) - min(values)) / unit > _SLOTS_PER_VALUE * len(values):
        return None
    return _RunningTotal(order, additions, unit).law(root)


def forwards(graph: Graph, root: int, order: Order) -> Law | None:
    """None if the game does more with the results of its calls than this method can follow. Its loops must end."""
    if order.sums:
        return None if order.loops else _with_sums(graph, root, order)
    return _through_loops(graph, root, order) if order.loops else _without_loops(graph, root, order)
