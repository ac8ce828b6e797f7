"""The law of every node, from the end of a game back to its start. It is the general method, and remembers them all."""

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.games import endings, finite_loops, problems, series_loops
from exactdice.engine.games.graph import Node
from exactdice.engine.games.joining import law_of
from exactdice.engine.games.ordering import Order


def has_law(node: Node) -> bool:
    return node.law is not None


def find_laws(root: Node) -> Law:
    """The game must be ready."""
    held = 0.0
    for part in reversed(Order([root], has_law).parts):
        if isinstance(part, Node):
            law = law_of(part)
            if isinstance(law, Counts):
                held += limits.storing(len(law.ways), law.bits)
            limits.spend(costs.GAME_NODE_LAW, held)
            continue
        endings.check_end(part)
        if endings.branches(part):
            raise problems.no_law(
                part, "it can call itself several times in one round", "ask for its mean, variance or a threshold"
            )
        if not series_loops.solved(part):
            finite_loops.solve(part)
    return law_of(root)
