"""Ways to turn one expectation into an easier one: like dice are one pool, and a ranked die is a sum over its faces."""

from collections.abc import Callable
from dataclasses import replace

import sympy

from exactdice.engine.terms.statistics import Count, Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.faces import SymbolicDice, chance_of
from exactdice.formulas.families.known_distributions import rank_of
from exactdice.formulas.families.mass_functions import summed_over
from exactdice.formulas.families.measures import FaceSpan, PoolEnd, RollStatistic
from exactdice.formulas.inequalities import Region, where
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.summation import Terms, compared_in, gathered, with_values

Average = Callable[[SymbolicDice, Terms, Region], Terms]


def as_count(source: SymbolicDice, terms: Terms) -> tuple[SymbolicDice, Terms] | None:
    """The total of dice with two faces says how many show the higher."""
    has_two_faces = len(source.weights) == 2 or (not source.weights and source.sides == 2)
    if not has_two_faces or source.explosion or not source.is_dice or len(source.measures) > 1:
        return None
    symbol, measure = source.only
    if measure.statistic is not Total or measure.selections or symbol not in compared_in(terms):
        return None
    counted = replace(source, measures={symbol: RollStatistic(Count, (FaceSpan(source.high, source.high),))})
    value = source.count * source.low + (source.high - source.low) * symbol
    return counted, gathered(with_values(terms, {symbol: value}))


def _score_of_one(source: SymbolicDice, known: Region) -> tuple[object, object, Expr] | None:
    """What one die adds: its law, the law of a constant less that, and the constant."""
    (_, measure), *others = source.measures.items()
    if others or measure.selections or source.explosion or source.is_rolled or not source.is_dice:
        return None
    if measure.statistic is Total and source.fair:
        faces = source.low, source.high
        return faces, faces, source.low + source.high
    match list(source.classes(False, known)) if measure.statistic is Count else []:
        case [(_, classes)]:
            hit = chance_of(measure.setting, classes)
            return sympy.factor(hit), sympy.factor(1 - hit), sympy.S.One
    return None


def pooled(one: SymbolicDice, other: SymbolicDice, terms: Terms, known: Region) -> tuple[SymbolicDice, Terms] | None:
    """Two rolls of which only the sum or the difference matters. `n d6 - m d6` is `(n + m)d6 - 7 m`."""
    scores = [_score_of_one(source, known) for source in (one, other)]
    if not (scores[0] and scores[1]):
        return None
    (law, _, _), (other_law, mirrored, constant), (a, _), (b, _) = scores[0], scores[1], one.only, other.only
    for is_alike, value in ((law == other_law, a - b), (law == mirrored, a + b - constant * other.count)):
        moved = gathered((region, sympy.expand_mul(expr)) for region, expr in with_values(terms, {a: value}))
        if is_alike and b not in compared_in(moved) and not any(expr.has(b) for expr in moved.values()):
            return replace(one, count=one.count + other.count), moved
    return None


def by_ranked_face(average: Average, source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """The k-th highest die shows v just if fewer than k dice are above v, and at least k are not below it."""
    ranks = {symbol: rank for symbol, measure in source.measures.items() if (rank := rank_of(measure, source.count))}
    ranks = {symbol: rank for symbol, rank in ranks.items() if source.measures[symbol].needs}
    if not ranks or source.explosion or not source.is_dice:
        raise NoFormulaError("a statistic of a roll, other than a ranked die, sets a condition on that roll")
    symbol = next((symbol for symbol in ranks if symbol in source.setting_symbols), next(iter(ranks)))
    rank, face = ranks[symbol], sympy.Symbol(f"face {symbol.dummy_index}")

    def at_face(end: Expr | None) -> Expr | None:
        return None if end is None else end.xreplace({symbol: face})

    measures = {other: measure for other, measure in source.measures.items() if other != symbol}
    for other, measure in measures.items():
        if measure.statistic is Count:
            measures[other] = measure._replace(setting=tuple(FaceSpan(*map(at_face, span)) for span in measure.setting))
    counted = replace(source, measures=measures)
    past = FaceSpan(face + 1, None) if rank.end is PoolEnd.HIGHEST else FaceSpan(None, face - 1)
    beyond, equal = (counted.symbol_for(RollStatistic(Count, (span,))) for span in (past, FaceSpan(face, face)))
    shows = [rank.count - 1 - beyond, beyond + equal - rank.count]
    at_each = gathered((where(region, *shows), expr) for region, expr in with_values(terms, {symbol: face}))
    within = where(known, face - source.low, source.high - face) or known
    averaged = summed_over(face, source.low, source.high, average(counted, at_each, within), known)
    source.ideas = ["Add over the faces that the ranked die may show. For each, count the dice on it and beyond it."]
    return averaged
