"""Where a Markov chain is in the long run, as shares of the time.

The chain ends up in a closed class: states that all lead to one another, and to no others. Within one, a state's share
is in proportion to its visits between two visits to the first state, also where the class is a cycle. From 0 in
`def flip(s) = 1 - s`, there is one visit to 1 for each to 0, so both have half.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.algebra import equations
from exactdice.algebra.components import strongly_connected
from exactdice.algebra.counts import Counts, from_chances, gather
from exactdice.algebra.integers import ratio
from exactdice.algebra.outcomes import as_written
from exactdice.algebra.rationals import fraction
from exactdice.engine.games.entrances import Games
from exactdice.engine.games.evaluation.columns import tidy
from exactdice.engine.games.evaluation.lists import column_of
from exactdice.engine.terms.terms import Fail
from exactdice.errors import UndefinedError
from exactdice.language.places import Place

_FRONTIER_SECONDS = 2e-5
_MOVE_SECONDS = 3e-6
_MOVE_BYTES = 400

Transitions = Mapping[Any, Counts]


def transitions_from(games: Games, start: Any, place: Place) -> Transitions:
    """The law of the next state, for each that can be reached. The program's body is a move from its first name."""
    program = games.program
    variable = program.body.reads[0] if program.body.reads else None
    laws_of = games.rules.moves[0].laws_of(program.body)
    transitions: dict[Any, Counts] = {}
    frontier, moves = [start], 0
    while frontier:
        laws = laws_of({variable: column_of(frontier)} if variable else {}, len(frontier))
        for state, law in zip(frontier, laws):
            if not isinstance(law, Counts):
                raise place.endless_in_game()
            transitions[state] = Counts(gather([(_state(end), ways) for end, ways in law.ways.items()]), law.total)
        reached = [end for state in frontier for end in transitions[state].ways]
        moves += len(reached)
        limits.spend(_FRONTIER_SECONDS + len(reached) * _MOVE_SECONDS, moves * _MOVE_BYTES)
        frontier = [end for end in dict.fromkeys(reached) if end not in transitions]
        latest = as_written(reached[-1])[:60]
        what = f"states in this long run, the latest of them {latest} (if they grow without end, bound them)"
        limits.check(len(transitions) + len(frontier), limits.STATES, what)
        limits.report(f"{len(transitions):,} states")
    return transitions


def _state(outcome: Any) -> Any:
    if isinstance(outcome, Fail):
        raise UndefinedError(outcome.message)
    return tidy(outcome)


def _visits(transitions: Transitions, states: Sequence[Any], entering: Callable[[Any], Any]) -> dict[Any, Fraction]:
    """The mean number of visits to each of some states, until the chain first leaves them."""
    places = {state: place for place, state in enumerate(states)}
    rows: list[equations.Row] = [{} for _ in states]
    for state, place in places.items():
        law = transitions[state]
        for end, ways in law.ways.items():
            if end in places:
                rows[places[end]][place] = ratio(ways, law.total)
    return dict(zip(states, equations.fixed_point(rows, list(map(entering, states)))))


def shares_of_time(transitions: Transitions, start: Any) -> Counts:
    """
    >>> sure = {state: Counts({end: 1}, 1) for state, end in [(1, 1), (2, 3), (3, 2)]}
    >>> shares = shares_of_time({0: Counts({1: 1, 2: 3}, 4), **sure}, 0)
    >>> print(*[f"{state}: {ways}/{shares.total}" for state, ways in shares.ways.items()])
    1: 2/8 2: 3/8 3: 3/8
    """
    states = list(transitions)
    numbers = {state: number for number, state in enumerate(states)}
    arriving: dict[Any, Any] = {start: ratio(1)}  # The chance of entering a class at each of its states.
    shares: dict[Any, Fraction] = {}
    for members in strongly_connected(
        [numbers[start]], lambda one: [numbers[end] for end in transitions[states[one]].ways]
    ):
        first, *others = inside = [states[member] for member in members]
        leaving = {end for state in inside for end in transitions[state].ways}.difference(inside)
        if leaving:
            for state, visits in _visits(transitions, inside, lambda state: arriving.get(state, 0)).items():
                law = transitions[state]
                for end in leaving.intersection(law.ways):
                    arriving[end] = arriving.get(end, 0) + visits * ratio(law.ways[end], law.total)
            continue
        between = {first: ratio(1), **_visits(transitions, others, _chances_in(transitions[first]))}
        each_visit = sum([arriving.get(state, 0) for state in inside]) / sum(between.values())
        shares |= {state: fraction(visits * each_visit) for state, visits in between.items()}
    return from_chances(dict(sorted(shares.items())))


def _chances_in(law: Counts) -> Callable[[Any], Fraction]:
    return lambda state: ratio(law.ways.get(state, 0), law.total)
