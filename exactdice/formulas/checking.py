"""A formula with the range in which it holds, checked against the numeric engine."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, islice
from math import inf
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import Number, exact, fraction
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.bounds.reaching import Wanted, value_of
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError, InternalError, LimitError, NoExactMethodError, NoFormulaError
from exactdice.formulas.assumptions import assuming, chains_in
from exactdice.formulas.cases.domain import Chain, Domain
from exactdice.formulas.cases.pieces import Piece, condition
from exactdice.formulas.check_points import Point, boundary_points, far_points, small_points
from exactdice.formulas.derivation import Trace, UncheckedFormula, by_coefficients, formula_for
from exactdice.formulas.guessing import exact_values, guessed
from exactdice.formulas.inequalities import EVERYWHERE, put, where
from exactdice.formulas.simplifying.cancelling import cancelled
from exactdice.formulas.simplifying.functions import Expr, number, value_at, with_index_names
from exactdice.formulas.simplifying.polishing import polished
from exactdice.formulas.simplifying.special import ordinary
from exactdice.language.question import Question
from exactdice.language.reading import in_series
from exactdice.language.syntax import nodes
from exactdice.language.words import Kind, Relation

_SECONDS_PER_FINISHED_TERM = 2e-3

# The work that checking may take, in seconds. A point's allowance is given to the engine, and again to the formula.
_NEAR_CHECK_ALLOWANCE = 0.5  # At a small point or a boundary.
_FAR_CHECK_ALLOWANCE = 0.1
_GUESS_CHECK_ALLOWANCE = 4.0  # Far from the values that a conjecture was fitted to.
_ALL_CHECKS_ALLOWANCE = 6.0  # For the points of one kind together.

_NEEDED_CHECKS = 3  # These are made however long the formula takes, and the rest only if they are cheap.
_SMALL_POINTS = 24


class Derived(NamedTuple):
    """A finished formula: its pieces, the most general last, and the range in which it holds."""

    pieces: list[Piece]
    domain: Domain
    values: list[Expr]  # Each piece's value with SymPy's own powers, as the user gets it.
    checked: int  # The number of points at which it was held against the engine.
    trace: Trace | None = None
    fitted: int = 0  # For a conjecture, the number of exact values that it was fitted to.

    @property
    def proved(self) -> bool:
        return not self.fitted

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
        if not _agrees(derived, expected):
            shown = ", ".join(f"{symbol} = {point[symbol]}" for symbol in self.formula.domain.symbols)
            raise InternalError(f"the formula that was derived differs from the exact answer at {shown}")
        if expected is not None:
            self.agreed += 1

    def _answer(self, point: Point) -> Value | None:
        """Where the engine has no exact method, its proved bounds serve."""
        free = {symbol.name: exact(fraction(value.p, value.q), symbol.name) for symbol, value in point.items()}
        try:
            answer = Answer(self.question, {**self.values, **free}, None, self.depth)
            with suppress(NoExactMethodError):
                return answer.value()
            return value_of(answer.afresh(), Wanted.FRACTION_OR_DIGITS)
        except (LimitError, NoExactMethodError):
            raise
        except DiceError as error:
            self.undefined = self.undefined or error
            return None


def _agrees(derived: Fraction | None, expected: Value | None) -> bool:
    if derived is None or not isinstance(expected, Proved):
        return derived == expected
    return expected.bounds.low <= derived <= expected.bounds.high


def name_for_outcome(question: Question) -> str:
    """The k of P(X = k), or another letter if the question has a parameter of that name."""
    names = ("k", "t", "v", *(f"k_{i}" for i in range(99)))
    return next(name for name in names if name not in question.parameters)


def _as_chance(question: Question) -> Question:
    """For a distribution, the chance that the outcome is a further parameter."""
    name, body = name_for_outcome(question), question.body
    if question.ask != "distribution":
        return question
    if body.kind in (Kind.LABEL, Kind.TUPLE, Kind.PATTERN):
        raise NoFormulaError("its outcomes are not numbers, so ask for one of them with `==`")
    event = nodes.Compare((body, nodes.Parameter(name, body.at)), (Relation.EQUAL,), body.at)
    return question._replace(body=event, ask="probability", parameters={**question.parameters, name: body.at})


def _unchecked(
    question: Question, values: Mapping[str, Number], depth: int | None, assumed: Sequence[Chain]
) -> UncheckedFormula:
    try:
        return formula_for(_as_chance(question), values, depth, assumed)
    except NoFormulaError:
        with suppress(NoFormulaError):
            if question.ask == "distribution":
                return by_coefficients(question, values, depth, name_for_outcome(question), assumed)
        raise


def derive(
    question: Question, values: Mapping[str, Number], depth: int | None, assume: str | None = None, guess: bool = False
) -> Derived:
    """The checked formula of a question, in those of its parameters that have no value.

    >>> from exactdice.language.parsing import parse
    >>> with limits.Meter():
    ...     derive(parse("mean(n d6)"), {}, None).expr
    7*n/2
    """
    asked = _as_chance(question)
    free = [name for name in asked.parameters if name not in values]
    assumed = () if assume is None else chains_in(assume, values, free)
    if not free:
        assuming(Domain([], set()), assumed)
        value = number(Answer(question, values, None, depth).value())
        return Derived([Piece([EVERYWHERE], value)], Domain([], set()), [value], 1)
    try:
        return _finished(_unchecked(question, values, depth, assumed), asked, values, depth)
    except (NoFormulaError, LimitError) as refusal:
        if not guess:
            raise
        reason = refusal.reason if isinstance(refusal, NoFormulaError) else "deriving one takes too much work"
    if len(free) > 1:
        raise NoFormulaError(
            f"{reason}, and one is guessed only in a single parameter, not in {in_series(free, 'and')}"
        )
    try:
        return _conjecture(asked, values, depth, sympy.Symbol(free[0]), assumed)
    except NoFormulaError as refusal:
        raise NoFormulaError(f"{reason}, and {refusal.reason}") from None


def _conjecture(
    question: Question, values: Mapping[str, Number], depth: int | None, symbol: Expr, assumed: Sequence[Chain]
) -> Derived:
    allowed, exact = assuming(Domain([symbol], {symbol}), assumed), exact_values(question, values, depth, symbol.name)
    exact = {at: value for at, value in exact.items() if allowed.admits({symbol: number(at)})}
    value, first, fitted, tested = guessed(exact, symbol)
    domain = assuming(Domain([symbol], {symbol}, where(EVERYWHERE, symbol - first) or EVERYWHERE), assumed)
    value = with_index_names(polished(cancelled(value, domain.region), domain.region), frozenset([symbol.name]))
    formula = Derived([Piece([EVERYWHERE], value)], domain, [ordinary(value)], tested, None, fitted)
    # A rule may change at a size that the first values do not reach, and that is likely a number in the question.
    written = [node.value for root in question.roots for node in root.walk() if isinstance(node, nodes.Literal)]
    far = {2 * max(exact), *[int(size) + 1 for size in [*written, *values.values()] if size >= max(exact)]}
    check = _FormulaCheck(formula, question, values, depth)
    try:
        check.at_each(filter(domain.admits, [{symbol: number(at)} for at in sorted(far)]), _GUESS_CHECK_ALLOWANCE)
    except InternalError:
        raise NoFormulaError("the one that fits its first values fails at larger ones") from None
    return formula._replace(checked=tested + check.agreed)


def _finished(
    unchecked: UncheckedFormula, question: Question, values: Mapping[str, Number], depth: int | None
) -> Derived:
    """The formula with names for the indices of its sums, once it has passed its checks."""
    domain, pieces, trace = unchecked
    taken = frozenset(symbol.name for symbol in domain.symbols)
    if domain.failure:
        failure = {region: with_index_names(chance, taken) for region, chance in domain.failure.items()}
        domain = domain._replace(failure=failure)
    pieces = [piece._replace(value=with_index_names(piece.value, taken)) for piece in pieces]
    limits.spend(sum(len(piece.value.args) for piece in pieces) * _SECONDS_PER_FINISHED_TERM)
    formula = Derived(pieces, domain, [ordinary(piece.value) for piece in pieces], 0, trace)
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
