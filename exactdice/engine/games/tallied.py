"""A game whose result is a tuple with a running total, such as a duel's winner and its length.

The other members are the *ending*, of which there are finitely many. Each node and ending is one unknown, with a step
for each way to get that ending there. In `def wait = if d2 == 1 then ('six', 1) else (w, n = wait; (w, n + 1))`:

    (wait, 'six'):  with chance 1/2 the game stops and adds 1; with chance 1/2 it adds 1 to (wait, 'six')

The chance of an ending, the mean of the total over the plays that have it, and the mean of its square are then three
linear systems with one matrix.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import equations
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.counts import Counts, certain, from_chances
from exactdice.algebra.integers import ratio
from exactdice.algebra.outcomes import NUMBER, Tuple, sort_of
from exactdice.engine.games import problems
from exactdice.engine.games.exploring import collector_paused, explore, law_from
from exactdice.engine.games.graph import CHANCE, CONTINUATION, FAILED, Graph
from exactdice.engine.games.growth import Watch
from exactdice.errors import UndefinedError

_STEP_SECONDS = 4e-6
_STEP_BYTES = 400
NOTHING = certain(0)


class Step(NamedTuple):
    source: int | None  # The unknown that the game goes on with, if it does.
    chance: Fraction
    added: Counts

    def moment(self, power: int) -> Fraction:
        """Its chance, times the mean of a power of what it adds."""
        if not power or self.added is NOTHING:
            return ratio(0) if power else self.chance
        total = sum([ratio(value) ** power * ways for value, ways in self.added.ways.items()])
        return self.chance * total / self.added.total


class _NotTallied(Exception):
    """Some result is no tuple with a number in the member's place."""


