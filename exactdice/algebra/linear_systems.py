"""Sparse linear systems with whole coefficients, solved exactly.

The matrix is factored once modulo a prime. The solution is lifted to as many digits in that base as it needs (Dixon's
method), and the fractions that those digits stand for are checked against the system itself.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from exactdice import costs, limits
from exactdice.algebra.integers import big, invert, isqrt, next_prime, ratio, whole_multiple
from exactdice.algebra.rationals import Number

_ELIMINATED_ENTRY = 1.5e-7  # Seconds to update one entry of a row, modulo the prime.
_REQUEUED_ROW = 2e-6
_ENTRIES_IN_CACHE = 100_000  # With more, each step waits for memory,
_OUT_OF_CACHE = 4  # and takes so many times as long.

Row = dict[int, int]  # The coefficient of each unknown, by its number.


class ZeroMinorError(ArithmeticError):
    """Elimination met a 0 on the diagonal: a principal minor of the matrix is 0."""

    def __init__(self, unknown: int) -> None:
        super().__init__(unknown)
        self.unknown = unknown


class _Pivot(NamedTuple):
    """The elimination of one unknown."""

    unknown: int
    inverse: int  # Of its diagonal entry.
    ahead: list[tuple[int, int]]  # The other unknowns in its row, with their coefficients.
    behind: list[tuple[int, int]]  # The rows that it is taken out of, with the multiple of its row that does so.


class Factored:
    """A sparse matrix, eliminated modulo a prime. The pivot is the diagonal entry that causes the least fill.

    The power of a large prime will do as well.

    >>> Factored([{0: 2, 1: 1}, {0: 1, 1: 1}], 7).solve([1, 0]) == [1, 6]  # 6 is -1 modulo 7.
    True
    """

    def __init__(self, matrix: Sequence[Row], prime: int, entry_seconds: float = _ELIMINATED_ENTRY) -> None:
        self.prime, self.entry_seconds = prime, entry_seconds
        self.determinant = 1
        self.pivots: list[_Pivot] = []
        self.entries = 0
        rows = [{i: 0} | row for i, row in enumerate(matrix)]
        columns: list[set[int]] = [set() for _ in rows]
        for i, row in enumerate(rows):
            for j in row:
                columns[j].add(i)

        def fill_of(unknown: int) -> int:
            return len(rows[unknown]) * len(columns[unknown])

        queue = [(fill_of(unknown), unknown) for unknown in range(len(rows))]
        heapify(queue)
        while queue:
            fill, unknown = heappop(queue)
            if not rows[unknown] or fill != fill_of(unknown):
                continue  # This unknown is gone, or stands in the queue again with its present fill.
            slowness = _OUT_OF_CACHE if self.entries + len(queue) > _ENTRIES_IN_CACHE else 1
            seconds = slowness * (fill * entry_seconds + (len(rows[unknown]) + len(columns[unknown])) * _REQUEUED_ROW)
            # No other unknown has less fill, and that shrinks only once they all form a full block.
            limits.foresee(seconds * (len(rows) - len(self.pivots)) / 3)
            memory = limits.storing(self.entries + fill, 2 * prime.bit_length())
            limits.spend(seconds, memory)
            pivot = self._eliminate(unknown, rows, columns)
            for changed in {i for i, _ in pivot.ahead + pivot.behind}:
                heappush(queue, (fill_of(changed), changed))
            self.pivots.append(pivot)
            self.entries += len(pivot.ahead) + len(pivot.behind) + 4

    def _eliminate(self, unknown: int, rows: list[Row], columns: list[set[int]]) -> _Pivot:
        prime = self.prime
        row, rows[unknown] = rows[unknown], {}
        diagonal = row.pop(unknown) % prime
        if not diagonal:
            raise ZeroMinorError(unknown)
        inverse = invert(diagonal, prime)
        self.determinant = self.determinant * diagonal % prime
        touched = [i for i in columns[unknown] if i != unknown]
        ahead = [(j, c % prime) for j, c in row.items()]
        behind = [(i, rows[i].pop(unknown) * inverse % prime) for i in touched]
        for i, multiple in behind:
            target = rows[i]
            for j, c in ahead:
                target[j] = target.get(j, 0) - multiple * c
        for j in row:
            columns[j].discard(unknown)
            columns[j].update(touched)
        return _Pivot(unknown, inverse, ahead, behind)

    def solve(self, right: list[int]) -> list[int]:
        """The solution modulo the prime."""
        limits.spend(self.entries * self.entry_seconds)
        # Forward substitution repeats the elimination on the right side. Back substitution then reads off the unknowns.
        solution = list(right)
        for pivot in self.pivots:
            value = solution[pivot.unknown] = solution[pivot.unknown] % self.prime
            for i, multiple in pivot.behind:
                solution[i] -= multiple * value
        for pivot in reversed(self.pivots):
            known = sum([c * solution[j] for j, c in pivot.ahead])
            solution[pivot.unknown] = (solution[pivot.unknown] - known) * pivot.inverse % self.prime
        return solution


def _factored(matrix: Sequence[Row]) -> Factored:
    """The matrix modulo the first large prime that divides none of the minors on its way."""
    prime = big(1) << (costs.LIFTING_PRIME_BITS - 1)
    dividing_bits: Counter[int] = Counter()
    while True:
        prime = next_prime(prime)
        try:
            return Factored(matrix, prime)
        except ZeroMinorError as error:
            # The order of the pivots does not depend on the prime, so an unknown always stands for the same minor.
            # No minor exceeds the product of the rows' sizes, and only 0 has divisors whose product does.
            dividing_bits[error.unknown] += prime.bit_length() - 1
            largest_minor_bits = sum(sum(map(abs, row.values())).bit_length() for row in matrix)
            if dividing_bits[error.unknown] > largest_minor_bits:
                raise


def _nearest_zero(residue: int, modulus: int) -> int:
    residue %= modulus
    return residue - modulus if 2 * residue > modulus else residue


def _reconstructed(residues: list[int], modulus: int) -> tuple[list[int], int] | None:
    """Small numerators over one small denominator with these residues, if there are any.

    >>> _reconstructed([3336, 6671], 10007) == ([1, -1], 3)
    True
    """
    bound, denominator = isqrt(modulus // 2), big(1)
    bits = modulus.bit_length()
    for residue in residues:
        limits.spend(3 * limits.multiplying(bits, bits))
        # Euclid's algorithm, stopped halfway. Each remainder is, up to sign, the first times its multiple.
        earlier, earlier_multiple = modulus, big(0)
        latest, latest_multiple = abs(_nearest_zero(residue * denominator, modulus)), big(1)
        if latest > bound:
            limits.spend(bits * limits.adding(bits))
        while latest > bound:
            quotient, rest = divmod(earlier, latest)
            earlier, latest = latest, rest
            earlier_multiple, latest_multiple = latest_multiple, earlier_multiple + quotient * latest_multiple
        denominator *= latest_multiple
        if denominator > bound:
            return None
    return [_nearest_zero(residue * denominator, modulus) for residue in residues], denominator


def _applied(matrix: Sequence[Row], vector: list[int]) -> list[int]:
    """The product of a matrix and a vector."""
    return [sum([c * vector[j] for j, c in row.items()]) for row in matrix]


def solve(matrix: Sequence[Row], right: Sequence[Number]) -> list[Fraction]:
    """The x with matrix * x = right, as gmpy2 rationals. Coefficients, right sides and solutions have any sign.

    Pivots are taken from the diagonal. That always works for I - P, where P holds the moves of a game that ends.
    For another matrix the result is the solution, or ZeroMinorError; a singular matrix always gives the error.

    >>> print(*solve([{0: 2, 1: 1}, {0: 1, 1: -1}], [0, Fraction(-1, 2)]))
    -1/6 1/3
    """
    size = len(matrix)
    if size == 1 and (diagonal := matrix[0].get(0)):
        return [ratio(right[0]) / diagonal]
    factored = _factored(matrix)
    prime = factored.prime
    target, scale = whole_multiple(right)
    # Throughout, matrix * solution + modulus * rest = target.
    rest, solution, modulus = target, [big(0)] * size, big(1)
    while True:
        # Lift by half as many digits again, then look for the fractions.
        block, shift = [big(0)] * size, big(1)
        for _ in range(modulus.bit_length() // (2 * costs.LIFTING_PRIME_BITS) + 1):
            limits.spend(3 * size * limits.adding(4 * shift.bit_length()), size * modulus.bit_length())
            digits = factored.solve(rest)
            rest = [(wanted - met) // prime for wanted, met in zip(rest, _applied(matrix, digits))]
            block = [low + digit * shift for low, digit in zip(block, digits)]
            shift *= prime
        solution = [low + high * modulus for low, high in zip(solution, block)]
        modulus *= shift
        candidate = _reconstructed(solution, modulus)
        if candidate is None:
            continue
        numerators, denominator = candidate
        if _applied(matrix, numerators) == [wanted * denominator for wanted in target]:
            limits.spend(size * limits.reducing(modulus.bit_length() / 2))
            return [ratio(numerator, denominator * scale) for numerator in numerators]
