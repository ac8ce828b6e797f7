"""Outcomes that are not numbers, as the engine holds them.

The counting sorts faces, so all outcomes have one order inside it: the numbers, then tuples, and then infinity.
"""

from collections.abc import Iterable
from math import inf
from typing import Any, NoReturn, Self


class Marked(tuple[Any, ...]):
    """A tuple that starts with the name of its kind, so that it equals nothing of another kind and hashes quickly."""

    __slots__ = ()

    def __lt__(self, other: Any) -> bool:
        return tuple.__lt__(self, other) if isinstance(other, Marked) else bool(other == inf)

    def __gt__(self, other: Any) -> bool:
        return tuple.__gt__(self, other) if isinstance(other, Marked) else bool(other != inf)

    def __le__(self, other: Any) -> bool:
        return not self > other

    def __ge__(self, other: Any) -> bool:
        return not self < other

    def _no_arithmetic(self, other: object) -> NoReturn:
        raise TypeError("an outcome that is not a number has no arithmetic")

    __add__ = __radd__ = __mul__ = __rmul__ = _no_arithmetic


class Tuple(Marked):
    """Tuples sort by their first member, then by the next.

    >>> Tuple.of([2, 1]) > Tuple.of([1, 5]) > 100
    True
    """

    __slots__ = ()

    @classmethod
    def of(cls, members: Iterable[Any]) -> Self:
        return cls(("tuple", *members))

    @property
    def members(self) -> tuple[Any, ...]:
        return self[1:]
