"""A game from one state: what can be seen of it once its states are found, and its law and moments."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.laws import Law
from exactdice.algebra.outcomes import NUMBER, sorts_among
from exactdice.algebra.rationals import Number, fraction
from exactdice.engine.games.exploring import prepare
from exactdice.engine.games.graph import Graph
from exactdice.engine.games.growth import Watch
from exactdice.engine.games.problems import NoLawError
from exactdice.engine.games.solving import loops
from exactdice.engine.games.solving.flow import forwards, price_without_loops
from exactdice.engine.games.solving.joining import in_lowest_terms
from exactdice.engine.games.solving.laws import find_laws
from exactdice.engine.games.solving.means import MOST_WHOLE_BITS, find_means, find_variances
from exactdice.engine.games.solving.ordering import Loop, Order, members_of
from exactdice.engine.games.thresholds import Capped, Floor, Lows, Stepwise, least_outcome, stepwise
from exactdice.engine.terms.played import Outlook
from exactdice.errors import LimitError

_LOOK_SECONDS = 0.01
_SMALL_LOOPS = 40  # With up to so many nodes in its loops, a game's generating function is found at once.
_PATIENCE = 0.25  # Seconds of exploring, before a wide game is surveyed in arrays to see its price.
_MOST_CAPPED_STATES = 500_000
_TOTALS_FOR_EACH_NODE = 20  # Of the largest loop. Up to so many, a flow is cheaper than the generating function.


class Lookout(NamedTuple):
    """What can be asked about a game whose states are not quickly found."""

    proven_floor: Callable[[], Floor | None]  # With a floor, the results must be whole numbers.
    largest_number: Callable[[], Number]
    check_price: Callable[[], None]  # It refuses a wide game that is out of reach.


class Play:
    def __init__(self, graph: Graph, root: int, lookout: Lookout | None = None) -> None:
        self.graph, self.root = graph, root
        self.remembers = False  # Other states will be asked for, so it pays to find the law of each.
        self.floor: Floor | None = None
        self._law: Law | None = None
        if lookout:
            self._explore(lookout)
        else:
            prepare(graph, root)
        if self.is_explored and self._scales_in_a_small_loop():
            # `1 - win` has few outcomes and `2 * game` endlessly many, which shows only when they are looked for.
            with suppress(NoLawError, LimitError), limits.within(_LOOK_SECONDS):
                self._law = in_lowest_terms(find_laws(graph, root))
        self.outlook = self._outlook() if self.is_explored else self._bounded_below(whole=True)

    def _explore(self, lookout: Lookout) -> None:
        graph, root = self.graph, self.root
        watch = Watch(graph, inf, first_look=True, patience=_PATIENCE)
        prepare(graph, root, watch)
        if not self.is_explored:
            self.floor = lookout.proven_floor()
        if self.is_explored or self.floor:
            return
        if not watch.is_wide:
            watch = Watch(graph, lookout.largest_number(), patience=_PATIENCE)
            prepare(graph, root, watch)
        if watch.is_wide:
            lookout.check_price()
            prepare(graph, root, Watch(graph, inf))

    def __str__(self) -> str:
        return self.graph.described(self.root)

    @property
    def is_explored(self) -> bool:
        return bool(self.graph.ready[self.root])

    @cached_property
    def order(self) -> Order:
        prepare(self.graph, self.root)
        order = Order(self.graph, [self.root], self.graph.laws)
        for loop in order.loops:
            loops.check_end(self.graph, loop)
        return order

    def _scales_in_a_small_loop(self) -> bool:
        return self.order.size <= _SMALL_LOOPS and any(loops.scales(self.graph, loop) for loop in self.order.loops)

    @property
    def _adding_loops(self) -> list[Loop]:
        return [loop for loop in self.order.loops if loops.sums_in(self.graph, loop)]

    def _bounded_below(self, whole: bool) -> Outlook:
        low = Lows(self.graph, self.floor).after_one_move(self.root) if self.floor else -inf
        return Outlook(NUMBER, low, inf, whole, endless=True)

    def _outlook(self) -> Outlook:
        graph, order = self.graph, self.order
        outcomes: list[Any] = []
        endless = False
        for law in map(graph.laws.__getitem__, order.ends):
            if isinstance(law, Counts):
                outcomes += law.ways
            else:
                outcomes += [law.unit, *[bound for bound in (law.low, law.high) if abs(bound) != inf]]
                endless = True
        sort = sorts_among(outcomes)
        if sort != NUMBER or any(isinstance(outcome, tuple) for outcome in outcomes):
            return Outlook(sort | NUMBER if order.sums else sort, -inf, inf, False, endless)
        numbers = {*outcomes, *map(graph.offsets.__getitem__, order.sums)}
        numbers.update([factor for node in order.sums for _, factor in graph.moves_of(node)])
        whole = all(number.denominator == 1 for number in numbers)
        if not order.sums and not endless:
            return Outlook(NUMBER, min(outcomes), max(outcomes), whole, endless=False)
        if not order.sums:
            return Outlook(
                NUMBER, min([least_outcome(graph.laws[end]) for end in order.ends]), inf, whole, endless=True
            )
        if self._adding_loops:
            self.floor = self._common_floor(min(outcomes))
        return self._bounded_below(whole)

    def _common_floor(self, least_end: Any) -> Floor | None:
        """A bound holds for every state if it holds for each one whenever it does for the next."""
        graph = self.graph
        states = [node for part in self.order.parts for node in members_of(part) if graph.is_named(node)]
        for low in (least_end, 0):

            def floor(state: int, low: Any = low) -> Any:
                return least_outcome(graph.laws[state]) if state in graph.laws else low

            lows = Lows(graph, floor)
            if all(lows.by_moves(state) >= low for state in states):
                return floor
        return None

    def needs_cap(self, cap: int) -> bool:
        """Whether the outcomes below a cap are better found by cutting the game off there."""
        if not self.floor or self._law:
            return False
        if not self.is_explored:
            return True
        adding = self._adding_loops
        if any(loops.branches(self.graph, loop) or loops.scales(self.graph, loop) for loop in adding):
            return True
        if sum(map(len, adding)) <= _SMALL_LOOPS:
            return False
        if (cap - self.outlook.low) * self.order.size <= _MOST_CAPPED_STATES:
            return True
        return bool(self._stepwise and self._stepwise.totals(cap) <= _TOTALS_FOR_EACH_NODE * max(map(len, adding)))

    @cached_property
    def _stepwise(self) -> Stepwise | None:
        if any(loops.branches(self.graph, loop) or loops.scales(self.graph, loop) for loop in self._adding_loops):
            return None
        return stepwise(self.graph, self.root)

    def price(self) -> tuple[float, float]:
        """The least seconds and bytes that its law will take: those of one pass over its states."""
        if self._law or not self.is_explored or self.order.loops:
            return 0, 0
        return price_without_loops(self.order)

    def law(self, cap: int | None = None) -> Law:
        """With a cap, it may be the law of the lesser of the result and the cap."""
        if cap is not None and self.needs_cap(cap):
            assert self.floor
            return self._capped_law(self.floor, cap)
        if self._law is None:
            order = self.order
            flowed = None if self.remembers or not order.parts else forwards(self.graph, self.root, order)
            self._law = in_lowest_terms(flowed or find_laws(self.graph, self.root))
        return self._law

    def _capped_law(self, floor: Floor, cap: int) -> Law:
        if self.is_explored and self._stepwise:
            return in_lowest_terms(self._stepwise.law(cap))
        capped = Capped(self.graph, self.root, floor, cap)
        if self.is_explored:
            capped.learn(self._adding_loops, self.outlook.whole)
        law = Play(self.graph, capped.start()).law()
        capped.check_cut_off()
        return law

    def moments(self, spread: bool) -> tuple[Fraction, Fraction]:
        """The mean and, if `spread`, the variance."""
        graph, order, root = self.graph, self.order, self.root
        has_mean = root in graph.worths
        too_long = order.size * order.bits > MOST_WHOLE_BITS
        if self._law or (not order.sums and (spread or (too_long and not has_mean))):
            return self.law().moments()
        find_means(graph, [root], None if self.remembers or has_mean else order)
        if not spread:
            return fraction(graph.mean(root)), Fraction(0)
        find_variances(graph, root)
        return fraction(graph.mean(root)), fraction(graph.variances[root])
