"""Exploding dice. Each die rolls faces that explode until it rolls one that stops it.

So n exploding dice are n stopping faces and, independent of them, a negative binomial number of exploding faces.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra import counts, endless, polynomial
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.integers import choose, ratio
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.algebra.series import ZERO, Series
from exactdice.engine.counting import sums
from exactdice.errors import NoExactMethodError

# Seconds for one step, apart from its arithmetic on long integers.
_COMPOSED_COEFFICIENT = 2e-7  # `rolled_total`: one coefficient in one step of Horner's rule.
_CAPPED_EXPLOSION_MOVE = 1e-6  # `capped_extras`: one face from one state.
_CHAINED_OUTCOME = 3e-7  # `chain_total`: one total at one depth.
_CHAIN_LENGTH_PAIR = 1e-8  # `chain_sizes`: times the square of the depth.
_COMPOUNDING_CASE = 2e-4  # `kept_compounding`: one number of dice, with one number of them that explode.


def extra_dice(dice: int, chance: Fraction) -> Endless:
    """How many explosions there are among n dice: ((1 - p) / (1 - p x))**n.

    >>> extra_dice(2, Fraction(1, 6)).at(1)
    Fraction(25, 108)
    """
    hit, every = chance.numerator, chance.denominator
    limits.foresee(limits.reducing(dice * every.bit_length()))
    return Endless(Series(0, [(every - hit) ** dice]).over([every, -hit], dice))


def rolled_total(number: Endless, die: Die) -> Law:
    """The total of an endless number of dice: the die's polynomial put into the number's generating function.

    >>> rolled_total(extra_dice(1, Fraction(1, 3)), weighted({5: 1, 6: 1})).at(11)
    Fraction(1, 27)
    """
    if die.faces[0] < 0 < die.faces[-1]:
        raise NoExactMethodError("the total of endlessly many dice with both positive and negative faces")
    if die.faces[0] < 0:
        return endless.scaled(rolled_total(number, die.negated()), -1)
    if die.sides == 1:
        return endless.scaled(number, die.faces[0])
    table = die.table()
    unit = counts.spacing(table)
    one_die = Series(0, counts.to_coefficients(table, 0, unit), die.total)

    def composed(coefficients: polynomial.Polynomial) -> Series:
        """A polynomial's value at the die's polynomial, by Horner's rule."""
        limits.foresee(len(coefficients) ** 2 * len(one_die.top) * _COMPOSED_COEFFICIENT)
        value = ZERO
        for c in reversed(coefficients):
            value = value * one_die + Series(0, [c])
        return value

    outer = number.in_unit(1).up
    total = (composed(outer.top) * one_die**outer.low).times(Fraction(1, int(outer.scale)))
    for factor, exponent in outer.factors.items():
        below = composed(factor)
        total = total.times(below.scale**exponent).over(below.top, exponent)
    return endless.settled(total, ZERO, unit)


def capped_extras(dice: int, chance: Fraction, die: Die, cap: int) -> Counts:
    """How often each exploding face shows, counted up to `cap`.

    A face that has reached the cap changes nothing, so it drops out and the other faces share its chance.

    >>> capped_extras(1, Fraction(1, 6), weighted({6: 1}), 2).ways == {(0,): 30, (1,): 5, (2,): 1}
    True
    """
    weights = list(die.table().values())
    limits.spend(_price_of_capped_explosions(dice, len(weights), cap))
    stopping_weight = ratio(1 - chance) / ratio(chance) * die.total
    reached = {(0,) * len(weights): ratio(1)}
    for _ in range(dice):
        stopped = {}
        # In this order every state comes after all those that lead to it.
        for state in product(range(cap + 1), repeat=len(weights)):
            if state not in reached:
                continue
            live = [face for face, shown in enumerate(state) if shown < cap]
            share = reached[state] / (stopping_weight + sum(weights[face] for face in live))
            stopped[state] = share * stopping_weight
            for face in live:
                after = (*state[:face], state[face] + 1, *state[face + 1 :])
                reached[after] = reached.get(after, 0) + share * weights[face]
        reached = stopped
    return counts.from_chances(reached)


def chain_total(chance: Fraction, exploding: Counts, stopping: Counts, depth: int) -> Counts:
    """The total of one die that may explode `depth` times; its last roll stands whatever it shows.

    >>> chain_total(Fraction(1, 2), counts.certain(2), counts.certain(1), 1).ways == {1: 2, 3: 1, 4: 1}
    True
    """
    hit, miss = chance.numerator, chance.denominator - chance.numerator
    size = len(exploding.ways) * len(stopping.ways)
    bits = depth * chance.denominator.bit_length()
    limits.foresee(depth * depth * size * (_CHAINED_OUTCOME + limits.adding(bits)))
    # From the last roll back to the first: a roll stops, or explodes and adds the total of the rolls after it.
    total = counts.mixture([(hit, exploding), (miss, stopping)])
    for _ in range(depth):
        total = counts.mixture([(hit, counts.convolve(exploding, total)), (miss, stopping)])
    return total


