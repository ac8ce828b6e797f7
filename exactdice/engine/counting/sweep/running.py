"""Running a schedule: from the ways of each state before a turn to those after it."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, chain, compress, repeat
from math import log, prod
from operator import mul
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, unpack
from exactdice.algebra.rationals import int_if_whole
from exactdice.engine.counting.sweep import forgetting, packing
from exactdice.engine.counting.sweep.gates import ANYTHING, Column, ConstantGate, Gate, UndefinedValue, clamped
from exactdice.engine.counting.sweep.program import Schedule, Stage, TotalTurn
from exactdice.engine.counting.sweep.sources import FaceTurn, ItemSource, ListedTurn, Turn, TurnMoves
from exactdice.errors import UndefinedError

# Prices.
_WAYS = 2e-7  # Seconds to find the ways of one move, apart from its arithmetic.
_SLOT = 1e-7  # Seconds to unpack one slot of a carried total.
_STATE_BYTES = 280  # One state, apart from its registers and its ways.
_REGISTER_BYTES = 40  # One register of one state.

# Cut-offs.
_SWEEP_BATCH = 20_000  # Moves that are worked out together.
_NATIVE_WAYS_BITS = 120  # Ways shorter than this are faster as Python's integers than as GMP's.
_LONG_VECTOR_BITS = 4000  # Longer vectors are added up before they are moved.

# Forecasting the rest of a sweep.
_FORESIGHT_FROM = 0.1  # A turn of so many seconds is a fair guide to the rest.
_STEEPEST = 20  # The highest power of the turn by which the moves are taken to grow.

# Merging states that no later turn can tell apart.
_FORGETTING_FROM = 1e-3  # It is tried only before a turn of at least so many seconds.
_BUDGETED_GATE = 6e-6  # Seconds to find the bounds and the window of one gate for one budget.
_BUDGETING_SHARE = 1.0  # The share of the next turn's seconds that budgets may take. They save work at later turns too.

States = dict[Any, int]  # The ways of each state: a tuple of its registers' values, or the value of the only one.


class Layer(NamedTuple):
    """The states between two turns: a column for each register, and their ways."""

    columns: dict[Gate, Column]
    ways: Sequence[int]


def _gather(into: States, states: Iterable[Any], ways: Iterable[int]) -> States:
    """Add each number of ways to those of its state."""
    known = into.get
    for state, count in zip(states, ways):
        before = known(state)
        into[state] = count if before is None else before + count
    return into


def _states_of(columns: Sequence[Column]) -> Iterable[Any]:
    """The rows of some columns, as keys of `States`."""
    if len(columns) == 1:
        return columns[0]
    return zip(*columns) if columns else repeat(())


def _layer(gates: Sequence[Gate], states: States) -> Layer:
    columns: Iterable[Column] = [list(states)] if len(gates) == 1 else zip(*states)
    return Layer(dict(zip(gates, columns)), list(states.values()))


def _worked_out(gate: Gate, layer: Layer) -> Column:
    """A gate that follows from the registers."""
    if gate in layer.columns:
        return layer.columns[gate]
    if type(gate) is ConstantGate:
        return [gate.value] * len(layer.ways)
    return gate.column(*[_worked_out(arg, layer) for arg in gate.args])


class _Columns(dict[Gate, Column]):
    """The value of each gate in each move. A column from the state or the input is spread out when first needed."""

    def __init__(self, layer: Layer, origins: list[int], local: "_Local", places: list[int]) -> None:
        self.state, self.origins, self.local, self.places = layer.columns, origins, local, places

    def __missing__(self, gate: Gate) -> Column:
        if type(gate) is ConstantGate:
            return [gate.value] * len(self.places)
        if gate in self.state:
            values, rows = self.state[gate], self.origins
        else:
            values, rows = self.local[gate], self.places
        column = self[gate] = [values[row] for row in rows]
        return column


class _Local(dict[Gate, Column]):
    """The gates that depend on a turn's input alone, for each value of that input."""

    def __init__(self, turn: Turn) -> None:
        self[turn.input], self.length = turn.values, len(turn.values)

    def __missing__(self, gate: Gate) -> Column:
        assert type(gate) is ConstantGate
        return [gate.value] * self.length


