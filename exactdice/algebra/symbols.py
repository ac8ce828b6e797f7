"""Several symbols as one outcome, as users get it."""

from collections.abc import Iterable
from typing import Any, Self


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
