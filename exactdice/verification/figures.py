"""A figure as people write it, and the exact values that it is right for."""

import re
import unicodedata
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import DECIMAL, Number, fraction, from_decimal
from exactdice.verification.floats import DOUBLE, Precision, nearest_double, rational_in

_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([,. '_])[0-9]{3})(?:\1[0-9]{3})*")
_PLAIN = re.compile(rf"([<>]?)=? ?({DECIMAL}) ?(%|‰)?")
_RATIO = re.compile(r"(.+?) ?(/|\bin\b|\bout of\b|\bto\b|:) ?(<?)(.+?)( against| on)?")
_HEX = re.compile(r"([-+]?)0x([0-9a-f]+)\.?([0-9a-f]*)p([-+]?[0-9]{1,5})")
_WORDS = {"impossible": 0, "certain": 1} | dict.fromkeys(("-", "--", "---"), 0)
_TYPOGRAPHY = str.maketrans("−–—‑⁄’", "----/'", "\u200b\ufeff")


SHARE = " (shown as %)"  # Marks a workbook's number that is a share of 1, whatever its heading says.


class Stated(NamedTuple):
    text: str
    value: Fraction | None  # None if there is no number, and then `problem` says why.
    rule: str = "tolerance"  # Or "digits", or "exact".
    low: Number = 0  # For the rule "digits": the exact values that round to this figure.
    high: Number | float = 0
    precision: Precision = DOUBLE
    problem: str = ""
    or_tolerance: bool = False  # A printed figure that may also be a double in full.

    def scaled(self, factor: Number) -> "Stated":
        if self.value is None:
            return self
        return self._replace(value=self.value * factor, low=self.low * factor, high=self.high * factor)


def returned(value: Any) -> Stated:
    """What a function gave."""
    try:
        number, precision = rational_in(value)
    except ValueError as error:
        return Stated(repr(value)[:40], None, problem=str(error))
    long = number.numerator.bit_length() + number.denominator.bit_length() > 2300
    return Stated(repr(nearest_double(number)) if long else str(value), number, precision=precision)


def cleaned(text: str) -> str:
    """Without typography and stray blanks."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return " ".join(text.split())


def whole_number(text: str) -> int | None:
    """A count, whose digits may be grouped: 100,000 or 100 000."""
    text = cleaned(text)
    found = read(re.sub("[^0-9]", "", text) if _GROUPED.fullmatch(text) else text).value
    return found.numerator if found is not None and found.denominator == 1 and found >= 0 else None


def is_count(text: str) -> bool:
    """Whether a cell is a whole number, and not a share such as 1.000 or 100%."""
    return text == "1" or (whole_number(text) is not None and "%" not in text and read(text, True).value != 1)


def without_noise(text: str) -> str:
    """0.069444 for 0.06944400000000001: a rounded figure that went through binary arithmetic."""
    found = re.fullmatch(r"(-?[0-9]+[.,][0-9]{12,}(?:e[-+]?[0-9]{1,3})?)(.*)", text, re.IGNORECASE)
    long = found[1].replace(",", ".") if found else "0"
    short = f"{float(long):.14g}"
    noisy = found and short == f"{float(long):.10g}" and float(long) < inf and Fraction(short) != from_decimal(long)
    return short + found[2] if found and noisy else text


def _pointed(text: str, decimal_commas: bool) -> str:
    """With a point for decimals, and no marks between groups of digits."""
    if "," not in text:
        return text
    if "." in text:
        grouping = "." if text.rindex(",") > text.rindex(".") else ","
        lead = re.match(r"[-+]?([0-9.,]*)[.,]", text)
        return text.replace(grouping, "").replace(",", ".") if lead and _GROUPED.fullmatch(lead[1]) else text
    return text.replace(",", "" if not decimal_commas and _GROUPED.fullmatch(text) else ".")


def _decimal(digits: str) -> tuple[Fraction, Fraction, int]:
    """The value, half a unit of the last digit, and the number of significant digits."""
    mantissa, _, exponent = digits.partition("e")
    value = Fraction(from_decimal(digits))
    half = Fraction(10) ** (int(from_decimal(exponent or "0")) - len(mantissa.partition(".")[2])) / 2
    return value, half, len(re.sub("[^0-9]", "", mantissa).lstrip("0"))


def read(original: str, decimal_commas: bool = False) -> Stated:
    shown = cleaned(original)
    text = re.sub(r"^(about|ca\.|~|≈) ?", "", shown.lower().removeprefix("'").removesuffix(SHARE))
    if text in _WORDS:
        return Stated(shown, Fraction(_WORDS[text]), "exact")
    if found := _HEX.fullmatch(text):
        limits.check(len(text), limits.NUMBER_DIGITS, "digits in a number")
        return Stated(
            shown, int(found[1] + found[2] + found[3], 16) * Fraction(2) ** (int(found[4]) - 4 * len(found[3]))
        )
    if found := _PLAIN.fullmatch(_pointed(re.sub(r" ?[x×*·] ?10\^", "e", text), decimal_commas)):
        value, half, digits = _decimal(found[2])
        # With more than 17 digits it is a double only if it is one's own expansion; else each digit is a claim.
        double = nearest_double(value)
        full = digits >= 15 and (digits <= 17 or (abs(double) < inf and abs(Fraction(double) - value) <= half))
        low = {"<": min(Fraction(0), value), ">": value}.get(found[1], value - half)
        high = inf if found[1] == ">" else value if found[1] else value + half
        stated = Stated(shown, value, "tolerance" if full and not found[1] else "digits", low, high)
        return stated.scaled(Fraction(1, {None: 1, "%": 100, "‰": 1000}[found[3]]))
    if (found := _RATIO.fullmatch(text)) and (quotient := _ratio(shown, found, decimal_commas)):
        return quotient
    special = {"nan": "NaN", "inf": "infinity", "infinity": "infinity", "": "no figure"}
    return Stated(shown, None, problem=special.get(text.lstrip("+-"), "not a number"))


def _ratio(shown: str, found: re.Match[str], decimal_commas: bool) -> Stated | None:
    """23/108, 1 in 4.7, or odds such as 85 to 23 against."""
    sides = [_pointed(side, decimal_commas).replace(" ", "") for side in (found[1], found[4])]
    odds = found[2] in ("to", ":")
    if not all(re.fullmatch(DECIMAL, side) for side in sides):
        return None
    (above, above_half, _), (below, half, _) = map(_decimal, sides)
    if below <= 0 or (odds and (above <= 0 or not (found[5] or above == below))) or (found[5] and not odds):
        return None
    if odds:
        # Odds of so much to 1 are rounded; others are exact.
        sizes = [above, above - above_half, above + above_half]
        value, *ends = (fraction(size if found[5] == " on" else below, size + below) for size in sizes)
        return Stated(shown, value, "digits" if below == 1 and found[5] else "exact", min(ends), max(ends))
    if found[2] != "in" or above != 1:
        return Stated(shown, fraction(above, below), "exact")
    return Stated(
        shown, 1 / below, "digits", 1 / (below + half * (not found[3])), inf if found[3] else 1 / (below - half)
    )
