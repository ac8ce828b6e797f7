"""Finding the states of a game, a frontier at a time, and settling its choices and continuations.

None of it uses Python's stack. A task is a generator, which yields a node that must be ready before it can go on.
"""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from exactdice import limits
from exactdice.algebra.counts import Counts, certain, gather
from exactdice.algebra.laws import Law
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CHOICE, CONTINUATION, FAILED, PENDING, WAITING, Graph, Rule
from exactdice.engine.games.growth import Watch, counting_states
from exactdice.engine.games.lookahead import Lookahead
from exactdice.engine.games.solving import finite_loops, loops
from exactdice.engine.games.solving.joining import moments_of
from exactdice.engine.games.solving.laws import find_laws
from exactdice.engine.games.solving.means import find_means, unscale
from exactdice.engine.games.solving.ordering import Loop, Order, members_of
from exactdice.engine.games.solving.policies import play_best
from exactdice.errors import UndefinedError
from exactdice.memo import Memo

# So that the columns stay in the cache, and the limits are looked at often.
_MOST_STATES_AT_ONCE = 2000
_FIRST_STATES_AT_ONCE = 100
_MOST_MOVES_AT_ONCE = 15_000
_TASK_SECONDS = 2e-5
_TASK_BYTES = 3000

Task = Iterator[int]


@contextmanager
def collector_paused() -> Iterator[None]:
    """No state is garbage while a game is played, and looking through them all again takes a third of the time."""
    collects = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collects:
            gc.enable()


def prepare(graph: Graph, root: int, watch: Watch | None = None) -> None:
    """Make a node ready, unless the watch gives up. A failure that it leads to is raised."""
    if not graph.ready[root] and graph.kinds[root] != FAILED:
        with collector_paused():
            _run_tasks(graph, root, watch or Watch(graph))
    if graph.kinds[root] == FAILED:
        raise UndefinedError(graph.failures[root].message)


def explore(graph: Graph, root: int, watch: Watch) -> list[int]:
    """Find the states that a root leads to, unless the watch gives up, and solve nothing. Gives the undecided nodes."""
    with counting_states(lambda: watch.records.states):
        _, undecided = _explored(graph, root, watch)
    return undecided


def law_from(graph: Graph, node: int) -> Law:
    prepare(graph, node)
    return find_laws(graph, node)


def _run_tasks(graph: Graph, root: int, watch: Watch) -> None:
    tasks = [_prepared(graph, root, watch)]
    while tasks and not watch.gave_up:
        needed = next(tasks[-1], None)
        if needed is None:
            tasks.pop()
        else:
            limits.spend(_TASK_SECONDS, len(tasks) * _TASK_BYTES)
            tasks.append(_prepared(graph, needed, watch))


def _prepared(graph: Graph, root: int, watch: Watch) -> Task:
    with counting_states(lambda: watch.records.states):
        nodes, undecided = _explored(graph, root, watch)
    if watch.gave_up:
        return
    kinds = set(map(graph.kinds.__getitem__, undecided))
    if CONTINUATION in kinds or WAITING in kinds:
        yield from _decided_in_turn(graph, root)
    elif FAILED in kinds:
        graph.fail(root, next(graph.failures[node] for node in undecided if node in graph.failures))
    else:
        if undecided:
            find_means(graph, undecided)
        for node in nodes:
            graph.ready[node] = True


