"""The running total of a game, among the plays that have one ending."""

from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.counts import from_chances, from_weights
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, as_written
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.graph import Graph, Rule, State
from exactdice.engine.games.plays import Play
from exactdice.engine.games.tallied import NOTHING, Step, Tallied, summed
from exactdice.engine.terms.played import Outlook
from exactdice.language.places import Place

_STEP_SECONDS = 1.2e-5


class Totals:
    """For all endings of one game."""

    def __init__(self, game: Tallied, place: Place) -> None:
        self.game, self.place = game, place
        added = {value for steps in game.steps for step in steps for value in step.added.ways}
        self.is_whole, self.never_falls = all(value.denominator == 1 for value in added), min(added) >= 0
        self.by_total: list[list[Any]] = []  # The chance of each unknown with a total of 0, of 1, and so on.

    @cached_property
    def order(self) -> list[int] | None:
        """Each unknown after those that it reaches without adding. None unless the totals can be taken in turn."""
        if not self.is_whole or not self.never_falls:
            return None
        level = [
            [step.source for step in steps if step.source is not None and 0 in step.added.ways]
            for steps in self.game.steps
        ]
        parts = strongly_connected(range(len(level)), level.__getitem__)
        if any(others or first in level[first] for first, *others in parts):
            return None
        return [first for (first,) in reversed(parts)]

    @cached_property
    def _moves(self) -> list[list[tuple[int | None, Any, Fraction]]]:
        return [
            [
                (step.source, value, step.chance * ratio(ways, step.added.total))
                for step in steps
                for value, ways in step.added.ways.items()
            ]
            for steps in self.game.steps
        ]

    def chances_below(self, unknown: int, cap: int) -> dict[int, Fraction]:
        """Of the unknown's ending together with each total."""
        assert self.order is not None
        moves, by_total, bits = self._moves, self.by_total, 64
        count = sum(map(len, moves))
        for total in range(len(by_total), cap):
            limits.foresee((cap - total) * count * costs.fraction_step(bits) / 2)
            limits.spend(count * costs.fraction_step(bits), limits.storing(len(moves) * total, bits))
            chances = [ratio(0)] * len(moves)
            for one in self.order:
                for source, added, chance in moves[one]:
                    if source is None:
                        chances[one] += chance if added == total else 0
                    elif added <= total:
                        chances[one] += chance * (by_total[total - added] if added else chances)[source]
            by_total.append(chances)
            bits = max(bits, chances[unknown].denominator.bit_length())
        return {total: by_total[total][unknown] for total in range(cap) if by_total[total][unknown]}

    @cached_property
    def graph(self) -> Graph:
        """A game with a node for each unknown, in which a step is as likely as it makes that ending."""
        graph, chances = Graph(), self.game.sums(0)
        states = _States(graph, self.game)
        nodes = [states[(unknown,)] for unknown in range(len(chances))]
        for node, steps in zip(nodes, self.game.steps):
            limits.spend(len(steps) * _STEP_SECONDS)
            shares = [step.chance * (1 if step.source is None else chances[step.source]) for step in steps]
            law: Any = from_weights(summed(zip([_node_for(graph, step, self.place) for step in steps], shares)))
            graph.set_chance(node, dict(law.ways), law.total)
        return graph


class TotalGiven:
    """The total for one ending, as the planner sees a game."""

    def __init__(self, totals: Totals, unknown: int) -> None:
        self.totals, self.unknown = totals, unknown
        self.outlook = Outlook(NUMBER, 0 if totals.never_falls else -inf, inf, totals.is_whole, endless=True)

    @cached_property
    def play(self) -> Play:
        return Play(self.totals.graph, self.unknown)

    def __str__(self) -> str:
        return _States(Graph(), self.totals.game).described((self.unknown,))

    def needs_cap(self, cap: int) -> bool:
        return self.totals.order is not None

    def price(self) -> tuple[float, float]:
        return 0, 0

    def law(self, cap: int | None = None) -> Law:
        if cap is None or not self.needs_cap(cap):
            return self.play.law()
        in_all = self.totals.game.sums(0)[self.unknown]
        chances: dict[Any, Any] = {
            total: fraction(chance / in_all) for total, chance in self.totals.chances_below(self.unknown, cap).items()
        }
        rest = 1 - sum(chances.values())
        return from_chances({**chances, cap: rest} if rest else chances)

    def moments(self, spread: bool) -> tuple[Fraction, Fraction]:
        chance, total = [self.totals.game.sums(power)[self.unknown] for power in (0, 1)]
        mean = fraction(total / chance)
        return mean, fraction(self.totals.game.sums(2)[self.unknown] / chance) - mean**2 if spread else Fraction(0)


class _States(Rule):
    """The states of the game, each with an ending."""

    is_named = True

    def __init__(self, graph: Graph, game: Tallied) -> None:
        super().__init__(graph)
        self.game = game

    def described(self, state: State) -> str:
        node, ending = self.game.pairs[state[0]]
        others = [as_written(value) for place, value in enumerate(ending.members) if place != self.game.member]
        step = self.game.graph.described(node) if self.game.graph.is_named(node) else f"move {state[0]}"
        return f"{step} ending in {', '.join(others)}"


def _node_for(graph: Graph, step: Step, place: Place) -> int:
    if step.source is None:
        return graph.new_end(step.added)
    if step.added is NOTHING:
        return step.source
    value, *others = step.added.ways
    parts = [step.source, graph.new_end(step.added)] if others else [step.source]
    node = graph.new_nodes(1)
    graph.set_sums(node, [len(parts)], parts, [1] * len(parts), [0 if others else value], place)
    return node[0]
