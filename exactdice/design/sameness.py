"""Whether two expressions have the same distribution, and if not, where they differ most."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import NEGLIGIBLE, in_order, listing
from exactdice.algebra.rationals import written
from exactdice.api.distributions import Distribution
from exactdice.api.questions import asked_in, distribution_of
from exactdice.errors import DiceError
from exactdice.render import numbers
from exactdice.render.document import Block, Fields, Heading, Paragraph
from exactdice.render.shown import Layout, Shown
from exactdice.solver.answer import Answer, parameter_values
from exactdice.syntax.parser import parse


def _widest_gap(first: Distribution, second: Distribution) -> Any:
    """The outcome whose two chances are furthest apart. Endless lists grow until no gap can hide beyond them."""
    laws, missing = (first._law, second._law), NEGLIGIBLE
    while True:
        lists = [listing(law, missing) for law in laws]
        outcomes = in_order(Counts(lists[0].ways | lists[1].ways, 1))
        limits.spend(len(outcomes) * (1e-6 + 2 * limits.multiplying(lists[0].bits, lists[1].bits)))
        if all(isinstance(law, Counts) for law in laws):
            a, b = lists
            return max(outcomes, key=lambda o: abs(a.ways.get(o, 0) * b.total - b.ways.get(o, 0) * a.total))
        gaps = {outcome: abs(first[outcome] - second[outcome]) for outcome in outcomes}
        if max(gaps.values()) > missing:
            return max(gaps, key=gaps.__getitem__)
        missing *= missing


class Sameness(Shown):
    _formats = ("text", "json", "markdown", "html", "latex")

    def __init__(
        self, texts: tuple[str, str], given: Mapping[str, object], method: str | None, depth: int | None
    ) -> None:
        questions = [parse(text, given) for text in texts]
        unused = {name: 0 for name in given if all(name not in question.parameters for question in questions)}
        answers = []
        for question in questions:
            if question.ask in ("mean", "variance"):
                raise DiceError(f"`same` compares distributions, and `{question.text.strip()[:60]}` is one number")
            own = {name: value for name, value in given.items() if name in question.parameters}
            answers.append(Answer(question, parameter_values(question, {**unused, **own}), method, depth))
        self.asked, (first, second) = [asked_in(answer) for answer in answers], map(distribution_of, answers)
        self.same = first == second
        self.outcome = None if self.same else _widest_gap(first, second)
        self.chances: list[Fraction] = [] if self.same else [first[self.outcome], second[self.outcome]]

    def _blocks(self, layout: Layout) -> list[Block]:
        blocks: list[Block] = [Fields([(asked.title, asked.reading) for asked in self.asked])]
        if self.same:
            return [Heading("The two have the same distribution."), *blocks]
        pairs = zip(
            [*(asked.title for asked in self.asked), "difference"],
            [*self.chances, abs(self.chances[0] - self.chances[1])],
        )
        shown = [
            (name, f"{written(p) if layout.whole_numbers else numbers.shortened(written(p))} ({numbers.percent(p)})")
            for name, p in pairs
        ]
        where = Paragraph(f"They differ most at the outcome {numbers.outcome_text(self.outcome)}:")
        return [Heading("The two distributions differ."), *blocks, where, Fields(shown)]

    def _data(self) -> Mapping[str, object]:
        return {
            "questions": [asked.data() for asked in self.asked],
            "same": self.same,
            "outcome": None if self.same else numbers.outcome_text(self.outcome),
            "probabilities": list(map(written, self.chances)) or None,
        }
