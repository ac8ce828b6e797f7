"""Holding the states of a game to the limits.

Whether they have an end cannot be told in general. But a game whose arguments have stopped growing has finitely many,
so it may use all the work that the limits allow. So may one whose arguments are still below some number in its rules,
which may be what stops it. Any other gets only a share.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import Number, magnitude
from exactdice.engine.games.graph import Graph, Rule
from exactdice.errors import LimitError
from exactdice.language.core import forms

NODE_BYTES = 600  # In a graph of lists, with what the exact solvers hold for it.
MOVE_BYTES = 50
_STATES_PER_SAMPLE = 16
_FIRST_LOOK_SECONDS = 0.1  # After this much work on growing states, it is tried whether a threshold needs them all.
_WIDE_MOVES = 400  # A frontier with so many moves is quicker in arrays.
_MANY_STATES = 1000


class TooManyStatesError(LimitError):
    """A game whose states could not all be found."""


def largest_number(root: forms.Form, values: Mapping[str, Number]) -> Number:
    """Of those that a form and the definitions behind it compare with."""
    largest, bodies, seen = list[Number](), [root], set()
    for body in bodies:
        for form in body.walk():
            if isinstance(form, forms.Call) and form.definition not in seen:
                seen.add(form.definition)
                bodies.append(form.definition.body.form)
            for part in form.walk() if isinstance(form, forms.Compare | forms.Within) else ():
                if isinstance(part, forms.Constant) and isinstance(part.value, int | Fraction):
                    largest.append(magnitude(part.value))
                elif isinstance(part, forms.Parameter) and not isinstance(values.get(part.name), tuple):
                    largest.append(magnitude(values.get(part.name, 0)))
    return max(largest, default=0)


@contextmanager
def counting_states(count: Callable[[], int]) -> Iterator[None]:
    """Say in a refusal how many states were found."""
    try:
        yield
    except TooManyStatesError:
        raise
    except LimitError as error:
        if count() < _MANY_STATES:
            raise
        raise TooManyStatesError(f"this game has at least {count():,} states, and {error}") from None


def _size(value: Any) -> int:
    if isinstance(value, int | Fraction):
        return abs(value.numerator) + value.denominator
    return len(value) + sum(map(_size, value)) if isinstance(value, tuple) else 0


class Records:
    """Whether arguments above a `bound` have set a record in the later half of the states."""

    def __init__(self, bound: Number | float = 0) -> None:
        self.bound, self.start = bound, limits.spent()
        self.sizes: dict[tuple[Rule, int], int] = {}  # The largest size of each argument of each rule.
        self.states = self.latest_record = self.largest = 0

    @property
    def goes_on(self) -> bool:
        return self.latest_record > self.states / 2

    def note(self, rule: Rule, states: int, sizes: Iterable[int]) -> None:
        """So many more states have been expanded, whose arguments are of these sizes."""
        self.states += states
        for place, size in enumerate(sizes):
            if size > self.sizes.get((rule, place), 0):
                self.sizes[rule, place], self.latest_record = size, self.states
                self.largest = max(self.largest, size)

    def check(self, example: Callable[[], str], memory: float) -> None:
        factor = limits.factor()
        too_long = self.largest.bit_length() > limits.GROWING_ARGUMENT_BITS * factor
        too_much = limits.spent() - self.start > limits.GROWING_SECONDS * factor or memory > limits.MEMORY * factor
        if self.goes_on and self.largest > 2 * self.bound and (too_much or too_long):
            raise TooManyStatesError(
                f"{self.states:,} states of this game were found, and their arguments still grow, as in {example()}; "
                f"if they grow for ever, stop the game at some bound, as in `if t >= 100 then t else ...`; "
                f"otherwise use --limit {10 * factor:g} (in Python, limit={10 * factor:g})"
            )
        limits.report(f"{self.states:,} states found")
        limits.foresee(0, memory)


class Watch:
    """For a graph of lists.

    A `first_look` gives up early if the states still grow. After `patience` seconds, it gives up on a wide game.
    """

    def __init__(
        self, graph: Graph, bound: Number | float = 0, first_look: bool = False, patience: float | None = None
    ) -> None:
        self.graph, self.first_look, self.patience = graph, first_look, patience
        self.records = Records(bound)
        self.gave_up = self.is_wide = False
        self.unsampled = 0

    def note(self, rule: Rule, nodes: list[int], moves: int) -> None:
        """These have just been given so many moves."""
        graph, records = self.graph, self.records
        work = limits.spent() - records.start
        if self.patience is not None and work > self.patience and moves >= _WIDE_MOVES:
            self.gave_up = self.is_wide = True
            return
        if not rule.is_named:
            return
        self.unsampled += len(nodes)
        if self.unsampled < _STATES_PER_SAMPLE:
            return
        samples = map(graph.states.__getitem__, nodes[::-_STATES_PER_SAMPLE] if rule.can_grow else ())
        records.note(rule, self.unsampled, [max(map(_size, argument)) for argument in zip(*samples)])
        self.unsampled = 0
        if self.first_look and records.goes_on:
            self.gave_up = work > _FIRST_LOOK_SECONDS or records.largest.bit_length() > limits.GROWING_ARGUMENT_BITS
        if not self.gave_up:
            records.check(lambda: graph.described(nodes[-1]), graph.size * NODE_BYTES + len(graph.targets) * MOVE_BYTES)
