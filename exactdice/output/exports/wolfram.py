"""One line for Mathematica or Wolfram|Alpha."""

import re

import sympy

from exactdice.formulas.checking import Derived
from exactdice.formulas.simplifying.functions import Coefficient, Expr, FiniteSum, Power
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm
from exactdice.output.exports.printing import Printer, Text, conjecture_in
from exactdice.output.math_layout import PRODUCT
from exactdice.output.ranges import range_of

_FUNCTIONS = {
    "binomial": "Binomial",
    "factorial": "Factorial",
    "floor": "Floor",
    "ceiling": "Ceiling",
    "harmonic": "HarmonicNumber",
    "fibonacci": "Fibonacci",
    "Stirling": "StirlingS2",
}


class _Wolfram(Printer):
    language = "Wolfram"

    def name(self, symbol: Expr) -> str:
        name: str = symbol.name
        if symbol in self.indices:
            return self._unused(name.replace("_", "")).name if "_" in name else name
        # An underscore makes a pattern, E and I are numbers, and a longer name with a capital may be built in.
        if not re.fullmatch(r"[a-z][A-Za-z0-9]*|[A-DF-HJ-Z][0-9]*", name):
            raise self.refusal(f"`{name}` cannot be a variable there; rename it, with small letters and no underscore")
        return name

    def _unused(self, name: str) -> Expr:
        while sympy.Symbol(name) in {*self.domain.symbols, *self.indices}:
            name += name[0]
        return sympy.Symbol(name)

    def _call(self, name: str, *arguments: Expr | str) -> Text:
        texts = [one if isinstance(one, str) else self.text(one).text for one in arguments]
        return Text(f"{name}[{', '.join(texts)}]")

    def _unless(self, relation: Expr, value: int, otherwise: Text) -> Text:
        return self._call("Piecewise", f"{{{{{value}, {self.relation(relation)}}}}}", otherwise.text)

    def power(self, base: Expr, exponent: Expr) -> Text:
        """There 0^0 has no value, and here it is 1."""
        plain = super().power(base, exponent)
        if base.free_symbols <= self.domain.whole | self.indices and self.may_be_zero_to_zero(base, exponent):
            return self._unless(sympy.Eq(exponent, 0, evaluate=False), 1, plain)
        return plain

    def _series_term(self, function: Expr, x: Expr, index: Expr) -> Text:
        return self._call("SeriesCoefficient", function, f"{{{x}, 0, {self.text(index).text}}}")

    def function(self, expr: Expr) -> Text:
        x, i = self._unused("x"), self._unused("i")
        match expr:
            case FiniteSum():
                inner = self.in_sum(expr)
                ranges = ["{" + ", ".join(inner.text(end).text for end in ends) + "}" for ends in expr.limits[::-1]]
                return self._call("Sum", inner.text(expr.function).text, *ranges)
            case SeriesTerm(args=[function, index]):
                return self._series_term(function(x), x, index)
            case Coefficient(args=[dice, size, sides]):
                one_face = 1 + FiniteSum(Power(x, i) / sympy.factorial(i), (i, 1, size - 1))
                return self._series_term(Power(one_face, sides), x, dice)
            case ResidueSum(args=[function, count, modulus, residue]):
                cycle = self._call("PolynomialRemainder", Power(function(x), count), x**modulus - 1, x)
                return self._call("Coefficient", cycle.text, x, self._call("Mod", residue, modulus).text)
            case sympy.binomial(args=[top, bottom]) if self.may_be_negative(top) and self.may_be_negative(bottom):
                return self._unless(bottom < 0, 0, self._call("Binomial", top, bottom))
            case _ if type(expr).__name__ in _FUNCTIONS:
                return self._call(_FUNCTIONS[type(expr).__name__], *map(sympy.together, expr.args))
        return super().function(expr)

    def relation(self, relation: Expr) -> str:
        return f"{self.text(relation.lhs).text} {relation.rel_op} {self.text(relation.rhs).text}"


def wolfram_line(derived: Derived) -> str:
    printer = _Wolfram(derived.domain)
    *special, (_, line) = printer.cases(derived)
    if special:
        conditions = [
            " || ".join(" && ".join(printer.relations(region)) for region in regions) for regions, _ in special
        ]
        cases = ", ".join(f"{{{value.text}, {condition}}}" for (_, value), condition in zip(special, conditions))
        line = Text(f"Piecewise[{{{cases}}}, {line.text}]", PRODUCT)
    # The range of a game's formula may be narrower than the question shows.
    variables = derived.trace.splitter.variables.values() if derived.trace else ()
    is_narrowed = derived.domain.assumed or any(variable.is_game for variable in variables)
    remarks = [conjecture_in(derived), str(range_of(derived.domain)) if is_narrowed else ""]
    return line.text + "".join(f" (* {remark} *)" for remark in remarks if remark) + "\n"
