"""Bounds on the chance of an event whose huge rolls each come down to one number, such as a count of sixes.

The event is split by spans of one such number after another, until only ordinary rolls are left, which are counted
exactly. So what can happen is decided exactly: bounds that differ are those of a chance that is neither 0 nor 1.
"""

from collections.abc import Iterator
from decimal import MIN_EMIN, Decimal
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.intervals import Interval
from exactdice.algebra.rationals import fraction
from exactdice.engine.bounds.chances import CERTAIN, IMPOSSIBLE, Chance, Precision
from exactdice.engine.bounds.huge_rolls import made_once, summarized, unused_bits, within
from exactdice.engine.bounds.quantities import Quantity
from exactdice.engine.planning.answer import Answer
from exactdice.engine.planning.planner import Planner
from exactdice.engine.planning.plans import finite
from exactdice.engine.terms.graph import each_roll, parents_in, substituted
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.terms import Const, Term, Test, Unknown, choice
from exactdice.errors import LimitError, NoExactMethodError
from exactdice.language.words import Kind

_FIRST_DIGITS = 16
_SPARE_PLACES = 10
_MOST_PIECES = 3000  # Spans of one number that are tried before the event counts as one of another kind.
_MOST_CASES = 200  # Values of an ordinary roll that are taken one by one.
_MOST_ZEROS = 100_000  # After the point, in a chance that is written as a fraction.
_LEAST_REST = Decimal("0.25")
_BRANCH_SECONDS = 3e-5
_CONVERSION_PRODUCTS = 30  # To turn a decimal into a fraction costs as much as so many products of its length.

_FAILS, _HOLDS, _RULED_OUT = 0, 1, 2  # What becomes of a roll. The last is the work of a `given`.


class TinyChanceError(LimitError):
    """The last bounds end at 0 or at 1. The chance is proved not to be that end, but no fraction can part the two."""


class _OtherKindError(Exception):
    """The event does not come down to a few spans of each number."""


class _Spans(NamedTuple):
    """Some values of one number."""

    quantity: Quantity
    spans: list[range]

    @property
    def size(self) -> int:
        return sum([span.stop - span.start for span in self.spans])

    def chance(self, precision: Precision) -> Chance:
        if self.quantity.is_half(self.spans):
            return precision.exactly(Fraction(1, 2))
        return reduce(precision.plus, [self.quantity.chance_in(span, precision) for span in self.spans])


class _Fork(NamedTuple):
    """The terms that a term can become: by the value of an ordinary roll, or else by that of a huge one's number."""

    by_chance: dict[Term, Fraction]
    by_spans: dict[Term, _Spans]

    def chances(self, precision: Precision) -> dict[Term, Chance]:
        if self.by_chance:
            return {branch: precision.exactly(chance) for branch, chance in self.by_chance.items()}
        *others, widest = sorted(self.by_spans, key=lambda branch: self.by_spans[branch].size)
        chances = {branch: self.by_spans[branch].chance(precision) for branch in others}
        rest = precision.minus(CERTAIN, reduce(precision.plus, chances.values(), IMPOSSIBLE))
        # What the others leave costs nothing, but it has too few digits if it is small.
        if rest.low < _LEAST_REST or self.by_spans[widest].quantity.is_half(self.by_spans[widest].spans):
            rest = self.by_spans[widest].chance(precision)
        return chances | {widest: rest}


class _Tree:
    """The fork of each term that is met. A term stands after all that it can become."""

    def __init__(self, root: Term, quantities: dict[int, Quantity], planner: Planner) -> None:
        self.root, self.quantities, self.planner = root, quantities, planner
        self.forks: dict[Term, _Fork] = {}
        self._grow(root)

    def _grow(self, term: Term) -> None:
        if isinstance(term, Const) or term in self.forks:
            return
        fork = self._fork(term)
        for branch in fork.by_chance or fork.by_spans:
            self._grow(branch)
        self.forks[term] = fork

    def _fork(self, term: Term) -> _Fork:
        bits = [bit for bit in each_roll(term.rolls) if bit in self.quantities]
        if not bits:
            return _Fork(self._by_values(term, term), {})
        for bit in bits:
            if branches := _spans_of(term, bit, self.quantities[bit]):
                return _Fork({}, branches)
        return _Fork(self._by_small_roll(term), {})

    def _by_values(self, term: Term, part: Term) -> dict[Term, Fraction]:
        law = finite(self.planner.solve(part))
        if len(law.ways) > _MOST_CASES:
            raise _OtherKindError
        branches: dict[Term, Fraction] = {}
        for value, ways in law.ways.items():
            branch = Const(value) if part is term else substituted(term, {part: Const(value)})
            branches[branch] = branches.get(branch, 0) + fraction(ways, law.total)
        return branches

    def _by_small_roll(self, term: Term) -> dict[Term, Fraction]:
        """For a roll that moves a threshold far, as in `count(...) >= 1000000 * d6`."""
        for part in made_once(term):
            if not isinstance(part, Stat) or not part.safe or part.high - part.low > _MOST_CASES:
                continue
            stand_in = Unknown(next(unused_bits(term)), part.low, part.high, part.whole)
            is_only_use = not substituted(term, {part: stand_in}).rolls & part.rolls
            if is_only_use and part.pool.sweepable:
                return self._by_values(term, part)
        raise _OtherKindError

    def odds(self, precision: Precision) -> tuple[Chance, Chance]:
        """The chances that the event holds and that it fails, each without the rolls that are ruled out."""
        odds: dict[Term, tuple[Chance, Chance]] = {
            Const(_HOLDS): (CERTAIN, IMPOSSIBLE),
            Const(_FAILS): (IMPOSSIBLE, CERTAIN),
            Const(_RULED_OUT): (IMPOSSIBLE, IMPOSSIBLE),
        }
        for term, fork in self.forks.items():
            holds = fails = IMPOSSIBLE
            for branch, chance in fork.chances(precision).items():
                limits.spend(_BRANCH_SECONDS)
                then_holds, then_fails = odds[branch]
                holds = precision.plus(holds, precision.times(chance, then_holds))
                fails = precision.plus(fails, precision.times(chance, then_fails))
            odds[term] = holds, fails
        return odds[self.root]


