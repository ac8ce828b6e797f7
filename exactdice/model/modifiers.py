"""What rerolls and explosions make of a die."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.ranges import Ranges, compared
from exactdice.algebra.rationals import Number
from exactdice.counting import explosions
from exactdice.errors import DiceError, NoExactMethodError, UndefinedError
from exactdice.model.pools import Exploding, Explosion, Pool, dice, rolled_as, union
from exactdice.model.terms import Term

BITS = 16  # The rolls that one modifier of a rolled pool can add.


def as_die(law: Law) -> Die | Endless:
    return law if isinstance(law, Endless) else weighted(law.ways)


def as_law(die: Die | Endless) -> Law:
    return die if isinstance(die, Endless) else die.counts()


def _chance(die: Die | Endless, ranges: Ranges) -> Fraction:
    return Fraction(die.weight_in(ranges), die.total) if isinstance(die, Die) else die.chance(ranges)


def _only(die: Die, ranges: Ranges) -> Die:
    if die.is_run and len(ranges.edges) <= 2:
        # A fair run may be too long to list, and what is left of it is often a run again.
        count, low, high = die.weight_in(ranges), int(die.faces[0]), int(die.faces[-1])
        for part in (run(low, low + count - 1), run(high - count + 1, high)):
            if part.weight_in(ranges) == count:
                return part
    limits.spend(die.sides * 5e-7)
    return weighted({face: weight for face, weight in die.table().items() if ranges.holds(face)})


def _given(die: Die | Endless, ranges: Ranges) -> Die | Endless:
    return _only(die, ranges) if isinstance(die, Die) else as_die(endless.restricted(die, ranges))


def _replacement(source: Die | Endless, ranges: Ranges, once: bool) -> Die | Endless:
    """What a rerolled die ends up showing."""
    if once:
        return source
    if _chance(source, ranges) == 1:
        raise UndefinedError("these rerolls cover every face of the die, so they would never end")
    return _given(source, ranges.complement())


def _rerolled(die: Die | Endless, ranges: Ranges, replacement: Die | Endless) -> Die | Endless:
    hit = _chance(die, ranges)
    if hit in (0, 1):
        return replacement if hit else die
    staying = _given(die, ranges.complement())
    if staying == replacement:
        return staying
    shares = (hit.numerator, as_law(replacement)), (hit.denominator - hit.numerator, as_law(staying))
    return as_die(endless.mixture(list(shares)))


def exploded_total(count: int, explosion: Explosion, total_of: Callable[[int, Die | Endless], Law]) -> Law:
    """The total of so many exploding dice."""
    chance, stopping, exploding, depth = explosion
    if depth is not None:
        return total_of(count, as_die(explosions.chain_total(chance, exploding.counts(), stopping.counts(), depth)))
    extras = explosions.rolled_total(explosions.extra_dice(count, chance), exploding)
    return endless.convolve(total_of(count, stopping), extras)


class Recipe(NamedTuple):
    """A die as its modifiers have left it."""

    die: Die | Endless  # What a reroll rolls.
    top: Number
    explosion: Explosion | None = None
    has_exploded: bool = False

    def rerolled(self, ranges: Ranges, once: bool) -> "Recipe":
        replacement = _replacement(self.die, ranges, once)
        explosion = self.explosion
        if explosion:
            # The explosions have happened; each die of the pool is rerolled, and does not explode again.
            stopping, exploding = (_rerolled(d, ranges, replacement) for d in (explosion.stopping, explosion.exploding))
            assert isinstance(stopping, Die) and isinstance(exploding, Die)
            explosion = explosion._replace(stopping=stopping, exploding=exploding)
        return self._replace(die=_rerolled(self.die, ranges, replacement), explosion=explosion)

    def exploded(self, ranges: Ranges | None, compound: bool, depth: int | None) -> "Recipe":
        if self.has_exploded or not isinstance(self.die, Die):
            raise DiceError("a die can explode only one way; list all the faces in one `!`, as in `d6![1,6]`")
        ranges = ranges or compared("==", self.top)
        chance = _chance(self.die, ranges)
        if chance == 1:
            raise UndefinedError("every face of this die explodes, so it would never stop")
        if not chance or depth == 0:
            return self._replace(has_exploded=True)
        explosion = Explosion(chance, _only(self.die, ranges.complement()), _only(self.die, ranges), depth)
        if compound:
            return Recipe(as_die(exploded_total(1, explosion, lambda _, die: as_law(die))), self.top, None, True)
        return Recipe(self.die, self.top, explosion, True)

    def pool(self, bit: int, count: int) -> Pool:
        return Exploding(bit, count, self.explosion) if self.explosion and count else dice(bit, count, self.die)

    def reroll_roll(self, bit: int, roll: Sequence[Number], ranges: Ranges, once: bool) -> Term:
        """Reroll dice of this kind that already lie on the table."""
        staying = [face for face in roll if not ranges.holds(face)]
        return union([rolled_as(staying), dice(bit, len(roll) - len(staying), _replacement(self.die, ranges, once))])

    def explode_roll(
        self, bit: int, roll: Sequence[Number], ranges: Ranges | None, compound: bool, depth: int | None
    ) -> Term:
        """Explode dice of this kind that already lie on the table."""
        further = self.exploded(ranges, compound, None if depth is None else max(depth - 1, 0))
        met = ranges or compared("==", self.top)
        hits = Counter(face for face in roll if met.holds(face) and depth != 0)
        if not compound:
            return union([rolled_as(roll), further.pool(bit, hits.total())])
        if len(hits) > BITS:
            raise NoExactMethodError(f"compounding more than {BITS} different faces after a keep")
        raised = [
            dice(bit << i, count, as_die(endless.scaled(as_law(further.die), 1, face)))
            for i, (face, count) in enumerate(hits.items())
        ]
        return union([rolled_as([face for face in roll if face not in hits]), *raised])
