"""A game cut off where its result is sure to reach a cap. That needs only finitely many states, even if it has more.

A state of the capped game is the total so far, with the calls that are still to be added to it. For `walk(1) <= 10`
the cap is 11, and a play that has taken 11 steps is followed no further.
"""

from collections.abc import Callable
from fractions import Fraction
from heapq import heappop, heappush
from math import ceil, inf, lcm, log2
from typing import Any

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, power
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number, fraction, int_if_whole
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CHANCE, END, SUM, Graph, Rule, State
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.ordering import Loop
from exactdice.engine.games.steps import Part, Walk, Ways, open_node, price_of_pouring
from exactdice.memo import Memo

_STATE_SECONDS = 4e-5
_PART_SECONDS = 1e-6
_MOST_PARTS = 3  # With more in one position, calls may pile up without end.
_MET_ONE_IN = 16  # A flow is foreseen to meet at least this share of all pairs of a total and a position.

Floor = Callable[[int], Any]  # A lower bound on the result of a named state.


def least_outcome(law: Law) -> Any:
    return min(law.ways) if isinstance(law, Counts) else law.low


class Lows(dict[int, Any]):
    """A lower bound on the value of each node, from those on the named states; minus infinity if none is known."""

    def __init__(self, graph: Graph, floor: Floor) -> None:
        self.graph, self.floor = graph, floor

    def __missing__(self, node: int) -> Any:
        low = self[node] = self.floor(node) if self.graph.is_named(node) else self.by_moves(node)
        return low

    def after_one_move(self, node: int) -> Any:
        """Every state of `1 + f` may be bounded only by 0, but one that has not ended comes to at least 1."""
        return max(self[node], self.by_moves(node))

    def by_moves(self, node: int) -> Any:
        graph = self.graph
        graph.expand(node)
        if graph.kinds[node] == END:
            return least_outcome(graph.laws[node])
        if graph.kinds[node] == CHANCE:
            return min([self[target] for target in graph.targets_of(node)])
        moves = list(graph.moves_of(node))
        if graph.kinds[node] != SUM or any(factor < 0 for _, factor in moves):
            return -inf
        return graph.offsets[node] + sum([factor * self[part] for part, factor in moves])


class Stepwise:
    """A game with finitely many positions, whose total never falls and soon rises. Its ways flow up to the cap.

    Each play that stays below the cap takes at most so many steps. So it can start with ways that every step divides.
    """

    def __init__(self, walk: Walk, lows: list[Any], least_rise: Number, longest_pause: int) -> None:
        self.walk, self.lows, self.least_rise, self.longest_pause = walk, lows, least_rise, longest_pause
        self.common = lcm(*{step.total for step in walk.values()})
        self.unit = counts.spacing({amount for step in walk.values() for amount, _ in step.onwards})

    def _steps(self, cap: int) -> int:
        return (max(ceil((cap - min(self.lows)) / Fraction(self.least_rise)), 0) + 1) * (self.longest_pause + 1)

    def totals(self, cap: int) -> int:
        return max(ceil((cap - min(self.lows)) / Fraction(self.unit)), 1)

    def price(self, cap: int) -> float:
        """If each position is met at each total."""
        totals, bits = self.totals(cap), self._steps(cap) * log2(self.common)
        return price_of_pouring(totals, totals * len(self.walk), totals * self.walk.moves, bits)

    def law(self, cap: int) -> Counts:
        """That of the lesser of the result and the cap."""
        bits = self._steps(cap) * log2(self.common)
        limits.foresee(self.price(cap) / _MET_ONE_IN, limits.storing(len(self.walk) + self.totals(cap), bits))
        total = power(big(self.common), self._steps(cap))
        lows, highest_low = self.lows, max(self.lows)
        waiting: Ways = {0: {0: total}}
        ended: dict[Any, int] = {}
        while waiting:
            so_far = min(waiting)
            ways_at = waiting.pop(so_far)
            if so_far + highest_low >= cap:
                ways_at = {position: ways for position, ways in ways_at.items() if so_far + lows[position] < cap}
            self.walk.pour(so_far, ways_at, waiting, ended, bits)
        below = {outcome: ways for outcome, ways in ended.items() if outcome < cap}
        reaching = total - sum(below.values())
        return Counts(below | {cap: reaching} if reaching else below, total)


def _least_results(walk: Walk) -> list[Any]:
    """The least that is still added from each position, by Dijkstra's algorithm from the ends back."""
    sources: dict[int, list[tuple[Number, int]]] = {position: [] for position in walk}
    for position, step in walk.items():
        for amount, targets in step.onwards:
            for target, _ in targets:
                sources[target].append((amount, position))
    nearest = sorted([(amount, position) for position, step in walk.items() for amount, _ in step.ends])
    least: dict[int, Any] = {}
    while nearest:
        result, position = heappop(nearest)
        if position not in least:
            least[position] = result
            for amount, source in sources[position]:
                heappush(nearest, (result + amount, source))
    return [least[position] for position in range(len(walk))]


def stepwise(graph: Graph, root: int) -> Stepwise | None:
    """None unless the game is of that kind. It must be known to end, and no loop may branch or scale."""
    walk = Walk(graph, root)
    for position, parts in enumerate(walk.parts):
        if len(parts) > _MOST_PARTS:
            return None
        try:
            walk[position]
        except problems.NoLawError:
            return None
    amounts = {amount for step in walk.values() for amount, _ in step.onwards}
    if min(amounts, default=-1) < 0 or max(amounts) == 0:
        return None
    level = {at: [target for target, _ in dict(step.onwards).get(0, [])] for at, step in walk.items()}
    pauses: dict[int, int] = {}  # The most steps in a row that add nothing.
    for at, *circling in reversed(strongly_connected(level, level.__getitem__)):
        if circling or at in level[at]:
            return None
        pauses[at] = max([pauses[target] + 1 for target in level[at]], default=0)
    return Stepwise(walk, _least_results(walk), min(amounts - {0}), max(pauses.values()))