def _spans_of(term: Term, bit: int, quantity: Quantity) -> dict[Term, _Spans] | None:
    """What the term becomes for each value of one number, or None if that takes too many spans.

    A span is cut in two until its bounds fold the number out of the term.
    """
    number = within(bit, quantity.low, quantity.high)
    tests = [parent for parent in parents_in(term)[number] if isinstance(parent, Test)]
    cuts = sorted({cut for test in tests for cut in test.ranges.cuts()})
    branches: dict[Term, _Spans] = {}
    waiting = [(quantity.low, quantity.high + 1)]
    for _ in range(_MOST_PIECES + 2 * len(cuts)):
        start, stop = waiting.pop()
        branch = substituted(term, {number: within(bit, start, stop - 1)})
        if branch.rolls & bit:
            middle = next((cut for cut in cuts if start < cut < stop), (start + stop) // 2)
            waiting += [(middle, stop), (start, middle)]
            continue
        spans = branches.setdefault(branch, _Spans(quantity, [])).spans
        if spans and spans[-1].stop == start:
            start = spans.pop().start
        spans.append(range(start, stop))
        if not waiting:
            is_known = all(quantity.knows(span.start) for way in branches.values() for span in way.spans)
            return branches if is_known else None
    return None


def _tree_of(answer: Answer) -> _Tree | None:
    question = answer.question
    is_chance = question.ask == "probability" or (question.ask == "mean" and question.body.kind is Kind.EVENT)
    if answer.games or not is_chance:
        return None
    try:
        body, given = answer.terms()
    except (LimitError, NoExactMethodError):
        return None  # The exact attempt has said so.
    if given:
        body = choice(given, body, Const(_RULED_OUT))
    root, quantities = summarized(body, answer.planner)
    try:
        return _Tree(root, quantities, answer.planner) if quantities else None
    except _OtherKindError:
        return None


def _ever_finer(quantities: dict[int, Quantity]) -> Iterator[Precision]:
    """The logarithm of a factorial has digits before the point too, and a difference of tails loses some."""
    bits = max([quantity.size for quantity in quantities.values()]).bit_length()
    digits = _FIRST_DIGITS
    while True:
        yield Precision(digits, digits + 2 * bits // 3 + _SPARE_PLACES)
        digits *= 2


def _as_fractions(chance: Chance) -> Interval:
    """An end with too many zeros is moved outwards."""
    low, high, _ = chance
    if _zeros(high) > _MOST_ZEROS:
        return Interval(Fraction(0), Fraction(1, 10**_MOST_ZEROS))
    if _zeros(low) > _zeros(high) + 1:
        low = Decimal(0)  # It has no digit of the value.
    bits = 4 * _zeros(high)
    limits.spend(_CONVERSION_PRODUCTS * limits.multiplying(bits, bits))
    return Interval(Fraction(low), Fraction(high))


def _zeros(chance: Decimal) -> int:
    """Between the point and the first digit."""
    return max(-chance.adjusted() - 1, 0)


def logarithms(answer: Answer) -> Iterator[Interval]:
    """Ever narrower bounds on the logarithm of a chance that is above 0, however small it is."""
    tree = _tree_of(answer)
    if not tree:
        return
    for precision in _ever_finer(tree.quantities):
        low, high, _ = precision.share(*tree.odds(precision))
        if low:
            # A logarithm is rounded to the nearest, whatever the context says.
            down, up = precision.down, precision.up
            yield Interval(Fraction(down.next_minus(down.ln(low))), Fraction(up.next_plus(up.ln(high))))
        elif high.adjusted() < MIN_EMIN:
            raise LimitError(f"this chance is below 1e{MIN_EMIN}, which is too small to take its logarithm")


def narrowing(answer: Answer) -> Iterator[Interval]:
    """A chance too small to write as a fraction lies between 0 and a tiny bound, and a TinyChanceError follows that.

    The same holds for the distance from 1.
    """
    tree = _tree_of(answer)
    if not tree:
        return
    for precision in _ever_finer(tree.quantities):
        limits.report(f"bounding a huge count to {precision.digits} digits")
        holds, fails = tree.odds(precision)
        if holds.exact == fails.exact == 0:
            assert answer.question.given
            raise answer.question.place(answer.question.given).impossible_given()
        if holds.exact == 0 or fails.exact == 0:
            yield Interval.of(int(fails.exact == 0))
            return
        if holds.exact and fails.exact:
            yield Interval.of(holds.exact / (holds.exact + fails.exact))
            return
        rarer, likelier = sorted([holds, fails], key=lambda chance: chance.high)
        if likelier.high.adjusted() < MIN_EMIN:
            raise LimitError(f"the chance of the `given` is below 1e{MIN_EMIN}, which is too small to divide by")
        share = precision.share(rarer, likelier)
        bounds, subject = _as_fractions(share), "this chance"
        if rarer is fails:
            bounds, subject = Interval.of(1).minus(bounds), "the distance of this chance from 1"
        yield bounds
        if (zeros := _zeros(share.high)) > _MOST_ZEROS:
            raise TinyChanceError(f"{subject} is above 0 but below 1e-{zeros}, which is too small to write out")
