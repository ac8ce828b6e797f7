"""What a player can see of a state, and how little of it is enough to tell the choice."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.algebra.outcomes import NUMBER, Tuple, sort_of
from exactdice.engine.games.choice_tables import ranked
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.known_pools import KnownPool

_FEW_FACES = 3  # A pool with no more is best told by its counts alone.
_MOST_FACES = 16  # A pool with more is not counted face by face.
_MOST_MEMBERS = 8
_VALUE_SECONDS = 1.5e-6
ROW_SECONDS = 2e-8


def _is_number(value: Any) -> bool:
    return not isinstance(value, KnownPool) and sort_of(value) == NUMBER


class Feature:
    """A name, or a function of one such as `size(cup)`. Each state has the rank of its value among the `values`."""

    def __init__(self, title: str, name: str, values: list[Any], ranks: Array) -> None:
        self.title, self.name, self.values, self.ranks = title, name, values, ranks

    @cached_property
    def is_number(self) -> bool:
        return all(map(_is_number, self.values))

    @cached_property
    def is_pool(self) -> bool:
        return all(isinstance(value, KnownPool) for value in self.values)

    def _mapped(self, title: str, function: Callable[[Any], Any]) -> "Feature":
        limits.spend(len(self.values) * _VALUE_SECONDS + len(self.ranks) * ROW_SECONDS)
        results = list(map(function, self.values))
        distinct = list(dict.fromkeys(results))
        values, ranks = ranked(distinct)
        rank_of = dict(zip(distinct, ranks.tolist()))
        return Feature(title, self.name, values, np.array(list(map(rank_of.__getitem__, results)))[self.ranks])

    def _functions(self) -> Iterator[tuple[str, Callable[[Any], Any]]]:
        name = self.name
        if self.is_pool:
            yield f"size({name})", len
            faces = sorted(set().union(*self.values))
            if len(faces) > _FEW_FACES:
                yield f"distinct({name})", _distinct
            if len(faces) > _FEW_FACES and all(map(_is_number, faces)):
                yield f"sum({name})", sum
                if all(self.values):
                    yield from [(f"max({name})", max), (f"min({name})", min)]
            for face in faces if len(faces) <= _MOST_FACES else ():
                yield f"count({name}, {shown(face)})", partial(_count, face)
        elif all(type(value) is Tuple for value in self.values):
            for place in range(min(_MOST_MEMBERS, *[len(value.members) for value in self.values])):
                yield f"member {place + 1} of {name}", partial(_member, place)

    @cached_property
    def parts(self) -> list["Feature"]:
        """The counts and sums of a pool, or the members of a tuple, as far as they vary."""
        parts = [self._mapped(title, function) for title, function in self._functions()]
        return [part for part in parts if len(part.values) > 1]


def _count(face: Any, pool: KnownPool) -> int:
    return pool.count(face)


def _distinct(pool: KnownPool) -> int:
    return len(set(pool))


def _member(place: int, value: Tuple) -> Any:
    return value.members[place]


def groups_of(features: Sequence[Feature], size: int, rows: Array | slice = slice(None)) -> tuple[Array, int]:
    """A number for each row, which rises with its values of the features, and a bound on those numbers."""
    groups, bound = np.zeros(size, np.int64), 1
    for feature in features:
        limits.spend(size * ROW_SECONDS)
        groups = np.multiply(groups, len(feature.values), dtype=np.int64) + feature.ranks[rows]
        bound *= len(feature.values)
        if bound > 16 * size:
            distinct, groups = np.unique(groups, return_inverse=True)
            bound = len(distinct)
    return groups, bound


def examples_of(features: Sequence[Feature], size: int) -> Array:
    """One row for each combination of the features' values that occurs, in order."""
    groups, bound = groups_of(features, size)
    examples = np.full(bound, -1)
    examples[groups] = np.arange(size)
    return examples[examples >= 0]


def decide(features: Sequence[Feature], labels: Array) -> bool:
    """Whether rows that agree in these features have the same label."""
    groups, bound = groups_of(features, len(labels))
    label_of = np.zeros(bound, np.int32)
    label_of[groups] = labels
    return bool(np.array_equal(label_of[groups], labels))


def needed(features: Sequence[Feature], labels: Array) -> list[Feature]:
    """Some features that decide the label, of which none can be spared.

    Pools are the hardest to read, so they are the first to go, or to give way to one or two of their counts.

    >>> total, pool = Feature("t", "t", [1, 2], np.array([0, 1, 1])), Feature("u", "u", [1, 2], np.array([0, 0, 1]))
    >>> [feature.title for feature in needed([total, pool], np.array([0, 1, 1]))]
    ['t']
    """
    kept = list(features)
    for feature in sorted(features, key=lambda feature: (feature.is_number, -len(feature.values))):
        place = kept.index(feature)
        for parts in _substitutes(feature, kept[:place] + kept[place + 1 :], labels):
            kept[place : place + 1] = parts
            break
    return kept


def _substitutes(feature: Feature, others: list[Feature], labels: Array) -> Iterator[tuple[Feature, ...]]:
    """What can stand for a feature beside the others, from nothing at all up to two of its parts."""
    if decide(others, labels):
        yield ()
    for count in (1, 2):
        yield from (parts for parts in combinations(feature.parts, count) if decide([*parts, *others], labels))
