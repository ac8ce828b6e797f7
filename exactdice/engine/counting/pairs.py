"""Two pools compared pair by pair, highest with highest, as in Risk. Each pair scores for a win, a tie or a loss.

The faces are taken from the top down, and a state is how many dice of each pool have shown so far. A die loses its pair
exactly if its rival has shown on an earlier face, so nothing else need be remembered. The score rides along as a packed
polynomial. It starts as that of all ties, and each die that loses corrects it.
"""

from collections.abc import Sequence
from itertools import accumulate
from math import comb
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_coefficients
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, unpack

_MOVE_SECONDS = 3e-7

States = dict[tuple[int, int], int]  # By the dice shown of one pool and of the other.


class Side(NamedTuple):
    dice: int
    die: Die
    losses: Sequence[int]  # For each of its dice from the highest: what its losing adds to the score, beyond a tie.


def price(first: Side, second: Side) -> costs.Price:
    states = (first.dice + 1) * (second.dice + 1)
    moves = (first.die.sides + second.die.sides) * states * (first.dice + second.dice + 4) / 3
    slot = first.dice * first.die.bits + second.dice * second.die.bits
    bits = slot * (sum(map(abs, [*first.losses, *second.losses])) + 1)
    return moves * (_MOVE_SECONDS + limits.adding(bits)), limits.storing(3 * states, bits)


class _Turn:
    """One pool's dice on one face."""

    def __init__(self, side: Side, slot: int, weight: int, is_last: bool) -> None:
        self.shifts = [slot * score for score in accumulate(side.losses, initial=0)]
        self.moves = []  # By the dice shown so far: each number that can have shown after this face, with its ways.
        for shown in range(side.dice + 1):
            left = side.dice - shown
            fewest = left if is_last else 0  # The lowest face takes all the dice that are left.
            most = left if weight else 0  # The face may be one that only the other pool has.
            numbers = range(fewest, most + 1)
            self.moves.append([(shown + more, comb(left, more) * weight**more) for more in numbers])

    def taken(self, states: States, scoring: bool) -> States:
        """The states after it. This pool comes first in the keys that it takes, and second in those that it gives."""
        after: States = {}
        for (shown, rivals), packed in states.items():
            for through, ways in self.moves[shown]:
                moved = packed * ways
                if scoring and rivals > shown:
                    shift = self.shifts[min(through, rivals)] - self.shifts[shown]
                    moved = moved << shift if shift >= 0 else moved >> -shift
                after[rivals, through] = after.get((rivals, through), 0) + moved
        return after


def scores(first: Side, second: Side, all_ties: int) -> Counts:
    """The law of the score. Here the first pool gets 1 for each pair that it wins, as the attacker does in Risk:

    >>> d6 = Die(range(1, 7), None, 6)
    >>> law = scores(Side(3, d6, [0, 0, 0]), Side(2, d6, [1, 1]), all_ties=0)
    >>> {wins: int(ways) for wins, ways in law.ways.items()}
    {0: 2275, 1: 2611, 2: 2890}
    """
    limits.spend(*price(first, second))
    total = big(first.die.total) ** first.dice * big(second.die.total) ** second.dice
    slot = total.bit_length()
    room_below = -sum([min(change, 0) for change in (*first.losses, *second.losses)])
    states: States = {(0, 0): big(1) << room_below * slot}
    tables = first.die.table(), second.die.table()
    lowest_faces = min(tables[0]), min(tables[1])
    for face in sorted({*tables[0], *tables[1]}, reverse=True):
        mine, theirs = (
            _Turn(side, slot, table.get(face, 0), face == lowest)
            for side, table, lowest in zip((first, second), tables, lowest_faces)
        )
        # Only the pool that is behind can lose pairs on this face. It goes first, while its rivals are as they were.
        behind = {(shown, rivals): packed for (shown, rivals), packed in states.items() if shown < rivals}
        ahead = {(rivals, shown): packed for (shown, rivals), packed in states.items() if shown >= rivals}
        states = theirs.taken(mine.taken(behind, scoring=True), scoring=False)
        for (rivals, shown), packed in mine.taken(theirs.taken(ahead, scoring=True), scoring=False).items():
            states[shown, rivals] = states.get((shown, rivals), 0) + packed
    return from_coefficients(unpack(states[first.dice, second.dice], slot), all_ties - room_below, 1, total)
