"""A whole question: its named rolls, its body and what it asks."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.language.places import Place
from exactdice.language.recursion import Traits
from exactdice.language.supplies import Supply
from exactdice.language.syntax.nodes import Definition, Expression, Name, Node, Supplied
from exactdice.language.words import Kind


class Question(NamedTuple):
    source: str  # The text in which its nodes have their places.
    names: dict[str, Expression]
    body: Expression
    given: Expression | None
    ask: str  # "probability", "distribution", "mean", "variance"; or "rolls" or "sweep", which need a pool.
    parameters: dict[str, int]  # Each with the place where it first stands.
    notes: tuple[str, ...]
    definitions: Mapping[str, Definition]
    labels: tuple[str, ...]  # Each once, in the order written; those of supplied distributions come last.
    traits: Mapping[str, Traits] = {}  # Of each definition.
    plays: bool = False  # It calls a game, or has a choice of its own.
    kinds: Collection[Kind] = ()  # Those that stand anywhere in it.
    asked: str | None = None  # The question alone, if the source also holds the definitions of a rule file.
    settled: Mapping[str, Number] = {}  # The values that it takes from a rule file.
    declared: Collection[str] = ()  # The parameters of that file, which may be given whether it uses them or not.

    @property
    def text(self) -> str:
        return self.source if self.asked is None else self.asked

    @property
    def roots(self) -> list[Expression]:
        """The bodies of the definitions, the named rolls, the body and the `given`. Every node is in one of these."""
        roots = [definition.body for definition in self.definitions.values()]
        roots += [*self.names.values(), self.body]
        if self.given:
            roots.append(self.given)
        return roots

    @property
    def supplies(self) -> dict[str, Supply]:
        """The distributions that were given as parameters, as `parse` takes them."""
        bodies = {name: definition.body for name, definition in self.definitions.items()}
        return {name: Supply(body.weights, body.law) for name, body in bodies.items() if isinstance(body, Supplied)}

    @property
    def known(self) -> dict[str, Supply | None]:
        """What `parse` needs to read the text again."""
        return {**dict.fromkeys(self.parameters), **self.supplies}

    def place(self, node: Node) -> Place:
        return Place(self.source, node.at)

    def named(self, node: Expression) -> Expression:
        """What a name stands for; any other node stands for itself."""
        while isinstance(node, Name):
            node = self.names[node.name]
        return node
