"""Endless dice against constants: each die is stopped where every comparison is decided, and is then finite."""

from exactdice import limits
from exactdice.algebra.counts import Counts, from_weights
from exactdice.algebra.laws import Law
from exactdice.algebra.ranges import spans
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.pools import keep
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.statistics import Count, Total
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.face_sweep import SymbolBounds, by_classes, cap_of
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.measures import PoolEnd, RollStatistic, edges_of
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.formulas.simplifying.summation import Terms


def clamped(law: Law, cap: int) -> Counts:
    """With every outcome from `cap` up counted as `cap`."""
    if isinstance(law, Counts):
        return law
    if isinstance(law.low, float):
        raise NoFormulaError("it needs the whole distribution of an endless roll")
    limits.check(int(cap - law.low), limits.FORMULA_FACES, "faces in a formula")
    below = {value: chance for value, chance in law.window(law.low, cap) if value < cap}
    return from_weights({**below, cap: law.beyond(cap, False)})


def by_clamping(source: SymbolicDice, terms: Terms, known: Region, bounds: SymbolBounds) -> Terms:
    """The expectation of terms that only compare exploding dice with bounded numbers.

    For `n d6!! >= 9`, a die that shows 9 or more may as well show 9. That is a weighted die with finitely many faces.
    """
    assert source.explosion
    edges = edges_of(source.counted)
    if source.one_die is None or not all(edge.is_Integer for edge in edges) or source.low < 0:
        raise NoFormulaError("its exploding dice have a parameter in them, or negative faces")
    for symbol, measure in source.measures.items():
        if not measure.additive or any(expr.has(symbol) for expr in terms.values()):
            raise NoFormulaError(
                "it needs more of exploding dice than thresholds, or the moments of one total or count"
            )
    cap = max([*(cap_of(symbol, terms, bounds) for symbol in source.measures), *map(int, edges)])
    if source.explosion.compound:
        shown, measures = stat(TOTAL, source.one_die), source.measures
    else:
        shown, measures = _with_extra_dice(source, source.one_die)
    weights = {number(face): number(ways) for face, ways in clamped(Planner().solve(shown), cap).ways.items()}
    finite = SymbolicDice(source.count, min(weights), max(weights), weights, measures=measures)
    return by_classes(finite, terms, known, bounds)


def _with_extra_dice(source: SymbolicDice, die: Term) -> tuple[Term, dict[Expr, RollStatistic]]:
    """A die and its extra dice act as one die that shows their total, their count, their highest or their lowest."""
    symbol, measure = source.only
    if measure.extreme:
        return stat(TOTAL, keep(die, "kh" if measure.extreme is PoolEnd.HIGHEST else "kl", 1)), source.measures
    if measure.selections:
        raise NoFormulaError("it keeps several of a pool of exploding dice")
    if measure.statistic is Total:
        return stat(TOTAL, die), source.measures
    ends = []
    for low, high in measure.setting:
        first = source.low if low is None else low
        last = source.high if high is None else high
        ends.append((int(first), int(last)))
    return stat(Count(spans(list(ends))), die), {symbol: RollStatistic(Total)}
