"""The limits on work, and the meter that holds a call to them.

Work is estimated from the sizes of the numbers, never timed, so a question is accepted or refused alike on every
machine. The unit is a second of the machine named in docs/performance.md. One factor scales every limit.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from math import inf
from types import TracebackType

from exactdice.errors import DiceError, LimitError

# One command or call. docs/limits.md lists every limit here.
SECONDS = 50
MEMORY = 1_200_000_000  # Bytes.

# Questions and files.
QUESTION_LENGTH = 20_000  # Characters.
RULE_FILE_LENGTH = 200_000  # Characters.
FILE_BYTES = 20_000_000
NESTING = 100  # Levels.
NUMBER_DIGITS = 20_000
TERMS = 100_000  # Parts in a pool, or values of a `for`.

# Tables and verification.
CELLS = 100_000
TRIALS = 20_000_000  # Calls of a roller.
PROGRAM_SECONDS = 10  # By the clock, for a user's program to print one figure.

# Games and processes.
STATES = 20_000  # Of a `process` or a `longrun`.
FIGURES_DEEP = 2_000  # Figures that each wait for the next.
GROWING_SECONDS = 2  # Work on a game whose arguments still grow.
GROWING_ARGUMENT_BITS = 2_000  # The length of such an argument.
LOOP_OUTCOMES = 2_000  # Outcomes that a loop makes of its own result, as in `max(r, game)`.

# Formulas.
FORMULA_CASES = 2_000
FORMULA_STATES = 40  # Of a game.
FORMULA_FACES = 1_000  # Faces that are followed one by one.
FORMULA_DICE_IN_TOTAL = 40  # A fixed number of dice that are added up.
FORMULA_DICE_ON_FACE = 60  # Dice on one face that are written out term by term.

_UNRIVALLED_SECONDS = 0.03


class Meter:
    """The work of one call. A call made inside another shares its meter, unless it brings its own limit.

    >>> with Meter() as outer:
    ...     with Meter():
    ...         spend(2)
    >>> outer.spent
    2.0
    """

    __slots__ = (
        "alarm",
        "ceiling",
        "done",
        "factor",
        "is_bounding",
        "rival",
        "spent",
        "spent_on_bounds",
        "stage",
        "steps",
        "token",
    )

    def __init__(self, limit: float | None = None) -> None:
        if limit is not None and (isinstance(limit, bool) or not isinstance(limit, int | float) or not limit > 0):
            raise DiceError(f"the limit is a positive number that multiplies the default limits, not {limit!r}")
        outer = _current.get()
        self.factor: float = 1
        if limit is not None:
            self.factor = limit
        elif outer:
            self.factor = outer.factor
        self.spent, self.ceiling = 0.0, SECONDS * self.factor
        self.spent_on_bounds, self.is_bounding = 0.0, False
        self.done = self.steps = 0  # Progress through a table or search, for whoever is watching.
        self.stage = ""
        self.alarm = inf  # Work past this is weighed against the rival's price.
        self.rival: Callable[[float], float] | None = None
        self.token = None
        if limit is not None or not outer:
            self.token = _current.set(self)

    def __enter__(self) -> "Meter":
        return _current.get() or self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if self.token:
            _current.reset(self.token)
        if error is None:
            return
        if isinstance(error, OverflowError):
            raise LimitError(f"the numbers here are too large even to estimate the work; {_TOO_FAR}") from None
        if isinstance(error, MemoryError):
            raise LimitError("this machine ran out of memory; ask a smaller question") from None
        if isinstance(error, RecursionError):
            raise LimitError(
                "the question is nested too deeply for Python's stack; simplify it, or raise sys.setrecursionlimit"
            ) from None


_current: ContextVar[Meter | None] = ContextVar("meter", default=None)
_TOO_FAR = "--limit N (in Python, limit=N) multiplies the limits by N, but this is out of reach: ask a smaller question"


def _refusal(problem: str, needed: float) -> LimitError:
    """The error for work that needs so many times the default limit. It suggests a round factor with room to spare."""
    if needed > 1e6:
        return LimitError(f"{problem}; {_TOO_FAR}")
    round_factors = [digit * 10**exponent for exponent in range(8) for digit in (1, 2, 5)]
    enough = next(candidate for candidate in round_factors if candidate >= needed * 1.5)
    return LimitError(f"{problem}; to raise the limit, use --limit {enough} (in Python, limit={enough})")


def can_be_raised(error: object) -> bool:
    """Whether this is a refusal that some higher limit might lift."""
    return isinstance(error, LimitError) and _TOO_FAR not in str(error)


def without_hopeless_advice(error: DiceError) -> str:
    return str(error).replace(f"; {_TOO_FAR}", "")


def _duration(seconds: float) -> str:
    if seconds >= 10:
        seconds = round(seconds, 0)  # So that 119.9 and 120.1 read alike.
    for name, length in (("years", 3.2e7), ("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {name}"
    return f"{seconds:.2g} seconds" if seconds < 10 else f"{seconds:.0f} seconds"


def _gigabytes(memory: float) -> str:
    return f"{memory / 1e9:,.0f} GB" if 1e11 < memory < 1e18 else f"{memory / 1e9:.3g} GB"


def _excess(verb: str, resource: str, needed: str, limit: str) -> str:
    # Work that is charged bit by bit is stopped just past the limit, however much of it is still to come.
    if needed == limit:
        return f"this would {verb} more than {limit} of {resource}, which is the limit"
    return f"this would {verb} about {needed} of {resource}, and the limit is {limit}"


def factor() -> float:
    """How many times the default limits the running call may use."""
    meter = _current.get()
    return meter.factor if meter else 1


def current() -> Meter:
    """The meter of the running call."""
    meter = _current.get()
    assert meter
    return meter


@contextmanager
def within(seconds: float) -> Iterator[None]:
    """Allow a part of the running call only so much more work."""
    meter = current()
    before, meter.ceiling = meter.ceiling, min(meter.ceiling, meter.spent + seconds)
    try:
        yield
    finally:
        meter.ceiling = before


@contextmanager
def rationed(seconds: float) -> Iterator[None]:
    """Give a part of the running call so much work for its fraction, and as much for bounds, whatever was spent."""
    meter = current()
    before = meter.spent, meter.spent_on_bounds
    meter.spent = meter.spent_on_bounds = meter.ceiling - seconds
    try:
        yield
    finally:
        meter.spent, meter.spent_on_bounds = before


class OutbidError(Exception):
    """Another method would take less work than the one that is running."""

    def __init__(self, price: float) -> None:
        self.price = price


@contextmanager
def unless_outbid(price: Callable[[], float]) -> Iterator[None]:
    """Stop some work as soon as it is seen to take more than a rival method's price.

    Most work is done before it is worth asking for that price.
    """
    meter = current()
    before, start, offer = (meter.alarm, meter.rival), meter.spent, cache(price)

    def rival(total: float) -> float:
        if total - start > offer() and meter.spent + offer() < SECONDS * meter.factor:
            raise OutbidError(offer())
        return max(start + offer(), total)

    meter.alarm, meter.rival = start + _UNRIVALLED_SECONDS, rival
    try:
        yield
    finally:
        meter.alarm, meter.rival = before


@contextmanager
def for_bounds() -> Iterator[None]:
    """Bounds have an allowance of their own, so that they and the exact way each have the whole of the limits."""
    meter = current()
    if meter.is_bounding:
        yield
        return
    before = meter.spent, meter.ceiling
    meter.spent, meter.ceiling, meter.is_bounding = meter.spent_on_bounds, SECONDS * meter.factor, True
    try:
        yield
    finally:
        meter.spent_on_bounds, meter.is_bounding = meter.spent, False
        meter.spent, meter.ceiling = before


def spent() -> float:
    """The work charged to the running call so far."""
    meter = _current.get()
    return meter.spent if meter else 0.0


def report(stage: str) -> None:
    """Say what the running call is doing, for whoever is watching."""
    if meter := _current.get():
        meter.stage = stage


def expect(seconds: float) -> None:
    """Give way to a rival that is cheaper than this much more work. A guess will do, for it leads to no refusal."""
    meter = _current.get()
    if meter and meter.rival and meter.spent + seconds > meter.alarm:
        rival, meter.rival = meter.rival, None  # Finding its price is work too.
        meter.alarm, meter.rival = rival(meter.spent + seconds), rival


def foresee(seconds: float, memory: float = 0) -> None:
    """Refuse now if this much more work, or this many bytes at once, would pass a limit."""
    meter = _current.get()
    if meter:
        scale, total, ceiling = meter.factor, meter.spent + seconds, meter.ceiling
        if meter.rival:
            expect(seconds if memory <= MEMORY * scale else inf)
    else:
        scale, total, ceiling = 1, seconds, SECONDS
    if total <= ceiling and memory <= MEMORY * scale:
        return
    # Where both limits are passed, name the one that needs the larger factor.
    if memory > MEMORY * scale and memory / MEMORY > total / SECONDS:
        problem = _excess("need", "memory", _gigabytes(memory), _gigabytes(MEMORY * scale))
        raise _refusal(problem, memory / MEMORY)
    if total <= SECONDS * scale:
        # Only the allowance that `within` set is passed. How much more it would need is not known.
        problem = (
            f"a part of this would take more than its share of the work, whose limit is {_duration(SECONDS * scale)}"
        )
        raise _refusal(problem, scale)
    raise _refusal(_excess("take", "work", _duration(total), _duration(SECONDS * scale)), total / SECONDS)


def spend(seconds: float, memory: float = 0) -> None:
    """Charge for work that is about to start."""
    meter = _current.get()
    if not meter:
        foresee(seconds, memory)
        return
    total = meter.spent + seconds
    if not total <= meter.ceiling or total > meter.alarm or memory > MEMORY * meter.factor:
        foresee(seconds, memory)
    meter.spent = total


def too_many(what: str) -> LimitError:
    """A refusal that no higher limit lifts."""
    return LimitError(f"too many {what}; ask a smaller question")


def check(amount: int, limit: int, what: str) -> None:
    """Refuse an amount past its limit."""
    if amount > limit * factor():
        raise _refusal(f"too many {what}: the limit is {int(limit * factor()):,}", min(amount, 10**20) / limit)


def check_nesting(depth: int, what: str) -> None:
    """Nesting is no work, so a factor below 1 does not tighten this limit."""
    if depth > NESTING:
        check(depth, NESTING, what)


# The prices of arithmetic on long integers, from which those in `costs` and elsewhere are built.


def adding(bits: float) -> float:
    """Seconds to add integers of this size, or to multiply one by a small number."""
    return 6e-8 + bits * (1.2e-11 if bits < 3e6 else 8e-11)  # Long ones need fresh pages of memory.


def multiplying(bits: float, other_bits: float) -> float:
    """Seconds to multiply two integers: by the school method, by Toom-Cook, or by FFT, as they grow."""
    long, short = max(bits, other_bits) / 64, min(bits, other_bits) / 64 + 1
    per_word: float = min(short * 7e-10, short**0.47 * 4e-9, short**0.16 * 6e-8)
    return 7e-8 + long * per_word


def reducing(bits: float) -> float:
    """Seconds to bring a fraction of this size to lowest terms."""
    products: float = 8 + bits**0.18
    return 2e-7 + bits * 6e-10 + products * multiplying(bits, bits)


def storing(count: float, bits: float) -> float:
    """Bytes for a table of this many integers."""
    return count * (170 + bits / 8)
