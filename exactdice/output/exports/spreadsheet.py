"""A formula for Excel or LibreOffice, with the parameters as names. Outside its range it gives #N/A."""

import re

import sympy

from exactdice.formulas.checking import Derived
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, base_of
from exactdice.formulas.simplifying.special import Stirling
from exactdice.output.exports.printing import Printer, Text, conjecture_in
from exactdice.output.math_layout import ATOM, POWER, PRODUCT

_LONGEST = 8192  # Characters, in Excel.
_LARGEST_NUMBER = 10**300
_MOST_CANCELLED = 1_000_000  # Where a sum is so much smaller than its terms, fewer than nine digits are left.
_RESERVED = re.compile(r"(?i)[rc]|true|false|[a-z]{1,3}[0-9]+|r[0-9]*c[0-9]*")  # Most are addresses of cells.
_RELATIONS = {"==": "=", "!=": "<>"}


class _Spreadsheet(Printer):
    """Within a sum each value is an array. IF does not run through one, so guards are written as arithmetic."""

    language, blank = "a spreadsheet", ""
    index = ""

    def name(self, symbol: Expr) -> str:
        if symbol in self.indices:
            return self.index
        name: str = symbol.name
        if _RESERVED.fullmatch(name) or not re.fullmatch(r"[^\W\d]\w*", name):
            raise self.refusal(f"`{name}` cannot be a name there; rename that parameter")
        if twins := [other for other in self.domain.symbols if other != symbol and other.name.lower() == name.lower()]:
            raise self.refusal(f"`{name}` and `{twins[0]}` would be one name there; rename one of them")
        return name

    def text(self, expr: Expr) -> Text:
        if sympy.S(expr).is_Integer and abs(expr) > _LARGEST_NUMBER:
            raise self.refusal("it has a number that is too large")
        return super().text(expr)

    def power(self, base: Expr, exponent: Expr) -> Text:
        """Excel has no value for 0^0, and here it is 1."""
        if not self.may_be_zero_to_zero(base, exponent):
            return super().power(base, exponent)
        low, high = self.text(base).text, self.text(exponent)
        return Text(f"({low}+({low}=0)*({high.text}=0))^{high.within(ATOM)}", POWER)

    def _binomial(self, top: Expr, bottom: Expr) -> Text:
        n, k = self.text(top), self.text(bottom)
        guards = [f"({k.text}>=0)"] * self.may_be_negative(bottom) + [f"({k.text}<={n.text})"] * self.may_be_negative(
            top - bottom
        )
        if not guards:
            return Text(f"COMBIN({n.text},{k.text})")
        # COMBIN fails at a negative top, where the guard is not the whole truth.
        guard = "*".join(guards)
        return Text(f"{guard}*COMBIN({n.text},{guard}*{k.within(POWER)})", PRODUCT)

    def _sum(self, total: Expr) -> Text:
        if self.indices or len(total.limits) > 1:
            raise self.refusal("it has a sum within a sum; `table` gives its values")
        [(_, first, last)] = total.limits
        inner = self.in_sum(total)
        assert isinstance(inner, _Spreadsheet)
        rows = f'ROW(INDIRECT("1:"&{self.text(last - first + 1).within(ATOM)}))'
        inner.index = rows if first == 1 else f"({rows}+{self.text(first - 1).within(PRODUCT)})".replace("+(-1)", "-1")
        terms = inner.text(total.function).text
        added = f"SUMPRODUCT({terms})"
        if any(base_of(power).is_negative for power in total.atoms(Power)):
            added = f"IF(SUMPRODUCT(ABS({terms}))>{_MOST_CANCELLED}*ABS({added}),NA(),{added})"
        if self.may_be_negative(last - first):
            added = f"IF({self.text(last).text}<{self.text(first).text},0,{added})"
        return Text(added)

    def function(self, expr: Expr) -> Text:
        j = sympy.Dummy("j")
        match expr:
            case FiniteSum():
                return self._sum(expr)
            case sympy.binomial(args=[top, bottom]):
                return self._binomial(top, bottom)
            case sympy.factorial(args=[value]):
                return Text(f"FACT({self.text(value).text})")
            case sympy.floor(args=[value]):
                return Text(f"INT({self.text(sympy.together(value)).text})")
            case sympy.ceiling(args=[value]):
                return Text(f"(-INT({self.text(sympy.together(-value)).text}))")
            case sympy.harmonic(args=[last, *order]):
                return self._sum(FiniteSum(1 / j ** (order[0] if order else 1), (j, 1, last)))
            case sympy.fibonacci(args=[index]):
                power = self.text(index).within(ATOM)
                return Text(f"ROUND((((1+SQRT(5))/2)^{power}-((1-SQRT(5))/2)^{power})/SQRT(5),0)")
            case Stirling(args=[things, groups]):
                return self.text(Stirling.as_sum(things, groups))
        return super().function(expr)

    def relation(self, relation: Expr) -> str:
        return (
            self.text(relation.lhs).text
            + _RELATIONS.get(relation.rel_op, relation.rel_op)
            + self.text(relation.rhs).text
        )


def _joined(function: str, parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{function}({','.join(parts)})"


def spreadsheet_formula(derived: Derived) -> str:
    printer, domain = _Spreadsheet(derived.domain), derived.domain
    *special, (_, last) = printer.cases(derived)
    line = last.text
    for regions, value in reversed(special):
        condition = _joined("OR", [_joined("AND", printer.relations(region)) for region in regions])
        line = f"IF({condition},{value.text},{line})"
    needed, excluded = printer.range()
    needed += [f"{name}=INT({name})" for name in [printer.name(one) for one in domain.symbols if one in domain.whole]]
    if conditions := [*needed, *[f"NOT({_joined('AND', parts)})" for parts in excluded]]:
        line = f"IF({_joined('AND', conditions)},{line},NA())"
    if remark := conjecture_in(derived):
        line += f'+N("{remark}")'
    if len(line) >= _LONGEST:
        raise printer.refusal(f"it would have more than {_LONGEST:,} characters; `table` gives its values")
    return f"={line}\n"
