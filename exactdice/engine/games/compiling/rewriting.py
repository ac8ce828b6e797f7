"""Rewrites that keep the meaning of an expression in a game, and make its rolls depend on less."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, TypeVar, cast

from exactdice.engine.games.compiling.shapes import Shapes, plain_name
from exactdice.language.syntax import nodes, quoting
from exactdice.language.syntax.nodes import Expression, Node
from exactdice.language.words import Kind

Root = TypeVar("Root", bound=Node)
_STRICT = (nodes.Sum, nodes.Product, nodes.Power, nodes.Function, nodes.TupleOf, nodes.Member, nodes.Compare)
_STRICT_ON_POOLS = (nodes.Rank, nodes.Statistic, nodes.Keep, nodes.Drop, nodes.Group, nodes.PoolOf, nodes.FacesOf)
_STRICT_OTHERS = (nodes.In, nodes.Among, nodes.Not, nodes.Without, nodes.Pairs, nodes.Draw, nodes.Quantifier)


def replaced(root: Root, changes: Mapping[Node, Node]) -> Root:
    def visit(node: Node) -> Node:
        if node in changes:
            return changes[node]
        children = {child: visit(child) for child in node.children()}
        return node if all(old is new for old, new in children.items()) else node.with_children(children.__getitem__)

    return cast(Root, visit(root))


def after_first(let: nodes.Let, count: int = 1) -> Expression:
    """What is left of a bracket once its first names are known."""
    return nodes.Let(let.bindings[count:], let.body, let.kind, let.at) if let.bindings[count:] else let.body


def _uses(shapes: Shapes, node: Node, name: str) -> list[Node | None]:
    """The places where a name stands. None is a place that a player sees, or that may come round several times."""
    if name not in shapes.of[node].free:
        return []
    if isinstance(node, nodes.Local):
        return [node]
    if isinstance(node, nodes.Choice | nodes.Defined | nodes.Repeat | nodes.RollAgain):
        return [None]
    if isinstance(node, nodes.For):
        first, *later = node.clauses
        again = any(name in shapes.of[part].free for part in (node.body, *later))
        return [None] if again or shapes.of[node].plays else _uses(shapes, first, name)
    return [use for child in node.children() for use in _uses(shapes, child, name)]


def without_first_name(shapes: Shapes, let: nodes.Let) -> Expression | None:
    """A roll that is used at most once needs no name."""
    binding, rest = let.bindings[0], after_first(let)
    match _uses(shapes, rest, binding.name):
        case []:
            return rest
        case [Node() as use] if shapes.of[binding.value].rolls:
            return replaced(rest, {use: binding.value})
    return None


def with_source_named(shapes: Shapes, node: nodes.Choice | nodes.Group) -> Expression | None:
    """Dice after the first `in` of a `for` are rolled before its values are known, so they can be named beforehand."""
    for member in node.children():
        if isinstance(member, nodes.For) and isinstance(first := member.clauses[0], nodes.Loop):
            source = first.source
            parts = source.numbers if isinstance(source, nodes.Spans) else [source]
            parts = source.children() if isinstance(source, nodes.Runs | nodes.Subsets) else parts  # type: ignore[assignment]
            for part in parts:
                if shapes.of[part].rolls:
                    return named_first(shapes, node, cast(Expression, part))
    return None


def named_first(shapes: Shapes, root: Expression, part: Expression) -> nodes.Let:
    name = shapes.unique("roll")
    body = replaced(root, {part: nodes.Local(name, part.kind, part.at)})
    return nodes.Let((nodes.Binding(name, part, part.at),), body, root.kind, root.at)


def written_out(shapes: Shapes, call: nodes.Call) -> nodes.Let:
    """A call as its body, with a name for each argument."""
    definition = shapes.definitions[call.name]
    names = {parameter: shapes.unique(parameter) for parameter in definition.parameters}
    bindings = tuple([nodes.Binding(name, value, value.at) for name, value in zip(names.values(), call.arguments)])
    return nodes.Let(bindings, shapes.renamed(definition.body, names), call.kind, call.at)


def first_call(node: Node, recurs: Callable[[Node], bool]) -> Expression | None:
    """The first part that `recurs` and is sure to be evaluated exactly once, as small as it can be."""
    children = node.children()
    if isinstance(node, nodes.If | nodes.And | nodes.Or):
        children = children[:1]
    elif not isinstance(node, (nodes.Call, *_STRICT, *_STRICT_ON_POOLS, *_STRICT_OTHERS)):
        return None
    for child in filter(recurs, children):
        if isinstance(child, nodes.Call | nodes.Choice | nodes.Let | nodes.If | nodes.And | nodes.Or):
            return child
        if found := first_call(child, recurs):
            return found
    return None


class Inputs(NamedTuple):
    """An expression in which names stand for the parts that hold no dice."""

    node: Expression
    parts: dict[str, Expression]


def with_inputs(shapes: Shapes, root: Expression) -> Inputs:
    """`(min(a, 3))d6` depends on `min(a, 3)`, which has fewer values than `a`."""
    outer = set(shapes.of[root].free)
    parts: dict[str, Expression] = {}
    changes: dict[Node, Node] = {}

    def visit(node: Node, may_replace: bool) -> None:
        shape = shapes.of[node]
        if outer.isdisjoint(shape.free):
            return
        if isinstance(node, nodes.Local):
            parts[node.name] = node
        elif may_replace and not shape.rolls and isinstance(node, nodes.Expression) and outer.issuperset(shape.free):
            name = shapes.unique("input")
            parts[name], changes[node] = node, nodes.Local(name, node.kind, node.at)
        elif isinstance(node, nodes.Choice):
            # A choice is known by its place and the names that it sees, so these must stay.
            parts.update({name: nodes.Local(name, Kind.ANY, node.at) for name in shape.free if name in outer})
        else:
            for child in node.children():
                visit(child, not isinstance(node, nodes.Defined))

    visit(root, False)
    return Inputs(replaced(root, changes), parts)


class Probed(NamedTuple):
    """Named pools of which the rest of a bracket needs only some values."""

    roll: Expression  # The one value, or a tuple of them.
    names: list[str]
    rest: Expression


class _PoolNeededError(Exception):
    pass


def _text_of(shapes: Shapes, node: Expression) -> str:
    """A name for a value, which a strategy shows."""
    if isinstance(node, nodes.Local):
        return plain_name(node.name)
    masked, _ = quoting.masked(shapes.question.source)
    depth = 0
    for at in range(node.at, len(masked)):
        depth += (masked[at] in "([{") - (masked[at] in ")]}")
        if depth < 0 or (not depth and masked[at] in " ,;"):
            return shapes.question.source[node.at : at]
    return shapes.question.source[node.at :]


class _Probes:
    def __init__(self, shapes: Shapes, names: Collection[str], outer: Collection[str]) -> None:
        self.shapes, self.names, self.visible = shapes, set(names), {*names, *outer}
        self.found: dict[str, Expression] = {}
        self.changes: dict[Node, Node] = {}

    def _is_probe(self, node: Expression, in_choice: bool) -> bool:
        shape = self.shapes.of[node]
        if shape.rolls or not self.visible.issuperset(shape.free):
            return False
        if isinstance(node, nodes.Local | nodes.Statistic):
            return True
        if isinstance(node, nodes.Rank) and not isinstance(node.pool, nodes.Group):
            return True
        return not in_choice and self.names.issuperset(shape.free)

    def visit(self, node: Node, as_it_is: bool, in_choice: bool) -> None:
        if self.names.isdisjoint(self.shapes.of[node].free):
            return
        if isinstance(node, nodes.Expression):
            needs_pool = as_it_is and nodes.may_be_pool(node.kind)
            if not needs_pool and self._is_probe(node, in_choice):
                self._take(node, in_choice)
                return
            if isinstance(node, nodes.Local):
                raise _PoolNeededError
        for child, own in self.shapes.places(node, as_it_is):
            self.visit(child, own, in_choice or isinstance(node, nodes.Choice))

    def _take(self, node: Expression, in_choice: bool) -> None:
        name = next((name for name, probe in self.found.items() if nodes.written_alike(probe, node)), "")
        if not name:
            shown = in_choice or isinstance(node, nodes.Local | nodes.Statistic | nodes.Rank)
            name = self.shapes.unique(_text_of(self.shapes, node) if shown else "value")
            self.found[name] = node
        self.changes[node] = nodes.Local(name, Kind.VALUE if nodes.may_be_pool(node.kind) else node.kind, node.at)


def probed(shapes: Shapes, let: nodes.Let, as_it_is: bool) -> Probed | None:
    """`r = 20d6; ... count(r, 1) ... count(r, 6)` needs the joint law of two counts, and not every roll."""
    names: list[str] = []
    for binding in let.bindings:
        shape = shapes.of[binding.value]
        is_new_pool = shape.rolls and nodes.is_pool(binding.value) and not set(shape.free) & set(names)
        follows = bool(shape.free) and set(shape.free) <= set(names)
        if shape.plays or not (is_new_pool or follows):
            break
        names.append(binding.name)
    if not names or shapes.pool_names(let, as_it_is).isdisjoint(names):
        return None
    rest = after_first(let, len(names))
    probes = _Probes(shapes, names, shapes.of[let].free)
    try:
        probes.visit(rest, as_it_is, False)
    except _PoolNeededError:
        return None
    first, *others = probes.found.values() or [nodes.Literal(0, let.at)]
    body = nodes.TupleOf((first, *others), let.at) if others else first
    roll = nodes.Let(let.bindings[: len(names)], body, body.kind, let.at)
    return Probed(roll, list(probes.found), replaced(rest, probes.changes))
