"""A circuit laid out in turns: what is worked out at each, what is remembered after it, and what that will cost."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.ranges import Bound
from exactdice.engine.counting.sweep import packing
from exactdice.engine.counting.sweep.circuit import Circuit, LinearForm
from exactdice.engine.counting.sweep.decks import HandSource
from exactdice.engine.counting.sweep.gates import CallGate, Gate
from exactdice.engine.counting.sweep.sources import DiceSource, DiceTurn, FaceTurn, ItemSource, ListedTurn, Turn

# Seconds for one move, apart from the arithmetic on its ways.
_MOVE = 2e-7  # To add its ways to those of the new state.
_REGISTER = 6e-8  # For each register of that state.
_GATE = 6e-8  # For each gate that is worked out.
_CALL = 2.5e-7  # The same for a gate that calls a function.
_FRACTION = 1.5e-6  # More for a gate whose values are not whole.
_VECTOR_MOVE = 3e-7  # To shift, mask and divide a packed vector.
_VECTOR_BIT = 3e-11  # More for each bit of that vector.

_SHARE_POSSIBLE = 0.6  # The share of the numbers of dice that can show a face, in a typical packed state.
_MOST_STATES = 1e60  # Estimates of the number of states stop here.


class OutputGate(NamedTuple):
    """A gate whose law is wanted, with the window of values that must be told apart."""

    gate: Gate
    floor: Bound = -inf
    ceiling: Bound = inf


class TotalTurn(Turn):
    """The input is a total that the ways have carried as a polynomial, with a slot for each of its values.

    At each earlier turn the total gains something, and the ways move up by that many slots.
    """

    def __init__(self, circuit: Circuit, total: LinearForm, values: int) -> None:
        """The total is a whole number from 0 to just below `values`. It is `start` plus the input."""
        by_turn: dict[int, LinearForm] = {}
        for gate, factor in total.parts.items():
            by_turn.setdefault(gate.turn, LinearForm()).parts[gate] = factor
        self.start = int(total.offset)
        self.gains: dict[int, Gate] = {}
        for number, gain in by_turn.items():
            # A polynomial can only move up, so the least gain is counted in advance.
            least = int(circuit.total(gain).low)
            self.start += least
            self.gains[number] = circuit.total(LinearForm(gain.parts, -least))
        self.slots = values - self.start
        self.values = range(self.slots)
        self.input = circuit.input(max(-self.start, 0), self.slots - 1, True)

    def branches(self) -> float:
        return self.input.size / 2


class SweepProgram:
    """The gates that the outputs need, each with its window."""

    def __init__(self, circuit: Circuit, turns: Sequence[Turn], outputs: Sequence[OutputGate]) -> None:
        self.turns, self.outputs = turns, [output.gate for output in outputs]
        self.sources = list(dict.fromkeys([turn.source for turn in turns if isinstance(turn, FaceTurn)]))
        self.carried = next((turn for turn in turns if isinstance(turn, TotalTurn)), None)
        self.gains = self.carried.gains if self.carried else {}
        for gate, floor, ceiling in outputs:
            gate.want(floor, ceiling, len(turns))
        for number, gain in self.gains.items():
            gain.want(-inf, inf, number)
        # Each gate comes after its arguments, so in reverse its window is complete before it is handed on to them.
        self.gates = list(circuit.built.values())
        for gate in reversed(self.gates):
            if gate.last_use >= 0:
                # A window that lies beside all the gate's values may as well touch them.
                gate.want(gate.high, gate.low, gate.turn)
                if args := gate.args:
                    windows = gate.windows(gate.floor, gate.ceiling, *[(arg.low, arg.high) for arg in args])
                    for arg, (floor, ceiling) in zip(args, windows):
                        arg.want(floor, ceiling, gate.turn)
        for source in self.sources:
            source.matters = self._dice_that_matter(source)
        listed = [turn.law for turn in turns if isinstance(turn, ListedTurn)]
        self.source_bits = {source: source.bits() for source in self.sources}
        self.bits = sum(self.source_bits.values()) + sum([law.bits for law in listed]) + 1

    def _dice_that_matter(self, source: ItemSource) -> int:
        """Where the rule sees only the running number of dice used, and only up to some ceiling: that ceiling."""
        if type(source) is not DiceSource or any(turn.extras for turn in source.turns):
            return source.count
        running = {turn.used for turn in source.turns}
        ceiling = max([gate.ceiling for gate in running])
        if ceiling >= source.count:
            return source.count
        seen = {*self.outputs, *self.gains.values()}
        for gate in self.gates:
            if gate.last_use >= 0 and gate not in running:
                seen.update(gate.args)
        if any(turn.input in seen for turn in source.turns[1:]):
            return source.count
        if ceiling < 1:
            return 1
        return int(-(-ceiling // 1))  # Rounded up.

    def packable(self) -> list[ItemSource]:
        """The sources whose dice left are not in the state anyway."""
        if self.carried:
            return []
        hands = [source for source in self.sources if isinstance(source, HandSource)]
        # Hands from one deck must know what the others have taken.
        kept_in_state = {other for hand in hands if hand.earlier for other in (hand, *hand.earlier)}
        # With few cards and many faces, far more is saved by forgetting what the cards left cannot complete.
        kept_in_state.update([hand for hand in hands if hand.count < len(hand.turns)])
        alone = [source for source in self.sources if source not in kept_in_state]
        return [source for source in alone if len(source.turns) > 2 and not _state_counts_dice(source)]


def _state_counts_dice(source: ItemSource) -> bool:
    """Whether the state holds most values of the number of dice used, so that packing them would save nothing."""
    if source.matters < source.count:
        return True
    middle = source.turns[len(source.turns) // 2 - 1 : -1]
    return all(turn.used.last_use > turn.used.turn and _values_kept(turn.used) > turn.present / 2 for turn in middle)


def _values_kept(gate: Gate) -> float:
    """How many values a register can have, once it is clamped to its window."""
    if not gate.whole or not gate.safe:
        return gate.size
    within = min(gate.high, gate.ceiling) - max(gate.low, gate.floor) + 1
    return max(float(min(within, gate.size)), 1)


class Register(NamedTuple):
    """A gate that the state holds, clamped to what can still be told apart."""

    gate: Gate
    least: Bound
    most: Bound


class Stage(NamedTuple):
    """A turn, and the state after it."""

    turn: Turn
    local: list[Gate]  # The gates that it completes from its input alone.
    general: list[Gate]  # The other gates that it completes.
    registers: list[Register]
    gain: Gate | None  # What the turn adds to a total that the ways carry.
    gains_late: bool  # The gain follows from the new state, so each state moves up once, after the turn.
    seconds_each: float  # For one move from one state.
    product_seconds: float  # The part of that which goes to multiplying its ways.
    bits: float  # Of the ways of one state.
    moves: float  # An estimate of the moves from all states.
    states: float  # An estimate of the states after it.


class Schedule:
    """A program, with some of its sources packed."""

    def __init__(self, program: SweepProgram, packed: Sequence[ItemSource]) -> None:
        self.program, self.packed = program, packed
        self.other_bits = program.bits - sum([program.source_bits[source] for source in packed])
        # The gates on which the ways of a later turn depend, with the last such turn.
        remembered: dict[Gate, int] = {}
        for number, turn in enumerate(program.turns):
            if isinstance(turn, FaceTurn) and turn.source not in packed:
                for gate in turn.memory:
                    remembered[gate] = number
        self.counters = {gate: program.turns[gate.turn] for gate in remembered}
        self.vector_bits = packing.vector_bits(packed, self.other_bits)
        self.packed_until = max(map(packing.last_turn_of, packed), default=-1)
        self.stages: list[Stage] = []
        completed: list[list[Gate]] = [[] for _ in program.turns]
        for gate in program.gates:
            if gate.turn >= 0 and (gate.last_use >= 0 or gate in self.counters):
                completed[gate.turn].append(gate)
        held: list[_Held] = []
        states = 1.0
        for number, (turn, gates) in enumerate(zip(program.turns, completed)):
            held = [entry for entry in held if entry.last_use > number]
            for gate in gates:
                last_use = max(gate.last_use, remembered.get(gate, -1))
                if last_use > number:
                    held.append(self._held(gate, last_use))
            moves = states * self._branches(turn)
            states = min(moves, _estimated_states(held))
            self.stages.append(self._stage(turn, gates, [entry.register for entry in held], moves, states))
        self.seconds = sum([costs.SWEEP_TURN + stage.moves * stage.seconds_each for stage in self.stages])

    @property
    def memory(self) -> float:
        return max([limits.storing(stage.states, stage.bits) for stage in self.stages], default=0)

    def _held(self, gate: Gate, last_use: int) -> "_Held":
        """The register of a gate. A number of dice used decides the ways of later turns, so it is never clamped."""
        if gate in self.counters:
            turn = self.counters[gate]
            assert isinstance(turn, FaceTurn)
            values = min(gate.size, turn.source.matters + 1)
            return _Held(Register(gate, -inf, inf), last_use, values, counts_dice=True)
        least = gate.floor if gate.safe and gate.floor > gate.low else -inf
        most = gate.ceiling if gate.safe and gate.ceiling < gate.high else inf
        return _Held(Register(gate, least, most), last_use, _values_kept(gate), counts_dice=False)

    def _branches(self, turn: Turn) -> float:
        if isinstance(turn, DiceTurn) and turn.source in self.packed:
            return 1 + turn.present * (_SHARE_POSSIBLE if turn.memory else 1)
        return turn.branches()

    def _stage(self, turn: Turn, gates: list[Gate], registers: list[Register], moves: float, states: float) -> Stage:
        """The stage of a turn that completes these gates, with the price of one of its moves."""
        program, number = self.program, turn.input.turn
        gain = program.gains.get(number)
        kept = {register.gate for register in registers}
        late = gain is not None and _follows_from(gain, kept, number)
        if late and gain not in kept and not any(gain in gate.args for gate in gates):
            # Nothing needs the gain during the turn, so it is worked out for each new state, and not for each move.
            gates = [gate for gate in gates if gate is not gain]
        local = [gate for gate in gates if gate.local and gate.args]
        general = [gate for gate in gates if not gate.local]
        has_vectors = number <= self.packed_until
        bits = self.vector_bits if has_vectors else program.bits
        if program.carried and number < program.carried.input.turn:
            bits *= program.carried.slots * (number + 1) / program.carried.input.turn
        blends = isinstance(turn, DiceTurn) and turn.extras
        factor_bits = (bits if blends else program.bits) / 4
        seconds = _MOVE + len(registers) * _REGISTER
        for gate in general:
            seconds += _CALL if isinstance(gate, CallGate) else _GATE
            if not gate.whole and gate.high < inf:
                seconds += _FRACTION
        product_seconds = 0.0
        if has_vectors:
            seconds += _VECTOR_MOVE + bits * _VECTOR_BIT
        else:
            product_seconds = limits.multiplying(bits / 2, factor_bits)
            seconds += limits.adding(bits) + product_seconds
        if gain and not late:
            seconds += _MOVE + limits.adding(bits)
        return Stage(turn, local, general, registers, gain, late, seconds, product_seconds, bits, moves, states)


def _follows_from(gate: Gate, registers: set[Gate], turn: int) -> bool:
    """Whether a gate can be worked out from the registers after its turn."""
    if gate in registers or gate.turn < 0:
        return True
    return gate.turn == turn and bool(gate.args) and all(_follows_from(arg, registers, turn) for arg in gate.args)


class _Held(NamedTuple):
    """A register, while a schedule is laid out."""

    register: Register
    last_use: int
    values: float
    counts_dice: bool  # It is the dice used of a source that is not packed.


def _estimated_states(held: list[_Held]) -> float:
    """About how many states some registers make. They count the same dice, so far from all combinations occur."""
    states, sizes = 1.0, []
    for entry in held:
        if entry.counts_dice:
            states *= entry.values
        else:
            sizes.append(entry.values)
    sizes.sort(reverse=True)
    # The k-th largest register multiplies the states by a k-th of its values. The dice used take the first place.
    first_place = 1 if len(sizes) == len(held) else 2
    for place, size in enumerate(sizes, first_place):
        states *= size / place if size > 2 * place else min(size, 2)
    return min(states, _MOST_STATES)
