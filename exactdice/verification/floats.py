"""Floating-point numbers as the rationals that they are."""

import numbers
from decimal import Decimal
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import fraction


class Precision(NamedTuple):
    name: str
    bits: int
    least_exponent: int  # Of a normal number.

    @property
    def smallest_normal(self) -> Fraction:
        return Fraction(2) ** self.least_exponent

    @property
    def tolerance(self) -> Fraction:
        """The default relative tolerance: 1e-12 for a double, and the same share of the digits of a shorter float."""
        return Fraction(1, 10 ** min(self.bits * 12 // 53, 12))

    def spacing(self, value: Fraction) -> Fraction:
        """The gap between neighbouring floats at this value: one ULP.

        >>> [DOUBLE.spacing(Fraction(value)) for value in (2**53 - 1, 2**53)]
        [Fraction(1, 1), Fraction(2, 1)]
        """
        exponent = self.least_exponent
        if value:
            above, below = abs(value.numerator), value.denominator
            # The floor of the logarithm is this difference, or one less.
            exponent = above.bit_length() - below.bit_length()
            if (above << max(-exponent, 0)) < (below << max(exponent, 0)):
                exponent -= 1
        return Fraction(2) ** (max(exponent, self.least_exponent) - self.bits + 1)

    def nearest(self, value: Fraction) -> Fraction:
        spacing = self.spacing(value)
        return round(value / spacing) * spacing


DOUBLE = Precision("double", 53, -1022)
SINGLE = Precision("float32", 24, -126)


def nearest_double(value: Fraction) -> float:
    """Python's division of integers rounds correctly, subnormal results included."""
    try:
        return value.numerator / value.denominator
    except OverflowError:
        return inf if value > 0 else -inf


def rational_in(value: Any) -> tuple[Fraction, Precision]:
    """The exact value of a number of any common library. The ValueError says why there is none."""
    precision = DOUBLE
    if type(value).__module__.startswith("numpy") and getattr(value, "size", 0) == 1:
        import numpy

        value = numpy.asarray(value).reshape(())[()]
        if isinstance(value, numpy.floating) and (info := numpy.finfo(value.dtype)).nmant != DOUBLE.bits - 1:
            precision = Precision(value.dtype.name, int(info.nmant) + 1, int(info.minexp))
        if isinstance(value, numpy.bool_):
            value = bool(value)
    if isinstance(value, numbers.Rational):
        return fraction(int(value.numerator), int(value.denominator)), precision
    if not hasattr(value, "as_integer_ratio") and not hasattr(value, "_mpf_"):
        raise ValueError(f"not a real number, but {type(value).__name__}")
    is_nan = value.is_nan() if isinstance(value, Decimal) else value != value
    if is_nan or value in (inf, -inf):
        raise ValueError("NaN" if "nan" in str(value).lower() else "infinity")
    if isinstance(value, Decimal):
        limits.check(abs(value.adjusted()), limits.NUMBER_DIGITS, "digits in a number")
    if hasattr(value, "as_integer_ratio"):
        return fraction(*map(int, value.as_integer_ratio())), precision
    negative, mantissa, exponent, _ = value._mpf_  # mpmath's and SymPy's floats.
    limits.check(abs(exponent) // 100, limits.NUMBER_DIGITS, "digits in a number")
    return (-1) ** int(negative) * int(mantissa) * Fraction(2) ** int(exponent), precision
