"""The graph of a large game, as it is built. Each node's kind and moves are those of `graph.py`, in NumPy arrays."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from exactdice.algebra.counts import certain
from exactdice.algebra.laws import Law
from exactdice.algebra.rationals import Number
from exactdice.engine.games.evaluation.columns import ROW_SECONDS, Key, Lookup, Rows
from exactdice.engine.games.graph import CHANCE, END, PENDING, SUM, Rule
from exactdice.engine.games.large.arrays import Arrays
from exactdice.engine.games.large.index import Index
from exactdice.engine.games.large.storage import Array, GrowingArray, firsts_of
from exactdice.engine.games.large.turn_forms import ABSENT
from exactdice.engine.games.proving.chains import HIGHEST, LOWEST, TURN, Batched, Chain, Ratios
from exactdice.engine.terms.terms import Fail
from exactdice.errors import UndefinedError
from exactdice.language.places import Place
from exactdice.memo import Memo

_FIRST_FRONTIER = 100


class States:
    """Those of one rule, in the order in which they were found. The first `expanded` have their moves."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.index, self.nodes = Index(max(len(rule.variables), 1)), GrowingArray()
        self.expanded = 0
        self.frontier = _FIRST_FRONTIER  # So many are expanded at once.

    def __len__(self) -> int:
        return len(self.nodes)


def _place_in(table: Ratios, number: Number) -> int:
    return table.place_of(number.numerator, number.denominator)


class ArrayGraph:
    def __init__(self, columns: Arrays) -> None:
        self.columns = columns
        # By node.
        self.kinds, self.starts = GrowingArray(np.uint8), GrowingArray(np.int64)
        self.counts, self.offsets = GrowingArray(np.int32), GrowingArray(np.int32)
        # By move.
        self.targets, self.weights = GrowingArray(np.int32), GrowingArray(np.int32)
        self.offset_table, self.weight_table = Ratios(0), Ratios(1)
        self.laws: dict[int, Law] = {}
        self.turns: list[Batched] = []  # A node that is a turn has its place here as its offset.
        self.states: Memo[Rule, States] = Memo(States)
        self._offsets_of = columns.mapping(partial(_place_in, self.offset_table))
        self._factors_of = columns.mapping(partial(_place_in, self.weight_table))
        self._chances_of = columns.listing(self._chances, ROW_SECONDS)

    @property
    def size(self) -> int:
        return len(self.kinds)

    def chain(self) -> Chain:
        by_node = self.kinds.values, self.starts.values, self.counts.values, self.offsets.values
        return Chain(
            *by_node,
            self.targets.values,
            self.weights.values,
            self.offset_table,
            self.weight_table,
            self.laws,
            self.turns,
            self.described,
        )

    def new_nodes(self, count: int) -> Array:
        for by_node in (self.kinds, self.starts, self.counts, self.offsets):
            by_node.lengthen(count)
        return np.arange(self.size - count, self.size, dtype=np.int64)

    def new_end(self, law: Law) -> int:
        (node,) = self.new_nodes(1).tolist()
        self.kinds.room[node], self.laws[node] = END, law
        return int(node)

    def new_value(self, value: Any) -> int:
        if value is ABSENT:
            value = 0  # Only turns lead to it, and they know it by its node.
        if type(value) is Fail:
            raise UndefinedError(value.message)  # Only a node that play can reach is ever made.
        return self.new_end(certain(value))

    def states_of(self, rule: Rule, are_new: bool) -> Lookup:
        states = self.states[rule]

        def look_up(columns: Sequence[Array], size: int) -> Array:
            keys = columns or [np.zeros(size, np.int64)]
            if are_new:
                states.index.append(keys)
                states.nodes.extend(nodes := self.new_nodes(size))
                return nodes
            numbers = states.index.numbers(keys)
            states.nodes.extend(self.new_nodes(len(states.index) - len(states)))
            return states.nodes.room.take(numbers)

        return look_up

    def rows_of(self, rule: Rule, nodes: Array) -> Rows:
        states = self.states[rule]
        numbers = np.searchsorted(states.nodes.values, nodes)
        return {variable: keys.room.take(numbers) for variable, keys in zip(rule.variables, states.index.keys)}

    def state_of(self, rule: Rule, node: int) -> Key:
        rows = self.rows_of(rule, np.array([node]))
        return tuple([value for column in rows.values() for value in self.columns.listed(column)])

    def described(self, nodes: Array) -> str:
        """A state among these, for a message. One that the user knows by name is best."""
        for rule in sorted(self.states, key=lambda rule: rule.is_named, reverse=True):
            for node in np.intersect1d(self.states[rule].nodes.values, nodes)[:1]:
                return rule.described(self.state_of(rule, node))
        return "the game"

    def _set_moves(self, kind: int, nodes: Array, counts: Array, targets: Array, weights: Array | None = None) -> None:
        """Without weights, each move has the weight 1."""
        self.kinds.room[nodes], self.counts.room[nodes] = kind, counts
        self.starts.room[nodes] = len(self.targets) + firsts_of(counts)
        self.targets.extend(targets)
        if weights is None:
            self.weights.lengthen(len(targets))
        else:
            self.weights.extend(weights)

    def _chances(self, key: Key) -> Sequence[int]:
        (law,) = key
        return [self.weight_table.place_of(ways, law.total) for ways in law.ways.values()]

    def set_chances(self, nodes: Array, laws: Array, targets: Array) -> None:
        counts, chances, _ = self._chances_of([laws], len(nodes))
        self._set_moves(CHANCE, nodes, counts, targets, chances)

    def set_sums(
        self, nodes: Array, counts: Array, targets: Array, factors: Array, offsets: Array, place: Place
    ) -> None:
        self._set_moves(SUM, nodes, counts, targets, self._factors_of(factors))
        self.offsets.room[nodes] = self._offsets_of(offsets)

    def set_choices(self, nodes: Array, counts: Array, targets: Array, highest: bool) -> None:
        self._set_moves(HIGHEST if highest else LOWEST, nodes, counts, targets)

    def set_turns(self, nodes: Array, turn: int, exits: Array) -> None:
        """`exits` has a row of targets for each node."""
        _, count = exits.shape
        self._set_moves(TURN, nodes, np.full(len(nodes), count), exits.ravel())
        self.offsets.room[nodes] = turn

    def pass_on(self, nodes: Array, results: Array) -> None:
        passing = np.flatnonzero(self.kinds.room.take(nodes) == PENDING)
        self._set_moves(CHANCE, nodes[passing], np.ones(len(passing), np.int64), results[passing])
