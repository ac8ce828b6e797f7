"""The numbers that set up a roll, once each has been rolled: amounts, ranges and the faces of a die."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactdice import costs, limits
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.reference.chances import COUNTLESS, Chances
from exactdice.reference.values import Value, needed_number

# What has been rolled so far: what each name holds, and under its node, the value of each setting.
Known = Mapping[str | nodes.Node, Any]


def whole(question: Question, node: Expression, value: Value, what: str, least: int = 0) -> int:
    """The value of a node that must be a whole number. `what` describes it in an error."""
    number = needed_number(value, question.place(node), what)
    if number.denominator != 1 or number < least:
        raise question.place(node).not_whole(number, what, least)
    return number.numerator


def face_settings(sides: Expression | nodes.Faces | nodes.Defined) -> list[Expression]:
    """The numbers that are rolled once for all the dice with these sides."""
    if isinstance(sides, nodes.Defined):
        return []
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
        weight = needed_number(known[face.weight], question.place(face.weight), "a weight")
        if weight < 0:
            raise question.place(face.weight).negative_weight(weight)
        if face.single:
            weights[known[face.low]] += weight
            continue
        low, high = (needed_number(known[end], question.place(end), "a range") for end in (face.low, face.high))
        if low.denominator != 1 or high.denominator != 1 or low > high:
            raise question.place(face).bad_range()
        for number in _listed(low.numerator, high.numerator):
            weights[number] += weight
    total = sum(weights.values())
    if not total:
        raise question.place(sides).no_faces()
    return {face: weights[face] / total for face in sorted(weights) if weights[face]}


def values_of(question: Question, span: nodes.Span | nodes.Face, known: Known) -> Sequence[Value]:
    """The values of `5` or `1..13` in a group, or after the `in` of a `for`."""
    if span.single:
        return [known[span.low]]
    low, high = (needed_number(known[end], question.place(end), "a range") for end in (span.low, span.high))
    if low.denominator != 1 or high.denominator != 1:
        raise question.place(span).bad_loop_range()
    return _listed(low.numerator, high.numerator)


def charge_for_listing(count: int) -> None:
    count = min(count, COUNTLESS)
    limits.spend(count * costs.ENUMERATED_OUTCOME_SECONDS, count * costs.ENUMERATED_OUTCOME_BYTES)


def _listed(low: int, high: int) -> range:
    charge_for_listing(max(0, high - low + 1))
    return range(low, high + 1)
