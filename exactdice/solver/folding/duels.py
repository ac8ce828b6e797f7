"""Ranked dice against each other, as steps of the sweep.

Of two dice, the one that the sweep meets first is the higher or the lower. So a comparison needs no face to be
remembered, but only how many dice of each pool have shown so far.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from exactdice.algebra.counts import spacing
from exactdice.algebra.rationals import Number
from exactdice.counting.sweep.circuit import Sum, alone
from exactdice.counting.sweep.gates import Gate
from exactdice.counting.sweep.spreads import Spread
from exactdice.model.pools import Pool, window
from exactdice.solver.folding.probes import Duel, Rivalry

SpreadOf = Callable[[Pool], Spread]


def rivalry(probe: Rivalry, spread_of: SpreadOf) -> Sum:
    (die,) = probe.dice
    pool, rival = spread_of(probe.pool), spread_of(die.pool)
    circuit, found = pool.circuit, Sum()
    for place in pool.in_order():
        met = rival.scored_by_rank(probe.met_at(pool.faces[place]).marks(rival.faces))
        event = circuit.total(met)
        event.bound(0, 1)
        found.include(alone(circuit.choice(event, circuit.total(pool.count(place)), circuit.constant(0))))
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
                by_number = corrections.setdefault((first.pool, second.pool, first.number - second.number), {})
                by_number[second.number] = by_number.get(second.number, 0) + change
    for (earlier, later, ahead), by_number in corrections.items():
        found.include(_overtaken(spread_of(earlier), spread_of(later), ahead, by_number))
    return found


def _overtaken(first: Spread, second: Spread, ahead: int, worth: dict[int, Number]) -> Sum:
    """The worth of each die number q of `second` that is met after die number q + `ahead` of `first`."""
    circuit, last = first.circuit, max(worth)
    unit = spacing(worth.values()) or 1
    steps = [worth.get(number, 0) // unit for number in range(last + 1)]
    gain = partial(_worth_between, list(accumulate(steps)))
    least, most = sum([min(step, 0) for step in steps]), sum([max(step, 0) for step in steps])
    found = Sum()

    def numbered(dice: Sum, less: int = 0) -> Gate:
        return circuit.clamp(circuit.total(dice - Sum(None, less)), 0, last)

    before = circuit.constant(0)
    for place in second.in_order():
        face = second.faces[place]
        through = numbered(second.at_least(place) if circuit.descending else second.size - second.at_least(place + 1))
        gate = circuit.call(gain, [before, through, numbered(_met_before(first, face), ahead)], whole=True)
        gate.bound(least, most)
        found.include(alone(gate), unit)
        before = through
    return found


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
