"""The nodes of a chain in stages, from the end of the game back to its start. A stage needs only earlier ones."""

from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.engine.games.large.storage import Array, firsts_of, stretches
from exactdice.engine.games.proving.chains import Chain, in_batches

_MOVE_SECONDS = 1.5e-8
_LAYER_SECONDS = 4e-5
_COMPONENT_MOVE_SECONDS = 6e-8
_COMPONENT_MOVE_BYTES = 50
# After so many layers that are so thin on average, the rest is solved as if it were one loop.
_MANY_LAYERS = 3000
_THIN = 20


class NodeStage(NamedTuple):
    nodes: Array
    loops: Array | None = (
        None  # The sizes of its strongly connected components, in order, if nodes lead to others here.
    )

    @property
    def largest_loop(self) -> int:
        return 0 if self.loops is None else int(self.loops.max(initial=0))


def _layers(starts: Array, counts: Array, targets: Array) -> tuple[list[Array], Array]:
    """Kahn's algorithm: a node joins a layer once all its parents have. Also gives the nodes that are left over.

    >>> layers, left = _layers(np.array([0, 2, 3]), np.array([2, 1, 0]), np.array([1, 2, 2]))
    >>> [layer.tolist() for layer in layers], left.tolist()
    ([[0], [1], [2]], [])
    """
    limits.spend(len(targets) * _MOVE_SECONDS)
    parents, one = np.zeros(len(starts), np.int32), np.int32(1)
    for some in in_batches(np.arange(len(starts)), counts):
        np.add.at(parents, targets[stretches(starts[some], counts[some])], one)
    layers, placed = list[Array](), 0
    layer = np.flatnonzero(parents == 0)
    while len(layer) and (len(layers) < _MANY_LAYERS or placed > _THIN * len(layers)):
        limits.spend(_LAYER_SECONDS)
        layers.append(layer)
        placed += len(layer)
        parents[layer] = -1
        freed = []
        for some in in_batches(layer, counts):
            following = targets[stretches(starts[some], counts[some])].astype(np.int64)
            np.subtract.at(parents, following, one)
            free = following[parents[following] == 0]
            # A node may stand here several times. Only the place that marks it last keeps it.
            marks = parents[free] = np.arange(-2, -2 - len(free), -1, dtype=np.int32)
            freed.append(free[parents[free] == marks])
        layer = np.sort(np.concatenate(freed))
    parents[layer] = 0
    return layers, np.flatnonzero(parents >= 0)


def components_of(counts: Array, targets: Array) -> Array:
    """The number of each node's strongly connected component. The targets are in the order of the nodes."""
    from scipy.sparse import csgraph, csr_array  # A game without loops does not wait for SciPy.

    limits.spend(len(targets) * _COMPONENT_MOVE_SECONDS, len(targets) * _COMPONENT_MOVE_BYTES)
    size = len(counts)
    bounds = np.append(firsts_of(counts), len(targets))
    links = csr_array((np.ones(len(targets)), targets.astype(np.int32), bounds.astype(np.int32)), (size, size))
    links.sum_duplicates()  # SciPy's search takes each link to stand only once.
    _, labels = csgraph.connected_components(links, connection="strong")
    return np.asarray(labels, np.intp)


def _with_loops(chain: Chain) -> list[NodeStage]:
    """Each component is taken as one node, which leaves no loop."""
    labels = components_of(chain.counts, chain.targets[stretches(chain.starts, chain.counts)])
    members, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    sources = np.repeat(labels[members], chain.counts[members])
    targets = labels[chain.targets[chain.moves_of(members)]]
    leaves = sources != targets
    are_loops = np.bincount(sources[~leaves], minlength=len(sizes)) > 0
    counts = np.bincount(sources[leaves], minlength=len(sizes))
    layers, rest = _layers(firsts_of(counts), counts, targets[leaves])
    firsts = firsts_of(sizes)

    def stage(components: Array, is_loop: bool) -> NodeStage:
        components = components[chain.counts[members[firsts[components]]] > 0]
        nodes = members[stretches(firsts[components], sizes[components])]
        return NodeStage(nodes, sizes[components] if is_loop else None)

    stages = [stage(rest, True)]
    for layer in reversed(layers):
        stages += [stage(layer[~are_loops[layer]], False), stage(layer[are_loops[layer]], True)]
    return stages


def stages_of(chain: Chain) -> list[NodeStage]:
    """The nodes without moves are in none."""
    layers, rest = _layers(chain.starts, chain.counts, chain.targets)
    stages = (
        _with_loops(chain) if len(rest) else [NodeStage(layer[chain.counts[layer] > 0]) for layer in reversed(layers)]
    )
    return [stage for stage in stages if len(stage.nodes)]
