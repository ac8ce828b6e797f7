"""A Python function on whole numbers and Fractions, which needs only the standard library."""

import keyword
import unicodedata
from collections.abc import Sequence

import sympy

from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import Piece
from exactdice.formulas.checking import Derived
from exactdice.formulas.families.from_pools import is_whole
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.special import with_ceilings
from exactdice.output.exports.printing import NotExportableError, conjecture_in
from exactdice.output.math_layout import ATOM, POWER, Box, TextWriter, boxed
from exactdice.output.ranges import alternatives, bounds_of, chains_of, written_chain

_NO_SERIES = (
    "this formula needs series or roots of unity, so it is not written as plain Python; call it, or use `.expr`"
)
# The functions that a formula in Python may call, each under the text that shows a call of it.
_HELPERS = {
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
    "harmonic(": "def harmonic(n, order=1):\n    return sum(Fraction(1, j**order) for j in range(1, n + 1))\n",
    "fibonacci(": """def fibonacci(n):
    a, b = 0, 1
    for _ in range(abs(n)):
        a, b = (b, a + b) if n > 0 else (b - a, a)
    return a
""",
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
    "fibonacci",
    "floor",
    "harmonic",
    "range",
    "sum",
    "ValueError",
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
        if isinstance(expr, sympy.binomial | sympy.factorial | Power) and not all(
            map(is_whole, expr.args[isinstance(expr, Power) :])
        ):
            # A count such as (n + k)/2 is whole in its case, and must also be an int.
            counts = [arg if is_whole(arg) else sympy.floor(arg, evaluate=False) for arg in expr.args]
            expr = Power(expr.args[0], counts[1]) if isinstance(expr, Power) else expr.func(*counts, evaluate=False)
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
        raise NotExportableError(_NO_SERIES)

    def residue_sum(self, function: Expr, count: Expr, modulus: Expr, residue: Expr) -> list[Box]:
        raise NotExportableError(_NO_SERIES)

    def continued(self, sign: str, box: Box) -> Box:
        return boxed(sign + box.text)

    def sign(self, relation: str) -> str:
        return "%" if relation == "mod" else relation


def _python_conditions(writer: TextWriter, domain: Domain) -> list[str]:
    conditions = [written_chain(writer, chain) for chain in bounds_of(domain)]
    conditions += [f"{writer.tight(writer.box(expr), ATOM).text} % 1 == 0" for expr in domain.integers]
    conditions += [f"not ({hole})" for hole in alternatives(writer, domain.holes, domain.region)]
    for region, chance in (domain.failure or {}).items():
        failing = [*[written_chain(writer, chain) for chain in chains_of(region)], f"{writer.box(chance).text} != 0"]
        conditions.append(f"not ({' and '.join(failing)})")
    return conditions


def _return_statement(lines: Sequence[Box], indent: str) -> list[str]:
    if len(lines) > 1:
        return [f"{indent}return Fraction(", *(f"{indent}    {line.text}" for line in lines), f"{indent})"]
    (line,) = lines
    if line.level == ATOM and line.text.startswith("Fraction("):
        return [f"{indent}return {line.text}"]
    return [f"{indent}return Fraction({line.text})"]


def python_source(derived: Derived, title: str) -> str:
    """A module with one function, `formula`, that needs only the standard library."""
    writer, domain = PythonWriter([]), derived.domain
    parameters = ", ".join(writer.box(symbol).text for symbol in domain.symbols)
    statements = []
    if bounds := " and ".join(_python_conditions(writer, domain)):
        statements += [f"    if not ({bounds}):", f"        raise ValueError({'the formula needs ' + bounds!r})"]
    *special, general = [Piece(regions, with_ceilings(value)) for regions, value in derived.pieces]
    for regions, value in special:
        statements.append(f"    if {' or '.join(alternatives(writer, regions, domain.region))}:")
        statements += _return_statement(writer.lines(value), " " * 8)
    statements += _return_statement(writer.lines(general.value), " " * 4)
    body = "\n".join(statements)
    helpers = [helper for call, helper in _HELPERS.items() if call in body]
    code = "".join([body, *helpers])
    needed = [name for name in ("ceil", "comb", "factorial", "floor") if f"{name}(" in code]
    imports = "from fractions import Fraction\n"
    if needed:
        imports += f"from math import {', '.join(needed)}\n"
    if remark := conjecture_in(derived):
        title = f"{title} (a {remark})"
    return "\n\n".join([imports, *helpers, f"def formula({parameters}):\n    {title!r}\n{body}\n"])
