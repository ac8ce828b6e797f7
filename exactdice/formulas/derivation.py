"""A formula for a question: split its terms into branches, find where it has an answer, and average over its rolls."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy

from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.rationals import Number, fraction, int_if_whole
from exactdice.engine.planning.answer import Answer, program_of
from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.terms import Term
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas import requirements
from exactdice.formulas.assumptions import assuming
from exactdice.formulas.averaging import Averager
from exactdice.formulas.cases.branches import Branches, chosen, everywhere
from exactdice.formulas.cases.domain import Chain, Domain, where_given_happens, without_failures
from exactdice.formulas.cases.pieces import Combine, Piece, pieces
from exactdice.formulas.cases.rewriting import rewritten
from exactdice.formulas.copies import Copies
from exactdice.formulas.failures import Failures
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.figures import FigureFormula
from exactdice.formulas.families.from_pools import is_whole
from exactdice.formulas.families.roll_functions import of_law
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.games.results import SolvedGame
from exactdice.formulas.generating_functions import of_term
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, possible, where
from exactdice.formulas.lowering import GameCall, SymbolicLowering
from exactdice.formulas.nesting import Nesting
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, IsZero, Power, base_of
from exactdice.formulas.simplifying.quotients import in_lowest_terms
from exactdice.formulas.simplifying.special import SeriesTerm, in_x
from exactdice.formulas.simplifying.summation import Terms, compared_in, gathered
from exactdice.formulas.simplifying.tidying import tidied
from exactdice.formulas.splitting import Splitter
from exactdice.language.figures import Inquiry
from exactdice.language.question import Question
from exactdice.language.recursion import figures_recur

_SQUARED_OUT = 4  # A mean of more terms than this stays in brackets in a variance.


class Trace(NamedTuple):
    """For the working. The splitter has the rolls, and how each was averaged."""

    splitter: Splitter
    asked: Terms  # What was averaged, in the symbols of the rolls.
    moments: Sequence[Terms] = ()  # Its mean, and for a variance that of its square.
    given: Terms | None = None  # The chance of the `given`, by which those are divided.


class UncheckedFormula(NamedTuple):
    """A formula before its check. A question that never has an answer has no pieces."""

    domain: Domain
    pieces: list[Piece]
    trace: Trace


class _Parts(Nesting):
    """The question's terms, and the formulas of those parts of it that are questions of their own."""

    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        super().__init__()
        self.depth, self.lowering = depth, SymbolicLowering(program_of(question, depth), values, depth)
        self.model = self.lowering.of_question()

    def figure(self, inquiry: Inquiry, operands: Sequence[Expr]) -> FigureFormula:
        question = inquiry.holding({})
        if figures_recur(question.definitions):
            raise NoFormulaError("its figures call the definition in which they stand")
        given = dict(zip(question.parameters, operands))
        values = {name: int_if_whole(fraction(value.p, value.q)) for name, value in given.items() if value.is_Rational}
        domain, pieces, _ = formula_for(question, values, self.depth)
        return FigureFormula(
            question.text, domain, pieces, {sympy.Symbol(name): value for name, value in given.items()}
        )

    def game(self, call: GameCall, arguments: Sequence[Expr]) -> tuple[RandomVariable, Branches]:
        game = SolvedGame(self.lowering, self, call.call, arguments)
        return game, everywhere(*game.symbols) if call.sort == NUMBER else game.as_outcomes()

    def copies(
        self, count: Expr, one: Term, written: Mapping[int, DiceRecipe], standing: Mapping[str, Expr]
    ) -> SymbolicDice:
        return Copies(count, one, written, self, standing).source


def formula_for(
    question: Question, values: Mapping[str, Number], depth: int | None, assumed: Sequence[Chain] = ()
) -> UncheckedFormula:
    """The formula of an event's chance, a mean or a variance.

    >>> from exactdice.language.parsing import parse
    >>> from exactdice.limits import Meter
    >>> with Meter():
    ...     [piece.value for piece in formula_for(parse("count(n d6, 1) >= 1"), {}, None).pieces]
    [1 - Power(5/6, n)]
    """
    symbols = [sympy.Symbol(name) for name in question.parameters if name not in values]
    parts = _Parts(question, values, depth)
    fine = _Derivation(parts, question.ask, assumed, coarse=False)
    try:
        return UncheckedFormula(*fine.formula(symbols), fine.trace)
    except (NoFormulaError, LimitError) as refusal:
        # Taking the fixed parts apart gives shorter formulas, but the engine can do more with them whole.
        coarse = _Derivation(parts, question.ask, assumed, coarse=True)
        if not any(coarse.splitter.is_fixed(term) for term in fine.splitter.taken_apart):
            raise
        try:
            return UncheckedFormula(*coarse.formula(symbols), coarse.trace)
        except (NoFormulaError, LimitError):
            raise refusal from None


