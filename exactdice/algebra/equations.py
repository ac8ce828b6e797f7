"""Equations x = M x + b with rational coefficients, as the loops of a game give them."""

from collections.abc import Sequence
from fractions import Fraction
from heapq import heapify, heappop, heappush

from exactdice import costs, limits
from exactdice.algebra import linear_systems
from exactdice.algebra.integers import ratio, whole_multiple
from exactdice.algebra.linear_systems import ZeroMinorError

_MOST_FILL_IN_FRACTIONS = 100  # An unknown whose elimination makes more entries than this is left to lifting.

Row = dict[int, Fraction]  # The coefficient of each unknown, by its number.


class _Substitution:
    """Unknowns are put into the other equations for as long as that leaves them sparse."""

    def __init__(self, rows: Sequence[Row], constants: Sequence[Fraction]) -> None:
        self.rows = {unknown: dict(row) for unknown, row in enumerate(rows)}
        self.constants = list(map(ratio, constants))
        self.users: list[set[int]] = [set() for _ in rows]  # For each unknown, the equations that contain it.
        self.eliminated: list[tuple[int, Row]] = []  # In order, each with its row at that time.
        for unknown, row in enumerate(rows):
            for used in row:
                self.users[used].add(unknown)

    def fill_of(self, unknown: int) -> int:
        """How many more coefficients there may be once the unknown is gone."""
        return (len(self.rows[unknown]) - 1) * (len(self.users[unknown]) - 1)

    def run(self) -> None:
        queue = [(self.fill_of(unknown), unknown) for unknown in self.rows]
        heapify(queue)
        while queue:
            fill, unknown = heappop(queue)
            if unknown not in self.rows or fill != self.fill_of(unknown):
                continue  # It is gone, or stands in the queue again with its present fill.
            if fill > _MOST_FILL_IN_FRACTIONS:
                return
            for changed in self.eliminate(unknown):
                heappush(queue, (self.fill_of(changed), changed))

    def eliminate(self, unknown: int) -> set[int]:
        """Put an unknown's equation into the others, and give the unknowns whose fill may have changed."""
        row, users = self.rows.pop(unknown), self.users[unknown] - {unknown}
        if unknown in row:
            leaving = 1 - row.pop(unknown)
            if not leaving:
                raise ZeroMinorError(unknown)
            row = {used: share / leaving for used, share in row.items()}
            self.constants[unknown] /= leaving
        constant = self.constants[unknown]
        bits = max([share.denominator.bit_length() for share in (constant, *row.values())])
        limits.spend((len(users) + 1) * (len(row) + 1) * costs.fraction_step(bits))
        for user in users:
            target = self.rows[user]
            weight = target.pop(unknown)
            self.constants[user] += weight * constant
            for used, share in row.items():
                target[used] = target.get(used, 0) + weight * share
        for used in row:
            self.users[used].discard(unknown)
            self.users[used] |= users
        self.eliminated.append((unknown, row))
        return users | row.keys()


def _by_lifting(rows: dict[int, Row], constants: Sequence[Fraction]) -> dict[int, Fraction]:
    """The unknowns that substitution has left, from (I - M) x = b with each row scaled to whole numbers."""
    places = {unknown: place for place, unknown in enumerate(rows)}
    matrix, right = [], []
    for unknown, row in rows.items():
        ways, total = whole_multiple(row.values())
        whole_row = {places[used]: -count for used, count in zip(row, ways)}
        whole_row[places[unknown]] = whole_row.get(places[unknown], 0) + total
        matrix.append(whole_row)
        right.append(constants[unknown] * total)
    return dict(zip(rows, linear_systems.solve(matrix, right)))


def fixed_point(rows: Sequence[Row], constants: Sequence[Fraction]) -> list[Fraction]:
    """The x with x = M x + b, as gmpy2 rationals. There is one if the powers of M shrink; else see ZeroMinorError.

    >>> print(*fixed_point([{0: ratio(5, 6), 1: ratio(1, 6)}, {0: ratio(5, 6)}], [1, 1]))  # Rolls until two sixes.
    42 36
    """
    substitution = _Substitution(rows, constants)
    substitution.run()
    solution: dict[int, Fraction] = {}
    if substitution.rows:
        solution = _by_lifting(substitution.rows, substitution.constants)
    # The row of an eliminated unknown has only those that outlasted it.
    for unknown, row in reversed(substitution.eliminated):
        value = substitution.constants[unknown] + sum([share * solution[used] for used, share in row.items()])
        limits.spend(len(row) * costs.fraction_step(value.denominator.bit_length()))
        solution[unknown] = value
    return [solution[unknown] for unknown in range(len(rows))]


def growth(rows: Sequence[Row]) -> int:
    """-1, 0 or 1 as the powers of M shrink, stay level or grow. Its entries are positive, and form one loop.

    The paths that leave the first unknown and come back to it weigh less than 1 in all, exactly 1, or more.

    >>> growth([{0: ratio(2, 3)}]), growth([{1: ratio(2)}, {0: ratio(1, 2)}])
    (-1, 0)
    """
    first, *others = rows
    # For each other unknown, solve for the weight of the paths from it that end on reaching the first.
    inner = [{used - 1: share for used, share in row.items() if used} for row in others]
    try:
        returning = [ratio(1), *fixed_point(inner, [row.get(0, ratio(0)) for row in others])]
    except ZeroMinorError:
        return 1
    if min(returning) <= 0:
        return 1  # Even the paths that avoid the first unknown have no finite weight.
    weight = sum([share * returning[used] for used, share in first.items()])
    return (weight > 1) - (weight < 1)
