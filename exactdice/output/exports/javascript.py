"""A JavaScript function that works a formula out in BigInt, and rounds once."""

import json
import re

import sympy

from exactdice.algebra.rationals import written
from exactdice.formulas.checking import Derived
from exactdice.formulas.simplifying.functions import Coefficient, Expr, FiniteSum, IsZero
from exactdice.formulas.simplifying.special import Stirling
from exactdice.output.exports.printing import Printer, Text, conjecture_in
from exactdice.output.math_layout import PRODUCT, SUM
from exactdice.output.math_order import factors_above_and_below, summands_of
from exactdice.output.ranges import range_of

# Each helper, after those that it uses. A number is a BigInt, or a fraction as a pair of them.
_HELPERS = {
    "pair": 'const pair = (x) => (typeof x === "bigint" ? [x, 1n] : x);',
    "reduced": """const reduced = (top, bottom) => {
  if (bottom === 0n) throw new RangeError("the formula divides by zero there");
  let [a, b] = [top, bottom];
  while (b) [a, b] = [b, a % b];
  if (a < 0n !== bottom < 0n) a = -a;
  return [top / a, bottom / a];
};""",
    "exact": """// A Number stands for the simple fraction that it is nearest to, such as 1/3, if there is one.
const exact = (x) => {
  let [top, bottom] = [x, 1n];
  for (; !Number.isInteger(top); top *= 2) bottom *= 2n;
  let [a, b, near, before] = [BigInt(top), bottom, [1n, 0n], [0n, 1n]];
  while (b && near[1] <= 1000000n) {
    if (Number(near[0]) / Number(near[1]) === x) return near;
    const whole = a / b - BigInt(a % b < 0n);
    [a, b, near, before] = [b, a - whole * b, near.map((part, i) => whole * part + before[i]), near];
  }
  return [BigInt(top), bottom];
};""",
    "add": "const add = (...xs) => xs.map(pair).reduce(([a, b], [c, d]) => reduced(a * d + c * b, b * d), [0n, 1n]);",
    "mul": "const mul = (...xs) => xs.map(pair).reduce(([a, b], [c, d]) => [a * c, b * d]);",
    "sub": "const sub = (x, y) => add(x, mul(-1n, y));",
    "div": "const div = (x, y) => reduced(pair(x)[0] * pair(y)[1], pair(x)[1] * pair(y)[0]);",
    "pow": "const pow = (x, e) => (e < 0n ? pow(div(1n, x), -e) : pair(x).map((part) => part ** e));",
    "floor": """const floor = (x) => {
  const [top, bottom] = pair(x);
  return top / bottom - BigInt(top % bottom < 0n);
};""",
    "sum": """const sum = (first, last, term) => {
  let total = 0n;
  for (let j = first; j <= last; j++) total = add(total, term(j));
  return total;
};""",
    "factorial": """const factorial = (n) => {
  let product = 1n;
  for (; n > 1n; n--) product *= n;
  return product;
};""",
    "binomial": """const binomial = (n, k) => {
  let ways = BigInt(k >= 0n);
  for (let j = 1n; j <= k && ways; j++) ways = (ways * (n - j + 1n)) / j;
  return ways;
};""",
    "fibonacci": """const fibonacci = (n) => {
  let [a, b] = [0n, 1n];
  for (; n > 0n; n--) [a, b] = [b, a + b];
  for (; n < 0n; n++) [a, b] = [b - a, a];
  return a;
};""",
    "coefficient": """// The coefficient of x^n in (1 + x + ... + x^(k-1)/(k-1)!)^s.
const coefficient = (n, k, s) => {
  const found = [BigInt(k > 0n)];
  for (let m = 1n; m <= n; m++) {
    const term = (i) => div(mul(s * i - m + i, found[m - i]), factorial(i));
    found.push(div(sum(1n, m < k ? m : k - 1n, term), m));
  }
  return found[n];
};""",
    "nearest": """// The nearest Number, with ties to even.
const nearest = (x) => {
  const [top, bottom] = pair(x);
  if (top <= 0n) return top ? -nearest([-top, bottom]) : 0;
  const scaled = (bits) => (bits < 0 ? [top, bottom << BigInt(-bits)] : [top << BigInt(bits), bottom]);
  const rough = 53 - top.toString(2).length + bottom.toString(2).length;
  const bits = Math.min(1074, scaled(rough)[0] >= scaled(rough)[1] << 53n ? rough - 1 : rough);
  const [above, below] = scaled(bits);
  const [whole, twice] = [above / below, 2n * (above % below)];
  const rounded = whole + BigInt(twice > below || (twice === below && whole % 2n === 1n));
  const half = bits >> 1;
  const twoTo = (e) => (e < 0 ? 1 / Number(1n << BigInt(-e)) : Number(1n << BigInt(e)));
  return Number(rounded) * twoTo(-half) * twoTo(half - bits);
};""",
}
_RESERVED = """
arguments await BigInt break case catch class const continue debugger default delete do else enum eval export
extends false finally for formula function if implements import in instanceof interface let Math new null Number package
private protected public RangeError return static super switch this throw true try typeof var void while with yield"""
_RELATIONS = {"==": "===", "!=": "!=="}


