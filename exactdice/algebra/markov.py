"""Absorbing Markov chains, solved exactly for the expected number of visits to each state.

The states fall into loops (strongly connected components). A state's visits are those that come from earlier loops
plus those from its own, so each loop in its turn is one sparse linear system.
"""

from collections.abc import Iterable
from fractions import Fraction

from exactdice import limits
from exactdice.algebra import linear_systems
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, ratio

Chain = list[Counts | None]  # For each state, the next states by number; None where the game has ended.


def loops(chain: Chain) -> list[list[int]]:
    """The loops that state 0 reaches, each before those it leads to."""

    def successors(state: int) -> Iterable[int]:
        move = chain[state]
        return move.ways if move else ()

    return strongly_connected([0], successors)


def _balance(moves: list[Counts], places: dict[int, int]) -> list[linear_systems.Row]:
    """For each state of a loop, its visits less those from inside the loop.

    The unknowns are the visits over each state's total of ways, which keeps the coefficients whole.
    """
    matrix = [{place: big(move.total)} for place, move in enumerate(moves)]
    for place, move in enumerate(moves):
        for following, ways in move.ways.items():
            if following in places:
                row = matrix[places[following]]
                row[place] = row.get(place, 0) - ways
    return matrix


def visits(chain: Chain, components: list[list[int]]) -> list[Fraction]:
    """The expected visits to each state from state 0. Every loop must have a way out.

    >>> until_a_six = [Counts({0: 5, 1: 1}, 6), None]
    >>> print(*visits(until_a_six, loops(until_a_six)))
    6 1
    """
    found = [ratio(0)] * len(chain)
    found[0] = ratio(1)
    for members in components:
        moves = [move for state in members if (move := chain[state])]
        if not moves:
            continue
        places = {state: place for place, state in enumerate(members)}
        shares = linear_systems.solve(_balance(moves, places), [found[state] for state in members])
        for state, move, share in zip(members, moves, shares):
            found[state] = share * move.total
            leaving = [(following, ways) for following, ways in move.ways.items() if following not in places]
            bits = share.denominator.bit_length()
            limits.spend(len(leaving) * limits.reducing(bits) / 4, limits.storing(len(chain), bits))
            for following, ways in leaving:
                found[following] += share * ways
    return found
