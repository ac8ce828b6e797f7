"""The generating function of a distribution: the sum of P(X = k) x**k."""

from collections.abc import Sequence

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
from exactdice.formulas.cases.splitting import Splitter
from exactdice.formulas.families.faces import Faces, Source
from exactdice.formulas.families.measures import Measure
from exactdice.formulas.families.symbolic_games import SolvedGame
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, Power, number
from exactdice.formulas.simplifying.summation import coefficients_in

_WRITTEN_OUT = 8  # A longer run of faces is written as a geometric series.
_FACTORED = 60


def _polynomial(coefficients: Sequence[int], x: Expr) -> Expr:
    limits.check(len(coefficients), limits.FORMULA_FACES, "faces in a formula")
    return sympy.Add(*(int(own) * x**power for power, own in enumerate(coefficients) if own))


def _of_series(series: Series, x: Expr) -> Expr:
    below = [_polynomial(factor, x) ** times for factor, times in series.factors.items()]
    return x**series.low * _polynomial(series.top, x) / int(series.scale) / sympy.Mul(*below)


def of_law(law: Law, x: Expr) -> Expr:
    if not isinstance(law, Counts):
        return _of_series(law.up, x ** number(law.unit)) + _of_series(law.down, x ** -number(law.unit))
    limits.check(len(law.ways), limits.FORMULA_FACES, "faces in a formula")
    above = sympy.Add(*(int(ways) * x ** number(value) for value, ways in law.ways.items()))
    return sympy.Mul(above, sympy.Rational(1, int(law.total)), evaluate=len(law.ways) == 1)


def _scored(classes: Sequence[Faces], measure: Measure, x: Expr) -> Expr:
    found = sympy.S.Zero
    for faces in classes:
        length = faces.last - faces.first + 1
        if measure.statistic is Count:
            found += faces.moment(0) * (x if measure.setting in faces.meets else 1)
        elif length.is_Integer and length <= _WRITTEN_OUT:
            found += faces.chance * sum(x ** (faces.first + step) for step in range(length))
        else:
            found += faces.chance * x**faces.first * (1 - Power(x, length)) / (1 - x)
    return found


def of_source(source: Source, measure: Measure, x: Expr, known: Region) -> Expr:
    """The functions of independent dice multiply. An exploding die is its first roll, times itself if that explodes."""
    explosion = source.explosion
    cases = list(source.classes(False, known))
    if (
        not measure.additive
        or measure.selections
        or len(cases) != 1
        or (explosion and explosion.compound and measure.statistic is Count)
    ):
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
    branches, fixed = splitter.branches(term), list(splitter.fixed)
    games = [own for own in splitter.variables.values() if isinstance(own, SolvedGame)]
    sources = list(splitter.sources.values())
    symbols = [*splitter.fixed.values(), *[source.only[0] for source in sources], *[game.symbols[0] for game in games]]
    polynomial = coefficients_in(branches[0][1], symbols) if len(branches) == 1 else None
    is_tangled = len(independent_groups(fixed)) < len(fixed) or len(games) < len(splitter.variables)
    if (
        polynomial is None
        or is_tangled
        or any(sum(own) > 1 for own in polynomial)
        or any(own.is_rolled for own in sources)
    ):
        raise NoFormulaError("it is no sum of independent parts")
    found = sympy.S.One
    for exponents, factor in polynomial.items():
        if not any(exponents):
            found *= Power(x, factor)
            continue
        place, scaled = exponents.index(1), Power(x, factor)
        if place >= len(fixed) + len(sources):
            found *= games[place - len(fixed) - len(sources)].generating_function(x).xreplace({x: scaled})
        elif place >= len(fixed):
            source = sources[place - len(fixed)]
            found *= of_source(source, source.only[1], x, known).xreplace({x: scaled})
        else:
            found *= _of_fixed(splitter, fixed[place], x, known).xreplace({x: scaled})
    return found


def _of_fixed(splitter: Splitter, term: Term, x: Expr, known: Region) -> Expr:
    try:
        source = splitter.lone_source(term)
        return of_source(source, source.only[1], x, known)
    except NoFormulaError:
        return of_law(Planner().solve(term), x)
