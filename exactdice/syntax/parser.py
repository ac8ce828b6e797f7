"""From text to a syntax tree, by precedence climbing. docs/notation.md gives the grammar.

It is written by hand because blanks matter (`d6!>=5` is not `d6! >= 5`), words split (`nd6kh3`), and a parser
library takes longer to import than most questions take to answer.
"""

import re
from collections.abc import Container

from exactdice import limits
from exactdice.errors import DiceError, did_you_mean
from exactdice.statistics import STATISTICS
from exactdice.syntax.dice import DIE, DiceParser
from exactdice.syntax.tree import Node, Question

_WORD = re.compile(r"[^\W\d]\w*")
_BINDING = re.compile(r"\s*([^\W\d]\w*)\s*=(?!=)(?=[^;]*;)")
_MOMENT = re.compile(r"\s*(mean|variance)\s*\(", re.IGNORECASE)
_OPERATOR = re.compile(r"\s*(//|[-+*/≥≤≠]|[<>=!]=|[<>=]|(?:and|or|not\s+in|in)(?![^\W\d]))", re.IGNORECASE)
_PLAIN_DICE = re.compile(r"([0-9]{1,9})d([0-9]{1,9})(?=\s*(?:[-+*/<>=,;)}]|\Z))")
_GLUED_DICE = re.compile(r"([^\W\d]\w*?)(?=d(?:[0-9%({]|f\b|f[kdrc]))", re.IGNORECASE)
_GLUED_MODIFIER = re.compile(r"(?:[kd][hl]|k[0-9(]|r[or]|cs)", re.IGNORECASE)
_SIGNS = {"≥": ">=", "≤": "<=", "≠": "!=", "=": "=="}
_OR, _AND, _NOT, _COMPARE, _ADD, _MULTIPLY, _SIGN = range(1, 8)
_LEVELS = {"or": _OR, "and": _AND, "+": _ADD, "-": _ADD, "*": _MULTIPLY, "/": _MULTIPLY, "//": _MULTIPLY}
_KEYWORDS = ("and", "or", "not", "in", "if", "then", "else", "given")
_FUNCTIONS = ("max", "min", "highest", "lowest", "floor", "ceil", "abs", "pool", "repeat", "mean", "variance")


def parse(text: str, parameters: Container[str] = ()) -> Question:
    """The tree of a question. A word in `parameters` is never split, so one may be called `mod2`."""
    if not isinstance(text, str):
        raise DiceError(f"a question is text such as '3d6 >= 10', not {type(text).__name__}")
    return _Parser(text, parameters).question()


