"""The law of every node, from the end of a game back to its start. It is the general method, and remembers them all."""

from functools import partial

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.games import problems
from exactdice.engine.games.graph import Graph
from exactdice.engine.games.solving import finite_loops, loops, series_loops
from exactdice.engine.games.solving.joining import law_of
from exactdice.engine.games.solving.ordering import Order

_NODE_SECONDS = 1e-5


def find_laws(graph: Graph, root: int) -> Law:
    """The root must be ready."""
    if root in graph.laws:
        return graph.laws[root]
    bytes_held = 0.0
    for part in reversed(Order(graph, [root], graph.laws).parts):
        if isinstance(part, int):
            law = law_of(graph, part)
            if isinstance(law, Counts):
                bytes_held += limits.storing(len(law.ways), law.bits)
            limits.spend(_NODE_SECONDS, bytes_held)
            continue
        loops.check_end(graph, part)
        if loops.branches(graph, part):
            reason = "it can call itself several times in one round"
            raise problems.no_law(graph.described(*part), reason, "ask for its mean, variance or a threshold")
        if not series_loops.solved(graph, part):
            finite_loops.solve(graph, part, partial(law_of, graph))
    return law_of(graph, root)
