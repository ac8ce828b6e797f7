"""The table of ways, one die at a time."""

from collections.abc import Iterator
from itertools import chain

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, certain, combine, gather
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.rationals import int_if_whole
from exactdice.engine.counting.partitions import Pattern, how_many

_PATTERN_TABLE_STEP = 1.5e-6  # Seconds to add one die to one pattern in one way.
_PATTERN_TABLE_BITS = 200  # The size of a state, for each weight of face.

# Faces of unlike weight cannot stand in for each other, so each weight keeps its own pattern.
_State = tuple[Pattern, ...]


def total_rows(dice: int, die: Die) -> Iterator[Counts]:
    """The ways of each total with 0, 1, ..., n dice: each row is the row before, moved by every face.

    >>> list(total_rows(2, Die(range(1, 3), None, 2)))[-1].ways
    {2: 1, 3: 2, 4: 1}
    """
    row, one_die = certain(0), die.counts()
    yield row
    for _ in range(dice):
        row = combine(row, one_die, lambda total, face: int_if_whole(total + face))
        yield row


def patterns_cost(dice: int, die: Die) -> float:
    """The seconds of `pattern_rows`."""
    return _price_of_patterns_table(dice, die.sides, how_many(dice, die.sides, dice))


def pattern_rows(dice: int, die: Die) -> Iterator[Counts]:
    """The ways of each pattern with 0, 1, ..., n dice: the next die joins a set, or starts one on a new face.

    >>> list(pattern_rows(2, Die(range(1, 7), None, 6)))[-1].ways
    {(2,): 6, (1, 1): 30}
    """
    classes = weight_classes(die)
    states: dict[_State, int] = {((),) * len(classes): 1}
    yield certain(())
    for rolled in range(1, dice + 1):
        seconds, memory = _price_of_patterns_table_row(len(states), len(classes))
        limits.foresee(seconds * (dice - rolled), memory)
        limits.spend(seconds)
        states = gather(grown for state, ways in states.items() for grown in _with_one_more(state, ways, classes))
        patterns = (tuple(sorted(chain.from_iterable(state), reverse=True)) for state in states)
        yield Counts(gather(zip(patterns, states.values())), die.total**rolled)


def _with_one_more(state: _State, ways: int, classes: list[tuple[int, int]]) -> Iterator[tuple[_State, int]]:
    """Each state to which one more die leads, with its ways."""
    for place, (weight, faces) in enumerate(classes):
        before, sets, after = state[:place], state[place], state[place + 1 :]
        for size in set(sets):
            # The first set of a size grows, so that the sizes stay in order.
            first = sets.index(size)
            joined = (*sets[:first], size + 1, *sets[first + 1 :])
            yield (*before, joined, *after), ways * weight * sets.count(size)
        if len(sets) < faces:
            yield (*before, (*sets, 1), *after), ways * weight * (faces - len(sets))


def _price_of_patterns_table(dice: int, sides: int, patterns: float) -> float:
    return patterns * (dice / 4 + 1) * min(dice, sides) * costs.PATTERN_PRODUCT


def _price_of_patterns_table_row(states: int, weights: int) -> costs.Price:
    return states * (weights + 4) * _PATTERN_TABLE_STEP, limits.storing(4 * states, _PATTERN_TABLE_BITS * weights)
