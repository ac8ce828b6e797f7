"""What a workbook's number format claims about a stored number: its unit, and the digits that it shows."""

import re
from decimal import Decimal

from exactdice.verification.figures import SHARE

# Quoted text, an escaped character, padding, a fill, and a colour, condition or locale in brackets.
_LITERAL = re.compile(r'"[^"]*"|\\.|_.|\*.|\[[^\]]*\]')
_SECTION = re.compile(rf"(?:{_LITERAL.pattern}|[^;])*")
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)(-?[0-9.]+)\]")


def _meets(value: float, sign: str, bound: float) -> bool:
    return ("<" in sign and value < bound) or (">" in sign and value > bound) or ("=" in sign and value == bound)


def _section_for(value: float, code: str) -> str:
    """A format has up to three sections for numbers: by sign, or by the conditions that they state."""
    sections: list[str] = [own for own in _SECTION.findall(code) if own][:3] or [""]
    if not _CONDITION.search(code):
        return sections[1] if value < 0 and sections[1:] else sections[0]
    for section in sections:
        condition = _CONDITION.search(section)
        if not condition or _meets(value, condition[1], float(condition[2])):
            return section
    return sections[0]


def figure_in(value: float, code: str) -> str:
    """The stored number, with at least the decimals of its format, since trailing zeros are not stored."""
    section = _section_for(value, code)
    pattern = _LITERAL.sub("", section)
    decimals = re.search(r"\.([0#?]+)", pattern)
    places = len(decimals[1]) if decimals else 0
    is_share = "%" in pattern
    # A percent sign in quotation marks is only text: the stored number is the percentage.
    unit = SHARE if is_share else "%" * ("%" in section)
    number = Decimal(repr(value))
    is_scientific = re.search("[eE][-+]", pattern) and number
    last = number.adjusted() - places if is_scientific else -places - 2 * is_share
    if "e" in repr(value) and Decimal(1).scaleb(last) > abs(number) / 10:
        return repr(value) + unit
    shown = max(-last, -int(number.as_tuple().exponent), 0)
    opening = "1 in " * bool(re.match(r'"1 in ?"', section))
    return f"{opening}{number:.{shown}f}{unit}"
