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

_STRETCH_SECONDS = 2e-7  # To see whether a stretch holds a state.
_ROWS = 60
_DIGITS = 24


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
    return [
        (isinstance(value, KnownPool), len(value) if isinstance(value, KnownPool) else 0, value)
        for value in made.values
    ]


class _Stretch(NamedTuple):
    """Neighbouring states with the same advice: for each name, its first and last value."""

    ends: tuple[tuple[Any, Any], ...]
    advice: str


def _joined_along(stretches: Sequence[_Stretch], axis: int, states: Sequence[tuple[Any, ...]]) -> list[_Stretch]:
    """Join stretches that differ only in one name, where no other state lies between them."""
    if any(isinstance(values[axis], tuple) for values in states):
        return list(stretches)  # Only numbers have neighbours.
    lines: dict[tuple[Any, ...], list[_Stretch]] = {}
    for stretch in stretches:
        lines.setdefault(stretch.ends[:axis] + stretch.ends[axis + 1 :], []).append(stretch)
    values = sorted({values[axis] for values in states})
    following = dict(pairwise(values))
    found = []
    for line in lines.values():
        joined, *others = sorted(line, key=lambda stretch: stretch.ends[axis])
        for stretch in others:
            (first, last), (start, stop) = joined.ends[axis], stretch.ends[axis]
            # Along the first name to be joined, a line holds all the states that agree in the others.
            is_single = all(low == high for low, high in (*stretch.ends[:axis], *stretch.ends[axis + 1 :]))
            is_first = is_single and len(stretches) == len(states)
            if stretch.advice == joined.advice and (is_first or following[last] == start):
                joined = joined._replace(ends=(*joined.ends[:axis], (first, stop), *joined.ends[axis + 1 :]))
            else:
                found.append(joined)
                joined = stretch
        found.append(joined)
    return found


def _stretches(states: Sequence[Made], neighbours: Sequence[Made]) -> list[_Stretch]:
    """Each name is tried as the first to be joined, and the shortest list wins.

    The neighbours are not listed, but a stretch must not seem to cover one that has another choice.
    """
    advice = {made.values: _advice(made) for made in states}
    for made in neighbours:
        advice.setdefault(made.values, _advice(made) if made.choice.at == states[0].choice.at else "")
    every = list(advice)
    single = [_Stretch(tuple([(value, value) for value in values]), advice[values]) for values in every]
    axes, candidates = range(len(states[0].names)), [single]
    for first in reversed(axes):
        found = single
        for axis in (first, *[own for own in reversed(axes) if own != first]):
            found = _joined_along(found, axis, every)
        candidates.append(found)
    return min([_around_reached(found, states) for found in candidates], key=len)


def _around_reached(stretches: Sequence[_Stretch], states: Sequence[Made]) -> list[_Stretch]:
    """Those that hold a state which best play reaches, each drawn in to such states."""
    singles = {tuple([low for low, _ in own.ends]): own for own in stretches if all(a == b for a, b in own.ends)}
    wide = [own for own in stretches if any(low != high for low, high in own.ends)]
    limits.spend(len(states) * len(wide) * _STRETCH_SECONDS)
    inside: dict[_Stretch, list[tuple[Any, ...]]] = {}
    for made in states:
        holding = (
            own
            for own in wide
            if all(low == x or (low != high and low <= x <= high) for x, (low, high) in zip(made.values, own.ends))
        )
        inside.setdefault(singles.get(made.values) or next(holding), []).append(made.values)
    return [
        own._replace(ends=tuple([(min(axis), max(axis)) for axis in zip(*values)])) for own, values in inside.items()
    ]


def _cell(low: Any, high: Any) -> str:
    if low == high:
        return shown(low) if isinstance(low, tuple) else Figure(shown(low))
    return f"{shown(low)}..{shown(high)}"


