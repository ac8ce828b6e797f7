"""The lowering of pools, and what all lowering shares. lowering.py adds single values."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, assert_never, cast

from exactdice.algebra.die import Die, weighted
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.outcomes import LABEL, NUMBER, imported
from exactdice.algebra.rationals import Number
from exactdice.engine.terms import operations, pools, values
from exactdice.engine.terms.deferred import deferred
from exactdice.engine.terms.modifiers import MODIFIER_BITS
from exactdice.engine.terms.pools import Exploding, Mode, Pool
from exactdice.engine.terms.recipes import (
    Counting,
    Keeping,
    Modifying,
    Repeating,
    Rolling,
    RollingSome,
    WrittenDie,
    number_from,
)
from exactdice.engine.terms.scopes import Bits, Meaning, Scope
from exactdice.engine.terms.settings import (
    Comparing,
    Condition,
    Explode,
    Face,
    Listed,
    Modifier,
    Outcomes,
    Reroll,
    Setting,
    Sides,
    Within,
)
from exactdice.engine.terms.statistics import Statistic
from exactdice.engine.terms.terms import ONE, Fail, Term
from exactdice.engine.terms.totals import of_numbers, total_of, with_order
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, RollAgain
from exactdice.language.words import End, Relation

if TYPE_CHECKING:
    from exactdice.engine.terms.calls import Calls
    from exactdice.engine.terms.lowering import Lowering
    from exactdice.engine.terms.played import Entrance

_KEEPS: dict[End, Mode] = {End.HIGHEST: "kh", End.LOWEST: "kl"}
_DROPS: dict[End, Mode] = {End.HIGHEST: "dh", End.LOWEST: "dl"}
_EQUALITIES = (Relation.EQUAL, Relation.UNEQUAL)


class PoolLowering:
    def __init__(
        self,
        question: Question,
        values: Mapping[str, Number],
        depth: int | None,
        law_of: Callable[[Term], Law],
        bits: Bits | None = None,
        games: "Entrance | None" = None,
    ) -> None:
        self.question, self.values, self.depth, self.law_of = question, values, depth, law_of
        self.has_free_parameters = len(values) < len(question.parameters)
        self.bits = bits or Bits()
        self.names: dict[str, Meaning] = {}
        self.scope: Scope = {}
        self.rounds = 1  # How often the enclosing `for`s will lower this text.
        self.written: dict[int, Rolling] = {}
        self.games = games
        self.shared = _Shared(cast("Lowering", self))

    def meaning(self, node: Expression) -> Meaning:
        raise NotImplementedError

    def value(self, node: Expression) -> Term:
        raise NotImplementedError

    @property
    def calls(self) -> "Calls":
        return self.shared.calls

    def within(self, scope: Scope, bits: Bits | None = None) -> Self:
        """The same lowering with other inner names, and perhaps with bits of its own."""
        found = object.__new__(type(self))
        found.__dict__.update(self.__dict__, scope=scope)
        if bits:
            found.bits, found.written = bits, {}
        return found

    def total(self, term: Term, node: nodes.Node) -> Term:
        return total_of(term, self.question.place(node)) if isinstance(term, Pool) else term

    def number(self, node: Expression, user: str) -> Term:
        found = self.value(node)
        return found if found.sort == NUMBER else values.numeric(found, self.question.place(node), user)

    def event(self, node: Expression, user: str) -> Term:
        found = self.value(node)
        return found if isinstance(node, nodes.Event) else values.eventful(found, self.question.place(node), user)

    def setting(self, node: Expression, user: str) -> Setting:
        return Setting(self.number(node, user), self.question.place(node))

    def span(self, node: nodes.Span) -> tuple[Term, Term]:
        if node.single:
            value = self.value(node.low)
            return value, value
        return self.number(node.low, "a range"), self.number(node.high, "a range")

    def condition(self, node: nodes.Condition) -> Condition:
        match node:
            case nodes.Spans(spans):
                return Within(tuple([self.span(span) for span in spans]))
            case nodes.Threshold(relation, bound):
                return Comparing(
                    relation, self.value(bound) if relation in _EQUALITIES else self.number(bound, f"`{relation}`")
                )
            case _:
                assert_never(node)

    def counted(self, statistic: type[Statistic], node: Expression, condition: nodes.Condition) -> Term:
        pool, place = self.meaning(node).term, self.question.place(node)
        if not isinstance(pool, Pool | Fail):
            # Symbols can be counted in a single value too.
            pool = pools.value(pool) if self.question.labels else Fail(str(place.not_a_pool(statistic.name)))
        if isinstance(condition, nodes.Threshold) and condition.relation not in _EQUALITIES:
            pool = of_numbers(pool, place, f"`{condition.relation}`")
        return number_from(Counting(statistic, self.condition(condition)), pool, place)

    def pool(self, node: Expression, user: str) -> Meaning:
        """A node that must be a pool."""
        found = self.meaning(node)
        if isinstance(found.term, Pool | Fail):
            return found
        return Meaning(Fail(str(self.question.place(node).not_a_pool(user))))

    def as_pool(self, node: Expression) -> Term:
        """A pool as it is, and a value as a pool of one."""
        return _as_pool(self.meaning(node).term)

    def of_values(self, members: Sequence[Term]) -> Term:
        return pools.union([pools.value(member) for member in members])

    def pool_node(self, node: nodes.Pool) -> Meaning:
        match node:
            case nodes.Dice():
                return self._dice(node, [])
            case nodes.Keep() | nodes.Drop():
                return self._selected(node)
            case nodes.Reroll() | nodes.Explode():
                return self._modified(node, [])
            case nodes.Group(members):
                return Meaning(pools.union([self._member(member) for member in members]))
            case nodes.PoolOf(members):
                return _together([self._pooled(member) for member in members])
            case nodes.Repeat(count, body):
                return Meaning(self._repeat(self.setting(count, "`repeat`"), lambda: self.value(body)))
            case nodes.Supplied():
                return self._rolled(
                    Setting(ONE, self.question.place(node)), WrittenDie(self._supplied(node), (), self.depth)
                )
            case nodes.FacesOf(pool):
                return Meaning(operations.different(self.pool(pool, "faces").term))
            case nodes.Without(pool, cancelling):
                return Meaning(
                    operations.without(self.pool(pool, "without").term, self.pool(cancelling, "without").term)
                )
            case nodes.Pairs() | nodes.Draw():
                return Meaning(self.shared.dealt(cast("Lowering", self), node))
            case _:
                assert_never(node)

    def _selected(self, outermost: nodes.Keep | nodes.Drop) -> Meaning:
        chain = [outermost]
        while isinstance(chain[-1].pool, nodes.Keep | nodes.Drop):
            chain.append(chain[-1].pool)
        pool, die = self.pool(chain[-1].pool, _mode(chain[-1]))
        for node in reversed(chain):
            if pool.sort & LABEL:
                pool = with_order(pool, self.question.place(node.pool), f"`{_mode(node)}`")
            pool = deferred(Keeping(_mode(node), self.setting(node.amount, f"`{_mode(node)}`")), pool)
        return Meaning(pool, die)

    def _member(self, node: Expression | nodes.Face | nodes.For) -> Term:
        if isinstance(node, nodes.Face | nodes.For):
            return self.shared.listed(cast("Lowering", self), node, whole_pools=False)
        return pools.value(self.value(node))

    def _pooled(self, node: Expression | nodes.For) -> Meaning:
        if isinstance(node, nodes.For):
            return Meaning(self.shared.listed(cast("Lowering", self), node, whole_pools=True))
        term, die = self.meaning(node)
        return Meaning(_as_pool(term), die)

    def _repeat(self, count: Setting, body: Callable[[], Term]) -> Term:
        first = self.bits.next
        value = body()
        bit = self.bits.take(1)
        return deferred(Repeating(bit, count), pools.repeat(0, bit - first, 1, value))

    def for_each_die(self, written: nodes.Dice | RollAgain, body: Callable[[Term], Term]) -> Term | None:
        """A value for each of some written dice, as a repeat on one die at a time. None if dice may be added."""
        node: Expression = written
        modifiers = []
        while isinstance(node, nodes.Reroll) or (isinstance(node, nodes.Explode) and node.compound):
            modifiers.append(node)
            node = node.pool
        if not isinstance(node, nodes.Dice) or isinstance(node.sides, nodes.Defined):
            return None
        count, die = self._count(node), self._die(node.sides, list(map(self._modifier, reversed(modifiers))))
        one = Setting(ONE, count.place)
        return self._repeat(count, lambda: body(self.total(self._rolled(one, die).term, node)))

    def face(self, node: nodes.Face) -> Face:
        first = self.value(node.low) if node.single else self.number(node.low, "a range")
        last = None if node.single else self.number(node.high, "a range")
        return Face(first, last, self.setting(node.weight, "`:`"), self.question.place(node))

    def _count(self, node: nodes.Dice) -> Setting:
        return self.setting(node.count, "the number of dice")

    def _die(self, sides: Expression | nodes.Faces, modifiers: Sequence[Modifier]) -> WrittenDie:
        if isinstance(sides, nodes.Faces):
            return WrittenDie(
                Listed(tuple(map(self.face, sides.faces)), self.question.place(sides)), tuple(modifiers), self.depth
            )
        return WrittenDie(Sides(self.setting(sides, "the number of sides")), tuple(modifiers), self.depth)

    def _dice(self, node: nodes.Dice, modifiers: Sequence[Modifier]) -> Meaning:
        count = self._count(node)
        if isinstance(node.sides, nodes.Defined):
            return self._defined(count, node.sides.call, modifiers)
        return self._rolled(count, self._die(node.sides, modifiers))

    def _rolled(self, count: Setting, die: WrittenDie) -> Meaning:
        bit = self.bits.take(Exploding.BITS)
        rolling = self.written[bit] = Rolling(bit, count, die)
        if count.term.rolls and count.term.whole and count.term.low >= 0:
            return Meaning(deferred(RollingSome(rolling), count.term), die)
        return Meaning(deferred(rolling), die)

    def _defined(self, count: Setting, call: nodes.Call, modifiers: Sequence[Modifier]) -> Meaning:
        """`3 red`. Where its die cannot be known beforehand, it is a repeat, which no modifier can roll again."""
        faces = self.calls.faces_of(cast("Lowering", self), call, bool(modifiers))
        if faces:
            return self._rolled(count, WrittenDie(faces, tuple(modifiers), self.depth))
        if modifiers:
            raise self.question.place(call).not_like_dice(modifiers[-1].word)
        return Meaning(self._repeat(count, lambda: self.value(call)))

    def _supplied(self, node: nodes.Supplied) -> Outcomes:
        die: Die | Endless
        if node.weights is None:
            assert isinstance(node.law, Endless)
            die = node.law
        else:
            die = weighted({imported(outcome, self.question.labels): ways for outcome, ways in node.weights.items()})
        return Outcomes.known(die)

    def _modifier(self, node: RollAgain) -> Modifier:
        place = self.question.place(node)
        if isinstance(node, nodes.Reroll):
            return Reroll(self.condition(node.condition), node.once, place)
        return Explode(self.condition(node.condition) if node.condition else None, node.compound, place)

    def _modified(self, node: Expression, later: Sequence[Modifier]) -> Meaning:
        """A pool with its own rerolls and explosions, and then those of any `pool(...)` around it."""
        own = []
        while isinstance(node, RollAgain):
            own.append(node)
            node = node.pool
        modifiers = [*map(self._modifier, reversed(own)), *later]
        modifiers = (
            [modifier._replace(place=self.question.place(node)) for modifier in modifiers] if later else modifiers
        )
        if isinstance(node, nodes.Dice):
            return self._dice(node, modifiers)
        if isinstance(node, nodes.PoolOf) and not any(isinstance(member, nodes.For) for member in node.members):
            return _together([self._modified(cast(Expression, member), modifiers) for member in node.members])
        # The dice already lie on the table. What is rolled again is the written die, as it has become by then.
        pool, die = self.meaning(node)
        if not die:
            raise self.question.place(node).not_like_dice(modifiers[-1].word)
        for modifier in modifiers:
            pool = deferred(Modifying(self.bits.take(MODIFIER_BITS), die, modifier), pool)
            die = die._replace(modifiers=(*die.modifiers, modifier))
        return Meaning(pool, die)


def _mode(node: nodes.Keep | nodes.Drop) -> Mode:
    return _KEEPS[node.end] if isinstance(node, nodes.Keep) else _DROPS[node.end]


def _as_pool(term: Term) -> Term:
    return term if isinstance(term, Pool) else pools.value(term)


def _together(members: Sequence[Meaning]) -> Meaning:
    kinds = {member.die and member.die.signature for member in members}
    return Meaning(pools.union([member.term for member in members]), members[0].die if len(kinds) == 1 else None)


class _Shared:
    """The parts of lowering that a question without definitions, `for` or draws never needs, and so never loads."""

    def __init__(self, lowering: "Lowering") -> None:
        self.lowering = lowering

    @cached_property
    def calls(self) -> "Calls":
        from exactdice.engine.terms.calls import Calls

        return Calls(self.lowering)

    def listed(self, lowering: "Lowering", node: nodes.Face | nodes.For, whole_pools: bool) -> Term:
        from exactdice.engine.terms import loops, pool_recipes

        if isinstance(node, nodes.For):
            return loops.Loops(node, whole_pools).pool(lowering)
        face = lowering.face(node)
        return deferred(pool_recipes.Copying(face), *([face.first] if node.single else []))

    def dealt(self, lowering: "Lowering", node: nodes.Pairs | nodes.Draw) -> Term:
        from exactdice.engine.terms import pool_recipes

        place = lowering.question.place(node)
        if isinstance(node, nodes.Pairs):
            left, right = (
                with_order(lowering.pool(side, "pairs").term, place, "`pairs`") for side in (node.left, node.right)
            )
            return pool_recipes.paired(left, right, place)
        count, first = lowering.setting(node.count, "`draw`"), lowering.bits.next
        pool = lowering.pool(node.pool, "draw").term
        unseen = not pool.rolls % first and not lowering.has_free_parameters
        return deferred(pool_recipes.Drawing(lowering.bits.take(1), count, unseen), pool)
