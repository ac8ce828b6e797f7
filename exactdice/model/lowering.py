"""From the syntax tree to terms, once, for answers and formulas alike. Each written die gets its own roll.

A parameter with a value is a constant, and one without is a `Parameter`. Whatever it sets up then stays `Deferred`,
with a recipe that holds its settings as terms. `written` has the recipe of all written dice, deferred or not.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactdice.algebra.rationals import Number
from exactdice.model import functions, pools, terms
from exactdice.model.deferred import deferred
from exactdice.model.modifiers import MODIFIER_BITS
from exactdice.model.pools import Exploding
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
    Place,
    Reroll,
    Setting,
    Sides,
    Within,
)
from exactdice.model.stats import TOTAL, stat
from exactdice.model.terms import Const, Parameter, Term, linear
from exactdice.statistics import STATISTICS, SortedRoll
from exactdice.syntax import settings
from exactdice.syntax.tree import Node, Question


class Lowered(NamedTuple):
    body: Term
    given: Term | None
    written: Mapping[int, Rolling]  # By the first bit of their roll.


def lowered(question: Question, values: Mapping[str, Number], depth: int | None) -> Lowered:
    lowering = Lowering(question, values, depth)
    if question.ask == "rolls":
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
        self.settings: dict[Node, Term] = {}
        self.written: dict[int, Rolling] = {}
        for name, node in question.names.items():
            self.names[name] = self.pool(node) if node.kind == "pool" else terms.named(self.number(node))

    def bits(self, count: int) -> int:
        """The first of so many new bits."""
        first = self.next_bit
        self.next_bit <<= count
        return first

    def place(self, node: Node) -> Place:
        return Place(self.question.text, node.at)

    def once(self, node: Node) -> Term:
        """A number that sets up a roll. It is rolled once, however many dice or modifiers look at it."""
        if node not in self.settings:
            self.settings[node] = self.number(node)
        return self.settings[node]

    def setting(self, node: Node) -> Setting:
        return Setting(self.once(node), self.place(node))

    def condition(self, node: Node) -> Condition:
        ends = [self.once(arg) for arg in node.args]
        if node.value == "in":
            return Within(tuple(zip(ends[::2], ends[1::2])))
        return Comparing(node.value, ends[0])

    def number(self, node: Node) -> Term:
        args = node.args
        if node.kind == "pool" and node.op != "if":
            return stat(TOTAL, self.pool(node))
        match node.op:
            case "number" | "sizes":
                return Const(node.value)
            case "parameter":
                return Const(self.values[node.value]) if node.value in self.values else Parameter(node.value)
            case "name":
                return self.names[node.value]
            case "statistic":
                return self.statistic(node)
            case "compare":
                return self.comparison(node)
            case "add":
                return linear([(1 if sign == "+" else -1, self.number(arg)) for sign, arg in zip(node.value, args)])
            case "rank":
                return self.rank(node)
            case "multiply":
                return self.product(node)
            case "function":
                inner = self.number(args[0])
                if node.value == "ceil":
                    return linear([(-1, functions.floored(linear([(-1, inner)])))])
                return functions.floored(inner) if node.value == "floor" else functions.absolute(inner)
            case "in":
                item = self.number(args[0])
                return self.condition(args[1]).met_by(item)
            case "among":
                return functions.among(self.number(args[0]), frozenset(arg.value for arg in args[1:]))
            case "not":
                return terms.negation(self.number(args[0]))
            case "if":
                return terms.choice(*map(self.number, args))
            case "and":
                return terms.all_of([self.number(arg) for arg in args])
        return terms.any_of([self.number(arg) for arg in args])

    def statistic(self, node: Node) -> Term:
        definition, pool = STATISTICS[node.value], self.pool(node.args[0])
        if definition.takes == "condition":
            return number_from(Counting(definition, self.condition(node.args[1])), pool)
        if definition.takes == "size":
            return number_from(Matching(definition, self.setting(node.args[1])), pool)
        return stat(definition(), pool)

    def rank(self, node: Node) -> Term:
        pool = self.pool(node.args[0])
        return number_from(Ranking(node.value == "highest", self.setting(node.args[1]), self.place(node)), pool)

    def product(self, node: Node) -> Term:
        factors = [self.number(node.args[0])]
        for sign, arg in zip(node.value, node.args[1:]):
            factor = self.number(arg)
            if sign != "*":
                factor = functions.reciprocal(factor, str(settings.division_by_zero(self.question, arg)))
            factors.append(factor)
            if sign == "//":
                factors = [functions.floored(functions.product(factors))]
        return functions.product(factors)

    def comparison(self, node: Node) -> Term:
        sides = [self.number(arg) for arg in node.args]
        compare = _patterns_compared if node.args[0].kind == "pattern" else terms.comparison
        return terms.all_of([compare(left, sign, right) for sign, left, right in zip(node.value, sides, sides[1:])])

    def pool(self, node: Node) -> Term:
        args = node.args
        match node.op:
            case "dice":
                return self.dice(node, [])
            case "name":
                return self.names[node.value]
            case "keep":
                held = self.pool(args[0])
                return deferred(Keeping(node.value, self.setting(args[1])), held)
            case "group":
                return pools.union([pools.value(self.number(arg)) for arg in args])
            case "pool":
                return pools.union([self.pool(a) if a.kind == "pool" else pools.value(self.number(a)) for a in args])
            case "repeat":
                return self.repeat(node)
            case "if":
                return deferred(Choosing(self.number(args[0])), self.pool(args[1]), self.pool(args[2]))
        base, applied = settings.modified_dice(node)
        if base.op == "dice":
            return self.dice(base, applied)
        return self.pool(settings.on_members(base, applied)) if base.op == "pool" else self.modified_roll(node)

    def repeat(self, node: Node) -> Term:
        count, first = self.setting(node.args[0]), self.next_bit
        body = self.number(node.args[1])
        bit = self.bits(1)
        return deferred(Repeating(bit, count), pools.repeat(0, bit - first, 1, body))

    def face(self, node: Node) -> Face:
        first, last, weight = node.args
        return Face(
            self.once(first), None if last is first else self.once(last), self.setting(weight), self.place(node)
        )

    def modifier(self, node: Node) -> Modifier:
        if node.op == "reroll":
            return Reroll(self.condition(node.args[1]), node.value == "ro", self.place(node))
        condition = self.condition(node.args[1]) if node.args[1:] else None
        return Explode(condition, node.value == "!!", self.place(node))

    def die(self, dice: Node, applied: Sequence[Node]) -> WrittenDie:
        sides = dice.args[1]
        faces: Sides | Listed
        if sides.op == "faces":
            faces = Listed(tuple(map(self.face, sides.args)), self.place(sides))
        else:
            faces = Sides(self.setting(sides))
        return WrittenDie(faces, tuple(map(self.modifier, applied)), self.depth)

    def dice(self, node: Node, applied: Sequence[Node]) -> Term:
        count, die = self.setting(node.args[0]), self.die(node, applied)
        bit = self.bits(Exploding.BITS)
        rolling = self.written[bit] = Rolling(bit, count, die)
        if count.term.rolls and count.term.whole and count.term.low >= 0:
            return deferred(RollingSome(rolling), count.term)
        return deferred(rolling)

    def modified_roll(self, node: Node) -> Term:
        source = settings.origin(self.question, node.args[0])
        if not source:
            raise settings.not_like_dice(self.question, node)
        roll = stat(SortedRoll(), self.pool(node.args[0]))
        die, modifier = self.die(*source), self.modifier(node)
        return deferred(Modifying(self.bits(MODIFIER_BITS), roll, die, modifier))


def _patterns_compared(left: Term, sign: str, right: Term) -> Term:
    fixed, other = (left, right) if isinstance(left, Const) else (right, left)
    if sign not in ("==", "!=") or not isinstance(fixed, Const):
        return functions.ordered(left, sign, right)
    alike = functions.among(other, frozenset([fixed.value]))
    return alike if sign == "==" else terms.negation(alike)
