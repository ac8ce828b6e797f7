"""From the syntax tree to terms, once, for answers and formulas alike. Each written die gets its own roll.

A parameter with a value is a constant, and one without is a `Parameter`. Whatever it sets up then stays `Deferred`,
with a recipe that holds its settings as terms. `written` has the recipe of all written dice, deferred or not.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, assert_never

from exactdice.algebra.rationals import Number
from exactdice.model import functions, pools, terms
from exactdice.model.deferred import deferred
from exactdice.model.modifiers import MODIFIER_BITS
from exactdice.model.origins import origin, unmodified
from exactdice.model.pools import Exploding, Mode
from exactdice.model.recipes import (
    Choosing,
    Counting,
    Keeping,
    Matching,
    Modifying,
    Ranking,
    Repeating,
    Rolling,
    RollingSome,
    WrittenDie,
    number_from,
)
from exactdice.model.settings import (
    Comparing,
    Condition,
    Explode,
    Face,
    Listed,
    Modifier,
    Reroll,
    Setting,
    Sides,
    Within,
)
from exactdice.model.statistics import STATISTICS, SortedRoll
from exactdice.model.stats import TOTAL, stat
from exactdice.model.terms import Const, Parameter, Term, linear
from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression, RollAgain
from exactdice.syntax.tree import Question
from exactdice.syntax.words import End, FunctionName, Kind, Relation, Scaling, Sign

_SIGNS = {Sign.PLUS: 1, Sign.MINUS: -1}
_KEEPS: dict[End, Mode] = {End.HIGHEST: "kh", End.LOWEST: "kl"}
_DROPS: dict[End, Mode] = {End.HIGHEST: "dh", End.LOWEST: "dl"}


class Lowered(NamedTuple):
    body: Term
    given: Term | None
    written: Mapping[int, Rolling]  # By the first bit of their roll.


def lowered(question: Question, values: Mapping[str, Number], depth: int | None) -> Lowered:
    lowering = Lowering(question, values, depth)
    if question.ask == "rolls":
        assert nodes.is_pool(question.body)
        body = stat(SortedRoll(), lowering.pool(question.body))
    else:
        body = lowering.number(question.body)
    given = lowering.number(question.given) if question.given else None
    return Lowered(body, given, lowering.written)


class Lowering:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values, self.depth = question, values, depth
        self.next_bit = 1
        self.names: dict[str, Term] = {}
        self.settings: dict[Expression, Term] = {}
        self.written: dict[int, Rolling] = {}
        for name, node in question.names.items():
            self.names[name] = self.pool(node) if nodes.is_pool(node) else terms.named(self.number(node))

    def bits(self, count: int) -> int:
        """The first of so many new bits."""
        first = self.next_bit
        self.next_bit <<= count
        return first

    def once(self, node: Expression) -> Term:
        """A number that sets up a roll. It is rolled once, however many dice or modifiers look at it."""
        if node not in self.settings:
            self.settings[node] = self.number(node)
        return self.settings[node]

    def setting(self, node: Expression) -> Setting:
        return Setting(self.once(node), self.question.place(node))

    def condition(self, node: nodes.Condition) -> Condition:
        match node:
            case nodes.Spans(spans):
                return Within(tuple([(self.once(span.low), self.once(span.high)) for span in spans]))
            case nodes.Threshold(relation, bound):
                return Comparing(relation, self.once(bound))
            case _:
                assert_never(node)

    def number(self, node: Expression) -> Term:
        """A node where a pool stands for its total. The commonest cases come first."""
        match node:
            case nodes.Literal():
                return Const(node.value)
            case nodes.Statistic():
                return self.statistic(node)
            case nodes.Sum(parts, signs):
                return linear([(_SIGNS[sign], self.number(part)) for sign, part in zip(signs, parts)])
            case nodes.Product():
                return self.product(node)
            case nodes.Compare():
                return self.comparison(node)
            case nodes.Name(name):
                return stat(TOTAL, self.names[name]) if nodes.is_pool(node) else self.names[name]
            case nodes.Parameter(name):
                return Const(self.values[name]) if name in self.values else Parameter(name)
            case nodes.Dice() | nodes.Group() | nodes.PoolOf() | nodes.Repeat():
                return stat(TOTAL, self.pool(node))
            case nodes.Keep() | nodes.Drop() | nodes.Reroll() | nodes.Explode():
                return stat(TOTAL, self.pool(node))
            case nodes.Rank():
                return self.rank(node)
            case nodes.If(event, yes, no):
                return terms.choice(self.number(event), self.number(yes), self.number(no))
            case nodes.And(events):
                return terms.all_of([self.number(event) for event in events])
            case nodes.Or(events):
                return terms.any_of([self.number(event) for event in events])
            case nodes.Not(event):
                return terms.negation(self.number(event))
            case nodes.Function(function, argument):
                return _applied(function, self.number(argument))
            case nodes.In(item, condition):
                value = self.number(item)
                return self.condition(condition).met_by(value)
            case nodes.Among(pattern, choices):
                return functions.among(self.number(pattern), frozenset(choice.sizes for choice in choices))
            case nodes.Sizes(sizes):
                return Const(sizes)
            case _:
                assert_never(node)

    def statistic(self, node: nodes.Statistic) -> Term:
        definition, pool = STATISTICS[node.name], self.pool(node.pool)
        if node.setting is None:
            return stat(definition(), pool)
        if isinstance(node.setting, nodes.Condition):
            return number_from(Counting(definition, self.condition(node.setting)), pool)
        return number_from(Matching(definition, self.setting(node.setting)), pool)

    def rank(self, node: nodes.Rank) -> Term:
        if isinstance(node.pool, nodes.Group) and isinstance(node.place, nodes.Literal) and node.place.value == 1:
            return terms.extreme([self.number(member) for member in node.pool.members], node.end is End.HIGHEST)
        pool = self.pool(node.pool)
        return number_from(Ranking(node.end is End.HIGHEST, self.setting(node.place), self.question.place(node)), pool)

    def product(self, node: nodes.Product) -> Term:
        first, *others = node.factors
        factors = [self.number(first)]
        for scaling, other in zip(node.scalings, others):
            factor = self.number(other)
            if scaling is not Scaling.TIMES:
                factor = functions.reciprocal(factor, self.question.place(other))
            factors.append(factor)
            if scaling is Scaling.FLOOR_DIVIDE:
                factors = [functions.floored(functions.product(factors))]
        return functions.product(factors)

    def comparison(self, node: nodes.Compare) -> Term:
        sides = [self.number(side) for side in node.sides]
        compare = _patterns_compared if node.sides[0].kind is Kind.PATTERN else terms.comparison
        return terms.all_of([compare(left, sign, right) for sign, left, right in zip(node.relations, sides, sides[1:])])

    def pool(self, node: nodes.Pool) -> Term:
        match node:
            case nodes.Name():
                return self.names[node.name]
            case nodes.Dice():
                return self.dice(node, [])
            case nodes.Keep(pool, end, amount):
                held = self.pool(pool)
                return deferred(Keeping(_KEEPS[end], self.setting(amount)), held)
            case nodes.Drop(pool, end, amount):
                held = self.pool(pool)
                return deferred(Keeping(_DROPS[end], self.setting(amount)), held)
            case nodes.Reroll() | nodes.Explode():
                return self.modified(node, [])
            case nodes.Group(members):
                return pools.union([pools.value(self.number(member)) for member in members])
            case nodes.PoolOf(members):
                return pools.union([self.as_pool(member) for member in members])
            case nodes.Repeat():
                return self.repeat(node)
            case nodes.If(event, yes, no):
                return deferred(Choosing(self.number(event)), self.as_pool(yes), self.as_pool(no))
            case _:
                assert_never(node)

    def as_pool(self, node: Expression) -> Term:
        """A pool as it is, and a number as a pool of one."""
        return self.pool(node) if nodes.is_pool(node) else pools.value(self.number(node))

    def repeat(self, node: nodes.Repeat) -> Term:
        count, first = self.setting(node.count), self.next_bit
        body = self.number(node.body)
        bit = self.bits(1)
        return deferred(Repeating(bit, count), pools.repeat(0, bit - first, 1, body))

    def face(self, node: nodes.Face) -> Face:
        first = self.once(node.low)
        last = None if node.single else self.once(node.high)
        return Face(first, last, self.setting(node.weight), self.question.place(node))

    def modifier(self, node: RollAgain, pool: Expression) -> Modifier:
        place = self.question.place(pool)
        if isinstance(node, nodes.Reroll):
            return Reroll(self.condition(node.condition), node.once, place)
        return Explode(self.condition(node.condition) if node.condition else None, node.compound, place)

    def die(self, dice: nodes.Dice, modifiers: Sequence[RollAgain]) -> WrittenDie:
        faces: Sides | Listed
        if isinstance(dice.sides, nodes.Faces):
            faces = Listed(tuple(map(self.face, dice.sides.faces)), self.question.place(dice.sides))
        else:
            faces = Sides(self.setting(dice.sides))
        return WrittenDie(faces, tuple([self.modifier(modifier, dice) for modifier in modifiers]), self.depth)

    def dice(self, node: nodes.Dice, modifiers: Sequence[RollAgain]) -> Term:
        count, die = self.setting(node.count), self.die(node, modifiers)
        bit = self.bits(Exploding.BITS)
        rolling = self.written[bit] = Rolling(bit, count, die)
        if count.term.rolls and count.term.whole and count.term.low >= 0:
            return deferred(RollingSome(rolling), count.term)
        return deferred(rolling)

    def modified(self, node: Expression, later: Sequence[RollAgain]) -> Term:
        """A pool with its own rerolls and explosions, and then those of any `pool(...)` around it."""
        base, modifiers = unmodified(node)
        modifiers += later
        if isinstance(base, nodes.Dice):
            return self.dice(base, modifiers)
        if isinstance(base, nodes.PoolOf):
            return pools.union([self.modified(member, modifiers) for member in base.members])
        # The dice already lie on the table. What is rolled again is the written die, as it has become by then.
        source = origin(self.question, base)
        if not source:
            raise self.question.place(base).not_like_dice(modifiers[-1].word)
        dice, applied = source
        pool = self.as_pool(base)
        for modifier in modifiers:
            die, change = self.die(dice, applied), self.modifier(modifier, base)
            pool = deferred(Modifying(self.bits(MODIFIER_BITS), die, change), pool)
            applied.append(modifier)
        return pool


def _applied(function: FunctionName, argument: Term) -> Term:
    match function:
        case FunctionName.FLOOR:
            return functions.floored(argument)
        case FunctionName.CEIL:
            return linear([(-1, functions.floored(linear([(-1, argument)])))])
        case FunctionName.ABS:
            return functions.absolute(argument)
        case _:
            assert_never(function)


def _patterns_compared(left: Term, relation: Relation, right: Term) -> Term:
    fixed, other = (left, right) if isinstance(left, Const) else (right, left)
    if relation not in (Relation.EQUAL, Relation.UNEQUAL) or not isinstance(fixed, Const):
        return functions.ordered(left, relation, right)
    alike = functions.among(other, frozenset([fixed.value]))
    return alike if relation is Relation.EQUAL else terms.negation(alike)
