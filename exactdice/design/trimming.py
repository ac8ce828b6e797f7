"""What makes a table fit to print: named headings, folded tails, a row of means, and no row that is certain."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number, exact, written
from exactdice.engine.bounds.proved import UnsettledError, Value, compared
from exactdice.errors import DiceError, did_you_mean
from exactdice.output.tables import MEAN, Contents, SummaryKey


class Fold(NamedTuple):
    """The outcomes up to `low` are one row, and so are those from `high` up."""

    low: Number | None
    high: Number | None


class Trimmings(NamedTuple):
    """The options as the user gave them. Each is checked where it is used."""

    headings: Any = None
    fold: Any = None
    with_mean: Any = False
    skip_certain: Any = False


def fold_of(given: Any) -> Fold | None:
    """From `6`, `6+`, `2..6`, `2..` or a pair.

    >>> fold_of("6+"), fold_of("2..")
    (Fold(low=None, high=6), Fold(low=2, high=None))
    """
    if given is None:
        return None
    if isinstance(given, str):
        lower, _, upper = given.removesuffix("+").rpartition("..")
    elif isinstance(given, tuple | list) and len(given) == 2:
        lower, upper = given
    else:
        lower, upper = "", given
    low, high = _fold_point(lower), _fold_point(upper)
    is_empty = low is None and high is None
    if is_empty or (low is not None and high is not None and low >= high):
        raise DiceError("to fold tails, give the upper one as 6, both as 2..6, or the lower one as 2..")
    return Fold(low, high)


def _fold_point(given: Any) -> Number | None:
    return None if given in (None, "") else exact(given, "where a tail is folded")


def tail_keys(fold: Fold) -> tuple[list[SummaryKey], list[SummaryKey]]:
    """The keys of the rows that come before the outcomes, and of those that come after. Each has one at most."""
    before = [] if fold.low is None else [SummaryKey(f"{written(fold.low)} or less")]
    after = [] if fold.high is None else [SummaryKey(f"{written(fold.high)}+")]
    return before, after


def _is_certain(row: Sequence[Value]) -> bool:
    try:
        return all(compared(value, 1) == 0 for value in row)
    except UnsettledError:
        return False


def without_certain(contents: Contents) -> Contents:
    rows_with_keys = enumerate(zip(contents.values, contents.rows.keys))
    kept = [place for place, (row, key) in rows_with_keys if key is MEAN or not _is_certain(row)]
    if contents.measure != "probability" or not kept:
        raise DiceError("only rows of chances can be left out for being certain, and some row must be left")

    def kept_of(items: Sequence[Any]) -> list[Any]:
        return [items[place] for place in kept]

    rows = contents.rows._replace(keys=kept_of(contents.rows.keys))
    return contents._replace(
        rows=rows, values=kept_of(contents.values), totals=contents.totals and kept_of(contents.totals)
    )


def with_means(contents: Contents, means: Sequence[Value]) -> Contents:
    rows = contents.rows._replace(keys=[*contents.rows.keys, MEAN])
    totals = contents.totals and [*contents.totals, [1] * len(means)]
    return contents._replace(rows=rows, values=[*contents.values, means], totals=totals, mean_keys=frozenset([MEAN]))


def with_headings(contents: Contents, headings: Any) -> Contents:
    if not isinstance(headings, Mapping):
        raise DiceError("headings are a mapping from the old to the new, such as {'outcome': 'Wounds'}")
    known = [contents.show.replace("-", " ")] if contents.show != "exactly" else []
    for axis in (contents.rows, contents.columns):
        known += [axis.name, *[key for key in axis.keys if axis.kind in ("label", "value") or type(key) is SummaryKey]]
    known = list(filter(None, known))
    for old in headings:
        if old not in known:
            raise DiceError(
                f"this table has no heading `{old}`; {did_you_mean(str(old), known) or 'it has ' + ', '.join(known)}"
            )
    return contents._replace(headings={old: str(new) for old, new in headings.items()})
