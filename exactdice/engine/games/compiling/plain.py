"""Code for the commonest forms on values that are known. Any other form is a leaf."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from exactdice.algebra.outcomes import NUMBER, imported, sort_of
from exactdice.engine.games.compiling import runtime
from exactdice.engine.games.compiling.code import Code, Namespace, Scope, Variable, joined
from exactdice.engine.games.compiling.shapes import Shapes
from exactdice.engine.games.graph import Memo
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.settings import Comparing, Condition, Within
from exactdice.engine.terms.statistics import STATISTICS
from exactdice.engine.terms.terms import Const
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import EQUALITIES, End, FunctionName, Relation, Scaling

_SURE_NUMBERS = (nodes.Literal, nodes.Parameter, nodes.Sum, nodes.Product, nodes.Function, nodes.Compare)
_FUNCTIONS = {FunctionName.FLOOR: "floor", FunctionName.CEIL: "ceil", FunctionName.ABS: "abs"}
_STATISTICS = {"sum": "total(pool({}))", "size": "len(pool({}))", "kind": "kind({})", "distinct": "len(set(pool({})))"}


def _scores(relation: Relation | None, values: tuple[Any, ...]) -> Any:
    """What each face adds to a count. Without a relation, the values are the ends of spans."""
    ends = list(map(Const, values))
    condition: Condition = Comparing(relation, *ends) if relation else Within(tuple(zip(ends[::2], ends[1::2])))
    ordered = relation not in (None, *EQUALITIES) or (not relation and values[::2] != values[1::2])
    if ordered and any(sort_of(value) != NUMBER for value in values):
        raise TypeError
    return Memo(condition.wanted({end: end.value for end in ends}).score).__getitem__


class Plain:
    def __init__(self, top: Lowering, shapes: Shapes, namespace: Namespace) -> None:
        self.top, self.shapes, self.namespace = top, shapes, namespace
        self.constant = namespace.constant

    def closed(self, node: Expression, scope: Scope, as_it_is: bool = False) -> Code:
        raise NotImplementedError

    def event(self, node: Expression, scope: Scope, user: str) -> Code:
        raise NotImplementedError

    def place(self, node: nodes.Node) -> str:
        return self.constant(self.top.question.place(node))

    def number(self, node: Expression, scope: Scope) -> Code:
        """Labels and tuples have an order inside the engine, but no `+` of their own, so that sign is the check."""
        found = self.closed(node, scope)
        return found if isinstance(node, _SURE_NUMBERS) else found.changed("+{}")

    def plain(self, node: Expression, scope: Scope) -> Code | None:
        """A pool is given as it is."""
        match node:
            case nodes.Literal(value):
                return Code(self.constant(value))
            case nodes.Parameter(name):
                return Code(self.constant(self.top.values[name]))
            case nodes.Label(text):
                return Code(self.constant(imported(text, self.top.question.labels)))
            case nodes.Sum(terms, signs):
                template = " ".join([f"{sign} {{}}" for sign in signs])
                return joined(f"({template})", *[self.closed(term, scope) for term in terms])
            case nodes.Product():
                return self._product(node, scope)
            case nodes.Compare(sides, relations):
                side = self.closed if set(relations) <= set(EQUALITIES) else self.number
                template = "".join([f" {relation} {{}}" for relation in relations])
                return joined(f"({{}}{template})", *[side(own, scope) for own in sides])
            case nodes.In():
                return self._membership(node, scope)
            case nodes.Not(event):
                return self.event(event, scope, "not").changed("(not {})")
            case nodes.Function(function, argument) if function in _FUNCTIONS:
                return self.closed(argument, scope).changed(f"{_FUNCTIONS[function]}({{}})")
            case nodes.TupleOf(members):
                return self._listed("tupled({})", [self.closed(member, scope) for member in members])
            case nodes.Member(whole, index, length):
                return self.closed(whole, scope).changed(f"members({{}}, {length}, {self.place(whole)})[{index}]")
            case nodes.Rank(nodes.Group(members), end, nodes.Literal(1)) if are_single(members) and members[1:]:
                rivals = [self.number(member, scope) for member in members]  # type: ignore[arg-type]
                return self._listed("max({})" if end is End.HIGHEST else "min({})", rivals)
        return self._on_pools(node, scope)

    def _on_pools(self, node: Expression, scope: Scope) -> Code | None:
        pool = partial(self.closed, scope=scope, as_it_is=True)
        match node:
            case nodes.Rank(own, end, rank):
                return joined(f"ranked({{}}, {{}}, {end is End.HIGHEST})", pool(own), self.closed(rank, scope))
            case nodes.Keep(own, end, amount) | nodes.Drop(own, end, amount):
                template = f"kept({{}}, {{}}, {end is End.HIGHEST}, {isinstance(node, nodes.Drop)})"
                return joined(template, pool(own), self.closed(amount, scope))
            case nodes.Statistic(name, own) if name in _STATISTICS:
                return pool(own).changed(_STATISTICS[name])
            case nodes.Statistic(_, own, nodes.Spans() | nodes.Threshold() as condition):
                return self._count(pool(own), condition, scope)
            case nodes.Statistic(name, own, None):
                check = "numbers" if STATISTICS[name].needs_numbers else "pool"
                return pool(own).changed(f"{self.constant(Memo(STATISTICS[name]().of))}[{check}({{}})]")
            case nodes.FacesOf(own):
                return pool(own).changed("lying(set(pool({})))")
            case nodes.Without(own, cancelling):
                return joined("without({}, {})", pool(own), pool(cancelling))
            case nodes.PoolOf(members) if are_single(members):
                return self._listed("lying([{}])", [pool(member).changed("*dice_of({})") for member in members])  # type: ignore[arg-type]
            case nodes.Group(members) if not any(isinstance(member, nodes.Face) for member in members):
                return self._listed("group([{}])", [self._member(member, scope) for member in members])  # type: ignore[arg-type]
        return None

    def _listed(self, template: str, parts: Sequence[Code]) -> Code:
        return joined(template.replace("{}", ", ".join(["{}"] * len(parts))), *parts)

    def _product(self, node: nodes.Product, scope: Scope) -> Code:
        first, *others = node.factors
        found = self.number(first, scope)
        for scaling, factor in zip(node.scalings, others):
            template = "quotient({}, {})" if scaling is Scaling.DIVIDE else f"({{}} {scaling} {{}})"
            if (
                scaling is Scaling.TIMES
                and not isinstance(factor, nodes.Literal)
                and not isinstance(first, nodes.Literal)
            ):
                template = f"sized({template})"
            found = joined(template, found, self.number(factor, scope))
        return found

    def _membership(self, node: nodes.In, scope: Scope) -> Code:
        item, tests = self.namespace.variable(), []
        for span in node.condition.spans:
            if span.single:
                tests.append(self.closed(span.low, scope).changed(f"{item} == {{}}"))
            else:
                tests.append(
                    joined(f"{{}} <= +{item} <= {{}}", self.number(span.low, scope), self.number(span.high, scope))
                )
        inside = joined(" or ".join(["{}"] * len(tests)), *tests)
        return joined(f"(lambda {item}: {{}})({{}})", inside, self.closed(node.item, scope))

    def _count(self, pool: Code, condition: nodes.Condition, scope: Scope) -> Code:
        relation = condition.relation if isinstance(condition, nodes.Threshold) else None
        values = self._listed("{},", [self.closed(number, scope) for number in condition.numbers])
        check = "pool" if relation in (None, *EQUALITIES) else "numbers"
        return joined(f"sum(map({self.constant(Memo(partial(_scores, relation)))}[{{}}], {check}({{}})))", values, pool)

    def _member(self, node: Expression | nodes.For, scope: Scope) -> Code:
        if not isinstance(node, nodes.For):
            return self.closed(node, scope)
        clauses, inner = self.clauses(node, scope, equal_ones_too=True)
        return Code(f"*[{self.closed(node.body, inner).text} {clauses}]")

    def clauses(self, node: nodes.For, scope: Scope, equal_ones_too: bool) -> tuple[str, Scope]:
        """The clauses of a comprehension, which must hold no dice, and the scope of its body."""
        texts = []
        for clause in node.clauses:
            if isinstance(clause, nodes.Guard):
                texts.append(f"if {self.event(clause.event, scope, 'if').text}")
                continue
            source = self._source(clause.source, scope, equal_ones_too)
            variables = [self.namespace.variable() for _ in clause.names]
            if variables[1:]:
                place = self.place(clause.source)
                source = f"[members(total(own), {len(variables)}, {place}) for own in {source}]"
            texts.append(f"for {', '.join(variables)} in {source}")
            are_pools = isinstance(clause.source, nodes.Runs | nodes.Subsets) and not variables[1:]
            scope = {**scope, **{name: Variable(text, are_pools) for name, text in zip(clause.names, variables)}}
        return " ".join(texts), scope

    def _source(self, source: Expression | nodes.Spans | nodes.Runs | nodes.Subsets, scope: Scope, every: bool) -> str:
        place = self.place(source)
        if isinstance(source, nodes.Spans):
            ends = [[self.closed(end, scope).text for end in span.children()] for span in source.spans]  # type: ignore[arg-type]
            items = [f"*span({', '.join(own)}, {place})" if own[1:] else own[0] for own in ends]
            found = f"[{', '.join(items)}]"
        elif isinstance(source, nodes.Runs):
            found = f"runs({self.closed(source.pool, scope, True).text}, {place})"
        elif isinstance(source, nodes.Subsets):
            size = self.closed(source.size, scope).text if source.size else "None"
            roll = (
                f"{self.constant(Memo(runtime.subsets))}[{self.closed(source.pool, scope, True).text}, {size}, {place}]"
            )
            return f"repeated({roll})" if every else f"{roll}[0]"
        else:
            found = f"pool({self.closed(source, scope, True).text}, {place})"
        return found if every else f"dict.fromkeys({found})"


def are_single(members: Sequence[nodes.Node]) -> bool:
    return not any(isinstance(member, nodes.For | nodes.Face) for member in members)
