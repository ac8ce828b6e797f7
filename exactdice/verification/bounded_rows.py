"""A figure held against a value that is known only by bounds. Its verdict must be the same all through them."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import nan

from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds.proved import Proved, UnsettledError, Value, figure, is_exact, open_steps
from exactdice.engine.planning.batch import naming
from exactdice.output.numbers import outcome_text, significant
from exactdice.verification.judging import Claim, Row, Tolerances, brief


def digits_shown(row: Row) -> int:
    """Of the exact value, in a report."""
    return 17 if row.rule == "tolerance" else 8 + len(row.figure[:20]) // 2


def _is_above(rules: Tolerances, claim: Claim, truth: Fraction) -> bool:
    target = rules.target(truth)
    return target is not None and claim.stated.value is not None and target > claim.stated.value


def _verdict(rules: Tolerances, claim: Claim, truth: Fraction) -> str:
    """The values that pass lie together around the figure, so this has three steps."""
    if rules.passes(claim, truth):
        return "right"
    return "too low" if _is_above(rules, claim, truth) else "too high"


def _open_verdicts(rules: Tolerances, claim: Claim, bounds: Interval) -> Hashable:
    verdicts = open_steps(partial(_verdict, rules, claim), bounds)
    low, high = map(rules.target, bounds)
    stated = claim.stated
    if verdicts or not rules.ulps or low is None or high is None or stated.value is None:
        return verdicts
    # One ULP doubles at a power of two, so beside one the verdict may change twice.
    allowed = sorted([rules.allowed(stated, low), rules.allowed(stated, high)])
    nearest = max(low - stated.value, stated.value - high)
    furthest = max(high - stated.value, stated.value - low)
    return furthest > allowed[0] and nearest <= allowed[1]


def _details(rules: Tolerances, claim: Claim, truth: Fraction) -> Hashable:
    """All that a report prints of a row."""
    row, target = rules.judged(claim, truth), rules.target(truth)
    errors = [error for error in (row.absolute_error, row.relative_error, row.ulps) if error is not None]
    printed = [(significant(error, 6), brief(error)) for error in errors]
    return row.double, target and significant(target, digits_shown(row)), _is_above(rules, claim, truth), *printed


def judged(rules: Tolerances, claim: Claim, truth: Value) -> Row:
    if not isinstance(truth, Proved):
        return rules.judged(claim, truth)
    subject = f"the verdict on `{claim.stated.text[:40]}`"
    if claim.outcome is not None:
        subject += f" for the outcome {outcome_text(claim.outcome)}"
    with naming(claim.point):
        truth.settle(partial(_open_verdicts, rules, claim), subject)
    has_details = False
    with suppress(UnsettledError):
        has_details = bool(figure(truth, partial(_details, rules, claim)))
    truth.rest()
    row = rules.judged(claim, (truth.bounds.low + truth.bounds.high) / 2)
    if is_exact(truth):
        return row
    row = replace(row, exact=None, bounds=truth.bounds)
    if has_details:
        return row
    low, high = [rules.judged(claim, end).double for end in truth.bounds]
    return replace(row, double=low if low == high else nan, absolute_error=None, relative_error=None, ulps=None)
