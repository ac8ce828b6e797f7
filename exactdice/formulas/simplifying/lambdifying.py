"""SymPy expressions that `lambdify` works out exactly, and rounds once at the end.

In floats, floor(t/6 - 1/6) is 0 at t = 7, and an alternating sum loses every digit. So these expressions print
themselves as one call to `exact_evaluation`. Each class has the name of the one that it stands for, by which SymPy
prints, sorts and hashes it.
"""

import pickle
from typing import Any

import sympy


class RoundedOnce:
    """An expression that gives SymPy's printers of Python a call in place of arithmetic."""

    __slots__ = ()
    free_symbols: set[Any]

    def _as_call(self, printer: Any, function: str) -> str:
        symbols = list(sympy.ordered(self.free_symbols))
        # The generated code can reach nothing but its own text and what it imports.
        arguments = [repr(pickle.dumps((self, symbols))), *map(printer._print, symbols)]
        name = printer._module_format(f"exactdice.formulas.simplifying.exact_evaluation.{function}")
        return f"{name}({', '.join(arguments)})"

    def _pythoncode(self, printer: Any) -> str:
        return self._as_call(printer, "rounded_to_float")

    def _mpmathcode(self, printer: Any) -> str:
        return self._as_call(printer, "rounded_to_mpf")

    def _numpycode(self, printer: Any) -> str:
        return self._as_call(printer, "rounded_to_array")


class _Rounding(RoundedOnce):
    """A floor or a ceiling that stays exact inside whatever is built from a formula."""

    __slots__ = ()
    args: tuple[Any, ...]

    def __new__(cls, value: Any, **options: Any) -> Any:
        rounding: Any = super().__new__(cls, value, **options)  # type: ignore[call-arg]
        if type(rounding) is not cls:
            return rounding
        above, below = rounding.args[0].as_numer_denom()
        if not (above.is_Add and below.is_Integer and below > 1):
            return rounding
        # Over one denominator, `cse` finds no fraction in it to take out and round.
        quotient = sympy.Mul(1 / below, above, evaluate=False)
        return super().__new__(cls, quotient, evaluate=False)  # type: ignore[call-arg]


class floor(_Rounding, sympy.floor):  # type: ignore[misc]
    pass


class ceiling(_Rounding, sympy.ceiling):  # type: ignore[misc]
    pass


class _Outermost(RoundedOnce):
    """The top of a formula. It equals SymPy's own expression, and comes back on top after `subs` and `simplify`."""

    __slots__ = ()
    args: tuple[Any, ...]
    _sympy_class: Any

    def _as_sympy(self) -> Any:
        return self._sympy_class(*self.args, evaluate=False)

    @property
    def func(self) -> Any:
        return self._sympy_class

    def __eq__(self, other: object) -> bool:
        if isinstance(other, self._sympy_class):
            return bool(self.args == other.args)
        return bool(self._as_sympy() == other)

    def __hash__(self) -> int:
        return hash(self._as_sympy())

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return for_lambdify, (self._as_sympy(),)

    def subs(self, *arguments: Any, **options: Any) -> Any:
        return for_lambdify(self._as_sympy().subs(*arguments, **options))

    def xreplace(self, rule: Any) -> Any:
        return for_lambdify(self._as_sympy().xreplace(rule))

    def doit(self, **hints: Any) -> Any:
        return for_lambdify(self._as_sympy().doit(**hints))

    def _eval_simplify(self, **options: Any) -> Any:
        return for_lambdify(sympy.simplify(self._as_sympy(), **options))


class Add(_Outermost, sympy.Add):  # type: ignore[misc]
    _sympy_class = sympy.Add


class Mul(_Outermost, sympy.Mul):  # type: ignore[misc]
    _sympy_class = sympy.Mul


class Pow(_Outermost, sympy.Pow):  # type: ignore[misc]
    _sympy_class = sympy.Pow


class Piecewise(_Outermost, sympy.Piecewise):  # type: ignore[misc]
    _sympy_class = sympy.Piecewise


_ROUNDINGS = {sympy.floor: floor, sympy.ceiling: ceiling}
_OUTERMOST = {kind._sympy_class: kind for kind in (Add, Mul, Pow, Piecewise)}


def for_lambdify(expr: Any) -> Any:
    """The same expression, which `lambdify` then works out exactly.

    >>> t = sympy.Symbol("t")
    >>> sympy.lambdify(t, for_lambdify(sympy.floor((t - 1) / 6) + 1), "math")(7)
    2.0
    """
    expr = expr.replace(lambda part: type(part) in _ROUNDINGS, lambda part: _ROUNDINGS[type(part)](*part.args))
    if type(expr) not in _OUTERMOST or not expr.free_symbols:
        return expr
    return _OUTERMOST[type(expr)](*expr.args, evaluate=False)
