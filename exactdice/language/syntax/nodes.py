"""The nodes of the syntax tree.

The parser leaves the kind of a name, a call, a choice, an `if` and a bracket as ANY, and resolving fills it in.

To add one, write its class and name it in the unions at the end. mypy then lists every `match` that it has not reached.
They are not dataclasses, because making so many of those takes longer than most questions take to answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

from exactdice.algebra.rationals import Number
from exactdice.language.scopes import Declared, Names
from exactdice.language.words import End, Kind, Relation, Scaling, Sign


class Node:
    """A piece of a question. A node equals only itself, because `d6` written twice is two rolls."""

    kind: Kind  # Only expressions have one.
    at: int  # The place in the text, for the caret under an error.

    def children(self) -> list[Node]:
        """The nodes directly inside this one, each once, in the order of the fields."""
        children: list[Node] = []
        for value in self.__dict__.values():
            if isinstance(value, Node):
                if value not in children:
                    children.append(value)
            elif type(value) is tuple and value and isinstance(value[0], Node):
                children += value
        return children

    def walk(self) -> Iterator[Node]:
        """This node and all inside it. A name is not followed to its roll."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children())

    def own_parts(self) -> Iterator[Node]:
        """Like `walk`, without what a figure averages over, and the names that only a figure reads."""
        waiting: list[Node] = [self]
        while waiting:
            node = waiting.pop()
            yield node
            if isinstance(node, Figure):
                waiting += filter(None, [node.level])
            elif not isinstance(node, Binding) or not node.is_for_figures:
                waiting += reversed(node.children())

    def with_children(self, change: Callable[[Node], Node]) -> Self:
        """A copy in which `change` has replaced each child."""
        changed = {child: change(child) for child in self.children()}

        def replaced(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(replaced, value))
            return changed[value] if isinstance(value, Node) else value

        return type(self)(**{field: replaced(value) for field, value in vars(self).items()})


# The parts that cannot stand alone.


class Face(Node):
    """`6`, `0..9` or `6:2` in a list of faces. For a single face, `high` is the very node that `low` is."""

    __match_args__ = ("low", "high", "weight")

    def __init__(self, low: Expression, high: Expression, weight: Expression, at: int) -> None:
        self.low, self.high, self.weight, self.at = low, high, weight, at

    @property
    def single(self) -> bool:
        return self.low is self.high


class Faces(Node):
    """The `{1,2,2,3}` of a die, or the `F` of `dF`."""

    __match_args__ = ("faces", "fudge")

    def __init__(self, faces: tuple[Face, ...], fudge: bool, at: int) -> None:
        self.faces, self.fudge, self.at = faces, fudge, at


class Span(Node):
    """`1..2` or `5` in a condition. For a single value, `high` is the very node that `low` is."""

    __match_args__ = ("low", "high")

    def __init__(self, low: Expression, high: Expression, at: int) -> None:
        self.low, self.high, self.at = low, high, at

    @property
    def single(self) -> bool:
        return self.low is self.high


class Spans(Node):
    """The condition `6`, `1..2` or `[1,5..6]`."""

    __match_args__ = ("spans",)

    def __init__(self, spans: tuple[Span, ...], at: int) -> None:
        self.spans, self.at = spans, at

    @property
    def numbers(self) -> list[Expression]:
        """The low end and the high end of each span."""
        return [end for span in self.spans for end in (span.low, span.high)]


class Threshold(Node):
    """The condition `>=5`."""

    __match_args__ = ("relation", "bound")

    def __init__(self, relation: Relation, bound: Expression, at: int) -> None:
        self.relation, self.bound, self.at = relation, bound, at

    @property
    def numbers(self) -> list[Expression]:
        return [self.bound]


class Defined(Node):
    """The `red` of `3 red`: a die whose faces are the outcomes of a definition."""

    __match_args__ = ("call",)

    def __init__(self, call: Call, at: int) -> None:
        self.call, self.at = call, at


class Runs(Node):
    """`runs(p)`, after the `in` of a `for`: a pool for each longest run of consecutive faces, with each face once."""

    __match_args__ = ("pool",)

    def __init__(self, pool: Expression, at: int) -> None:
        self.pool, self.at = pool, at


class Subsets(Node):
    """`subsets(p, 2)` or `subsets(p)`, after the `in` of a `for`: a pool for each choice of the dice."""

    __match_args__ = ("pool", "size")

    def __init__(self, pool: Expression, size: Expression | None, at: int) -> None:
        self.pool, self.size, self.at = pool, size, at


