"""Several symbols as one outcome, as users get it."""

from collections.abc import Iterable
from typing import Any, Self

_MOST_DIGITS = 100  # A longer number before a `*` is part of a label, and not a count.


class Symbols(str):
    """Its text is as the notation has it, without quotation marks. A single symbol is a plain str, and none is 0.

    >>> Symbols([("hit", 2), ("shield", 1)])
    '2*hit + shield'
    """

    counts: tuple[tuple[str, int], ...]

    def __new__(cls, counts: Iterable[tuple[str, int]]) -> Self:
        listed = tuple(counts)
        parts = [label if count == 1 else f"{count}*{label}" for label, count in listed]
        symbols = super().__new__(cls, " + ".join(parts))
        symbols.counts = listed
        return symbols

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbols, (self.counts,)


def from_text(text: str) -> str:
    """Symbols, if the text is just as they are written; otherwise the label that it is.

    >>> from_text("2*hit + shield").counts
    (('hit', 2), ('shield', 1))
    """
    counts = [_label_and_count(part) for part in text.split(" + ")]
    if counts == [(text, 1)]:
        return text
    if not all(label.strip() for label, _ in counts) or len(dict(counts)) < len(counts):
        return text  # A label is blank, or comes twice.
    symbols = Symbols(counts)
    return symbols if symbols == text else text


def _label_and_count(part: str) -> tuple[str, int]:
    digits, star, label = part.partition("*")
    is_number = digits.isascii() and digits.isdigit() and len(digits) < _MOST_DIGITS
    if star and is_number and int(digits) > 1:
        return label, int(digits)
    return part, 1