class Sweep:
    """One run of a schedule. The docstring of this package has an example."""

    def __init__(self, schedule: Schedule) -> None:
        self.program, self.stages = schedule.program, schedule.stages
        limits.spend(limits.reducing(self.program.bits), max(stage.bits for stage in self.stages))
        self.axes: dict[ItemSource, packing.DiceAxis] = {}
        if schedule.packed:
            self.axes = packing.axes_for(schedule.packed, schedule.other_bits)
        self.counters = list(schedule.counters)
        self.total = prod([source.total() for source in self.program.sources])
        self.total *= prod([turn.law.total for turn in self.program.turns if isinstance(turn, ListedTurn)])
        self.slot = self.total.bit_length()  # The bits for each value of a carried total.
        self.moves_made: list[int] = []
        self.states_held: list[int] = []

    def run(self) -> Counts:
        """The law of the only output, or of the tuple of them all. A value stands for its whole class."""
        for source in self.program.sources:
            for turn in source.turns:
                if turn.extras:
                    self._blend(turn)
        # Every later number of ways is a multiple of this 1, and so takes its kind of integer.
        long_ways = self.axes or self.program.carried or self.program.bits >= _NATIVE_WAYS_BITS
        layer = Layer({}, [big(1) if long_ways else 1])
        for number, stage in enumerate(self.stages):
            layer = self._forgotten(layer, number)
            layer = _layer([register.gate for register in stage.registers], self._after(layer, stage))
            if stage.gain and stage.gains_late:
                gains = _worked_out(stage.gain, layer)
                layer = Layer(layer.columns, [ways << gain * self.slot for ways, gain in zip(layer.ways, gains)])
            self.states_held.append(len(layer.ways))
        return self._law(layer)

    def _blend(self, turn: FaceTurn) -> None:
        """Make a turn's weight a packed polynomial, in which each face stands at what it adds to the carried total."""
        limits.spend(len(turn.extras) * limits.adding(self.slot * max(turn.extras.values())))
        weights = turn.faces.weights
        turn.blend = sum([big(weights[face]) << extra * self.slot for face, extra in turn.extras.items()])

    def _law(self, layer: Layer) -> Counts:
        """The law of the outputs, from the states after the last turn."""
        columns = []
        for gate in self.program.outputs:
            column = _worked_out(gate, layer)
            if not gate.safe:
                for value in column:
                    if type(value) is UndefinedValue:
                        raise UndefinedError(value.message)
            if not gate.whole:
                column = [int_if_whole(value) if type(value) is Fraction else value for value in column]
            columns.append(column)
        return Counts(_gather({}, _states_of(columns), layer.ways), self.total)

    def _forgotten(self, layer: Layer, number: int) -> Layer:
        """The layer before a turn, with the states merged that the rest of the rule cannot tell apart."""
        stage = self.stages[number]
        if len(layer.columns) < 2:
            return layer
        seconds = len(layer.ways) * stage.turn.branches() * stage.seconds_each
        if seconds < _FORGETTING_FROM:
            return layer
        later = [gate for gate in self.program.gates if gate.last_use >= 0 and not 0 <= gate.turn < number]
        gains = [gain for turn, gain in self.program.gains.items() if turn >= number]
        wanted = [*self.program.outputs, *gains, *self.counters]
        columns = dict(layer.columns)
        flags = forgetting.worth_trying(columns, later, seconds)
        changed = False
        for flag in flags:
            if flag not in self.counters:
                changed |= forgetting.forget(columns, flag, later, wanted)
        for turn in self._budgeted(columns, number, seconds / (len(later) + 1)):
            windows = {gate: ANYTHING for gate in wanted if gate in columns or gate.turn >= number}
            for gate in self.program.outputs:
                if gate not in self.counters:
                    windows[gate] = gate.floor, gate.ceiling
            forgetting.forget_by_budget(columns, turn, later, windows)
            changed = True
        if not changed:
            return layer
        return _layer(list(columns), _gather({}, _states_of(list(columns.values())), layer.ways))

    def _budgeted(self, columns: dict[Gate, Column], number: int, seconds_each: float) -> Iterator[FaceTurn]:
        """The last turn of each source that has fewer items than turns to come, if a gate's budgets cost little."""
        for source in self.program.sources:
            done = [turn for turn in source.turns if turn.input.turn < number]
            scarce = source.count < len(source.turns) and source.matters == source.count
            cheap = (source.count + 1) * _BUDGETED_GATE < seconds_each * _BUDGETING_SHARE
            if not (scarce and cheap and done):
                continue
            latest = done[-1]
            if latest.used in columns and latest.used in self.counters:
                yield latest

    def _after(self, layer: Layer, stage: Stage) -> States:
        """The states after a turn. Each move has an origin, which is its row in the layer, and a place in the input."""
        turn = stage.turn
        vector_step = None
        if isinstance(turn, FaceTurn) and turn.source in self.axes:
            vector_step = self.axes[turn.source].at(turn)
        ways = layer.ways
        places_from: Sequence[Sequence[int]]
        factors: Sequence[Sequence[int]] = ()
        if vector_step:
            ways = vector_step.joined(ways)
            places_from = vector_step.possible(ways)
        else:
            moves = self._unpacked(layer) if isinstance(turn, TotalTurn) else self._moves(layer, stage)
            places_from, factors = zip(*moves)
        lengths = list(map(len, places_from))
        self._charge(stage, lengths, ways)
        local = _Local(turn)
        for gate in stage.local:
            local[gate] = gate.column(*map(local.__getitem__, gate.args))
        states: States = {}
        for rows in _batches(lengths):
            origins = list(chain.from_iterable(map(repeat, range(rows.start, rows.stop), lengths[rows])))
            places = list(chain.from_iterable(places_from[rows]))
            columns = _Columns(layer, origins, local, places)
            for gate in stage.general:
                columns[gate] = gate.column(*map(columns.__getitem__, gate.args))
            targets = _states_of([clamped(columns[gate], least, most) for gate, least, most in stage.registers])
            if vector_step:
                _move_vectors(states, targets, map(ways.__getitem__, origins), places, vector_step)
            elif isinstance(turn, TotalTurn):
                _gather(states, targets, chain.from_iterable(factors[rows]))
            else:
                products = map(mul, map(ways.__getitem__, origins), chain.from_iterable(factors[rows]))
                if stage.gain and not stage.gains_late:
                    self._move_totals(states, targets, products, columns[stage.gain])
                else:
                    _gather(states, targets, products)
            if rows.stop < len(lengths):
                _foresee_states(stage, len(states), rows.stop / len(lengths))
        return states

    def _moves(self, layer: Layer, stage: Stage) -> list[TurnMoves]:
        """The moves of each state. States that agree on the turn's memory share them."""
        turn = stage.turn
        if not turn.memory:
            limits.foresee(turn.branches() * stage.seconds_each, turn.branches() * stage.bits / 16)
            return [turn.moves()] * len(layer.ways)
        remembered = list(zip(*[layer.columns[gate] for gate in turn.memory]))
        different = sorted(set(remembered), reverse=True)
        limits.foresee(len(layer.ways) * turn.branches() * stage.seconds_each / 4)
        limits.spend(
            len(different) * turn.branches() * (_WAYS + limits.adding(self.program.bits)),
            len(different) * turn.branches() * self.program.bits / 32,
        )
        known = {memory: turn.moves(*memory) for memory in different}
        return [known[memory] for memory in remembered]

    def _unpacked(self, layer: Layer) -> list[TurnMoves]:
        """The moves of each state at the turn of a carried total: the slots of its ways that are not 0."""
        slots = sum([packed.bit_length() for packed in layer.ways]) / self.slot
        limits.spend(slots * (_SLOT + limits.adding(self.slot)), limits.storing(slots, self.slot) / 2)
        moves = []
        for packed in layer.ways:
            ways = unpack(packed, self.slot)
            moves.append(TurnMoves(list(compress(range(len(ways)), ways)), list(filter(None, ways))))
        return moves

    def _move_totals(self, states: States, targets: Iterable[Any], ways: Iterable[int], gains: Column) -> None:
        """Ways that go to one state with one gain are added first, and moved once."""
        together = _gather({}, zip(targets, gains), ways)
        slot = self.slot
        moved = (count << gain * slot for (_, gain), count in together.items())
        _gather(states, [target for target, _ in together], moved)

    def _charge(self, stage: Stage, lengths: list[int], ways: Sequence[int]) -> None:
        """Charge for a turn, and refuse early if the turns so far show that the rest is out of reach."""
        moves = sum(lengths)
        self.moves_made.append(moves)
        seconds = costs.SWEEP_TURN + moves * stage.seconds_each
        if seconds > _FORESIGHT_FROM:
            share = self._share_of_price(stage, lengths, ways)
            later_seconds, memory = self._foreseen(len(ways))
            limits.foresee(later_seconds * share, memory)
            seconds *= share
        limits.spend(seconds)

    def _share_of_price(self, stage: Stage, lengths: list[int], ways: Sequence[int]) -> float:
        """A state that has added nothing to a carried total yet has short ways, which are cheap to multiply."""
        if not self.program.carried or any(turn.extras for source in self.program.sources for turn in source.turns):
            return 1
        mean_bits = sum([count.bit_length() * moves for count, moves in zip(ways, lengths)]) / sum(lengths)
        saved = stage.product_seconds * max(1 - 2 * mean_bits / stage.bits, 0)
        return 1 - saved / stage.seconds_each

    def _foreseen(self, states: int) -> costs.Price:
        """The seconds and bytes still to come, if the number of moves goes on growing as a power of the turn."""
        done = len(self.moves_made)
        now, moves = self.stages[done - 1], self.moves_made[-1]
        lap = max(len(self.program.sources), 1)  # The same source had its last turn about so many turns ago.
        growth = 0.0
        if done > 2 * lap and self.moves_made[-1 - lap]:
            growth = max(0.0, log(moves / self.moves_made[-1 - lap]) / log(done / (done - lap)))
        states_then = self.stages[done - 2].states if done > 1 else 1
        seconds = memory = 0.0
        for number, stage in enumerate(self.stages[done:], done + 1):
            # The estimates from bounds run high, but they know when registers fall away.
            trend = (number / done) ** min(growth, _STEEPEST)
            seconds += moves * min(trend, stage.moves / now.moves) * stage.seconds_each
            memory = max(memory, _bytes_held(stage, states * min(trend, stage.states / states_then)))
        return moves * now.seconds_each + seconds / 2, memory / 2


