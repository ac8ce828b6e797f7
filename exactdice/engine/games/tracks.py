"""Several rounds of a game whose states lie on a track, as hit points do.

Most states of a track have the same moves: so many ways to stay, so many to go one on. Such a move is a *diagonal* of
the transition matrix. With the ways of all states as slots of one integer, a diagonal is a mask, a product and a shift.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from exactdice import limits
from exactdice.algebra.integers import big, pack, unpack

_MOVE_SECONDS = 1.2e-7  # To make one move by itself, apart from the length of its numbers.
_PACKED_SLOT_SECONDS = 4e-7


def along_track(
    now: Mapping[int, int], moves: Mapping[int, Sequence[tuple[int, int]]], rounds: int, bits: int
) -> dict[int, int] | None:
    """The ways of each state after some rounds, which must have at most so many bits. None if it is no track.

    `moves` has the targets, with their ways, of every state that is met before the last round has been played.

    >>> ways = along_track({0: 1}, {state: [(state, 2), (state + 1, 1)] for state in range(99)}, 99, 160)
    >>> int(ways[99]), int(ways[98])
    (1, 198)
    """
    states = sorted({*moves, *[target for following in moves.values() for target, _ in following]})
    slots = {state: slot for slot, state in enumerate(states)}
    diagonals: dict[tuple[int, int], list[int]] = defaultdict(list)
    for state, following in moves.items():
        slot = slots[state]
        for target, ways in following:
            diagonals[slots[target] - slot, ways].append(slot)
    size = len(states) * bits
    packing = (len(diagonals) + 2) * len(states) * _PACKED_SLOT_SECONDS
    seconds = packing + rounds * len(diagonals) * 4 * limits.adding(size)
    if seconds > rounds * sum(map(len, moves.values())) * (_MOVE_SECONDS + limits.adding(bits)):
        return None
    limits.spend(seconds, (len(diagonals) + 4) * size / 8)
    steps = [(_mask(sources, bits), ways, distance * bits) for (distance, ways), sources in diagonals.items()]
    packed = pack([now.get(state, 0) for state in states], bits)
    for _ in range(rounds):
        after = big(0)
        for mask, ways, shift in steps:
            moved = (packed & mask) * ways
            after += moved << shift if shift >= 0 else moved >> -shift
        packed = after
    return {state: ways for state, ways in zip(states, unpack(packed, bits)) if ways}


def _mask(slots: Sequence[int], bits: int) -> int:
    marks = [0] * (max(slots) + 1)
    for slot in slots:
        marks[slot] = 1
    ones = pack(marks, bits)
    return (ones << bits) - ones
