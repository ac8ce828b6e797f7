"""The working of a sweep: its turns, and how many states each leaves."""

from exactdice.algebra.outcomes import as_written
from exactdice.engine.counting.sweep.program import TotalTurn
from exactdice.engine.counting.sweep.sources import DiceTurn, FaceTurn, Turn
from exactdice.engine.planning.methods.sweep import Swept
from exactdice.output.working.context import StepContext
from exactdice.output.working.page import Page

_FACES_NAMED = 6


def _decided(turn: Turn) -> str:
    """What the sweep branches on in this turn."""
    if isinstance(turn, TotalTurn):
        return "the total, which the ways have carried as a polynomial"
    if not isinstance(turn, FaceTurn):
        return "the value of an earlier step"
    faces = list(turn.faces.weights)
    named = ", ".join(map(as_written, faces[:_FACES_NAMED]))
    if len(faces) > _FACES_NAMED:
        named += ", ..."
    items = "dice" if isinstance(turn, DiceTurn) else "cards"
    return f"how many of {turn.source.count} {items} show {named}"


def turns(page: Page, plan: Swept, context: StepContext) -> None:
    page.say(
        "Go through the faces in order, and branch on how many dice show each. A state holds only what the rest of the "
        "rule still needs, and states that agree are merged."
    )

    def cells(row: tuple[Turn, int]) -> list[object]:
        turn, states = row
        return [_decided(turn), states]

    page.table(["branch on", "states after"], list(zip(plan.schedule.program.turns, plan.states)), cells)
