"""Endless rolls, waits and totals, whose chances are the coefficients of a generating function."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy

from exactdice import limits
from exactdice.errors import NoFormulaError
from exactdice.formulas.cases.branches import Branches, everywhere
from exactdice.formulas.families.mass_functions import MassFunction, expectation_over
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.inequalities import EVERYWHERE, Region, narrowed, solved, where
from exactdice.formulas.simplifying.functions import Expr, IsZero, Power, base_of, exponent_of, falling
from exactdice.formulas.simplifying.sequences import fibonacci
from exactdice.formulas.simplifying.signs import divisors_in, may_be_zero
from exactdice.formulas.simplifying.special import SeriesTerm, in_x
from exactdice.formulas.simplifying.summation import Terms, gathered, total

_MOST_FIRST_TERMS = 200
_ZERO, _ONE = sympy.S.Zero, sympy.S.One


def coefficients_of(function: Expr, x: Expr, count: int) -> list[Expr]:
    """The first ones of a rational function's series, by long division."""
    limits.check(count, _MOST_FIRST_TERMS, "first terms of a series in a formula")
    if not count:
        return []
    above, below = (sympy.Poly(side, x) for side in sympy.fraction(sympy.cancel(function)))
    found: list[Expr] = []
    for place in range(count):
        earlier = sum(below.nth(back) * found[place - back] for back in range(1, min(place, below.degree()) + 1))
        found.append(sympy.factor((above.nth(place) - earlier) / below.nth(0)))
    return found


def _of_pole(function: Expr, x: Expr, factor: Expr, times: int, k: Expr, start: int) -> Expr:
    """What a factor (1 - base x)**times of the denominator adds to the coefficient of x**k."""
    base, y, coefficient = sympy.factor(-factor.diff(x) / factor.subs(x, 0)), sympy.Dummy("y"), _ZERO
    # Near x = 1/base, in powers of y = 1 - base x.
    regular = sympy.cancel((function * (1 - base * x) ** times).subs(x, (1 - y) / base))
    for order in range(times):
        share = sympy.cancel(regular.diff(y, order).subs(y, 0)) / sympy.factorial(order)
        depth = times - order - 1
        ways = falling(k + depth, depth) / sympy.factorial(depth)
        coefficient += sympy.factor(share * base**start) * ways * Power(base, k - start)
    return coefficient


def _of_fibonacci(function: Expr, x: Expr, factor: Expr, k: Expr) -> Expr | None:
    """1/(1 - a x - a**2 x**2) has the coefficients a**k F(k + 1)."""
    quadratic = sympy.expand(factor / factor.subs(x, 0))
    a = -quadratic.coeff(x)
    if sympy.expand(quadratic - (1 - a * x - a**2 * x**2)) != 0 or not a.is_Rational:
        return None
    above, others = sympy.fraction(sympy.cancel(function * quadratic))
    top = sympy.Poly(sympy.rem(above * sympy.invert(others, quadratic, x), quadratic, x), x)
    return Power(a, k) * (top.nth(0) * fibonacci(k + 1) + top.nth(1) / a * fibonacci(k))


def as_series(function: Expr, x: Expr) -> Expr:
    """A rational function over a denominator that opens with a positive constant."""
    if function.is_rational_function(x) is not True or function.atoms(Power):
        return function
    above, below = sympy.fraction(sympy.cancel(function))
    sign = -1 if below.subs(x, 0).could_extract_minus_sign() else 1
    return sympy.factor(sign * above) / sympy.expand(sign * below)


def _as_coefficient(function: Expr, x: Expr, k: Expr) -> Expr:
    low = _lowest_power(function, x)
    return SeriesTerm(in_x(as_series(function / x**low, x), x), k - low)


def general_term(function: Expr, x: Expr, k: Expr) -> tuple[int, Expr]:
    """The k from which the coefficient of x**k has a general form, and that form. It is closed if the poles allow.

    >>> from sympy.abc import k, x
    >>> general_term(1 / (1 - x) ** 2, x, k), general_term(x / (1 - x - x**2), x, k)
    ((0, k + 1), (0, fibonacci(k)))
    """
    above, below = sympy.fraction(sympy.cancel(function))
    start, coefficient = max(sympy.degree(above, x) - sympy.degree(below, x) + 1, 0), _ZERO
    for factor, times in sympy.factor_list(below, x)[1]:
        part = _ZERO if not factor.has(x) else None
        if sympy.degree(factor, x) == 1:
            part = _of_pole(function, x, factor, times, k, start)
        elif sympy.degree(factor, x) == 2 and times == 1:
            part = _of_fibonacci(function, x, factor, k)
        if part is None:
            return 0, _as_coefficient(function, x, k)
        coefficient += part
    return int(start), coefficient


def _lowest_power(rational: Expr, x: Expr) -> int:
    above, below = (min(sympy.Poly(side, x).monoms())[0] for side in sympy.fraction(sympy.together(rational)))
    return int(above - below)


def _from_lowest(function: Expr, x: Expr) -> tuple[Expr, Expr]:
    """The function as x**low times a series that begins with a constant."""
    low, rest = _ZERO, _ONE
    for factor in sympy.Mul.make_args(function):
        base, times = factor.args if isinstance(factor, Power) else (factor, _ONE)
        if base.is_rational_function(x) is not True or any(power.has(x) for power in base.atoms(Power)):
            # The result of a game is at least 0, whatever its series looks like.
            rest *= factor
            continue
        lowest = _lowest_power(base, x) if base != 0 else 0
        low, rest = low + lowest * times, rest * Power(sympy.factor(base / x**lowest), times)
    return low, rest


