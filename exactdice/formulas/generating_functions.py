"""The generating function of a distribution: the sum of P(X = k) x**k."""

from collections.abc import Callable, Sequence
from functools import partial

import sympy

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.series import Series
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.graph import independent_groups
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.faces import FaceRun, SymbolicDice
from exactdice.formulas.families.measures import RollStatistic
from exactdice.formulas.families.symbolic_games import SolvedGame
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, Power, number
from exactdice.formulas.simplifying.summation import coefficients_in
from exactdice.formulas.splitting import Splitter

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
    if not measure.additive or measure.selections or len(cases) != 1 or counts_totals:
        raise NoFormulaError("it is no sum over like dice")
    [(_, classes)] = cases
    again = [faces for faces in classes if explosion and explosion.condition in faces.meets]
    stopping = [faces for faces in classes if faces not in again]
    return Power(sympy.together(_scored(stopping, measure, x) / (1 - _scored(again, measure, x))), source.count)


def of_term(splitter: Splitter, term: Term, x: Expr, known: Region) -> Expr:
    """For a sum of independent parts, each of which has such a function."""
    if term.sort != NUMBER:
        raise NoFormulaError("its outcomes are not numbers")
    try:
        return _of_sum(splitter, term, x, known)
    except NoFormulaError:
        if term.free:
            raise
        return of_law(Planner().solve(term), x)


def _of_sum(splitter: Splitter, term: Term, x: Expr, known: Region) -> Expr:
    """The function of a + b Y + c Z is x**a G(x**b) H(x**c), if Y and Z are independent and have G and H."""
    branches = splitter.branches(term)
    fixed = list(splitter.fixed)
    games = [variable for variable in splitter.variables.values() if isinstance(variable, SolvedGame)]

    # For each symbol, how to get the function of its part.
    parts: dict[Expr, Callable[[], Expr]] = {}
    for statistic, symbol in splitter.fixed.items():
        parts[symbol] = partial(_of_fixed, splitter, statistic, x, known)
    for source in splitter.sources.values():
        symbol, measure = source.only
        parts[symbol] = partial(of_source, source, measure, x, known)
    for game in games:
        parts[game.symbols[0]] = partial(game.generating_function, x)
    symbols = list(parts)

    polynomial = None
    if len(branches) == 1:
        [(_, value)] = branches
        polynomial = coefficients_in(value, symbols)
    independent = (
        len(independent_groups(fixed)) == len(fixed)
        and len(games) == len(splitter.variables)
        and not any(source.is_rolled for source in splitter.sources.values())
    )
    if polynomial is None or not independent or any(sum(exponents) > 1 for exponents in polynomial):
        raise NoFormulaError("it is no sum of independent parts")

    function = sympy.S.One
    for exponents, factor in polynomial.items():
        if any(exponents):
            function_of_part = parts[symbols[exponents.index(1)]]
            function *= function_of_part().xreplace({x: Power(x, factor)})
        else:
            function *= Power(x, factor)
    return function


def _of_fixed(splitter: Splitter, term: Term, x: Expr, known: Region) -> Expr:
    try:
        source = splitter.lone_source(term)
        _, measure = source.only
        return of_source(source, measure, x, known)
    except NoFormulaError:
        return of_law(Planner().solve(term), x)
