"""What names stand for while a question is lowered, and where new rolls get their bits."""

from collections.abc import Mapping
from typing import NamedTuple

from exactdice import limits
from exactdice.engine.terms.recipes import WrittenDie
from exactdice.engine.terms.terms import Term


class Meaning(NamedTuple):
    """A term. If it is a pool of written dice of one kind, `die` is what a reroll would roll."""

    term: Term
    die: WrittenDie | None = None


Scope = Mapping[str, Meaning]


class Bits:
    """The bits for new rolls. What is lowered late, once some rolls are known, has bits set aside for it."""

    def __init__(self, first: int = 1, count: int | None = None) -> None:
        self.next, self.left = first, count

    def take(self, count: int) -> int:
        """The first of so many new bits."""
        if self.left is not None:
            self.left -= count
            if self.left < 0:
                raise limits.too_many("dice inside a `for` whose pool must be listed roll by roll")
        first = self.next
        self.next <<= count
        return first
