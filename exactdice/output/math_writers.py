"""The signs in which an expression is written as LaTeX, and as Python on Fractions."""

import keyword
import re
import unicodedata
from collections.abc import Sequence

from exactdice.errors import DiceError
from exactdice.formulas.simplifying.functions import Expr
from exactdice.output.document import verbatim
from exactdice.output.latex import length_of
from exactdice.output.math_layout import ATOM, POWER, PRODUCT, SUM, Box, TextWriter, boxed


class LatexWriter(TextWriter):
    """The widths are estimates of the typeset size, which serve only to break lines."""

    line = 64
    times = r"\times "

    def name(self, name: str) -> Box:
        if name == "pi":
            return Box(r"\pi ", ATOM, 1.5)
        indexed_letter = re.fullmatch(r"([A-Za-z])(?:_([0-9]+))?", name)
        if not indexed_letter:
            return Box(verbatim(name, "textit"), ATOM, length_of(name))
        letter, index = indexed_letter.groups()
        if not index:
            return Box(letter, ATOM, 1.5)
        return Box(f"{letter}_{{{index}}}", ATOM, 1.5 + len(index))

    def brackets(self, box: Box) -> Box:
        is_tall = re.search(r"\\(frac|binom|sum)", box.text)
        if is_tall:
            return Box(f"\\left({box.text}\\right)", ATOM, box.width + 3.6)
        return Box(f"({box.text})", ATOM, box.width + 1.6)

    def quotient(self, above: Box, below: Box) -> Box:
        return Box(f"\\frac{{{above.text}}}{{{below.text}}}", PRODUCT, max(above.width, below.width) + 0.6)

    def power(self, base: Box, exponent: Box) -> Box:
        base = self.tight(base, ATOM)
        return Box(f"{base.text}^{{{exponent.text}}}", POWER, base.width + exponent.width * 0.7)

    def leading(self, quotient: Box) -> Box:
        return quotient

    def between(self, left: Box, right: Box) -> str:
        if right.text[0].isdigit():
            return r" \cdot "
        return r"\," if left.text[-1] == "!" or "textit" in left.text + right.text else " "

    def call(self, name: str, *args: Box) -> Box:
        first = args[0]
        if name == "binomial":
            return Box(f"\\binom{{{first.text}}}{{{args[1].text}}}", POWER, max(first.width, args[1].width) + 3)
        if name == "Stirling":
            return Box(f"S({first.text}, {args[1].text})", ATOM, first.width + args[1].width + 4)
        if name == "exp":
            return Box(f"\\exp\\left({first.text}\\right)", ATOM, first.width + 6)
        if name == "factorial":
            first = self.tight(first, ATOM)
            return Box(f"{first.text}!", POWER, first.width + 1)
        return Box(f"\\left\\l{name} {first.text} \\right\\r{name}", ATOM, first.width + 3)

    def summation(self, term: Expr, ranges: Sequence[Sequence[Expr]]) -> list[Box]:
        signs = []
        for index, low, high in (map(self.box, ends) for ends in ranges):
            width = max(3.5, 0.75 * (index.width + low.width + 2), 0.75 * high.width)
            signs.append(Box(f"\\sum_{{{index.text}={low.text}}}^{{{high.text}}}", SUM, width))
        return [*signs, *self.factors(term)]

    def continued(self, sign: str, box: Box) -> Box:
        return Box(f"\\quad {{}}{sign}{box.text}", PRODUCT, box.width + 5)

    def words(self, text: str) -> str:
        return f"\\text{{{text}}}\\ "

    def sign(self, relation: str) -> str:
        return {"<=": r"\le", ">=": r"\ge"}.get(relation, relation)


