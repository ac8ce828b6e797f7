"""Questions over ranges of their parameters, or side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.quantiles import any_label, arranged, in_order
from exactdice.algebra.rationals import whole
from exactdice.api.distributions import Distribution, ordered
from exactdice.api.spans import Span, is_span, points_of, values_of, without_supplies
from exactdice.design.python_functions import FunctionResults, results_of
from exactdice.design.table_columns import (
    column_of,
    folded_columns,
    has_numbers,
    listed_outcomes,
    mean_of,
    remainder_of,
)
from exactdice.design.trimming import Trimmings, fold_of, with_headings, with_means, without_certain
from exactdice.engine.bounds.many_points import Points
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import Value, is_exact
from exactdice.engine.bounds.reaching import Wanted
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point, point_text, ways_in_all
from exactdice.errors import DiceError, did_you_mean
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.language.shares import is_share
from exactdice.output.answers import Asked
from exactdice.output.numbers import STYLES
from exactdice.output.outcomes import gives_lists
from exactdice.output.proved_answers import REPORT_PLACES
from exactdice.output.tables import REMAINDER, SHOWS, Contents, Table, TableAxis, is_rounded

Item = str | Distribution | Callable[..., Any]
Items = Item | Mapping[str, Item] | Iterable[Item]
ParsedItem = Question | Distribution | Callable[..., Any]


def outcomes_of(laws: Iterable[Law | PartLaw], labels: Sequence[str]) -> list[Any]:
    """Those of all the laws, in order. Labels follow `labels`."""
    outcomes = {outcome: 1 for law in laws for outcome in listed_outcomes(law)}
    if not any_label(outcomes):
        return in_order(Counts(outcomes, 1))
    return arranged(outcomes, list(dict.fromkeys(labels)))


def _labelled(items: Items, names: Mapping[str, object]) -> dict[str, ParsedItem]:
    """Each item under its label, with the texts parsed."""
    pairs: list[tuple[str, Any]]
    if isinstance(items, str | Distribution) or not isinstance(items, Iterable):
        pairs = [(_label(items, 1), items)]
    elif isinstance(items, Mapping):
        pairs = [(str(label), item) for label, item in items.items()]
    else:
        pairs = [(_label(item, place), item) for place, item in enumerate(items, 1)]
    if not pairs:
        raise DiceError("a table needs at least one question")
    if len(dict(pairs)) < len(pairs):
        raise DiceError("two questions have the same label; give each its own")
    return {
        label: item if isinstance(item, Distribution) or callable(item) else parse(item, names) for label, item in pairs
    }


def _label(item: Any, place: int) -> str:
    if isinstance(item, Distribution):
        return item._asked.title if item._asked else f"distribution {place}"
    return getattr(item, "__name__", "").strip("<>").replace("lambda", f"function {place}") or str(item)


def _values_for(question: Question, point: Point) -> Point:
    """The part of the point that the question has parameters for."""
    return {name: value for name, value in point.items() if name in question.parameters}


def _gives_lists(item: Question | Distribution | FunctionResults) -> bool:
    if isinstance(item, FunctionResults):
        return _gives_lists(item.results[0])
    return item._origin.lists if isinstance(item, Distribution) else gives_lists(item)


def _one_of(word: str, choices: Sequence[str], what: str) -> str:
    spelt = "-".join(str(word).lower().replace("_", " ").split()).replace("1-in-n", "one-in").replace("1-in", "one-in")
    if spelt not in choices:
        raise DiceError(f"there is no {what} `{word}`; {did_you_mean(spelt, choices) or 'use ' + ', '.join(choices)}")
    return spelt


class CellNeeds(NamedTuple):
    """What the cells will be asked for."""

    style: str = "fraction"
    wanted: Wanted = Wanted.FRACTION
    digits: int | None = None

    @staticmethod
    def of_style(style: str, digits: int | None) -> "CellNeeds":
        return CellNeeds(style, Wanted.DIGITS if is_rounded(style, digits) else Wanted.FRACTION, digits)


class _QuestionAt(NamedTuple):
    """One question at one point."""

    label: str
    place: int  # Among the points.


class _TableRequest(NamedTuple):
    """What a table is to hold. A span is a parameter with an axis, and a point gives each parameter one value."""

    items: dict[str, Question | Distribution | FunctionResults]
    spans: list[TableAxis]
    points: list[dict[str, Any]]
    asked: list[tuple[str, Asked | None]]
    method: str | None
    depth: int | None
    needs: CellNeeds

    def contents(self, show: str, trimmings: Trimmings) -> Contents:
        """A table holds either distributions or single numbers."""
        numbers = {
            label: item
            for label, item in self.items.items()
            if not isinstance(item, Distribution) and item.ask != "distribution"
        }
        if not numbers:
            return self.of_distributions(show, trimmings)
        if trimmings.fold is not None or trimmings.with_mean:
            raise DiceError(
                "only a distribution has tails to fold or a row of means; put `mean(...)` beside an event instead"
            )
        if len(numbers) < len(self.items):
            label = next(iter(numbers))
            raise DiceError(
                f"`{label}` is one number and another question is a distribution; they cannot share a table"
            )
        if show != "exactly":
            raise DiceError(f"{show} applies to a distribution such as `n d6`; in an event, write `>=` or `<=` instead")
        return self.of_values(numbers)

    def ways_in_all(self, case: _QuestionAt) -> int:
        item = self.items[case.label]
        if isinstance(item, FunctionResults):
            return 1
        if isinstance(item, Distribution):
            return int(item._law.total) if isinstance(item._law, Counts) else 1
        return ways_in_all(item, _values_for(item, self.points[case.place]), self.depth)

    def _at(self, question: Question, points: Sequence[Point]) -> Points:
        return Points(question, [_values_for(question, point) for point in points], self.method, self.depth)

    def results(self, item: Question | FunctionResults) -> Sequence[Value]:
        """Its number at each point."""
        if isinstance(item, FunctionResults):
            return item.results
        return self._at(item, self.points).values(self.needs.wanted)

    def of_values(self, questions: Mapping[str, Question | FunctionResults]) -> Contents:
        asks = {one.measure if isinstance(one, Question) else one.ask for one in questions.values()}
        measure, mean_keys = "value", frozenset[str]()
        if len(asks) == 1:
            (measure,) = asks
        elif "probability" in asks and self.needs.style not in ("fraction", "decimal"):
            measure = "probability"
            mean_keys = frozenset([label for label, question in questions.items() if question.ask != measure])
        shares = [label for label, one in questions.items() if isinstance(one, Question) and is_share(one)]
        if measure == "value" and len(questions) > 1 and self.needs.style == "percent":
            mean_keys = frozenset(questions)
        labels = list(questions)
        # The ranges come first, then the questions. The cells are the cases in that order, row by row.
        axes = list(self.spans)
        if len(labels) > 1 or not axes:
            axes.append(TableAxis("question", labels, "label"))
        if len(axes) > 2:
            raise DiceError("a table has room for two ranges, or for one beside several questions; fix the others")
        if len(axes) == 1:
            axes.append(TableAxis("", [measure], "value"))
        rows, columns = axes
        results = {label: self.results(question) for label, question in questions.items()}
        cases = [_QuestionAt(label, place) for place in range(len(self.points)) for label in labels]
        width = len(columns.keys)
        grid = [cases[start : start + width] for start in range(0, len(cases), width)]
        values = [[results[label][place] for label, place in row] for row in grid]
        totals = None
        if self.needs.style == "ways" and measure == "probability":
            totals = [[self.ways_in_all(case) for case in row] for row in grid]
        return Contents(
            self.asked, rows, columns, values, measure, totals=totals, mean_keys=mean_keys, share_keys=frozenset(shares)
        )

    def laws(self) -> dict[_QuestionAt, Law | PartLaw]:
        """A law for each column. A question that the range does not touch has only one."""
        if len(self.spans) > 1:
            raise DiceError("a table of distributions has room for one range; for two, ask an event or a mean")
        laws: dict[_QuestionAt, Law | PartLaw] = {}
        for label, item in self.items.items():
            if isinstance(item, Distribution):
                laws[_QuestionAt(label, 0)] = item._law
                continue
            if isinstance(item, FunctionResults):
                laws |= {_QuestionAt(label, place): result._law for place, result in enumerate(item.results)}
                continue
            varies = any(span.name in item.parameters for span in self.spans)
            points = self.points if varies else self.points[:1]
            at_points = self._at(item, points).laws(self.needs.wanted, max(REPORT_PLACES, (self.needs.digits or 0) + 2))
            laws |= {_QuestionAt(label, place): law for place, law in enumerate(at_points)}
        return laws

    def headings(self, cases: Sequence[_QuestionAt]) -> TableAxis:
        if len(self.items) == 1:
            return self.spans[0] if self.spans else TableAxis("", ["probability"], "value")
        varied = {case.label for case in cases if case.place > 0}
        keys = []
        for label, place in cases:
            point = {span.name: self.points[place][span.name] for span in self.spans}
            keys.append(f"{label}, {point_text(point)}" if label in varied else label)
        return TableAxis("question", keys, "label")

    def has_lists(self, laws: Iterable[Law | PartLaw]) -> bool:
        """Whether the outcomes are patterns or rolls, beside which only other tuples can stand."""
        if not any(map(_gives_lists, self.items.values())):
            return False
        if any(map(has_numbers, laws)):
            raise DiceError("numbers and patterns cannot share one table")
        return True

    def of_distributions(self, show: str, trimmings: Trimmings) -> Contents:
        laws = self.laws()
        labels = [label for _, asked in self.asked if asked for label in asked.question.labels]
        outcomes = outcomes_of(laws.values(), labels)
        limits.check(len(outcomes) * len(laws), limits.CELLS, "cells")
        is_partial = any(isinstance(law, PartLaw) for law in laws.values())
        endless = is_partial or any(isinstance(law, Endless) for law in laws.values())
        lists = self.has_lists(laws.values())
        if endless and REMAINDER in outcomes:
            raise DiceError(f"beside endless dice, a table keeps the row `{REMAINDER}` for them; rename that label")
        if show != "exactly":
            if any_label(outcomes):
                raise DiceError(
                    f"{show} does not apply, as labels cannot be put in order; give the outcomes numbers, "
                    "or ask an event such as `... in ['hit', 'critical']`"
                )
            ordered(lambda: sorted(outcomes))
        fold = fold_of(trimmings.fold)
        if (fold or trimmings.with_mean) and not all(map(has_numbers, laws.values())):
            raise DiceError("only outcomes that are numbers have a mean, or tails to fold")
        if fold:
            outcomes, columns = folded_columns(list(laws.values()), outcomes, show, fold)
        else:
            columns = [column_of(law, outcomes, show) for law in laws.values()]
        if endless and show == "exactly":
            remainders = [remainder_of(law, column, outcomes, fold) for law, column in zip(laws.values(), columns)]
            endless = any(remainders) or not (fold or is_partial)
            if endless:
                outcomes = [*outcomes, REMAINDER]
                columns = [[*column, remainder] for column, remainder in zip(columns, remainders)]
        totals = None
        if self.needs.style == "ways":
            totals = [[self.ways_in_all(case) for case in laws]] * len(outcomes)
        down = TableAxis("outcome", outcomes, "outcome", lists)
        across = self.headings(list(laws))
        contents = Contents(self.asked, down, across, list(zip(*columns)), "probability", show, endless, totals)
        contents = contents._replace(is_partial=is_partial)
        return with_means(contents, list(map(mean_of, laws.values()))) if trimmings.with_mean else contents


def contents_of(
    questions: Items,
    ranges: Mapping[str, Span],
    show: str,
    method: str | None,
    depth: int | None,
    axes: Sequence[str] = (),
    needs: CellNeeds | None = None,
    trimmings: Trimmings | None = None,
) -> Contents:
    """The values. A parameter in `axes` has an axis even if it has one value."""
    trimmings = trimmings or Trimmings()
    items = _labelled(questions, ranges)
    show = _one_of(show, SHOWS, "way to show a distribution")
    items = _with_values_as_distributions(items, show != "exactly" or trimmings.fold is not None or trimmings.with_mean)
    contents = _request(items, ranges, method, depth, axes, needs or CellNeeds()).contents(show, trimmings)
    if trimmings.skip_certain:
        contents = without_certain(contents)
    return contents if trimmings.headings is None else with_headings(contents, trimmings.headings)


def laws_of(
    question: str, ranges: Mapping[str, Span], axes: Sequence[str], needs: CellNeeds
) -> tuple[Asked, TableAxis, list[Law | PartLaw]]:
    """The distributions that a table over one parameter would hold, with the values of that parameter."""
    request = _request(_labelled(question, ranges), ranges, None, None, axes, needs)
    [(_, asked)], laws = request.asked, list(request.laws().values())
    assert asked
    return asked, request.spans[0], laws


def _check_parameters(items: Mapping[str, ParsedItem], names: Iterable[str]) -> None:
    """Refuse a parameter without a value, and a value that nothing uses. A Python function may use any."""
    questions = [item for item in items.values() if isinstance(item, Question)]
    point = dict.fromkeys(names, 0)
    unused = {}
    if not any(map(callable, items.values())):
        unused = {name: 0 for name in point if not any(question.takes(name) for question in questions)}
    if unused and not questions:
        raise DiceError(f"a Distribution has no parameters, so `{next(iter(unused))}` has no use")
    for question in questions:
        parameter_values(question, {**unused, **_values_for(question, point)})


def _with_values_as_distributions(items: dict[str, ParsedItem], wants_law: bool) -> dict[str, ParsedItem]:
    """Beside a distribution, or with an option for one, a plain number such as `7` is one too."""
    questions = {label: item for label, item in items.items() if isinstance(item, Question)}
    has_law = wants_law or any(isinstance(item, Distribution) for item in items.values())
    if not has_law and all(question.ask != "distribution" for question in questions.values()):
        return items
    plain = {label: one for label, one in questions.items() if one.figure == "value" and "figure" not in one.words}
    return {**items, **{label: one._replace(ask="distribution", figure="") for label, one in plain.items()}}


def _request(
    items: Mapping[str, ParsedItem],
    ranges: Mapping[str, Span],
    method: str | None,
    depth: int | None,
    axes: Sequence[str],
    needs: CellNeeds,
) -> _TableRequest:
    ranges = without_supplies(ranges, [item for item in items.values() if isinstance(item, Question)])
    values = {name: values_of(name, given) for name, given in ranges.items()}
    spans, fixed = [], {}
    for name, listed in values.items():
        if is_span(ranges[name]) or name in axes:
            spans.append(TableAxis(name, listed, "parameter"))
        else:
            fixed[name] = listed[0]
    _check_parameters(items, ranges)
    depth = checked_depth(depth)
    asked: list[tuple[str, Asked | None]] = []
    for label, item in items.items():
        if isinstance(item, Question):
            asked.append((label, Asked(item, _values_for(item, fixed), depth)))
        else:
            asked.append((label, getattr(item, "_asked", None)))
    points = points_of(values)
    limits.check(len(points) * len(items), limits.CELLS, "cells")
    ready = {label: results_of(item, points, needs.style) if callable(item) else item for label, item in items.items()}
    return _TableRequest(ready, spans, points, asked, method, depth, needs)


def checked_style(style: str, digits: int | None) -> tuple[str, int | None]:
    style = _one_of(style, STYLES, "style of cell")
    if digits is not None:
        digits = whole(digits, "the digits")
    limits.check(digits or 0, limits.NUMBER_DIGITS, "digits in a number")
    if digits is not None and style in ("fraction", "ways"):
        raise DiceError(f"a cell written as {style} is exact, so it has no digits; use --as percent or --as decimal")
    return style, digits


def check_measure(measure: str, style: str) -> None:
    if measure == "probability" or style in ("fraction", "decimal") or (measure, style) == ("value", "percent"):
        return
    others = (
        "a value as fraction, decimal or percent"
        if measure == "value"
        else "a mean or a variance as fraction or decimal"
    )
    raise DiceError(f"only a probability can be written as {style}; write {others}")


def styled_table(contents: Contents, style: str, digits: int | None, caption: str | None) -> Table:
    check_measure(contents.measure, style)
    finished = Table(contents, style, digits, None if caption is None else str(caption))
    if not all(is_exact(value) for row in contents.values for value in row):
        finished._cells()  # Bounds narrow now, under the caller's limit.
    return finished


def trimmings_among(questions: Items, keywords: dict[str, Any]) -> Trimmings:
    """Take the trimmings out of the keywords, unless a question has a parameter of that name."""
    names = keywords.keys() & Trimmings._fields
    if not names:
        return Trimmings()
    for item in _labelled(questions, keywords).values():
        if isinstance(item, Question):
            names -= {*item.parameters, *item.supplies, *item.rules}
    return Trimmings(**{name: keywords.pop(name) for name in names})


def table(
    questions: Items,
    /,
    *,
    style: str = "fraction",
    digits: int | None = None,
    show: str = "exactly",
    caption: str | None = None,
    method: str | None = None,
    depth: int | None = None,
    limit: float | None = None,
    **ranges: Span,
) -> Table:
    """A question, or several (a list, or a mapping from labels), over ranges: the first gives the rows.

    `style` is fraction, ways, percent, decimal, odds or one-in. For distributions, whose outcomes are the rows,
    `show` is exactly, at-least or at-most, `fold=6` makes one row of 6 and more, and `with_mean=True` adds the mean.
    `headings={"outcome": "Wounds"}` names headings, and `skip_certain=True` leaves out rows of 100%.
    In place of a question there may be a function of the parameters that returns a Fraction or a Distribution.

    >>> table("kind(n d6) >= k", k=range(2, 11), n=range(3, 11))[3, 5]
    Fraction(23, 108)
    """
    with limits.Meter(limit):
        style, digits = checked_style(style, digits)
        if isinstance(questions, Iterator):
            questions = list(questions)  # They are read twice.
        trimmings = trimmings_among(questions, ranges)
        contents = contents_of(questions, ranges, show, method, depth, (), CellNeeds.of_style(style, digits), trimmings)
        return styled_table(contents, style, digits, caption)
