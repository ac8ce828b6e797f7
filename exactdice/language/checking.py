"""The mistakes that show from the kinds alone, such as a label where a number is needed.

Only what is sure to be wrong is refused here. Evaluation checks the rest, on the rolls that reach it.
"""

from collections.abc import Sequence

from exactdice.errors import DiceError, pointing_at
from exactdice.language.core.vocabulary import FUNCTIONS
from exactdice.language.syntax import nodes, quoting
from exactdice.language.syntax.nodes import Expression, Node
from exactdice.language.syntax.outline import WORD
from exactdice.language.words import EQUALITIES, STATISTICS, Kind

_MAYBE_EVENTS = frozenset([Kind.EVENT, Kind.VALUE, Kind.ANY])
_NO_NUMBERS = frozenset([Kind.LABEL, Kind.TUPLE, Kind.PATTERN])
_MAYBE_SYMBOLS = (Kind.LABEL, Kind.VALUE, Kind.NUMBER)


class Checks:
    def __init__(self, source: str, may_have_labels: bool) -> None:
        self.source, self.may_have_labels = source, may_have_labels

    def error(self, at: int, problem: str, hint: str = "") -> DiceError:
        return pointing_at(self.source, at, problem, hint)

    def node(self, node: Node) -> None:
        """Check the children of a node, whose kinds are known. The commonest nodes come first."""
        match node:
            case nodes.Dice(count, sides):
                self.number(count, "a count of dice")
                if not isinstance(sides, nodes.Faces | nodes.Defined):
                    self.number(sides, "a count of sides")
            case nodes.Statistic():
                self._statistic(node)
            case nodes.Span(low, high) | nodes.Face(low, high):
                self._ends(low, high)
                if isinstance(node, nodes.Face):
                    self.number(node.weight, "`:`")
            case nodes.Compare():
                self._comparison(node)
            case nodes.Sum((term,), (sign,)):
                self.number(term, f"`{sign}`")
            case nodes.Sum(operands, (_, *operators)) | nodes.Product(operands, operators):
                self._arithmetic(operands, operators)
            case nodes.Keep(pool, _, amount) | nodes.Drop(pool, _, amount):
                self.pool(pool, node.word)
                self.number(amount, "a keep or a drop")
            case nodes.Reroll(pool) | nodes.Explode(pool):
                self.pool(pool, node.word)
            case nodes.Threshold(relation, bound):
                self.value(bound)
                if relation not in EQUALITIES and bound.kind is Kind.LABEL:
                    raise self.not_a_number(bound, f"`{relation}`")
            case nodes.Rank():
                self._rank(node)
            case nodes.If() | nodes.Lookup():
                if isinstance(node, nodes.If):
                    self.event(node.event, "if")
                if node.kind in (Kind.NUMBER, Kind.VALUE):
                    self._values(node.branches)
            case nodes.And(events) | nodes.Or(events):
                for event in events:
                    self.event(event, "and" if isinstance(node, nodes.And) else "or")
            case nodes.Not(event):
                self.event(event, "not")
            case nodes.Guard(event):
                self.event(event, "if")
            case nodes.Group(members) | nodes.PoolOf(members) | nodes.TupleOf(members):
                self._values(members)
            case nodes.For(body) | nodes.In(body):
                self.value(body)
            case _:
                self._rarer(node)

    def _rarer(self, node: Node) -> None:
        match node:
            case nodes.Function(name, arguments):
                wanted = FUNCTIONS[name].arguments
                if len(arguments) != wanted:
                    raise self.error(node.at, takes(name, wanted, len(arguments)))
                for argument in arguments:
                    self.number(argument, f"`{name}`")
            case nodes.Figure():
                self.figure(node)
            case nodes.Streak(pool):
                self.pool(pool, "streak")
            case nodes.LongRun(_, start):
                self.value(start)
            case nodes.Power(base, exponent):
                self.number(base, "`^`")
                self.number(exponent, "`^`")
            case nodes.Repeat(count, body):
                self.number(count, "`repeat`")
                self.value(body)
            case nodes.Draw(count, pool):
                self.number(count, "`draw`")
                self.pool(pool, "draw")
            case nodes.FacesOf(pool):
                self.pool(pool, "faces")
            case nodes.Runs(pool):
                self.pool(pool, "runs")
            case nodes.Subsets(pool, size):
                self.pool(pool, "subsets")
                if size:
                    self.number(size, "the size of a subset")
            case nodes.Without(left, right) | nodes.Pairs(left, right):
                for side in (left, right):
                    self.pool(side, "pairs" if isinstance(node, nodes.Pairs) else "without")
            case nodes.Loop(_, source) if not isinstance(source, nodes.Spans | nodes.Runs | nodes.Subsets):
                self.pool(source, "for")
            case nodes.Among(pattern, choices) if pattern.kind not in (Kind.PATTERN, Kind.ANY):
                self._values(choices)
            case nodes.Choice(options):
                for option in options:
                    self.number(body_of(option), f"`{self._word_at(node)}`")
            case nodes.Quantifier(every, nodes.PoolOf(members)):
                for event in map(body_of, members):
                    if not nodes.is_pool(event):
                        self.event(event, "all" if every else "any")

    def _word_at(self, node: Node) -> str:
        word = WORD.match(self.source, node.at)
        assert word
        return word[0].lower()

    # What is wanted of an expression.

    def value(self, node: Expression) -> None:
        if node.kind is Kind.PATTERN:
            raise self.error(node.at, "a pattern is not a number", "compare it, as in `pattern(5d6) == [3,2]`")

    def _values(self, members: Sequence[Node]) -> None:
        for member in members:
            if not isinstance(member, nodes.Face | nodes.For):
                self.value(member)  # type: ignore[arg-type]

    def number(self, node: Expression, user: str) -> None:
        if node.kind in _NO_NUMBERS:
            self.value(node)
            raise self.not_a_number(node, user)

    def not_a_number(self, node: Expression, user: str) -> DiceError:
        what = f"the label {quoting.quoted(node.text)}" if isinstance(node, nodes.Label) else f"a {node.kind}"
        if node.kind is Kind.TUPLE:
            hint = "take it apart first, as in `a, b = t; a + b`"
        else:
            hint = "labels have `==`, `!=` and `in`, and `count(p, 'hit')` counts them"
        return self.error(node.at, f"{user} needs a number, and this is {what}", hint)

    def pool(self, node: Expression, user: str) -> None:
        if not nodes.may_be_pool(node.kind):
            hint = "join dice with `pool(2d6, d8)`, or values with `{2d6 + 1, d8}`"
            raise self.error(node.at, f"`{user}` needs a pool of dice, and this is a single {node.kind}", hint)

    def event(self, node: Expression, user: str) -> None:
        if node.kind not in _MAYBE_EVENTS:
            raise self.error(node.at, f"`{user}` needs an event, and this is a {node.kind}", "compare it: `... >= 1`")

    def tuple_of(self, length: int, value: Expression) -> list[Kind]:
        """The kinds of the members of a value that is taken apart."""
        problem = f"this is taken apart into {length} names, so it must be a tuple of {length}"
        if isinstance(value, nodes.Literal) or value.kind in (Kind.EVENT, Kind.PATTERN, Kind.LABEL):
            raise self.error(value.at, problem)
        while isinstance(value, nodes.Let):
            value = value.body
        if not isinstance(value, nodes.TupleOf):
            return [Kind.VALUE] * length
        if len(value.members) != length:
            raise self.error(value.at, f"{problem}, not of {len(value.members)}")
        return [Kind.VALUE if nodes.may_be_pool(member.kind) else member.kind for member in value.members]

    def sizes(self, written: nodes.WrittenSizes) -> tuple[int, ...]:
        sizes = []
        for part in written.parts:
            if not isinstance(part, nodes.Literal) or not isinstance(part.value, int) or part.value < 1:
                problem = "a pattern lists the sizes of matching sets as whole numbers from 1, such as [3,2]"
                raise self.error(written.at, problem)
            sizes.append(part.value)
        if sizes != sorted(sizes, reverse=True):
            raise self.error(written.at, "a pattern lists its largest set first", "for a full house, write [3,2]")
        return tuple(sizes)

    # Single nodes.

    def figure(self, node: nodes.Figure) -> None:
        for subject in node.subjects:
            if node.name == "chance":
                self.event(subject, "chance")
            else:
                self.number(subject, f"a {node.name}")
        if node.given:
            self.event(node.given, "given")
        if node.level:
            self.number(node.level, "the level of a quantile")

    def _ends(self, low: Expression, high: Expression) -> None:
        if low is high:
            self.value(low)
        else:
            self.number(low, "a range")
            self.number(high, "a range")

    def _statistic(self, node: nodes.Statistic) -> None:
        name, pool = node.name, node.pool
        counts_symbols = name == "count" and self.may_have_labels and pool.kind in _MAYBE_SYMBOLS
        if not counts_symbols or isinstance(pool, nodes.Literal):
            self.pool(pool, name)
        if node.setting and not isinstance(node.setting, nodes.Condition):
            self.number(node.setting, f"the {STATISTICS[name].takes} for `{name}`")

    def _rank(self, node: nodes.Rank) -> None:
        word = node.word
        self.pool(node.pool, word)
        self.number(node.place, f"the rank for `{word}`")
        if isinstance(node.pool, nodes.Group) and node.pool.at == node.at:
            for member in node.pool.members:
                if isinstance(member, nodes.Label):
                    raise self.not_a_number(member, f"`{word}`")

    def _comparison(self, node: nodes.Compare) -> None:
        kinds = {side.kind for side in node.sides}
        for relation, left, right in zip(node.relations, node.sides, node.sides[1:]) if Kind.LABEL in kinds else ():
            for side in (left, right):
                if relation not in EQUALITIES and side.kind is Kind.LABEL:
                    raise self.not_a_number(side, f"`{relation}`")
        if Kind.PATTERN in kinds and not kinds <= {Kind.PATTERN, Kind.ANY}:
            hint = "write `pattern(5d6) == [3,2]`, or `2d6 in [7,11]`"
            raise self.error(node.sides[1].at, "a pattern can only be compared with a pattern", hint)

    def _arithmetic(self, operands: Sequence[Expression], operators: Sequence[str]) -> None:
        """Refuse a tuple, and a label that is not joined to symbols by `+` or repeated by `*`."""
        if _NO_NUMBERS.isdisjoint([operand.kind for operand in operands]):
            return
        self._values(operands)
        label: Expression | None = None  # The first, which makes all that follows it symbols.
        for operand, operator in zip(operands, [operators[0], *operators]):
            if operand.kind is Kind.TUPLE:
                raise self.not_a_number(operand, f"`{operator}`")
            is_label = operand.kind is Kind.LABEL
            if label and is_label and operator == "*":
                raise self.not_a_number(operand, "`*` after a label")
            if is_label:
                label = label or operand
            if label and operator not in ("+", "*"):
                raise self.not_a_number(operand if is_label else label, f"`{operator}`")
        adds_number = any(isinstance(operand, nodes.Literal) and operand.value for operand in operands)
        if label and adds_number and "+" in operators:
            raise self.not_a_number(label, "`+` with a number")


def body_of(member: Expression | nodes.For) -> Expression:
    return member.body if isinstance(member, nodes.For) else member


def takes(name: str, wanted: int, given: int) -> str:
    arguments = "1 argument" if wanted == 1 else f"{wanted or 'no'} arguments"
    return f"`{name}` takes {arguments}, and is given {given or 'none'}"
