"""From the parser's tree to a question: what each name means, and the kind of each expression.

A word is looked up from the inside out: the names of brackets, `for`s and arguments; definitions; named rolls; the
values of a rule file. Any other word is a parameter. The reading and the reference need this too, so it is a step
before the core, and leaves its results in the syntax tree.
"""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.language.checking import Checks, body_of, takes
from exactdice.language.hints import notes
from exactdice.language.question import Question
from exactdice.language.recursion import Traits, traits_of
from exactdice.language.scopes import Declared, Names, declare
from exactdice.language.streaks import check_like_dice, order_behind, written_values
from exactdice.language.supplies import Supply
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, Node
from exactdice.language.syntax.operands import not_a_definition
from exactdice.language.syntax.parser import Parsed
from exactdice.language.words import Kind, either, of_choice

_ROLLING = (nodes.Dice, nodes.Draw, nodes.Choice, nodes.LongRun)
_ASKS = {"chance": "probability", "mean": "mean", "variance": "variance"}


class Surroundings(NamedTuple):
    """What a question is read with."""

    supplied: Mapping[str, Supply]  # The distributions that are given as definitions.
    values: Mapping[str, Number] = {}  # Those of a rule file that nothing overrides.
    steady: Collection[str] = ()  # The definitions that stand for values of a rule file, and may hold no dice.
    rules: Mapping[str, str] = {}  # The definitions that are given as text. Each stands first, and replaces any other.
    numbers: Container[str] = ()  # Names with values. Each replaces a definition that has no arguments.
    # In a search, the dice that it varies, each with the labels that it may show.
    candidates: Mapping[str, Sequence[str]] | None = None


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
        self.named: dict[str, Declared] = {}
        self.read: list[Declared] = []  # Each use of a name, in order.
        self.own_reads: list[Declared] = []  # The same outside figures.
        self.declared = 0  # The number of names so far.
        self.words: set[str] = set()
        self.streaks: set[nodes.Streak] = set()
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
        if parsed.definitions or self.surroundings.supplied or self.surroundings.candidates:
            self._resolve_definitions()
        for binding in parsed.bindings:
            self._name_roll(binding)
        self.own_reads.clear()
        body, given, figure = self._asked(parsed.body, parsed.given)
        for streak in self.streaks:
            check_like_dice(streak, self.definitions, self.checks)
        definitions = self._used_definitions()
        self.notes += notes.on_known_dice(definitions, self.counted)
        question = Question(
            self.source,
            self.names,
            body,
            given,
            _ASKS.get(figure, "probability" if body.kind is Kind.EVENT else "distribution"),
            dict(sorted(self.parameters.items(), key=lambda parameter: parameter[1])),
            tuple(self.notes),
            definitions,
            labels=(),
            traits=self.traits,
            plays=self.plays,
            kinds=self.kinds,
            settled=self.settled,
            figure=figure,
            rolls=self.rolls_met > 0,
            words=self.words,
            rules={name: text for name, text in self.surroundings.rules.items() if name in self.called},
            memo={},
        )
        if "figure" in self.words:
            question = self._with_own_chance(question)
        is_number = body.kind is Kind.NUMBER and not (
            parsed.labels and not question.rolls and _may_be_symbols(body, question)
        )
        if is_number and not figure and not question.rolls:
            return question._replace(ask="mean", figure="value")
        return question

    def _with_own_chance(self, question: Question) -> Question:
        """The dice and games that only figures read are no part of the question's own chance."""
        self._mark_for_figures(self.parsed.bindings, list(self.named.values()), self.own_reads)
        own = question.about([*self.parsed.bindings, question.body, *filter(None, [question.given])])
        rolled = [node for node in question.body.own_parts() if isinstance(node, nodes.Name) and node.rolled]
        if question.given and not rolled and not question.has_chance(question.body):
            problem = "this `given` changes nothing, since a figure averages over every roll"
            raise self.checks.error(question.given.at, problem, "put it inside, as in `mean(r given r > 7)`")
        return question._replace(rolls=own.rolls, plays=own.plays)

    def _mark_for_figures(
        self, bindings: Sequence[nodes.Binding], names: list[Declared], reads: list[Declared]
    ) -> None:
        needed = set(reads)
        for binding, name in reversed(list(zip(bindings, names))):
            binding.is_for_figures = name not in needed
            if name in needed:
                needed.update(name.own_reads)

    def _asked(self, body: Expression, given: Expression | None) -> tuple[Expression, Expression | None, str]:
        """The body, its condition and the word for its figure. `mean(x given y)` alone asks for the mean of x."""
        if isinstance(body, nodes.Figure) and body.name in _ASKS and not given and self.surroundings.candidates is None:
            self._children(body, self.named)
            self.checks.figure(body)
            return body.subjects[0], body.given, body.name
        body = self.node(body, self.named)
        if given:
            given = self.node(given, self.named)
            assert given
            self.checks.event(given, "given")
        return body, given, ""

    # Statements.

    def _resolve_definitions(self) -> None:
        from exactdice.language.kinds import Kinds  # Most questions have no definitions.

        for name, supply in self.surroundings.supplied.items():
            self.definitions[name] = nodes.Definition(name, (), nodes.Supplied(supply.weights, supply.law, 0), 0)
            self.kinds.add(Kind.TUPLE)  # For all that is known.
        for name in self.surroundings.candidates or ():
            self.definitions[name] = nodes.Definition(name, (), nodes.Candidate(nodes.Parameter(name, 0), 0), 0)
        self.parsed = self.parsed._replace(definitions=list(filter(self._declared, self.parsed.definitions)))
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
        self.hidden_rolls, self.plays, self.rolls_met = (), False, 0

    def _declared(self, definition: nodes.Definition) -> bool:
        """Whether it counts. A value that is given replaces a definition without arguments."""
        name, at, given = definition.name, definition.at, self.surroundings
        is_replaced = name in self.definitions and (
            name in given.supplied or name in given.rules or name in (given.candidates or ())
        )
        if definition.parameters and (is_replaced or name in given.numbers):
            raise self.checks.error(at, f"`{name}` has arguments, so a value that is given cannot replace it")
        if is_replaced:
            return False
        if name in self.definitions:
            raise self.checks.error(at, f"`{name}` is defined twice", "give each definition its own name")
        self.definitions[name] = definition
        if name in given.numbers:
            definition.body = nodes.Parameter(name, at)
            self.parameters[name] = at
        return True

    def _resolve_body(self, definition: nodes.Definition) -> None:
        if definition.name not in self.surroundings.numbers:
            arguments = {name: self._new_name(Kind.ANY) for name in definition.parameters}
            definition.body = self.node(definition.body, arguments)

    def _new_name(
        self, kind: Kind, value: Expression | None = None, reads: frozenset[Declared] = frozenset()
    ) -> Declared:
        self.declared += 1
        return Declared(kind, self.declared, value, reads)

    def _read_since(self, start: int, scope: Names) -> frozenset[Declared]:
        return frozenset(self.read[start:]).intersection(scope.values())

    def _check_steady(self, value: nodes.Definition) -> None:
        name, traits = value.name, self.traits[value.name]
        if traits.circle:
            raise self.checks.error(
                value.at, f"the value `{name}` depends on itself, or on a game", "for a rule, write `def`"
            )
        if traits.rolls:
            used = {part.name for part in value.body.own_parts() if isinstance(part, nodes.Call)}
            for rule in sorted(used.intersection(self.surroundings.rules)):
                if self.traits[rule].rolls:
                    problem = f"the value `{name}` needs a number for `{rule}`, and that is given as a rule with dice"
                    raise self.checks.error(value.at, problem, f"to roll it at each use, write `def {name} = ...`")
            hint = f"to roll it at each use, write `def {name} = ...`; or indent its question after a `;`"
            raise self.checks.error(value.at, "on its own, `name = ...` gives a value, so it cannot hold dice", hint)

    def _used_definitions(self) -> dict[str, nodes.Definition]:
        """The written definitions, and the supplied ones that are named."""
        used = {definition.name: definition for definition in self.parsed.definitions}
        for name in self.surroundings.candidates or ():
            if name in self.called:
                used[name], self.parameters[name] = self.definitions[name], self.called[name]
        for name, supply in self.surroundings.supplied.items():
            if name in self.called:
                at, weights = self.called[name], supply.checked(name, self.parsed.labels)
                used[name] = nodes.Definition(name, (), nodes.Supplied(weights, supply.law, at), at)
        return used

    def _name_roll(self, binding: nodes.Binding) -> None:
        name, declared = binding.name, self._bound(binding, self.named)
        if name in self.names:
            raise self.checks.error(binding.at, f"`{name}` already names a roll", "give each roll its own name")
        if name in self.definitions:
            raise self.checks.error(
                binding.at, f"`{name}` is a definition, so it cannot also name a roll", "try another name"
            )
        if name in self.parameters:
            raise self.checks.error(self.parameters[name], f"`{name}` is used before it is named")
        declared.is_named_roll = True
        self.names[name], self.named[name] = binding.value, declared

    def _bound(self, binding: nodes.Binding, inside: Names) -> Declared:
        """A new name. A member of a tuple gets its kind from the earlier name that holds the tuple."""
        rolls_before, read_before, own_before = self.rolls_met, len(self.read), len(self.own_reads)
        value = binding.value = self.node(binding.value, inside)
        if isinstance(value, nodes.Member):
            assert isinstance(value.whole, nodes.Name | nodes.Local)
            value.kind = self.checks.tuple_of(value.length, inside[value.whole.name].value)[value.index]
        declared = self._new_name(value.kind, value, self._read_since(read_before, inside))
        declared.is_rolled, declared.own_reads = self.rolls_met > rolls_before, self.own_reads[own_before:]
        return declared

    # Expressions.

    def node(self, node: Any, inside: Names) -> Any:
        """The node with its names resolved and its kind found. It may be resolved again, when more is known."""
        if type(node) is nodes.Literal:
            return node
        if isinstance(node, nodes.Parameter | nodes.Local):
            return self._word(node.name, node.at, inside)
        if isinstance(node, nodes.Let):
            self._let(node, inside)
        elif isinstance(node, nodes.For):
            self._for(node, inside)
        elif isinstance(node, nodes.Figure):
            self._figure(node, inside)
        elif isinstance(node, nodes.Streak):
            self._streak(node, inside)
        else:
            self._children(node, inside)
            node = self._with_kind(node, inside)
        self.checks.node(node)
        if isinstance(node, nodes.Quantifier):
            _simplify(node)
        return node

    def _children(self, node: Node, inside: Names) -> None:
        fields = vars(node)
        is_single = isinstance(node, nodes.Span | nodes.Face) and node.single
        for field, value in fields.items():
            if is_single and field == "high":
                fields[field] = fields["low"]
            elif isinstance(value, Node):
                fields[field] = self.node(value, inside)
            elif type(value) is tuple and value and isinstance(value[0], Node):
                fields[field] = tuple([self.node(child, inside) for child in value])

    def _with_kind(self, node: Node, inside: Names) -> Node:
        if isinstance(node, _ROLLING):
            self.rolls_met += 1
        match node:
            case nodes.If() | nodes.Lookup():
                node.kind = reduce(either, [branch.kind for branch in node.branches])
            case nodes.LongRun():
                self._long_run(node)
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
            case nodes.Repeat() if self.named:
                self.notes += notes.on_repeat(node)
        return node

    def _word(self, word: str, at: int, inside: Names) -> Expression:
        if name := inside.get(word):
            self.read.append(name)
            self.own_reads.append(name)
            self.rolls_met += name.is_rolled
            if name.is_named_roll:
                return nodes.Name(word, name.kind, name.is_rolled, at)
            return nodes.Local(word, name.kind, at)
        if word in self.definitions:
            return self._call(nodes.Call(word, (), Kind.ANY, at), inside)
        if word in self.hidden_rolls:
            hint = f"pass it as an argument, or write `def {word} = ...` to roll it afresh at each use"
            raise self.checks.error(at, f"`{word}` names a roll, and a definition does not see named rolls", hint)
        if word in self.surroundings.values:
            self.settled[word] = self.surroundings.values[word]
            return nodes.Literal(self.settled[word], at)
        self.parameters[word] = min(at, self.parameters.get(word, at))
        return nodes.Parameter(word, at)

    def _call(self, call: nodes.Call, inside: Names) -> nodes.Call:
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

    def _long_run(self, node: nodes.LongRun) -> None:
        wanted = len(self.definitions[node.name].parameters)
        if not wanted:
            problem = f"`{node.name}` has no argument, and `longrun` needs a definition from a state to the next"
            raise self.checks.error(node.at, problem, f"write `def {node.name}(s) = ...`")
        if wanted > 1:
            self.checks.tuple_of(wanted, node.start)
        self.called.setdefault(node.name, node.at)
        self.words.add("longrun")

    def _figure(self, figure: nodes.Figure, inside: Names) -> None:
        """Its dice and its games are its own. Only the level of a quantile belongs to the question around it."""
        before, level, read_before = (self.rolls_met, self.plays), figure.level, len(self.read)
        figure.level, own_before = None, len(self.own_reads)
        self._children(figure, inside)
        figure.scope, figure.reads = dict(inside), self._read_since(read_before, inside)
        self.rolls_met, self.plays = before
        del self.own_reads[own_before:]
        self.words.add("figure")
        if level:
            figure.level = self.node(level, inside)
            if self.rolls_met > before[0]:
                raise self.checks.error(level.at, "the level of a quantile is a number such as 90%, and not a roll")

    def _streak(self, streak: nodes.Streak, inside: Names) -> None:
        streak.pool = self.node(streak.pool, inside)
        rolls_before, read_before = self.rolls_met, len(self.read)
        streak.condition = self.node(streak.condition, inside)
        reads = self._read_since(read_before, inside)
        streak.named, streak.each = order_behind(streak, inside, reads, self.rolls_met > rolls_before, self.checks)
        self.words.add("streak")
        self.streaks.add(streak)

    def _let(self, let: nodes.Let, outside: Names) -> None:
        inside, names = dict(outside), []
        for binding in let.bindings:
            names.append(self._bound(binding, inside))
            declare(inside, binding.name, names[-1])
        own_before = len(self.own_reads)
        let.body = self.node(let.body, inside)
        if "figure" in self.words:
            self._mark_for_figures(let.bindings, names, self.own_reads[own_before:])
        let.kind = let.body.kind

    def _for(self, loop: nodes.For, outside: Names) -> None:
        inside = dict(outside)
        for clause in loop.clauses:
            self.node(clause, inside)
            if isinstance(clause, nodes.Loop):
                for name in clause.names:
                    declare(inside, name, self._new_name(_kind_of_items(clause.source)))
                    inside[name].listed = [] if clause.names[1:] else written_values(clause.source)
        loop.body = self.node(loop.body, inside)


def _may_be_symbols(node: Expression, question: Question, calling: tuple[str, ...] = ()) -> bool:
    """A sum has the kind of a number, even if it is one of labels."""
    parts: Sequence[Expression]
    match node:
        case nodes.Sum(parts) | nodes.Product(parts):
            return any(_may_be_symbols(part, question, calling) for part in parts)
        case nodes.If() | nodes.Lookup():
            return any(_may_be_symbols(branch, question, calling) for branch in node.branches)
        case nodes.Name() | nodes.Local() | nodes.Let() | nodes.Statistic("sum") if "figure" not in question.words:
            return True
        case nodes.Call(name) if name not in calling:
            return _may_be_symbols(question.definitions[name].body, question, (*calling, name))
    return node.kind is Kind.LABEL or (node.kind is Kind.POOL and "figure" not in question.words)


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
