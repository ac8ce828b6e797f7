"""The choices of a game whose fractions are out of reach.

An option is best if the bounds prove every other one worse. Bounds never prove a tie: only options that surely lead
to one and the same node are known to be as good as each other. Any others that are left are unsettled.
"""

from copy import copy
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.algebra.intervals import CHANCES, Interval
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.bounding import Bounding
from exactdice.engine.games.choice_tables import ChoiceTable, ListedTable, distinct_offers
from exactdice.engine.games.decisions import OPTION_SECONDS, Made, Offer, as_seen, offers_in
from exactdice.engine.games.evaluation.lists import keys_in
from exactdice.engine.games.evaluation.rules import ChoiceRule
from exactdice.engine.games.graph import CHANCE, CHOICE, END, Graph
from exactdice.engine.games.large.array_graph import ArrayGraph
from exactdice.engine.games.large.index import Index
from exactdice.engine.games.large.storage import Array, as_places, firsts_of
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.chains import HIGHEST, TURN, Chain, chain_of, in_batches
from exactdice.engine.games.proving.estimates import LONG_MOVE_SECONDS
from exactdice.engine.games.solving.joining import moments_of
from exactdice.errors import LimitError

_MOVE_SECONDS = 1e-7
_MOVE_BYTES = 40
_PARTING_SECONDS = 2  # A game whose refinement costs more gets none, merely to part its options.
_MOST_REFINEMENTS = 4
_TIE_ROUNDS = 4  # A choice that is settled in one round is a sure move in the next.
_STATES_AT_ONCE = 20_000


def _reopened(graph: Graph) -> Graph:
    """The graph with all the options of the choices that were already made."""
    whole = copy(graph)
    whole.kinds, whole.starts, whole.stops = graph.kinds.copy(), graph.starts.copy(), graph.stops.copy()
    for node, moves in graph.options.items():
        if graph.kinds[node] == CHANCE:
            whole.kinds[node], whole.starts[node], whole.stops[node] = CHOICE, moves.start, moves.stop
    return whole


def size_without_turns(chain: Chain) -> int:
    """About so many nodes, if each turn were written out."""
    turns = np.bincount(chain.offsets[chain.kinds == TURN], minlength=len(chain.turns))
    return chain.size + sum([turn.nodes * times for turn, times in zip(chain.turns, turns.tolist())])


