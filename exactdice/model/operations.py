"""Pool operations that act on each die by its face. Each is one class, which says what becomes of a roll, of the
dice on each face in a sweep, and of the faces that a rule can tell apart.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exactdice.algebra.ranges import Ranges
from exactdice.model.pools import EMPTY, Look, Operation, Pool, Union, union
from exactdice.model.terms import Term

if TYPE_CHECKING:
    from exactdice.counting.sweep.spreads import Spread

Table = tuple[tuple[Any, Any], ...]  # Pairs of a face and what it becomes.


def _mark(look: Look, face: Any) -> Any:
    return face if look is None else look[face]


class Filter(Operation):
    """The dice whose faces lie in some ranges."""

    def __init__(self, pool: Pool, ranges: Ranges) -> None:
        self.operate_on(pool)
        self.faces_like(pool)
        self.pool, self.ranges, self.most = pool, ranges, pool.most

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return filtered(args[0], self.ranges)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return [face for face in roll if self.ranges.holds(face)]

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.relabelled({face: face for face in self.applied(list(first.faces))})

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        return {face: _mark(look, face) if self.ranges.holds(face) else None for face in faces}


def filtered(term: Term, ranges: Ranges) -> Term:
    if not isinstance(term, Pool):
        return term
    if isinstance(term, Union):
        return union([filtered(member, ranges) for member in term.members])
    verdict = ranges.verdict(term.low, term.high)
    if verdict is None:
        return Filter(term, ranges)
    return term if verdict else EMPTY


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

    def faces_from(self, faces: list[Any]) -> list[Any]:
        return sorted(set(self.applied(faces)))

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.relabelled(self.table)

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        return {face: _mark(look, self.table[face]) if face in self.table else None for face in faces}


def relabelled(term: Term, table: dict[Any, Any], complete: bool) -> Term:
    """It is `complete` if the table has every face that the pool can show."""
    if not isinstance(term, Pool):
        return term
    if not table or not term.most:
        return EMPTY
    return Relabelled(term, tuple(table.items()), complete)
