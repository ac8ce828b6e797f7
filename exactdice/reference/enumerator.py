"""The meaning of the notation, by definition: list every roll. All other methods are tested against this one.

It shares no counting code with them. A value is a number, a pattern, or a pool as a sorted tuple of faces.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import ceil, comb, floor
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import Number, plain
from exactdice.errors import DiceError, NoExactMethodError, UndefinedError
from exactdice.statistics import STATISTICS
from exactdice.syntax import settings
from exactdice.syntax.tree import COMPARISONS, Node, Question

Chances = dict[Any, Fraction]
Env = Mapping[Any, Any]  # The value of each name, and of each setting that is rolled once.
_SECONDS_EACH = 7e-6


def _sure(value: Any) -> Chances:
    return {value: Fraction(1)}


def _then(chances: Chances, follow: Callable[[Any], Chances]) -> Chances:
    """Follow each outcome. An error is an outcome too, so that a name that is never used does no harm."""
    found: Chances = defaultdict(Fraction)
    for done, (value, chance) in enumerate(chances.items()):
        before = limits.spent()
        try:
            following = _sure(value) if isinstance(value, Failure) else follow(value)
        except UndefinedError as error:
            following = _sure(Failure(str(error)))
        limits.spend(len(following) * _SECONDS_EACH)
        if done == 1:
            limits.foresee((limits.spent() - before) * len(chances) / 2)
        for result, share in following.items():
            found[result] += chance * share
    limits.foresee(0, len(found) * 600)
    return found


class Failure(NamedTuple):
    message: str


def _together(parts: Iterable[Chances], add: Callable[[Any, Any], Any], start: Any = ()) -> Chances:
    """Fold the values of independent parts."""
    found = _sure(start)
    for part in parts:
        found = _then(found, lambda so_far: _then(part, lambda value: _sure(add(so_far, value))))  # noqa: B023
    return found


def _pooled(parts: Iterable[Chances]) -> Chances:
    return _together(parts, lambda a, b: tuple(sorted(a + b)))


def _copies(one: Chances, count: int) -> Chances:
    rolls = comb(len(one) + count, count) if min(count, len(one)) < 200 else 10**100
    limits.foresee(min(rolls, 10**100) * len(one) * (_SECONDS_EACH + count * 2e-8) * bool(count))
    return _pooled(one for _ in range(count))


class _Die(NamedTuple):
    faces: Chances  # What one roll of it shows.
    pools: Chances  # What it adds to the pool, with its extra dice.
    top: Number
    exploded: bool


class Enumerator:
    def __init__(self, question: Question, values: Mapping[str, Number], depth: int | None) -> None:
        self.question, self.values, self.depth = question, values, depth

    def outcomes(self) -> Chances:
        """The chance of each value of the question."""
        found = _then(self.worlds(), self.in_world)
        for value in found:
            if isinstance(value, Failure):
                raise UndefinedError(value.message)
        allowed = 1 - found.pop(None, 0)
        if not allowed:
            raise settings.impossible_given(self.question)
        return {value: chance / allowed for value, chance in found.items()}

    def worlds(self) -> Chances:
        """The chance of each way in which the named rolls can fall."""
        found = _sure(())
        for name, node in self.question.names.items():
            found = _then(found, partial(self.bind, name, node))
        return found

    def in_world(self, world: tuple[tuple[Any, Any], ...]) -> Chances:
        """The chance of each value of the question, with None where its `given` fails."""
        question, env = self.question, dict(world)
        held = self.value(question.given, env) if question.given else _sure(1)
        evaluate = self.value if question.ask == "rolls" else self.number
        return _then(held, lambda holds: evaluate(question.body, env) if holds else _sure(None))

    def bind(self, name: str, node: Node, world: tuple[tuple[Any, Any], ...]) -> Chances:
        def named(env: Env) -> Chances:
            rolled = self.value(node, env)
            return {(*env.items(), (name, value)): chance for value, chance in rolled.items()}

        found = self.with_settings(node, dict(world), named)
        return {(*world, (name, key)) if isinstance(key, Failure) else key: chance for key, chance in found.items()}

    def with_settings(self, pool: Node, env: Env, follow: Callable[[Env], Chances]) -> Chances:
        """Roll the settings of a pool's die first, so that a later reroll finds the same die."""
        source = settings.origin(self.question, pool) if pool.kind == "pool" else None
        if not source:
            return follow(env)
        dice, modifiers = source
        numbers = [*settings.face_numbers(dice.args[1]), *(a for m in modifiers for c in m.args[1:] for a in c.args)]
        return self.fixing(numbers, env, follow)

    def fixing(self, nodes: Iterable[Node], env: Env, follow: Callable[[Env], Chances]) -> Chances:
        fresh = [node for node in dict.fromkeys(nodes) if node not in env]
        values = _together((self.number(node, env) for node in fresh), lambda found, value: (*found, value))
        return _then(values, lambda found: follow({**env, **dict(zip(fresh, found))}))

    def number(self, node: Node, env: Env) -> Chances:
        if node in env:
            return _sure(env[node])
        found = self.value(node, env)
        return _then(found, lambda roll: _sure(plain(sum(roll)))) if node.kind == "pool" else found

    def value(self, node: Node, env: Env) -> Chances:
        args, question = node.args, self.question
        match node.op:
            case "number" | "sizes":
                return _sure(node.value)
            case "parameter":
                return _sure(self.values[node.value])
            case "name":
                return _sure(env[node.value])
            case "if":
                evaluate = self.value if node.kind == "pool" else self.number
                return _then(self.value(args[0], env), lambda holds: evaluate(args[1 if holds else 2], env))
            case "and" | "or":
                found, undecided = self.value(args[0], env), int(node.op == "and")
                for arg in args[1:]:
                    found = _then(found, lambda v: self.value(arg, env) if v == undecided else _sure(v))  # noqa: B023
                return found
            case "compare":
                return self.comparison(node, env)
            case "dice" | "reroll" | "explode":
                return self.with_settings(node, env, partial(self.rolled, node))
            case "group" | "pool":
                whole = [node.op == "pool" and arg.kind == "pool" for arg in args]
                return _pooled(self.value(a, env) if w else self.alone(a, env) for a, w in zip(args, whole))
            case "repeat":
                return _then(
                    self.number(args[0], env),
                    lambda count: _copies(
                        self.alone(args[1], env),
                        settings.whole_number(question, args[0], count, "the number of repeats"),
                    ),
                )
            case "add":
                signed = (_then(self.number(a, env), partial(_signed, sign)) for sign, a in zip(node.value, args))
                return _together(signed, lambda a, b: plain(a + b), 0)
            case "keep" | "statistic" | "rank":
                numbers = [a for arg in args[1:] for a in (arg.args if arg.op == "condition" else [arg])]
                pool = self.value(args[0], env)
                return self.fixing(numbers, env, lambda e: _then(pool, lambda r: _sure(self.of_pool(node, r, e))))
        numbers = [args[0], *args[1].args] if node.op == "in" else list(args)
        return self.fixing(numbers, env, lambda known: _sure(self.of_numbers(node, [known[n] for n in numbers])))

    def alone(self, node: Node, env: Env) -> Chances:
        return _then(self.number(node, env), lambda value: _sure((value,)))

    def comparison(self, node: Node, env: Env) -> Chances:
        """The state is the last side while every comparison so far holds, and None after one fails."""

        def step(sign: str, arg: Node, left: Any) -> Chances:
            if left is None:
                return _sure(None)
            return _then(self.number(arg, env), lambda right: _sure(right if COMPARISONS[sign](left, right) else None))

        found = self.number(node.args[0], env)
        for sign, arg in zip(node.value, node.args[1:]):
            found = _then(found, partial(step, sign, arg))
        return _then(found, lambda last: _sure(int(last is not None)))

    def of_numbers(self, node: Node, values: Sequence[Any]) -> Any:
        first, *rest = values
        match node.op:
            case "not":
                return 1 - first
            case "in":
                return int(any(low <= first <= high for low, high in zip(rest[::2], rest[1::2])))
            case "among":
                return int(first in rest)
            case "function":
                return floor(first) if node.value == "floor" else ceil(first) if node.value == "ceil" else abs(first)
        for sign, value, arg in zip(node.value, rest, node.args[1:]):
            if sign != "*" and not value:
                raise settings.division_by_zero(self.question, arg)
            first = first * value if sign == "*" else Fraction(first) / value if sign == "/" else first // value
            limits.check(first.numerator.bit_length() * 3 // 10, limits.NUMBER_DIGITS, "digits in a number")
        return plain(first)

    def of_pool(self, node: Node, roll: tuple[Number, ...], env: Env) -> Any:
        question, setting = self.question, node.args[-1]
        if node.op == "keep":
            number = settings.whole_number(question, setting, env[setting], "the number to keep or drop")
            rest = max(len(roll) - number, 0)
            return {"kh": roll[rest:], "kl": roll[:number], "dh": roll[:rest], "dl": roll[number:]}[node.value]
        if node.op == "rank":
            which = settings.whole_number(question, setting, env[setting], f"the rank in `{node.value}`", 1)
            if which > len(roll):
                raise settings.too_few(question, node, which)
            return roll[-which if node.value == "highest" else which - 1]
        statistic = STATISTICS[node.value]
        if statistic.takes == "condition":
            return statistic(settings.ranges_of(setting, [env[arg] for arg in setting.args])).of(roll)
        if statistic.takes == "size":
            return statistic(settings.whole_number(question, setting, env[setting], "the size of a set", 1)).of(roll)
        return statistic().of(roll)

    def rolled(self, node: Node, env: Env) -> Chances:
        question = self.question
        base, modifiers = settings.modified_dice(node)
        if base.op == "dice":
            one = self.die(base, modifiers, env).pools
            count = partial(settings.whole_number, question, base.args[0], what="the number of dice")
            return _then(self.number(base.args[0], env), lambda number: _copies(one, count(number)))
        if base.op == "pool":
            conditions = [arg for modifier in modifiers for part in modifier.args[1:] for arg in part.args]
            return self.fixing(conditions, env, partial(self.value, settings.on_members(base, modifiers)))
        source = settings.origin(question, node.args[0])
        if not source:
            raise settings.not_like_dice(question, node)
        change = self.modifier(node, self.die(*source, env), env)
        return _then(self.value(node.args[0], env), lambda roll: _pooled(map(change, roll)))

    def die(self, dice: Node, modifiers: Sequence[Node], env: Env) -> _Die:
        listed = settings.die_of(self.question, dice.args[1], [env[n] for n in settings.face_numbers(dice.args[1])])
        limits.spend(listed.sides * _SECONDS_EACH, listed.sides * 600)
        faces = {face: Fraction(weight, listed.total) for face, weight in listed.table().items()}
        die = _Die(faces, {(face,): chance for face, chance in faces.items()}, listed.faces[-1], False)
        for node in modifiers:
            change = self.modifier(node, die, env)
            pools = _then(die.pools, lambda roll: _pooled(map(change, roll)))  # noqa: B023
            if node.value != "!":
                faces = _then(_then(die.faces, change), lambda roll: _sure(roll[0]))
            die = _Die(faces, pools, die.top, die.exploded or node.op == "explode")
        return die

    def modifier(self, node: Node, die: _Die, env: Env) -> Callable[[Number], Chances]:
        """What a reroll or an explosion makes of one face."""
        met = {die.top}.__contains__ if len(node.args) < 2 else None
        meets = met or settings.ranges_of(node.args[1], [env[arg] for arg in node.args[1].args]).holds
        if node.op == "explode" and die.exploded:
            raise DiceError("a die can explode only one way; list all the faces in one `!`, as in `d6![1,6]`")
        if node.value != "ro" and all(map(meets, die.faces)):
            raise settings.undefined(self.question, node, "every face of this die is rolled again, without end")
        if node.op == "reroll":
            fresh = {(face,): chance for face, chance in die.faces.items() if node.value == "ro" or not meets(face)}
            total = sum(fresh.values())
            return lambda face: (
                {roll: chance / total for roll, chance in fresh.items()} if meets(face) else _sure((face,))
            )
        if self.depth is None and any(map(meets, die.faces)):
            raise NoExactMethodError("listing every roll of dice that explode without end")

        def chain(further: Chances | None, face: Number) -> Chances:
            if further is None or not meets(face):
                return _sure((face,))
            if node.value == "!!":
                return _then(further, lambda rest: _sure((plain(face + rest[0]),)))
            return _pooled([_sure((face,)), further])

        further = None
        for _ in range(self.depth or 0):
            further = _then(die.faces, partial(chain, further))
        return partial(chain, further)


def _signed(sign: str, value: Number) -> Chances:
    return _sure(value if sign == "+" else -value)
