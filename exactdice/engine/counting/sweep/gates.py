"""The gates of a circuit. A gate works on whole columns: one entry for each way in which a turn can go on."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import ceil, floor, inf, prod
from operator import add, sub
from typing import Any, NamedTuple

from exactdice.algebra.ranges import Bound, Ranges, times
from exactdice.algebra.rationals import Number

Column = Sequence[Any]  # A gate's value in each move, or in each state.
Interval = tuple[Bound, Bound]
_COUNTLESS = 1e30  # Estimates of the number of values stop here.
ANYTHING: Interval = (-inf, inf)


class UndefinedValue(NamedTuple):
    """The value of a gate that has none. It is an error only if it reaches an output."""

    message: str


class Gate:
    """A value that is known after some turn.

    Its `low`, `high` and `size` bound the values that it can take and their number. Its window, from `floor` to
    `ceiling`, is what the gates that use it can tell apart: all values from the ceiling up are alike to them, and so
    are all from the floor down.

    `interval` carries bounds forwards, from the arguments to the gate, and `windows` carries windows back. To tell
    whether a + b reaches 5, where b is from 0 to 3, all values of a up to 1 are alike, and so are all from 5 up:

    >>> total = Plus(Input(0, 0, 9, whole=True), Input(1, 0, 3, whole=True), subtracts=False)
    >>> total.column([1, 2], [3, 3]), total.interval((0, 9), (0, 3))
    ([4, 5], (0, 12))
    >>> window_of_a, _ = total.windows(4, 5, (0, 9), (0, 3))
    >>> window_of_a
    (1, 5)
    """

    args: "tuple[Gate, ...]" = ()
    turn = -1
    local = True  # It depends on nothing but the input of its own turn.
    safe = True  # It is never a Failure.
    low: Bound = -inf
    high: Bound = inf
    whole = False
    size: float = inf
    floor: Bound = inf
    ceiling: Bound = -inf
    last_use = -1  # The last turn at which something needs it; -1 if nothing does.

    def follow(self, *args: "Gate") -> None:
        """Take these arguments. The gate is known as soon as the last of them is."""
        self.args = args
        turn = self.turn = max([arg.turn for arg in args])
        for arg in args:
            if not arg.local or 0 <= arg.turn < turn:
                self.local = False
            if not arg.safe:
                self.safe = False

    def bound(self, low: Bound, high: Bound, size: Bound = inf) -> None:
        """Take note of what else is known of its values."""
        if low > self.low:
            self.low = low
        if high < self.high:
            self.high = high
        if self.whole and self.high - self.low < size:
            size = self.high - self.low + 1
        if size < self.size:
            self.size = float(min(size, _COUNTLESS))

    def take_only(self, values: Column) -> None:
        """Take note that these are all its values."""
        kinds = set(map(type, values))
        self.safe = UndefinedValue not in kinds
        if kinds <= {int, Fraction}:
            self.whole = Fraction not in kinds
            self.bound(min(values), max(values), len(set(values)))

    def want(self, floor: Bound, ceiling: Bound, turn: int) -> None:
        """Note that at some turn a user must tell apart the values from `floor` to `ceiling`."""
        if floor < self.floor:
            self.floor = floor
        if ceiling > self.ceiling:
            self.ceiling = ceiling
        if turn > self.last_use:
            self.last_use = turn

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        """The window of each argument, from this gate's own and from bounds on the arguments."""
        return [ANYTHING] * len(intervals)

    def column(self, *columns: Column) -> Column:
        """Its values, from a column of values for each argument."""
        raise NotImplementedError

    def interval(self, *intervals: Interval) -> Interval:
        """Bounds on its value, from bounds on its arguments."""
        return ANYTHING

    def deciding(self, *intervals: Interval) -> "Sequence[Gate]":
        """The arguments that can matter, within these bounds."""
        return self.args


