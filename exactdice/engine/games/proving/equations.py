"""A chain's equations, solved in floats stage by stage, with a proved radius around each value."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.engine.games.graph import CHANCE, SUM
from exactdice.engine.games.large.storage import Array, firsts_of
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.blocks import HUGE, TINY, UNIT, Block, Options, Weighted
from exactdice.engine.games.proving.chains import HIGHEST, LOWEST, TURN, Chain, in_batches
from exactdice.engine.games.proving.stages import NodeStage, stages_of

_BLOCK_SECONDS = 6e-5
_MOVE_SECONDS = 2.5e-8
_NODE_BYTES = 60
_MOVE_BYTES = 10
_MOST_KEPT_MOVES = 5_000_000
_LARGEST_FACTOR = 2**200


class FloatConstants(NamedTuple):
    """The constant of each node with its radius, and perhaps a gain for each move of a choice."""

    constants: Array
    radii: Array
    gains: Array | None = None


class Enclosure(NamedTuple):
    """Each exact value is within its radius of the float."""

    values: Array
    radii: Array


class Equations:
    """The parts of a sum are calls, which are all played, unless `sums_are_calls` says that they are only weighed."""

    def __init__(self, chain: Chain, sums_are_calls: bool = True) -> None:
        self.sums_are_calls = sums_are_calls
        limits.foresee(0, chain.size * _NODE_BYTES + len(chain.targets) * _MOVE_BYTES)
        self.chain, self.stages = chain, stages_of(chain)
        self.above, self.below = chain.weight_table.pairs()
        if np.any(np.abs(self.above) // self.below > _LARGEST_FACTOR):
            raise UnprovedError
        self.weights = (self.above / self.below).astype(float)  # Python rounds a quotient of integers correctly.

        self.kept: dict[tuple[int, int], list[Block]] | None = None

    def keep_blocks(self) -> None:
        """For equations that will be solved many times, with other constants."""
        if len(self.chain.targets) <= _MOST_KEPT_MOVES:
            self.kept = {}

    def blocks(self, nodes: Array, inputs: FloatConstants) -> list[Block]:
        if self.kept is None:
            return list(self._new_blocks(nodes, inputs))
        key = int(nodes[0]), len(nodes)
        if key not in self.kept:
            self.kept[key] = list(self._new_blocks(nodes, inputs))
        limits.spend(sum([_BLOCK_SECONDS + len(block.targets) * _MOVE_SECONDS for block in self.kept[key]]) / 2)
        return [block._replace(constants=inputs.constants[block.nodes]) for block in self.kept[key]]

    def _new_blocks(self, nodes: Array, inputs: FloatConstants) -> Iterator[Block]:
        chain, kinds = self.chain, self.chain.kinds[nodes]
        for sign, wanted in ((0, (kinds == CHANCE) | (kinds == SUM)), (1, kinds == HIGHEST), (-1, kinds == LOWEST)):
            some = nodes[wanted]
            if not len(some):
                continue
            counts, moves = chain.counts[some], chain.moves_of(some)
            limits.spend(_BLOCK_SECONDS + len(moves) * _MOVE_SECONDS)
            shape = some, firsts_of(counts), counts, chain.targets[moves].astype(np.int64)
            given = inputs.constants[some], inputs.radii[some]
            if sign:
                yield Options(*shape, *given, None if inputs.gains is None else inputs.gains[moves], sign)
            else:
                weights = self.weights.take(chain.weights[moves])
                yield Weighted(*shape, *given, weights, np.abs(weights))

    def solved(self, inputs: FloatConstants) -> Enclosure:
        x = inputs.constants.copy()
        w = (2 * UNIT * np.abs(x) + inputs.radii + TINY) * (1 + 8 * UNIT)
        places = np.full(self.chain.size if any(stage.largest_loop for stage in self.stages) else 0, -1)
        with np.errstate(all="ignore"):  # What has overflowed is caught at the end.
            for stage in self.stages:
                if stage.largest_loop:
                    self._solve_loops(stage, inputs, places, Enclosure(x, w))
                    continue
                for nodes in in_batches(stage.nodes, self.chain.counts):
                    self._solve_turns(nodes, Enclosure(x, w))
                    for block in self.blocks(nodes, inputs):
                        x[block.nodes] = block.values(x)
                        w[block.nodes] = block.errors(x).values(w) * block.margin
        if not max(x.max(), -x.min()) < HUGE or not w.max() < HUGE:
            raise UnprovedError
        return Enclosure(x, w)

    def _solve_turns(self, nodes: Array, solution: Enclosure) -> None:
        chain = self.chain
        for place, turn in enumerate(chain.turns):
            some = nodes[(chain.kinds[nodes] == TURN) & (chain.offsets[nodes] == place)]
            if len(some):
                exits = chain.targets[chain.moves_of(some)].reshape(len(some), -1)
                solution.values[some], solution.radii[some] = turn.solved(exits, *solution)

    def _solve_loops(self, stage: NodeStage, inputs: FloatConstants, places: Array, solution: Enclosure) -> None:
        from exactdice.engine.games.proving.float_loops import Loops  # A game without loops does not wait for SciPy.

        if np.any(self.chain.kinds[stage.nodes] == TURN):
            raise UnprovedError
        blocks = self.blocks(stage.nodes, inputs)
        places[np.concatenate([block.nodes for block in blocks])] = np.arange(len(stage.nodes))
        if self.sums_are_calls:
            blocks = [self._ending(block, places) if isinstance(block, Weighted) else block for block in blocks]
        self._check_two_players(stage.nodes, places)
        loops = Loops(blocks, places, stage.largest_loop)
        loops.guess(solution.values)
        loops.prove(*solution)
        places[stage.nodes] = -1

    def _ending(self, block: Weighted, places: Array) -> Weighted:
        """`1 + f/2` has a value but no end. So in the proof, a part of a sum that leads back counts at least once."""
        is_part = np.repeat(self.chain.kinds[block.nodes] == SUM, block.counts) & (places[block.targets] >= 0)
        return block._replace(sizes=np.where(is_part, np.maximum(block.sizes, 1), block.sizes))

    def _check_two_players(self, nodes: Array, places: Array) -> None:
        """Between two players, the proof holds only if no round of a loop counts for more than once."""
        chain, kinds = self.chain, self.chain.kinds[nodes]
        sums = nodes[kinds == SUM]
        moves = chain.moves_of(sums)
        inside = places[chain.targets[moves]] >= 0
        factors = np.unique(chain.weights[moves[inside]])
        players = int(np.any(kinds == HIGHEST)) + int(np.any(kinds == LOWEST))
        if players == 2 or (players and np.any(self.above[factors] < 0)):
            branches = np.any(np.bincount(np.repeat(np.arange(len(sums)), chain.counts[sums])[inside]) > 1)
            if branches or np.any(np.abs(self.above[factors]) > self.below[factors]):
                raise UnprovedError
