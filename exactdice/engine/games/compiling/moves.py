"""Code for the nodes that an expression leads to. A call stays a node where its result is only passed on or added."""

from typing import TYPE_CHECKING, cast

from exactdice.engine.games.compiling import rewriting
from exactdice.engine.games.compiling.closed import Closed, as_choice
from exactdice.engine.games.compiling.code import Code, Scope, Style, Variable, joined
from exactdice.errors import pointing_at
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind, Scaling, Sign

if TYPE_CHECKING:
    from exactdice.engine.games.compiling.rules import Rules

_SIGNS = {Sign.PLUS: 1, Sign.MINUS: -1}


class Moves(Closed):
    """With `states`, every call of a game leads to one of those."""

    def __init__(self, rules: "Rules", style: Style, circle: int | None, states: object = None) -> None:
        super().__init__(rules, style, circle)
        self.states = states

    def node_for(self, node: Expression, scope: Scope, as_it_is: bool = False) -> str:
        """An expression for one node."""
        found = self.opened(node, scope, as_it_is)
        return f"chance({found.roll})" if found.draws else found.text

    def opened(self, node: Expression, scope: Scope, as_it_is: bool = False) -> Code:
        as_it_is = as_it_is and nodes.may_be_pool(node.kind)
        if not self.shapes.of[node].plays:
            return self._ended(node, scope, as_it_is)
        if found := self._linear(node, scope, as_it_is):
            return found
        if call := rewriting.first_call(node, self.recurs):
            return self._sequel(rewriting.named_first(self.shapes, node, call), scope, as_it_is)
        return self._ended(node, scope, as_it_is)

    def _ended(self, node: Expression, scope: Scope, as_it_is: bool) -> Code:
        if self.shapes.of[node].rolls and self.is_leaf(node):
            return Code(self.looked_up("nodes", node, scope, as_it_is))
        found = self.closed(node, scope, as_it_is)
        return Code(f"known({found.roll})" if found.draws else f"ends[{found.text}]")

    def _sequel(self, let: nodes.Let, scope: Scope, as_it_is: bool) -> Code:
        binding, variable = let.bindings[0], self.namespace.variable()
        as_pool = nodes.may_be_pool(binding.value.kind) and binding.name in self.shapes.pool_names(let, as_it_is)
        source = self.node_for(binding.value, scope, as_pool)
        # It runs after its state has been expanded, so it is a rule of its own, with its own second tries.
        rest, inner = rewriting.after_first(let), {**scope, binding.name: Variable(variable, as_pool)}
        others = [name for name in self.shapes.of[rest].free if name != binding.name]
        names = [*others, binding.name]
        pools = [name for name in names if inner[name].may_be_pool]
        states = self.constant(self.rules.part(rest, names, pools, as_it_is, self.circle).states)
        known = "".join([f"checked({scope[name].text}), " for name in others])
        follow = f"lambda {variable}, known=({known}): {states}[(*known, {variable})]"
        return Code(f"Sequel({self.place(binding.value)}, {source}, {follow})")

    def _linear(self, node: Expression, scope: Scope, as_it_is: bool) -> Code | None:
        match node:
            case nodes.Call(name, arguments) if name in self.shapes.circle and not any(map(self.recurs, arguments)):
                states = self.constant(
                    self.rules.definition(name, as_it_is).states if self.states is None else self.states
                )
                return self.arguments(node, scope, as_it_is).changed(f"{states}[{{}}]")
            case nodes.Call(name) if name not in self.shapes.circle and self.recurs(node):
                return self.opened(rewriting.written_out(self.shapes, node), scope, as_it_is)
            case nodes.If(event) if not self.recurs(event):
                return self.conditional(node, scope, lambda branch: self.opened(branch, scope, as_it_is))
            case nodes.And() | nodes.Or():
                return self.opened(as_choice(node), scope)
            case nodes.Let():
                if self.recurs(node.bindings[0].value) and not rewriting.without_first_name(self.shapes, node):
                    return self._sequel(node, scope, as_it_is)
                return self.named(node, scope, as_it_is, lambda rest, inner: self.opened(rest, inner, as_it_is))
            case nodes.Choice():
                return self._choice(node, scope)
            case nodes.Sum():
                return self._sum(node, scope)
            case nodes.Not(event) if event.kind is Kind.EVENT:
                return self._sum(nodes.Sum((nodes.Literal(1, node.at), event), (Sign.PLUS, Sign.MINUS), node.at), scope)
            case nodes.Product():
                return self._scaled(node, scope)
            case nodes.Statistic("sum", pool) if pool.kind is Kind.POOL:
                return self._total(pool, scope)
        return None if as_it_is else self._total(node, scope)

    def _sum(self, node: nodes.Sum, scope: Scope) -> Code:
        offset, factors, parts = "0", [], []
        for sign, term in zip(node.signs, node.terms):
            if self.shapes.of[term].rolls or (self.style is Style.CAREFUL and not isinstance(term, nodes.Literal)):
                factors.append(_SIGNS[sign])
                parts.append(self.node_for(term, scope))
            else:
                offset += f" {sign} {self.closed(term, scope).text}"
        return Code(f"added({self.place(node)}, {offset}, {self.constant(factors)}, [{', '.join(parts)}])")

    def _scaled(self, node: nodes.Product, scope: Scope) -> Code | None:
        """A product is linear in one factor, if the others do not lead back here."""
        scalings = [Scaling.TIMES, *node.scalings]
        playing = [factor for factor in node.factors if self.recurs(factor)]
        playing = playing or [factor for factor in node.factors if self.shapes.of[factor].plays][-1:]
        if len(playing) > 1 or not set(scalings) <= {Scaling.TIMES, Scaling.DIVIDE}:
            return None
        (game,) = playing
        if scalings[node.factors.index(game)] is not Scaling.TIMES:
            return None
        factor = self.closed(rewriting.replaced(node, {game: nodes.Literal(1, game.at)}), scope)
        return factor.changed(f"scaled({self.place(node)}, {{}}, lambda: {self.node_for(game, scope)})")

    def _total(self, pool: Expression, scope: Scope) -> Code | None:
        """The total of a pool of games."""
        match pool:
            case nodes.Dice(count, nodes.Defined(body)) | nodes.Repeat(count, body) if not self.recurs(count):
                template = f"copies({self.place(count)}, {{}}, lambda: {self.node_for(body, scope)})"
                return self.closed(count, scope).changed(template)
            case nodes.Group(members) if not any(isinstance(member, nodes.Face) for member in members):
                if named := rewriting.with_source_named(self.shapes, pool):
                    return self.opened(named, scope)
                if any(self._rolled_clause(member) for member in members):
                    return None
                parts = ", ".join([self._nodes_of(cast(Expression, member), scope) for member in members])
                return Code(f"together({self.place(pool)}, [{parts}])")
        return None

    def _rolled_clause(self, member: nodes.Node) -> nodes.Node | None:
        clauses = member.clauses if isinstance(member, nodes.For) else ()
        return next((clause for clause in clauses if self.shapes.of[clause].rolls), None)

    def _nodes_of(self, member: Expression | nodes.For, scope: Scope) -> str:
        if not isinstance(member, nodes.For):
            return self.node_for(member, scope)
        clauses, inner = self.clauses(member, scope, equal_ones_too=True)
        return f"*[{self.node_for(member.body, inner)} {clauses}]"

    def _choice(self, node: nodes.Choice, scope: Scope) -> Code:
        if named := rewriting.with_source_named(self.shapes, node):
            return self.opened(named, scope)
        rule = self.rules.choice(node, self.circle)
        names, pools = self.shapes.of[node].free, self.shapes.pool_names(node, False)
        known = [self.closed(nodes.Local(name, Kind.ANY, node.at), scope, name in pools) for name in names]
        return joined(f"{self.constant(rule.states)}[({'{}, ' * len(known)})]", *known)

    def options(self, node: nodes.Choice, scope: Scope) -> str:
        """An expression for a list with each option's place, the values of its `for`, and its node."""
        items = []
        for place, option in enumerate(node.options):
            if clause := self._rolled_clause(option):
                hint = "name them before the choice, as in `(r = 3d6; maximize(... for x in r))`"
                raise pointing_at(
                    self.top.question.source, clause.at, "these dice decide which options there are", hint
                )
            if isinstance(option, nodes.For):
                clauses, inner = self.clauses(option, scope, equal_ones_too=False)
                values = "".join([f"{own.text}, " for name, own in inner.items() if name not in scope])
                items.append(f"*[({place}, ({values}), {self.node_for(option.body, inner)}) {clauses}]")
            else:
                items.append(f"({place}, (), {self.node_for(option, scope)})")
        return f"options({self.place(node)}, [{', '.join(items)}])"
