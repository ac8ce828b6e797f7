"""A game from one state: what can be seen of it beforehand, and its law and moments."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

from exactdice import costs
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import fraction
from exactdice.engine.games import endings
from exactdice.engine.games.exploring import prepare
from exactdice.engine.games.flow import forwards
from exactdice.engine.games.graph import End, Node, State, Total
from exactdice.engine.games.growth import StillGrowingError, Watch
from exactdice.engine.games.joining import in_lowest_terms
from exactdice.engine.games.laws import find_laws, has_law
from exactdice.engine.games.means import find_means, find_variances
from exactdice.engine.games.ordering import Loop, Order
from exactdice.engine.games.problems import NoLawError
from exactdice.engine.games.thresholds import Capped, Floor, lowest
from exactdice.engine.terms.played import Outlook


class Play:
    """`proven_floor` is asked if the states seem to have no end. With a floor, the results must be whole numbers."""

    def __init__(self, root: Node, proven_floor: Callable[[], Floor | None] | None = None) -> None:
        self.root = root
        self.remembers = False  # Other states will be asked for, so it pays to find the law of each.
        self.floor: Floor | None = None
        self._law: Law | None = None
        try:
            prepare(root, Watch(first_look=bool(proven_floor)))
        except StillGrowingError:
            assert proven_floor
            self.floor = proven_floor()
            if not self.floor:
                prepare(root)
        if root.ready and self.order.size <= costs.GAME_SMALL_LOOPS and any(map(endings.scales, self.order.loops)):
            # `1 - win` has few outcomes and `2 * game` endlessly many, which shows only when they are looked for.
            with suppress(NoLawError):
                self._law = in_lowest_terms(find_laws(root))
        self.outlook = self._outlook() if root.ready else self._bounded_below(whole=True)

    def __str__(self) -> str:
        return str(self.root)

    @cached_property
    def order(self) -> Order:
        prepare(self.root)
        order = Order([self.root], has_law)
        for loop in order.loops:
            endings.check_end(loop)
        return order

    @property
    def _adding_loops(self) -> list[Loop]:
        return [loop for loop in self.order.loops if any(type(member) is Total for member in loop)]

    def _bounded_below(self, whole: bool) -> Outlook:
        low = lowest(self.root, self.floor) if self.floor else -inf
        return Outlook(NUMBER, low, inf, whole, endless=True)

    def _outlook(self) -> Outlook:
        order = self.order
        outcomes: list[Any] = []
        endless = False
        for end in order.ends:
            if type(end) is End:
                outcomes.append(end.value)
            elif isinstance(end.law, Counts):
                outcomes += end.law.ways
            elif end.law:
                outcomes += [end.law.unit, *[bound for bound in (end.law.low, end.law.high) if abs(bound) != inf]]
                endless = True
        sort = sorts_among(outcomes)
        if sort != NUMBER or any(isinstance(outcome, tuple) for outcome in outcomes):
            return Outlook(sort | NUMBER if order.totals else sort, -inf, inf, False, endless)
        numbers = [*outcomes, *[own for total in order.totals for own in (total.offset, *total.factors)]]
        whole = all(number.denominator == 1 for number in numbers)
        if not order.totals and not endless:
            return Outlook(NUMBER, min(outcomes), max(outcomes), whole, endless=False)
        if self._adding_loops:
            self.floor = self._common_floor(min(outcomes))
        return self._bounded_below(whole)

    def _common_floor(self, least_end: Any) -> Floor | None:
        """A bound holds for every state if it holds for each one whenever it does for the next."""
        parts = [part if isinstance(part, list) else [part] for part in self.order.parts]
        states = [node for part in parts for node in part if isinstance(node, State)]
        for low in (least_end, 0):

            def floor(state: State, low: Any = low) -> Any:
                if state.law is None:
                    return low
                return min(state.law.ways) if isinstance(state.law, Counts) else state.law.low

            if all(lowest(target, floor) >= low for state in states for target in state.targets):
                return floor
        return None

    def needs_cap(self, cap: int) -> bool:
        """Whether the outcomes below a cap are better found by cutting the game off there."""
        if not self.floor or self._law:
            return False
        if not self.root.ready:
            return True
        loops = self._adding_loops
        if any(endings.branches(loop) or endings.scales(loop) for loop in loops):
            return True
        small = sum(map(len, loops)) <= costs.GAME_SMALL_LOOPS
        return not small and (cap - self.outlook.low) * self.order.size <= costs.GAME_MOST_CAPPED_STATES

    def law(self, cap: int | None = None) -> Law:
        """With a cap, it may be the law of the lesser of the result and the cap."""
        if cap is not None and self.needs_cap(cap):
            assert self.floor
            capped = Capped(self.root, self.floor, cap)
            law = Play(capped.root).law()
            capped.check_cut_off()
            return law
        if self._law is None:
            order = self.order
            found = None if self.remembers or not order.parts else forwards(self.root, order)
            self._law = in_lowest_terms(found or find_laws(self.root))
        return self._law

    def moments(self, spread: bool) -> tuple[Fraction, Fraction]:
        """The mean and, if `spread`, the variance."""
        order, root = self.order, self.root
        too_long = order.size * order.bits > costs.GAME_WHOLE_MEANS_BITS
        if self._law or (not order.totals and (spread or (too_long and root.worth is None))):
            return self.law().moments()
        find_means([root], None if self.remembers or root.worth is not None else order)
        if spread:
            find_variances(root)
        return fraction(root.mean), fraction(root.variance or 0)
