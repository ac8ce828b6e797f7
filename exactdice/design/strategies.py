"""What to do in each state of a game."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.outcomes import exported
from exactdice.algebra.rationals import written
from exactdice.api.questions import Value, asked_in
from exactdice.engine.games.decisions import Made, decisions
from exactdice.engine.games.evaluation.rules import shown
from exactdice.engine.planning.answer import Answer, answer_to
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.errors import DiceError
from exactdice.output import numbers
from exactdice.output.answers import is_numeric, shortening_note
from exactdice.output.document import Block, Fields, Figure, Grid, Lazy, Paragraph, abridged
from exactdice.output.outcomes import structured
from exactdice.output.shown import Layout, Shown

_REGION_CHECKED = 2e-7  # Seconds to see whether a region holds a state.
_MOST_ROWS = 60
_MOST_DIGITS = 24


class Decision(NamedTuple):
    """One choice in one state. `ties` are the other options that are as good, and `means` is by option."""

    definition: str
    state: dict[str, Any]
    choice: str
    ties: tuple[str, ...]
    means: dict[str, Fraction]


def _for_users(value: Any) -> Any:
    return tuple(map(exported, value)) if isinstance(value, KnownPool) else exported(value)


def _ties(made: Made) -> list[str]:
    return [name for name, mean in made.options if mean == made.taken.mean and name != made.taken.name]


def _advice(made: Made) -> str:
    ties = _ties(made)
    return f"{made.taken.name} (as good: {'; '.join(ties)})" if ties else made.taken.name


def _sorting_key(made: Made) -> list[Any]:
    """Pools come after other values, and small pools before large ones."""
    return [(True, len(value), value) if isinstance(value, KnownPool) else (False, 0, value) for value in made.values]


class _Region(NamedTuple):
    """Neighbouring states with the same advice: for each name, its first and last value."""

    ends: tuple[tuple[Any, Any], ...]
    advice: str

    def holds(self, state: tuple[Any, ...]) -> bool:
        for value, (low, high) in zip(state, self.ends):
            # Not all values have an order, so equality is tried first.
            if value != low and (low == high or not low <= value <= high):
                return False
        return True


def _joined_along(regions: Sequence[_Region], axis: int, states: Sequence[tuple[Any, ...]]) -> list[_Region]:
    """Join regions that differ only in one name, where no other state lies between them.

    >>> singles = [_Region(((r, r),), advice) for r, advice in [(1, "roll"), (2, "roll"), (3, "stay")]]
    >>> [tuple(region) for region in _joined_along(singles, 0, [(1,), (2,), (3,)])]
    [(((1, 2),), 'roll'), (((3, 3),), 'stay')]
    """
    if any(isinstance(values[axis], tuple) for values in states):
        return list(regions)  # Only numbers have neighbours.
    lines: dict[tuple[Any, ...], list[_Region]] = {}
    for region in regions:
        lines.setdefault(region.ends[:axis] + region.ends[axis + 1 :], []).append(region)
    following = dict(pairwise(sorted({values[axis] for values in states})))
    finished = []
    for line in lines.values():
        joined, *others = sorted(line, key=lambda region: region.ends[axis])
        for region in others:
            (first, last), (start, stop) = joined.ends[axis], region.ends[axis]
            # Along the first name to be joined, a line holds all the states that agree in the others.
            is_single = all(low == high for low, high in (*region.ends[:axis], *region.ends[axis + 1 :]))
            is_first = is_single and len(regions) == len(states)
            if region.advice == joined.advice and (is_first or following[last] == start):
                joined = joined._replace(ends=(*joined.ends[:axis], (first, stop), *joined.ends[axis + 1 :]))
            else:
                finished.append(joined)
                joined = region
        finished.append(joined)
    return finished


def _regions(states: Sequence[Made], neighbours: Sequence[Made]) -> list[_Region]:
    """A short list of regions that covers the states. Each name is tried as the first to be joined.

    The neighbours are not listed, but a region must not seem to cover one that has another choice.
    """
    example = states[0]
    advice = {made.values: _advice(made) for made in states}
    for made in neighbours:
        advice.setdefault(made.values, _advice(made) if made.choice.at == example.choice.at else "")
    every_state = list(advice)
    singles = [_Region(tuple([(value, value) for value in values]), advice[values]) for values in every_state]
    axes = range(len(example.names))[::-1]
    candidates = [singles]
    for first in axes:
        regions = _joined_along(singles, first, every_state)
        for axis in axes:
            if axis != first:
                regions = _joined_along(regions, axis, every_state)
        candidates.append(regions)
    return min([_around_reached(regions, states) for regions in candidates], key=len)


def _around_reached(regions: Sequence[_Region], states: Sequence[Made]) -> list[_Region]:
    """The regions that hold one of the states which best play reaches, each shrunk to fit those states."""
    singles: dict[tuple[Any, ...], _Region] = {}
    wide = []
    for region in regions:
        if all(low == high for low, high in region.ends):
            singles[tuple([low for low, _ in region.ends])] = region
        else:
            wide.append(region)
    limits.spend(len(states) * len(wide) * _REGION_CHECKED)
    inside: dict[_Region, list[tuple[Any, ...]]] = {}
    for made in states:
        holding = singles.get(made.values) or next(region for region in wide if region.holds(made.values))
        inside.setdefault(holding, []).append(made.values)
    shrunk = []
    for region, held in inside.items():
        ends = tuple([(min(axis), max(axis)) for axis in zip(*held)])
        shrunk.append(_Region(ends, region.advice))
    return shrunk


def _cell(low: Any, high: Any) -> str:
    if low == high:
        return shown(low) if isinstance(low, tuple) else Figure(shown(low))
    return f"{shown(low)}..{shown(high)}"


class _Policy:
    """One written choice, in all its states."""

    def __init__(self, states: Iterable[Made], neighbours: Sequence[Made], home: str) -> None:
        self.neighbours, self.home = neighbours, home
        self.states = sorted({made.values: made for made in states}.values(), key=_sorting_key)
        first = self.states[0]
        self.names, self.choice = first.names, first.choice
        self.is_event = self.choice.is_event

    @property
    def measure(self) -> str:
        return "chance" if self.is_event else "mean"

    @property
    def title(self) -> str:
        aim = "highest" if self.choice.highest else "lowest"
        return f"The choice in {self.home}, for the {aim} {self.measure}"

    def summary(self) -> Grid:
        rows = [
            [*[_cell(*ends) for ends in region.ends], region.advice]
            for region in _regions(self.states, self.neighbours)
        ]
        return Grid([*self.names, "choice"], rows, self.title, flush_left=(len(self.names),))

    def _figures(self, mean: Fraction, full: bool) -> list[str]:
        exact = numbers.exact_text(mean, full, _MOST_DIGITS)
        if self.is_event:
            return [Figure(numbers.share(mean.numerator, mean.denominator, 2, True)), Figure(exact)]
        return [Figure(numbers.decimal(mean, 4)), Figure(exact)]

    def detail(self, layout: Layout) -> Grid:
        rows: list[Sequence[str]] = []
        for made in self.states:
            state = [_cell(value, value) for value in made.values]
            marks = {made.taken.name: "best", **dict.fromkeys(_ties(made), "as good")}
            for name, mean in made.options:
                rows.append([*state, name, marks.get(name, ""), *self._figures(mean, layout.whole_numbers)])
        header = [*self.names, "option", "choice", "rounded", self.measure]
        words = len(self.names), len(self.names) + 1
        return Grid(
            header, rows if layout.whole_tables else abridged(rows, _MOST_ROWS), "Each option", flush_left=words
        )


def _policies_of(every: Sequence[Made]) -> list[_Policy]:
    """One for each written choice that best play reaches, in the order of the text."""
    reached: dict[tuple[Any, ...], list[Made]] = {}
    for made in every:
        if made.reached:
            reached.setdefault((made.choice.at, made.names), []).append(made)
    policies = []
    for (at, names), states in sorted(reached.items()):
        home = states[0].home
        neighbours = [made for made in every if (made.home, made.names) == (home, names)]
        places = sorted({made.choice.at for made in every if made.home == home})
        if len(places) > 1:
            home = f"{home}, number {places.index(at) + 1}"
        policies.append(_Policy(states, neighbours, home))
    return policies


class Strategy(Shown):
    """`.decisions` has each state that best play can reach, and `.value` the mean or chance under best play."""

    def __init__(self, answer: Answer) -> None:
        if not answer.games:
            raise _no_choice()
        self._asked = asked_in(answer)
        self.value: Fraction | None = _value_of(answer)
        self._policies = _policies_of(decisions(answer.games.graph, answer.games.starts))
        if not self._policies and answer.games.endless_choice:
            raise answer.games.endless_choice.endless_in_game()
        if not self._policies:
            raise _no_choice()
        ask = answer.question.ask
        self._measure = "mean" if ask == "distribution" else ask

    @property
    def decisions(self) -> list[Decision]:
        return [
            Decision(
                policy.home,
                dict(zip(made.names, map(_for_users, made.values))),
                made.taken.name,
                tuple(_ties(made)),
                dict(made.options),
            )
            for policy in self._policies
            for made in policy.states
        ]

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks = self._asked.blocks()
        if self.value is not None:
            blocks.append(
                Fields([(f"{self._measure} with best play", numbers.with_decimal(self.value, layout.whole_numbers))])
            )
        details = [policy.detail(layout) for policy in self._policies]
        blocks += [policy.summary() for policy in self._policies]
        blocks.append(Paragraph("Only states that best play can reach are listed, and a range may skip others."))
        if len(self._policies) > 1:
            details = [
                grid._replace(caption=f"{policy.title}: each option") for policy, grid in zip(self._policies, details)
            ]
        is_short = any("digits)" in row[-1] for grid in details for row in grid.rows)
        return [*blocks, *details, *shortening_note(is_short)]

    def _rows(self) -> Iterable[Sequence[str]]:
        names = list(dict.fromkeys([name for policy in self._policies for name in policy.names]))
        first, *others = fixed = ["definition", "option", "mean", "best", "chosen"]
        yield [first, *[f"{name} (state)" if name in fixed else name for name in names], *others]
        for policy in self._policies:
            for made in policy.states:
                cells = {name: _cell(value, value) for name, value in zip(made.names, made.values)}
                state = [cells.get(name, "") for name in names]
                for option, mean in made.options:
                    best = "yes" if mean == made.taken.mean else "no"
                    chosen = "yes" if option == made.taken.name else "no"
                    yield [policy.home, *state, option, Figure(written(mean)), best, chosen]

    def _data(self) -> Mapping[str, object]:
        def record(decision: Decision) -> dict[str, object]:
            state = {name: structured(value) for name, value in decision.state.items()}
            means = {name: written(mean) for name, mean in decision.means.items()}
            return {**decision._asdict(), "state": state, "means": means}

        return {
            **self._asked.data(),
            "value": None if self.value is None else written(self.value),
            "decisions": Lazy(lambda: map(record, self.decisions)),
        }

    def __repr__(self) -> str:
        return str(self)


def _no_choice() -> DiceError:
    return DiceError("no choice comes up in this question; write one with `maximize(a, b)` or `minimize(a, b)`")


def _value_of(answer: Answer) -> Fraction | None:
    """None if the outcomes are not all numbers. Either way, the whole game is played."""
    if answer.question.ask != "distribution":
        return answer.value()
    if answer.as_one_game():
        return answer.mean()
    law = answer.law()
    if not is_numeric(law):
        return None
    mean, _ = law.moments()
    return mean


def strategy(question: str, /, *, depth: int | None = None, limit: float | None = None, **values: Value) -> Strategy:
    """The best choice, and each option's mean, in each state that best play can reach. Print it, or `render` it.

    >>> [decision.choice for decision in strategy("r = d6; maximize(r, d6)").decisions]
    ['d6', 'd6', 'd6', 'r', 'r', 'r']
    """
    with limits.Meter(limit):
        return Strategy(answer_to(question, "", values, None, depth))
