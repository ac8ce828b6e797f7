"""Hands from a deck as sources. k cards of a class with c copies left can be taken in C(c, k) ways."""

from collections.abc import Sequence
from math import lgamma, log

from exactdice.algebra.integers import choose
from exactdice.engine.counting.sweep.circuit import Circuit
from exactdice.engine.counting.sweep.sources import FaceClass, FaceTurn, ItemSource, TurnMoves


class HandSource(ItemSource):
    """A hand from what the earlier hands have left. They have the same classes, and take each turn before it."""

    def __init__(self, classes: Sequence[FaceClass], earlier: "Sequence[HandSource]") -> None:
        super().__init__(classes)
        self.earlier = earlier
        self.cards: int = self.weight - sum([hand.count for hand in earlier])  # Those that it is drawn from.

    def turn_for(self, circuit: Circuit, faces: FaceClass) -> "HandTurn":
        return HandTurn(circuit, self, faces)

    def total(self) -> int:
        return choose(self.cards, self.count)

    def bits(self) -> float:
        return (lgamma(self.cards + 1) - lgamma(self.count + 1) - lgamma(self.cards - self.count + 1)) / log(2) + 1


class HandTurn(FaceTurn):
    """The input is the number of a hand's cards that are of one class."""

    def __init__(self, circuit: Circuit, source: HandSource, faces: FaceClass) -> None:
        number = len(source.turns)
        super().__init__(circuit, source, faces, most=sum(faces.weights.values()))
        self.earlier = [hand.turns[number] for hand in source.earlier]
        self.memory = (*[turn.input for turn in self.earlier], *[turn.used for turn in self.earlier], *self.memory)

    def branches(self) -> float:
        return 1 + min(self.present / 2, self.weight) if self.rest else 1

    def moves(self, *remembered: int) -> TurnMoves:
        hands = len(self.earlier)
        # The memory holds what each earlier hand took at this class, what each holds by now, and what this one holds.
        copies = self.weight - sum(remembered[:hands])
        owed_to_earlier = sum([turn.present for turn in self.earlier]) - sum(remembered[hands : 2 * hands])
        left = self.present - sum(remembered[2 * hands :])
        # What is not taken now must come from the later cards that the earlier hands leave.
        later_cards = self.rest - owed_to_earlier
        taken = range(max(left - later_cards, 0), min(left, copies) + 1)
        ways = [choose(copies, taken.start)]
        for number in taken[:-1]:
            ways.append(ways[-1] * (copies - number) // (number + 1))
        return TurnMoves(taken, ways)
