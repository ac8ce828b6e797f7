"""The terms that are pools of dice."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import inf
from operator import ne
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from exactdice import costs, limits
from exactdice.algebra.die import Die
from exactdice.algebra.laws import Endless
from exactdice.algebra.outcomes import NUMBER, Marked, sorts_among
from exactdice.algebra.ranges import Bound
from exactdice.engine.terms.known_pools import kept
from exactdice.engine.terms.terms import Const, Fail, Term, failed

if TYPE_CHECKING:
    from exactdice.engine.counting.sweep.spreads import Spread

_KNOWN_DICE_CACHED = 512
_FACE_LISTED_BYTES = 50  # For each die of a known pool that is written out as a list.

# A mark for each face, equal where a rule treats faces alike; None if it tells every face apart.
Look = Mapping[Any, Hashable] | None
Mode = Literal["kh", "kl", "dh", "dl"]  # Keep or drop, the highest or the lowest.


class Pool(Term):
    """Its `low` and `high` bound one face, and `fewest` and `most` the number of its dice."""

    fewest: int = 0
    most: Bound = inf
    dice_rolls = 0  # The rolls of its dice, apart from rolls that decide what those dice are.
    sweepable = False  # It comes from a known number of finite dice, which the sweep can take as they are.

    def add_rolls(self, bits: int) -> None:
        self.dice_rolls |= bits
        self.rolls |= bits

    def faces_like(self, other: Term) -> None:
        self.low, self.high, self.whole = other.low, other.high, other.whole
        self.sort = other.sort

    def faces_among(self, faces: Sequence[Any]) -> None:
        """The faces are rising."""
        if isinstance(faces[-1], Marked):
            self.sort = sorts_among(faces)
        else:
            self.low, self.high = faces[0], faces[-1]
            self.whole = isinstance(faces, range) or all(type(face) is int for face in faces)

    def faces_of(self, die: Die | Endless) -> None:
        if isinstance(die, Die):
            self.faces_among(die.faces)
        else:
            self.low, self.high, self.whole = die.low, die.high, type(die.unit) is int


class Operation(Pool):
    """A pool that is made from the dice of other pools, which are its arguments."""

    def operate_on(self, *pools: Pool) -> None:
        self.depend_on(*pools)
        self.sweepable = True
        for pool in pools:
            self.dice_rolls |= pool.dice_rolls
            self.sweepable &= pool.sweepable

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        """Its dice in any order, from those of its arguments, each from low to high."""
        raise NotImplementedError

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        """Its dice on each face in a sweep, from those of its arguments."""
        raise NotImplementedError

    def faces_from(self, faces: list[Any], *others: list[Any]) -> list[Any]:
        """The rising faces that it can show, from those of its arguments."""
        return sorted(set(faces).union(*others)) if others else faces

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        """Which of its arguments' rising faces must be told apart, if `look` says so of the faces that it shows."""
        return None


def as_pool(term: Term) -> Pool:
    assert isinstance(term, Pool)
    return term


class Dice(Pool):
    """So many like dice. With the bit 0 they have been rolled, and have one face."""

    def __init__(self, bit: int, count: int, die: Die | Endless) -> None:
        self.faces_of(die)
        self.count = self.fewest = self.most = count
        self.die, self.dice_rolls, self.rolls = die, bit, bit
        if isinstance(die, Die):
            self.sweepable = True
        else:
            self.endless = bit

    @property
    def face(self) -> Any:
        """Of dice that have been rolled."""
        assert isinstance(self.die, Die)
        return self.die.faces[0]


def one_face(face: Any) -> Die:
    return Die((face,), None, 1)


@lru_cache(_KNOWN_DICE_CACHED)
def showing(face: Any, count: int = 1) -> Dice:
    """So many dice that are known to show a face."""
    return Dice(0, count, one_face(face))


def dice(bit: int, count: int, die: Die | Endless) -> Pool:
    return Dice(bit, count, die) if count else EMPTY


def rolled_as(roll: Sequence[Any]) -> Term:
    """The pool whose dice are known to show these faces."""
    members = tuple([showing(face, count) for face, count in Counter(roll).items()])
    limits.check(len(members), limits.TERMS, "parts in a pool")
    return members[0] if len(members) == 1 else Union(members, len(roll), len(roll))


