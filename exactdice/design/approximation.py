"""The normal approximation of a sum. It is always labelled approximate, and nothing else falls back on it."""

import itertools
from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import ceil, floor, prod
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import counts, reals, series
from exactdice.algebra.die import Die
from exactdice.algebra.endless import Endless, Law
from exactdice.algebra.ranges import Ranges
from exactdice.algebra.rationals import Number, fraction, magnitude, written
from exactdice.api.questions import asked_in
from exactdice.errors import DiceError, LimitError
from exactdice.model.graph import shared_rolls
from exactdice.model.pools import Dice, Exploding, Repeat
from exactdice.model.stats import Stat, scored, stat
from exactdice.model.terms import Const, Linear, Named, Term, Test
from exactdice.render import numbers
from exactdice.render.document import Block, Fields, Figure, Grid, Paragraph
from exactdice.render.shown import Layout, Shown
from exactdice.solver import rewrites
from exactdice.solver.answer import Answer
from exactdice.solver.planner import Planner
from exactdice.statistics import Additive

# Shevtsova's constants for the Berry-Esseen theorem: for like summands (2011), and for any (2010).
_LIKE, _UNLIKE = Fraction(4748, 10000), Fraction(56, 100)
_NOT_A_SUM = (
    "the normal approximation needs a total or a count of independent dice in a comparison, such as `100d6 >= 400`"
)


class _Summand(NamedTuple):
    mean: Fraction
    variance: Fraction
    third: Fraction  # The mean of |X - mean|**3.
    origin: Number  # Every outcome is this plus a multiple of the step.
    step: Number


def _third_moment(law: Endless) -> Fraction:
    """The mean of X**3, from the generating function's series in h at x = 1 + h."""
    up = law.up

    def shifted(coefficients: Any, low: int) -> list[Fraction]:
        falling = [
            sum(c * prod(range(low + i - j + 1, low + i + 1)) for i, c in enumerate(coefficients)) for j in range(4)
        ]
        return [fraction(value, scale) for value, scale in zip(falling, (1, 1, 2, 6))]

    above, below, found = shifted(up.top, up.low), shifted(series.expanded(up.factors), 0), []  # type: ignore[var-annotated]
    for j in range(4):
        found.append((above[j] / int(up.scale) - sum(found[i] * below[j - i] for i in range(j))) / below[0])
    return Fraction(6 * found[3] + 6 * found[2] + found[1]) * law.unit**3


def _summand(law: Law | Die) -> _Summand:
    mean, variance = law.moments()
    if isinstance(law, Die) and law.is_run:
        half, odd = divmod(law.total, 2)
        cubes = Fraction(half * (half + 1), 2) ** 2 if odd else Fraction(half**2 * (2 * half**2 - 1), 8)
        return _Summand(mean, variance, 2 * cubes / law.total, law.faces[0], int(law.total > 1))
    if isinstance(law, Endless):
        if isinstance(law.low, float):
            raise DiceError("the normal approximation needs dice whose outcomes have a lowest")
        under = sum(fraction(chance) * (mean - value) ** 3 for value, chance in law.window(law.low, mean))
        third = _third_moment(law) - 3 * mean * variance - mean**3 + 2 * under
        # The series' recurrence fixes all later outcomes from the first ones.
        reach = (len(law.up.top) + series.degree(law.up.factors)) * law.unit
        return _Summand(
            mean, variance, third, law.low, counts.spacing(v - law.low for v, _ in law.window(law.low, law.low + reach))
        )
    table = law.counts() if isinstance(law, Die) else law
    limits.spend(len(table.ways) * 1e-5)
    third = fraction(sum(abs(value - mean) ** 3 * int(ways) for value, ways in table.ways.items()), table.total)
    low = min(table.ways)
    return _Summand(mean, variance, third, low, counts.spacing(value - low for value in table.ways))


def _summands(term: Term, factor: Number) -> Iterator[tuple[int, Number, _Summand]]:
    """The independent parts of a sum: how many of each, and its factor."""
    if isinstance(term, Named):
        yield from _summands(term.args[0], factor)
    elif isinstance(term, Const):
        yield 1, factor, _summand(counts.certain(term.value))
    elif isinstance(term, Linear) and not shared_rolls(term.args):
        yield from _summands(Const(term.offset), factor)
        for own, arg in zip(term.factors, term.args):
            yield from _summands(arg, factor * own)
    elif not isinstance(term, Stat) or not isinstance(term.statistic, Additive):
        raise DiceError(_NOT_A_SUM)
    elif isinstance(pool := term.pool, Dice):
        yield pool.count, factor, _summand(scored(term.statistic, pool.die))
    elif isinstance(pool, Exploding):
        yield pool.count, factor, _summand(Planner().solve(stat(term.statistic, Exploding(1, 1, pool.explosion))))
    elif simpler := rewrites.simpler(term):
        yield from _summands(simpler, factor)
    elif isinstance(pool, Repeat) and not pool.outer:
        yield pool.count, factor, _summand(Planner().solve(pool.args[0]))
    else:
        raise DiceError(_NOT_A_SUM)


