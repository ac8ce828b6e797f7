"""The die that a reroll or an explosion makes of a die."""

from collections.abc import Callable
from fractions import Fraction

from exactdice import limits
from exactdice.algebra import endless
from exactdice.algebra.die import Die, run, weighted
from exactdice.algebra.integers import big
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import fraction
from exactdice.engine.counting import explosions
from exactdice.engine.terms.pools import Explosion
from exactdice.errors import UndefinedError

_FACE_SECONDS = 5e-7  # To test whether one face lies in some ranges.
_LONG_WEIGHT_BITS = 10_000  # The work on shorter weights is not worth foreseeing.
_LONG_WEIGHT_REDUCTIONS = 20  # What a question does with each long weight of a die, in reductions of a fraction.


def as_die(law: Law) -> Die | Endless:
    return law if isinstance(law, Endless) else weighted(law.ways)


def as_law(die: Die | Endless) -> Law:
    return die if isinstance(die, Endless) else die.counts()


def chance_of(die: Die | Endless, ranges: Ranges) -> Fraction:
    """The chance that a die shows a face in `ranges`."""
    if isinstance(die, Endless):
        return die.chance(ranges)
    return fraction(die.weight_in(ranges), die.total)


def only_faces(die: Die, ranges: Ranges) -> Die:
    """The die with only those of its faces that lie in `ranges`."""
    if die.is_run and len(ranges.edges) <= 2:
        # A fair run may be too long to list, and what is left of it is often a run again.
        count, low, high = die.weight_in(ranges), int(die.faces[0]), int(die.faces[-1])
        for part in (run(low, low + count - 1), run(high - count + 1, high)):
            if part.weight_in(ranges) == count:
                return part
    limits.spend(die.sides * _FACE_SECONDS)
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


def _foresee_weights(die: Die | Endless, chance: Fraction) -> None:
    """Refuse a reroll whose weights would be too long to work with, before they are worked out.

    A reroll multiplies a die's weights by those of a chance, so each `ro` doubles their length.
    """
    if isinstance(die, Die):
        faces, total = die.sides, die.total
    else:
        faces, total = len(die.up.top) + len(die.down.top), max(die.up.scale, die.down.scale)
    bits = total.bit_length() + chance.denominator.bit_length()
    if bits > _LONG_WEIGHT_BITS:
        limits.foresee(_LONG_WEIGHT_REDUCTIONS * faces * limits.reducing(bits), limits.storing(faces, bits))


def rerolled(die: Die | Endless, ranges: Ranges, replacement: Die | Endless) -> Die | Endless:
    """The die whose faces in `ranges` give way to a roll of the replacement.

    >>> from exactdice.algebra.ranges import compared
    >>> rerolled(run(1, 3), compared("==", 1), run(1, 3)).weights
    (1, 4, 4)
    """
    chance = chance_of(die, ranges)
    if chance == 0:
        return die
    if chance == 1:
        return replacement
    _foresee_weights(replacement, chance)
    staying = _given(die, ranges.complement())
    if staying == replacement:
        return staying
    hits, misses = big(chance.numerator), big(chance.denominator - chance.numerator)
    return as_die(endless.mixture([(hits, as_law(replacement)), (misses, as_law(staying))]))


def exploded_total(count: int, explosion: Explosion, total_of: Callable[[int, Die | Endless], Law]) -> Law:
    """The total of so many exploding dice. `total_of` gives that of so many dice that do not explode.

    Without a depth, each die ends on one stopping face, and the exploding faces before those are independent of them.
    """
    chance, stopping, exploding, depth = explosion
    if depth is not None:
        return total_of(count, as_die(explosions.chain_total(chance, exploding.counts(), stopping.counts(), depth)))
    extras = explosions.rolled_total(explosions.extra_dice(count, chance), exploding)
    return endless.convolve(total_of(count, stopping), extras)
