"""Where a form stands in a rule, which says whether its rows need nodes of their own."""

from collections.abc import Callable
from typing import NamedTuple

from exactdice.engine.games.evaluation.columns import Branch, Evaluator
from exactdice.language.core.forms import Form, Variable

NODE = Variable("node", False)  # The column of the nodes that are being given their moves.


class Position(NamedTuple):
    is_whole_move: bool  # Nothing has been rolled or added yet, so the state's own node can take the form's moves.
    telling: frozenset[Variable]  # No two rows agree in all of these.

    def inside(self, *variables: Variable) -> "Position":
        return Position(False, self.telling.union(variables))

    def branch(self, evaluate: Evaluator, form: Form) -> Branch:
        return Branch(evaluate, (*form.reads, NODE) if self.is_whole_move else form.reads)


Builder = Callable[[Position], Evaluator]
