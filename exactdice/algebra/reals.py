"""Rounded real numbers, for the few figures that are labelled approximate. No exact answer passes through here.

Unlike a float, a real has any precision, and a chance of 1e-100000 does not become 0.

>>> with precision(200):
...     f"{exp(real(1)):.30f}"
'2.718281828459045235360287471353'
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

import gmpy2

from exactdice.algebra.rationals import Number

Real = Any  # gmpy2's mpfr, which has no published type.

exp: Callable[[Real], Real] = gmpy2.exp
log: Callable[[Real], Real] = gmpy2.log
log_1_plus: Callable[[Real], Real] = gmpy2.log1p
log_gamma: Callable[[Real], Real] = gmpy2.lngamma


def real(value: Number) -> Real:
    """The real nearest to an exact number."""
    return gmpy2.mpfr(gmpy2.mpq(value.numerator, value.denominator))


def precision(bits: int) -> AbstractContextManager[object]:
    """A block in which reals are rounded to so many bits."""
    context: AbstractContextManager[object] = gmpy2.context(precision=bits)
    return context
