"""What a rule looks at: its probes, the sums that could be carried, and the faces that it cannot tell apart."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.sources import DiceSource, FaceClass, Source
from exactdice.engine.planning.folding import dealing
from exactdice.engine.planning.folding.probes import Measure, Probe, Rivalry, probe_of
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.pools import Dice, Keep, Look, Operation, Pool, Union, as_pool
from exactdice.engine.terms.statistics import Additive, Count, Statistic
from exactdice.engine.terms.terms import Linear, Term, linear

# Prices, in seconds unless the name or the comment says otherwise.
_SPELLING_FACE = 2e-6
_CARRIED_FROM = 3  # A narrower sum stays in the state.

Items = Dice | Hand


class Listed(NamedTuple):
    """Terms whose joint law is known. With one term an outcome is its value, and with several a tuple."""

    terms: Sequence[Term]
    law: Counts


class Watch(NamedTuple):
    """One look at a pool. Without a statistic, it tells every face apart."""

    pool: Pool
    statistic: Statistic | None
    total: Term | None  # The sum of probes that it is a part of.


class Shape(NamedTuple):
    """What a pool is made of."""

    dice: list[Items]  # Each as often as it is in the pool.
    unchanged: bool  # No operation but a union changes its dice.
    inner_faces: list[Any]  # Of its arguments.
    faces: list[Any]


def adds_up(probe: Probe) -> bool:
    """Whether the probe is a sum of a part for each face."""
    return not isinstance(probe, Measure) or isinstance(probe.statistic, Additive)


class Survey:
    def __init__(self, outputs: Sequence[Term], listed: Sequence[Listed]) -> None:
        self.outputs, self.listed = outputs, listed
        self.known = {term for own in listed for term in own.terms}
        self.probes: dict[Term, Probe | None] = {}
        self.watches: list[Watch] = []
        self.totals: dict[Term, list[tuple[Number, Term]]] = {}  # Each sum of probes, with its parts.
        self.portions: dict[Term, tuple[Number, Term]] = {}  # A Linear holds this multiple of such a sum.
        self.shapes: dict[Pool, Shape] = {}
        self.homes: dict[Items, list[Pool]] = {}  # The unions that hold these dice, or else the dice themselves.
        self.tables: dict[Dice, dict[Any, int]] = {}
        self.fixed_order: bool | None = None  # Whether the faces must descend, if a statistic minds.
        self._visited: set[Term] = set()
        for output in outputs:
            self._visit(output)

    def probe(self, term: Term) -> Probe | None:
        if term not in self.probes:
            found = None if term in self.known else probe_of(term)
            self.probes[term] = found if found and self.known.isdisjoint(found.dice) else None
        return self.probes[term]

    def _visit(self, term: Term) -> None:
        if term in self._visited or term in self.known:
            return
        self._visited.add(term)
        if probe := self.probe(term):
            if adds_up(probe):
                self._note_total([(1, term)])
            else:
                self._watch(probe, None)
            return
        rest = term.args
        if type(term) is Linear:
            parts = [(factor, arg) for factor, arg in term.pairs if (own := self.probe(arg)) and adds_up(own)]
            if parts:
                self.portions[term] = self._note_total(parts)
                summed = {arg for _, arg in parts}
                rest = tuple([arg for arg in rest if arg not in summed])
        for arg in rest:
            self._visit(arg)

    def _note_total(self, parts: list[tuple[Number, Term]]) -> tuple[Number, Term]:
        (scale, total), *others = parts
        if others:
            scale = 1 if scale > 0 else -1
            parts = [(factor * scale, term) for factor, term in parts]
            total = linear(parts)
        else:
            parts = [(1, total)]
        if total not in self.totals:
            self.totals[total] = parts
            for _, term in parts:
                probe = self.probe(term)
                assert probe
                self._watch(probe, total)
        return scale, total

    def _watch(self, probe: Probe, total: Term | None) -> None:
        if isinstance(probe, Measure):
            watches = [Watch(probe.pool, probe.statistic, total)]
            if probe.statistic.descending is not None:
                self.fixed_order = probe.statistic.descending
        else:
            watches = [Watch(die.pool, None, total) for die in probe.dice]
        if isinstance(probe, Rivalry):
            watches.append(Watch(probe.pool, None, total))
        for watch in watches:
            if isinstance(watch.pool, Dice | Hand):
                self._house(watch.pool, watch.pool)
            self.shape(watch.pool)
        self.watches += watches

    def _house(self, dice: Items, home: Pool) -> None:
        homes = self.homes.setdefault(dice, []) if dice.rolls else []
        if home is not dice or dice not in homes:
            homes.append(home)

    def shape(self, pool: Pool) -> Shape:
        if pool in self.shapes:
            return self.shapes[pool]
        if isinstance(pool, Dice):
            assert isinstance(pool.die, Die)
            limits.spend(pool.die.sides * _SPELLING_FACE)
            self.tables[pool] = pool.die.table()
            found = Shape([pool], True, [], list(pool.die.faces))
        elif isinstance(pool, Hand):
            limits.spend(len(pool.cards) * _SPELLING_FACE)
            found = Shape([pool], True, [], [face for face, _ in pool.cards])
        else:
            parts = [self.shape(as_pool(arg)) for arg in pool.args]
            for arg in pool.args:
                if isinstance(arg, Dice | Hand):
                    self._house(arg, pool if isinstance(pool, Union) else arg)
            assert isinstance(pool, Operation)
            unchanged = isinstance(pool, Union) and all(part.unchanged for part in parts)
            faces = parts[0].faces if len(parts) == 1 else sorted({face for part in parts for face in part.faces})
            own = pool.faces_from(*[part.faces for part in parts]) if parts else []
            found = Shape([dice for part in parts for dice in part.dice], unchanged, faces, own)
        self.shapes[pool] = found
        return found

    def prefers_descending(self) -> bool:
        """The sweep should meet the kept dice first."""
        if self.fixed_order is not None:
            return self.fixed_order
        keeps = [pool for pool in self.shapes if isinstance(pool, Keep) and not isinstance(pool.pool, Keep)]
        return sum([1 if keep.leaves_highest else -1 for keep in keeps]) >= 0

    def widest_totals(self) -> list[Term]:
        """The sums that are worth carrying, widest first."""
        return sorted(filter(self._is_wide, self.totals), key=lambda total: total.low - total.high)

    def _is_wide(self, total: Term) -> bool:
        width = total.high - total.low
        if width == inf or (total.whole and width < _CARRIED_FROM):
            return False
        # A count of one face is complete at once, and carrying it would hold up all that waits for it.
        probe = self.probes.get(total)
        if isinstance(probe, Measure) and isinstance(probe.statistic, Count):
            return sum(probe.statistic.sees(self.shapes[probe.pool].faces)) > 1
        return True

    def is_blended(self, watch: Watch, carried: Sequence[Term]) -> bool:
        """With nothing dropped, a die adds its score to a carried total whatever the other dice show."""
        shape = self.shapes[watch.pool]
        if watch.total not in carried or watch.statistic is None or not shape.unchanged:
            return False
        return all(type(dice) is Dice for dice in shape.dice)

    def sources(self, descending: bool, carried: Sequence[Term]) -> Iterator[tuple[Sequence[Items], Source]]:
        """Each source with its kinds of dice, the largest first."""
        looks: dict[Items, list[Mapping[Any, Hashable]]] = {dice: [] for dice in self.homes}
        apart: set[Items] = set()
        for watch in self.watches:
            shape = self.shapes[watch.pool]
            if apart.issuperset(shape.dice) or self.is_blended(watch, carried):
                continue
            marks = watch.statistic.sees(shape.faces) if watch.statistic else None
            for dice, look in self._looks(watch.pool, None if marks is None else dict(zip(shape.faces, marks))):
                if look is None:
                    apart.add(dice)
                elif dice.rolls:
                    looks[dice].append(look)
        for kinds in self._nested_kinds(descending):
            lead = kinds[0]
            yield kinds, self._source(kinds, None if lead in apart else looks[lead], descending)
        hands = {hand: None if hand in apart else own for hand, own in looks.items() if type(hand) is Hand}
        for hand, source in dealing.sources(hands, descending):
            yield [hand], source

    def _looks(self, pool: Pool, look: Look) -> Iterator[tuple[Items, Look]]:
        """What a look at a pool sees of each of its dice."""
        if isinstance(pool, Dice | Hand):
            yield pool, look
            return
        assert isinstance(pool, Operation)
        inner = pool.looks_at(self.shapes[pool].inner_faces, look)
        for arg in pool.args:
            yield from self._looks(as_pool(arg), inner)

    def _nested_kinds(self, descending: bool) -> list[list[Dice]]:
        """Dice in the same pools are one source if, from the first face of the smaller on, they are the same die."""
        groups: dict[tuple[Pool, ...], list[list[Dice]]] = {}
        rolled = [dice for dice in self.homes if type(dice) is Dice]
        for dice in sorted(rolled, key=lambda dice: -len(self.tables[dice])):
            alike = groups.setdefault(tuple(self.homes[dice]), [])
            limits.spend(len(alike) * len(self.tables[dice]) * _SPELLING_FACE)
            group = next((kinds for kinds in alike if self._ends_like(dice, kinds[0], descending)), None)
            if group is None:
                alike.append([dice])
            else:
                group.append(dice)
        return sorted([kinds for alike in groups.values() for kinds in alike], key=lambda kinds: kinds[0].rolls)

    def _ends_like(self, smaller: Dice, larger: Dice, descending: bool) -> bool:
        own, others = list(self.tables[smaller].items()), list(self.tables[larger].items())
        return own == (others[: len(own)] if descending else others[-len(own) :])

    def _source(self, kinds: list[Dice], looks: list[Mapping[Any, Hashable]] | None, descending: bool) -> DiceSource:
        table = self.tables[kinds[0]]
        joining: dict[Any, int] = {}
        for dice in kinds:
            faces = self.shapes[dice].faces
            first = faces[-1] if descending else faces[0]
            joining[first] = joining.get(first, 0) + dice.count
        if looks is None:
            classes = [FaceClass(face, {face: weight}, joining.get(face, 0)) for face, weight in table.items()]
        else:
            # A class must not reach across a face at which dice join.
            order = reversed(table) if descending else iter(table)
            present = list(accumulate([joining.get(face, 0) for face in order]))
            marks = zip(present[::-1] if descending else present, *[map(look.__getitem__, table) for look in looks])
            members: dict[Hashable, dict[Any, int]] = {}
            for mark, (face, weight) in zip(marks, table.items()):
                members.setdefault(mark, {})[face] = weight
            classes = _with_joining(list(members.items()), descending)
        return DiceSource(classes[::-1] if descending else classes)


def _with_joining(members: list[tuple[Any, dict[Any, int]]], descending: bool) -> list[FaceClass]:
    """The rising classes. Dice join at the first class that the sweep meets with them present."""
    classes, before = [], 0
    for (present, *_), weights in reversed(members) if descending else members:
        classes.append(FaceClass(next(iter(weights)), weights, present - before))
        before = present
    return classes[::-1] if descending else classes
