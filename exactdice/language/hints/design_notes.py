"""Notes on figures, percentages and lookups that have an answer, but hardly the one that was meant."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from exactdice.algebra.rationals import Number, written
from exactdice.language.figures import inquiries_of
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.words import COMPARISONS

_MOST_ENDS = 200  # A longer lookup is not searched for conditions that never decide.


def _on_figure(question: Question, figure: nodes.Figure) -> Iterator[str]:
    """For `def risk(w) = variance(w); risk(2d6)`, where `w` is one rolled number."""
    inquiry, *_ = inquiries_of(question._replace(memo={}), figure)  # The question does not have its labels yet.
    if inquiry.held and not inquiry.question.rolls and not inquiry.question.plays:
        name = inquiry.operand_names[0]
        yield (
            f"`{name}` is one value in `{inquiry.question.text}`, so there are no dice to average over; to compare "
            "rules, write the figure of each, or make a table over them"
        )


def _on_sides(side: nodes.Node, number: nodes.Node) -> Iterator[str]:
    """For `d100 <= 45%` and `chance(...) <= 60`."""
    if not isinstance(number, nodes.Literal):
        return
    value = number.value
    if isinstance(side, nodes.Figure) and side.name == "chance" and value > 1:
        yield f"a chance is at most 1, and here it is compared with {written(value)}; for a percentage, add `%`"
    has_whole_faces = isinstance(side, nodes.Dice) and isinstance(side.sides, nodes.Literal)
    if has_whole_faces and isinstance(number, nodes.Percentage):
        yield f"this percentage is the number {written(value)}; to roll against it on a d100, leave out the `%`"


def _meets(value: Number, condition: nodes.Condition) -> bool:
    ends = [end.value for end in condition.numbers if isinstance(end, nodes.Literal)]
    if isinstance(condition, nodes.Threshold):
        return COMPARISONS[condition.relation](value, ends[0])
    return any(low <= value <= high for low, high in zip(ends[::2], ends[1::2]))


def _on_lookup(question: Question, lookup: nodes.Lookup) -> Iterator[str]:
    """For `lookup(d20, >=10: 'hit', 20: 'crit', ...)`. Between two neighbouring ends, all values fare alike."""
    conditions = [
        case.condition for case in lookup.cases if all(isinstance(end, nodes.Literal) for end in case.condition.numbers)
    ]
    ends = sorted({end.value for one in conditions for end in one.numbers if isinstance(end, nodes.Literal)})
    if not 0 < len(ends) <= _MOST_ENDS:
        return
    values = [ends[0] - 1, *ends, *[Fraction(low + high, 2) for low, high in pairwise(ends)], ends[-1] + 1]
    for condition in conditions:
        left = [value for value in values if not _meets(value, condition)]
        if len(left) == len(values):
            text, _, _ = question.source[condition.at :].partition(":")
            yield f"`{text.strip()}` never decides in its `lookup`, where the first condition that is met does"
        values = left


def on_design(question: Question) -> Iterator[str]:
    for node in [node for root in question.roots for node in root.walk()]:
        if isinstance(node, nodes.Figure):
            yield from _on_figure(question, node)
        elif isinstance(node, nodes.Lookup):
            yield from _on_lookup(question, node)
        elif isinstance(node, nodes.Compare):
            for left, right in pairwise(node.sides):
                yield from _on_sides(left, right)
                yield from _on_sides(right, left)
