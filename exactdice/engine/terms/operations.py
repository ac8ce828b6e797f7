"""Pool operations that go by faces.

Each is one class, which says what becomes of a roll, of the dice on each face in a sweep, and of the faces that a rule
can tell apart.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exactdice.algebra.outcomes import NUMBER, NUMBERS
from exactdice.algebra.ranges import Ranges
from exactdice.engine.terms.known_pools import cancelled
from exactdice.engine.terms.pools import EMPTY, Look, Operation, Pool, Union, keep, rolled_as, shown, union
from exactdice.engine.terms.terms import Term

if TYPE_CHECKING:
    from exactdice.engine.counting.sweep.spreads import Spread

Table = tuple[tuple[Any, Any], ...]  # Pairs of a face and what it becomes.


def _mark(look: Look, face: Any) -> Any:
    return face if look is None else look[face]


class Filter(Operation):
    """The dice whose faces lie in some ranges."""

    def __init__(self, pool: Pool, ranges: Ranges) -> None:
        self.operate_on(pool)
        self.faces_like(pool)
        self.pool, self.ranges, self.most = pool, ranges, pool.most
        if pool.sort != NUMBER and ranges == NUMBERS:
            self.sort = NUMBER

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return filtered(args[0], self.ranges)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return [face for face in roll if self.ranges.holds(face)]

    def faces_from(self, faces: list[Any], *others: list[Any]) -> list[Any]:
        return self.applied(faces)

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.relabelled({face: face for face in self.applied(list(first.faces))})

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        return {face: _mark(look, face) if self.ranges.holds(face) else None for face in faces}


def filtered(term: Term, ranges: Ranges) -> Term:
    if not isinstance(term, Pool):
        return term
    if isinstance(term, Union):
        return union([filtered(member, ranges) for member in term.members])
    if term.sort == NUMBER:
        ranges = ranges.among_numbers()
    verdict = ranges.verdict(term.low, term.high)
    if verdict is None:
        return _evaluated_if_known(Filter(term, ranges))
    return term if verdict else _none_of(term)


class Relabelled(Operation):
    """Each die with the face that a table gives for its own. A die whose face is not in the table is left out."""

    def __init__(self, pool: Pool, table: Table, complete: bool) -> None:
        self.operate_on(pool)
        self.pool, self.table, self.complete = pool, dict(table), complete
        self.faces_among(sorted(set(self.table.values())))
        self.most = pool.most
        if complete:
            self.fewest = pool.fewest

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return relabelled(args[0], self.table, self.complete)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return [self.table[face] for face in roll if face in self.table]

    def faces_from(self, faces: list[Any], *others: list[Any]) -> list[Any]:
        return sorted(set(self.applied(faces)))

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.relabelled(self.table)

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        return {face: _mark(look, self.table[face]) if face in self.table else None for face in faces}


def relabelled(term: Term, table: dict[Any, Any], complete: bool) -> Term:
    """It is `complete` if the table has every face that the pool can show."""
    if not isinstance(term, Pool):
        return term
    if not table or term is EMPTY:
        return _none_of(term)
    return _evaluated_if_known(Relabelled(term, tuple(table.items()), complete))


class Without(Operation):
    """Each die of the second pool cancels one equal die of the first."""

    def __init__(self, pool: Pool, cancelling: Pool) -> None:
        self.operate_on(pool, cancelling)
        self.faces_like(pool)
        self.pool, self.cancelling, self.most = pool, cancelling, pool.most
        if cancelling.most < pool.fewest:
            self.fewest = int(pool.fewest - cancelling.most)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return without(*args)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return cancelled(roll, *others)

    def faces_from(self, faces: list[Any], *others: list[Any]) -> list[Any]:
        return faces

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        (cancelling,) = others
        return first.face_by_face(lambda face, count: first.circuit.at_least_zero(count - cancelling.showing(face)))

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        if look is None:
            return None
        # A face that only the second pool can show cancels nothing.
        return {face: face if face in look else None for face in faces}


def without(term: Term, cancelling: Term) -> Term:
    if not isinstance(term, Pool):
        return term
    if not isinstance(cancelling, Pool):
        return cancelling
    return term if cancelling is EMPTY else _evaluated_if_known(Without(term, cancelling))


class Different(Operation):
    """One die for each face that shows."""

    def __init__(self, pool: Pool) -> None:
        self.operate_on(pool)
        self.faces_like(pool)
        self.pool, self.fewest, self.most = pool, min(pool.fewest, 1), pool.most
        if pool.whole:
            self.most = min(pool.most, pool.high - pool.low + 1)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return different(*args)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return list(set(roll))

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.face_by_face(lambda _, count: first.circuit.at_most_one(count))


def different(term: Term) -> Term:
    if not isinstance(term, Pool) or term.most <= 1:
        return term
    return _evaluated_if_known(Different(term))


def _none_of(pool: Pool) -> Term:
    """No dice, unless the pool fails."""
    return keep(pool, "kh", 0)


def _evaluated_if_known(operation: Operation) -> Term:
    return rolled_as(shown(operation)) if operation.sweepable and not operation.rolls else operation
