"""The kind of a call, found by following the kinds of its arguments through the definitions."""

from collections.abc import Mapping
from functools import reduce

from exactdice.language.syntax import nodes
from exactdice.language.words import Kind, either, of_choice

_Use = tuple[str, tuple[Kind, ...]]  # A definition, with the kinds of its arguments.
_MOST_USES = 2000  # Past this, new uses are of unknown kind.


class Kinds:
    def __init__(self, definitions: Mapping[str, nodes.Definition]) -> None:
        self.definitions = definitions
        self.found: dict[_Use, Kind | None] = {}  # None until some way through the definition ends.
        self.callers: dict[_Use, set[_Use]] = {}
        self.waiting: list[_Use] = []

    def of_call(self, name: str, arguments: tuple[Kind, ...]) -> Kind:
        """Kinds only ever widen, so a definition that calls itself comes to a fixed point."""
        asked = name, arguments
        self._meet(asked)
        while self.waiting:
            use = self.waiting.pop()
            used, kinds = use
            definition = self.definitions[used]
            kind = self._kind(definition.body, dict(zip(definition.parameters, kinds)), use)
            kind = _widened(self.found[use], kind)
            if kind is not self.found[use]:
                self.found[use] = kind
                self.waiting += sorted(self.callers[use])
        return self.found[asked] or Kind.ANY

    def _meet(self, use: _Use) -> None:
        if use in self.found:
            return
        self.callers[use] = set()
        if len(self.found) > _MOST_USES:
            self.found[use] = Kind.ANY
        else:
            self.found[use] = None
            self.waiting.append(use)

    def _kind(self, node: nodes.Expression, scope: Mapping[str, Kind | None], caller: _Use) -> Kind | None:
        if isinstance(node, nodes.Local):
            return scope[node.name]
        if isinstance(node, nodes.Branching):
            return reduce(_widened, [self._kind(branch, scope, caller) for branch in node.branches])
        if isinstance(node, nodes.Let):
            inner = dict(scope)
            for binding in node.bindings:
                inner[binding.name] = self._kind(binding.value, inner, caller)
            return self._kind(node.body, inner, caller)
        if isinstance(node, nodes.Choice):
            kind = reduce(_widened, [self._of_option(option, scope, caller) for option in node.options])
            return kind and of_choice(kind)
        if isinstance(node, nodes.Call):
            use = node.name, tuple(self._kind(argument, scope, caller) or Kind.ANY for argument in node.arguments)
            self._meet(use)
            self.callers[use].add(caller)
            return self.found[use]
        return node.kind

    def _of_option(
        self, option: nodes.Expression | nodes.For, scope: Mapping[str, Kind | None], caller: _Use
    ) -> Kind | None:
        if not isinstance(option, nodes.For):
            return self._kind(option, scope, caller)
        # The names of a `for` have the same kind at every use.
        names = {name for clause in option.clauses if isinstance(clause, nodes.Loop) for name in clause.names}
        uses = [node for node in option.body.walk() if isinstance(node, nodes.Local) and node.name in names]
        return self._kind(option.body, {**scope, **{use.name: use.kind for use in uses}}, caller)


def _widened(left: Kind | None, right: Kind | None) -> Kind | None:
    return either(left, right) if left and right else left or right