class ConstantGate(Gate):
    size = 1

    def __init__(self, value: Any) -> None:
        self.value = value
        if isinstance(value, int | Fraction):
            self.low = self.high = value
            self.whole = isinstance(value, int)
        self.safe = not isinstance(value, UndefinedValue)

    def interval(self, *intervals: Interval) -> Interval:
        return self.low, self.high


class Input(Gate):
    """What a turn decides: how many dice show a face, or which value a roll has."""

    def __init__(self, turn: int, low: Bound, high: Bound, whole: bool, size: float = inf) -> None:
        self.turn, self.whole = turn, whole
        self.bound(low, high, size)

    def interval(self, *intervals: Interval) -> Interval:
        return self.low, self.high


class Scaled(Gate):
    """factor * arg + offset."""

    def __init__(self, arg: Gate, factor: Number, offset: Number) -> None:
        self.follow(arg)
        self.factor, self.offset = factor, offset
        self.whole = arg.whole and type(factor) is int and type(offset) is int
        self.low, self.high = self.interval((arg.low, arg.high))
        self.size = arg.size

    def column(self, *columns: Column) -> Column:
        (values,) = columns
        factor, offset = self.factor, self.offset
        if self.whole:
            return [value * factor + offset for value in values]
        results = {value: value * factor + offset for value in set(values)}
        return [results[value] for value in values]

    def interval(self, *intervals: Interval) -> Interval:
        ((low, high),) = intervals
        ends = times(low, self.factor) + self.offset, times(high, self.factor) + self.offset
        return ends if self.factor > 0 else ends[::-1]

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        first, last = (least, most) if self.factor > 0 else (most, least)
        # Rounding outwards only widens the window.
        lower = -inf if isinstance(first, float) else (first - self.offset) // self.factor
        upper = inf if isinstance(last, float) else -((self.offset - last) // self.factor)
        return [(lower, upper)]


class Quotient(Gate):
    """A whole number divided by a positive one, rounded down."""

    whole = True

    def __init__(self, arg: Gate, divisor: int) -> None:
        self.follow(arg)
        self.divisor = divisor
        self.bound(*self.interval((arg.low, arg.high)), arg.size)

    def column(self, *columns: Column) -> Column:
        (values,) = columns
        divisor = self.divisor
        return [value // divisor for value in values]

    def interval(self, *intervals: Interval) -> Interval:
        ((low, high),) = intervals
        if not isinstance(low, float):
            low //= self.divisor
        if not isinstance(high, float):
            high //= self.divisor
        return low, high

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        return [(times(least, self.divisor), times(most, self.divisor) + self.divisor)]


class Plus(Gate):
    """left + right, or left - right."""

    def __init__(self, left: Gate, right: Gate, subtracts: bool) -> None:
        self.follow(left, right)
        self.subtracts, self.whole = subtracts, left.whole and right.whole
        self.bound(*self.interval((left.low, left.high), (right.low, right.high)), left.size * right.size)

    def column(self, *columns: Column) -> Column:
        return list(map(sub if self.subtracts else add, *columns))

    def interval(self, *intervals: Interval) -> Interval:
        (low, high), (least, most) = intervals
        if self.subtracts:
            return low - most, high - least
        return low + least, high + most

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        (left_low, left_high), (right_low, right_high) = intervals
        if self.subtracts:
            return [(least + right_low, most + right_high), (left_low - most, left_high - least)]
        return [(least - right_high, most - right_low), (least - left_high, most - left_low)]


class Best(Gate):
    """The higher or the lower of two."""

    def __init__(self, left: Gate, right: Gate, highest: bool) -> None:
        self.follow(left, right)
        self.highest, self.whole = highest, left.whole and right.whole
        self.bound(*self.interval((left.low, left.high), (right.low, right.high)), left.size + right.size)

    def column(self, *columns: Column) -> Column:
        if self.highest:
            return [a if a > b else b for a, b in zip(*columns)]
        return [a if a < b else b for a, b in zip(*columns)]

    def interval(self, *intervals: Interval) -> Interval:
        (low, high), (least, most) = intervals
        best = max if self.highest else min
        return best(low, least), best(high, most)

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        return [(least, most)] * 2

    def deciding(self, *intervals: Interval) -> Sequence[Gate]:
        (low, high), (least, most) = intervals
        left, right = self.args
        if low >= most:
            return [left if self.highest else right]
        if least >= high:
            return [right if self.highest else left]
        return self.args


def clamped(values: Column, least: Bound, most: Bound) -> Column:
    if least != -inf:
        values = [value if value > least else least for value in values]
    if most != inf:
        values = [value if value < most else most for value in values]
    return values


class Clamp(Gate):
    """The argument, but no less than `least` and no more than `most`."""

    def __init__(self, arg: Gate, least: Bound, most: Bound) -> None:
        self.follow(arg)
        self.least, self.most = least, most
        self.whole = arg.whole and type(least) is not Fraction and type(most) is not Fraction
        self.bound(*self.interval((arg.low, arg.high)), arg.size)

    def column(self, *columns: Column) -> Column:
        (values,) = columns
        return clamped(values, self.least, self.most)

    def interval(self, *intervals: Interval) -> Interval:
        ((low, high),) = intervals
        return min(max(low, self.least), self.most), min(max(high, self.least), self.most)

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        return [self.interval((least, most))]


class Inside(Gate):
    """1 if the argument lies in some ranges, else 0."""

    low, high, whole, size = 0, 1, True, 2

    def __init__(self, arg: Gate, ranges: Ranges) -> None:
        self.follow(arg)
        self.ranges = ranges

    def column(self, *columns: Column) -> Column:
        (values,) = columns
        holds = self.ranges.holds
        verdicts = {value: 1 if holds(value) else 0 for value in set(values)}
        return [verdicts[value] for value in values]

    def interval(self, *intervals: Interval) -> Interval:
        ((low, high),) = intervals
        verdict = self.ranges.verdict(low, high)
        if verdict is None:
            return 0, 1
        return int(verdict), int(verdict)

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        (first, past_first), (last, past_last) = self.ranges.edges[0], self.ranges.edges[-1]
        # These are the nearest whole numbers on the outer side of each edge.
        lower = floor(first) if past_first else ceil(first) - 1
        upper = floor(last) + 1 if past_last else ceil(last)
        return [(lower, upper)]


class ChoiceGate(Gate):
    """`yes` where the event is above 0, else `no`. The event is safe."""

    def __init__(self, event: Gate, yes: Gate, no: Gate) -> None:
        self.follow(event, yes, no)
        self.whole = yes.whole and no.whole
        self.bound(min(yes.low, no.low), max(yes.high, no.high), yes.size + no.size)

    def column(self, *columns: Column) -> Column:
        return [yes if event > 0 else no for event, yes, no in zip(*columns)]

    def interval(self, *intervals: Interval) -> Interval:
        (least, most), yes, no = intervals
        if least > 0:
            return yes
        if most <= 0:
            return no
        lows, highs = zip(yes, no)
        return min(lows), max(highs)

    def windows(self, least: Bound, most: Bound, *intervals: Interval) -> Sequence[Interval]:
        return [(0, 1), (least, most), (least, most)]

    def deciding(self, *intervals: Interval) -> Sequence[Gate]:
        (least, most), _, _ = intervals
        _, yes, no = self.args
        if least > 0:
            return [yes]
        if most <= 0:
            return [no]
        return self.args


class CallGate(Gate):
    """Any function of its arguments."""

    def __init__(self, function: Callable[..., Any], args: tuple[Gate, ...], whole: bool, safe: bool) -> None:
        self.follow(*args)
        self.function, self.whole = function, whole
        self.safe = self.safe and safe
        self.size = min(prod([arg.size for arg in args]), _COUNTLESS)

    def column(self, *columns: Column) -> Column:
        if len(columns) > 1:
            return list(map(self.function, *columns))
        (values,) = columns
        results = {value: self.function(value) for value in set(values)}
        return [results[value] for value in values]
