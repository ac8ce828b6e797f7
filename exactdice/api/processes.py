"""Games of several stages: a start, and a rule that gives the distribution of the next state."""

import sys
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdice import costs, limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.rationals import whole
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.games.graph import ONE_WAY, Chance, End, Roll, Rule, Total
from exactdice.engine.games.plays import Play
from exactdice.engine.games.problems import NeverEndsError
from exactdice.engine.planning.plans import finite
from exactdice.errors import DiceError, LimitError
from exactdice.output import formats
from exactdice.output.answers import DistributionAnswer
from exactdice.output.document import Block, Fields, Heading, Paragraph
from exactdice.output.numbers import with_decimal
from exactdice.output.shown import Layout

Step = Callable[[Any], Distribution | None]


class _States(Rule):
    """The game whose result is the number of its final state, or if `counting`, the number of its steps."""

    grows = False

    def __init__(self, following: Callable[[Hashable], Counts | None], counting: bool) -> None:
        super().__init__(self._move)
        self.following, self.counting = following, counting
        self.numbers: dict[Hashable, int] = {}  # A state can be anything, so the solver gets its number.
        self.originals: list[Hashable] = []
        self.memory = 0

    def roll_of(self, step: Counts) -> Roll:
        for state in step.ways:
            if state not in self.numbers:
                self.numbers[state] = len(self.numbers)
                self.originals.append(state)
                self.memory += costs.GAME_STATE_COPIES * sys.getsizeof(state)
        limits.check(len(self.numbers), limits.STATES, "states")
        limits.spend(costs.GAME_STATE_EXPLORED, self.memory)
        return [self.states[self.numbers[state],] for state in step.ways], list(step.ways.values()), step.total

    def _move(self, number: int) -> Roll:
        step = self.following(self.originals[number])
        if step is None:
            return [End(0 if self.counting else number)], ONE_WAY, 1
        if not self.counting:
            return self.roll_of(step)
        return [Total(None, 1, ONE_WAY, [Chance(self.roll_of(step))])], ONE_WAY, 1

    def described(self, arguments: tuple[Any, ...]) -> str:
        (number,) = arguments
        return _brief(self.originals[number])


class Process:
    """A game whose states are explored only as far as each question needs."""

    def __init__(self, start: Counts, step: Step, limit: float | None) -> None:
        self._start, self._step, self._limit = start, step, limit
        self._steps: dict[Hashable, Counts | None] = {}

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

    def _played(self, rule: _States) -> Play:
        try:
            return Play(Chance(rule.roll_of(self._start)))
        except LimitError as error:
            raise LimitError(f"the states of this game may have no end (`after` needs no end); {error}") from None
        except NeverEndsError as error:
            raise DiceError(f"{error}; `after` gives the states after so many steps") from None

    @cached_property
    def outcomes(self) -> Distribution:
        """The distribution of the final state."""
        with limits.Meter(self._limit):
            rule = _States(self._following, counting=False)
            law, states = finite(self._played(rule).law()), rule.originals
            return from_law(Counts({states[number]: law.ways[number] for number in sorted(law.ways)}, law.total))

    @cached_property
    def mean_steps(self) -> Fraction:
        """The expected number of steps until the game ends."""
        with limits.Meter(self._limit):
            mean, _ = self._played(_States(self._following, counting=True)).moments(spread=False)
            return mean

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

    def _blocks(self, layout: Layout) -> list[Block]:
        try:
            steps = Fields([("mean number of steps", with_decimal(self.mean_steps, layout.whole_numbers))])
            return [
                Heading("The final states"),
                *DistributionAnswer(None, "", self.outcomes._law)._blocks(layout),
                steps,
            ]
        except DiceError as error:
            return [Heading(repr(self)[1:-1]), Paragraph(f"It has no final states to show: {error}")]

    def _repr_markdown_(self) -> str:
        with limits.Meter(self._limit):
            return "".join(formats.markdown(self._blocks(Layout("markdown", screen=True))))

    def _repr_html_(self) -> str:
        with limits.Meter(self._limit):
            return "".join(formats.html(self._blocks(Layout("html", screen=True))))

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
