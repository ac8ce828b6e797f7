"""An expression as a mathematician writes it: 1 first, probabilities as bases, long ones broken over lines.

SymPy's printers turn (1/2)**n into 2**(-n) and put -(5/6)**n before 1, so the layout is done here. This class writes
plain text; its subclasses change the signs for LaTeX and for Python.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import written
from exactdice.formulas.functions import Coefficient, Expr, Power

SUM, PRODUCT, POWER, ATOM = range(4)


class Box(NamedTuple):
    text: str
    level: int  # How tightly it holds together.
    width: float  # In digits.


def plain(text: str, level: int = ATOM) -> Box:
    return Box(text, level, len(text))


def _order(term: Expr) -> tuple[object, ...]:
    """Terms without powers come first, by falling degree; then falling bases, and falling exponents."""
    sample = {symbol: sympy.Integer(1000 - i) for i, symbol in enumerate(sorted(term.free_symbols, key=str))}
    powers = [part.args for part in sympy.Mul.make_args(term) if isinstance(part, Power)]
    sizes = [[side.xreplace(sample) for side in args] for args in powers]
    ranks = sorted(tuple(-abs(side) if side.is_Rational else 0 for side in size) for size in sizes)
    degree = sum(e for base, e in term.as_powers_dict().items() if e.is_Integer and base.free_symbols)
    return term.has(sympy.Sum, Coefficient), term.has(Power), ranks, -degree, str(term.as_coeff_Mul()[1])


def _signed_terms(expr: Expr) -> list[tuple[bool, Expr]]:
    """Each term as (is it subtracted, its size). A sum opens with a term that is added, if it has one."""
    limits.spend(len(expr.args) * 6e-4)
    terms = []
    for term in sorted(sympy.Add.make_args(expr), key=_order):
        scale, rest = term.as_coeff_Mul()
        parts = list(sympy.Mul.make_args(rest))
        for i, part in enumerate(parts):
            # -n - 2 gives up its sign, and a lone -(p - 1) takes one in, to become 1 - p.
            minus = [own.as_coeff_Mul()[0] < 0 for own in part.args] if part.is_Add else [False]
            if all(minus) or (any(minus) and scale < 0 and not expr.is_Add):
                scale, parts[i] = -scale, -part
        terms.append((bool(scale < 0), sympy.Mul(*[abs(scale)] * (abs(scale) != 1), *parts, evaluate=False)))
    if terms[0][0] and not all(negative for negative, _ in terms):
        terms.insert(0, terms.pop(next(i for i, (negative, _) in enumerate(terms) if not negative)))
    return terms


class Writer:
    line: float = 92
    times = "* "  # Opens a line that goes on with a product.

    def __init__(self, taken: Sequence[str]) -> None:
        self.taken = set(taken)
        self.abbreviated: list[tuple[Expr, Expr]] = []

    def name(self, name: str) -> Box:
        return plain(name)

    def brackets(self, box: Box) -> Box:
        return Box(f"({box.text})", ATOM, box.width + 2)

    def quotient(self, above: Box, below: Box) -> Box:
        return plain(f"{self.tight(above, PRODUCT).text}/{self.tight(below, POWER).text}", PRODUCT)

    def power(self, base: Box, exponent: Box) -> Box:
        raised = self.tight(exponent, ATOM).text.replace(" - ", "-").replace(" + ", "+")
        return plain(f"{self.tight(base, ATOM).text}^{raised}", POWER)

    def leading(self, quotient: Box) -> Box:
        """A quotient that other factors follow."""
        return self.brackets(quotient)

    def between(self, left: Box, right: Box) -> str:
        """The sign of multiplication."""
        if right.text[0].isdigit():
            return " * "
        touching = right.text[0] == "(" and left.text[-1] == ")" and left.level == ATOM and left.text[0] == "("
        return "" if touching or (left.text.isdigit() and not re.match(r"[^\W\d]{2}|C\(", right.text)) else " "

    def call(self, name: str, *args: Box) -> Box:
        if name == "factorial":
            return plain(f"{self.tight(args[0], ATOM).text}!", POWER)
        return plain(f"{'C' if name == 'binomial' else name}({', '.join(arg.text for arg in args)})")

    def summation(self, term: Expr, ranges: Sequence[Sequence[Expr]]) -> list[Box]:
        signs = [plain("sum[{} = {}..{}]".format(*(self.box(end).text for end in ends)), SUM) for ends in ranges]
        return [*signs, *self.factors(term)]

    def coefficient(self, dice: Expr, size: Expr, sides: Expr) -> list[Box]:
        x, i = self.fresh("xyz"), self.fresh("ijl")
        inner = self.product(self.summation(Power(x, i) / sympy.factorial(i), [(i, sympy.S.Zero, size - 1)]))
        taken = self.box(Power(x, dice))
        return [Box(f"[{taken.text}]", ATOM, taken.width + 2), self.power(inner, self.box(sides))]

    def fresh(self, letters: str) -> Expr:
        names = (f"{letter}_{i}" if i else letter for i in range(10**6) for letter in letters)
        name = next(name for name in names if name not in self.taken)
        self.taken.add(name)
        return sympy.Symbol(name)

    def tight(self, box: Box, level: int) -> Box:
        return box if box.level >= level else self.brackets(box)

    def fitted(self, expr: Expr, room: float = 0.8) -> Box:
        """A part that cannot break over lines; if it is too long, a letter that is defined afterwards."""
        before = len(self.abbreviated), set(self.taken)
        box = self.box(expr)
        if box.width <= self.line * room:
            return box
        self.abbreviated, self.taken = self.abbreviated[: before[0]], before[1]
        letter = next((own for own, meaning in self.abbreviated if meaning == expr), None)
        if letter is None:
            self.abbreviated.append((letter := self.fresh("ABDEFGH"), expr))
        return self.box(letter)

    def product(self, boxes: Sequence[Box]) -> Box:
        if len(boxes) < 2:
            return boxes[0] if boxes else plain("1")
        signs = ["", *map(self.between, boxes, boxes[1:])]
        text = "".join(sign + box.text for sign, box in zip(signs, boxes))
        return Box(text, PRODUCT, sum(box.width + min(len(sign), 2) / 2 for sign, box in zip(signs, boxes)))

    def factors(self, term: Expr) -> list[Box]:
        """A product: one quotient of its plain parts, then binomial coefficients, powers and sums."""
        if term.is_Add or term.as_coeff_Mul()[0] < 0:
            return [self.tight(self.fitted(term), PRODUCT)]
        above, below, late = list[Expr](), list[Expr](), list[Expr]()
        for part in sympy.Mul.make_args(term):
            if part.is_Rational:
                above += [sympy.Integer(part.p)] * (part.p != 1)
                below += [sympy.Integer(part.q)] * (part.q != 1)
            elif part.is_Pow and part.exp.is_negative:
                below.append(1 / part)
            else:
                (late if isinstance(part, Power | sympy.binomial | sympy.Sum | Coefficient) else above).append(part)

        def place(part: Expr) -> tuple[object, ...]:
            kinds = (sympy.Sum, Coefficient, Power, sympy.binomial, sympy.factorial, sympy.Add)
            exponent = part.args[1] if isinstance(part, Power) else part
            negative = isinstance(part, Power) and part.args[0] == -1
            return (
                not part.is_Integer,
                not negative,
                [isinstance(part, k) for k in kinds],
                len(str(exponent)),
                str(part),
            )

        above, below, late = (sorted(parts, key=place) for parts in (above, below, late))
        if below:
            sides = [sympy.Mul(*parts, evaluate=False) for parts in (above, below)]
            boxes = [self.quotient(*(self.fitted(side, 0.9 if not late else 0.8) for side in sides))]
            boxes = [self.leading(boxes[0])] if late else boxes
        else:
            boxes = [self.tight(self.fitted(part) if above[1:] or late else self.single(part), POWER) for part in above]
        for part in late:
            if isinstance(part, sympy.Sum):
                inner = self.summation(part.function, part.limits[::-1])
                boxes += inner if part is late[-1] else [self.brackets(self.fitted(part))]
            else:
                boxes += self.coefficient(*part.args) if isinstance(part, Coefficient) else [self.single(part)]
        return boxes or [plain("1")]

    def single(self, expr: Expr) -> Box:
        if expr.is_Integer:
            return plain(written(int(expr)))
        if expr.is_Symbol:
            return self.name(expr.name)
        if expr.is_Pow or isinstance(expr, Power):
            return self.power(self.fitted(sympy.together(expr.args[0]), 0.6), self.box(expr.args[1]))
        if isinstance(expr, sympy.floor):
            return self.call("floor", self.fitted(sympy.together(expr.args[0]), 0.55))
        if isinstance(expr, sympy.ceiling):
            return self.call("ceil", self.box(sympy.together(expr.args[0])))
        return (
            self.fitted(expr)
            if expr.is_Add
            else self.call(type(expr).__name__, *(self.fitted(arg, 0.6) for arg in expr.args))
        )

    def box(self, expr: Expr) -> Box:
        terms = [(negative, self.product(self.factors(term))) for negative, term in _signed_terms(expr)]
        if len(terms) == 1 and not terms[0][0]:
            return terms[0][1]
        text = "".join(f" {'-' if negative else '+'} {box.text}" for negative, box in terms)
        width = sum(box.width + 3 for _, box in terms) - 3 + terms[0][0]
        return Box("-" * terms[0][0] + text[3:], SUM, width)

    def lines(self, expr: Expr, opening: str = "") -> list[Box]:
        """The expression, broken between terms, and within a term only if that is longer than a line."""
        if expr.is_Integer and len(digits := written(int(expr))) > self.line * 0.8:
            step = int(self.line * 0.8)
            return [plain(opening * (not i) + digits[i : i + step]) for i in range(0, len(digits), step)]
        lines = [plain(opening)]
        for i, (negative, term) in enumerate(_signed_terms(expr)):
            boxes = self.factors(term) if not term.is_Integer else [self.fitted(term)]
            sign = f"{'-' if negative else '+'} " if i else "-" * negative
            whole = self.product(boxes)
            for j, box in enumerate([whole] if whole.width + 6 <= self.line else boxes):
                last = lines[-1]
                if (i or j) and last.width + box.width + 3 > self.line:
                    summing = j and boxes[j - 1].level == SUM
                    lines.append(self.continued("" if summing else self.times if j else sign, box))
                else:
                    joint = self.between(boxes[j - 1], box) if j else " " * bool(i) + sign
                    lines[-1] = Box(last.text + joint + box.text, SUM, last.width + box.width + min(len(joint), 3))
        return lines

    def continued(self, sign: str, box: Box) -> Box:
        return Box(f"  {sign}{box.text}", SUM, box.width + 4)

    def definitions(self) -> Iterator[Box]:
        """What each abbreviation stands for. A definition may bring more of them."""
        done = 0
        while done < len(self.abbreviated):
            letter, meaning = self.abbreviated[done]
            done += 1
            yield from self.lines(meaning, f"{self.words('where' if done == 1 else 'and')} {self.box(letter).text} = ")

    def words(self, text: str) -> str:
        return text

    def sign(self, relation: str) -> str:
        return relation
