"""The verdict on a set of figures."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import isfinite
from typing import TYPE_CHECKING

from exactdice import costs, limits
from exactdice.algebra.rationals import DECIMAL, written
from exactdice.engine.bounds.proved import Proved, bounds_of, is_exact
from exactdice.engine.planning.batch import point_text
from exactdice.output.answers import Asked
from exactdice.output.document import Block, Figure, Grid, Lazy, Paragraph, left_out
from exactdice.output.numbers import outcome_text, shortened, significant
from exactdice.output.outcomes import gives_lists, outcome_cell, structure_of
from exactdice.output.proved_answers import figure_or_range
from exactdice.output.shown import Layout, Shown
from exactdice.verification.bounded_rows import digits_shown, judged
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.floats import DOUBLE
from exactdice.verification.judging import TOTAL, Claim, Row, Tolerances, brief, price_of_judging
from exactdice.verification.near_questions import near_question

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PASSES = 3  # The rows that a short report shows if all are right.
_BEYOND_ANY_ERROR = Fraction(10**400)  # Stands for the relative error of a figure whose exact value is 0, or all but.


def _telling_error(rules: Tolerances, row: Row) -> Fraction | None:
    """The kind of error that the tolerance is in."""
    if rules.chosen and rules.rel is None:
        return row.absolute_error if rules.ulps is None else row.ulps
    if row.remark.startswith("underflow") and row.ulps is not None:
        return row.ulps * DOUBLE.spacing(Fraction(1))  # As the tolerance is, this is of the smallest normal float.
    if row.relative_error is None and row.absolute_error:
        return _BEYOND_ANY_ERROR
    return row.relative_error


def _badness(rules: Tolerances, row: Row) -> tuple[bool, bool, Fraction | float]:
    """Wrong rows sort above right ones, and among them those without a number come highest."""
    size: Fraction | float
    if row.p_value is not None:
        size = -row.p_value
    elif row.ok and row.remark:
        # Underflow that passes is the best that a float can do, however large its relative error.
        size = 0
    else:
        size = _telling_error(rules, row) or 0
    return not row.ok, row.value is None, size


def where_of(row: Row, asked: Asked) -> str:
    parts = [point_text({name: value for name, value in row.parameters.items() if name not in asked.values})]
    if row.outcome is TOTAL:
        parts.append("total")
    elif row.outcome is not None:
        tail = f"{row.tail} " if row.tail else ""
        parts.append(f"outcome {tail}{outcome_cell(row.outcome, gives_lists(asked.question))}")
    words = ", ".join(filter(None, parts))
    return f"{words} ({row.place})" if words and row.place else words or row.place


def _error(value: Fraction | None) -> str | None:
    return None if value is None else significant(value, 6)


def _too_coarse(claims: Sequence[Claim], rows: Sequence[Row]) -> bool:
    """Whether every printed figure is a 0 that stands for something else, so that any small values would pass."""
    printed = [(claim.stated, row) for claim, row in zip(claims, rows) if not claim.stated.problem and row.exact != 0]
    return bool(printed) and all(row.rule == "digits" and stated.value == 0 for stated, row in printed)


def _rules_used(rules: Tolerances, claims: Sequence[Claim]) -> list[str]:
    """Each rule that some figure was judged by, in words."""
    examples = {}
    for claim in claims:
        if claim.stated.value is not None and not claim.stated.problem:
            examples[rules.rule(claim), claim.stated.precision] = claim
    return list(dict.fromkeys(map(rules.words, examples.values())))


def _look_simulated(rows: Sequence[Row]) -> bool:
    """Whether most figures are printed chances that are wrong, though none by as much as 0.05."""
    wrong = [row for row in rows if not row.ok and row.rule == "digits" and 0 <= (row.exact or 0) <= 1]
    return 2 * len(wrong) > len(rows) and all(20 * (row.absolute_error or 0) < 1 for row in wrong)


def rows_for(claims: Sequence[Claim], exact_answers: ExactAnswers, rules: Tolerances) -> list[Row]:
    limits.foresee(len(claims) * costs.FIGURE_JUDGED)
    truths = exact_answers.of(claims)
    limits.foresee(
        sum(price_of_judging(bounds_of(truth).low.denominator.bit_length()) for truth in truths if is_exact(truth))
    )
    return [judged(rules, claim, truth, exact_answers.logarithm_at) for claim, truth in zip(claims, truths)]


class Report(Shown):
    """`ok` if every row is; `rows` and `failures` in their own order; `worst` is the row that is furthest out."""

    _failures_shown = 20

    def __init__(
        self,
        asked: Asked,
        exact_answers: ExactAnswers,
        rules: Tolerances,
        claims: Sequence[Claim],
        notes: Sequence[str],
        rows: Sequence[Row] = (),
    ) -> None:
        rules.tests = sum(bool(claim.trials) for claim in claims)
        self.rows = tuple(rows or rows_for(claims, exact_answers, rules))
        self.failures = tuple(row for row in self.rows if not row.ok)
        self._too_coarse = not self.failures and not rules.chosen and _too_coarse(claims, self.rows)
        self.ok = not self.failures and not self._too_coarse
        self._target = rules.target
        self._badness = partial(_badness, rules)
        self.worst = max(self.rows, key=self._badness)
        self._asked, self._notes = asked, list(notes)
        self._rules = _rules_used(rules, claims)
        self._hint = (
            near_question(exact_answers, rules, claims, self.rows) if exact_answers.has_near_questions else None
        )
        if not self._hint and _look_simulated(self.rows):
            self._hint = "If these figures come from a simulation, give its size with --trials N."
        if bounded := sum(row.exact is None for row in self.rows):
            self._notes.append(
                f"The fraction is too long or out of reach for {bounded:,} of the figures, so bounds prove the verdict."
            )
        if underflows := sum(row.remark.startswith("underflow") for row in self.rows):
            self._notes.append(
                f"Underflow: {underflows} of the exact values are too small for a float to hold in full."
            )

    def __bool__(self) -> bool:
        return self.ok

    def _exact(self, row: Row) -> Figure:
        def printed(truth: Fraction) -> str:
            target = self._target(truth)
            return "-inf" if target is None else significant(target, digits_shown(row))

        if row.exact is not None:
            return Figure(written(row.exact) if row.rule == "quantile" else printed(row.exact))
        if row.logarithm:
            return figure_or_range(Proved(row.logarithm), partial(significant, digits=digits_shown(row)))
        assert row.bounds
        if row.bounds.low == 0 and row.double == 0:
            return Figure(f"<{brief(row.bounds.high)}")
        return figure_or_range(Proved(row.bounds), printed)

    def _grid(self, rows: Sequence[Row]) -> Grid:
        def errors(values: Iterable[Fraction | None]) -> list[str]:
            return [Figure("" if error is None else brief(error)) for error in values]

        columns: dict[str, list[str]] = {
            "at": [where_of(row, self._asked) for row in rows],
            "figure": [shortened(row.figure, 30) for row in rows],
            "exact": [self._exact(row) for row in rows],
            "error": errors(row.absolute_error for row in rows),
            "relative": errors(row.relative_error for row in rows),
            "ULP": errors(row.ulps if row.rule == "tolerance" else None for row in rows),
        }
        columns["p, approximate"] = [Figure("" if row.p_value is None else f"{row.p_value:.2g}") for row in rows]
        columns["verdict"] = [", ".join(filter(None, ["right" if row.ok else "WRONG", row.remark])) for row in rows]
        shown = {name: cells for name, cells in columns.items() if any(cells)}
        return Grid(list(shown), list(zip(*shown.values())))

    def _verdict(self) -> str:
        count, wrong = len(self.rows), len(self.failures)
        if self._too_coarse:
            return "NOT SHOWN: every figure is rounded to 0, too coarse to tell right from wrong. Give more digits."
        if not wrong:
            return f"OK: all {count:,} figures are right." if count > 1 else "OK: the figure is right."
        if wrong == 1:
            return f"FAILED: 1 of {count:,} figures is wrong."
        verdict = f"FAILED: {wrong:,} of {count:,} figures are wrong."
        first = where_of(self.failures[0], self._asked)
        return f"{verdict} The first is at {first}." if first else verdict

    def _ranked(self) -> list[Row]:
        return sorted(self.failures or self.rows, key=self._badness, reverse=True)

    def _furthest_out(self) -> Grid:
        worst = self._ranked()[: _PASSES if self.ok else self._failures_shown]
        grid = self._grid(worst)
        if len(self.rows) > len(worst):
            grid = grid._replace(rows=[*grid.rows, left_out(len(self.rows) - len(worst))])
        return grid._replace(caption="The furthest out:") if len(self.rows) > 1 else grid

    def _blocks(self, layout: Layout) -> list[Block]:
        grid = self._grid(self.rows) if layout.full else self._furthest_out()
        words = [*filter(None, [self._hint]), *(f"Rule: {rule}." for rule in self._rules), *self._notes]
        return [*self._asked.blocks(), Paragraph(self._verdict()), *self._findings(), *map(Paragraph, words), grid]

    def _findings(self) -> Iterable[Block]:
        return ()

    def plot(self, *names: str, ax: "Axes | None" = None) -> "Axes":
        """Draw the error in ULPs against one parameter, or as a map over two, and return the axes."""
        from exactdice.output.plots import new_axes, require_matplotlib
        from exactdice.verification.error_plots import draw_errors

        require_matplotlib()
        ax = ax or new_axes()
        draw_errors(ax, self.rows, self._asked.title, names)
        return ax

    def _record(self, row: Row) -> dict[str, object]:
        return {
            "ok": row.ok,
            "parameters": {name: written(value) for name, value in row.parameters.items()},
            "outcome": None if row.outcome is None else outcome_text(row.outcome),
            "place": row.place,
            "figure": row.figure,
            "exact": None if row.exact is None else written(row.exact),
            "double": row.double if isfinite(row.double) else None,
            "absolute_error": _error(row.absolute_error),
            "relative_error": _error(row.relative_error),
            "ulps": _error(row.ulps),
            "p_value": row.p_value,
            "rule": row.rule,
            "remark": row.remark,
        }

    def _rows(self) -> Iterable[Sequence[str]]:
        keys = [key for key in self._record(self.worst) if key != "parameters"]
        yield [*self.worst.parameters, *keys]
        for row in self.rows:
            record = {**self._record(row), "ok": str(row.ok).lower()}
            if row.tail:
                record["outcome"] = f"{row.tail} {record['outcome']}"
            cells: list[str] = [Figure(written(row.parameters[name])) for name in self.worst.parameters]
            for key in keys:
                text = "" if record[key] is None else str(record[key])
                is_text = key in ("figure", "outcome", "remark") and not (
                    key == "figure" and re.fullmatch(DECIMAL, text)
                )
                cells.append(text if is_text else Figure(text))
            yield cells

    def _full_record(self, row: Row) -> dict[str, object]:
        if row.outcome is TOTAL:
            return self._record(row)
        tail = {"tail": row.tail} if row.tail else {}
        bounds = {"bounds": list(map(written, row.bounds))} if row.bounds else {}
        return self._record(row) | tail | bounds | structure_of(row.outcome, gives_lists(self._asked.question))

    def _data(self) -> Mapping[str, object]:
        summary = {"ok": self.ok, "rules": self._rules, "hint": self._hint, "notes": self._notes}
        return {**self._asked.data(), **summary, "rows": Lazy(lambda: map(self._full_record, self.rows))}

    def __repr__(self) -> str:
        return str(self)
