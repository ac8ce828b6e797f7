"""The binomial distribution: how many of n dice hit, when `hit` of every `hit + miss` faces do."""

from collections.abc import Iterator

from exactdice import costs, limits
from exactdice.algebra.die import Die, weight_classes
from exactdice.algebra.integers import big, choose, power, sum_by_ratios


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
            ways = power(big(hit), dice)  # No die can miss, so only the last term is not 0.


def at_least(dice: int, hit: int, miss: int, least: int) -> int:
    """The rolls with at least `least` hits. The terms are summed from the nearer end.

    >>> int(at_least(2, 1, 5, 1))
    11
    """
    if least > dice or (least > 0 and not hit):
        return 0
    limits.spend(*costs.binomial_tail(dice, hit + miss, least))
    every_roll = power(big(hit + miss), dice)
    if least <= 0 or not miss:
        return every_roll
    if 2 * least <= dice:
        return every_roll - _fewer_than(least, dice, hit, miss)
    # Enough hits are few enough misses.
    return _fewer_than(dice - least + 1, dice, miss, hit)


def _fewer_than(count: int, dice: int, hit: int, miss: int) -> int:
    def ratio_to_next(k: int) -> tuple[int, int]:
        return (dice - k) * hit, (k + 1) * miss

    return sum_by_ratios(power(big(miss), dice), ratio_to_next, count)


def majority(dice: int, die: Die, least: int) -> int:
    """The rolls with `least` of a kind, for least > n/2. Only one face can show so often, so the faces' ways add.

    >>> int(majority(3, Die(range(1, 7), None, 6), 2))
    96
    """
    return sum(faces * at_least(dice, weight, die.total - weight, least) for weight, faces in weight_classes(die))
