"""A distribution whose fractions are out of reach, as far as bounds know it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import ceil, floor, inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts, Exhaustive, Outcome
from exactdice.algebra.intervals import Interval
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.quantiles import NEGLIGIBLE, listing
from exactdice.algebra.rationals import fraction
from exactdice.engine.bounds.proved import Proved, Value
from exactdice.engine.bounds.reaching import (
    QUICK_SECONDS,
    Wanted,
    attempted,
    bounded,
    final_refusal,
    offering_digits,
    value_of,
)
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError, ImpossibleGivenError, LimitError, UndefinedError

_SPARE_PLACES = 4  # What is not known should be this many places past the last one that is printed.
_MOST_UNKNOWN = Fraction(1, 1000)  # With more, the law is of no use.
_SECONDS_ON_SPARE_PLACES = 3
_CHANCE_SECONDS = 6e-6
LAW_SECONDS = 1  # For the exact law of a game, where only digits are wanted.
_MOMENT_SHARE = 0.2  # Of the limits, for each of the mean and the variance.


class _Reach(NamedTuple):
    """What the question itself shows of its outcomes, which no amount of known chance can."""

    low: Any = -inf
    high: Any = inf
    is_whole: bool = False

    def settled(self, outcome: Outcome, show: str) -> Fraction | None:
        """The chance of exactly, at least or at most this outcome, if it must be 0 or 1."""
        if not isinstance(outcome, int | Fraction):
            return None
        if (show == "at-least" and outcome <= self.low) or (show == "at-most" and outcome >= self.high):
            return Fraction(1)
        return None if self.low <= outcome <= self.high else Fraction(0)

    def lies_among(self, outcomes: Collection[Outcome]) -> bool:
        if not self.is_whole or self.high - self.low >= len(outcomes):
            return False
        return all(outcome in outcomes for outcome in range(ceil(self.low), floor(self.high) + 1))


def _reach_of(answer: Answer) -> _Reach:
    """The terms of a game would take all its states."""
    terms = None if answer.games else attempted(answer.terms, QUICK_SECONDS)
    if not isinstance(terms, tuple) or terms[0].sort != NUMBER:
        return _Reach()
    body, _ = terms
    return _Reach(body.low, body.high, body.whole)


class PartLaw:
    """Each outcome has at least its known ways. The missing ways may belong to any outcomes, listed or not.

    `ways` holds those of the outcomes that are worth listing, in order.
    """

    def __init__(self, known: Counts, answer: Answer, refusal: DiceError) -> None:
        self.known = listing(Counts({outcome: ways for outcome, ways in known.ways.items() if ways}, known.total))
        self.answer, self.refusal = answer, refusal
        self.missing = known.total - sum(known.ways.values())
        self.is_numeric = all(isinstance(outcome, int | Fraction) for outcome in self.known.ways)
        self.ways = self._without_far_tails() if self.is_numeric else self.known.ways
        self.reach = _reach_of(answer) if self.is_numeric else _Reach()
        self.is_exhaustive = isinstance(known, Exhaustive)
        if self.is_exhaustive and self.is_numeric:
            self.reach = _Reach(min(known.ways), max(known.ways))

    def _without_far_tails(self) -> dict[Outcome, int]:
        rows = list(self.known.ways.items())
        negligible = self.known.total * NEGLIGIBLE.numerator // (2 * NEGLIGIBLE.denominator)
        below, above = [
            sum(tail <= negligible for tail in accumulate(ways for _, ways in side)) for side in (rows, rows[::-1])
        ]
        return dict(rows[below : len(rows) - above])

    def _chance(self, ways: int) -> Value:
        total = self.known.total
        limits.spend(_CHANCE_SECONDS + 2 * limits.reducing(self.known.bits))
        if not self.missing:
            return fraction(ways, total)
        return Proved(Interval(fraction(ways, total), fraction(ways + self.missing, total)), refusal=self.refusal)

    def beside(self, outcomes: Iterable[Outcome]) -> Value:
        """The chance of all other outcomes together."""
        listed = set(outcomes)
        if self.reach.lies_among(listed) or (self.is_exhaustive and listed.issuperset(self.known.ways)):
            return Fraction(0)
        return self._chance(sum(ways for outcome, ways in self.known.ways.items() if outcome not in listed))

    def column(self, outcomes: Collection[Outcome], show: str) -> list[Value]:
        """The chance of "exactly", "at-least" or "at-most" each outcome."""
        ways = self.known.ways
        if show != "exactly":
            every = sorted({*ways, *outcomes}, reverse=show == "at-least")
            ways = dict(zip(every, accumulate([ways.get(outcome, 0) for outcome in every])))
        chances: list[Value] = []
        for outcome in outcomes:
            settled = self.reach.settled(outcome, show)
            chances.append(self._chance(ways.get(outcome, 0)) if settled is None else settled)
        return chances

    def moment(self, ask: str) -> Value:
        """The mean or the variance. Nothing bounds the outcomes that are missing, so it is a question of its own."""
        asking = Answer(self.answer.question._replace(ask=ask), self.answer.values, None, self.answer.depth)
        with limits.Meter(limits.factor() * _MOMENT_SHARE):
            return value_of(asking)


def _fullest(answer: Answer, places: int) -> Counts | None:
    from exactdice.engine.bounds.narrowing import known_laws  # An exact answer does not need the sources.

    known, unknown, start = None, Fraction(1), limits.spent()
    try:
        for law in known_laws(answer.afresh()):
            missing = fraction(law.total - sum(law.ways.values()), law.total)
            if missing < unknown:
                known, unknown = law, missing
            is_long = limits.spent() - start > _SECONDS_ON_SPARE_PLACES * limits.factor()
            if unknown * 10 ** (places + _SPARE_PLACES * (not is_long)) <= 1:
                break
    except DiceError as error:
        if unknown > _MOST_UNKNOWN or isinstance(error, UndefinedError | ImpossibleGivenError):
            raise
    return known if unknown <= _MOST_UNKNOWN else None


def part_law(answer: Answer, places: int, refusal: DiceError) -> PartLaw:
    """For chances to so many decimal places, once the exact law has been refused."""
    known = bounded(partial(_fullest, answer, places))
    if not isinstance(known, Counts):
        raise final_refusal(refusal, known)
    return PartLaw(known, answer.afresh(), refusal)


def law_of(answer: Answer, wanted: Wanted, places: int) -> Law | PartLaw:
    """Bounds cannot always tell which outcomes there are, so the exact law gets longer than a single value does."""
    if answer.planner.method or wanted is Wanted.FRACTION:
        with offering_digits(answer):
            return answer.law()
    if wanted is Wanted.DIGITS and answer.games:
        exact = attempted(answer.law, LAW_SECONDS)
        if not isinstance(exact, DiceError):
            return exact
        answer.forget()
        with suppress(LimitError):
            if isinstance(exact, LimitError) and (part := part_law(answer, places, exact)).is_exhaustive:
                return part
    exact = attempted(answer.law)
    if not isinstance(exact, DiceError):
        return exact
    answer.forget()
    return part_law(answer, places, exact)
