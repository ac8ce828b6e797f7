"""The chances of whole numbers that sum up a huge roll: a count of hits, a ranked die, a largest matching set."""

from bisect import bisect_left
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from math import isqrt
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.die import Die
from exactdice.algebra.integers import big
from exactdice.engine.bounds.chances import CERTAIN, IMPOSSIBLE, Chance, Logarithm, Precision, added

_LEVEL_SECONDS = 1.5e-6  # For one level of a continued fraction, beside its long divisions.
_FEWEST_LEVELS = 8
_MOST_TERMS_ADDED = 12  # A longer span is the difference of two tails.
_HALF = Fraction(1, 2)


class Sides(NamedTuple):
    """The chances to stay below a cut and to reach it. Each has its own digits, so either may be tiny."""

    below: Chance
    reaching: Chance


class Quantity:
    """A whole number that depends on one roll. It has every value from `low` to `high` in some roll."""

    low: int
    high: int

    def __init__(self, size: int) -> None:
        self.size = size  # The largest number whose factorial it needs.
        self._sides: dict[tuple[int, Precision], Sides] = {}

    def knows(self, cut: int) -> bool:
        """Whether it has the chance to reach this cut."""
        return True

    def is_half(self, spans: list[range]) -> bool:
        """Whether symmetry gives these rising spans the chance 1/2."""
        return False

    def _inner_sides(self, cut: int, precision: Precision) -> Sides:
        """For low < cut <= high."""
        raise NotImplementedError

    def sides(self, cut: int, precision: Precision) -> Sides:
        if cut <= self.low:
            return Sides(IMPOSSIBLE, CERTAIN)
        if cut > self.high:
            return Sides(CERTAIN, IMPOSSIBLE)
        if (cut, precision) not in self._sides:
            self._sides[cut, precision] = self._inner_sides(cut, precision)
        return self._sides[cut, precision]

    def chance_in(self, span: range, precision: Precision) -> Chance:
        start, stop = self.sides(span.start, precision), self.sides(span.stop, precision)
        # The difference of the two smaller chances loses the fewest digits.
        if start.reaching.high < stop.below.high:
            return precision.minus(start.reaching, stop.reaching)
        return precision.minus(stop.below, start.below)


