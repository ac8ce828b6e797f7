"""The working of the method of recursion: its table, with a column for each number of dice."""

from collections.abc import Sequence

from exactdice.algebra.counts import Counts
from exactdice.engine.planning.methods.recursion import PatternsTable, TotalsTable
from exactdice.output.numbers import outcome_text
from exactdice.output.working.context import StepContext
from exactdice.output.working.page import Page

_MOST_COLUMNS = 10


def _columns(page: Page, plan: TotalsTable | PatternsTable) -> dict[int, Counts]:
    """The columns to show, by their number of dice."""
    count = plan.dice.count
    shown: Sequence[int] = range(1, count + 1)
    if count > _MOST_COLUMNS and not page.full:
        shown = [1, 2, 3, 4, count - 1, count]
        page.say(f"The columns for 5 to {count - 2} dice are left out (--full shows all).")
    return {dice: column for dice, column in enumerate(plan.rows()) if dice in shown}


def totals(page: Page, plan: TotalsTable, context: StepContext) -> None:
    columns = _columns(page, plan)
    page.say(
        "The ways of a total with one more die add up the ways of that total, less each face, in the column before."
    )
    every_total = sorted({total for column in columns.values() for total in column.ways})
    header = ["total", *("1 die" if dice == 1 else f"{dice} dice" for dice in columns)]
    page.table(header, every_total, lambda total: [total, *(column.ways.get(total, "") for column in columns.values())])


def patterns(page: Page, plan: PatternsTable, context: StepContext) -> None:
    columns = _columns(page, plan)
    page.say("Each further die joins one of the matching sets, or starts a set on a new face.")
    places = [(dice, pattern) for dice, column in columns.items() for pattern in sorted(column.ways)]

    def cells(place: tuple[int, tuple[int, ...]]) -> list[object]:
        dice, pattern = place
        return [dice, outcome_text(pattern), columns[dice].ways[pattern]]

    page.table(["dice", "pattern", "ways"], places, cells)