def _normal(event: Ranges, edges: list[Number], mean: Fraction, variance: Fraction) -> Any:
    """The normal chance of the event with its edges at these places, each part taken from its nearer tail."""
    places = [
        -reals.INFINITY,
        *(reals.real(edge - mean) / reals.sqrt(reals.real(2 * variance)) for edge in edges),
        reals.INFINITY,
    ]
    spans = list(itertools.pairwise(places))[not event.below :: 2]
    return sum(
        reals.erfc(a) - reals.erfc(b) if a > 0 else reals.erfc(-b) - reals.erfc(-a) for a, b in spans
    ) / reals.real(2)


def _digits(value: Any, digits: int = 5) -> str:
    if value and abs(reals.binary_exponent(value)) > 100_000:
        mantissa, exponent, _ = abs(value).digits(10, digits)
        return f"{'-' * (value < 0)}{mantissa[0]}.{mantissa[1:]}e{exponent - 1}"
    return numbers.significant(fraction(value), digits)


class Approximation(Shown):
    def __init__(self, answer: Answer) -> None:
        self.asked, (body, given) = asked_in(answer), answer.terms()
        if answer.question.ask == "probability" and isinstance(body, Const):
            raise DiceError(
                f"there is nothing to approximate: this event is {'certain' if body.value else 'impossible'}"
            )
        if given or answer.question.ask != "probability" or not isinstance(body, Test):
            raise DiceError(_NOT_A_SUM)
        parts = list(_summands(body.args[0], 1))
        self.mean = sum((n * factor * part.mean for n, factor, part in parts), Fraction(0))
        self.variance = sum((n * factor**2 * part.variance for n, factor, part in parts), Fraction(0))
        if not self.variance:
            raise DiceError("there is nothing to approximate: this sum has only one outcome")
        origin = sum(n * factor * part.origin for n, factor, part in parts)
        step = counts.spacing(factor * part.step for _, factor, part in parts)
        # The correction moves each edge halfway between the two outcomes on either side of it.
        places = [(Fraction(value - origin) / step, above) for value, above in body.ranges.edges]
        halfway: list[Number] = [
            origin + step * ((floor(x) + 1 if above else ceil(x)) - Fraction(1, 2)) for x, above in places
        ]
        third = sum(n * magnitude(factor) ** 3 * part.third for n, factor, part in parts)
        like = len({(factor, part) for _, factor, part in parts if part.variance}) == 1
        try:
            self.exact: Fraction | None = answer.value()
        except LimitError as error:
            self.exact, self.refusal = None, str(error)
        with reals.precision(200):
            edges = {"corrected": halfway, "uncorrected": [value for value, _ in body.ranges.edges]}
            self.chances = {name: _normal(body.ranges, own, self.mean, self.variance) for name, own in edges.items()}
            self.errors = {
                name: None if self.exact is None else p - reals.real(self.exact) for name, p in self.chances.items()
            }
            bound = reals.real(len(places) * (_LIKE if like else _UNLIKE) * third) / reals.real(self.variance) ** 1.5
        # A bound is rounded up.
        unit = Fraction(10) ** (numbers.exponent_of(fraction(bound)) - 2)
        self.bound = numbers.significant(ceil(fraction(bound) / unit) * unit, 3)

    def _blocks(self, layout: Layout) -> list[Block]:
        rows: list[list[str]] = []
        for name, words in (("corrected", "with"), ("uncorrected", "without")):
            error = self.errors[name]
            row = [f"approximate, {words} the continuity correction", Figure(_digits(self.chances[name]))]
            rows.append([*row, Figure("unknown" if error is None else _digits(error, 3))])
        pairs = [
            (name, numbers.with_decimal(getattr(self, name), layout.whole_numbers)) for name in ("mean", "variance")
        ]
        if self.exact is None:
            closing = f"The exact value is past the limits: {self.refusal}."
        else:
            near_one = 100_000 * (1 - self.exact) < 1
            rounded = (
                numbers.share(*self.exact.as_integer_ratio(), 5, False)
                if near_one
                else numbers.significant(self.exact, 5)
            )
            rows.insert(0, ["exact, rounded", Figure(rounded), ""])
            pairs.append(
                ("exact", written(self.exact) if layout.whole_numbers else numbers.shortened(written(self.exact)))
            )
            closing = ""
        bound = f"By the Berry-Esseen theorem, neither approximation is off by more than {self.bound}. {closing}"
        return [
            *self.asked.blocks(),
            Grid(["normal approximation", "probability", "error"], rows),
            Fields(pairs),
            Paragraph(bound.strip()),
        ]

    def _data(self) -> Mapping[str, object]:
        found = {name: _digits(chance, 15) for name, chance in self.chances.items()}
        errors = {f"{name}_error": None if e is None else _digits(e, 15) for name, e in self.errors.items()}
        return {
            **self.asked.data(),
            "approximate": True,
            **found,
            **errors,
            "berry_esseen_bound": self.bound,
            "exact": None if self.exact is None else written(self.exact),
            "mean": written(self.mean),
            "variance": written(self.variance),
        }
