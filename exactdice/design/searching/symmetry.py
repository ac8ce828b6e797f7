"""The ways to swap parameters that leave a search as it is, such as the three turns of a circle of dice.

Of the candidates that such swaps turn into one another, only the first is worked out.
"""

from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np

from exactdice.design.searching.axes import Axis
from exactdice.engine.games.large.storage import Array
from exactdice.language.question import Question
from exactdice.language.syntax import nodes

_MOST_AXES = 5
_PLACES = (
    "at",
    "end",
    "scope",
    "reads",
    "texts",
    "named",
    "each",
)  # The fields of a node that say nothing of its meaning.

Swap = Sequence[int]  # For each axis, the one whose value it takes.


def _spelling(part: Any, renamed: Mapping[str, str]) -> str:
    """It is the same for expressions that differ only in the order of a sum or of the members of a pool."""
    if isinstance(part, tuple):
        return f"({','.join([_spelling(member, renamed) for member in part])})"
    if not isinstance(part, nodes.Node):
        return repr(part)
    match part:
        case nodes.Parameter(name) | nodes.Call(name, ()) if name in renamed:
            return f"<{renamed[name]}>"
        case nodes.Sum(terms, signs):
            fields = sorted([sign + _spelling(term, renamed) for sign, term in zip(signs, terms)])
        case nodes.Group(members) | nodes.PoolOf(members):
            fields = sorted([_spelling(member, renamed) for member in members])
        case _:
            fields = [_spelling(value, renamed) for field, value in vars(part).items() if field not in _PLACES]
            fields += [part.end] if isinstance(part, nodes.Rank | nodes.Keep | nodes.Drop) else []
    return f"{type(part).__name__}[{','.join(fields)}]"


def _keeps(question: Question, renamed: Mapping[str, str]) -> bool:
    same = {name: name for name in renamed}
    written = [one.body for name, one in question.definitions.items() if name not in renamed]
    roots = [*written, *question.names.values()]
    if any(_spelling(root, renamed) != _spelling(root, same) for root in roots):
        return False
    # The order of an `and` decides between "no" and "no answer", and a condition leaves out both.
    body = question.body
    events = body.events if isinstance(body, nodes.And) and question.ask == "probability" else [body]
    return {_spelling(event, renamed) for event in events} == {_spelling(event, same) for event in events}


def swaps_of(questions: Sequence[Question], axes: Sequence[Axis]) -> list[Swap]:
    """All but the one that moves nothing."""
    alike = [
        place
        for place, axis in enumerate(axes)
        if axis.size > 1 and sum(other.values == axis.values for other in axes) > 1
    ]
    if len(alike) > _MOST_AXES:
        return []
    swaps: list[Swap] = []
    for order in list(permutations(alike))[1:]:
        moved = dict(zip(alike, order))
        renamed = {axes[place].name: axes[other].name for place, other in moved.items()}
        fits = all(axes[place].values == axes[other].values for place, other in moved.items())
        if fits and all(_keeps(question, renamed) for question in questions):
            swaps.append([moved.get(place, place) for place in range(len(axes))])
    return swaps


def are_first(places: Sequence[Array], numbers: Array, swaps: Sequence[Swap], strides: Sequence[int]) -> Array:
    """Whether no swap turns a candidate into one with a lower number."""
    first = np.ones(len(numbers), bool)
    for swap in swaps:
        first &= numbers <= swapped(places, swap, strides)
    return first


def swapped(places: Sequence[Array], swap: Swap, strides: Sequence[int]) -> Array:
    numbers: Array = sum(places[other] * stride for other, stride in zip(swap, strides))  # type: ignore[assignment]
    return numbers
