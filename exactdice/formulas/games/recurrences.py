"""The general solution of a game's equation on its stretch, for the kinds of recurrence that textbooks solve.

The distance y counts from the first state that the equation reaches, and the stretch is `first <= y <= last`.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import sympy

from exactdice.errors import NoFormulaError
from exactdice.formulas.families.rational_series import coefficients_of, general_term
from exactdice.formulas.games.moves import linear_in
from exactdice.formulas.inequalities import Region, holds_throughout, solved, where
from exactdice.formulas.simplifying.cancelling import cancelled
from exactdice.formulas.simplifying.closing import closed_sum
from exactdice.formulas.simplifying.factorial_terms import FactorialTerm
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power
from exactdice.formulas.simplifying.linear_systems import solution_of
from exactdice.formulas.simplifying.sequences import aligned
from exactdice.formulas.simplifying.summation import coefficients_in, total
from exactdice.formulas.simplifying.tidying import tidied

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


class Recurrence(NamedTuple):
    """F(y) = forcing + each shares[phase, step] F[phase](y + step) + factor * (the sum of weight(i) F(i), i < y)."""

    forcing: Expr
    shares: dict[tuple[Expr, int], Expr]
    factor: Expr = _ZERO
    weight: Expr = _ONE


class Stretch(NamedTuple):
    y: Expr
    first: int
    last: Expr
    known: Region
    initial: Callable[[Expr, int], Expr]  # The value of a phase at a distance below `first`, perhaps an unknown.
    assume: Callable[[Expr], None]  # That an expression is at least 0 on the stretch.
    make_sure: Callable[[Expr], None]  # That a chance is not 0 there.

    def up_to(self, last: Expr) -> Region:
        return where(self.known, self.y, last - self.y) or self.known


class GeneralSolution(NamedTuple):
    kind: str
    values: dict[Expr, Expr]  # Of each phase, in y.
    constants: Sequence[Expr] = ()
    early: Mapping[Expr, Sequence[Expr]] = {}  # The first values of a phase, where its expression does not hold yet.
    helper: tuple[Expr, Expr, Expr] | None = None  # For the differences or the sums: their ratio, forcing and value.
    functions: Mapping[Expr, Expr] = {}  # The generating function of each phase, as a Lambda.


def _is_zero_without_terms(value: Expr, length: Expr) -> bool:
    """A closed form that was found for one term or more may hold for none too."""
    symbol, at = solved(sympy.expand(length + 1))
    return not symbol.is_Symbol or bool(tidied(aligned(value.xreplace({symbol: at})), compact=True) == 0)


def added(summand: Expr, index: Expr, first: Expr, last: Expr, known: Region) -> Expr:
    """A sum that may have no term, in closed form as far as it has one."""
    within = where(known, index - first, last - index) or known
    closed, left = _ZERO, _ZERO
    for term in sympy.Add.make_args(cancelled(tidied(summand), within)):
        if coefficients_in(term, [index]) is not None:
            closed += total(term, index, first, last)
            continue
        has_factorials = any(part.has(index) for part in term.atoms(sympy.factorial, sympy.binomial))
        found = closed_sum(term, index, first, last, known if has_factorials else where(known, last - first) or known)
        if found and not found.needs and (has_factorials or _is_zero_without_terms(found.value, last - first)):
            closed += found.value
        else:
            left += term
    if left == 0:
        return closed
    # Each unknown constant keeps a sum of its own, so that the equations stay linear in it.
    unknowns = [symbol for symbol in sympy.ordered(left.free_symbols) if symbol.is_Dummy and symbol.name == "unknown"]
    for unknown, part in (linear_in(left, unknowns) or {}).items():
        scale, varying = sympy.factor_terms(part).as_independent(index, as_Add=False)
        closed += unknown * scale * FiniteSum(varying, (index, first, last)) if part != 0 else 0
    return closed


def _product_of_line(line: Expr, stretch: Stretch) -> Expr:
    """line(1) line(2) ... line(y), for a linear expression in whole numbers."""
    y = stretch.y
    slope, start = line.diff(y), line.xreplace({y: _ZERO})
    if slope == 2 and start.is_Integer and start >= -1:
        # The odd numbers are all the numbers but the even ones.
        evens = Power(2, y) * sympy.factorial(y + (start + 1) / 2) / sympy.factorial((start + 1) / 2)
        return sympy.factorial(2 * y + start + 1) / sympy.factorial(start + 1) / evens
    if slope not in (1, -1) or not all(share.is_Integer for share in start.as_coefficients_dict().values()):
        raise NoFormulaError("the chances of its game have a product that is no quotient of factorials")
    if holds_throughout(where(stretch.up_to(stretch.last), y - 1) or stretch.known, -line):
        return Power(-1, y) * _product_of_line(-line, stretch)
    stretch.assume(line.xreplace({y: y - stretch.first + 1}) - 1)
    if slope == 1:
        return sympy.factorial(line) / sympy.factorial(start)
    return sympy.factorial(start - 1) / sympy.factorial(line - 1)


def first_order(ratio: Expr, forcing: Expr, initial: Expr, stretch: Stretch, last: Expr) -> Expr:
    """F(y) = ratio(y) F(y - 1) + forcing(y) is P(y) (F(0) + the sum of forcing(j)/P(j)), with P the product."""
    y, j = stretch.y, sympy.Dummy("j")
    constant, varying = sympy.factor(ratio).as_independent(y, as_Add=False)
    lines = _ONE
    for line, times in varying.as_powers_dict().items() if varying != 1 else ():
        if line.is_polynomial(y) is not True or not times.is_Integer:
            raise NoFormulaError("the chances of its game are no rational functions of its state")
        lines *= _product_of_line(sympy.expand(line), stretch) ** times
    lines = cancelled(lines, stretch.up_to(last))
    each = (forcing / lines).xreplace({y: j}) * Power(sympy.factor(1 / constant), j)
    return tidied(lines * Power(constant, y) * (initial + added(each, j, _ONE, y, stretch.up_to(last))))


def _of_first_order(phase: Expr, recurrence: Recurrence, stretch: Stretch) -> GeneralSolution:
    leaves = sympy.factor(1 - recurrence.shares.get((phase, 0), 0))
    if (phase, -1) not in recurrence.shares:
        return GeneralSolution("direct", {phase: tidied(recurrence.forcing / leaves)})
    stretch.make_sure(recurrence.shares[phase, -1])
    ratio, forcing = sympy.factor(recurrence.shares[phase, -1] / leaves), tidied(recurrence.forcing / leaves)
    value = first_order(ratio, forcing, stretch.initial(phase, 0), stretch, stretch.last)
    return GeneralSolution("first order", {phase: value}, helper=(ratio, forcing, value))


def _of_birth_and_death(phase: Expr, recurrence: Recurrence, stretch: Stretch) -> GeneralSolution:
    """The differences D(y) = F(y + 1) - F(y) meet up D(y) = down D(y - 1) - forcing, which is of the first order."""
    up, down, y, j = recurrence.shares[phase, 1], recurrence.shares[phase, -1], stretch.y, sympy.Dummy("j")
    stretch.make_sure(up * down)
    ratio, forcing, constant = sympy.factor(down / up), tidied(-recurrence.forcing / up), sympy.Dummy("unknown")
    difference = first_order(ratio, forcing, constant, stretch, stretch.last)
    rise = added(difference.xreplace({y: j}), j, _ZERO, y - 1, stretch.up_to(stretch.last + 1))
    value = tidied(stretch.initial(phase, 0) + rise)
    return GeneralSolution("birth and death", {phase: value}, [constant], helper=(ratio, forcing, difference))


def _of_whole_history(phase: Expr, recurrence: Recurrence, stretch: Stretch) -> GeneralSolution:
    """The sum S(y) over all smaller states gains weight(y) F(y) with each step, which is of the first order in S."""
    y, leaves = stretch.y, sympy.factor(1 - recurrence.shares.get((phase, 0), 0))
    own, factor = recurrence.forcing / leaves, recurrence.factor / leaves
    before = {y: y - 1}
    ratio = sympy.factor(1 + recurrence.weight * factor).xreplace(before)
    forcing = tidied(recurrence.weight * own).xreplace(before)
    history = first_order(ratio, forcing, _ZERO, stretch._replace(last=stretch.last + 1), stretch.last)
    return GeneralSolution("history", {phase: tidied(own + factor * history)}, helper=(ratio, forcing, history))


def _series_of(forcing: Expr, stretch: Stretch, x: Expr) -> Expr:
    """The sum of forcing(y) x**y from the first distance on, for polynomials times powers."""
    y, series = stretch.y, _ZERO
    for part in sympy.Add.make_args(tidied(forcing)):
        term = FactorialTerm.of(part)
        polynomial, base = coefficients_in(term.rest, [y]), term._replace(rest=_ONE).ratio(y)
        if polynomial is None or base is None or base.has(y):
            raise NoFormulaError("its game moves by several steps, and gains amounts that have no rational series")
        for (power,), coefficient in polynomial.items():
            function = (
                term._replace(rest=coefficient).expr.xreplace({y: stretch.first}) * x**stretch.first / (1 - base * x)
            )
            for _ in range(power):
                function = x * function.diff(x)
            series += function
    return series


def _of_constant_coefficients(recurrences: Mapping[Expr, Recurrence], stretch: Stretch) -> GeneralSolution:
    """Each phase's generating function is rational, and its coefficients come from its partial fractions."""
    x, first = sympy.Dummy("x"), stretch.first
    ahead = max(step for one in recurrences.values() for _, step in [*one.shares, (None, 0)])
    if ahead and len(recurrences) > 1:
        raise NoFormulaError("its game has several phases, and its size can both rise and fall")
    constants = [sympy.Dummy("unknown") for _ in range(ahead)]
    functions = {phase: sympy.Dummy("function") for phase in recurrences}

    def from_on(phase: Expr, step: int) -> Expr:
        """The sum of F(y + step) x**y from the first distance on."""
        values = [*[stretch.initial(phase, y) for y in range(first)], *constants][: first + step]
        return (functions[phase] - sum(value * x**y for y, value in enumerate(values))) / x**step

    equations = []
    for phase, (forcing, shares, *_) in recurrences.items():
        if ahead:
            stretch.make_sure(shares[phase, ahead])
        moved = sum(share * from_on(*to) for to, share in shares.items())
        equations.append(from_on(phase, 0) - moved - _series_of(forcing, stretch, x))
    solved = solution_of(equations, list(functions.values()))
    values, early = {}, {}
    for phase, function in functions.items():
        above, below = sympy.fraction(sympy.together(solved[function]))
        unknowns = [one for one in sympy.ordered(above.free_symbols) if one.is_Dummy and one.name == "unknown"]
        parts = linear_in(above, [*unknowns, *sympy.ordered(above.atoms(sympy.core.function.AppliedUndef))]) or {}
        terms = {scale: general_term(part / below, x, stretch.y) for scale, part in parts.items() if part != 0}
        values[phase] = sympy.Add(*[scale * term for scale, (_, term) in terms.items()])
        early[phase] = coefficients_of(solved[function], x, max([start for start, _ in terms.values()], default=0))
    series = {phase: sympy.Lambda(x, solved[function]) for phase, function in functions.items()}
    return GeneralSolution("constant", values, constants, early, functions=series)


def general_solution(recurrences: Mapping[Expr, Recurrence], stretch: Stretch) -> GeneralSolution:
    """
    >>> from sympy.abc import n, y
    >>> stretch = Stretch(y, 1, n, frozenset(), lambda phase, distance: 0, print, lambda chance: None)
    >>> general_solution({0: Recurrence(1 / y, {(0, -1): _ONE})}, stretch).values
    {0: harmonic(y)}
    """
    [(phase, recurrence), *others] = recurrences.items()
    steps = {step for _, step in recurrence.shares}
    if any(one.factor != 0 for one in recurrences.values()):
        if others or steps - {0}:
            raise NoFormulaError("its game has both fixed steps and a roll that leads to any smaller state")
        return _of_whole_history(phase, recurrence, stretch)
    if not others and steps <= {0, -1}:
        return _of_first_order(phase, recurrence, stretch)
    if not others and steps - {0} == {-1, 1} and sympy.cancel(sum(recurrence.shares.values())) == 1:
        return _of_birth_and_death(phase, recurrence, stretch)
    if any(share.has(stretch.y) for one in recurrences.values() for share in one.shares.values()):
        raise NoFormulaError("its game moves by several steps, with chances that depend on its state")
    return _of_constant_coefficients(recurrences, stretch)
