"""What rerolls and explosions do to a die, and to dice that already lie on the table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import int_if_whole
from exactdice.errors import NoExactMethodError
from exactdice.language import places as problems
from exactdice.language.question import Question
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, RollAgain
from exactdice.reference.chances import Chances, mapped, pooled, sure, then
from exactdice.reference.conditions import face_test
from exactdice.reference.settings import Known
from exactdice.reference.values import SymbolCounts, Value, needed_number

_ENUMERATED_FRACTION_SECONDS = 6e-12  # The price of reducing a chance to lowest terms, for each of its bits squared.

Change = Callable[[Value], Chances]  # The dice that a modifier leaves in the place of one face.
Meets = Callable[[Value], bool]


class Modified(NamedTuple):
    """A pool, and the rerolls and explosions that follow it, in the order written."""

    base: Expression
    modifiers: tuple[RollAgain, ...]

    def settings(self) -> list[Expression]:
        """The bounds of the modifiers. Each is rolled once, for all the dice."""
        conditions = [modifier.condition for modifier in self.modifiers if modifier.condition]
        return [number for condition in conditions for number in condition.numbers]

    def followed_by(self, modifiers: Sequence[RollAgain]) -> "Modified":
        return Modified(self.base, (*self.modifiers, *modifiers))


def split_modifiers(pool: Expression) -> Modified:
    """`(4d6kh3)ro1!` as the pool `4d6kh3` and the modifiers `ro1` and `!`."""
    last_first = []
    while isinstance(pool, RollAgain):
        last_first.append(pool)
        pool = pool.pool
    return Modified(pool, tuple(reversed(last_first)))


def changed(pool: Chances, change: Change) -> Chances:
    """A pool after a modifier has met each of its dice."""
    return then(pool, lambda roll: pooled(map(change, roll)))


class DieKind:
    """A kind of die. Two are equal if they roll alike."""

    def __init__(self, faces: Chances, rolls: Chances, top: Value, exploded: bool) -> None:
        self.faces = faces  # What one roll of it shows.
        self.rolls = rolls  # What it adds to the pool, with its extra dice.
        self.top = top  # The highest face that it was written with.
        self.exploded = exploded
        self._hash = hash((len(faces), top))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DieKind) and vars(self) == vars(other)


def unmodified_die(faces: Chances) -> DieKind:
    return DieKind(faces, {(face,): chance for face, chance in faces.items()}, max(faces), False)


class ModifierEffect(NamedTuple):
    """What a run of modifiers does."""

    die: DieKind  # The die that a further modifier would see.
    changes: list[Change]


class DieMaker(NamedTuple):
    question: Question
    known: Known
    depth: int | None

    def modified(self, die: DieKind, pool: Modified) -> ModifierEffect:
        changes = []
        for place, modifier in enumerate(pool.modifiers):
            self._charge_for_digits(die, pool.modifiers[place:])
            change = self._change(die, modifier, pool.base)
            changes.append(change)
            die = _after(die, modifier, change)
        return ModifierEffect(die, changes)

    def _change(self, die: DieKind, modifier: RollAgain, pool: Expression) -> Change:
        """What a modifier on a pool of such dice does to each face."""
        if isinstance(modifier, nodes.Explode):
            self._check_explosion(die, modifier)
        meets = self._test(die, modifier)
        meeting = [face for face in die.faces if meets(face)]
        if not _is_single_reroll(modifier) and len(meeting) == len(die.faces):
            raise self.question.place(pool).undefined("every face of this die is rolled again, without end")
        if isinstance(modifier, nodes.Reroll):
            return _reroll(die.faces, meets, modifier.once)
        if self.depth is None and meeting:
            raise NoExactMethodError("listing every roll of dice that explode without end")
        return _explosion(die.faces, meets, modifier.compound, self.depth or 0)

    def _check_explosion(self, die: DieKind, modifier: nodes.Explode) -> None:
        if die.exploded:
            raise problems.second_explosion()
        place = self.question.place(modifier)
        for face in die.faces:
            if modifier.compound:
                needed_number(face, place, "`!!`")
            elif not modifier.condition and isinstance(face, SymbolCounts):
                needed_number(face, place, "`!` without a condition")

    def _test(self, die: DieKind, modifier: RollAgain) -> Meets:
        if not modifier.condition:
            return lambda face: face == die.top
        condition = face_test(self.question, modifier.condition, self.known)
        return lambda face: condition.times(face) > 0

    def _charge_for_digits(self, die: DieKind, coming: Sequence[RollAgain]) -> None:
        """Each `ro` that parts the faces doubles the digits of their chances, so a long run of them is refused."""
        bits = max(chance.denominator.bit_length() for chance in die.faces.values())
        seconds = len(die.faces) * bits**2 * _ENUMERATED_FRACTION_SECONDS
        limits.spend(seconds)
        for modifier in coming:
            if not _is_single_reroll(modifier):
                break
            if len(set(map(self._test(die, modifier), die.faces))) > 1:
                seconds *= 4
                limits.foresee(seconds)


def _after(die: DieKind, modifier: RollAgain, change: Change) -> DieKind:
    """The die that the next modifier sees."""
    explodes = isinstance(modifier, nodes.Explode)
    if isinstance(modifier, nodes.Explode) and not modifier.compound:
        faces = die.faces  # The extra dice stand beside it.
    else:
        faces = mapped(then(die.faces, change), lambda roll: roll[0])
    return DieKind(faces, changed(die.rolls, change), die.top, die.exploded or explodes)


def _is_single_reroll(modifier: RollAgain) -> bool:
    return isinstance(modifier, nodes.Reroll) and modifier.once


def _reroll(faces: Chances, meets: Meets, once: bool) -> Change:
    """What becomes of a face when those that meet a condition are rerolled. Here a 1 on `d3rr1`:

    >>> from fractions import Fraction
    >>> d3 = dict.fromkeys([1, 2, 3], Fraction(1, 3))
    >>> _reroll(d3, lambda face: face == 1, once=False)(1)
    {(2,): Fraction(1, 2), (3,): Fraction(1, 2)}
    """
    # Rolling until the condition fails ends on one of the other faces, in proportion to their chances.
    final = {face: chance for face, chance in faces.items() if once or not meets(face)}
    total = sum(final.values())
    replacement = {(face,): chance / total for face, chance in final.items()}
    return lambda face: replacement if meets(face) else sure((face,))


def _explosion(faces: Chances, meets: Meets, compound: bool, depth: int) -> Change:
    """What becomes of a face when it may bring up to `depth` extra dice. Here a 2 on `d2!!`:

    >>> from fractions import Fraction
    >>> d2 = dict.fromkeys([1, 2], Fraction(1, 2))
    >>> dict(_explosion(d2, lambda face: face == 2, compound=True, depth=2)(2))
    {(3,): Fraction(1, 2), (5,): Fraction(1, 4), (6,): Fraction(1, 4)}
    """

    def explode(extra: Chances | None, face: Any) -> Chances:
        """`extra` is all that an explosion adds, or None where no more are allowed."""
        if extra is None or not meets(face):
            return sure((face,))
        if compound:
            return mapped(extra, lambda roll: (int_if_whole(face + sum(roll)),))
        return pooled([sure((face,)), extra])

    # From the last extra die, which may not explode, back to the first.
    extra = None
    for _ in range(depth):
        extra = then(faces, partial(explode, extra))
    return partial(explode, extra)
