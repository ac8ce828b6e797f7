"""From the parser's tree to a question: what each name means, and the kind of each expression.

A word is looked up from the inside out: the names of brackets, `for`s and arguments; definitions; named rolls; the
values of a rule file. Any other word is a parameter. The reading and the reference need this too, so it is a step
before the core, and leaves its results in the syntax tree.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.language.checking import Checks, body_of, takes
from exactdice.language.hints import notes
from exactdice.language.question import Question
from exactdice.language.recursion import Traits, traits_of
from exactdice.language.supplies import Supply
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, Node
from exactdice.language.syntax.operands import not_a_definition
from exactdice.language.syntax.parser import Parsed
from exactdice.language.words import Kind, either, of_choice

Locals = Mapping[str, Kind]
_ROLLING = (nodes.Dice, nodes.Draw, nodes.Choice)


class Surroundings(NamedTuple):
    """What a question is read with."""

    supplied: Mapping[str, Supply]  # The distributions that are given as definitions.
    values: Mapping[str, Number] = {}  # Those of a rule file that nothing overrides.
    steady: Collection[str] = ()  # The definitions that stand for values of a rule file, and may hold no dice.


def resolved(source: str, parsed: Parsed, surroundings: Surroundings) -> Question:
    return _Resolver(source, parsed, surroundings).question()


def _unknown_kind(name: str, arguments: tuple[Kind, ...]) -> Kind:
    return Kind.ANY


class _Resolver:
    def __init__(self, source: str, parsed: Parsed, surroundings: Surroundings) -> None:
        self.source, self.parsed, self.surroundings = source, parsed, surroundings
        self.checks = Checks(source, bool(parsed.labels or parsed.definitions or surroundings.supplied))
        self.definitions: dict[str, nodes.Definition] = {}
        self.traits: Mapping[str, Traits] = {}
        self.kind_of_call: Callable[[str, tuple[Kind, ...]], Kind] = _unknown_kind
        self.hidden_rolls: Collection[str] = ()  # While a definition is resolved, the named rolls.
        # What is met on the way.
        self.names: dict[str, Expression] = {}
        self.rolled_names: set[str] = set()
        self.parameters: dict[str, int] = {}
        self.settled: dict[str, Number] = {}
        self.called: dict[str, int] = {}  # The definitions used, each with the place where it first stands.
        self.counted: set[str] = set()  # Those that follow a count of dice.
        self.kinds: set[Kind] = set()
        self.notes: list[str] = []
        self.rolls_met = 0
        self.plays = False

    def question(self) -> Question:
        parsed = self.parsed
        if parsed.definitions or self.surroundings.supplied:
            self._resolve_definitions()
        for binding in parsed.bindings:
            self._name_roll(binding)
        body = self.node(parsed.body, {})
        if parsed.moment:
            self.checks.number(body, f"a {parsed.moment}")
        given = None
        for written in parsed.givens:
            event = self.node(written, {})
            self.checks.event(event, "given")
            given = nodes.And((given, event), event.at) if given else event
        definitions = self._used_definitions()
        self.notes += notes.on_known_dice(definitions, self.counted)
        return Question(
            self.source,
            self.names,
            body,
            given,
            parsed.moment or ("probability" if body.kind is Kind.EVENT else "distribution"),
            dict(sorted(self.parameters.items(), key=lambda parameter: parameter[1])),
            tuple(self.notes),
            definitions,
            labels=(),
            traits=self.traits,
            plays=self.plays,
            kinds=self.kinds,
            settled=self.settled,
        )

    # Statements.

    def _resolve_definitions(self) -> None:
        from exactdice.language.kinds import Kinds  # Most questions have no definitions.

        for name, supply in self.surroundings.supplied.items():
            self.definitions[name] = nodes.Definition(name, (), nodes.Supplied(supply.weights, supply.law, 0), 0)
            self.kinds.add(Kind.TUPLE)  # For all that is known.
        for definition in self.parsed.definitions:
            self._declare(definition)
        self.hidden_rolls = {binding.name for binding in self.parsed.bindings}
        for definition in self.parsed.definitions:
            self._resolve_body(definition)
        self.kind_of_call = Kinds(self.definitions).of_call
        if self.called:
            # Now the kinds of calls can be found, and with them those of what holds the calls.
            for definition in self.parsed.definitions:
                self._resolve_body(definition)
        self.traits = traits_of(self.definitions)
        for definition in self.parsed.definitions:
            if definition.name in self.surroundings.steady:
                self._check_steady(definition)
        self.hidden_rolls, self.plays = (), False

    def _declare(self, definition: nodes.Definition) -> None:
        name, at = definition.name, definition.at
        if name in self.surroundings.supplied:
            raise self.checks.error(at, f"`{name}` is defined here, and is also given as a distribution")
        if name in self.definitions:
            raise self.checks.error(at, f"`{name}` is defined twice", "give each definition its own name")
        self.definitions[name] = definition

    def _resolve_body(self, definition: nodes.Definition) -> None:
        definition.body = self.node(definition.body, dict.fromkeys(definition.parameters, Kind.ANY))

    def _check_steady(self, value: nodes.Definition) -> None:
        name, traits = value.name, self.traits[value.name]
        if traits.circle:
            raise self.checks.error(
                value.at, f"the value `{name}` depends on itself, or on a game", "for a rule, write `def`"
            )
        if traits.rolls:
            hint = f"to roll it at each use, write `def {name} = ...`; or indent its question after a `;`"
            raise self.checks.error(value.at, "on its own, `name = ...` gives a value, so it cannot hold dice", hint)

    def _used_definitions(self) -> dict[str, nodes.Definition]:
        """The written definitions, and the supplied ones that are named."""
        used = {definition.name: definition for definition in self.parsed.definitions}
        for name, supply in self.surroundings.supplied.items():
            if name in self.called:
                at, weights = self.called[name], supply.checked(name, self.parsed.labels)
                used[name] = nodes.Definition(name, (), nodes.Supplied(weights, supply.law, at), at)
        return used

    def _name_roll(self, binding: nodes.Binding) -> None:
        name, rolls_before = binding.name, self.rolls_met
        value = self._bound(binding, self.names, {})
        if name in self.names:
            raise self.checks.error(binding.at, f"`{name}` already names a roll", "give each roll its own name")
        if name in self.definitions:
            raise self.checks.error(
                binding.at, f"`{name}` is a definition, so it cannot also name a roll", "try another name"
            )
        if name in self.parameters:
            raise self.checks.error(self.parameters[name], f"`{name}` is used before it is named")
        self.names[name] = value
        if self.rolls_met > rolls_before:
            self.rolled_names.add(name)

    def _bound(self, binding: nodes.Binding, earlier: Mapping[str, Expression], inside: Locals) -> Expression:
        """The value of a name. A member of a tuple gets its kind from the `earlier` value that holds the tuple."""
        value: Expression = self.node(binding.value, inside)
        if isinstance(value, nodes.Member):
            assert isinstance(value.whole, nodes.Name | nodes.Local)
            value.kind = self.checks.tuple_of(value.length, earlier[value.whole.name])[value.index]
        binding.value = value
        return value

    # Expressions.

    def node(self, node: Any, inside: Locals) -> Any:
        """The node with its names resolved and its kind found. It may be resolved again, when more is known."""
        if type(node) is nodes.Literal:
            return node
        if isinstance(node, nodes.Parameter | nodes.Local):
            return self._word(node.name, node.at, inside)
        if isinstance(node, nodes.Let):
            self._let(node, inside)
        elif isinstance(node, nodes.For):
            self._for(node, inside)
        else:
            self._children(node, inside)
            node = self._with_kind(node, inside)
        self.checks.node(node)
        if isinstance(node, nodes.Quantifier):
            _simplify(node)
        return node

    def _children(self, node: Node, inside: Locals) -> None:
        fields = vars(node)
        is_single = isinstance(node, nodes.Span | nodes.Face) and node.single
        for field, value in fields.items():
            if is_single and field == "high":
                fields[field] = fields["low"]
            elif isinstance(value, Node):
                fields[field] = self.node(value, inside)
            elif type(value) is tuple and value and isinstance(value[0], Node):
                fields[field] = tuple([self.node(child, inside) for child in value])

    def _with_kind(self, node: Node, inside: Locals) -> Node:
        if isinstance(node, _ROLLING):
            self.rolls_met += 1
        match node:
            case nodes.If(_, yes, no):
                node.kind = either(yes.kind, no.kind)
            case nodes.Call():
                self._call(node, inside)
            case nodes.Defined(call):
                self.counted.add(call.name)
            case nodes.Choice(options):
                node.kind, self.plays = of_choice(reduce(either, [body_of(option).kind for option in options])), True
            case nodes.WrittenSizes():
                self.kinds.add(Kind.PATTERN)
                return nodes.Sizes(self.checks.sizes(node), node.at)
            case nodes.Statistic():
                self.kinds.add(node.kind)
            case nodes.TupleOf() | nodes.Pairs():
                self.kinds.add(Kind.TUPLE)
            case nodes.Repeat() if self.rolled_names:
                self.notes += notes.on_repeat(node)
        return node

    def _word(self, word: str, at: int, inside: Locals) -> Expression:
        if word in inside:
            return nodes.Local(word, inside[word], at)
        if word in self.definitions:
            return self._call(nodes.Call(word, (), Kind.ANY, at), inside)
        if word in self.hidden_rolls:
            hint = f"pass it as an argument, or write `def {word} = ...` to roll it afresh at each use"
            raise self.checks.error(at, f"`{word}` names a roll, and a definition does not see named rolls", hint)
        if word in self.names:
            is_rolled = word in self.rolled_names
            self.rolls_met += is_rolled
            return nodes.Name(word, self.names[word].kind, is_rolled, at)
        if word in self.surroundings.values:
            self.settled[word] = self.surroundings.values[word]
            return nodes.Literal(self.settled[word], at)
        self.parameters[word] = min(at, self.parameters.get(word, at))
        return nodes.Parameter(word, at)

    def _call(self, call: nodes.Call, inside: Locals) -> nodes.Call:
        name, wanted = call.name, self.definitions[call.name].parameters
        if name in inside:
            is_written_as_call = self.source[call.at + len(name) :].lstrip().startswith("(")
            problem = (f"there is no function `{name}`", f"here `{name}` is a name for a value")
            raise self.checks.error(call.at, *(problem if is_written_as_call else not_a_definition(name)))
        if len(call.arguments) != len(wanted):
            usage = f"{name}({', '.join(wanted)})" if wanted else name
            raise self.checks.error(call.at, takes(name, len(wanted), len(call.arguments)), f"write `{usage}`")
        self.called.setdefault(name, call.at)
        call.kind = self.kind_of_call(name, tuple([argument.kind for argument in call.arguments]))
        if traits := self.traits.get(name):
            self.rolls_met += traits.rolls
            self.plays |= bool(traits.circle)
        return call

    def _let(self, let: nodes.Let, outside: Locals) -> None:
        inside, values = dict(outside), dict[str, Expression]()
        for binding in let.bindings:
            values[binding.name] = self._bound(binding, values, inside)
            inside[binding.name] = binding.value.kind
        let.body = self.node(let.body, inside)
        let.kind = let.body.kind

    def _for(self, loop: nodes.For, outside: Locals) -> None:
        inside = dict(outside)
        for clause in loop.clauses:
            self.node(clause, inside)
            if isinstance(clause, nodes.Loop):
                inside.update(dict.fromkeys(clause.names, _kind_of_items(clause.source)))
        loop.body = self.node(loop.body, inside)


def _kind_of_items(source: Node) -> Kind:
    if isinstance(source, nodes.Runs | nodes.Subsets):
        return Kind.POOL
    is_ranges = isinstance(source, nodes.Spans) and not any(span.single for span in source.spans)
    return Kind.NUMBER if is_ranges else Kind.VALUE


def _simplify(quantifier: nodes.Quantifier) -> None:
    """`any(p)` goes over the pool itself, and `any(a, b)` over a group, unless one of those may be a pool."""
    if not isinstance(quantifier.pool, nodes.PoolOf):
        return
    members: Sequence[Expression | nodes.For] = quantifier.pool.members
    first = members[0]
    if len(members) == 1 and not isinstance(first, nodes.For) and nodes.is_pool(first):
        quantifier.pool = first
    elif not any(nodes.may_be_pool(body_of(member).kind) for member in members):
        quantifier.pool = nodes.Group(tuple(members), quantifier.at)
