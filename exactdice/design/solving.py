"""A question asked backwards: the least value of a parameter at which the answer reaches a target."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.rationals import Number, exact, int_if_whole, written
from exactdice.api.questions import Value
from exactdice.api.spans import stretch
from exactdice.design.monotonicity import direction
from exactdice.engine.bounds import proved
from exactdice.engine.bounds.proved import Proved, bounds_of, compared, exactly, is_exact
from exactdice.engine.bounds.reaching import Wanted, attempted, value_of
from exactdice.engine.planning.answer import Answer, SharedGames, checked_depth, parameter_values
from exactdice.engine.planning.batch import naming
from exactdice.errors import DiceError, ImpossibleGivenError, LimitError, NoSolutionError, UndefinedError
from exactdice.language.parsing import parse
from exactdice.output import numbers
from exactdice.output.answers import Asked, shortening_note
from exactdice.output.document import Block, Figure, Grid, Paragraph
from exactdice.output.proved_answers import bounds_data, figure_or_range, proof_note, settled_digits
from exactdice.output.shown import Layout, Shown, in_text

_EXACT_SECONDS = 3  # On the fractions of a game, before bounds take over.
_CANDIDATE_TRIED = 2e-4  # Seconds for each value that is tried, beside the work on its answer.
_SEARCH_SAMPLE = 2  # After so many seconds of work, a scan foresees the rest from what it has done.

Target = Fraction | int | float | str
Within = range | tuple[Target, ...] | str
# With no range given, a search ends at these values, or once it has used this share of the limit on work.
_LAST_BISECTED, _LAST_SCANNED, _SHARE_OF_WORK = 10**6, 1000, 0.1
_BOUNDS_OVER_SHARE = 3  # Bounds, which serve the large games, may use so many times that share.
_FEWEST_PLACES, _MOST_PLACES = 4, 12


class _Candidates(NamedTuple):
    """The values to search, in rising order."""

    first: Number
    step: Number
    size: int

    def at(self, place: int) -> Number:
        return int_if_whole(self.first + place * self.step)


def _candidates(within: Within) -> _Candidates:
    first: Number
    step: Number
    if isinstance(within, range):
        first, step, count = within.start, within.step, -((within.start - within.stop) // within.step)
    elif isinstance(within, str):
        first, step, count = stretch(within, "the range to search")
    elif isinstance(within, tuple) and len(within) in (2, 3):
        first, last, step = [exact(end, "the range to search") for end in (*within, 1)[:3]]
        count = (last - first) // step + 1 if step else 0
    else:
        count = 0
    if count < 1:
        raise DiceError(f"the range to search is one such as 1..100 or 0..1:1/100, not {within!r}")
    return _Candidates(first, step, count) if step > 0 else _Candidates(first + (count - 1) * step, -step, count)


class Solution(Shown):
    """The search, and its result in `value`. A place is an index into the candidates.

    It bisects where the answer is proved to move one way with the parameter, and otherwise tries each value in turn.
    """

    def __init__(
        self,
        text: str,
        name: str | None,
        at_least: Target | None,
        at_most: Target | None,
        within: Within | None,
        fixed: Mapping[str, object],
        method: str | None,
        depth: int | None,
    ) -> None:
        if name is not None and not isinstance(name, str):
            raise DiceError(f"the parameter to solve for is a name such as 'n', not {name!r}")
        question = parse(text, {**fixed, name or "": None})
        free = [parameter for parameter in question.parameters if parameter not in fixed]
        if name is None and len(free) != 1:
            raise DiceError(
                f"say which parameter to solve for, with --for; the free ones are: {', '.join(free) or 'none'}"
            )
        self.name = name = free[0] if name is None else name
        if name in fixed:
            raise DiceError(f"`{name}` is the parameter to solve for, so it cannot also have a value")
        values = parameter_values(question, {**fixed, name: 1})
        del values[name]
        if question.ask == "distribution":
            raise DiceError(f"solving needs an event or a mean, such as `{text.strip()[:60]} >= 10`")
        if at_least is None and at_most is None:
            raise DiceError("give a target: --at-least, --at-most or both (in Python, at_least= or at_most=)")
        # Each by the direction in which the answer must go to reach it.
        self.targets = {
            side: exact(target, "the target", as_printed=True)
            for side, target in ((1, at_least), (-1, at_most))
            if target is not None
        }
        for target in self.targets.values():
            if question.ask == "probability" and not 0 <= target <= 1:
                raise DiceError(
                    f"a probability lies from 0 to 1, not at {written(target)}; for a percentage, write 50%"
                )
        if len(self.targets) == 2 and self.targets[1] > self.targets[-1]:
            raise DiceError(f"nothing is at least {written(self.targets[1])} and at most {written(self.targets[-1])}")
        self.asked, self.method = Asked(question, values, checked_depth(depth)), method
        self.answers: dict[Number, proved.Value | None] = {}  # For each value that was tried; None if it has no answer.
        self.games = SharedGames()
        # The points of a game share their states, so its fractions go on until they are slow.
        self.wanted = Wanted.FRACTION_OR_DIGITS if question.plays else Wanted.DIGITS
        self.undefined: DiceError | None = None
        self.direction = direction(question, name, values)
        self.open_ended = within is None
        self.moves_away = 0  # The way that the answer would have to go, once it is known that it never does.
        self.cleared = -1  # No candidate up to this place reaches the target.
        reach = _LAST_SCANNED if self.direction is None else _LAST_BISECTED
        self.candidates = _Candidates(1, 1, reach) if within is None else _candidates(within)
        self.value = self._search()

    @property
    def goal(self) -> str:
        ends = [f"at {'least' if side > 0 else 'most'} {written(target)}" for side, target in self.targets.items()]
        return f"the {self.asked.question.measure} is {' and '.join(ends)}"

    def _shortfall(self, place: int) -> int | None:
        """The way that a candidate's answer must go to reach the targets: 0 if it does, and None if there is none."""
        value = self.candidates.at(place)
        if value not in self.answers:
            limits.spend(_CANDIDATE_TRIED)
            share = _SHARE_OF_WORK if self.open_ended and self.answers else 1
            seconds = limits.SECONDS * limits.factor() * share
            if share < 1 and limits.current().spent_on_bounds > seconds * _BOUNDS_OVER_SHARE:
                raise LimitError("the search has used its share of the work")
            with naming({self.name: value}), limits.within(seconds - limits.spent()):
                self.answers[value] = self._answer_at(value)
        answer = self.answers[value]
        if answer is None:
            return None
        with naming({self.name: value}):
            missed = [side for side, target in self.targets.items() if compared(answer, target) == -side]
        if isinstance(answer, Proved):
            answer.rest()
            self.wanted = Wanted.DIGITS
        return sum(missed)

    def _answer_at(self, value: Number) -> proved.Value | None:
        question, values, depth = self.asked
        try:
            answer = Answer(question, {**values, self.name: value}, self.method, depth, games=self.games)
            if self.wanted is Wanted.FRACTION_OR_DIGITS and not self.method:
                exact = attempted(answer.value, _EXACT_SECONDS * limits.factor() - limits.spent())
                if not isinstance(exact, DiceError):
                    return exact
                answer.forget()
                self.games, self.wanted = SharedGames(), Wanted.DIGITS
            return value_of(answer, self.wanted)
        except ImpossibleGivenError as error:
            # A direction is known only if the condition does not depend on the parameter. Then no value will do.
            if self.direction is not None:
                raise
            self.undefined = error
        except UndefinedError as error:
            self.undefined = error
        return None

    def _search(self) -> Number:
        last = self.candidates.size - 1
        try:
            place = self._least(last)
        except LimitError as error:
            if self.cleared < 0:
                raise
            if not self.open_ended:
                raise LimitError(f"{self._failure(self.cleared)}; to go on, {error}") from None
            place = None
        if place is not None:
            return self.candidates.at(place)
        if self.undefined and all(value is None for value in self.answers.values()):
            raise self.undefined
        if self.moves_away:
            reason = f"; it {'never falls' if self.moves_away < 0 else 'never rises'} as {self.name} grows"
        else:
            reason = "; to search further, use --in A..B (in Python, within=range(A, B + 1))"
        raise NoSolutionError(self._failure(self.cleared) + reason)

    def _failure(self, place: int) -> str:
        first, last = written(self.candidates.first), written(self.candidates.at(place))
        words = f"there is no {self.name} from {first} to {last} at which {self.goal}"
        tried = {value: answer for value, answer in self.answers.items() if answer is not None}
        if not tried:
            return words
        value = min(tried, key=lambda value: (self._gap(bounds_of(tried[value]).low), -value))
        gap = figure_or_range(tried[value], lambda best: numbers.significant(self._gap(best), 3))
        return f"{words}; it comes nearest at {self.name} = {written(value)}, and misses by about {gap}"

    def _gap(self, answer: Fraction) -> Fraction:
        """By how much it misses the targets. It is negative if it reaches them."""
        return max([(target - answer) * side for side, target in self.targets.items()])

    def _least(self, last: int) -> int | None:
        """The first place up to `last` that reaches the target, if one does."""
        meter, start = limits.current(), limits.spent()
        for place in range(last + 1):
            meter.done, meter.steps = place, last + 1
            shortfall = self._shortfall(place)
            if shortfall == 0:
                return place
            self.cleared = place
            if shortfall is None or self.direction is None:
                if not self.open_ended and limits.spent() - start > _SEARCH_SAMPLE:
                    limits.foresee((limits.spent() - start) / (place + 1) * (last - place))
                continue
            if self.direction == shortfall:
                least = self._bisected(place, last)
                if self.direction is None:
                    continue
                if least is None or not (shortfall := self._shortfall(least)):
                    return least
            # The answer never moves towards the target, or has leapt over a band. So no later value can reach it.
            self.cleared, self.moves_away = last, shortfall
            return None
        return None

    def _bisected(self, low: int, last: int) -> int | None:
        """By doubling and then halving. A value without an answer breaks the order, and ends the bisection."""
        limits.current().steps = 0
        high, step = None, 1  # The candidate at `low` falls short, and the one at `high` does not.
        while low < last and (high is None or high - low > 1):
            probe = min(low + step, last) if high is None else (low + high) // 2
            step *= 2
            shortfall = self._shortfall(probe)
            if shortfall is None:
                self.direction = None
                return None
            if shortfall != self.direction:
                high = probe
            else:
                low = probe
            self.cleared = low
        return high

    def _rounded(self, value: Fraction) -> str:
        """With enough digits to tell it from the target."""
        as_percent = self.asked.question.ask == "probability"
        places = _FEWEST_PLACES
        if gap := self._gap(value) * (100 if as_percent else 1):
            places = min(max(places, 1 - numbers.exponent_of(gap)), _MOST_PLACES)
        if as_percent:
            return numbers.share(value.numerator, value.denominator, places, True)
        return numbers.decimal(value, places)

    def _shown_answers(self) -> list[tuple[Number, proved.Value]]:
        """The solution with its answer, after the candidate before it if that has one."""
        pairs = []
        for value in (self.value - self.candidates.step, self.value):
            answer = self.answers.get(value)
            if isinstance(answer, Proved):
                answer.try_fraction()
            if answer is not None:
                pairs.append((value, answer))
        return pairs

    def _reached_cell(self, value: Number) -> str:
        return "yes" if value == self.value else "no"

    def _blocks(self, layout: Layout) -> list[Block]:
        rows, notes = [], []
        for value, answer in self._shown_answers():
            if isinstance(answer, Proved) and not is_exact(answer):
                text, notes = f"about {settled_digits(answer)}", [proof_note(answer.refusal)]
            else:
                text = numbers.exact_text(exactly(answer), layout.whole_numbers, 30)
            rows.append(
                [
                    Figure(written(value)),
                    figure_or_range(answer, self._rounded),
                    self._reached_cell(value),
                    Figure(text),
                ]
            )
        first, step = written(self.candidates.first), self.candidates.step
        steps = "" if isinstance(step, int) else f", in steps of {written(step)},"
        least = f"{self.name} = {written(self.value)} is the least value from {first}{steps} at which {self.goal}."
        caution = " A larger value may fall short again." if self.direction is None or len(self.targets) > 1 else ""
        grid = Grid([self.name, "rounded", "reached", self.asked.question.measure], rows)
        return [
            *self.asked.blocks(),
            Paragraph(least + caution),
            grid,
            *notes,
            *shortening_note("digits)" in str(rows)),
        ]

    def _inline(self, layout: Layout) -> str:
        return in_text(Figure(written(self.value)), layout)

    def _rows(self) -> Iterable[Sequence[str]]:
        yield [self.name, self.asked.question.measure, "reached"]
        for value, answer in self._shown_answers():
            text = written(exactly(answer)) if is_exact(answer) else settled_digits(answer)
            yield [Figure(written(value)), Figure(text), self._reached_cell(value)]

    def _data(self) -> Mapping[str, object]:
        data = {
            **self.asked.data(),
            "for": self.name,
            **{"at_least" if side > 0 else "at_most": written(target) for side, target in self.targets.items()},
            "solution": written(self.value),
        }
        shown = self._shown_answers()
        for suffix, (_, answer) in zip(("", "_before"), reversed(shown)):
            if is_exact(answer):
                data[f"value{suffix}"] = written(exactly(answer))
            else:
                data[f"bounds{suffix}"] = bounds_data(answer)
        return data if len(shown) > 1 else {**data, "value_before": None}


def solve(
    question: str,
    parameter: str,
    /,
    *,
    at_least: Target | None = None,
    at_most: Target | None = None,
    within: Within | None = None,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **fixed: Value,
) -> Any:
    """The least value of a parameter, from 1 or `within` a range, at which the answer reaches the targets.

    It is an int, or a Fraction if the range has such steps, as "0..1:1/100" does.
    If there is none, the DiceError says how far the search went.

    >>> solve("count(n d6, 6) >= 1", "n", at_least="90%")
    13
    """
    with limits.Meter(limit):
        return Solution(question, parameter, at_least, at_most, within, fixed, method, depth).value
