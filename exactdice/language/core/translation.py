"""From the syntax to the core: each piece of notation is a rule that gives forms.

A definition is translated once for each way in which pools are passed to it, so that every form is known to be a pool
or a value. `def top(p) = max(p); top(3d6)` becomes a call whose argument stays a pool, and `top(3)` one that fails.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import assert_never

from exactdice.algebra.outcomes import LABEL, NUMBER, PATTERN, TUPLE, imported
from exactdice.language.core import building, forms, rulebook_words
from exactdice.language.core.building import function, total
from exactdice.language.core.forms import Body, Condition, Constant, Definition, Form, PoolFunction, Program, Variable
from exactdice.language.core.pool_types import PoolTypes
from exactdice.language.core.vocabulary import FUNCTIONS
from exactdice.language.question import Question
from exactdice.language.scopes import declare, unprimed
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import EQUALITIES, End, Kind, Relation, Sign

Scope = Mapping[str, Variable]
_SORTS = {Kind.TUPLE: TUPLE, Kind.PATTERN: PATTERN}
_VARIED = "varied "  # Before the name of a parameter, in a scope.
_SIGNS = {Sign.PLUS: 1, Sign.MINUS: -1}


def translated(question: Question, varied: Mapping[str, Variable] | None = None) -> Program:
    """The parameters that are `varied` are read from those variables, which each call hands on."""
    translation = _Translation(question, varied or {})
    scope = {_VARIED + name: variable for name, variable in translation.varied.items()}
    roots = [*question.names.values(), question.body, *filter(None, [question.given])]
    names = translation.bindings([(unprimed(name), value) for name, value in question.names.items()], roots, scope)
    if question.ask in ("rolls", "sweep"):
        body = translation.pool(question.body, scope, question.ask)
    elif question.ask == "probability":
        body = translation.event(question.body, scope, "probability")
    elif question.ask == "distribution":
        body = translation.value(question.body, scope)
    else:
        body = translation.number(question.body, scope, f"a {question.ask}")
    given = translation.event(question.given, scope, "given") if question.given else None
    if "figure" in question.words:
        names = building.needed(names, [body, *filter(None, [given])])
    return Program(
        question.source,
        tuple(names),
        body,
        given,
        frozenset(question.parameters),
        sorts=_sorts_in(question),
        rolls_again=bool(question.plays or question.words) and rolls_again(question),
    )


def _sorts_in(question: Question) -> int:
    sorts = NUMBER | LABEL if question.labels else NUMBER
    return sorts | sum([sort for kind, sort in _SORTS.items() if kind in question.kinds])


def rolls_again(question: Question) -> bool:
    """See `Program`. Only games and figures need to know it, so it is looked up only for them."""
    bases = [node.pool for root in question.roots for node in root.walk() if isinstance(node, nodes.RollAgain)]
    kept = [base for base in bases if not isinstance(base, nodes.Dice | nodes.RollAgain)]
    return any(isinstance(node, nodes.Name | nodes.Local | nodes.Call) for base in kept for node in base.walk())


class _Translation:
    def __init__(self, question: Question, varied: Mapping[str, Variable]) -> None:
        self.question, self.varied = question, varied
        self.pool_types = PoolTypes(question.definitions)
        self.definitions: dict[tuple[str, tuple[bool, ...], bool], Definition] = {}

    # What is wanted of an expression.

    def pool_or_value(self, node: Expression, scope: Scope) -> Form:
        """A pool as a pool, and anything else as a value."""
        if node.kind is Kind.POOL or (node.kind is Kind.ANY and self.pool_types.is_pool(node, scope)):
            return self._form(node, scope, wants_pool=True)
        return self.value(node, scope)

    def value(self, node: Expression, scope: Scope) -> Form:
        return total(self._form(node, scope, wants_pool=False))

    def pool(self, node: Expression, scope: Scope, user: str) -> Form:
        form = self.pool_or_value(node, scope)
        return form if form.is_pool else forms.Mistake(str(self.question.place(node).not_a_pool(user)), node.at)

    def number(self, node: Expression, scope: Scope, user: str) -> Form:
        form = self.value(node, scope)
        return form if isinstance(node, nodes.Literal | nodes.Parameter) else forms.AsNumber((form,), user, node.at)

    def event(self, node: Expression, scope: Scope, user: str) -> Form:
        form = self.value(node, scope)
        return form if node.kind is Kind.EVENT else forms.AsEvent((form,), user, node.at)

    def _values(self, members: Sequence[Expression], scope: Scope) -> tuple[Form, ...]:
        return tuple([self.value(member, scope) for member in members])

    # The rules.

    def _form(self, node: Expression, scope: Scope, wants_pool: bool) -> Form:
        """Unless a pool is wanted, a call or an `if` gives its total at once. The commonest cases come first."""
        at = node.at
        inner = self.pool_or_value if wants_pool else self.value
        match node:
            case nodes.Literal(value):
                return Constant(value, at)
            case nodes.Name(name) | nodes.Local(name):
                return forms.Read(scope[name], at)
            case nodes.Dice(count, sides):
                return forms.Dice(self.number(count, scope, "the number of dice"), self._die(sides, scope), at)
            case nodes.Statistic():
                return self._statistic(node, scope)
            case nodes.Sum(terms, signs):
                return forms.Sum(self._values(terms, scope), tuple(map(_SIGNS.__getitem__, signs)), at)
            case nodes.Product(factors, scalings):
                return forms.Product(self._values(factors, scope), scalings, at)
            case nodes.Compare(sides, relations):
                return forms.Compare(self._values(sides, scope), relations, at)
            case nodes.Parameter(name):
                return self.parameter(name, scope, at)
            case nodes.Keep() | nodes.Drop():
                word = node.word
                return PoolFunction(
                    (self.pool(node.pool, scope, word), self.number(node.amount, scope, f"`{word}`")), word, at
                )
            case nodes.Rank():
                return self._rank(node, scope)
            case nodes.If(event, yes, no):
                return forms.If(self.event(event, scope, "if"), inner(yes, scope), inner(no, scope), at)
            case nodes.And(events):
                return building.all_of([self.event(event, scope, "and") for event in events], at)
            case nodes.Or(events):
                return building.any_of([self.event(event, scope, "or") for event in events], at)
            case nodes.Not(event):
                return _negation(self.event(event, scope, "not"), at)
            case nodes.Call(name, arguments):
                handed = tuple([self.pool_or_value(argument, scope) for argument in arguments])
                handed += tuple([self.parameter(varied, scope, at) for varied in self._varied_in(name)])
                return forms.Call(self._definition(name, handed, wants_pool), handed, node.kind is Kind.EVENT, at)
            case nodes.Let(bindings, body):
                inside = dict(scope)
                names = self.bindings([(binding.name, binding.value) for binding in bindings], [node], inside)
                result = inner(body, inside)
                return building.named(
                    building.needed(names, [result]) if "figure" in self.question.words else names, result
                )
            case nodes.Lookup():
                return rulebook_words.looked_up(self, node, scope, inner)
            case nodes.Figure():
                return rulebook_words.figure(self, node, scope)
            case nodes.LongRun():
                return rulebook_words.long_run(self, node, scope)
            case nodes.Streak():
                return rulebook_words.streak(self, node, scope)
            case nodes.Held(meaning, kind):
                return forms.Held(meaning, kind is Kind.POOL, at)
            case nodes.Candidate(parameter):
                return forms.Dice(Constant(1, at), forms.Computed((self.value(parameter, scope),), "faces", at), at)
            case nodes.Choice():
                return self._choice(node, scope)
            case nodes.Label(text):
                return Constant(imported(text, self.question.labels), at)
            case nodes.Sizes(sizes):
                return Constant(sizes, at)
            case nodes.TupleOf(members):
                return function("tuple", self._values(members, scope), at)
            case nodes.Member(whole, index, length):
                return forms.Member((self.value(whole, scope),), (index, length), whole.at)
            case nodes.Function(name, arguments):
                return FUNCTIONS[name].rule(at, *[self.number(argument, scope, f"`{name}`") for argument in arguments])
            case nodes.Power(base, exponent):
                return function("^", [self.number(side, scope, "`^`") for side in (base, exponent)], at)
            case nodes.In(item, condition):
                shape, bounds = self.condition(condition, scope)
                return forms.Within((self.value(item, scope), *bounds), shape, at)
            case nodes.Among(pattern, choices):
                return function("among", [self.value(pattern, scope), *self._values(choices, scope)], at)
            case nodes.Quantifier(every, pool):
                word_used = "all" if every else "any"
                return function(word_used, [self.pool(pool, scope, word_used)], at)
            case nodes.Reroll() | nodes.Explode():
                pool_form = self.pool_or_value(node.pool, scope)
                if node.condition is None:
                    return forms.RollAgain(pool_form, node.word, None, (), at)
                return forms.RollAgain(pool_form, node.word, *self.condition(node.condition, scope), at)
            case nodes.Group(members):
                return PoolFunction(tuple([self._member(member, scope, False) for member in members]), "pool", at)
            case nodes.PoolOf(members):
                return PoolFunction(tuple([self._member(member, scope, True) for member in members]), "pool", at)
            case nodes.Repeat(count, body):
                return forms.Repeat(self.number(count, scope, "`repeat`"), self.value(body, scope), at)
            case nodes.Supplied(weights, law):
                labels = self.question.labels
                faces = weights and {imported(outcome, labels): ways for outcome, ways in weights.items()}
                return forms.Dice(Constant(1, at), forms.Supplied(faces, law, at), at)
            case nodes.FacesOf(pool):
                return PoolFunction((self.pool(pool, scope, "faces"),), "faces", at)
            case nodes.Without(pool, cancelling):
                sides_forms = self.pool(pool, scope, "without"), self.pool(cancelling, scope, "without")
                return PoolFunction(sides_forms, "without", at)
            case nodes.Pairs(left, right):
                return PoolFunction((self.pool(left, scope, "pairs"), self.pool(right, scope, "pairs")), "pairs", at)
            case nodes.Draw(count, pool):
                return forms.Draw(self.number(count, scope, "`draw`"), self.pool(pool, scope, "draw"), at)
            case _:
                assert_never(node)

    def parameter(self, name: str, scope: Scope, at: int) -> Form:
        return forms.Read(scope[_VARIED + name], at) if name in self.varied else forms.Parameter(name, at)

    def _varied_in(self, definition: str) -> list[str]:
        return [name for name in self.varied if name in self.question.traits[definition].parameters]

    def bindings(
        self, written: Sequence[tuple[str, Expression]], within: Sequence[nodes.Node], scope: dict[str, Variable]
    ) -> list[tuple[Variable, Form]]:
        """New names with their values, which join the scope. They are used `within` some nodes."""
        names = []
        for name, value in written:
            form = self.pool_or_value(value, scope)
            variable = Variable(name, form.is_pool)
            names.append((variable, form))
            if "streak" in self.question.words:
                names += rulebook_words.streaks_of(self, value, forms.Read(variable, value.at), within, scope)
            declare(scope, name, variable)
        return names

    def _definition(self, name: str, arguments: Sequence[Form], wants_pool: bool) -> Definition:
        are_pools = tuple([argument.is_pool for argument in arguments])
        key = name, are_pools, wants_pool
        if key not in self.definitions:
            self.definitions[key] = Definition(name, self.question.traits[name], wants_pool, partial(self._body, *key))
        return self.definitions[key]

    def _body(self, name: str, are_pools: tuple[bool, ...], wants_pool: bool) -> Body:
        written = self.question.definitions[name]
        names = [*written.parameters, *[_VARIED + varied for varied in self._varied_in(name)]]
        parameters = tuple(map(Variable, names, are_pools))
        scope = dict(zip(names, parameters))
        return Body(
            parameters, self.pool_or_value(written.body, scope) if wants_pool else self.value(written.body, scope)
        )

    def _die(self, sides: Expression | nodes.Faces | nodes.Defined, scope: Scope) -> forms.Die:
        if isinstance(sides, nodes.Faces):
            return forms.Faces(tuple([self._face(face, scope) for face in sides.faces]), sides.at)
        if isinstance(sides, nodes.Defined):
            call = self.pool_or_value(sides.call, scope)
            assert isinstance(call, forms.Call)
            if call.definition.is_game:
                return forms.Defined(self._definition(sides.call.name, call.arguments, False), call.arguments, call.at)
            return forms.Defined(call.definition, call.arguments, call.at)
        return forms.Sides(self.number(sides, scope, "the number of sides"), sides.at)

    def _face(self, face: nodes.Face, scope: Scope) -> tuple[Form, ...]:
        return *self._ends(face, scope), self.number(face.weight, scope, "`:`")

    def _ends(self, span: nodes.Span | nodes.Face, scope: Scope) -> tuple[Form, ...]:
        if span.single:
            return (self.value(span.low, scope),)
        return self.number(span.low, scope, "a range"), self.number(span.high, scope, "a range")

    def condition(self, condition: nodes.Condition, scope: Scope) -> tuple[Condition, tuple[Form, ...]]:
        if isinstance(condition, nodes.Spans):
            shape = Condition(None, tuple([span.single for span in condition.spans]))
            return shape, tuple([end for span in condition.spans for end in self._ends(span, scope)])
        relation = condition.relation
        if relation in EQUALITIES:
            return Condition(relation), (self.value(condition.bound, scope),)
        return Condition(relation), (self.number(condition.bound, scope, f"`{relation}`"),)

    def _statistic(self, node: nodes.Statistic, scope: Scope) -> Form:
        name, setting = node.name, node.setting
        if isinstance(setting, nodes.Condition):
            # Symbols can be counted in a single value too.
            counted = (
                self.pool_or_value(node.pool, scope) if self.question.labels else self.pool(node.pool, scope, name)
            )
            if not counted.is_pool:
                counted = PoolFunction((counted,), "pool", node.pool.at)
            shape, bounds = self.condition(setting, scope)
            return forms.Count((counted, *bounds), shape, node.at)
        pool = self.pool(node.pool, scope, name)
        if name == "sum":
            return total(pool)
        sizes = [self.number(setting, scope, f"`{name}`")] if setting else []
        return forms.Statistic((pool, *sizes), name, node.at)

    def _rank(self, node: nodes.Rank, scope: Scope) -> Form:
        pool = self.pool(node.pool, scope, node.word)
        is_first = isinstance(node.place, nodes.Literal) and node.place.value == 1
        are_values = isinstance(pool, PoolFunction) and pool.parts and not any(part.is_pool for part in pool.parts)
        if is_first and are_values and isinstance(node.pool, nodes.Group):
            return function("max" if node.end is End.HIGHEST else "min", pool.parts, node.at)
        return function(node.end.value, [pool, self.number(node.place, scope, f"`{node.end}`")], node.at)

    def _member(self, node: Expression | nodes.Face | nodes.For, scope: Scope, keeps_pools: bool) -> Form:
        """A member of `pool(...)`, which `keeps_pools`, or of braces, in which a pool stands for its total."""
        if isinstance(node, nodes.Face):
            return PoolFunction(self._face(node, scope), "copies", node.at)
        if isinstance(node, nodes.For):
            return self._clauses(node, 0, scope, keeps_pools)
        return self.pool_or_value(node, scope) if keeps_pools else self.value(node, scope)

    def _clauses(self, node: nodes.For, first: int, scope: Scope, keeps_pools: bool) -> Form:
        """A `for` from one of its clauses on."""
        if first == len(node.clauses):
            return self._member(node.body, scope, keeps_pools)
        clause = node.clauses[first]
        if isinstance(clause, nodes.Guard):
            event = self.event(clause.event, scope, "if")
            return forms.Guard(event, self._clauses(node, first + 1, scope, keeps_pools), clause.at)
        source = self._source(clause.source, scope)
        item = Variable(", ".join(clause.names), isinstance(clause.source, nodes.Runs | nodes.Subsets))
        members: list[tuple[Variable, Form]] = []
        if len(clause.names) > 1:
            for index, name in enumerate(clause.names):
                member = forms.Member((forms.Read(item, source.at),), (index, len(clause.names)), source.at)
                members.append((Variable(name, False), member))
        inside = dict(scope)
        for variable in [variable for variable, _ in members] or [item]:
            declare(inside, variable.name, variable)
        body = building.named(members, self._clauses(node, first + 1, inside, keeps_pools))
        return forms.For(item, clause.names, source, body, node.at)

    def _source(self, source: Expression | nodes.Spans | nodes.Runs | nodes.Subsets, scope: Scope) -> Form:
        match source:
            case nodes.Spans():
                shape, ends = self.condition(source, scope)
                return forms.Items(ends, shape, source.at)
            case nodes.Runs(pool):
                return forms.Items((self.pool(pool, scope, "runs"),), "runs", source.at)
            case nodes.Subsets(pool, size):
                sizes = [self.number(size, scope, "`subsets`")] if size else []
                return forms.Items((self.pool(pool, scope, "subsets"), *sizes), "subsets", (size or source).at)
        return self.pool(source, scope, "for")

    def _choice(self, node: nodes.Choice, scope: Scope) -> Form:
        options = tuple([self._member(option, scope, False) for option in node.options])
        callees = tuple([option.name if isinstance(option, nodes.Call) else None for option in node.options])
        homes = [name for name, written in self.question.definitions.items() if node in written.body.walk()]
        wording = forms.Wording("".join(homes), node.texts, callees)
        return forms.Choice(options, node.highest, node.kind is Kind.EVENT, wording, node.at)


def _negation(event: Form, at: int) -> Form:
    if event.plays:
        # As a difference, it keeps the equations of a game linear.
        return forms.Sum((Constant(1, at), event), (1, -1), at)
    return forms.Compare((event, Constant(0, at)), (Relation.EQUAL,), at)
