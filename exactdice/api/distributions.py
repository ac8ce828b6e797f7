"""The Distribution that users hold."""

import numbers
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra import counts, endless, quantiles
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Endless, Law
from exactdice.algebra.rationals import exact, fraction, int_if_whole, magnitude
from exactdice.engine.planning.planner import Planner
from exactdice.engine.terms import functions, terms
from exactdice.engine.terms.die_arithmetic import as_die
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.statistic_terms import TOTAL, stat
from exactdice.engine.terms.terms import Term
from exactdice.errors import DiceError
from exactdice.language.supplies import Supplier, Supply
from exactdice.output.answers import Asked, DistributionAnswer, is_numeric, moments_within_limits
from exactdice.output.numbers import outcome_text, shortened
from exactdice.output.outcomes import gives_lists
from exactdice.output.shown import Layout, Shown


class Origin(NamedTuple):
    """What the question says about its outcomes. It still holds for a part of them, as after `given`."""

    in_notation: bool
    lists: bool  # They are patterns or rolls.


_MADE_IN_PYTHON = Origin(in_notation=False, lists=False)


class Distribution(Mapping[Any, Fraction], Shown, Supplier):
    """An immutable mapping from outcome to probability. An outcome that cannot happen has probability 0.

    `Distribution({"hit": 1, "miss": 2})` makes one from relative weights. Arithmetic treats its two sides as
    independent rolls.
    """

    __slots__ = ("_asked", "_law", "_method", "_origin")
    _law: Law
    _asked: Asked | None
    _method: str
    _origin: Origin

    def __init__(self, weights: Mapping[Any, int | Fraction | str], /) -> None:
        if not isinstance(weights, Mapping):
            raise DiceError("a Distribution is made from a mapping of outcomes to weights, such as {1: 1, 2: 3}")
        exactly = {outcome: exact(weight, f"the weight of {outcome!r}") for outcome, weight in weights.items()}
        if not any(exactly.values()) or min(exactly.values()) < 0:
            raise DiceError("a Distribution needs weights that are not negative, and at least one above 0")
        self._law, self._asked, self._method = counts.from_weights(exactly), None, ""
        self._origin = _MADE_IN_PYTHON

    def _supply(self) -> Supply:
        law = self._law
        return Supply({outcome: int(law.ways[outcome]) for outcome in self} if isinstance(law, Counts) else None, law)

    def _finite(self, purpose: str) -> Counts:
        if isinstance(self._law, Endless):
            raise DiceError(
                f"an endless distribution has no {purpose}; ask in the notation, or set a depth with depth=N"
            )
        return self._law

    def _numeric(self, purpose: str) -> Law:
        if not is_numeric(self._law):
            raise DiceError(f"{purpose} needs outcomes that are whole numbers or Fractions; use `map` first")
        return self._law

    @property
    def _has_written_labels(self) -> bool:
        """Strings made in Python compare as Python has it, but the notation's labels have no order."""
        return self._origin.in_notation and isinstance(self._law, Counts) and quantiles.any_label(self._law.ways)

    def _ranked(self) -> Law:
        if self._has_written_labels:
            raise DiceError("these outcomes cannot be put in order: labels have none; `map` them to numbers first")
        return self._law

    def __getitem__(self, outcome: Any) -> Fraction:
        law = self._law
        if isinstance(law, Counts):
            return fraction(law.ways.get(outcome, 0), law.total)
        if not isinstance(outcome, numbers.Real) or not -inf < outcome < inf:  # type: ignore[operator]
            return Fraction(0)
        with limits.Meter():
            return law.at(Fraction(outcome) if isinstance(outcome, float) else exact(outcome, "an outcome"))

    def __contains__(self, outcome: object) -> bool:
        return outcome in self._law.ways if isinstance(self._law, Counts) else self[outcome] > 0

    def get(self, outcome: Any, default: Any = None) -> Any:
        return self[outcome] or default

    def __iter__(self) -> Iterator[Any]:
        return iter(quantiles.in_order(self._law)) if isinstance(self._law, Counts) else _endless_outcomes(self._law)

    def __len__(self) -> int:
        return len(self._finite("length").ways)

    def __bool__(self) -> bool:
        return True

    def __eq__(self, other: object) -> bool:
        mine = self._law
        if not isinstance(other, Distribution):
            if isinstance(other, dict):
                return isinstance(mine, Counts) and dict(self) == other
            return NotImplemented
        theirs = other._law
        if isinstance(mine, Counts) and isinstance(theirs, Counts):
            alike = mine.ways.keys() == theirs.ways.keys()
            return alike and all(w * theirs.total == theirs.ways[o] * mine.total for o, w in mine.ways.items())
        with limits.Meter():
            return is_numeric(mine) and is_numeric(theirs) and endless.same(mine, theirs)

    def __hash__(self) -> int:
        return hash(self._law.moments() if is_numeric(self._law) else frozenset(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return from_law, (self._law, self._asked, self._method, self._origin)

    @property
    def mean(self) -> Fraction:
        with limits.Meter():
            mean, _ = self._numeric("a mean").moments()
            return mean

    @property
    def variance(self) -> Fraction:
        with limits.Meter():
            _, variance = self._numeric("a variance").moments()
            return variance

    @property
    def median(self) -> Any:
        """The least outcome that is not exceeded half the time."""
        return self.quantile(Fraction(1, 2))

    @property
    def mode(self) -> Any:
        """The likeliest outcome; the lowest of them if several tie."""
        with limits.Meter():
            if self._has_written_labels:
                return max(self, key=self._finite("mode").ways.__getitem__)
            return quantiles.mode(self._law)

    def quantile(self, share: Fraction | int | float | str) -> Any:
        """The least outcome x with P(X <= x) >= share."""
        wanted, law = exact(share, "the share", as_printed=True), self._ranked()
        if not 0 <= wanted <= 1:
            raise DiceError(f"a quantile needs a share from 0 to 1, not {share}")
        if isinstance(law, Endless) and wanted in (0, 1):
            end = law.high if wanted else law.low
            if isinstance(end, float):
                raise DiceError(f"this endless distribution has no {'highest' if wanted else 'lowest'} outcome")
            return end
        with limits.Meter():
            return ordered(lambda: quantiles.quantile(law, wanted))

    def at_least(self, outcome: Any) -> Fraction:
        """P(X >= outcome)."""
        law = self._ranked()
        if isinstance(law, Counts):
            return ordered(lambda: law.chance(lambda other: other >= outcome))  # type: ignore[no-any-return]
        with limits.Meter():
            return law.beyond(exact(outcome, "the outcome", as_printed=True), False)

    def at_most(self, outcome: Any) -> Fraction:
        """P(X <= outcome)."""
        return 1 - self.at_least(outcome) + self[outcome]

    def map(self, function: Callable[[Any], Any], /) -> "Distribution":
        """The distribution of function(outcome). Where the function returns a Distribution, that is rolled in turn."""
        law = self._finite("list of outcomes to map")
        # In order, since labels among the results are listed as they come.
        results = [(function(outcome), law.ways[outcome]) for outcome in self]
        branches = [(ways, result._law) for result, ways in results if isinstance(result, Distribution)]
        with limits.Meter():
            settled = counts.gather((_hashable(r), w) for r, w in results if not isinstance(r, Distribution))
            if not branches:
                return from_law(Counts(settled, law.total))
            if settled:
                branches.append((sum(settled.values()), Counts(settled, sum(settled.values()))))
            if any(isinstance(branch, Endless) for _, branch in branches):
                branches = [(ways, from_law(branch)._numeric("mixing with endless dice")) for ways, branch in branches]
            return from_law(endless.mixture(branches))

    def given(self, predicate: Callable[[Any], object], /) -> "Distribution":
        """The distribution among the outcomes for which the predicate holds."""
        ways = {
            outcome: w for outcome, w in self._finite("list of outcomes to test").ways.items() if predicate(outcome)
        }
        if not ways:
            raise DiceError("the condition in `given` cannot happen: it holds for no outcome")
        return from_law(Counts(ways, sum(ways.values())), origin=self._origin)

    def _combined(self, other: object, rule: Callable[[Term, Term], Term]) -> "Distribution":
        if not isinstance(other, Distribution | numbers.Real):
            return NotImplemented  # type: ignore[no-any-return]

        def term(side: object, bit: int) -> Term:
            if not isinstance(side, Distribution):
                return terms.Const(exact(side, "the number"))
            law = side._numeric("arithmetic")
            if isinstance(law, Counts):
                law = law.mapped(lambda value: int_if_whole(+value))  # True becomes 1, and a whole Fraction an int.
            return stat(TOTAL, Dice(bit, 1, as_die(law)))

        with limits.Meter():
            return from_law(Planner().solve(rule(term(self, 1), term(other, 2))))

    def __add__(self, other: "Distribution | int | Fraction") -> "Distribution":
        return self._combined(other, lambda a, b: terms.linear([(1, a), (1, b)]))

    def __sub__(self, other: "Distribution | int | Fraction") -> "Distribution":
        return self._combined(other, lambda a, b: terms.linear([(1, a), (-1, b)]))

    def __rsub__(self, other: int | Fraction) -> "Distribution":
        return self._combined(other, lambda a, b: terms.linear([(-1, a), (1, b)]))

    def __mul__(self, other: "Distribution | int | Fraction") -> "Distribution":
        return self._combined(other, lambda a, b: functions.product([a, b]))

    def __truediv__(self, other: "Distribution | int | Fraction") -> "Distribution":
        return self._combined(other, _quotient)

    def __rtruediv__(self, other: int | Fraction) -> "Distribution":
        return self._combined(other, lambda a, b: _quotient(b, a))

    def __floordiv__(self, other: "Distribution | int | Fraction") -> "Distribution":
        return self._combined(other, lambda a, b: functions.floored(_quotient(a, b)))

    def __rfloordiv__(self, other: int | Fraction) -> "Distribution":
        return self._combined(other, lambda a, b: functions.floored(_quotient(b, a)))

    def __neg__(self) -> "Distribution":
        return self * -1

    def __abs__(self) -> "Distribution":
        return self._combined(0, lambda a, _: functions.absolute(a))

    __radd__, __rmul__ = __add__, __mul__

    def _pieces(self, layout: Layout) -> Iterator[str]:
        return DistributionAnswer(self._asked, self._method, self._law, self._origin.lists)._pieces(layout)

    def __repr__(self) -> str:
        if isinstance(self._law, Endless):
            with limits.Meter():
                moments = moments_within_limits(self._law)
            if moments is None:
                return "<endless Distribution>"
            mean, _ = moments
            return f"<endless Distribution with mean {shortened(outcome_text(mean))}>"
        outcomes = quantiles.in_order(self._law)
        pairs = [
            f"{o if isinstance(o, Fraction) else repr(o)}: {shortened(outcome_text(self[o]))}" for o in outcomes[:20]
        ]
        more = f", ... {len(outcomes) - 20:,} more" if len(outcomes) > 20 else ""
        return f"<Distribution {{{', '.join(pairs)}{more}}}>"


def from_law(law: Law, asked: Asked | None = None, method: str = "", origin: Origin = _MADE_IN_PYTHON) -> Distribution:
    made = Distribution.__new__(Distribution)
    made._law, made._asked, made._method = law, asked, method
    made._origin = Origin(in_notation=True, lists=gives_lists(asked.question)) if asked else origin
    return made


def _quotient(a: Term, b: Term) -> Term:
    return functions.product([a, functions.reciprocal(b, None)])


def _hashable(result: Any) -> Hashable:
    try:
        hash(result)
    except TypeError:
        raise DiceError(f"an outcome must be hashable, and a {type(result).__name__} is not; try a tuple") from None
    return result  # type: ignore[no-any-return]


def ordered(compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except TypeError as error:
        raise DiceError(f"these outcomes cannot be put in order: {error}") from None


def _endless_outcomes(law: Endless) -> Iterator[Any]:
    """From the end that there is, or else outwards from 0. A loop that never stops meets a limit."""
    anchor = next((end for end in (law.low, law.high) if not isinstance(end, float)), 0)
    reach, done = 32, -1
    while True:
        limits.check(reach, limits.STATES // 4, "outcomes of an endless distribution to go through")
        with limits.Meter():
            span = reach * law.unit
            within = law.window(anchor - span, anchor + span)
            unlisted = [outcome for outcome, _ in within if magnitude(outcome - anchor) > done]
        yield from sorted(unlisted, key=lambda outcome: magnitude(outcome - anchor))
        reach, done = reach * 2, span  # type: ignore[assignment]
