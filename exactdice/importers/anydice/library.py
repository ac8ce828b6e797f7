"""AnyDice's built-in functions."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import counts
from exactdice.importers.anydice.operators import applied
from exactdice.importers.anydice.state import RunState
from exactdice.importers.anydice.tree import Signature
from exactdice.importers.anydice.values import DicePool, Mixture, Value, as_law

_EXPLODED_OUTCOME = 1e-6  # Seconds for each outcome of the die, at each depth.


class BuiltIn(NamedTuple):
    kinds: str  # As in `tree.FunctionDefinition`.
    run: Callable[..., Value]  # It takes the state of the run first.


def _members(value: Value) -> tuple[int, ...]:
    assert not isinstance(value, DicePool)
    return (value,) if isinstance(value, int) else value


def _count(state: RunState, wanted: tuple[int, ...], within: Value) -> Value:
    if not isinstance(within, DicePool):
        return sum(map(_members(within).count, wanted))
    # Each die scores by itself, so no roll is listed.
    scores = within.one_die.mapped(Counter(wanted).__getitem__)
    return DicePool(DicePool(scores, within.count).total)


def _contains(state: RunState, within: Value, wanted: int) -> Value:
    return applied(">", _count(state, (wanted,), within), 0)


def _explode(state: RunState, dice: DicePool) -> Value:
    """The highest total is rolled again and added, up to the depth. Each round puts one more roll in front."""
    law = exploded = dice.total
    if not law.ways:
        return dice
    top = max(law.ways)
    for _ in range(state.explode_depth):
        mixture = Mixture()
        limits.spend(len(law.ways) * _EXPLODED_OUTCOME)
        for outcome, ways in law.ways.items():
            mixture.add(DicePool(exploded.scaled(1, top)) if outcome == top else outcome, ways)
        exploded = mixture.dice().total
    state.notes[f'`explode` was cut off at "explode depth" {state.explode_depth}, as in AnyDice'] = None
    return DicePool(exploded)


def _middle(state: RunState, kept: int, dice: DicePool) -> Value:
    first = 1 + max(dice.count - kept, 0) // 2
    return DicePool(state.rank_totals.of(dice, range(first, first + min(kept, dice.count))))


def _extreme(highest: bool) -> Callable[..., Value]:
    def run(state: RunState, one: Value, other: Value) -> Value:
        left, right = as_law(one), as_law(other)
        if not left.ways or not right.ways:
            return DicePool(right if left.ways else left)
        best = counts.extreme(left, right, highest)
        if isinstance(one, DicePool) or isinstance(other, DicePool):
            return DicePool(best)
        [number] = best.ways
        return int(number)

    return run


def _of_two_pools(highest: bool) -> Callable[..., Value]:
    def run(state: RunState, kept: int, one: tuple[int, ...], other: tuple[int, ...]) -> Value:
        return sum(sorted(one + other, reverse=highest)[: max(kept, 0)])

    return run


def _maximum(state: RunState, dice: DicePool) -> Any:
    return max(dice.total.ways, default=0)


_BY_WORDS = {
    "absolute ?": BuiltIn("n", lambda _, number: abs(number)),
    "? contains ?": BuiltIn("?n", _contains),
    "count ? in ?": BuiltIn("s?", _count),
    "explode ?": BuiltIn("d", _explode),
    "highest ? of ?": BuiltIn("nd", lambda _, kept, dice: DicePool(dice.highest(kept))),
    "lowest ? of ?": BuiltIn("nd", lambda _, kept, dice: DicePool(dice.lowest(kept))),
    "middle ? of ?": BuiltIn("nd", _middle),
    "highest of ? and ?": BuiltIn("??", _extreme(highest=True)),
    "lowest of ? and ?": BuiltIn("??", _extreme(highest=False)),
    "highest ? of ? and ?": BuiltIn("nss", _of_two_pools(highest=True)),
    "lowest ? of ? and ?": BuiltIn("nss", _of_two_pools(highest=False)),
    "maximum of ?": BuiltIn("d", _maximum),
    "reverse ?": BuiltIn("s", lambda _, members: members[::-1]),
    "sort ?": BuiltIn("s", lambda state, members: tuple(sorted(members, reverse=state.highest_first))),
}
LIBRARY: dict[Signature, BuiltIn] = {tuple(words.split()): built_in for words, built_in in _BY_WORDS.items()}
