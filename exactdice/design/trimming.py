"""What makes a table fit to print: named headings, folded tails, a row of means, and no row that is certain."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice.algebra.rationals import Number, exact, written
from exactdice.errors import DiceError, did_you_mean
from exactdice.output.tables import MEAN, Contents, Fixed


class Fold(NamedTuple):
    """The outcomes up to `low` are one row, and so are those from `high` up."""

    low: Number | None
    high: Number | None


class Trimmings(NamedTuple):
    headings: Any = None
    fold: Any = None
    with_mean: Any = False
    skip_certain: Any = False


def fold_of(given: Any) -> Fold | None:
    """From `6`, `6+`, `2..6`, `2..` or a pair."""
    if given is None:
        return None
    ends = given.removesuffix("+").rpartition("..")[::2] if isinstance(given, str) else given
    low, high = ends if isinstance(ends, tuple | list) and len(ends) == 2 else (None, ends)
    found = Fold(*[None if end in (None, "") else exact(end, "where a tail is folded") for end in (low, high)])
    if found == (None, None) or (found.low is not None and found.high is not None and found.low >= found.high):
        raise DiceError("to fold tails, give the upper one as 6, both as 2..6, or the lower one as 2..")
    return found


def tail_keys(fold: Fold) -> tuple[list[Fixed], list[Fixed]]:
    low = [] if fold.low is None else [Fixed(f"{written(fold.low)} or less")]
    return low, [] if fold.high is None else [Fixed(f"{written(fold.high)}+")]


def without_certain(contents: Contents) -> Contents:
    kept = [place for place, row in enumerate(contents.values) if set(row) != {1} or contents.rows.keys[place] is MEAN]
    if contents.measure != "probability" or not kept:
        raise DiceError("only rows of chances can be left out for being certain, and some row must be left")

    def of(rows: Sequence[Any]) -> list[Any]:
        return [rows[place] for place in kept]

    rows = contents.rows._replace(keys=of(contents.rows.keys))
    return contents._replace(rows=rows, values=of(contents.values), totals=contents.totals and of(contents.totals))


def with_means(contents: Contents, means: Sequence[Fraction]) -> Contents:
    rows = contents.rows._replace(keys=[*contents.rows.keys, MEAN])
    totals = contents.totals and [*contents.totals, [1] * len(means)]
    return contents._replace(rows=rows, values=[*contents.values, means], totals=totals, amounts=frozenset([MEAN]))


def with_headings(contents: Contents, headings: Any) -> Contents:
    if not isinstance(headings, Mapping):
        raise DiceError("headings are a mapping from the old to the new, such as {'outcome': 'Wounds'}")
    known = [contents.show.replace("-", " ")] if contents.show != "exactly" else []
    for axis in (contents.rows, contents.columns):
        known += [axis.name, *[key for key in axis.keys if axis.kind in ("label", "value") or type(key) is Fixed]]
    known = list(filter(None, known))
    for old in headings:
        if old not in known:
            raise DiceError(
                f"this table has no heading `{old}`; {did_you_mean(str(old), known) or 'it has ' + ', '.join(known)}"
            )
    return contents._replace(headings={old: str(new) for old, new in headings.items()})
