"""The generating function of one roll: the sum of P(X = k) x**k."""

from collections.abc import Sequence

import sympy

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.series import Series
from exactdice.engine.terms.statistics import Count
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.faces import FaceRun, SymbolicDice
from exactdice.formulas.families.measures import RollStatistic
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, Power, number

_WRITTEN_OUT = 8  # A longer run of faces is written as a geometric series.


def _polynomial(coefficients: Sequence[int], x: Expr) -> Expr:
    limits.check(len(coefficients), limits.FORMULA_FACES, "faces in a formula")
    return sympy.Add(*(int(coefficient) * x**power for power, coefficient in enumerate(coefficients) if coefficient))


def _of_series(series: Series, x: Expr) -> Expr:
    below = [_polynomial(factor, x) ** times for factor, times in series.factors.items()]
    return x**series.low * _polynomial(series.top, x) / int(series.scale) / sympy.Mul(*below)


def of_law(law: Law, x: Expr) -> Expr:
    """The generating function of a distribution that the engine has worked out.

    >>> of_law(Counts({0: 1, 2: 3}, 4), sympy.Symbol("x")).expand()
    3*x**2/4 + 1/4
    """
    if not isinstance(law, Counts):
        return _of_series(law.up, x ** number(law.unit)) + _of_series(law.down, x ** -number(law.unit))
    limits.check(len(law.ways), limits.FORMULA_FACES, "faces in a formula")
    above = sympy.Add(*(int(ways) * x ** number(value) for value, ways in law.ways.items()))
    return sympy.Mul(above, sympy.Rational(1, int(law.total)), evaluate=len(law.ways) == 1)


def _scored(classes: Sequence[FaceRun], measure: RollStatistic, x: Expr) -> Expr:
    """The sum of chance * x**score over some faces of one die."""
    function = sympy.S.Zero
    for faces in classes:
        length = faces.last - faces.first + 1
        if measure.statistic is Count:
            function += faces.moment(0) * (x if measure.setting in faces.meets else 1)
        elif length.is_Integer and length <= _WRITTEN_OUT:
            function += faces.chance * sum(x ** (faces.first + step) for step in range(length))
        else:
            function += faces.chance * x**faces.first * (1 - Power(x, length)) / (1 - x)
    return function


def of_source(source: SymbolicDice, measure: RollStatistic, x: Expr, known: Region) -> Expr:
    """The functions of independent dice multiply. An exploding die is its first roll, times itself if that explodes."""
    explosion = source.explosion
    cases = list(source.classes(False, known))
    counts_totals = explosion and explosion.compound and measure.statistic is Count
    if not measure.additive or measure.selections or len(cases) != 1 or counts_totals or not source.is_dice:
        raise NoFormulaError("it is no sum over like dice")
    [(_, classes)] = cases
    again = [faces for faces in classes if explosion and explosion.condition in faces.meets]
    stopping = [faces for faces in classes if faces not in again]
    return Power(sympy.together(_scored(stopping, measure, x) / (1 - _scored(again, measure, x))), source.count)
