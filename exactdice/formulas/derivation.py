"""A formula for a question: split its terms into branches, find where it has an answer, and average over its rolls."""

from collections.abc import Mapping

import sympy

from exactdice.algebra.rationals import Number
from exactdice.errors import LimitError, NoFormulaError
from exactdice.formulas.averaging import Averager
from exactdice.formulas.branches import chosen, everywhere
from exactdice.formulas.domain import Domain, where_given_happens, without_failures
from exactdice.formulas.failures import Failures
from exactdice.formulas.functions import Expr, FiniteSum, IsZero, Power
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, possible, where
from exactdice.formulas.measures import edges_of
from exactdice.formulas.pieces import Piece, pieces
from exactdice.formulas.sources import is_whole
from exactdice.formulas.splitting import Splitter
from exactdice.formulas.summation import Terms, compared_in, gathered
from exactdice.formulas.tidying import tidied
from exactdice.model.lowering import Lowered, lowered
from exactdice.solver.planner import Planner
from exactdice.syntax.tree import Question

_SQUARED_OUT = 4  # A mean of more terms than this stays in brackets in a variance.


def formula_for(question: Question, values: Mapping[str, Number], depth: int | None) -> tuple[Domain, list[Piece]]:
    """The range and the pieces of a formula. A question that never has an answer has no pieces."""
    if question.ask == "distribution":
        raise NoFormulaError(
            "a formula is one number, so ask for an event (`... == t`), a `mean(...)` or a `variance(...)`"
        )
    symbols = [sympy.Symbol(name) for name in question.parameters if name not in values]
    if question.plays:
        raise NoFormulaError("it has a choice, or a definition that calls itself")
    model = lowered(question, values, depth, Planner().solve)
    fine = _Derivation(model, question.ask, coarse=False)
    try:
        return fine.formula(symbols)
    except (NoFormulaError, LimitError) as refusal:
        # Taking the fixed parts apart gives shorter formulas, but the engine can do more with them whole.
        coarse = _Derivation(model, question.ask, coarse=True)
        if not any(coarse.splitter.is_fixed(term) for term in fine.splitter.taken_apart):
            raise
        try:
            return coarse.formula(symbols)
        except (NoFormulaError, LimitError):
            raise refusal from None


class _Derivation:
    def __init__(self, model: Lowered, ask: str, coarse: bool) -> None:
        self.model, self.ask = model, ask
        roots = [model.body, model.given] if model.given else [model.body]
        self.splitter = Splitter(roots, model.written, coarse)

    def formula(self, symbols: list[Expr]) -> tuple[Domain, list[Piece]]:
        splitter, (body, given, _) = self.splitter, self.model
        branches = splitter.event(body) if self.ask == "probability" else splitter.branches(body)
        event = splitter.event(given) if given else everywhere(1)
        allowed = [region for region, holds in event if holds]

        def power(order: int) -> Terms:
            """The body to a power where the `given` holds, and 0 elsewhere."""
            return gathered((narrowed(outer, *own), value**order) for outer in allowed for own, value in branches)

        written = self._as_written(symbols, compared_in(power(0)))
        domain = self._with_answers(written)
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
            return domain, pieces([*map(averager.expectation, sums), chance], _conditional, domain.region, domain.whole)
        return domain, pieces([averager.expectation(terms) for terms in sums], _moment, domain.region, domain.whole)

    def _as_written(self, symbols: list[Expr], compared: set[Expr]) -> Domain:
        """The values at which the dice can be set up. A parameter that counts or is compared is whole."""
        if any(symbol in compared and not term.whole for term, symbol in self.splitter.fixed.items()):
            raise NoFormulaError("it compares a roll whose values are not whole numbers")
        sizes, integers, edges = [], [], []
        weights: list[Expr] = []
        for source in self.splitter.sources.values():
            sizes += [source.count, source.high - source.low]
            integers += [source.count, source.low, source.high]
            weights += source.written_weights
            edges += edges_of([*source.counted, *source.triggers])
        region: Region | None = where(EVERYWHERE, *sizes)
        if region is None or any(expr.is_Rational and not expr.is_Integer for expr in integers):
            raise NoFormulaError("its number of dice or of sides is impossible")
        if any(weight.is_negative for weight in weights):
            raise NoFormulaError("a face has a negative weight")
        whole = compared.union(*(expr.free_symbols for expr in (*integers, *edges)))
        return Domain(
            symbols,
            whole.intersection(symbols),
            region,
            weights=tuple(weight for weight in dict.fromkeys(weights) if weight.free_symbols),
            integers=tuple(expr for expr in dict.fromkeys(integers) if not is_whole(expr)),
        )

    def _with_answers(self, written: Domain) -> Domain | None:
        """The part of the range in which no roll fails."""
        failure, parameters = self._failure(written), set(written.symbols)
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

    def _failure(self, domain: Domain) -> Terms:
        splitter, (body, given, _) = self.splitter, self.model
        whole = domain.whole | {symbol for term, symbol in splitter.fixed.items() if term.whole}
        failures = Failures(splitter, whole.union(*(source.measures for source in splitter.sources.values())))
        if not given:
            return gathered(failures.of(body))
        return gathered(failures.of(given) + chosen(splitter.event(given), failures.of(body), []))


def _moment(sums: list[Expr], chance: Expr = sympy.S.One) -> Expr:
    """The mean from E[X] alone, or the variance from E[X] and E[X**2], each divided by the chance of the `given`."""
    mean, *squares = (part / chance for part in sums)
    if chance.has(Power, FiniteSum, sympy.binomial):
        return squares[0] - mean**2 if squares else mean
    if not squares:
        return tidied(mean)
    if len(sympy.Add.make_args(sums[0])) > _SQUARED_OUT or mean.has(FiniteSum):
        return tidied(squares[0]) - tidied(mean) ** 2
    return tidied(squares[0] - mean**2)


def _conditional(sums: list[Expr]) -> Expr | None:
    """The same where the last sum is the chance of the `given`; None where that cannot happen."""
    *moments, chance = sums
    if chance == 0:
        return None
    match [part for part in sympy.Mul.make_args(chance) if isinstance(part, Power)]:
        case [power] if power.args[0].is_positive and not chance.has(FiniteSum):
            # A lone power in the divisor joins the powers above it.
            base, exponent = power.args
            moments = [part * Power(1 / base, exponent) for part in moments]
            chance = sympy.expand_func(chance / power)
    return _moment(moments, chance)