class Loop(Node):
    """`for x in p`. With several names, each value is taken apart. Spans are `1..10` or `['c', 'h']`."""

    __match_args__ = ("names", "source")

    def __init__(self, names: tuple[str, ...], source: Expression | Spans | Runs | Subsets, at: int) -> None:
        self.names, self.source, self.at = names, source, at


class Guard(Node):
    """The `if x > 1` after a `for`."""

    __match_args__ = ("event",)

    def __init__(self, event: Expression, at: int) -> None:
        self.event, self.at = event, at


class For(Node):
    """`body for ... if ... for ...`, as a member of a group or pool. The first clause is a Loop."""

    __match_args__ = ("body", "clauses")

    def __init__(self, body: Expression, clauses: tuple[Loop | Guard, ...], at: int) -> None:
        self.body, self.clauses, self.at = body, clauses, at


class Case(Node):
    """`7..9: 'weak'` in a `lookup`."""

    __match_args__ = ("condition", "result")

    def __init__(self, condition: Condition, result: Expression, at: int) -> None:
        self.condition, self.result, self.at = condition, result, at


class Binding(Node):
    """`r = d20;` inside brackets."""

    __match_args__ = ("name", "value")

    def __init__(self, name: str, value: Expression, at: int, is_for_figures: bool = False) -> None:
        self.name, self.value, self.at, self.is_for_figures = name, value, at, is_for_figures


class Definition(Node):
    """`def name(a, b) = body;`."""

    __match_args__ = ("name", "parameters", "body")

    def __init__(self, name: str, parameters: tuple[str, ...], body: Expression, at: int) -> None:
        self.name, self.parameters, self.body, self.at = name, parameters, body, at


# Pools.


class Dice(Node):
    """`3d6`, `2d{1,2,2,3}` or `3 red`."""

    kind = Kind.POOL
    __match_args__ = ("count", "sides")

    def __init__(self, count: Expression, sides: Expression | Faces | Defined, at: int) -> None:
        self.count, self.sides, self.at = count, sides, at


class Keep(Node):
    """`4d6kh3`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "end", "amount")

    def __init__(self, pool: Expression, end: End, amount: Expression, at: int) -> None:
        self.pool, self.end, self.amount, self.at = pool, end, amount, at

    @property
    def word(self) -> str:
        return "kh" if self.end is End.HIGHEST else "kl"


class Drop(Node):
    """`4d6dl1`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "end", "amount")

    def __init__(self, pool: Expression, end: End, amount: Expression, at: int) -> None:
        self.pool, self.end, self.amount, self.at = pool, end, amount, at

    @property
    def word(self) -> str:
        return "dh" if self.end is End.HIGHEST else "dl"


