"""A formula in one whole parameter that is fitted to exact values. It is a conjecture, however many values bear it out.

Each shape of formula is linear in a few unknown numbers, so fitting it is finding a null space.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import sympy

from exactdice import limits
from exactdice.algebra.rationals import Number
from exactdice.engine.planning.answer import Answer
from exactdice.errors import DiceError, LimitError, NoExactMethodError, NoFormulaError
from exactdice.formulas.families.rational_series import general_term
from exactdice.formulas.games.recurrences import Stretch, first_order
from exactdice.formulas.inequalities import EVERYWHERE
from exactdice.formulas.simplifying.functions import Expr, FiniteSum, Power, number, value_at
from exactdice.formulas.simplifying.sequences import harmonic
from exactdice.formulas.simplifying.tidying import tidied
from exactdice.language.question import Question

_MOST_VALUES = 40
_LAST_START = 12  # The question must have an answer from some value up to this one on.
_VALUE_ALLOWANCE, _ALL_VALUES_ALLOWANCE = 4.0, 15.0  # In seconds of work.
_SKIPPED = 4  # Fewer than so many first values may be exceptions.
_LEAST_TESTS = 6  # Values that must bear a formula out, and at least twice as many as it was fitted to.
_HIGHEST_DEGREE, _HIGHEST_ORDER = 4, 12
_SECONDS_PER_FIT = 3e-4
_PRIME = 2**61 - 1

Values = Mapping[int, Expr]


class Guess(NamedTuple):
    value: Expr
    first: int  # It holds from here on.
    fitted: int  # The number of values that settle it,
    tested: int  # and of the others that bear it out.


def exact_values(question: Question, values: Mapping[str, Number], depth: int | None, name: str) -> dict[int, Expr]:
    """At consecutive values of the parameter, for as long as they are cheap."""
    found: dict[int, Expr] = {}
    with suppress(LimitError, NoExactMethodError), limits.within(_ALL_VALUES_ALLOWANCE * limits.factor()):
        for at in range(_LAST_START + _MOST_VALUES):
            try:
                with limits.within(_VALUE_ALLOWANCE * limits.factor()):
                    found[at] = number(Answer(question, {**values, name: at}, None, depth).value())
            except (LimitError, NoExactMethodError):
                if found or at >= _SKIPPED:
                    raise
            except DiceError:
                if at > _LAST_START:
                    break
                found.clear()
            if len(found) == _MOST_VALUES:
                break
    return found


def _are_independent(columns: Sequence[Sequence[int]]) -> bool:
    """Modulo a prime, by Gauss's elimination. Most fits fail here, which is quick."""
    waiting = list(columns)
    while waiting:
        column = waiting.pop()
        row = next((row for row, entry in enumerate(column) if entry), None)
        if row is None:
            return False
        waiting = [[(a * column[row] - b * other[row]) % _PRIME for a, b in zip(other, column)] for other in waiting]
    return True


def _relation(columns: Sequence[Sequence[Expr]], degrees: Sequence[int], points: Sequence[int]) -> list[Expr] | None:
    """The one combination that is 0 at every point, of each column times the powers of the point up to its degree."""
    limits.spend(_SECONDS_PER_FIT)
    shape = [(column, power) for column, most in zip(columns, degrees) for power in range(most + 1)]
    first = points[: len(shape) + 1]
    if _are_independent(
        [[_residue(value) * at**power % _PRIME for value, at in zip(column, first)] for column, power in shape]
    ):
        return None
    rows = [[column[row] * at**power for column, power in shape] for row, at in enumerate(points)]
    basis = sympy.Matrix(rows).to_DM(field=True).nullspace().to_Matrix()
    return list(basis) if basis.rows == 1 else None


@lru_cache(maxsize=4096)
def _residue(value: Expr) -> int:
    return int(value.p * pow(value.q, _PRIME - 2, _PRIME) % _PRIME)


def _polynomials(relation: Sequence[Expr], degrees: Sequence[int], n: Expr) -> list[Expr]:
    shares = iter(relation)
    return [sum(next(shares) * n**power for power in range(degree + 1)) for degree in degrees]


def _known_sequences(n: Expr) -> list[Expr]:
    """Those of the classic problems that no recurrence with constant coefficients gives."""
    j = sympy.Dummy("j")
    return [
        harmonic(n),
        harmonic(n, 2),
        FiniteSum(Power(-1, j) / sympy.factorial(j), (j, 0, n)),
        FiniteSum(sympy.factorial(j) * sympy.binomial(n, j) * Power(1 / n, j), (j, 1, n)),
        FiniteSum(1 / sympy.factorial(j), (j, 0, n)),
        FiniteSum(Power(-1, j + 1) / j, (j, 1, n)),
        sympy.binomial(2 * n, n) * Power(sympy.Rational(1, 4), n),
        sympy.factorial(n) * Power(1 / n, n),
        *[Power((n + step) / n, n) for step in (-1, 1, -2)],
        Power(1 / n, n),
        1 / sympy.factorial(n),
        Power(-1, n) / sympy.factorial(n),
        Power(-1, n),
        Power(sympy.S.Half, n),
    ]


