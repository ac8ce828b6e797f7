"""Questions over ranges of their parameters, or side by side."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.quantiles import any_label, arranged, in_order, listing
from exactdice.algebra.rationals import fraction, whole
from exactdice.api.distributions import Distribution, from_law, ordered
from exactdice.api.spans import Span, is_span, points_of, values_of, without_supplies
from exactdice.design.called import Called, called
from exactdice.design.trimming import Fold, Trimmings, fold_of, tail_keys, with_headings, with_means, without_certain
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point, laws_at, point_text, values_at, ways_in_all
from exactdice.errors import DiceError, did_you_mean
from exactdice.language.parsing import parse
from exactdice.language.question import Question
from exactdice.output.answers import Asked, is_numeric
from exactdice.output.numbers import STYLES
from exactdice.output.outcomes import gives_lists
from exactdice.output.tables import REMAINDER, SHOWS, Axis, Contents, Table

# Prices, in seconds unless the name or the comment says otherwise.
_TABLE_CELL_FOUND = 3e-6

Item = str | Distribution | Callable[..., Any]
Items = Item | Mapping[str, Item] | Iterable[Item]
Source = Question | Distribution | Callable[..., Any]


def _labelled(items: Items, names: Mapping[str, object]) -> dict[str, Source]:
    pairs: list[tuple[str, Any]]
    if isinstance(items, Mapping) and not isinstance(items, Distribution):
        pairs = [(str(label), item) for label, item in items.items()]
    else:
        listed = list(items) if isinstance(items, Iterable) and not isinstance(items, str | Distribution) else [items]
        pairs = [(_label(item, place), item) for place, item in enumerate(listed, 1)]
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


def _own(question: Question, point: Point) -> Point:
    return {name: value for name, value in point.items() if name in question.parameters}


def _one_of(word: str, choices: Sequence[str], what: str) -> str:
    spelt = "-".join(str(word).lower().replace("_", " ").split()).replace("1-in-n", "one-in").replace("1-in", "one-in")
    if spelt not in choices:
        raise DiceError(f"there is no {what} `{word}`; {did_you_mean(spelt, choices) or 'use ' + ', '.join(choices)}")
    return spelt


class _Case(NamedTuple):
    """One question at one point."""

    label: str
    place: int  # Among the points.


class _Request(NamedTuple):
    items: dict[str, Question | Distribution | Called]
    spans: list[Axis]
    points: list[dict[str, Any]]
    asked: list[tuple[str, Asked | None]]
    method: str | None
    depth: int | None
    style: str

    def ways_in_all(self, case: _Case) -> int:
        item = self.items[case.label]
        if isinstance(item, Called):
            return 1
        if isinstance(item, Distribution):
            return int(item._law.total) if isinstance(item._law, Counts) else 1
        return ways_in_all(item, _own(item, self.points[case.place]), self.depth)

    def of_values(self, questions: Mapping[str, Question | Called]) -> Contents:
        asks = {question.ask for question in questions.values()}
        measure, amounts = "value", frozenset[str]()
        if len(asks) == 1:
            (measure,) = asks
        elif "probability" in asks and self.style not in ("fraction", "decimal"):
            measure = "probability"
            amounts = frozenset([label for label, question in questions.items() if question.ask != measure])
        labels = list(questions)
        # The ranges come first, then the questions. The cells are the cases in that order, row by row.
        axes = list(self.spans)
        if len(labels) > 1 or not axes:
            axes.append(Axis("question", labels, "label"))
        if len(axes) > 2:
            raise DiceError("a table has room for two ranges, or for one beside several questions; fix the others")
        if len(axes) == 1:
            axes.append(Axis("", [measure], "value"))
        rows, columns = axes
        found = {
            label: question.results
            if isinstance(question, Called)
            else values_at(question, [_own(question, point) for point in self.points], self.method, self.depth)
            for label, question in questions.items()
        }
        cases = [_Case(label, place) for place in range(len(self.points)) for label in labels]
        width = len(columns.keys)
        grid = [cases[start : start + width] for start in range(0, len(cases), width)]
        values = [[found[case.label][case.place] for case in row] for row in grid]
        totals = None
        if self.style == "ways" and measure == "probability":
            totals = [[self.ways_in_all(case) for case in row] for row in grid]
        return Contents(self.asked, rows, columns, values, measure, totals=totals, amounts=amounts)

    def laws(self) -> dict[_Case, Law]:
        """A law for each column. A question that the range does not touch has only one."""
        laws: dict[_Case, Law] = {}
        for label, item in self.items.items():
            if isinstance(item, Distribution):
                laws[_Case(label, 0)] = item._law
                continue
            if isinstance(item, Called):
                laws |= {_Case(label, place): found._law for place, found in enumerate(item.results)}
                continue
            varies = any(span.name in item.parameters for span in self.spans)
            points = self.points if varies else self.points[:1]
            found = laws_at(item, [_own(item, point) for point in points], self.method, self.depth)
            laws |= {_Case(label, place): law for place, law in enumerate(found)}
        return laws

    def headings(self, cases: Sequence[_Case]) -> Axis:
        if len(self.items) == 1:
            return self.spans[0] if self.spans else Axis("", ["probability"], "value")
        varied = {case.label for case in cases if case.place > 0}
        keys = []
        for label, place in cases:
            point = {span.name: self.points[place][span.name] for span in self.spans}
            keys.append(f"{label}, {point_text(point)}" if label in varied else label)
        return Axis("question", keys, "label")

    def outcomes(self, laws: Iterable[Law]) -> list[Any]:
        """Those of all the laws, in order."""
        found = {outcome: 1 for law in laws for outcome in listing(law).ways}
        if not any_label(found):
            return in_order(Counts(found, 1))
        labels = [label for _, asked in self.asked if asked for label in asked.question.labels]
        return arranged(found, list(dict.fromkeys(labels)))

    def has_lists(self, laws: Iterable[Law]) -> bool:
        """Whether the outcomes are patterns or rolls, beside which only other tuples can stand."""
        items = [item.results[0] if isinstance(item, Called) else item for item in self.items.values()]
        if not any(item._origin.lists if isinstance(item, Distribution) else gives_lists(item) for item in items):
            return False
        if any(map(is_numeric, laws)):
            raise DiceError("numbers and patterns cannot share one table")
        return True

    def of_distributions(self, show: str, trimmings: Trimmings) -> Contents:
        if len(self.spans) > 1:
            raise DiceError("a table of distributions has room for one range; for two, ask an event or a mean")
        laws = self.laws()
        outcomes = self.outcomes(laws.values())
        limits.check(len(outcomes) * len(laws), limits.CELLS, "cells")
        endless = any(isinstance(law, Endless) for law in laws.values())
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
        if (fold or trimmings.with_mean) and not all(map(is_numeric, laws.values())):
            raise DiceError("only outcomes that are numbers have a mean, or tails to fold")
        if fold:
            outcomes, columns = _folded(list(laws.values()), outcomes, show, fold)
            endless = endless and (show != "exactly" or any(sum(column) != 1 for column in columns))
        else:
            columns = [_column(law, outcomes, show) for law in laws.values()]
        if endless and show == "exactly":
            outcomes = [*outcomes, REMAINDER]
            columns = [[*column, 1 - sum(column, Fraction(0))] for column in columns]
        totals = None
        if self.style == "ways":
            totals = [[self.ways_in_all(case) for case in laws]] * len(outcomes)
        down, across = Axis("outcome", outcomes, "outcome", lists), self.headings(list(laws))
        contents = Contents(self.asked, down, across, list(zip(*columns)), "probability", show, endless, totals)
        return with_means(contents, [law.moments()[0] for law in laws.values()]) if trimmings.with_mean else contents


def _folded(
    laws: Sequence[Law], outcomes: Sequence[Any], show: str, fold: Fold
) -> tuple[list[Any], list[list[Fraction]]]:
    """A row of at least or at most already counts a tail, so there the rows past the folds are just left out."""
    low, high = -inf if fold.low is None else fold.low, inf if fold.high is None else fold.high
    if show != "exactly":
        kept = [outcome for outcome in outcomes if low <= outcome <= high] or [max(low, min(high, outcomes[0]))]
        return kept, [_column(law, kept, show) for law in laws]
    kept = [outcome for outcome in outcomes if low < outcome < high]
    below, above = tail_keys(fold)
    columns = []
    for law in laws:
        whole = from_law(law)
        ends = [whole.at_most(low) for _ in below], [whole.at_least(high) for _ in above]
        columns.append([*ends[0], *(_column(law, kept, show) if kept else []), *ends[1]])
    return [*below, *kept, *above], columns


def _column(law: Law, outcomes: Sequence[Any], show: str) -> list[Fraction]:
    if isinstance(law, Endless):
        if show == "at-least":
            return [law.beyond(outcome, False) for outcome in outcomes]
        if show == "at-most":
            return [1 - law.beyond(outcome, True) for outcome in outcomes]
        numbers = [outcome for outcome in outcomes if isinstance(outcome, int | Fraction)]
        chances = dict(law.window(numbers[0], numbers[-1]))
        return [fraction(chances.get(outcome, 0)) for outcome in outcomes]
    limits.spend(len(outcomes) * (_TABLE_CELL_FOUND + limits.reducing(law.bits)))
    ways = law.ways
    if show != "exactly":
        every = sorted({*ways, *outcomes}, reverse=show == "at-least")
        ways = dict(zip(every, accumulate([ways.get(outcome, 0) for outcome in every])))
    return [fraction(ways.get(outcome, 0), law.total) for outcome in outcomes]


def contents_of(
    questions: Items,
    ranges: Mapping[str, Span],
    show: str,
    method: str | None,
    depth: int | None,
    axes: Sequence[str] = (),
    style: str = "fraction",
    trimmings: Trimmings | None = None,
) -> Contents:
    """The exact values. A parameter in `axes` has an axis even if it has one value."""
    trimmings = trimmings or Trimmings()
    contents = _untrimmed(questions, ranges, show, method, depth, axes, style, trimmings)
    if trimmings.skip_certain:
        contents = without_certain(contents)
    return contents if trimmings.headings is None else with_headings(contents, trimmings.headings)


def _untrimmed(
    questions: Items,
    ranges: Mapping[str, Span],
    show: str,
    method: str | None,
    depth: int | None,
    axes: Sequence[str],
    style: str,
    trimmings: Trimmings,
) -> Contents:
    items, show = _labelled(questions, ranges), _one_of(show, SHOWS, "way to show a distribution")
    parsed = {label: item for label, item in items.items() if isinstance(item, Question)}
    ranges = without_supplies(ranges, parsed.values())
    values = {name: values_of(name, given) for name, given in ranges.items()}
    spans = [Axis(name, values[name], "parameter") for name in ranges if is_span(ranges[name]) or name in axes]
    fixed = {name: own[0] for name, own in values.items() if all(span.name != name for span in spans)}
    unused = {name: 0 for name in ranges if all(name not in question.parameters for question in parsed.values())}
    functions = {label: item for label, item in items.items() if callable(item)}
    unused = {} if functions else unused
    if unused and not parsed:
        raise DiceError(f"a Distribution has no parameters, so `{next(iter(unused))}` has no use")
    for question in parsed.values():
        parameter_values(question, {**unused, **_own(question, dict.fromkeys(ranges, 0))})
    depth = checked_depth(depth)
    asked = [
        (k, Asked(q, _own(q, fixed), depth) if isinstance(q, Question) else getattr(q, "_asked", None))
        for k, q in items.items()
    ]
    points = points_of(values)
    limits.check(len(points) * len(items), limits.CELLS, "cells")
    ready = {label: called(item, points, style) if callable(item) else item for label, item in items.items()}
    request = _Request(ready, spans, points, asked, method, depth, style)
    numbers = {
        label: item
        for label, item in ready.items()
        if not isinstance(item, Distribution) and item.ask != "distribution"
    }
    single = list(numbers)
    if not single:
        return request.of_distributions(show, trimmings)
    if trimmings.fold is not None or trimmings.with_mean:
        raise DiceError(
            "only a distribution has tails to fold or a row of means; put `mean(...)` beside an event instead"
        )
    if len(single) < len(items):
        raise DiceError(
            f"`{single[0]}` is one number and another question is a distribution; they cannot share a table"
        )
    if show != "exactly":
        raise DiceError(f"{show} applies to a distribution such as `n d6`; in an event, write `>=` or `<=` instead")
    return request.of_values(numbers)


def checked_style(style: str, digits: int | None) -> tuple[str, int | None]:
    style, digits = _one_of(style, STYLES, "style of cell"), None if digits is None else whole(digits, "the digits")
    limits.check(digits or 0, limits.NUMBER_DIGITS, "digits in a number")
    if digits is not None and style in ("fraction", "ways"):
        raise DiceError(f"a cell written as {style} is exact, so it has no digits; use --as percent or --as decimal")
    return style, digits


def check_measure(measure: str, style: str) -> None:
    if measure != "probability" and style not in ("fraction", "decimal"):
        raise DiceError(
            f"only a probability can be written as {style}; write a mean or a variance as fraction or decimal"
        )


def finished(contents: Contents, style: str, digits: int | None, caption: str | None) -> Table:
    check_measure(contents.measure, style)
    return Table(contents, style, digits, None if caption is None else str(caption))


def trimmings_among(questions: Items, keywords: dict[str, Any]) -> Trimmings:
    """Take them out of the keywords, unless a question has a parameter of that name."""
    names = keywords.keys() & Trimmings._fields
    for item in _labelled(questions, keywords).values() if names else ():
        if isinstance(item, Question):
            names -= {*item.parameters, *item.supplies}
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
        questions = list(questions) if isinstance(questions, Iterator) else questions
        trimmings = trimmings_among(questions, ranges)
        return finished(
            contents_of(questions, ranges, show, method, depth, (), style, trimmings), style, digits, caption
        )
