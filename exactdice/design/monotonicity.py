"""Whether an answer can only rise, or only fall, as one parameter grows.

The argument is a coupling: roll the larger pool so that it holds the smaller one, or shows faces at least as high.
A direction is 1, -1, 0 where the parameter plays no part, or None where nothing is known.
"""

import itertools
from collections.abc import Mapping
from typing import NamedTuple, assert_never

from exactdice import limits
from exactdice.algebra.rationals import Number
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import End, Kind, Relation, Scaling, Sign

Direction = int | None
_NODE_SECONDS = 5e-6

_SIGNS = {Sign.PLUS: 1, Sign.MINUS: -1}
_ENDS = {End.HIGHEST: 1, End.LOWEST: -1}
# How a relation moves as its left side rises.
_RELATIONS: dict[Relation, Direction] = {
    Relation.MORE: 1,
    Relation.AT_LEAST: 1,
    Relation.LESS: -1,
    Relation.AT_MOST: -1,
    Relation.EQUAL: None,
    Relation.UNEQUAL: None,
}
# A further die cannot lower these statistics, and a larger size of set cannot raise them.
_GROWING = ("kind", "sets", "distinct", "straight")


def _joint(*directions: Direction) -> Direction:
    """The direction of something that rises with each of several parts.

    >>> _joint(1, 0, 1), _joint(1, -1)
    (1, None)
    """
    moving = set(directions) - {0}
    if len(moving) > 1:
        return None
    return moving.pop() if moving else 0


def _times(direction: Direction, sign: Direction) -> Direction:
    """The direction of something that moves with a part (sign 1), against it (-1) or in an unknown way (None)."""
    if direction == 0:
        return 0
    if direction is None or sign is None:
        return None
    return direction * sign


class _PoolTrend(NamedTuple):
    """How a pool changes as the parameter grows."""

    more: Direction  # Dice join it.
    higher: Direction  # Its faces rise.
    positive: bool  # No face is below 0.


