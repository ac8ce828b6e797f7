"""A pool as the circuit sees it: for each face, how many of its dice show that face."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from operator import ne
from typing import Any

from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.circuit import Circuit, LinearForm, added, alone
from exactdice.engine.counting.sweep.gates import Gate
from exactdice.engine.counting.sweep.sources import ItemSource


class Spread:
    """A subclass gives `count` or `reaching`, and the other follows. Neither result may be changed."""

    faces: Sequence[Any]  # Rising. One may stand for several that the rule cannot tell apart.
    size: LinearForm
    members: "Sequence[Spread]" = ()
    by_rank = False  # `reaching` is the cheaper of the two.

    def __init__(self, circuit: Circuit, faces: Sequence[Any]) -> None:
        self.circuit, self.faces = circuit, faces
        self._reached: dict[int, LinearForm] = {}

    def count(self, place: int) -> LinearForm:
        """The dice that show the face at this place."""
        return self.at_least(place) - self.at_least(place + 1)

    def reaching(self, place: int) -> LinearForm:
        """The dice that show the face at this place or a higher one, for a place after the first."""
        if self.circuit.descending:
            return added(map(self.count, range(place, len(self.faces))))
        return self.size - added(map(self.count, range(place)))

    def at_least(self, place: int) -> LinearForm:
        """As `reaching`, for any place, and worked out once."""
        if place <= 0:
            return self.size
        if place >= len(self.faces):
            return LinearForm()
        if place not in self._reached:
            self._reached[place] = self.reaching(place)
        return self._reached[place]

    def place_of(self, face: Any) -> int:
        return bisect_left(self.faces, face)

    def showing(self, face: Any) -> LinearForm:
        """The dice that show a face, which need not be among the pool's."""
        place = self.place_of(face)
        if place < len(self.faces) and self.faces[place] == face:
            return self.count(place)
        return LinearForm()

    def in_order(self) -> range:
        """The places, as the sweep meets them."""
        places = range(len(self.faces))
        return places[::-1] if self.circuit.descending else places

    def beside(self, others: "Sequence[Spread]") -> "Spread":
        """One pool of these dice and the others."""
        present = [member for member in (self, *others) if member.faces]
        return present[0] if len(present) == 1 else UnionSpread(self.circuit, present)

    def apart_from(self, others: "Sequence[Spread]") -> "Spread":
        """Like `beside`, but with every pool among its `members`."""
        return UnionSpread(self.circuit, [self, *others])

    def ranked(self, from_top: bool, skip: int, stop: float) -> "Spread":
        return KeptSpread(self, from_top, skip, stop)

    def relabelled(self, table: Mapping[Any, Any]) -> "Spread":
        return RelabelledSpread(self, table)

    def face_by_face(self, change: Callable[[Any, LinearForm], Gate]) -> "Spread":
        return RecountedSpread(self, change)

    def scored(self, scores: Sequence[Number]) -> LinearForm:
        """The sum over the dice of a score for each face."""
        if not scores:
            return LinearForm()
        if self.by_rank:
            return self.scored_by_rank(scores)
        # Where the number of dice is known, each gets the usual score in advance, and only the differences are swept.
        usual = _usual(scores) if not self.size.parts else 0
        total = LinearForm(None, usual * self.size.offset)
        for place, score in enumerate(scores):
            if score != usual:
                total.include(self.count(place), score - usual)
        return total

    def scored_by_rank(self, scores: Sequence[Number]) -> LinearForm:
        """Every die has the lowest face's score, and each die that reaches a further face has the step to its score."""
        total = LinearForm()
        total.include(self.size, scores[0])
        for place in compress(range(1, len(scores)), map(ne, scores, scores[1:])):
            total.include(self.at_least(place), scores[place] - scores[place - 1])
        return total


def _usual(scores: Sequence[Number]) -> Number:
    """The score to give every die in advance: that of the end with the longer run, whose turns then add nothing.

    >>> _usual([0, 0, 0, 1, 2]), _usual([-1, 3, 3])
    (0, 3)
    """
    first, last = scores[0], scores[-1]
    if first == last:
        return first
    from_first = next(place for place, score in enumerate(scores) if score != first)
    from_last = next(place for place, score in enumerate(reversed(scores)) if score != last)
    if from_last == from_first and last == 0:
        return last
    return last if from_last > from_first else first


