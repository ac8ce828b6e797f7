"""A formula with the range in which it holds, checked against the numeric engine."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import chain, islice
from math import inf
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import Number, exact, fraction
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError, InternalError, LimitError, NoExactMethodError, NoFormulaError
from exactdice.formulas.cases.domain import Domain
from exactdice.formulas.cases.pieces import Piece, condition
from exactdice.formulas.check_points import Point, boundary_points, far_points, small_points
from exactdice.formulas.derivation import UncheckedFormula, by_coefficients, formula_for
from exactdice.formulas.inequalities import EVERYWHERE, put
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, number, value_at
from exactdice.formulas.simplifying.special import ordinary
from exactdice.formulas.splitting import Splitter
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind, Relation

_SECONDS_PER_FINISHED_TERM = 2e-3

# The work that checking may take, in seconds. A point's allowance is given to the engine, and again to the formula.
_NEAR_CHECK_ALLOWANCE = 0.5  # At a small point or a boundary.
_FAR_CHECK_ALLOWANCE = 0.1
_ALL_CHECKS_ALLOWANCE = 6.0  # For the points of one kind together.

_NEEDED_CHECKS = 3  # These are made however long the formula takes, and the rest only if they are cheap.
_SMALL_POINTS = 24
_INDEX_NAMES = (*"jihlab", *(f"j_{i}" for i in range(99)))


class Derived(NamedTuple):
    """A finished formula: its pieces, the most general last, and the range in which it holds."""

    pieces: list[Piece]
    domain: Domain
    values: list[Expr]  # Each piece's value with SymPy's own powers, as the user gets it.
    checked: int  # The number of points at which it was held against the engine.
    splitter: Splitter | None = None

    @property
    def expr(self) -> Expr:
        def more_symbols_first(case: tuple[Expr, Expr]) -> int:
            _, when = case
            return -len(when.free_symbols)

        special = [(value, condition(piece.regions)) for piece, value in zip(self.pieces[:-1], self.values)]
        # If the first condition has one symbol, SymPy's `simplify` takes the others for constants, and fails.
        special.sort(key=more_symbols_first)
        return sympy.Piecewise(*special, (self.values[-1], True))

    def at(self, point: Point) -> Fraction | None:
        """The value at a point, or None if the formula has none there."""
        if not self.pieces or not self.domain.holds(point):
            return None
        value = value_at(self._value_for(point), point)
        return fraction(value.p, value.q) if value.is_Rational else None

    def _value_for(self, point: Point) -> Expr:
        for piece, value in zip(self.pieces[:-1], self.values):
            if any(put(region, point) is not None for region in piece.regions):
                return value
        return self.values[-1]


class _FormulaCheck:
    """Holds a formula to the engine: at each point both give the same value, or neither gives one."""

    def __init__(self, formula: Derived, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.formula, self.question, self.values, self.depth = formula, question, values, depth
        self.seen: set[frozenset[tuple[Expr, Expr]]] = set()
        self.agreed = self.out_of_reach = 0
        self.undefined: DiceError | None = None  # Why the question has no answer at the first point that has none.

    def at_each(self, points: Iterable[Point], allowance: float) -> None:
        try:
            with limits.within(_ALL_CHECKS_ALLOWANCE * limits.factor()):
                for point in points:
                    self.at(point, allowance * limits.factor())
        except LimitError:
            self.out_of_reach += 1

    def at(self, point: Point, allowance: float, formula_allowance: float | None = None) -> None:
        if frozenset(point.items()) in self.seen:
            return
        try:
            with limits.within(allowance):
                expected = self._answer(point)
            with limits.within(formula_allowance or allowance):
                derived = self.formula.at(point)
        except (LimitError, NoExactMethodError):
            self.out_of_reach += 1
            return
        finally:
            self.seen.add(frozenset(point.items()))
        if derived != expected:
            shown = ", ".join(f"{symbol} = {point[symbol]}" for symbol in self.formula.domain.symbols)
            raise InternalError(f"the formula that was derived differs from the exact answer at {shown}")
        if expected is not None:
            self.agreed += 1

    def _answer(self, point: Point) -> Fraction | None:
        free = {symbol.name: exact(fraction(value.p, value.q), symbol.name) for symbol, value in point.items()}
        try:
            return Answer(self.question, {**self.values, **free}, None, self.depth).value()
        except (LimitError, NoExactMethodError):
            raise
        except DiceError as error:
            self.undefined = self.undefined or error
            return None


def name_for_outcome(question: Question) -> str:
    """The k of P(X = k), or another letter if the question has a parameter of that name."""
    names = ("k", "t", "v", *(f"k_{i}" for i in range(99)))
    return next(name for name in names if name not in question.parameters)


def _of_distribution(question: Question, values: Mapping[str, Number], depth: int | None) -> Derived:
    """The chance that the outcome is a further parameter."""
    name, body = name_for_outcome(question), question.body
    if body.kind in (Kind.LABEL, Kind.TUPLE, Kind.PATTERN):
        raise NoFormulaError("its outcomes are not numbers, so ask for one of them with `==`")
    event = nodes.Compare((body, nodes.Parameter(name, body.at)), (Relation.EQUAL,), body.at)
    chance = question._replace(body=event, ask="probability", parameters={**question.parameters, name: body.at})
    try:
        unchecked = formula_for(chance, values, depth)
    except NoFormulaError as refusal:
        try:
            unchecked = by_coefficients(question, values, depth, name)
        except NoFormulaError:
            raise refusal from None
    return _finished(unchecked, chance, values, depth)


def derive(question: Question, values: Mapping[str, Number], depth: int | None) -> Derived:
    """The checked formula of a question, in those of its parameters that have no value.

    >>> from exactdice.language.parsing import parse
    >>> with limits.Meter():
    ...     derive(parse("mean(n d6)"), {}, None).expr
    7*n/2
    """
    if question.ask == "distribution":
        return _of_distribution(question, values, depth)
    if question.parameters.keys() <= values.keys():
        value = number(Answer(question, values, None, depth).value())
        return Derived([Piece([EVERYWHERE], value)], Domain([], set()), [value], 1)
    return _finished(formula_for(question, values, depth), question, values, depth)


def _finished(
    unchecked: UncheckedFormula, question: Question, values: Mapping[str, Number], depth: int | None
) -> Derived:
    """The formula with names for the indices of its sums, once it has passed its checks."""
    domain, pieces, splitter = unchecked
    taken = frozenset(symbol.name for symbol in domain.symbols)
    if domain.failure:
        failure = {region: _with_index_names(chance, taken) for region, chance in domain.failure.items()}
        domain = domain._replace(failure=failure)
    pieces = [piece._replace(value=_with_index_names(piece.value, taken)) for piece in pieces]
    limits.spend(sum(len(piece.value.args) for piece in pieces) * _SECONDS_PER_FINISHED_TERM)
    formula = Derived(pieces, domain, [ordinary(piece.value) for piece in pieces], 0, splitter)
    return formula._replace(checked=_run_checks(_FormulaCheck(formula, question, values, depth)))


def _run_checks(check: _FormulaCheck) -> int:
    """The number of points at which a formula agrees with the engine. With too few, it is refused."""
    domain = check.formula.domain
    regions = [region for piece in check.formula.pieces for region in piece.regions] or [EVERYWHERE]
    regions += [*(domain.given or ()), *(domain.failure or ())]
    small = list(islice(small_points(domain), _SMALL_POINTS))
    # A `given` may rule out every small point.
    for point in chain(small, islice(boundary_points(domain, regions), _SMALL_POINTS)):
        if check.agreed >= _NEEDED_CHECKS:
            break
        check.at(point, _NEAR_CHECK_ALLOWANCE * limits.factor(), inf)
    check.at_each(boundary_points(domain, [*regions, *domain.holes]), _NEAR_CHECK_ALLOWANCE)
    check.at_each(far_points(domain, regions), _FAR_CHECK_ALLOWANCE)
    check.at_each(small, _NEAR_CHECK_ALLOWANCE)

    # A range of one or two points allows no more checks than that.
    if check.agreed >= _NEEDED_CHECKS or (check.agreed and not check.out_of_reach):
        return check.agreed
    if check.formula.pieces and check.out_of_reach:
        raise NoFormulaError("the engine cannot work out enough exact answers to check one")
    if check.formula.pieces:
        raise NoFormulaError("it has no answer at any of the values that were tried, so none could be checked")
    raise check.undefined or NoFormulaError("it has no answer at any value of its parameters")


def _with_index_names(expr: Expr, taken: frozenset[str]) -> Expr:
    """With letters for the indices of its sums that no parameter and no sum further out has."""
    if not expr.has(FiniteSum):
        return expr
    if not isinstance(expr, FiniteSum):
        return expr.func(*(_with_index_names(arg, taken) for arg in expr.args))
    for index in reversed(expr.variables):
        # The index m_2 counts the faces that show twice, and keeps that name if it can.
        wanted = (index.name, *_INDEX_NAMES) if index.name.startswith("m_") else _INDEX_NAMES
        name = next(name for name in wanted if name not in taken)
        expr, taken = expr.xreplace({index: sympy.Symbol(name)}), taken | {name}
    return expr.func(_with_index_names(expr.function, taken), *expr.limits)
