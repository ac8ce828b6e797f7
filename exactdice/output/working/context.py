"""What the working of a plan may draw on, besides the plan itself."""

import itertools
from typing import Any, NamedTuple

from exactdice.algebra.ranges import EVERYTHING, Ranges
from exactdice.engine.planning.plans import Record
from exactdice.output.working.page import Page


class EventSide(NamedTuple):
    """Some spans of whole values, and whether they are those at which the event fails."""

    spans: list[range]
    failing: bool


class StepContext(NamedTuple):
    record: Record
    event: Ranges | None  # The values that are asked about, where the result goes straight into a comparison.
    earlier: str  # The steps of its parts, in words.

    def holds(self, value: Any) -> bool:
        return self.event is None or self.event.holds(value)

    def shorter_side(self, low: int, high: int) -> EventSide:
        """The whole values at which the event holds, or those at which it fails, if they are fewer."""
        event = self.event or EVERYTHING
        edges = [low, *(cut for cut in event.cuts() if low < cut <= high), high + 1]
        spans = [range(start, stop) for start, stop in itertools.pairwise(edges)]
        holding = [span for span in spans if event.holds(span.start)]
        failing = [span for span in spans if not event.holds(span.start)]
        if 0 < _length(failing) < _length(holding):
            return EventSide(failing, failing=True)
        return EventSide(holding, failing=False)


def _length(spans: list[range]) -> int:
    return sum(span.stop - span.start for span in spans)


def add_up(page: Page, ways: int, total: int, failing: bool = False) -> None:
    """Close a table of ways with their sum."""
    if failing:
        page.say(
            f"These are the rolls in which the event fails. They add up to {page.number(ways)}, which leaves "
            f"{page.number(total)} - {page.number(ways)} = {page.number(total - ways)}."
        )
    else:
        page.say(f"They add up to {page.number(ways)} of the {page.number(total)} ways in all.")
