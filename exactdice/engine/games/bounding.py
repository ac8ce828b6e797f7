"""Bounds for a game whose fractions are out of reach: on its mean, its variance, and the chance of each outcome."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import count
from math import floor
from typing import NamedTuple

import numpy as np

from exactdice import limits
from exactdice.algebra.counts import Counts, Exhaustive
from exactdice.algebra.intervals import Interval
from exactdice.engine.games import growth, problems
from exactdice.engine.games.evaluation.rules import ExactRules, FormRule
from exactdice.engine.games.exploring import collector_paused, explore, prepare
from exactdice.engine.games.graph import CHANCE, CHOICE, END
from exactdice.engine.games.large.surveying import StateSurvey
from exactdice.engine.games.problems import NeedsLawsError, UnprovedError
from exactdice.engine.games.proving import best_play, circles
from exactdice.engine.games.proving.chains import Chain, chain_of
from exactdice.engine.games.proving.equations import Equations
from exactdice.engine.games.proving.estimates import Estimate, for_means
from exactdice.engine.games.proving.exact_prices import exact_price
from exactdice.engine.games.proving.known_laws import known_law
from exactdice.errors import LimitError

_PATIENCE = 0.03  # Seconds of exploring in lists, before a wide game is left to arrays.
_MOST_REFINEMENTS = 60


class Rooted(NamedTuple):
    chain: Chain
    root: int


class Bounding:
    """For the games of one question. A state is given as its node in the exact graph."""

    def __init__(self, rules: ExactRules) -> None:
        self.rules, self.graph = rules, rules.graph
        self.surveys: dict[bool, StateSurvey] = {}  # By whether they take turns.
        self.needs_laws = False
        self.has_refused = False  # It has ruled out the fractions, and so holds a whole survey.
        self.latest: Estimate | None = None  # The points of a table often lie in one survey.
        self.latest_of: Chain | None = None

    # The equations.

    def _surveyed(self, state: int, takes_turns: bool) -> Rooted | None:
        """None if some rule needs the law of a call."""
        if self.needs_laws:
            return None
        if True in self.surveys and not self.surveys[True].graph.turns:
            takes_turns = True
        survey = self.surveys.pop(takes_turns, None) or StateSurvey(self.rules, takes_turns)
        try:
            with collector_paused():
                root = survey.node_for(state)
        except NeedsLawsError:
            self.needs_laws = True
            return None
        self.surveys[takes_turns] = survey
        return Rooted(survey.graph.chain(), root)

    def _first_state(self, node: int) -> int:
        """A question that is only a call stands for that call's state."""
        graph = self.graph
        if graph.is_named(node):
            return node
        graph.expand(node)
        targets = graph.targets_of(node)
        is_passing = graph.kinds[node] == CHANCE and len(targets) == 1
        return targets[0] if is_passing and graph.is_named(*targets) else node

    def rooted(self, state: int, takes_turns: bool = False) -> Rooted:
        graph, state = self.graph, self._first_state(state)
        rule = graph.rules[state]
        assert isinstance(rule, FormRule)
        watch = growth.Watch(graph, growth.largest_number(rule.form, self.rules.context.values), patience=_PATIENCE)
        with collector_paused():
            undecided = [] if self.surveys else explore(graph, state, watch)
            if (self.surveys or watch.is_wide) and (surveyed := self._surveyed(state, takes_turns)):
                return surveyed
            if self.needs_laws or any(graph.kinds[node] != CHOICE for node in undecided):
                prepare(graph, state)
            chain, _ = chain_of(graph, [state], lambda node: graph.kinds[node] == END)
        return Rooted(chain, 0)

    def check_exact(self, state: int) -> None:
        """Refuse the fractions of a wide game at once, if the number of its states or their length rules them out."""
        surveyed = self._surveyed(state, takes_turns=True)
        if surveyed:
            seconds, memory = exact_price(surveyed.chain)
            try:
                limits.foresee(seconds, memory)
            except LimitError as error:
                self.has_refused, states = True, self.surveys[True].named_states
                raise LimitError(f"this game has at least {states:,} states; in fractions, {error}") from None

    # The bounds.

    def estimate(self, chain: Chain) -> Estimate:
        if self.latest and self.latest_of and self.latest_of.laws is chain.laws and self.latest_of.size == chain.size:
            return self.latest
        limits.report(f"solving {chain.size:,} equations")
        self.latest = None
        try:
            estimate = Estimate(Equations(chain), for_means(chain))
        except UnprovedError:
            if chain.turns:
                raise
            if len(trapped := circles.trapped_nodes(chain)):
                raise problems.never_ends(chain.described(trapped)) from None
            merged = circles.without_free_circles(chain)
            if merged is chain:
                raise
            estimate = Estimate(Equations(merged), for_means(merged))
        self.latest, self.latest_of = estimate, chain
        return estimate

    def _refining(self, chain: Chain) -> Iterator[Estimate]:
        """One estimate, each time with about thirteen more digits."""
        estimate = self.estimate(chain)
        for _ in range(_MOST_REFINEMENTS):
            yield estimate
            limits.report(f"solving {chain.size:,} equations to more digits")
            estimate.refine()
        raise UnprovedError("that would take too many digits")

    def means(self, state: int) -> Iterator[Interval]:
        """Ever narrower bounds. They end in an UnprovedError where floats can do no more."""
        chain, root = self.rooted(state, takes_turns=True)
        if chain.turns:
            with suppress(UnprovedError):  # A turn may lie in a loop.
                yield self.estimate(chain).bounds(root)
            chain, root = self.rooted(state)
        for estimate in self._refining(chain):
            bounds = estimate.bounds(root)
            yield bounds
            for outcome in (0, 1):
                if bounds.low <= outcome <= bounds.high:
                    played, _ = best_play.narrowed(estimate.chain, estimate.may_be_taken(), root)
                    if best_play.is_surely(played, outcome):
                        yield Interval.of(outcome)
                        return

    def variances(self, state: int) -> Iterator[Interval]:
        """Likewise. They end where tied options leave them wide."""
        chain, root = self.rooted(state)
        width: Fraction | None = None
        for refinements, estimate in zip(count(), self._refining(chain)):
            bounds = best_play.variance_of(estimate, root, refinements)
            yield bounds
            if width is not None and refinements > 1 and 2 * bounds.width > width:
                raise problems.tied(chain.described(chain.choices))
            width = bounds.width

    def known_law(self, state: int, bits: int) -> Counts:
        """Lower bounds on the chances of the outcomes: the ways fall short of the total, if possible by 2**-bits."""
        chain, root = self.rooted(state)
        if best_play.is_event(chain):
            return self._law_of_event(state, bits)
        may_be_taken = np.ones(len(chain.targets), bool)
        if len(chain.choices):
            estimate = self.estimate(chain)
            chain, may_be_taken = estimate.chain, estimate.may_be_taken()
        elif len(trapped := circles.trapped_nodes(chain)):
            raise problems.never_ends(chain.described(trapped))
        played, _ = best_play.narrowed(chain, may_be_taken, root)
        return known_law(played, bits)

    def _law_of_event(self, state: int, bits: int) -> Counts:
        chance = next(bounds for bounds in self.means(state) if bounds.width * 2**bits <= 1)
        total = 4**bits
        ways = {0: floor((1 - chance.high) * total), 1: floor(chance.low * total)}
        known = {outcome: number for outcome, number in ways.items() if number > 0}
        return (Exhaustive if known == ways else Counts)(known, total)
