"""Whether the short figures of a file are rounded, or are printed in full and only lack their final zeros."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdice.verification.figures import SHARE, Stated, read, without_noise

_DECIMAL = re.compile(r"[-+]?([0-9]*)[.,]?([0-9]*)(e[-+]?[0-9]+)? ?(%|‰)?", re.IGNORECASE)
_FULL_DIGITS = 12  # Nobody rounds to so many by hand, and some languages print no more of a double.
_DOUBLE_DIGITS = 17
_FEWEST_ROUNDED = 4  # Fewer short figures may have one length by chance.


def _parts(stated: Stated) -> re.Match[str] | None:
    return _DECIMAL.fullmatch(stated.text.removesuffix(SHARE))


def _unit(stated: Stated) -> str:
    return "%" if stated.text.endswith(("%", "‰")) else ""


def _significant(parts: re.Match[str]) -> int:
    return len((parts[1] + parts[2]).lstrip("0"))


def _half_unit(stated: Stated) -> Fraction:
    return Fraction(stated.high - stated.low) / 2


def _is_full(stated: Stated) -> bool:
    if stated.value is None or stated.rule == "exact":
        return False
    parts = _parts(stated)
    return stated.rule == "tolerance" or bool(
        parts and len(parts[2]) > len(parts[1]) and _significant(parts) >= _FULL_DIGITS
    )


def _are_rounded(short: Sequence[Stated], full: Sequence[Stated]) -> bool:
    """A few full figures may stray into a rounded table. Its others then have one length, or forms of many kinds."""
    if not full:
        return len(short) > 1
    inexact = [stated for stated in short if stated.value not in (0, 1)]
    if len(inexact) < max(_FEWEST_ROUNDED, 2 * len(full)):
        return False
    decimals = list(filter(None, map(_parts, inexact)))
    if len(decimals) < len(inexact):
        return True
    lengths = [{len(parts[2]) for parts in decimals}, set(map(_significant, decimals))]
    return any(len(length) == 1 and min(length) > 1 for length in lengths)


class _Format(NamedTuple):
    """How the full figures are printed: to so many decimals or to so many digits, which they do not tell apart."""

    half_unit: Fraction  # Of their last decimal.
    digits: int
    rule: str


def _format_of(full: Sequence[Stated]) -> _Format:
    digits = max(map(_significant, filter(None, map(_parts, full))), default=_DOUBLE_DIGITS)
    has_doubles = any(stated.rule == "tolerance" for stated in full)
    return _Format(min(map(_half_unit, full)), digits, "tolerance" if has_doubles else "digits")


def _in_format(stated: Stated, printed: _Format) -> Stated:
    """The figure with its final zeros put back."""
    parts = _parts(stated)
    if not parts or stated.value is None or stated.rule != "digits":
        return stated
    half = Fraction(0)
    if stated.value:
        half = _half_unit(stated) / 10 ** max(printed.digits - _significant(parts), 0)
    # A fixed number of decimals cuts small values short. An exponent does not, and a bare 0.0 is zero.
    if not parts[3] and (stated.value or len(parts[2]) > 1):
        half = max(half, min(_half_unit(stated), printed.half_unit))
    low, high = stated.value - half, stated.value + half
    return stated._replace(rule=printed.rule, low=low, high=high, among_full=not _is_full(stated))


def with_precision_settled(figures: Sequence[Stated], decimal_commas: bool) -> list[Stated]:
    """Beside 0.027777777777777776, `0.3` is the double 0.3. Beside 0.06944400000000001, it is still rounded."""
    quiet = [
        read(without_noise(stated.text), decimal_commas) if stated.rule == "tolerance" else stated for stated in figures
    ]
    short = [stated for stated in quiet if stated.rule == "digits" and not _is_full(stated)]
    if _are_rounded(short, list(filter(_is_full, quiet))):
        # The noise stays in the value, so that a tolerance of the user's sees it.
        return [stated._replace(text=original.text, value=original.value) for stated, original in zip(quiet, figures)]
    settled = list(figures)
    # A rounded percentage may stand beside the same chance in full, so each unit is settled by itself.
    for unit in ("", "%"):
        full = [stated for stated in figures if _is_full(stated) and _unit(stated) == unit]
        if full:
            printed = _format_of(full)
            settled = [_in_format(stated, printed) if _unit(stated) == unit else stated for stated in settled]
    return settled
