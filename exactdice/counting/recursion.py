"""The table of ways, one die at a time."""

from collections.abc import Iterator

from exactdice import limits
from exactdice.algebra.counts import Counts, certain, combine, gather
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.rationals import plain
from exactdice.counting.partitions import Pattern, how_many


def totals_cost(dice: int, die: Die, outcomes: float) -> float:
    return dice * outcomes / 2 * die.sides * (3e-7 + 2 * limits.adding(dice * die.bits / 2))


def total_rows(dice: int, die: Die) -> Iterator[Counts]:
    """The ways of each total with 0, 1, ..., n dice: each row is the row before, moved by every face.

    >>> list(total_rows(2, Die(range(1, 3), None, 2)))[-1].ways
    {2: 1, 3: 2, 4: 1}
    """
    row, one = certain(0), die.counts()
    yield row
    for _ in range(dice):
        row = combine(row, one, lambda total, face: plain(total + face))
        yield row


def patterns_cost(dice: int, die: Die) -> float:
    return how_many(dice, die.sides, dice) * (dice / 4 + 1) * min(dice, die.sides) * 1e-6


def pattern_rows(dice: int, die: Die) -> Iterator[Counts]:
    """The ways of each pattern with 0, 1, ..., n dice: the next die joins a set, or starts one on a new face."""
    classes = weight_classes(die)

    def grown(state: tuple[Pattern, ...], ways: int) -> Iterator[tuple[tuple[Pattern, ...], int]]:
        for c, (weight, faces) in enumerate(classes):
            sets = state[c]
            for size in set(sets):
                i = sets.index(size)
                joined = (*sets[:i], size + 1, *sets[i + 1 :])
                yield (*state[:c], joined, *state[c + 1 :]), ways * weight * sets.count(size)
            if len(sets) < faces:
                yield (*state[:c], (*sets, 1), *state[c + 1 :]), ways * weight * (faces - len(sets))

    # Faces of unlike weight cannot stand in for each other, so each weight keeps its own pattern.
    states: dict[tuple[Pattern, ...], int] = {((),) * len(classes): 1}
    for rolled in range(dice + 1):
        if rolled:
            each = len(states) * (len(classes) + 4) * 1.5e-6
            limits.foresee(each * (dice - rolled), limits.storing(4 * len(states), 200 * len(classes)))
            limits.spend(each)
            states = gather(step for state, ways in states.items() for step in grown(state, ways))
        merged = ((tuple(sorted(sum(state, ()), reverse=True)), ways) for state, ways in states.items())
        yield Counts(gather(merged), die.total**rolled)
