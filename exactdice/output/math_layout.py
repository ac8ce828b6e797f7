"""An expression as a mathematician writes it: 1 first, probabilities as bases, long ones broken over lines.

SymPy's printers turn (1/2)**n into 2**(-n) and put -(5/6)**n before 1, so the layout is done here. `TextWriter` writes
plain text; its subclasses change the signs for LaTeX and for Python.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy

from exactdice.algebra.rationals import written
from exactdice.formulas.simplifying.functions import Coefficient, Expr, Power
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm
from exactdice.output.math_order import Factors, content_of, factors_of, is_subtracted, summand_of, summands_of

# How tightly a piece holds together, from loose to tight. It needs brackets where a higher level is wanted.
SUM, PRODUCT, POWER, ATOM = range(4)
_LETTERS = {"binomial": "C", "Stirling": "S", "harmonic": "H", "fibonacci": "F"}

# The share of a line that a part may take before it gets a letter.
_PART_SHARE = 0.8
_LONE_QUOTIENT_SHARE = 0.9
_ARGUMENT_SHARE = 0.6
_ROUNDED_SHARE = 0.55


class Box(NamedTuple):
    """A written expression, with what its neighbours need to know of it."""

    text: str
    level: int  # SUM, PRODUCT, POWER or ATOM.
    width: float  # In digits.


def boxed(text: str, level: int = ATOM) -> Box:
    return Box(text, level, len(text))


def _followed(line: Box, joint: str, box: Box) -> Box:
    # A joint may be a long command of LaTeX, which takes no more room than " + ".
    return Box(line.text + joint + box.text, SUM, line.width + min(len(joint), 3) + box.width)


class TextWriter:
    """Writes expressions as plain text. A part that is too long gets a letter, which is none of those `taken`.

    >>> n = sympy.Symbol("n")
    >>> TextWriter(["n"]).box(1 - Power(sympy.Rational(5, 6), n)).text
    '1 - (5/6)^n'
    """

    line: float = 92  # The width of a line, in digits.
    times = "* "  # Opens a line that goes on with a product.

    def __init__(self, taken: Sequence[str]) -> None:
        self.taken = set(taken)
        self.abbreviated: list[tuple[Expr, Expr]] = []  # Each letter with what it stands for.

    def name(self, name: str) -> Box:
        return boxed(name)

    def brackets(self, box: Box) -> Box:
        return Box(f"({box.text})", ATOM, box.width + 2)

    def quotient(self, above: Box, below: Box) -> Box:
        return boxed(f"{self.tight(above, PRODUCT).text}/{self.tight(below, POWER).text}", PRODUCT)

    def power(self, base: Box, exponent: Box) -> Box:
        raised = self.tight(exponent, ATOM).text.replace(" - ", "-").replace(" + ", "+")
        return boxed(f"{self.tight(base, ATOM).text}^{raised}", POWER)

    def leading(self, quotient: Box) -> Box:
        """A quotient that other factors follow."""
        return self.brackets(quotient)

    def between(self, left: Box, right: Box) -> str:
        """The sign of multiplication."""
        if right.text[0].isdigit() and left.level != SUM and not left.text.endswith("]"):
            return " * "
        if left.text.isdigit():
            starts_with_word = re.match(r"[^\W\d]{2}|[A-Z]\w*\(", right.text)
            return " " if starts_with_word else ""
        in_brackets = left.level == ATOM and left.text.startswith("(") and left.text.endswith(")")
        return "" if in_brackets and right.text.startswith("(") else " "

    def call(self, name: str, *args: Box) -> Box:
        if name == "harmonic" and len(args) == 2:
            return boxed(f"H{args[1].text}({args[0].text})")
        if name == "factorial":
            return boxed(f"{self.tight(args[0], ATOM).text}!", POWER)
        return boxed(f"{_LETTERS.get(name, name)}({', '.join(arg.text for arg in args)})")

    def summation(self, term: Expr, ranges: Sequence[Sequence[Expr]]) -> list[Box]:
        signs = [boxed("sum[{} = {}..{}]".format(*(self.box(end).text for end in ends)), SUM) for ends in ranges]
        return [*signs, *self.factors(term)]

    def coefficient(self, dice: Expr, size: Expr, sides: Expr) -> list[Box]:
        """The coefficient of x^dice in (1 + x + ... + x^(size-1)/(size-1)!)^sides."""
        x, i = self.fresh("xyz"), self.fresh("ijl")
        inner = self.product(self.summation(Power(x, i) / sympy.factorial(i), [(i, sympy.S.Zero, size - 1)]))
        taken = self.box(Power(x, dice))
        return [Box(f"[{taken.text}]", ATOM, taken.width + 2), self.power(inner, self.box(sides))]

    def series_term(self, function: Expr, index: Expr) -> list[Box]:
        """The coefficient of x^index in the function's power series."""
        x = sympy.Symbol("z" if "x" in self.taken else "x")
        taken = self.box(Power(x, index) if index.free_symbols else x**index)
        return [Box(f"[{taken.text}]", ATOM, taken.width + 2), self.tight(self.fitted(function(x)), PRODUCT)]

    def residue_sum(self, function: Expr, count: Expr, modulus: Expr, residue: Expr) -> list[Box]:
        """The sum of the coefficients of function(x)^count at the powers that leave this residue, by roots of unity."""
        root, j = self.root_of_unity(modulus), sympy.Symbol("i" if "j" in self.taken else "j")
        term = Power(root, -residue * j) * Power(sympy.together(function(Power(root, j))), count)
        return [
            self.leading(self.quotient(boxed("1"), self.box(modulus))),
            *self.summation(term, [(j, sympy.S.Zero, modulus - 1)]),
        ]

    def root_of_unity(self, order: Expr) -> Expr:
        meaning = sympy.Function("exp")(2 * sympy.Symbol("pi") * sympy.Symbol("i") / order)
        return self._letter_for(meaning, "wuq")

    def _letter_for(self, meaning: Expr, letters: str) -> Expr:
        """The letter that stands for it already, or else a new one."""
        for letter, earlier in self.abbreviated:
            if earlier == meaning:
                return letter
        letter = self.fresh(letters)
        self.abbreviated.append((letter, meaning))
        return letter

    def fresh(self, letters: str) -> Expr:
        """The first of the letters that is not taken. After them come the same with _1, _2 and so on."""
        names = (f"{letter}_{i}" if i else letter for i in range(10**6) for letter in letters)
        name = next(name for name in names if name not in self.taken)
        self.taken.add(name)
        return sympy.Symbol(name)

    def tight(self, box: Box, level: int) -> Box:
        return box if box.level >= level else self.brackets(box)

    def fitted(self, expr: Expr, room: float = _PART_SHARE) -> Box:
        """A part that cannot break over lines; if it is too long, a letter that is defined afterwards."""
        abbreviated, taken = list(self.abbreviated), set(self.taken)
        box = self.box(expr)
        if box.width <= self.line * room:
            return box
        # The letters that its own parts took on the way are free again.
        self.abbreviated, self.taken = abbreviated, taken
        return self.box(self._letter_for(expr, "ABDGJKL"))

    def product(self, boxes: Sequence[Box]) -> Box:
        if len(boxes) < 2:
            return boxes[0] if boxes else boxed("1")
        signs = ["", *map(self.between, boxes, boxes[1:])]
        text = "".join(sign + box.text for sign, box in zip(signs, boxes))
        return Box(text, PRODUCT, sum(box.width + min(len(sign), 2) / 2 for sign, box in zip(signs, boxes)))

    def factors(self, term: Expr) -> list[Box]:
        """A product: one quotient of its simple parts, then binomial coefficients, powers and sums."""
        if term.is_Add and content_of(term) != 1 and not (whole := summand_of(term, alone=False)).subtracted:
            term = whole.size
        if term.is_Add or is_subtracted(term):
            return [self.tight(self.fitted(term), PRODUCT)]
        parts = factors_of(term)
        boxes = self._opening(parts)
        for part in parts.trailing:
            if isinstance(part, sympy.Sum):
                # A summation sign reaches to the end of the product, so any but the last needs brackets.
                inner = self.summation(part.function, part.limits[::-1])
                if part is not parts.trailing[-1]:
                    inner = [self.brackets(self.fitted(part))]
                boxes += inner
            elif isinstance(part, Coefficient):
                boxes += self.coefficient(*part.args)
            elif isinstance(part, SeriesTerm):
                boxes += self.series_term(*part.args)
            elif isinstance(part, ResidueSum):
                boxes += self.residue_sum(*part.args)
            else:
                boxes.append(self.single(part))
        return boxes or [boxed("1")]

    def _opening(self, parts: Factors) -> list[Box]:
        """The factors before the trailing ones."""
        above, below, trailing = parts
        if below:
            room = _PART_SHARE if trailing else _LONE_QUOTIENT_SHARE
            quotient = self.quotient(*(self.fitted(sympy.Mul(*side, evaluate=False), room) for side in (above, below)))
            return [self.leading(quotient) if trailing else quotient]
        if len(above) == 1 and not trailing:
            return [self.tight(self.single(above[0]), POWER)]
        return [self.tight(self.fitted(part), POWER) for part in above]

    def single(self, expr: Expr) -> Box:
        """One factor of a product."""
        if expr.is_Integer:
            return boxed(written(int(expr)))
        if expr is sympy.E:
            return boxed("e")
        if isinstance(expr, sympy.exp):
            return self.power(boxed("e"), self.box(*expr.args))
        if expr.is_Symbol:
            return self.name(expr.name)
        if expr.is_Pow or isinstance(expr, Power):
            return self.power(self.fitted(sympy.together(expr.args[0]), _ARGUMENT_SHARE), self.box(expr.args[1]))
        if isinstance(expr, sympy.floor):
            return self.call("floor", self.fitted(sympy.together(expr.args[0]), _ROUNDED_SHARE))
        if isinstance(expr, sympy.ceiling):
            return self.call("ceil", self.box(sympy.together(expr.args[0])))
        if expr.is_Add:
            return self.fitted(expr)
        return self.call(type(expr).__name__, *(self.fitted(arg, _ARGUMENT_SHARE) for arg in expr.args))

    def box(self, expr: Expr) -> Box:
        """The expression on one line."""
        first, *others = summands_of(expr)
        line = self.product(self.factors(first.size))
        if first.subtracted:
            line = Box(f"-{line.text}", SUM, line.width + 1)
        for summand in others:
            box = self.product(self.factors(summand.size))
            sign = "-" if summand.subtracted else "+"
            line = Box(f"{line.text} {sign} {box.text}", SUM, line.width + 3 + box.width)
        return line

    def lines(self, expr: Expr, opening: str = "") -> list[Box]:
        """The expression, broken between terms, and within a term only if that is longer than a line."""
        room = int(self.line * _PART_SHARE)
        if expr.is_Integer and len(digits := written(int(expr))) > room:
            head, *rest = (digits[start : start + room] for start in range(0, len(digits), room))
            return [boxed(opening + head), *map(boxed, rest)]
        lines = [boxed(opening)]
        for place, (subtracted, term) in enumerate(summands_of(expr)):
            boxes = [self.fitted(term)] if term.is_Integer else self.factors(term)
            whole = self.product(boxes)
            if whole.width + 6 <= self.line:
                boxes = [whole]
            if place:
                sign = "- " if subtracted else "+ "
                self._append(lines, boxes[0], f" {sign}", sign)
            else:
                lines = [_followed(lines[0], "-" if subtracted else "", boxes[0])]
            for before, box in pairwise(boxes):
                after_summation_sign = before.level == SUM
                self._append(lines, box, self.between(before, box), "" if after_summation_sign else self.times)
        return lines

    def _append(self, lines: list[Box], box: Box, joint: str, opening: str) -> None:
        """Add a box to the last line after a joint, or if it does not fit there, to a new line after an opening."""
        if lines[-1].width + box.width + 3 > self.line:
            lines.append(self.continued(opening, box))
        else:
            lines[-1] = _followed(lines[-1], joint, box)

    def continued(self, sign: str, box: Box) -> Box:
        return Box(f"  {sign}{box.text}", SUM, box.width + 4)

    def definitions(self) -> Iterator[Box]:
        """What each abbreviation stands for. A definition may bring more of them."""
        done = 0
        while done < len(self.abbreviated):
            letter, meaning = self.abbreviated[done]
            done += 1
            word = self.words("where" if done == 1 else "and")
            yield from self.lines(meaning, f"{word} {self.box(letter).text} = ")

    def words(self, text: str) -> str:
        return text

    def sign(self, relation: str) -> str:
        return "=" if relation == "==" else relation
