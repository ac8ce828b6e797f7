"""The units of a rule: its modules, which are worked out on their own, and the probes that must be swept.

A module, as in a fault tree, is a part that shares no roll with the rest of the rule, so that only its law matters.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from exactdice import limits
from exactdice.engine.planning.folding.probes import JOINS, Duel, Margin, Rivalry, probe_of
from exactdice.engine.planning.plans import Cuts
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.graph import each_roll, rolls_of
from exactdice.engine.terms.pools import Operation, Pool, as_pool
from exactdice.engine.terms.statistic_terms import Stat
from exactdice.engine.terms.terms import Const, Fail, Term, Test

_ROLL_SECONDS = 3e-7  # To look up the paths to one roll.


def demand(term: Term, parents: dict[Term, list[Term]]) -> Cuts:
    """The cuts that matter, if the term is only ever compared with constants."""
    users = parents[term]
    tests = [user for user in users if isinstance(user, Test)]
    if not term.whole or len(tests) < len(users):
        return None
    return tuple(sorted({cut for user in tests for cut in user.ranges.cuts()})) or None


def _rolls_made(term: Term) -> int:
    """The rolls that a term makes itself, and does not get from its arguments."""
    if isinstance(term, Pool):
        return term.dice_rolls & ~rolls_of(term.args)
    return 0 if term.args else term.rolls


class Paths:
    """The number of paths from the root to each node, which shows what is shared.

    In `max(a + b, b)`, the rule sees b beside the sum, so the sum is no module:

    >>> from exactdice.engine.terms.graph import parents_in
    >>> from exactdice.engine.terms.terms import Unknown, extreme, linear
    >>> a, b = Unknown(1, 1, 6, True), Unknown(2, 1, 6, True)
    >>> both = linear([(1, a), (1, b)])
    >>> root = extreme([both, b], highest=True)
    >>> paths = Paths(root, parents_in(root))
    >>> paths.to(b), paths.is_module(b), paths.is_module(both)
    (2, True, False)
    """

    def __init__(self, root: Term, parents: dict[Term, list[Term]]) -> None:
        self.parents = parents
        self.counts: dict[Term, int] = {root: 1}
        self.onward: dict[Term, int] = {}
        self.to_rolls: dict[int, int] = {}  # By the bits of several rolls: the paths to them all.
        self.to_roll: dict[int, int] = {}  # By the bit of one roll.
        for node in parents:
            for bit in each_roll(_rolls_made(node)):
                self.to_roll[bit] = self.to_roll.get(bit, 0) + self.to(node)
        self.visible = root.rolls

    def to(self, node: Term) -> int:
        if node not in self.counts:
            self.counts[node] = sum(map(self.to, self.parents[node]))
        return self.counts[node]

    def _from(self, node: Term) -> int:
        """The paths from a node to the rolls of the root, each roll counted on its own."""
        if node not in self.onward:
            made_here = (_rolls_made(node) & self.visible).bit_count()
            self.onward[node] = made_here + sum([self._from(arg) for arg in node.args if arg.rolls])
        return self.onward[node]

    def is_module(self, node: Term) -> bool:
        """Whether the root sees the node's rolls only through the node's value: every path to them passes it."""
        rolls = node.rolls
        if rolls not in self.to_rolls:
            limits.spend(rolls.bit_count() * _ROLL_SECONDS)
            self.to_rolls[rolls] = sum([self.to_roll.get(bit, 0) for bit in each_roll(rolls)])
        return self.to_rolls[rolls] == self.to(node) * self._from(node)


class Units(NamedTuple):
    modules: list[Term]  # Each is independent of all else, so only its law matters.
    probes: list[Term]


def units_of(root: Term, paths: Paths) -> Units | None:
    """The modules and probes that a rule joins; None if it has a part that is neither."""
    swept = 0
    while True:
        units = _units_beside(root, paths, swept)
        if units is None:
            return None
        swept = rolls_of(units.probes)
        # A ranked die that fights a duel is swept, wherever else it stands.
        if not swept & rolls_of(units.modules):
            return units


def _units_beside(root: Term, paths: Paths, swept: int) -> Units | None:
    """The units, where no module may hold any of the `swept` rolls."""

    def stands_alone(term: Term) -> bool:
        return term is not root and not term.rolls & swept and paths.is_module(term)

    units, seen, waiting = Units([], []), set(), [root]
    while waiting:
        term = waiting.pop()
        if term in seen or type(term) in (Const, Fail):
            continue
        seen.add(term)
        if stands_alone(term):
            units.modules.append(term)
            continue
        probe = probe_of(term)
        are_modules = list(map(stands_alone, probe.dice)) if probe else []
        compares_modules = bool(are_modules) and all(are_modules)
        if isinstance(probe, Rivalry) and compares_modules:
            return None  # Each face of that die is one case, and each case an ordinary count.
        if probe and not compares_modules:
            units.probes.append(term)
        elif isinstance(term, JOINS):
            waiting += reversed(term.args)
        else:
            return None
    return units


class Blocked(NamedTuple):
    """What must be settled before some dice can be swept."""

    obstacle: Term


def _in_the_way(pool: Pool) -> Pool:
    """The part that keeps a pool from being swept."""
    while isinstance(pool, Operation):
        pool = next(arg for arg in map(as_pool, pool.args) if not arg.sweepable)
    return pool


def probes_around(root: Term, rolls: int) -> list[Term] | Blocked:
    """The probes that must be swept together with some rolls."""
    while True:
        probes: list[Term] = []
        seen, waiting = set(), [root]
        for term in waiting:
            if term in seen or not term.rolls & rolls:
                continue
            seen.add(term)
            # A repeat's private rolls differ from one repeat to the next, and cannot be settled.
            private = term.rolls & ~root.rolls
            if not private and isinstance(probe_of(term), Duel | Rivalry | Margin):
                probes.append(term)
            elif isinstance(term, Stat) and term.pool.dice_rolls & rolls:
                if private:
                    return Blocked(term)
                if not term.pool.sweepable:
                    return Blocked(_in_the_way(term.pool))
                probes.append(term)
            elif isinstance(term, Deferred) and term.dice_rolls & rolls:
                return Blocked(term)
            else:
                waiting += term.args
        if not rolls_of(probes) & ~rolls:
            return probes
        rolls |= rolls_of(probes)


class Foldable(dict[Term, bool]):
    """Whether a term is a function of some units alone."""

    def __init__(self, units: Iterable[Term]) -> None:
        super().__init__(dict.fromkeys(units, True))

    def __missing__(self, term: Term) -> bool:
        joins = isinstance(term, JOINS) and all(map(self.__getitem__, term.args))
        foldable = self[term] = joins or type(term) in (Const, Fail)
        return foldable


def widest_parts(root: Term, units: Sequence[Term]) -> list[Term]:
    """The largest parts of the root that are functions of these units alone. None of them can fail, but the root."""
    foldable, rolls = Foldable(units), rolls_of(units)
    parts, seen, waiting = [], set(), [root]
    for term in waiting:
        if term not in seen and term.rolls & rolls:
            seen.add(term)
            if foldable[term] and (term.safe or term is root):
                parts.append(term)
            else:
                waiting += term.args
    return parts
