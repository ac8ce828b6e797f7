"""The strongly connected components of a graph, against which nodes reach which."""

import random

import pytest

from exactdice.algebra.components import strongly_connected


def reached(graph, start):
    nodes = {start}
    for _ in graph:
        nodes |= {following for node in nodes for following in graph[node]}
    return nodes


@pytest.mark.parametrize("seed", range(30))
def test_components_are_the_nodes_that_reach_each_other_in_order(seed):
    chance = random.Random(seed)
    graph = {node: chance.sample(range(12), chance.randrange(3)) for node in range(12)}
    reach = {node: reached(graph, node) for node in graph}
    components = strongly_connected([0, 1, 2], graph.__getitem__)
    place = {node: i for i, component in enumerate(components) for node in component}
    assert sorted(node for component in components for node in component) == sorted(reach[0] | reach[1] | reach[2])
    for a in place:
        for b in reach[a]:
            assert place[a] == place[b] if a in reach[b] else place[a] < place[b]


def test_a_long_path_needs_no_recursion():
    assert len(strongly_connected([0], lambda node: [node + 1] if node < 5000 else [])) == 5001
