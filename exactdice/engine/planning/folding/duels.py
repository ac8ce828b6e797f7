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
from exactdice.engine.counting.sweep.circuit import Circuit, LinearForm, alone
from exactdice.engine.counting.sweep.gates import Gate
from exactdice.engine.counting.sweep.spreads import Spread
from exactdice.engine.planning.folding.probes import Duel, Margin, Rivalry
from exactdice.engine.terms.pool_views import window
from exactdice.engine.terms.pools import Pool

SpreadOf = Callable[[Pool], Spread]


def rivalry(probe: Rivalry, spread_of: SpreadOf) -> LinearForm:
    """The dice on each face count if the rival die lies where that face compares rightly with it."""
    (die,) = probe.dice
    pool, rival = spread_of(probe.pool), spread_of(die.pool)
    circuit, total = pool.circuit, LinearForm()
    for place in pool.in_order():
        met = rival.scored_by_rank(probe.met_at(pool.faces[place]).marks(rival.faces))
        total.include(alone(circuit.only_if(met, circuit.total(pool.count(place)))))
    return total


class _Position(NamedTuple):
    """A ranked die, by its number among the dice of a pool in the order in which the sweep meets them, from 1."""

    pool: Pool
    number: int


class _Pairing(NamedTuple):
    """Each die number q of the second pool, with die number q + `ahead` of the first."""

    first: Pool
    second: Pool
    ahead: int


_Worths = dict[_Pairing, dict[int, Number]]  # What each pair adds, by its q, if its first die is met first.


def _position(die: Pool, descending: bool) -> _Position:
    base, skip, _ = window(die)
    if base.fewest != base.most:
        return _Position(die, 1)
    return _Position(base, skip + 1 if descending else base.fewest - skip)


def sum_of_duels(duels: Sequence[tuple[Number, Duel]], spread_of: SpreadOf) -> LinearForm:
    """Each duel counts as a tie, and that is corrected if one of its dice is met before the other."""
    total = LinearForm()
    corrections: _Worths = {}
    for factor, duel in duels:
        descending = spread_of(duel.dice[0].pool).circuit.descending
        left, right = (_position(die.pool, descending) for die in duel.dice)
        tie = duel.ranges.holds(0)
        total.offset += factor * tie
        lead = 1 if descending else -1  # The sign of left - right, if the left die is met first.
        for first, second, gap in ((left, right, lead), (right, left, -lead)):
            if change := factor * (duel.ranges.holds(gap) - tie):
                _add_worth(corrections, first, second, change)
    for (earlier, later, ahead), by_number in corrections.items():
        total.include(_overtaken(spread_of(earlier), spread_of(later), ahead, by_number))
    return total


class _Worth:
    """What each die of a pool is worth, by its number, as a gate that adds up a stretch of them."""

    def __init__(self, circuit: Circuit, by_number: dict[int, Number]) -> None:
        self.circuit, self.last = circuit, max(by_number)
        self.unit = spacing(by_number.values()) or 1
        steps = [by_number.get(number, 0) // self.unit for number in range(self.last + 1)]
        self.function = partial(_worth_between, list(accumulate(steps)))
        self.least, self.most = sum([min(step, 0) for step in steps]), sum([max(step, 0) for step in steps])

    def numbered(self, dice: LinearForm, less: int = 0) -> Gate:
        """A number of dice, less a constant, held within the numbers that have a worth."""
        return self.circuit.clamp(self.circuit.total(dice - LinearForm(None, less)), 0, self.last)

    def between(self, before: Gate, through: Gate, overtaken: Gate) -> LinearForm:
        gate = self.circuit.call(self.function, [before, through, overtaken], whole=True)
        gate.bound(self.least, self.most)
        total = LinearForm()
        total.include(alone(gate), self.unit)
        return total


def _overtaken(first: Spread, second: Spread, ahead: int, by_number: dict[int, Number]) -> LinearForm:
    """The worth of each die number q of `second` that is met after die number q + `ahead` of `first`."""
    circuit, total = first.circuit, LinearForm()
    worth = _Worth(circuit, by_number)
    before = circuit.constant(0)
    for place in second.in_order():
        through = worth.numbered(_met_through(second, place))
        overtaken = worth.numbered(_met_before(first, second.faces[place]), ahead)
        total.include(worth.between(before, through, overtaken))
        before = through
    return total


def sum_of_margins(margins: Sequence[tuple[Number, Margin]], spread_of: SpreadOf) -> LinearForm:
    """One die beats another by the gap below each face that it reaches and the other does not."""
    worths: _Worths = {}
    for factor, margin in margins:
        left, right = (_position(die.pool, descending=True) for die in margin.dice)
        for higher, lower, each in ((left, right, margin.ahead), (right, left, margin.behind)):
            if each:
                _add_worth(worths, higher, lower, factor * each)
    total = LinearForm()
    for (higher_pool, lower_pool, ahead), by_number in worths.items():
        high, low = spread_of(higher_pool), spread_of(lower_pool)
        worth = _Worth(high.circuit, by_number)
        last = high.circuit.constant(worth.last)
        for below, face in pairwise(sorted({*high.faces, *low.faces})):
            reached = worth.numbered(high.at_least(high.place_of(face)), ahead)
            matched = worth.numbered(low.at_least(low.place_of(face)))
            total.include(worth.between(matched, last, reached), face - below)
    return total


def _add_worth(worths: _Worths, first: _Position, second: _Position, worth: Number) -> None:
    by_number = worths.setdefault(_Pairing(first.pool, second.pool, first.number - second.number), {})
    by_number[second.number] = by_number.get(second.number, 0) + worth


def _met_through(spread: Spread, place: int) -> LinearForm:
    """The dice that the sweep has met once it is done with the face at this place."""
    if spread.circuit.descending:
        return spread.at_least(place)
    return spread.size - spread.at_least(place + 1)


def _met_before(spread: Spread, face: Any) -> LinearForm:
    """The dice that the sweep has met before it comes to a face, which need not be one of the pool's."""
    place = spread.place_of(face)
    if not spread.circuit.descending:
        return spread.size - spread.at_least(place)
    on_face = place < len(spread.faces) and spread.faces[place] == face
    return spread.at_least(place + 1 if on_face else place)


def _worth_between(sums: list[int], before: int, through: int, overtaken: int) -> int:
    """The worth of the dice after number `before`, up to both `through` and `overtaken`, from running sums of worths.

    Here the dice 1 to 3 are worth 1, 10 and 100. The dice 2 and 3 show the face, and 1 and 2 have been overtaken:

    >>> _worth_between([0, 1, 11, 111], before=1, through=3, overtaken=2)
    10
    """
    if overtaken <= before:
        return 0
    last = min(through, overtaken, len(sums) - 1)
    return sums[last] - sums[before] if last > before else 0
