"""The states at which a turn starts. Each is one node, whose targets are the turn's exits. See `turn_forms.py`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from exactdice.engine.games.evaluation.columns import ROW_SECONDS, Evaluator, Rows
from exactdice.engine.games.evaluation.moves import Moves
from exactdice.engine.games.evaluation.positions import Position
from exactdice.engine.games.graph import END, Rule, State
from exactdice.engine.games.large.array_graph import ArrayGraph
from exactdice.engine.games.large.storage import Array
from exactdice.engine.games.large.turn_forms import ABSENT, Axes, Exit, TurnForms
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.errors import UndefinedError
from exactdice.language.core import forms

_NODES_FOR_AN_EXIT = 2  # A turn with fewer saves nothing.
_MOST_TURNS = 10  # Of one entry, as its states bring new options.


class _Exits(NamedTuple):
    """The exits of one kind: what the turn hands to each, and the evaluator of their nodes."""

    inputs: Rows
    size: int
    axes: Axes
    nodes: Evaluator


# The graph of a turn from its root, and the rule of each of its exits, whose states have no moves.
ExploreTurn = Callable[[TurnForms], tuple[ArrayGraph, list[Rule]]]


class TurnRule(Rule):
    """Its variables are the axes. Where a turn does not pay, its states lead on to the `ordinary` call."""

    can_grow = False

    graph: ArrayGraph  # type: ignore[assignment]

    def __init__(self, moves: Moves, entry: forms.Call, axes: Axes, explore: ExploreTurn, ordinary: Evaluator) -> None:
        super().__init__(moves.graph)  # type: ignore[arg-type]
        self.moves, self.entry, self.axes, self.variables = moves, entry, axes, list(axes)
        self.explore, self.ordinary = explore, ordinary
        written = TurnForms(entry, axes, {})
        self.hands_on = written.calls > 1  # Beyond the entry itself.
        self.universes = {axis: KnownPool() for axis in written.chosen_from}
        self.built = 0
        self.turn: int | None = None  # Its place in the graph.
        self.exits: list[_Exits] = []

    def described(self, state: State) -> str:
        return self.entry.definition.name

    def expand(self, nodes: Array) -> None:  # type: ignore[override]
        graph, size = self.graph, len(nodes)
        rows = graph.rows_of(self, nodes)
        if self.built < _MOST_TURNS and (self._has_new_items(rows) or not self.built):
            self.built += 1
            self._build()
        if self.turn is None or self.built == _MOST_TURNS:
            graph.pass_on(nodes, self.ordinary(rows, size))
            return
        axes, targets = list(rows.values()), []
        for inputs, count, names, nodes_of in self.exits:
            graph.columns.spend(size * count, ROW_SECONDS * 5)
            inner = {name: np.tile(column, size) for name, column in inputs.items()}
            inner |= {name: np.repeat(axes[axis], count) for name, axis in names.items()}
            targets.append(nodes_of(inner, size * count).reshape(size, count))
        graph.set_turns(nodes, self.turn, np.hstack(targets))

    def _has_new_items(self, rows: Rows) -> bool:
        before = dict(self.universes)
        for axis, universe in before.items():
            pools = self.graph.columns.listed(np.unique(rows[self.variables[axis]]))
            if not all(isinstance(pool, KnownPool) for pool in pools):
                self.built = _MOST_TURNS  # One has failed, which the ordinary call will report if it matters.
                return False
            self.universes[axis] = KnownPool(sorted(set(universe).union(*pools)))
        return self.universes != before

    def _build(self) -> None:
        from exactdice.engine.games.proving.batches import TurnGraph  # Few games wait for SciPy here.

        written, self.turn = TurnForms(self.entry, self.axes, self.universes), None
        try:
            inside, rules = self.explore(written)
            nodes = [inside.states[rule].nodes.values for rule in rules]
            fills = {node: -exit.sign * np.inf for exit, some in zip(written.exits, nodes) for node in some.tolist()}
            if inside.size < (_NODES_FOR_AN_EXIT + 1) * len(fills) or inside.laws or not fills:
                return
            inside.kinds.room[list(fills)] = END
            turn = TurnGraph(inside.chain(), fills, self.moves.ends.of_value[ABSENT])
        except (UndefinedError, UnprovedError):
            return  # It has a loop, or fails, perhaps only for an option that no state has.
        self.turn = len(self.graph.turns)
        self.graph.turns.append(turn)
        handed = zip(written.exits, [inside.rows_of(rule, some) for rule, some in zip(rules, nodes)], nodes)
        self.exits = [self._exits(exit, inputs, len(some)) for exit, inputs, some in handed if len(some)]

    def _exits(self, exit: Exit, inputs: Rows, count: int) -> _Exits:
        body = exit.definition.body.form
        axes = {name: axis for name, axis in exit.axes.items() if name in body.reads}
        return _Exits(inputs, count, axes, self.moves.of(body, Position(False, frozenset([*inputs, *self.variables]))))
