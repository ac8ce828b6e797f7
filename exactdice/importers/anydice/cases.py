"""A call with dice where a function takes a number or a sequence. The function then runs once for each case."""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import Any

from exactdice import limits
from exactdice.engine.counting.sorted_rolls import sorted_rolls
from exactdice.importers.anydice.state import RunState
from exactdice.importers.anydice.values import DicePool, Mixture, Value, as_law


def _converted(kind: str, value: Value) -> Value:
    """An argument as its parameter takes it. Dice for `n` or `s` stay, to be split into cases."""
    if isinstance(value, DicePool) or kind == "?":
        return value
    if kind == "s":
        return (value,) if isinstance(value, int) else value
    if kind == "n" and isinstance(value, int):
        return value
    # The sum of a sequence is a die with one face, so the result of the call is a die too.
    return DicePool(as_law(value))


def _outcomes(kind: str, value: Value, highest_first: bool) -> Sequence[tuple[Value, int]]:
    """The values that a parameter takes, each with its ways."""
    if not isinstance(value, DicePool) or kind not in "ns":
        return [(value, 1)]
    if kind == "n":
        return sorted(value.total.ways.items())
    if value.is_empty:
        return []
    limits.check(value.count, limits.CELLS, "dice in a sequence")
    return sorted_rolls(value.count, value.die, descending=highest_first and value.count > 1)


def over_cases(
    kinds: str, arguments: list[Value], run: Callable[[Sequence[Any]], Value], seconds_each: float, state: RunState
) -> Value:
    """The result of a function, mixed over every combination of its arguments' outcomes.

    >>> from exactdice.importers.anydice.values import die_of
    >>> over_cases("nn", [die_of(2), die_of(2)], max, 0, RunState()).total.ways
    {1: 1, 2: 3}
    """
    values = list(map(_converted, kinds, arguments))
    if not any(kind in "ns" and isinstance(value, DicePool) for kind, value in zip(kinds, values)):
        limits.spend(seconds_each)
        return run(values)
    tables = [_outcomes(kind, value, state.highest_first) for kind, value in zip(kinds, values)]
    limits.spend(prod(map(len, tables)) * seconds_each)
    # In AnyDice the first parameter varies fastest, and in `product` the last. A program can see the order.
    outcomes, ways = [], []
    for table in reversed(tables):
        outcomes.append([outcome for outcome, _ in table])
        ways.append([count for _, count in table])
    mixture = Mixture()
    for case, weights in zip(product(*outcomes), product(*ways)):
        mixture.add(run(case[::-1]), prod(weights))
    return mixture.dice()