class Reroll(Node):
    """`2d6ro1` or `2d6rr1`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "condition", "once")

    def __init__(self, pool: Expression, condition: Condition, once: bool, at: int) -> None:
        self.pool, self.condition, self.once, self.at = pool, condition, once, at

    @property
    def word(self) -> str:
        return "ro" if self.once else "rr"


class Explode(Node):
    """`3d6!` or `3d6!!>=5`. With no condition, the top face explodes."""

    kind = Kind.POOL
    __match_args__ = ("pool", "condition", "compound")

    def __init__(self, pool: Expression, condition: Condition | None, compound: bool, at: int) -> None:
        self.pool, self.condition, self.compound, self.at = pool, condition, compound, at

    @property
    def word(self) -> str:
        return "!!" if self.compound else "!"


class Group(Node):
    """`{d8, 2d6}`: one value for each member. A Face is `1..13:4`, so many copies of each of its values."""

    kind = Kind.POOL
    __match_args__ = ("members",)

    def __init__(self, members: tuple[Expression | Face | For, ...], at: int) -> None:
        self.members, self.at = members, at


class PoolOf(Node):
    """`pool(d8, 2d6)`: all the dice of its members."""

    kind = Kind.POOL
    __match_args__ = ("members",)

    def __init__(self, members: tuple[Expression | For, ...], at: int) -> None:
        self.members, self.at = members, at


class Repeat(Node):
    """`repeat(6, 4d6kh3)`."""

    kind = Kind.POOL
    __match_args__ = ("count", "body")

    def __init__(self, count: Expression, body: Expression, at: int) -> None:
        self.count, self.body, self.at = count, body, at

    @property
    def shared_rolls(self) -> list[str]:
        """The named rolls in the body, which are the same in every repeat."""
        names = [node.name for node in self.body.own_parts() if isinstance(node, Name) and node.rolled]
        return list(dict.fromkeys(names))

    @property
    def rolls_afresh(self) -> bool:
        """Whether the body has dice of its own, or a definition that may have."""
        return any(isinstance(node, Dice | Reroll | Explode | Draw | Call | LongRun) for node in self.body.own_parts())


class Supplied(Node):
    """The body of a definition that a caller gave as a Distribution: one die with that law.

    The weights are by outcome as Python has it. An endless law has none, and only the engine can read its `law`.
    """

    kind = Kind.POOL
    __match_args__ = ("weights", "law")

    def __init__(self, weights: Mapping[Any, int] | None, law: object, at: int) -> None:
        self.weights, self.law, self.at = weights, law, at


class Candidate(Node):
    """The body of a definition that `find` varies: one die, whose faces are the value of a parameter."""

    kind = Kind.POOL
    __match_args__ = ("faces",)

    def __init__(self, faces: Parameter, at: int) -> None:
        self.faces, self.at = faces, at


class FacesOf(Node):
    """`faces(p)`."""

    kind = Kind.POOL
    __match_args__ = ("pool",)

    def __init__(self, pool: Expression, at: int) -> None:
        self.pool, self.at = pool, at


class Without(Node):
    """`a without b`."""

    kind = Kind.POOL
    __match_args__ = ("pool", "cancelling")

    def __init__(self, pool: Expression, cancelling: Expression, at: int) -> None:
        self.pool, self.cancelling, self.at = pool, cancelling, at


class Pairs(Node):
    """`pairs(a, b)`: a pool of tuples."""

    kind = Kind.POOL
    __match_args__ = ("left", "right")

    def __init__(self, left: Expression, right: Expression, at: int) -> None:
        self.left, self.right, self.at = left, right, at


class Draw(Node):
    """`draw(5, p)`."""

    kind = Kind.POOL
    __match_args__ = ("count", "pool")

    def __init__(self, count: Expression, pool: Expression, at: int) -> None:
        self.count, self.pool, self.at = count, pool, at


# Labels and tuples.


class Label(Node):
    kind = Kind.LABEL
    __match_args__ = ("text",)

    def __init__(self, text: str, at: int) -> None:
        self.text, self.at = text, at


class TupleOf(Node):
    """`(a, b)`. A member that is a pool stands for its total."""

    kind = Kind.TUPLE
    __match_args__ = ("members",)

    def __init__(self, members: tuple[Expression, ...], at: int) -> None:
        self.members, self.at = members, at


class Member(Node):
    """One member, counted from 0, of a tuple that must have `length` of them.

    `a, b = t;` is held as a name `a, b` for t, and then a name for each Member of that.
    """

    __match_args__ = ("whole", "index", "length", "kind")

    def __init__(self, whole: Expression, index: int, length: int, kind: Kind, at: int) -> None:
        self.whole, self.index, self.length, self.kind = whole, index, length, kind
        self.at = at


# Numbers and patterns.


class Literal(Node):
    kind = Kind.NUMBER
    __match_args__ = ("value",)

    def __init__(self, value: Number, at: int) -> None:
        self.value, self.at = value, at


class Percentage(Literal):
    """`60%`, whose value is 3/5."""


class Parameter(Node):
    kind = Kind.NUMBER
    __match_args__ = ("name",)

    def __init__(self, name: str, at: int) -> None:
        self.name, self.at = name, at


class Word(Parameter):
    """A word that the text declares somewhere. Only the parser makes one, and resolving says what it means there."""

    kind = Kind.ANY


class Sizes(Node):
    """The pattern `[3,2]`."""

    kind = Kind.PATTERN
    __match_args__ = ("sizes",)

    def __init__(self, sizes: tuple[int, ...], at: int) -> None:
        self.sizes, self.at = sizes, at


class WrittenSizes(Sizes):
    """A pattern as the parser finds it. Resolving checks that its parts are sizes."""

    def __init__(self, parts: tuple[Expression, ...], at: int) -> None:
        self.parts, self.at = parts, at


class Statistic(Node):
    """`kind(5d6)`, `count(5d6, >=5)` or `5d10cs>=8`. Its name is a key of `words.STATISTICS`."""

    __match_args__ = ("name", "pool", "setting", "kind")

    def __init__(
        self, name: str, pool: Expression, setting: Expression | Condition | None, kind: Kind, at: int
    ) -> None:
        self.name, self.pool, self.setting, self.kind = name, pool, setting, kind
        self.at = at


class Rank(Node):
    """`highest(5d6, 2)`; also `max` and `min`, whose place is 1."""

    kind = Kind.NUMBER
    __match_args__ = ("pool", "end", "place", "word")

    def __init__(self, pool: Expression, end: End, place: Expression, word: str, at: int) -> None:
        self.pool, self.end, self.place, self.word, self.at = pool, end, place, word, at


class Streak(Node):
    """`streak(20d6, 6)`. If its dice have a name, the one member of `named` is what that name stands for.

    If its condition then reads the name of a `for`, `each` has the values of that name.
    """

    kind = Kind.NUMBER
    __match_args__ = ("pool", "condition")

    def __init__(
        self,
        pool: Expression,
        condition: Condition,
        named: list[Expression],
        each: dict[str, list[Expression]],
        at: int,
    ) -> None:
        self.pool, self.condition, self.named, self.each, self.at = pool, condition, named, each, at


class Figure(Node):
    """`mean(x given y)`, `chance(...)` and the like. Only a quantile and a median have a `level`.

    Resolving gives it the names in its `scope`, and those among them that it `reads`.
    """

    kind = Kind.NUMBER
    __match_args__ = ("name", "subjects", "given", "level")

    def __init__(
        self,
        name: str,
        subjects: tuple[Expression, ...],
        given: Expression | None,
        level: Expression | None,
        at: int,
        end: int,
        scope: Names | None = None,
        reads: frozenset[Declared] = frozenset(),
    ) -> None:
        self.name, self.subjects, self.given, self.level = name, subjects, given, level
        self.at, self.end, self.scope, self.reads = at, end, scope or {}, reads


class Function(Node):
    """`floor(d6 / 2)`. Its name is a key of the core's `FUNCTIONS`."""

    kind = Kind.NUMBER
    __match_args__ = ("name", "arguments")

    def __init__(self, name: str, arguments: tuple[Expression, ...], at: int) -> None:
        self.name, self.arguments, self.at = name, arguments, at


