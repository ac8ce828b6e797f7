"""AnyDice's built-in functions."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import counts
from exactdice.importers.anydice.dice import Dice, Mixture, Value, as_law
from exactdice.importers.anydice.operators import applied, selected
from exactdice.importers.anydice.tree import Signature


@dataclass
class Settings:
    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10
    notes: dict[str, None] = field(default_factory=dict)


class BuiltIn(NamedTuple):
    kinds: str
    run: Callable[..., Value]  # It takes the settings first.


def _members(value: Value) -> tuple[int, ...]:
    assert not isinstance(value, Dice)
    return (value,) if isinstance(value, int) else value


def _count(settings: Settings, wanted: tuple[int, ...], within: Value) -> Value:
    if not isinstance(within, Dice):
        return sum(map(_members(within).count, wanted))
    # Each die scores by itself, so no roll is listed.
    return Dice(Dice(within.one.mapped(Counter(wanted).__getitem__), within.count).total)


def _contains(settings: Settings, within: Value, wanted: int) -> Value:
    return applied(">", _count(settings, (wanted,), within), 0)


def _explode(settings: Settings, dice: Dice) -> Value:
    law = found = dice.total
    if not law.ways:
        return dice
    top = max(law.ways)
    for _ in range(settings.explode_depth):
        mixture = Mixture()
        limits.spend(len(law.ways) * 1e-6)
        for outcome, ways in law.ways.items():
            mixture.add(Dice(found.scaled(1, top)) if outcome == top else outcome, ways)
        found = mixture.dice().total
    settings.notes[f'`explode` was cut off at "explode depth" {settings.explode_depth}, as in AnyDice'] = None
    return Dice(found)


def _middle(settings: Settings, kept: int, dice: Dice) -> Value:
    first = 1 + max(dice.count - kept, 0) // 2
    return selected(tuple(range(first, first + min(kept, dice.count))), dice, highest_first=True)


def _extreme(highest: bool) -> Callable[..., Value]:
    def run(settings: Settings, one: Value, other: Value) -> Value:
        left, right = as_law(one), as_law(other)
        if not left.ways or not right.ways:
            return Dice(right if left.ways else left)
        found = counts.extreme(left, right, highest)
        return Dice(found) if isinstance(one, Dice) or isinstance(other, Dice) else int(next(iter(found.ways)))

    return run


def _of_two_pools(highest: bool) -> Callable[..., Value]:
    def run(settings: Settings, kept: int, one: tuple[int, ...], other: tuple[int, ...]) -> Value:
        return sum(sorted(one + other, reverse=highest)[: max(kept, 0)])

    return run


def _maximum(settings: Settings, dice: Dice) -> Any:
    return max(dice.total.ways, default=0)


_BY_WORDS = {
    "absolute ?": BuiltIn("n", lambda _, number: abs(number)),
    "? contains ?": BuiltIn("?n", _contains),
    "count ? in ?": BuiltIn("s?", _count),
    "explode ?": BuiltIn("d", _explode),
    "highest ? of ?": BuiltIn("nd", lambda _, kept, dice: Dice(dice.highest(kept))),
    "lowest ? of ?": BuiltIn("nd", lambda _, kept, dice: Dice(dice.lowest(kept))),
    "middle ? of ?": BuiltIn("nd", _middle),
    "highest of ? and ?": BuiltIn("??", _extreme(highest=True)),
    "lowest of ? and ?": BuiltIn("??", _extreme(highest=False)),
    "highest ? of ? and ?": BuiltIn("nss", _of_two_pools(highest=True)),
    "lowest ? of ? and ?": BuiltIn("nss", _of_two_pools(highest=False)),
    "maximum of ?": BuiltIn("d", _maximum),
    "reverse ?": BuiltIn("s", lambda _, members: members[::-1]),
    "sort ?": BuiltIn("s", lambda settings, members: tuple(sorted(members, reverse=settings.highest_first))),
}
LIBRARY: dict[Signature, BuiltIn] = {tuple(words.split()): own for words, own in _BY_WORDS.items()}