def _of_line(base: Expr, count: Expr, x: Expr, low: Expr) -> Iterator[MassFunction]:
    """For (1 - q + q x)**(m n) and ((1 - q)/(1 - q x))**(m n); nothing for any other base."""
    line, times = sympy.factor(base).as_independent(x, as_Add=False)[1].as_base_exp()
    if not line.is_polynomial(x) or sympy.degree(line, x) != 1:
        return
    k, trials, at_zero = sympy.Dummy("k"), abs(times) * count, line.subs(x, 0)
    if times > 0:
        hit = sympy.factor(line.diff(x) / line.subs(x, 1))
        term = sympy.binomial(trials, k - low) * Power(hit, k - low) * Power(sympy.factor(1 - hit), trials - k + low)
        yield MassFunction(EVERYWHERE, low, low + trials, sympy.Lambda(k, term))
        return
    on = sympy.factor(-line.diff(x) / at_zero)
    term = sympy.binomial(k - low + trials - 1, trials - 1) * Power(sympy.factor(1 - on), trials) * Power(on, k - low)

    def at_least(value: Expr) -> Branches:
        return everywhere(1 - total(term, k, low, value - 1))

    yield MassFunction(where(EVERYWHERE, -count), low, low, sympy.Lambda(k, _ONE))
    yield MassFunction(where(EVERYWHERE, count - 1), low, None, sympy.Lambda(k, term), at_least)


class SeriesVariable(RandomVariable):
    """A whole number whose generating function is a product of rational functions and their powers."""

    def __init__(self, function: Expr, x: Expr, symbol: Expr, weights: Sequence[Expr] = ()) -> None:
        self.function, self.x, self.symbols, self.known_weights, self.divisors = function, x, [symbol], weights, []
        self.ideas = ["Each chance is a coefficient of its generating function."]

    def _of_rational(self, low: Expr, rest: Expr) -> Iterator[MassFunction]:
        """One for each value that comes before the general term holds, and one for all the rest."""
        x, k = self.x, sympy.Dummy("k")
        chance_start, chance = general_term(rest, x, k)
        # The coefficient of x**k in this is the chance of at least k.
        tail_start, tail = general_term(sympy.factor((1 - x * rest) / (1 - x)), x, k)
        early = coefficients_of(rest, x, max(chance_start, tail_start - 1))
        for place, value in enumerate(early):
            yield MassFunction(EVERYWHERE, low + place, low + place, sympy.Lambda(k, value), whole=False)
        at, mass = sympy.Lambda(k, chance.xreplace({k: k - low})), sympy.factor(1 - sum(early))
        tail = tail.xreplace({k: k - low})
        yield MassFunction(
            EVERYWHERE, low + len(early), None, at, lambda value: everywhere(tail.xreplace({k: value})), mass=mass
        )

    def _of_powers(self, low: Expr, rest: Expr) -> Iterator[MassFunction]:
        """A power of one line is a binomial or negative binomial series. Any other has its coefficients as such."""
        x, k = self.x, sympy.Dummy("k")
        if isinstance(rest, Power) and (of_line := list(_of_line(base_of(rest), exponent_of(rest), x, low))):
            self.ideas = ["By the binomial series, each coefficient of its generating function is one product."]
            yield from of_line
            return
        chance, tail = (SeriesTerm(in_x(series, x), k - low) for series in (rest, rest / (1 - x)))
        at = sympy.Lambda(k, chance)
        yield MassFunction(EVERYWHERE, low, None, at, lambda value: everywhere(1 - tail.xreplace({k: value - 1})))

    def _averaged(self, function: Expr, terms: Terms, known: Region) -> Terms:
        """Where two poles meet, the general term divides by 0, and that is a case of its own."""
        (symbol,) = self.symbols
        low, rest = _from_lowest(function, self.x)
        has_powers = any(power.has(self.x) for power in rest.atoms(Power))
        functions = list((self._of_powers if has_powers else self._of_rational)(low, rest))
        own = divisors_in(rest.xreplace({self.x: _ZERO}))
        risks = divisors_in(sympy.Tuple(*[one.at(symbol) for one in functions]))
        region, cases = EVERYWHERE, []
        for risk in [risk for risk in risks if not any(one.is_Dummy for one in risk.free_symbols)]:
            if not may_be_zero(risk, known, [*self.known_weights, *own], self.known_weights):
                continue
            name, value = solved(risk)
            special = None
            if name.is_Symbol:
                with suppress(NoFormulaError):
                    special = self._averaged(sympy.factor(function.xreplace({name: value})), terms, known)
            if special is None:
                self.divisors = [*self.divisors, risk]
                continue
            cases += [(where(region | part, IsZero(risk) - 1), expr) for part, expr in special.items()]
            region = where(region, -IsZero(risk)) or EVERYWHERE
        general = expectation_over(functions, symbol, terms, known)
        return gathered([*[(narrowed(region, *part), expr) for part, expr in general.items()], *cases])

    def averaged(self, terms: Terms, known: Region) -> Terms:
        return self._averaged(self.function, terms, known)
