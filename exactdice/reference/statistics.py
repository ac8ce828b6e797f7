"""The definition of each statistic, and of keeping, dropping and ranking, for one sorted roll."""

from collections import Counter
from collections.abc import Callable
from typing import Any, assert_never

from exactdice.algebra.rationals import Number, plain
from exactdice.reference.chances import Roll
from exactdice.reference.settings import FaceTest, Known, face_test, whole
from exactdice.syntax import nodes
from exactdice.syntax.nodes import Expression
from exactdice.syntax.tree import Question
from exactdice.syntax.words import End

OfPool = nodes.Keep | nodes.Drop | nodes.Rank | nodes.Statistic


def total(roll: Roll) -> Number:
    return plain(sum(roll))


def count(roll: Roll, meets: FaceTest) -> int:
    return len([face for face in roll if meets(face)])


def pattern(roll: Roll) -> tuple[int, ...]:
    return tuple(times for _, times in Counter(roll).most_common())


def kind(roll: Roll) -> int:
    return max(pattern(roll), default=0)


def sets(roll: Roll, size: int) -> int:
    return len([times for times in pattern(roll) if times >= size])


def distinct(roll: Roll) -> int:
    return len(set(roll))


def straight(roll: Roll) -> int:
    faces, longest = set(roll), 0
    for first in faces - {face + 1 for face in faces}:
        length = 1
        while first + length in faces:
            length += 1
        longest = max(longest, length)
    return longest


DEFINITIONS: dict[str, Callable[..., Any]] = {
    "sum": total,
    "count": count,
    "kind": kind,
    "sets": sets,
    "distinct": distinct,
    "straight": straight,
    "pattern": pattern,
}


def settings_of(node: OfPool) -> list[Expression]:
    """The numbers that `of_roll` needs to know."""
    match node:
        case nodes.Keep() | nodes.Drop():
            return [node.amount]
        case nodes.Rank():
            return [node.place]
        case nodes.Statistic(setting=setting):
            if setting is None:
                return []
            return setting.numbers if isinstance(setting, nodes.Condition) else [setting]
        case _:
            assert_never(node)


def of_roll(question: Question, node: OfPool, known: Known, roll: Roll) -> Any:
    """The value of a node when its pool shows this roll."""
    match node:
        case nodes.Keep(_, end, amount) | nodes.Drop(_, end, amount):
            number = whole(question, amount, known[amount], "the number to keep or drop")
            ordered = _from_end(roll, end)
            left = ordered[:number] if isinstance(node, nodes.Keep) else ordered[number:]
            return tuple(sorted(left))
        case nodes.Rank(_, end, place):
            number = whole(question, place, known[place], f"the rank in `{end}`", 1)
            if number > len(roll):
                raise question.place(node).too_few(end, number)
            return _from_end(roll, end)[number - 1]
        case nodes.Statistic(name, _, setting):
            if setting is None:
                return DEFINITIONS[name](roll)
            if isinstance(setting, nodes.Condition):
                return DEFINITIONS[name](roll, face_test(setting, known))
            return DEFINITIONS[name](roll, whole(question, setting, known[setting], "the size of a set", 1))
        case _:
            assert_never(node)


def _from_end(roll: Roll, end: End) -> Roll:
    return roll[::-1] if end is End.HIGHEST else roll
