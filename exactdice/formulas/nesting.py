"""What a splitter asks of the derivation around it, for the parts that are questions of their own."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exactdice.engine.terms.recipes import DiceRecipe
from exactdice.engine.terms.terms import Term
from exactdice.formulas.cases.branches import Branches
from exactdice.formulas.families.faces import SymbolicDice
from exactdice.formulas.families.figures import FigureFormula
from exactdice.formulas.families.variables import RandomVariable
from exactdice.formulas.lowering import GameCall
from exactdice.formulas.simplifying.functions import Expr, number
from exactdice.language.figures import Inquiry

OUTCOME = sympy.Function("outcome")  # OUTCOME(i) stands for a label, a tuple or a sorted roll.


class Nesting:
    def __init__(self) -> None:
        self._outcomes: list[Any] = []

    def expression_for(self, outcome: Any) -> Expr:
        if not isinstance(outcome, tuple):
            return number(outcome)
        key = type(outcome), outcome
        if key not in self._outcomes:
            self._outcomes.append(key)
        return OUTCOME(self._outcomes.index(key))

    def outcome_of(self, expr: Expr) -> Any:
        _, outcome = self._outcomes[expr.args[0]]
        return outcome

    def figure(self, inquiry: Inquiry, operands: Sequence[Expr]) -> FigureFormula:
        raise NotImplementedError

    def game(self, call: GameCall, arguments: Sequence[Expr]) -> tuple[RandomVariable, Branches]:
        raise NotImplementedError

    def copies(
        self, count: Expr, one: Term, written: Mapping[int, DiceRecipe], standing: Mapping[str, Expr]
    ) -> SymbolicDice:
        """So many values of a term that is no die."""
        raise NotImplementedError
