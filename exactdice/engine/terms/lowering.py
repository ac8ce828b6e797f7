"""From the syntax tree to terms, once, for answers and formulas alike. Each written die gets its own roll.

A parameter with a value is a constant, and one without is a `Parameter`. Whatever it sets up then stays `Deferred`,
with a recipe that holds its settings as terms. `written` has the recipe of all written dice, deferred or not.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple, assert_never

from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, imported
from exactdice.algebra.ranges import compared
from exactdice.algebra.rationals import Number
from exactdice.engine.terms import functions, terms, values
from exactdice.engine.terms.deferred import deferred
from exactdice.engine.terms.pool_lowering import PoolLowering
from exactdice.engine.terms.pools import Pool
from exactdice.engine.terms.recipes import Matching, Ranking, Rolling, number_from
from exactdice.engine.terms.scopes import Bits, Meaning
from exactdice.engine.terms.settings import Within
from exactdice.engine.terms.statistics import STATISTICS, Count, SortedRoll
from exactdice.engine.terms.stats import size_of, stat
from exactdice.engine.terms.terms import ZERO, Const, Fail, Parameter, Term, linear, named
from exactdice.engine.terms.totals import Choosing, each_event, of_numbers, with_order
from exactdice.errors import DiceError
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import End, FunctionName, Kind, Scaling, Sign

if TYPE_CHECKING:
    from exactdice.engine.terms.played import Entrance

_SIGNS = {Sign.PLUS: 1, Sign.MINUS: -1}


class Lowered(NamedTuple):
    body: Term
    given: Term | None
    written: Mapping[int, Rolling]  # By the first bit of their roll.


def lowered(
    question: Question,
    values: Mapping[str, Number],
    depth: int | None,
    law_of: Callable[[Term], Law],
    games: "Entrance | None" = None,
) -> Lowered:
    """`law_of` finds the law of a term, for the dice that a definition makes."""
    lowering = Lowering(question, values, depth, law_of, games=games)
    if question.ask == "rolls":
        body = stat(SortedRoll(), lowering.pool(question.body, "rolls").term)
    elif question.ask == "probability":
        body = lowering.event(question.body, "probability")
    elif question.ask == "distribution":
        body = lowering.value(question.body)
    else:
        body = lowering.number(question.body, f"a {question.ask}")
    given = lowering.event(question.given, "given") if question.given else None
    return Lowered(body, given, lowering.written)


class Lowering(PoolLowering):
    def __init__(
        self,
        question: Question,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        bits: Bits | None = None,
        games: "Entrance | None" = None,
    ) -> None:
        super().__init__(question, values, depth, law_of, bits, games)
        for name, node in question.names.items():
            self.names[name] = self.bound(node)

    def bound(self, node: Expression) -> Meaning:
        """What a name for this node stands for."""
        term, die = self.meaning(node)
        return Meaning(named(term), die)

    def meaning(self, node: Expression) -> Meaning:
        """A node as it is, pool or not."""
        match node:
            case nodes.Name():
                return self.names[node.name]
            case nodes.Local():
                return self.scope[node.name]
            case nodes.Let():
                return self._inside(node).meaning(node.body)
            case nodes.Call():
                return self.calls.meaning(self, node, as_value=False)
            case nodes.If() if node.kind in (Kind.POOL, Kind.ANY):
                return Meaning(self._either(node))
        return self.pool_node(node) if isinstance(node, nodes.Pool) else Meaning(self.value(node))

    def _inside(self, node: nodes.Let) -> "Lowering":
        scope = dict(self.scope)
        inner = self.within(scope)
        for binding in node.bindings:
            scope[binding.name] = inner.bound(binding.value)
        return inner

    def _either(self, node: nodes.If) -> Term:
        """An `if` whose branches may both be pools."""
        event = self.event(node.event, "if")
        yes, no = self.meaning(node.yes).term, self.meaning(node.no).term
        if isinstance(yes, Pool | Fail) and isinstance(no, Pool | Fail):
            return deferred(Choosing(event), yes, no)
        return terms.choice(event, self.total(yes, node.yes), self.total(no, node.no))

    def value(self, node: Expression) -> Term:
        """A node where a pool stands for its total. The commonest cases come first."""
        match node:
            case nodes.Literal():
                return Const(node.value)
            case nodes.Name() | nodes.Local():
                return self.total(self.meaning(node).term, node)
            case nodes.Statistic():
                return self._statistic(node)
            case nodes.Sum():
                return self._sum(node)
            case nodes.Product():
                return self._product(node)
            case nodes.Compare():
                return self._comparison(node)
            case nodes.Parameter(name):
                return Const(self.values[name]) if name in self.values else Parameter(name)
            case nodes.Dice() | nodes.Keep() | nodes.Drop() | nodes.Reroll() | nodes.Explode() | nodes.Group():
                return self.total(self.pool_node(node).term, node)
            case nodes.Rank():
                return self._rank(node)
            case nodes.If():
                return self._choice(node)
            case nodes.And(events):
                return terms.all_of([self.event(event, "and") for event in events])
            case nodes.Or(events):
                return terms.any_of([self.event(event, "or") for event in events])
            case nodes.Label(text):
                return Const(imported(text, self.question.labels))
            case nodes.TupleOf(members):
                return values.tupled([self.value(member) for member in members])
            case nodes.Call():
                return self.total(self.calls.meaning(self, node, as_value=True).term, node)
            case nodes.Let():
                return self._inside(node).value(node.body)
            case nodes.Choice():
                return self.played(node, as_value=True)
            case nodes.Member(whole, index, length):
                return values.member_of(self.value(whole), index, length, self.question.place(whole))
            case nodes.Not(event):
                return terms.negation(self.event(event, "not"))
            case nodes.Function(function, argument):
                return _applied(function, self.number(argument, f"`{function}`"))
            case nodes.Power(base, exponent):
                sides = self.number(base, "`^`"), self.number(exponent, "`^`")
                return functions.power(*sides, self.question.place(base), self.question.place(exponent))
            case nodes.In():
                return self._membership(node)
            case nodes.Quantifier():
                return self._quantified(node)
            case nodes.Among(pattern, choices):
                return functions.among(self.value(pattern), frozenset(choice.sizes for choice in choices))
            case nodes.Sizes(sizes):
                return Const(sizes)
            case nodes.PoolOf() | nodes.Repeat() | nodes.Supplied() | nodes.FacesOf() | nodes.Without():
                return self.total(self.pool_node(node).term, node)
            case nodes.Pairs() | nodes.Draw():
                return self.total(self.pool_node(node).term, node)
            case _:
                assert_never(node)

    def played(self, node: nodes.Call | nodes.Choice, as_value: bool) -> Term:
        if self.games is None:
            raise DiceError("this needs plain dice, and not a choice or a definition that calls itself")
        return self.games.entered(self, node, as_value)

    def _choice(self, node: nodes.If) -> Term:
        event = self.event(node.event, "if")
        if type(event) is Const:
            # The other branch may hold a `for` or a call that is out of reach for these values.
            return self.value(node.yes if event.value else node.no)
        return terms.choice(event, self.value(node.yes), self.value(node.no))

    def _statistic(self, node: nodes.Statistic) -> Term:
        name, place = node.name, self.question.place(node.pool)
        if isinstance(node.setting, nodes.Condition):
            return self.counted(STATISTICS[name], node.pool, node.setting)
        pool = self.pool(node.pool, name).term
        if name == "sum":
            return self.total(pool, node.pool)
        if name == "size":
            return size_of(pool)
        definition = STATISTICS[name]
        if definition.needs_numbers:
            pool = of_numbers(pool, place, f"`{name}`")
        if node.setting is None:
            return stat(definition(), pool)
        return number_from(Matching(definition, self.setting(node.setting, f"`{name}`")), pool, place)

    def _rank(self, node: nodes.Rank) -> Term:
        highest, place = node.end is End.HIGHEST, self.question.place(node)
        if members := _plain_members(node):
            rivals = [self.value(member) for member in members]
            if all(rival.sort == NUMBER for rival in rivals):
                return terms.extreme(rivals, highest)
            pool = self.of_values(rivals)
        else:
            pool = self.pool(node.pool, node.end).term
        pool = with_order(pool, self.question.place(node.pool), f"the {node.end} die")
        return number_from(Ranking(highest, self.setting(node.place, f"`{node.end}`"), place), pool, place)

    def _sum(self, node: nodes.Sum) -> Term:
        parts = [self.value(part) for part in node.terms]
        if all([part.sort == NUMBER for part in parts]):  # noqa: C419
            return linear(zip(map(_SIGNS.__getitem__, node.signs), parts))
        found: Term = ZERO
        start = self.question.place(node)
        for sign, part, own in zip(node.signs, parts, node.terms):
            place = self.question.place(own)
            if sign is Sign.MINUS:
                found = terms.difference(values.numeric(found, start, "`-`"), values.numeric(part, place, "`-`"))
            elif own is node.terms[0] and len(parts) > 1:
                found = part
            else:
                found = values.Added((start, place), found, part).folded()
        return found

    def _product(self, node: nodes.Product) -> Term:
        first, *others = node.factors
        factors = [self.value(first)]
        for scaling, other in zip(node.scalings, others):
            factor = self.value(other)
            if scaling is Scaling.TIMES and factor.sort == factors[0].sort == NUMBER:
                factors.append(factor)
                continue
            start, place = self.question.place(first), self.question.place(other)
            if scaling is Scaling.TIMES:
                factors = [values.Multiplied((start, place), functions.product(factors), factor).folded()]
                continue
            factors[0] = values.numeric(factors[0], start, f"`{scaling}`")
            factor = values.numeric(factor, place, f"`{scaling}`")
            if scaling is Scaling.REMAINDER:
                factors = [functions.remainder(functions.product(factors), factor, place)]
                continue
            factors.append(functions.reciprocal(factor, place))
            if scaling is Scaling.FLOOR_DIVIDE:
                factors = [functions.floored(functions.product(factors))]
        return functions.product(factors)

    def _comparison(self, node: nodes.Compare) -> Term:
        sides = [self.value(side) for side in node.sides]
        events = []
        for number, relation in enumerate(node.relations):
            left, right = sides[number : number + 2]
            if left.sort == right.sort == NUMBER:
                events.append(terms.comparison(left, relation, right))
            else:
                left_place, right_place = map(self.question.place, node.sides[number : number + 2])
                events.append(values.related(left, relation, right, left_place, right_place))
        return terms.all_of(events)

    def _membership(self, node: nodes.In) -> Term:
        item = self.value(node.item)
        condition = Within(tuple([self.span(span) for span in node.condition.spans]))
        if all(term.sort == NUMBER for term in (item, *condition.terms)):
            return condition.met_by(item)
        number = values.numeric(item, self.question.place(node.item), "`in`")
        events = []
        for span, (low, high) in zip(node.condition.spans, condition.spans):
            if span.single:
                events.append(values.equal(item, low))
            else:
                is_number = values.OfSort(NUMBER, item).folded()
                events.append(terms.choice(is_number, Within(((low, high),)).met_by(number), ZERO))
        return terms.test(linear([(1, event) for event in events]), compared(">=", 1))

    def _quantified(self, node: nodes.Quantifier) -> Term:
        word = "all" if node.every else "any"
        pool = each_event(self.pool(node.pool, word).term, self.question.place(node.pool), word)
        if node.every:
            return terms.negation(stat(Count(compared("==", 0)), pool))
        return terms.test(stat(Count(compared("==", 1)), pool), compared(">=", 1))


def _plain_members(node: nodes.Rank) -> list[Expression]:
    """The arguments of `max` or `min`, if each is one value."""
    if not isinstance(node.pool, nodes.Group) or not isinstance(node.place, nodes.Literal) or node.place.value != 1:
        return []
    members = [member for member in node.pool.members if not isinstance(member, nodes.Face | nodes.For)]
    return members if len(members) == len(node.pool.members) else []


def _applied(function: FunctionName, argument: Term) -> Term:
    match function:
        case FunctionName.FLOOR:
            return functions.floored(argument)
        case FunctionName.CEIL:
            return linear([(-1, functions.floored(linear([(-1, argument)])))])
        case FunctionName.ABS:
            return functions.absolute(argument)
        case FunctionName.ROUND:
            return functions.rounded(argument)
        case _:
            assert_never(function)
