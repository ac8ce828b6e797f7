"""The meaning of the notation, by definition: list every roll. All other methods are tested against this one.

It shares nothing with them but the syntax tree and the wording of errors.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import ceil, floor
from typing import Any, assert_never

from exactdice import limits
from exactdice.algebra.rationals import Number, magnitude, plain
from exactdice.errors import UndefinedError
from exactdice.reference import statistics
from exactdice.reference.chances import Chances, Failure, copies, folded, mapped, pooled, side_by_side, sure, then
from exactdice.reference.dice import DieMaker, Modified, changed, origin, taken_apart
from exactdice.reference.settings import Known, face_test, related, whole
from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression
from exactdice.syntax.tree import Question
from exactdice.syntax.words import FunctionName, Kind, Relation, Scaling, Sign

World = tuple[tuple[str | nodes.Node, Any], ...]  # One way for the named rolls to fall: the items of a Known.
_FUNCTIONS: dict[FunctionName, Callable[[Number], Number]] = {
    FunctionName.FLOOR: floor,
    FunctionName.CEIL: ceil,
    FunctionName.ABS: magnitude,
}


class Enumerator:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values, self.depth = question, values, depth

    def outcomes(self) -> Chances:
        """The chance of each value of the question."""
        found = then(self.worlds(), self.in_world)
        for value in found:
            if isinstance(value, Failure):
                raise UndefinedError(value.message)
        allowed = 1 - found.pop(None, 0)
        if self.question.given and not allowed:
            raise self.question.place(self.question.given).impossible_given()
        return {value: chance / allowed for value, chance in found.items()}

    def worlds(self) -> Chances:
        """The chance of each way in which the named rolls can fall."""
        found = sure(())
        for name, node in self.question.names.items():
            found = then(found, partial(self.bind, name, node))
        return found

    def in_world(self, world: World) -> Chances:
        """The chance of each value of the question, with None where its `given` fails."""
        question, known = self.question, dict(world)
        held = self.value(question.given, known) if question.given else sure(1)
        evaluate = self.value if question.ask == "rolls" else self.number
        return then(held, lambda holds: evaluate(question.body, known) if holds else sure(None))

    def bind(self, name: str, node: Expression, world: World) -> Chances:
        """The worlds that have one more name."""

        def roll(known: Known) -> Chances:
            return {(*known.items(), (name, value)): chance for value, chance in self.value(node, known).items()}

        # The settings of its die stay in the world, so that a later reroll finds the same die.
        written = origin(self.question, node)
        found = {}
        for grown, chance in self.knowing(written.settings() if written else [], dict(world), roll).items():
            # If a setting fails, the name has no value; the world goes on, as the name may never be used.
            found[(*world, (name, grown)) if isinstance(grown, Failure) else grown] = chance
        return found

    def knowing(self, numbers: Iterable[Expression], known: Known, follow: Callable[[Known], Chances]) -> Chances:
        """Roll each of these numbers once, unless it is known, and go on from there."""
        fresh = [node for node in dict.fromkeys(numbers) if node not in known]
        rolled = side_by_side(self.number(node, known) for node in fresh)
        return then(rolled, lambda values: follow({**known, **dict(zip(fresh, values))}))

    def number(self, node: Expression, known: Known) -> Chances:
        """The chances of a node where a pool stands for its total."""
        if node in known:
            return sure(known[node])
        found = self.value(node, known)
        return mapped(found, statistics.total) if node.kind is Kind.POOL else found

    def value(self, node: Expression, known: Known) -> Chances:
        """The chances of a node. An event is 1 or 0."""
        match node:
            case nodes.Literal(number):
                return sure(number)
            case nodes.Sizes(sizes):
                return sure(sizes)
            case nodes.Parameter(name):
                return sure(self.values[name])
            case nodes.Name(name):
                return sure(known[name])
            case nodes.Dice() | nodes.Reroll() | nodes.Explode():
                return self.rolled(taken_apart(node), known)
            case nodes.Group(members):
                return pooled(self.as_die(member, known) for member in members)
            case nodes.PoolOf(members):
                return pooled(self.as_dice(member, known) for member in members)
            case nodes.Repeat(count):
                return then(self.number(count, known), partial(self.repeated, node, known))
            case nodes.Keep() | nodes.Drop() | nodes.Rank() | nodes.Statistic():
                return self.of_pool(node, known)
            case nodes.Function(function, argument):
                return mapped(self.number(argument, known), _FUNCTIONS[function])
            case nodes.Sum(terms, signs):
                signed = (mapped(self.number(term, known), partial(_signed, sign)) for sign, term in zip(signs, terms))
                return folded(signed, lambda a, b: plain(a + b), 0)
            case nodes.Product(factors):
                return self.knowing(factors, known, lambda now: sure(self.product(node, now)))
            case nodes.Compare():
                return self.comparison(node, known)
            case nodes.In(item, condition):
                numbers = [item, *condition.numbers]
                return self.knowing(numbers, known, lambda now: sure(int(face_test(condition, now)(now[item]))))
            case nodes.Among(pattern, choices):
                listed = [choice.sizes for choice in choices]
                return mapped(self.value(pattern, known), lambda sizes: int(sizes in listed))
            case nodes.Not(event):
                return mapped(self.value(event, known), lambda holds: 1 - holds)
            case nodes.And(events):
                return self.until(0, events, known)
            case nodes.Or(events):
                return self.until(1, events, known)
            case nodes.If(event, yes, no, kind):
                evaluate = self.value if kind is Kind.POOL else self.number
                return then(self.value(event, known), lambda holds: evaluate(yes if holds else no, known))
            case _:
                assert_never(node)

    def as_die(self, node: Expression, known: Known) -> Chances:
        """A number as a pool of one."""
        return mapped(self.number(node, known), lambda value: (value,))

    def as_dice(self, node: Expression, known: Known) -> Chances:
        return self.value(node, known) if node.kind is Kind.POOL else self.as_die(node, known)

    def repeated(self, node: nodes.Repeat, known: Known, count: Number) -> Chances:
        one = self.as_die(node.body, known)
        return copies(one, whole(self.question, node.count, count, "the number of repeats"))

    def of_pool(self, node: statistics.OfPool, known: Known) -> Chances:
        pool = self.value(node.pool, known)

        def with_settings(now: Known) -> Chances:
            return mapped(pool, partial(statistics.of_roll, self.question, node, now))

        return self.knowing(statistics.settings_of(node), known, with_settings)

    def until(self, deciding: int, events: Sequence[Expression], known: Known) -> Chances:
        """`and` or `or`: the events in turn, until one has the deciding value."""

        def step(event: Expression, so_far: int) -> Chances:
            return sure(deciding) if so_far == deciding else self.value(event, known)

        found = self.value(events[0], known)
        for event in events[1:]:
            found = then(found, partial(step, event))
        return found

    def comparison(self, node: nodes.Compare, known: Known) -> Chances:
        """The state is the last side while every comparison so far holds, and None after one fails."""

        def step(relation: Relation, side: Expression, left: Any) -> Chances:
            if left is None:
                return sure(None)
            return mapped(self.number(side, known), lambda right: right if related(left, relation, right) else None)

        first, *others = node.sides
        found = self.number(first, known)
        for relation, side in zip(node.relations, others):
            found = then(found, partial(step, relation, side))
        return mapped(found, lambda last: int(last is not None))

    def product(self, node: nodes.Product, known: Known) -> Number:
        first, *others = node.factors
        found: Number = known[first]
        for scaling, factor in zip(node.scalings, others):
            if scaling is not Scaling.TIMES and known[factor] == 0:
                raise self.question.place(factor).division_by_zero()
            found = _scaled(found, scaling, known[factor])
            digits = found.numerator.bit_length() * 3 // 10
            limits.check(digits, limits.NUMBER_DIGITS, "digits in a number")
        return plain(found)

    def rolled(self, pool: Modified, known: Known) -> Chances:
        """A pool with its rerolls and explosions."""
        base, modifiers = pool
        if isinstance(base, nodes.Dice):
            return self.knowing(pool.settings(), known, partial(self.fresh_dice, base, pool))
        if isinstance(base, nodes.PoolOf):
            members = [taken_apart(member).followed_by(modifiers) for member in base.members]
            return self.knowing(pool.settings(), known, lambda now: pooled(self.rolled(one, now) for one in members))
        written = origin(self.question, base)
        if not written:
            raise self.question.place(base).not_like_dice(modifiers[-1].word)
        settings = written.followed_by(modifiers).settings()
        return self.knowing(settings, known, partial(self.dice_on_table, written, pool))

    def fresh_dice(self, dice: nodes.Dice, pool: Modified, known: Known) -> Chances:
        die = DieMaker(self.question, known, self.depth).die(pool)

        def roll(count: Number) -> Chances:
            return copies(die.rolls, whole(self.question, dice.count, count, "the number of dice"))

        return then(self.number(dice.count, known), roll)

    def dice_on_table(self, written: Modified, pool: Modified, known: Known) -> Chances:
        """Modifiers after a keep or a name. What they roll again is the written die, as it has become by then."""
        maker = DieMaker(self.question, known, self.depth)
        changes = []
        for modifier in pool.modifiers:
            changes.append(maker.change(maker.die(written), modifier, pool.base))
            written = written.followed_by([modifier])
        found = self.value(pool.base, known)
        for change in changes:
            found = changed(found, change)
        return found


def _signed(sign: Sign, value: Number) -> Number:
    return value if sign is Sign.PLUS else -value


def _scaled(value: Number, scaling: Scaling, factor: Number) -> Number:
    match scaling:
        case Scaling.TIMES:
            return value * factor
        case Scaling.DIVIDE:
            return Fraction(value) / factor
        case Scaling.FLOOR_DIVIDE:
            return value // factor
        case _:
            assert_never(scaling)
