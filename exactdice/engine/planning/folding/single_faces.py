"""Rules that look at one roll or hand only by asking how many of its dice or cards show single faces."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import mul
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.die import Die
from exactdice.algebra.integers import whole_multiple
from exactdice.algebra.rationals import Number, int_if_whole
from exactdice.engine.counting.sweep.circuit import chosen_branch, guarded, holds_in
from exactdice.engine.counting.sweep.gates import Column, UndefinedValue
from exactdice.engine.terms.functions import Apply, Floor
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.pools import Dice
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.statistics import Additive
from exactdice.engine.terms.terms import Const, Extreme, Fail, If, Linear, Named, Term, Test

_MOST_FACES = 200  # Each probe is tried on every face, so larger dice are left to the sweep.
_FACE_SECONDS = 1e-7  # To try one probe on one face.
_VALUE_SECONDS = 4e-7  # To work out one value of one term.


class SingleFaces(NamedTuple):
    pool: Dice | Hand
    weights: list[int]  # Of the faces in rising order, or the copies of the cards.
    places: dict[Term, int]  # For each probe, the place of its face in that order.
    each: dict[Term, Any]  # For each probe, what one die on its face adds.


def single_faces(probes: Sequence[Term]) -> SingleFaces | None:
    """None unless all the probes count one face each, of one roll of like dice or of the first hand from a deck."""
    counts = [probe for probe in probes if type(probe) is Stat and isinstance(probe.statistic, Additive)]
    if len(counts) < len(probes) or len({probe.pool for probe in counts}) != 1:
        return None
    pool = counts[0].pool
    if type(pool) is Hand and not pool.earlier and len(pool.cards) <= _MOST_FACES:
        table = dict(pool.cards)
    elif type(pool) is Dice and isinstance(pool.die, Die) and pool.die.sides <= _MOST_FACES:
        table = pool.die.table()
    else:
        return None
    limits.spend(len(counts) * len(table) * _FACE_SECONDS)
    faces = list(table)
    looks = SingleFaces(pool, list(table.values()), {}, {})
    for probe in counts:
        seen = [(place, score) for place, score in enumerate(probe.statistic.sees(faces) or ()) if score]
        if len(seen) != 1:
            return None
        ((looks.places[probe], looks.each[probe]),) = seen
    return looks


class TermColumns(dict[Term, Column]):
    """The values of terms in some rows, from those of the terms that are given. A failure is an UndefinedValue.

    >>> from exactdice.engine.terms.terms import Unknown, extreme, linear
    >>> x = Unknown(1, 0, 9, True)
    >>> TermColumns({x: [0, 1, 4]}, rows=3)[extreme([linear([(2, x)], 1), Const(2)], highest=True)]
    [2, 3, 9]
    """

    def __init__(self, given: dict[Term, Column], rows: int) -> None:
        super().__init__(given)
        self.rows = rows

    def __missing__(self, term: Term) -> Column:
        limits.spend(self.rows * _VALUE_SECONDS)
        if type(term) is Const:
            column = [term.value] * self.rows
        elif type(term) is Fail:
            column = [UndefinedValue(term.message)] * self.rows
        elif type(term) is Linear and term.whole and term.safe:
            column = self._sum(term.factors, term.args, term.offset)
        elif type(term) is Floor and type(term.inner) is Linear and term.safe:
            # Over a common denominator, for whole numbers are far quicker than fractions.
            multiples, denominator = whole_multiple([term.inner.offset, *term.inner.factors])
            offset, *factors, divisor = map(int, [*multiples, denominator])  # An outcome is never of GMP's type.
            column = [total // divisor for total in self._sum(factors, term.inner.args, offset)]
        else:
            column = list(map(_function_of(term), *[self[arg] for arg in term.args]))
        self[term] = column
        return column

    def _sum(self, factors: Sequence[Number], args: Sequence[Term], offset: Number) -> list[Any]:
        totals = [offset] * self.rows
        for factor, arg in zip(factors, args):
            totals = [total + factor * value for total, value in zip(totals, self[arg])]
        return totals


def _total(factors: Sequence[Number], offset: Number, *values: Number) -> Number:
    return int_if_whole(sum(map(mul, factors, values), offset))


def _function_of(term: Term) -> Callable[..., Any]:
    """What a term makes of its arguments' values."""
    function: Callable[..., Any]
    match term:
        case If():
            return chosen_branch
        case Linear():
            function = partial(_total, term.factors, term.offset)
        case Test():
            function = partial(holds_in, term.ranges)
        case Extreme():
            function = max if term.highest else min
        case Named():
            function = partial(_total, [1], 0)
        case _:
            assert isinstance(term, Apply)
            function = term.of
    if term.safe and not (isinstance(term, Apply) and term.can_fail):
        return function
    return partial(guarded, function)
