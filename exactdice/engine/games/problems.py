"""The wording of the errors that a game can meet. Each names a state."""

from collections.abc import Iterable

from exactdice.engine.games.graph import Node, one_of
from exactdice.errors import DiceError, UndefinedError


class NeverEndsError(UndefinedError):
    """A game that goes on for ever with a chance above 0."""


class NoLawError(DiceError):
    """A game whose whole distribution has no exact form here."""


def never_ends(nodes: Iterable[Node]) -> NeverEndsError:
    return NeverEndsError(f"this game may never end: from the state {one_of(nodes)} no final state can be reached")


def multiplies(nodes: Iterable[Node]) -> NeverEndsError:
    return NeverEndsError(
        f"this game may never end: on average {one_of(nodes)} leads to more than one further call of itself"
    )


def infinite(what: str, nodes: Iterable[Node]) -> UndefinedError:
    return UndefinedError(
        f"the {what} is infinite, or has no value: from the state {one_of(nodes)} the results grow as fast as their "
        "chances fall, so its series diverges"
    )


def unbounded_gain(nodes: Iterable[Node]) -> UndefinedError:
    return UndefinedError(
        f"best play never ends: from the state {one_of(nodes)} a player gains with every further round, "
        "so the best mean is infinite, or is never reached"
    )


def stand_off(nodes: Iterable[Node]) -> NeverEndsError:
    return NeverEndsError(
        f"this game may never end: around the state {one_of(nodes)} each player would rather leave the end to the other"
    )


def no_best_play(nodes: Iterable[Node]) -> UndefinedError:
    return UndefinedError(
        f"no play is best: around the state {one_of(nodes)} each choice that is improved makes another one worse"
    )


def no_mean(outcome: str) -> UndefinedError:
    return UndefinedError(
        f"a choice compares means, and an option here can come to {outcome}; "
        "let the game end in a number or an event, such as 1 for a win and 0 for a loss"
    )


def no_law(nodes: Iterable[Node], reason: str, advice: str) -> NoLawError:
    return NoLawError(
        f"this needs every outcome of {one_of(nodes)}, for which there is no exact method, as {reason}; {advice}"
    )


def needs_itself(nodes: Iterable[Node]) -> DiceError:
    return DiceError(
        f"there is no exact method for {one_of(nodes)}: it can come back to this very state more than once, "
        "and does more with the results than add them"
    )
