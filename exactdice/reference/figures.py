"""Figures, by definition: every named roll in sight is rolled again, and every handed value stays."""

from fractions import Fraction
from typing import Any

from exactdice.errors import UndefinedError
from exactdice.language.syntax import nodes
from exactdice.reference.chances import Chances, FailedRoll, attempted, mapped, side_by_side, sure, then
from exactdice.reference.scopes import HISTORY, NameValue, Scopes, handed, with_history
from exactdice.reference.settings import Known
from exactdice.reference.values import needed_number

Samples = dict[tuple[Any, ...], Fraction]  # The chance of each set of values of a figure's subjects.


class Figures:
    def __init__(self, scopes: Scopes) -> None:
        self.scopes = scopes
        self.known: dict[tuple[Any, ...], Chances] = {}

    def of(self, node: nodes.Figure, known: Known) -> Chances:
        history = known.get(HISTORY, ())
        if (node, history) not in self.known:
            self.known[node, history] = attempted(lambda: self._replayed(node, history, {}))
        samples = dict(self.known[node, history])
        for sample in samples:
            if isinstance(sample, FailedRoll):
                return sure(sample)
        allowed = 1 - samples.pop(None, 0)
        if not allowed:
            assert node.given
            raise UndefinedError(str(self.scopes.question.place(node.given).impossible_given()))
        samples = {values: chance / allowed for values, chance in samples.items()}
        if node.level:
            return mapped(self.scopes.single(node.level, known), lambda level: self._quantile(node, samples, level))
        value = _mean(samples, 0) if node.name in ("chance", "mean") else _covariance(samples)
        return sure(value.numerator if value.denominator == 1 else value)

    def _replayed(self, node: nodes.Figure, history: tuple[tuple[str, Any], ...], known: Known) -> Chances:
        if not history:
            return self._sampled(node, known)
        (name, origin), *later = history
        if isinstance(origin, NameValue):
            return self._replayed(node, tuple(later), handed(known, {name: origin}))
        after = with_history(known, [(name, origin)])
        return then(
            self.scopes.held(origin, known), lambda held: self._replayed(node, tuple(later), {**after, name: held})
        )

    def _sampled(self, node: nodes.Figure, known: Known) -> Chances:
        scopes = self.scopes

        def number(subject: nodes.Expression) -> Chances:
            if node.name == "chance":
                return scopes.event(subject, known, "chance")
            place = scopes.question.place(subject)
            return mapped(scopes.single(subject, known), lambda value: needed_number(value, place, f"a {node.name}"))

        held = scopes.event(node.given, known, "given") if node.given else sure(1)
        return then(held, lambda holds: side_by_side(map(number, node.subjects)) if holds else sure(None))

    def _quantile(self, node: nodes.Figure, samples: Samples, level: Any) -> Any:
        place = self.scopes.question.place(node)
        if not 0 <= needed_number(level, place, "the level of a quantile") <= 1:
            raise place.bad_level(level)
        return min(x for (x,) in samples if sum(chance for (y,), chance in samples.items() if y <= x) >= level)


def _mean(samples: Samples, member: int) -> Fraction:
    return sum((values[member] * chance for values, chance in samples.items()), Fraction(0))


def _covariance(samples: Samples) -> Fraction:
    """Of the first subject with the last, which for a variance is the same."""
    products = sum((values[0] * values[-1] * chance for values, chance in samples.items()), Fraction(0))
    return products - _mean(samples, 0) * _mean(samples, -1)
