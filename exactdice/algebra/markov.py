"""Absorbing Markov chains, solved exactly for the expected number of visits to each state.

The states fall into loops (strongly connected components) that are solved one after another. A loop is a sparse
linear system: it is factored once modulo a prime, lifted to as many digits as the answer needs (Dixon's method),
and the fractions found are checked against the system itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from heapq import heapify, heappop, heappush

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.integers import big, invert, isqrt, next_prime, ratio
from exactdice.algebra.series import whole_multiple

Row = dict[int, int]
Chain = list[Counts | None]  # For each state, the next states by number; None where the game has ended.


def loops(chain: Chain) -> list[list[int]]:
    """The strongly connected components that state 0 reaches, each before those it leads to (Tarjan)."""

    def successors(state: int) -> Iterator[int]:
        step = chain[state]
        return iter(step.ways if step else ())

    order, lowest = {0: 0}, {0: 0}
    waiting, path, found = [0], [(0, successors(0), 0)], []
    while path:
        state, ahead, height = path[-1]
        for following in ahead:
            if following not in order:
                order[following] = lowest[following] = len(order)
                path.append((following, successors(following), len(waiting)))
                waiting.append(following)
                break
            if following in lowest:
                lowest[state] = min(lowest[state], order[following])
        else:
            path.pop()
            if lowest[state] < order[state]:
                lowest[path[-1][0]] = min(lowest[path[-1][0]], lowest[state])
                continue
            found.append(waiting[height:])
            del waiting[height:]
            for member in found[-1]:
                del lowest[member]
    return found[::-1]


class _Factored:
    """A sparse matrix, eliminated modulo a prime. The pivot is the diagonal entry that causes the least fill."""

    def __init__(self, matrix: list[Row], prime: int) -> None:
        self.prime = prime
        self.steps: list[tuple[int, int, list[tuple[int, int]], list[tuple[int, int]]]] = []
        self.entries = 0
        rows = [dict(row) for row in matrix]
        columns: list[set[int]] = [set() for _ in rows]
        for i, row in enumerate(rows):
            for j in row:
                columns[j].add(i)
        queue = [(len(row) * len(columns[i]), i) for i, row in enumerate(rows)]
        heapify(queue)
        while queue:
            fill, pivot = heappop(queue)
            row = rows[pivot]
            if not row or fill != len(row) * len(columns[pivot]):
                continue
            # The rows that the pivot touches become a full block, which must be eliminated in its turn.
            limits.foresee(fill * min(len(row), len(columns[pivot])) / 3 * 1.5e-7)
            limits.spend(fill * 1.5e-7, limits.storing(self.entries + fill, 512))
            inverse = invert(row.pop(pivot), prime)
            ahead = [(j, c % prime) for j, c in row.items()]
            behind = [(i, rows[i].pop(pivot) * inverse % prime) for i in columns[pivot] if i != pivot]
            for i, share in behind:
                target = rows[i]
                for j, c in ahead:
                    target[j] = target.get(j, 0) - share * c
            touched = [i for i, _ in behind]
            for j, _ in ahead:
                columns[j].discard(pivot)
                columns[j].update(touched)
            rows[pivot] = {}
            for i in {*touched, *row}:
                heappush(queue, (len(rows[i]) * len(columns[i]), i))
            self.steps.append((pivot, inverse, ahead, behind))
            self.entries += len(ahead) + len(behind) + 4

    def solve(self, right: list[int]) -> list[int]:
        limits.spend(self.entries * 1.5e-7)
        found = list(right)
        for pivot, _, _, behind in self.steps:
            value = found[pivot] = found[pivot] % self.prime
            for i, share in behind:
                found[i] -= share * value
        for pivot, inverse, ahead, _ in reversed(self.steps):
            found[pivot] = (found[pivot] - sum([c * found[j] for j, c in ahead])) * inverse % self.prime
        return found


def _reconstructed(residues: list[int], modulus: int) -> tuple[list[int], int] | None:
    """Small numerators over one small denominator with these residues, if there are any."""
    bound, denominator = isqrt(modulus // 2), big(1)
    bits = modulus.bit_length()
    for residue in residues:
        limits.spend(3 * limits.multiplying(bits, bits))
        older, old, before, multiple = modulus, residue * denominator % modulus, big(0), big(1)
        if old > bound:
            limits.spend(bits * limits.adding(bits))
        while old > bound:
            share = older // old
            older, old, before, multiple = old, older - share * old, multiple, before - share * multiple
        denominator *= abs(multiple)
        if denominator > bound:
            return None
    return [residue * denominator % modulus for residue in residues], denominator


def _solve(matrix: list[Row], right: list[Fraction]) -> list[Fraction]:
    """The solution, known to be positive, of a system whose principal minors are not 0."""
    if len(matrix) == 1:
        return [right[0] / matrix[0][0]]
    prime, factored = big(1) << 255, None
    while factored is None:
        prime = next_prime(prime)
        with suppress(ZeroDivisionError):  # The prime divides a minor.
            factored = _Factored(matrix, prime)
    target, scale = whole_multiple(right)

    def applied(vector: list[int]) -> list[int]:
        return [sum([c * vector[j] for j, c in row.items()]) for row in matrix]

    rest, solution, modulus = target, [big(0)] * len(matrix), big(1)
    while True:
        # Lift by half as many digits again, then look for the fractions.
        block, shift = [big(0)] * len(matrix), big(1)
        for _ in range(modulus.bit_length() // 512 + 1):
            limits.spend(len(matrix) * 3 * limits.adding(4 * shift.bit_length()), len(matrix) * modulus.bit_length())
            digits = factored.solve(rest)
            rest = [(r - a) // prime for r, a in zip(rest, applied(digits))]
            block = [b + d * shift for b, d in zip(block, digits)]
            shift *= prime
        solution = [s + b * modulus for s, b in zip(solution, block)]
        modulus *= shift
        found = _reconstructed(solution, modulus)
        if found and applied(found[0]) == [t * found[1] for t in target]:
            limits.spend(len(matrix) * limits.reducing(modulus.bit_length() / 2))
            return [ratio(numerator, found[1] * scale) for numerator in found[0]]


def visits(chain: Chain, components: list[list[int]]) -> list[Fraction]:
    """The expected visits to each state from state 0. Every loop must have a way out."""
    found = [ratio(0)] * len(chain)
    found[0] = ratio(1)
    for members in components:
        steps = [step for state in members if (step := chain[state])]
        if not steps:
            continue
        # The unknowns are the visits over each state's total, which keeps the matrix whole.
        place = {state: i for i, state in enumerate(members)}
        matrix: list[Row] = [{i: big(step.total)} for i, step in enumerate(steps)]
        for i, step in enumerate(steps):
            for following, ways in step.ways.items():
                if following in place:
                    row = matrix[place[following]]
                    row[i] = row.get(i, 0) - ways
        for state, step, share in zip(members, steps, _solve(matrix, [found[state] for state in members])):
            found[state] = share * step.total
            leaving = [(following, ways) for following, ways in step.ways.items() if following not in place]
            bits = share.denominator.bit_length()
            limits.spend(len(leaving) * limits.reducing(bits) / 4, limits.storing(len(chain), bits))
            for following, ways in leaving:
                found[following] += share * ways
    return found
