"""A choice of some of the dice of a pool, told by their faces or by their pattern."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from exactdice import limits
from exactdice.design.policies.features import Feature
from exactdice.engine.games.decisions import Offer
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.output.document import Grid

_MOST_ROWS = 30
_LEAST_SHARE = 0.75  # A table whose commonest entries hold in fewer of the states is no guide.
_MOST_IN_ROW = 3
_PAIR_SECONDS = 1e-5

Dice = Counter[Any]
View = Callable[[Dice, Dice], Iterator[tuple[Any, str]]]  # From a pool and the dice taken, to rows and their entries.


def _by_face(held: Dice, kept: Dice) -> Iterator[tuple[Any, str]]:
    return ((face, {0: "none", copies: "all"}.get(kept[face], "some")) for face, copies in held.items())


def _pattern(dice: Dice) -> tuple[int, ...]:
    return tuple(sorted(dice.values(), reverse=True))


def _by_pattern(held: Dice, kept: Dice) -> Iterator[tuple[Any, str]]:
    yield _pattern(held), shown(_pattern(kept)) if kept else "none"


class _Tally(NamedTuple):
    header: list[str]
    rows: dict[Any, Counter[str]]

    @property
    def share(self) -> float:
        return sum([max(row.values()) for row in self.rows.values()]) / sum(map(Counter.total, self.rows.values()))


def _entry(row: Counter[str]) -> str:
    if len(row) == 1:
        return f"always {next(iter(row))}"
    entries = [f"{words} in {count:,}" for words, count in row.most_common(_MOST_IN_ROW)]
    return f"{', '.join(entries)} of {row.total():,} states"


def _tally(header: list[str], view: View, pairs: Sequence[tuple[Dice, Dice, int]]) -> _Tally:
    rows: dict[Any, Counter[str]] = {}
    for held, kept, count in pairs:
        for row, entry in view(held, kept):
            rows.setdefault(row, Counter())[entry] += count
    return _Tally(header, rows)


def kept_dice(features: Sequence[Feature], offers: Sequence[Offer], labels: Array, title: str) -> Grid | None:
    """None unless each option that is taken is a part of one pool, and the table says enough."""
    if not all(isinstance(offer.item, KnownPool) for offer in offers):
        return None
    loop, _, _ = offers[0].name.partition(" = ")
    for pool in [feature for feature in features if feature.is_pool and any(feature.values)]:
        keys, counts = np.unique(pool.ranks.astype(np.int64) * len(offers) + labels, return_counts=True)
        limits.spend(len(keys) * _PAIR_SECONDS)
        pairs = [
            (Counter(pool.values[key // len(offers)]), Counter(offers[key % len(offers)].item), count)
            for key, count in zip(keys.tolist(), counts.tolist())
        ]
        if not all(kept <= held for held, kept, _ in pairs):
            continue
        by_face = _tally(["face", "dice taken"], _by_face, pairs)
        by_pattern = _tally([f"pattern({pool.name})", f"pattern({loop})"], _by_pattern, pairs)
        tally = max(by_face, by_pattern, key=lambda tally: tally.share * (len(tally.rows) <= _MOST_ROWS))
        if tally.share >= _LEAST_SHARE and len(tally.rows) <= _MOST_ROWS:
            rows = [[shown(key), _entry(row)] for key, row in sorted(tally.rows.items())]
            return Grid(tally.header, rows, f"{title}: the dice of {pool.name} to take as {loop}", flush_left=(1,))
    return None