def chain_sizes(dice: int, chance: Fraction, depth: int) -> Counts:
    """For n dice that may explode `depth` times each: how many stopping faces and how many exploding faces show.

    >>> chain_sizes(1, Fraction(1, 2), 1).ways == {(1, 0): 2, (1, 1): 1, (0, 2): 1}
    True
    """
    hit, every = chance.numerator, chance.denominator
    limits.foresee(depth * depth * _CHAIN_LENGTH_PAIR)
    # A die that never stops counts so much more that the total shows how many did not.
    mark = dice * (depth + 1) + 1
    lengths: dict[Number, Number] = {j: hit**j * (every - hit) * every ** (depth - j) for j in range(depth + 1)}
    lengths[mark + depth + 1] = hit ** (depth + 1)

    def sizes(total: int) -> tuple[int, int]:
        unstopped, exploded = divmod(total, mark)
        return dice - unstopped, exploded

    return sums.total(dice, weighted(lengths)).mapped(sizes)


class _Compounding(NamedTuple):
    """A die that shows a stopping face, or with some chance is a fresh die of its kind plus one period."""

    series: Series
    stopping: Die
    chance: Fraction
    period: int


def _as_compounding(law: Endless) -> _Compounding | None:
    """The die whose law this is, if its series has the form (stopping faces) / (1 - chance * x**period)."""
    series = law.up.reduced()
    if law.down.top or list(series.factors.values()) != [1]:
        return None
    (factor,) = series.factors
    constant, *between, leading = factor
    period = len(factor) - 1
    if any(between) or leading > 0 or len(series.top) > period:
        return None
    stopping = weighted({face: weight for face, weight in enumerate(series.top, series.low) if weight})
    return _Compounding(series, stopping, ratio(-leading, constant), period)


def kept_compounding(
    law: Endless, dice: int, skip: int, stop: int, kept_finite: Callable[[int, Die, int, int], Counts]
) -> Law | None:
    """The total of the ranks `skip` to `stop` among n dice that compound on their highest face; None for other dice.

    The dice that explode rank above all others, and are fresh dice of the same kind, raised by one period.
    `kept_finite(n, die, skip, stop)` answers the same question for finite dice.

    >>> d2 = Endless(Series(1, [1]).over([2, 0, -1]))  # It stops only on a 1.
    >>> ones = lambda n, die, skip, stop: counts.certain(max(stop - skip, 0))
    >>> kept_compounding(d2, 3, 0, 2, ones).at(2)
    Fraction(1, 8)
    """
    die = _as_compounding(law)
    if die is None:
        return None
    die_bits = die.chance.denominator.bit_length()
    limits.foresee(*_price_of_kept_compounding_total(dice, stop - skip, die.period, die_bits))

    def kept_among(size: int) -> int:
        return max(min(stop, size) - skip, 0)

    totals: list[Series] = []  # The answer for 0, 1, ... dice.
    for size in range(dice + 1):
        kept = kept_among(size)
        if kept in (0, size):
            totals.append(die.series**kept)
            continue
        total = ZERO
        for exploded in range(size):
            stopped = size - exploded
            rest = kept_finite(stopped, die.stopping, max(skip - exploded, 0), max(min(stop, size) - exploded, 0))
            low = min(rest.ways)
            rest_series = Series(low, counts.to_coefficients(rest.ways, low, 1), rest.total)
            share = choose(size, exploded) * die.chance**exploded * (1 - die.chance) ** stopped
            total += totals[exploded] * rest_series.times(share, die.period * kept_among(exploded))
        # If all the dice explode, the same question comes back, with each kept die one period higher.
        again = die.chance**size
        repeating = polynomial.stretched([again.denominator, -again.numerator], die.period * kept)
        totals.append(total.times(again.denominator).over(repeating))
    return Endless(totals[dice], ZERO, int_if_whole(law.unit))


def _price_of_kept_compounding_total(dice: int, kept: int, period: int, die_bits: int) -> costs.Price:
    length = dice * kept * period
    bits = dice * dice * die_bits / 2
    seconds, _ = costs.packed_product(length / 4, length / dice, bits / 4)
    return dice * dice * (seconds + _COMPOUNDING_CASE), length * bits


def _price_of_capped_explosions(dice: int, faces: int, cap: int) -> float:
    states: int = (cap + 1) ** min(faces, 100)
    bits = 4 * (dice + cap * faces)
    return (dice + 1) * states * (faces + 1) * (_CAPPED_EXPLOSION_MOVE + limits.reducing(bits))
