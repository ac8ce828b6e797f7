"""The total of the highest m of n like dice.

Condition on the m-th highest face t, and on the number j < m of dice above it. Those j dice give a polynomial
power, and the other kept dice all show t. Where few dice are dropped, it is cheaper to condition on those.
"""

from collections import defaultdict
from itertools import accumulate
from math import comb, log2
from operator import add, sub

from exactdice import limits
from exactdice.algebra.counts import Counts, from_coefficients, lattice, pairs_cost
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.integers import big, choose, power, unpack
from exactdice.algebra.rationals import Number, plain
from exactdice.counting import sums


def _ways_by_dice_above(dice: int, kept: int, weight: int, below: int, rows: list[tuple[int, int]]) -> list[int]:
    """For j = 0, ..., m - 1: the ways to pick j dice to lie above t and to roll the rest so that t is the m-th highest.

    Of the rest, at most n - m may lie below t. One more die breaks that only if exactly n - m already do.
    """
    dropped = dice - kept
    ways, breaking = power(big(weight + below), dropped), power(big(below), dropped + 1)
    found = []
    for full, picks in rows:
        ways = ways * (weight + below) - full * breaking
        if weight > 1:
            breaking *= weight
        found.append(ways * picks)
    return found[::-1]


def cost(dice: int, die: Die, kept: int) -> tuple[float, float]:
    bits = dice * die.bits + kept
    steps = die.total - 1 if die.is_run else (die.faces[-1] - die.faces[0]) // lattice(die.table())
    length = kept * steps + 1
    setup = die.sides * (
        1e-6 + 2 * limits.multiplying(bits, bits) + 2 * kept * limits.multiplying(bits, kept * log2(dice))
    )
    if die.is_run:
        spread = die.sides * kept * (6e-7 + kept / 2 * (limits.multiplying(bits, kept / 2) + limits.adding(bits)))
        return setup + spread + kept * length * limits.adding(bits), limits.storing(3 * length, bits)
    horner = die.sides * kept * limits.multiplying(length * bits / 4, steps * bits / 2)
    return setup + horner + die.sides * limits.adding(length * bits), length * bits


def keep_highest(dice: int, die: Die, kept: int) -> Counts:
    """The distribution of the total of the highest `kept` dice, for 0 < kept <= dice.

    >>> {total: int(ways) for total, ways in keep_highest(3, Die(range(1, 3), None, 2), 2).ways.items()}
    {2: 1, 3: 3, 4: 4}
    """
    limits.spend(*cost(dice, die, kept))
    rows = [(choose(dice - j - 1, dice - kept), choose(dice, j)) for j in range(kept - 1, -1, -1)]
    total, low = power(big(die.total), dice), plain(kept * die.faces[0])
    if die.is_run:
        return from_coefficients(_fair(dice, die.total, kept, rows), low, 1, total)
    table = die.table()
    step, width = lattice(table), total.bit_length()
    places = [((face - die.faces[0]) // step, weight) for face, weight in reversed(table.items())]
    packed = above = big(0)
    below, previous = die.total, places[0][0]
    for place, weight in places:
        below -= weight
        above <<= (previous - place) * width
        horner = big(0)
        for ways in reversed(_ways_by_dice_above(dice, kept, weight, below, rows)):
            horner = horner * above + ways
        packed += horner << (place * kept * width)
        above += weight
        previous = place
    return from_coefficients(unpack(packed, width), low, step, total)


def dropping_cost(dice: int, die: Die, dropped: int) -> tuple[float, float]:
    seconds, memory = sums.total_cost(dice, die)
    bits, size = dice * die.bits, dice * die.sides
    adding = size * (3e-7 + 2 * limits.adding(bits) + limits.multiplying(bits, dropped * log2(dice * die.total) / 2))
    return die.sides * dropped * (seconds + adding + 3e-5) / 2, 4 * memory


def drop_lowest(dice: int, die: Die, dropped: int) -> Counts:
    """The distribution of the total without the lowest few dice, for 0 < dropped < dice.

    The last die to be dropped shows t when fewer than d dice lie below t, but not fewer than d lie at or below it.
    With j dice below, the others give a power of the polynomial of the faces from t up, less d - j times t.

    >>> {total: int(ways) for total, ways in drop_lowest(3, Die(range(1, 3), None, 2), 1).ways.items()}
    {2: 1, 3: 3, 4: 4}
    """
    limits.foresee(*dropping_cost(dice, die, dropped))
    table, below = die.table(), 0
    found: dict[Number, int] = defaultdict(int)
    for place, face in enumerate(die.faces):
        upper = weighted({own: table[own] for own in die.faces[place:]})
        for j in range(dropped if below else 1):
            rest = sums.total(dice - j, upper)
            factor = choose(dice, j) * power(big(below), j) * power(big((die.total - below) // upper.total), dice - j)
            limits.spend(pairs_cost(len(rest.ways), rest.bits, factor.bit_length()))
            # These rolls count for this face, and are taken away from those of the face below.
            own, lower = (dropped - j) * face, (dropped - j) * die.faces[place - 1]
            for total, ways in rest.ways.items():
                found[total - own] += (ways := ways * factor)
                if place:
                    found[total - lower] -= ways
        below += table[face]
    return Counts({plain(total): ways for total, ways in found.items() if ways}, power(big(die.total), dice))


def _fair(dice: int, sides: int, kept: int, rows: list[tuple[int, int]]) -> list[int]:
    """With a faces above t, a die above it gives x (1 - x**a) / (1 - x).

    The numerator's powers are sparse, and the denominator is the same for every t. So one Horner pass over j serves
    all faces, and each of its steps, a division by 1 - x, is a running sum.
    """
    # Nearly all the work is adding, which Python's own integers do faster while they are short.
    kind = int if dice * log2(sides) < 700 else big
    by_face = [list(map(kind, _ways_by_dice_above(dice, kept, 1, below, rows))) for below in range(sides)]
    found = [kind(0)] * (kept * sides)  # The numerators reach past the highest total, and cancel there.
    for j in range(kept - 1, 0, -1):
        signed = [kind(-comb(j, i) if i % 2 else comb(j, i)) for i in range(j // 2 + 1)]
        middle, join = (j + 1) // 2, sub if j % 2 else add
        for below in range(sides - 1):
            ways, above = by_face[below][j], sides - 1 - below
            start = below * kept + j
            # The coefficients of (1 - x**a)**j are the same from both ends, up to their sign.
            terms = [ways * sign for sign in signed]
            rising = slice(start, start + (j // 2) * above + 1, above)
            falling = slice(start + j * above, start + (j - middle) * above, -above)
            found[rising] = map(add, found[rising], terms)
            found[falling] = map(join, found[falling], terms)
        found = list(accumulate(found))
    for below in range(sides):
        found[below * kept] += by_face[below][0]
    return found[: kept * (sides - 1) + 1]
