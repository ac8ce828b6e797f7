"""Sums that a textbook knows: the geometric series, the binomial theorem and Vandermonde's identity."""

from typing import NamedTuple

import sympy

from exactdice.formulas.simplifying.functions import Expr, Power, base_of, exponent_of


class _Binomial(NamedTuple):
    """C(top, start + step * j), with a step of 1 or -1."""

    top: Expr
    start: Expr
    step: int

    @property
    def ends(self) -> tuple[Expr, Expr]:
        """The first and the last j at which it is not 0."""
        at_none, at_all = -self.start * self.step, (self.top - self.start) * self.step
        return (at_none, at_all) if self.step > 0 else (at_all, at_none)


class _Summand(NamedTuple):
    """A product of a constant, of powers and of binomial coefficients, as a function of the index j."""

    constant: Expr
    powers: list[Expr]  # Their exponents are linear in j.
    binomials: list[_Binomial]


def _factored(expr: Expr, j: Expr) -> _Summand | None:
    constant, powers, binomials = sympy.S.One, [], []
    for factor in sympy.Mul.make_args(expr):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if not factor.has(j):
            constant *= factor
            continue
        if not isinstance(part, Power | sympy.binomial) or part.args[0].has(j) or times not in (1, 2):
            return None
        first, second = part.args
        step = second.diff(j)
        if isinstance(part, Power) and step.is_Integer:
            powers += [part] * times
        elif step in (1, -1):
            binomials += [_Binomial(first, second.xreplace({j: 0}), int(step))] * times
        else:
            return None
    return _Summand(constant, powers, binomials)


def _at(powers: list[Expr], j: Expr, value: Expr) -> Expr:
    """The product of the powers at one value of j."""
    return sympy.Mul(*(Power(base_of(p), sympy.expand(exponent_of(p).xreplace({j: value}))) for p in powers))


def _by_binomial_theorem(term: _Summand, j: Expr) -> Expr:
    (binomial,) = term.binomials
    first, last = binomial.ends
    # Each base has the power that it is sure to have, and shares in a**i b**(top - i).
    rising = [power for power in term.powers if exponent_of(power).diff(j) > 0]
    falling = [power for power in term.powers if power not in rising]
    a = sympy.Mul(*(base_of(power) ** exponent_of(power).diff(j) for power in rising))
    b = sympy.Mul(*(base_of(power) ** -exponent_of(power).diff(j) for power in falling))
    return _at(rising, j, first) * _at(falling, j, last) * Power(sympy.factor(a + b), binomial.top)


def _by_vandermonde(term: _Summand, j: Expr) -> Expr:
    one, other = term.binomials
    # With C(top, i) = C(top, top - i), the first counts up and the second down.
    up = one.start if one.step > 0 else one.top - one.start
    down = other.start if other.step < 0 else other.top - other.start
    return _at(term.powers, j, sympy.S.Zero) * sympy.binomial(one.top + other.top, sympy.expand(up + down))


def known_sum(expr: Expr, j: Expr, first: Expr, last: Expr) -> Expr | None:
    """The sum from first to last in closed form; None if no identity fits. It must have at least one term.

    >>> from sympy.abc import j, n
    >>> known_sum(sympy.binomial(n, j) * Power(2, j), j, 0, n)
    Power(3, n)
    >>> known_sum(sympy.binomial(n, j) ** 2, j, 0, n)
    binomial(2*n, n)
    """
    term = _factored(expr, j)
    if term is None:
        return None
    ratio = sympy.cancel(sympy.Mul(*(base_of(power) ** exponent_of(power).diff(j) for power in term.powers)))
    powers_cancel = ratio == 1 and all(base_of(power).is_Rational for power in term.powers)
    if not term.binomials:
        if powers_cancel:
            return term.constant * (last - first + 1) * _at(term.powers, j, first)
        if not ratio.is_Rational or ratio in (0, 1):
            return None
        return term.constant * (_at(term.powers, j, first) - ratio * _at(term.powers, j, last)) / (1 - ratio)
    # The sum must run over all the terms that are not 0.
    starts, stops = zip(*(binomial.ends for binomial in term.binomials))
    if not any(sympy.expand(first - start) == 0 for start in starts):
        return None
    if not any(sympy.expand(last - stop) == 0 for stop in stops):
        return None
    if len(term.binomials) == 1:
        return term.constant * _by_binomial_theorem(term, j)
    if len(term.binomials) == 2 and powers_cancel:
        return term.constant * _by_vandermonde(term, j)
    return None
