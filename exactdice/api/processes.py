"""Games of several stages: a start, and a rule that gives the distribution of the next state."""

import sys
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import costs, limits
from exactdice.algebra import counts, markov
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.rationals import fraction, whole
from exactdice.api.distributions import Distribution, from_law
from exactdice.errors import DiceError, LimitError

Step = Callable[[Any], Distribution | None]


class _Ending(NamedTuple):
    outcomes: Distribution
    mean_steps: Fraction


class Process:
    """A game whose states are explored only as far as each question needs."""

    def __init__(self, start: Counts, step: Step, limit: float | None) -> None:
        self._start, self._step, self._limit = start, step, limit
        self._steps: dict[Hashable, Counts | None] = {}
        self._solution: _Ending | None = None

    def _following(self, state: Hashable) -> Counts | None:
        if state not in self._steps:
            found = self._step(state)
            if found is not None and not isinstance(found, Distribution):
                raise DiceError(
                    f"step({_brief(state)}) returned {_brief(found)}; it must return a Distribution of next states, "
                    "such as Distribution({state: 1}), or None where the game has ended"
                )
            self._steps[state] = None if found is None else found._finite("list of next states")
        return self._steps[state]

    def _explored(self) -> tuple[list[Hashable], markov.Chain]:
        """Every state that can be reached, by number. State 0 stands before the start."""
        states: list[Hashable] = [object()]
        numbers: dict[Hashable, int] = {}
        chain: markov.Chain = []
        memory = 0
        for state in states:
            step = self._following(state) if chain else self._start
            for following in step.ways if step else ():
                if following not in numbers:
                    numbers[following] = len(states)
                    states.append(following)
                    memory += costs.GAME_STATE_COPIES * sys.getsizeof(following)
            memory += costs.GAME_MOVE_BYTES * len(step.ways) if step else 0
            try:
                limits.check(len(numbers), limits.STATES, "states")
                limits.spend(costs.GAME_STATE_EXPLORED, memory)
            except LimitError as error:
                raise LimitError(f"the states of this game may have no end (`after` needs no end); {error}") from None
            chain.append(step and Counts({numbers[s]: ways for s, ways in step.ways.items()}, step.total))
        return states, chain

    def _solved(self) -> _Ending:
        if self._solution:
            return self._solution
        with limits.Meter(self._limit):
            states, chain = self._explored()
            components = markov.loops(chain)
            for members in components:
                steps, inside = [chain[member] for member in members], set(members)
                if all(step and inside.issuperset(step.ways) for step in steps):
                    raise DiceError(
                        f"this game may never end: from the state {_brief(states[members[0]])} no final state can be "
                        "reached; `after` gives the states after so many steps"
                    )
            visits = markov.visits(chain, components)
            limits.spend(sum(limits.reducing(count.denominator.bit_length()) for count in visits) / 2)
            ends = counts.from_weights({state: n for state, n, step in zip(states, visits, chain) if not step})
            # Each visit to a state that is not final is one step, but for the state that stands before the start.
            steps_taken = sum(n for n, step in zip(visits, chain) if step) - 1
            self._solution = _Ending(from_law(ends), fraction(steps_taken))
            return self._solution

    @property
    def outcomes(self) -> Distribution:
        """The distribution of the final state."""
        return self._solved().outcomes

    @property
    def mean_steps(self) -> Fraction:
        """The expected number of steps until the game ends."""
        return self._solved().mean_steps

    def after(self, steps: int) -> Distribution:
        """The distribution of the state after so many steps. A game that has ended stays in its final state."""
        now, wanted = self._start, whole(steps, "the number of steps")
        with limits.Meter(self._limit):
            for done in range(wanted):
                limits.check(len(now.ways), limits.STATES, "states")
                following = {state: self._following(state) for state in now.ways}
                if not any(following.values()):
                    break
                before = limits.spent()
                limits.spend(costs.GAME_STEP + len(following) * costs.GAME_STATE_STEPPED)
                now = counts.mixture([(now.ways[s], step or certain(s)) for s, step in following.items()])
                if limits.spent() > costs.GAME_SAMPLE:
                    ahead = min(wanted - done, costs.GAME_STEPS_FORESEEN * done)
                    limits.foresee((limits.spent() - before) * ahead)
        return from_law(now)

    def __repr__(self) -> str:
        return f"<Process that starts at {from_law(self._start)!r}>"


def _brief(state: object) -> str:
    text = repr(state)
    return text if len(text) < 80 else text[:77] + "..."


def process(start: Hashable, step: Step, *, limit: float | None = None) -> Process:
    """A game from a state, or a Distribution of states. `step(state)` gives the next states, or None at the end.

    >>> from exactdice import distribution
    >>> sixes = process(0, lambda run: None if run == 2 else distribution("d6 == 6").map(lambda six: six * (run + 1)))
    >>> sixes.mean_steps
    Fraction(42, 1)
    """
    if not callable(step):
        raise DiceError("`step` must be a function from a state to a Distribution of next states, or to None")
    first = start if isinstance(start, Distribution) else from_law(certain(None)).map(lambda _: start)
    return Process(first._finite("list of starting states"), step, limit)