class Sum(Node):
    """`a + b - c` or `-a`, with a sign before each term."""

    kind = Kind.NUMBER
    __match_args__ = ("terms", "signs")

    def __init__(self, terms: tuple[Expression, ...], signs: tuple[Sign, ...], at: int) -> None:
        self.terms, self.signs, self.at = terms, signs, at


class Product(Node):
    """`a * b / c`, with a scaling before each factor but the first."""

    kind = Kind.NUMBER
    __match_args__ = ("factors", "scalings")

    def __init__(self, factors: tuple[Expression, ...], scalings: tuple[Scaling, ...], at: int) -> None:
        self.factors, self.scalings, self.at = factors, scalings, at


class Power(Node):
    """`a ^ b`."""

    kind = Kind.NUMBER
    __match_args__ = ("base", "exponent")

    def __init__(self, base: Expression, exponent: Expression, at: int) -> None:
        self.base, self.exponent, self.at = base, exponent, at


# Events.


class Quantifier(Node):
    """`all(...)` if `every`, else `any(...)`, over a pool of events."""

    kind = Kind.EVENT
    __match_args__ = ("every", "pool")

    def __init__(self, every: bool, pool: Expression, at: int) -> None:
        self.every, self.pool, self.at = every, pool, at


class Compare(Node):
    """`3 <= 2d6 <= 5`, with a relation between each side and the next."""

    kind = Kind.EVENT
    __match_args__ = ("sides", "relations")

    def __init__(self, sides: tuple[Expression, ...], relations: tuple[Relation, ...], at: int) -> None:
        self.sides, self.relations, self.at = sides, relations, at


class In(Node):
    """`2d6 in [7,11]`."""

    kind = Kind.EVENT
    __match_args__ = ("item", "condition")

    def __init__(self, item: Expression, condition: Spans, at: int) -> None:
        self.item, self.condition, self.at = item, condition, at


class Among(Node):
    """`pattern(5d6) in [[3,2], [4,1]]`."""

    kind = Kind.EVENT
    __match_args__ = ("pattern", "choices")

    def __init__(self, pattern: Expression, choices: tuple[Sizes, ...], at: int) -> None:
        self.pattern, self.choices, self.at = pattern, choices, at


class Not(Node):
    kind = Kind.EVENT
    __match_args__ = ("event",)

    def __init__(self, event: Expression, at: int) -> None:
        self.event, self.at = event, at


class And(Node):
    kind = Kind.EVENT
    __match_args__ = ("events",)

    def __init__(self, events: tuple[Expression, ...], at: int) -> None:
        self.events, self.at = events, at


