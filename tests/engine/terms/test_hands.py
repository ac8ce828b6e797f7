"""Hands from a deck, against published counts and brute force."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations
from math import comb

import pytest

import exactdice as xd

POKER = """
    def cards = {(r, s) for r in 2..14 for s in ['c', 'd', 'h', 's']};
    def run(p) = straight(pool(p, 1 for r in p if r == 14)) >= 5;
    hand = draw(7, cards);
    ranks = {r for r, s in hand};
    if any(run({r for r, s in hand if s == suit}) for suit in ['c', 'd', 'h', 's']) then 'straight flush'
    else if kind(ranks) == 4 then 'four of a kind'
    else if kind(ranks) == 3 and sets(ranks, 2) >= 2 then 'full house'
    else if kind(s for r, s in hand) >= 5 then 'flush'
    else if run(ranks) then 'straight'
    else if kind(ranks) == 3 then 'three of a kind'
    else if sets(ranks, 2) >= 2 then 'two pair'
    else if kind(ranks) == 2 then 'pair'
    else 'high card'
"""


def test_seven_card_poker_has_the_published_counts():
    counts = {name: chance * 133_784_560 for name, chance in xd.distribution(POKER).items()}
    assert counts == {
        "straight flush": 41_584,
        "four of a kind": 224_848,
        "full house": 3_473_184,
        "flush": 4_047_644,
        "straight": 6_180_020,
        "three of a kind": 6_461_620,
        "two pair": 31_433_400,
        "pair": 58_627_800,
        "high card": 23_294_460,
    }


def shares(outcomes):
    counts = Counter(outcomes)
    return {outcome: Fraction(count, counts.total()) for outcome, count in counts.items()}


def longest_run(faces):
    return max([size for size in range(8) for low in faces if set(range(low, low + size)) <= set(faces)], default=0)


@pytest.mark.parametrize("size", [3, 4, 5])
def test_forgetting_by_the_cards_left_changes_nothing(size, arranged_by_lot):
    question = """h = draw(n, {(r, s) for r in 1..6 for s in 1..3});
        (any(straight(r for r, s in h if s == t) >= 3 for t in 1..3), kind(s for r, s in h) >= 4,
         sum(r for r, s in h if s == 1) >= 9, max(count({s for r, s in h}, 2) - count({s for r, s in h}, 3), 1))"""

    def judged(hand):
        ranks = {t: [r for r, s in hand if s == t] for t in (1, 2, 3)}
        sizes = {t: len(suited) for t, suited in ranks.items()}
        has_run = max(map(longest_run, ranks.values())) >= 3
        return has_run, max(sizes.values()) >= 4, sum(ranks[1]) >= 9, max(sizes[2] - sizes[3], 1)

    deck = [(r, s) for r in range(1, 7) for s in (1, 2, 3)]
    assert dict(xd.distribution(question, n=size)) == shares(map(judged, combinations(deck, size)))


def test_hands_one_after_another_share_a_deck():
    question = "bag = {1:3, 2:2, 5}; a = draw(2, bag); b = draw(1, bag without a); c = draw(2, bag without pool(a, b));"
    deals = list(permutations([1, 1, 1, 2, 2, 5]))
    expected = shares((sum(deal[:2]), deal[2], max(deal[3:5])) for deal in deals)
    assert dict(xd.distribution(question + "(a, b, max(c))")) == expected
    assert dict(xd.distribution(question + "(a, c)")) == shares((sum(deal[:2]), sum(deal[3:5])) for deal in deals)


def test_two_draws_from_what_a_hidden_hand_left_are_linked():
    question = "bag = {0, 1}; gone = draw(1, bag); draw(1, bag without gone) == draw(1, bag without gone)"
    assert xd.probability(question) == 1


def test_a_large_hand_is_hypergeometric():
    chance = xd.probability("count(draw(5000, {'a':4000, 'b':6000}), 'a') == 2000")
    assert chance == Fraction(comb(4000, 2000) * comb(6000, 3000), comb(10000, 5000))


def test_the_moments_of_a_hand_need_no_distribution():
    # The mean is n (N + 1) / 2, and the variance n (N + 1) (N - n) / 12.
    assert xd.mean("draw(1500, {1..4000})") == Fraction(1500 * 4001, 2)
    assert xd.variance("draw(1500, {1..4000})") == Fraction(1500 * 4001 * 2500, 12)
