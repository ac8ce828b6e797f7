"""A question in plain words, with faces spelled out, because dice tools disagree about the notation."""

from collections.abc import Mapping, Sequence
from typing import assert_never

from exactdice.algebra.rationals import Number, written
from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression
from exactdice.syntax.tree import Question
from exactdice.syntax.words import COMPARISONS, STATISTICS, FunctionName, Kind, Relation, Scaling, Sign

_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_ORDINALS = ("", "", "second ", "third ", "fourth ", "fifth ", "sixth ", "seventh ", "eighth ", "ninth ", "tenth ")
_RELATIONS = {
    Relation.EQUAL: "exactly",
    Relation.UNEQUAL: "not",
    Relation.LESS: "less than",
    Relation.AT_MOST: "at most",
    Relation.MORE: "more than",
    Relation.AT_LEAST: "at least",
}
_THRESHOLDS = {
    Relation.EQUAL: "{}",
    Relation.UNEQUAL: "anything but {}",
    Relation.LESS: "less than {}",
    Relation.AT_MOST: "{} or less",
    Relation.MORE: "more than {}",
    Relation.AT_LEAST: "{} or more",
}
_SIGNS = {Sign.PLUS: "plus", Sign.MINUS: "minus"}
_SCALINGS = {Scaling.TIMES: "times", Scaling.DIVIDE: "divided by", Scaling.FLOOR_DIVIDE: "divided, rounding down, by"}
_FUNCTIONS = {
    FunctionName.FLOOR: "{} rounded down",
    FunctionName.CEIL: "{} rounded up",
    FunctionName.ABS: "the absolute value of {}",
}
# The words of these need brackets inside a longer phrase.
_LOOSE = nodes.Sum | nodes.Product | nodes.If | nodes.And | nodes.Or | nodes.Modifier
_MOST_SIDES = 1000  # The faces of a larger die are not spelled out.
_MOST_LISTED = 5  # More faces than these are read as a range.


def reading(question: Question, values: Mapping[str, Number], depth: int | None = None) -> str:
    """The question as a sentence. Parameters without a value keep their names."""
    reader = _Reader(question, values)
    if question.ask == "probability":
        words = f"the chance that {reader.words(question.body)}"
    else:
        words = f"the {question.ask} of {reader.number(question.body, bare=True)}"
    if question.given:
        words += f", given that {reader.words(question.given)}"
    if question.names:
        words += ", where " + "; ".join(f"{name} is {reader.named(node)}" for name, node in question.names.items())
    if depth is not None:
        times = "time" if depth == 1 else "times"
        words += f" (cut off at depth {depth}: no die explodes more than {depth} {times})"
    return words


def phrase(question: Question, values: Mapping[str, Number], node: Expression) -> str:
    """One part of a question in words."""
    return _Reader(question, values).words(node)


def in_series(items: Sequence[str], last: str) -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else items[0]


