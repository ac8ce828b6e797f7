"""The report on a search: how many points were tried, where the failures lie, and the simplest of the worst."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from math import inf, log2
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import written
from exactdice.engine.planning.batch import Point, point_text
from exactdice.errors import AtPointError, DiceError, LimitError
from exactdice.output.answers import Asked
from exactdice.output.document import Block, Paragraph
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.hunting import Hunt, Verdict
from exactdice.verification.judging import Claim, Row, Tolerances, brief
from exactdice.verification.report import Report, where_of

_FINEST_ALLOWANCE = 1024  # A tolerance of 0 is ranked as one ULP over this.


def _bits(size: Fraction) -> float:
    return log2(size.numerator) - log2(size.denominator)


def verdict_on(rules: Tolerances, claim: Claim, row: Row) -> Verdict:
    if row.target is None or row.value is None:
        return Verdict(not row.ok, -inf if row.ok else inf)
    step = row.target if claim.stated.rule == "quantile" else (row.target > 0 if row.target else None)
    if not row.absolute_error:
        return Verdict(not row.ok, -inf if row.ok else 0, step)
    finest = claim.stated.precision.spacing(row.target) / _FINEST_ALLOWANCE
    allowed = max(rules.allowed(claim.stated, row.target), claim.slack, finest)
    return Verdict(not row.ok, _bits(row.absolute_error) - _bits(allowed), step)


def skipping_notes(skipped: Sequence[tuple[Point, DiceError]], judged: int) -> Iterator[str]:
    """On the points that could not be judged. If none could, the reason is an error."""
    slow = [point for point, error in skipped if limits.can_be_raised(error)]
    others = [(point, error) for point, error in skipped if not limits.can_be_raised(error)]
    if not judged and not slow:
        raise others[0][1] if others else DiceError("a range that depends on another is empty at every point tried")
    too_slow = "the exact answer takes more than its share of the work, which --limit N multiplies by N"
    if not judged:
        raise LimitError(f"no point of the search could be judged: {too_slow}; or else narrow the ranges")
    if slow:
        yield f"Not judged: {len(slow):,} of the points, such as {point_text(slow[0])}. There {too_slow}."
    if others:
        point, error = others[0]
        reason = str(error.error if isinstance(error, AtPointError) else error).partition("\n")[0]
        yield f"Not judged: {len(others):,} of the points have no answer. At {point_text(point)}: {reason}."


class HuntReport(Report):
    """`tried` is the number of points. If any fail, `region` has the least and the greatest failing value of each
    parameter, and `simplest` is a row with round parameters that fails about as badly as the `worst`.
    """

    _failures_shown = 8

    def __init__(
        self,
        asked: Asked,
        exact_answers: ExactAnswers,
        rules: Tolerances,
        judged: Sequence[tuple[Claim, Row]],
        notes: Sequence[str],
        hunt: Hunt,
    ) -> None:
        # Of points that are equally far out, the simplest comes first, and so is the worst.
        claims, rows = zip(*sorted(judged, key=lambda pair: hunt.space.cost(dict(pair[1].parameters))))
        super().__init__(asked, exact_answers, rules, claims, notes, rows)
        for name, axis in hunt.space.fixed.items():
            if axis.size == 2 and (axis[0], axis[1]) == (0, 1):
                self._notes.append(f"`{name}` was only 0 or 1. Every double between is 0.0..1.0, or between(0, 1).")
        self.tried, self._is_complete = len(hunt.verdicts), hunt.is_complete
        self._judged, self._failed = len(rows), len(hunt.failures)
        simple = [row for row in self.failures if row.parameters == hunt.simplest]
        self.simplest = max(simple, key=self._badness, default=None if self.ok else self.worst)
        self.region: dict[str, tuple[Any, Any]] = {}
        for name in hunt.space.varying if hunt.failures else ():
            values = [point[name] for point in hunt.failures]
            if not isinstance(values[0], str):
                self.region[name] = min(values), max(values)
        points = [row.parameters for row in rows]
        self._inside = sum(
            all(low <= point[name] <= high for name, (low, high) in self.region.items()) for point in points
        )

    def _verdict(self) -> str:
        if not self.ok:
            return f"FAILED at {self._failed:,} of the {self._judged:,} points that were judged."
        if self._is_complete and self._judged == self.tried:
            return f"OK at all {self.tried:,} points of the ranges."
        return f"No failure was found at {self._judged:,} points. That is no proof: other points may fail."

    def _findings(self) -> Iterator[Block]:
        if not self.simplest:
            return
        row = self.simplest
        size = row.remark if row.relative_error is None else f"off by a relative {brief(row.relative_error)}"
        if where := where_of(row, self._asked):
            yield Paragraph(f"A simple point among the worst is {where}{f': {size}' * bool(size)}.")
        spans = [
            point_text({name: low}) if low == high else f"{written(low)} <= {name} <= {written(high)}"
            for name, (low, high) in self.region.items()
        ]
        if spans:
            yield Paragraph(
                f"The failures that were found lie where {' and '.join(spans)}. "
                f"Of the {self._inside:,} points there, {self._failed:,} fail."
            )

    def _ranked(self) -> list[Row]:
        ranked = super()._ranked()
        if self.simplest and self.simplest not in ranked[: self._failures_shown]:
            ranked.insert(self._failures_shown - 1, self.simplest)
        return ranked

    def _data(self) -> Mapping[str, object]:
        search = {
            "tried": self.tried,
            "simplest": self.simplest and self._full_record(self.simplest),
            "region": {name: list(map(written, ends)) for name, ends in self.region.items()},
        }
        return {**super()._data(), "search": search}