class _JavaScript(Printer):
    language = "JavaScript"

    def name(self, symbol: Expr) -> str:
        name = "".join(letter if letter.isascii() else f"${ord(letter):x}$" for letter in symbol.name)
        return f"{name}$" if name in _HELPERS or name in _RESERVED.split() else name

    def _is_whole(self, expr: Expr) -> bool:
        """Whether it is written as a BigInt."""
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
            return all(map(self._is_whole, expr.args))
        if expr.is_Symbol:
            return expr in self.domain.whole or expr in self.indices
        return bool(expr.is_Integer) or isinstance(
            expr, sympy.binomial | sympy.factorial | sympy.fibonacci | sympy.floor | sympy.ceiling
        )

    def _call(self, name: str, *arguments: Expr | str) -> Text:
        return Text(f"{name}({', '.join(one if isinstance(one, str) else self.text(one).text for one in arguments)})")

    def _count(self, expr: Expr) -> str:
        """What is whole, though its form may not show it."""
        return (self.text(expr) if self._is_whole(expr) else self._call("floor", expr)).text

    def power(self, base: Expr, exponent: Expr) -> Text:
        if self._is_whole(base) and exponent.is_Integer and exponent > 0:
            return Text(f"{self.text(base).within(PRODUCT + 2)} ** {exponent}n", PRODUCT + 1)
        return self._call("pow", base, self._count(exponent))

    def text(self, expr: Expr) -> Text:
        expr = sympy.S(expr)
        if expr.is_Integer:
            return Text(f"{written(int(expr))}n", SUM if expr < 0 else PRODUCT + 2)
        is_arithmetic = expr.is_Add or expr.is_Mul or expr.is_Rational or (expr.is_Pow and expr.exp.is_negative)
        if not is_arithmetic:
            return super().text(expr)
        if self._is_whole(expr):
            return self._with_signs(expr)
        terms = [(is_subtracted, self._quotient(term)) for is_subtracted, term in summands_of(expr)]
        added, taken = ([text for is_subtracted, text in terms if is_subtracted == side] for side in (False, True))
        plus, minus = (
            side[0] if len(side) == 1 else self._call("add", *side).text for side in (added or ["0n"], taken)
        )
        return self._call("sub", plus, minus) if taken else Text(plus)

    def _with_signs(self, expr: Expr) -> Text:
        line = ""
        for is_subtracted, term in summands_of(expr):
            factors = [self.text(factor).within(PRODUCT) for factor in factors_above_and_below(term)[0]] or ["1n"]
            if line:
                opening = " - " if is_subtracted else " + "
            elif is_subtracted:
                opening = "-1n * " if "**" in factors[0] else "-"  # JavaScript forbids -a ** b.
            else:
                opening = ""
            line += opening + " * ".join(factors)
        return Text(line, SUM if expr.is_Add or line.startswith("-") else PRODUCT)

    def _quotient(self, term: Expr) -> str:
        sides = [[self.text(factor).text for factor in side] or ["1n"] for side in factors_above_and_below(term)]
        above, below = (side[0] if len(side) == 1 else self._call("mul", *side).text for side in sides)
        return above if below == "1n" else self._call("div", above, below).text

    def function(self, expr: Expr) -> Text:
        j = sympy.Symbol(max([symbol.name for symbol in (*self.domain.symbols, *self.indices)], key=len) + "j")
        match expr:
            case FiniteSum():
                inner = self.in_sum(expr)
                assert isinstance(inner, _JavaScript)
                line = inner.text(expr.function)
                for index, first, last in expr.limits:
                    line = self._call(
                        "sum", inner._count(first), inner._count(last), f"({self.name(index)}) => {line.text}"
                    )
                return line
            case sympy.binomial() | sympy.factorial() | sympy.fibonacci() | Coefficient():
                return self._call(type(expr).__name__.lower(), *map(self._count, expr.args))
            case sympy.floor(args=[value]):
                return self._call("floor", value)
            case sympy.ceiling(args=[value]):
                return Text(f"-{self._call('floor', -value).text}", SUM)
            case sympy.harmonic(args=[last, *order]):
                return self.text(FiniteSum(1 / j ** (order[0] if order else 1), (j, 1, last)))
            case Stirling(args=[things, groups]):
                return self.text(Stirling.as_sum(things, groups, j))
            case IsZero(args=[value]):
                return Text(f"BigInt({self.relation(sympy.Eq(value, 0, evaluate=False))})")
        return super().function(expr)

    def relation(self, relation: Expr) -> str:
        sign = _RELATIONS.get(relation.rel_op, relation.rel_op)
        if self._is_whole(relation.lhs) and self._is_whole(relation.rhs):
            return f"{self.text(relation.lhs).text} {sign} {self.text(relation.rhs).text}"
        return f"{self._call('pair', relation.lhs - relation.rhs).text}[0] {sign} 0n"


