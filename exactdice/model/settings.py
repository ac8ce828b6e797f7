"""What sets up a roll: how many dice, which faces, which condition. Each is a term, checked once it is known."""

from collections.abc import Mapping
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.ranges import Ranges, compared, spans
from exactdice.algebra.rationals import Number, written
from exactdice.errors import UndefinedError, pointing_at
from exactdice.model.deferred import Known
from exactdice.model.terms import Const, Term, all_of, any_of, comparison, linear, test


class Place(NamedTuple):
    """A place in the text of a question, for the caret under an error."""

    text: str
    at: int

    def undefined(self, problem: str, hint: str = "") -> UndefinedError:
        return UndefinedError(str(pointing_at(self.text, self.at, problem, hint)))

    def whole(self, value: Number, what: str, least: int = 0) -> int:
        """The value that was written here, which must be a whole number."""
        if type(value) is not int or value < least:
            raise self.undefined(f"{what} must be a whole number, {least} or more, not {written(value)[:40]}")
        return value


class Setting(NamedTuple):
    term: Term
    place: Place

    def whole(self, known: Known, what: str, least: int = 0) -> int:
        return self.place.whole(known[self.term], what, least)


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
                raise face.weight.place.undefined(f"a weight cannot be negative, and this is {written(weight)[:40]}")
            if face.last is None:
                weights[low] = weights.get(low, 0) + weight
                continue
            high = known[face.last]
            if type(low) is not int or type(high) is not int or low > high:
                raise face.place.undefined("a range of faces runs from a whole number up to another, as in `0..9`")
            if len(self.faces) == 1 and weight:
                return run(low, high)
            limits.spend((high - low) * costs.FACE_WEIGHED, limits.storing(len(weights) + high - low, 0))
            for number in range(low, high + 1):
                weights[number] = weights.get(number, 0) + weight
        if not any(weights.values()):
            raise self.place.undefined("a die needs at least one face with a weight above 0")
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