class BoundedPlay:
    """Best play from one state. With `takes_turns`, the choices inside a turn are in no table."""

    def __init__(self, bounding: Bounding, state: int, takes_turns: bool = False) -> None:
        chain, self.root = bounding.rooted(state, takes_turns)
        self.graph = bounding.graph
        surveyed = [survey.graph for survey in bounding.surveys.values() if survey.graph.laws is chain.laws]
        self.arrays = surveyed[0] if surveyed else None
        self.listed: list[int] = []  # Without arrays, the node of the list graph that each of the chain stands for.
        if not self.arrays:
            chain, self.listed = chain_of(_reopened(self.graph), [state], lambda node: self.graph.kinds[node] == END)
            self.root = 0
        self.chain, self.estimate = chain, bounding.estimate(chain)
        self._part_options()
        for _ in range(_MOST_REFINEMENTS):
            is_cheap = len(chain.targets) * LONG_MOVE_SECONDS < _PARTING_SECONDS * limits.factor()
            if not (is_cheap and np.any(self.unsettled & self.reached) and self.refine()):
                break
            self._part_options()

    def refine(self) -> bool:
        """Narrow all the bounds, if the limits and the floats allow it."""
        try:
            self.estimate.refine()
        except (LimitError, UnprovedError):
            return False
        return True

    def bounds(self, node: int) -> Interval:
        """They are exact for a node that surely leads to one end."""
        head = int(self.heads[node])
        if head in self.chain.laws:
            return Interval.of(fraction(moments_of(self.chain.laws[head]).mean))
        return self.estimate.bounds(node)

    def _not_worse(self) -> Array:
        """For each move, False only if it is an option that is proved to be worse than another."""
        chain, estimate = self.chain, self.estimate
        not_worse = estimate.may_be_taken()[: len(chain.targets)]
        # A choice that can pass for free was merged with others, so the estimate has not weighed its own options.
        choices = chain.choices
        for node in choices[estimate.chain.kinds[choices] != chain.kinds[choices]].tolist():
            moves = chain.moves_of(np.array([node]))
            limits.spend(len(moves) * OPTION_SECONDS)
            means = list(map(estimate.bounds, chain.targets[moves].tolist()))
            if chain.kinds[node] != HIGHEST:
                means = list(map(Interval.of(0).minus, means))
            least = max([mean.low for mean in means])
            not_worse[moves] = [mean.high >= least for mean in means]
        return not_worse

    def _part_options(self) -> None:
        chain = self.chain
        limits.report("comparing the options")
        limits.spend(len(chain.targets) * _MOVE_SECONDS, len(chain.targets) * _MOVE_BYTES)
        self.not_worse = self._not_worse()
        choices = chain.choices
        moves, counts = chain.moves_of(choices), chain.counts[choices]
        kept = self.not_worse[moves]
        counts = np.bincount(np.repeat(np.arange(len(choices)), counts)[kept], minlength=len(choices))
        moves, firsts = moves[kept], firsts_of(counts)
        is_settled = self._lead_to_one_node(choices, chain.targets[moves], firsts)
        self.first_best = np.zeros(chain.size, np.int32)  # A place among the node's options.
        self.first_best[choices] = moves[firsts] - chain.starts[choices]
        self.tied, self.unsettled = np.zeros((2, chain.size), bool)
        self.tied[choices], self.unsettled[choices] = is_settled & (counts > 1), ~is_settled
        # A tie goes to the first option. All go on from the same node, so each lets the game end if any does.
        played = self.not_worse.copy()
        played[moves[np.repeat(is_settled, counts)]] = False
        played[moves[firsts]] = True
        self.reached = self._reached(played)

    def _lead_to_one_node(self, choices: Array, options: Array, firsts: Array) -> Array:
        """For each choice, whether its stretch of the options does. The `heads` are where sure moves lead."""
        chain, heads = self.chain, np.arange(self.chain.size, dtype=np.int32)
        passes = np.flatnonzero((chain.kinds == CHANCE) & (chain.counts == 1))
        heads[passes] = chain.targets[chain.starts[passes]]
        is_settled = np.zeros(len(choices), bool)
        for _ in range(_TIE_ROUNDS if len(choices) else 0):
            heads = heads[heads[heads]]
            ends = heads[options]
            are_alike = np.minimum.reduceat(ends, firsts) == np.maximum.reduceat(ends, firsts)
            new = are_alike & ~is_settled
            heads[choices[new]] = ends[firsts[new]]
            is_settled |= new
        self.heads = heads
        return is_settled

    def _reached(self, played: Array) -> Array:
        from scipy.sparse import csgraph, csr_array

        chain, targets = self.chain, []
        for nodes in in_batches(np.arange(chain.size, dtype=np.int32), chain.counts):
            moves = chain.moves_of(nodes)
            # A move that is not played leads back to the root, so that each node keeps its number of moves.
            targets.append(np.where(played[moves], chain.targets[moves], self.root).astype(np.int32))
        starts = np.append(0, np.cumsum(chain.counts)).astype(np.int32)
        links = csr_array((np.ones(starts[-1]), np.concatenate(targets), starts), (chain.size, chain.size))
        reached = np.zeros(chain.size, bool)
        reached[csgraph.breadth_first_order(links, self.root, return_predecessors=False)] = True
        return reached

    def made(self, rule: ChoiceRule, node: int, values: tuple[Any, ...], offers: list[Offer]) -> Made:
        start = int(self.chain.starts[node])
        moves = slice(start, start + len(offers))
        limits.spend(len(offers) * OPTION_SECONDS)
        means = list(map(self.bounds, self.chain.targets[moves].tolist()))
        if rule.form.is_event:
            means = list(map(CHANCES.within, means))
        best = [place for place, may_be in enumerate(self.not_worse[moves].tolist()) if may_be]
        return Made(
            tuple(map(as_seen, values)), offers, means, best, not self.unsettled[node], bool(self.reached[node])
        )

    def tables(self) -> list[ChoiceTable]:
        if self.arrays:
            rules = [
                rule for rule, states in self.arrays.states.items() if isinstance(rule, ChoiceRule) and len(states)
            ]
            return [_ArrayTable(self, self.arrays, rule) for rule in rules]
        places: dict[ChoiceRule, list[int]] = {}
        for place in self.chain.choices.tolist():
            rule = self.graph.rules[self.listed[place]]
            assert isinstance(rule, ChoiceRule)
            places.setdefault(rule, []).append(place)
        return [_NarrowTable(self, rule, some) for rule, some in places.items()]

    def sub_games(self) -> list[int]:
        """The games whose whole law a reached move goes on from. Their choices were made exactly."""
        reached = [node for node, is_reached in zip(self.listed, self.reached.tolist()) if is_reached]
        return [self.graph.sources[node] for node in reached if node in self.graph.sources]


