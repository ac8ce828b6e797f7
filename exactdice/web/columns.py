"""One column of a sheet. A cell is written only when it is looked at, since reducing its fraction may be dear."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import fraction
from exactdice.engine.bounds.proved import Value
from exactdice.output.document import IMPOSSIBLE, Figure
from exactdice.output.numbers import share
from exactdice.output.proved_answers import height_of
from exactdice.output.tables import cell_of

_CELL_SECONDS = 5e-6
_WRITTEN_PRODUCTS = 10  # Writing a long number takes about so many products of its length.
_DRAWN_BITS = 900  # A float holds a number of this length.
_LARGEST_DRAWN = 10**300

Height = float | None  # Only for drawing. None is for what cannot happen, or cannot be drawn.


class WaysColumn(NamedTuple):
    """Chances as ways out of one total."""

    name: str
    ways: Sequence[int]
    total: int

    @staticmethod
    def of(name: str, law: Counts, outcomes: Sequence[Any], show: str) -> "WaysColumn":
        """The outcomes are in order, and those of the law are among them.

        >>> WaysColumn.of("", Counts({1: 1, 3: 3}, 4), [1, 2, 3], "at-least").ways
        [4, 3, 3]
        """
        ways = [law.ways.get(outcome, 0) for outcome in outcomes]
        if show != "exactly":
            limits.spend(len(ways) * limits.adding(law.bits), limits.storing(len(ways), law.bits))
            ways = list(accumulate(ways)) if show == "at-most" else list(accumulate(ways[::-1]))[::-1]
        return WaysColumn(name, ways, law.total)

    @property
    def bits(self) -> int:
        return self.total.bit_length()

    def value(self, row: int) -> Value | None:
        limits.spend(limits.reducing(self.bits))
        return fraction(self.ways[row], self.total)

    def cell(self, row: int, style: str) -> Figure:
        limits.spend(_CELL_SECONDS + 4 * limits.adding(self.bits))
        if style == "percent":
            return Figure(share(self.ways[row], self.total, 2, True)) if self.ways[row] else IMPOSSIBLE
        limits.spend(limits.reducing(self.bits) + _WRITTEN_PRODUCTS * limits.multiplying(self.bits, self.bits))
        return cell_of(fraction(self.ways[row], self.total), style, None, True)

    def heights(self) -> list[Height]:
        spare_bits = max(0, self.bits - _DRAWN_BITS)
        total = float(self.total >> spare_bits)
        return [float(ways >> spare_bits) / total if ways else None for ways in self.ways]


class ValuesColumn(NamedTuple):
    """Exact or proved numbers. None stands where a question was not asked."""

    name: str
    values: Sequence[Value | None]
    is_chance: bool = True

    @property
    def bits(self) -> int:
        exact = [value for value in self.values if isinstance(value, Fraction | int)]
        return max([value.numerator.bit_length() + value.denominator.bit_length() for value in exact], default=0)

    def value(self, row: int) -> Value | None:
        return self.values[row]

    def cell(self, row: int, style: str) -> Figure:
        value = self.values[row]
        limits.spend(_CELL_SECONDS)
        return Figure("") if value is None else cell_of(value, style, None, self.is_chance)

    def heights(self) -> list[Height]:
        heights = [None if value is None else height_of(value) for value in self.values]
        return [None if height is None or not abs(height) < _LARGEST_DRAWN else float(height) for height in heights]


Column = WaysColumn | ValuesColumn
