"""What sets up a roll: how many dice, which faces, which condition. Each is a term, checked once it is known."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeGuard

from exactdice import limits
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import LABEL, NUMBER, Labels, as_written, sort_of, sorts_among
from exactdice.algebra.ranges import Ranges, compared, spans
from exactdice.algebra.rationals import Number
from exactdice.engine.terms.deferred import Known
from exactdice.engine.terms.symbol_statistics import Wanted
from exactdice.engine.terms.terms import Const, Fail, Term, all_of, any_of, comparison, linear, sorts_of, test
from exactdice.errors import UndefinedError
from exactdice.language.places import Place

_FACE_SECONDS = 3e-7  # To give one face of a listed range its weight.


class Setting(NamedTuple):
    """A term, with the place in the question to blame if its value does not fit."""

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

    def wanted(self, known: Known) -> Wanted:
        """What a count of faces of any sort looks for."""
        if self.sign == "==":
            return Within(((self.bound, self.bound),)).wanted(known)
        bound = known[self.bound]
        symbol = bound.only if type(bound) is Labels else None
        return Wanted(frozenset(), self.ranges(known), symbol)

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

    def wanted(self, known: Known) -> Wanted:
        labels = [value for value in map(known.__getitem__, self.terms) if type(value) is Labels]
        return Wanted(frozenset([label.only for label in labels if label.only]), self.ranges(known))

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
    def sorts(self) -> int:
        return NUMBER

    @property
    def signature(self) -> Hashable:
        return self.number.term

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


class ListedFaces(NamedTuple):
    """The faces of a die such as `d{1, 2..5:2}`."""

    faces: tuple[Face, ...]
    place: Place

    @property
    def sorts(self) -> int:
        return sorts_of([face.first for face in self.faces])

    @property
    def signature(self) -> Hashable:
        return tuple([(face.first, face.last, face.weight.term) for face in self.faces])

    @property
    def terms(self) -> tuple[Term, ...]:
        terms: list[Term] = []
        for face in self.faces:
            terms += filter(None, (face.first, face.last, face.weight.term))
        return tuple(terms)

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
            limits.spend((high - low) * _FACE_SECONDS, limits.storing(len(weights) + high - low, 0))
            for number in range(low, high + 1):
                weights[number] = weights.get(number, 0) + weight
        if not any(weights.values()):
            raise self.place.no_faces()
        return weighted(weights)


class Outcomes(NamedTuple):
    """The faces of `3 red`: the outcomes of a definition, which can be found once the terms are known."""

    terms: tuple[Term, ...]
    die: Callable[[Known], Die | Endless]
    sorts: int
    signature: Hashable

    @staticmethod
    def known(die: Die | Endless) -> "Outcomes":
        sorts = sorts_among(die.faces) if is_listed(die) else NUMBER
        return Outcomes((), lambda _: die, sorts, signature=die)

    @staticmethod
    def computed_by(find: Callable[[], Die | Endless]) -> "Outcomes":
        """A definition that can fail does so only where its dice are rolled."""
        try:
            return Outcomes.known(find())
        except UndefinedError as error:
            return Outcomes((Fail(str(error)),), lambda _: run(0, 0), NUMBER, str(error))


def is_listed(die: Die | Endless) -> TypeGuard[Die]:
    return isinstance(die, Die) and not die.is_run


class Reroll(NamedTuple):
    condition: Condition
    once: bool
    place: Place

    @property
    def word(self) -> str:
        return "ro" if self.once else "rr"


class Explode(NamedTuple):
    condition: Condition | None  # None for the top face.
    compound: bool
    place: Place

    @property
    def word(self) -> str:
        return "!!" if self.compound else "!"


Modifier = Reroll | Explode


def faces_met(modifier: Modifier, die: Die | Endless, known: Known) -> Ranges | None:
    """The faces of a die that a modifier acts on; None for the top face."""
    condition, place = modifier.condition, modifier.place
    if not is_listed(die) or sort_of(die.faces[-1]) == NUMBER:
        return condition and condition.ranges(known).among_numbers()
    labels = [face for face in die.faces if sort_of(face) == LABEL]
    example = as_written((labels or die.faces)[-1])
    if isinstance(modifier, Explode) and modifier.compound:
        raise place.not_a_number(example, "`!!`")
    if condition is None:
        if labels:
            raise place.no_order(example, "`!` without a condition")
        return None
    if isinstance(condition, Comparing) and condition.sign not in ("==", "!="):
        raise place.not_a_number(example, f"`{condition.sign}`")
    wanted = condition.wanted(known)
    return spans([(face, face) for face in die.faces if wanted.score(face)])


def terms_of(*modifiers: Modifier) -> tuple[Term, ...]:
    terms: tuple[Term, ...] = ()
    for modifier in modifiers:
        if modifier.condition:
            terms += modifier.condition.terms
    return terms
