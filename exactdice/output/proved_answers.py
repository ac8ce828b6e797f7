"""The answer to one question whose fractions are out of reach, in digits that bounds have proved."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial

from exactdice.algebra.laws import Law
from exactdice.algebra.quantiles import any_label
from exactdice.algebra.rationals import written
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import (
    Proved,
    UnsettledError,
    Value,
    bounds_of,
    exactly,
    figure,
    is_exact,
    to_digits,
)
from exactdice.errors import AtPointError, DiceError, NoExactMethodError
from exactdice.output import numbers
from exactdice.output.answers import Asked, DistributionAnswer, ValueAnswer
from exactdice.output.document import Bar, Block, Fields, Figure, Grid, Paragraph, abridged
from exactdice.output.outcomes import gives_lists, outcome_cell
from exactdice.output.shown import Layout, Shown, in_text

METHOD = "bounds"
REPORT_PLACES = 12  # Six digits of a chance of one in a million.
UNSETTLED_NOTE = Paragraph("A figure that bounds do not settle is given as a range.")
_MOST_ROWS = 120  # On a screen.
_BAR_EIGHTHS = 192
_DRAWN_DIGITS = 5
_UNSEEN = Fraction(1, 1000)
_ADVICE = ("; to raise the limit", "; --limit", "; if they grow", "; ask a smaller", "; its mean and", "\n")


class Unsettled(Figure):
    """The figures of both bounds."""


def figure_or_range(value: Value, printed: Callable[[Fraction], str], flat: Fraction = Fraction(0)) -> Figure:
    try:
        return Figure(figure(value, printed, flat=flat))
    except UnsettledError as error:
        low, high = map(printed, error.bounds)
        if low == high:
            low, high = error.bounds.in_decimals(2 * numbers.PROVED_DIGITS)
        return Unsettled(f"{low} to {high}")


def in_digits(value: Fraction, digits: int = numbers.PROVED_DIGITS) -> Figure:
    return Figure(numbers.significant(value, digits))


def settled_digits(value: Value) -> Figure:
    """Six significant digits, or as many as are settled."""
    for digits in range(numbers.PROVED_DIGITS, 1, -1):
        with suppress(UnsettledError):
            return figure(value, partial(in_digits, digits=digits))
    return Unsettled(" to ".join(bounds_of(value).in_decimals(2)))


def height_of(value: Value) -> Fraction:
    """For drawing: no eye can tell it from the value."""
    if not isinstance(value, Proved):
        return value
    try:
        return to_digits(value, _DRAWN_DIGITS).low
    except UnsettledError:
        if value.bounds.width > _UNSEEN:
            raise
        return value.bounds.low
    finally:
        value.rest()


def bounds_data(value: Value) -> list[str]:
    return list(map(written, bounds_of(value)))


def _cause(refusal: DiceError | None) -> str:
    """A refusal without its advice."""
    if isinstance(refusal, AtPointError):
        return _cause(refusal.error)
    if isinstance(refusal, NoExactMethodError):
        return f"there is no exact method for {refusal.subject}"
    cause = str(refusal or "it was not worked out")
    for advice in _ADVICE:
        cause, _, _ = cause.partition(advice)
    return cause


def proof_note(refusal: DiceError | None) -> Paragraph:
    return Paragraph(f"These digits are proved by bounds, and there is no fraction: {_cause(refusal)}.")


class ProvedAnswer(Shown):
    """A probability, mean or variance."""

    def __init__(self, asked: Asked, value: Proved) -> None:
        self.asked, self.value = asked, value

    @cached_property
    def digits(self) -> Figure:
        return figure(self.value, in_digits)

    def _blocks(self, layout: Layout) -> list[Block]:
        ask = self.asked.question.measure
        pairs = [(ask, f"about {self.digits}")]
        if ask == "probability":
            try:
                percent = figure(self.value, numbers.percent)
            except UnsettledError:
                percent = figure_or_range(self.value, _percent, numbers.flat_ends(2))
            pairs.append(("percent", percent))
        return [*self.asked.blocks(), Fields([*pairs, ("method", METHOD)]), proof_note(self.value.refusal)]

    def _inline(self, layout: Layout) -> str:
        return in_text(self.digits, layout)

    def data_with(self, figure: Figure) -> Mapping[str, object]:
        return {**self.asked.data(), "method": METHOD, "bounds": bounds_data(self.value), "figure": figure}

    def _data(self) -> Mapping[str, object]:
        return self.data_with(self.digits)

    def _rows(self) -> Iterable[Sequence[str]]:
        return [["query", "reading", "figure"], [self.asked.question.text, self.asked.reading, self.digits]]


def value_answer(asked: Asked, method: str, value: Value) -> ValueAnswer | ProvedAnswer:
    if not isinstance(value, Proved):
        return ValueAnswer(asked, method, value)
    return ValueAnswer(asked, METHOD, exactly(value)) if is_exact(value) else ProvedAnswer(asked, value)


def reported(asked: Asked, method: str, value: Value) -> ValueAnswer | ProvedAnswer:
    """With the digits of the usual report settled, which may take the fraction after all."""
    if isinstance(value, Proved):
        figure(value, in_digits)
    return value_answer(asked, method, value)


def _percent(chance: Fraction) -> str:
    return numbers.share(chance.numerator, chance.denominator, 2, True)


def _deviation(variance: Fraction) -> str:
    return numbers.square_root(max(variance, Fraction(0)))  # Its bounds may reach below 0.


class PartDistributionAnswer(Shown):
    """The outcomes that bounds know of."""

    def __init__(self, asked: Asked, law: PartLaw) -> None:
        self.asked, self.law = asked, law
        self.chances = law.column(law.ways, "exactly")
        self.remainder = law.beside(law.ways)
        self.moments: dict[str, Value] = {}
        for ask in ("mean", "variance") if law.is_numeric else ():
            try:
                self.moments[ask] = law.moment(ask)
            except DiceError:
                break  # Without a mean there is no variance.

    def _outcomes(self) -> list[str]:
        return [outcome_cell(outcome, gives_lists(self.asked.question)) for outcome in self.law.ways]

    def _grid(self, layout: Layout) -> Grid:
        law, most = self.law, max(self.law.ways.values())
        columns: dict[str, Sequence[str]] = {
            "outcome": self._outcomes(),
            "probability": list(map(settled_digits, self.chances)),
            "exactly": [figure_or_range(chance, _percent) for chance in self.chances],
        }
        if law.is_numeric or (gives_lists(self.asked.question) and not any_label(law.ways)):
            columns["at least"] = [figure_or_range(tail, _percent) for tail in law.column(law.ways, "at-least")]
        columns[""] = [Bar("#" * int((2 * _BAR_EIGHTHS * ways + most) // (2 * most))) for ways in law.ways.values()]
        rows = list(zip(*columns.values()))
        return Grid(list(columns), rows if layout.whole_tables else abridged(rows, _MOST_ROWS))

    def _moment_fields(self, layout: Layout) -> list[tuple[str, str]]:
        pairs = []
        for ask in ("mean", "variance") if self.law.is_numeric else ():
            moment = self.moments.get(ask)
            if moment is None:
                pairs.append(
                    (ask, "left out, because neither its fraction nor bounds came within a share of the limits")
                )
            elif isinstance(moment, Fraction):
                pairs.append((ask, numbers.with_decimal(moment, layout.full)))
            else:
                pairs.append((ask, f"about {settled_digits(moment)}"))
        if "variance" in self.moments:
            root = figure_or_range(self.moments["variance"], _deviation)
            pairs.append(("standard deviation", f"about {root}"))
        return pairs

    def _blocks(self, layout: Layout) -> list[Block]:
        grid = self._grid(layout)
        _, most_left_out = bounds_of(self.remainder).in_decimals(2)
        pairs = [("remainder", f"at most {most_left_out} for any outcomes not listed")] if self.remainder else []
        pairs += [*self._moment_fields(layout), ("method", METHOD)]
        notes = [proof_note(self.law.refusal)]
        if any(isinstance(cell, Unsettled) for row in grid.rows for cell in row):
            notes.append(UNSETTLED_NOTE)
        return [*self.asked.blocks(), grid, Fields(pairs), *notes]

    def _data(self) -> Mapping[str, object]:
        outcomes = list(map(numbers.outcome_text, self.law.ways))
        return {
            **self.asked.data(),
            "method": METHOD,
            "figures": list(map(list, zip(outcomes, map(settled_digits, self.chances)))),
            "bounds": {
                "distribution": list(map(list, zip(outcomes, map(bounds_data, self.chances)))),
                "remainder": bounds_data(self.remainder),
                **{ask: bounds_data(moment) for ask, moment in self.moments.items()},
            },
        }

    def _rows(self) -> Iterable[Sequence[str]]:
        rows = zip([*self._outcomes(), "remainder"], map(settled_digits, [*self.chances, self.remainder]))
        return [["outcome", "figure"], *rows]


def distribution_answer(asked: Asked, method: str, law: Law | PartLaw) -> DistributionAnswer | PartDistributionAnswer:
    if isinstance(law, PartLaw):
        return PartDistributionAnswer(asked, law)
    return DistributionAnswer(asked, method, law)
