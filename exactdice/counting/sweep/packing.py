"""The dice still to come, kept out of the state: each state's ways are a vector, packed into one integer.

The vector has an axis for each source. Its entry at r holds the ways with r dice left, times r!. Then "k of them show
this face" is the same for every r: the entry moves to r - k, and is multiplied by w**k / k!, because
C(r, k) (r - k)! = r! / k!. That is a shift, a mask and an exact division of the whole integer.
"""

from collections.abc import Sequence
from math import lgamma, log, log2, prod

from exactdice.algebra.integers import big, factorial, unpack
from exactdice.counting.sweep.sources import DiceSource, DiceTurn


def entry_bits(source: DiceSource) -> float:
    """With u of n dice used, an entry is at most W**u n! / u!, which is greatest at u = W."""
    used = min(source.count, source.weight)
    return used * log2(source.weight) + (lgamma(source.count + 1) - lgamma(used + 1)) / log(2) + 1


def vector_bits(sources: Sequence[DiceSource], other_bits: float) -> float:
    return (other_bits + sum(map(entry_bits, sources))) * prod([source.count + 1.0 for source in sources])


def axes_for(sources: Sequence[DiceSource], other_bits: float) -> dict[DiceSource, "Axis"]:
    """`other_bits` is the size of the ways of all that is not packed."""
    stride = int(other_bits + sum(map(entry_bits, sources))) + 2
    length = stride * prod([source.count + 1 for source in sources])
    axes = {}
    # The source that ends first is the outermost, so that the integers then shrink.
    for source in sorted(sources, key=lambda source: -source.turns[-1].input.turn):
        axes[source] = Axis(source.count, stride, length)
        stride *= source.count + 1
    return axes


def _ones(bits: int) -> int:
    return (big(1) << bits) - 1


class Axis:
    def __init__(self, count: int, stride: int, length: int) -> None:
        self.count, self.stride = count, stride
        period = stride * (count + 1)
        self.outermost = period == length
        self.halves: list[tuple[int, int]] = []  # The steps that fold the axes outside this one onto each other.
        self.each_period = big(1)  # A 1 at the start of each period.
        periods = length // period
        for doubling in range((periods - 1).bit_length()):
            self.each_period |= self.each_period << (period << doubling)
            self.halves.insert(0, (period << doubling, _ones(period << doubling)))
        self.each_period &= _ones(length)
        self.masks: dict[int, int] = {}

    def _up_to(self, left: int) -> int:
        """The mask of the entries with at most so many dice left."""
        if left not in self.masks:
            self.masks[left] = (self.each_period << (left + 1) * self.stride) - self.each_period
        return self.masks[left]

    def joined(self, vector: int, turn: DiceTurn) -> int:
        """The vector with the turn's new dice among those left."""
        joining, found = turn.faces.joining, big(0)
        arrangements = factorial(joining)  # (r + joining)! / r!
        for left in range(turn.present - joining + 1):
            entries = (vector >> left * self.stride) & self._up_to(0)
            found += (entries * arrangements) << (left + joining) * self.stride
            arrangements = arrangements * (left + joining + 1) // (left + 1)
        return found

    def possible(self, vector: int, last: bool) -> Sequence[int]:
        """The numbers of dice that can show a face. At the last face, all that are left must."""
        for shift, mask in self.halves:
            vector = (vector >> shift) | (vector & mask)
        if last:
            return [left for left, entries in enumerate(unpack(vector, self.stride)) if entries]
        return range((vector.bit_length() - 1) // self.stride + 1)

    def moved(self, vectors: Sequence[int], shown: int, turn: DiceTurn) -> list[int]:
        """The vectors after so many dice have shown the turn's faces."""
        shift = shown * self.stride
        if not turn.rest or not self.outermost:
            mask = self._up_to(self.count - shown if turn.rest else 0)
            vectors = [(vector >> shift) & mask for vector in vectors]
            shift = 0
        orders = factorial(shown)
        if turn.weight == 1:
            return [(vector >> shift) // orders for vector in vectors]
        weight = big(turn.weight) ** shown
        return [(vector >> shift) // orders * weight for vector in vectors]