def _bytes_held(stage: Stage, states: float) -> float:
    """Bytes for the states before and after a turn."""
    return 2 * states * (_STATE_BYTES + len(stage.registers) * _REGISTER_BYTES + stage.bits / 16)


def _foresee_states(stage: Stage, states: int, share_done: float) -> None:
    # New states turn up ever more rarely, so assume half the present rate.
    limits.foresee(0, _bytes_held(stage, max(states, states / share_done / 2)))


def _batches(lengths: list[int]) -> list[slice]:
    """Runs of states with a bounded number of moves between them, so that the columns stay short."""
    batches = []
    start = passed = 0
    if sum(lengths) > _SWEEP_BATCH:
        for row, moves in enumerate(accumulate(lengths), 1):
            if moves - passed >= _SWEEP_BATCH:
                batches.append(slice(start, row))
                start, passed = row, moves
    if start < len(lengths):
        batches.append(slice(start, len(lengths)))
    return batches


def _move_vectors(
    states: States, targets: Iterable[Any], vectors: Iterable[int], shown: list[int], vector_step: packing.VectorStep
) -> None:
    """Add each vector to its target state, after its number of dice have shown the turn's faces."""
    if vector_step.axis.length > _LONG_VECTOR_BITS:
        # Long vectors that go to one state by one number of dice are added first, and moved once.
        together = _gather({}, zip(targets, shown), vectors)
        targets, shown = [target for target, _ in together], [count for _, count in together]
        vectors = together.values()
    _gather(states, targets, vector_step.moved(vectors, shown))
