"""A figure as a question of its own.

In `def edge(n) = (r = n d6; chance(r > 10 given max(r) < 6))` the figure is handed `n`, and rolls `r` afresh. So it
asks `r = n d6; r > 10 given max(r) < 6`, once for each value of `n`.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from exactdice.language.question import Question
from exactdice.language.scopes import PRIME, Declared, unprimed
from exactdice.language.syntax import nodes
from exactdice.language.syntax.nodes import Expression
from exactdice.language.words import Kind, Sign

STATE = "state"
NO_VALUE = nodes.Literal(0, 0)
_ASKS = {"chance": "probability", "mean": "mean", "variance": "variance"}


class Inquiry(NamedTuple):
    """Its operands are the values of its `held` names, then those of its parameters, and then a quantile's level."""

    word: str  # "chance", "mean", "variance", "quantile" or "longrun".
    question: Question  # The held names have no values in it yet.
    held: tuple[str, ...]
    at: int
    signature: Hashable  # Figures that are written alike have the same.

    def __hash__(self) -> int:
        return hash(self.signature)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Inquiry) and self.signature == other.signature

    @property
    def operand_names(self) -> list[str]:
        return [*map(unprimed, self.held), *self.question.parameters]

    def parameter_for(self, name: str) -> str:
        """The parameter that stands for a held number. No user can write its name."""
        return name + PRIME

    def holding(self, others: Mapping[str, nodes.Held]) -> Question:
        """The question in which these held names have their values, and the rest are parameters."""
        question = self.question
        numbers = {name: self.parameter_for(name) for name in self.held if name not in others}
        values = {name: nodes.Parameter(parameter, self.at) for name, parameter in numbers.items()}
        parameters = {**dict.fromkeys(numbers.values(), self.at), **question.parameters}
        return question._replace(names={**question.names, **values, **others}, parameters=parameters)


def inquiries_of(question: Question, figure: nodes.Figure) -> Sequence[Inquiry]:
    """One for most figures. A covariance has three: the variances of the sum and of each part."""
    if figure not in question.memo:
        word, subjects = figure.name, list(figure.subjects)
        if word == "covariance":
            word, subjects = "variance", [nodes.Sum(figure.subjects, (Sign.PLUS, Sign.PLUS), figure.at), *subjects]
        held, names = _names_for(question, figure)
        text = question.source[figure.at : figure.end]
        rolled = tuple([value for name, value in names.items() if name not in held])
        question.memo[figure] = [
            Inquiry(
                word,
                _asking(question, _ASKS.get(word, "distribution"), names, subject, figure.given, text),
                held,
                figure.at,
                (text, part, held, rolled),
            )
            for part, subject in enumerate(subjects)
        ]
    inquiries: list[Inquiry] = question.memo[figure]
    return inquiries


def inquiry_of_long_run(question: Question, node: nodes.LongRun) -> Inquiry:
    """Its question is one move from the held state."""
    at, count = node.start.at, len(question.definitions[node.name].parameters)
    state = nodes.Name(STATE, Kind.VALUE, False, at)
    arguments = [nodes.Member(state, index, count, Kind.VALUE, at) for index in range(count)] if count > 1 else [state]
    move = nodes.Call(node.name, tuple(arguments), Kind.ANY, node.at)
    names: dict[str, Expression] = {STATE: NO_VALUE}
    asking = _asking(question, "distribution", names, move, None, f"longrun({node.name}, ...)")
    return Inquiry("longrun", asking, (STATE,), node.at, ("longrun", node.name))


def _is_held(question: Question, name: Declared) -> bool:
    """What follows from handed values without any dice is held too, since it has fewer values than they do."""

    def behind(name: Declared) -> list[Declared]:
        names = [name]
        for later in names:
            names += [earlier for earlier in later.reads if earlier not in names]
        return names

    values = [earlier.value for earlier in behind(name)]
    return None in values and not any(value and question.has_chance(value) for value in values)


def _names_for(question: Question, figure: nodes.Figure) -> tuple[tuple[str, ...], dict[str, Expression]]:
    """The names that a figure holds fixed, and all its names in order, each with its value."""
    needed, held = list(figure.reads), set()
    for name in needed:
        if _is_held(question, name):
            held.add(name)
        else:
            needed += [earlier for earlier in name.reads if earlier not in needed]
    in_order = sorted(figure.scope.items(), key=lambda entry: entry[1].order)
    # A name that is not needed may still stand between two that are spelt alike.
    spellings = {unprimed(key) for key, name in in_order if name in needed}
    names: dict[str, Any] = {
        key: name.value if name in needed and name not in held else NO_VALUE
        for key, name in in_order
        if unprimed(key) in spellings
    }
    return tuple([key for key, name in in_order if name in held]), names


def _asking(
    outer: Question, ask: str, names: dict[str, Expression], body: Expression, given: Expression | None, text: str
) -> Question:
    roots = [*names.values(), body, *filter(None, [given])]
    return outer.about(roots)._replace(names=names, body=body, given=given, ask=ask, figure="", asked=text, rules={})
