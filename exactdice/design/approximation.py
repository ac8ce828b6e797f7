"""The normal approximation of a sum. It is always labelled approximate, and nothing else falls back on it."""

import itertools
from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil, floor, sqrt

import mpmath

from exactdice.algebra import counts
from exactdice.algebra.quantiles import listing
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number, magnitude, written
from exactdice.algebra.reals import Real, as_fraction, real
from exactdice.api.questions import asked_in
from exactdice.design.summands import NOT_A_SUM, Summands, summands_of
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms.terms import Const, Test
from exactdice.errors import DiceError, LimitError
from exactdice.output import numbers
from exactdice.output.document import Block, Fields, Figure, Grid, Paragraph
from exactdice.output.shown import Layout, Shown

# Shevtsova's constants for the Berry-Esseen theorem: for like summands (2011), and for any (2010).
_LIKE, _UNLIKE = Fraction(4748, 10000), Fraction(56, 100)
_PRECISION = 200  # In bits.
_LONGEST_EXPONENT = 100_000  # In bits. A real that is further from 1 is not made a fraction to be written.
_DIGITS, _ERROR_DIGITS, _DATA_DIGITS = 5, 3, 15


def _comparison(answer: Answer) -> Test:
    body, given = answer.terms()
    if answer.question.ask != "probability":
        raise DiceError(NOT_A_SUM)
    if isinstance(body, Const):
        verdict = "certain" if body.value else "impossible"
        raise DiceError(f"there is nothing to approximate: this event is {verdict}")
    if given or not isinstance(body, Test):
        raise DiceError(NOT_A_SUM)
    return body


def _corrected_edges(event: Ranges, parts: Sequence[Summands]) -> list[Number]:
    """The continuity correction moves each edge halfway between the two outcomes on either side of it.

    For `100d6 >= 400` the edge moves to 399.5. If all totals were even, it would move to 399.
    """
    origin = sum(part.number * part.factor * part.summary.origin for part in parts)
    step = counts.spacing(part.factor * part.summary.step for part in parts)
    edges: list[Number] = []
    for value, above in event.edges:
        place = Fraction(value - origin) / step
        next_outcome = floor(place) + 1 if above else ceil(place)
        edges.append(origin + step * (next_outcome - Fraction(1, 2)))
    return edges


def _normal_chance(event: Ranges, edges: Sequence[Number], mean: Fraction, variance: Fraction) -> Real:
    """The normal chance of the event, with its edges at these places."""
    scale = mpmath.sqrt(real(2 * variance))
    places = [-mpmath.inf, *(real(edge - mean) / scale for edge in edges), mpmath.inf]
    # The edges cut the line into stretches, which lie inside and outside by turns.
    stretches = list(itertools.pairwise(places))
    inside = stretches[0::2] if event.below else stretches[1::2]
    twice_the_chance = mpmath.mpf(0)
    for start, stop in inside:
        # Each stretch is taken from its nearer tail, so that no digits cancel.
        if start > 0:
            twice_the_chance += mpmath.erfc(start) - mpmath.erfc(stop)
        else:
            twice_the_chance += mpmath.erfc(-stop) - mpmath.erfc(-start)
    return twice_the_chance / 2


def _berry_esseen(event: Ranges, parts: Sequence[Summands], variance: Fraction) -> Real:
    """A bound on the error of the approximation. The theorem gives one for each edge of the event, and they add up."""
    third = sum(part.number * magnitude(part.factor) ** 3 * part.summary.third_moment for part in parts)
    kinds = {(part.factor, part.summary) for part in parts if part.summary.variance}
    constant = _LIKE if len(kinds) == 1 else _UNLIKE
    return real(len(event.edges) * constant * third) / real(variance) ** 1.5


def _rounded_up(bound: Fraction) -> str:
    last_digit = Fraction(10) ** (numbers.exponent_of(bound) + 1 - _ERROR_DIGITS)
    return numbers.significant(ceil(bound / last_digit) * last_digit, _ERROR_DIGITS)


def _digits(value: Real, digits: int) -> str:
    if not value or abs(mpmath.mag(value)) <= _LONGEST_EXPONENT:
        return numbers.significant(as_fraction(value), digits)
    return str(mpmath.nstr(value, digits, strip_zeros=False))


