"""What can be seen of an expression in a game without evaluating it. Its names must have been made unique."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from exactdice.algebra.components import strongly_connected
from exactdice.engine.games.graph import Memo
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, Node
from exactdice.language.words import Kind

_ROLLING = (nodes.Dice, nodes.Draw, nodes.Supplied, nodes.Reroll, nodes.Explode)
_ON_POOLS = (nodes.Keep, nodes.Drop, nodes.Reroll, nodes.Explode, nodes.Statistic, nodes.Rank, nodes.Quantifier)
_ALSO_ON_POOLS = (nodes.FacesOf, nodes.Draw, nodes.Runs, nodes.Subsets)


class Shape(NamedTuple):
    free: tuple[str, ...]  # The names that it needs from outside, in the order in which they first stand.
    rolls: bool
    plays: bool  # It holds a choice, or a call of a game.
    circles: frozenset[int]  # Those of the games that it calls.
    size: int


def plain_name(name: str) -> str:
    """A name as the user wrote it."""
    return name.rpartition("#")[0] or name


def _declared(node: Node) -> list[str]:
    if isinstance(node, nodes.Let):
        return [binding.name for binding in node.bindings]
    if isinstance(node, nodes.For):
        return [name for clause in node.clauses if isinstance(clause, nodes.Loop) for name in clause.names]
    return []


class Shapes:
    """Definitions that can lead to one another form a *circle*, which has a number."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.numbers = count()
        self.of: Memo[Node, Shape] = Memo(self._shape)
        self.definitions: Memo[str, nodes.Definition] = Memo(self._definition)
        circles = strongly_connected(question.games, self._games_called)
        self.circle = {name: number for number, members in enumerate(circles) for name in members}
        self._pool_parameters: dict[tuple[str, bool], frozenset[str]] = {}
        self._unsettled: list[tuple[str, bool]] = []

    def _games_called(self, name: str) -> list[str]:
        calls = [node for node in self.question.definitions[name].body.walk() if isinstance(node, nodes.Call)]
        return [call.name for call in calls if call.name in self.question.games]

    def unique(self, name: str) -> str:
        return f"{name}#{next(self.numbers)}"

    def _definition(self, name: str) -> nodes.Definition:
        written = self.question.definitions[name]
        return nodes.Definition(name, written.parameters, self.renamed(written.body, {}), written.at)

    def renamed(self, node: Expression, names: Mapping[str, str]) -> Expression:
        """The same expression with a name of its own for all that it declares, so that none hides another."""
        found: Expression = self._renamed(node, names)  # type: ignore[assignment]
        return found

    def _renamed(self, node: Node, names: Mapping[str, str]) -> Node:
        if isinstance(node, nodes.Local | nodes.Name):
            return nodes.Local(names.get(node.name, node.name), node.kind, node.at)
        inner = dict(names) if _declared(node) else names
        if isinstance(node, nodes.Let):
            bindings = []
            for binding in node.bindings:
                value = self.renamed(binding.value, inner)
                inner = {**inner, binding.name: self.unique(plain_name(binding.name))}
                bindings.append(nodes.Binding(inner[binding.name], value, binding.at))
            return nodes.Let(tuple(bindings), self.renamed(node.body, inner), node.kind, node.at)
        if isinstance(node, nodes.For):
            clauses = []
            for clause in node.clauses:
                changed = clause.with_children(lambda child: self._renamed(child, inner))  # noqa: B023
                if isinstance(changed, nodes.Loop):
                    inner = {**inner, **{name: self.unique(plain_name(name)) for name in changed.names}}
                    changed.names = tuple([inner[name] for name in changed.names])
                clauses.append(changed)
            return nodes.For(self.renamed(node.body, inner), tuple(clauses), node.at)
        if isinstance(node, nodes.Literal | nodes.Parameter | nodes.Label):
            return node
        return node.with_children(lambda child: self._renamed(child, names))

    def _shape(self, node: Node) -> Shape:
        if isinstance(node, nodes.Local):
            return Shape((node.name,), False, False, frozenset(), 1)
        free: dict[str, None] = {}
        rolls, plays, circles, size = isinstance(node, _ROLLING), isinstance(node, nodes.Choice), frozenset[int](), 1
        for child in node.children():
            shape = self.of[child]
            free.update(dict.fromkeys(shape.free))
            rolls |= shape.rolls
            plays |= shape.plays
            circles |= shape.circles
            size += shape.size
        for name in _declared(node):
            free.pop(name, None)
        if isinstance(node, nodes.Call):
            if node.name in self.circle:
                plays, circles = True, circles | {self.circle[node.name]}
            else:
                rolls |= self.of[self.definitions[node.name].body].rolls
        return Shape(tuple(free), rolls or plays, plays, circles, size)

    def places(self, node: Node, as_it_is: bool) -> Iterator[tuple[Node, bool]]:
        """Each child, and whether it is needed as it is. If not, a pool there stands for its total."""
        as_it_is = as_it_is and nodes.may_be_pool(getattr(node, "kind", Kind.ANY))
        match node:
            case nodes.If(event, yes, no):
                yield from ((event, False), (yes, as_it_is), (no, as_it_is))
            case nodes.Call(name, arguments):
                pools = self.pool_parameters(name, as_it_is)
                yield from zip(arguments, [own in pools for own in self.definitions[name].parameters])
            case nodes.For(body, clauses):
                yield from ((clause, False) for clause in clauses)
                yield body, as_it_is
            case nodes.Let(bindings, body):
                names = self.pool_names(node, as_it_is)
                yield from ((binding, binding.name in names) for binding in bindings)
                yield body, as_it_is
            case nodes.Binding(_, value):
                yield value, as_it_is
            case nodes.PoolOf() | nodes.Without() | nodes.Pairs() | nodes.Loop():
                yield from ((child, True) for child in node.children())
            case _:
                pool = node.pool if isinstance(node, _ON_POOLS + _ALSO_ON_POOLS) else None
                yield from ((child, child is pool) for child in node.children())

    def pool_names(self, node: Node, as_it_is: bool) -> set[str]:
        """The names that an expression may need as pools. Of the others it needs at most the total."""
        if isinstance(node, nodes.Local):
            return {node.name} if as_it_is else set()
        if isinstance(node, nodes.Let):
            found = self.pool_names(node.body, as_it_is)
            for binding in reversed(node.bindings):
                found |= self.pool_names(binding.value, binding.name in found)
            return found
        found = set()
        for child, own in self.places(node, as_it_is):
            found |= self.pool_names(child, own)
        return found

    def pool_parameters(self, name: str, as_it_is: bool) -> frozenset[str]:
        """Likewise for a definition. The sets only grow, so definitions that call each other come to a fixed point."""
        key = name, as_it_is
        if key in self._pool_parameters:
            return self._pool_parameters[key]
        self._pool_parameters[key] = frozenset()
        self._unsettled.append(key)
        if len(self._unsettled) > 1:
            return frozenset()
        changed = True
        while changed:
            changed = False
            for use in self._unsettled:
                definition = self.definitions[use[0]]
                found = frozenset(self.pool_names(definition.body, use[1])).intersection(definition.parameters)
                changed |= found != self._pool_parameters[use]
                self._pool_parameters[use] = found
        self._unsettled = []
        return self._pool_parameters[key]