class Capped(Rule):
    is_named = True

    def __init__(self, graph: Graph, game: int, floor: Floor, cap: int) -> None:
        super().__init__(graph)
        self.cap, self.game, self.lows = cap, game, Lows(graph, floor)
        self.ends: Memo[Number, int] = Memo(graph.new_value)
        self.cut_off: set[int] = set()
        self.whole = False  # Each part is known to come to a whole number.
        self.looping: set[int] = set()
        self.multiplying: set[int] = set()  # From these, calls can pile up for ever while the total stands still.

    def learn(self, adding_loops: list[Loop], whole: bool) -> None:
        """Take in what shows only once all the game's states are known."""
        graph, self.whole = self.graph, whole
        self.looping = {node for loop in adding_loops for node in loop}
        may_be_zero = {node for node in self.looping if self.lows[node] == 0}
        for loop in strongly_connected(may_be_zero, lambda node: may_be_zero.intersection(graph.targets_of(node))):
            if loops.branches(graph, loop):
                self.multiplying.update(loop)

    def start(self) -> int:
        return self._node(0, [(self.game, 1)])

    def described(self, state: State) -> str:
        _, parts = state
        return self.graph.described(*[node for node, _ in parts], self.game)

    def _node(self, so_far: Number, parts: list[Part]) -> int:
        graph, waiting = self.graph, []
        for node, factor in parts:
            law = graph.laws[node] if graph.kinds[node] == END else None
            if isinstance(law, Counts) and len(law.ways) == 1:
                so_far += factor * least_outcome(law)
            elif graph.kinds[node] == SUM and not graph.is_named(node):
                so_far += factor * graph.offsets[node]
                parts += [(target, factor * weight) for target, weight in graph.moves_of(node)]
            else:
                waiting.append((node, factor))
        if so_far + sum([factor * self.lows[node] for node, factor in waiting]) >= self.cap:
            self.cut_off.update([node for node, _ in waiting])
            return self.ends[self.cap]
        limits.spend(len(waiting) * _PART_SECONDS)
        if piling_up := [node for node, _ in waiting if node in self.multiplying]:
            raise problems.multiplies_unseen(graph.described(*piling_up, self.game))
        if self.whole and all(self.lows[node] >= 0 for node, _ in waiting):
            # Once a factor covers what is left to the cap, all that matters is whether its part comes to 0.
            enough = ceil(self.cap - so_far)
            waiting = [(node, min(factor, enough)) for node, factor in waiting]
        if not waiting:
            return self.ends[int_if_whole(so_far)]
        return self[so_far, tuple(sorted(waiting, key=self._turn_of))]

    def _turn_of(self, part: Part) -> tuple[bool, bool, Part]:
        """Rolls move first, and calls that can come round again last. Otherwise rolls would pile up behind them."""
        node, _ = part
        return node in self.looping, self.graph.kinds[node] != END, part

    def expand(self, nodes: list[int]) -> None:
        limits.spend(len(nodes) * _STATE_SECONDS)
        for node in nodes:
            following = self._following(*self.graph.states[node])
            self.graph.set_chance(node, following.ways, following.total)

    def _following(self, so_far: Number, parts: tuple[Part, ...]) -> Counts:
        """The ways to each next state, when the first of the parts makes its move."""
        graph, ((node, factor), *others) = self.graph, parts
        open_node(graph, node)
        if graph.kinds[node] == END:
            room = self.cap - so_far - sum([weight * self.lows[other] for other, weight in others])
            law = _below(graph.laws[node], fraction(room, factor))
            return law.mapped(lambda value: self._node(so_far + factor * value, list(others)))
        if graph.kinds[node] == SUM:
            summands = [(target, factor * weight) for target, weight in graph.moves_of(node)]
            return counts.certain(self._node(so_far + factor * graph.offsets[node], summands + others))
        moves = [(self._node(so_far, [(target, factor), *others]), ways) for target, ways in graph.moves_of(node)]
        return Counts(counts.gather(moves), graph.totals[node])

    def check_cut_off(self) -> None:
        """Refuse a game that was cut off at a state from which no end is in sight."""
        graph, ending = self.graph, set[int]()
        for start in self.cut_off:
            seen, nodes = {start}, [start]
            for node in nodes:
                if graph.ready[node] or node in ending:
                    break
                if len(nodes) > limits.STATES * limits.factor():
                    raise problems.never_ends(graph.described(*nodes, self.game))
                open_node(graph, node)
                targets = graph.targets_of(node)
                if graph.kinds[node] == SUM:
                    targets = [target for target in targets if not graph.ready[target]] or targets
                nodes += [target for target in targets if target not in seen]
                seen.update(targets)
            else:
                raise problems.never_ends(graph.described(*nodes, self.game))
            ending.add(start)


def _below(law: Law, bound: Number) -> Counts:
    """The law with the outcomes from a bound up taken as one."""
    if isinstance(law, Counts):
        return law
    chances = {value: fraction(chance) for value, chance in law.window(least_outcome(law), bound) if value < bound}
    return counts.from_chances({**chances, bound: law.beyond(bound, False)})
