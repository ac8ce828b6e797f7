"""Exact numbers as text. All rounding is done on integers, with halves away from zero."""

import re
from fractions import Fraction
from typing import Any

from exactdice.algebra.integers import big, isqrt, power, ratio
from exactdice.algebra.rationals import Number, written

STYLES = ("fraction", "ways", "percent", "decimal", "odds", "one-in")
PROVED_DIGITS = 6  # Significant ones, in place of a fraction that is out of reach.
LONG = 60  # Digits past which a number is shortened.
_POSITIONAL = range(-5, 15)  # A number with its first digit at one of these powers of ten needs no exponent.


def label_text(label: str, inside: bool = False) -> str:
    """A label, in quotation marks only if it could be taken for something else, alone or `inside` a tuple.

    >>> label_text("near miss"), label_text("3"), label_text("a, b", inside=True)
    ('near miss', "'3'", "'a, b'")
    """
    text = str(label)
    unseen = not text or text != text.strip()
    mistakable = re.fullmatch(r"""[-+]?\.?[0-9][0-9./]*(e[-+]?[0-9]+)?|[(\['"].*[)\]'"]""", text)
    if unseen or mistakable or (inside and re.search(r"[,()\[\]{}#]", text)):
        return f'"{text}"' if "'" in text else f"'{text}'"
    return text


def _member_text(member: Any) -> str:
    return label_text(member, inside=True) if isinstance(member, str) else outcome_text(member)


def outcome_text(outcome: Any) -> str:
    if isinstance(outcome, int | Fraction) and not isinstance(outcome, bool):
        return written(outcome)
    if isinstance(outcome, str):
        return label_text(outcome)
    return f"[{','.join(map(_member_text, outcome))}]" if type(outcome) is tuple else str(outcome)


def shortened(text: str, longest: int = LONG) -> str:
    """A number or a fraction with the middle of each long part left out, visibly.

    >>> shortened("1/12345678901234567890", 15)
    '1/12345678...7890 (20 digits)'
    """
    if len(text) <= longest:
        return text
    return re.sub(f"(?<![.0-9])[0-9]{{{longest + 1},}}", _without_middle, text)


def _without_middle(match: re.Match[str]) -> str:
    digits = match[0]
    return f"{digits[:8]}...{digits[-4:]} ({len(digits):,} digits)"


def exact_text(value: Number, full: bool, longest: int = LONG) -> str:
    """A number as a fraction: in `full`, or else with its long parts shortened."""
    return written(value) if full else shortened(written(value), longest)


def _with_point(scaled: int, places: int, negative: bool) -> str:
    digits = str(big(scaled)).rjust(places + 1, "0")
    if places:
        digits = f"{digits[:-places]}.{digits[-places:]}"
    return f"-{digits}" if negative else digits


def _nearest(above: int, below: int, places: int) -> int:
    """The whole number nearest to |above| / below * 10**places."""
    return (2 * abs(above) * power(big(10), places) + below) // (2 * below)


def decimal(value: Number, places: int) -> str:
    scaled = _nearest(value.numerator, value.denominator, places)
    return _with_point(scaled, places, value < 0 < scaled)


def exponent_of(value: Number) -> int:
    """The power of ten of the first digit of a number that is not 0.

    >>> exponent_of(1000), exponent_of(Fraction(1, 20))
    (3, -2)
    """
    size = abs(ratio(value))
    # A bit is log10(2) = 0.30103 digits. The guess is never too high.
    guess = (size.numerator.bit_length() - size.denominator.bit_length()) * 30103 // 100000 - 2
    while size >= ratio(10) ** (guess + 1):
        guess += 1
    return guess


def significant(value: Number, digits: int = 4, positional: range = _POSITIONAL) -> str:
    """So many significant digits; in powers of ten where the number is very large or small.

    >>> significant(Fraction(2, 3)), significant(Fraction(2, 3 * 10**9))
    ('0.6667', '6.667e-10')
    """
    if not value:
        return "0"
    exponent = exponent_of(value)
    mantissa = decimal(ratio(value) / ratio(10) ** exponent, digits - 1)
    if mantissa.lstrip("-").startswith("10"):
        # Rounding has carried into a further digit. So the values on both sides of a power of ten print alike.
        mantissa = decimal(1 if value > 0 else -1, digits - 1)
        exponent += 1
    if exponent in positional:
        return decimal(value, max(digits - 1 - exponent, 0))
    return f"{mantissa}e{exponent}"


def share(ways: int, total: int, places: int, percent: bool) -> str:
    """A probability, rounded; what is possible never shows as 0, and what is uncertain never as certain.

    >>> share(1, 8, 1, percent=True), share(1, 10_000, 1, percent=True), share(9_999, 10_000, 2, percent=False)
    ('12.5%', '<0.1%', '>0.99')
    """
    shift, unit = (2, "%") if percent else (0, "")
    scaled, certain = _nearest(ways, total, places + shift), 10 ** (places + shift)
    sign = ""
    if scaled == 0 < ways:
        sign, scaled = "<", 1
    elif scaled == certain and ways < total:
        sign, scaled = ">", certain - 1
    return sign + _with_point(scaled, places, False) + unit


def flat_ends(places: int) -> Fraction:
    """A `share` to so many places is the same for all chances that are this near to 0, or to 1, without being there."""
    return Fraction(1, 10 ** (places + 3))


def percent(chance: Number) -> str:
    """A probability that stands alone: a small one keeps its first digits, and a large one says what is missing."""
    if chance and 1000 * chance < 1:
        return f"{significant(100 * chance, 3)}%"
    text = share(chance.numerator, chance.denominator, 2, True)
    return f"{text} (all but {significant(100 * (1 - chance), 3)}%)" if text[0] == ">" else text


def odds(chance: Number, places: int | None = None) -> str:
    """Exact, or with `places` as a decimal to 1."""
    if chance in (0, 1):
        return "certain" if chance else "impossible"
    hits, misses = chance.numerator, chance.denominator - chance.numerator
    if hits == misses:
        return "1 to 1"
    larger, smaller = max(hits, misses), min(hits, misses)
    side = "on" if hits > misses else "against"
    if places is None:
        return f"{written(larger)} to {written(smaller)} {side}"
    return f"{decimal(ratio(larger, smaller), places)} to 1 {side}"


def one_in(chance: Number, places: int = 2) -> str:
    if chance.numerator == 1:
        return f"1 in {written(chance.denominator)}"
    text = decimal(1 / ratio(chance), places)
    if text != decimal(1, places):
        return f"1 in {text}"
    # It would round to "1 in 1.00", so say how rarely it fails.
    failing = 1 / (1 - ratio(chance))
    if failing.denominator == 1 and failing < 10**12:
        return f"all but 1 in {written(failing)}"
    return f"all but 1 in about {significant(failing, 3)}"


def square_root(value: Number, places: int = 4) -> str:
    """Rounded to so many places, or to more if the root is small.

    >>> square_root(2)
    '1.4142'
    """
    if value and value * 10**places < 1:
        places += (-exponent_of(value)) // 2
    doubled = isqrt(4 * value.numerator * power(big(10), 2 * places) // value.denominator)
    return _with_point((doubled + 1) // 2, places, False)


def with_decimal(value: Number, full: bool) -> str:
    """A number such as a mean: exact, and then as a decimal."""
    text = exact_text(value, full)
    if value.denominator == 1:
        return text
    if 10**6 % value.denominator == 0:
        return f"{text} = {decimal(value, 6).rstrip('0')}"
    return f"{text}, about {significant(value, 6)}"
