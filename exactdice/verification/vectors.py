"""Test vectors for other languages: each exact value, with the double that is nearest to it."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import isfinite
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import fraction, written
from exactdice.api.spans import Span
from exactdice.engine.bounds.proved import Value, exactly, figure, is_exact
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point, laws_at, naming
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.output.answers import Asked
from exactdice.output.document import Figure, Lazy
from exactdice.output.numbers import outcome_text
from exactdice.output.outcomes import gives_lists, outcome_cell, structure_of
from exactdice.output.shown import Shown
from exactdice.output.tables import REMAINDER
from exactdice.verification.exact_answers import ExactAnswers
from exactdice.verification.floats import nearest_double
from exactdice.verification.points import as_given, exact_point, points_in

# The price of writing one vector: so many seconds, and so many products of numbers as long as its denominator.
_TEST_VECTOR_WRITTEN = 1e-5
_TEST_VECTOR_WRITTEN_PRODUCTS = 20


class _Vector(NamedTuple):
    point: Point
    value: Fraction | None  # None where the fraction is too long.
    double: float
    outcome: Any = None
    is_remainder: bool = False

    def record(self) -> dict[str, str | float]:
        record: dict[str, str | float] = {} if self.outcome is None else {"outcome": outcome_text(self.outcome)}
        if self.value is not None:
            record |= {"numerator": written(self.value.numerator), "denominator": written(self.value.denominator)}
        return {**record, "double": self.double, "hex": self.double.hex()}


def _vector(point: Point, value: Value, outcome: Any = None, is_remainder: bool = False) -> _Vector:
    with naming(point):
        double = figure(value, nearest_double, "the nearest double")
    if not isfinite(double):
        raise DiceError("a value here is too large for a double")
    return _Vector(point, exactly(value) if is_exact(value) else None, double, outcome, is_remainder)


def _parameter_text(value: Any) -> str:
    """A float is written in hexadecimal, since 0.1 would be read back as a tenth."""
    return value.hex() if isinstance(value, float) and Fraction(repr(value)) != value else written(value)


class Vectors(Shown, list[dict[str, object]]):
    """A list with a record for each point, or for a distribution one for each outcome there."""

    _formats = ("json", "csv")

    def __init__(self, text: str, ranges: Mapping[str, Span], method: str | None, depth: int | None) -> None:
        question = parse(text, as_given(ranges))
        parameter_values(question, dict.fromkeys(ranges, 0))
        self._asked = Asked(question, {}, checked_depth(depth))
        points = points_in(ranges)
        self._vectors: list[_Vector] = []
        if question.ask == "distribution":
            for point, law in zip(points, laws_at(question, list(map(exact_point, points)), method, depth)):
                self._add_outcomes(point, listing(law))
        else:
            values = ExactAnswers(question, method, self._asked.depth, is_for_floats=True).at(points)
            self._vectors = list(map(_vector, points, values))
        sizes = [vector.value.denominator.bit_length() for vector in self._vectors if vector.value]
        products = sum(limits.multiplying(bits, bits) for bits in sizes)
        limits.spend(len(self._vectors) * _TEST_VECTOR_WRITTEN + products * _TEST_VECTOR_WRITTEN_PRODUCTS)
        self.extend(map(self._item, self._vectors))

    def _add_outcomes(self, point: Point, listed: Counts) -> None:
        limits.check(len(self._vectors) + len(listed.ways), limits.CELLS, "vectors")
        limits.spend(len(listed.ways) * limits.reducing(listed.bits))
        self._vectors += [
            _vector(point, fraction(ways, listed.total), outcome) for outcome, ways in listed.ways.items()
        ]
        if unlisted := listed.total - sum(listed.ways.values()):
            self._vectors.append(_vector(point, fraction(unlisted, listed.total), REMAINDER, is_remainder=True))

    def __str__(self) -> str:
        return repr(self)

    def _repr_markdown_(self) -> Any:
        return None

    def _item(self, vector: _Vector) -> dict[str, object]:
        item: dict[str, object] = {"parameters": dict(vector.point), **vector.record()}
        if vector.is_remainder:
            return item
        return item | structure_of(vector.outcome, gives_lists(self._asked.question))

    def _data(self) -> Mapping[str, object]:
        def as_text(item: dict[str, Any]) -> dict[str, object]:
            return item | {"parameters": {name: _parameter_text(value) for name, value in item["parameters"].items()}}

        return {**self._asked.data(), "vectors": Lazy(lambda: map(as_text, self))}

    def _rows(self) -> Iterable[Sequence[str]]:
        lists = gives_lists(self._asked.question)
        for number, vector in enumerate(self._vectors):
            record = vector.record()
            keys = [*["outcome"] * ("outcome" in record), "numerator", "denominator", "double", "hex"]
            cells: dict[str, str] = {key: Figure(record.get(key, "")) for key in keys}
            if vector.outcome is not None:
                cells["outcome"] = outcome_cell(vector.outcome, lists)
            if not number:
                yield [*vector.point, *cells]
            yield [*(Figure(_parameter_text(value)) for value in vector.point.values()), *cells.values()]


def vectors(
    question: str, /, *, method: str | None = None, depth: int | None = None, limit: float | None = None, **ranges: Any
) -> Vectors:
    """Exact values for tests, as a list that can also `render` itself as JSON or CSV.

    >>> [vector["double"] for vector in vectors("d4 >= k", k=[2, 3])]
    [0.75, 0.5]
    """
    with limits.Meter(limit):
        return Vectors(question, ranges, method, depth)
