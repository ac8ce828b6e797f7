"""The signs in which an expression is written as LaTeX."""

import re
from collections.abc import Sequence

from exactdice.formulas.simplifying.functions import Expr
from exactdice.output.document import verbatim
from exactdice.output.latex import length_of
from exactdice.output.math_layout import ATOM, POWER, PRODUCT, SUM, Box, TextWriter


class LatexWriter(TextWriter):
    """The widths are estimates of the typeset size, which serve only to break lines."""

    line: float = 64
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
        if right.text[0].isdigit() and left.level != SUM and not left.text.endswith("]"):
            return r" \cdot "
        return r"\," if left.text[-1] == "!" or right.level == SUM or "textit" in left.text + right.text else " "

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
        if name in ("harmonic", "fibonacci"):
            order = "".join(f"^{{({arg.text})}}" for arg in args[1:])
            return Box(f"{name[0].upper()}_{{{first.text}}}{order}", POWER if order else ATOM, 2 + first.width * 0.7)
        if name not in ("floor", "ceil"):
            letter, inside = self.name(name), ", ".join(arg.text for arg in args)
            return Box(f"{letter.text}({inside})", ATOM, letter.width + 2 + sum(arg.width + 1 for arg in args))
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
        return {"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne", "mod": r"\bmod"}.get(relation, relation)
