"""Sources: what is rolled. At each of its turns a source says in how many ways the turn's input has each value."""

from collections.abc import Sequence
from math import comb, inf, log2, prod
from typing import Any, NamedTuple

from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, power
from exactdice.engine.counting.sweep.circuit import Circuit
from exactdice.engine.counting.sweep.gates import Gate, Input

_FEW_DICE = 200  # For fewer dice, Python's own binomial coefficients are the faster.


class TurnMoves(NamedTuple):
    """How a turn can go on from one state: places in the turn's `values`, and the ways of each."""

    places: Sequence[int]
    ways: Sequence[int]


class Turn:
    """One input of the circuit."""

    input: Input
    values: Sequence[Any]
    memory: tuple[Gate, ...] = ()  # The earlier gates on which its ways depend.

    def moves(self, *remembered: int) -> TurnMoves:
        raise NotImplementedError

    def branches(self) -> float:
        """About how many moves a state has."""
        return len(self.values)


class ListedTurn(Turn):
    """A roll whose law is known."""

    def __init__(self, circuit: Circuit, law: Counts) -> None:
        self.law, self.values = law, list(law.ways)
        self.input = circuit.input(-inf, inf, False, len(self.values))

    def moves(self, *remembered: int) -> TurnMoves:
        return TurnMoves(range(len(self.values)), list(self.law.ways.values()))


class FaceClass(NamedTuple):
    """Faces of a source that the rule cannot tell apart."""

    face: Any  # The lowest, which stands for them all.
    weights: dict[Any, int]  # Of each face.
    joining: int  # The dice that could show no earlier class, and can show this one.


class ItemSource:
    """So many items, such as dice or cards, each of which shows one class of faces."""

    def __init__(self, classes: Sequence[FaceClass]) -> None:
        self.classes = classes  # In the order of the sweep.
        self.count = sum([faces.joining for faces in classes])
        self.weight = sum([sum(faces.weights.values()) for faces in classes])  # Of the largest die, or of the deck.
        self.turns: list[FaceTurn] = []
        self.matters = self.count  # Once so many items have shown a face, the faces of the rest change nothing.

    def add_turn(self, circuit: Circuit) -> "FaceTurn":
        """The turn of its next class of faces."""
        self.turns.append(self.turn_for(circuit, self.classes[len(self.turns)]))
        return self.turns[-1]

    def turn_for(self, circuit: Circuit, faces: FaceClass) -> "FaceTurn":
        raise NotImplementedError

    def total(self) -> int:
        """The ways in all."""
        raise NotImplementedError

    def bits(self) -> float:
        """About the length of that total."""
        return self.count * log2(self.weight)


class FaceTurn(Turn):
    """The input is the number of a source's items that show one class of faces."""

    def __init__(self, circuit: Circuit, source: ItemSource, faces: FaceClass, most: float = inf) -> None:
        before = source.turns[-1] if source.turns else None
        weight_left, present_before = source.weight, 0
        if before:
            weight_left, present_before = before.rest, before.present
        self.source, self.faces = source, faces
        self.weight = sum(faces.weights.values())
        self.rest: int = weight_left - self.weight  # The weight of the later faces.
        self.present: int = present_before + faces.joining  # The items that have joined by this turn.
        self.blend = self.weight  # The weight with a carried total in it, where the faces add different amounts.
        self.extras: dict[Any, int] = {}  # What each face adds to that total, beyond the lowest amount.
        self.values = range(int(min(self.present, most)) + 1)
        self.input = circuit.input(0, self.values[-1], True)
        circuit.shares[self.input] = source, source.count
        self.used: Gate = self.input  # The items that have shown this class or an earlier one.
        if before:
            self.memory = (before.used,)
            self.used = circuit.plus(before.used, self.input)
            self.used.bound(0, self.present)


class DiceSource(ItemSource):
    """Dice that are alike on every face that they have in common.

    Smaller dice join the larger ones when the sweep reaches their first face: d12s, d8s and d6s are one source that
    starts with the d12s.
    """

    def turn_for(self, circuit: Circuit, faces: FaceClass) -> "DiceTurn":
        return DiceTurn(circuit, self, faces)

    def total(self) -> int:
        return prod([power(big(turn.weight + turn.rest), turn.faces.joining) for turn in self.turns])


class DiceTurn(FaceTurn):
    """With r dice left, k of them show a class of weight w in C(r, k) w**k ways.

    >>> dice = DiceSource([FaceClass(5, {5: 1, 6: 1}, joining=3), FaceClass(1, {1: 1}, joining=0)])
    >>> dice.add_turn(Circuit(descending=True)).moves().ways == [1, 6, 12, 8]
    True
    """

    _powers: list[int] | None = None

    def branches(self) -> float:
        if not self.rest:
            return 1
        most = min(self.present, self.source.matters)
        return 1 + most / 2 if self.memory else 1 + most

    def moves(self, *remembered: int) -> TurnMoves:
        used = sum(remembered)
        left, room = self.present - used, self.source.matters - used
        if room <= 0:
            # The dice that matter have shown, and the rest were settled then. Only those that join now are open.
            return TurnMoves([0], [power(big(self.weight + self.rest), self.faces.joining)])
        if not self.rest:
            # This is the last class, so all the dice that are left show it.
            return TurnMoves([min(left, room)], [self._power(left)])
        ways = self._exactly(left, min(left, room - 1))
        if room <= left:
            ways.append(self._at_least(left, room, ways))
        return TurnMoves(range(len(ways)), ways)

    def _power(self, exponent: int) -> int:
        """blend**exponent. The powers are kept, except that a far one alone is not worth those before it."""
        powers = self._powers = self._powers or [big(1)]
        if exponent > 2 * len(powers) + self.present // 2:
            return power(big(self.blend), exponent)
        while len(powers) <= exponent:
            powers.append(powers[-1] * self.blend)
        return powers[exponent]

    def _exactly(self, left: int, most: int) -> list[int]:
        """The ways for 0 to `most` of the dice left to show this class. The others' faces are still open."""
        if self.blend == 1 and left < _FEW_DICE:
            return [comb(left, shown) for shown in range(most + 1)]
        ways, picks = [], big(1)
        for shown in range(most + 1):
            ways.append(picks * self._power(shown))
            picks = picks * (left - shown) // (shown + 1)
        return ways

    def _at_least(self, left: int, least: int, fewer: list[int]) -> int:
        """The ways for `least` or more to show this class, with the faces of all the others settled too."""
        if least == left:
            return self._power(left)
        # Take the rolls with fewer from all the rolls. Horner's rule gives each die left its choice of the later faces.
        short = big(0)
        for ways in fewer:
            short = short * self.rest + ways
        return power(big(self.weight + self.rest), left) - short * power(big(self.rest), left - least + 1)
