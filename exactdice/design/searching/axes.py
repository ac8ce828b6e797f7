"""What a search varies: numbers, rules, and the faces of a die."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.rationals import exact, whole, written
from exactdice.algebra.symbols import Symbols, from_text
from exactdice.api.spans import is_span, values_of
from exactdice.engine.planning.answer import answer_to
from exactdice.errors import DiceError
from exactdice.language.given_rules import Rule, die_with, parts_of
from exactdice.language.supplies import labels_in
from exactdice.language.syntax import quoting
from exactdice.output.numbers import outcome_text

_EVERY_DIE = re.compile(r"\s*([0-9]+)\s+of\b\s*(.*)", re.DOTALL | re.IGNORECASE)
_DIE_SECONDS = 4e-7
_FACE_BYTES = 24


class EveryDie:
    """Every die with so many faces from some values. Dice that differ only in the order of their faces are one.

    >>> list(EveryDie(2, [0, 1]))
    [(0, 0), (0, 1), (1, 1)]
    """

    def __init__(self, sides: int, values: Sequence[Any]) -> None:
        self.sides, self.values = sides, values

    @property
    def count(self) -> int:
        limits.check(min(self.sides, len(self.values)), limits.CELLS, "faces")
        return comb(len(self.values) + self.sides - 1, self.sides)

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys([label for value in self.values for label in labels_in(value)]))

    @cached_property
    def places(self) -> list[tuple[int, ...]]:
        """Each die, as the places of its faces among the values."""
        limits.spend(
            self.count * _DIE_SECONDS * (1 + self.sides / 6), self.count * (self.sides + len(self.values)) * _FACE_BYTES
        )
        return list(combinations_with_replacement(range(len(self.values)), self.sides))

    def __getitem__(self, place: int) -> tuple[Any, ...]:
        return tuple([self.values[face] for face in self.places[place]])

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return combinations_with_replacement(self.values, self.sides)

    def __len__(self) -> int:
        return self.count

    def __eq__(self, other: object) -> bool:
        return isinstance(other, EveryDie) and (self.sides, self.values) == (other.sides, other.values)

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"every_die({self.sides}, {list(self.values)!r})"


def _listed(text: str) -> list[Any]:
    """The values of `0..3` or `'hit', 2*'hit', 0`. A shell may have taken the quotation marks off a label."""
    parts = parts_of(text.strip()[1:-1] if re.fullmatch(r"\s*(\[.*\]|\{.*\})\s*", text, re.DOTALL) else text)
    faces = [quoting.quoted(part) if part.isalpha() else part for part in parts]
    answer = answer_to(f"{{{', '.join(faces)}}}", "rolls", {}, None, None)
    if answer.question.rolls:
        raise DiceError(f"the faces of a die are values such as 0..3 or 'hit', and `{text}` holds dice")
    law = answer.law()
    assert isinstance(law, Counts)
    roll: Any = next(iter(law.ways))
    return list(dict.fromkeys(roll))


def _face(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_face, value))
    if not isinstance(value, str):
        return exact(value, "a face")
    if not value.strip():
        raise DiceError("a label cannot be empty; for a blank face, give 0")
    if isinstance(value, Symbols):
        return value
    is_notation = value.strip()[-1] in "'\"" and value.count(value.strip()[-1]) > 1
    return _listed(value)[0] if is_notation else from_text(value)


def every_die(sides: int, faces: Iterable[Any] | str, /) -> EveryDie:
    """Every die with so many faces from these numbers, labels or symbols, for `find`.

    >>> len(every_die(6, range(10))), list(every_die(2, ["hit", 0]))
    (5005, [(0, 0), (0, 'hit'), ('hit', 'hit')])
    """
    with limits.Meter():
        if not isinstance(faces, Iterable):
            raise DiceError(f"the faces are a range or a list, such as range(4), not {type(faces).__name__}")
        values = _listed(faces) if isinstance(faces, str) else values_of_faces(faces)
        if not values:
            raise DiceError("a die needs at least one value for its faces")
        return EveryDie(whole(sides, "the number of faces", 1), values)


def values_of_faces(faces: Iterable[Any]) -> list[Any]:
    """Numbers rise, and labels follow as they were given."""
    values: dict[Any, None] = {}
    for face in faces:
        values[_face(face)] = None
        limits.check(len(values), limits.CELLS, "values for a face")
    numbers = sorted([value for value in values if isinstance(value, int | Fraction)])
    return [*numbers, *[value for value in values if not isinstance(value, int | Fraction)]]


class Axis(NamedTuple):
    """One parameter, with the values that it runs through."""

    name: str
    values: Any  # A list of numbers or of rules, or an EveryDie.
    is_varied: bool

    @property
    def size(self) -> int:
        return self.values.count if self.is_dice else len(self.values)

    @property
    def is_dice(self) -> bool:
        return isinstance(self.values, EveryDie)

    @property
    def is_rules(self) -> bool:
        return not self.is_dice and type(self.values[0]) is Rule

    def text_at(self, place: int) -> str:
        value = self.values[place]
        if self.is_dice:
            return ",".join(map(outcome_text, value))
        return value.heading if self.is_rules else written(value)


def axis_of(name: str, given: Any) -> Axis:
    if isinstance(given, str) and (dice := _EVERY_DIE.fullmatch(given)):
        given = every_die(int(dice[1]), dice[2])
    if isinstance(given, EveryDie):
        return Axis(name, given, True)
    if isinstance(given, Iterator):
        given = list(given)
    if isinstance(given, list | set) and given and all(isinstance(faces, tuple | list) for faces in given):
        given = list(map(die_with, given))
    return Axis(name, values_of(name, given), is_span(given))