def by_coefficients(
    question: Question, values: Mapping[str, Number], depth: int | None, name: str, assumed: Sequence[Chain]
) -> UncheckedFormula:
    """For a distribution, the chance of the value with this name as a coefficient of its generating function."""
    derivation = _Derivation(_Parts(question, values, depth), "mean", (), coarse=False)
    x = sympy.Dummy("x")
    function, domain = derivation.generating_function(question, values, x)
    index = sympy.Symbol(name)
    domain = domain._replace(symbols=[*domain.symbols, index], whole={*domain.whole, index})
    domain = assuming(domain, assumed)
    return UncheckedFormula(domain, [Piece([EVERYWHERE], SeriesTerm(in_x(function, x), index))], derivation.trace)


def generating_function(question: Question, values: Mapping[str, Number], depth: int | None, x: Expr) -> Expr:
    """The sum of P(X = k) x**k for the distribution that a question asks for."""
    if question.parameters.keys() <= values.keys() and question.given:
        return of_law(Answer(question, values, None, depth).law(), x)
    derivation = _Derivation(_Parts(question, values, depth), "mean", (), coarse=False)
    function, _ = derivation.generating_function(question, values, x)
    return function


class _Derivation:
    """One attempt at a formula. If `coarse`, arithmetic on rolls without parameters is left to the engine."""

    def __init__(self, parts: _Parts, ask: str, assumed: Sequence[Chain], coarse: bool) -> None:
        model = self.model = parts.model
        self.ask, self.assumed = ask, assumed
        roots = [model.body, model.given] if model.given else [model.body]
        self.splitter = Splitter(roots, model.written, coarse, parts)
        self.trace = Trace(self.splitter, {})

    def formula(self, symbols: list[Expr]) -> tuple[Domain, list[Piece]]:
        splitter, body, given = self.splitter, self.model.body, self.model.given
        branches = splitter.event(body) if self.ask == "probability" else splitter.branches(body)
        event = splitter.event(given) if given else everywhere(1)
        allowed = [region for region, holds in event if holds]

        def power(order: int) -> Terms:
            """The body to a power where the `given` holds, and 0 elsewhere."""
            return gathered((narrowed(outer, *region), value**order) for outer in allowed for region, value in branches)

        needs = requirements.of_rolls(splitter)
        formula = self._formula(symbols, event, power)
        # A method may have turned out to need bounds on the sizes, as keeping 3 of n dice needs n >= 3.
        return formula if needs == requirements.of_rolls(splitter) else self._formula(symbols, event, power)

    def _formula(
        self, symbols: list[Expr], event: Branches, power: Callable[[int], Terms]
    ) -> tuple[Domain, list[Piece]]:
        splitter, given = self.splitter, self.model.given
        written = assuming(self._domain_of_dice(symbols, compared_in(power(0))), self.assumed)
        domain = self._where_no_roll_fails(written)
        if domain is None:
            return written, []
        sums = [power(1)]  # E[X]
        if self.ask == "variance":
            sums.append(power(2))  # E[X**2]
        averager = Averager(splitter, domain.region)
        if given:
            chance = averager.expectation(gathered(event))
            domain = where_given_happens(domain, chance)
            averager = Averager(splitter, domain.region)
            self.trace = Trace(splitter, sums[0], list(map(averager.expectation, sums)), chance)
            return domain, pieces_in(domain, [*self.trace.moments, chance], _conditional)
        self.trace = Trace(splitter, sums[0], list(map(averager.expectation, sums)))
        return domain, pieces_in(domain, self.trace.moments, _moment)

    def generating_function(self, question: Question, values: Mapping[str, Number], x: Expr) -> tuple[Expr, Domain]:
        if self.model.given:
            raise NoFormulaError("it has a `given`")
        symbols = [sympy.Symbol(name) for name in question.parameters if name not in values]
        with suppress(NoFormulaError):
            self.splitter.branches(self.model.body)
        domain = self._where_no_roll_fails(self._domain_of_dice(symbols, set()))
        if domain is None:
            raise NoFormulaError("it has no answer at any value of its parameters")
        splitter = Splitter([self.model.body], self.model.written, False, self.splitter.nesting)
        function = of_term(splitter, self.model.body, x, domain.region)
        needs = requirements.of_rolls(splitter)
        region = where(domain.region, *needs.sizes) or domain.region
        weights, divisors = (
            tuple(dict.fromkeys([*old, *new]))
            for old, new in ((domain.weights, needs.weights), (domain.divisors, needs.divisors))
        )
        weights = tuple(weight for weight in weights if weight.free_symbols)
        return function, domain._replace(
            region=region, weights=weights, divisors=divisors, whole=domain.whole | needs.whole & set(symbols)
        )

    def _domain_of_dice(self, symbols: list[Expr], in_comparisons: set[Expr]) -> Domain:
        """The values at which the dice can be set up. A parameter that counts or is compared is whole."""
        if any(symbol in in_comparisons and not term.whole for term, symbol in self.splitter.fixed.items()):
            raise NoFormulaError("it compares a roll whose values are not whole numbers")
        needs = requirements.of_rolls(self.splitter)
        sizes, integers, weights, divisors, _ = needs
        region: Region | None = where(EVERYWHERE, *sizes)
        if region is None or any(expr.is_Rational and not expr.is_Integer for expr in integers):
            raise NoFormulaError("its number of dice or of sides is impossible")
        if any(weight.is_negative for weight in weights):
            raise NoFormulaError("a face has a negative weight")
        whole = in_comparisons | needs.whole
        return Domain(
            symbols,
            whole.intersection(symbols),
            region,
            weights=tuple(weight for weight in dict.fromkeys(weights) if weight.free_symbols),
            divisors=tuple(dict.fromkeys(divisors)),
            integers=tuple(expr for expr in dict.fromkeys(integers) if not is_whole(expr)),
        )

    def _where_no_roll_fails(self, written: Domain) -> Domain | None:
        """The part of the range in which no roll fails."""
        failure, parameters = self._failure_indicator(written), set(written.symbols)
        # What fails whatever is rolled is ruled out first, and need not be averaged wherever else it occurs.
        certain = {
            region: expr
            for region, expr in failure.items()
            if compared_in({region: expr}) | expr.free_symbols <= parameters
        }
        domain = without_failures(written, certain)
        if domain is None:
            return None
        ruled_out = dict.fromkeys(map(IsZero, domain.divisors), sympy.S.Zero)
        rolled = gathered(
            (region, expr.xreplace(ruled_out))
            for region, expr in failure.items()
            if region not in certain and possible(region | domain.region)
        )
        chance = Averager(self.splitter, domain.region).expectation(rolled)
        return without_failures(domain, gathered([*chance.items(), *(domain.failure or {}).items()]))

    def _failure_indicator(self, domain: Domain) -> Terms:
        """Terms whose sum is positive on a roll that has no value, and 0 on any other."""
        splitter, body, given = self.splitter, self.model.body, self.model.given
        whole = domain.whole | {symbol for term, symbol in splitter.fixed.items() if term.whole}
        failures = Failures(splitter, whole.union(*(source.measures for source in splitter.sources.values())))
        if not given:
            return gathered(failures.of(body))
        return gathered(failures.of(given) + chosen(splitter.event(given), failures.of(body), []))


