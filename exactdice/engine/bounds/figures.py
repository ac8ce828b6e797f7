"""Bounds on a question whose figures have only bounds, as in `chance(pig(100)) - 50%`.

It is evaluated as the body of a game would be, with a row for each way in which its own dice can fall.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.intervals import Interval
from exactdice.algebra.outcomes import NUMBER, sort_of
from exactdice.algebra.quantiles import quantile
from exactdice.algebra.rationals import fraction
from exactdice.engine.bounds import inexact
from exactdice.engine.bounds.inexact import Inexact, Real, as_value, real
from exactdice.engine.bounds.proved import Proved, Value, bounds_of, figure
from exactdice.engine.games.evaluation import rewriting
from exactdice.engine.games.evaluation.columns import Columns, Key, tidy
from exactdice.engine.games.evaluation.leaves import Leaf, Leaves, meaning_of
from exactdice.engine.games.evaluation.lists import LISTS, rows_of
from exactdice.engine.games.evaluation.shortcuts import Shortcut
from exactdice.engine.games.evaluation.values import Values
from exactdice.engine.lowering.expressions import Lowering
from exactdice.engine.planning.answer import Answer, SharedGames
from exactdice.engine.planning.figures import Task
from exactdice.engine.terms.known_pools import KnownPool
from exactdice.engine.terms.terms import Fail, failed
from exactdice.errors import DiceError, ImpossibleGivenError, LimitError, NoExactMethodError, UndefinedError
from exactdice.language.core import building, forms
from exactdice.language.core.forms import Constant, Form, Read, Variable
from exactdice.language.figures import Inquiry
from exactdice.language.recursion import figures_recur
from exactdice.language.words import COMPARISONS, Scaling
from exactdice.memo import Memo

_ROW_SECONDS = 1e-4
_FIGURE_SECONDS = 2e-4
_QUICK_SECONDS = 1
_LEAST_MISSING = Fraction(1, 10**20)


def _is_inexact(value: Any) -> bool:
    return isinstance(value, Inexact) or (isinstance(value, KnownPool) and Inexact in map(type, value))


class BoundedValues(Values):
    """A figure whose fraction is not quickly found is an Inexact. `varied` parameters are read from columns."""

    def __init__(
        self,
        answer: Answer,
        value_of: Callable[[Answer], Value],
        columns: Columns = LISTS,
        varied: Mapping[str, Variable] | None = None,
    ) -> None:
        self.answer, self.value_of, self.program = answer, value_of, answer.program(varied)
        super().__init__(
            Leaves(Lowering(self.program, answer.values, answer.depth, answer.planner.solve), None), columns
        )
        self.figures: dict[Any, Any] = answer.question.memo.setdefault(("bounds", answer.depth), {})
        self.games: Memo[Inquiry, SharedGames] = Memo(lambda _: SharedGames())

    def worked_out(self, form: forms.Operation, shortcut: Shortcut | None, operands: Key) -> Any:
        if not any(map(_is_inexact, operands)):
            if isinstance(form, forms.Figure):
                return self.figure(Task(form.setting, [meaning_of(tidy(operand)) for operand in operands]))
            return super().worked_out(form, shortcut, operands)
        try:
            result = failed(operands) or self._applied(form, list(map(tidy, operands)))
        except UndefinedError as error:
            return Fail(str(error))
        if result is None:
            problem = "this needs the fraction of a figure that has only bounds"
            raise DiceError(str(self.leaves.context.place(form).undefined(problem)))
        return result

    def figure(self, task: Task) -> Any:
        if task.key not in self.figures:
            question, values = task.asked()
            are_numbers = len(values) == len(task.inquiry.operand_names)
            inner = Answer(
                question, values, None, self.answer.depth, games=self.games[task.inquiry] if are_numbers else None
            )
            limits.spend(_FIGURE_SECONDS)
            try:
                is_quantile = task.inquiry.word == "quantile"
                self.figures[task.key] = self._quantile(task, inner) if is_quantile else real(self.value_of(inner))
            except (UndefinedError, ImpossibleGivenError) as error:
                self.figures[task.key] = Fail(str(error))
        return self.figures[task.key]

    def _quantile(self, task: Task, inner: Answer) -> Any:
        """It is settled once it is the same whether the unknown chance lies below all outcomes or above them."""
        from exactdice.engine.bounds.narrowing import known_laws  # A search seldom needs the sources.

        try:
            with limits.within(_QUICK_SECONDS):
                return self.answer.figures.value(task.inquiry, task.operands)
        except (LimitError, NoExactMethodError):
            pass
        for law in known_laws(inner):
            known = Counts({outcome: ways for outcome, ways in law.ways.items() if ways}, law.total)
            missing = fraction(law.total - sum(law.ways.values()), law.total)
            if {*map(type, known.ways)} <= {int, Fraction} and missing < task.level <= 1 - missing:
                least: Any = quantile(known, task.level - missing)
                if least == quantile(known, task.level):
                    return least
            if missing < _LEAST_MISSING:
                problem = "this quantile is unsettled: the chance up to one outcome may be just its level"
                raise LimitError(str(task.place.undefined(problem, "ask at a level a little above or below")))
        return self.answer.figures.value(task.inquiry, task.operands)

    def _applied(self, form: forms.Operation, operands: list[Any]) -> Any:
        """None for what bounds cannot do."""
        first, *others = operands
        members = [*first, *others] if isinstance(first, KnownPool) else operands
        if any(sort_of(member) != NUMBER or isinstance(member, KnownPool) for member in members):
            return KnownPool(sorted(_dice_of(operands))) if form.setting == "pool" else None
        match form:
            case forms.AsNumber():
                return first
            case forms.Sum(_, signs):
                return inexact.total(operands, list(signs))
            case forms.Total():
                return inexact.total(list(first), [1] * len(first))
            case forms.Product():
                return self._product(form, operands)
            case forms.Compare(_, relations):
                pairs = zip(relations, operands, others)
                return int(all(COMPARISONS[relation](inexact.order(left, right), 0) for relation, left, right in pairs))
            case forms.Within(_, shape):
                bounds = iter(others)
                spans = [(low := next(bounds), low if single else next(bounds)) for single in shape.singles]
                return int(any(inexact.order(low, first) <= 0 <= inexact.order(high, first) for low, high in spans))
            case forms.PoolFunction(_, "pool"):
                return KnownPool(sorted(_dice_of(operands)))
            case forms.Function(_, "max" | "min" as word):
                return inexact.extreme(max if word == "max" else min, operands)
            case forms.Function(_, "highest" | "lowest" as word) if others[0] in range(1, len(first) + 1):
                return first[-others[0]] if word == "highest" else first[others[0] - 1]
            case forms.Function(_, "abs"):
                return inexact.absolute(first)
            case forms.Function(_, "floor"):
                return inexact.floored(first)
            case forms.Function(_, "round"):
                return figure(first.value, lambda value: super(BoundedValues, self).worked_out(form, None, (value,)))
            case forms.Function(_, "^") if type(others[0]) is int and abs(others[0]) <= limits.NUMBER_DIGITS:
                return inexact.power(first if others[0] >= 0 else self._divisor(first, form), others[0])
        return None

    def _divisor(self, number: Real, form: Form) -> Real:
        if not inexact.order(number, 0):
            raise self.leaves.context.place(form).division_by_zero()
        return number

    def _product(self, form: forms.Product, factors: list[Real]) -> Real:
        result = factors[0]
        for scaling, part, factor in zip(form.setting, form.operands[1:], factors[1:]):
            if scaling is Scaling.TIMES:
                result = inexact.combined(Interval.times, result, factor)
                continue
            quotient = inexact.combined(Interval.over, result, self._divisor(factor, part))
            if scaling is Scaling.DIVIDE:
                result = quotient
            elif scaling is Scaling.FLOOR_DIVIDE:
                result = inexact.floored(quotient)
            else:
                taken = inexact.combined(Interval.times, factor, inexact.floored(quotient))
                result = inexact.total([result, taken], [1, -1])
        return result

    def mean_of(self, form: Form) -> Real:
        rolls: dict[Variable, Form] = {}
        rest = _without_rolls(building.named(self.program.names, form), rolls)
        laws = [Leaf(self.leaves, roll, ()).laws[()] for roll in rolls.values() if not roll.reads]
        tables = [law for law in laws if isinstance(law, Counts)]
        if rest.rolls or len(tables) < len(rolls):
            raise NoExactMethodError("these rolls beside a figure that has only bounds", "work the figure out first")
        count = prod([len(law.ways) for law in tables])
        limits.spend(count * _ROW_SECONDS)
        values = self.of(rest)(rows_of(list(rolls), product(*[law.ways for law in tables])), count)
        if failure := failed(values):
            raise UndefinedError(failure.message)
        ways = [prod(row) for row in product(*[map(int, law.ways.values()) for law in tables])]
        return inexact.combined(Interval.over, inexact.total(list(map(tidy, values)), ways), sum(ways))


def _dice_of(members: list[Any]) -> list[Any]:
    return [face for member in members for face in (member if isinstance(member, KnownPool) else [member])]


def _without_rolls(form: Form, rolls: dict[Variable, Form]) -> Form:
    """The form with a variable for each part that rolls once, and that holds no figure."""
    if not form.rolls:
        return form
    if not form.has_figures and not form.reads:
        variable = Variable("roll", form.is_pool)
        rolls[variable] = form
        return Read(variable, form.at)
    if isinstance(form, forms.Call) and not form.definition.is_game:
        return _without_rolls(rewriting.written_out(form), rolls)
    is_once = isinstance(form, forms.Operation | forms.If | forms.Let)
    return form.with_parts(lambda part: _without_rolls(part, rolls)) if is_once else form


def applies(answer: Answer) -> bool:
    """To the chance, the mean or the variance of a question that has figures, and plays no game of its own."""
    question = answer.question
    if "figure" not in question.words or question.plays or figures_recur(question.definitions):
        return False
    roots = answer.program().roots
    return any(root.has_figures for root in roots) and not any(root.endless for root in roots)


def narrowing(answer: Answer, value_of: Callable[[Answer], Value]) -> Iterator[Interval]:
    """`value_of` gives the fraction or the bounds of each figure."""
    values = BoundedValues(answer, value_of)
    body, given = values.program.body, values.program.given
    chance = values.mean_of(given) if given else 1
    if not chance:
        assert answer.question.given
        raise answer.question.place(answer.question.given).impossible_given()

    def mean_of(form: Form) -> Real:
        counted = forms.If(given, form, Constant(0, form.at), form.at) if given else form
        return inexact.combined(Interval.over, values.mean_of(counted), chance)

    result = mean_of(body)
    if answer.question.ask == "variance":
        square = mean_of(building.function("^", [body, Constant(2, body.at)], body.at))
        result = inexact.total([square, inexact.power(result, 2)], [1, -1])
    value = as_value(result)
    yield bounds_of(value)
    while isinstance(value, Proved) and value.narrow():
        yield value.bounds
