"""The sum or the highest of one score for each face, which depends on how many dice or cards show that face.

The only state is the number of items used. Its ways are one integer with a slot for each result, so that a score is
one shift of that integer for a sum, and one mask for a maximum.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from math import comb, gcd, log2
from operator import add, and_, lshift, mul, sub
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, choose, power, unpack

_MOVE_SECONDS = 3e-7  # To take the ways of one number of items to another, apart from the arithmetic.
_SLOT_SECONDS = 2e-7  # To unpack one slot.


class Shown(NamedTuple):
    """So many dice with these weights of their faces, or so many cards of a deck with these copies."""

    items: int
    weights: Sequence[int]
    are_cards: bool

    def most_on(self, weight: int) -> int:
        """The most items that can show a face of this weight."""
        return min(self.items, weight) if self.are_cards else self.items

    def total(self) -> int:
        weight = sum(self.weights)
        return choose(weight, self.items) if self.are_cards else power(big(weight), self.items)


Scores = Sequence[Sequence[int]]  # For each face, its score when 0, 1, 2, ... items show it.


def price(shown: Shown, slots: int) -> costs.Price:
    """The price of a sum or a maximum with so many possible results."""
    slot_bits = shown.items * log2(sum(shown.weights)) + 1
    bits = slots * slot_bits
    # The first face starts from one state, and the last ends in one.
    moves = (shown.items + 1) * (2 + sum([shown.most_on(weight) / 2 + 1 for weight in shown.weights[1:-1]]))
    each = _MOVE_SECONDS + limits.adding(bits) + limits.multiplying(bits / 2, slot_bits / 4)
    return moves * each + slots * _SLOT_SECONDS, limits.storing(2 * (shown.items + 1), bits)


def _gains(scores: Scores) -> tuple[list[list[int]], int]:
    """The scores above each face's lowest, in the largest unit that keeps them whole; and that unit."""
    above = [list(map(sub, table, repeat(min(table)))) for table in scores]
    unit = gcd(*[gcd(*table) for table in above]) or 1
    return [[gain // unit for gain in table] for table in above], unit


def slots_of_sum(items: int, scores: Scores) -> int:
    """A bound on the slots that `summed` needs: no item adds more than the best gain per item."""
    gains, _ = _gains(scores)
    by_items = max([gain * items // number for table in gains for number, gain in enumerate(table) if number])
    return min(sum(map(max, gains)), sum([table[0] for table in gains]) + by_items) + 1


def summed(shown: Shown, scores: Scores) -> Counts:
    """The law of the sum of the faces' scores. Here a pair of two d3 scores its face:

    >>> summed(Shown(2, [1, 1, 1], False), [[0, 0, 1], [0, 0, 2], [0, 0, 3]]).ways == {0: 6, 1: 1, 2: 1, 3: 1}
    True
    """
    total = shown.total()
    slot = total.bit_length()
    gains, unit = _gains(scores)
    # The integers stay short for longer if the small gains come first.
    faces = sorted(zip(shown.weights, gains), key=lambda face: max(face[1]))
    shifts = [(weight, [gain * slot for gain in table]) for weight, table in faces]
    by_gain = unpack(_dealt(shown, big(1), lshift, shifts), slot)
    lowest = sum(map(min, scores))
    return Counts({lowest + gain * unit: ways for gain, ways in enumerate(by_gain) if ways}, total)


def highest(shown: Shown, scores: Scores) -> Counts:
    """The law of the highest score, where scores are from 0 up. Here it is the largest set of two cards out of five:

    >>> highest(Shown(2, [2, 3], True), [[0, 1, 2], [0, 1, 2]]).ways == {1: 6, 2: 4}
    True
    """
    total = shown.total()
    slot = total.bit_length()
    top = max(map(max, scores))
    # Slot i holds the ways in which no score passes top - i, so a score clears the slots past its own.
    masks = [(big(1) << (top - score + 1) * slot) - 1 for score in range(top + 1)]
    one_in_each = masks[0] // masks[top]
    faces = [(weight, [masks[score] for score in table]) for weight, table in zip(shown.weights, scores)]
    at_most = unpack(_dealt(shown, one_in_each, and_, faces), slot)
    exactly = map(sub, at_most, [*at_most[1:], 0])
    return Counts({top - place: ways for place, ways in enumerate(exactly) if ways}, total)


def _dealt(shown: Shown, start: int, scored: Callable[[int, int], int], faces: list[tuple[int, list[int]]]) -> int:
    """The ways once all items have a face. Each face has its weight, and what `scored` takes for each number of items.

    Ways that can be completed never pass the total, so no slot that matters runs over into the next.
    """
    items = shown.items
    *earlier, (last_weight, last_operands) = faces
    picks: dict[int, list[int]] = {}  # For each number of dice: the ways to pick them, by the dice already used.
    by_used = [start]
    for weight, operands in earlier:
        after = [0] * min(len(by_used) + len(operands) - 1, items + 1)
        for number, operand in enumerate(operands):
            states = min(len(by_used), items + 1 - number)
            factors: Iterable[int]
            if shown.are_cards:
                factors = repeat(choose(weight, number))
            else:
                if len(picks.get(number, ())) < states:
                    picks[number] = [comb(items - used, number) for used in range(states)]
                factors = picks[number]
                if weight > 1:
                    factors = map(mul, factors, repeat(power(big(weight), number)))
            moved = map(scored, map(mul, by_used, factors), repeat(operand))
            after[number : number + states] = map(add, after[number : number + states], moved)
        by_used = after
    ways = big(0)
    for number, operand in enumerate(last_operands):
        if items - number < len(by_used):
            factor = choose(last_weight, number) if shown.are_cards else power(big(last_weight), number)
            ways += scored(by_used[items - number] * factor, operand)
    return ways