def pieces_in(domain: Domain, sums: Sequence[Terms], combine: Combine) -> list[Piece]:
    return pieces([rewritten(terms, domain) for terms in sums], combine, domain.region, domain.whole)


def _moment(sums: list[Expr], chance: Expr = sympy.S.One) -> Expr:
    """The mean from E[X] alone, or the variance from E[X] and E[X**2], each divided by the chance of the `given`."""
    mean, *squares = (part / chance for part in sums)
    if chance.has(Power, FiniteSum, sympy.binomial):
        # Such a divisor does not cancel, so the quotient reads best as it is.
        return squares[0] - mean**2 if squares else mean
    if not squares:
        return tidied(mean)
    if len(sympy.Add.make_args(sums[0])) > _SQUARED_OUT or mean.has(FiniteSum):
        return tidied(squares[0]) - tidied(mean) ** 2
    return tidied(squares[0] - mean**2)


def _conditional(sums: list[Expr]) -> Expr | None:
    """A conditional mean or variance. The last sum is the chance of the `given`; None where that is 0."""
    *moments, chance = sums
    if chance == 0:
        return None
    if chance.is_Add:
        quotients = [in_lowest_terms(part / chance, lambda base: False) for part in moments]
        if not any(sympy.denom(term).is_Add for part in quotients for term in sympy.Add.make_args(part)):
            return _moment(quotients)
    match [part for part in sympy.Mul.make_args(chance) if isinstance(part, Power)]:
        case [power] if base_of(power).is_positive and not chance.has(FiniteSum):
            # A lone power in the divisor joins the powers above it.
            base, exponent = power.args
            moments = [part * Power(1 / base, exponent) for part in moments]
            chance = sympy.expand_func(chance / power)
    return _moment(moments, chance)
