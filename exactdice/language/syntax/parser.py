"""From text to a syntax tree, by precedence climbing. docs/notation.md gives the grammar.

It is written by hand because blanks matter (`d6!>=5` is not `d6! >= 5`), words split (`nd6kh3`), and a parser
library takes longer to import than most questions take to answer. It only parses: what a name means, and whether a
number stands where one is needed, is left to `language/resolving.py`.
"""

import re
from collections.abc import Collection, Container, Iterable
from fractions import Fraction
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import int_if_whole
from exactdice.errors import DiceError, did_you_mean
from exactdice.language.syntax import built_ins, nodes, outline, quoting
from exactdice.language.syntax.nodes import Expression, Literal
from exactdice.language.syntax.operands import OperandParser
from exactdice.language.syntax.outline import DIE, WORD, Written
from exactdice.language.words import KEYWORDS, RELATIONS, STATISTICS, Kind, Scaling, Sign

# After a `%`, these start no divisor: a word that is an operator, a sign before a blank, and a sign before a chance.
_NO_DIVISOR = (
    r"\s*(?:(?ai:and|or|then|else|given|in|not\s+in|without|for\s+\w+(?:\s*,\s*\w+)*\s+in)\b"
    r"|[-+](?:\s|[\d.]+%(?!\s*[\w(])|(?ai:chance)\s*\()|[,;:)\]}*/%^<>=!≥≤≠]|\.\.|$)"
)
_PATTERNS = re.compile(r"\s*\[\s*\[")

# The levels of precedence, loosest first. Each group of the pattern is the level with its number.
_NO_OPERATOR, _OR, _AND, _COMPARE, _WITHOUT, _ADD, _MULTIPLY, _POWER = range(8)
_OPERATOR = re.compile(
    r"\s*(?:(?:((?ai:or))|((?ai:and)))(?![^\W\d])"
    r"|([<>=!]=|[<>=]|≥|≤|≠|(?:(?ai:not)\s+)?(?ai:in)(?![^\W\d]))"
    r"|((?ai:without)\b)|([-+])|(//|[*/%])|(\^))"
)
_CLOSERS = frozenset(["", *",;:)]}"])  # No operator starts with one of these, or at the end of the text.
_SIGNS = {sign.value: sign for sign in Sign}
_SCALINGS = {scaling.value: scaling for scaling in Scaling}
_TRAILING_HINTS = {
    ";": "`;` only ends a named roll, as in `r = 3d6; r > 10`",
    "&": "write `and`",
    "|": "write `or`",
    "(": "to multiply, write `*`",
    "x": "to multiply, write `*`; to explode, write `!`",
    ",": "write decimals with a point, and several values as `{a, b}`",
}


class Parsed(NamedTuple):
    definitions: list[nodes.Definition]
    bindings: list[nodes.Binding]
    body: Expression
    given: Expression | None
    labels: list[str]  # In the order written.
    totals_compared: list[tuple[str, str]]  # Each piece of text such as `10d10` `>7`, which some tools read otherwise.


