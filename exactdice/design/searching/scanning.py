"""Going through the candidates of a search. Each has a number, whose digits are its places on the axes."""

from collections.abc import Iterator, Sequence
from functools import cmp_to_key
from heapq import nlargest, nsmallest
from math import prod
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.design.searching import bisecting, symmetry
from exactdice.design.searching.axes import Axis
from exactdice.design.searching.evaluating import Evaluation, truths_of
from exactdice.engine.bounds.inexact import Inexact, order
from exactdice.engine.games.large.storage import Array
from exactdice.engine.terms.terms import Fail
from exactdice.language.question import Question

_FIRST_AT_ONCE, _MOST_AT_ONCE = 8192, 131_072
_CANDIDATE_SECONDS = 2.5e-8  # For each axis.
_LEAST_SECONDS = 1.2e-7  # For a candidate that is worked out.
_MOST_LINES = 1_000_000


def best_of(values: Sequence[Any], count: int, highest: bool) -> list[int]:
    """The places of the best values, in order. Among equal ones the earlier comes first."""
    key: Any = values.__getitem__
    if Inexact in map(type, values):
        key = cmp_to_key(lambda left, right: order(values[left], values[right]))
    return (nlargest if highest else nsmallest)(count, range(len(values)), key)


class Scan:
    """For one choice of the rules. `failure` is the first candidate without an answer, with its error."""

    def __init__(
        self, condition: Question | None, aim: Question | None, axes: Sequence[Axis], depth: int | None
    ) -> None:
        self.axes, self.depth, self.question = axes, depth, condition
        self.strides = [prod([later.size for later in axes[place + 1 :]]) for place in range(len(axes))]
        self.count = prod([axis.size for axis in axes])
        if self.count >= 2**62:
            limits.foresee(float(min(self.count, 10**100)) * _CANDIDATE_SECONDS)
        self.swaps = symmetry.swaps_of(list(filter(None, [condition, aim])), axes)
        self.steady = condition and bisecting.steady_axis(condition, axes)
        if not self.steady or self.count // axes[self.steady[0]].size > _MOST_LINES:
            self.steady = None
            self._foresee(self.count)
        self.condition = condition and Evaluation(condition, axes, depth)
        self.aim = aim and Evaluation(aim, axes, depth)
        self.failure: tuple[int, Fail] | None = None
        self.has_answer = False

    def _foresee(self, count: int) -> None:
        limits.foresee(count * (len(self.axes) * _CANDIDATE_SECONDS + _LEAST_SECONDS / (len(self.swaps) + 1)))

    def places_of(self, numbers: Array) -> list[Array]:
        return [numbers // stride % axis.size for axis, stride in zip(self.axes, self.strides)]

    def by_name(self, numbers: Array) -> dict[str, Array]:
        return {axis.name: places for axis, places in zip(self.axes, self.places_of(numbers))}

    def _lines(self) -> tuple[Array, Array, int]:
        """The candidates that may meet the condition: the first of each line, their number, and the step."""
        if not self.steady:
            return np.zeros(1, np.int64), np.array([self.count], np.int64), 1
        place, comparisons = self.steady
        size, stride = self.axes[place].size, self.strides[place]
        lines = np.arange(self.count // size, dtype=np.int64)
        firsts = lines // stride * stride * size + lines % stride
        starts, stops = np.zeros(len(lines), np.int64), np.full(len(lines), size, np.int64)
        for question, rises in comparisons:
            evaluation = Evaluation(question, self.axes, self.depth)

            def truths_at(lines: Array, places: Array, evaluation: Evaluation = evaluation) -> tuple[Array, Array]:
                holds, fails = truths_of(evaluation, self.by_name(firsts[lines] + places * stride), len(lines))
                self.has_answer |= not fails.all()
                return holds, fails

            bisecting.narrow(starts, stops, truths_at, rises)
        self._foresee(int((stops - starts).sum()))
        return firsts + starts * stride, stops - starts, stride

    def _batches(self) -> Iterator[Array]:
        firsts, lengths, stride = self._lines()
        ends, meter = np.cumsum(lengths), limits.current()
        in_all, done, at_once = int(ends[-1]), 0, _FIRST_AT_ONCE
        while done < in_all:
            counted = np.arange(done, min(done + at_once, in_all), dtype=np.int64)
            limits.spend(len(counted) * len(self.axes) * _CANDIDATE_SECONDS)
            lines = np.searchsorted(ends, counted, side="right") if len(ends) > 1 else 0
            numbers = firsts[lines] + (counted - (ends - lengths)[lines]) * stride
            meter.done, meter.steps = done, in_all
            done, at_once = done + len(counted), min(2 * at_once, _MOST_AT_ONCE)
            for evaluation in filter(None, [self.condition, self.aim]):
                evaluation.share_done = done / in_all
            if self.swaps:
                numbers = numbers[symmetry.are_first(self.places_of(numbers), numbers, self.swaps, self.strides)]
            if len(numbers):
                yield numbers
        meter.steps = 0

    def _note_failure(self, evaluation: Evaluation, numbers: Array, codes: Array) -> None:
        if len(numbers) and not self.failure:
            self.failure = int(numbers[0]), evaluation.columns.listed(codes[:1])[0]

    def _meeting(self) -> Iterator[Array]:
        for numbers in self._batches():
            if not self.condition:
                yield numbers
                continue
            codes = self.condition.codes_at(self.by_name(numbers), len(numbers))
            self._note_failure(self.condition, numbers[codes > 1], codes[codes > 1])
            self.has_answer |= bool(np.any(codes == 0 if self.aim else codes <= 1))
            if np.any(codes == 1):
                yield numbers[codes == 1]

    def _with_twins(self, numbers: Array) -> Array:
        """Row by row, each candidate and those that swaps make of it, some of which may be the same."""
        places = self.places_of(numbers)
        return np.stack([numbers, *[symmetry.swapped(places, swap, self.strides) for swap in self.swaps]], axis=1)

    def all_that_meet(self) -> list[int]:
        designs: set[int] = set()
        for numbers in self._meeting():
            designs.update(self._with_twins(numbers).ravel().tolist())
            limits.check(len(designs), limits.CELLS, "designs that meet the condition")
        return sorted(designs)

    def best(self, count: int, highest: bool) -> list[tuple[int, Any]]:
        """So many designs, each with its aim."""
        assert self.aim
        kept: dict[int, Any] = {}
        for numbers in self._meeting():
            codes = self.aim.codes_at(self.by_name(numbers), len(numbers))
            distinct = np.unique(codes)
            values = dict(zip(distinct.tolist(), self.aim.columns.listed(distinct)))
            failing = np.isin(codes, [code for code, value in values.items() if isinstance(value, Fail)])
            self._note_failure(self.aim, numbers[failing], codes[failing])
            sound = [code for code, value in values.items() if not isinstance(value, Fail)]
            self.has_answer |= bool(sound)
            for place in best_of([values[code] for code in sound], count, highest):
                earliest = np.sort(numbers[codes == sound[place]])[:count]
                kept |= dict.fromkeys(self._with_twins(earliest).ravel().tolist(), values[sound[place]])
            designs = sorted(kept)
            kept = {
                designs[place]: kept[designs[place]]
                for place in best_of([kept[one] for one in designs], count, highest)
            }
        return list(kept.items())
