"""The generating function of a sum of independent parts: the sum of P(X = k) x**k."""

from collections.abc import Callable
from functools import partial

import sympy

from exactdice.algebra.outcomes import NUMBER
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.graph import independent_groups
from exactdice.engine.terms.terms import Term
from exactdice.errors import NoFormulaError
from exactdice.formulas.families.roll_functions import of_law, of_source
from exactdice.formulas.inequalities import Region
from exactdice.formulas.simplifying.functions import Expr, Power
from exactdice.formulas.simplifying.summation import coefficients_in
from exactdice.formulas.splitting import Splitter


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
    games = [variable for variable in splitter.variables.values() if variable.is_game]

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
        and not splitter.loops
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
