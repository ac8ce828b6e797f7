"""Numbers that a formula calls by name: harmonic numbers and Fibonacci numbers."""

from collections.abc import Callable, Iterator

import sympy

from exactdice import limits
from exactdice.formulas.simplifying.functions import Expr
from exactdice.formulas.simplifying.lambdifying import RoundedOnce

_SECONDS_PER_SQUARED_INDEX = 3e-10  # Of one harmonic number.
_FIBONACCI_PRODUCTS = 4
_SHIFTS = range(-4, 5)


class harmonic(RoundedOnce, sympy.harmonic):  # type: ignore[misc]
    """SymPy's own, with its work counted. harmonic(n, m) is the sum of 1/j**m for j from 1 to n."""

    @classmethod
    def eval(cls, last: Expr, order: Expr = None) -> Expr:
        if order == 1:
            return cls(last)
        if not last.is_Integer:
            return None
        limits.spend(float(min(abs(last), 10**30) * (order or 1)) ** 2 * _SECONDS_PER_SQUARED_INDEX)
        return sympy.harmonic(last, order or 1)


class fibonacci(RoundedOnce, sympy.fibonacci):  # type: ignore[misc]
    @classmethod
    def eval(cls, index: Expr) -> Expr:
        if not index.is_Integer:
            return None
        bits = int(min(abs(index), 10**30))
        limits.spend(_FIBONACCI_PRODUCTS * limits.multiplying(bits, bits), bits)
        return sympy.fibonacci(index)


def _family(number: Expr) -> Expr:
    """What stays the same when its index moves by a constant."""
    _, moving = number.args[0].as_coeff_Add()
    return number.func(moving, *number.args[1:])


def _from(number: Expr, start: Expr) -> Expr:
    """The same number in terms of that at the index `start`, and for Fibonacci's also the next."""
    index, *rest = number.args
    steps = int(sympy.expand(index - start))
    if isinstance(number, fibonacci):
        return fibonacci(steps - 1) * fibonacci(start) + fibonacci(steps) * fibonacci(start + 1)
    order = rest[0] if rest else 1
    between = sum(1 / (sympy.Min(0, steps) + start + step) ** order for step in range(1, abs(steps) + 1))
    return harmonic(start, *rest) + sympy.sign(steps) * between


def _families(expr: Expr) -> list[list[Expr]]:
    """The named numbers outside any sum, in groups that differ by a constant, each with its lowest index first."""
    bound = {index for total in expr.atoms(sympy.Sum) for index in total.variables}
    families: dict[Expr, list[Expr]] = {}
    for number in sympy.ordered(expr.atoms(harmonic, fibonacci)):
        if bound.isdisjoint(number.free_symbols) and number.args[0].as_coeff_Add()[0].is_Integer:
            families.setdefault(_family(number), []).append(number)
    return [sorted(family, key=lambda number: number.args[0].as_coeff_Add()[0]) for family in families.values()]


def aligned(expr: Expr) -> Expr:
    """With each family of named numbers written from its lowest, so that like terms can cancel.

    >>> from sympy.abc import n
    >>> aligned(harmonic(n + 1) - harmonic(n))
    1/(n + 1)
    """
    return expr.xreplace({number: _from(number, family[0].args[0]) for family in _families(expr) for number in family})


def shifted(expr: Expr, is_natural: Callable[[Expr], bool]) -> Iterator[Expr]:
    """The same expression with its named numbers at neighbouring indices."""
    families = _families(expr)
    for shift in _SHIFTS if families else ():
        moving = [
            family for family in families if isinstance(family[0], fibonacci) or is_natural(family[0].args[0] + shift)
        ]
        for some in [moving, *[[family] for family in moving if len(moving) > 1]]:
            yield expr.xreplace({number: _from(number, one[0].args[0] + shift) for one in some for number in one})
