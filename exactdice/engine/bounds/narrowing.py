"""Ever narrower bounds on one answer, from whichever source has them."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from exactdice.algebra.counts import Counts
from exactdice.algebra.intervals import CHANCES, Interval
from exactdice.engine.bounds import cut_off, huge_counts, whole_games
from exactdice.engine.planning import running_totals
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError, EndlessRollError, ImpossibleGivenError, NoExactMethodError, UndefinedError

# A source yields nothing for a question that is not of its kind, and raises a DiceError where it gets no further.
_SOURCES: list[Callable[[Answer], Iterator[Interval]]] = [
    whole_games.narrowing,
    huge_counts.narrowing,
    cut_off.narrowing,
]
_LAW_SOURCES: list[Callable[[Answer], Iterator[Counts]]] = [whole_games.known_laws, cut_off.known_laws]


def _needs_every_state(answer: Answer, error: DiceError) -> bool:
    """A choice cannot be made before all the states behind it are found, so no other source would get further."""
    if not answer.games:
        return False
    from exactdice.engine.games.growth import TooManyStatesError

    return isinstance(error, TooManyStatesError) and bool(answer.games.rules.choices)


def _of_running_total(answer: Answer) -> Iterator[Counts]:
    if answer.games:
        yield from running_totals.known_laws(answer.games, answer.values, answer.depth)


def _most_telling(errors: list[DiceError]) -> DiceError:
    """That endless values have no exact method is no reason why they have no bounds."""
    return min(errors, key=lambda error: isinstance(error, EndlessRollError | NoExactMethodError))


def narrowing(answer: Answer) -> Iterator[Interval]:
    """Each holds the probability, the variance, or else the mean. Take as many as the digits need.

    It stops at an exact value, or at once if no source applies. Otherwise it ends in the first source's error.
    """
    if sums := answer.running_totals():
        from exactdice.engine.bounds.running_totals import narrowing  # It loads NumPy.

        yield from narrowing(answer, sums)
        return
    known = CHANCES if answer.question.ask == "probability" else None
    errors: list[DiceError] = []
    for source in [cut_off.narrowing] if cut_off.has_endless_states(answer) else _SOURCES:
        try:
            for bounds in source(answer):
                known = bounds.within(known) if known else bounds
                yield known
                if known.is_exact:
                    return
        except (UndefinedError, ImpossibleGivenError):
            raise  # The question has no answer at all.
        except DiceError as error:
            errors.append(error)
            if _needs_every_state(answer, error):
                break
    if errors:
        raise _most_telling(errors)


def known_laws(answer: Answer) -> Iterator[Counts]:
    """The same for a distribution. Each outcome has at least its ways, and at most also all that are missing."""
    errors: list[DiceError] = []
    known = Fraction(0)
    for source in [cut_off.known_laws] if cut_off.has_endless_states(answer) else [_of_running_total, *_LAW_SOURCES]:
        try:
            for law in source(answer):
                if (share := law.chance(lambda _: True)) > known:  # A later source starts afresh.
                    known = share
                    yield law
        except (UndefinedError, ImpossibleGivenError):
            raise
        except DiceError as error:
            errors.append(error)
    if errors:
        raise _most_telling(errors)