class Tallied:
    """An ending is held as the tuple with 0 for its total, and for any further totals that are `dropped`.

    `starts` has the unknown of each ending at the root.
    """

    def __init__(self, graph: Graph, root: int, nodes: Sequence[int], member: int, dropped: Collection[int]) -> None:
        self.graph, self.member, self.nodes, self.root = graph, member, nodes, root
        self.totals = {member, *dropped}
        self.unknowns: dict[tuple[int, Tuple], int] = {}
        self.pairs: list[tuple[int, Tuple]] = []
        self.steps: list[list[Step]] = []
        self._find_steps()
        self.starts = {ending: unknown for (node, ending), unknown in self.unknowns.items() if node == root}
        self._sums: list[list[Fraction]] = []

    def with_total(self, ending: Tuple, total: Any) -> list[Any]:
        return [total if index == self.member else value for index, value in enumerate(ending.members)]

    def _by_ending(self, node: int) -> Iterator[tuple[Tuple, Fraction, Counts]]:
        """For a node that does not lead back: each ending, with its chance and the law of the total there."""
        law = law_from(self.graph, node)
        if not isinstance(law, Counts):
            raise _NotTallied
        totals: dict[Tuple, dict[Any, int]] = defaultdict(dict)
        for outcome, ways in law.ways.items():
            members = outcome.members if type(outcome) is Tuple else ()
            if any(len(members) <= place or sort_of(members[place]) != NUMBER for place in self.totals):
                raise _NotTallied
            by_total = totals[Tuple.of([0 if place in self.totals else value for place, value in enumerate(members)])]
            by_total[members[self.member]] = by_total.get(members[self.member], 0) + ways
        for ending, ways_by_total in totals.items():
            ways = sum(ways_by_total.values())
            yield ending, ratio(ways, law.total), Counts(ways_by_total, ways)

    def _add(self, node: int, ending: Tuple, step: Step) -> None:
        if (node, ending) not in self.unknowns:
            self.unknowns[node, ending] = len(self.pairs)
            self.pairs.append((node, ending))
            self.steps.append([])
        self.steps[self.unknowns[node, ending]].append(step)

    def _find_steps(self) -> None:
        graph, outside = self.graph, dict[int, list[tuple[Tuple, Fraction, Counts]]]()

        def by_ending(node: int) -> list[tuple[Tuple, Fraction, Counts]]:
            if node not in outside:
                outside[node] = list(self._by_ending(node))
            return outside[node]

        parents: dict[int, list[tuple[int, Fraction]]] = {node: [] for node in self.nodes}
        for node in self.nodes:
            for target, ways in graph.moves_of(node):
                chance = ratio(ways, graph.totals[node])
                if target in parents:
                    parents[target].append((node, chance))
                    continue
                for ending, share, total in by_ending(target):
                    if graph.kinds[node] == CHANCE:
                        self._add(node, ending, Step(None, chance * share, total))
                    else:
                        # The end is an unknown of its own, so that the continuation can go on from it.
                        if (target, ending) not in self.unknowns:
                            self._add(target, ending, Step(None, share, total))
                        self._continue(node, target, ending, by_ending)
        endings, steps = {ending for _, ending in self.pairs}, 0
        most = len(endings) + limits.LOOP_OUTCOMES * limits.factor()
        for unknown, (node, ending) in enumerate(self.pairs):
            endings.add(ending)
            if len(endings) > most:
                reason = "more than one of their members seems to have no end"
                raise problems.no_law(graph.described(node), reason, "keep one running total, and bound the others")
            for parent, chance in parents.get(node, ()):
                if graph.kinds[parent] == CHANCE:
                    self._add(parent, ending, Step(unknown, chance, NOTHING))
                else:
                    self._continue(parent, node, ending, by_ending)
            steps += len(parents.get(node, ()))
            limits.spend((1 + len(parents.get(node, ()))) * _STEP_SECONDS, steps * _STEP_BYTES)
        if trapped := set(self.nodes).difference([node for node, _ in self.pairs]):
            raise problems.never_ends(graph.described(*sorted(trapped)))

    def _continue(
        self, node: int, source: int, ending: Tuple, by_ending: Callable[[int], list[tuple[Tuple, Fraction, Counts]]]
    ) -> None:
        """A continuation only adds to the total, so what it makes of a total of 0 is what it adds."""
        limits.spend(5 * _STEP_SECONDS)
        (following,) = self.graph.continuations[node].follow([ending])
        for result, share, added in by_ending(following):
            self._add(node, result, Step(self.unknowns[source, ending], share, added))

    def sums(self, power: int) -> list[Fraction]:
        """For each unknown, the mean of that power of the total, counted as 0 on the plays with other endings."""
        while len(self._sums) <= power:
            order = len(self._sums)
            rows = [
                summed([(step.source, step.chance) for step in steps if step.source is not None])
                for steps in self.steps
            ]
            constants: list[Any] = [sum([self._added_by(step, order) for step in steps]) for steps in self.steps]
            self._sums.append(equations.fixed_point(rows, constants))
        return self._sums[power]

    def _added_by(self, step: Step, order: int) -> Any:
        """By the binomial theorem on (added + rest)^order, apart from the rest's own power."""
        if step.source is None:
            return step.moment(order)
        if step.added is NOTHING:
            return 0
        return sum(
            [comb(order, rest) * step.moment(order - rest) * self._sums[rest][step.source] for rest in range(order)]
        )

    @property
    def has_loop(self) -> bool:
        inside = set(self.nodes)
        parts = strongly_connected([self.root], lambda node: inside.intersection(self.graph.targets_of(node)))
        return any(len(part) > 1 for part in parts)

    @cached_property
    def endings(self) -> Counts:
        return from_chances({ending: self.sums(0)[unknown] for ending, unknown in self.starts.items()})


def summed(chances: Iterable[tuple[Any, Fraction]]) -> dict[Any, Fraction]:
    sums: dict[Any, Fraction] = {}
    for key, chance in chances:
        sums[key] = sums[key] + chance if key in sums else chance
    return sums


def tallied(graph: Graph, root: int, watch: Watch, is_used: Callable[[int], bool]) -> Tallied | None:
    """None unless the game only adds to some members of its calls' results, of which at most one `is_used`."""
    with collector_paused():
        undecided = explore(graph, root, watch)
    for node in undecided:
        if graph.kinds[node] == FAILED:
            raise UndefinedError(graph.failures[node].message)
    if not undecided or any(graph.kinds[node] != CONTINUATION for node in undecided):
        return None
    kept, added_to = zip(*[graph.continuations[node].running for node in undecided])
    totals = frozenset.intersection(*kept) & frozenset.union(*added_to)
    used = list(filter(is_used, totals)) or sorted(totals)[:1]
    if len(used) != 1:
        return None
    nodes, seen = [root], {root}
    for node in nodes:
        new = [target for target in graph.targets_of(node) if target not in seen and not graph.ready[target]]
        nodes += dict.fromkeys(new)
        seen.update(new)
    if any(graph.kinds[node] not in (CHANCE, CONTINUATION) for node in nodes):
        return None
    with suppress(_NotTallied), collector_paused():
        return Tallied(graph, root, nodes, used[0], totals)
    return None
