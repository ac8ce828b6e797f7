"""The die that a reroll or an explosion makes of a die."""

from collections.abc import Callable
from fractions import Fraction

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.ranges import Ranges
from exactdice.counting import explosions
from exactdice.errors import UndefinedError
from exactdice.model.pools import Explosion


def as_die(law: Law) -> Die | Endless:
    return law if isinstance(law, Endless) else weighted(law.ways)


def as_law(die: Die | Endless) -> Law:
    return die if isinstance(die, Endless) else die.counts()


def chance_of(die: Die | Endless, ranges: Ranges) -> Fraction:
    return Fraction(die.weight_in(ranges), die.total) if isinstance(die, Die) else die.chance(ranges)


def only_faces(die: Die, ranges: Ranges) -> Die:
    if die.is_run and len(ranges.edges) <= 2:
        # A fair run may be too long to list, and what is left of it is often a run again.
        count, low, high = die.weight_in(ranges), int(die.faces[0]), int(die.faces[-1])
        for part in (run(low, low + count - 1), run(high - count + 1, high)):
            if part.weight_in(ranges) == count:
                return part
    limits.spend(die.sides * 5e-7)
    return weighted({face: weight for face, weight in die.table().items() if ranges.holds(face)})


def _given(die: Die | Endless, ranges: Ranges) -> Die | Endless:
    return only_faces(die, ranges) if isinstance(die, Die) else as_die(endless.restricted(die, ranges))


def replacement_of(source: Die | Endless, ranges: Ranges, once: bool) -> Die | Endless:
    """What a rerolled die ends up showing."""
    if once:
        return source
    if chance_of(source, ranges) == 1:
        raise UndefinedError("these rerolls cover every face of the die, so they would never end")
    return _given(source, ranges.complement())


def rerolled(die: Die | Endless, ranges: Ranges, replacement: Die | Endless) -> Die | Endless:
    hit = chance_of(die, ranges)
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