def _rounded(chance: Fraction) -> str:
    """A chance that is nearly 1 is not rounded to 1."""
    if (1 - chance) * 10**_DIGITS < 1:
        return numbers.share(chance.numerator, chance.denominator, _DIGITS, False)
    return numbers.significant(chance, _DIGITS)


class Approximation(Shown):
    """The normal chance of a comparison, with and without the continuity correction, beside the exact one."""

    def __init__(self, answer: Answer) -> None:
        self.asked = asked_in(answer)
        comparison = self.comparison = _comparison(answer)
        event = comparison.ranges
        parts = list(summands_of(comparison.item))
        self.mean = Fraction(sum(part.number * part.factor * part.summary.mean for part in parts))
        self.variance = Fraction(sum(part.number * part.factor**2 * part.summary.variance for part in parts))
        if not self.variance:
            raise DiceError("there is nothing to approximate: this sum has only one outcome")
        self.exact: Fraction | None = None
        try:
            self.exact = answer.value()
        except LimitError as error:
            self.refusal = str(error)
        edges = {"corrected": _corrected_edges(event, parts), "uncorrected": [value for value, _ in event.edges]}
        self.chances: dict[str, Real] = {}
        self.errors: dict[str, Real] = {}  # Empty if the exact value is past the limits.
        with mpmath.workprec(_PRECISION):
            for name, places in edges.items():
                self.chances[name] = _normal_chance(event, places, self.mean, self.variance)
                if self.exact is not None:
                    self.errors[name] = self.chances[name] - real(self.exact)
            bound = _berry_esseen(event, parts, self.variance)
        self.bound = _rounded_up(as_fraction(bound))

    def _row(self, name: str, label: str) -> list[str]:
        error = _digits(self.errors[name], _ERROR_DIGITS) if self.errors else "unknown"
        return [label, Figure(_digits(self.chances[name], _DIGITS)), Figure(error)]

    def _blocks(self, layout: Layout) -> list[Block]:
        rows = [
            self._row("corrected", "approximate, with the continuity correction"),
            self._row("uncorrected", "approximate, without the continuity correction"),
        ]
        fields = [
            ("mean", numbers.with_decimal(self.mean, layout.whole_numbers)),
            ("variance", numbers.with_decimal(self.variance, layout.whole_numbers)),
        ]
        closing = f"By the Berry-Esseen theorem, neither approximation is off by more than {self.bound}."
        if self.exact is None:
            closing += f" The exact value is past the limits: {self.refusal}."
        else:
            rows.insert(0, ["exact, rounded", Figure(_rounded(self.exact)), ""])
            fields.append(("exact", numbers.exact_text(self.exact, layout.whole_numbers)))
        table = Grid(["normal approximation", "probability", "error"], rows)
        return [*self.asked.blocks(), table, Fields(fields), Paragraph(closing)]

    def _data(self) -> Mapping[str, object]:
        data: dict[str, object] = {**self.asked.data(), "approximate": True}
        for name, chance in self.chances.items():
            data[name] = _digits(chance, _DATA_DIGITS)
        for name in self.chances:
            data[f"{name}_error"] = _digits(self.errors[name], _DATA_DIGITS) if self.errors else None
        data["berry_esseen_bound"] = self.bound
        data["exact"] = None if self.exact is None else written(self.exact)
        data["mean"] = written(self.mean)
        data["variance"] = written(self.variance)
        return data


def picture(approximation: Approximation, ending: str) -> bytes:
    """The normal curve over the exact distribution of the sum, as the contents of a file."""
    from statistics import NormalDist

    from exactdice.output.normal_plot import draw_normal
    from exactdice.output.plots import picture_of

    comparison = approximation.comparison
    law = Planner().solve(comparison.item)
    listed = law if isinstance(law, counts.Counts) else listing(law)
    normal = NormalDist(float(approximation.mean), sqrt(approximation.variance))
    title = approximation.asked.title
    return picture_of(lambda ax: draw_normal(ax, listed, comparison.ranges, normal, title), ending).data
