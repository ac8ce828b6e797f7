"""Conditions on faces, once their bounds have been rolled."""

from typing import Any, NamedTuple, assert_never

from exactdice.language.places import Place
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import Relation
from exactdice.reference.arithmetic import related
from exactdice.reference.settings import Known
from exactdice.reference.values import SymbolCounts, TupleValue, Value, needed_number


class FaceBound(NamedTuple):
    """`>=5` or `!=2`."""

    place: Place
    relation: Relation
    bound: Value

    def holds(self, face: Value) -> bool:
        return related(self.place, face, self.relation, self.bound)

    def times(self, face: Value) -> int:
        """What the face adds to a count. `!=` a single label counts the dice on which that symbol does not show."""
        if isinstance(self.bound, SymbolCounts) and self.bound.single and self.relation is Relation.UNEQUAL:
            return int(not OneOf(frozenset([self.bound]), ()).times(face))
        return int(self.holds(face))


class OneOf(NamedTuple):
    """`[1, 'hit', 5..6]`."""

    values: frozenset[Value]
    ranges: tuple[tuple[Any, Any], ...]

    def holds(self, face: Value) -> bool:
        """Whether the face is one of these, as `in` means it."""
        if face in self.values:
            return True
        return not isinstance(face, SymbolCounts | TupleValue) and any(low <= face <= high for low, high in self.ranges)

    def times(self, face: Value) -> int:
        """What the face adds to a count. A single label counts as often as its symbol shows."""
        return self.symbols_on(face) or int(self.holds(face))

    def symbols_on(self, face: Value) -> int:
        if isinstance(face, TupleValue):
            return sum(map(self.symbols_on, face.members))
        if not isinstance(face, SymbolCounts):
            return 0
        labels = [value for value in self.values if isinstance(value, SymbolCounts) and value.single]
        return sum(face.counts[symbol] for label in labels for symbol in label.counts)


FaceTest = FaceBound | OneOf


def face_test(question: Question, condition: nodes.Condition, known: Known) -> FaceTest:
    place = question.place(condition)
    match condition:
        case nodes.Threshold(Relation.EQUAL, bound):
            return OneOf(frozenset([known[bound]]), ())
        case nodes.Threshold(relation, bound):
            return FaceBound(place, relation, known[bound])
        case nodes.Spans(spans):
            ranges = [
                (needed_number(known[span.low], place, "a range"), needed_number(known[span.high], place, "a range"))
                for span in spans
                if not span.single
            ]
            return OneOf(frozenset(known[span.low] for span in spans if span.single), tuple(ranges))
        case _:
            assert_never(condition)
