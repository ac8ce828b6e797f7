"""The sources of the hands that a rule looks at. Hands from one deck take their turns together."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from exactdice.engine.counting.sweep.decks import HandSource
from exactdice.engine.counting.sweep.sources import FaceClass
from exactdice.engine.terms.hands import Hand

Looks = Sequence[Mapping[Any, Hashable]] | None  # None where every face is told apart.


def sources(watched: Mapping[Hand, Looks], descending: bool) -> Iterator[tuple[Hand, HandSource]]:
    """Each hand that matters with its source, after the hands that were drawn before it."""
    decks: dict[Hand, list[Hand]] = {}
    for hand in watched:
        first = hand.earlier[0] if hand.earlier else hand
        decks.setdefault(first, []).append(hand)
    for first, hands in decks.items():
        classes = _classes(first, [watched[hand] for hand in hands])
        if descending:
            classes.reverse()
        made: dict[Hand, HandSource] = {}
        for hand in _with_earlier(hands):
            opening, *later = [FaceClass(next(iter(cards)), cards, 0) for cards in classes]
            drawn_before = [made[earlier] for earlier in hand.earlier if earlier in made]
            made[hand] = HandSource([opening._replace(joining=hand.count), *later], drawn_before)
            yield hand, made[hand]


def _with_earlier(watched: Sequence[Hand]) -> list[Hand]:
    """The watched hands in the order of drawing, with the unwatched ones that must be swept as well.

    Cards that are never seen might as well stay in the deck, unless two separate hands both go without them.
    """
    kept = list(watched)
    unseen = {earlier for hand in watched for earlier in hand.earlier}.difference(watched)
    for hand in sorted(unseen, key=_drawing_order, reverse=True):
        later = sorted([other for other in kept if hand in other.earlier], key=_drawing_order)
        if not all(before in after.earlier for before, after in pairwise(later)):
            kept.append(hand)
    return sorted(kept, key=_drawing_order)


def _drawing_order(hand: Hand) -> tuple[int, int]:
    return len(hand.earlier), hand.bit


def _classes(hand: Hand, looks: Sequence[Looks]) -> list[dict[Any, int]]:
    """The copies of each card, in rising classes of cards that no look tells apart.

    >>> hand = Hand(1, 2, ((1, 4), (2, 4), (3, 4)), ())
    >>> _classes(hand, [[{1: "odd", 2: "even", 3: "odd"}]])
    [{1: 4, 3: 4}, {2: 4}]
    """
    if None in looks:
        return [{face: copies} for face, copies in hand.cards]
    every_look = [look for at_hand in looks for look in at_hand or ()]
    classes: dict[Hashable, dict[Any, int]] = {}
    for face, copies in hand.cards:
        classes.setdefault(tuple([look[face] for look in every_look]), {})[face] = copies
    return list(classes.values())
