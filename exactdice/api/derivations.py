"""The working behind a formula."""

from collections.abc import Mapping

from exactdice.api.explanations import Explanation, step_as_data
from exactdice.api.formulas import Formula
from exactdice.output.document import Block, Heading, Lazy, Paragraph
from exactdice.output.shown import Layout
from exactdice.output.working.derivations import steps_to

_LAST_STEP = {
    "probability": "Add the chances of the values at which the event holds, and gather like terms:",
    "distribution": "Take the chance of one value, and gather like terms:",
    "mean": "Add each value times its chance, and gather like terms:",
    "value": "Put each formula in its place, and gather like terms:",
    "variance": "Take the mean of the square, less the square of the mean, and gather like terms:",
}


class Derivation(Explanation):
    def __init__(self, text: str, values: Mapping[str, object], depth: int | None) -> None:
        self.value = self._formula = Formula(text, values, depth)
        self._asked = self._formula._asked
        self._short = steps_to(self._formula._derived)

    def _blocks(self, layout: Layout) -> list[Block]:
        opening = self._asked.blocks()
        last = Paragraph(_LAST_STEP[self._asked.question.measure])
        return [*opening, *self._short, Heading("Answer"), last, *self._formula._blocks(layout)[len(opening) :]]

    def _data(self) -> Mapping[str, object]:
        return {**self._formula._data(), "steps": Lazy(lambda: map(step_as_data, self._short))}
