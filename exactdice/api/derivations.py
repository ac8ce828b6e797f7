"""The working behind a formula."""

from collections.abc import Mapping

from exactdice.api.explanations import Explanation, step_as_data
from exactdice.api.formulas import Formula
from exactdice.output.document import Block, Heading, Lazy
from exactdice.output.shown import Layout
from exactdice.output.working.derivations import steps_to


class Derivation(Explanation):
    def __init__(self, text: str, values: Mapping[str, object], depth: int | None) -> None:
        self.value = self._formula = Formula(text, values, depth)
        self._asked = self._formula._asked
        self._short = steps_to(self._formula._derived, self._asked.question.measure)

    def _blocks(self, layout: Layout) -> list[Block]:
        opening = self._formula._opening()
        return [*opening, *self._short, Heading("Answer"), *self._formula._blocks(layout)[len(opening) :]]

    def _data(self) -> Mapping[str, object]:
        return {**self._formula._data(), "steps": Lazy(lambda: map(step_as_data, self._short))}