class _Coupling:
    """The direction of each part of a question in the parameter `name`. The other parameters have these `values`."""

    def __init__(self, question: Question, name: str, values: Mapping[str, Number]) -> None:
        self.question, self.name, self.values = question, name, values
        self.locals: Mapping[str, tuple[_Coupling, Expression]] = {}  # Each with the place where its value stands.
        self.calling: tuple[str, ...] = ()
        self.moving: frozenset[str] = frozenset()  # Those of them that the parameter may have a part in.
        self.numbers: dict[Expression, Direction] = {}
        self.pools: dict[Expression, _PoolTrend] = {}

    def within(self, names: Mapping[str, tuple["_Coupling", Expression]]) -> "_Coupling":
        """For the body of a definition or of brackets, which sees these names."""
        inner = _Coupling(self.question, self.name, self.values)
        inner.locals, inner.calling = names, self.calling
        inner.moving = frozenset([name for name, (outer, value) in names.items() if outer.unanalysed(value) is None])
        return inner

    def behind(self, node: Expression) -> tuple["_Coupling", Expression] | None:
        """What a name, a call or brackets stand for. A game has no such rule."""
        limits.spend(_NODE_SECONDS)
        match node:
            case nodes.Local(name):
                return self.locals[name]
            case nodes.Let(bindings, body):
                inner = self
                for binding in bindings:
                    inner = self.within({**inner.locals, binding.name: (inner, binding.value)})
                return inner, body
            case nodes.Call(name, arguments) if not self.question.traits[name].circle and name not in self.calling:
                definition = self.question.definitions[name]
                inner = self.within({word: (self, value) for word, value in zip(definition.parameters, arguments)})
                inner.calling = (*self.calling, name)
                return inner, definition.body
        return None

    def sign(self, node: Expression) -> Direction:
        """The sign of a constant, where 0 counts as positive."""
        if isinstance(node, nodes.Literal):
            value = node.value
        elif isinstance(node, nodes.Parameter) and node.name in self.values:
            value = self.values[node.name]
        else:
            return None
        return -1 if value < 0 else 1

    def steady(self, *parts: Expression) -> Direction:
        """For parts whose effect is not known: 0 if the parameter moves none of them, and otherwise None."""
        return _times(_joint(*map(self.number, parts)), None)

    def pool(self, node: Expression) -> _PoolTrend:
        node = self.question.named(node)
        if node not in self.pools:
            if behind := self.behind(node):
                self.pools[node] = behind[0].pool(behind[1])
            else:
                self.pools[node] = self._pool(node) if isinstance(node, nodes.Pool) else self.unanalysed_pool(node)
        return self.pools[node]

    def unanalysed(self, root: nodes.Node) -> Direction:
        """For a form with no rule: 0 if the parameter stands neither in it nor in anything that it names."""
        waiting, seen = [root], {root}
        for start in waiting:
            for node in start.walk():
                if isinstance(node, nodes.Parameter) and node.name == self.name:
                    return None
                meaning: nodes.Node
                if isinstance(node, nodes.Name):
                    meaning = self.question.names[node.name]
                elif isinstance(node, nodes.Use):
                    meaning = self.question.definitions[node.name]
                elif isinstance(node, nodes.Local) and node.name in self.moving:
                    return None
                else:
                    continue
                if meaning not in seen:
                    seen.add(meaning)
                    waiting.append(meaning)
        return 0

    def unanalysed_pool(self, node: nodes.Node) -> _PoolTrend:
        steady = self.unanalysed(node)
        return _PoolTrend(steady, steady, False)

    def _pool(self, node: nodes.Pool) -> _PoolTrend:
        match node:
            case nodes.Supplied() | nodes.Candidate() | nodes.FacesOf() | nodes.Without() | nodes.Pairs():
                return self.unanalysed_pool(node)
            case nodes.Draw(count, pool):
                # A larger hand holds the smaller one.
                return _PoolTrend(self.number(count), self.unanalysed(pool), False)
            case nodes.Dice(count, sides):
                if isinstance(sides, nodes.Defined):
                    return _PoolTrend(self.number(count), self.unanalysed(sides), False)
                if not isinstance(sides, nodes.Faces):
                    return _PoolTrend(self.number(count), self.number(sides), True)
                numbers = [number for face in sides.faces for number in (face.low, face.high, face.weight)]
                positive = all(self.sign(face.low) == 1 for face in sides.faces)
                return _PoolTrend(self.number(count), self.steady(*numbers), positive)
            case nodes.Repeat(count, body):
                positive = body.kind is Kind.POOL and self.pool(body).positive
                return _PoolTrend(self.number(count), self.number(body), positive)
            case nodes.Group(members):
                return _joined([self.as_die(member) for member in members])
            case nodes.PoolOf(members):
                return _joined([self.as_dice(member) for member in members])
            case nodes.Reroll() | nodes.Explode():
                more, higher, positive = self.pool(node.pool)
                condition = node.condition.numbers if node.condition else []
                return _PoolTrend(more, _joint(_times(higher, None), self.steady(*condition)), positive)
            case nodes.Keep(pool, end, amount):
                return _selected(self.pool(pool), self.number(amount), _ENDS[end])
            case nodes.Drop(pool, end, amount):
                return _selected(self.pool(pool), _times(self.number(amount), -1), -_ENDS[end])
            case _:
                assert_never(node)

    def as_die(self, node: Expression | nodes.Face | nodes.For) -> _PoolTrend:
        if isinstance(node, nodes.Face | nodes.For):
            return self.unanalysed_pool(node)
        return _PoolTrend(0, self.number(node), False)

    def as_dice(self, node: Expression | nodes.For) -> _PoolTrend:
        if isinstance(node, nodes.For) or not nodes.may_be_pool(node.kind):
            return self.as_die(node)
        return self.pool(node)

    def total(self, pool: Expression) -> Direction:
        more, higher, positive = self.pool(pool)
        # A further die lowers the total if it shows a negative face.
        return _joint(_times(more, 1 if positive else None), higher)

    def number(self, node: Expression) -> Direction:
        node = self.question.named(node)
        if node not in self.numbers:
            behind = self.behind(node)
            self.numbers[node] = behind[0].number(behind[1]) if behind else self._number(node)
        return self.numbers[node]

    def _number(self, node: Expression) -> Direction:
        match node:
            case nodes.Literal() | nodes.Sizes() | nodes.Label():
                return 0
            case nodes.Local() | nodes.Let() | nodes.Call() | nodes.TupleOf() | nodes.Member() | nodes.Power():
                return self.unanalysed(node)
            case (
                nodes.Supplied()
                | nodes.FacesOf()
                | nodes.Without()
                | nodes.Pairs()
                | nodes.Quantifier()
                | nodes.Choice()
            ):
                return self.unanalysed(node)
            case nodes.Lookup() | nodes.LongRun() | nodes.Held() | nodes.Candidate():
                return self.unanalysed(node)
            case nodes.Figure("chance" | "mean" | "quantile", (subject,), given, level):
                with_level = self.number(level) if level else 0
                return _joint(self.number(subject), with_level, self.steady(*filter(None, [given])))
            case nodes.Figure():
                return self.unanalysed(node)
            case nodes.Streak(pool, condition):
                # More dice after the last one leave every series standing.
                more, higher, _ = self.pool(pool)
                return _joint(more, _times(higher, None), self.steady(*condition.numbers))
            case nodes.Parameter(name):
                return 1 if name == self.name else 0
            case nodes.Name():
                return self.number(node)
            case nodes.If(event, yes, no):
                return _joint(self.steady(event), self.number(yes), self.number(no))
            case nodes.Dice() | nodes.Group() | nodes.PoolOf() | nodes.Repeat() | nodes.Draw():
                return self.total(node)
            case nodes.Keep() | nodes.Drop() | nodes.Reroll() | nodes.Explode():
                return self.total(node)
            case nodes.Statistic():
                return self.statistic(node)
            case nodes.Rank(pool, end, place):
                more, higher, _ = self.pool(pool)
                return _joint(_times(more, _ENDS[end]), higher, _times(self.number(place), -_ENDS[end]))
            case nodes.Function("floor" | "ceil" | "round", (argument,)):
                return self.number(argument)
            case nodes.Function(_, arguments):
                return self.steady(*arguments)
            case nodes.Sum(terms, signs):
                return _joint(*(_times(self.number(term), _SIGNS[sign]) for sign, term in zip(signs, terms)))
            case nodes.Product():
                return self.product(node)
            case nodes.Compare():
                return self.comparison(node)
            case nodes.In(item, condition):
                return self.steady(item, *condition.numbers)
            case nodes.Among(pattern):
                return self.steady(pattern)
            case nodes.Not(event):
                return _times(self.number(event), -1)
            case nodes.And(events) | nodes.Or(events):
                return _joint(*map(self.number, events))
            case _:
                assert_never(node)

    def product(self, node: nodes.Product) -> Direction:
        if len(node.factors) > 2 or Scaling.REMAINDER in node.scalings:
            return self.steady(*node.factors)
        left, right = node.factors
        # A divisor may pass through 0, so nothing is known of how the quotient moves with it.
        with_right = self.sign(left) if node.scalings == (Scaling.TIMES,) else None
        return _joint(_times(self.number(left), self.sign(right)), _times(self.number(right), with_right))

    def comparison(self, node: nodes.Compare) -> Direction:
        if any(side.kind in (Kind.PATTERN, Kind.TUPLE, Kind.LABEL) for side in node.sides):
            return self.steady(*node.sides)
        pairs = zip(itertools.pairwise(node.sides), node.relations)
        return _joint(*(self.related(self.number(left), relation, right) for (left, right), relation in pairs))

    def related(self, left: Direction, relation: Relation, right: Expression) -> Direction:
        gap = _joint(left, _times(self.number(right), -1))
        return _times(gap, _RELATIONS[relation])

    def statistic(self, node: nodes.Statistic) -> Direction:
        if node.name == "sum":
            return self.total(node.pool)
        more, higher, _ = self.pool(node.pool)
        setting = node.setting
        if node.name == "size":
            return more
        if node.name == "count" and isinstance(setting, nodes.Threshold):
            return _joint(more, self.related(higher, setting.relation, setting.bound))
        if isinstance(setting, nodes.Condition):
            with_more = 1 if node.name == "count" else None
            return _joint(_times(more, with_more), _times(higher, None), self.steady(*setting.numbers))
        size = self.number(setting) if setting else 0
        if node.name in _GROWING:
            return _joint(more, _times(higher, None), _times(size, -1))
        return _times(_joint(more, higher, size), None)


def _joined(parts: list[_PoolTrend]) -> _PoolTrend:
    more = _joint(*(part.more for part in parts))
    higher = _joint(*(part.higher for part in parts))
    return _PoolTrend(more, higher, all(part.positive for part in parts))


def _selected(pool: _PoolTrend, number_left: Direction, end_left: int) -> _PoolTrend:
    """A further die can push out a kept one: upwards where the highest are left, and downwards otherwise."""
    return _PoolTrend(_joint(pool.more, number_left), _joint(pool.higher, _times(pool.more, end_left)), pool.positive)


def direction(question: Question, name: str, values: Mapping[str, Number]) -> Direction:
    """The direction of the answer as the parameter `name` grows.

    >>> from exactdice.language.parsing import parse
    >>> [direction(parse(text), "n", {}) for text in ("n d6 >= 7", "2d6 >= n", "n d6 == 7")]
    [1, -1, None]
    """
    coupling = _Coupling(question, name, values)
    # A value that rises may spread more, or less.
    of_body = coupling.steady(question.body) if question.ask == "variance" else coupling.number(question.body)
    if question.given:
        return _joint(of_body, coupling.steady(question.given))
    return of_body