class Parser(OperandParser):
    """`given` names are never split, `supplied` ones are definitions, and `functions` take plain arguments.

    `elsewhere` are further names that a misspelt call may have meant.
    """

    depth = 0
    # The operator after the latest operand, which is looked for once: its level, its text and where it ends.
    level, operator, operator_end = _NO_OPERATOR, "", 0

    def __init__(
        self,
        text: str,
        given: Container[str],
        supplied: Iterable[str],
        functions: Collection[str],
        elsewhere: Collection[str] = (),
    ) -> None:
        super().__init__(text, given, supplied)
        self.functions, self.elsewhere = functions, elsewhere
        self.totals_compared: list[tuple[str, str]] = []

    # Statements.

    def question(self) -> Parsed:
        if not self.text.strip():
            raise DiceError("the question is empty; try `3d6` or `kind(5d6) >= 3`")
        definitions, bindings = [], []
        while self.words.declared:
            if head := outline.definition_at(self.text, self.at):
                definitions.append(self.definition(head))
            elif binding := outline.binding_at(self.text, self.at):
                bindings += self.binding(binding)
            else:
                break
        body, given = self.expression(), self.givens()
        if self.peek():
            raise self.trailing()
        labels = [label.text for label in self.quoted.values()]
        return Parsed(definitions, bindings, body, given, labels, self.totals_compared)

    def definition(self, head: re.Match[str]) -> nodes.Definition:
        name, at, self.at = head[1], head.start(1), head.end()
        self.check_names([Written(name, at)])
        if name.lower() in ("d", "for", "without"):
            raise self.error(f"`{name}` cannot be defined, as it already has a meaning", "try another name", at)
        arguments = self.listed(self.argument, ")") if self.accept("(") and not self.accept(")") else ()
        self.check_names(arguments)
        self.expect("=", f"and then what `{name}` means")
        body = self.expression()
        self.expect(";", f"after the definition of `{name}`, and then a question")
        return nodes.Definition(name, tuple([argument.name for argument in arguments]), body, at)

    def argument(self) -> Written:
        self.peek()
        name = self.take(WORD)
        if not name:
            raise self.unexpected("the name of an argument")
        return Written(name[0], name.start())

    def trailing(self) -> DiceError:
        word = WORD.match(self.text, self.at)
        hint = did_you_mean(word[0], KEYWORDS) if word else ""
        return self.unexpected("an operator or the end", hint or _TRAILING_HINTS.get(self.peek(), ""))

    # Operands.

    def operand(self) -> Expression:
        """The first character says which kind of operand this is."""
        first, at = self.peek(), self.at
        if at in self.loops:
            raise self.misplaced_loop(self.loops[at])
        if "." <= first <= "9" and (number := self.literal()):
            return self.percentage(number) or self.dice_after(number)
        if first == "(":
            return self.dice_after(self.bracketed())
        if first == "{":
            return self.modified(self.group())
        if first == "[":
            return self.sizes()
        if first in ("-", "+"):
            self.at += 1
            return nodes.Sum((self.expression(_POWER),), (_SIGNS[first],), at)
        if first == quoting.MARK:
            return self.label()
        if first in ("d", "D") and DIE.match(self.text, at):
            return self.dice_after(Literal(1, at))
        if first in ("n", "N") and self.keyword("not"):
            return nodes.Not(self.expression(_COMPARE), at)
        if first in ("i", "I") and self.keyword("if"):
            return nodes.If(self.expression(), self.branch("then"), self.branch("else"), Kind.ANY, at)
        return self.dice_after(self.name_or_call())

    def percentage(self, number: Literal) -> Literal | None:
        """Pass a `%` that touches the number, unless a divisor follows it."""
        if not self.text.startswith("%", self.at):
            return None
        if not re.compile(_NO_DIVISOR).match(self.text, self.at + 1):
            if sign := re.compile(r"\s*(\+|-(?![\d.]))").match(self.text, self.at + 1):
                digits = self.original[number.at : self.at]
                hint = f"write `{digits}% {sign[1]} x` for the percentage, or `{digits} % {sign[1]}x` for the remainder"
                raise self.error("this `%` could make a percentage or a remainder", hint)
            return None
        self.at += 1
        return nodes.Percentage(int_if_whole(Fraction(number.value, 100)), number.at)

    def branch(self, word: str) -> Expression:
        if not self.keyword(word):
            raise self.unexpected(f"`{word}`", "write `if a then b else c`")
        return self.expression()

    def name_or_call(self) -> Expression:
        at, written = self.at, WORD.match(self.text, self.at)
        if not written or written[0].lower() in KEYWORDS:
            raise self.unexpected("dice, a number or a name")
        word, self.at = written[0], written.end()
        is_called = self.peek() == "("
        if is_called and (reader := self.reader_of(word)):
            self.at += 1
            return reader(self, word.lower(), at)
        name = self.words.name_in(word, self.text, at)
        self.at = at + len(name)
        if is_called and name == word and word not in self.words.defined:
            nearest = did_you_mean(
                word, [*STATISTICS, *built_ins.READERS, *self.functions, *self.words.defined, *self.elsewhere]
            )
            raise self.error(
                f"there is no function `{word}`", nearest or "`exactdice help notation` lists the functions", at
            )
        if name in ("d", "D") and not self.words.is_familiar(name):
            raise self.no_sides()
        return self.word(name, at)

    def reader_of(self, word: str) -> built_ins.Reader | None:
        """The built-in functions are the outermost scope, so a definition hides one. So does a count in `round(6)`."""
        lowered = word.lower()
        counts_dice = lowered == "round" and self.words.is_familiar(word[:-1])
        if word in self.words.defined or counts_dice:
            return None
        if lowered in STATISTICS:
            return built_ins.statistic
        return built_ins.function if lowered in self.functions else built_ins.READERS.get(lowered)

    # Operators.

    def expression(self, loosest: int = _OR) -> Expression:
        """An operand, with all the operators after it that are no looser than this."""
        self.depth += 1
        if self.depth > limits.NESTING:
            limits.check_nesting(self.depth, "levels of nesting in the question")
        left = self.operand()
        self.look_for_operator()
        while self.level >= loosest:
            if self.level == _COMPARE:
                left = self.comparison(left) if self.operator in RELATIONS else self.membership(left)
            elif self.level == _POWER:
                self.at = self.operator_end
                left = nodes.Power(left, self.expression(_POWER), left.at)
            else:
                left = self.chain(left)
        self.depth -= 1
        return left

    def look_for_operator(self) -> None:
        is_closed = self.text[self.at : self.at + 1] in _CLOSERS
        operator = None if is_closed else _OPERATOR.match(self.text, self.at)
        if operator and operator.lastindex:
            self.level, self.operator, self.operator_end = (
                operator.lastindex,
                operator[operator.lastindex],
                operator.end(),
            )
        else:
            self.level = _NO_OPERATOR

    def arithmetic(self) -> Expression:
        return self.expression(_ADD)

    def uncompared(self) -> Expression:
        return self.expression(_WITHOUT)

    def chain(self, first: Expression) -> Expression:
        """Operands joined by operators of one level."""
        level, operands, operators = self.level, [first], []
        while self.level == level:
            operators.append(self.operator)
            self.at = self.operator_end
            operands.append(self.expression(level + 1))
        if level == _ADD:
            return nodes.Sum(tuple(operands), tuple(map(_SIGNS.__getitem__, ["+", *operators])), first.at)
        if level == _MULTIPLY:
            return nodes.Product(tuple(operands), tuple(map(_SCALINGS.__getitem__, operators)), first.at)
        if level == _OR:
            return nodes.Or(tuple(operands), first.at)
        if level == _AND:
            return nodes.And(tuple(operands), first.at)
        limits.check_nesting(self.depth + len(operands), "levels of nesting in the question")
        for cancelling in operands[1:]:
            first = nodes.Without(first, cancelling, first.at)
        return first

    def comparison(self, first: Expression) -> Expression:
        start, sides, relations = self.at, [first], []
        while self.level == _COMPARE:
            self.at = self.operator_end
            if self.operator not in RELATIONS:
                raise self.error("`in` cannot follow a comparison", "use brackets, or join them with `and`")
            relations.append(RELATIONS[self.operator])
            sides.append(self.expression(_WITHOUT))
        touches_dice = start == self.dice_end and self.text[start] in "<>≤≥"
        if touches_dice and isinstance(sides[1], Literal):
            self.totals_compared.append((self.original[first.at : start], self.original[start : self.at].strip()))
        return nodes.Compare(tuple(sides), tuple(relations), first.at)

    def membership(self, item: Expression) -> Expression:
        """`in` or `not in`, and what follows it."""
        is_negated = self.operator.lower() != "in"
        self.at = self.operator_end
        event: Expression
        if item.kind is Kind.PATTERN or _PATTERNS.match(self.text, self.at):
            self.expect("[", "to open a list of patterns such as [[3,2], [4,1]]")
            event = nodes.Among(item, self.listed(self.sizes, "]"), item.at)
        else:
            event = nodes.In(item, self.list_or_range(), item.at)
        self.look_for_operator()
        return nodes.Not(event, item.at) if is_negated else event

    def list_or_range(self) -> nodes.Spans:
        at = self.at
        if self.peek() == "[":
            return self.listed_spans(at)
        span = self.span(self.arithmetic)
        if span.single:
            raise self.unexpected("`..`", "write `x in 4..6` or `x in [7, 11]`")
        return nodes.Spans((span,), at)
