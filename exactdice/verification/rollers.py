"""The rolls of a user's roller, or rolls that are given as they are, counted for the test of their frequencies."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import whole
from exactdice.api.distributions import Distribution
from exactdice.engine.planning.batch import Point
from exactdice.errors import DiceError
from exactdice.verification import samples
from exactdice.verification.distribution_shapes import (
    outcome_of,
)
from exactdice.verification.function_checks import FunctionCheck, raised
from exactdice.verification.report import Report


def _rolls(check: FunctionCheck, point: Point, trials: int) -> Iterator[Any]:
    """An exception is an outcome that cannot happen."""
    arguments = check.arguments(point)
    for _ in range(trials):
        try:
            yield check.caller.call_unconverted(arguments)
        except (Exception, SystemExit) as error:
            yield raised(error)


def _tally(check: FunctionCheck, rolls: Iterable[Any], truth: Distribution) -> samples.Tally:
    tally: Counter[Any] = Counter()
    for roll in rolls:
        outcome = roll if type(roll) is int else outcome_of(roll, check.exact_answers.question.labels)
        tally[outcome] += 1
        if tally[outcome] == 1 and not truth[outcome]:
            check.notes.append(f"Roll {tally.total():,} cannot happen, so the trials ended there.")
            break
    return tally


def _counted(check: FunctionCheck) -> samples.Tally:
    tally: Counter[Any] = Counter()
    for key, count in check.subject.items():
        tally[outcome_of(key, check.exact_answers.question.labels)] += whole(count, "a count of rolls", 0)
    return +tally


def of_rolls(check: FunctionCheck) -> Report:
    samples.check_ask(check.exact_answers, check.task.rules)
    trials = None if check.task.trials is None else whole(check.task.trials, "the number of trials", 1)
    points = check.points()
    limits.check((trials or 0) * len(points), limits.TRIALS, "trials")
    tallies = []
    for point, truth in zip(points, check.exact_answers.whole_at(points)):
        if hasattr(check.subject, "items"):
            tally, made = _counted(check), sum(check.subject.values())
        elif callable(check.subject):
            tally, made = _tally(check, _rolls(check, point, trials or 0), samples.as_distribution(truth)), trials
        else:
            rolls = list(check.subject)
            tally, made = _tally(check, rolls, samples.as_distribution(truth)), len(rolls)
        if trials not in (None, made):
            raise DiceError(f"there are {made:,} rolls, but trials is {trials:,}")
        tallies.append((point, tally))
    return samples.report_on(check.asked_at(points[0]), check.exact_answers, check.task.rules, tallies, check.notes)
