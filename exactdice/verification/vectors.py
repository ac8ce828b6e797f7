"""Test vectors for other languages: each exact value, with the double that is nearest to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from exactdice import costs, limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.quantiles import listing
from exactdice.algebra.rationals import fraction, written
from exactdice.design.spans import Span, points_of, values_of
from exactdice.errors import DiceError
from exactdice.render.answers import Asked
from exactdice.render.document import Figure, Lazy
from exactdice.render.numbers import outcome_text
from exactdice.render.shown import Shown
from exactdice.render.tables import REMAINDER
from exactdice.solver.answer import checked_depth, parameter_values
from exactdice.solver.batch import Point, laws_at, values_at
from exactdice.syntax.parser import parse
from exactdice.verification.floats import nearest_double


class Vectors(Shown):
    _formats = ("json", "csv")

    def __init__(self, text: str, ranges: Mapping[str, Span], method: str | None, depth: int | None) -> None:
        question = parse(text, ranges)
        parameter_values(question, dict.fromkeys(ranges, 0))
        self.asked = Asked(question, {}, checked_depth(depth))
        points = points_of({name: values_of(name, given) for name, given in ranges.items()})
        self.vectors: list[tuple[Point, str | None, Fraction]] = []
        if question.ask == "distribution":
            for point, law in zip(points, laws_at(question, points, method, depth)):
                self._add_outcomes(point, listing(law))
        else:
            values = values_at(question, points, method, depth)
            self.vectors = [(point, None, value) for point, value in zip(points, values)]
        sizes = [value.denominator.bit_length() for _, _, value in self.vectors]
        products = sum(limits.multiplying(bits, bits) for bits in sizes)
        limits.spend(len(sizes) * costs.TEST_VECTOR_WRITTEN + products * costs.TEST_VECTOR_WRITTEN_PRODUCTS)
        if any(value.numerator.bit_length() - value.denominator.bit_length() > 1022 for _, _, value in self.vectors):
            raise DiceError("a value here is too large for a double")

    def _add_outcomes(self, point: Point, listed: Counts) -> None:
        limits.check(len(self.vectors) + len(listed.ways), limits.CELLS, "vectors")
        limits.spend(len(listed.ways) * limits.reducing(listed.bits))
        pairs = [(outcome_text(outcome), ways) for outcome, ways in listed.ways.items()]
        pairs.append((REMAINDER, listed.total - sum(listed.ways.values())))
        self.vectors += [(point, outcome, fraction(ways, listed.total)) for outcome, ways in pairs if ways]

    def _records(self) -> Iterator[tuple[dict[str, str], dict[str, str | float]]]:
        for point, outcome, value in self.vectors:
            double = nearest_double(value)
            record: dict[str, str | float] = {} if outcome is None else {"outcome": outcome}
            record |= {"numerator": written(value.numerator), "denominator": written(value.denominator)}
            yield {name: written(own) for name, own in point.items()}, {**record, "double": double, "hex": double.hex()}

    def _data(self) -> Mapping[str, object]:
        return {
            **self.asked.data(),
            "vectors": Lazy(lambda: ({"parameters": p, **rest} for p, rest in self._records())),
        }

    def _rows(self) -> Iterable[Sequence[str]]:
        for number, (point, record) in enumerate(self._records()):
            if not number:
                yield [*point, *record]
            yield list(map(Figure, (*point.values(), *record.values())))
