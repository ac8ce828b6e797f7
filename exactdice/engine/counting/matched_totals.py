"""The total of fair dice together with their largest matching set, by a generating function in two variables.

Let E(y) be exp(y) cut off after y**k. The rolls in which no face shows more than k times have the generating function
Q(y) = E(y) E(x y) ... E(x**(s - 1) y), where x marks the total. Moving every face up by one changes only the factors
at the ends, so Q(x y) E(y) = Q(y) E(x**s y). For the polynomial q[m] of the totals of m such dice, that says

    the sum over j <= k of C(m, j) (x**(s j) - x**(m - j)) q[m - j] = 0

So the steps do not grow in number with the faces. Each polynomial is one integer, with a fixed width to a coefficient.
"""

from math import comb, log2

from exactdice import costs, limits
from exactdice.algebra.integers import big, pack, power, powers, unpack

_TERM = 4e-7  # Seconds for one term of that sum, apart from its arithmetic.
_OUTCOME = 3e-7  # Seconds to unpack one total for one size, and to list it.


def cost(dice: int, sides: int) -> costs.Price:
    """The price of `totals_by_kind`."""
    width = dice * log2(sides)
    bits = dice * sides * width
    term = _TERM + 4 * limits.adding(bits / 2) + limits.multiplying(bits / 2, dice / 2)
    division = (4 * log2(sides) + 10) * limits.adding(bits)
    outcomes = dice * dice * sides
    return dice**3 / 12 * term + dice**2 / 2 * division + outcomes * _OUTCOME, limits.storing(outcomes, width)


def _divided(dividend: int, shift: int, digits: int) -> int:
    """dividend / (1 - z) for z = 2**shift, where that is whole, not negative, and below z**digits.

    Up to so many digits, 1 / (1 - z) is (1 + z)(1 + z**2)(1 + z**4)..., which takes only shifts and sums.

    >>> int(_divided(-15 * 1000, 4, 3))
    1000
    """
    mask = (big(1) << shift * digits) - 1
    for doubling in range((digits - 1).bit_length()):
        dividend = (dividend + (dividend << (shift << doubling))) & mask
    return dividend


def totals_by_kind(dice: int, sides: int) -> dict[int, list[int]]:
    """For each size of the largest set that can occur, the ways of each total. There are two or more faces, from 0.

    The recurrence is run on the rolls that do have a set of more than k, since there are none of up to k dice.

    >>> {size: [int(ways) for ways in totals] for size, totals in totals_by_kind(2, 3).items()}
    {1: [0, 2, 2, 2], 2: [1, 0, 1, 0, 1]}
    """
    limits.spend(*cost(dice, sides))
    width = power(big(sides), dice).bit_length()
    one_die = pack([1] * sides, width)
    all_rolls = powers(one_die, dice)

    def term(polynomials: list[int], m: int, j: int) -> int:
        ways = polynomials[m - j] * comb(m, j)
        return (ways << sides * j * width) - (ways << (m - j) * width)

    # For each m: the sum, with all rolls in place of q. Each k adds a term to it.
    sums_of_all = [term(all_rolls, m, 0) for m in range(dice + 1)]
    reaching = all_rolls[dice]  # The rolls with a set of k or more.
    totals = {}
    for k in range(1, dice + 1):
        for m in range(k + 1, dice + 1):
            sums_of_all[m] += term(all_rolls, m, k)
        if k * sides < dice:
            continue
        passing = [big(0)] * (k + 1)
        for m in range(k + 1, dice + 1):
            known = sum([term(passing, m, j) for j in range(1, min(k + 1, m - k))])
            passing.append(_divided(sums_of_all[m] - known, m * width, sides))
        totals[k] = unpack(reaching - passing[dice], width)
        reaching = passing[dice]
    return totals