class SourceSpread(Spread):
    """The dice of one source."""

    def __init__(self, circuit: Circuit, source: ItemSource) -> None:
        self.turns = source.turns[::-1] if circuit.descending else source.turns
        super().__init__(circuit, [turn.faces.face for turn in self.turns])
        self.size = LinearForm(None, source.count)

    def count(self, place: int) -> LinearForm:
        return alone(self.turns[place].input) if len(self.turns) > 1 else self.size

    def reaching(self, place: int) -> LinearForm:
        if self.circuit.descending:
            return alone(self.turns[place].used)
        return self.size - alone(self.turns[place - 1].used)


class KnownSpread(Spread):
    """Dice that are known to show one face; or no dice, and no face."""

    def __init__(self, circuit: Circuit, faces: Sequence[Any], count: int) -> None:
        super().__init__(circuit, faces)
        self.size = LinearForm(None, count)


class UnionSpread(Spread):
    """The dice of several pools together."""

    def __init__(self, circuit: Circuit, members: Sequence[Spread]) -> None:
        super().__init__(circuit, sorted({face for member in members for face in member.faces}))
        self.members = members
        self.size = added([member.size for member in members])

    def count(self, place: int) -> LinearForm:
        return added([member.showing(self.faces[place]) for member in self.members])

    def reaching(self, place: int) -> LinearForm:
        return added([member.at_least(member.place_of(self.faces[place])) for member in self.members])

    def scored(self, scores: Sequence[Number]) -> LinearForm:
        score_of = dict(zip(self.faces, scores))
        return added([member.scored([score_of[face] for face in member.faces]) for member in self.members])


class KeptSpread(Spread):
    """The dice from rank `skip` up to `stop`, counted from the top or from the bottom."""

    by_rank = True

    def __init__(self, inner: Spread, from_top: bool, skip: int, stop: float) -> None:
        super().__init__(inner.circuit, inner.faces)
        self.inner, self.from_top, self.skip, self.stop = inner, from_top, skip, stop
        self.size = self._kept_of(inner.size)

    def _kept_of(self, first: LinearForm) -> LinearForm:
        """How many of the first so many dice are kept."""
        kept = alone(self.circuit.clamp(self.circuit.total(first), self.skip, self.stop))
        kept.offset -= self.skip
        return kept

    def reaching(self, place: int) -> LinearForm:
        above = self.inner.at_least(place)
        if self.from_top:
            return self._kept_of(above)
        return self.size - self._kept_of(self.inner.size - above)


class RelabelledSpread(Spread):
    """Each die with the face that a table gives for its own, or left out if the table has none."""

    def __init__(self, inner: Spread, table: Mapping[Any, Any]) -> None:
        self.inner = inner
        self.origins: dict[Any, list[int]] = {}
        for place, face in enumerate(inner.faces):
            if face in table:
                self.origins.setdefault(table[face], []).append(place)
        super().__init__(inner.circuit, sorted(self.origins))
        places = [place for origins in self.origins.values() for place in origins]
        self.size = inner.size if len(places) == len(inner.faces) else added(map(inner.count, places))

    def count(self, place: int) -> LinearForm:
        return added(map(self.inner.count, self.origins[self.faces[place]]))

    def scored(self, scores: Sequence[Number]) -> LinearForm:
        inner_scores: list[Number] = [0] * len(self.inner.faces)
        for face, score in zip(self.faces, scores):
            for place in self.origins[face]:
                inner_scores[place] = score
        return self.inner.scored(inner_scores)


class RecountedSpread(Spread):
    """The dice on each face follow from the face and from the dice that the inner pool has on it."""

    def __init__(self, inner: Spread, change: Callable[[Any, LinearForm], Gate]) -> None:
        super().__init__(inner.circuit, inner.faces)
        self.counts = [alone(change(face, inner.count(place))) for place, face in enumerate(inner.faces)]
        self.size = added(self.counts)

    def count(self, place: int) -> LinearForm:
        return self.counts[place]
