"""The binomial distribution: how many of n dice hit, when `hit` of every `hit + miss` faces do."""

from collections.abc import Iterator
from math import log2

from exactdice import limits
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, power, sum_by_ratios


def terms_cost(dice: int, faces: int) -> tuple[float, float]:
    bits = dice * log2(faces)
    return 5 * dice * limits.adding(bits), limits.storing(dice, bits * 0.8)


def terms(dice: int, hit: int, miss: int, start: int = 0) -> Iterator[int]:
    """The ways for exactly k = start, ..., n hits: C(n, k) hit**k miss**(n - k).

    >>> [int(ways) for ways in terms(2, 1, 5)]
    [25, 10, 1]
    """
    ways = choose(dice, start) * power(big(hit), start) * power(big(miss), max(dice - start, 0))
    for k in range(start, dice + 1):
        yield ways
        if miss:
            ways = ways * ((dice - k) * hit) // ((k + 1) * miss)
        elif k + 1 == dice:
            ways = power(big(hit), dice)


def tail_cost(dice: int, faces: int, least: int) -> tuple[float, float]:
    count, bits = max(1, min(least, dice - least + 1)), dice * log2(faces)
    size = count * log2(dice * faces + 2)
    seconds = count * 5e-7 + log2(count + 1) * limits.multiplying(size, size) + 4 * limits.multiplying(bits, bits)
    return seconds, 3 * size + 2 * bits


def at_least(dice: int, hit: int, miss: int, least: int) -> int:
    """The rolls with at least `least` hits, summed from the nearer end."""
    if least > dice or (least > 0 and not hit):
        return 0
    limits.spend(*tail_cost(dice, hit + miss, least))
    everything = power(big(hit + miss), dice)
    if least <= 0 or not miss:
        return everything

    def fewer_than(count: int, rare: int, common: int) -> int:
        return sum_by_ratios(power(big(common), dice), lambda k: ((dice - k) * rare, (k + 1) * common), count)

    if 2 * least <= dice:
        return everything - fewer_than(least, hit, miss)
    return fewer_than(dice - least + 1, miss, hit)


def majority(dice: int, die: Die, least: int) -> int:
    """The rolls with `least` of a kind, for least > n/2: only one face can show so often, so the faces' ways add."""
    return sum(faces * at_least(dice, weight, die.total - weight, least) for weight, faces in weight_classes(die))