def _helpers_of(code: str) -> list[str]:
    used: list[str] = []
    for name, helper in reversed(_HELPERS.items()):
        if re.search(rf"\b{name}[()]", "".join([code, *used])):
            used.insert(0, helper)
    return used


def javascript_source(derived: Derived, title: str) -> str:
    printer, domain = _JavaScript(derived.domain), derived.domain
    names = list(map(printer.name, domain.symbols))
    refusal = f"throw new RangeError({json.dumps(f'the formula holds {range_of(domain)}')});"
    kinds = [
        f"Number.is{'Integer' if one in domain.whole else 'Finite'}({name})" for one, name in zip(domain.symbols, names)
    ]
    lines = [f"if (!({' && '.join(kinds)})) {refusal}"] if names else []
    lines += [
        f"{name} = {'BigInt' if one in domain.whole else 'exact'}({name});" for one, name in zip(domain.symbols, names)
    ]
    needed, excluded = printer.range()
    if conditions := [*needed, *[f"!({' && '.join(parts)})" for parts in excluded]]:
        lines.append(f"if (!({' && '.join(conditions)})) {refusal}")
    for regions, value in printer.cases(derived):
        condition = " || ".join(" && ".join(printer.relations(region)) for region in regions)
        lines.append(f"{f'if ({condition}) ' * bool(regions)}return nearest({value.text});")
    body = "\n".join([*_helpers_of("\n".join(lines)), "", *lines])
    comments = [json.dumps(title)[1:-1], *filter(None, [conjecture_in(derived)])]
    indented = "\n".join(f"  {line}".rstrip() for line in body.split("\n"))
    return (
        "".join(f"// {comment}\n" for comment in comments)
        + f"function formula({', '.join(names)}) {{\n{indented}\n}}\n"
    )