class _Fitting:
    def __init__(self, values: Values, n: Expr) -> None:
        self.values, self.n, self.first = values, n, min(values)
        self.known = {}
        for sequence in _known_sequences(n):
            at_each = {at: value_at(sequence, {n: sympy.Integer(at)}) for at in values}
            if all(value.is_Rational for value in at_each.values()):
                self.known[sequence] = at_each

    def _fit(
        self, columns: Sequence[Callable[[int], Expr]], degrees: Sequence[int], back: int = 0
    ) -> list[Expr] | None:
        """Polynomials in n, one for each column, whose products with the columns add up to 0."""
        points = list(self.values)[back:]
        relation = _relation([[sympy.S(column(at)) for at in points] for column in columns], degrees, points)
        return relation and _polynomials(relation, degrees, self.n)

    def _of_known(self, sequences: Sequence[Expr], degrees: Sequence[int]) -> Expr | None:
        columns = [
            self.values.__getitem__,
            *[self.known.get(one, dict.fromkeys(self.values, 1)).__getitem__ for one in sequences],
        ]
        match self._fit(columns, degrees):
            case [below, *shares] if below != 0:
                return tidied(sum(-share / below * sequence for share, sequence in zip(shares, sequences)))
        return None

    def _of_constant_recurrence(self, order: int) -> Expr | None:
        shares = self._fit(
            [lambda at, back=back: self.values[at - back] for back in range(order + 1)], [0] * (order + 1), order
        )
        if not shares or shares[0] == 0:
            return None
        x = sympy.Dummy("x")
        below = sum(share * x**back for back, share in enumerate(shares))
        opening = sum(self.values[self.first + place] * x**place for place in range(order))
        start, term = general_term(
            sympy.rem(sympy.expand(opening * below), x**order, x) / below, x, self.n - self.first
        )
        return None if start else tidied(term, compact=True)

    def _of_product(self, degree: int) -> Expr | None:
        """The ratio of each value to the one before it is a rational function."""
        shares = self._fit([self.values.__getitem__, lambda at: self.values[at - 1]], [degree, degree], 1)
        if not shares or 0 in shares:
            return None
        n, y = self.n, sympy.Dummy("y")
        stretch = Stretch(y, 1, n, EVERYWHERE, lambda *_: sympy.S.Zero, lambda _: None, lambda _: None)
        ratio = (-shares[1] / shares[0]).xreplace({n: y + self.first})
        with suppress(NoFormulaError):
            return first_order(ratio, sympy.S.Zero, self.values[self.first], stretch, n).xreplace({y: n - self.first})
        return None

    def with_unknowns(self, count: int) -> Iterator[Expr | None]:
        """Each formula that so many values settle."""
        for size in (0, 1, 2):
            for sequences, has_plain in product(combinations(self.known, size), (False, True)):
                parts = [*sequences, *[sympy.S.One] * has_plain]
                for degrees in product(range(_HIGHEST_DEGREE + 1), repeat=len(parts) + 1) if parts else ():
                    if sum(degrees) + len(parts) == count and (size < 2 or degrees[0] + max(degrees) <= 2):
                        yield self._of_known(parts, degrees)
        if count % 2 == 0 and count <= 2 * _HIGHEST_ORDER:
            yield self._of_constant_recurrence(count // 2)
        if count % 2 == 0 and count <= 2 * _HIGHEST_DEGREE + 2:
            yield self._of_product(count // 2 - 1)


def guessed(values: Values, n: Expr) -> Guess:
    """The formula with the fewest unknowns.

    >>> from sympy.abc import n
    >>> guessed({at: sympy.Rational(at, at + 1) for at in range(12)}, n)
    Guess(value=n/(n + 1), first=0, fitted=3, tested=9)
    """
    tails = [dict(list(values.items())[skipped:]) for skipped in range(min(_SKIPPED, len(values)))]
    fittings = [_Fitting(tail, n) for tail in tails]
    for count, fitting in product(range(1, len(values) // 3 + 1), fittings):
        tested = len(fitting.values) - count
        for value in fitting.with_unknowns(count) if tested >= max(_LEAST_TESTS, 2 * count) else ():
            if value is not None and all(
                value_at(value, {n: sympy.Integer(at)}) == exact for at, exact in fitting.values.items()
            ):
                return Guess(value, fitting.first, count, tested)
    raise NoFormulaError(f"none could be fitted to its {len(values)} exact values that are in reach")
