"""Several symbols as one outcome, as users get it."""

from collections.abc import Iterable
from typing import Any, Self

_MOST_DIGITS = 100


class Symbols(str):
    """Its text is as the notation has it, without quotation marks. A single symbol is a plain str, and none is 0.

    >>> Symbols([("hit", 2), ("shield", 1)])
    '2*hit + shield'
    """

    counts: tuple[tuple[str, int], ...]

    def __new__(cls, counts: Iterable[tuple[str, int]]) -> Self:
        listed = tuple(counts)
        made = super().__new__(cls, " + ".join(label if count == 1 else f"{count}*{label}" for label, count in listed))
        made.counts = listed
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbols, (self.counts,)


def from_text(text: str) -> str:
    """Symbols, if the text is just as they are written; otherwise the label that it is.

    >>> from_text("2*hit + shield").counts
    (('hit', 2), ('shield', 1))
    """
    counts = []
    for part in text.split(" + "):
        times, star, label = part.partition("*")
        is_repeated = star and times.isascii() and times.isdigit() and len(times) < _MOST_DIGITS and int(times) > 1
        counts.append((label, int(times)) if is_repeated else (part, 1))
    are_labels = all(label.strip() for label, _ in counts) and len(dict(counts)) == len(counts)
    return Symbols(counts) if are_labels and counts != [(text, 1)] and Symbols(counts) == text else text