class Union(Operation):
    """All the dice of its members. More may be known of their number than the members show."""

    def __init__(self, members: tuple[Pool, ...], fewest: int, most: Bound) -> None:
        self.operate_on(*members)
        self.members, self.fewest, self.most = members, fewest, most
        low: Bound = inf if members else 0
        high: Bound = -low
        whole, sort = True, 0
        for member in members:
            low = member.low if member.low < low else low
            high = member.high if member.high > high else high
            whole &= member.whole
            sort |= member.sort
        self.low, self.high, self.whole, self.sort = low, high, whole, sort or NUMBER

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return sized_as(union(args), self.fewest, self.most)

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        return first.beside(others)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return [face for faces in (roll, *others) for face in faces]

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        return look


EMPTY = Union((), 0, 0)


def members_of(pool: Pool) -> tuple[Pool, ...]:
    return pool.members if isinstance(pool, Union) else (pool,)


def union(pools: Sequence[Term]) -> Term:
    if failure := failed(pools):
        return failure
    members = tuple([member for pool in pools for member in members_of(as_pool(pool))])
    limits.check(len(members), limits.TERMS, "parts in a pool")
    if len(members) <= 1:
        return members[0] if members else EMPTY
    parts = [as_pool(pool) for pool in pools]
    return Union(members, sum([part.fewest for part in parts]), sum([part.most for part in parts]))


def sized_as(pool: Term, fewest: int, most: Bound) -> Term:
    """A pool of which it is known that it has so many dice."""
    if not isinstance(pool, Union) or (fewest <= pool.fewest and most >= pool.most) or not pool.rolls:
        return pool
    return Union(pool.members, max(fewest, pool.fewest), min(most, pool.most))


class Value(Pool):
    """A pool of one value."""

    fewest = most = 1

    def __init__(self, inner: Term) -> None:
        self.depend_on(inner)
        self.faces_like(inner)
        self.inner = inner

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return value(*args)


def value(term: Term) -> Term:
    if type(term) is Const:
        return showing(term.value)
    return term if type(term) is Fail else Value(term)


class Several(Pool):
    """So many copies of one value. The count is whole and not negative, and with no copies the value cannot fail."""

    def __init__(self, count: Term, inner: Term) -> None:
        self.depend_on(count, inner)
        self.faces_like(inner)
        self.count, self.inner, self.fewest, self.most = count, inner, int(max(count.low, 0)), count.high

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return several(*args)


def several(count: Term, inner: Term) -> Term:
    if type(count) is Fail:
        return count
    if type(count) is not Const:
        if type(inner) is Const:
            return Rolled(0, count, one_face(inner.value))
        return Several(count, inner)
    if not count.value:
        return EMPTY
    if type(inner) is Const:
        return showing(inner.value, count.value)
    return value(inner) if count.value == 1 or type(inner) is Fail else Several(count, inner)


class Keep(Operation):
    def __init__(self, pool: Pool, mode: Mode, number: int) -> None:
        self.operate_on(pool)
        self.faces_like(pool)
        self.pool, self.mode, self.number = pool, mode, number
        self.drops = mode in ("dh", "dl")
        self.leaves_highest = mode in ("kh", "dl")
        if self.drops:
            self.fewest, self.most = max(pool.fewest - number, 0), max(pool.most - number, 0)
        else:
            self.fewest, self.most = min(pool.fewest, number), min(pool.most, number)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return keep(args[0], self.mode, self.number)

    def spread(self, first: "Spread", *others: "Spread") -> "Spread":
        skip, stop = (self.number, inf) if self.drops else (0, self.number)
        return first.ranked(self.mode in ("kh", "dh"), skip, stop)

    def applied(self, roll: list[Any], *others: list[Any]) -> list[Any]:
        return list(kept(roll, self.mode, self.number))

    def looks_at(self, faces: Sequence[Any], look: Look) -> Look:
        if look is None:
            return None
        # Where ranks matter, only neighbours can be taken together.
        marks = [look[face] for face in faces]
        return dict(zip(faces, accumulate(map(ne, marks, marks[1:]), initial=0)))


def keep(term: Term, mode: Mode, number: int) -> Term:
    if not isinstance(term, Pool):
        return term
    leaves_all = number == 0 if mode in ("dh", "dl") else number >= term.most
    if leaves_all:
        return term
    remaining = Keep(term, mode, number)
    return EMPTY if remaining.most == 0 and term.safe else remaining


