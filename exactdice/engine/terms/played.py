"""The result of a game, as a term. The model knows no more of games than this."""

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol

from exactdice.algebra.laws import Law
from exactdice.algebra.ranges import Bound
from exactdice.engine.terms.terms import Term
from exactdice.language.syntax import nodes

if TYPE_CHECKING:
    from exactdice.engine.terms.lowering import Lowering


class Outlook(NamedTuple):
    sort: int
    low: Bound
    high: Bound
    whole: bool
    endless: bool  # For all that is known.


class Playable(Protocol):
    outlook: Outlook

    def needs_cap(self, cap: int) -> bool: ...
    def law(self, cap: int | None = None) -> Law: ...
    def moments(self, spread: bool) -> tuple[Fraction, Fraction]: ...


class Played(Term):
    """It stands only as the body of a Fresh. With a cap, it is the lesser of the result and the cap."""

    rolls = 1

    def __init__(self, play: Playable, cap: int | None) -> None:
        self.play, self.cap = play, cap
        self.sort, self.low, self.high, self.whole, endless = play.outlook
        if cap is not None:
            self.low, self.high = min(self.low, cap), cap
        elif endless:
            self.endless = self.rolls


class Entrance(Protocol):
    def entered(self, lowering: "Lowering", node: nodes.Call | nodes.Choice, as_value: bool) -> Term:
        """The term for a choice, or for a call of a game. If only its value is wanted, a pool stands for its total."""
