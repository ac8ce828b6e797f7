"""An answer as a function of the question's parameters."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdice import limits
from exactdice.algebra.rationals import exact
from exactdice.api.questions import Value
from exactdice.errors import DiceError
from exactdice.formulas.checking import derive
from exactdice.formulas.functions import number
from exactdice.render.answers import Asked
from exactdice.render.document import Block, Math, Paragraph
from exactdice.render.formulas import displayed, python_source, range_of
from exactdice.render.shown import Layout, Mathematical
from exactdice.solver.answer import checked_depth, parameter_values
from exactdice.syntax.parser import parse


class Formula(Mathematical):
    """A formula that has been checked against the numeric engine. Call it with values for its parameters."""

    _formats = ("text", "json", "markdown", "html", "latex", "python")

    def __init__(self, text: str, fixed: Mapping[str, object], depth: int | None) -> None:
        question = parse(text, fixed)
        self._asked = Asked(question, parameter_values(question, fixed, complete=False), checked_depth(depth))
        self._derived = derive(*self._asked)
        self._range = range_of(self._derived.domain)

    @cached_property
    def expr(self) -> Any:
        """The SymPy expression, in plain symbols named as the parameters are."""
        return self._derived.expr

    @cached_property
    def _math(self) -> Math:
        with limits.Meter():
            return displayed(self._derived)

    @property
    def latex(self) -> str:
        """The formula alone, for math mode."""
        lines = self._math.latex
        rows = " \\\\\n".join(f"&{line}" for line in lines)
        return f"\\begin{{aligned}}\n{rows}\n\\end{{aligned}}" if lines[1:] else lines[0]

    def __call__(self, /, **values: Value) -> Fraction:
        symbols = {symbol.name: symbol for symbol in self._derived.domain.symbols}
        if values.keys() != symbols.keys():
            raise DiceError(f"this formula takes {', '.join(symbols) or 'no parameters'}, by name")
        with limits.Meter():
            point = {symbols[name]: number(exact(value, f"`{name}`")) for name, value in values.items()}
            found = self._derived.at(point)
        if found is None:
            raise DiceError(f"the formula has no value there; it holds {self._range}")
        return found

    def _blocks(self, layout: Layout) -> list[Block]:
        holds = f"It holds {self._range}."
        if self._derived.domain.symbols:
            points = "1 point" if self._derived.checked == 1 else f"{self._derived.checked} points"
            holds += f" It was checked against the exact answer at {points}."
        return [*self._asked.blocks(), self._math, Paragraph(holds.replace("`", ""))]

    def _inline(self, layout: Layout) -> str | None:
        return f"${self.latex}$" if layout.format != "html" and not self._math.latex[1:] else None

    def _data(self) -> Mapping[str, object]:
        return {
            **self._asked.data(),
            "variables": [symbol.name for symbol in self._derived.domain.symbols],
            "formula": "\n".join(self._math.text),
            "latex": self.latex,
            "python": self.render("python"),
            "range": self._range,
        }

    def _pieces(self, layout: Layout) -> Iterator[str]:
        if layout.format == "python":
            return iter([python_source(self._derived, self._asked.title)])
        return super()._pieces(layout)

    def __repr__(self) -> str:
        return f"<Formula {'; '.join(' '.join(line.split()) for line in self._math.text)}>"


def formula(question: str, /, *, depth: int | None = None, limit: float | None = None, **fixed: Value) -> Formula:
    """An event's probability, a mean or a variance, in terms of the parameters that are not fixed.

    >>> formula("count(n d6, 1) >= 2")
    <Formula 1 - (5/6)^n - (n/6)(5/6)^(n-1)>
    """
    with limits.Meter(limit):
        return Formula(question, fixed, depth)
