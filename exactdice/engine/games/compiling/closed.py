"""Code for the values of an expression: of one whose result is needed in full, and is no further state of the game."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from exactdice.engine.games.compiling import rewriting
from exactdice.engine.games.compiling.code import Code, Draw, Scope, Style, Variable, joined
from exactdice.engine.games.compiling.plain import Plain, are_single
from exactdice.engine.terms.lowering import Lowering
from exactdice.engine.terms.scopes import Meaning
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind, Sign

if TYPE_CHECKING:
    from exactdice.engine.games.compiling.rules import Rules

_AROUND_ONE_ROLL = (nodes.Sum, nodes.Product, nodes.Not, nodes.Function, nodes.Member)


def as_choice(node: nodes.And | nodes.Or) -> nodes.If:
    first, second, *others = node.events
    rest = type(node)((second, *others), second.at) if others else second
    if rest.kind is not Kind.EVENT:
        rest = nodes.If(rest, nodes.Literal(1, rest.at), nodes.Literal(0, rest.at), Kind.EVENT, rest.at)
    if isinstance(node, nodes.And):
        return nodes.If(first, rest, nodes.Literal(0, node.at), Kind.EVENT, node.at)
    return nodes.If(first, nodes.Literal(1, node.at), rest, Kind.EVENT, node.at)


class Closed(Plain):
    """`circle` is that of the definition whose code this is."""

    def __init__(self, rules: "Rules", style: Style, circle: int | None) -> None:
        super().__init__(rules.lowering_for(circle), rules.shapes, rules.namespace)
        self.rules, self.style, self.circle = rules, style, circle

    def recurs(self, node: nodes.Node) -> bool:
        return self.circle in self.shapes.of[node].circles

    def node_for(self, node: Expression, scope: Scope, as_it_is: bool) -> str:
        raise NotImplementedError

    def closed(self, node: Expression, scope: Scope, as_it_is: bool = False) -> Code:
        as_it_is = as_it_is and nodes.may_be_pool(node.kind)
        found = None if self.style is Style.CAREFUL else self._direct(node, scope, as_it_is)
        return found or self.from_leaf(node, scope, as_it_is)

    def event(self, node: Expression, scope: Scope, user: str) -> Code:
        if node.kind is Kind.EVENT:
            return self.closed(node, scope)
        if self.style is not Style.CAREFUL:
            return self.closed(node, scope).changed("truth({})")
        return self.from_leaf(node, scope, False, lambda lowering: Meaning(lowering.event(node, user)))

    def looked_up(
        self,
        table: str,
        node: Expression,
        scope: Scope,
        as_it_is: bool,
        lower: Callable[[Lowering], Meaning] | None = None,
    ) -> str:
        """An entry in one of the tables of a new leaf."""
        if self.style is Style.CAREFUL:
            keys = {name: scope[name].text for name in self.shapes.of[node].free}
        else:
            node, parts = rewriting.with_inputs(self.shapes, node)
            pools = self.shapes.pool_names(node, as_it_is)
            keys = {name: self.closed(part, scope, name in pools).text for name, part in parts.items()}

        def lower_node(lowering: Lowering) -> Meaning:
            return lowering.meaning(node) if as_it_is else Meaning(lowering.value(node))

        leaf = self.rules.leaf(self.top, list(keys), lower or lower_node, self.top.question.place(node))
        return f"{self.constant(getattr(leaf, table))}[({''.join([f'{key}, ' for key in keys.values()])})]"

    def from_leaf(
        self, node: Expression, scope: Scope, as_it_is: bool, lower: Callable[[Lowering], Meaning] | None = None
    ) -> Code:
        if self.shapes.of[node].rolls:
            return self.namespace.drawn(self.looked_up("rolls", node, scope, as_it_is, lower))
        return Code(self.looked_up("values", node, scope, as_it_is, lower))

    def is_leaf(self, node: Expression) -> bool:
        """Whether the planner gets all of a roll, because no state has a part in it, or because that is safe."""
        return self.style is Style.CAREFUL or not self.shapes.of[node].free or self.recurs(node)

    def _direct(self, node: Expression, scope: Scope, as_it_is: bool) -> Code | None:
        shape = self.shapes.of[node]
        if shape.rolls and self.is_leaf(node):
            return None
        match node:
            case nodes.Local(name):
                text, may_be_pool = scope[name]
                return Code(f"total({text})" if may_be_pool and not as_it_is else text)
            case nodes.If():
                return self.conditional(node, scope, lambda branch: self.closed(branch, scope, as_it_is))
            case nodes.And() | nodes.Or():
                return self.closed(as_choice(node), scope)
            case nodes.Let():
                return self.named(node, scope, as_it_is, lambda rest, inner: self.closed(rest, inner, as_it_is))
            case nodes.Choice():
                return self._sub_game(node, scope, as_it_is)
            case nodes.Call(name) if name in self.shapes.circle:
                return self._sub_game(node, scope, as_it_is)
            case nodes.Call(name):
                entry = self.constant(self.rules.values_of(name, as_it_is, self.style))
                call = self.arguments(node, scope, as_it_is).changed(f"{entry}[{{}}]")
                rolls = self.shapes.of[self.shapes.definitions[name].body].rolls
                return self.namespace.drawn(call.text).after(*call.draws) if rolls else call
        found = self._around_rolls(node, scope, as_it_is) if shape.rolls else self.plain(node, scope)
        return found.changed("total({})") if found and node.kind is Kind.POOL and not as_it_is else found

    def _sub_game(self, node: Expression, scope: Scope, as_it_is: bool) -> Code:
        roll = f"{self.constant(self.rules.sub_games)}[{self.node_for(node, scope, as_it_is)}]"
        return self.namespace.drawn(f"finite({roll}, {self.place(node)})")

    def _around_rolls(self, node: Expression, scope: Scope, as_it_is: bool) -> Code | None:
        """In `min(s + d6, 9)` only the die is rolled, so one leaf serves every state."""
        parts: list[nodes.Node] = node.children()
        match node:
            case nodes.Sum(terms, signs):
                rolled = [(sign, term) for sign, term in zip(signs, terms) if self.shapes.of[term].rolls]
                if 1 < len(rolled) < len(terms):
                    own_signs, own_terms = zip(*rolled)
                    steady = [(sign, term) for sign, term in zip(signs, terms) if (sign, term) not in rolled]
                    new_signs, new_terms = zip(*steady, (Sign.PLUS, nodes.Sum(own_terms, own_signs, node.at)))
                    return self.plain(nodes.Sum(new_terms, new_signs, node.at), scope)
            case nodes.TupleOf():
                return self.plain(node, scope)
            case nodes.PoolOf(members) | nodes.Group(members):
                return self.plain(node, scope) if as_it_is and are_single(members) else None
            case nodes.Without(pool, _) if not self.shapes.of[pool].rolls:
                return self.plain(node, scope)
            case nodes.FacesOf(nodes.PoolOf()) if as_it_is:
                return self.plain(node, scope)
            case nodes.Draw(count, pool) if as_it_is or (isinstance(count, nodes.Literal) and count.value == 1):
                template = f"drawn({{}}, {{}}, {self.place(node)})"
                hands = joined(template, self.closed(count, scope), self.closed(pool, scope, True))
                return self.namespace.drawn(hands.text).after(*hands.draws)
            case nodes.Rank(nodes.Group(members), _, nodes.Literal(1)) if are_single(members) and members[1:]:
                parts = list(members)
            case nodes.Compare((_, _)):
                pass
            case nodes.In(_, condition) if not self.shapes.of[condition].rolls:
                pass
            case _ if not isinstance(node, _AROUND_ONE_ROLL):
                return None
        if isinstance(node, nodes.Compare | nodes.In) and self._counts_against_constant(parts):
            return None
        return self.plain(node, scope) if sum([self.shapes.of[part].rolls for part in parts]) == 1 else None

    def _counts_against_constant(self, sides: list[nodes.Node]) -> bool:
        """In `count(n d6, 6) == 0` the planner needs only one class, which is less work than the whole law."""
        varying = [side for side in sides if self.shapes.of[side].free]
        return all(
            isinstance(side, nodes.Statistic | nodes.Dice | nodes.Keep) and self.shapes.of[side].rolls
            for side in varying
        )

    def conditional(self, node: nodes.If, scope: Scope, branch: Callable[[Expression], Code]) -> Code:
        event, yes, no = self.event(node.event, scope, "if"), branch(node.yes), branch(node.no)
        if event.draws:
            event = self.namespace.drawn(event.roll)
        if not yes.draws and not no.draws:
            return Code(f"({yes.text} if {event.text} else {no.text})", event.draws)
        return self.namespace.drawn(f"({yes.roll} if {event.text} else {no.roll})").after(*event.draws)

    def arguments(self, call: nodes.Call, scope: Scope, as_it_is: bool) -> Code:
        """As a tuple. A pool of which only the total is needed is passed as that, so that fewer states differ."""
        parts = [self.closed(own, scope, as_pool) for own, as_pool in self.shapes.places(call, as_it_is)]  # type: ignore[arg-type]
        return joined(f"({'{}, ' * len(parts)})", *parts)

    def named(self, let: nodes.Let, scope: Scope, as_it_is: bool, follow: Callable[[Expression, Scope], Code]) -> Code:
        """The code of a bracket, where `follow` gives that of what comes after its first names."""
        if simpler := rewriting.without_first_name(self.shapes, let):
            return follow(simpler, scope)
        variable = self.namespace.variable()
        if self.style is Style.PROBING and (probed := rewriting.probed(self.shapes, let, as_it_is)):
            texts = [f"{variable}[{place}]" for place in range(1, len(probed.names) + 1)]
            probes = zip(probed.names, texts if texts[1:] else [variable])
            inner = {**scope, **{name: Variable(text, False) for name, text in probes}}
            return follow(probed.rest, inner).after(Draw(variable, self.from_leaf(probed.roll, scope, False).roll))
        binding = let.bindings[0]
        as_pool = nodes.may_be_pool(binding.value.kind) and binding.name in self.shapes.pool_names(let, as_it_is)
        rest = follow(rewriting.after_first(let), {**scope, binding.name: Variable(variable, as_pool)})
        if self.style is Style.CAREFUL and not self.shapes.of[binding.value].rolls:
            return rest.after(Draw(variable, self.looked_up("harmless", binding.value, scope, as_pool), rolled=False))
        value = self.closed(binding.value, scope, as_pool)
        return rest.after(Draw(variable, value.roll) if value.draws else Draw(variable, value.text, rolled=False))
