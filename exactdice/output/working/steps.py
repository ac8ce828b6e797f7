"""How a question was split, with each part's working and its exact result. It is read from the plans that ran."""

from collections.abc import Sequence
from typing import assert_never

from exactdice.engine.planning.joins import Comparison, Constant, Reused
from exactdice.engine.planning.methods.like_dice import LikeDicePlan
from exactdice.engine.planning.plans import Identity, MomentRecord, Part, Plan, Record
from exactdice.engine.terms.played import Played
from exactdice.engine.terms.statistics import Kind
from exactdice.output.document import Heading
from exactdice.output.working import arguments, games
from exactdice.output.working.context import StepContext
from exactdice.output.working.outcomes import state_result
from exactdice.output.working.page import Page
from exactdice.output.working.parts import described
from exactdice.output.working.writers import WRITERS

_MOST_STEPS = 30


def _only_part(record: Record) -> Record | None:
    match record.parts:
        case [Record() as part]:
            return part
    return None


def _unwrapped(record: Record) -> Record:
    """A term that was only rewritten has no step of its own."""
    part = _only_part(record)
    if isinstance(record.plan, Reused) and part and isinstance(part.term, Played):
        return part
    if isinstance(record.plan, Part) and part and part.cuts == record.cuts and part.law is record.law:
        return _unwrapped(part)
    return record


def _in_words(numbers: Sequence[int]) -> str:
    if not numbers:
        return "constants"
    noun = "step" if len(numbers) == 1 else "steps"
    return f"{noun} {', '.join(map(str, numbers))}"


def _adds_up_the_event(plan: Plan) -> bool:
    """Whether the plan's own working arrives at the ways of a comparison, so that no table of classes is needed."""
    if not isinstance(plan, LikeDicePlan) or isinstance(plan.dice.statistic, Kind):
        return False
    return plan.method in ("partitions", "binomial")


def _identity_in_words(identity: Identity) -> str:
    match identity:
        case "sum":
            return "Means add, and so do the variances of independent parts, so no distribution is needed."
        case "wald":
            return "Each die or face adds its own mean (Wald's identity), so no distribution is needed."
        case "product":
            return "The factors are independent, so their means multiply, and so do the means of their squares."
        case "square":
            return "The mean of a square is the variance plus the square of the mean."
        case "choice":
            return "The condition is independent of the branches, so each branch counts in proportion to its chance."
        case "faces":
            return "Each face adds its binomial chance to show often enough, so no distribution is needed."
        case "cards":
            return "Each card adds the deck's mean, and n cards of N have (N - n) / (N - 1) of the variance of n dice."
        case "game":
            return "Each state's mean follows from those of the states that it leads to."
        case "ranks":
            return "The mean of the total is the sum of the means of the highest die, the second highest, and so on."
        case _:
            assert_never(identity)


class _NumberedSteps:
    def __init__(self, page: Page, any_method: bool) -> None:
        self.any_method = any_method
        self.page = page
        self.count = 0
        self.missing = 0

    def write(self, records: Sequence[Record | MomentRecord]) -> list[int]:
        """Set out each record after its parts, and give the numbers of their steps."""
        numbers = []
        for record in records:
            if isinstance(record, MomentRecord):
                self._moments(record)
            else:
                unwrapped = _unwrapped(record)
                if isinstance(unwrapped.plan, Constant):
                    continue
                self._law(unwrapped)
            numbers.append(self.count)
        return numbers

    def _begin(self, record: Record | MomentRecord, method: str | None) -> bool:
        """Number a step, and say whether there is room to show it."""
        self.count += 1
        if self.count > _MOST_STEPS and not self.page.full:
            self.missing += 1
            return False
        by_method = f", by {method}" if method else ""
        self.page.blocks.append(Heading(f"Step {self.count}: {described(record.term)}{by_method}"))
        return True

    def _law(self, record: Record) -> None:
        if self.any_method and (argument := arguments.short_argument(record.term)):
            if self._begin(record, None):
                argument(self.page)
                state_result(self.page, record)
            return
        # A count that goes straight into a comparison makes one step with it.
        counted, event = record, None
        part = _only_part(record)
        if isinstance(record.plan, Comparison) and part and _unwrapped(part).plan.method:
            counted, event = _unwrapped(part), record.plan.ranges
        earlier = self.write(counted.parts)
        plan = counted.plan
        if not self._begin(record, plan.method):
            return
        WRITERS[type(plan)](self.page, plan, StepContext(counted, event, _in_words(earlier)))
        if counted is not record and not _adds_up_the_event(plan):
            state_result(self.page, counted)
        state_result(self.page, record)

    def _moments(self, record: MomentRecord) -> None:
        page = self.page
        self.write(record.parts)
        if not self._begin(record, None):
            return
        if record.identity != "wald" or not arguments.like_dice(page, record):
            page.say(_identity_in_words(record.identity))
        if isinstance(record.term, Played):
            games.moments(page, record.term, record.variance is not None)
        if record.variance is None:
            page.say(f"The mean is {page.number(record.mean)}.")
        else:
            page.say(f"The mean is {page.number(record.mean)}, and the variance {page.number(record.variance)}.")


def set_out(page: Page, records: Sequence[Record | MomentRecord], any_method: bool) -> None:
    """With `any_method`, the user named none, so a shorter argument may stand for the plan's."""
    steps = _NumberedSteps(page, any_method)
    steps.write(records)
    if steps.missing:
        page.say(f"... {steps.missing:,} more steps (--full shows all) ...")
    if not steps.count:
        page.say("The least and greatest values of its parts decide this, so nothing needs counting.")
