"""The die of a free rank, and the total of a free number of kept dice. The dice are fair."""

from collections.abc import Iterator

import sympy

from exactdice.engine.terms.statistics import Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import everywhere
from exactdice.formulas.families.faces import Source
from exactdice.formulas.families.measures import Drop, End, Keep, Measure
from exactdice.formulas.families.spreads import Spread
from exactdice.formulas.inequalities import EVERYWHERE, Region, where
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered

_ZERO = sympy.S.Zero


def _kept(source: Source, measure: Measure) -> Keep:
    if measure.statistic is not Total or not source.fair:
        raise NoFormulaError("the number of dice to keep is free, and it is not the total of fair dice that is asked")
    match measure.selections:
        case [Keep() as keep] | [Keep() as keep, Keep(_, 1)] if len(measure.selections) == 1 or measure.needs:
            return keep
        case [Drop(end, count)]:
            return Keep(End.LOWEST if end is End.HIGHEST else End.HIGHEST, source.count - count)
    raise NoFormulaError("it keeps or drops a free number of dice, and then keeps or drops again")


def _exactly(source: Source, end: End, face: Expr, dice: Expr) -> Expr:
    """The chance that so many dice reach a face, seen from the end that is kept."""
    near = (source.high + 1 - face if end is End.HIGHEST else face - source.low + 1) / source.sides
    return sympy.binomial(source.count, dice) * Power(near, dice) * Power(sympy.factor(1 - near), source.count - dice)


def _ranked(source: Source, keep: Keep) -> Spread:
    def reach(face: Expr) -> Expr:
        j = sympy.Dummy("j")
        if keep.end is End.HIGHEST:
            return FiniteSum(_exactly(source, keep.end, face, j), (j, keep.count, source.count))
        return FiniteSum(_exactly(source, keep.end, face - 1, j), (j, 0, keep.count - 1))

    idea = "A ranked die reaches a face when enough of the dice do."
    return Spread(
        EVERYWHERE,
        source.low,
        source.high,
        lambda t: reach(t) - reach(t + 1),
        lambda t: everywhere(reach(t)),
        idea=idea,
    )


def _ways(source: Source, keep: Keep, total: Expr, or_less: bool) -> Expr:
    """The chance of a total of the highest dice with faces from 1.

    The lowest kept die shows v, and a dice lie above it. Their excess over v is counted by inclusion and exclusion.
    """
    n, s, k = source.count, source.sides, keep.count
    v, a, b, i = (sympy.Dummy(name) for name in "vabi")
    excess = total - k * v - i * (s - v)
    top = excess if or_less else excess - 1
    above = FiniteSum(Power(-1, i) * sympy.binomial(a, i) * sympy.binomial(top, excess - a), (i, 0, a))
    rest = FiniteSum(sympy.binomial(n - a, b) * Power(v - 1, b), (b, 0, n - k))
    return Power(1 / s, n) * FiniteSum(sympy.binomial(n, a) * rest * above, (a, 0, k - 1), (v, 1, s))


def spreads(source: Source, measure: Measure) -> Iterator[Spread]:
    keep = _kept(source, measure)
    if measure.needs:
        yield _ranked(source, keep)
        return
    if not measure.is_free:
        # With fewer dice than are to be kept or dropped, the formula is another.
        source.sizes += [keep.count, source.count - keep.count]
    low, high = keep.count * source.low, keep.count * source.high

    def from_one(total: Expr) -> Expr:
        # The lowest dice are the highest of dice with their faces turned round.
        return total - low + keep.count if keep.end is End.HIGHEST else high - total + keep.count

    def reach(total: Expr) -> Expr:
        if keep.end is End.HIGHEST:
            return 1 - _ways(source, keep, from_one(total - 1), True)
        return _ways(source, keep, from_one(total), True)

    yield Spread(
        where(EVERYWHERE, keep.count - 1),
        low,
        high,
        lambda total: _ways(source, keep, from_one(total), False),
        lambda total: everywhere(reach(total)),
        idea="Fix the face of the last die that is kept and the number of dice beyond it, and add over all such cases.",
    )
    yield Spread(where(EVERYWHERE, -keep.count), _ZERO, _ZERO, lambda _: sympy.S.One)


def by_mean(source: Source, terms: Terms, known: Region) -> Terms:
    """Each face adds the kept dice that reach it."""
    symbol, measure = source.only
    keep, polynomials = (
        _kept(source, measure),
        {region: coefficients_in(expr, [symbol]) for region, expr in terms.items()},
    )
    if symbol in compared_in(terms) or any(own is None or max(own) > (1,) for own in polynomials.values()):
        raise NoFormulaError("it needs more of its kept dice than their mean")
    t, j = sympy.Dummy("t"), sympy.Dummy("j")
    # If only j < k dice reach a face, the die of rank k does not, and k - j of the kept dice do not.
    dice, short = (sympy.S.One, sympy.S.One) if measure.needs else (keep.count, keep.count - j)
    missing = FiniteSum(short * _exactly(source, keep.end, t, j), (j, 0, keep.count - 1), (t, source.low, source.high))
    mean = dice * source.high - missing if keep.end is End.HIGHEST else dice * source.low + missing
    return gathered((region, expr.xreplace({symbol: mean})) for region, expr in terms.items())
