"""What it would take to solve a surveyed game in fractions, so that one out of reach is refused before it is tried."""

from math import log2

import numpy as np

from exactdice import costs, limits
from exactdice.engine.games import growth
from exactdice.engine.games.large.storage import Array, firsts_of
from exactdice.engine.games.proving.chains import TURN, Chain
from exactdice.engine.games.proving.stages import NodeStage, stages_of

_NODE_SECONDS = 5e-6
_MOVE_SECONDS = 1e-6
_SHARE_OF_LOOPS = 0.25  # Of those that have been solved, a state is taken to lead to so many.


def exact_price(chain: Chain) -> tuple[float, float]:
    """The least seconds and bytes. Each stage lengthens the fractions by a roll, and each new kind of loop by more."""
    nodes, moves = chain.size, len(chain.targets)
    for place, turn in enumerate(chain.turns):
        times = int(np.count_nonzero((chain.kinds == TURN) & (chain.offsets == place)))
        nodes, moves = nodes + times * turn.nodes, moves + times * turn.moves
    seconds = nodes * _NODE_SECONDS + moves * _MOVE_SECONDS
    memory = float(nodes * growth.NODE_BYTES + moves * growth.MOVE_BYTES)
    if seconds > limits.SECONDS * limits.factor() or memory > limits.MEMORY * limits.factor():
        return seconds, memory
    lengths = np.array([log2(below) for _, below in chain.weight_table.places])
    stages, bits, seen = stages_of(chain), 0.0, set[int]()
    has_loops, has_choices = any(stage.largest_loop for stage in stages), len(chain.choices) > 0
    for stage in stages:
        rolled = lengths[chain.weights[chain.starts[stage.nodes]]]
        bits += rolled.max()
        if stage.loops is not None and not has_choices:  # Best play may go round few of the loops that it could.
            kinds = dict(zip(_fingerprints(chain, stage).tolist(), np.add.reduceat(rolled, firsts_of(stage.loops))))
            new = [kinds[kind] for kind in kinds.keys() - seen]
            bits += max([_SHARE_OF_LOOPS * sum(new), *new])
            seen.update(kinds)
        step = costs.fraction_step(bits) if has_loops else 2 * limits.adding(bits)
        seconds += int(chain.counts[stage.nodes].sum()) * step
        memory += len(stage.nodes) * bits / 8
    return seconds, memory


def _fingerprints(chain: Chain, stage: NodeStage) -> Array:
    """For each loop, a number that is the same for loops whose inner moves have the same chances."""
    assert stage.loops is not None
    moves = chain.moves_of(stage.nodes)
    marks = np.isin(chain.targets[moves], stage.nodes) * (chain.weights[moves].astype(np.int64) + 7) ** 3
    return np.add.reduceat(marks, firsts_of(chain.counts[stage.nodes])[firsts_of(stage.loops)])