class Or(Node):
    kind = Kind.EVENT
    __match_args__ = ("events",)

    def __init__(self, events: tuple[Expression, ...], at: int) -> None:
        self.events, self.at = events, at


# Of any kind.


class Name(Node):
    """A use of `r` after `r = ...;`. It is `rolled` if any dice lie behind it."""

    __match_args__ = ("name", "kind", "rolled")

    def __init__(self, name: str, kind: Kind, rolled: bool, at: int) -> None:
        self.name, self.kind, self.rolled, self.at = name, kind, rolled, at


class Local(Node):
    """A use of an argument, of the name of a `for`, or of a name inside brackets. The innermost is meant."""

    __match_args__ = ("name", "kind")

    def __init__(self, name: str, kind: Kind, at: int) -> None:
        self.name, self.kind, self.at = name, kind, at


class Let(Node):
    """`(r = d20; s = r + 1; body)`."""

    __match_args__ = ("bindings", "body", "kind")

    def __init__(self, bindings: tuple[Binding, ...], body: Expression, kind: Kind, at: int) -> None:
        self.bindings, self.body, self.kind, self.at = bindings, body, kind, at


class Call(Node):
    """`score` or `attack(5, 16)`. Its name is a key of the question's definitions."""

    __match_args__ = ("name", "arguments", "kind")

    def __init__(self, name: str, arguments: tuple[Expression, ...], kind: Kind, at: int) -> None:
        self.name, self.arguments, self.kind, self.at = name, arguments, kind, at


class If(Node):
    """`if event then yes else no`. Branches of different kinds are both taken as numbers."""

    __match_args__ = ("event", "yes", "no", "kind")

    def __init__(self, event: Expression, yes: Expression, no: Expression, kind: Kind, at: int) -> None:
        self.event, self.yes, self.no, self.kind = event, yes, no, kind
        self.at = at

    @property
    def branches(self) -> list[Expression]:
        return [self.yes, self.no]


class Lookup(Node):
    """`lookup(2d6, <=6: 'miss', else: 'hit')`."""

    __match_args__ = ("item", "cases", "otherwise", "kind")

    def __init__(
        self, item: Expression, cases: tuple[Case, ...], otherwise: Expression | None, kind: Kind, at: int
    ) -> None:
        self.item, self.cases, self.otherwise, self.kind, self.at = item, cases, otherwise, kind, at

    @property
    def branches(self) -> list[Expression]:
        return [*[case.result for case in self.cases], *filter(None, [self.otherwise])]


class LongRun(Node):
    """`longrun(move, 0)`. Its name is a key of the question's definitions."""

    kind = Kind.VALUE
    __match_args__ = ("name", "start")

    def __init__(self, name: str, start: Expression, at: int) -> None:
        self.name, self.start, self.at = name, start, at


class Held(Node):
    """What a figure is handed, if that is no number. Only the engine can read its `meaning`."""

    __match_args__ = ("meaning", "kind")

    def __init__(self, meaning: object, kind: Kind, at: int) -> None:
        self.meaning, self.kind, self.at = meaning, kind, at


class Choice(Node):
    """`maximize(...)` if `highest`, else `minimize(...)`. Each option has its text, for a strategy to name it by."""

    __match_args__ = ("options", "highest", "texts", "kind")

    def __init__(
        self, options: tuple[Expression | For, ...], highest: bool, texts: tuple[str, ...], kind: Kind, at: int
    ) -> None:
        self.options, self.highest, self.texts, self.kind = options, highest, texts, kind
        self.at = at


Condition = Spans | Threshold
RollAgain = Reroll | Explode
Modifier = Keep | Drop | RollAgain
Pool = Dice | Modifier | Group | PoolOf | Repeat | Supplied | Candidate | FacesOf | Without | Pairs | Draw
Branching = If | Lookup
Use = Call | LongRun  # Of a definition.
OfAnyKind = Name | Local | Let | Call | Branching | Choice | LongRun | Held
Event = Compare | In | Among | Not | And | Or | Quantifier
Computed = Statistic | Rank | Streak | Figure | Function | Sum | Product | Power
Value = Literal | Parameter | Label | TupleOf | Member | Sizes | Computed
Expression = Pool | OfAnyKind | Event | Value

_MAYBE_POOLS = (Kind.POOL, Kind.ANY)


def is_pool(node: Expression) -> bool:
    return node.kind is Kind.POOL


def may_be_pool(kind: Kind) -> bool:
    return kind in _MAYBE_POOLS
