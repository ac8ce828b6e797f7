"""Whether an expression is a pool, where that depends on the arguments of its definition."""

from collections.abc import Mapping

from exactdice.language.core.forms import Variable
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind

_Use = tuple[str, tuple[bool, ...]]  # A definition, and which of its arguments are pools.


class PoolTypes:
    """An `if` is a pool if both its branches are. A call is one unless some way through its definition gives a value.

    In `def grow(p) = if size(p) > 3 then p else grow(pool(p, d6))`, `grow({})` is a pool.
    """

    def __init__(self, definitions: Mapping[str, nodes.Definition]) -> None:
        self.definitions = definitions
        self.settled: dict[_Use, bool] = {}
        self.supposed: set[_Use] = set()  # The calls that are being looked at, each taken to be a pool meanwhile.

    def is_pool(self, node: nodes.Expression, scope: Mapping[str, Variable]) -> bool:
        if node.kind is not Kind.ANY:
            return node.kind is Kind.POOL
        match node:
            case nodes.Name(name) | nodes.Local(name):
                return scope[name].is_pool
            case nodes.If() | nodes.Lookup():
                return all(self.is_pool(branch, scope) for branch in node.branches)
            case nodes.Let(bindings, body):
                inside = dict(scope)
                for binding in bindings:
                    inside[binding.name] = Variable(binding.name, self.is_pool(binding.value, inside))
                return self.is_pool(body, inside)
            case nodes.Call(name, arguments):
                return self._gives_pool((name, tuple([self.is_pool(argument, scope) for argument in arguments])))
        return False

    def _gives_pool(self, use: _Use) -> bool:
        if use in self.supposed:
            return True
        if use not in self.settled:
            name, are_pools = use
            definition = self.definitions[name]
            scope = dict(zip(definition.parameters, map(Variable, definition.parameters, are_pools)))
            earlier = set(self.settled)
            self.supposed.add(use)
            is_pool = self.is_pool(definition.body, scope)
            self.supposed.remove(use)
            if not is_pool:
                # What was taken for a pool meanwhile may have rested on this call's being one.
                self.settled = {other: pool for other, pool in self.settled.items() if other in earlier or not pool}
            self.settled[use] = is_pool
        return self.settled[use]