class Hits(Quantity):
    """The hits among so many dice with these weights, or among so many cards `drawn` from these hits and misses.

    >>> low, high, _ = Hits(10**12, 1, 1, drawn=False).sides(500_001_000_000, Precision(8, 40)).reaching
    >>> f"{low:.7f} {high:.7f}"
    '0.0227502 0.0227502'
    """

    def __init__(self, count: int, hit: int, miss: int, drawn: bool) -> None:
        super().__init__(hit + miss if drawn else count)
        self.count, self.hit, self.miss, self.drawn = count, hit, miss, drawn
        if drawn:
            self.low, self.high = max(count - miss, 0), min(count, hit)
            self.mode = (count + 1) * (hit + 1) // (hit + miss + 2)
        else:
            self.low, self.high = count * (not miss), count * bool(hit)
            self.mode = (count + 1) * hit // (hit + miss)

    def is_half(self, spans: list[range]) -> bool:
        takes_half_the_deck = self.drawn and 2 * self.count == self.hit + self.miss
        if self.hit != self.miss and not takes_half_the_deck:
            return False
        # The spans and their mirror images must hold each value once.
        end = self.low + self.high + 1
        pieces = [(span.start, span.stop) for span in spans]
        pieces = sorted(pieces + [(end - stop, end - start) for start, stop in pieces])
        starts, stops = zip(*pieces)
        return (*starts, self.high + 1) == (self.low, *stops)

    def chance_in(self, span: range, precision: Precision) -> Chance:
        if span.stop - span.start <= _MOST_TERMS_ADDED:
            return reduce(precision.plus, [self._term(hits, precision) for hits in span])
        return super().chance_in(span, precision)

    def _inner_sides(self, cut: int, precision: Precision) -> Sides:
        if self.is_half([range(self.low, cut)]):
            return Sides(precision.exactly(_HALF), precision.exactly(_HALF))
        if cut > self.mode:
            reaching = self._tail(cut, precision)
            return Sides(precision.minus(CERTAIN, reaching), reaching)
        misses = Hits(self.count, self.miss, self.hit, self.drawn)
        below = misses._tail(self.count - cut + 1, precision)
        return Sides(below, precision.minus(CERTAIN, below))

    def _term(self, hits: int, precision: Precision) -> Chance:
        """The chance of exactly so many hits."""
        misses, total = self.count - hits, self.hit + self.miss
        choose, log = precision.log_choose, precision.log
        factors: list[tuple[int, Logarithm]]
        if self.drawn:
            factors = [(1, choose(self.hit, hits)), (1, choose(self.miss, misses)), (-1, choose(total, self.count))]
        else:
            powers = [(hits, self.hit), (misses, self.miss), (-self.count, total)]
            factors = [(1, choose(self.count, hits)), *[(exponent, log(base)) for exponent, base in powers]]
        return precision.exp(added(factors))

    def _tail(self, cut: int, precision: Precision) -> Chance:
        """The chance to reach a cut above the mean: its first term, times a continued fraction.

        The chances t of k hits satisfy t(k) rise(k) = t(k + 1) fall(k + 1), and fall(k) - rise(k) is `_excess`.
        """
        fall = self._rise(cut) + self._excess(cut)
        levels = self._levels(cut, precision.digits)
        while True:
            low, high = self._fraction(cut, levels, 4 * precision.places)
            if (high - low) * 10**precision.digits <= low:
                return precision.times(self._term(cut, precision), precision.between(fall / high, fall / low))
            levels *= 2

    def _rise(self, hits: int) -> int:
        return (self.count - hits) * (self.hit - self.drawn * hits)

    def _excess(self, hits: int) -> int:
        """The distance from the mean, times the total weight."""
        return hits * (self.hit + self.miss) - self.count * self.hit

    def _levels(self, cut: int, digits: int) -> int:
        """A guess at the levels that give so many digits. Far from the mean they are few."""
        total, nats = self.hit + self.miss, 5 * digits // 2
        variance = self._rise(cut) // total + 1
        at_the_mean = int((variance * nats**2) ** (1 / 3) * 1.4)
        in_the_tail = variance * (nats * total) ** 2 // (2 * self._excess(cut)) ** 2
        return min(at_the_mean, in_the_tail + 2 * isqrt(in_the_tail * nats) + nats) + _FEWEST_LEVELS

    def _fraction(self, cut: int, levels: int, bits: int) -> tuple[Fraction, Fraction]:
        """Bounds on b(0) + a(1) / (b(1) + a(2) / (b(2) + ...)), from so many levels, in fixed point.

        docs/mathematics.md derives it. No a or b is negative, so what is left out lies between 0 and a / b.
        """
        total, excess, drawn = big(self.hit + self.miss), self._excess(cut), self.drawn
        levels = min(levels, self.high - cut)  # The next a is 0.
        length = bits + (total * self.count).bit_length()
        limits.spend(levels * (_LEVEL_SECONDS + 5 * limits.multiplying(length, length)))

        def level(j: int) -> tuple[int, int]:
            before, after = self._rise(cut + j - 1), self._rise(cut + j)
            return j * (total - drawn * (j - 1)) * before << 2 * bits, excess + j * (total + before - after) << bits

        a, b = level(levels + 1)
        low, high = 0, a and -(-a // b)
        for a, b in map(level, range(levels, 0, -1)):
            low, high = a // (b + high), -(-a // (b + low))
        return excess + Fraction(int(low), 1 << bits), excess + Fraction(int(high), 1 << bits)


class RankedFace(Quantity):
    """The place among the faces, from 0, of the die or card with this rank from the top."""

    def __init__(self, count: int, die: Die, drawn: bool, rank: int) -> None:
        super().__init__(die.total if drawn else count)
        self.count, self.die, self.drawn, self.rank = count, die, drawn, rank
        self.low, self.high = 0, die.sides - 1
        self.weights_before = list(accumulate(die.weights or (), initial=0))
        if drawn:
            # It is lowest in the hand of the lowest cards, and highest in that of the highest.
            self.low = bisect_left(self.weights_before, count - rank + 1) - 1
            self.high = bisect_left(self.weights_before, die.total - rank + 1) - 1

    def _inner_sides(self, cut: int, precision: Precision) -> Sides:
        miss = self.weights_before[cut] if self.die.weights else cut
        return Hits(self.count, self.die.total - miss, miss, self.drawn).sides(self.rank, precision)


class Matching(Quantity):
    """1 if so many fair dice all differ, and otherwise some larger number, up to their count."""

    def __init__(self, count: int, faces: int) -> None:
        super().__init__(max(count, faces))
        self.count, self.faces = count, faces
        self.low, self.high = 1 + (count > faces), count

    def knows(self, cut: int) -> bool:
        return cut <= 2 or cut > self.high

    def _inner_sides(self, cut: int, precision: Precision) -> Sides:
        factorials = map(precision.log_factorial, [self.faces, self.faces - self.count])
        different = precision.exp(added([*zip([1, -1], factorials), (-self.count, precision.log(self.faces))]))
        return Sides(different, precision.minus(CERTAIN, different))
