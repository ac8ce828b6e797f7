"""What a rule looks at: its probes, the sums that could be carried, and the faces that it cannot tell apart."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate
from math import inf
from typing import Any, NamedTuple, TypeVar

from exactdice import limits
from exactdice.algebra.counts import Counts
from exactdice.algebra.die import Die
from exactdice.algebra.rationals import Number
from exactdice.engine.counting.sweep.sources import DiceSource, FaceClass, ItemSource
from exactdice.engine.planning.folding import dealing
from exactdice.engine.planning.folding.probes import Measure, Probe, Rivalry, probe_of
from exactdice.engine.terms.graph import rolls_of
from exactdice.engine.terms.hands import Hand
from exactdice.engine.terms.pools import Dice, Keep, Look, Operation, Pool, Union, as_pool
from exactdice.engine.terms.statistics import Additive, Count, Statistic
from exactdice.engine.terms.terms import Linear, Term, linear

_FACE_SECONDS = 2e-6  # To list one face of a die, or to compare it with one of another die.
_CARRIED_FROM = 3  # A sum whose bounds are closer together stays in the state.

Items = Dice | Hand
_Item = TypeVar("_Item")


class ListedTerms(NamedTuple):
    """Terms whose joint law is known. With one term an outcome is its value, and with several a tuple."""

    terms: Sequence[Term]
    law: Counts


class Observation(NamedTuple):
    """One look at a pool. Without a statistic, it tells every face apart."""

    pool: Pool
    statistic: Statistic | None
    total: Term | None  # The sum of probes that it is a part of.


class PoolContents(NamedTuple):
    """What a pool is made of."""

    dice: list[Items]  # Each as often as it is in the pool.
    unchanged: bool  # No operation but a union changes its dice.
    inner_faces: list[Any]  # Of its arguments.
    faces: list[Any]


def adds_up(probe: Probe) -> bool:
    """Whether the probe is a sum of a part for each face."""
    return not isinstance(probe, Measure) or isinstance(probe.statistic, Additive)


class Survey:
    """One walk over some terms, whose results serve every arrangement of their sweep."""

    def __init__(self, outputs: Sequence[Term], listed: Sequence[ListedTerms]) -> None:
        self.outputs, self.listed = outputs, listed
        self.listed_terms = {term for group in listed for term in group.terms}
        self.listed_rolls = rolls_of(self.listed_terms)
        self.probes: dict[Term, Probe | None] = {}
        self.observed: set[int] = set()  # The ids of the probes for which the faces are told apart.
        self.observations: list[Observation] = []
        self.totals: dict[Term, list[tuple[Number, Term]]] = {}  # Each sum of probes, with its parts.
        self.portions: dict[Term, tuple[Number, Term]] = {}  # A Linear holds this multiple of such a sum.
        self.contents: dict[Pool, PoolContents] = {}
        self.containers: dict[Items, list[Pool]] = {}  # The unions that hold these dice, or else the dice themselves.
        self.tables: dict[Dice, dict[Any, int]] = {}
        self.fixed_order: bool | None = None  # Whether the faces must descend, if a statistic minds.
        self._visited: set[Term] = set()
        for output in outputs:
            self._visit(output)

    def probe(self, term: Term) -> Probe | None:
        """The probe that a term is, unless its dice are listed, and so must not be rolled a second time.

        `a > b` compares two ranked dice, but where `a - b` is listed it is just a test of that.
        """
        if term not in self.probes:
            is_listed = term in self.listed_terms or term.rolls & self.listed_rolls
            self.probes[term] = None if is_listed else probe_of(term)
        return self.probes[term]

    def is_join(self, term: Term) -> bool:
        """Whether the sweep works it out from its arguments. Those of a probe or a listed term are not looked at."""
        return term not in self.listed_terms and not self.probe(term)

    def _visit(self, term: Term) -> None:
        if term in self._visited or term in self.listed_terms:
            return
        self._visited.add(term)
        if probe := self.probe(term):
            if adds_up(probe):
                self._note_total([(1, term)])
            else:
                self._observe(probe, None)
            return
        rest = term.args
        if type(term) is Linear:
            parts = [(factor, arg) for factor, arg in term.pairs if (probe := self.probe(arg)) and adds_up(probe)]
            if parts:
                self.portions[term] = self._note_total(parts)
                summed = {arg for _, arg in parts}
                rest = tuple([arg for arg in rest if arg not in summed])
        for arg in rest:
            self._visit(arg)

    def _note_total(self, parts: list[tuple[Number, Term]]) -> tuple[Number, Term]:
        """Record a sum of probes. The result is a factor, and the recorded sum whose multiple this one is."""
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
                self._observe(probe, total)
        return scale, total

    def _observe(self, probe: Probe, total: Term | None) -> None:
        self.observed.add(id(probe))
        if isinstance(probe, Measure):
            observations = [Observation(probe.pool, probe.statistic, total)]
            if probe.statistic.descending is not None:
                self.fixed_order = probe.statistic.descending
        else:
            observations = [Observation(die.pool, None, total) for die in probe.dice]
        if isinstance(probe, Rivalry):
            observations.append(Observation(probe.pool, None, total))
        for observation in observations:
            if isinstance(observation.pool, Dice | Hand):
                self._note_container(observation.pool, observation.pool)
            self._contents_of(observation.pool)
        self.observations += observations

    def _note_container(self, dice: Items, container: Pool) -> None:
        """A union is recorded each time that it holds the dice, and the dice themselves once."""
        if not dice.rolls:
            return
        containers = self.containers.setdefault(dice, [])
        if container is not dice or dice not in containers:
            containers.append(container)

    def _contents_of(self, pool: Pool) -> PoolContents:
        if pool in self.contents:
            return self.contents[pool]
        if isinstance(pool, Dice):
            assert isinstance(pool.die, Die)
            limits.spend(pool.die.sides * _FACE_SECONDS)
            self.tables[pool] = pool.die.table()
            contents = PoolContents([pool], True, [], list(pool.die.faces))
        elif isinstance(pool, Hand):
            limits.spend(len(pool.cards) * _FACE_SECONDS)
            contents = PoolContents([pool], True, [], [face for face, _ in pool.cards])
        else:
            assert isinstance(pool, Operation)
            contents = self._contents_of_operation(pool)
        self.contents[pool] = contents
        return contents

    def _contents_of_operation(self, pool: Operation) -> PoolContents:
        parts = [self._contents_of(as_pool(arg)) for arg in pool.args]
        for arg in pool.args:
            if isinstance(arg, Dice | Hand):
                self._note_container(arg, pool if isinstance(pool, Union) else arg)
        unchanged = isinstance(pool, Union) and all(part.unchanged for part in parts)
        inner_faces = parts[0].faces if len(parts) == 1 else sorted({face for part in parts for face in part.faces})
        faces = pool.faces_from(*[part.faces for part in parts]) if parts else []
        return PoolContents([dice for part in parts for dice in part.dice], unchanged, inner_faces, faces)

    def prefers_descending(self) -> bool:
        """The sweep should meet the kept dice first."""
        if self.fixed_order is not None:
            return self.fixed_order
        keeps = [pool for pool in self.contents if isinstance(pool, Keep) and not isinstance(pool.pool, Keep)]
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
            return sum(probe.statistic.sees(self.contents[probe.pool].faces)) > 1
        return True

    def _is_carried_by_die(self, observation: Observation, carried: Sequence[Term]) -> bool:
        """With nothing dropped, a die adds its score to a carried total whatever the other dice show."""
        contents = self.contents[observation.pool]
        if observation.total not in carried or observation.statistic is None or not contents.unchanged:
            return False
        return all(type(dice) is Dice for dice in contents.dice)

    def sources(self, descending: bool, carried: Sequence[Term]) -> Iterator[tuple[Sequence[Items], ItemSource]]:
        """Each source with its kinds of dice, the largest first."""
        looks = self._looks_by_dice(carried)
        for kinds in self._nested_kinds(descending):
            yield kinds, self._source(kinds, looks[kinds[0]], descending)
        hands = {hand: looks[hand] for hand in looks if type(hand) is Hand}
        for hand, source in dealing.sources(hands, descending):
            yield [hand], source

    def _looks_by_dice(self, carried: Sequence[Term]) -> dict[Items, dealing.Looks]:
        """All the looks that the rule takes at each kind of dice; None where one of them tells every face apart."""
        looks: dict[Items, list[Mapping[Any, Hashable]]] = {dice: [] for dice in self.containers}
        told_apart: set[Items] = set()
        for observation in self.observations:
            contents = self.contents[observation.pool]
            if told_apart.issuperset(contents.dice) or self._is_carried_by_die(observation, carried):
                continue
            marks = observation.statistic.sees(contents.faces) if observation.statistic else None
            at_pool = None if marks is None else dict(zip(contents.faces, marks))
            for dice, look in self._looks(observation.pool, at_pool):
                if look is None:
                    told_apart.add(dice)
                elif dice.rolls:
                    looks[dice].append(look)
        return {dice: None if dice in told_apart else looks[dice] for dice in looks}

    def _looks(self, pool: Pool, look: Look) -> Iterator[tuple[Items, Look]]:
        """What a look at a pool sees of each of its dice."""
        if isinstance(pool, Dice | Hand):
            yield pool, look
            return
        assert isinstance(pool, Operation)
        inner = pool.looks_at(self.contents[pool].inner_faces, look)
        for arg in pool.args:
            yield from self._looks(as_pool(arg), inner)

    def _nested_kinds(self, descending: bool) -> list[list[Dice]]:
        """The dice in groups that can be one source each, the largest die first.

        Dice in the same pools are one source if, from the first face of the smaller on, they are the same die. In a
        falling sweep of `pool(2d8, 3d6)`, two dice can show 8 and 7, and from the 6 on the three others join them.
        """
        groups: dict[tuple[Pool, ...], list[list[Dice]]] = {}
        rolled = [dice for dice in self.containers if type(dice) is Dice]
        for dice in sorted(rolled, key=lambda dice: -len(self.tables[dice])):
            alike = groups.setdefault(tuple(self.containers[dice]), [])
            limits.spend(len(alike) * len(self.tables[dice]) * _FACE_SECONDS)
            group = next((kinds for kinds in alike if self._ends_like(dice, kinds[0], descending)), None)
            if group is None:
                alike.append([dice])
            else:
                group.append(dice)
        return sorted([kinds for alike in groups.values() for kinds in alike], key=lambda kinds: kinds[0].rolls)

    def _ends_like(self, smaller: Dice, larger: Dice, descending: bool) -> bool:
        """Whether the faces of the larger die that the sweep meets last are the smaller die, weights and all."""
        few, many = list(self.tables[smaller].items()), list(self.tables[larger].items())
        met_last = many[: len(few)] if descending else many[-len(few) :]
        return few == met_last

    def _source(self, kinds: list[Dice], looks: dealing.Looks, descending: bool) -> DiceSource:
        table = self.tables[kinds[0]]
        joining: dict[Any, int] = {}  # The number of dice whose first face in the sweep is this one.
        for dice in kinds:
            faces = self.contents[dice].faces
            first = faces[-1] if descending else faces[0]
            joining[first] = joining.get(first, 0) + dice.count
        if looks is None:
            classes = [FaceClass(face, {face: weight}, joining.get(face, 0)) for face, weight in table.items()]
            return DiceSource(_reversed_if(descending, classes))
        return DiceSource(_face_classes(table, joining, looks, descending))


def _face_classes(
    table: dict[Any, int], joining: dict[Any, int], looks: Sequence[Mapping[Any, Hashable]], descending: bool
) -> list[FaceClass]:
    """The faces of a die in classes that no look tells apart, in the order of the sweep.

    Two d4 and three d2, of which the rule only counts the 1s. The 2 is apart from 3 and 4, since dice join there:

    >>> ones = {1: True, 2: False, 3: False, 4: False}
    >>> classes = _face_classes({1: 1, 2: 1, 3: 1, 4: 1}, {4: 2, 2: 3}, [ones], descending=True)
    >>> [(list(faces.weights), faces.joining) for faces in classes]
    [([3, 4], 2), ([2], 3), ([1], 0)]
    """
    joined = [joining.get(face, 0) for face in _reversed_if(descending, list(table))]
    dice_at_face = _reversed_if(descending, list(accumulate(joined)))
    marks = zip(dice_at_face, *[map(look.__getitem__, table) for look in looks])
    members: dict[tuple[Any, ...], dict[Any, int]] = {}
    for mark, (face, weight) in zip(marks, table.items()):
        members.setdefault(mark, {})[face] = weight
    classes, dice_before = [], 0
    for (dice, *_), weights in _reversed_if(descending, list(members.items())):
        classes.append(FaceClass(next(iter(weights)), weights, dice - dice_before))
        dice_before = dice
    return classes


def _reversed_if(descending: bool, items: list[_Item]) -> list[_Item]:
    """From rising order to that of the sweep, or back."""
    return items[::-1] if descending else items
