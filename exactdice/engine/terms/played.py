"""The result of a game, as a term. Terms know no more of games than this."""

from fractions import Fraction
from typing import NamedTuple, Protocol

from exactdice.algebra.laws import Law
from exactdice.algebra.ranges import Bound
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import parents_in, rolls_of, substituted
from exactdice.engine.terms.terms import ONE, Term


class Unexplored(Term):
    """What a call of a game waits for, beside its arguments. So lowering plays no game: the planner says when."""

    unexplored, safe = True, False


UNEXPLORED = Unexplored()


def explored(term: Term) -> Term:
    """The term after the states of each game with known arguments have been listed. Only its choices are solved."""
    while term.unexplored:  # A `for` that waited for a game is lowered now, and may call others.
        term = substituted(term, {UNEXPLORED: ONE})
    return term


class Outlook(NamedTuple):
    """What the states of a game show of its result."""

    sort: int
    low: Bound
    high: Bound
    whole: bool
    endless: bool  # It may have endlessly many values.


class Playable(Protocol):
    """A game from one starting state, as the planner sees it."""

    outlook: Outlook

    def needs_cap(self, cap: int) -> bool: ...
    def price(self) -> tuple[float, float]: ...
    def law(self, cap: int | None = None) -> Law: ...
    def moments(self, spread: bool) -> tuple[Fraction, Fraction]: ...


class Played(Term):
    """The result of a game, or with a cap the lesser of the two. It stands only as the body of a Fresh."""

    rolls = 1

    def __init__(self, play: Playable, cap: int | None) -> None:
        self.play, self.cap = play, cap
        self.sort, self.low, self.high, self.whole, endless = play.outlook
        if cap is not None:
            self.low, self.high = min(self.low, cap), cap
        elif endless:
            self.endless = self.rolls


def rolls_of_start(term: Term) -> int:
    """The finite rolls that a term's one endless game waits for, as `walk(d2)` does for the d2; else 0."""
    if not term.endless:
        return 0
    games = [node for node in parents_in(term) if isinstance(node, Deferred) and node.recipe.is_endless_game]
    if len(games) != 1:
        return 0
    rolls = rolls_of(games[0].deciding)
    return 0 if rolls & (term.endless | ~term.rolls) else rolls
