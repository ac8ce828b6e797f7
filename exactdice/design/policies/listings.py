"""The mean of each option in each state, as fractions or as figures that bounds prove."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactdice.algebra.intervals import Interval
from exactdice.design.policies.ranges import cell
from exactdice.design.policies.summaries import Policy
from exactdice.design.tables import check_measure, checked_style
from exactdice.engine.bounds import proved
from exactdice.engine.games.decisions import Made
from exactdice.output import numbers
from exactdice.output.document import Figure, Grid
from exactdice.output.proved_answers import in_digits
from exactdice.output.shown import Layout
from exactdice.output.tables import is_rounded, styled

_STATES_AT_ONCE = 5000
_LONGEST_MEAN = 24  # Digits.
_LONGEST_IN_FILE = 100
_DIGITS_OF_BOUNDS = 17
_DIGITS_A_REFINEMENT = 10


def made_in(policy: Policy) -> Iterator[Made]:
    table, rows = policy.table, policy.rows
    for start in range(0, len(rows), _STATES_AT_ONCE):
        yield from table.made(rows[start : start + _STATES_AT_ONCE])


def _is_written_out(value: Fraction, layout: Layout) -> bool:
    """Even in a file, the usual report has no room for a fraction of several lines."""
    return layout.full or (layout.whole_numbers and value.denominator < 10**_LONGEST_IN_FILE)


def _mark(made: Made, place: int) -> str:
    if place not in made.best:
        return ""
    if not made.is_settled:
        return "unsettled"
    return "best" if place == made.best[0] else "as good"


def _within(bounds: Interval, printed: Callable[[Fraction], str]) -> Figure:
    """What the exact value would print, or else what each end does."""
    if bounds.is_exact or not proved.open_steps(printed, bounds):
        return Figure(printed(bounds.low))
    return Figure(f"{printed(bounds.low)} to {printed(bounds.high)}")


class Listing(NamedTuple):
    """How means are written. Without a style they are fractions beside rounded figures."""

    style: str | None
    digits: int | None
    measure: str  # Of the question.
    is_bounded: bool = False

    @classmethod
    def checked(cls, style: str | None, digits: int | None, measure: str) -> "Listing":
        if style is None and digits is None:
            return cls(None, None, measure)
        style, places = checked_style(style or "decimal", digits)
        check_measure(measure, style)
        return cls(style, places, measure)

    @property
    def may_round(self) -> bool:
        return self.style is None or is_rounded(self.style, self.digits)

    @property
    def most_refinements(self) -> int:
        return 1 + (self.digits or 0) // _DIGITS_A_REFINEMENT

    def _rounded(self, is_chance: bool, value: Fraction) -> str:
        if self.style:
            style = self.style if is_chance or not self.may_round else "decimal"
            return styled(value, style, self.digits, is_chance, dash=False)
        if is_chance:
            return numbers.share(value.numerator, value.denominator, 2, True)
        return numbers.decimal(value, 4)

    def value_figure(self, value: proved.Value) -> str:
        printed = partial(self._rounded, self.measure == "probability") if self.style else in_digits
        try:
            return proved.figure(value, printed)
        except proved.UnsettledError as error:
            return _within(error.bounds, printed)

    def value_text(self, value: proved.Value, layout: Layout) -> str:
        if self.style:
            return self.value_figure(value)
        if isinstance(value, proved.Proved):
            return f"about {self.value_figure(value)}"
        return numbers.with_decimal(value, _is_written_out(value, layout))

    def ends(self, mean: Interval) -> tuple[str, str]:
        """As decimals, rounded outwards."""
        return mean.in_decimals(_DIGITS_OF_BOUNDS + (self.digits or 0))

    def is_proved(self, policy: Policy) -> bool:
        """Whether each mean has one figure."""
        printed = partial(self._rounded, policy.table.choice.is_event)
        return not any(proved.open_steps(printed, mean) for made in made_in(policy) for mean in made.means)

    def grid(self, policy: Policy, caption: str, layout: Layout, with_states: bool) -> Grid:
        names = policy.table.names if with_states else ()
        printed = partial(self._rounded, policy.table.choice.is_event)
        has_fractions = not self.is_bounded and not self.style
        rows = []
        for made in made_in(policy):
            state = [cell(value, value) for value in made.values[: len(names)]]
            for place, (offer, mean) in enumerate(zip(made.offers, made.means)):
                rows.append([*state, offer.name, _mark(made, place), _within(mean, printed)])
                if has_fractions:
                    rows[-1].append(
                        Figure(numbers.exact_text(mean.low, _is_written_out(mean.low, layout), _LONGEST_MEAN))
                    )
        header = [*names, "option", "choice", *["rounded"] * has_fractions, policy.measure]
        return Grid(header, rows, caption, flush_left=(len(names), len(names) + 1))