class _Parser(DiceParser):
    def __init__(self, text: str, known: Container[str]) -> None:
        super().__init__(text)
        self.known = known
        self.names: dict[str, Node] = {}
        self.parameters: dict[str, int] = {}
        self.notes: list[str] = []
        self.depth = 0

    def question(self) -> Question:
        if not self.peek():
            raise DiceError("the question is empty; try `3d6` or `kind(5d6) >= 3`")
        while ";" in self.text and (binding := self.take(_BINDING)):
            self.bind(binding[1], binding.start(1))
        moment = self.take(_MOMENT)
        body, given = self.expression(), None
        while self.peek() and self.keyword("given"):
            event = self.event(self.expression(), "given")
            given = Node("and", "event", event.at, (given, event)) if given else event
        if moment:
            self.expect(")", f"to close `{moment[1]}(`")
            self.number(body)
            if self.peek():
                raise self.error(f"`{moment[1]}(...)` must be the whole question; put the rest inside its brackets")
        if self.peek():
            raise self.trailing()
        ask = moment[1].lower() if moment else "probability" if body.kind == "event" else "distribution"
        return Question(self.original, self.names, body, given, ask, self.parameters, tuple(self.notes))

    def trailing(self) -> DiceError:
        word = _WORD.match(self.text, self.at)
        hints = {
            ";": "`;` only ends a named roll, as in `r = 3d6; r > 10`",
            "&": "write `and`",
            "|": "write `or`",
            "(": "to multiply, write `*`",
            "x": "to multiply, write `*`; to explode, write `!`",
            ",": "write decimals with a point, and several values as `{a, b}`",
        }
        hint = did_you_mean(word[0], _KEYWORDS) if word else ""
        return self.unexpected("an operator or the end", hint or hints.get(self.peek(), ""))

    def bind(self, name: str, at: int) -> None:
        value = self.expression()
        self.expect(";", f"after the roll named `{name}`")
        if name in self.names:
            raise self.error(f"`{name}` already names a roll", "give each roll its own name", at)
        if name in self.parameters:
            raise self.error(f"`{name}` is used before it is named", at=self.parameters[name])
        if name.lower() in _KEYWORDS or DIE.match(name):
            raise self.error(f"`{name}` cannot be a name, as it already has a meaning", "try a name such as `a`", at)
        self.names[name] = value

    def keyword(self, word: str) -> bool:
        self.peek()
        end = self.at + len(word)
        if self.text[self.at : end].lower() != word or self.text[end : end + 1].isalpha():
            return False
        self.at = end
        return True

    def event(self, node: Node, user: str) -> Node:
        if node.kind != "event":
            raise self.error(f"`{user}` needs an event, and this is a {node.kind}", "compare it: `... >= 1`", node.at)
        return node

    def operator(self, level: int) -> str:
        """The next operator if it has this level, else nothing."""
        found = _OPERATOR.match(self.text, self.at)
        if not found or _LEVELS.get(found[1].lower(), _COMPARE) != level:
            return ""
        self.at = found.end()
        return _SIGNS.get(found[1], " ".join(found[1].lower().split()))

    def expression(self, least: int = _OR) -> Node:
        self.depth += 1
        if self.depth > limits.NESTING:
            limits.check(self.depth, limits.NESTING, "levels of nesting in the question")
        left = self.operand()
        while (found := _OPERATOR.match(self.text, self.at)) is not None:
            level = _LEVELS.get(found[1].lower(), _COMPARE)
            if level < least:
                break
            left = self.comparison(left) if level == _COMPARE else self.chain(left, level)
        self.depth -= 1
        return left

    def arithmetic(self) -> Node:
        return self.number(self.expression(_ADD))

    def chain(self, first: Node, level: int) -> Node:
        args, signs = [first], []
        while sign := self.operator(level):
            signs.append(sign)
            args.append(self.expression(level + 1))
        if level < _NOT:
            return Node(signs[0], "event", first.at, tuple(self.event(arg, signs[0]) for arg in args))
        numbers = tuple(map(self.number, args))
        if level == _ADD:
            return Node("add", "number", first.at, numbers, ("+", *signs))
        return Node("multiply", "number", first.at, numbers, tuple(signs))

    def comparison(self, first: Node) -> Node:
        args, start = [first], self.at
        signs: list[str] = []
        while sign := self.operator(_COMPARE):
            if sign.endswith("in"):
                if signs:
                    raise self.error("`in` cannot follow a comparison", "use brackets, or join them with `and`")
                member = self.membership(first)
                return member if sign == "in" else Node("not", "event", first.at, (member,))
            signs.append(sign)
            args.append(self.expression(_ADD))
        if len({arg.kind == "pattern" for arg in args}) > 1:
            hint = "write `pattern(5d6) == [3,2]`, or `2d6 in [7,11]`"
            raise self.error("a pattern can only be compared with a pattern", hint, args[1].at)
        if start == self.dice_end and self.text[start] in "<>≤≥" and args[1].op == "number":
            self.note_total(self.original[first.at : start], self.original[start : self.at].strip())
        return Node("compare", "event", first.at, tuple(args), tuple(signs))

    def note_total(self, dice: str, rest: str) -> None:
        if re.fullmatch(r"[\w\s%!()]+", dice) and not re.fullmatch(r"1?[dD][\d%]+", dice):
            self.notes.append(f"`{dice}{rest}` compares the total; to count dice, write `count({dice}, {rest})`")

    def membership(self, item: Node) -> Node:
        if item.kind != "pattern":
            return Node("in", "event", item.at, (item, self.faces_in(self.arithmetic, single=False)))
        self.expect("[", "to open a list of patterns such as [[3,2], [4,1]]")
        return Node("among", "event", item.at, (item, *self.listed(self.sizes, "]")))

    def sizes(self) -> Node:
        at = self.at
        self.expect("[", "to open a pattern such as [3,2]")
        parts = [] if self.accept("]") else self.listed(self.expression, "]")
        sizes = [part.value for part in parts if part.op == "number" and type(part.value) is int and part.value]
        if len(sizes) < len(parts):
            raise self.error("a pattern lists the sizes of matching sets as whole numbers from 1, such as [3,2]", at=at)
        if sizes != sorted(sizes, reverse=True):
            raise self.error("a pattern lists its largest set first", "for a full house, write [3,2]", at)
        return Node("sizes", "pattern", at, value=tuple(sizes))

    def operand(self) -> Node:
        first, at = self.peek(), self.at
        # The commonest operand of all needs no more than one look.
        if plain := self.take(_PLAIN_DICE):
            count = Node("number", "number", at, (), int(plain[1]))
            self.dice_end = self.at
            return Node("dice", "pool", at, (count, Node("number", "number", plain.start(2), (), int(plain[2]))))
        if number := self.literal():
            return self.dice_after(number)
        if first == "(":
            return self.dice_after(self.bracketed())
        if first == "{":
            self.at += 1
            return self.modified(Node("group", "pool", at, tuple(map(self.number, self.listed(self.expression, "}")))))
        if first == "[":
            return self.sizes()
        if first in ("-", "+"):
            self.at += 1
            return Node("add", "number", at, (self.number(self.expression(_SIGN)),), (first,))
        if DIE.match(self.text, at):
            return self.dice_after(Node("number", "number", at, value=1))
        if self.keyword("not"):
            return Node("not", "event", at, (self.event(self.expression(_NOT), "not"),))
        if self.keyword("if"):
            return self.choice(at)
        word = _WORD.match(self.text, at)
        if not word or word[0].lower() in _KEYWORDS:
            raise self.unexpected("dice, a number or a name")
        return self.worded(word[0])

    def bracketed(self) -> Node:
        self.at += 1
        inner = self.expression()
        if self.keyword("given"):
            raise self.error("`given` applies to the whole question, and cannot stand in brackets", at=self.at - 5)
        self.expect(")", "to close the bracket")
        return inner

    def choice(self, at: int) -> Node:
        args = [self.event(self.expression(), "if")]
        for word in ("then", "else"):
            if not self.keyword(word):
                raise self.unexpected(f"`{word}`", "write `if a then b else c`")
            args.append(self.expression())
        if args[1].kind == args[2].kind:
            return Node("if", args[1].kind, at, tuple(args))
        return Node("if", "number", at, tuple(map(self.number, args)))

    def worded(self, word: str) -> Node:
        at = self.at
        self.at += len(word)
        if self.peek() == "(" and (word.lower() in STATISTICS or word.lower() in _FUNCTIONS):
            return self.dice_after(self.call(word.lower(), at))
        called = self.peek() == "("
        if word not in self.names and word not in self.known:
            word = self.unglued(word, at)
        self.at = at + len(word)
        if called and self.text[self.at :].lstrip().startswith("("):
            hint = did_you_mean(word, [*STATISTICS, *_FUNCTIONS]) or "docs/notation.md lists the functions"
            raise self.error(f"there is no function `{word}`", hint, at)
        if word in ("d", "D") and word not in self.names and word not in self.known:
            raise self.unexpected("the number of sides after `d`", "for a parameter, write `d(s)`")
        return self.dice_after(self.reference(word, at))

    def unglued(self, word: str, at: int) -> str:
        """The name at the start of a word such as `nd6` or `rkh3`."""
        for name in sorted(self.names, key=len, reverse=True):
            if word.startswith(name) and self.names[name].kind == "pool" and _GLUED_MODIFIER.match(word, len(name)):
                return name
        glued = _GLUED_DICE.match(self.text, at, at + len(word) + 1)
        if not glued:
            return word
        # `knid(5d6)` is a misspelt function, and `nd(s)` is dice.
        bracket = self.text[glued.end() + 1 : glued.end() + 2] == "("
        familiar = len(glued[1]) == 1 or glued[1] in self.names or glued[1] in self.known
        return glued[1] if familiar or not bracket else word

    def reference(self, word: str, at: int) -> Node:
        if word in self.names:
            return Node("name", self.names[word].kind, at, value=word)
        self.parameters.setdefault(word, at)
        return Node("parameter", "number", at, value=word)

    def call(self, name: str, at: int) -> Node:
        if name in ("mean", "variance"):
            raise self.error(f"`{name}(...)` must be the whole question, after any named rolls", at=at)
        self.at += 1
        if name in ("pool", "max", "min"):
            args = self.listed(self.expression, ")")
            if name == "pool":
                return Node("pool", "pool", at, tuple(map(self.number, args)))
            pool = Node("group", "pool", at, tuple(map(self.number, args))) if args[1:] else self.pool(args[0], name)
            which = Node("number", "number", at, value=1)
            return Node("rank", "number", at, (pool, which), "highest" if name == "max" else "lowest")
        first = self.expression()
        if name in STATISTICS:
            statistic = STATISTICS[name]
            args = [self.pool(first, name), *self.setting(name, statistic.takes)]
            node = Node("statistic", statistic.gives, at, tuple(args), name)
        elif name == "repeat":
            node = Node("repeat", "pool", at, (self.number(first), *self.setting(name, "expression")))
        elif name in ("highest", "lowest"):
            which = self.setting(name, "rank")[0] if self.peek() == "," else Node("number", "number", at, value=1)
            node = Node("rank", "number", at, (self.pool(first, name), which), name)
        else:
            node = Node("function", "number", at, (self.number(first),), name)
        self.expect(")", f"to close `{name}(`")
        return node

    def setting(self, function: str, takes: str) -> list[Node]:
        if not takes:
            return []
        self.expect(",", f"and then the {takes} for `{function}`")
        return [self.condition(self.arithmetic) if takes == "condition" else self.number(self.expression())]
