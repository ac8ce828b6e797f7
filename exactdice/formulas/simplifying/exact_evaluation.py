"""What a lambdified formula calls: its exact value at the arguments, rounded to the caller's kind of number."""

import cmath
import pickle
import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import mpmath
import sympy

from exactdice import limits
from exactdice.formulas.simplifying.functions import Expr, value_at

_SPARE_DIGITS = 10
_FLOAT_DIGITS = sys.float_info.dig + _SPARE_DIGITS
_MOST_CANCELLED_DIGITS = 5000
_SIMPLE_DENOMINATOR = 10**6  # A float that is the nearest to a fraction with no larger denominator stands for it.
_LONGEST_POWER = 100_000  # In bits. A longer power is not multiplied out,
_LARGEST_FACTORIAL = 20_000  # nor is a factorial or a binomial coefficient of larger numbers.

_unpickled = lru_cache(maxsize=64)(pickle.loads)


def rounded_to_float(pickled: bytes, *arguments: Any) -> Any:
    value = _to_digits(pickled, arguments, _FLOAT_DIGITS)
    if value.free_symbols:
        return value
    rounded = float(value) if value.is_real else complex(value)
    if cmath.isinf(rounded):
        raise OverflowError("the formula's value is too large for a float; use lambdify with mpmath")
    return rounded


def rounded_to_mpf(pickled: bytes, *arguments: Any) -> Any:
    value = _to_digits(pickled, arguments, mpmath.mp.dps + _SPARE_DIGITS)
    return value if value.free_symbols else +value._to_mpmath(mpmath.mp.prec, allow_ints=False)


def rounded_to_array(pickled: bytes, *arguments: Any) -> Any:
    import numpy

    columns = numpy.broadcast_arrays(*arguments)
    values = [rounded_to_float(pickled, *point) for point in zip(*(column.flat for column in columns))]
    return numpy.reshape(values, columns[0].shape)[()]  # The empty index makes a lone value a scalar.


def _to_digits(pickled: bytes, arguments: Sequence[Any], digits: int) -> Expr:
    """The value with so many right digits. An argument with symbols in it gives an expression."""
    expr, symbols = _unpickled(pickled)
    point = dict(zip(symbols, map(_exact, arguments)))
    if any(argument.free_symbols for argument in point.values()):
        return expr.subs(point, simultaneous=True)
    with limits.Meter():
        value = _value(expr, point).evalf(digits, maxn=digits + _MOST_CANCELLED_DIGITS, strict=True)
    is_complex = not all(argument.is_real for argument in point.values())
    if not value.is_finite or not (value.is_real or is_complex):
        raise _no_value(point)
    return value


def _no_value(point: Mapping[Expr, Expr]) -> ValueError:
    shown = ", ".join(f"{symbol} = {value}" for symbol, value in point.items())
    return ValueError(f"the formula has no value at {shown}")


def _exact(argument: Any) -> Expr:
    number = sympy.sympify(argument, strict=True)
    if number.has(sympy.nan, sympy.oo, -sympy.oo):
        raise ValueError(f"a formula takes finite numbers, and {argument} is not one")
    return number.xreplace({part: _fraction_for(part) for part in number.atoms(sympy.Float)})


def _fraction_for(number: Expr) -> Expr:
    """The float 1/3 is a little less than a third, which would show in floor(3 p)."""
    binary = sympy.Rational(number)
    simple = binary.limit_denominator(_SIMPLE_DENOMINATOR)
    rounds_to_it = sympy.Rational(sympy.Float(simple, precision=number._prec)) == binary
    return simple if rounds_to_it else binary


def _value(expr: Expr, point: Mapping[Expr, Expr]) -> Expr:
    """A fraction; or, where there is no short one, arithmetic on fractions that is left to `evalf`."""
    if expr.is_Atom:
        return point.get(expr, expr)
    if isinstance(expr, sympy.Piecewise):
        return _value(_case_at(expr, point), point)
    if isinstance(expr, sympy.Sum) or any(isinstance(part, sympy.Lambda) for part in expr.args):
        return _added_up(expr, point)
    operands = [_value(part, point) for part in expr.args]
    if not _is_short_fraction(expr, operands):
        return expr.func(*operands, evaluate=False)
    value = expr.func(*operands)
    if value.has(sympy.nan, sympy.zoo):
        raise _no_value(point)
    return value


def _case_at(cases: Expr, point: Mapping[Expr, Expr]) -> Expr:
    """Only the case that holds is worked out, since the others may divide by 0."""
    for case, condition in cases.args:
        # The cases are told apart on whole numbers: `t <= 1` and `t >= 2` say nothing of 3/2.
        bounded = sympy.Tuple(*condition.atoms(sympy.Le, sympy.Ge, sympy.floor)).free_symbols
        if not all(point[symbol].is_Integer for symbol in bounded):
            break
        if condition.xreplace(point):
            return case
    raise _no_value(point)


def _is_short_fraction(expr: Expr, operands: Sequence[Expr]) -> bool:
    if not all(operand.is_Rational for operand in operands):
        return False
    if expr.is_Pow:
        base, exponent = operands
        bits = max(abs(base.p), base.q).bit_length()
        return base in (0, 1) or bool(exponent.is_Integer and abs(exponent) * bits <= _LONGEST_POWER)
    if isinstance(expr, sympy.binomial):
        top, bottom = operands
        return bool(min(bottom, top - bottom) <= _LARGEST_FACTORIAL)
    if isinstance(expr, sympy.factorial):
        return bool(operands[0] <= _LARGEST_FACTORIAL)
    return True


def _added_up(expr: Expr, point: Mapping[Expr, Expr]) -> Expr:
    """A sum, or a coefficient of a series. What stands in its limits and exponents counts, and so must be whole."""
    exponents = [power.exp for power in expr.atoms(sympy.Pow)]
    ends = [end for total in expr.atoms(sympy.Sum) for end in total.limits]
    counts = sympy.Tuple(*exponents, *ends).free_symbols
    if not all(point[symbol].is_Integer for symbol in counts & point.keys()):
        raise _no_value(point)
    value = value_at(expr, point)
    if value.has(sympy.Sum, sympy.Lambda, sympy.nan, sympy.zoo):
        raise _no_value(point)
    return value