# The functions that a formula in Python may call, each under the text that shows a call of it.
HELPERS = {
    "binomial(": """def binomial(top, bottom):
    if top < 0 <= bottom:
        return (-1) ** bottom * comb(bottom - top - 1, bottom)
    return comb(top, bottom) if 0 <= bottom <= top else 0
""",
    "Stirling(": """def Stirling(n, k):
    return sum((-1) ** j * comb(k, j) * (k - j) ** n for j in range(k + 1)) // factorial(k)
""",
    "coefficient(": '''def coefficient(n, k, s):
    """The coefficient of x**n in (1 + x + ... + x**(k - 1)/(k - 1)!)**s."""
    found = [Fraction(k > 0)]
    for m in range(1, n + 1):
        found.append(Fraction(sum((s * i - m + i) * found[m - i] / factorial(i) for i in range(1, min(k, m + 1))), m))
    return found[n]
''',
    "IsZero(": "def IsZero(value):\n    return int(value == 0)\n",
}
# A parameter with one of these names would hide what the code needs.
_RESERVED = (
    "Fraction",
    "Stirling",
    "binomial",
    "ceil",
    "coefficient",
    "comb",
    "factorial",
    "floor",
    "range",
    "sum",
    "ValueError",
)


class NoPythonError(DiceError):
    def __str__(self) -> str:
        return (
            "this formula needs series or roots of unity, so it is not written as plain Python; call it, or use `.expr`"
        )


class PythonWriter(TextWriter):
    """Every quotient and every base is a Fraction, so that no float can arise from whole arguments."""

    line = 100

    def name(self, name: str) -> Box:
        if not name.isidentifier() or unicodedata.normalize("NFKC", name) != name:
            name = "".join(c if c.isascii() else f"u{ord(c):x}" for c in name)
        # `sum_` gains an underscore too, so that it stays apart from `sum`.
        stem = name.rstrip("_")
        if keyword.iskeyword(stem) or stem in _RESERVED:
            name += "_"
        return boxed(name)

    def fitted(self, expr: Expr, room: float = 0.8) -> Box:
        return self.box(expr)

    def single(self, expr: Expr) -> Box:
        if expr.is_Integer and abs(expr).p.bit_length() > 10_000:
            return boxed(hex(int(expr)))  # Python reads no more than 4,300 decimal digits.
        if expr.is_Pow and expr.exp.is_Integer:
            return boxed(f"{self.tight(self.box(expr.base), ATOM).text}**{expr.exp}", POWER)
        return super().single(expr)

    def lines(self, expr: Expr, opening: str = "") -> list[Box]:
        whole = self.box(expr)
        return [whole] if expr.is_Integer or whole.width <= self.line else super().lines(expr)

    def quotient(self, above: Box, below: Box) -> Box:
        return boxed(f"Fraction({above.text}, {below.text})")

    def power(self, base: Box, exponent: Box) -> Box:
        exact = base.text if base.level == ATOM and base.text.startswith("Fraction(") else f"Fraction({base.text})"
        return boxed(f"{exact} ** {self.tight(exponent, ATOM).text}", POWER)

    def leading(self, quotient: Box) -> Box:
        return quotient

    def between(self, left: Box, right: Box) -> str:
        return " * "

    def call(self, name: str, *args: Box) -> Box:
        return boxed(f"{name}({', '.join(arg.text for arg in args)})")

    def summation(self, term: Expr, ranges: Sequence[Sequence[Expr]]) -> list[Box]:
        loops = [f"for {self.box(i).text} in range({self.box(a).text}, {self.box(b + 1).text})" for i, a, b in ranges]
        return [boxed(f"sum({self.box(term).text} {' '.join(loops)})")]

    def coefficient(self, dice: Expr, size: Expr, sides: Expr) -> list[Box]:
        return [self.call("coefficient", *map(self.box, (dice, size, sides)))]

    def series_term(self, function: Expr, index: Expr) -> list[Box]:
        raise NoPythonError

    def residue_sum(self, function: Expr, count: Expr, modulus: Expr, residue: Expr) -> list[Box]:
        raise NoPythonError

    def continued(self, sign: str, box: Box) -> Box:
        return boxed(sign + box.text)

    def sign(self, relation: str) -> str:
        return "==" if relation == "=" else relation
