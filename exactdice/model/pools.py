"""The terms that are pools of dice, and the statistics that turn them into numbers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

from exactdice import limits
from exactdice.algebra.die import Die, weighted
from exactdice.algebra.endless import Endless
from exactdice.algebra.ranges import Bound, compared
from exactdice.algebra.rationals import Number
from exactdice.model.terms import ZERO, Const, Fail, Term, extreme, failed, linear, times
from exactdice.statistics import Additive, Count, Kind, Statistic, Total


class Pool(Term):
    """Its bounds are on one face. `own` holds the rolls of its dice, apart from rolls that decide what they are."""

    fewest: int = 0
    most: Bound = inf
    own = 0
    plain = False  # A known number of finite dice, which the sweep can take as they are.

    def rolling(self, bits: int) -> None:
        self.own |= bits
        self.rolls |= bits


def as_pool(term: Term) -> Pool:
    assert isinstance(term, Pool)
    return term


def _ends(die: Die | Endless) -> tuple[Bound, Bound, bool]:
    if isinstance(die, Die):
        return die.faces[0], die.faces[-1], die.whole
    return die.low, die.high, type(die.unit) is int


class Dice(Pool):
    """So many like dice. With the bit 0 they have been rolled, and have one face."""

    def __init__(self, bit: int, count: int, die: Die | Endless) -> None:
        super().__init__((), (bit, count, die), *_ends(die))
        self.count = self.fewest = self.most = count
        self.die, self.plain, self.own, self.rolls = die, isinstance(die, Die), bit, bit
        self.endless = 0 if self.plain else bit


def showing(face: Number, count: int = 1) -> Dice:
    return Dice(0, count, Die((face,), None, 1))


def dice(bit: int, count: int, die: Die | Endless) -> Pool:
    return Dice(bit, count, die) if count else Union(())


def rolled_as(roll: Sequence[Number]) -> Term:
    return union([showing(face, count) for face, count in Counter(roll).items()])


class Union(Pool):
    def __init__(self, members: tuple[Pool, ...]) -> None:
        low, high = min((m.low for m in members), default=0), max((m.high for m in members), default=0)
        super().__init__(members, None, low, high, all(member.whole for member in members))
        self.members, self.plain, self.most = members, True, 0
        for member in members:
            self.fewest += member.fewest
            self.most += member.most
            self.own |= member.own
            self.plain &= member.plain

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return union(args)


def union(pools: Sequence[Term]) -> Term:
    if failure := failed(pools):
        return failure
    members = tuple(m for pool in pools for m in (pool.members if isinstance(pool, Union) else (as_pool(pool),)))
    limits.check(len(members), limits.TERMS, "parts in a pool")
    return members[0] if len(members) == 1 else Union(members)


class Value(Pool):
    """A pool of one value."""

    fewest = most = 1

    def __init__(self, term: Term) -> None:
        super().__init__((term,), None, term.low, term.high, term.whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return value(args[0])


def value(term: Term) -> Term:
    return showing(term.data) if isinstance(term, Const) else term if isinstance(term, Fail) else Value(term)


class Keep(Pool):
    def __init__(self, pool: Pool, mode: str, number: int) -> None:
        super().__init__((pool,), (mode, number), pool.low, pool.high, pool.whole)
        self.pool, self.mode, self.number, self.own, self.plain = pool, mode, number, pool.own, pool.plain
        if mode[0] == "k":
            self.fewest, self.most = min(pool.fewest, number), min(pool.most, number)
        else:
            self.fewest, self.most = max(pool.fewest - number, 0), max(pool.most - number, 0)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return keep(args[0], self.mode, self.number)


def keep(term: Term, mode: str, number: int) -> Term:
    if not isinstance(term, Pool):
        return term
    if number >= term.most if mode[0] == "k" else number == 0:
        return term
    kept = Keep(term, mode, number)
    return Union(()) if kept.most == 0 and term.safe else kept


def window(pool: Pool) -> tuple[Pool, int, int]:
    """For a pool of known size: the pool under its keeps, and the ranks from the top that they leave."""
    if not isinstance(pool, Keep):
        return pool, 0, pool.fewest
    base, skip, stop = window(pool.pool)
    return (base, skip, skip + pool.fewest) if pool.mode in ("kh", "dl") else (base, stop - pool.fewest, stop)


class Repeat(Pool):
    """So many values of a term. Its `private` rolls are made afresh for each; the others are named, and shared."""

    def __init__(self, bit: int, private: int, count: int, body: Term) -> None:
        super().__init__((body,), (bit, private, count), body.low, body.high, body.whole)
        self.count = self.fewest = self.most = count
        self.outer = self.rolls = body.rolls & ~private
        self.endless = (body.endless & ~private) | (bit if body.endless & private else 0)
        self.rolling(bit)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return repeat(self.data[0], self.data[1], self.count, args[0])


def repeat(bit: int, private: int, count: int, body: Term) -> Term:
    if not count:
        return Union(())
    if isinstance(body, Const | Fail):
        return body if isinstance(body, Fail) else Dice(bit, count, Die((body.data,), None, 1))
    return Repeat(bit, private, count, body)


class Rolled(Pool):
    """A rolled number of like dice. The number is known to be whole and not negative."""

    def __init__(self, bit: int, number: Term, die: Die | Endless) -> None:
        super().__init__((number,), (bit, die), *_ends(die))
        self.die, self.fewest, self.most = die, int(number.low), number.high
        self.endless |= 0 if isinstance(die, Die) else bit
        self.rolling(bit)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return rolled(self.data[0], args[0], self.die)


def rolled(bit: int, number: Term, die: Die | Endless) -> Term:
    if isinstance(number, Const):
        return dice(bit, number.data, die)
    return number if isinstance(number, Fail) else Rolled(bit, number, die)


class Explosion(NamedTuple):
    """A die that explodes with some chance: the faces that stop it, and the faces that explode."""

    chance: Fraction
    stopping: Die
    exploding: Die
    depth: int | None


class Exploding(Pool):
    """So many exploding dice with all their extra dice. It holds three bits, for the parts that it expands into."""

    def __init__(self, bit: int, count: int, explosion: Explosion) -> None:
        lows, highs, wholes = zip(_ends(explosion.stopping), _ends(explosion.exploding))
        super().__init__((), (bit, count, explosion), min(lows), max(highs), all(wholes))
        self.bit, self.count, self.explosion, self.fewest = bit, count, explosion, count
        self.rolling(bit * 7)
        if explosion.depth is None:
            self.endless = self.rolls
        else:
            self.most = count * (explosion.depth + 1)

    def expanded(self) -> Term:
        """The same pool as stopping faces and exploding faces, each in a number that is rolled."""
        _, stopping, exploding, depth = self.explosion
        if depth is not None:
            sizes = [Tally(self, 0, self.count), Tally(self, 1, self.most)]
            return union([Rolled(self.bit * 2, sizes[0], stopping), Rolled(self.bit * 4, sizes[1], exploding)])
        limits.check(exploding.sides, limits.TERMS // 100, "faces that explode")
        extras = [Rolled(0, Tally(self, i, inf), Die((face,), None, 1)) for i, face in enumerate(exploding.faces)]
        return union([Dice(self.bit * 2, self.count, stopping), *extras])


class Tally(Term):
    """How often one exploding face shows; under a depth, how many stopping (0) or exploding (1) faces do."""

    def __init__(self, source: Exploding, index: int, high: Bound) -> None:
        super().__init__((), (source.data, index), 0, high, True)
        self.source, self.index, self.rolls = source, index, source.bit
        self.endless = source.endless & source.bit


class Deferred(Pool):
    """A pool whose make-up depends on rolls, as in `3d6kh(d2)`. It is built once its `deciding` arguments are known."""

    def __init__(self, bits: int, build: Callable[..., Term], args: Sequence[Term], deciding: int) -> None:
        super().__init__(tuple(args), (bits, build, deciding), -inf, inf, False)
        self.deciding, self.safe = self.args[:deciding], False
        self.endless |= bits  # For all that is known so far.
        for arg in args[deciding:]:
            self.own |= arg.own if isinstance(arg, Pool) else 0
        self.rolling(bits)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        bits, build, count = self.data
        return deferred(bits, build, args[:count], args[count:])


def deferred(bits: int, build: Callable[..., Term], deciding: Sequence[Term], held: Sequence[Term] = ()) -> Term:
    """build(*values of the deciding terms, *held terms), now or once the values are known."""
    for term in deciding:
        if not isinstance(term, Const):
            return failed(deciding) or Deferred(bits, build, [*deciding, *held], len(deciding))
    return build(*[term.data for term in deciding], *held)


def parts_of(pool: Pool, growing: bool = True) -> Iterator[tuple[Pool, bool]]:
    """The pools under all unions and keeps, each with whether any number of its dice can stay in."""
    if isinstance(pool, Keep):
        yield from parts_of(pool.pool, growing and pool.mode[0] == "d")
    elif isinstance(pool, Union):
        for member in pool.members:
            yield from parts_of(member, growing)
    else:
        yield pool, growing


def _kept_in_all(pool: Pool) -> int:
    inner = sum(_kept_in_all(as_pool(arg)) for arg in pool.args) if isinstance(pool, Keep | Union) else 0
    return inner + (pool.number if isinstance(pool, Keep) else 0)


class Stat(Term):
    def __init__(self, statistic: Statistic, pool: Pool) -> None:
        self.statistic, self.pool = statistic, pool
        low, high = _bounds(statistic, pool) if statistic.gives == "number" else (-inf, inf)
        whole = pool.whole if isinstance(statistic, Total) else statistic.gives == "number"
        super().__init__((pool,), (statistic.name, statistic.setting), low, high, whole)

    def rebuilt(self, args: Sequence[Term]) -> Term:
        return stat(self.statistic, args[0])


TOTAL = Total()


def _bounds(statistic: Statistic, pool: Pool) -> tuple[Bound, Bound]:
    if not isinstance(statistic, Total):
        return statistic.bounds(pool.fewest, pool.most, pool.low, pool.high)
    if isinstance(pool, Union):
        lows, highs = zip(*(_bounds(statistic, member) for member in pool.members))
        return sum(lows), sum(highs)
    if pool.plain and type(pool) is Dice:
        return pool.fewest * pool.low, pool.fewest * pool.high
    least, greatest = pool.fewest if pool.low >= 0 else pool.most, pool.most if pool.high > 0 else pool.fewest
    return times(least, pool.low), times(greatest, pool.high)


def _shown(pool: Pool) -> list[Number]:
    """The faces, from high to low, of a pool that has been rolled."""
    if isinstance(pool, Dice):
        limits.spend(pool.count * 2e-7, pool.count * 50)
        return [pool.low] * pool.count  # type: ignore[list-item]
    base, skip, stop = window(pool)
    parts = [base] if base is not pool else [as_pool(arg) for arg in pool.args]
    return sorted((face for part in parts for face in _shown(part)), reverse=True)[skip:stop]


def stat(statistic: Statistic, pool: Term) -> Term:
    if not isinstance(pool, Pool):
        return pool
    if not pool.rolls and pool.plain:
        return Const(statistic.of(_shown(pool)[::-1]))
    if pool.plain:
        return Stat(statistic, pool)
    if isinstance(statistic, Total) and pool.most == 1 and isinstance(pool, Value | Keep):
        found = _single_value(pool)
        if found:
            return found
    return (pool.endless and _past_enough(statistic, pool)) or Stat(statistic, pool)


def _single_value(pool: Pool) -> Term | None:
    """A pool of one value, or the highest or lowest of several, as a number."""
    base, skip, _ = window(pool)
    members = base.members if isinstance(base, Union) else (base,)
    if any(member.fewest != 1 or member.most != 1 for member in members) or 0 < skip < len(members) - 1:
        return None
    values = [member.args[0] if isinstance(member, Value) else stat(TOTAL, member) for member in members]
    return extreme(values, skip == 0)


def _past_enough(statistic: Statistic, pool: Pool) -> Term | None:
    """A statistic of a pool with endlessly many copies of a face, in terms of pools with only a few.

    Once there are more copies than all the keeps and drops can tell apart, each further one is either left out or
    adds the same amount.
    """
    parts = list(parts_of(pool))
    copies = [(p, grows) for p, grows in parts if isinstance(p, Rolled) and not p.own and p.most == inf]
    if not copies or any(isinstance(part, Deferred) for part, _ in parts):
        return None
    growing = [part for part, grows in copies if grows]
    if growing and statistic.enough() is None and not isinstance(statistic, Additive | Kind):
        return None
    enough = Const(_kept_in_all(pool) + (statistic.enough() or 0))
    few = _with_parts(pool, {part: part.rebuilt([extreme([part.args[0], enough], False)]) for part, _ in copies})
    found, faces = stat(statistic, few), [part.die.faces[0] for part in growing if isinstance(part.die, Die)]
    if isinstance(statistic, Kind):
        return extreme([found, *(stat(Count(compared("==", face)), pool) for face in faces)], True)
    if not isinstance(statistic, Additive):
        return found
    further = [extreme([linear([(1, part.args[0]), (-1, enough)]), ZERO], True) for part in growing]
    return linear([(1, found), *zip(map(statistic.score, faces), further)])


def _with_parts(pool: Term, changes: dict[Term, Term]) -> Term:
    if isinstance(pool, Keep | Union):
        return pool.rebuilt([_with_parts(arg, changes) for arg in pool.args])
    return changes.get(pool, pool)


def scored(statistic: Additive, die: Die | Endless) -> Die | Endless:
    """The die whose faces are the scores of this die's faces."""
    if isinstance(statistic, Total):
        return die
    if isinstance(statistic, Count):
        hit = (
            Fraction(die.weight_in(statistic.setting), die.total)
            if isinstance(die, Die)
            else die.chance(statistic.setting)
        )
        return weighted({0: 1 - hit, 1: hit})
    assert isinstance(die, Die)
    return weighted(die.counts().mapped(statistic.score).ways)
