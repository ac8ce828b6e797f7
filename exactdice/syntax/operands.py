"""The part of the grammar between operators: brackets, names, calls and choices."""

import re
from collections.abc import Callable, Container

from exactdice.errors import did_you_mean
from exactdice.syntax import nodes, notes
from exactdice.syntax.dice import DIE, WORD, DiceParser
from exactdice.syntax.nodes import Expression, Literal
from exactdice.syntax.words import KEYWORDS, STATISTICS, End, FunctionName, Kind

_GLUED_DICE = re.compile(r"([^\W\d]\w*?)(?=d(?:[0-9%({]|f\b|f[kdrc]))", re.IGNORECASE)
_GLUED_MODIFIER = re.compile(r"(?:[kd][hl]|k[0-9(]|r[or]|cs)", re.IGNORECASE)


class OperandParser(DiceParser):
    def __init__(self, text: str, known: Container[str]) -> None:
        super().__init__(text)
        self.known = known  # The parameters that have values.
        self.names: dict[str, Expression] = {}
        self.rolled_names: set[str] = set()
        self.parameters: dict[str, int] = {}
        self.notes: list[str] = []

    def expression(self) -> Expression:
        raise NotImplementedError

    def negation(self, at: int) -> nodes.Not:
        raise NotImplementedError

    def signed(self) -> nodes.Sum:
        raise NotImplementedError

    def operand(self) -> Expression:
        """The first character says which kind of operand this is."""
        first = self.peek()
        if "." <= first <= "9" and (number := self.literal()):
            return self.dice_after(number)
        if first == "(":
            return self.dice_after(self.bracketed())
        if first == "{":
            return self.modified(self.group())
        if first == "[":
            return self.sizes()
        if first in ("-", "+"):
            return self.signed()
        at = self.at
        if first in ("d", "D") and DIE.match(self.text, at):
            return self.dice_after(Literal(1, at))
        if first in ("n", "N") and self.keyword("not"):
            return self.negation(at)
        if first in ("i", "I") and self.keyword("if"):
            return self.choice(at)
        return self.dice_after(self.name_or_call())

    def bracketed(self) -> Expression:
        self.at += 1
        inner = self.expression()
        if self.peek() != ")" and self.keyword("given"):
            at = self.at - len("given")
            raise self.error("`given` applies to the whole question, and cannot stand in brackets", at=at)
        self.expect(")", "to close the bracket")
        return inner

    def members(self, closer: str) -> tuple[Expression, ...]:
        return tuple(map(self.as_number, self.listed(self.expression, closer)))

    def group(self) -> nodes.Group:
        at = self.at
        self.at += 1
        return nodes.Group(self.members("}"), at)

    def sizes(self) -> nodes.Sizes:
        at = self.at
        self.expect("[", "to open a pattern such as [3,2]")
        parts = () if self.accept("]") else self.listed(self.expression, "]")
        sizes = []
        for part in parts:
            if not isinstance(part, Literal) or not isinstance(part.value, int) or part.value < 1:
                problem = "a pattern lists the sizes of matching sets as whole numbers from 1, such as [3,2]"
                raise self.error(problem, at=at)
            sizes.append(part.value)
        if sizes != sorted(sizes, reverse=True):
            raise self.error("a pattern lists its largest set first", "for a full house, write [3,2]", at)
        return nodes.Sizes(tuple(sizes), at)

    def choice(self, at: int) -> nodes.If:
        event = self.as_event(self.expression(), "if")
        yes, no = self.branch("then"), self.branch("else")
        if yes.kind is no.kind:
            return nodes.If(event, yes, no, yes.kind, at)
        return nodes.If(event, self.as_number(yes), self.as_number(no), Kind.NUMBER, at)

    def branch(self, word: str) -> Expression:
        if not self.keyword(word):
            raise self.unexpected(f"`{word}`", "write `if a then b else c`")
        return self.expression()

    def name_or_call(self) -> Expression:
        at = self.at
        found = WORD.match(self.text, at)
        word = found[0] if found else ""
        lowered = word.lower()
        if not word or lowered in KEYWORDS:
            raise self.unexpected("dice, a number or a name")
        self.at += len(word)
        called = self.peek() == "("
        if called and (lowered in STATISTICS or lowered in _CALLS):
            self.at += 1
            return _CALLS.get(lowered, OperandParser.statistic)(self, lowered, at)
        name = word if self.is_familiar(word) else self.unglued(word, at)
        self.at = at + len(name)
        if called and name == word:
            hint = did_you_mean(word, [*STATISTICS, *_CALLS]) or "docs/notation.md lists the functions"
            raise self.error(f"there is no function `{word}`", hint, at)
        if name in ("d", "D") and not self.is_familiar(name):
            raise self.no_sides()
        return self.reference(name, at)

    def is_familiar(self, word: str) -> bool:
        return word in self.names or word in self.known

    def unglued(self, word: str, at: int) -> str:
        """The name at the start of a word such as `nd6` or `rkh3`."""
        for name in sorted(self.names, key=len, reverse=True):
            if word.startswith(name) and nodes.is_pool(self.names[name]) and _GLUED_MODIFIER.match(word, len(name)):
                return name
        glued = _GLUED_DICE.match(self.text, at, at + len(word) + 1)
        if not glued:
            return word
        name = glued[1]
        # `knid(5d6)` is a misspelt function, and `nd(s)` is dice.
        looks_like_call = self.text.startswith("(", glued.end() + len("d"))
        if looks_like_call and len(name) > 1 and not self.is_familiar(name):
            return word
        return name

    def reference(self, word: str, at: int) -> Expression:
        if word not in self.names:
            self.parameters.setdefault(word, at)
            return nodes.Parameter(word, at)
        rolled = word in self.rolled_names
        if rolled:
            self.rolls_met += 1
        return nodes.Name(word, self.names[word].kind, rolled, at)

    # Each of the calls starts after its opening bracket, and passes its closing one.

    def statistic(self, name: str, at: int) -> nodes.Statistic:
        words = STATISTICS[name]
        pool = self.as_pool(self.expression(), name)
        setting: Expression | nodes.Condition | None = None
        if words.takes == "condition":
            self.expect(",", f"and then the condition for `{name}`")
            setting = self.condition(self.arithmetic)
        elif words.takes:
            setting = self.second_argument(name, words.takes)
        self.close(name)
        return nodes.Statistic(name, pool, setting, words.gives, at)

    def extreme(self, name: str, at: int) -> nodes.Rank:
        """`max` or `min`, of one pool or of several numbers."""
        arguments = self.listed(self.expression, ")")
        if len(arguments) == 1:
            pool = self.as_pool(arguments[0], name)
        else:
            pool = nodes.Group(tuple(map(self.as_number, arguments)), at)
        return nodes.Rank(pool, End.HIGHEST if name == "max" else End.LOWEST, Literal(1, at), at)

    def rank(self, name: str, at: int) -> nodes.Rank:
        first = self.expression()
        place = self.second_argument(name, "rank") if self.peek() == "," else Literal(1, at)
        pool = self.as_pool(first, name)
        self.close(name)
        return nodes.Rank(pool, End(name), place, at)

    def function(self, name: str, at: int) -> nodes.Function:
        argument = self.as_number(self.expression())
        self.close(name)
        return nodes.Function(FunctionName(name), argument, at)

    def pool_of(self, name: str, at: int) -> nodes.PoolOf:
        return nodes.PoolOf(self.members(")"), at)

    def repeat(self, name: str, at: int) -> nodes.Repeat:
        count = self.as_number(self.expression())
        node = nodes.Repeat(count, self.second_argument(name, "expression"), at)
        self.close(name)
        if self.rolled_names:
            self.notes += [note for note in notes.on_repeat(node) if note not in self.notes]
        return node

    def misplaced_moment(self, name: str, at: int) -> Expression:
        raise self.error(f"`{name}(...)` must be the whole question, after any named rolls", at=at)

    def second_argument(self, function: str, what: str) -> Expression:
        self.expect(",", f"and then the {what} for `{function}`")
        return self.as_number(self.expression())

    def close(self, function: str) -> None:
        self.expect(")", f"to close `{function}(`")


# The functions that are not statistics.
_CALLS: dict[str, Callable[[OperandParser, str, int], Expression]] = {
    **dict.fromkeys(["max", "min"], OperandParser.extreme),
    **{end.value: OperandParser.rank for end in End},
    **{name.value: OperandParser.function for name in FunctionName},
    "pool": OperandParser.pool_of,
    "repeat": OperandParser.repeat,
    **dict.fromkeys(["mean", "variance"], OperandParser.misplaced_moment),
}
