"""The numbers that set up a roll, once each has been rolled: amounts, conditions and the faces of a die."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, assert_never

from exactdice import costs, limits
from exactdice.algebra.rationals import Number
from exactdice.reference.chances import Chances
from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression
from exactdice.syntax.tree import Question
from exactdice.syntax.words import Relation

# What has been rolled so far: the value of each name, and under its node, that of each setting.
Known = Mapping[str | nodes.Node, Any]
FaceTest = Callable[[Number], bool]


def whole(question: Question, node: Expression, value: Number, what: str, least: int = 0) -> int:
    if value.denominator != 1 or value < least:
        raise question.place(node).not_whole(value, what, least)
    return value.numerator


def related(left: Any, relation: Relation, right: Any) -> bool:
    """Compare two numbers, or two patterns by their largest sets first."""
    match relation:
        case Relation.EQUAL:
            return bool(left == right)
        case Relation.UNEQUAL:
            return bool(left != right)
        case Relation.LESS:
            return bool(left < right)
        case Relation.AT_MOST:
            return bool(left <= right)
        case Relation.MORE:
            return bool(left > right)
        case Relation.AT_LEAST:
            return bool(left >= right)
        case _:
            assert_never(relation)


def face_test(condition: nodes.Condition, known: Known) -> FaceTest:
    match condition:
        case nodes.Threshold(relation, bound):
            return lambda face: related(face, relation, known[bound])
        case nodes.Spans(spans):
            return lambda face: any(known[span.low] <= face <= known[span.high] for span in spans)
        case _:
            assert_never(condition)


def face_settings(sides: Expression | nodes.Faces) -> list[Expression]:
    """The numbers that `faces_of` needs to know."""
    if isinstance(sides, nodes.Faces):
        return [number for face in sides.faces for number in (face.low, face.high, face.weight)]
    return [sides]


def faces_of(question: Question, sides: Expression | nodes.Faces, known: Known) -> Chances:
    """The chance of each face that a die can show."""
    if not isinstance(sides, nodes.Faces):
        count = whole(question, sides, known[sides], "the number of sides", 1)
        return dict.fromkeys(_listed(1, count), Fraction(1, count))
    weights: Chances = defaultdict(Fraction)
    for face in sides.faces:
        low, high, weight = known[face.low], known[face.high], known[face.weight]
        if weight < 0:
            raise question.place(face.weight).negative_weight(weight)
        if face.single:
            weights[low] += weight
            continue
        if low.denominator != 1 or high.denominator != 1 or low > high:
            raise question.place(face).bad_range()
        for number in _listed(low.numerator, high.numerator):
            weights[number] += weight
    total = sum(weights.values())
    if not total:
        raise question.place(sides).no_faces()
    return {face: weights[face] / total for face in sorted(weights) if weights[face]}


def _listed(low: int, high: int) -> range:
    count = high - low + 1
    limits.spend(count * costs.ENUMERATED_OUTCOME_SECONDS, count * costs.ENUMERATED_OUTCOME_BYTES)
    return range(low, high + 1)
