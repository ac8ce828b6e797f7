"""A value whose fraction is not at hand, and the figures and comparisons that its bounds prove."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import partial
from math import ceil
from typing import Any, TypeVar

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.algebra.rationals import Number
from exactdice.errors import DiceError, ImpossibleGivenError, LimitError, UndefinedError

# Bounds that straddle one step for so many rounds may hold a value that lies on it, so the fraction is tried.
_ROUNDS_BEFORE_EXACT = 3
# Without the fraction, they get so many rounds and seconds in all to come off that step.
_MOST_ROUNDS_ON_STEP = 40
_MOST_SECONDS_ON_STEP = 2
_DIGITS_IN_MESSAGE = 15

Step = TypeVar("Step", bound=Hashable)


class UnsettledError(DiceError):
    """A figure or a comparison that the bounds leave open, where there is no fraction to decide it."""

    exit_status = LimitError.exit_status

    def __init__(self, subject: str, bounds: Interval, reason: str) -> None:
        self.subject, self.bounds, self.reason = subject, bounds, reason
        super().__init__(subject, bounds, reason)

    def __str__(self) -> str:
        low, high = self.bounds.in_decimals(_DIGITS_IN_MESSAGE)
        return f"{self.subject} is unsettled: the value lies between {low} and {high}; {self.reason}"


class Proved:
    """A number within `bounds`, which narrow on demand. At the last resort they become the exact value.

    `narrowing` starts a series of ever narrower bounds, and `fraction` works out the value. Either may be refused.

    >>> def thirds():
    ...     return (Interval(Fraction(10**n // 3, 10**n), Fraction(10**n // 3 + 1, 10**n)) for n in range(1, 9))
    >>> third = Proved(next(thirds()), thirds, lambda: Fraction(1, 3))
    >>> figure(third, lambda value: round(1000 * value)), third.bounds.width
    (333, Fraction(1, 10000))
    >>> compared(third, Fraction(1, 3)), third.bounds.width
    (0, Fraction(0, 1))
    """

    def __init__(
        self,
        bounds: Interval,
        narrowing: Callable[[], Iterator[Interval]] | None = None,
        fraction: Callable[[], Fraction] | None = None,
        refusal: DiceError | None = None,
    ) -> None:
        self.bounds, self.narrowing, self.fraction = bounds, narrowing, fraction
        self.refusal = refusal  # Of the fraction.
        self.rounds: Iterator[Interval] | None = None
        self.obstacle: DiceError | None = None  # To narrower bounds.

    def narrow(self) -> bool:
        """Take the next bounds, if there are any."""
        if not self.narrowing or self.bounds.is_exact:
            return False
        self.rounds = self.rounds or self.narrowing()
        try:
            with limits.Meter(), limits.for_bounds():
                bounds = next(self.rounds, None)
        except (UndefinedError, ImpossibleGivenError):
            raise
        except DiceError as error:
            bounds, self.obstacle = None, error.with_traceback(None)
        if bounds is None:
            self.narrowing = self.rounds = None
            return False
        self.bounds = bounds.within(self.bounds)
        return True

    def rest(self) -> None:
        """Let go of the work behind the bounds, which may be a whole game. It is done again if it is needed."""
        self.rounds = None

    def try_fraction(self) -> bool:
        """Make the bounds exact, if the limits allow it."""
        if self.fraction and not self.refusal and not self.bounds.is_exact:
            try:
                with limits.Meter():
                    self.bounds = Interval.of(self.fraction())
            except (UndefinedError, ImpossibleGivenError):
                raise
            except DiceError as error:
                self.refusal = error.with_traceback(None)
        return self.bounds.is_exact

    def settle(self, open_steps: Callable[[Interval], Hashable], subject: str) -> Interval:
        """Narrow the bounds until they leave no steps open."""
        rounds, start, latest = 0, 0.0, None
        with limits.Meter() as meter:
            while steps := open_steps(self.bounds):
                if self.bounds.low <= 0 <= self.bounds.high:
                    steps = 0  # The first digits of the ends change for ever around a value of 0.
                if steps != latest:
                    rounds, start, latest = 0, meter.spent_on_bounds, steps
                rounds += 1
                if rounds > _ROUNDS_BEFORE_EXACT and self.try_fraction():
                    break
                is_long = rounds > _MOST_ROUNDS_ON_STEP
                is_long |= meter.spent_on_bounds - start > _MOST_SECONDS_ON_STEP * meter.factor
                is_stuck = rounds > _ROUNDS_BEFORE_EXACT and is_long
                if (is_stuck or not self.narrow()) and not self.try_fraction():
                    raise UnsettledError(subject, self.bounds, self._why_unsettled())
        return self.bounds

    def is_just_off_end(self, gap: Fraction) -> bool:
        """Whether it is a chance nearer than this to 0 or 1, and proved not to be there. No fraction need part them."""
        from exactdice.engine.bounds.huge_counts import TinyChanceError

        low, high = self.bounds
        return isinstance(self.obstacle, TinyChanceError) and (low == 0 or high == 1) and high - low < gap

    def __reduce__(self) -> tuple[Any, ...]:
        return Proved, (self.bounds,)  # Work that is under way cannot be copied.

    def _why_unsettled(self) -> str:
        if self.obstacle:
            return str(self.obstacle)
        return "it may lie just where the result changes, and its fraction is out of reach"


Value = Fraction | Proved


def bounds_of(value: Number | Proved) -> Interval:
    return value.bounds if isinstance(value, Proved) else Interval.of(value)


def is_exact(value: Value) -> bool:
    return not isinstance(value, Proved) or value.bounds.is_exact


def exactly(value: Value) -> Fraction:
    """The fraction, or its refusal."""
    if not isinstance(value, Proved):
        return value
    if not value.try_fraction():
        raise value.refusal or LimitError("the fraction is out of reach, and only bounds on it are known")
    return value.bounds.low


def _telling_values(bounds: Interval) -> list[Fraction]:
    """The ends, and any chance between them of 1 in n or all but 1 in n, since those are written in their own way."""
    low, high = bounds
    if not 0 < low < high < 1:
        return [low, high]
    simple = [Fraction(1, ceil(1 / high)), 1 - Fraction(1, ceil(1 / (1 - low)))]
    return [low, high, *[chance for chance in simple if low < chance < high]]


def open_steps(printed: Callable[[Fraction], Step], bounds: Interval) -> frozenset[Step]:
    """What values within the bounds give, or nothing if they all give the same."""
    steps = frozenset(map(printed, _telling_values(bounds)))
    return steps if len(steps) > 1 else frozenset()


def figure(
    value: Value, printed: Callable[[Fraction], Step], subject: str = "this figure", flat: Fraction = Fraction(0)
) -> Step:
    """What the exact value gives. `printed` is a step function: it never returns to a result that it has left.

    It has no step within `flat` of 0 or of 1, apart from any at those two.
    """
    if not isinstance(value, Proved):
        return printed(value)
    try:
        return printed(value.settle(partial(open_steps, printed), subject).low)
    except UnsettledError:
        if not value.is_just_off_end(flat):
            raise
        return printed(value.bounds.high if value.bounds.low == 0 else value.bounds.low)


def to_digits(value: Value, digits: int) -> Interval:
    """Bounds that are at most 10**-digits of the value apart."""

    def is_wide(bounds: Interval) -> Fraction:
        least = max(bounds.low, -bounds.high, Fraction(0))
        return bounds.width if bounds.width * 10**digits > least else Fraction(0)

    return value.settle(is_wide, f"digit {digits}") if isinstance(value, Proved) else Interval.of(value)


def difference(first: Value, second: Value) -> Value:
    if not isinstance(first, Proved) and not isinstance(second, Proved):
        return first - second
    sides = [side for side in (first, second) if isinstance(side, Proved)]

    def narrowing() -> Iterator[Interval]:
        while any(side.narrow() for side in sorted(sides, key=lambda side: -side.bounds.width)):
            yield bounds_of(first).minus(bounds_of(second))

    return Proved(bounds_of(first).minus(bounds_of(second)), narrowing, lambda: exactly(first) - exactly(second))


def compared(first: Value, second: Number | Proved) -> int:
    """-1, 0 or 1, as the first is less than the second, equal to it, or greater."""
    if isinstance(second, Proved):
        return figure(difference(first, second), partial(_side, 0), "the sign of a difference")
    flat = min(abs(Fraction(second - end)) for end in (0, 1) if second != end)
    return figure(first, partial(_side, second), "a comparison", flat)


def _side(mark: Number, value: Fraction) -> int:
    return (value > mark) - (value < mark)
