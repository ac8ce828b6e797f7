"""The total of the highest m of n dice.

Condition on the m-th highest face t, and on the number j < m of dice above it. Those j dice give a polynomial
power, and the other kept dice all show t. Where few dice are dropped, it is cheaper to condition on those.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import accumulate
from math import comb, log2, prod
from operator import mul

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, from_coefficients, lattice
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.integers import big, choose, exact_quotient, pack_signed, power, unpack
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.counting import sums
from exactdice.engine.counting.integer_types import integer_for

# Seconds for one step, apart from its arithmetic on long integers.
_KEPT_FACE = 1e-6  # `keep_highest`: one face t.
_KEPT_CASE = 6e-7  # `keep_highest`: one face t, with one number of dice above it.
_DROPPED_CASE = 3e-5  # `drop_lowest`: one face t, with one number of dice below it.
_DROPPED_TOTAL = 3e-7  # `drop_lowest`: one total in such a case.
_MIXED_CASE = 1e-6  # `keep_highest_of_mixed`: one face t, with one number of dice above it.

# One long division beats the running sums if at least so many dice are kept, and at least this share of them.
_DIVIDING_FROM_KEPT = 15
_DIVIDING_FROM_SHARE = 0.45


def cost(dice: int, die: Die, kept: int) -> costs.Price:
    """The price of `keep_highest`."""
    if die.is_run:
        return _price_of_keep_highest_of_run(dice, die.total, kept)
    steps = (die.faces[-1] - die.faces[0]) // lattice(die.table())
    return _price_of_keep_highest_packed(dice, die.sides, kept, die.bits, steps)


def keep_highest(dice: int, die: Die, kept: int) -> Counts:
    """The distribution of the total of the highest `kept` dice, for 0 < kept <= dice.

    >>> {total: int(ways) for total, ways in keep_highest(3, Die(range(1, 3), None, 2), 2).ways.items()}
    {2: 1, 3: 3, 4: 4}
    """
    limits.spend(*cost(dice, die, kept))
    every_roll = power(integer_for(dice * die.bits)(die.total), dice)
    low = int_if_whole(kept * die.faces[0])
    if die.is_run and kept >= max(_DIVIDING_FROM_KEPT, dice * _DIVIDING_FROM_SHARE):
        return from_coefficients(_by_one_division(dice, die.total, kept, every_roll.bit_length()), low, 1, every_roll)
    if die.is_run:
        return from_coefficients(_by_running_sums(dice, die.total, kept), low, 1, every_roll)
    step = lattice(die.table())
    return from_coefficients(_by_packing(dice, die, kept, step, every_roll.bit_length()), low, step, every_roll)


def _binomials(dice: int, kept: int) -> list[tuple[int, int]]:
    """For j = m - 1 down to 0: the choices of the n - m dropped dice among n - j - 1, and of j dice among all."""
    return [(comb(dice - j - 1, kept - j - 1), comb(dice, j)) for j in reversed(range(kept))]


def _ways_by_dice_above(dropped: int, weight: int, below: int, binomials: list[tuple[int, int]]) -> list[int]:
    """For j = 0, ..., m - 1: the ways to pick j dice to lie above t and to roll the rest so that t is the m-th highest.

    The face t has this weight, and the faces under it weigh `below`, whose kind of integer the results take.
    Of the rest, at most n - m may lie below t. One more die breaks that only if exactly n - m already do.
    """
    at_or_below = weight + below
    ways = power(at_or_below, dropped)
    breaking = power(below, dropped + 1)
    ways_by_count = []
    for choices_below, choices_above in binomials:
        ways = ways * at_or_below - choices_below * breaking
        if weight > 1:
            breaking *= weight
        ways_by_count.append(ways * choices_above)
    return ways_by_count[::-1]


def _by_packing(dice: int, die: Die, kept: int, step: Number, width: int) -> list[int]:
    """Any die. Each polynomial is one integer with `width` bits to a coefficient, and the sum over j is by Horner."""
    binomials = _binomials(dice, kept)
    packed = big(0)
    faces_above = big(0)  # Their polynomial, in steps above the present face.
    below, previous = die.total, die.faces[-1]
    for face, weight in reversed(die.table().items()):
        below -= weight
        faces_above <<= (previous - face) // step * width
        horner = big(0)
        for ways in reversed(_ways_by_dice_above(dice - kept, weight, big(below), binomials)):
            horner = horner * faces_above + ways
        packed += horner << ((face - die.faces[0]) // step * kept * width)
        faces_above += weight
        previous = face
    return unpack(packed, width)


def _by_running_sums(dice: int, sides: int, kept: int) -> list[int]:
    """A fair run. With a faces above t, a die above it gives x (1 - x**a) / (1 - x).

    The numerator's powers are sparse, and the denominator is the same for every t. So one Horner pass over j serves
    all faces, and each of its steps, a division by 1 - x, is a running sum.
    """
    integer = integer_for(dice * log2(sides))
    binomials = _binomials(dice, kept)
    by_face = [_ways_by_dice_above(dice - kept, 1, integer(below), binomials) for below in range(sides)]
    totals = [integer(0)] * (kept * sides)  # The numerators reach past the highest total, and cancel there.
    for j in range(kept - 1, 0, -1):
        # The coefficients of (1 - x**a)**j are the same from both ends, but for their sign if j is odd.
        odd = j % 2
        coefficients = [integer((-1) ** i * comb(j, i)) for i in range(j // 2 + 1)]
        middle = 0 if odd else coefficients.pop()
        for below in range(sides - 1):
            ways_by_dice_above = by_face[below]
            ways, above = ways_by_dice_above[j], sides - 1 - below
            low = below * kept + j
            high = low + j * above
            for coefficient in coefficients:
                term = ways * coefficient
                totals[low] += term
                if odd:
                    totals[high] -= term
                else:
                    totals[high] += term
                low += above
                high -= above
            if middle:
                totals[low] += ways * middle
        totals = list(accumulate(totals))
    for below, ways_by_dice_above in enumerate(by_face):
        totals[below * kept] += ways_by_dice_above[0]
    return totals[: kept * (sides - 1) + 1]


def _by_one_division(dice: int, sides: int, kept: int, width: int) -> list[int]:
    """A fair run with faces from 0, of which many dice are kept. A polynomial is one integer, as in `_by_packing`.

    The last kept die shows t if fewer than m dice lie above t, but not fewer than m at or above it. A die above t
    gives (x**(s - t) - x) / (x - 1). Expand the powers of that by the number i of dice that take the first term:

        (x - 1)**(m - 1) * ways = the sum over i < m and t of C(n, i) x**(s i + (r + 1) t) E[t, r],  r = m - 1 - i

    E[t, r] is a difference of two binomial sums that are cut off after r + 1 terms. With d = n - m, Pascal's rule gives

        E[t, r] = (t x - t - 1) E[t, r - 1] + (-1)**r C(d + r, r) ((t + 1)**(d + 1) x**r - t**(d + 1))

    >>> [int(ways) for ways in _by_one_division(3, 2, 2, width=4)]
    [1, 3, 4]
    """
    dropped = dice - kept
    face_powers = [power(big(face), dropped + 1) for face in range(sides + 1)]
    by_face = [big(0)] * sides
    numerator = big(0)
    for r in range(kept):
        picks = (-1) ** r * choose(dropped + r, r)
        last_terms = [picks * ways for ways in face_powers]
        for t, before in enumerate(by_face):
            scaled = before * t
            by_face[t] = (scaled << width) - scaled - before + (last_terms[t + 1] << r * width) - last_terms[t]
        every_face = pack_signed(by_face, (r + 1) * width)
        numerator = (numerator << sides * width) + choose(dice, kept - 1 - r) * every_face
    return unpack(exact_quotient(numerator, power((big(1) << width) - 1, kept - 1)), width)


def mixed_cost(dice_by_sides: Mapping[int, int], kept: int) -> costs.Price:
    """The price of `keep_highest_of_mixed`."""
    dice, sides = sum(dice_by_sides.values()), max(dice_by_sides)
    bits = dice * log2(sides)
    packed_bits = kept * sides * bits
    move = limits.multiplying(packed_bits / 6, kept * log2(dice) / 3) + limits.adding(packed_bits / 6)
    settling = _MIXED_CASE + 2 * limits.multiplying(packed_bits / 4, bits)
    each_face = kept * (kept * move / 2 + settling) + 2 * limits.adding(packed_bits)
    return sides * each_face, limits.storing(kept + 2, packed_bits)


def keep_highest_of_mixed(dice_by_sides: Mapping[int, int], lowest: int, kept: int) -> Counts:
    """The same for fair runs of several lengths, which all start at the lowest face.

    The faces t are taken from the top down. Entry j of `above` is the polynomial, in steps above t, of the ways for
    j < m dice to lie above t. The last kept die shows t in those rolls, less the ones with j < m dice at or above t.

    >>> {total: int(ways) for total, ways in keep_highest_of_mixed({2: 2, 3: 1}, 1, 2).ways.items()}
    {2: 1, 3: 3, 4: 5, 5: 3}
    """
    limits.spend(*mixed_cost(dice_by_sides, kept))
    every_roll = prod([power(big(sides), dice) for sides, dice in dice_by_sides.items()])
    width = every_roll.bit_length()
    above, packed = [big(1)], big(0)
    present, smaller_rolls = 0, every_roll  # The dice that have the face t, and the rolls of the others.
    for t in reversed(range(max(dice_by_sides))):
        if joining := dice_by_sides.get(t + 1):
            present += joining
            smaller_rolls //= power(big(t + 1), joining)
            # For each number of dice at or above t, and each j: the choices of those that show t.
            choices = [[comb(present - j, k - j) for j in range(k + 1)] for k in range(min(kept, present + 1))]
        at_or_above = [sum(map(mul, above, row)) for row in choices]
        last_kept = _with_the_rest(above, present, t + 1) - _with_the_rest(at_or_above, present, t)
        packed = (packed << kept * width) + last_kept * smaller_rolls
        above = [ways << j * width for j, ways in enumerate(at_or_above)]
    return from_coefficients(unpack(packed, width), kept * lowest, 1, every_roll)


def _with_the_rest(ways_by_placed: list[int], dice: int, faces: int) -> int:
    """The ways in all, if each of the dice that are not yet placed shows one of so many faces."""
    horner = big(0)
    for ways in ways_by_placed:
        horner = horner * faces + ways
    return horner * power(big(faces), dice + 1 - len(ways_by_placed))


def dropping_cost(dice: int, die: Die, dropped: int) -> costs.Price:
    """The price of `drop_lowest`."""
    return _price_of_drop_lowest(dice, die.sides, dropped, die.total, sums.total_cost(dice, die))


def drop_lowest(dice: int, die: Die, dropped: int) -> Counts:
    """The distribution of the total without the lowest d dice, for 0 < d < dice.

    The last die to be dropped shows t when fewer than d dice lie below t, but not fewer than d lie at or below it.
    With j dice below, the others give a power of the polynomial of the faces from t up, less d - j times t.

    >>> {total: int(ways) for total, ways in drop_lowest(3, Die(range(1, 3), None, 2), 1).ways.items()}
    {2: 1, 3: 3, 4: 4}
    """
    limits.foresee(*dropping_cost(dice, die, dropped))
    table = die.table()
    below = 0
    totals: dict[Number, int] = defaultdict(int)
    for place, face in enumerate(die.faces):
        from_here = weighted({higher: table[higher] for higher in die.faces[place:]})
        common_weight = (die.total - below) // from_here.total  # That die has its weights in lowest terms.
        most_below = dropped - 1 if below else 0
        for j in range(most_below + 1):
            others = sums.total(dice - j, from_here)
            factor = choose(dice, j) * power(big(below), j) * power(big(common_weight), dice - j)
            limits.spend(costs.outcome_pairs(len(others.ways), others.bits, factor.bit_length()))
            # These rolls count for this face, and are taken away from those of the face below.
            dropped_here = (dropped - j) * face
            dropped_below = (dropped - j) * die.faces[place - 1]
            for total, ways in others.ways.items():
                rolls = ways * factor
                totals[total - dropped_here] += rolls
                if below:
                    totals[total - dropped_below] -= rolls
        below += table[face]
    return Counts({int_if_whole(total): ways for total, ways in totals.items() if ways}, power(big(die.total), dice))


def _price_of_kept_cases(dice: int, sides: int, kept: int, bits: float) -> float:
    """Seconds to find the ways for each face and each number of dice above it."""
    powers = 2 * limits.multiplying(bits, bits)
    return sides * (_KEPT_FACE + powers + 2 * kept * limits.multiplying(bits, kept * log2(dice)))


def _price_of_keep_highest_of_run(dice: int, sides: int, kept: int) -> costs.Price:
    bits = dice * log2(sides) + kept
    totals = kept * (sides - 1) + 1
    each_case = _KEPT_CASE + kept / 2 * (limits.multiplying(bits, kept / 2) + limits.adding(bits))
    running_sums = kept * totals * limits.adding(bits)
    seconds = _price_of_kept_cases(dice, sides, kept, bits) + sides * kept * each_case + running_sums
    return seconds, limits.storing(3 * totals, bits)


def _price_of_keep_highest_packed(dice: int, sides: int, kept: int, die_bits: float, steps: int) -> costs.Price:
    """The lowest and the highest face are `steps` apart."""
    bits = dice * die_bits + kept
    packed_bits = (kept * steps + 1) * bits
    horner = sides * kept * limits.multiplying(packed_bits / 4, steps * bits / 2)
    return _price_of_kept_cases(dice, sides, kept, bits) + horner + sides * limits.adding(packed_bits), packed_bits


def _price_of_drop_lowest(dice: int, sides: int, dropped: int, weight: int, one_total: costs.Price) -> costs.Price:
    seconds, memory = one_total
    bits = dice * log2(weight)
    factor_bits = dropped * log2(dice * weight) / 2
    adding = dice * sides * (_DROPPED_TOTAL + 2 * limits.adding(bits) + limits.multiplying(bits, factor_bits))
    return sides * dropped * (seconds + adding + _DROPPED_CASE) / 2, 4 * memory
