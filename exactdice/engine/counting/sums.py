"""Totals of like dice, by ordinary generating functions: the ways are the coefficients of P(x)**n."""

from itertools import chain, count
from math import log2, prod
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra import polynomial
from exactdice.algebra.counts import Counts, certain, convolve, from_coefficients, lattice, to_coefficients
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, choose, power, sum_by_ratios
from exactdice.algebra.rationals import int_if_whole
from exactdice.engine.counting.integer_types import integer_for

# Totals that lie far apart are added up pair by pair, and not as a polynomial.
_SPARSE_TOTAL = 5e-7  # Seconds for each total and each die.
_SPARSE_MOST_DICE = 8  # It is considered only with at most so many dice, or about so many faces.
_SPARSE_GAP = 8  # It is chosen if the totals lie so many steps apart on average.


def fair_ways(dice: int, sides: int) -> list[int]:
    """The ways of each total of n fair dice with s faces: the coefficients of ((1 - x**s) / (1 - x))**n.

    The logarithmic derivative is a ratio of short polynomials, so each coefficient follows from three earlier ones:

        k a[k] = (k + n - 1) a[k - 1] + (k - s - n s) a[k - s] + (n s - n + s + 1 - k) a[k - s - 1]

    >>> [int(ways) for ways in fair_ways(2, 3)]
    [1, 2, 3, 2, 1]
    """
    limits.spend(*costs.fair_ways(dice, sides))
    span = dice * (sides - 1)
    middle = span // 2
    last = integer_for(dice * log2(sides))(1)
    ways = [last]
    # Before x**s no die can pass its highest face, and only the first term counts.
    for k in range(1, min(sides, middle + 1)):
        last = last * (k + dice - 1) // k
        ways.append(last)
    # The list is read as it grows, s and s + 1 places behind its end.
    behind, further_behind = ways, chain([0], ways)
    factors = count(sides + dice - 1), count(-dice * sides), count(span + 1, -1)
    for k, old, older, a, b, c in zip(range(sides, middle + 1), behind, further_behind, *factors):
        last = (last * a + old * b + older * c) // k
        ways.append(last)
    # The upper half mirrors the lower.
    return ways + ways[: span - middle][::-1]


def fair_ways_within(dice: int, sides: int, spare: int) -> int:
    """The rolls of n fair dice whose total is at most `spare` above the least.

    If the faces went on without end there would be C(spare + n, n). Inclusion and exclusion removes the rolls in
    which j dice pass the highest face: the j-th term is (-1)**j C(n, j) C(spare - j s + n, n).

    >>> int(fair_ways_within(2, 6, 2))
    6
    """
    span = dice * (sides - 1)
    if spare < 0:
        return 0
    if 2 * spare >= span:
        # The totals are symmetric, and the other tail has fewer terms.
        return power(big(sides), dice) - fair_ways_within(dice, sides, span - spare - 1)
    limits.spend(*costs.fair_ways_within(dice, sides, spare))
    terms = spare // sides + 1
    if sides > dice:
        # A term has n factors, and its ratio to the next would have s.
        return sum((-1) ** (j % 2) * choose(dice, j) * choose(spare - j * sides + dice, dice) for j in range(terms))

    def ratio_to_next(j: int) -> tuple[int, int]:
        left = spare - j * sides
        numerator = (j - dice) * prod(range(left - sides + 1, left + 1))
        denominator = (j + 1) * prod(range(left + dice - sides + 1, left + dice + 1))
        return numerator, denominator

    return sum_by_ratios(choose(spare + dice, dice), ratio_to_next, terms)


class _Totals(NamedTuple):
    most: int
    sparse: bool  # They lie too far apart to list as a polynomial.


def _totals(dice: int, die: Die) -> _Totals:
    """A bound on the number of different totals."""
    steps = dice * ((die.faces[-1] - die.faces[0]) // lattice(die.table()))
    if min(dice, die.sides - 1) <= _SPARSE_MOST_DICE:
        sorted_rolls = int(choose(dice + die.sides - 1, dice))
        if sorted_rolls < steps // _SPARSE_GAP:
            return _Totals(sorted_rolls, sparse=True)
    return _Totals(steps + 1, sparse=False)


def total_cost(dice: int, die: Die) -> costs.Price:
    """The price of `total`."""
    if die.is_run:
        return costs.fair_ways(dice, die.total)
    totals, bits = _totals(dice, die).most, dice * die.bits
    last_squaring, _ = costs.packed_product(totals / 2, totals / 2, bits)
    by_recurrence, memory = costs.power_by_recurrence(die.sides, totals, bits)
    return min(by_recurrence, 2 * last_squaring), memory


def total(dice: int, die: Die) -> Counts:
    """The distribution of the total of n like dice.

    >>> {value: int(ways) for value, ways in total(2, Die((0, 10), (2, 1), 3)).ways.items()}
    {0: 4, 10: 4, 20: 1}
    """
    if dice == 0:
        return certain(0)
    if dice == 1:
        return die.counts()
    low = int_if_whole(dice * die.faces[0])
    if die.is_run:
        integer = integer_for(dice * die.bits)
        return from_coefficients(fair_ways(dice, die.total), low, 1, power(integer(die.total), dice))
    totals = _totals(dice, die)
    if totals.sparse:
        law = one_die = die.counts()
        limits.foresee(dice * totals.most * _SPARSE_TOTAL)
        for _ in range(dice - 1):
            law = convolve(law, one_die)
        return law
    table = die.table()
    step = lattice(table)
    ways = polynomial.raised(to_coefficients(table, die.faces[0], step), dice)
    return from_coefficients(ways, low, step, power(big(die.total), dice))
