"""A formula with the range in which it holds, checked against the numeric engine."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from fractions import Fraction
from itertools import islice, product
from math import inf
from random import Random
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import Number, fraction
from exactdice.errors import DiceError, LimitError, NoExactMethodError, NoFormulaError
from exactdice.formulas.derivation import Derivation, Domain
from exactdice.formulas.functions import Expr, FiniteSum, number, ordinary
from exactdice.formulas.inequalities import EVERYWHERE, essential, put, where
from exactdice.formulas.pieces import Piece, condition
from exactdice.solver.answer import Answer
from exactdice.syntax.tree import Question

Point = dict[Expr, Number]
_CHECKS = 3
_WHOLE = (3, 2, 5, 1, 4, 0, 7, 6, 9, 13, -1, 21)
_ANY = (Fraction(1, 3), Fraction(2, 7), 1, 0, 2, Fraction(-3, 2))


class Derived(NamedTuple):
    pieces: list[Piece]
    domain: Domain
    values: list[Expr]  # Each piece's value with SymPy's own powers, as the user gets it.
    checked: int  # The number of points at which it was held against the engine.

    @property
    def expr(self) -> Expr:
        cases = [(value, condition(regions)) for (regions, _), value in zip(self.pieces, self.values)]
        return sympy.Piecewise(*cases[:-1], (cases[-1][0], True))

    def at(self, point: Point) -> Fraction | None:
        """The value at a point, or None if the formula has none there."""
        values = {symbol: number(value) for symbol, value in point.items()}
        if not _inside(self.domain, values):
            return None
        for place, ((regions, _), value) in enumerate(zip(self.pieces, self.values), 1):
            if place == len(self.pieces) or any(put(region, values) is not None for region in regions):
                # SymPy's fractions take quadratic time in the length of a power.
                exponents = [power.exp.xreplace(values) for power in value.atoms(sympy.Pow)]
                limits.spend(sum(1e-4 + (float(e) ** 2 * 3e-11 if e.is_Rational else 0) for e in exponents))
                found = value.xreplace(values).doit()
                return fraction(found.p, found.q) if found.is_Rational else None
        return None


def _inside(domain: Domain, values: Mapping[Expr, Expr]) -> bool:
    if not all(values[symbol].is_Integer for symbol in domain.whole) or put(domain.region, values) is None:
        return False
    return all(weight.xreplace(values).is_nonnegative for weight in domain.weights)


def _points(domain: Domain) -> Iterator[Point]:
    """Small points of the domain in a scattered order that is always the same."""
    choices = [_WHOLE if symbol in domain.whole else _ANY for symbol in domain.symbols]
    random = Random(0)
    rows = list(product(*choices)) if len(choices) < 3 else [tuple(map(random.choice, choices)) for _ in range(400)]
    if len(choices) > 1:
        random.shuffle(rows)
    for row in dict.fromkeys(rows):
        if _inside(domain, {symbol: number(value) for symbol, value in zip(domain.symbols, row)}):
            yield dict(zip(domain.symbols, row))  # type: ignore[arg-type]


def derive(question: Question, values: Mapping[str, Number], depth: int | None) -> Derived:
    errors: list[DiceError] = []

    def engine(point: Point, missing: Fraction | None = None) -> Fraction | None:
        """The exact value; None where the question makes no sense, and `missing` where it is too much work."""
        try:
            with limits.within(0.5 * limits.factor()):
                return Answer(question, {**values, **{s.name: v for s, v in point.items()}}, None, depth).value()
        except (LimitError, NoExactMethodError):
            return missing
        except DiceError as error:
            errors.append(error)
            return None

    if question.ask != "distribution" and question.parameters.keys() <= values.keys():
        value = number(Answer(question, values, None, depth).value())
        return Derived([([EVERYWHERE], value)], Domain([], set(), EVERYWHERE, []), [value], 1)
    derivation = Derivation(question, values, depth)
    domain = derivation.domain
    sample = list(islice(_points(domain), 150))
    # A parameter starts at the first value at which the question makes any sense: max(n d6) needs a die.
    for symbol in (symbol for symbol in domain.symbols if symbol in domain.whole):
        for least in range(30):
            above = where(domain.region, least - 1 - symbol)
            points = [{**point, symbol: least} for point in sample[: 1 + 7 * (len(domain.symbols) > 1)]]
            points += [{**dict.fromkeys(domain.symbols, large), symbol: least} for large in (1, 12)]
            if above is not None or any(engine(point, Fraction(0)) is not None for point in points):
                break
            domain = domain._replace(region=where(domain.region, symbol - least - 1) or domain.region)
    domain = domain._replace(region=essential(domain.region, EVERYWHERE))
    pieces = [(regions, _indexed(value, domain)) for regions, value in derivation.pieces(domain.region)]
    limits.spend(sum(len(value.args) for _, value in pieces) * 2e-3)
    found = Derived(pieces, domain, [ordinary(value) for _, value in pieces], 0)
    checked = 0
    for point in islice(_points(domain), 40) if found.pieces else ():
        expected = engine(point)
        # The first few checks are a must, and the rest only if they are cheap.
        needed = checked < _CHECKS
        with nullcontext() if needed else suppress(LimitError), limits.within(inf if needed else limits.factor() / 4):
            if expected is not None and found.at(point) != expected:
                shown = ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
                raise NoFormulaError(f"what was derived fails its check at {shown}")
            checked += expected is not None
        if checked >= 24:
            break
    if checked < _CHECKS:
        raise (
            errors[-1]
            if errors and not checked
            else NoFormulaError("the engine cannot check it at enough small points")
        )
    return found._replace(checked=checked)


def _indexed(expr: Expr, domain: Domain) -> Expr:
    """With letters for the indices of its sums that no parameter has."""
    taken = {symbol.name for symbol in domain.symbols}

    def renamed(part: Expr, used: frozenset[str]) -> Expr:
        if not part.has(FiniteSum):
            return part
        if isinstance(part, FiniteSum):
            for index in reversed(part.variables):
                names = [index.name] * index.name.startswith("m_") + [*"jihlab", *(f"j_{i}" for i in range(99))]
                name = next(name for name in names if name not in used)
                part, used = part.xreplace({index: sympy.Symbol(name)}), used | {name}
            return FiniteSum(renamed(part.function, used), *part.limits)
        return part.func(*(renamed(arg, used) for arg in part.args))

    return renamed(expr, frozenset(taken))
