"""What the exported formulas share: arithmetic written with signs, and what must be guarded in it."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, NamedTuple

import sympy

from exactdice.algebra.rationals import written
from exactdice.errors import DiceError
from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import relations_of
from exactdice.formulas.checking import Derived
from exactdice.formulas.inequalities import Region, holds_throughout, possible, where
from exactdice.formulas.simplifying.functions import Coefficient, Expr, Power
from exactdice.formulas.simplifying.signs import factors_of, is_never_zero
from exactdice.formulas.simplifying.special import ResidueSum, SeriesTerm, with_ceilings
from exactdice.output.math_layout import ATOM, POWER, PRODUCT, SUM
from exactdice.output.math_order import factors_above_and_below, summands_of

_UNWRITTEN = {
    SeriesTerm: "a coefficient of a series",
    Coefficient: "a coefficient of a series",
    ResidueSum: "roots of unity",
}


class NotExportableError(DiceError):
    pass


class Text(NamedTuple):
    text: str
    level: int = ATOM

    def within(self, level: int) -> str:
        return self.text if self.level >= level else f"({self.text})"


def conjecture_in(derived: Derived) -> str:
    return "" if derived.proved else f"conjecture: fitted to exact values, and tested on {derived.checked} more"


class Printer:
    """A subclass writes the functions. `known` is what holds where the expression stands."""

    language: ClassVar[str]
    blank: ClassVar[str] = " "

    def __init__(self, domain: Domain) -> None:
        self.domain, self.known, self.indices = domain, domain.region, set[Expr]()

    def refusal(self, reason: str) -> NotExportableError:
        return NotExportableError(f"this formula cannot be written for {self.language}: {reason}")

    def name(self, symbol: Expr) -> str:
        raise NotImplementedError

    def function(self, expr: Expr) -> Text:
        reason = _UNWRITTEN.get(type(expr), f"`{type(expr).__name__}`")
        raise self.refusal(f"it needs {reason}; `table` gives its values, and the format wolfram holds every formula")

    def power(self, base: Expr, exponent: Expr) -> Text:
        return Text(f"{self.text(base).within(ATOM)}^{self.text(exponent).within(ATOM)}", POWER)

    def text(self, expr: Expr) -> Text:
        expr = sympy.S(expr)
        if expr.is_Symbol:
            return Text(self.name(expr))
        if expr.is_Integer and expr >= 0:
            return Text(written(int(expr)))
        if isinstance(expr, Power) or (expr.is_Pow and not expr.exp.is_negative):
            return self.power(sympy.together(expr.args[0]), expr.args[1])
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Rational):
            return self.function(expr)
        (is_subtracted, term), *others = summands_of(expr)
        line = self._product(term)
        if is_subtracted:
            # A spreadsheet would square the minus sign too.
            line = Text(f"-{line.within(ATOM if '^' in line.text else PRODUCT)}", SUM)
        for is_subtracted, term in others:
            sign = f"{self.blank}{'-' if is_subtracted else '+'}{self.blank}"
            line = Text(line.text + sign + self._product(term).within(PRODUCT), SUM)
        return line

    def _product(self, term: Expr) -> Text:
        above, below = ([self.text(factor) for factor in side] for side in factors_above_and_below(term))
        if len(above) == 1 and not below:
            return above[0]
        top, bottom = ("*".join(factor.within(POWER) for factor in side) for side in (above, below))
        bottom = f"({bottom})" if len(below) > 1 else bottom
        return Text(f"{top or 1}/{bottom}" if below else top or "1", PRODUCT)

    def in_sum(self, total: Expr) -> "Printer":
        """For the terms of a sum."""
        inner = object.__new__(type(self))
        inner.__dict__.update(self.__dict__, indices=self.indices | set(total.variables))
        for index, first, last in total.limits:
            inner.known = where(inner.known, *filter(_is_plain, [index - first, last - index])) or inner.known
        return inner

    def may_be_negative(self, expr: Expr) -> bool:
        return not holds_throughout(self.known, expr)

    def may_be_zero_to_zero(self, base: Expr, exponent: Expr) -> bool:
        at_zero = where(self.known, exponent, -exponent) if _is_plain(exponent) else self.known
        if at_zero is None or not possible(at_zero):
            return False
        return base == 0 or not all(is_never_zero(factor, at_zero, self.domain.divisors) for factor in factors_of(base))

    def cases(self, derived: Derived) -> Iterator[tuple[Sequence[Region], Text]]:
        """The last has no regions, and holds wherever no other does."""
        for piece in derived.pieces:
            is_last = piece is derived.pieces[-1]
            self.known = self.domain.region
            if len(piece.regions) == 1:
                self.known |= piece.regions[0]
            value = self.text(with_ceilings(piece.value))
            self.known = self.domain.region
            yield [] if is_last else piece.regions, value

    def relation(self, relation: Expr) -> str:
        raise NotImplementedError

    def relations(self, region: Region) -> list[str]:
        return list(map(self.relation, relations_of(region)))

    def range(self) -> tuple[list[str], list[list[str]]]:
        """What must all hold, and the lists of what must not all hold."""
        domain = self.domain
        bounds = [sympy.Ge(weight, 0, evaluate=False) for weight in domain.weights if weight not in domain.divisors]
        bounds += [sympy.Gt(weight, 0, evaluate=False) for weight in domain.weights if weight in domain.divisors]
        bounds += [sympy.Ne(divisor, 0, evaluate=False) for divisor in domain.divisors if divisor not in domain.weights]
        bounds += [sympy.Eq(sympy.floor(expr), expr, evaluate=False) for expr in domain.integers]
        excluded = list(map(self.relations, domain.holes))
        for region, chance in (domain.failure or {}).items():
            excluded.append([*self.relations(region), self.relation(sympy.Ne(chance, 0, evaluate=False))])
        return [*self.relations(domain.region), *map(self.relation, bounds)], excluded


def _is_plain(expr: Expr) -> bool:
    return all(floor.args[0].is_polynomial() for floor in expr.atoms(sympy.floor)) and not expr.has(sympy.ceiling)
