"""The dice still to come, kept out of the state: each state's ways are a vector, packed into one integer.

The vector has an axis for each source. Its entry at r holds the ways with r dice left, times r!. Then "k of them show
this face" is the same for every r: the entry moves to r - k, and is multiplied by w**k / k!, because
C(r, k) (r - k)! = r! / k!. That is a shift, a mask and an exact division of the whole integer.

A hand of cards needs no factorials: k of a face's c copies are taken in C(c, k) ways, however many are still to draw.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate, compress, repeat
from math import lgamma, log, log2, prod
from operator import and_, floordiv, mul, rshift

from exactdice.algebra.integers import big, choose, powers, unpack
from exactdice.engine.counting.sweep.decks import HandTurn
from exactdice.engine.counting.sweep.sources import DiceSource, FaceTurn, ItemSource


def entry_bits(source: ItemSource) -> float:
    """With u of n dice used, an entry is at most W**u n! / u!, which is greatest at u = W."""
    if not isinstance(source, DiceSource):
        return source.bits()  # Only hands that can be completed are counted, so no entry passes the total.
    used = min(source.count, source.weight)
    return used * log2(source.weight) + (lgamma(source.count + 1) - lgamma(used + 1)) / log(2) + 1


def last_turn_of(source: ItemSource) -> int:
    last = source.turns[-1]
    return last.input.turn


def vector_bits(sources: Sequence[ItemSource], other_bits: float) -> float:
    """About the length of one state's vector."""
    return (other_bits + sum(map(entry_bits, sources))) * prod([source.count + 1.0 for source in sources])


def axes_for(sources: Sequence[ItemSource], other_bits: float) -> dict[ItemSource, "DiceAxis"]:
    """`other_bits` is the size of the ways of all that is not packed."""
    stride = int(other_bits + sum(map(entry_bits, sources))) + 2
    length = stride * prod([source.count + 1 for source in sources])
    axes: dict[ItemSource, DiceAxis] = {}
    # The source that ends first is the outermost, so that the integers then shrink.
    for source in sorted(sources, key=last_turn_of, reverse=True):
        axes[source] = DiceAxis(source.count, stride, length)
        stride *= source.count + 1
    return axes


def _ones(bits: int) -> int:
    return (big(1) << bits) - 1


class DiceAxis:
    """Where one source's entries lie in a vector of `length` bits: that for r dice left is r * stride bits up."""

    def __init__(self, count: int, stride: int, length: int) -> None:
        self.count, self.stride, self.length = count, stride, length
        period = stride * (count + 1)
        self.outermost = period == length
        self.halves: list[tuple[int, int]] = []  # The steps that fold the axes outside this one onto each other.
        self.each_period = big(1)  # A 1 at the start of each period.
        periods = length // period
        for doubling in range((periods - 1).bit_length()):
            self.each_period |= self.each_period << (period << doubling)
            self.halves.insert(0, (period << doubling, _ones(period << doubling)))
        self.each_period &= _ones(length)
        # The mask of the entries that stay when so many dice show a face, once they have moved.
        self.masks = _Masks(self)
        self.shifts = list(range(0, period, stride))
        self.factorials = list(accumulate(range(1, count + 1), mul, initial=big(1)))

    def at(self, turn: FaceTurn) -> "VectorStep":
        return HandStep(self, turn) if isinstance(turn, HandTurn) else VectorStep(self, turn)

    def folded(self, vectors: Sequence[int]) -> Sequence[int]:
        """For each vector, one period that has an entry wherever any of its periods has one."""
        for shift, mask in self.halves:
            vectors = [(vector >> shift) | (vector & mask) for vector in vectors]
        return vectors


class _Masks(dict[int, int]):
    """By the number of dice that show a face: the bits of the entries that are still valid after the shift."""

    def __init__(self, axis: DiceAxis) -> None:
        self.each_period, self.stride, self.count = axis.each_period, axis.stride, axis.count

    def __missing__(self, shown: int) -> int:
        mask = self[shown] = (self.each_period << (self.count - shown + 1) * self.stride) - self.each_period
        return mask


