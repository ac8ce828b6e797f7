"""What rerolls and explosions make of a die."""

from collections import Counter
from typing import NamedTuple

from exactdice.algebra import endless
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.algebra.ranges import Ranges, compared
from exactdice.algebra.rationals import Number
from exactdice.engine.terms.deferred import Known, Recipe, deferred
from exactdice.engine.terms.die_arithmetic import (
    as_die,
    as_law,
    chance_of,
    exploded_total,
    only_faces,
    replacement_of,
    rerolled,
)
from exactdice.engine.terms.operations import filtered
from exactdice.engine.terms.pools import Exploding, Explosion, Pool, dice, rolled, shown, union
from exactdice.engine.terms.terms import Term
from exactdice.engine.terms.totals import dice_in
from exactdice.errors import NoExactMethodError, UndefinedError
from exactdice.language.places import second_explosion

MODIFIER_BITS = 16  # The rolls that one modifier of a rolled pool can add.


class ModifiedDie(NamedTuple):
    """A die as its modifiers have left it."""

    die: Die | Endless  # What a reroll rolls.
    top: Number  # The face that explodes where no condition is written.
    explosion: Explosion | None = None
    has_exploded: bool = False

    def rerolled(self, ranges: Ranges, once: bool) -> "ModifiedDie":
        replacement = replacement_of(self.die, ranges, once)
        explosion = self.explosion
        if explosion:
            # The explosions have happened; each die of the pool is rerolled, and does not explode again.
            stopping = rerolled(explosion.stopping, ranges, replacement)
            exploding = rerolled(explosion.exploding, ranges, replacement)
            assert isinstance(stopping, Die) and isinstance(exploding, Die)
            explosion = explosion._replace(stopping=stopping, exploding=exploding)
        return self._replace(die=rerolled(self.die, ranges, replacement), explosion=explosion)

    def exploded(self, ranges: Ranges | None, compound: bool, depth: int | None) -> "ModifiedDie":
        if self.has_exploded or not isinstance(self.die, Die):
            raise second_explosion()
        ranges = ranges or compared("==", self.top)
        chance = chance_of(self.die, ranges)
        if chance == 1:
            raise UndefinedError("every face of this die explodes, so it would never stop")
        if not chance or depth == 0:
            return self._replace(has_exploded=True)
        explosion = Explosion(chance, only_faces(self.die, ranges.complement()), only_faces(self.die, ranges), depth)
        if compound:
            total = exploded_total(1, explosion, lambda _, die: as_law(die))
            return ModifiedDie(as_die(total), self.top, has_exploded=True)
        return ModifiedDie(self.die, self.top, explosion, has_exploded=True)

    def pool(self, bit: int, count: int) -> Pool:
        return Exploding(bit, count, self.explosion) if self.explosion and count else dice(bit, count, self.die)

    def rolled_pool(self, bit: int, count: Term) -> Term:
        """A rolled number of these dice."""
        return deferred(_ExplodingDice(bit, count, self)) if self.explosion else rolled(bit, count, self.die)

    def reroll_pool(self, bit: int, pool: Pool, ranges: Ranges, once: bool) -> Term:
        """Reroll a pool of these dice that has been rolled already, as under a name or a keep."""
        replacement = replacement_of(self.die, ranges, once)
        return union([filtered(pool, ranges.complement()), rolled(bit, dice_in(pool, ranges), replacement)])

    def explode_pool(self, bit: int, pool: Pool, ranges: Ranges | None, compound: bool, depth: int | None) -> Term:
        """Explode such a pool. To compound, its faces must be known."""
        depth_left = None if depth is None else max(depth - 1, 0)
        further = self.exploded(ranges, compound, depth_left)
        met = ranges or compared("==", self.top)
        if depth == 0:
            return pool
        if not compound:
            return union([pool, further.rolled_pool(bit, dice_in(pool, met))])
        hits = Counter(filter(met.holds, shown(pool)))
        if len(hits) > MODIFIER_BITS:
            raise NoExactMethodError(f"compounding more than {MODIFIER_BITS} different faces after a keep")
        raised = [
            dice(bit << place, count, as_die(endless.scaled(as_law(further.die), 1, face)))
            for place, (face, count) in enumerate(hits.items())
        ]
        return union([filtered(pool, met.complement()), *raised])


class _ExplodingDice(Recipe):
    """Exploding dice wait for their number."""

    def __init__(self, bit: int, count: Term, die: ModifiedDie) -> None:
        self.bit, self.count, self.die, self.settings = bit, count, die, (count,)
        self.bits = (bit << Exploding.BITS) - bit
        self.sorts = die.pool(bit, 1).sort

    def build(self, known: Known, *held: Term) -> Term:
        return self.die.pool(self.bit, known[self.count])
