"""One distribution as a column of a table: the chance of exactly, at least or at most each outcome."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import accumulate
from math import inf
from typing import Any

from exactdice import limits
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import fraction
from exactdice.api.distributions import from_law
from exactdice.design.trimming import Fold, tail_keys
from exactdice.engine.bounds.part_laws import PartLaw
from exactdice.engine.bounds.proved import Value, exactly
from exactdice.output.answers import is_numeric

_CELL_WORKED_OUT = 3e-6  # Seconds for one chance, apart from reducing its fraction.


def listed_outcomes(law: Law | PartLaw) -> Iterable[Any]:
    return law.ways if isinstance(law, PartLaw) else listing(law).ways


def has_numbers(law: Law | PartLaw) -> bool:
    return law.is_numeric if isinstance(law, PartLaw) else is_numeric(law)


def mean_of(law: Law | PartLaw) -> Value:
    return law.moment("mean") if isinstance(law, PartLaw) else law.moments()[0]


def column_of(law: Law | PartLaw, outcomes: Sequence[Any], show: str) -> list[Value]:
    """The chances at these outcomes, which need not be those of the law.

    >>> from exactdice.algebra.counts import Counts
    >>> list(map(str, column_of(Counts({1: 1, 3: 3}, 4), [1, 2, 4], "at-least")))
    ['1', '3/4', '0']
    """
    if isinstance(law, PartLaw):
        return law.column(outcomes, show)
    if isinstance(law, Endless):
        if show == "at-least":
            return [law.beyond(outcome, False) for outcome in outcomes]
        if show == "at-most":
            return [1 - law.beyond(outcome, True) for outcome in outcomes]
        numbers = [outcome for outcome in outcomes if isinstance(outcome, int | Fraction)]
        chances = dict(law.window(numbers[0], numbers[-1]))
        return [fraction(chances.get(outcome, 0)) for outcome in outcomes]
    limits.spend(len(outcomes) * (_CELL_WORKED_OUT + limits.reducing(law.bits)))
    ways = law.ways
    if show != "exactly":
        every = sorted({*ways, *outcomes}, reverse=show == "at-least")
        ways = dict(zip(every, accumulate([ways.get(outcome, 0) for outcome in every])))
    return [fraction(ways.get(outcome, 0), law.total) for outcome in outcomes]


def _ends_of(fold: Fold) -> tuple[Any, Any]:
    return -inf if fold.low is None else fold.low, inf if fold.high is None else fold.high


def remainder_of(law: Law | PartLaw, column: Sequence[Value], outcomes: Sequence[Any], fold: Fold | None) -> Value:
    """The chance that a column of single outcomes and folded tails leaves out."""
    if not isinstance(law, PartLaw):
        return 1 - sum(map(exactly, column), Fraction(0))
    if not fold:
        return law.beside(outcomes)
    low, high = _ends_of(fold)
    return law.beside([*outcomes, *[outcome for outcome in law.known.ways if not low < outcome < high]])


def _tail(law: Law | PartLaw, outcome: Any, show: str) -> Value:
    if isinstance(law, PartLaw):
        return law.column([outcome], show)[0]
    return from_law(law).at_least(outcome) if show == "at-least" else from_law(law).at_most(outcome)


def folded_columns(
    laws: Sequence[Law | PartLaw], outcomes: Sequence[Any], show: str, fold: Fold
) -> tuple[list[Any], list[list[Value]]]:
    """The keys of the rows, and a column for each law, with each folded tail as one row."""
    low, high = _ends_of(fold)
    if show != "exactly":
        # A row of at least or at most already counts a tail, so the rows past the folds are just left out.
        kept = [outcome for outcome in outcomes if low <= outcome <= high]
        if not kept:
            kept = [max(low, min(high, outcomes[0]))]
        return kept, [column_of(law, kept, show) for law in laws]
    kept = [outcome for outcome in outcomes if low < outcome < high]
    before, after = tail_keys(fold)
    columns = []
    for law in laws:
        lower_tail = [_tail(law, low, "at-most")] if before else []
        upper_tail = [_tail(law, high, "at-least")] if after else []
        middle = column_of(law, kept, show) if kept else []
        columns.append([*lower_tail, *middle, *upper_tail])
    return [*before, *kept, *after], columns
