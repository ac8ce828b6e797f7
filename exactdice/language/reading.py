"""A question in English, with faces spelled out, because dice tools disagree about the notation."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import assert_never

from exactdice.algebra.rationals import Number, written
from exactdice.language.core.vocabulary import FUNCTIONS
from exactdice.language.figures import NO_VALUE
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.syntax.quoting import quoted
from exactdice.language.words import COMPARISONS, STATISTICS, Kind, Relation, Scaling, Sign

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
_SCALINGS = {
    Scaling.TIMES: "times",
    Scaling.DIVIDE: "divided by",
    Scaling.FLOOR_DIVIDE: "divided, rounding down, by",
    Scaling.REMAINDER: "modulo",
}
# The words of these need brackets inside a longer phrase.
_ARITHMETIC = nodes.Sum | nodes.Product | nodes.Power
_BRACKETED = _ARITHMETIC | nodes.If | nodes.And | nodes.Or | nodes.Modifier | nodes.Without | nodes.Let | nodes.Figure
_MOST_SIDES = 1000  # The faces of a larger die are not spelled out.
_MOST_LISTED = 5  # More faces than these are read as a range.


def reading(question: Question, values: Mapping[str, Number], depth: int | None = None) -> str:
    """The question as a sentence. Parameters without a value keep their names.

    >>> from exactdice.language.parsing import parse
    >>> reading(parse("count(n d6, >=5) >= 2"), {"n": 3})
    'the chance that the number of dice showing 5 or 6 among three d6 is at least 2'
    """
    phraser = _Phraser(question, values)
    if question.ask == "probability":
        words = f"the chance that {phraser.words(question.body)}"
    elif question.figure == "value" and isinstance(question.body, nodes.Figure):
        words = phraser.words(question.body)
    else:
        words = f"the {question.measure} of {phraser.number(question.body, bare=True)}"
    if question.given:
        words += f", given that {phraser.words(question.given)}"
    if question.names:
        words += phraser.where(question.names.items())
    if question.rules:
        words += f", with {in_series([f'{text} as {name}' for name, text in question.rules.items()], 'and')}"
    if depth is not None:
        times = "time" if depth == 1 else "times"
        words += f" (cut off at depth {depth}: no die explodes more than {depth} {times})"
    return words


def phrase(question: Question, values: Mapping[str, Number], node: Expression) -> str:
    """One part of a question in words."""
    return _Phraser(question, values).words(node)


def in_series(items: Sequence[str], last: str) -> str:
    """The items as a list in a sentence, with the word `last` before the final one.

    >>> in_series(["1", "2", "3"], "or")
    '1, 2 or 3'
    """
    if len(items) == 1:
        return items[0]
    return f"{', '.join(items[:-1])} {last} {items[-1]}"


class _Phraser:
    """Puts nodes into words. `words` takes any expression; `part` and `number` fit it into a longer phrase."""

    def __init__(self, question: Question, values: Mapping[str, Number]) -> None:
        self.question, self.values = question, values

    def words(self, node: Expression) -> str:
        if isinstance(node, nodes.Percentage):
            return self.question.source[node.at :].partition("%")[0] + "%"
        value = self.constant(node)
        if value is not None:
            return written(value)
        match node:
            case nodes.Literal(number):
                return written(number)
            case nodes.Parameter(name) | nodes.Name(name) | nodes.Local(name):
                return f"{name} holds" if node.kind is Kind.EVENT else name
            case nodes.Call():
                return f"{self.call(node)} holds" if node.kind is Kind.EVENT else self.call(node)
            case nodes.Let(bindings, body):
                return self.words(body) + self.where((binding.name, binding.value) for binding in bindings)
            case nodes.Choice():
                return self.choice(node)
            case nodes.Supplied() | nodes.Candidate():
                return "a given distribution"
            case nodes.Held():
                return "the value that it is handed"
            case nodes.Figure():
                return self.figure(node)
            case nodes.Lookup():
                return self.lookup(node)
            case nodes.LongRun(name, start):
                return f"the state in the long run of {name}, starting from {self.number(start)}"
            case nodes.Streak(pool, condition):
                return f"the longest unbroken series of {self.condition(condition, pool)} among {self.part(pool)}"
            case nodes.Label(text):
                return quoted(text)
            case nodes.TupleOf(members):
                return f"({', '.join(map(self.number, members))})"
            case nodes.Member(whole, index):
                return f"member {index + 1} of {self.part(whole)}"
            case nodes.Sizes(sizes):
                return f"[{', '.join(map(written, sizes))}]"
            case nodes.Dice():
                return self.dice(node)
            case nodes.Keep(pool) | nodes.Drop(pool) | nodes.Reroll(pool) | nodes.Explode(pool):
                before = self.part(pool) if isinstance(pool, nodes.If) else self.words(pool)
                return f"{before}, {self.modifier(node)}"
            case nodes.Group(members):
                return f"the values ({'; '.join(map(self.member, members))})" if members else "no dice"
            case nodes.PoolOf(members):
                return f"a pool of ({'; '.join(map(self.pooled, members))})"
            case nodes.FacesOf(pool):
                return f"the different faces of {self.part(pool)}"
            case nodes.Without(pool, cancelling):
                return f"{self.part(pool)}, less one equal die for each of {self.part(cancelling)}"
            case nodes.Pairs(left, right):
                return f"the pairs, highest with highest, of {self.part(left)} and {self.part(right)}"
            case nodes.Draw(count, pool):
                return f"{self.counted(count)} drawn without replacement from {self.part(pool)}"
            case nodes.Quantifier(every, pool):
                return f"{'each' if every else 'at least one'} of these holds: ({self.events(pool)})"
            case nodes.Power(base, exponent):
                return f"{self.base(base)} to the power {self.number(exponent)}"
            case nodes.Repeat():
                return self.repeat(node)
            case nodes.Statistic("count", pool, nodes.Spans(spans)) if self.are_symbols(spans):
                return f"the number of {self.setting(node)} symbols among {self.part(pool)}"
            case nodes.Statistic(name, pool):
                return STATISTICS[name].phrase.format(pool=self.part(pool), setting=self.setting(node))
            case nodes.Rank():
                return self.rank(node)
            case nodes.Function(name, arguments):
                return FUNCTIONS[name].phrase.format(*map(self.number, arguments))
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
        if isinstance(node, _BRACKETED) and self.constant(node) is None:
            return f"({self.words(node)})"
        return self.words(node)

    def number(self, node: Expression, bare: bool = False) -> str:
        """A node where a number is needed; unless `bare`, it is in brackets if `part` would bracket it."""
        if node.kind is Kind.EVENT:
            return f"(1 if {self.words(node)}, else 0)"
        if isinstance(node, nodes.Let):
            words = self.number(node.body, bare=True) + self.where((one.name, one.value) for one in node.bindings)
            return words if bare else f"({words})"
        words = self.words(node) if bare else self.part(node)
        is_one_die = isinstance(node, nodes.Dice) and self.constant(node.count) == 1
        # The branches of a choice speak of their own totals.
        if node.kind is not Kind.POOL or is_one_die or isinstance(node, nodes.Branching):
            return words
        return f"the total of {words}"

    def counted(self, node: Expression) -> str:
        """A number of things, as a word if it is small."""
        value = self.constant(node)
        if isinstance(value, int) and 0 <= value < len(_COUNTS):
            return _COUNTS[value]
        return self.number(node)

    def where(self, bindings: Iterable[tuple[str, Expression]]) -> str:
        """The clause that says what names stand for. A tuple that is taken apart is read once, under all its names."""
        parts = []
        for name, node in bindings:
            if isinstance(node, nodes.Member) or node is NO_VALUE:
                continue
            if "," in name:
                parts.append(f"({name}) is {self.number(node)}")
            elif node.kind is Kind.POOL:
                parts.append(f"{name} is one roll of {self.words(node)}")
            else:
                parts.append(f"{name} is {self.number(node, bare=True)}")
        return f", where {'; '.join(parts)}"

    def call(self, node: nodes.Call) -> str:
        if not node.arguments:
            return node.name
        return f"{node.name}({', '.join(map(self.part, node.arguments))})"

    def choice(self, node: nodes.Choice) -> str:
        if node.kind is Kind.EVENT:
            options = self.events(nodes.Group(node.options, node.at))
            return f"the {'likeliest' if node.highest else 'least likely'} of ({options}) holds"
        options = "; ".join(map(self.member, node.options))
        return f"whichever has the {'highest' if node.highest else 'lowest'} mean of ({options})"

    def figure(self, node: nodes.Figure) -> str:
        subjects = " and ".join(map(self.number, node.subjects))
        if node.name == "chance":
            words = f"the chance that {self.words(*node.subjects)}"
        elif not node.level:
            words = f"the {node.name} of {subjects}"
        elif self.constant(node.level) == Fraction(1, 2):
            words = f"the median of {subjects}"
        else:
            words = f"the {self.number(node.level)} quantile of {subjects}"
        return f"{words}, given that {self.words(node.given)}" if node.given else words

    def lookup(self, node: nodes.Lookup) -> str:
        branch = self.part if node.kind is Kind.EVENT else self.number
        rows = [f"{branch(case.result)} on {self.condition(case.condition, node.item)}" for case in node.cases]
        if node.otherwise:
            rows.append(f"otherwise {branch(node.otherwise)}")
        return f"the result for {self.number(node.item)} in the table ({'; '.join(rows)})"

    def base(self, node: Expression) -> str:
        """The base of a power, in brackets if it is negative or a fraction."""
        value = self.constant(node)
        is_signed_or_divided = value is not None and (value < 0 or not isinstance(value, int))
        return f"({self.number(node)})" if is_signed_or_divided else self.number(node)

    def member(self, node: Expression | nodes.Face | nodes.For) -> str:
        """One member of a group."""
        if isinstance(node, nodes.For):
            return f"{self.number(node.body)} {self.clauses(node)}"
        if not isinstance(node, nodes.Face):
            return self.number(node, bare=True)
        if self.constant(node.weight) == 1:
            return self.span(node)
        return f"{self.counted(node.weight)} {'of' if node.single else 'each of'} {self.span(node)}"

    def pooled(self, node: Expression | nodes.For) -> str:
        """One member of `pool(...)`, which keeps its dice."""
        if isinstance(node, nodes.For):
            return f"{self.pooled(node.body)} {self.clauses(node)}"
        return self.words(node) if nodes.is_pool(node) else self.number(node)

    def events(self, pool: Expression) -> str:
        if not isinstance(pool, nodes.Group | nodes.PoolOf):
            return self.words(pool)
        parts = []
        for member in pool.members:
            if isinstance(member, nodes.For):
                parts.append(f"{self.part(member.body)}, {self.clauses(member)}")
            elif isinstance(member, nodes.Face):
                parts.append(self.member(member))
            else:
                parts.append(self.words(member))
        return "; ".join(parts)

    def clauses(self, node: nodes.For) -> str:
        parts = []
        for clause in node.clauses:
            if isinstance(clause, nodes.Guard):
                parts.append(f"such that {self.part(clause.event)}")
            else:
                names = ", ".join(clause.names)
                shown = f"({names})" if len(clause.names) > 1 else names
                parts.append(f"for each {shown} among {self.source(clause.source)}")
        return " ".join(parts)

    def source(self, node: Expression | nodes.Spans | nodes.Runs | nodes.Subsets) -> str:
        if isinstance(node, nodes.Spans):
            return in_series([self.span(span) for span in node.spans], "and")
        if isinstance(node, nodes.Runs):
            return f"the runs of {self.part(node.pool)}"
        if isinstance(node, nodes.Subsets):
            size = self.counted(node.size) if node.size else "any number"
            return f"the choices of {size} of {self.part(node.pool)}"
        return self.part(node)

    def dice(self, node: nodes.Dice) -> str:
        if any(isinstance(part, nodes.Dice | nodes.Name | nodes.Call) for part in node.count.walk()):
            return f"as many {self.die(node.sides, 'dice')} as {self.number(node.count)}"
        noun = "die" if self.constant(node.count) == 1 else "dice"
        return f"{self.counted(node.count)} {self.die(node.sides, noun)}"

    def die(self, sides: Expression | nodes.Faces | nodes.Defined, noun: str) -> str:
        if isinstance(sides, nodes.Defined):
            return f"{self.call(sides.call)} {noun}"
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
        if not isinstance(pool, nodes.Dice) or isinstance(pool.sides, nodes.Defined):
            return ()
        if isinstance(pool.sides, nodes.Faces):
            return (-1, 0, 1) if pool.sides.fudge else ()
        sides = self.constant(pool.sides)
        return range(1, sides + 1) if isinstance(sides, int) and sides <= _MOST_SIDES else ()

    def condition(self, condition: nodes.Condition, pool: Expression) -> str:
        """A condition as the faces that meet it, where they are known: `>=5` on a d6 is "5 or 6"."""
        if isinstance(condition, nodes.Spans):
            return self.spans(condition)
        bound, holds = self.constant(condition.bound), COMPARISONS[condition.relation]
        met = []
        if bound is not None:
            met = [written(face) for face in self.faces_of(pool) if holds(face, bound)]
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
                how_often = "once" if once else "until it no longer shows"
                return f"rerolling {self.condition(condition, pool)} {how_often}"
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

    def are_symbols(self, spans: Iterable[nodes.Span]) -> bool:
        return all(isinstance(span.low, nodes.Label) for span in spans)

    def setting(self, node: nodes.Statistic) -> str:
        if node.setting is None:
            return ""
        if isinstance(node.setting, nodes.Condition):
            return self.condition(node.setting, node.pool)
        return self.counted(node.setting)

    def rank(self, node: nodes.Rank) -> str:
        if isinstance(node.pool, nodes.Group) and node.pool.members:
            among = in_series([self.ranked(member) for member in node.pool.members], "and")
        else:
            among = self.part(node.pool)
        place = self.constant(node.place)
        if isinstance(place, int) and 0 < place < len(_ORDINALS):
            return f"the {_ORDINALS[place]}{node.end} of {among}"
        return f"die number {self.number(node.place)}, from the {node.end}, of {among}"

    def ranked(self, member: Expression | nodes.Face | nodes.For) -> str:
        return f"({self.member(member)})" if isinstance(member, nodes.Face | nodes.For) else self.number(member)

    def product(self, node: nodes.Product) -> str:
        match node:
            case nodes.Product([nodes.Literal(int(above)), nodes.Literal(int(below))], [Scaling.DIVIDE]):
                return f"{written(above)}/{written(below)}"
        first, *others = node.factors
        parts = [f"{_SCALINGS[scaling]} {self.number(factor)}" for scaling, factor in zip(node.scalings, others)]
        return " ".join([self.number(first), *parts])
