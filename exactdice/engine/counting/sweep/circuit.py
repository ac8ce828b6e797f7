"""Building a circuit. Equal gates are built once, and a sum or a maximum keeps one accumulator from turn to turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import inf
from operator import attrgetter
from typing import Any

from exactdice.algebra.counts import spacing
from exactdice.algebra.ranges import Bound, Ranges, times
from exactdice.algebra.rationals import Number, int_if_whole, magnitude
from exactdice.engine.counting.sweep.gates import (
    Best,
    CallGate,
    ChoiceGate,
    Clamp,
    ConstantGate,
    Gate,
    Input,
    Inside,
    Plus,
    Quotient,
    Scaled,
    UndefinedValue,
)
from exactdice.errors import UndefinedError


class LinearForm:
    """offset + the sum of factor * gate. It becomes a gate only when it must, so that its parts can still cancel."""

    __slots__ = ("offset", "parts")

    def __init__(self, parts: dict[Gate, Number] | None = None, offset: Number = 0) -> None:
        self.parts, self.offset = parts or {}, offset

    def include(self, other: "LinearForm", factor: Number = 1) -> None:
        """Add a multiple of another sum. A gate that may fail stays even where it cancels, so that it still fails."""
        parts = self.parts
        for gate, coefficient in other.parts.items():
            total = parts.get(gate, 0) + factor * coefficient
            if total or not gate.safe:
                parts[gate] = total
            else:
                parts.pop(gate, None)
        self.offset += factor * other.offset

    def __sub__(self, other: "LinearForm") -> "LinearForm":
        difference = LinearForm(dict(self.parts), self.offset)
        difference.include(other, -1)
        return difference


def alone(gate: Gate) -> LinearForm:
    """The sum that is just this gate."""
    if type(gate) is ConstantGate and gate.low == gate.high and gate.safe:
        return LinearForm(None, gate.value)
    return LinearForm({gate: 1})


def added(sums: Iterable[LinearForm]) -> LinearForm:
    total = LinearForm()
    for part in sums:
        total.include(part)
    return total


def guarded(function: Callable[..., Any], *values: Any) -> Any:
    """Call a function. A Failure among its arguments is handed on, and an UndefinedError becomes one."""
    for value in values:
        if type(value) is UndefinedValue:
            return value
    try:
        return function(*values)
    except UndefinedError as error:
        return UndefinedValue(str(error))


def chosen_branch(event: Any, yes: Any, no: Any) -> Any:
    """The rule of a ChoiceGate, for an event that may be a Failure."""
    if type(event) is UndefinedValue:
        return event
    return yes if event > 0 else no


def _turn_order(gate: Gate) -> tuple[int, bool]:
    return gate.turn, not gate.local


_is_safe = attrgetter("safe")
_by_turn = attrgetter("turn")


class Circuit:
    """The gates of one rule. The methods fold constants, and leave out a gate that its bounds make needless.

    >>> circuit = Circuit(descending=True)
    >>> sixes, fives = circuit.input(0, 3, whole=True), circuit.input(0, 3, whole=True)
    >>> hits = circuit.total(circuit.sum_of([sixes, fives]))
    >>> hits.low, hits.high, hits is circuit.total(circuit.sum_of([fives, sixes]))
    (0, 6, True)
    >>> circuit.clamp(hits, 0, 10) is hits
    True
    """

    def __init__(self, descending: bool) -> None:
        self.descending = descending  # The faces come from the highest down.
        self.built: dict[tuple[Any, ...], Gate] = {}  # Each gate comes after its arguments.
        self.inputs: list[Input] = []
        # For an input that is a number of dice: its source, and that source's dice in all.
        self.shares: dict[Gate, tuple[object, int]] = {}

    def _gate(self, kind: Callable[..., Gate], *fields: Any) -> Gate:
        key = (kind, *fields)
        gate = self.built.get(key)
        if gate is None:
            gate = self.built[key] = kind(*fields)
        return gate

    def input(self, low: Bound, high: Bound, whole: bool, size: float = inf) -> Input:
        """The input of a new turn."""
        gate = Input(len(self.inputs), low, high, whole, size)
        self.inputs.append(gate)
        self.built[Input, gate.turn] = gate
        return gate

    def constant(self, value: Any) -> Gate:
        return self._gate(ConstantGate, value)

    def call(self, function: Callable[..., Any], args: Sequence[Gate], whole: bool = False, safe: bool = True) -> Gate:
        """A function that is not `safe` may raise UndefinedError."""
        if not safe or not all(map(_is_safe, args)):
            function, safe = partial(guarded, function), False
        known = [arg.value for arg in args if type(arg) is ConstantGate]
        if len(known) == len(args):
            return self.constant(function(*known))
        return self._gate(CallGate, function, tuple(args), whole, safe)

    def sum_of(self, gates: Iterable[Gate], offset: Number = 0) -> LinearForm:
        total = added(map(alone, gates))
        total.offset += offset
        return total

    def plus(self, left: Gate, right: Gate) -> Gate:
        return self._gate(Plus, left, right, False)

    def total(self, form: LinearForm, span: Bound = inf) -> Gate:
        """The gate of a sum. `span` is how far apart its values can lie, if that is known."""
        parts = form.parts
        if not parts:
            return self.constant(int_if_whole(form.offset))
        gates = sorted(parts, key=_turn_order) if len(parts) > 1 else list(parts)
        first = gates[0]
        if len(gates) == 1 and parts[first] == 1 and not form.offset:
            return first
        if not all(map(_is_safe, gates)):
            return self._unsafe_total(form)
        if len(gates) == 1:
            scale, unscaled = parts[first], first
        else:
            # With the common factor outside, the accumulator is whole, and is shared with every multiple of this sum.
            scale = spacing(parts.values())
            if parts[first] <= 0:
                scale = -scale
            if not isinstance(span, float):
                span //= magnitude(scale)
            unscaled = self._accumulated([(parts[gate] // scale, gate) for gate in gates], span)
        if scale == 1 and not form.offset:
            return unscaled
        return self._gate(Scaled, unscaled, int_if_whole(scale), int_if_whole(form.offset))

    def _unsafe_total(self, form: LinearForm) -> Gate:
        """A sum with parts that may fail. Those are added last, by calls that hand a Failure on."""
        total = self.total(LinearForm({gate: factor for gate, factor in form.parts.items() if gate.safe}, form.offset))
        for gate in sorted(form.parts, key=_by_turn):
            if not gate.safe:
                step = partial(_with_multiple, form.parts[gate])
                total = self.call(step, [total, gate])
        return total

    def _accumulated(self, pairs: list[tuple[int, Gate]], span: Bound) -> Gate:
        """The sum of these multiples, which are in the order of their turns."""
        accumulator: Gate | None = None
        low: Bound = 0
        high: Bound = 0
        widest: dict[object, tuple[int, int]] = {}
        for factor, gate in pairs:
            if gate in self.shares:
                # A die shows one face, so of its source's factors only the least and the greatest bound the sum.
                source, dice = self.shares[gate]
                least, most = widest.get(source, (0, 0))
                widest[source] = min(least, factor), max(most, factor)
                low += dice * min(factor - least, 0)
                high += dice * max(factor - most, 0)
            else:
                ends = times(factor, gate.low), times(factor, gate.high)
                low, high = low + min(ends), high + max(ends)
            if accumulator is None:
                accumulator = self._multiple(gate, factor)
            else:
                accumulator = self._gate(Plus, accumulator, self._multiple(gate, abs(factor)), factor < 0)
            size = span + 1 if accumulator.whole and accumulator is not gate else inf
            accumulator.bound(low, high, size)
        assert accumulator
        return accumulator

    def _multiple(self, gate: Gate, factor: int) -> Gate:
        return gate if factor == 1 else self._gate(Scaled, gate, factor, 0)

    def clamp(self, gate: Gate, least: Bound, most: Bound) -> Gate:
        if gate.high <= least:
            return self.constant(least)
        if gate.low >= most or least == most:
            return self.constant(most)
        # An end that the gate cannot pass is left open, so that equal clamps are built once.
        if gate.low >= least:
            least = -inf
        if gate.high <= most:
            most = inf
        if least == -inf and most == inf:
            return gate
        return self._gate(Clamp, gate, least, most)

    def at_least_zero(self, form: LinearForm) -> Gate:
        return self.clamp(self.total(form), 0, inf)

    def at_most_one(self, form: LinearForm) -> Gate:
        return self.clamp(self.total(form), -inf, 1)

    def quotient(self, gate: Gate, divisor: int) -> Gate:
        if type(gate) is ConstantGate:
            return self.constant(gate.value // divisor)
        return gate if divisor == 1 else self._gate(Quotient, gate, divisor)

    def best(self, gates: Sequence[Gate], highest: bool) -> Gate:
        """The highest or the lowest."""
        pick = max if highest else min
        if not all(map(_is_safe, gates)):
            return self.picked(pick, gates)
        known = [gate.value for gate in gates if type(gate) is ConstantGate]
        rolled = sorted(dict.fromkeys([gate for gate in gates if type(gate) is not ConstantGate]), key=_turn_order)
        if not rolled:
            return self.constant(pick(known))
        winner, *others = rolled
        if known and highest:
            winner = self.clamp(winner, max(known), inf)
        elif known:
            winner = self.clamp(winner, -inf, min(known))
        for gate in others:
            winner = self._gate(Best, winner, gate, highest)
        return winner

    def picked(self, pick: Callable[[Any, Any], Any], gates: Sequence[Gate]) -> Gate:
        """The one of the gates that wins, where `pick` gives the winner of two."""
        winner, *others = sorted(gates, key=_by_turn)
        for gate in others:
            size = winner.size + gate.size  # The winner has one of the values of the two.
            winner = self.call(pick, [winner, gate])
            winner.bound(-inf, inf, size)
        return winner

    def inside(self, gate: Gate, ranges: Ranges) -> Gate:
        """1 where the gate's value lies in the ranges, and otherwise 0."""
        if not gate.safe:
            return self.call(partial(holds_in, ranges), [gate], whole=True)
        verdict = ranges.verdict(gate.low, gate.high)
        if verdict is not None:
            return self.constant(int(verdict))
        if gate.whole and gate.low == 0 and gate.high == 1 and ranges.holds(1) and not ranges.holds(0):
            return gate
        return self._gate(Inside, gate, ranges)

    def only_if(self, event: LinearForm, gate: Gate) -> Gate:
        """The gate where the event, which is 1 or 0, holds; and otherwise 0."""
        nothing = self.constant(0)
        if event.offset == 1 and list(event.parts.values()) == [-1]:
            return self.choice(next(iter(event.parts)), nothing, gate)
        return self.choice(self.total(event), gate, nothing)

    def choice(self, event: Gate, yes: Gate, no: Gate) -> Gate:
        """`yes` where the event, a whole number, is above 0."""
        if type(event) is ConstantGate:
            if not event.safe:
                return event
            return yes if event.value else no
        if not event.safe:
            return self._gate(CallGate, chosen_branch, (event, yes, no), yes.whole and no.whole, False)
        if type(event) is Clamp and event.least <= 0 < event.most:
            # This clamp does not change whether the value is above 0.
            (event,) = event.args
        return yes if yes is no else self._gate(ChoiceGate, event, yes, no)


def _with_multiple(factor: Number, total: Number, value: Number) -> Number:
    return total + factor * value


def holds_in(ranges: Ranges, value: Number) -> int:
    return int(ranges.holds(value))
