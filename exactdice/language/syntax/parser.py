"""From text to a syntax tree, by precedence climbing. docs/notation.md gives the grammar.

It is written by hand because blanks matter (`d6!>=5` is not `d6! >= 5`), words split (`nd6kh3`), and a parser
library takes longer to import than most questions take to answer. This file reads the whole question and its
operators; operands.py, and the files that it builds on, read what stands between them.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Container
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from exactdice import limits
from exactdice.errors import DiceError, LimitError, did_you_mean
from exactdice.language.hints import notes
from exactdice.language.question import Question
from exactdice.language.supplies import supplies_in
from exactdice.language.syntax import nodes
from exactdice.language.syntax.dice import WORD
from exactdice.language.syntax.names import joint_name
from exactdice.language.syntax.nodes import Expression
from exactdice.language.syntax.operands import OperandParser
from exactdice.language.syntax.outline import Written
from exactdice.language.words import EQUALITIES, KEYWORDS, RELATIONS, Kind, Scaling, Sign

if TYPE_CHECKING:
    from exactdice.language.rule_files import Ruled, RuleFile
    from exactdice.language.syntax.definitions import DefinitionReader

_BINDING = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)(?=[^;]*;)")
_MOMENT = re.compile(r"\s*(?a:(mean|variance))\s*\(", re.IGNORECASE)

# The levels of precedence, loosest first. Each group of the pattern is the level with its number.
_NO_OPERATOR, _OR, _AND, _COMPARE, _WITHOUT, _ADD, _MULTIPLY, _POWER = range(8)
_OPERATOR = re.compile(
    r"\s*(?:(?:((?ai:or))|((?ai:and)))(?![^\W\d])"
    r"|([<>=!]=|[<>=]|≥|≤|≠|(?:(?ai:not)\s+)?(?ai:in)(?![^\W\d]))"
    r"|((?ai:without)\b)|([-+])|(//|[*/%])|(\^))"
)
_CLOSERS = frozenset(["", *",;:)]}"])  # No operator starts with one of these, or at the end of the text.
_PLAIN_KINDS = frozenset(Kind) - {Kind.LABEL, Kind.TUPLE}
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


def parse(text: str, parameters: Container[str] = ()) -> Question:
    """The tree of a question. A word in `parameters` is never split, so one may be called `mod2`.

    If `parameters` is a mapping, each distribution among its values is a definition.
    """
    if not isinstance(text, str):
        raise DiceError(f"a question is text such as '3d6 >= 10', not {type(text).__name__}")
    try:
        return _parsed(text, parameters)
    except LimitError:
        raise
    except DiceError as error:
        return _as_a_habit(text, parameters, error)


def _parsed(text: str, parameters: Container[str]) -> Question:
    rules: RuleFile | None = getattr(text, "rules", None)
    if rules is None:
        return _Parser(text, parameters).question()
    limits.check(len(text), limits.QUESTION_LENGTH, "characters in the question")
    parser = _Parser(rules.source_of(cast("Ruled", text), parameters), parameters)
    parser.defaults = {name: value for name, value in rules.values.items() if name not in parameters}
    parser.further_labels, parser.steady = rules.labels, rules.declared
    parser.further_names = rules.definitions.keys()
    return parser.question()._replace(asked=text, settled=parser.settled, declared=rules.declared.keys())


def _as_a_habit(text: str, parameters: Container[str], error: DiceError) -> Question:
    """The question that the text is sure to mean, with a note that says so; or the error, with a hint."""
    from exactdice.language.hints import habits
    from exactdice.language.hints.other_tools import with_dialect

    ruled = cast("Ruled", text) if hasattr(text, "rules") else None
    error = with_dialect(error, text)
    spelt = habits.respelled(text)
    if spelt and spelt != " ".join(text.split()):
        with suppress(DiceError):
            question = _parsed(ruled.respelled(spelt) if ruled else spelt, parameters)
            # A word that is left over would be taken for a parameter.
            if all(name in parameters or len(name) == 1 for name in question.parameters):
                return question._replace(notes=(f"this is read as `{spelt}`", *question.notes))
    # In a rule file, the line that holds the error is what the habit is looked for in.
    _, *quoted = str(error).split("\n")
    line = f"{quoted[0].strip()};" if ruled and quoted and quoted[0].strip() != text.strip() else spelt or text
    raise habits.with_hint(error, line) from None


class _Parser(OperandParser):
    depth = 0
    further_labels: Collection[str] = ()  # Those of a rule file.
    # The operator after the latest operand, which is looked for once: its level, its text and where it ends.
    level, operator, operator_end = _NO_OPERATOR, "", 0

    def question(self) -> Question:
        if not self.text.strip():
            raise DiceError("the question is empty; try `3d6` or `kind(5d6) >= 3`")
        reader = self.read_definitions()
        while ";" in self.text:
            if reader and self.at in reader.ends:
                self.at = reader.ends[self.at]
            elif binding := self.take(_BINDING):
                self.bind([Written(binding[1], binding.start(1))])
            elif "," in self.text and (names := self.binding_ahead()):
                self.bind(names)
            else:
                break
        moment = self.take(_MOMENT) if "(" in self.text else None
        body = self.expression()
        given = self.given() if self.peek() else None
        if moment:
            self.close_moment(moment[1], body)
            ask = moment[1].lower()
        elif self.peek():
            raise self.trailing()
        else:
            ask = "probability" if body.kind is Kind.EVENT else "distribution"
        if "66" in self.text:
            self.notes += notes.on_d66(self.text)
        if self.reroll_runs:
            self.notes += sorted(set(map(notes.on_rerolls, self.reroll_runs)))
        definitions = reader.used() if reader else {}
        if definitions:
            self.notes += notes.on_known_dice(definitions, self.counted_definitions)
        if definitions or self.loops:
            # These are not read in the order in which they are written.
            self.parameters = dict(sorted(self.parameters.items(), key=lambda item: item[1]))
        remarks = tuple(dict.fromkeys(self.notes))
        question = Question(self.original, self.names, body, given, ask, self.parameters, remarks, definitions, ())
        games = reader.games() if reader else frozenset()
        if games or self.choices_met:
            question = question._replace(games=games, plays=bool(self.choices_met or games & self.called.keys()))
        if not self.quoted and not definitions:
            return question
        from exactdice.language.hints.labels import with_labels  # Most questions have none.

        return with_labels(question, [label.text for label in self.quoted.values()], self.further_labels)

    def read_definitions(self) -> DefinitionReader | None:
        supplied = supplies_in(self.known)
        if not supplied and "def" not in self.text.lower():
            return None
        from exactdice.language.syntax.definitions import DefinitionReader  # Most questions have none.

        reader = DefinitionReader(self, supplied)
        reader.read()
        return reader

    def bind(self, names: list[Written]) -> None:
        rolls_before, name = self.rolls_met, joint_name(names)
        value = self.expression()
        self.expect(";", f"after the roll named `{name}`")
        rolled = self.rolls_met > rolls_before
        self.name_roll(name, value, rolled, names[0].at)
        if len(names) > 1:
            for member in self.taken_apart(names, value, nodes.Name(name, value.kind, rolled, value.at)):
                self.name_roll(member.name, member.value, rolled, member.at)

    def name_roll(self, name: str, value: Expression, rolled: bool, at: int) -> None:
        if name in self.names:
            raise self.error(f"`{name}` already names a roll", "give each roll its own name", at)
        if name in self.signatures:
            raise self.error(f"`{name}` is a definition, so it cannot also name a roll", "try another name", at)
        if name in self.parameters:
            raise self.error(f"`{name}` is used before it is named", at=self.parameters[name])
        self.check_name(name, at)
        self.names[name] = value
        if rolled:
            self.rolled_names.add(name)

    def given(self) -> Expression | None:
        """All the events that follow a `given`, as one."""
        found: Expression | None = None
        while self.keyword("given"):
            event = self.as_event(self.expression(), "given")
            found = nodes.And((found, event), event.at) if found else event
        return found

    def close_moment(self, word: str, body: Expression) -> None:
        self.close(word)
        self.as_number(body, f"a {word.lower()}")
        if self.peek():
            raise self.error(f"`{word}(...)` must be the whole question; put the rest inside its brackets")

    def trailing(self) -> DiceError:
        word = WORD.match(self.text, self.at)
        hint = did_you_mean(word[0], KEYWORDS) if word else ""
        return self.unexpected("an operator or the end", hint or _TRAILING_HINTS.get(self.peek(), ""))

    def expression(self, loosest: int = _OR) -> Expression:
        """An operand, with all the operators after it that are no looser than this."""
        self.depth += 1
        if self.depth > limits.NESTING:
            limits.check_nesting(self.depth, "levels of nesting in the question")
        left = self.operand()
        self.look_for_operator()
        while self.level >= loosest:
            if self.level == _COMPARE:
                left = self.comparison(left)
            elif self.level == _POWER:
                left = self.power(left)
            else:
                left = self.chain(left)
        self.depth -= 1
        return left

    def look_for_operator(self) -> None:
        closed = self.text[self.at : self.at + 1] in _CLOSERS
        found = None if closed else _OPERATOR.match(self.text, self.at)
        if found and found.lastindex:
            self.level, self.operator, self.operator_end = found.lastindex, found[found.lastindex], found.end()
        else:
            self.level = _NO_OPERATOR

    def arithmetic(self) -> Expression:
        return self.as_value(self.expression(_ADD))

    def uncompared(self) -> Expression:
        return self.expression(_WITHOUT)

    def negation(self, at: int) -> nodes.Not:
        return nodes.Not(self.as_event(self.expression(_COMPARE), "not"), at)

    def signed(self) -> nodes.Sum:
        at = self.at
        self.at += 1
        sign = self.text[at]
        return nodes.Sum((self.as_number(self.expression(_POWER), f"`{sign}`"),), (_SIGNS[sign],), at)

    def power(self, base: Expression) -> nodes.Power:
        self.at = self.operator_end
        return nodes.Power(self.as_number(base, "`^`"), self.as_number(self.expression(_POWER), "`^`"), base.at)

    def chain(self, first: Expression) -> Expression:
        """Operands joined by operators of one level."""
        level, operands, operators = self.level, [first], []
        while self.level == level:
            operators.append(self.operator)
            self.at = self.operator_end
            operands.append(self.expression(level + 1))
        if level == _OR:
            return nodes.Or(tuple(self.as_event(operand, "or") for operand in operands), first.at)
        if level == _AND:
            return nodes.And(tuple(self.as_event(operand, "and") for operand in operands), first.at)
        if level == _WITHOUT:
            return self.cancellation(operands)
        numbers = tuple(map(self.as_value, operands))
        if not _PLAIN_KINDS.issuperset([number.kind for number in numbers]):
            self.check_arithmetic(numbers, operators)
        if level == _ADD:
            return nodes.Sum(numbers, tuple(map(_SIGNS.__getitem__, ["+", *operators])), first.at)
        return nodes.Product(numbers, tuple(map(_SCALINGS.__getitem__, operators)), first.at)

    def cancellation(self, pools: list[Expression]) -> Expression:
        limits.check_nesting(self.depth + len(pools), "levels of nesting in the question")
        left, *others = (self.as_pool(pool, "without") for pool in pools)
        for other in others:
            left = nodes.Without(left, other, left.at)
        return left

    def check_arithmetic(self, operands: tuple[Expression, ...], operators: list[str]) -> None:
        """Refuse a tuple, and a label that is not joined to symbols by `+` or repeated by `*`."""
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

    def comparison(self, first: Expression) -> Expression:
        if self.operator not in RELATIONS:
            return self.membership(first)
        start, sides, relations = self.at, [first], []
        while self.level == _COMPARE:
            self.at = self.operator_end
            if self.operator not in RELATIONS:
                raise self.error("`in` cannot follow a comparison", "use brackets, or join them with `and`")
            relations.append(RELATIONS[self.operator])
            operator = self.operator
            sides.append(self.expression(_WITHOUT))
            if self.quoted and relations[-1] not in EQUALITIES:
                for side in sides[-2:]:
                    if side.kind is Kind.LABEL:
                        raise self.not_a_number(side, f"`{operator}`")
        second = sides[1]
        kinds = {side.kind for side in sides}
        if Kind.PATTERN in kinds and not kinds <= {Kind.PATTERN, Kind.ANY}:
            hint = "write `pattern(5d6) == [3,2]`, or `2d6 in [7,11]`"
            raise self.error("a pattern can only be compared with a pattern", hint, second.at)
        touches_dice = start == self.dice_end and self.text[start] in "<>≤≥"
        if touches_dice and isinstance(second, nodes.Literal):
            self.notes += notes.on_total(self.original[first.at : start], self.original[start : self.at].strip())
        return nodes.Compare(tuple(sides), tuple(relations), first.at)

    def membership(self, item: Expression) -> Expression:
        """`in` or `not in`, and what follows it."""
        negated = self.operator.lower() != "in"
        self.at = self.operator_end
        event: Expression
        lists_patterns = item.kind is Kind.ANY and "".join(self.text[self.at :].split()).startswith("[[")
        if item.kind is Kind.PATTERN or lists_patterns:
            self.expect("[", "to open a list of patterns such as [[3,2], [4,1]]")
            event = nodes.Among(item, self.listed(self.sizes, "]"), item.at)
        else:
            event = nodes.In(item, self.list_or_range(), item.at)
        self.look_for_operator()
        return nodes.Not(event, item.at) if negated else event

    def list_or_range(self) -> nodes.Spans:
        at = self.at
        if self.peek() == "[":
            return self.listed_spans(at)
        span = self.span(self.arithmetic)
        if span.single:
            raise self.unexpected("`..`", "write `x in 4..6` or `x in [7, 11]`")
        return nodes.Spans((span,), at)
