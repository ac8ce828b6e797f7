"""Arrays that grow, and rows that are stretches of one flat array.

In a browser, NumPy's default integer has 32 bits. So a value or a key is always made as int64, while a count or a place
that goes to `repeat`, `bincount` or `reduceat` is an intp, which is all that they take there.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class GrowingArray:
    """New places hold 0. Memory is taken only as they are written to."""

    def __init__(self, dtype: DTypeLike = np.int64) -> None:
        self.room: Array = np.zeros(64, dtype)
        self.size = 0

    def __len__(self) -> int:
        return self.size

    @property
    def values(self) -> Array:
        return self.room[: self.size]

    def lengthen(self, more: int) -> None:
        if self.size + more > len(self.room):
            larger = np.zeros(2 * (self.size + more), self.room.dtype)
            larger[: self.size] = self.values
            self.room = larger
        self.size += more

    def extend(self, values: Array) -> None:
        start = self.size
        self.lengthen(len(values))
        self.room[start : self.size] = values


def as_places(numbers: Array) -> Array:
    return numbers.astype(np.intp, copy=False)


def firsts_of(counts: Array) -> Array:
    """Where each stretch starts, if they lie one after the other.

    >>> firsts_of(np.array([2, 1, 3])).tolist()
    [0, 2, 3]
    """
    firsts: Array = np.cumsum(counts, dtype=np.intp) - as_places(counts)
    return firsts


def stretches(starts: Array, counts: Array) -> Array:
    """Every place in some stretches.

    >>> stretches(np.array([10, 4]), np.array([2, 3])).tolist()
    [10, 11, 4, 5, 6]
    """
    places = np.repeat(starts - firsts_of(counts), as_places(counts))
    places += np.arange(len(places))
    return places
