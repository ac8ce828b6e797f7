"""A distribution that is given as a parameter, and so is a definition."""

from __future__ import annotations

import numbers
from collections.abc import Container, Iterator, Mapping
from typing import Any

from exactdice.algebra.rationals import exact, written
from exactdice.algebra.symbols import Symbols, from_text
from exactdice.errors import DiceError
from exactdice.language.syntax.quoting import quoted

_MOST_WRITTEN = 100  # Characters, past which a distribution is described and not written out.


class Supplier:
    """What can be given as a definition."""

    __slots__ = ()

    def _supply(self) -> Supply:
        raise NotImplementedError


class Supply(Supplier):
    """Whole weights by outcome, unless the law is endless. The law itself means nothing to the syntax."""

    def __init__(self, weights: Mapping[Any, int] | None, law: object) -> None:
        self.weights, self.law = weights, law

    def _supply(self) -> Supply:
        return self

    def checked(self, name: str, labels: Container[str]) -> dict[Any, int] | None:
        """The weights, by outcomes of the types that the notation has. The labels are those that a question writes."""
        if self.weights is None:
            return None
        return {_checked(outcome, name, labels): weight for outcome, weight in self.weights.items()}

    @property
    def text(self) -> str:
        """As a die in the notation, if that is short."""
        if self.weights is None:
            return "an endless distribution"
        if len(self.weights) < _MOST_WRITTEN:
            faces = ", ".join(f"{_as_face(outcome)}:{written(weight)}" for outcome, weight in self.weights.items())
            if len(faces) <= _MOST_WRITTEN:
                return f"d{{{faces}}}"
        return f"a distribution of {len(self.weights)} {'outcome' if len(self.weights) == 1 else 'outcomes'}"


def supplies_in(parameters: Container[str]) -> dict[str, Supply]:
    if not parameters or not isinstance(parameters, Mapping):
        return {}
    return {name: value._supply() for name, value in parameters.items() if isinstance(value, Supplier)}


def labels_in(outcome: object) -> Iterator[str]:
    if isinstance(outcome, Symbols):
        yield from (label for label, _ in outcome.counts)
    elif isinstance(outcome, str):
        yield outcome
    elif isinstance(outcome, tuple):
        for member in outcome:
            yield from labels_in(member)


def _checked(outcome: object, name: str, labels: Container[str]) -> object:
    if isinstance(outcome, str):
        # Text that reads as several symbols equals them, so it must mean them, unless the question has it as a label.
        return outcome if outcome in labels or isinstance(outcome, Symbols) else from_text(outcome)
    if isinstance(outcome, tuple):
        return tuple(_checked(member, name, labels) for member in outcome)
    if isinstance(outcome, numbers.Integral):
        return int(outcome)
    if isinstance(outcome, numbers.Rational):
        return exact(outcome, "an outcome")
    raise DiceError(
        f"the outcomes of `{name}` must be whole numbers, Fractions, text or tuples of those, "
        f"and one is a {type(outcome).__name__}; use `map` first"
    )


def _as_face(outcome: Any) -> str:
    if isinstance(outcome, Symbols):
        return " + ".join(quoted(one) if count == 1 else f"{count}*{quoted(one)}" for one, count in outcome.counts)
    if isinstance(outcome, str):
        return quoted(outcome)
    if isinstance(outcome, tuple):
        return f"({', '.join(map(_as_face, outcome))})"
    return written(outcome)
