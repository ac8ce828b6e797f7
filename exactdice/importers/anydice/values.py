"""AnyDice's values. A number is an int and a sequence a tuple; dice are a pool of like dice."""

from collections import Counter
from functools import cached_property
from math import gcd, lcm

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.engine.counting import order, sums

_MIXED_OUTCOME = 2e-7  # Seconds to add one outcome of a case to a mixture.
_MOST_PRICED_SIDES = 10**30  # More are past every limit, and may be too many for a float.

EMPTY_DIE = Counts({}, 1)  # `d{}`, which has no outcome.


class ProgramError(Exception):
    """A mistake in a program. The interpreter adds its place in the text."""


class DicePool:
    """So many like dice. A single die is a pool of one."""

    def __init__(self, one_die: Counts, count: int = 1) -> None:
        self.one_die, self.count = one_die, count
        self.is_empty = not one_die.ways

    @cached_property
    def die(self) -> Die:
        return weighted(self.one_die.ways)

    @cached_property
    def total(self) -> Counts:
        if self.count == 1 or self.is_empty:
            return self.one_die
        limits.spend(*sums.total_cost(self.count, self.die))
        return sums.total(self.count, self.die)

    def negated(self) -> "DicePool":
        return DicePool(self.one_die.scaled(-1), self.count)

    def highest(self, kept: int) -> Counts:
        """The distribution of the total of the highest dice, by the cheaper of the engine's two methods."""
        if kept >= self.count or self.is_empty:
            return self.total
        if kept <= 0:
            return Counts({0: 1}, 1)
        keeping = order.cost(self.count, self.die, kept)
        dropping = order.dropping_cost(self.count, self.die, self.count - kept)
        limits.spend(*min(keeping, dropping))
        if keeping <= dropping:
            return order.keep_highest(self.count, self.die, kept)
        return order.drop_lowest(self.count, self.die, self.count - kept)

    def lowest(self, kept: int) -> Counts:
        return self.negated().highest(kept).scaled(-1)


Value = int | tuple[int, ...] | DicePool


def as_number(value: int | tuple[int, ...]) -> int:
    return value if isinstance(value, int) else sum(value)


def as_law(value: Value) -> Counts:
    """The distribution of a value's total."""
    return value.total if isinstance(value, DicePool) else Counts({as_number(value): 1}, 1)


def die_of(value: Value) -> DicePool:
    """The die that `d` makes of a value: a number gives its sides, and a sequence its faces."""
    if isinstance(value, DicePool):
        return value
    if isinstance(value, tuple):
        return DicePool(Counts(dict(Counter(value)), len(value)) if value else EMPTY_DIE)
    sides = min(abs(value), _MOST_PRICED_SIDES)
    seconds = sides * costs.LISTED_FACE if sides < _MOST_PRICED_SIDES else float(sides)
    limits.spend(seconds, limits.storing(sides, 0))
    if value == 0:
        return DicePool(Counts({0: 1}, 1))
    faces = range(1, value + 1) if value > 0 else range(value, 0)
    return DicePool(Counts(dict.fromkeys(faces, 1), len(faces)))


def rolled(count: Value, sides: Value) -> DicePool:
    """`count d sides`. A negative count negates the dice."""
    dice = die_of(sides)
    if isinstance(count, DicePool):
        mixture = Mixture()
        for number, ways in count.total.ways.items():
            mixture.add(rolled(number, dice), ways)
        return mixture.dice()
    number = as_number(count)
    if number == 0 and not dice.is_empty:
        return die_of(0)  # It is one die that shows 0, and no empty pool.
    if abs(number) != 1:
        dice = DicePool(dice.total, abs(number))
    return dice.negated() if number < 0 else dice


class Mixture:
    """The weighted results of cases. A case with the empty die is dropped, and the others are rescaled.

    >>> mixture = Mixture()
    >>> mixture.add(0, weight=1)
    >>> mixture.add(die_of(2), weight=2)
    >>> mixture.add(DicePool(EMPTY_DIE), weight=5)
    >>> mixture.dice().total.ways
    {0: 1, 1: 1, 2: 1}
    """

    def __init__(self) -> None:
        # Cases are added up by their denominators, so that each sum is rescaled only once, at the end.
        self.by_total: dict[int, dict[int, int]] = {1: {}}

    def add(self, value: Value, weight: int) -> None:
        if isinstance(value, DicePool):
            law = value.total
            limits.spend(len(law.ways) * (_MIXED_OUTCOME + limits.adding(law.bits)))
            table = self.by_total.setdefault(law.total, {})
            for outcome, ways in law.ways.items():
                table[outcome] = table.get(outcome, 0) + ways * weight
        else:
            table, outcome = self.by_total[1], as_number(value)
            table[outcome] = table.get(outcome, 0) + weight

    def dice(self) -> DicePool:
        common, ways = lcm(*self.by_total), Counter[int]()
        for total, table in self.by_total.items():
            limits.spend(len(table) * limits.reducing(common.bit_length()))
            scale = common // total
            for outcome, count in table.items():
                ways[outcome] += count * scale
        if not ways:
            return DicePool(EMPTY_DIE)
        shared = gcd(*ways.values())
        return DicePool(
            Counts({outcome: count // shared for outcome, count in ways.items()}, sum(ways.values()) // shared)
        )
