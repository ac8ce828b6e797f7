"""A loop with finitely many outcomes, whatever it does with them. Each node and outcome is one unknown chance."""

from collections.abc import Callable
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import counts, equations
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.integers import ratio
from exactdice.algebra.laws import Law
from exactdice.engine.games import endings, problems
from exactdice.engine.games.graph import Chance, Node, Sequel, Total
from exactdice.engine.games.joining import added_up, law_of
from exactdice.engine.games.ordering import Loop


class _Unknowns:
    def __init__(self, members: Loop, outer_law: Callable[[Node], Law]) -> None:
        self.members, self.inside, self.outer_law = members, set(members), outer_law
        self.numbers: dict[tuple[Node, Any], int] = {}
        self.pairs: list[tuple[Node, Any]] = []
        self.rows: list[equations.Row] = []
        self.constants: list[Any] = []

    def finite(self, law: Law) -> Counts:
        if not isinstance(law, Counts):
            raise self.endless()
        return law

    def endless(self) -> Exception:
        reason = "they seem to have no end, and are not just its own result plus a number"
        return problems.no_law(self.members, reason, "bound them with `min` or `max`")

    def number(self, node: Node, outcome: Any) -> int:
        if (node, outcome) not in self.numbers:
            self.numbers[node, outcome] = len(self.pairs)
            self.pairs.append((node, outcome))
            self.rows.append({})
            self.constants.append(0)
        return self.numbers[node, outcome]

    def results(self, parent: Node, outcome: Any) -> Counts:
        """What a parent makes of an outcome of its target in the loop."""
        if isinstance(parent, Total):
            parts = zip(parent.factors, parent.targets)
            laws = [(f, certain(outcome) if part in self.inside else self.outer_law(part)) for f, part in parts]
            return self.finite(added_up(parent, laws))
        if isinstance(parent, Sequel) and parent.undecided:
            return self.finite(self.outer_law(parent.following[outcome]))
        return certain(outcome)

    def build(self) -> None:
        parents: dict[Node, list[tuple[Node, Any]]] = {member: [] for member in self.members}
        for member in self.members:
            for target, share in zip(member.targets, endings.shares_of(member, lambda factor: 1)):
                if target in self.inside:
                    parents[target].append((member, share))
                elif isinstance(member, Chance):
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
                limits.spend(len(law.ways) * costs.GAME_UNKNOWN, len(self.pairs) * costs.GAME_STATE_BYTES)
                for result, ways in law.ways.items():
                    row = self.rows[self.number(parent, result)]
                    row[number] = row.get(number, 0) + share * ratio(ways, law.total)


def solve(members: Loop, outer_law: Callable[[Node], Law] = law_of) -> None:
    """Give every member its law. The loop must end, and no round of it may start two more."""
    unknowns = _Unknowns(members, outer_law)
    unknowns.build()
    chances: dict[Node, dict[Any, Any]] = {member: {} for member in members}
    for (node, outcome), chance in zip(unknowns.pairs, equations.fixed_point(unknowns.rows, unknowns.constants)):
        chances[node][outcome] = chance
    for member, own in chances.items():
        member.law = counts.from_chances(own)
