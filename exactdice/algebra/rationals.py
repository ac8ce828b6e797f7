"""Exact numbers at the border: read from what users give, and handed back as plain ints and Fractions."""

import numbers
import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.algebra.integers import big, ratio
from exactdice.errors import DiceError

Number = int | Fraction
_LONGEST_IN_MESSAGE = 40  # Characters.


class _LowestTerms:
    """Fraction copies a Rational without reducing it again, which spares Python's quadratic gcd."""

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


numbers.Rational.register(_LowestTerms)


def fraction(numerator: Any, denominator: Any = 1) -> Fraction:
    """A Fraction of plain ints from integers or rationals of any library."""
    quotient = ratio(numerator) / ratio(denominator)
    reduced: Any = _LowestTerms(int(quotient.numerator), int(quotient.denominator))
    return Fraction(reduced)


def from_gmp(value: Number) -> Number:
    """One of GMP's integers or rationals as an int or a Fraction."""
    above, below = int(value.numerator), int(value.denominator)
    return above if below == 1 else Fraction(above, below)


def int_if_whole(value: Number) -> Number:
    """A whole value as an int, so that 4/2 is listed as 2."""
    return value.numerator if value.denominator == 1 else value


def magnitude(value: Number) -> Number:
    """abs, with a type that is known."""
    return -value if value < 0 else value


def written(value: Number | str | float) -> str:
    """All the digits of a number, where str() refuses more than 4,300. A rule or a float is its own text."""
    if isinstance(value, str | float):
        return str(value)
    numerator = str(big(value.numerator))
    if value.denominator == 1:
        return numerator
    return f"{numerator}/{big(value.denominator)!s}"


def abridged(value: Number) -> str:
    """A number for a message. A long one is rounded, and says so.

    >>> abridged(Fraction(-1, 3)), abridged(Fraction(-1e-30))
    ('-1/3', 'about -1.00000e-30')
    """
    if len(text := written(value)) <= _LONGEST_IN_MESSAGE:
        return text
    above, below = map(Decimal, (written(value.numerator), written(value.denominator)))
    return f"about {Context(6, Emin=MIN_EMIN, Emax=MAX_EMAX).divide(above, below):.5e}"


def from_decimal(text: str) -> Number:
    """The exact value of digits with an optional sign, point and exponent.

    >>> from_decimal("-1.25e-1")
    Fraction(-1, 8)
    """
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, places = mantissa.partition(".")
    limits.check(len(text), limits.NUMBER_DIGITS, "digits in a number")
    shift = int(big(exponent.lstrip("+") or 0)) - len(places)
    limits.check(abs(shift), limits.NUMBER_DIGITS, "digits in a number")
    digits = big((whole + places).lstrip("+"), 10)
    if shift >= 0:
        return int(digits * 10**shift)
    return int_if_whole(fraction(digits, 10**-shift))


DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
HEX_FLOAT = r"[-+]?0[xX](?:[0-9a-fA-F]+\.?[0-9a-fA-F]*|\.[0-9a-fA-F]+)[pP][-+]?[0-9]{1,4}"


def from_hex(text: str) -> Fraction:
    """
    >>> from_hex("-0x1.8p-2")
    Fraction(-3, 8)
    """
    limits.check(len(text), limits.NUMBER_DIGITS, "digits in a number")
    mantissa, _, exponent = text.lower().partition("p")
    units, _, places = mantissa.partition(".")
    return int(units + places, 16) * Fraction(2) ** (int(exponent) - 4 * len(places))


def _from_text(text: str) -> Fraction | None:
    """The value of `0.25`, `25%`, `1/4`, `1 in 4` or `0x1p-2`; None for any other text."""
    if re.fullmatch(HEX_FLOAT, text):
        return from_hex(text)
    parts = re.fullmatch(rf"(?P<above>{DECIMAL})\s*(?:(?P<percent>%)|(?:/|in)\s*(?P<below>{DECIMAL}))?", text)
    if not parts:
        return None
    below = 100 if parts["percent"] else from_decimal(parts["below"] or "1")
    if not below:
        return None
    return fraction(from_decimal(parts["above"]), below)


def exact(value: object, what: str, *, as_printed: bool = False) -> Number:
    """The exact number that a caller gave for `what`.

    A float such as 0.1 is not the number it looks like, so it is refused; with `as_printed`, for tolerances and
    targets that never enter a result, it means its printed digits.

    >>> exact("1 in 4", "the chance"), exact(0.1, "the tolerance", as_printed=True)
    (Fraction(1, 4), Fraction(1, 10))
    """
    if type(value) is int:
        return value
    if isinstance(value, numbers.Rational):
        return int_if_whole(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, str) or hasattr(value, "as_integer_ratio"):
        text = str(value).strip().replace("−", "-")
        printed = _from_text(text)
        if printed is not None:
            if isinstance(value, str) or as_printed or _stored_value(value) == printed:
                return int_if_whole(printed)
            raise DiceError(f"{what} is the float {text}, which is not exact; give the string '{text}' or a Fraction")
    raise DiceError(f"{what} must be a number such as 5, 0.25 or 1/3, not {repr(value)[:60]}")


def _stored_value(number: Any) -> Fraction:
    """The exact value that a float or a Decimal holds."""
    return Fraction(*number.as_integer_ratio())


def whole(value: object, what: str, least: int = 0) -> int:
    """The whole number, at least `least`, that a caller gave for `what`."""
    number = exact(value, what)
    if not isinstance(number, int) or number < least:
        raise DiceError(f"{what} must be a whole number, {least} or more, not {written(number)}")
    return number
