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
_GROUPING_BLANK = re.compile(r"(?<=[0-9]) (?=[0-9]{3}(?![0-9]))|(?<=[-+]) ")
_PLAIN = re.compile(rf"([<>]?)=? ?({DECIMAL}) ?(%|‰)?")
_RATIO = re.compile(r"(.+?) ?(/|\bin\b|\bout of\b|\bto\b|:) ?(<?)(.+?)( against| on)?")
_HEX = re.compile(r"([-+]?)0x([0-9a-f]+)\.?([0-9a-f]*)p([-+]?[0-9]{1,5})")
_MIXED = re.compile(r"([-+]?)([0-9]+) ([0-9]{1,2})/([1-9][0-9]?) ?(%|‰)?")
_RAISED = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹⁺⁻₀-₉])")
_VULGAR = re.compile("(?<=[0-9])(?=[¼-¾⅐-⅞])")
_WORDS = {"impossible": 0, "certain": 1} | dict.fromkeys(("-", "--", "---"), 0)
_UNITS = {None: Fraction(1), "%": Fraction(1, 100), "‰": Fraction(1, 1000)}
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
    among_full: bool = False  # A short figure beside figures in full, which only lacks its final zeros.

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
        # Plain digits for these signs would run into the number before them: 1½ is not 11/2, and 2¹ is not 21.
        text = _VULGAR.sub(" ", _RAISED.sub("^", text))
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
    if not found:
        return text
    long, unit = found[1].replace(",", "."), found[2]
    short = f"{float(long):.14g}"
    noisy = short == f"{float(long):.10g}" and float(long) < inf and Fraction(short) != from_decimal(long)
    return short + unit if noisy else text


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


def _printed_decimal(shown: str, bound: str, digits: str) -> Stated:
    """0.213, or a bound such as <0.01."""
    value, half, significant = _decimal(digits)
    if bound == "<":
        return Stated(shown, value, "digits", min(Fraction(0), value), value)
    if bound == ">":
        return Stated(shown, value, "digits", value, inf)
    is_double = significant >= 15
    if significant > 17:
        # So long a figure is a double only if it is one's own expansion; else each digit is a claim.
        double = nearest_double(value)
        is_double = abs(double) < inf and abs(Fraction(double) - value) <= half
    return Stated(shown, value, "tolerance" if is_double else "digits", value - half, value + half)


def figures_in(text: str) -> list[str]:
    """The two figures of a cell such as `1/6 (16.67%)`, or else the cell."""
    both = re.fullmatch(r"([^(]+?) ?\((.+)\)|([^=≈~]*[0-9%]) ?[=≈~] ?(.+)", text)
    parts = list(filter(None, both.groups())) if both else []
    return parts if parts and all(_read_one(part, True).value is not None for part in parts) else [text]


def read(original: str, decimal_commas: bool = False) -> Stated:
    """The figure of a cell; of two, the first."""
    return _read_one(figures_in(original)[0], decimal_commas)


def _read_one(original: str, decimal_commas: bool) -> Stated:
    shown = cleaned(original)
    text = re.sub(r"^(about|ca\.|~|≈) ?", "", shown.lower().removeprefix("'").removesuffix(SHARE))
    text = text.replace(" in about ", " in ")
    if text.startswith("all but ") and (rest := _read_one(text.removeprefix("all but "), decimal_commas)).value:
        return Stated(shown, 1 - rest.value, rest.rule, 1 - Fraction(min(rest.high, 1)), 1 - rest.low)
    if text in _WORDS:
        return Stated(shown, Fraction(_WORDS[text]), "exact")
    if found := _HEX.fullmatch(text):
        limits.check(len(text), limits.NUMBER_DIGITS, "digits in a number")
        return Stated(
            shown, int(found[1] + found[2] + found[3], 16) * Fraction(2) ** (int(found[4]) - 4 * len(found[3]))
        )
    if found := _PLAIN.fullmatch(_pointed(re.sub(r" ?[x×*·] ?10\^", "e", text), decimal_commas)):
        bound, digits, unit = found.groups()
        return _printed_decimal(shown, bound, digits).scaled(_UNITS[unit])
    if mixed := _MIXED.fullmatch(text):
        sign, units, above, below, unit = mixed.groups()
        size = from_decimal(units) + Fraction(int(above), int(below))
        return Stated(shown, -size if sign == "-" else size, "exact").scaled(_UNITS[unit])
    if (found := _RATIO.fullmatch(text)) and (quotient := _ratio(shown, found, decimal_commas)):
        return quotient
    special = {"nan": "NaN", "inf": "infinity", "infinity": "infinity", "": "no figure"}
    return Stated(shown, None, problem=special.get(text.lstrip("+-"), "not a number"))


def _ratio(shown: str, found: re.Match[str], decimal_commas: bool) -> Stated | None:
    """23/108, 1 in 4.7, or odds such as 85 to 23 against."""
    left, word, under, right, side = found.groups()
    numbers = [_GROUPING_BLANK.sub("", _pointed(text, decimal_commas)).strip() for text in (left, right)]
    if not all(re.fullmatch(DECIMAL, number) for number in numbers):
        return None
    (above, above_half, _), (below, half, _) = map(_decimal, numbers)
    if below <= 0:
        return None
    if word in ("to", ":"):
        # Odds must say whether they are on or against, unless they are even.
        if above <= 0 or not (side or above == below):
            return None
        # Odds of so much to 1 are rounded; others are exact.
        sizes = [above, above - above_half, above + above_half]
        value, *ends = (fraction(size if side == " on" else below, size + below) for size in sizes)
        return Stated(shown, value, "digits" if below == 1 and side else "exact", min(ends), max(ends))
    if side:
        return None
    if word != "in" or above != 1:
        return Stated(shown, fraction(above, below), "exact")
    if under:
        return Stated(shown, 1 / below, "digits", 1 / below, inf)
    return Stated(shown, 1 / below, "digits", 1 / (below + half), 1 / (below - half))
