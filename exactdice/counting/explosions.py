"""Exploding dice. Each die rolls faces that explode until it rolls one that stops it.

So n exploding dice are n stopping faces and, independent of them, a negative binomial number of exploding faces.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import product

from exactdice import limits
from exactdice.algebra import counts, endless, polynomial
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.integers import choose, ratio
from exactdice.algebra.rationals import Number, plain
from exactdice.algebra.series import ZERO, Series
from exactdice.counting import sums
from exactdice.errors import NoExactMethodError


def extra_dice(dice: int, chance: Fraction) -> Endless:
    """How many explosions there are among n dice: ((1 - p) / (1 - p x))**n."""
    hit, every = chance.numerator, chance.denominator
    limits.foresee(limits.reducing(dice * every.bit_length()))
    return Endless(Series(0, [(every - hit) ** dice]).over([every, -hit], dice))


def rolled_total(number: Endless, die: Die) -> Law:
    """The total of an endless number of dice: the die's polynomial put into the number's generating function."""
    if die.faces[0] < 0 < die.faces[-1]:
        raise NoExactMethodError("the total of endlessly many dice with both positive and negative faces")
    if die.faces[0] < 0:
        return endless.scaled(rolled_total(number, die.negated()), -1)
    if die.sides == 1:
        return endless.scaled(number, die.faces[0])
    table = die.table()
    unit = counts.spacing(table)
    one = Series(0, counts.to_coefficients(table, 0, unit), die.total)

    def composed(coefficients: polynomial.Polynomial) -> Series:
        found = ZERO
        limits.foresee(len(coefficients) ** 2 * len(one.top) * 2e-7)
        for c in reversed(coefficients):
            found = found * one + Series(0, [c])
        return found

    outer = number.in_unit(1).up
    found = (composed(outer.top) * one**outer.low).times(Fraction(1, int(outer.scale)))
    for factor, exponent in outer.factors.items():
        below = composed(factor)
        found = found.times(below.scale**exponent).over(below.top, exponent)
    return endless.settled(found, ZERO, unit)


def capped_extras(dice: int, chance: Fraction, die: Die, cap: int) -> Counts:
    """How often each exploding face shows, counted up to `cap`.

    A face that has reached the cap changes nothing, so it drops out and the other faces share its chance.
    """
    table = list(die.table().values())
    states = (cap + 1) ** min(len(table), 100)
    limits.spend((dice + 1) * states * (len(table) + 1) * (1e-6 + limits.reducing(4 * (dice + cap * len(table)))))
    stop = ratio(1 - chance) / ratio(chance) * die.total
    reached = {(0,) * len(table): ratio(1)}
    for _ in range(dice):
        stopped = {}
        # In this order every state comes after all those that lead to it.
        for state in product(range(cap + 1), repeat=len(table)):
            if state in reached:
                live = [i for i, shown in enumerate(state) if shown < cap]
                share = reached[state] / (stop + sum(table[i] for i in live))
                stopped[state] = share * stop
                for i in live:
                    after = (*state[:i], state[i] + 1, *state[i + 1 :])
                    reached[after] = reached.get(after, 0) + share * table[i]
        reached = stopped
    return counts.from_weights(reached)


def chain_total(chance: Fraction, exploding: Counts, stopping: Counts, depth: int) -> Counts:
    """The total of one die that may explode `depth` times; its last roll stands whatever it shows."""
    hit, miss = chance.numerator, chance.denominator - chance.numerator
    size = len(exploding.ways) * len(stopping.ways)
    limits.foresee(depth * depth * size * (3e-7 + limits.adding(depth * chance.denominator.bit_length())))
    found = counts.mixture([(hit, exploding), (miss, stopping)])
    for _ in range(depth):
        found = counts.mixture([(hit, counts.convolve(exploding, found)), (miss, stopping)])
    return found


def chain_sizes(dice: int, chance: Fraction, depth: int) -> Counts:
    """For n dice that may explode `depth` times each: how many stopping faces and how many exploding faces show."""
    hit, every = chance.numerator, chance.denominator
    limits.foresee(depth * depth * 1e-8)
    # A die that never stops is given a weight so large that the total shows how many did not.
    endless_mark = dice * (depth + 1) + 1
    lengths: dict[Number, Number] = {j: hit**j * (every - hit) * every ** (depth - j) for j in range(depth + 1)}
    lengths[endless_mark + depth + 1] = hit ** (depth + 1)
    totals = sums.total(dice, weighted(lengths))
    return totals.mapped(lambda total: (dice - total // endless_mark, total % endless_mark))


def kept_compounding(
    law: Endless, dice: int, skip: int, stop: int, kept_finite: Callable[[int, Die, int, int], Counts]
) -> Law | None:
    """The total of the ranks `skip` to `stop` among n dice that compound on their top face; None for other dice.

    The dice that explode rank above all others, and are fresh dice of the same kind, raised by one period.
    """
    single = law.up.reduced()
    if law.down.top or list(single.factors.values()) != [1]:
        return None
    (factor,) = single.factors
    period = len(factor) - 1
    if any(factor[1:-1]) or len(single.top) > period or factor[-1] > 0:
        return None
    length, bits = dice * (stop - skip) * period, dice * dice * factor[0].bit_length() / 2
    limits.foresee(
        dice * dice * (polynomial.product_cost(length / 4, length / dice, bits / 4)[0] + 2e-4), length * bits
    )
    stopping = weighted({single.low + i: c for i, c in enumerate(single.top) if c})
    explodes = ratio(-factor[-1], factor[0])
    found: list[Series] = []
    for n in range(dice + 1):
        kept = min(stop, n) - skip
        if kept <= 0 or kept == n:
            found.append(single ** max(kept, 0))
            continue
        total = ZERO
        for j in range(n):
            rest = kept_finite(n - j, stopping, max(skip - j, 0), max(min(stop, n) - j, 0))
            low = min(rest.ways)
            share = choose(n, j) * explodes**j * (1 - explodes) ** (n - j)
            finite = Series(low, counts.to_coefficients(rest.ways, low, 1), rest.total)
            total += found[j] * finite.times(share, period * max(min(stop, j) - skip, 0))
        # If all n explode, the same question comes back.
        again = explodes**n
        found.append(
            total.times(again.denominator).over([again.denominator, *[0] * (period * kept - 1), -again.numerator])
        )
    return Endless(found[dice], ZERO, plain(law.unit))
