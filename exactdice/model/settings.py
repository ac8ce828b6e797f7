"""What sets up a roll: how many dice, which faces, which condition. Each is a term, checked once it is known."""

from collections.abc import Mapping
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.ranges import Ranges, compared, spans
from exactdice.algebra.rationals import Number
from exactdice.model.deferred import Known
from exactdice.model.terms import Const, Term, all_of, any_of, comparison, linear, test
from exactdice.syntax.problems import Place


class Setting(NamedTuple):
    term: Term
    place: Place

    def whole(self, known: Known, what: str, least: int = 0) -> int:
        """Its value, which must be a whole number."""
        value = known[self.term]
        if type(value) is not int or value < least:
            raise self.place.not_whole(value, what, least)
        return value


class Comparing(NamedTuple):
    """A condition such as `>=5`."""

    sign: str
    bound: Term

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.bound,)

    def ranges(self, known: Known) -> Ranges:
        return compared(self.sign, known[self.bound])

    def with_terms(self, changes: Mapping[Term, Term]) -> "Comparing":
        return Comparing(self.sign, changes[self.bound])

    def met_by(self, item: Term) -> Term:
        return comparison(item, self.sign, self.bound)


class Within(NamedTuple):
    """A condition such as `6`, `1..2` or `[1,5]`: the lowest and highest value of each span."""

    spans: tuple[tuple[Term, Term], ...]

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple([end for span in self.spans for end in span])

    def ranges(self, known: Known) -> Ranges:
        return spans([(known[low], known[high]) for low, high in self.spans])

    def with_terms(self, changes: Mapping[Term, Term]) -> "Within":
        return Within(tuple([(changes[low], changes[high]) for low, high in self.spans]))

    def met_by(self, item: Term) -> Term:
        ends = self.terms
        known: Known = {end: end.value for end in ends if type(end) is Const}
        if all(end in known for end in ends):
            return test(item, self.ranges(known))
        inside = [all_of([comparison(item, ">=", low), comparison(item, "<=", high)]) for low, high in self.spans]
        # Adding 0 times each end makes it fail, if it can, even where an earlier span already holds.
        return test(linear([(1, any_of(inside)), *((0, end) for end in ends)]), compared("==", 1))


Condition = Comparing | Within


class Sides(NamedTuple):
    """The faces from 1 to a number."""

    number: Setting

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.number.term,)

    def die(self, known: Known) -> Die:
        return run(1, self.number.whole(known, "the number of sides", 1))


class Face(NamedTuple):
    """One listed face, or if it has a `last`, a range of them."""

    first: Term
    last: Term | None
    weight: Setting
    place: Place


class Listed(NamedTuple):
    faces: tuple[Face, ...]
    place: Place

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple([term for face in self.faces for term in (face.first, face.last, face.weight.term) if term])

    def die(self, known: Known) -> Die:
        weights: dict[Number, Number] = {}
        for face in self.faces:
            low, weight = known[face.first], known[face.weight.term]
            if weight < 0:
                raise face.weight.place.negative_weight(weight)
            if face.last is None:
                weights[low] = weights.get(low, 0) + weight
                continue
            high = known[face.last]
            if type(low) is not int or type(high) is not int or low > high:
                raise face.place.bad_range()
            if len(self.faces) == 1 and weight:
                return run(low, high)
            limits.spend((high - low) * costs.FACE_WEIGHED, limits.storing(len(weights) + high - low, 0))
            for number in range(low, high + 1):
                weights[number] = weights.get(number, 0) + weight
        if not any(weights.values()):
            raise self.place.no_faces()
        return weighted(weights)


class Reroll(NamedTuple):
    condition: Condition
    once: bool
    place: Place


class Explode(NamedTuple):
    condition: Condition | None  # None for the top face.
    compound: bool
    place: Place


Modifier = Reroll | Explode


def terms_of(*modifiers: Modifier) -> tuple[Term, ...]:
    return tuple([term for modifier in modifiers if modifier.condition for term in modifier.condition.terms])
