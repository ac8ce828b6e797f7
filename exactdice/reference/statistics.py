"""The definition of each statistic, and of keeping, dropping and ranking, for one sorted roll."""

from collections import Counter
from collections.abc import Callable
from typing import Any, assert_never

from exactdice.language.places import Place
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import End
from exactdice.reference.arithmetic import total
from exactdice.reference.conditions import FaceTest, face_test
from exactdice.reference.pools import ranked, runs
from exactdice.reference.settings import Known, whole
from exactdice.reference.values import Roll, SetSizes

OfPool = nodes.Keep | nodes.Drop | nodes.Rank | nodes.Statistic


# Each statistic takes the place for its errors, the roll, and any setting.


def count(place: Place, roll: Roll, condition: FaceTest) -> int:
    return sum(map(condition.times, roll))


def size(place: Place, roll: Roll) -> int:
    return len(roll)


def pattern(place: Place, roll: Roll) -> SetSizes:
    return SetSizes(times for _, times in Counter(roll).most_common())


def kind(place: Place, roll: Roll) -> int:
    return max(pattern(place, roll), default=0)


def sets(place: Place, roll: Roll, least: int) -> int:
    return len([times for times in pattern(place, roll) if times >= least])


def distinct(place: Place, roll: Roll) -> int:
    return len(set(roll))


def straight(place: Place, roll: Roll) -> int:
    return max(map(len, runs(place, "`straight`", roll)), default=0)


DEFINITIONS: dict[str, Callable[..., Any]] = {
    "sum": total,
    "count": count,
    "size": size,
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
    place = question.place(node)
    match node:
        case nodes.Keep(_, end, amount) | nodes.Drop(_, end, amount):
            number = whole(question, amount, known[amount], "the number to keep or drop")
            ordered = _from_end(ranked(place, "a keep or a drop", roll), end)
            left = ordered[:number] if isinstance(node, nodes.Keep) else ordered[number:]
            return tuple(sorted(left))
        case nodes.Rank(_, end, rank):
            number = whole(question, rank, known[rank], f"the rank in `{end}`", 1)
            if number > len(roll):
                raise place.too_few(end, number)
            return _from_end(ranked(place, f"the {end} die", roll), end)[number - 1]
        case nodes.Statistic(name, _, setting):
            if setting is None:
                return DEFINITIONS[name](place, roll)
            if isinstance(setting, nodes.Condition):
                return DEFINITIONS[name](place, roll, face_test(question, setting, known))
            return DEFINITIONS[name](place, roll, whole(question, setting, known[setting], "the size of a set", 1))
        case _:
            assert_never(node)


def _from_end(roll: Roll, end: End) -> Roll:
    return roll[::-1] if end is End.HIGHEST else roll
