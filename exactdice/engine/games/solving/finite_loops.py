"""A loop with finitely many outcomes, whatever it does with them. Each node and outcome is one unknown chance.

In `def first = d6 == 6 or not first`, the chances of 1 and 0 are p = 1/6 + 5/6 q and q = 5/6 p.
"""

from collections.abc import Callable
from typing import Any

from exactdice import limits
from exactdice.algebra import counts, equations
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CONTINUATION, SUM, Graph
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.joining import added_up
from exactdice.engine.games.solving.ordering import Loop

_UNKNOWN_SECONDS = 8e-6
_UNKNOWN_BYTES = 800


class _Unknowns:
    def __init__(self, graph: Graph, members: Loop, outer_law: Callable[[int], Law]) -> None:
        self.graph, self.members, self.inside, self.outer_law = graph, members, set(members), outer_law
        self.numbers: dict[tuple[int, Any], int] = {}
        self.pairs: list[tuple[int, Any]] = []
        self.rows: list[equations.Row] = []
        self.constants: list[Any] = []

    def finite(self, law: Law) -> Counts:
        if not isinstance(law, Counts):
            raise self.endless()
        return law

    def endless(self) -> Exception:
        reason = "they seem to have no end, and are not just its own result plus a number"
        return problems.no_law(self.graph.described(*self.members), reason, "bound them with `min` or `max`")

    def number(self, node: int, outcome: Any) -> int:
        if (node, outcome) not in self.numbers:
            self.numbers[node, outcome] = len(self.pairs)
            self.pairs.append((node, outcome))
            self.rows.append({})
            self.constants.append(0)
        return self.numbers[node, outcome]

    def results(self, parent: int, outcome: Any) -> Counts:
        """What a parent makes of an outcome of its target in the loop."""
        graph = self.graph
        if graph.kinds[parent] == SUM:
            parts = [
                (factor, certain(outcome) if part in self.inside else self.outer_law(part))
                for part, factor in graph.moves_of(parent)
            ]
            return self.finite(added_up(graph, parent, parts))
        if graph.kinds[parent] == CONTINUATION:
            (following,) = graph.continuations[parent].follow([outcome])
            return self.finite(self.outer_law(following))
        return certain(outcome)

    def build(self) -> None:
        parents: dict[int, list[tuple[int, Any]]] = {member: [] for member in self.members}
        for member in self.members:
            for target, share in loops.shares_of(self.graph, member, loops.as_one):
                if target in self.inside:
                    parents[target].append((member, share))
                elif self.graph.kinds[member] != SUM:
                    law = self.finite(self.outer_law(target))
                    for outcome, ways in law.ways.items():
                        self.constants[self.number(member, outcome)] += share * ratio(ways, law.total)
        outcomes = {outcome for _, outcome in self.pairs}
        most = len(outcomes) + limits.LOOP_OUTCOMES * limits.factor()
        for number, (node, outcome) in enumerate(self.pairs):
            outcomes.add(outcome)
            if len(outcomes) > most:
                raise self.endless()
            for parent, share in parents[node]:
                law = self.results(parent, outcome)
                limits.spend(len(law.ways) * _UNKNOWN_SECONDS, len(self.pairs) * _UNKNOWN_BYTES)
                for result, ways in law.ways.items():
                    row = self.rows[self.number(parent, result)]
                    row[number] = row.get(number, 0) + share * ratio(ways, law.total)


def solve(graph: Graph, members: Loop, outer_law: Callable[[int], Law]) -> None:
    """Give every member its law. The loop must end, and no round of it may start two more."""
    unknowns = _Unknowns(graph, members, outer_law)
    unknowns.build()
    chances: dict[int, dict[Any, Any]] = {member: {} for member in members}
    for (node, outcome), chance in zip(unknowns.pairs, equations.fixed_point(unknowns.rows, unknowns.constants)):
        chances[node][outcome] = chance
    for member in members:
        graph.laws[member] = counts.from_chances(chances[member])
