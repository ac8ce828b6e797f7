"""From the text of a program to its statements."""

import re

from exactdice import limits
from exactdice.errors import DiceError, pointing_at
from exactdice.importers.anydice import tree
from exactdice.importers.anydice.tree import Expression, Statement

# Comments count as blanks, and so do the marks of no width that editors leave.
_BLANKS = re.compile(r"(?:\\[^\\]*\\|[\s\ufeff\u200b]|\x1a\Z)*+")
_FOREIGN_SIGN = re.compile(r'[^a-zA-Z_0-9"{}()\[\],:;.|&!=<>+\-*/^@#?]')
_ASCII_FOR = {**dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("×·", "*"), **dict.fromkeys("“”„", '"')}
_ASCII_FOR |= {"÷": "/", "≤": "<=", "≥": ">=", "≠": "!="}
# The binary operators, from the loosest to the tightest. `d` binds tighter still.
_LEVELS = [r"[|&]", r"!=|<=|>=|[<>=]", r"[-+]", r"[*/]", r"\^", "@"]
_VARIABLE = "[A-Z_]+"
_DEEPEST = 60
_MOST_DIGITS = 4000


class ProgramParser:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.depth = text, 0, 0
        self.in_call = self.in_function = False
        self._skip()

    def _skip(self) -> None:
        blanks = _BLANKS.match(self.text, self.at)
        assert blanks
        self.at = blanks.end()
        if self.text.startswith("\\", self.at):
            raise self.error("this comment is not closed by a backslash")
        if foreign := _FOREIGN_SIGN.match(self.text, self.at):
            sign = foreign[0]
            shown = f"`{sign}`" if sign.isprintable() else f"U+{ord(sign):04X}"
            hint = f"write `{_ASCII_FOR[sign]}`" if sign in _ASCII_FOR else "a comment stands between backslashes"
            raise pointing_at(self.text, self.at, f"{shown} is no sign of AnyDice", hint)

    def take(self, pattern: str) -> str:
        """Read the pattern if it comes next. Otherwise the result is empty."""
        token = re.compile(pattern).match(self.text, self.at)
        if not token:
            return ""
        self.at = token.end()
        self._skip()
        return token[0]

    def error(self, problem: str) -> DiceError:
        return pointing_at(self.text, self.at, problem)

    def expect(self, pattern: str, what: str = "") -> str:
        if token := self.take(pattern):
            return token
        sign = pattern.lstrip("\\")
        raise self.error(f"{what or f'`{sign}`'} is expected here")

    def _deeper(self) -> None:
        self.depth += 1
        limits.check(self.depth, _DEEPEST, "levels of nesting in the program")

    def program(self) -> list[Statement]:
        statements = []
        while self.at < len(self.text):
            statements.append(self._statement())
        return statements

    def _block(self) -> list[Statement]:
        self.expect(r"\{")
        self._deeper()
        statements = []
        while not self.take(r"\}"):
            if self.at == len(self.text):
                raise self.error("`}` is expected here")
            statements.append(self._statement())
        self.depth -= 1
        return statements

    def _string(self) -> str:
        return self.expect(r'"[^"]*"', "a text in quotation marks")[1:-1]

    def _statement(self) -> Statement:
        statement = self._bare_statement()
        self.take(";")  # AnyDice has no such sign, but here it can only mean the statement's end.
        return statement

    def _bare_statement(self) -> Statement:
        at = self.at
        if name := self.take(_VARIABLE):
            self.expect(":", "`:` (a variable is capitals with no digits, and a die a small `d`)")
            return tree.Assignment(name, self.expression())
        word = self.expect("output|result|function|loop|set|if", "a statement, such as `output 3d6`,")
        forbidden = ("output", "set", "function") if self.in_function else ("result",)
        if word in forbidden:
            place = "inside" if self.in_function else "outside"
            raise pointing_at(self.text, at, f"`{word}` is not allowed {place} a function")
        match word:
            case "output":
                value = self.expression()
                title = self._string() if self.take("named") else None
                return tree.OutputStatement(value, title, at)
            case "result":
                self.expect(":")
                return tree.ResultStatement(self.expression())
            case "function":
                return self._definition()
            case "loop":
                name = self.expect(_VARIABLE, "a variable")
                self.expect("over")
                return tree.Loop(name, self.expression(), self._block(), at)
            case "set":
                name = self._string()
                self.expect("to")
                if self.text.startswith('"', self.at):
                    return tree.SetStatement(name, self._string(), at)
                return tree.SetStatement(name, self.expression(), at)
        return self._if(at)

    def _if(self, at: int) -> tree.If:
        condition, yes = self.expression(), self._block()
        if not self.take("else"):
            return tree.If(condition, yes, [], at)
        later = self.at
        if self.take("if"):
            return tree.If(condition, yes, [self._if(later)], at)
        return tree.If(condition, yes, self._block(), at)

    def _definition(self) -> tree.FunctionDefinition:
        self.expect(":")
        words, names, kinds = [], [], ""
        while not self.text.startswith("{", self.at):
            if name := self.take(_VARIABLE):
                words.append("?")
                names.append(name)
                kinds += self.expect("[nds?]", "a type, n, d or s,") if self.take(":") else "?"
            else:
                words.append(self.expect("[a-z]+", "a word, a parameter or `{`"))
            self.take(",")
        self.in_function = True
        body = self._block()
        self.in_function = False
        return tree.FunctionDefinition(tuple(words), names, kinds, body)

    @property
    def _die_sign(self) -> str:
        # In a call, a longer run of letters is one of the function's words.
        return "d(?![a-z])" if self.in_call else "d"

    def expression(self, level: int = 0) -> Expression:
        """Operators of this level of `_LEVELS` and tighter ones. All group from the left."""
        if level == len(_LEVELS):
            return self._dice()
        left = self.expression(level + 1)
        while sign := self.take(_LEVELS[level]):
            at = self.at
            left = tree.Binary(sign, left, self.expression(level + 1), at)
        return left

    def _dice(self) -> Expression:
        left = self._operand()
        while sign := self.take(self._die_sign):
            at = self.at
            left = tree.Binary(sign, left, self._operand(), at)
        return left

    def _operand(self) -> Expression:
        at, in_call = self.at, self.in_call
        if digits := self.take("[0-9]+"):
            limits.check(len(digits), _MOST_DIGITS, "digits in a number")
            return tree.NumberLiteral(int(digits))
        if name := self.take(_VARIABLE):
            return tree.Variable(name, at)
        self._deeper()
        operand: Expression
        if sign := self.take(f"[-+!#]|{self._die_sign}"):
            operand = tree.Unary(sign, self._operand(), at)
        else:
            opening = self.expect(r"[({\[]", "a number, a die, a sequence or a call")
            self.in_call = opening == "["
            operand = {"(": self._bracketed, "{": self._sequence, "[": self._call}[opening](at)
        self.depth, self.in_call = self.depth - 1, in_call
        return operand

    def _bracketed(self, at: int) -> Expression:
        inner = self.expression()
        self.expect(r"\)")
        return inner

    def _sequence(self, at: int) -> Expression:
        members = []
        while not self.take(r"\}"):
            first = self.expression()
            last = self.expression() if self.take(r"\.\s*\.") else None
            times = self.expression() if self.take(":") else None
            members.append(tree.SequencePart(first, last, times))
            if not self.text.startswith("}", self.at):
                self.expect(",", "`,` or `}`")
        return tree.SequenceLiteral(members, at)

    def _call(self, at: int) -> Expression:
        words, arguments = [], []
        while not self.take(r"\]"):
            if word := self.take("(?!d(?![a-z]))[a-z]+"):
                words.append(word)
            else:
                words.append("?")
                arguments.append(self.expression())
            self.take(",")  # It parts two arguments.
        return tree.Call(tuple(words), arguments, at)
