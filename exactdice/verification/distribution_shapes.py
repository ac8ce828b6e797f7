"""A distribution in any of the shapes that programs give one, as pairs of an outcome and a figure."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sized
from contextlib import suppress
from fractions import Fraction
from typing import Any

from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import int_if_whole
from exactdice.algebra.symbols import Symbols
from exactdice.api.distributions import Distribution
from exactdice.output.answers import is_numeric
from exactdice.verification.floats import rational_in
from exactdice.verification.judging import AT_LEAST, AT_MOST


def unlisted(truth: Distribution, listed: Iterable[Any], is_partial: bool = False) -> list[Any]:
    """The possible outcomes that a list lacks. Where they are endless, only those up to the list's end count.

    The same holds where bounds have found them, since those may be the first of endlessly many.

    >>> unlisted(Distribution({1: 1, 2: 1, 3: 1}), [2, 4])
    [1, 3]
    """
    known, law = set(listed), truth._law
    numbers = [outcome for outcome in known if isinstance(outcome, int | Fraction)] or [0]
    if is_partial and is_numeric(law):
        last = max(numbers)
        return [outcome for outcome in truth if outcome not in known and outcome < last]
    if isinstance(law, Counts):
        return [outcome for outcome in truth if outcome not in known]
    # An end that is a float is infinite.
    low = min(numbers) if isinstance(law.low, float) else law.low
    high = max(numbers) if isinstance(law.high, float) else law.high
    return [outcome for outcome, _ in law.window(low, high) if outcome not in known]


def listed_ways(truth: Distribution) -> Mapping[Any, int]:
    """The ways of each outcome; of an endless distribution, those that its listing shows."""
    if isinstance(truth._law, Counts):
        return truth._law.ways
    return listing(truth._law).ways


def outcome_of(key: Any, labels: Collection[str]) -> Any:
    """A string is a label if the question has that label, and else a number if it reads as one."""
    if isinstance(key, tuple | list):
        return tuple(outcome_of(member, labels) for member in key)
    if isinstance(key, Symbols) or (isinstance(key, str) and key in labels):
        return key
    with suppress(ValueError):
        return int_if_whole(rational_in(key)[0])
    return str(key)


def _of_scipy(frozen: Any, truth: Distribution, tail: str, log: bool) -> dict[Any, Any]:
    """It is asked for every outcome that it should have; the total shows whether it has others."""
    name = {"": "pmf", AT_MOST: "cdf", AT_LEAST: "sf" if hasattr(frozen, "sf") else "ccdf"}[tail]
    function = getattr(frozen, f"log{name}" if log else name)
    outcomes = list(listed_ways(truth))
    # Its `sf` is the chance of more than a value.
    return dict(zip(outcomes, function([float(outcome) - (tail == AT_LEAST) for outcome in outcomes])))


def is_continuous(subject: Any) -> bool:
    """SciPy's newer classes all have both a `pdf` and a `pmf`."""
    kind = subject if isinstance(subject, type) else type(subject)
    return hasattr(subject, "pdf") and "DiscreteDistribution" not in [base.__name__ for base in kind.__mro__]


def quantile_of(result: Any, level: Any) -> Any:
    """The result itself, unless it is a SciPy distribution."""
    inverse = getattr(result, "ppf", None) or getattr(result, "icdf", None)
    return inverse(float(level)) if inverse else result


def evaluated(result: Any, truth: Distribution, tail: str, log: bool) -> Any:
    """A result with nothing left to run."""
    if hasattr(result, "pmf") and hasattr(result, "cdf"):
        return _of_scipy(result, truth, tail, log)
    return list(result) if isinstance(result, Iterator) else result


def _is_row(item: Any) -> bool:
    return isinstance(item, Sized) and not isinstance(item, str) and getattr(item, "ndim", 1) == 1


def _are_columns(items: list[Any], truth: Distribution) -> bool:
    """Whether two sequences are the values and their probabilities."""
    if len(items) != 2 or len(items[0]) != len(items[1]):
        return False
    if len(items[0]) != 2:
        return True
    # Two of length 2 are pairs if each starts with a possible outcome.
    return not all(truth[outcome_of(row[0], ())] for row in items if not isinstance(row[0], str))


def _first_outcome(items: list[Any], truth: Distribution, are_masses: bool) -> int:
    """A list counts from outcome 0, unless it cannot: then it starts at the lowest outcome."""
    law = truth._law
    if not is_numeric(law):
        return 0
    low, high = (min(law.ways), max(law.ways)) if isinstance(law, Counts) else (law.low, law.high)
    if type(low) is not int or not items:
        return 0
    if low < 0:
        return low
    if isinstance(high, float):
        # An endless list has no telling length, but one from 0 opens with the chance of an impossible outcome.
        return low if are_masses and items[0] != 0 else 0
    return low if len(items) == high - low + 1 else 0


def pairs_in(result: Any, truth: Distribution, are_masses: bool, notes: list[str]) -> Iterable[tuple[Any, Any]]:
    """Each outcome with its figure. A TypeError or ValueError means that the result is no distribution.

    `are_masses` says that the figures are the chances themselves, and not running totals or logarithms.

    >>> list(pairs_in([0.25, 0.75], Distribution({1: 1, 2: 3}), True, notes=[]))
    [(1, 0.25), (2, 0.75)]
    """
    if hasattr(result, "items"):
        return list(result.items())
    items = list(result)
    if all(map(_is_row, items)):
        return zip(*items) if _are_columns(items, truth) else [(key, value) for key, value in items]
    first = _first_outcome(items, truth, are_masses)
    if first:
        notes.append("The list is read as starting at the lowest outcome.")
    return enumerate(items, first)
