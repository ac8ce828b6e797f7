"""Finding the states of a game, and settling its choices and sequels. None of it uses Python's stack.

A task is a generator. It yields a node that must be ready before it can go on.
"""

import gc
from collections.abc import Generator, Sequence
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.engine.games import endings, finite_loops, problems
from exactdice.engine.games.choices import play_best
from exactdice.engine.games.graph import Chance, Choice, Node, Sequel, State
from exactdice.engine.games.growth import Watch
from exactdice.engine.games.laws import find_laws
from exactdice.engine.games.means import find_means, moments_of_law
from exactdice.engine.games.ordering import Loop, Order

Task = Generator[Node, None, Any]
_BATCH = 64  # Nodes between two looks at the work done.


class LawNeededError(Exception):
    """A state cannot be expanded until the law of another is known."""

    def __init__(self, node: Node) -> None:
        self.node = node


def _expanded(state: State, first_need: LawNeededError) -> Task:
    need: LawNeededError | None = first_need
    while need:
        yield need.node
        find_laws(need.node)
        try:
            state.expand()
            need = None
        except LawNeededError as further:
            need = further


def _explored(root: Node, watch: Watch) -> Task:
    """The nodes that are not ready, breadth first, and those among them that are undecided."""
    seen, nodes, undecided = {root}, [root], []
    moves = 0
    node: Any
    for done, node in enumerate(nodes, 1):
        if node.pending:
            try:
                node.expand()
            except LawNeededError as need:
                yield from _expanded(node, need)
        if node.undecided:
            undecided.append(node)
        moves += len(node.targets)
        for target in node.targets:
            if target not in seen and not target.ready:
                seen.add(target)
                nodes.append(target)
        if not done % _BATCH:
            watch.note(nodes[done - _BATCH : done], len(nodes), moves)
            moves = 0
    limits.spend(len(nodes) % _BATCH * costs.GAME_STATE)
    return nodes, undecided


def _continued(sequel: Sequel, law: Law) -> None:
    if not isinstance(law, Counts):
        raise sequel.place.endless_in_game()
    limits.spend(len(law.ways) * costs.GAME_STATE)
    sequel.targets = [sequel.following[outcome] for outcome in law.ways]
    sequel.ways, sequel.total, sequel.undecided = list(law.ways.values()), law.total, False


def _solve_entangled(members: Loop, sequels: Sequence[Sequel]) -> None:
    """A loop in which a sequel waits for a law that depends on the sequel itself."""

    def evaluate(_: Loop) -> None:
        finite_loops.solve(members, law_from)
        for member in members:
            member.worth, member.scale = moments_of_law(member)[0], 1

    if endings.branches(members):
        raise problems.needs_itself(members)
    inside = set(members)
    choices = [member for member in members if isinstance(member, Choice)]
    for sequel in sequels:
        sequel.busy = True
    try:
        if choices:
            find_means([option for choice in choices for option in choice.options if option not in inside])
            for option in {option for choice in choices for option in choice.options} - inside:
                option.worth, option.scale = option.mean, 1
            play_best(members, evaluate)
        else:
            endings.check_end(members)
        finite_loops.solve(members, law_from)
    finally:
        for sequel in sequels:
            sequel.busy = False
    for sequel in sequels:
        _continued(sequel, find_laws(sequel.source))


def _decided_in_turn(root: Node) -> Task:
    """From the end back, since a sequel needs the law of its source, and a choice the means of its options."""
    for part in reversed(Order([root], lambda node: node.ready).parts):
        members = part if isinstance(part, list) else [part]
        if members[0].ready:
            continue  # A sequel has led back here, and this was settled with it.
        sequels = [member for member in members if isinstance(member, Sequel) and member.undecided]
        if any(sequel.busy for sequel in sequels):
            raise problems.needs_itself(members)
        if sequels and isinstance(part, list):
            _solve_entangled(members, sequels)
        elif sequels:
            (sequel,) = sequels
            _continued(sequel, find_laws(sequel.source))
            if not all(target.ready for target in sequel.targets):
                yield Chance((sequel.targets, sequel.ways, sequel.total))
        elif any(member.undecided for member in members):
            find_means(members)
        for member in members:
            member.ready = True


def _prepared(root: Node, watch: Watch) -> Task:
    nodes, undecided = yield from _explored(root, watch)
    if any(isinstance(node, Sequel) for node in undecided):
        yield from _decided_in_turn(root)
        return
    if undecided:
        find_means(undecided)
    for node in nodes:
        node.ready = True


def prepare(root: Node, watch: Watch | None = None) -> None:
    """Make a node ready."""
    if root.ready:
        return
    collects = gc.isenabled()
    gc.disable()  # No node is garbage yet, and looking through them all again and again takes a third of the time.
    try:
        _run_tasks(root, watch or Watch())
    finally:
        if collects:
            gc.enable()


def _run_tasks(root: Node, watch: Watch) -> None:
    tasks, goals = [_prepared(root, watch)], {root: None}
    while tasks:
        needed = next(tasks[-1], None)
        if needed is None:
            tasks.pop()
            goals.popitem()
        elif needed in goals:
            raise problems.needs_itself(goals)
        elif not needed.ready:
            watch.note([needed], len(tasks) * costs.GAME_STATES_PER_TASK, 0)
            tasks.append(_prepared(needed, watch))
            goals[needed] = None


def law_from(node: Node) -> Law:
    if node.law is not None:
        return node.law
    prepare(node)
    return find_laws(node)
