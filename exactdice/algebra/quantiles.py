"""Places in a distribution: quantiles, the mode, and the part of an endless one that is worth listing."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from math import inf
from operator import itemgetter
from typing import Any

from exactdice import costs, limits
from exactdice.algebra.counts import Counts, Outcome
from exactdice.algebra.integers import whole_multiple
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.algebra.symbols import Symbols

_SORTING_COMPARISON = 3e-8  # Seconds to compare two outcomes.
_SORTING_KEY_OF_FRACTION = 1e-6  # Seconds to make a whole number that sorts as a Fraction does.

# The order in which the sorts of outcome are listed.
_NUMBER, _KNOWN_LABEL, _OTHER_LABEL, _TUPLE, _ANYTHING_ELSE = range(5)

NEGLIGIBLE = Fraction(1, 10**6)  # The chance that a listing of an endless law may leave out.


def least_from(start: int, enough: Callable[[int], bool], stride: int = 1) -> int:
    """The least whole number from `start` that is enough, where all larger ones are too: by doubling, then halving.

    >>> least_from(0, lambda n: n * n >= 1000)
    32
    """
    too_low, high = start - 1, start + stride - 1
    while not enough(high):
        too_low = high
        high += high - start + 1
    while high - too_low > 1:
        middle = (too_low + high) // 2
        if enough(middle):
            high = middle
        else:
            too_low = middle
    return high


def _sorted_rows(law: Counts) -> list[tuple[Outcome, int]]:
    """Each outcome with its ways, from low to high. Outcomes that have no order raise TypeError."""
    rows = list(law.ways.items())
    limits.spend(_price_of_sorting_outcomes(len(rows)))
    types = set(map(type, law.ways))
    if Fraction not in types or not types <= {int, Fraction}:
        return sorted(rows, key=itemgetter(0))
    # Fractions with denominators up to d differ by at least 1 / d**2, so these whole numbers have their order.
    limits.spend(len(rows) * _SORTING_KEY_OF_FRACTION)
    shift = 2 * max(value.denominator for value in law.ways).bit_length()
    keys = [(value.numerator << shift) // value.denominator for value in law.ways]
    return [rows[place] for place in sorted(range(len(rows)), key=keys.__getitem__)]


def has_label(outcome: Outcome) -> bool:
    """Whether it is a label, or a tuple with one inside."""
    if not isinstance(outcome, tuple):
        return isinstance(outcome, str)
    types = set(map(type, outcome))
    return types != {int} and any(map(has_label, outcome))


def any_label(outcomes: Collection[Outcome]) -> bool:
    return not set(map(type, outcomes)) <= {int, Fraction} and any(map(has_label, outcomes))


def arranged(outcomes: Collection[Outcome], labels: Sequence[str] = ()) -> list[Outcome]:
    """Numbers rising, then labels, then tuples member by member, then anything else.

    Labels follow `labels`, or else stay as they came, so outcomes that are in order already are left so.

    >>> arranged(["miss", (2, 1), 4, "hit", (1, 5), 0])
    [0, 4, 'miss', 'hit', (1, 5), (2, 1)]
    """
    ranks = {label: rank for rank, label in enumerate(labels)}
    arrivals: dict[tuple[Outcome, Outcome], int] = {}

    def key(outcome: Outcome, before: Outcome = ()) -> tuple[Any, ...]:
        """`before` is what precedes it in the tuples that it is a member of."""
        if isinstance(outcome, int | Fraction | float):
            return _NUMBER, outcome
        if isinstance(outcome, tuple):
            return _TUPLE, [key(member, (before, outcome[:place])) for place, member in enumerate(outcome)]
        symbols = outcome.counts if isinstance(outcome, Symbols) else [(outcome, 1)]
        if all(label in ranks for label, _ in symbols):
            size = sum(count for _, count in symbols)
            return _KNOWN_LABEL, size, [(ranks[label], -count) for label, count in symbols]
        arrival = arrivals.setdefault((before, outcome), len(arrivals))
        if isinstance(outcome, str):
            return _OTHER_LABEL, arrival
        return _ANYTHING_ELSE, arrival

    members = sum(len(outcome) if isinstance(outcome, tuple) else 1 for outcome in outcomes)
    limits.spend(_price_of_sorting_outcomes(len(outcomes)) + members * costs.SORTING_KEY_OF_MEMBER)
    return sorted(outcomes, key=key)


def _rows_in_order(law: Counts) -> list[tuple[Outcome, int]]:
    if not any_label(law.ways):
        with suppress(TypeError):
            return _sorted_rows(law)
    return [(outcome, law.ways[outcome]) for outcome in arranged(law.ways)]


def in_order(law: Counts) -> list[Outcome]:
    """The outcomes as they are listed: numbers from low to high, and then labels as they came."""
    if set(map(type, law.ways)) == {int}:
        limits.spend(_price_of_sorting_outcomes(len(law.ways)))
        return sorted(law.ways)
    return [outcome for outcome, _ in _rows_in_order(law)]


def quantile(law: Law, share: Number) -> Outcome:
    """The least outcome x with P(X <= x) >= share. For an endless law the share lies strictly between 0 and 1.

    >>> quantile(Counts({1: 1, 2: 2, 3: 1}, 4), Fraction(3, 4))
    2
    """
    if isinstance(law, Endless):
        return _endless_quantile(law, share, lambda index: None)
    reached = 0
    for outcome, ways in _sorted_rows(law):
        reached += ways
        if reached * share.denominator >= law.total * share.numerator:
            return outcome
    raise AssertionError("the share is above 1")


def _endless_quantile(law: Endless, share: Number, passing: Callable[[int], None]) -> Number:
    """A search outwards from the law's centre. `passing` is told each index that the quantile turns out to lie past."""
    centre, width = law.bulk()

    def enough(index: int) -> bool:
        holds = 1 - law.beyond(index * law.unit, True) >= share
        if holds == (index < centre):
            passing(index)
        return holds

    before = limits.spent()
    at_most_centre = enough(centre)
    # The search takes about one such step for each bit of the width.
    limits.foresee((limits.spent() - before) * width.bit_length())
    if at_most_centre:
        index = centre + 1 - least_from(1, lambda distance: not enough(centre - distance), width)
    else:
        index = least_from(centre + 1, enough, width)
    return int_if_whole(index * law.unit)


