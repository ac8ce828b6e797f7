"""Draws without replacement."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from exactdice.engine.terms.known_pools import Cards
from exactdice.engine.terms.operations import Without, without
from exactdice.engine.terms.pools import EMPTY, Dice, Pool, members_of, showing, union
from exactdice.engine.terms.terms import Term


class Hand(Pool):
    """So many cards of a known deck, from which the earlier hands have been taken."""

    sweepable = True

    def __init__(self, bit: int, count: int, cards: Cards, earlier: "tuple[Hand, ...]") -> None:
        self.depend_on(*earlier)
        self.faces_among([face for face, _ in cards])
        self.bit, self.cards, self.earlier = bit, cards, earlier
        self.count = self.fewest = self.most = count
        # What it can show depends on the earlier hands, so it is swept with them.
        self.add_rolls(self.rolls | bit)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        rest = union([showing(face, copies) for face, copies in self.cards])
        for hand in args:
            rest = without(rest, hand)
        deck = as_deck(rest)
        assert deck
        return deck.hand(self.bit, self.count)


class Deck(NamedTuple):
    """What is left of some known cards once some hands have been drawn."""

    cards: Cards
    drawn: tuple[Hand, ...]

    @property
    def size(self) -> int:
        return sum([copies for _, copies in self.cards]) - sum([hand.count for hand in self.drawn])

    def hand(self, bit: int, count: int) -> Term:
        return Hand(bit, count, self.cards, self.drawn) if count else EMPTY


def known_cards(pool: Term) -> Cards | None:
    """The faces of a pool with their copies, if they are all known."""
    if not isinstance(pool, Pool):
        return None
    copies: Counter[Any] = Counter()
    for member in members_of(pool):
        if not isinstance(member, Dice) or member.rolls:
            return None
        copies[member.face] += member.count
    return tuple(sorted(copies.items()))


def as_deck(pool: Term) -> Deck | None:
    """A known pool, or one without hands that were drawn from it one after another."""
    if not isinstance(pool, Without):
        cards = known_cards(pool)
        return None if cards is None else Deck(cards, ())
    deck = as_deck(pool.pool)
    for hand in sorted(members_of(pool.cancelling), key=lambda member: member.rolls):
        if not deck or not isinstance(hand, Hand) or (hand.cards, hand.earlier) != deck:
            return None
        deck = Deck(deck.cards, (*deck.drawn, hand))
    return deck
