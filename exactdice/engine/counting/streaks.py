"""The longest unbroken series of hits, among dice in the order rolled."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from exactdice import limits
from exactdice.algebra.integers import big, choose, power

_STEP_SECONDS = 1.5e-6
_STATE_BYTES = 400


def _from_shorter(shorter: Sequence[int]) -> dict[int, int]:
    """The ways of each length, from the ways to stay below 1, below 2, and so on."""
    steps = zip([0, *shorter], shorter)
    return {length: after - before for length, (before, after) in enumerate(steps) if after != before}


def of_like_dice(count: int, hits: int, misses: int) -> dict[int, int]:
    """The ways of each streak of so many dice, of which each hits and misses in so many ways.

    With h and q for those ways and s = h + q, the rolls with no m hits in a row have the generating function
    (1 - (hx)^m) / (1 - sx + q h^m x^(m+1)). Its coefficients are sums of about count / m binomial terms.

    >>> {length: int(ways) for length, ways in of_like_dice(3, 1, 1).items()}
    {0: 1, 1: 4, 2: 2, 3: 1}
    """
    sides = big(hits + misses)
    bits = count * sides.bit_length()
    limits.spend(6 * count * count.bit_length() * limits.multiplying(bits / 2, bits / 2), limits.storing(count, bits))

    def coefficient(dice: int, length: int) -> int:
        block = -misses * power(big(hits), length)
        return sum(
            choose(dice - blocks * length, blocks) * power(block, blocks) * power(sides, dice - blocks * (length + 1))
            for blocks in range(dice // (length + 1) + 1)
        )

    shorter = [
        coefficient(count, length) - power(big(hits), length) * coefficient(count - length, length)
        for length in range(1, count + 1)
    ]
    return _from_shorter([*shorter, power(sides, count)])


def of_known_hits(count: int, hits: int) -> dict[int, int]:
    """The orders with each streak, of dice of which so many hit. The misses leave gaps, and the hits fill those.

    >>> {length: int(ways) for length, ways in of_known_hits(4, 2).items()}
    {1: 3, 2: 3}
    """
    gaps = count - hits + 1
    limits.spend(3 * hits * hits.bit_length() * (_STEP_SECONDS + limits.multiplying(count, count)))

    def below(length: int) -> int:
        """By inclusion and exclusion, over the gaps that hold so many hits or more."""
        overfull = range(min(hits // length, gaps) + 1)
        return sum((-1) ** full * choose(gaps, full) * choose(count - full * length, gaps - 1) for full in overfull)

    return _from_shorter(list(map(below, range(1, hits + 2))))


def of_marked_dice(marks: Sequence[int], conditions: int) -> dict[tuple[int, ...], int]:
    """The orders with each set of streaks. A die has a bit for each condition that it meets.

    The dice are laid down one by one. A state has those that are left, the present series and the longest so far.

    >>> of_marked_dice([1, 1, 2], 2)
    {(2, 1): 2, (1, 1): 1}
    """
    kinds, counts = zip(*Counter(marks).items()) if marks else ((), ())
    meets = [[mark >> place & 1 for place in range(conditions)] for mark in kinds]
    nothing = (0,) * conditions
    states = {(counts, nothing, nothing): 1}
    for _ in marks:
        limits.spend(len(states) * len(kinds) * _STEP_SECONDS * (1 + conditions / 10), len(states) * _STATE_BYTES)
        following: dict[tuple[tuple[int, ...], ...], int] = defaultdict(int)
        for (left, series, longest), ways in states.items():
            for kind, number in enumerate(left):
                if number:
                    longer = tuple([(length + 1) * met for length, met in zip(series, meets[kind])])
                    fewer = (*left[:kind], number - 1, *left[kind + 1 :])
                    following[fewer, longer, tuple(map(max, longest, longer))] += ways
        states = following  # type: ignore[assignment]
    streaks: dict[tuple[int, ...], int] = defaultdict(int)
    for (_, _, longest), ways in states.items():
        streaks[longest] += ways
    return dict(streaks)
