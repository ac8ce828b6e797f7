"""Floats choose a policy, so that the fractions have only to confirm it."""

import numpy as np

from exactdice.engine.games.graph import Graph
from exactdice.engine.games.problems import UnprovedError
from exactdice.engine.games.proving.chains import chain_of
from exactdice.engine.games.proving.equations import Equations
from exactdice.engine.games.proving.estimates import Estimate, for_means


def first_policy(graph: Graph, members: list[int]) -> dict[int, int]:
    """For each choice, its first option that may be best. Every other target must have its worth.

    Nothing unless the floats prove their values, for otherwise a loop may have several solutions, or none.
    """
    inside = set(members)
    chain, nodes = chain_of(graph, members, lambda node: node not in inside)
    known = {place: graph.worths[node] for place, node in enumerate(nodes) if node not in inside}
    try:
        may_be_taken = Estimate(Equations(chain), for_means(chain._replace(laws={}), known)).may_be_taken()
    except UnprovedError:
        return {}
    moves = np.flatnonzero(may_be_taken)
    options = chain.targets[moves[np.searchsorted(moves, chain.starts[chain.choices])]]
    return {nodes[choice]: nodes[option] for choice, option in zip(chain.choices.tolist(), options.tolist())}
