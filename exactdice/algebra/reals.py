"""Rounded real numbers, for the few figures that are labelled approximate. No exact answer passes through here.

Unlike a float, a real has any precision, and a chance of 1e-100000 does not become 0.

>>> with precision(200):
...     round(as_fraction(exp(real(1))) * 10**30)
2718281828459045235360287471353
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Any

import mpmath

from exactdice.algebra.rationals import Number

Real = Any  # mpmath's mpf, which has no published type.

exp: Callable[[Real], Real] = mpmath.exp
log: Callable[[Real], Real] = mpmath.log
log_1_plus: Callable[[Real], Real] = mpmath.log1p
log_gamma: Callable[[Real], Real] = mpmath.loggamma
precision: Callable[[int], AbstractContextManager[object]] = mpmath.workprec  # A block that rounds to so many bits.


def real(value: Number) -> Real:
    return mpmath.mpf(int(value.numerator)) / int(value.denominator)


def as_fraction(value: Real) -> Fraction:
    mantissa, exponent = value.man_exp
    return int(mpmath.sign(value)) * abs(int(mantissa)) * Fraction(2) ** int(exponent)
