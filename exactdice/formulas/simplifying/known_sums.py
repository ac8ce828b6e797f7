"""Sums that a textbook knows: the geometric series, the binomial theorem and Vandermonde's identity."""

from typing import NamedTuple

import sympy

from exactdice.formulas.simplifying.functions import Expr, Power


class _Chosen(NamedTuple):
    """C(top, start + step * j), with a step of 1 or -1."""

    top: Expr
    start: Expr
    step: int

    @property
    def ends(self) -> tuple[Expr, Expr]:
        """The first and the last j at which it is not 0."""
        at_none, at_all = -self.start * self.step, (self.top - self.start) * self.step
        return (at_none, at_all) if self.step > 0 else (at_all, at_none)


class _Term(NamedTuple):
    steady: Expr
    powers: list[Expr]  # Their exponents are linear in j.
    chosen: list[_Chosen]


def _parts(expr: Expr, j: Expr) -> _Term | None:
    steady, powers, chosen = sympy.S.One, [], []
    for factor in sympy.Mul.make_args(expr):
        part, times = factor.as_base_exp() if factor.is_Pow else (factor, 1)
        if not factor.has(j):
            steady *= factor
            continue
        if not isinstance(part, Power | sympy.binomial) or part.args[0].has(j) or times not in (1, 2):
            return None
        first, second = part.args
        step = second.diff(j)
        if isinstance(part, Power) and step.is_Integer:
            powers += [part] * times
        elif step in (1, -1):
            chosen += [_Chosen(first, second.xreplace({j: 0}), int(step))] * times
        else:
            return None
    return _Term(steady, powers, chosen)


def _at(powers: list[Expr], j: Expr, value: Expr) -> Expr:
    return sympy.Mul(
        *(Power(base, sympy.expand(exponent.xreplace({j: value}))) for base, exponent in (own.args for own in powers))
    )


def _by_binomial_theorem(term: _Term, j: Expr) -> Expr:
    (chosen,), (first, last) = term.chosen, term.chosen[0].ends
    # Each base has the power that it is sure to have, and shares in a**i b**(top - i).
    rising = [own for own in term.powers if own.args[1].diff(j) > 0]
    falling = [own for own in term.powers if own not in rising]
    a, b = (sympy.Mul(*(own.args[0] ** abs(own.args[1].diff(j)) for own in side)) for side in (rising, falling))
    return _at(rising, j, first) * _at(falling, j, last) * Power(sympy.factor(a + b), chosen.top)


def _by_vandermonde(term: _Term, j: Expr) -> Expr:
    one, other = term.chosen
    # With C(top, i) = C(top, top - i), the first counts up and the second down.
    up = one.start if one.step > 0 else one.top - one.start
    down = other.start if other.step < 0 else other.top - other.start
    return _at(term.powers, j, sympy.S.Zero) * sympy.binomial(one.top + other.top, sympy.expand(up + down))


def known_sum(expr: Expr, j: Expr, first: Expr, last: Expr) -> Expr | None:
    """The sum from first to last in closed form, if it is one of those. It must have at least one term."""
    term = _parts(expr, j)
    if term is None:
        return None
    ratio = sympy.cancel(sympy.Mul(*(own.args[0] ** own.args[1].diff(j) for own in term.powers)))
    if not term.chosen:
        if ratio == 1 and all(own.args[0].is_Rational for own in term.powers):
            return term.steady * (last - first + 1) * _at(term.powers, j, first)
        if not ratio.is_Rational or ratio in (0, 1):
            return None
        return term.steady * (_at(term.powers, j, first) - ratio * _at(term.powers, j, last)) / (1 - ratio)
    # The sum must run over all the terms that are not 0.
    starts, stops = zip(*(own.ends for own in term.chosen))
    if not any(sympy.expand(first - own) == 0 for own in starts) or not any(
        sympy.expand(last - own) == 0 for own in stops
    ):
        return None
    if len(term.chosen) == 1:
        return term.steady * _by_binomial_theorem(term, j)
    if len(term.chosen) == 2 and ratio == 1 and all(own.args[0].is_Rational for own in term.powers):
        return term.steady * _by_vandermonde(term, j)
    return None
