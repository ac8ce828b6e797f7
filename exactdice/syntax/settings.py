"""The numbers that set up a roll, checked once they are known: how many dice, which faces, which condition."""

from collections.abc import Sequence

from exactdice import limits
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.ranges import Ranges, compared, spans
from exactdice.algebra.rationals import Number, written
from exactdice.errors import DiceError, ImpossibleGivenError, UndefinedError, pointing_at
from exactdice.syntax.tree import Node, Question


def undefined(question: Question, node: Node, problem: str, hint: str = "") -> UndefinedError:
    return UndefinedError(str(pointing_at(question.text, node.at, problem, hint)))


def whole_number(question: Question, node: Node, value: Number, what: str, least: int = 0) -> int:
    if type(value) is not int or value < least:
        problem = f"{what} must be a whole number, {least} or more, not {written(value)[:40]}"
        raise undefined(question, node, problem)
    return value


def face_numbers(sides: Node) -> list[Node]:
    """The numbers that say what a die's faces are."""
    return [arg for face in sides.args for arg in face.args] if sides.op == "faces" else [sides]


def die_of(question: Question, sides: Node, values: Sequence[Number]) -> Die:
    """The die, from the values of its `face_numbers`."""
    if sides.op != "faces":
        return run(1, whole_number(question, sides, values[0], "the number of sides", 1))
    weights: dict[Number, Number] = {}
    for face, low, high, weight in zip(sides.args, values[::3], values[1::3], values[2::3]):
        if weight < 0:
            raise undefined(question, face.args[2], f"a weight cannot be negative, and this is {written(weight)[:40]}")
        if face.args[0] is face.args[1]:
            weights[low] = weights.get(low, 0) + weight
            continue
        if type(low) is not int or type(high) is not int or low > high:
            raise undefined(question, face, "a range of faces runs from a whole number up to another, as in `0..9`")
        if len(sides.args) == 1 and weight:
            return run(low, high)
        limits.spend((high - low) * 3e-7, limits.storing(len(weights) + high - low, 0))
        for number in range(low, high + 1):
            weights[number] = weights.get(number, 0) + weight
    if not any(weights.values()):
        raise undefined(question, sides, "a die needs at least one face with a weight above 0")
    return weighted(weights)


def ranges_of(condition: Node, values: Sequence[Number]) -> Ranges:
    """The faces that meet a condition, from the values of its arguments."""
    if condition.value == "in":
        return spans(list(zip(values[::2], values[1::2])))
    return compared(condition.value, values[0])


def too_few(question: Question, rank: Node, which: int) -> UndefinedError:
    if which == 1:
        return undefined(question, rank, f"a pool with no dice has no {rank.value} die, and this pool can be empty")
    problem = f"die number {which} from the {rank.value} needs {which} dice, and this pool can have fewer"
    return undefined(question, rank, problem)


def division_by_zero(question: Question, divisor: Node) -> UndefinedError:
    return undefined(question, divisor, "division by zero: this divisor can be 0", "rule that out with `if` or `given`")


def not_like_dice(question: Question, modifier: Node) -> DiceError:
    problem = f"`{modifier.value}` rolls dice again, so it needs dice, and after a keep or a name, dice of one kind"
    return pointing_at(
        question.text, modifier.at, problem, "put it on the dice themselves, as in `pool(d6ro1, d8ro1)kh1`"
    )


def impossible_given(question: Question) -> DiceError:
    assert question.given
    return ImpossibleGivenError(
        str(pointing_at(question.text, question.given.at, "the event after `given` cannot happen"))
    )


def modified_dice(node: Node) -> tuple[Node, list[Node]]:
    """The pool under a run of rerolls and explosions, and those modifiers in the order written."""
    modifiers: list[Node] = []
    while node.op in ("reroll", "explode"):
        modifiers.insert(0, node)
        node = node.args[0]
    return node, modifiers


def origin(question: Question, pool: Node) -> tuple[Node, list[Node]] | None:
    """The written dice that a pool comes from through names and keeps, with every reroll and explosion on the way."""
    modifiers: list[Node] = []
    pool = question.named(pool)
    while pool.op in ("keep", "reroll", "explode") or (pool.op == "pool" and len(pool.args) == 1):
        modifiers[:0] = [pool] if pool.op in ("reroll", "explode") else []
        pool = question.named(pool.args[0])
    return (pool, modifiers) if pool.op == "dice" else None


def on_members(pool: Node, modifiers: Sequence[Node]) -> Node:
    """`pool(a, b)` with rerolls or explosions as `pool(...)` of its members with them."""
    members = []
    for member in pool.args:
        for modifier in modifiers:
            member = Node(modifier.op, "pool", member.at, (member, *modifier.args[1:]), modifier.value)
        members.append(member)
    return Node("pool", "pool", pool.at, tuple(members))
