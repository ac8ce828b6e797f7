"""The die of a free rank, and the total of a free number of kept dice. The dice are fair."""

from collections.abc import Iterator

import sympy

from exactdice.engine.terms.statistics import Total
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import everywhere
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.mass_functions import MassFunction
from exactdice.formulas.families.measures import DropDice, KeepDice, PoolEnd, RollStatistic
from exactdice.formulas.inequalities import EVERYWHERE, Region, where
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.summation import Terms, coefficients_in, compared_in, gathered

_ZERO = sympy.S.Zero


def _as_keep(source: SymbolicDice, measure: RollStatistic) -> KeepDice:
    """The keep that a measure comes to: to drop the k lowest of n dice is to keep the n - k highest."""
    if measure.statistic is not Total or not source.fair:
        raise NoFormulaError("the number of dice to keep is free, and it is not the total of fair dice that is asked")
    match measure.selections:
        case [KeepDice() as keep]:
            return keep
        case [KeepDice() as keep, KeepDice(_, 1)] if measure.needs:
            return keep
        case [DropDice(end, count)]:
            return KeepDice(end.opposite, source.count - count)
    raise NoFormulaError("it keeps or drops a free number of dice, and then keeps or drops again")


def _exactly(source: SymbolicDice, end: PoolEnd, face: Expr, dice: Expr) -> Expr:
    """The chance that so many dice reach a face, seen from the end that is kept."""
    reaching = source.high + 1 - face if end is PoolEnd.HIGHEST else face - source.low + 1
    near = reaching / source.sides
    return sympy.binomial(source.count, dice) * Power(near, dice) * Power(sympy.factor(1 - near), source.count - dice)


def _ranked(source: SymbolicDice, keep: KeepDice) -> MassFunction:
    """The distribution of the last die that is kept."""

    def at_least(face: Expr) -> Expr:
        j = sympy.Dummy("j")
        if keep.end is PoolEnd.HIGHEST:
            return FiniteSum(_exactly(source, keep.end, face, j), (j, keep.count, source.count))
        return FiniteSum(_exactly(source, keep.end, face - 1, j), (j, 0, keep.count - 1))

    idea = "A ranked die reaches a face when enough of the dice do."
    return MassFunction(
        EVERYWHERE,
        source.low,
        source.high,
        lambda t: at_least(t) - at_least(t + 1),
        lambda t: everywhere(at_least(t)),
        idea=idea,
    )


def _chance_of_total(source: SymbolicDice, keep: KeepDice, total: Expr, or_less: bool) -> Expr:
    """The chance of a total of the highest dice with faces from 1.

    The lowest kept die shows v, and a dice lie above it. Their excess over v is counted by inclusion and exclusion.
    Of the other dice, b lie below v. The two highest of 3d6 are both sixes in 16 of the 216 rolls:

    >>> three_d6 = SymbolicDice(*map(sympy.Integer, (3, 1, 6)))
    >>> _chance_of_total(three_d6, KeepDice(PoolEnd.HIGHEST, 2), 12, or_less=False).doit()
    2/27
    """
    n, s, k = source.count, source.sides, keep.count
    v, a, b, i = (sympy.Dummy(name) for name in "vabi")
    excess = total - k * v - i * (s - v)
    top = excess if or_less else excess - 1
    above = FiniteSum(Power(-1, i) * sympy.binomial(a, i) * sympy.binomial(top, excess - a), (i, 0, a))
    rest = FiniteSum(sympy.binomial(n - a, b) * Power(v - 1, b), (b, 0, n - k))
    return Power(1 / s, n) * FiniteSum(sympy.binomial(n, a) * rest * above, (a, 0, k - 1), (v, 1, s))


def mass_functions(source: SymbolicDice, measure: RollStatistic) -> Iterator[MassFunction]:
    """The distribution of a ranked die, or of the total of the kept dice."""
    keep = _as_keep(source, measure)
    if measure.needs:
        yield _ranked(source, keep)
        return
    if not measure.is_free:
        # With fewer dice than are to be kept or dropped, the formula is another.
        source.sizes += [keep.count, source.count - keep.count]
    low, high = keep.count * source.low, keep.count * source.high

    def from_one(total: Expr) -> Expr:
        # The lowest dice are the highest of dice with their faces turned round.
        return total - low + keep.count if keep.end is PoolEnd.HIGHEST else high - total + keep.count

    def at_least(total: Expr) -> Expr:
        if keep.end is PoolEnd.HIGHEST:
            return 1 - _chance_of_total(source, keep, from_one(total - 1), True)
        return _chance_of_total(source, keep, from_one(total), True)

    yield MassFunction(
        where(EVERYWHERE, keep.count - 1),
        low,
        high,
        lambda total: _chance_of_total(source, keep, from_one(total), False),
        lambda total: everywhere(at_least(total)),
        idea="Fix the face of the last die that is kept and the number of dice beyond it, and add over all such cases.",
    )
    yield MassFunction(where(EVERYWHERE, -keep.count), _ZERO, _ZERO, lambda _: sympy.S.One)


def by_mean(source: SymbolicDice, terms: Terms, known: Region) -> Terms:
    """The expectation of terms that are linear in the kept total. Each face adds the kept dice that reach it."""
    symbol, measure = source.only
    keep = _as_keep(source, measure)
    polynomials = [coefficients_in(expr, [symbol]) for expr in terms.values()]
    is_linear = all(polynomial is not None and max(polynomial) <= (1,) for polynomial in polynomials)
    if symbol in compared_in(terms) or not is_linear:
        raise NoFormulaError("it needs more of its kept dice than their mean")
    t, j = sympy.Dummy("t"), sympy.Dummy("j")
    # If only j < k dice reach a face, the die of rank k does not, and k - j of the kept dice do not.
    dice, short = (sympy.S.One, sympy.S.One) if measure.needs else (keep.count, keep.count - j)
    missing = FiniteSum(short * _exactly(source, keep.end, t, j), (j, 0, keep.count - 1), (t, source.low, source.high))
    mean = dice * source.high - missing if keep.end is PoolEnd.HIGHEST else dice * source.low + missing
    return gathered((region, expr.xreplace({symbol: mean})) for region, expr in terms.items())