def _explored(graph: Graph, root: int, watch: Watch) -> tuple[set[int], list[int]]:
    """Expand the nodes that a root leads to, breadth first. Gives those that are not ready, and the undecided ones."""
    kinds, ready, starts, stops, targets = graph.kinds, graph.ready, graph.starts, graph.stops, graph.targets
    seen, reached = {root}, [root]
    undecided: list[int] = []
    pending: dict[Rule | None, list[int]] = {}
    lookaheads: Memo[Rule, Lookahead] = Memo(partial(Lookahead, graph))
    at_once: dict[Rule | None, int] = {}
    may_absorb_failure = False
    while True:
        for node in reached:
            kind = kinds[node]
            if kind == PENDING:
                pending.setdefault(graph.rules[node], []).append(node)
                continue
            if kind >= CHOICE:
                undecided.append(node)
                may_absorb_failure |= kind in (CONTINUATION, WAITING)
                if kind == FAILED and not may_absorb_failure:
                    return seen, undecided
            for target in targets[starts[node] : stops[node]]:
                if target not in seen and not ready[target]:
                    seen.add(target)
                    reached.append(target)
        if not pending or watch.gave_up:
            return seen, undecided
        rule = next(iter(pending))
        reached = pending.pop(rule)
        most = at_once.get(rule, _FIRST_STATES_AT_ONCE)
        if len(reached) > most:
            reached, pending[rule] = reached[:most], reached[most:]
        # A game that is played inside a rule may have expanded some of them meanwhile.
        if frontier := [node for node in reached if kinds[node] == PENDING]:
            assert rule
            widened, moves = lookaheads[rule].widened(frontier), len(targets)
            rule.expand(widened)
            watch.note(rule, widened, (len(targets) - moves) * len(frontier) // len(widened))
            moves_each = (len(targets) - moves) // len(widened) + 1
            at_once[rule] = min(_MOST_MOVES_AT_ONCE // moves_each + 1, _MOST_STATES_AT_ONCE)


class _Ready:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def __contains__(self, node: object) -> bool:
        return isinstance(node, int) and bool(self.graph.ready[node])


def _decided_in_turn(graph: Graph, root: int) -> Task:
    """From the end back, since a continuation needs the law of its source, and a choice the means of its options."""
    kinds = graph.kinds
    for part in reversed(Order(graph, [root], _Ready(graph)).parts):
        members = members_of(part)
        if graph.ready[members[0]] or kinds[members[0]] == FAILED:
            continue  # A continuation has led back here, and this was settled with it.
        needing_laws = [member for member in members if kinds[member] in (CONTINUATION, WAITING)]
        if needing_laws and isinstance(part, int):
            _resume(graph, part)
            yield part
        elif not _failed(graph, members):
            if needing_laws:
                _solve_entangled(graph, members, needing_laws)
            elif any(kinds[member] == CHOICE for member in members):
                find_means(graph, members)
            for member in members:
                graph.ready[member] = True


def _failed(graph: Graph, members: Loop) -> bool:
    """Pass on a failure among the targets of these nodes, if there is one."""
    targets = [target for member in members for target in graph.targets_of(member)] if graph.failures else []
    failures = [graph.failures[target] for target in targets if target in graph.failures]
    for member in members if failures else ():
        graph.fail(member, failures[0])
    return bool(failures)


def _resume(graph: Graph, node: int) -> None:
    """Go on from a node whose targets are ready, or have failed."""
    laws = [
        certain(graph.failures[target]) if target in graph.failures else find_laws(graph, target)
        for target in graph.targets_of(node)
    ]
    if graph.kinds[node] == WAITING:
        graph.kinds[node], graph.stops[node] = PENDING, graph.starts[node]
    else:
        _continue(graph, node, *laws)


def _continue(graph: Graph, node: int, law: Law) -> None:
    if not isinstance(law, Counts):
        graph.set_chance(node, {graph.continuations[node].as_a_whole(): 1}, 1)
        return
    following = graph.continuations[node].follow(list(law.ways))
    graph.set_chance(node, gather(zip(following, law.ways.values())), law.total)


def _solve_entangled(graph: Graph, members: Loop, continuations: Sequence[int]) -> None:
    """A loop in which a continuation waits for a law that depends on the continuation itself."""
    for node in continuations:
        if graph.kinds[node] == WAITING and node in graph.places:
            raise graph.places[node].endless_in_game()
    is_waiting = any(graph.kinds[node] == WAITING for node in continuations)
    if is_waiting or loops.branches(graph, members) or not graph.entangled.isdisjoint(continuations):
        raise problems.needs_itself(graph.described(*members))
    outer_law = partial(law_from, graph)

    def evaluate(members: Loop) -> None:
        finite_loops.solve(graph, members, outer_law)
        for member in members:
            graph.worths[member], _ = moments_of(graph.laws[member])

    choices = [member for member in members if graph.kinds[member] == CHOICE]
    graph.entangled.update(continuations)
    try:
        if choices:
            outside = list({option for choice in choices for option in graph.options_of(choice)}.difference(members))
            find_means(graph, outside)
            unscale(graph, outside)
            play_best(graph, members, evaluate)
        else:
            loops.check_end(graph, members)
        finite_loops.solve(graph, members, outer_law)
    finally:
        graph.entangled.difference_update(continuations)
    for node in continuations:
        _continue(graph, node, find_laws(graph, graph.sources[node]))
