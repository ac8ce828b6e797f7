"""Best play in a loop, by policy iteration: fix every choice, find the means, and change the choices that do better.

It starts from play that ends. Each change is a strict gain, so if play then no longer ends, the gain has no bound.
In `def play = (r = d6; maximize(r, play - 1))`, always to stop is worth 7/2. So a 1 or a 2 is better rolled again,
which makes the game worth 4, and then no choice can be improved.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from exactdice.algebra.components import strongly_connected
from exactdice.engine.games import problems
from exactdice.engine.games.graph import CHANCE, CHOICE, SUM, Graph
from exactdice.engine.games.solving.loops import ways_out
from exactdice.engine.games.solving.ordering import Loop, members_of, parts_among


def best_option(graph: Graph, choice: int) -> int:
    """The first of those with the best mean. All must have their worth at one scale."""
    best = min if choice in graph.minimizing else max
    return best(graph.options_of(choice), key=graph.worths.__getitem__)


class _Policy:
    """The choices of a loop. `evaluate` gives every member its worth under the choices as they stand."""

    def __init__(self, graph: Graph, members: Loop, evaluate: Callable[[Loop], None]) -> None:
        self.graph, self.members, self.evaluate = graph, members, evaluate
        self.choices = [member for member in members if graph.kinds[member] == CHOICE]

    def taken(self, choice: int) -> int:
        return self.graph.targets[self.graph.starts[choice]]

    def maximizes(self, choice: int) -> bool:
        return choice not in self.graph.minimizing

    def trapped(self) -> Loop:
        ending = ways_out(self.graph, self.members)
        return [member for member in self.members if member not in ending]

    def let_out(self, trapped: Loop, choices: Iterable[int]) -> bool:
        """Turn some choices towards the way out, if that frees all the trapped nodes."""
        turning = set(trapped).intersection(choices)
        ending = ways_out(self.graph, trapped, turning)
        if len(ending) < len(trapped):
            return False
        for choice in turning:
            self.graph.take(choice, ending[choice])
        return True

    def improve(self, first: Mapping[int, int]) -> None:
        graph = self.graph
        for choice in self.choices if first else ():
            graph.take(choice, first[choice])
        if (not first or self.trapped()) and not self.let_out(self.members, self.choices):
            raise problems.never_ends(graph.described(*self.trapped()))
        tried: set[tuple[int, ...]] = set()
        one_at_a_time = False
        while True:
            # Between two players, changing all at once can go round in circles. Changing only the first cannot (Murty).
            policy = tuple(map(self.taken, self.choices))
            if policy in tried:
                if one_at_a_time:
                    raise problems.no_best_play(graph.described(*self.members))
                one_at_a_time, tried = True, set()
            tried.add(policy)
            self.evaluate(self.members)
            better = [
                choice
                for choice, taken in zip(self.choices, policy)
                if graph.worths[best_option(graph, choice)] != graph.worths[taken]
            ]
            if not better:
                return
            # The player who minimizes replies in full before the other moves again (Hoffman and Karp).
            replies = [choice for choice in better if not self.maximizes(choice)]
            self.change(better[:1] if one_at_a_time else replies or better)

    def change(self, changing: Sequence[int]) -> None:
        """Give these choices their best options, as far as the game then still ends."""
        graph = self.graph
        before = {choice: self.taken(choice) for choice in changing}
        for choice in changing:
            graph.take(choice, best_option(graph, choice))
        trapped = self.trapped()
        if not trapped:
            return
        if len(changing) > 1:
            # In `1 - win(...)` one choice serves both players, who may each gain by passing if the other does not.
            inside = set(trapped)
            for choice in inside.intersection(changing):
                graph.take(choice, before[choice])
            if inside.issuperset(changing):
                self.change(changing[:1])
            return
        opponents = [choice for choice in self.choices if self.maximizes(choice) != self.maximizes(changing[0])]
        if not self.let_out(trapped, opponents):
            raise problems.unbounded_gain(graph.described(*trapped))

    def tied_options(self, choice: int) -> list[int]:
        best = self.graph.mean(self.taken(choice))
        return [option for option in self.graph.options_of(choice) if self.graph.mean(option) == best]

    def break_ties(self) -> None:
        """Each tie goes to the first option that lets the game end."""
        graph = self.graph
        tied = {choice: self.tied_options(choice) for choice in self.choices}
        if len(set(map(self.maximizes, self.choices))) > 1:
            self.check_stand_off(tied)
        for choice, options in tied.items():
            graph.take(choice, options[0])
        while trapped := self.trapped():
            inside = set(trapped)
            # A choice that only leads into a trap is freed with the trap, so the innermost ones go first.
            innermost_first = [
                node for part in reversed(parts_among(graph, trapped, inside)) for node in members_of(part)
            ]
            exits = [
                (node, option) for node in innermost_first for option in tied.get(node, ()) if option not in inside
            ]
            graph.take(*exits[0])

    def circles(self, nodes: Loop, tied: Mapping[int, Sequence[int]]) -> Iterator[set[int]]:
        """The sets of these nodes within which play can go round and round at no loss to anyone."""
        graph, circling, looped = self.graph, set(nodes), set(self.members)

        def stays(node: int) -> bool:
            if node in tied:
                return not circling.isdisjoint(tied[node])
            targets = graph.targets_of(node)
            return circling.issuperset(looped.intersection(targets) if graph.kinds[node] == SUM else targets)

        while leaving := [node for node in circling if not stays(node)]:
            circling.difference_update(leaving)
        parts = strongly_connected(
            circling, lambda node: circling.intersection(tied.get(node) or graph.targets_of(node))
        )
        if len(parts) == 1:
            yield circling
            return
        for part in parts:
            yield from self.circles(part, tied)

    def check_stand_off(self, tied: Mapping[int, Sequence[int]]) -> None:
        """If both players can end a circle and only one is content to, that one could wait for the other too."""
        graph = self.graph
        for circle in self.circles(self.members, tied):
            choices = circle.intersection(tied)
            can_end = {self.maximizes(choice) for choice in choices if not circle.issuperset(graph.options_of(choice))}
            content = {self.maximizes(choice) for choice in choices if not circle.issuperset(tied[choice])}
            if len(can_end) > 1 and len(content) == 1:
                raise problems.stand_off(graph.described(*[member for member in self.members if member in circle]))

    def reopen(self) -> None:
        graph = self.graph
        for choice in self.choices:
            graph.starts[choice], graph.stops[choice] = graph.options[choice].start, graph.options[choice].stop
        for member in self.members:
            graph.worths.pop(member, None)
            graph.laws.pop(member, None)


def play_best(
    graph: Graph, members: Loop, evaluate: Callable[[Loop], None], first: Mapping[int, int] | None = None
) -> None:
    """Make the choices of a loop. `first` is a guess at them."""
    policy = _Policy(graph, members, evaluate)
    try:
        policy.improve(first or {})
        policy.break_ties()
    except BaseException:
        policy.reopen()  # The graph may be asked again, at another point of a table or search.
        raise
    for choice in policy.choices:
        graph.kinds[choice] = CHANCE
