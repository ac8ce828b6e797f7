"""A hash table that looks up whole columns at once. NumPy has none that lasts from one call to the next."""

from collections.abc import Sequence

import numpy as np

from exactdice.engine.games.large.storage import Array, GrowingArray

_SPREAD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which scatters neighbouring keys evenly.
_LEAST_BITS = 12


class Index:
    """Numbers the distinct rows of some int64 columns, from 0 up. `keys` has the row for each number.

    >>> index = Index(2)
    >>> first = index.numbers([np.array([7, 7]), np.array([1, 1])])
    >>> first.tolist(), index.numbers([np.array([7, 7]), np.array([2, 1])]).tolist()
    ([0, 0], [1, 0])
    """

    def __init__(self, width: int) -> None:
        self.keys = [GrowingArray() for _ in range(width)]
        self.bits = _LEAST_BITS
        self.slots = np.zeros(1 << self.bits, np.int32)  # A number plus 1, or 0 if the slot is free.

    def __len__(self) -> int:
        return len(self.keys[0])

    def append(self, columns: Sequence[Array]) -> None:
        """Give some rows the next numbers, without looking whether they have one."""
        for keys, column in zip(self.keys, columns):
            keys.extend(column)

    def numbers(self, columns: Sequence[Array]) -> Array:
        """A row whose slot holds another key tries the next slot, so each round has fewer rows."""
        self._make_room(len(columns[0]))
        places = self._places(columns)
        all_numbers = numbers = self._numbers_at(places, columns)
        rows = None
        while True:
            differ = self.keys[0].room.take(numbers) != columns[0]
            for keys, column in zip(self.keys[1:], columns[1:]):
                differ |= keys.room.take(numbers) != column
            others = np.flatnonzero(differ)
            if not len(others):
                return all_numbers
            rows = others if rows is None else rows[others]
            columns = [column[others] for column in columns]
            places = (places[others] + 1) & (len(self.slots) - 1)
            numbers = all_numbers[rows] = self._numbers_at(places, columns)

    def _places(self, columns: Sequence[Array]) -> Array:
        mixed = columns[0].view(np.uint64) * _SPREAD
        for column in columns[1:]:
            mixed += column.view(np.uint64)
            mixed *= _SPREAD
        mixed >>= np.uint64(64 - self.bits)
        places: Array = mixed.view(np.int64)
        return places

    def _numbers_at(self, places: Array, columns: Sequence[Array]) -> Array:
        """Each free slot goes to one of the rows that want it, as a new key."""
        held = self.slots.take(places)
        if not held.all():
            wanting = np.flatnonzero(held == 0)
            free = places[wanting]
            self.slots[free] = wanting
            winners = wanting[self.slots[free] == wanting]
            self.slots[places[winners]] = np.arange(len(self) + 1, len(self) + 1 + len(winners))
            self.append([column[winners] for column in columns])
            held[wanting] = self.slots[free]
        numbers: Array = np.subtract(held, 1, dtype=np.int64)
        return numbers

    def _make_room(self, more: int) -> None:
        """At most a third of the slots are ever taken, so that few rows need a second round."""
        if 3 * (len(self) + more) <= len(self.slots):
            return
        self.bits = (5 * (len(self) + more)).bit_length()
        self.slots = np.zeros(1 << self.bits, np.int32)
        held = np.arange(1, len(self) + 1)
        places = self._places([keys.values for keys in self.keys])
        while len(held):
            are_free = self.slots[places] == 0
            self.slots[places[are_free]] = held[are_free]
            left = self.slots[places] != held
            held, places = held[left], (places[left] + 1) & (len(self.slots) - 1)
