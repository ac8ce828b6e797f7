"""A game cut off where its result is sure to reach a cap. That needs only finitely many states, even if it has more.

A state of the capped game is the total so far, with the calls that are still to be added to it.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number, fraction, plain
from exactdice.engine.games import problems
from exactdice.engine.games.exploring import prepare
from exactdice.engine.games.graph import Chance, End, Known, Memo, Node, Roll, Rule, State, Total, one_of

Floor = Callable[[State], Number]  # A lower bound on the result of a state.
Part = tuple[Number, Node]  # A factor above 0, and a node.


def lowest(node: Node, floor: Floor) -> Any:
    """A lower bound on the value of a node; minus infinity if none is known."""
    if isinstance(node, State):
        return floor(node)
    if isinstance(node, Total):
        if min(node.factors) < 0:
            return -inf
        return node.offset + sum([factor * lowest(part, floor) for factor, part in zip(node.factors, node.targets)])
    if isinstance(node, Chance):
        return -inf if node.undecided else min([lowest(target, floor) for target in node.targets])
    assert node.law
    return min(node.law.ways) if isinstance(node.law, Counts) else node.law.low


def _in_order(part: Part) -> tuple[int, Number]:
    factor, node = part
    return id(node), factor


class Capped(Rule):
    seconds = costs.GAME_CAPPED_STATE

    def __init__(self, root: Node, floor: Floor, cap: int) -> None:
        super().__init__(self._move)
        self.cap, self.game = cap, root
        self.lows: Memo[Node, Any] = Memo(lambda node: lowest(node, floor))
        self.ends: Memo[Number, End] = Memo(End)
        self.cut_off: set[Node] = set()
        self.root = self._state(0, [(1, root)])

    def described(self, arguments: tuple[Any, ...]) -> str:
        _, parts = arguments
        return one_of([*(node for _, node in parts), self.game])

    def _state(self, so_far: Number, parts: list[Part]) -> Node:
        waiting = []
        for factor, node in parts:
            if isinstance(node, End):
                so_far += factor * node.value
            elif isinstance(node, Total):
                so_far += factor * node.offset
                parts += [(factor * own, target) for own, target in zip(node.factors, node.targets)]
            else:
                waiting.append((factor, node))
        if so_far + sum([factor * self.lows[node] for factor, node in waiting]) >= self.cap:
            self.cut_off.update([node for _, node in waiting])
            return self.ends[self.cap]
        limits.spend(len(waiting) * costs.GAME_MOVE_POURED)
        return self.states[so_far, tuple(sorted(waiting, key=_in_order))] if waiting else self.ends[plain(so_far)]

    def _below(self, law: Law, bound: Number) -> Counts:
        """The law with the outcomes from a bound up taken as one."""
        if isinstance(law, Counts):
            return law
        chances = {value: fraction(chance) for value, chance in law.window(law.low, bound) if value < bound}  # type: ignore[arg-type]
        return counts.from_chances({**chances, bound: law.beyond(bound, False)})

    def _move(self, so_far: Number, parts: tuple[Part, ...]) -> Roll:
        (factor, node), *others = parts
        if isinstance(node, Known):
            assert node.law
            room = self.cap - so_far - sum([own * self.lows[other] for own, other in others])
            law = self._below(node.law, fraction(room, factor))
            following = [self._state(so_far + factor * value, list(others)) for value in law.ways]
            ways, total = list(law.ways.values()), law.total
        else:
            assert isinstance(node, Chance)
            _open(node)
            following = [self._state(so_far, [(factor, target), *others]) for target in node.targets]
            ways, total = list(node.ways), node.total
        merged = counts.gather(zip(following, ways))
        return list(merged), list(merged.values()), total

    def check_cut_off(self) -> None:
        """Refuse a game that was cut off at a state from which no end is in sight."""
        ending: set[Node] = set()
        for start in self.cut_off:
            seen, nodes = {start}, [start]
            for node in nodes:
                if node.ready or node in ending:
                    break
                if len(nodes) > limits.STATES * limits.factor():
                    raise problems.never_ends([*nodes, self.game])
                _open(node)
                limits.spend(costs.GAME_STATE)
                targets = [own for own in node.targets if not own.ready] if type(node) is Total else node.targets
                nodes += [target for target in targets if target not in seen]
                seen.update(targets)
            else:
                raise problems.never_ends([*nodes, self.game])
            ending.add(start)


def _open(node: Node) -> None:
    if node.undecided:
        prepare(node)
    elif isinstance(node, State) and node.pending:
        node.expand()