class _Part:
    """One written choice, in all its states."""

    def __init__(self, states: Iterable[Made], neighbours: Sequence[Made], home: str) -> None:
        self.neighbours, self.home = neighbours, home
        self.states = sorted({made.values: made for made in states}.values(), key=_sorting_key)
        first = self.states[0]
        self.names, self.choice = first.names, first.choice
        self.is_event = self.choice.is_event

    @property
    def title(self) -> str:
        aim = f"{'highest' if self.choice.highest else 'lowest'} {'chance' if self.is_event else 'mean'}"
        return f"The choice in {self.home}, for the {aim}"

    def summary(self) -> Grid:
        rows = [[*[_cell(*ends) for ends in own.ends], own.advice] for own in _stretches(self.states, self.neighbours)]
        return Grid([*self.names, "choice"], rows, self.title, flush_left=(len(self.names),))

    def _figure(self, mean: Fraction, whole: bool) -> list[str]:
        exact = written(mean) if whole else numbers.shortened(written(mean), _DIGITS)
        rounded = (
            numbers.share(mean.numerator, mean.denominator, 2, True) if self.is_event else numbers.decimal(mean, 4)
        )
        return [Figure(rounded), Figure(exact)]

    def detail(self, layout: Layout) -> Grid:
        rows: list[Sequence[str]] = []
        for made in self.states:
            state = [_cell(value, value) for value in made.values]
            marks = {made.taken.name: "best", **dict.fromkeys(_ties(made), "as good")}
            for name, mean in made.options:
                rows.append([*state, name, marks.get(name, ""), *self._figure(mean, layout.whole_numbers)])
        header = [*self.names, "option", "choice", "rounded", "chance" if self.is_event else "mean"]
        words = len(self.names), len(self.names) + 1
        return Grid(header, rows if layout.whole_tables else abridged(rows, _ROWS), "Each option", flush_left=words)


class Strategy(Shown):
    """`.decisions` has each state that best play can reach, and `.value` the mean or chance under best play."""

    def __init__(self, answer: Answer) -> None:
        question = answer.question
        if not answer.games:
            raise _no_choice()
        self._asked = asked_in(answer)
        self.value: Fraction | None = _value_of(answer)
        parts: dict[tuple[Any, ...], list[Made]] = {}
        every = decisions(answer.games.graph, answer.games.starts)
        for made in every:
            if made.reached:
                parts.setdefault((made.choice.at, made.names), []).append(made)
        if not parts and answer.games.endless_choice:
            raise answer.games.endless_choice.endless_in_game()
        if not parts:
            raise _no_choice()
        self._parts = []
        for (at, names), states in sorted(parts.items()):
            home = states[0].home
            alike = [made for made in every if (made.home, made.names) == (home, names)]
            places = sorted({made.choice.at for made in every if made.home == home})
            self._parts.append(_Part(states, alike, f"{home}, number {places.index(at) + 1}" if places[1:] else home))
        self._measure = "mean" if question.ask == "distribution" else question.ask

    @property
    def decisions(self) -> list[Decision]:
        return [
            Decision(
                part.home,
                dict(zip(made.names, map(_for_users, made.values))),
                made.taken.name,
                tuple(_ties(made)),
                dict(made.options),
            )
            for part in self._parts
            for made in part.states
        ]

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks = self._asked.blocks()
        if self.value is not None:
            blocks.append(
                Fields([(f"{self._measure} with best play", numbers.with_decimal(self.value, layout.whole_numbers))])
            )
        details = [part.detail(layout) for part in self._parts]
        blocks += [part.summary() for part in self._parts]
        blocks.append(Paragraph("Only states that best play can reach are listed, and a range may skip others."))
        if len(self._parts) > 1:
            details = [grid._replace(caption=f"{part.title}: each option") for part, grid in zip(self._parts, details)]
        is_short = any("digits)" in row[-1] for grid in details for row in grid.rows)
        return [*blocks, *details, *shortening_note(is_short)]

    def _rows(self) -> Iterable[Sequence[str]]:
        names = list(dict.fromkeys([name for part in self._parts for name in part.names]))
        first, *others = fixed = ["definition", "option", "mean", "best", "chosen"]
        yield [first, *[f"{name} (state)" if name in fixed else name for name in names], *others]
        for part, made in [(own, state) for own in self._parts for state in own.states]:
            state = {name: _cell(value, value) for name, value in zip(made.names, made.values)}
            for name, mean in made.options:
                marks = ["yes" if holds else "no" for holds in (mean == made.taken.mean, name == made.taken.name)]
                yield [part.home, *[state.get(own, "") for own in names], name, Figure(written(mean)), *marks]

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
    return law.moments()[0] if is_numeric(law) else None


def strategy(question: str, /, *, depth: int | None = None, limit: float | None = None, **values: Value) -> Strategy:
    """The best choice, and each option's mean, in each state that best play can reach. Print it, or `render` it.

    >>> [decision.choice for decision in strategy("r = d6; maximize(r, d6)").decisions]
    ['d6', 'd6', 'd6', 'r', 'r', 'r']
    """
    with limits.Meter(limit):
        return Strategy(answer_to(question, "", values, None, depth))
