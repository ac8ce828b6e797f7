"""What rerolls and explosions do to a die, and to dice that already lie on the table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.rationals import Number, plain
from exactdice.errors import NoExactMethodError
from exactdice.reference.chances import Chances, mapped, pooled, sure, then
from exactdice.reference.settings import FaceTest, Known, face_settings, face_test, faces_of
from exactdice.syntax import nodes, problems
from exactdice.syntax.nodes import Expression, RollAgain
from exactdice.syntax.tree import Question

Change = Callable[[Number], Chances]  # The dice that a modifier leaves in the place of one face.


class Modified(NamedTuple):
    """A pool, and the rerolls and explosions that follow it, in the order written."""

    base: Expression
    modifiers: tuple[RollAgain, ...]

    def settings(self) -> list[Expression]:
        """The numbers that decide the die. Each is rolled once, for all the dice."""
        found = face_settings(self.base.sides) if isinstance(self.base, nodes.Dice) else []
        for modifier in self.modifiers:
            if modifier.condition:
                found += modifier.condition.numbers
        return found

    def followed_by(self, modifiers: Sequence[RollAgain]) -> "Modified":
        return Modified(self.base, (*self.modifiers, *modifiers))


def taken_apart(pool: Expression) -> Modified:
    last_first = []
    while isinstance(pool, RollAgain):
        last_first.append(pool)
        pool = pool.pool
    return Modified(pool, tuple(reversed(last_first)))


def origin(question: Question, pool: Expression) -> Modified | None:
    """The written dice behind a pool's names and keeps, with the modifiers on the way; None if there are no such."""
    last_first: list[RollAgain] = []
    while True:
        match pool:
            case nodes.Dice():
                return Modified(pool, tuple(reversed(last_first)))
            case nodes.Reroll() | nodes.Explode():
                last_first.append(pool)
                pool = pool.pool
            case nodes.Keep() | nodes.Drop():
                pool = pool.pool
            case nodes.Name(name):
                pool = question.names[name]
            case nodes.PoolOf(members) if _of_one_kind(question, members):
                pool = members[0]
            case _:
                return None


def _of_one_kind(question: Question, members: Sequence[Expression]) -> bool:
    kinds = []
    for member in members:
        found = origin(question, member)
        if not found or not isinstance(found.base, nodes.Dice):
            return False
        kinds.append((found.base, found.modifiers))
    return all(nodes.same_die(kinds[0], kind) for kind in kinds[1:])


def changed(pool: Chances, change: Change) -> Chances:
    """A pool after a modifier has met each of its dice."""
    return then(pool, lambda roll: pooled(map(change, roll)))


class Die(NamedTuple):
    faces: Chances  # What one roll of it shows.
    rolls: Chances  # What it adds to the pool, with its extra dice.
    top: Number  # The highest face that it was written with.
    exploded: bool


class DieMaker(NamedTuple):
    question: Question
    known: Known
    depth: int | None

    def die(self, written: Modified) -> Die:
        """One of some written dice, with their modifiers."""
        assert isinstance(written.base, nodes.Dice)
        faces = faces_of(self.question, written.base.sides, self.known)
        die = Die(faces, {(face,): chance for face, chance in faces.items()}, max(faces), False)
        for place, modifier in enumerate(written.modifiers):
            self._charge_for_digits(die, written.modifiers[place:])
            die = self.after(die, modifier, written.base)
        return die

    def after(self, die: Die, modifier: RollAgain, pool: Expression) -> Die:
        """The die that the next modifier sees."""
        change = self.change(die, modifier, pool)
        rolls = changed(die.rolls, change)
        explodes = isinstance(modifier, nodes.Explode)
        if isinstance(modifier, nodes.Explode) and not modifier.compound:
            faces = die.faces  # The extra dice stand beside it.
        else:
            faces = mapped(then(die.faces, change), lambda roll: roll[0])
        return Die(faces, rolls, die.top, die.exploded or explodes)

    def change(self, die: Die, modifier: RollAgain, pool: Expression) -> Change:
        """What a modifier on a pool of such dice does to each face."""
        meets = self._test(die, modifier)
        if isinstance(modifier, nodes.Explode) and die.exploded:
            raise problems.second_explosion()
        if not _is_single_reroll(modifier) and all(map(meets, die.faces)):
            raise self.question.place(pool).undefined("every face of this die is rolled again, without end")
        if isinstance(modifier, nodes.Reroll):
            return _reroll(die.faces, meets, modifier.once)
        if self.depth is None and any(map(meets, die.faces)):
            raise NoExactMethodError("listing every roll of dice that explode without end")
        return _explosion(die.faces, meets, modifier.compound, self.depth or 0)

    def _test(self, die: Die, modifier: RollAgain) -> FaceTest:
        if modifier.condition:
            return face_test(modifier.condition, self.known)
        return lambda face: face == die.top

    def _charge_for_digits(self, die: Die, coming: Sequence[RollAgain]) -> None:
        """Each `ro` that parts the faces doubles the digits of their chances, so a long run of them is refused."""
        bits = max(chance.denominator.bit_length() for chance in die.faces.values())
        seconds = len(die.faces) * bits**2 * costs.ENUMERATED_FRACTION_SECONDS
        limits.spend(seconds)
        for modifier in coming:
            if not _is_single_reroll(modifier):
                break
            if len(set(map(self._test(die, modifier), die.faces))) > 1:
                seconds *= 4
                limits.foresee(seconds)


def _is_single_reroll(modifier: RollAgain) -> bool:
    return isinstance(modifier, nodes.Reroll) and modifier.once


def _reroll(faces: Chances, meets: FaceTest, once: bool) -> Change:
    # Rolling until the condition fails ends on one of the other faces, in proportion to their chances.
    final = {face: chance for face, chance in faces.items() if once or not meets(face)}
    total = sum(final.values())
    replacement = {(face,): chance / total for face, chance in final.items()}
    return lambda face: replacement if meets(face) else sure((face,))


def _explosion(faces: Chances, meets: FaceTest, compound: bool, depth: int) -> Change:
    def explode(extra: Chances | None, face: Number) -> Chances:
        """`extra` is all that an explosion adds, or None where no more are allowed."""
        if extra is None or not meets(face):
            return sure((face,))
        if compound:
            return mapped(extra, lambda roll: (plain(face + sum(roll)),))
        return pooled([sure((face,)), extra])

    # From the last extra die, which may not explode, back to the first.
    extra = None
    for _ in range(depth):
        extra = then(faces, partial(explode, extra))
    return partial(explode, extra)