class VectorStep:
    """What one turn does to vectors.

    Two dice are left in one way, and the face has weight 3. One of them shows it in 2 * 3 ways, and one is left:

    >>> from exactdice.engine.counting.sweep.circuit import Circuit
    >>> from exactdice.engine.counting.sweep.sources import FaceClass
    >>> dice = DiceSource([FaceClass(2, {2: 3}, joining=2), FaceClass(1, {1: 1}, joining=0)])
    >>> step = DiceAxis(2, stride=8, length=24).at(dice.add_turn(Circuit(descending=True)))
    >>> (vector,) = step.moved(step.joined([big(1)]), shown=[1])
    >>> unpack(vector, 8) == [0, 6]
    True
    """

    def __init__(self, axis: DiceAxis, turn: FaceTurn) -> None:
        self.axis, self.turn = axis, turn

    def joined(self, vectors: Sequence[int]) -> Sequence[int]:
        """The vectors with the turn's new dice among those left."""
        return list(map(self._joined, vectors)) if self.turn.faces.joining else vectors

    def _joined(self, vector: int) -> int:
        axis, joining = self.axis, self.turn.faces.joining
        joined, none_left = big(0), axis.masks[axis.count]
        arrangements = axis.factorials[joining]  # (r + joining)! / r!
        for left in range(self.turn.present - joining + 1):
            entries = (vector >> axis.shifts[left]) & none_left
            joined += (entries * arrangements) << axis.shifts[left + joining]
            arrangements = arrangements * (left + joining + 1) // (left + 1)
        return joined

    def possible(self, vectors: Sequence[int]) -> list[Sequence[int]]:
        """For each vector, the numbers of dice that can show the face. At the last face, all that are left must."""
        stride, vectors = self.axis.stride, self.axis.folded(vectors)
        if self.turn.rest:
            return [range((vector.bit_length() - 1) // stride + 1) for vector in vectors]
        return [list(compress(self.turn.values, unpack(vector, stride))) for vector in vectors]

    def moved(self, vectors: Iterable[int], shown: Sequence[int]) -> Iterable[int]:
        """Each vector after its number of dice have shown the turn's faces."""
        axis, turn = self.axis, self.turn
        vectors = map(rshift, vectors, map(axis.shifts.__getitem__, shown))
        if not turn.rest:
            vectors = map(and_, vectors, repeat(axis.masks[axis.count]))
        elif not axis.outermost:
            vectors = map(and_, vectors, map(axis.masks.__getitem__, shown))
        vectors = map(floordiv, vectors, map(axis.factorials.__getitem__, shown))
        if turn.weight == 1:
            return vectors
        return map(mul, vectors, map(powers(turn.weight, turn.present).__getitem__, shown))


class HandStep(VectorStep):
    """What one turn of a hand does to vectors. An entry is dropped once the later cards cannot complete its hand."""

    def _joined(self, vector: int) -> int:
        return vector << self.axis.shifts[self.axis.count]

    def _masks(self) -> list[int]:
        """For each number of cards taken, the entries that stay."""
        axis, turn = self.axis, self.turn
        return [axis.masks[max(taken, axis.count - turn.rest)] for taken in turn.values]

    def possible(self, vectors: Sequence[int]) -> list[Sequence[int]]:
        moves = list(zip(self.turn.values, self.axis.shifts, self._masks()))
        folded = self.axis.folded(vectors)
        return [[taken for taken, shift, mask in moves if vector >> shift & mask] for vector in folded]

    def moved(self, vectors: Iterable[int], shown: Sequence[int]) -> Iterable[int]:
        ways = [choose(self.turn.weight, taken) for taken in self.turn.values]
        vectors = map(rshift, vectors, map(self.axis.shifts.__getitem__, shown))
        vectors = map(and_, vectors, map(self._masks().__getitem__, shown))
        return map(mul, vectors, map(ways.__getitem__, shown))
