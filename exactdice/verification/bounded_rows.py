"""A figure held against a value that is known only by bounds. Its verdict must be the same all through them."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import nan

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.engine.bounds.proved import Proved, UnsettledError, Value, is_exact, open_steps
from exactdice.engine.planning.batch import Point, naming
from exactdice.output.numbers import outcome_text, significant
from exactdice.verification.floats import nearest_double
from exactdice.verification.judging import Claim, Row, Tolerances, brief

_GAP = Fraction(1, 10**2000)  # A chance within this of 0 or 1 is not written out,
_MOST_BITS = 4000  # unless the figure and the tolerances are longer than this.
_FINEST = Fraction(1, 10**400)  # No digits are sought of a smaller relative error.
_SECONDS_FOR_DETAILS = 0.02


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


def _has_details(rules: Tolerances, claim: Claim, truth: Proved) -> bool:
    """Narrow the bounds until all that a report prints is settled. Bounds never settle an error of 0."""

    def open_details(bounds: Interval) -> Hashable:
        is_narrow = bounds.width < _FINEST * abs(bounds.low)
        return not is_narrow and open_steps(partial(_details, rules, claim), bounds)

    # The details are worth only a very short fraction, and only once bounds have failed.
    fraction, truth.fraction = truth.fraction, None
    with suppress(UnsettledError):
        truth.settle(open_details, "the error")
    truth.fraction = fraction
    if not open_steps(partial(_details, rules, claim), truth.bounds):
        return True
    with limits.within(_SECONDS_FOR_DETAILS):
        return truth.try_fraction()


def _far_end(rules: Tolerances, claim: Claim, truth: Proved) -> int | None:
    """0 or 1, if the value is a chance so near it that no verdict can change on the way there, and is not that end.

    A verdict changes only at a rational number that is about as short as the figure and the tolerances together.
    """
    low, high = truth.bounds
    if not (low >= 0 and high <= _GAP) and not (low >= 1 - _GAP and high <= 1):
        return None
    numbers = [number for number in (claim.stated.value, rules.rel, rules.abs, rules.ulps) if number]
    bits = sum(number.numerator.bit_length() + number.denominator.bit_length() for number in numbers)
    if rules.rule(claim) != "tolerance" or bits > _MOST_BITS:
        return None
    if low == 0 or high == 1:
        # Bounds that have rested begin again, and only their second round can show that they are the last.
        truth.narrow()
        truth.narrow()
    low, high = truth.bounds
    return int(low > _GAP) if (low > 0 and high < 1) or truth.is_just_off_end(2 * _GAP) else None


def _beside_end(rules: Tolerances, claim: Claim, end: int) -> Row:
    """One value near the end stands for all. An error that depends on which is left out."""
    bounds = Interval(1 - _GAP, Fraction(1)) if end else Interval(Fraction(0), _GAP)
    row = replace(rules.judged(claim, 1 - _GAP if end else _GAP), exact=None, bounds=bounds)
    is_target_tiny = row.target is not None and abs(row.target) < 2 * _GAP
    if row.absolute_error is None or row.absolute_error < 2 * _GAP:
        relative = row.relative_error if is_target_tiny else None
        return replace(row, absolute_error=None, relative_error=relative, ulps=None)
    return replace(row, relative_error=None) if is_target_tiny else row


def judged(rules: Tolerances, claim: Claim, truth: Value, logarithm_at: Callable[[Point], Proved | None]) -> Row:
    if not isinstance(truth, Proved):
        return rules.judged(claim, truth)
    end = _far_end(rules, claim, truth)
    if end == 0 and rules.log:
        if claim.outcome is None and (logarithm := logarithm_at(claim.point)):
            row = _within_bounds(rules.of_logarithms(), claim, logarithm)
            return replace(row, double=0.0, bounds=Interval(Fraction(0), _GAP), logarithm=row.bounds)
    elif end is not None:
        return _beside_end(rules, claim, end)
    return _within_bounds(rules, claim, truth)


def _within_bounds(rules: Tolerances, claim: Claim, truth: Proved) -> Row:
    subject = f"the verdict on `{claim.stated.text[:40]}`"
    if claim.outcome is not None:
        subject += f" for the outcome {outcome_text(claim.outcome)}"
    with naming(claim.point):
        truth.settle(partial(_open_verdicts, rules, claim), subject)
    has_details = _has_details(rules, claim, truth)
    truth.rest()
    row = rules.judged(claim, (truth.bounds.low + truth.bounds.high) / 2)
    if is_exact(truth):
        return row
    row = replace(row, exact=None, bounds=truth.bounds)
    if has_details:
        return row
    low, high = map(nearest_double, truth.bounds)
    return replace(row, double=low if low == high else nan, absolute_error=None, relative_error=None, ulps=None)
