"""Games of several stages: a start, and a rule that gives the distribution of the next state."""

import sys
from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdice import limits
from exactdice.algebra import counts
from exactdice.algebra.counts import Counts, certain
from exactdice.algebra.rationals import whole
from exactdice.api.distributions import Distribution, from_law
from exactdice.engine.games.graph import SUM, Graph, Rule, State
from exactdice.engine.games.plays import Play
from exactdice.engine.games.problems import NeverEndsError
from exactdice.engine.planning.plans import finite
from exactdice.errors import DiceError, LimitError
from exactdice.output import formats
from exactdice.output.answers import DistributionAnswer
from exactdice.output.document import Block, Fields, Heading, Paragraph
from exactdice.output.numbers import with_decimal
from exactdice.output.shown import Layout

_STATE_EXPLORED_SECONDS = 2e-5
_STATE_COPIES = 8  # Memory for a state, as a multiple of its own size.
_STEP_SECONDS = 5e-6
_STATE_STEPPED_SECONDS = 2e-6
_SAMPLE_SECONDS = 0.5  # After this much work, `after` foresees its further steps from the last one.
_STEPS_FORESEEN = 1000  # At most so many for each step taken, since the game may end early.

Step = Callable[[Any], Distribution | None]


class _States(Rule):
    """The game whose result is the number of its final state, or if `counting`, the number of its steps."""

    is_named, can_grow = True, False

    def __init__(self, following: Callable[[Hashable], Counts | None], counting: bool) -> None:
        super().__init__(Graph())
        self.following, self.counting = following, counting
        self.memory = 0

    def roll(self, node: int, step: Counts) -> None:
        """Let a node lead to some states."""
        self.memory += _STATE_COPIES * sum([sys.getsizeof(state) for state in step.ways if (state,) not in self])
        self.graph.set_chance(node, {self[state,]: ways for state, ways in step.ways.items()}, step.total)
        limits.check(len(self), limits.STATES, "states")
        limits.spend(_STATE_EXPLORED_SECONDS, self.memory)

    def new_roll(self, step: Counts) -> int:
        (node,) = self.graph.new_nodes(1)
        self.roll(node, step)
        return node

    def expand(self, nodes: list[int]) -> None:
        graph = self.graph
        for node in nodes:
            step = self.following(*graph.states[node])
            if step is None:
                # A state can be anything, so the solver gets the number of its node.
                graph.set_chance(node, {graph.new_value(0 if self.counting else node): 1}, 1)
            elif self.counting:
                graph.set_moves(SUM, [node], [1], [self.new_roll(step)], [1], [1])
                graph.offsets[node] = 1
            else:
                self.roll(node, step)

    def described(self, state: State) -> str:
        return _brief(*state)


class Process:
    """A game whose states are explored only as far as each question needs."""

    def __init__(self, start: Counts, step: Step, limit: float | None) -> None:
        self._start, self._step, self._limit = start, step, limit
        self._steps: dict[Hashable, Counts | None] = {}

    def _following(self, state: Hashable) -> Counts | None:
        if state not in self._steps:
            following = self._step(state)
            if following is not None and not isinstance(following, Distribution):
                raise DiceError(
                    f"step({_brief(state)}) returned {_brief(following)}; it must return a Distribution of next "
                    "states, such as Distribution({state: 1}), or None where the game has ended"
                )
            self._steps[state] = None if following is None else following._finite("list of next states")
        return self._steps[state]

    def _played(self, rule: _States) -> Play:
        try:
            return Play(rule.graph, rule.new_roll(self._start))
        except LimitError as error:
            raise LimitError(f"the states of this game may have no end (`after` needs no end); {error}") from None
        except NeverEndsError as error:
            raise DiceError(f"{error}; `after` gives the states after so many steps") from None

    @cached_property
    def outcomes(self) -> Distribution:
        """The distribution of the final state."""
        with limits.Meter(self._limit):
            rule = _States(self._following, counting=False)
            law = finite(self._played(rule).law())
            ways = {state: law.ways[node] for (state,), node in rule.items() if node in law.ways}
            return from_law(Counts(ways, law.total))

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
                limits.spend(_STEP_SECONDS + len(following) * _STATE_STEPPED_SECONDS)
                now = counts.mixture([(now.ways[s], step or certain(s)) for s, step in following.items()])
                if limits.spent() > _SAMPLE_SECONDS:
                    ahead = min(wanted - done, _STEPS_FORESEEN * done)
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
