"""The wording of the errors that a game can meet. Each names a state."""

from exactdice.errors import DiceError, UndefinedError


class NeverEndsError(UndefinedError):
    """A game that goes on for ever with a chance above 0."""


class NoLawError(DiceError):
    """A game whose whole distribution has no exact form here."""


class UnprovedError(DiceError):
    """A game for which floats prove no bounds, or no narrower ones."""

    def __init__(self, reason: str = "play in it can go on for very long, or without end") -> None:
        self.reason = reason
        super().__init__(reason)

    def __str__(self) -> str:
        return f"no more digits of this game can be proved: {self.reason}"


class NeedsLawsError(Exception):
    """A rule does more with a call than add it, so its game cannot be explored without being solved."""


def tied(state: str) -> UnprovedError:
    return UnprovedError(f"it depends on which of two equally good options is taken, as in {state}")


def never_ends(state: str) -> NeverEndsError:
    return NeverEndsError(f"this game may never end: from the state {state} no final state can be reached")


def multiplies(state: str) -> NeverEndsError:
    return NeverEndsError(f"this game may never end: on average {state} leads to more than one further call of itself")


def multiplies_unseen(state: str) -> NoLawError:
    return NoLawError(
        f"there is no exact method for this chance, which is seldom a fraction: {state} can call itself several times "
        "over while its result stays 0; its mean and variance may still have an answer"
    )


def infinite(moment: str, state: str) -> UndefinedError:
    return UndefinedError(
        f"the {moment} is infinite, or has no value: from the state {state} the results grow as fast as their "
        "chances fall, so its series diverges"
    )


def unbounded_gain(state: str) -> UndefinedError:
    return UndefinedError(
        f"best play never ends: from the state {state} a player gains with every further round, "
        "so the best mean is infinite, or is never reached"
    )


def stand_off(state: str) -> NeverEndsError:
    return NeverEndsError(
        f"this game may never end: around the state {state} each player would rather leave the end to the other"
    )


def no_best_play(state: str) -> UndefinedError:
    return UndefinedError(
        f"no play is best: around the state {state} each choice that is improved makes another one worse"
    )


def no_mean(outcome: str) -> UndefinedError:
    return UndefinedError(
        f"a choice compares means, and an option here can come to {outcome}; "
        "let the game end in a number or an event, such as 1 for a win and 0 for a loss"
    )


def no_law(state: str, reason: str, advice: str) -> NoLawError:
    return NoLawError(f"this needs every outcome of {state}, for which there is no exact method, as {reason}; {advice}")


def needs_itself(state: str) -> DiceError:
    return DiceError(
        f"there is no exact method for {state}: it can come back to this very state more than once, "
        "and does more with the results than add them"
    )
