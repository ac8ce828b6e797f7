"""Test vectors for other languages: each exact value, with the double that is nearest to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import fraction, written
from exactdice.api.spans import Span
from exactdice.engine.planning.answer import checked_depth, parameter_values
from exactdice.engine.planning.batch import Point, laws_at, values_at
from exactdice.errors import DiceError
from exactdice.language.parsing import parse
from exactdice.output.answers import Asked
from exactdice.output.document import Figure, Lazy
from exactdice.output.numbers import outcome_text
from exactdice.output.outcomes import gives_lists, outcome_cell, structure_of
from exactdice.output.shown import Shown
from exactdice.output.tables import REMAINDER
from exactdice.verification.floats import nearest_double
from exactdice.verification.points import as_given, points_in

# The price of writing one vector: so many seconds, and so many products of numbers as long as its denominator.
_TEST_VECTOR_WRITTEN = 1e-5
_TEST_VECTOR_WRITTEN_PRODUCTS = 20


class _Vector(NamedTuple):
    point: Point
    value: Fraction
    outcome: Any = None
    is_remainder: bool = False

    def record(self) -> dict[str, str | float]:
        double, value = nearest_double(self.value), self.value
        record: dict[str, str | float] = {} if self.outcome is None else {"outcome": outcome_text(self.outcome)}
        record |= {"numerator": written(value.numerator), "denominator": written(value.denominator)}
        return {**record, "double": double, "hex": double.hex()}


class Vectors(Shown):
    """The exact value at each point, or for a distribution that of each outcome there."""

    _formats = ("json", "csv")

    def __init__(self, text: str, ranges: Mapping[str, Span], method: str | None, depth: int | None) -> None:
        question = parse(text, as_given(ranges))
        parameter_values(question, dict.fromkeys(ranges, 0))
        self._asked = Asked(question, {}, checked_depth(depth))
        points = points_in(ranges)
        self._vectors: list[_Vector] = []
        if question.ask == "distribution":
            for point, law in zip(points, laws_at(question, points, method, depth)):
                self._add_outcomes(point, listing(law))
        else:
            values = values_at(question, points, method, depth)
            self._vectors = [_Vector(point, value) for point, value in zip(points, values)]
        values = [vector.value for vector in self._vectors]
        sizes = [value.denominator.bit_length() for value in values]
        products = sum(limits.multiplying(bits, bits) for bits in sizes)
        limits.spend(len(sizes) * _TEST_VECTOR_WRITTEN + products * _TEST_VECTOR_WRITTEN_PRODUCTS)
        if any(value.numerator.bit_length() - value.denominator.bit_length() > 1022 for value in values):
            raise DiceError("a value here is too large for a double")

    def _add_outcomes(self, point: Point, listed: Counts) -> None:
        limits.check(len(self._vectors) + len(listed.ways), limits.CELLS, "vectors")
        limits.spend(len(listed.ways) * limits.reducing(listed.bits))
        self._vectors += [
            _Vector(point, fraction(ways, listed.total), outcome) for outcome, ways in listed.ways.items()
        ]
        if unlisted := listed.total - sum(listed.ways.values()):
            self._vectors.append(_Vector(point, fraction(unlisted, listed.total), REMAINDER, is_remainder=True))

    def __iter__(self) -> Iterator[dict[str, object]]:
        return map(self._item, self._vectors)

    def __len__(self) -> int:
        return len(self._vectors)

    def _item(self, vector: _Vector) -> dict[str, object]:
        parameters = {name: written(value) for name, value in vector.point.items()}
        item: dict[str, object] = {"parameters": parameters, **vector.record()}
        if vector.is_remainder:
            return item
        return item | structure_of(vector.outcome, gives_lists(self._asked.question))

    def _data(self) -> Mapping[str, object]:
        return {**self._asked.data(), "vectors": Lazy(lambda: map(self._item, self._vectors))}

    def _rows(self) -> Iterable[Sequence[str]]:
        lists = gives_lists(self._asked.question)
        for number, vector in enumerate(self._vectors):
            cells: dict[str, str] = {key: Figure(value) for key, value in vector.record().items()}
            if vector.outcome is not None:
                cells["outcome"] = outcome_cell(vector.outcome, lists)
            if not number:
                yield [*vector.point, *cells]
            yield [*(Figure(written(value)) for value in vector.point.values()), *cells.values()]


def vectors(
    question: str, /, *, method: str | None = None, depth: int | None = None, limit: float | None = None, **ranges: Any
) -> Vectors:
    """Exact values for tests. Iterate over them, or `render` them as JSON or CSV.

    >>> [vector["double"] for vector in vectors("d4 >= k", k=[2, 3])]
    [0.75, 0.5]
    """
    with limits.Meter(limit):
        return Vectors(question, ranges, method, depth)
