"""A search on a function: each point is judged within its share of the work, or else left out with a note."""

from collections.abc import Iterator
from operator import itemgetter

from exactdice import limits
from exactdice.algebra.rationals import whole
from exactdice.engine.planning.batch import Point
from exactdice.errors import DiceError
from exactdice.verification.function_checks import FunctionCheck, foresee_outcomes
from exactdice.verification.hunt_reports import HuntReport, skipping_notes, verdict_on
from exactdice.verification.hunting import Hunt, Space, Verdict
from exactdice.verification.judging import Claim, Row
from exactdice.verification.points import Values
from exactdice.verification.programs import ProgramError
from exactdice.verification.report import Report, rows_for

# The work on the exact answer at one point of a search: so many times an even share of the limit, within these ends.
_SHARES_FOR_A_POINT, _LEAST_SECONDS, _MOST_SECONDS = 4, 0.1, 5


class _Judge:
    """It keeps the worst figure of each point, and the reason for each point that it leaves out."""

    def __init__(self, check: FunctionCheck, budget: int) -> None:
        share = _SHARES_FOR_A_POINT * limits.SECONDS / budget
        self.check, self.seconds = check, min(max(share, _LEAST_SECONDS), _MOST_SECONDS) * limits.factor()
        self.judged: list[tuple[Claim, Row]] = []
        self.skipped: list[tuple[Point, DiceError]] = []

    def _figures_at(self, point: Values) -> Iterator[tuple[Verdict, Claim, Row]]:
        answers, rules = self.check.exact_answers, self.check.task.rules
        answers.forget()
        with limits.rationed(self.seconds):
            [truth] = answers.at([point])
            foresee_outcomes([truth])
        claims = self.check.claims_at(point, truth)
        with limits.rationed(self.seconds):
            rows = rows_for(claims, answers, rules)
        return ((verdict_on(rules, claim, row), claim, row) for claim, row in zip(claims, rows))

    def __call__(self, point: Values) -> Verdict | None:
        try:
            verdict, claim, row = max(self._figures_at(point), key=itemgetter(0))
        except ProgramError:
            raise
        except DiceError as error:
            self.skipped.append((point, error.with_traceback(None)))
            return None
        self.judged.append((claim, row))
        return verdict


def by_search(check: FunctionCheck) -> Report:
    task, answers = check.task, check.exact_answers
    if isinstance(task.search, bool):
        raise DiceError("`search` is the number of points to try, such as 400")
    budget, seed = whole(task.search, "the number of points to search", 1), whole(task.seed or 0, "the seed")
    limits.check(budget, limits.CELLS, "points")
    answers.spare_seconds = 0
    space, judge = Space(check.ranges, check.read, check.as_sent), _Judge(check, budget)
    check.check_that_it_can_vary(space.varying)
    with check.running():
        hunt = Hunt(space, judge, budget, seed)
    check.notes += skipping_notes(judge.skipped, len(judge.judged))
    claims, rows = zip(*judge.judged)
    return HuntReport(check.asked_at(claims[0].point), answers, task.rules, judge.judged, check.all_notes(rows), hunt)
