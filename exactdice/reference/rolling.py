"""Pools that a reroll can follow back to their written dice: through names, calls, keeps and `pool(...)`."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import partial

from exactdice.errors import NoExactMethodError
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression, RollAgain
from exactdice.language.words import Kind
from exactdice.reference import statistics
from exactdice.reference.chances import Chances, FailedRoll, copies, folded, joined, mapped, sure, then
from exactdice.reference.dice import (
    DieKind,
    DieMaker,
    Modified,
    ModifierEffect,
    changed,
    split_modifiers,
    unmodified_die,
)
from exactdice.reference.loops import looped
from exactdice.reference.scopes import Scopes, Traced
from exactdice.reference.settings import Known, face_settings, faces_of, whole
from exactdice.reference.values import Value, from_users, is_roll


class Roller(Scopes):
    """Rolls dice, and remembers for each pool which die a later reroll or explosion would roll."""

    def traced(self, node: Expression, known: Known) -> Chances:
        match node:
            case nodes.Name(name) | nodes.Local(name):
                return sure(known[name].outcome)
            case nodes.Let():
                return self.inside_brackets(node, known)
            case nodes.Call():
                return self.called(node, known)
            case nodes.Dice() | nodes.Supplied() | nodes.Reroll() | nodes.Explode() | nodes.PoolOf():
                return self.rolled(split_modifiers(node), known)
            case nodes.Keep() | nodes.Drop():
                return self.selected(node, known)
            case _:
                return _of_die(self.value(node, known), None)

    def selected(self, node: nodes.Keep | nodes.Drop, known: Known) -> Chances:
        pool = self.traced(node.pool, known)

        def select(now: Known, dice: Traced) -> Traced:
            roll = self.needed_roll(node.pool, "keep" if isinstance(node, nodes.Keep) else "drop", dice.value)
            return Traced(statistics.of_roll(self.question, node, now, roll), dice.die)

        return self.knowing([node.amount], known, lambda now: mapped(pool, partial(select, now)))

    def rolled(self, pool: Modified, known: Known) -> Chances:
        """A pool with its rerolls and explosions."""
        base, modifiers = pool
        if isinstance(base, nodes.Dice):
            settings = [*face_settings(base.sides), *pool.settings()]
            return self.knowing(settings, known, partial(self.fresh_dice, base, pool))
        if isinstance(base, nodes.PoolOf):

            def members(now: Known) -> Chances:
                return _together(self.member(member, modifiers, now) for member in base.members)

            return self.knowing(pool.settings(), known, members)
        if isinstance(base, nodes.Supplied):
            die = self.supplied(base)
            return _of_die(die.rolls, die)
        return self.knowing(pool.settings(), known, partial(self.dice_on_table, pool))

    def member(self, node: Expression | nodes.For, modifiers: Sequence[RollAgain], known: Known) -> Chances:
        """The dice that a member adds to `pool(...)`, whose modifiers act on each member by itself."""
        if isinstance(node, nodes.For):
            return looped(self, node, known, partial(self.member, node.body, modifiers), _together)
        if modifiers:
            return self.rolled(split_modifiers(node).followed_by(modifiers), known)
        return mapped(self.traced(node, known), lambda one: one if is_roll(one.value) else Traced((one.value,)))

    def supplied(self, node: nodes.Supplied) -> DieKind:
        if node.weights is None:
            raise NoExactMethodError("listing every roll of a distribution without end")
        total, labels = sum(node.weights.values()), self.question.labels
        return unmodified_die(
            {from_users(face, labels): Fraction(ways, total) for face, ways in node.weights.items() if ways}
        )

    def fresh_dice(self, dice: nodes.Dice, pool: Modified, known: Known) -> Chances:
        def number_of_dice(count: Value) -> int:
            return whole(self.question, dice.count, count, "the number of dice")

        if isinstance(dice.sides, nodes.Defined):
            faces = self.single(dice.sides.call, known)
        else:
            faces = faces_of(self.question, dice.sides, known)
        counts = mapped(self.single(dice.count, known), number_of_dice)
        failures = [face for face in faces if isinstance(face, FailedRoll)]
        if failures:
            # A definition that can fail is not a die, but as with `repeat`, rolling none of it does no harm.
            return mapped(counts, lambda count: failures[0] if count else Traced(()))
        die = DieMaker(self.question, known, self.depth).modified(unmodified_die(faces), pool).die
        return _of_die(then(counts, partial(copies, die.rolls)), die)

    def dice_on_table(self, pool: Modified, known: Known) -> Chances:
        """Modifiers after a keep or a name. What they roll again is the written die, as it has become by then."""
        maker = DieMaker(self.question, known, self.depth)
        effects: dict[DieKind, ModifierEffect] = {}

        def modify(dice: Traced) -> Chances:
            word = pool.modifiers[-1].word
            roll = self.needed_roll(pool.base, word, dice.value) if pool.base.kind is Kind.ANY else dice.value
            if dice.die is None:
                raise self.question.place(pool.base).not_like_dice(word)
            if dice.die not in effects:
                effects[dice.die] = maker.modified(dice.die, pool)
            die, changes = effects[dice.die]
            rolls = sure(roll)
            for change in changes:
                rolls = changed(rolls, change)
            return _of_die(rolls, die)

        return then(self.traced(pool.base, known), modify)


def _of_die(chances: Chances, die: DieKind | None) -> Chances:
    return {value if isinstance(value, FailedRoll) else Traced(value, die): chance for value, chance in chances.items()}


def untraced(chances: Chances) -> Chances:
    """The chances of the values alone, whichever dice they came from."""
    merged: Chances = {}
    for outcome, chance in chances.items():
        value = outcome if isinstance(outcome, FailedRoll) else outcome.value
        if value in merged:
            merged[value] += chance
        else:
            merged[value] = chance
    return merged


def _together(parts: Iterable[Chances]) -> Chances:
    """All the dice of independent pools. They have a die only if it is that of every part."""

    def join(earlier: Traced | None, more: Traced) -> Traced:
        if earlier is None:
            return more
        return Traced(joined(earlier.value, more.value), earlier.die if earlier.die == more.die else None)

    return mapped(folded(parts, join, None), lambda dice: dice or Traced(()))
