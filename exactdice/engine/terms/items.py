"""What a `for` can go over, as items: each a value, with the number of times that it occurs."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from itertools import combinations_with_replacement
from math import comb, inf
from typing import Any, NamedTuple, Self

from exactdice import costs
from exactdice.algebra.outcomes import NUMBER
from exactdice.algebra.ranges import Bound, compared, spans
from exactdice.engine.terms import functions
from exactdice.engine.terms.deferred import Deferred
from exactdice.engine.terms.hands import known_cards
from exactdice.engine.terms.known_pools import refuse_too_many, subsets_of, whole_range
from exactdice.engine.terms.operations import Different
from exactdice.engine.terms.pool_views import copies_in
from exactdice.engine.terms.pools import Pool, as_pool, members_of, rolled_as, union
from exactdice.engine.terms.statistic_terms import stat
from exactdice.engine.terms.statistics import Count
from exactdice.engine.terms.terms import ONE, ZERO, Const, Term, choice, linear, test
from exactdice.engine.terms.totals import dice_in, possible_faces
from exactdice.language.places import Place

_MOST_SUBSETS_AS_TERMS = 400  # With more choices of faces, the subsets of a pool wait until its roll is known.

_SOME = compared(">=", 1)


class Item(NamedTuple):
    count: Term  # type: ignore[assignment]
    value: Term


class DiceByFace(NamedTuple):
    """Each die of a pool, by its face. The pool is `unseen` if nothing else looks at it."""

    pool: Pool
    faces: list[Any]
    unseen: bool


class Switch(NamedTuple):
    """At most one item: the option that the key picks, if it picks any."""

    key: Term
    options: dict[int, Term]


def weight_of(group: Item | DiceByFace | Switch) -> int:
    """How often a `for` is lowered for these."""
    if isinstance(group, Item):
        return 1
    return len(group.faces) if isinstance(group, DiceByFace) else len(group.options)


def showing(pool: Pool, face: Any) -> Term:
    """The number of dice that show a face."""
    if isinstance(pool, Different):
        return test(showing(pool.pool, face), _SOME)
    if pool.sort == NUMBER:
        return stat(Count(compared("==", face)), pool)
    return dice_in(pool, spans([(face, face)]))


class LoopSource:
    """What stands after the `in` of a `for`."""

    def __init__(self, terms: Sequence[Term], place: Place) -> None:
        self.terms, self.place = terms, place

    def on(self, terms: Sequence[Term]) -> Self:
        """The same source, with more known of its terms."""
        source = copy(self)
        source.terms = terms
        return source

    @property
    def size(self) -> tuple[int, Bound]:
        """Bounds on the number of items."""
        return 0, inf

    def items(self) -> Sequence[Item | DiceByFace | Switch] | None:
        """None until more is known."""
        raise NotImplementedError


class ListedValues(LoopSource):
    """Single values and ranges. The terms are the two ends of each."""

    def __init__(self, terms: Sequence[Term], place: Place, singles: Sequence[bool]) -> None:
        super().__init__(terms, place)
        self.singles = singles

    def items(self) -> Sequence[Item] | None:
        items = []
        for single, low, high in zip(self.singles, self.terms[::2], self.terms[1::2]):
            if single:
                items.append(Item(ONE, low))
            elif isinstance(low, Const) and isinstance(high, Const):
                values = whole_range(low.value, high.value, self.place, costs.LOOP_ITEM)
                items += [Item(ONE, Const(value)) for value in values]
            else:
                return None
        return items


class EachDie(LoopSource):
    """The dice of a pool. Its members that are copies of one value are items as they are, and the rest go by face."""

    def __init__(self, terms: Sequence[Term], place: Place, unseen: bool) -> None:
        super().__init__(terms, place)
        self.unseen = unseen

    @property
    def size(self) -> tuple[int, Bound]:
        pool = as_pool(*self.terms)
        return pool.fewest, pool.most

    def items(self) -> Sequence[Item | DiceByFace] | None:
        items: list[Item | DiceByFace] = []
        rolled = []
        for member in members_of(as_pool(*self.terms)):
            if copies := copies_in(member):
                items.append(Item(*copies))
            else:
                rolled.append(member)
        if rolled:
            pool = as_pool(union(rolled))
            faces = None if isinstance(pool, Deferred) else possible_faces(pool)
            if faces is None:
                return None
            items.append(DiceByFace(pool, faces, self.unseen))
        return items


class Runs(LoopSource):
    def items(self) -> Sequence[Switch] | None:
        """For each face, the run that starts on it, by its length. The sweep meets the top of a run first."""
        pool = as_pool(*self.terms)
        faces = possible_faces(pool)
        if faces is None:
            return None
        refuse_too_many(len(faces) * min(len(faces), pool.most) / 2, costs.LOOP_ITEM)
        shows = {face: test(showing(pool, face), _SOME) for face in faces}
        lengths: dict[Any, Term] = {}
        switches = []
        for face in reversed(faces):
            length = lengths[face] = choice(shows[face], linear([(1, lengths.get(face + 1, ZERO))], 1), ZERO)
            # A run starts here only if the face below does not show.
            key = choice(shows.get(face - 1, ZERO), ZERO, length)
            possible = range(max(int(key.low), 1), int(min(key.high, pool.most)) + 1)
            switches.append(Switch(key, {size: rolled_as([face + up for up in range(size)]) for size in possible}))
        return switches[::-1]


class Subsets(LoopSource):
    """The terms are the pool, and the size if there is one."""

    def items(self) -> Sequence[Item] | None:
        pool, *written_size = self.terms
        size = None
        if written_size:
            (term,) = written_size
            if not isinstance(term, Const):
                return None
            size = self.place.whole(term.value, "the size of a subset")
        cards = known_cards(pool)
        if cards is not None:
            subsets = subsets_of(cards, size, costs.LOOP_ITEM)
            return [Item(Const(ways), rolled_as(chosen)) for chosen, ways in subsets.items()]
        return None if size is None else _rolled_subsets(as_pool(pool), size)


def _rolled_subsets(pool: Pool, size: int) -> list[Item] | None:
    """Each choice of faces, as often as the dice can make it; None if listing the rolls is no more work."""
    faces = possible_faces(pool)
    if faces is None or pool.endless or 2 * size > pool.most:
        return None
    if comb(len(faces) + size - 1, size) > _MOST_SUBSETS_AS_TERMS:
        return None
    items = []
    for chosen in combinations_with_replacement(faces, size):
        ways = [functions.chosen(showing(pool, face), copies) for face, copies in Counter(chosen).items()]
        items.append(Item(functions.product(ways or [ONE]), rolled_as(chosen)))
    return items
