"""A rule that a program gives as a step for each face, over several pools side by side."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any

from exactdice.algebra.outcomes import exported
from exactdice.engine.terms.pools import Operation, Pool, as_pool
from exactdice.engine.terms.statistics import Statistic
from exactdice.engine.terms.terms import Term, failed

if TYPE_CHECKING:
    from exactdice.engine.counting.sweep.circuit import LinearForm
    from exactdice.engine.counting.sweep.spreads import Spread


class SideBySide(Operation):
    """Pools that stay apart. A die of the roll is a pair: its face, and the place of its pool."""

    def __init__(self, *pools: Pool) -> None:
        self.operate_on(*pools)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return side_by_side(args)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return [(face, place) for place, faces in enumerate([roll, *others]) for face in faces]

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.apart_from(others)


def side_by_side(pools: Sequence[Term]) -> Term:
    return failed(pools) or SideBySide(*map(as_pool, pools))


class Stepping(Statistic):
    """A user's step function as a statistic. Its value numbers the final state, since a state can be anything."""

    name, needs_numbers = "sweep", False

    def __init__(
        self, step: Callable[..., Hashable], start: Hashable, faces: Sequence[Any], pools: int, descending: bool
    ) -> None:
        super().__init__(id(self))
        self.users_step, self.first, self.pools, self.descending = step, start, pools, descending
        self.faces = faces[::-1] if descending else faces
        self.numbers: dict[Hashable, int] = {}

    def finish(self, state: Hashable) -> int:
        return self.numbers.setdefault(state, len(self.numbers))

    def of(self, roll: Sequence[Any]) -> int:
        state = self.first
        for face in self.faces:
            counts = [roll.count((face, place)) for place in range(self.pools)]
            state = self.users_step(state, exported(face), *counts)
        return self.finish(state)

    def compiled(self, spread: "Spread") -> "LinearForm":
        circuit = spread.circuit
        state = circuit.constant(self.first)
        for face in self.faces:
            counts = [circuit.total(member.showing(face)) for member in spread.members]
            state = circuit.call(self.users_step, [state, circuit.constant(exported(face)), *counts])
        return circuit.sum_of([circuit.call(self.finish, [state])])
