"""Any value as an int64. A whole number stands for itself, and all else is numbered as it first comes up."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.engine.games.evaluation.arithmetic import NUMBER_TYPES
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.terms import Fail

WHOLE_LIMIT = 2**61  # Two whole numbers below it add up without overflow, to less than any other value's code.
_FIRST_CODE = 2**62
_VALUE_SECONDS = 4e-7
_VALUE_BYTES = 300


def are_whole(column: Array) -> bool:
    return bool(column.max(initial=0) < _FIRST_CODE)


class Codes:
    """
    >>> codes = Codes()
    >>> column = codes.encoded([3, (1, 2), 10**30, (1, 2)])
    >>> int(column[0]), bool(column[1] == column[3]), codes.decoded(column[:3]) == [3, (1, 2), 10**30]
    (3, True, True)
    """

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.by_type: dict[type, dict[Any, int]] = defaultdict(dict)  # A pool must not be taken for an equal tuple.

    @property
    def has_failures(self) -> bool:
        return Fail in self.by_type

    def code(self, value: Any) -> int:
        if type(value) in NUMBER_TYPES and value.denominator == 1:
            value = value.numerator
            if -WHOLE_LIMIT < value < WHOLE_LIMIT:
                return int(value)
        unused = _FIRST_CODE + len(self.values)
        # Python's hash of a fraction takes a modular inverse.
        key = value.as_integer_ratio() if type(value) is Fraction else value
        code = self.by_type[type(value)].setdefault(key, unused)
        if code == unused:
            self.values.append(value)
        return code

    def encoded(self, values: Iterable[Any]) -> Array:
        listed = list(values)
        limits.spend(len(listed) * _VALUE_SECONDS, len(self.values) * _VALUE_BYTES)
        if {int, bool}.issuperset(map(type, listed)) and max(map(abs, listed), default=0) < WHOLE_LIMIT:
            return np.array(listed, np.int64)
        return np.fromiter(map(self.code, listed), np.int64)

    def decoded(self, column: Array) -> list[Any]:
        codes: list[int] = column.tolist()
        if are_whole(column):
            return codes
        values = self.values
        return [code if code < _FIRST_CODE else values[code - _FIRST_CODE] for code in codes]