class _NarrowTable(ListedTable):
    """For a game that was explored in lists. Its rows are made afresh, since their bounds may have narrowed."""

    def __init__(self, play: BoundedPlay, rule: ChoiceRule, places: list[int]) -> None:
        self.play, self.rule, self.places = play, rule, places
        nodes = [play.listed[place] for place in places]
        states = zip(places, map(play.graph.states.__getitem__, nodes), offers_in(rule, nodes))
        super().__init__(rule, [play.made(rule, *state) for state in states])

    def made(self, rows: Array) -> list[Made]:
        states = [(self.places[row], self.states[row].values, self.states[row].offers) for row in rows.tolist()]
        return [self.play.made(self.rule, *state) for state in states]


class _ArrayTable(ChoiceTable):
    def __init__(self, play: BoundedPlay, graph: ArrayGraph, rule: ChoiceRule) -> None:
        states = graph.states[rule]
        keys = [column.values for column in states.index.keys[: len(rule.variables)]]
        super().__init__(rule, graph.columns.codes, keys)
        self.play, self.rule, self.nodes = play, rule, states.nodes.values
        self.reached, self.tied = play.reached[self.nodes], play.tied[self.nodes]
        self.unsettled = play.unsettled[self.nodes]

    def option_count(self, rows: Array) -> int:
        return int(self.play.chain.counts[self.nodes[rows]].sum())

    def taken(self, rows: Array) -> tuple[list[Offer], Array]:
        """Options are numbered by what their `for` gives, and only one state is asked for the name of each."""
        nodes = self.nodes[rows]
        width = 1 + max([len(option.loops) for option in self.rule.options])
        index = Index(width)
        batches = np.split(nodes, range(_STATES_AT_ONCE, len(nodes), _STATES_AT_ONCE))
        numbers = np.concatenate([index.numbers(self._taken_keys(batch, width)) for batch in batches])
        examples = np.empty(len(index), np.int64)
        examples[numbers] = nodes
        offered = zip(offers_in(self.rule, examples), self.play.first_best[examples].tolist())
        offers, places = distinct_offers([offers[best] for offers, best in offered])
        return offers, places[numbers]

    def _taken_keys(self, nodes: Array, width: int) -> list[Array]:
        """For each state, the number of the written option that it takes, and the item of each of its loops."""
        rows, keys = self.rule.rows_of(nodes), np.zeros((width, len(nodes)), np.int64)
        left = self.play.first_best[nodes].astype(np.int64)  # The options that still come before it.
        for number, option in enumerate(self.rule.options):
            inner, owners, _ = option.turns(rows, len(nodes))
            counts = np.bincount(as_places(owners), minlength=len(nodes))
            taking = np.flatnonzero((left >= 0) & (left < counts))
            keys[0, taking] = number
            for place, loop in enumerate(option.loops if len(taking) else (), 1):
                keys[place, taking] = inner[loop.variable][(firsts_of(counts) + left)[taking]]
            left -= counts
        return list(keys)

    def made(self, rows: Array) -> list[Made]:
        if not len(rows):
            return []
        nodes = self.nodes[rows]
        columns = [self.codes.decoded(column[rows]) for column in self.columns]
        states = zip(nodes.tolist(), keys_in(columns, len(rows)), offers_in(self.rule, nodes))
        return [self.play.made(self.rule, *state) for state in states]