class _Reader:
    def __init__(self, question: Question, values: Mapping[str, Number]) -> None:
        self.question, self.values = question, values

    def words(self, node: Expression) -> str:
        value = self.constant(node)
        if value is not None:
            return written(value)
        match node:
            case nodes.Literal(number):
                return written(number)
            case nodes.Parameter(name) | nodes.Name(name):
                return f"{name} holds" if node.kind is Kind.EVENT else name
            case nodes.Sizes(sizes):
                return f"[{', '.join(map(written, sizes))}]"
            case nodes.Dice():
                return self.dice(node)
            case nodes.Keep(pool) | nodes.Drop(pool) | nodes.Reroll(pool) | nodes.Explode(pool):
                before = self.part(pool) if isinstance(pool, nodes.If) else self.words(pool)
                return f"{before}, {self.modifier(node)}"
            case nodes.Group(members):
                return f"the values ({'; '.join(self.number(member, bare=True) for member in members)})"
            case nodes.PoolOf(members):
                parts = [self.words(member) if nodes.is_pool(member) else self.number(member) for member in members]
                return f"a pool of ({'; '.join(parts)})"
            case nodes.Repeat():
                return self.repeat(node)
            case nodes.Statistic(name, pool):
                return STATISTICS[name].phrase.format(pool=self.part(pool), setting=self.setting(node))
            case nodes.Rank():
                return self.rank(node)
            case nodes.Function(function, argument):
                return _FUNCTIONS[function].format(self.number(argument))
            case nodes.Sum(terms, signs):
                parts = [f"{_SIGNS[sign]} {self.number(term)}" for sign, term in zip(signs, terms)]
                return " ".join(parts).removeprefix("plus ")
            case nodes.Product():
                return self.product(node)
            case nodes.Compare(sides, relations):
                parts = [f"is {_RELATIONS[sign]} {self.number(side)}" for sign, side in zip(relations, sides[1:])]
                return f"{self.number(sides[0])} {', which '.join(parts)}"
            case nodes.In(item, condition):
                return f"{self.number(item)} is {self.spans(condition)}"
            case nodes.Among(pattern, choices):
                return f"{self.part(pattern)} is {in_series([self.words(choice) for choice in choices], 'or')}"
            case nodes.Not(event):
                return f"it is not so that {self.part(event)}"
            case nodes.And(events):
                return " and ".join(map(self.part, events))
            case nodes.Or(events):
                return " or ".join(map(self.part, events))
            case nodes.If(event, yes, no, kind):
                branch = self.part if kind is Kind.EVENT else self.number
                return f"{branch(yes)} if {self.part(event)}, and otherwise {branch(no)}"
            case _:
                assert_never(node)

    def constant(self, node: Expression) -> Number | None:
        """The value of a number or a parameter, with any minus signs before it."""
        match node:
            case nodes.Literal(value):
                return value
            case nodes.Parameter(name):
                return self.values.get(name)
            case nodes.Sum([term], [Sign.MINUS]):
                inner = self.constant(term)
                return None if inner is None else -inner
        return None

    def part(self, node: Expression) -> str:
        """A node inside a longer phrase."""
        if isinstance(node, _LOOSE) and self.constant(node) is None:
            return f"({self.words(node)})"
        return self.words(node)

    def number(self, node: Expression, bare: bool = False) -> str:
        """A node where a number is needed; in brackets, unless `bare`, if it has loose parts."""
        if node.kind is Kind.EVENT:
            return f"(1 if {self.words(node)}, else 0)"
        words = self.words(node) if bare else self.part(node)
        is_one_die = isinstance(node, nodes.Dice) and self.constant(node.count) == 1
        # The branches of a choice speak of their own totals.
        if node.kind is not Kind.POOL or is_one_die or isinstance(node, nodes.If):
            return words
        return f"the total of {words}"

    def counted(self, node: Expression) -> str:
        """A number of things, as a word if it is small."""
        value = self.constant(node)
        return _COUNTS[value] if isinstance(value, int) and 0 <= value < len(_COUNTS) else self.number(node)

    def named(self, node: Expression) -> str:
        return f"one roll of {self.words(node)}" if node.kind is Kind.POOL else self.number(node, bare=True)

    def dice(self, node: nodes.Dice) -> str:
        if any(isinstance(part, nodes.Dice | nodes.Name) for part in node.count.walk()):
            return f"as many {self.die(node.sides, 'dice')} as {self.number(node.count)}"
        noun = "die" if self.constant(node.count) == 1 else "dice"
        return f"{self.counted(node.count)} {self.die(node.sides, noun)}"

    def die(self, sides: Expression | nodes.Faces, noun: str) -> str:
        if not isinstance(sides, nodes.Faces):
            value = self.constant(sides)
            return f"{noun} with {self.number(sides)} sides" if value is None else f"d{written(value)}"
        if sides.fudge:
            return f"Fudge {noun} (faces -1, 0 and 1)"
        return f"{noun} with faces {in_series([self.face(face) for face in sides.faces], 'and')}"

    def face(self, face: nodes.Face) -> str:
        if self.constant(face.weight) == 1:
            return self.span(face)
        return f"{self.span(face)} (weight {self.number(face.weight, bare=True)})"

    def span(self, span: nodes.Face | nodes.Span) -> str:
        return self.number(span.low) if span.single else f"{self.number(span.low)} to {self.number(span.high)}"

    def spans(self, condition: nodes.Spans) -> str:
        return in_series([self.span(span) for span in condition.spans], "or")

    def faces_of(self, pool: Expression) -> Sequence[Number]:
        """The faces that a pool's dice can show; none, where the text does not make them clear."""
        pool = self.question.named(pool)
        while isinstance(pool, nodes.Modifier):
            if isinstance(pool, nodes.Explode) and pool.compound:
                return ()
            pool = self.question.named(pool.pool)
        if not isinstance(pool, nodes.Dice):
            return ()
        if isinstance(pool.sides, nodes.Faces):
            return (-1, 0, 1) if pool.sides.fudge else ()
        sides = self.constant(pool.sides)
        return range(1, sides + 1) if isinstance(sides, int) and sides <= _MOST_SIDES else ()

    def condition(self, condition: nodes.Condition, pool: nodes.Pool) -> str:
        if isinstance(condition, nodes.Spans):
            return self.spans(condition)
        bound, holds = self.constant(condition.bound), COMPARISONS[condition.relation]
        met = [] if bound is None else [written(face) for face in self.faces_of(pool) if holds(face, bound)]
        if 0 < len(met) <= _MOST_LISTED:
            return in_series(met, "or")
        if met and condition.relation is not Relation.UNEQUAL:
            return f"{met[0]} to {met[-1]}"
        return _THRESHOLDS[condition.relation].format(self.number(condition.bound))

    def modifier(self, node: nodes.Modifier) -> str:
        match node:
            case nodes.Keep(_, end, amount):
                return f"keeping the {end} {self.counted(amount)}"
            case nodes.Drop(_, end, amount):
                return f"dropping the {end} {self.counted(amount)}"
            case nodes.Reroll(pool, condition, once):
                return f"rerolling {self.condition(condition, pool)} {'once' if once else 'until it no longer shows'}"
            case nodes.Explode():
                met = self.exploding_faces(node)
                return f"compounding on {met}" if node.compound else f"exploding on {met} into extra dice"
            case _:
                assert_never(node)

    def exploding_faces(self, node: nodes.Explode) -> str:
        if node.condition:
            return self.condition(node.condition, node.pool)
        faces = self.faces_of(node.pool)
        return written(faces[-1]) if faces else "the top face"

    def repeat(self, node: nodes.Repeat) -> str:
        count, body = self.counted(node.count), self.number(node.body, bare=True)
        just_one = self.constant(node.count) == 1
        if not node.rolls_afresh:
            return f"{count} {'copy' if just_one else 'copies'} of the one value ({body})"
        if shared := node.shared_rolls:
            sharing = f"with the same {in_series(shared, 'and')} in each, and its own dice rolled afresh"
            return f"{count} {'value' if just_one else 'values'} of ({body}, {sharing})"
        return f"{count} separate rolls of ({body})"

    def setting(self, node: nodes.Statistic) -> str:
        if node.setting is None:
            return ""
        if isinstance(node.setting, nodes.Condition):
            return self.condition(node.setting, node.pool)
        return self.counted(node.setting)

    def rank(self, node: nodes.Rank) -> str:
        if isinstance(node.pool, nodes.Group):
            among = in_series([self.number(member) for member in node.pool.members], "and")
        else:
            among = self.part(node.pool)
        place = self.constant(node.place)
        if isinstance(place, int) and 0 < place < len(_ORDINALS):
            return f"the {_ORDINALS[place]}{node.end} of {among}"
        return f"die number {self.number(node.place)}, from the {node.end}, of {among}"

    def product(self, node: nodes.Product) -> str:
        match node:
            case nodes.Product([nodes.Literal(int(above)), nodes.Literal(int(below))], [Scaling.DIVIDE]):
                return f"{written(above)}/{written(below)}"
        first, *others = node.factors
        parts = [f"{_SCALINGS[scaling]} {self.number(factor)}" for scaling, factor in zip(node.scalings, others)]
        return " ".join([self.number(first), *parts])
