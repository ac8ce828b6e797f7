"""Ranked dice against each other, as steps of the sweep.

Of two dice, the one that the sweep meets first is the higher or the lower. So a comparison needs no face to be
remembered, but only how many dice of each pool have shown so far.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from exactdice.algebra.counts import spacing
from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.circuit import Circuit, Sum, alone
from exactdice.engine.counting.sweep.gates import Gate
from exactdice.engine.counting.sweep.spreads import Spread
from exactdice.engine.planning.folding.probes import Duel, Margin, Rivalry
from exactdice.engine.terms.pools import Pool, window

SpreadOf = Callable[[Pool], Spread]


def rivalry(probe: Rivalry, spread_of: SpreadOf) -> Sum:
    (die,) = probe.dice
    pool, rival = spread_of(probe.pool), spread_of(die.pool)
    circuit, found = pool.circuit, Sum()
    for place in pool.in_order():
        met = rival.scored_by_rank(probe.met_at(pool.faces[place]).marks(rival.faces))
        found.include(alone(circuit.only_if(met, circuit.total(pool.count(place)))))
    return found


class _Place(NamedTuple):
    """A ranked die is the so-manyth of a pool that the sweep meets, from 1."""

    pool: Pool
    number: int


def _place(die: Pool, descending: bool) -> _Place:
    base, skip, _ = window(die)
    if base.fewest != base.most:
        return _Place(die, 1)
    return _Place(base, skip + 1 if descending else base.fewest - skip)


def sum_of(duels: Sequence[tuple[Number, Duel]], spread_of: SpreadOf) -> Sum:
    """Each duel counts as a tie, and that is corrected if one of its dice is met before the other."""
    found = Sum()
    corrections: dict[tuple[Pool, Pool, int], dict[int, Number]] = {}
    for factor, duel in duels:
        descending = spread_of(duel.dice[0].pool).circuit.descending
        left, right = (_place(die.pool, descending) for die in duel.dice)
        tie = duel.ranges.holds(0)
        found.offset += factor * tie
        lead = 1 if descending else -1
        for first, second, gap in ((left, right, lead), (right, left, -lead)):
            if change := factor * (duel.ranges.holds(gap) - tie):
                _note(corrections, first, second, change)
    for (earlier, later, ahead), by_number in corrections.items():
        found.include(_overtaken(spread_of(earlier), spread_of(later), ahead, by_number))
    return found


class _Worth:
    """What each die of a pool is worth, by its number, as a gate that adds up a stretch of them."""

    def __init__(self, circuit: Circuit, by_number: dict[int, Number]) -> None:
        self.circuit, self.last = circuit, max(by_number)
        self.unit = spacing(by_number.values()) or 1
        steps = [by_number.get(number, 0) // self.unit for number in range(self.last + 1)]
        self.function = partial(_worth_between, list(accumulate(steps)))
        self.least, self.most = sum([min(step, 0) for step in steps]), sum([max(step, 0) for step in steps])

    def numbered(self, dice: Sum, less: int = 0) -> Gate:
        return self.circuit.clamp(self.circuit.total(dice - Sum(None, less)), 0, self.last)

    def between(self, before: Gate, through: Gate, overtaken: Gate) -> Sum:
        gate = self.circuit.call(self.function, [before, through, overtaken], whole=True)
        gate.bound(self.least, self.most)
        found = Sum()
        found.include(alone(gate), self.unit)
        return found


def _overtaken(first: Spread, second: Spread, ahead: int, by_number: dict[int, Number]) -> Sum:
    """The worth of each die number q of `second` that is met after die number q + `ahead` of `first`."""
    circuit, found = first.circuit, Sum()
    worth = _Worth(circuit, by_number)
    before = circuit.constant(0)
    for place in second.in_order():
        met = second.at_least(place) if circuit.descending else second.size - second.at_least(place + 1)
        through = worth.numbered(met)
        found.include(worth.between(before, through, worth.numbered(_met_before(first, second.faces[place]), ahead)))
        before = through
    return found


def sum_of_margins(margins: Sequence[tuple[Number, Margin]], spread_of: SpreadOf) -> Sum:
    """One die beats another by the gap below each face that it reaches and the other does not."""
    worths: dict[tuple[Pool, Pool, int], dict[int, Number]] = {}
    for factor, margin in margins:
        left, right = (_place(die.pool, descending=True) for die in margin.dice)
        for higher, lower, each in ((left, right, margin.ahead), (right, left, margin.behind)):
            if each:
                _note(worths, higher, lower, factor * each)
    found = Sum()
    for (higher_pool, lower_pool, ahead), by_number in worths.items():
        high, low = spread_of(higher_pool), spread_of(lower_pool)
        worth = _Worth(high.circuit, by_number)
        last = high.circuit.constant(worth.last)
        for below, face in pairwise(sorted({*high.faces, *low.faces})):
            reached = worth.numbered(high.at_least(high.place_of(face)), ahead)
            found.include(worth.between(worth.numbered(low.at_least(low.place_of(face))), last, reached), face - below)
    return found


def _note(
    worths: dict[tuple[Pool, Pool, int], dict[int, Number]], first: _Place, second: _Place, worth: Number
) -> None:
    by_number = worths.setdefault((first.pool, second.pool, first.number - second.number), {})
    by_number[second.number] = by_number.get(second.number, 0) + worth


def _met_before(spread: Spread, face: Any) -> Sum:
    place = spread.place_of(face)
    if not spread.circuit.descending:
        return spread.size - spread.at_least(place)
    on_face = place < len(spread.faces) and spread.faces[place] == face
    return spread.at_least(place + 1 if on_face else place)


def _worth_between(sums: list[int], before: int, through: int, overtaken: int) -> int:
    """The dice after number `before` and up to `through` show this face; those up to `overtaken` are too late."""
    if overtaken <= before:
        return 0
    last = min(through, overtaken, len(sums) - 1)
    return sums[last] - sums[before] if last > before else 0