class Repeat(Pool):
    """So many values of a term. Its `private` rolls are made afresh for each; the `outer` ones are shared."""

    def __init__(self, bit: int, private: int, count: int, body: Term) -> None:
        self.depend_on(body)
        self.faces_like(body)
        self.bit, self.private, self.body = bit, private, body
        self.count = self.fewest = self.most = count
        self.outer = self.rolls = body.rolls & ~private
        self.endless = body.endless & ~private
        if body.endless & private:
            self.endless |= bit
        self.add_rolls(bit)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return repeat(self.bit, self.private, self.count, args[0])


def repeat(bit: int, private: int, count: int, body: Term) -> Term:
    if not count:
        return EMPTY
    if type(body) is Const:
        return Dice(bit, count, one_face(body.value))
    return body if type(body) is Fail else Repeat(bit, private, count, body)


class Rolled(Pool):
    """A rolled number of like dice. The number is known to be whole and not negative."""

    def __init__(self, bit: int, number: Term, die: Die | Endless) -> None:
        self.depend_on(number)
        self.faces_of(die)
        self.bit, self.number, self.die = bit, number, die
        self.fewest, self.most = int(max(number.low, 0)), number.high
        if isinstance(die, Endless):
            self.endless |= bit
        self.add_rolls(bit)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return rolled(self.bit, args[0], self.die)


def rolled(bit: int, number: Term, die: Die | Endless) -> Term:
    if type(number) is Const:
        return dice(bit, number.value, die)
    return number if type(number) is Fail else Rolled(bit, number, die)


class Explosion(NamedTuple):
    """A die that explodes with some chance: the faces that stop it, and the faces that explode."""

    chance: Fraction
    stopping: Die
    exploding: Die
    depth: int | None


def _bounding_faces(die: Die) -> Sequence[Any]:
    """Enough of a die's faces to show their bounds and sorts."""
    return [die.faces[0], die.faces[-1]] if die.is_run else die.faces


class Exploding(Pool):
    """So many exploding dice with all their extra dice. It holds three bits, for the parts that it expands into."""

    BITS = 3

    def __init__(self, bit: int, count: int, explosion: Explosion) -> None:
        _, stopping, exploding, depth = explosion
        self.faces_among(sorted([*_bounding_faces(stopping), *_bounding_faces(exploding)]))
        self.bit, self.count, self.explosion, self.fewest = bit, count, explosion, count
        self.add_rolls((bit << self.BITS) - bit)
        if depth is None:
            self.endless = self.rolls
        else:
            self.most = count * (depth + 1)

    def expanded(self) -> Term:
        """The same pool as stopping faces and exploding faces, each in a number that is rolled."""
        _, stopping, exploding, depth = self.explosion
        if depth is not None:
            stopped, exploded = Tally(self, 0, self.count), Tally(self, 1, self.most)
            return union([Rolled(self.bit * 2, stopped, stopping), Rolled(self.bit * 4, exploded, exploding)])
        limits.check(exploding.sides, limits.TERMS // 100, "faces that explode")
        extras = [Rolled(0, Tally(self, index, inf), one_face(face)) for index, face in enumerate(exploding.faces)]
        return union([Dice(self.bit * 2, self.count, stopping), *extras])


class Tally(Term):
    """How often one exploding face shows; under a depth, how many stopping (0) or exploding (1) faces do."""

    low, whole = 0, True

    def __init__(self, source: Exploding, index: int, high: Bound) -> None:
        self.source, self.index, self.high, self.rolls = source, index, high, source.bit
        self.endless = source.endless & source.bit


def parts_of(pool: Pool, growing: bool = True) -> Iterator[tuple[Pool, bool]]:
    """The pools under all unions and keeps, each with whether any number of its dice can stay in."""
    if isinstance(pool, Keep):
        yield from parts_of(pool.pool, growing and pool.drops)
    elif isinstance(pool, Union):
        for member in pool.members:
            yield from parts_of(member, growing)
    else:
        yield pool, growing


def shown(pool: Pool) -> list[Any]:
    """The faces, from low to high, of a pool that has been rolled."""
    if isinstance(pool, Dice):
        limits.spend(pool.count * costs.KNOWN_DIE_LISTED, pool.count * _FACE_LISTED_BYTES)
        return [pool.face] * pool.count
    assert isinstance(pool, Operation)
    return sorted(pool.applied(*[shown(as_pool(arg)) for arg in pool.args])) if pool.args else []