def listing(law: Law, missing: Number = NEGLIGIBLE) -> Counts:
    """The outcomes in order. For an endless law the ways fall short of the total, by at most the share `missing`.

    >>> from exactdice.algebra.series import Series
    >>> listed = listing(Endless(Series(1, [1]).over([2, -1])), Fraction(1, 8))
    >>> (listed.ways, listed.total) == ({1: 4, 2: 2, 3: 1}, 8)
    True
    """
    if isinstance(law, Counts):
        return Counts(dict(_rows_in_order(law)), law.total)
    chances = dict(law.window(*_listed_ends(law, missing)))
    limits.spend(sum(limits.reducing(chance.denominator.bit_length()) for chance in chances.values()) / 4)
    ways, total = whole_multiple(chances.values())
    return Counts(dict(zip(chances, ways)), total)


def _listed_ends(law: Endless, missing: Number) -> tuple[Number, Number]:
    """The first and last outcome to list. Far tails are dear to find, so too long a listing is refused first."""
    low, high = law.low, law.high
    centre = law.bulk().centre
    # The listing's length is measured from the end of the law, or from its centre if it is endless both ways.
    finite_ends = [end // law.unit for end in (low, high) if not isinstance(end, float)]
    anchor = finite_ends[0] if finite_ends else centre

    def foresee_listing_to(index: int) -> None:
        limits.foresee(*_price_of_endless_listing(abs(index - anchor), law.bits_at(index)))

    foresee_listing_to(centre)
    each_side = Fraction(missing, 2) if low == -inf and high == inf else missing
    if isinstance(low, float):
        low = _endless_quantile(law, each_side, foresee_listing_to)
    if isinstance(high, float):
        high = _endless_quantile(law, 1 - each_side, foresee_listing_to)
    return low, high


def mode(law: Law) -> Outcome:
    """The likeliest outcome. Of several that tie, the lowest, or the first if they have no order.

    >>> mode(Counts({3: 2, 1: 1, 2: 2}, 5))
    2
    """
    if isinstance(law, Counts):
        rows = list(law.ways.items())
        with suppress(TypeError):
            rows = _sorted_rows(law)
        outcome, _ = max(rows, key=itemgetter(1))
        return outcome
    listed = listing(law)
    most = max(listed.ways.values())
    if most <= listed.total * NEGLIGIBLE:
        # An outcome that is not listed could be likelier, so list on until all of them together are not.
        listed = listing(law, Fraction(int(most), 2 * int(listed.total)))
        most = max(listed.ways.values())
    return next(outcome for outcome, ways in listed.ways.items() if ways == most)


def _price_of_sorting_outcomes(count: int) -> float:
    return count * count.bit_length() * _SORTING_COMPARISON


def _price_of_endless_listing(outcomes: float, bits: float) -> costs.Price:
    """Seconds and bytes to put so many chances into lowest terms."""
    return outcomes * limits.reducing(bits), outcomes * bits / 8
