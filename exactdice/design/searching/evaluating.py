"""A question without chance, for many candidates at once. It is lowered once, and each parameter is a column."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import prod
from typing import Any

import numpy as np

from exactdice import limits
from exactdice.algebra.outcomes import Tuple, imported
from exactdice.algebra.rationals import fraction
from exactdice.design.searching.axes import Axis
from exactdice.design.searching.face_weights import Dice, NotByColumns, Weighing
from exactdice.engine.bounds.figures import BoundedValues
from exactdice.engine.bounds.inexact import Inexact
from exactdice.engine.bounds.reaching import attempted, value_of
from exactdice.engine.games.evaluation.columns import Evaluator, Rows, looked_up
from exactdice.engine.games.evaluation.leaves import meaning_of
from exactdice.engine.games.evaluation.lists import keys_in
from exactdice.engine.games.large.arrays import Arrays
from exactdice.engine.games.large.storage import Array
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.batch import paced, values_at
from exactdice.engine.planning.figures import Task
from exactdice.errors import DiceError, LimitError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, Variable
from exactdice.language.question import Question
from exactdice.memo import Memo

_ALONE_SECONDS = 4e-4  # At least, for a figure of one candidate.
_ROW_SECONDS = 1.5e-8  # For each form.
_SAMPLE_SECONDS = 0.5


def _dice_of(axis: Axis, labels: Sequence[str]) -> Dice:
    places = np.array(axis.values.places)
    counts = np.stack([(places == face).sum(axis=1) for face in range(len(axis.values.values))])
    return Dice([imported(value, labels) for value in axis.values.values], counts, axis.values.sides)


class Evaluation(BoundedValues):
    """A column holds a number as itself, and a die as its place among the candidates."""

    columns: Arrays

    def __init__(self, question: Question, axes: Sequence[Axis], depth: int | None) -> None:
        self.axes = [axis for axis in axes if axis.name in question.parameters]
        self.variables = {axis.name: Variable(axis.name, False) for axis in self.axes}
        super().__init__(Answer(question, {}, None, depth), value_of, Arrays(takes_shortcuts=False), self.variables)
        self.dice = {axis.name: _dice_of(axis, question.labels) for axis in self.axes if axis.is_dice}
        self.numbers = {axis.name: self.columns.column(axis.values) for axis in self.axes if not axis.is_dice}
        self.root = building.named(self.program.names, self.program.body)
        self.evaluate = self.of(self.root)
        self.share_done = 0.0  # Of the candidates, in a search that goes through them all.

    def codes_at(self, places: Mapping[str, Array], size: int) -> Array:
        """For the candidates with these places on each axis."""
        limits.spend(size * min(self.root.size, 100) * _ROW_SECONDS)
        rows = {
            variable: places[name] if name in self.dice else self.numbers[name].take(places[name])
            for name, variable in self.variables.items()
        }
        codes: Array = self.evaluate(rows, size)
        return codes

    def _varying(self, form: Form) -> Evaluator:
        if not isinstance(form, forms.Figure):
            return super()._varying(form)
        variables = [Variable("operand", operand.is_pool) for operand in form.operands]
        figure = _FigureColumn(self, form, variables)
        return looked_up(self.columns.remembered(variables, figure.codes), list(map(self.of, form.operands)))


class _FigureColumn:
    """One figure. It is given only the rows whose operands it has not met before."""

    def __init__(self, evaluation: Evaluation, form: forms.Figure, variables: Sequence[Variable]) -> None:
        self.evaluation, self.inquiry, self.variables = evaluation, form.setting, variables
        held, parameters = len(self.inquiry.held), list(self.inquiry.question.parameters)
        # The places of the dice among its operands.
        self.dice = {held + place: name for place, name in enumerate(parameters) if name in evaluation.dice}
        self.most_keys = prod([axis.size for axis in evaluation.axes if axis.name in parameters])
        self.weighings: Memo[tuple[Any, ...], list[Weighing]] = Memo(self._weighings)
        self.code_of: Memo[tuple[int, int], int] = Memo(lambda ratio: evaluation.columns.codes.code(fraction(*ratio)))
        self.done, self.seconds = 0, 0.0

    def codes(self, rows: Rows, size: int) -> Array:
        columns = [rows[variable] for variable in self.variables]
        codes, left = np.empty(size, np.int64), np.ones(size, bool)
        if self.dice and self.inquiry.word != "quantile" and not self.inquiry.question.plays:
            for group in self._alike(columns, size):
                with suppress(NotByColumns):
                    codes[group], left[group] = self._by_weights([column[group] for column in columns], len(group))
        if len(alone := np.flatnonzero(left)):
            keys = keys_in([self.evaluation.columns.listed(column[alone]) for column in columns], len(alone))
            codes[alone] = self.evaluation.columns.column(self._one_by_one(list(map(self._task, keys))))
        return codes

    def _task(self, operands: Sequence[Any]) -> Task:
        known = list(operands)
        for place, name in self.dice.items():
            dice = self.evaluation.dice[name]
            known[place] = Tuple.of(
                [face for face, copies in zip(dice.faces, dice.counts[:, known[place]]) for _ in range(copies)]
            )
        return Task(self.inquiry, list(map(meaning_of, known)))

    # Many dice at once.

    def _alike(self, columns: Sequence[Array], size: int) -> list[Array]:
        """The rows in groups, within which only the dice differ."""
        others = [column for place, column in enumerate(columns) if place not in self.dice]
        if not others:
            return [np.arange(size)]
        order = np.lexsort(others)
        differ = np.any([column[order][1:] != column[order][:-1] for column in others], axis=0)
        return np.split(order, np.flatnonzero(differ) + 1)

    def _weighings(self, operands: tuple[Any, ...]) -> list[Weighing]:
        """That of the body where the `given` holds, and that of the `given`; or none."""
        question, values = self._task(operands).asked()
        games = Answer(question, values, None, self.evaluation.answer.depth).as_games()
        body, given = games.program.body, games.program.given
        parts = [forms.If(given, body, Constant(0, body.at), body.at), given] if given else [body]
        with suppress(NotByColumns):
            return [Weighing(games.rules, games.program, part, self.evaluation.dice) for part in parts]
        return []

    def _by_weights(self, columns: Sequence[Array], size: int) -> tuple[Array, Array]:
        """The codes, and the rows that have no answer. Those are asked alone, for the message."""
        listed = self.evaluation.columns.listed
        key = tuple([0 if place in self.dice else listed(column[:1])[0] for place, column in enumerate(columns)])
        weighings = self.weighings[key]
        if not weighings or sum([weighing.seconds(size) for weighing in weighings]) > size * _ALONE_SECONDS:
            raise NotByColumns
        chosen = {name: columns[place] for place, name in self.dice.items()}
        body, *given = weighings
        outcome = attempted(partial(self._ratios, body, given, chosen, size))
        if isinstance(outcome, DiceError):
            self.weighings[key] = []
            raise NotByColumns
        above, below, failing = outcome
        below = np.where(failing, 1, below)
        return np.fromiter(map(self.code_of.__getitem__, zip(above.tolist(), below.tolist())), np.int64, size), failing

    def _ratios(
        self, body: Weighing, given: Sequence[Weighing], chosen: Mapping[str, Array], size: int
    ) -> tuple[Array, Array, Array]:
        [(above, scale), *squares], failing = body.sums(chosen, size, 2 if self.inquiry.word == "variance" else 1)
        if not given and not squares:
            return above, np.full(size, scale, np.int64 if scale < 2**62 else object), failing
        allowed, in_all = np.ones(size, object), 1
        for condition in given:
            [(ways, in_all)], _ = condition.sums(chosen, size, 1)
            allowed, failing = ways.astype(object), failing | (ways == 0)
        above, below = above.astype(object) * in_all, allowed * scale
        for square, square_scale in squares:
            # The mean square, less the square of the mean, over one denominator.
            square_below = allowed * square_scale
            above, below = square.astype(object) * in_all * below**2 - above**2 * square_below, square_below * below**2
        return above, below, failing

    # One candidate at a time.

    def _one_by_one(self, tasks: Sequence[Task]) -> list[Any]:
        start, evaluation = limits.spent(), self.evaluation
        self._foresee(len(tasks))
        values = self._sharing_thresholds(tasks)
        if values is None:
            order = range(len(tasks)) if self.inquiry.question.plays else paced(len(tasks))
            values = [None] * len(tasks)
            for place in order:
                values[place] = evaluation.figure(tasks[place])
                if isinstance(values[place], Inexact):
                    values[place].value.rest()
        self.done, self.seconds = self.done + len(tasks), self.seconds + limits.spent() - start
        return values

    def _foresee(self, new: int) -> None:
        """The candidates so far foretell how many values the figure will be asked for, and what each takes."""
        if self.evaluation.share_done and self.seconds > _SAMPLE_SECONDS and not self.inquiry.held:
            in_all = min((self.done + new) / self.evaluation.share_done, self.most_keys)
            limits.foresee((in_all - self.done) * self.seconds / self.done / 2)

    def _sharing_thresholds(self, tasks: Sequence[Task]) -> list[Any] | None:
        """Chances that differ only in a threshold share one count. None if some have no fraction, or no answer."""
        question = self.inquiry.question
        if self.inquiry.word != "chance" or question.plays or self.dice:
            return None
        asked = [task.asked() for task in tasks]
        if any(len(values) < len(task.operands) for task, (_, values) in zip(tasks, asked)):
            return None
        meter = limits.current()
        before = meter.spent
        try:
            return list(values_at(asked[0][0], [values for _, values in asked], None, self.evaluation.answer.depth))
        except DiceError as error:
            if isinstance(error, LimitError):
                meter.spent = before  # Bounds may be quicker.
            return None


def truths_of(evaluation: Evaluation, places: Mapping[str, Array], size: int) -> tuple[Array, Array]:
    """Where an event holds, and where it has no answer."""
    codes = evaluation.codes_at(places, size)
    return codes == 1, codes > 1
