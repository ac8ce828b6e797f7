"""Building a circuit. Equal gates are built once, and a sum or a maximum keeps one accumulator from turn to turn."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import inf
from operator import attrgetter
from typing import Any

from exactdice.algebra.counts import spacing
from exactdice.algebra.ranges import Bound, Ranges, times
from exactdice.algebra.rationals import Number, magnitude, plain
from exactdice.engine.counting.sweep.gates import (
    Best,
    Call,
    Choice,
    Clamp,
    Constant,
    Failure,
    Gate,
    Input,
    Inside,
    Plus,
    Quotient,
    Scaled,
)
from exactdice.errors import UndefinedError


class Sum:
    """offset + the sum of factor * gate. It becomes a gate only when it must, so that its parts can still cancel."""

    __slots__ = ("offset", "parts")

    def __init__(self, parts: dict[Gate, Number] | None = None, offset: Number = 0) -> None:
        self.parts, self.offset = parts or {}, offset

    def include(self, other: "Sum", factor: Number = 1) -> None:
        parts = self.parts
        for gate, own in other.parts.items():
            total = parts.get(gate, 0) + factor * own
            if total or not gate.safe:
                parts[gate] = total
            else:
                parts.pop(gate, None)
        self.offset += factor * other.offset

    def __sub__(self, other: "Sum") -> "Sum":
        found = Sum(dict(self.parts), self.offset)
        found.include(other, -1)
        return found


def alone(gate: Gate) -> Sum:
    if type(gate) is Constant and gate.low == gate.high and gate.safe:
        return Sum(None, gate.value)
    return Sum({gate: 1})


def added(sums: Iterable[Sum]) -> Sum:
    found = Sum()
    for part in sums:
        found.include(part)
    return found


def _guarded(function: Callable[..., Any], *values: Any) -> Any:
    for value in values:
        if type(value) is Failure:
            return value
    try:
        return function(*values)
    except UndefinedError as error:
        return Failure(str(error))


def _chosen(event: Any, yes: Any, no: Any) -> Any:
    if type(event) is Failure:
        return event
    return yes if event > 0 else no


def _turn_order(gate: Gate) -> tuple[int, bool]:
    return gate.turn, not gate.local


_is_safe = attrgetter("safe")
_by_turn = attrgetter("turn")


class Circuit:
    def __init__(self, descending: bool) -> None:
        self.descending = descending  # The faces come from the highest down.
        self.built: dict[tuple[Any, ...], Gate] = {}  # Each gate comes after its arguments.
        self.inputs: list[Input] = []
        # For an input that is a number of dice: its source, and that source's dice in all.
        self.shares: dict[Gate, tuple[object, int]] = {}

    def _gate(self, kind: Callable[..., Gate], *fields: Any) -> Gate:
        key = (kind, *fields)
        found = self.built.get(key)
        if found is None:
            found = self.built[key] = kind(*fields)
        return found

    def input(self, low: Bound, high: Bound, whole: bool, size: float = inf) -> Input:
        """The input of a new turn."""
        found = Input(len(self.inputs), low, high, whole, size)
        self.inputs.append(found)
        self.built[Input, found.turn] = found
        return found

    def constant(self, value: Any) -> Gate:
        return self._gate(Constant, value)

    def call(self, function: Callable[..., Any], args: Sequence[Gate], whole: bool = False, safe: bool = True) -> Gate:
        """A function that is not `safe` may raise UndefinedError."""
        if not safe or not all(map(_is_safe, args)):
            function, safe = partial(_guarded, function), False
        known = [arg.value for arg in args if type(arg) is Constant]
        if len(known) == len(args):
            return self.constant(function(*known))
        return self._gate(Call, function, tuple(args), whole, safe)

    def sum_of(self, gates: Iterable[Gate], offset: Number = 0) -> Sum:
        found = added(map(alone, gates))
        found.offset += offset
        return found

    def plus(self, left: Gate, right: Gate) -> Gate:
        return self._gate(Plus, left, right, False)

    def total(self, form: Sum, span: Bound = inf) -> Gate:
        """The gate of a sum. `span` is how far apart its values can lie, if that is known."""
        parts = form.parts
        if not parts:
            return self.constant(plain(form.offset))
        gates = sorted(parts, key=_turn_order) if len(parts) > 1 else list(parts)
        if len(gates) == 1 and parts[gates[0]] == 1 and not form.offset:
            return gates[0]
        if not all(map(_is_safe, gates)):
            return self._unsafe_total(form)
        # With the common factor outside, the accumulator is whole, and is shared with every multiple of this sum.
        scale = parts[gates[0]]
        if len(gates) > 1:
            scale = spacing(parts.values()) if scale > 0 else -spacing(parts.values())
            found = self._accumulated(
                [(parts[gate] // scale, gate) for gate in gates],
                span if isinstance(span, float) else span // magnitude(scale),
            )
        else:
            (found,) = gates
        if scale == 1 and not form.offset:
            return found
        return self._gate(Scaled, found, plain(scale), plain(form.offset))

    def _unsafe_total(self, form: Sum) -> Gate:
        found = self.total(Sum({gate: factor for gate, factor in form.parts.items() if gate.safe}, form.offset))
        for gate in sorted(form.parts, key=_by_turn):
            if not gate.safe:
                step = partial(_with_multiple, form.parts[gate])
                found = self.call(step, [found, gate])
        return found

    def _accumulated(self, pairs: list[tuple[int, Gate]], span: Bound) -> Gate:
        """The sum of these multiples, which are in the order of their turns."""
        found: Gate | None = None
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
            multiple = factor if found is None else abs(factor)
            part = gate if multiple == 1 else self._gate(Scaled, gate, multiple, 0)
            found = part if found is None else self._gate(Plus, found, part, factor < 0)
            found.bound(low, high, span + 1 if found.whole and found is not gate else inf)
        assert found
        return found

    def clamp(self, gate: Gate, least: Bound, most: Bound) -> Gate:
        if gate.high <= least or gate.low >= most or least == most:
            return self.constant(least if gate.high <= least else most)
        least = -inf if gate.low >= least else least
        most = inf if gate.high <= most else most
        return gate if (least, most) == (-inf, inf) else self._gate(Clamp, gate, least, most)

    def at_least_zero(self, form: Sum) -> Gate:
        return self.clamp(self.total(form), 0, inf)

    def at_most_one(self, form: Sum) -> Gate:
        return self.clamp(self.total(form), -inf, 1)

    def quotient(self, gate: Gate, divisor: int) -> Gate:
        if type(gate) is Constant:
            return self.constant(gate.value // divisor)
        return gate if divisor == 1 else self._gate(Quotient, gate, divisor)

    def best(self, gates: Sequence[Gate], highest: bool) -> Gate:
        """The highest or the lowest."""
        pick = max if highest else min
        if not all(map(_is_safe, gates)):
            return self.picked(pick, gates)
        known = [gate.value for gate in gates if type(gate) is Constant]
        rolled = sorted(dict.fromkeys([gate for gate in gates if type(gate) is not Constant]), key=_turn_order)
        if not rolled:
            return self.constant(pick(known))
        found, *others = rolled
        if known:
            found = self.clamp(found, max(known), inf) if highest else self.clamp(found, -inf, min(known))
        for gate in others:
            found = self._gate(Best, found, gate, highest)
        return found

    def picked(self, pick: Callable[[Any, Any], Any], gates: Sequence[Gate]) -> Gate:
        """The one of the gates that wins, where `pick` gives the winner of two."""
        found, *others = sorted(gates, key=_by_turn)
        for gate in others:
            size, found = found.size + gate.size, self.call(pick, [found, gate])
            found.bound(-inf, inf, size)
        return found

    def inside(self, gate: Gate, ranges: Ranges) -> Gate:
        if not gate.safe:
            return self.call(partial(_holds, ranges), [gate], whole=True)
        verdict = ranges.verdict(gate.low, gate.high)
        if verdict is not None:
            return self.constant(int(verdict))
        if gate.whole and gate.low == 0 and gate.high == 1 and ranges.holds(1) and not ranges.holds(0):
            return gate
        return self._gate(Inside, gate, ranges)

    def only_if(self, event: Sum, gate: Gate) -> Gate:
        """The gate where the event, which is 1 or 0, holds; and otherwise 0."""
        nothing = self.constant(0)
        if event.offset == 1 and list(event.parts.values()) == [-1]:
            return self.choice(next(iter(event.parts)), nothing, gate)
        return self.choice(self.total(event), gate, nothing)

    def choice(self, event: Gate, yes: Gate, no: Gate) -> Gate:
        """`yes` where the event, a whole number, is above 0."""
        if type(event) is Constant:
            if not event.safe:
                return event
            return yes if event.value else no
        if not event.safe:
            return self._gate(Call, _chosen, (event, yes, no), yes.whole and no.whole, False)
        if type(event) is Clamp and event.least <= 0 < event.most:
            (event,) = event.args
        return yes if yes is no else self._gate(Choice, event, yes, no)


def _with_multiple(factor: Number, total: Number, value: Number) -> Number:
    return total + factor * value


def _holds(ranges: Ranges, value: Number) -> int:
    return int(ranges.holds(value))
