"""Loops that play need never leave.

A player who may pass at no cost ties with the best way out, and no bounds can part a tie. But all the states among
which a player can move for free are worth the same: the best of their ways out. So they are merged into one choice.
"""

import numpy as np

from exactdice.engine.games.graph import CHANCE, END, SUM
from exactdice.engine.games.large.storage import Array, firsts_of, stretches
from exactdice.engine.games.proving.chains import HIGHEST, LOWEST, Chain
from exactdice.engine.games.proving.stages import components_of


def _links(chain: Chain) -> tuple[Array, Array]:
    """The source and the target of each move, by source."""
    sources = np.repeat(np.arange(chain.size), chain.counts)
    return sources, chain.targets[stretches(chain.starts, chain.counts)]


def _free_circles(chain: Chain, player: int) -> Array:
    """For each node, the number of its circle, or -1. These are the end components of a Markov decision process."""
    sources, targets = _links(chain)
    adds_nothing = (chain.kinds == SUM) & (chain.counts == 1) & (chain.offsets == 0)
    adds_nothing[adds_nothing] = chain.weights[chain.starts[adds_nothing]] == 0
    may_be_inside = (chain.kinds == CHANCE) | (chain.kinds == player) | adds_nothing
    while True:
        kept = may_be_inside[sources] & may_be_inside[targets]
        labels = components_of(np.bincount(sources[kept], minlength=chain.size), targets[kept])
        staying = np.bincount(sources[kept & (labels[sources] == labels[targets])], minlength=chain.size)
        # A player needs one option that stays, and a roll must stay whatever it shows.
        are_inside = np.where(chain.kinds == player, staying > 0, may_be_inside & (staying == chain.counts))
        if np.array_equal(are_inside, may_be_inside):
            return np.where(are_inside, labels, -1)
        may_be_inside = are_inside


def _merged(chain: Chain, player: int) -> Chain:
    circles = _free_circles(chain, player)
    sources, targets = _links(chain)
    ways_out = np.flatnonzero((circles[sources] >= 0) & (circles[sources] != circles[targets]))
    ways_out = ways_out[np.argsort(circles[sources[ways_out]], kind="stable")]
    labels, counts = np.unique(circles[sources[ways_out]], return_counts=True)
    members = np.flatnonzero(np.isin(circles, labels))
    if not len(members):
        return chain
    # Each member only leads to the new choice of its circle.
    kinds, starts, member_counts = chain.kinds.copy(), chain.starts.copy(), chain.counts.copy()
    kinds[members], member_counts[members] = CHANCE, 1
    starts[members] = len(chain.targets) + len(ways_out) + np.arange(len(members))
    new_targets = np.concatenate([targets[ways_out], chain.size + np.searchsorted(labels, circles[members])])
    return chain._replace(
        kinds=np.append(kinds, np.full(len(labels), player, kinds.dtype)),
        starts=np.append(starts, len(chain.targets) + firsts_of(counts)),
        counts=np.append(member_counts, counts),
        offsets=np.append(chain.offsets, np.zeros_like(labels)),
        targets=np.append(chain.targets, new_targets),
        weights=np.append(chain.weights, np.zeros_like(new_targets)),
    )


def without_free_circles(chain: Chain) -> Chain:
    """The same chain if it has none. Its nodes keep their numbers and their values."""
    return _merged(_merged(chain, HIGHEST), LOWEST)


def reached_from(starts: Array, sources: Array, targets: Array, size: int) -> Array:
    """The nodes that some links lead to from the starts, with those."""
    from scipy.sparse import csgraph, csr_array

    links = np.append(sources, np.full(len(starts), size)), np.append(targets, starts)
    order = csgraph.breadth_first_order(
        csr_array((np.ones(len(links[0])), links), (size + 1, size + 1)), size, True, False
    )
    return np.asarray(order[1:])


def trapped_nodes(chain: Chain) -> Array:
    """Those from which no end can be reached, whatever the players do."""
    sources, targets = _links(chain)
    is_game = chain.kinds[targets] != END
    goes_on = (chain.kinds == SUM) & (np.bincount(sources[is_game], minlength=chain.size) > 0)
    kept = is_game | ~goes_on[sources]  # The roll in `d6 + f` does not end the game.
    ending = reached_from(np.flatnonzero(chain.kinds == END), targets[kept], sources[kept], chain.size)
    return np.setdiff1d(np.arange(chain.size), ending)
