"""Totals of like dice, by ordinary generating functions: the ways are the coefficients of P(x)**n."""

from itertools import chain, count
from math import log2, prod

from exactdice import limits
from exactdice.algebra import polynomial
from exactdice.algebra.counts import Counts, certain, convolve, from_coefficients, lattice, to_coefficients
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big, choose, power, sum_by_ratios, unit
from exactdice.algebra.rationals import plain


def fair_cost(dice: int, sides: int) -> tuple[float, float]:
    half, bits = dice * (sides - 1) / 2 + 1, dice * log2(sides) * 0.75
    return half * (7 * limits.adding(bits) + 2e-7), limits.storing(2 * half, bits / 2)


def fair_ways(dice: int, sides: int) -> list[int]:
    """The coefficients of ((1 - x**s) / (1 - x))**n.

    Its logarithmic derivative is a ratio of short polynomials, so each coefficient follows from three earlier ones.

    >>> [int(ways) for ways in fair_ways(2, 3)]
    [1, 2, 3, 2, 1]
    """
    span = dice * (sides - 1)
    if span > 100:
        limits.spend(*fair_cost(dice, sides))
    last = unit(dice * log2(sides))
    ways = [last]
    # Up to x**(s - 1) no die can pass its top face, and the ways are plain binomial coefficients.
    for k in range(1, min(sides, span // 2 + 1)):
        last = last * (k + dice - 1) // k
        ways.append(last)
    # The loop reads the list as it grows, s and s + 1 places behind its end.
    factors = count(sides + dice - 1), count(-dice * sides), count(dice * (sides - 1) + 1, -1)
    for k, old, older, a, b, c in zip(range(sides, span // 2 + 1), ways, chain([0], ways), *factors):
        ways.append(last := (last * a + old * b + older * c) // k)
    return ways + ways[: (span + 1) // 2][::-1]


def tail_cost(dice: int, sides: int, spare: int) -> tuple[float, float]:
    spare = max(0, min(spare, dice * (sides - 1) - spare))
    terms, bits = spare // sides + 1, dice * log2(sides)
    answer = limits.reducing(bits)
    if sides > dice:
        return answer + terms * (dice * 2e-8 + 6 * limits.multiplying(bits, bits)), bits
    size = terms * (sides + 1) * log2(spare + dice + 2)
    return answer + terms * (1.5e-6 + sides * 1e-7) + log2(terms + 1) * limits.multiplying(size, size), 3 * size + bits


def fair_ways_within(dice: int, sides: int, spare: int) -> int:
    """The rolls whose total is at most `spare` above the least.

    Without a top face there are C(spare + n, n); inclusion and exclusion removes those where j dice pass it.
    """
    span = dice * (sides - 1)
    if spare < 0:
        return 0
    if 2 * spare >= span:
        return power(big(sides), dice) - fair_ways_within(dice, sides, span - spare - 1)
    limits.spend(*tail_cost(dice, sides, spare))
    terms = spare // sides + 1
    if sides > dice:
        return sum((-1) ** (j % 2) * choose(dice, j) * choose(spare - j * sides + dice, dice) for j in range(terms))

    def step(j: int) -> tuple[int, int]:
        left = spare - j * sides
        up = prod(range(left - sides + 1, left + 1))
        return (j - dice) * up, (j + 1) * prod(range(left + dice - sides + 1, left + dice + 1))

    return sum_by_ratios(choose(spare + dice, dice), step, terms)


def _shape(dice: int, die: Die) -> tuple[int, bool]:
    """How many totals there can be, and whether they are too far apart to list as a polynomial."""
    steps = (die.faces[-1] - die.faces[0]) // lattice(die.table())
    few = min(dice, die.sides - 1) <= 8 and choose(dice + die.sides - 1, dice) < dice * steps // 8
    return (int(choose(dice + die.sides - 1, dice)) if few else dice * steps + 1), few


def total_cost(dice: int, die: Die) -> tuple[float, float]:
    if die.is_run:
        return fair_cost(dice, die.total)
    size, bits = _shape(dice, die)[0], dice * die.bits
    squaring = polynomial.product_cost(size / 2, size / 2, bits)
    seconds, memory = polynomial.power_cost(die.sides, size, bits)
    return min(seconds, 2 * squaring[0]), memory


def total(dice: int, die: Die) -> Counts:
    """The distribution of the total."""
    if dice < 2:
        return die.counts() if dice else certain(0)
    low = plain(dice * die.faces[0])
    if die.is_run:
        return from_coefficients(fair_ways(dice, die.total), low, 1, power(unit(dice * die.bits) * die.total, dice))
    if _shape(dice, die)[1]:
        found = one = die.counts()
        limits.foresee(dice * _shape(dice, die)[0] * 5e-7)
        for _ in range(dice - 1):
            found = convolve(found, one)
        return found
    table = die.table()
    step = lattice(table)
    ways = polynomial.raised(to_coefficients(table, die.faces[0], step), dice)
    return from_coefficients(ways, low, step, power(big(die.total), dice))
